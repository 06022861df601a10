"""The scanner: from a text to its tokens, in every spelling that people type or paste."""

import re
from collections.abc import Iterator
from dataclasses import fields
from functools import cache
from typing import Any, NamedTuple

from limen.network.metadata import Meaning
from limen.support.errors import ReadError
from limen.support.files import plain_lines
from limen.support.names import RESERVED_WORDS
from limen.support.numbers import Number

_FIELDS = "|".join(field.name for field in fields(Meaning))
_DASHES = "-−‐‑–—"
# Spaces, the characters of no width that web pages bring, and a backslash that joins two lines.
_BLANK = r"(?:[^\S\n]|[\u200b\u2060\ufeff]|\\[ \t]*\n)*+"

# The first that fits is taken. An operator's kind is its name in a syntax tree.
SPELLINGS = {
    "end": r"(?:#[^\n]*)?\n\s*|;",
    "field": rf"(?i:{_FIELDS})[ \t]*:[^\n]*",
    "key": r"(?i:(?:real[ \t]+)?inputs?|outputs?|initially|float32)[ \t]*:",
    "word": rf"(?i:{RESERVED_WORDS})\b",
    "name": r"[^\W\d][\w\u0300-\u036f]*(?:\[[0-9]+\])*+",
    "number": r"(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?",
    "iff": "<->|<=>|[↔⇔≡]",
    "implies": "->|=>|[→⇒]",
    "compare": "[<>=!]=|[<>≥≧⩾≤≦⩽≠]",
    "=": "=",
    ",": ",",
    "(": r"\(",
    ")": r"\)",
    "+": r"\+",
    "-": f"[{_DASHES}]",
    "**": r"\*\*",
    "*": "[*·×∗⋅∙]",
    "/": "[/÷]",
    "~": "[~!¬]",
    "or": r"\|\|?|∨",
    "nor": "[⊽↓]",
    "xor": r"[\^⊕⊻]",
    "xnor": "⊙",
    "and": "&&?|∧",
    "nand": "[⊼↑]",
    "quoted": r'"(?:[^"\\\n]|\\.)*+"|[“”„][^"“”„\n]*[“”"]',
    "lag": rf"\[ *[tT] *(?:[{_DASHES}] *[0-9]{{1,9}} *)?\]",
    "unknown": ".",
}
# A line break after any other token does not end the statement.
_FINAL = {"name", "quoted", "number", "true", "false", "lag", ")", "key", "field", "end"}
_FINAL |= {"sum", "unit"}
_FINAL |= {"prime", "terms"}  # of the textbook's notation

# Most of a saved network is plain sums and plain threshold units, and each is taken in one piece.
_NUMBER = r"[0-9]{1,25}+(?:\.[0-9]{1,25}+)?+(?:e-[0-9]{1,3}+)?+"
_NAME = rf'(?!(?i:{RESERVED_WORDS})\b)[A-Za-z_][A-Za-z0-9_]*+(?:\[[0-9]+\])*+|"[^"\\\n]++"'
_TERM = rf"(?:{_NUMBER}\*)?+(?:{_NAME})(?:\[t-[0-9]{{1,9}}\])?+"
_TERMS_IN_A_ROW = rf"-?{_TERM}(?: [-+] {_TERM})*+"
_SUM = re.compile(rf" *+({_TERMS_IN_A_ROW})(?: ([-+]) ({_NUMBER}))?+(?= *+([,)<>;#\n]))")
_UNIT = re.compile(rf" *+({_NAME}) = ({_TERMS_IN_A_ROW}) >= (-?)({_NUMBER})(?= *+[;#\n])")
_TERMS = re.compile(r'(?:(-) ?| \+ )?(?:([0-9][^*]*)\*)?(\w+(?:\[\d+\])*|"[^"]+")(?:\[t-(\d+)\])?')


class Token(NamedTuple):
    kind: str
    value: Any  # its text; for a "sum" or a "unit", its parts
    line: int
    place: int  # in the text


def as_scanned(text: str) -> str:
    return plain_lines(text).removeprefix("\ufeff") + "\n"


def column_of(text: str, token: Token) -> int:
    return token.place - text.rfind("\n", 0, token.place)


def scan(text: str, sums: bool = False, **more: str) -> Iterator[Token]:
    """The tokens of a text from `as_scanned`. `more` has spellings to try before the usual ones.

    A statement runs on inside brackets and after an operator. With `sums`, a plain weighted sum
    on the right of a definition is one token, and so is all of a plain threshold unit.
    """
    match, kinds = _scanner(tuple(more.items()))
    place, line, kind = 0, 1, "end"
    brackets: list[Token] = []
    is_list = on_right = False
    while found := match(text, place):
        group = found.lastindex or 0
        before, kind, value, start = kind, kinds[group], found[group], found.start(group)
        if start - place > 1:
            line += text.count("\n", place, start)
        place = found.end()
        token = Token(kind := value.lower() if kind == "word" else kind, value, line, start)
        if kind == "end":
            line += value.count("\n")
            if value != ";" and (brackets or before not in _FINAL):
                kind = before
                continue
            is_list = on_right = False
        elif kind == "(":
            brackets.append(token)
        elif kind == ")":
            del brackets[-1:]
        elif kind in ("key", "unless", "="):
            is_list = is_list or kind != "="
            on_right = sums and not is_list
        yield token
        if on_right and kind in ("=", "(", ",") and (found := _SUM.match(text, place)):
            may_run_on = brackets and found[4] in "#\n"
            if not may_run_on and (parts := _sum_of(*found.group(1, 2, 3))):
                yield Token(kind := "sum", parts, line, place)
                place = found.end()
        elif sums and kind == "end" and not brackets:
            found = _UNIT.match(text, place)
            if found and (parts := _sum_of(*found.group(2, 3, 4))):
                yield Token(kind := "unit", (found[1].strip('"'), *parts), line, place)
                place = found.end()
    if brackets:
        last = brackets[-1]
        raise ReadError("this bracket is never closed", last.line, column_of(text, last))


def _sum_of(text: str, *number: str) -> tuple[dict[tuple[str, int], Number], Number] | None:
    """The terms' weights, and the number that follows them, from its sign and its digits.

    None where that takes exact arithmetic: for a signal that stands twice, or a long decimal.
    """
    terms = _TERMS.findall(text)
    try:
        weights = {
            (name.strip('"'), int(lag) if lag else 0): _number(sign, digits)
            for sign, digits, name, lag in terms
        }
        constant = _number(*number) if number[1] else 0
    except ValueError:
        return None
    return (weights, constant) if len(weights) == len(terms) else None


def _number(sign: str, digits: str) -> Number:
    size: Number = 1
    if digits.isdigit():
        size = int(digits)
    elif digits and (repr(size := float(digits)) != digits or size.is_integer()):
        raise ValueError
    return -size if sign == "-" else size


@cache
def _scanner(more: tuple[tuple[str, str], ...]) -> tuple[Any, list[str]]:
    kinds, spellings = zip(*more, *SPELLINGS.items())
    return re.compile(f"{_BLANK}(?:({')|('.join(spellings)}))").match, ["", *kinds]
