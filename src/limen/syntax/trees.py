"""The syntax trees of networks and formulas, and the walks over them."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

from limen.support.errors import ReadError
from limen.support.numbers import Exact, Number


class Literal(NamedTuple):
    value: Exact


class Name(NamedTuple):
    text: str
    lag: int = 0


class Apply(NamedTuple):
    """A chain `a + b - c` has one operator fewer than operands; a prefix or a call has one."""

    form: str  # "chain", "prefix" or "call"
    operators: tuple[str, ...]
    operands: tuple[Expression, ...]


class WeightedSum(NamedTuple):
    """A plain sum that was taken in one piece. Only the text of a network has these."""

    weights: dict[tuple[str, int], Number]  # by name and lag
    constant: Number


Expression = Literal | Name | Apply


class Definition(NamedTuple):
    """`names = values unless vetoes  # note`. A bare expression has no names."""

    names: tuple[str, ...]
    values: tuple[Expression, ...]
    vetoes: tuple[Expression, ...]
    line: int = 0
    note: str = ""

    def formula(self) -> tuple[str, Expression]:
        """The name and value of a line that has just one of each."""
        if len(self.names) > 1 or len(self.values) > 1 or self.vetoes:
            raise ReadError("a line holds one formula; put ; between two, and write 0,5 as 0.5")
        return self.names[0], self.values[0]


class Declaration(NamedTuple):
    """`key: name, name = value, ...`"""

    key: str
    entries: tuple[tuple[str, Expression | None], ...]
    line: int = 0


class Field(NamedTuple):
    """`key: JSON`"""

    key: str
    value: Any
    line: int = 0


Statement = Definition | Declaration | Field


def fold[T](tree: Expression, visit: Callable[[Expression, list[T]], T]) -> T:
    """Visit a tree from its leaves up, left to right. Its depth costs no Python stack."""
    results: list[T] = []
    waiting = [(tree, False)]
    while waiting:
        node, ready = waiting.pop()
        if not isinstance(node, Apply):
            results.append(visit(node, []))
        elif ready:
            count = len(node.operands)
            results[-count:] = [visit(node, results[-count:])]
        else:
            waiting.append((node, True))
            waiting.extend((operand, False) for operand in reversed(node.operands))
    return results[0]


def names_in(*trees: Expression) -> Iterator[Name]:
    """The names that the trees read, left to right."""
    return map(Name._make, links_in(*trees))


def links_in(*trees: Expression) -> list[tuple[str, int]]:
    """The same as (name, lag) pairs, which is quicker."""
    links: list[tuple[str, int]] = []
    waiting: list[Expression | WeightedSum] = list(reversed(trees))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Apply):
            waiting += node.operands[::-1]
        elif isinstance(node, WeightedSum):
            links += node.weights
        elif isinstance(node, Name):
            links.append(node)
    return links


def in_usual_order(names: Iterable[str]) -> list[str]:
    """
    >>> in_usual_order(["y", "x10", "x2"])
    ['x2', 'x10', 'y']
    """
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(20), name))
