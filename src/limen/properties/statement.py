"""What both readers give: conditions over names that are bound to a network later."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import final

from limen.network.network import Network
from limen.support.errors import NetworkError, counted, excerpt, listed, located
from limen.support.files import FilePath
from limen.syntax.trees import Definition
from limen.verify.bounding.formulas import Term, as_truth, interpret
from limen.verify.bounding.logic import Truth
from limen.verify.bounding.query import Query

_NUMBERED = re.compile(r"[xy]_?\d+", re.IGNORECASE)


@final
@dataclass(frozen=True)
class Conditions:
    """Lines that must all hold, and the definitions that they use."""

    lines: tuple[Definition, ...]  # one without a name is a condition
    title: str  # how a counterexample speaks of it
    counts: tuple[int, int] | None = None  # of inputs and outputs, where they go by position
    path: FilePath | None = None

    def truth(self, query: Query, look_up: Callable[[str], Term]) -> Truth:
        """Whether they hold, given the value of each signal's name."""
        defined: dict[str, Term] = {}
        truths = []
        for line in self.lines:
            with located(self.path, line.line or None):
                value = interpret(query, line.values[0], lambda n: defined.get(n) or look_up(n))
                if line.names:
                    defined[line.names[0]] = value
                else:
                    truths.append(as_truth(query, value))
        return query.all_of(truths)

    def places(self, net: Network, by_position: bool = False) -> SignalPlaces:
        """Where each name is among the network's inputs, followed by its outputs."""
        found = len(net.inputs), len(net.outputs)
        if self.counts is not None and self.counts != found:
            sizes = [
                f"{counted(i, 'input')} and {counted(o, 'output')}" for i, o in (found, self.counts)
            ]
            raise NetworkError(f"the network has {sizes[0]}, and the property has {sizes[1]}")
        return SignalPlaces(net, by_position or self.counts is not None)


@final
class SignalPlaces:
    """Finds signals by their names, in any letter case, or as x0, x1, ... and y0, y1, ..."""

    def __init__(self, net: Network, by_position: bool = False) -> None:
        self._names = [*net.inputs, *net.outputs]
        self._exact: dict[str, int] = {}
        if not by_position:
            self._exact = {name: place for place, name in enumerate(self._names)}
        self._folded = _unambiguous(self._exact)
        for letter, names, first in (("x", net.inputs, 0), ("y", net.outputs, len(net.inputs))):
            # Where the network's own names have numbers, a second numbering would mislead.
            if by_position or not any(map(_NUMBERED.fullmatch, names)):
                self._folded |= _numbered(letter, names, first)

    def __call__(self, name: str) -> int:
        place = self._exact.get(name, self._folded.get(name.casefold()))
        if place is None:
            known = listed(self._names, 12)
            raise NetworkError(
                f"the network has no input or output {excerpt(name)}; it has {known}"
            )
        return place


def _numbered(letter: str, names: Sequence[str], first: int) -> dict[str, int]:
    return {f"{letter}{gap}{k}": first + k for k in range(len(names)) for gap in ("", "_")}


def _unambiguous(places: Mapping[str, int]) -> dict[str, int]:
    folded = {name.casefold(): place for name, place in places.items()}
    return folded if len(folded) == len(places) else {}
