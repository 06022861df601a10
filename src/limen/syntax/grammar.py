"""The one grammar of networks and formulas: text in, syntax trees out."""

import itertools
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from fractions import Fraction
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeVar

from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken
from lark.lark import PostLex

from limen.support import limits
from limen.support.errors import LimitError, ReadError, excerpt
from limen.support.files import plain_lines
from limen.support.numbers import Exact, exact

T = TypeVar("T")


class Literal(NamedTuple):
    value: Exact


class Name(NamedTuple):
    text: str
    lag: int = 0


class Apply(NamedTuple):
    """A chain `a + b - c` has one operator fewer than operands; a prefix or a call has one."""

    form: str  # "chain", "prefix" or "call"
    operators: tuple[str, ...]
    operands: tuple["Expression", ...]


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

_SIGNS = dict.fromkeys("≥≧⩾", ">=") | dict.fromkeys("≤≦⩽", "<=") | {"≠": "!="}
_OPERATORS = {"PLUS": "+", "MINUS": "-", "TIMES": "*", "OVER": "/", "POWER": "**", "TILDE": "not"}
_OPERANDS = {"NAME", "QUOTED", "NUMBER", "TRUTH", "LAG", "_CLOSE"}
_STRAIGHT_QUOTES = str.maketrans("“”„", '"' * 3)
_LOWERED = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
# What a line that cannot be read probably meant. The first that fits is given.
_HINTS = {
    r"\0|^PK\x03|^\{\\rtf": "this is not plain text, so save it as text in UTF-8",
    r"(?i)^\s*(real )?(in|out)puts?\s+\w": "a list needs its colon, as in inputs: a, b",
    r"^\s*(//|/\*|%|--)|^[\w\s]+:[^=]*$|^[A-Z][a-z]{3}[\w\s]*$": "a comment starts with #",
    r":=": "a definition is written y = ...",
    r"=<|[<>] +=": "a comparison is written >= or <=",
    r"(?<![\w)])['‘]\w": "an odd name goes in double quotes",
    r"['’]": "NOT is written ~a",
    r"\b(if|else|then)\b": "a unit is written y = a + b >= 2",
}


def parse(text: str, powers: bool = False) -> list[Statement]:
    """The statements of a text, one for each line or each part between semicolons.

    With `powers`, ^ is a power and not XOR.
    """
    text = plain_lines(text).removeprefix("\ufeff") + "\n"
    try:
        statements: Any = _parser(powers).parse(text)
    except (UnexpectedCharacters, UnexpectedToken) as error:
        line = text.split("\n", error.line)[error.line - 1].partition("#")[0]
        raise ReadError(_complaint(error, line[:200]), error.line, error.column) from None
    return statements


def plain_powers(text: str) -> str:
    """For texts about real numbers, where a raised digit is no part of a name.

    >>> plain_powers('x² + "m²"')
    'x**2 + "m²"'
    """
    return re.sub(
        r'"[^"\n]*"|(⁻?[⁰¹²³⁴-⁹]+)',
        lambda found: f"**{found[1].translate(_LOWERED)}" if found[1] else found[0],
        text,
    )


def fold(tree: Expression, visit: Callable[[Expression, list[T]], T]) -> T:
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
    waiting = list(reversed(trees))
    while waiting:
        node = waiting.pop()
        if isinstance(node, Name):
            yield node
        elif isinstance(node, Apply):
            waiting.extend(reversed(node.operands))


def in_usual_order(names: Iterable[str]) -> list[str]:
    """
    >>> in_usual_order(["y", "x10", "x2"])
    ['x2', 'x10', 'y']
    """
    return sorted(names, key=lambda name: re.sub(r"\d+", lambda run: run[0].zfill(20), name))


def _complaint(error: UnexpectedCharacters | UnexpectedToken, line: str) -> str:
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, line)), "")
    if isinstance(error, UnexpectedCharacters):
        fault = f"unexpected {error.char!r}"
    elif error.token.type in ("END", "$END"):
        return "the line ends too early"
    elif error.token.type in ("NAME", "QUOTED", "NUMBER", "TRUTH", "_OPEN", "TILDE"):
        fault = f"an operator is missing before {excerpt(error.token)}"
        hint = hint or "a product is written 2*a"
    else:
        fault = f"unexpected {excerpt(error.token)}"
        hint = hint or "a comparison is written == or >=" * (error.token.type == "EQUALS")
    return f"{fault}; {hint}" if hint else fault


