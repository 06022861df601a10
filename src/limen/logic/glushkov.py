"""Glushkov's construction: a regular expression as an automaton with a state for each position.

The expression is parsed by Python's `re` itself, so that it means here what it means there.
"""

import re
import sys
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from re import _parser  # type: ignore[attr-defined]
from typing import Any, NamedTuple, final

import numpy as np

from limen.support import limits
from limen.support.errors import ReadError

MOST_POSITIONS = 200_000
_MOST_PARTS = 4 * MOST_POSITIONS
_MOST_CHARACTERS, _MOST_CLASSES = 1_000_000, 10_000
START = 0  # the state before any character
_WIDEST = 16  # a larger set of states gets a junction, which keeps connections linear too
_REFUSED = {
    "GROUPREF": "a back-reference",
    "GROUPREF_EXISTS": "a conditional group",
    "ASSERT": "a lookahead or lookbehind",
    "ASSERT_NOT": "a negative lookahead or lookbehind",
    "FAILURE": "a negative lookahead or lookbehind",
    "ATOMIC_GROUP": "an atomic group",
    "POSSESSIVE_REPEAT": "a possessive repeat",
}

Ranges = tuple[tuple[int, int], ...]
States = frozenset[int]


class State(NamedTuple):
    """A position is on if it takes the character and a source was on a tick before.

    A junction, which has no characters, is on if a source is on now.
    """

    characters: Ranges | None
    sources: States


class _Node(NamedTuple):
    kind: str  # position, either, then or loop
    parts: Sequence[_Node]
    takes_empty: bool
    last: States