class _Lines(PostLex):
    """Lets a statement run on inside brackets or after an operator, and bounds its nesting."""

    def __init__(self, powers: bool) -> None:
        self._powers = powers

    def process(self, stream: Iterator[Token]) -> Iterator[Token]:
        brackets: list[Token] = []
        unfinished = 0  # operators and brackets since the last operand
        tower = 0  # a -> b -> c and a ** b ** c nest without brackets
        for token in stream:
            if self._powers and token == "^":
                token.type = "POWER"
            kind = token.type
            if kind in ("IMPLIES", "POWER"):
                tower += 1
            elif kind not in ("NAME", "QUOTED", "NUMBER", "TRUTH", "LAG", "TILDE"):
                tower = 0
            if kind == "END":
                if token != ";" and (brackets or unfinished):
                    continue
                unfinished = 0
            elif kind in _OPERANDS or kind in ("KEY", "FIELD"):
                unfinished = 0
                if kind == "_CLOSE" and brackets:
                    brackets.pop()
            else:
                unfinished += 1
                if kind == "_OPEN":
                    brackets.append(token)
                if max(unfinished, len(brackets), tower) > limits.NESTING:
                    raise limits.too_deep(limits.NESTING, token.line)
            yield token
        if brackets:
            raise ReadError("this bracket is never closed", brackets[-1].line, brackets[-1].column)


def _operator(token: Token) -> str:
    if token.type == "COMPARE":
        return _SIGNS.get(token, str(token))
    return token.lower() if token.type == "NAME" else _OPERATORS.get(token.type, token.type.lower())


class _Trees(Transformer[Token, Any]):
    """One method for each rule of grammar.lark."""

    def start(self, parts: list[Any]) -> list[Statement]:
        statements = []
        for part, end in itertools.pairwise(parts):
            if isinstance(part, Definition):
                part = part._replace(line=part.line or end.line, note=end[1:].strip())
            if not isinstance(part, Token):
                statements.append(part)
        return statements

    def end(self, parts: list[Any]) -> Token:
        return parts[0]

    def definition(self, parts: list[Any]) -> Definition:
        left, equals, values, _, vetoes = parts
        if equals is None:
            return Definition((), left, ())
        if not all(isinstance(name, Name) and not name.lag for name in left):
            raise ReadError("only a name can stand before =; a comparison is ==", equals.line)
        return Definition(tuple(name.text for name in left), values, vetoes or (), equals.line)

    def declaration(self, parts: list[Any]) -> Declaration:
        key = re.sub("put$", "puts", " ".join(parts[0][:-1].lower().split()))
        return Declaration(key, tuple(parts[1:]), parts[0].line)

    def entry(self, parts: list[Any]) -> tuple[str, Expression | None]:
        return parts[0].text, parts[2]

    def field(self, parts: list[Any]) -> Field:
        key, _, rest = (part.strip() for part in parts[0].partition(":"))
        rest = rest if '"' in rest else rest.translate(_STRAIGHT_QUOTES)
        try:
            value, end = json.JSONDecoder().raw_decode(rest)
            if rest[end:].lstrip("; \t\xa0").lstrip()[:1] not in ("", "#"):
                raise ValueError
        except RecursionError:
            raise limits.too_deep(limits.RECURSION, parts[0].line) from None
        except ValueError:
            hint = 'one JSON value, such as 2 or ["cat", "dog"]'
            raise ReadError(f"{key}: takes {hint}", parts[0].line) from None
        return Field(key.lower(), value, parts[0].line)

    def several(self, parts: list[Any]) -> tuple[Expression, ...]:
        return tuple(parts)

    def chain(self, parts: list[Any]) -> Apply:
        return Apply("chain", tuple(map(_operator, parts[1::2])), tuple(parts[::2]))

    def prefix(self, parts: list[Any]) -> Expression:
        operator, operand = _operator(parts[0]), parts[1]
        if operator == "-" and isinstance(operand, Literal):
            return Literal(-operand.value)
        return Apply("prefix", (operator,), (operand,))

    def call(self, parts: list[Any]) -> Apply:
        return Apply("call", (_operator(parts[0]),), parts[1])

    def number(self, parts: list[Any]) -> Literal:
        token = parts[0]
        if token.type == "TRUTH":
            return Literal(int(token.lower() == "true"))
        exponent = token.lower().partition("e")[2]
        if len(token) > limits.DIGITS or abs(int(exponent or 0)) > limits.DIGITS:
            raise LimitError(f"a number has more than {limits.DIGITS:,} digits", token.line)
        return Literal(int(token) if token.isdigit() else exact(Fraction(token)))

    def name(self, parts: list[Any]) -> Name:
        token = parts[0]
        if token.type == "NAME":
            # Accents that macOS keeps apart are joined. Other names stay as they were saved.
            apart = not token.isascii() and any(map(unicodedata.combining, token))
            return Name(unicodedata.normalize("NFC", token) if apart else str(token))
        if token[0] != '"':
            return Name(token[1:-1])
        try:
            return Name(json.loads(token, strict=False))
        except ValueError:
            raise ReadError(
                f"{excerpt(token)} has a bad escape", token.line, token.column
            ) from None

    def lagged(self, parts: list[Any]) -> Name:
        return Name(parts[0].text, int("".join(filter(str.isdigit, parts[1])) or 0))


@cache
def _parser(powers: bool) -> Lark:
    grammar = files(__package__).joinpath("grammar.lark").read_text("utf-8")
    return Lark(grammar, parser="lalr", lexer="basic", postlex=_Lines(powers), transformer=_Trees())