@final
class PositionAutomaton:
    """`states` begins with START, and the text so far matches if one of `accepting` is on."""

    def __init__(self, pattern: str, flags: int) -> None:
        self.states = [State((), States())]
        self.names: dict[Ranges, str] = {}  # of each distinct class
        self._namesakes: Counter[str] = Counter()
        self._classes: dict[tuple[object, ...], Ranges] = {}  # by parsed item, for repeats
        self._size = 0
        limits.require(len(pattern), _MOST_CHARACTERS, "characters in a pattern")
        try:
            with warnings.catch_warnings(action="ignore"):
                parsed = _parser.parse(pattern, flags)
            whole = self._sequence(parsed, parsed.state.flags, True, True)
            self._feed(whole, States([START]))
        except re.error as error:
            raise ReadError(
                f"this is no regular expression: {error.msg}", error.lineno, error.colno
            ) from None
        except (OverflowError, ValueError) as error:
            raise ReadError(f"this is no regular expression: {error}") from None
        except RecursionError:
            raise limits.too_deep(limits.RECURSION) from None
        self.takes_empty = whole.takes_empty
        self.accepting = whole.last | {START} if whole.takes_empty else whole.last

    def _sequence(self, items: Any, flags: int, at_start: bool, at_end: bool) -> _Node:
        solid = [k for k, (kind, _) in enumerate(items) if kind.name != "AT"]
        first, last = min(solid, default=len(items)), max(solid, default=-1)
        return self._then(
            [
                self._item(code, value, flags, at_start and k <= first, at_end and k >= last)
                for k, (code, value) in enumerate(items)
            ]
        )

    def _item(self, code: Any, value: Any, flags: int, at_start: bool, at_end: bool) -> _Node:
        kind = code.name
        self._size += 1
        _require_few_parts(self._size)
        if kind in _REFUSED:
            raise ReadError(f"{_REFUSED[kind]} is not supported")
        if kind == "AT":
            if "BOUNDARY" in value.name:
                raise ReadError("a word boundary (\\b or \\B) is not supported")
            if not (at_start if "BEGINNING" in value.name else at_end):
                raise ReadError("an anchor is supported only at the pattern's very start or end")
            return self._then([])
        if kind == "SUBPATTERN":
            _, added, removed, items = value
            kept = flags & ~(re.ASCII | re.UNICODE) if added & (re.ASCII | re.UNICODE) else flags
            return self._sequence(items, (kept | added) & ~removed, at_start, at_end)
        if kind == "BRANCH":
            parts = [self._sequence(items, flags, at_start, at_end) for items in value[1]]
            return _Node(
                "either",
                parts,
                any(p.takes_empty for p in parts),
                self._union(p.last for p in parts),
            )
        if kind in ("MAX_REPEAT", "MIN_REPEAT"):
            least, most, items = value
            return self._repeat(
                least, most, items, flags, at_start and most == 1, at_end and most == 1
            )
        key = (kind, id(value), flags)  # the parsed pattern keeps each value alive
        if key not in self._classes:
            self._classes[key] = self._class(kind, value, flags)
        return _Node("position", (), False, self._add(State(self._classes[key], States())))

    def _class(self, kind: str, value: Any, flags: int) -> Ranges:
        text = _text(kind, value)
        ranges = _ranges(text, int(flags & (re.IGNORECASE | re.ASCII | re.DOTALL)))
        if ranges not in self.names:
            name = chr(value) if kind == "LITERAL" and chr(value).isalnum() else text
            self.names[ranges] = name + "'" * self._namesakes[name]
            self._namesakes[name] += 1
            limits.require(len(self.names), _MOST_CLASSES, "different characters and classes")
        return ranges

    def _repeat(self, least: int, most: Any, items: Any, flags: int, *outer: bool) -> _Node:
        endless = most is _parser.MAXREPEAT
        count = max(least, 1) if endless else most
        limits.require(count, MOST_POSITIONS, "repeats")
        self._size += count
        before, parts = len(self.states), self._size
        copies = [self._sequence(items, flags, *outer) for _ in range(min(count, 1))]
        size = before + count * (len(self.states) - before)
        limits.require(size, MOST_POSITIONS, "positions with the repeats written out")
        _require_few_parts(parts + count * (self._size - parts))
        copies += [self._sequence(items, flags, *outer) for _ in range(count - 1)]
        if endless:
            copies[-1] = copies[-1]._replace(kind="loop", parts=[copies[-1]])
        chain = self._then(copies)
        last = self._union([chain.last, *(copy.last for copy in copies[max(0, least - 1) : -1])])
        return chain._replace(takes_empty=chain.takes_empty or not least, last=last)

    def _then(self, parts: Sequence[_Node]) -> _Node:
        needed = [k for k, part in enumerate(parts) if not part.takes_empty]
        last = self._union(part.last for part in parts[max(needed, default=0) :])
        return _Node("then", parts, not needed, last)

    def _feed(self, node: _Node, entry: States) -> None:
        """Tell each position the states that may come just before it."""
        if node.kind == "position":
            (own,) = node.last
            self.states[own] = self.states[own]._replace(sources=entry)
        if node.kind == "loop":
            entry = self._union([entry, node.last])
        for number, part in enumerate(node.parts, 1):
            self._feed(part, entry)
            if node.kind == "then" and number < len(node.parts):
                entry = self._union([part.last, entry]) if part.takes_empty else part.last

    def _union(self, sets: Iterable[States]) -> States:
        joined = States().union(*sets)
        return joined if len(joined) <= _WIDEST else self._add(State(None, joined))

    def _add(self, state: State) -> States:
        self.states.append(state)
        limits.require(len(self.states), MOST_POSITIONS, "positions with the repeats written out")
        return States([len(self.states) - 1])


def _require_few_parts(count: int) -> None:
    limits.require(count, _MOST_PARTS, "parts with the repeats written out")


def _text(kind: str, value: Any) -> str:
    """A pattern for one character."""
    if kind == "LITERAL":
        character = chr(value)
        return (
            re.escape(character)
            if character.isprintable() and character != " "
            else f"\\U{value:08x}"
        )
    if kind == "RANGE":
        return "-".join(_text("LITERAL", end) for end in value)
    if kind == "CATEGORY":
        letter = value.name.rpartition("_")[2][0]
        return "\\" + (letter if "NOT" in value.name else letter.lower())
    if kind == "NOT_LITERAL":
        return f"[^{_text('LITERAL', value)}]"
    if kind == "IN":
        return f"[{''.join(_text(code.name, each) for code, each in value)}]"
    if kind not in ("ANY", "NEGATE"):
        raise ReadError(f"{kind.lower().replace('_', ' ')} is not supported")
    return "." if kind == "ANY" else "^"


@lru_cache(maxsize=4096)
def _ranges(text: str, flags: int) -> Ranges:
    """`re` itself says which characters a class holds."""
    if len(text) == 1 and text != "." and not flags & re.IGNORECASE:
        return ((ord(text), ord(text)),)
    return tuple(
        (run.start(), run.end() - 1) for run in re.finditer(f"{text}+", _every_character(), flags)
    )


@cache
def _every_character() -> str:
    return np.arange(sys.maxunicode + 1, dtype="<u4").tobytes().decode("utf-32-le", "surrogatepass")
