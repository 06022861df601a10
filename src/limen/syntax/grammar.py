"""The one grammar of networks and formulas: an operator-precedence parser.

    statement   = definition | declaration | field
    definition  = expressions ["=" expressions ["unless" expressions]]
    declaration = key {name ["=" (name | number)] [","]}
    field       = key JSON

An expression is numbers, names, lagged names, calls and brackets, joined by the operators in
`_RANKS`. The parser keeps its own stack, so nesting costs no recursion.
"""

import json
import re
import unicodedata
from collections.abc import Iterable
from fractions import Fraction
from typing import Any, NamedTuple, NoReturn, final

from limen.support import limits
from limen.support.errors import LimitError, ReadError, excerpt
from limen.support.numbers import exact
from limen.syntax.tokens import Token, as_scanned, column_of, scan
from limen.syntax.trees import (
    Apply,
    Declaration,
    Definition,
    Expression,
    Field,
    Literal,
    Name,
    Statement,
    WeightedSum,
)

# From the loosest binding to the tightest. A run of equal rank is one flat chain.
_RANKS = {"iff": 1, "implies": 2, "or": 3, "nor": 3, "xor": 4, "xnor": 4, "and": 5, "nand": 5}
_RANKS |= {"compare": 7, "+": 8, "-": 8, "*": 9, "/": 9, "**": 11}
_PREFIX_RANKS = {"not": 6, "+": 10, "-": 10, "~": 10}
_FROM_THE_RIGHT = ("implies", "**")
_CALLED = ("name", "and", "nand", "or", "nor", "xor", "xnor")
_NAMES, _NUMBERS = ("name", "quoted"), ("number", "true", "false")

_SIGNS = dict.fromkeys("≥≧⩾", ">=") | dict.fromkeys("≤≦⩽", "<=") | {"≠": "!="}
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


def parse(text: str, powers: bool = False, sums: bool = False) -> list[Statement]:
    """The statements of a text, one for each line or each part between semicolons.

    With `powers`, ^ is a power and not XOR. With `sums`, a tree may hold a `WeightedSum`.
    """
    text = as_scanned(text)
    tokens = scan(text, sums)
    if powers:
        tokens = (each._replace(kind="**") if each.value == "^" else each for each in tokens)
    return statements(text, tokens)


def statements(text: str, tokens: Iterable[Token]) -> list[Statement]:
    """The statements that a text's tokens make."""
    return _Parser(text, tokens).statements()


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


class _Pending(NamedTuple):
    """An operator or a bracket whose last operand is still being read."""

    rank: int  # 0 for a bracket
    form: str
    operators: list[str]
    operands: list[Any]
    depth: int

    def closed(self, last: Any) -> Any:
        if self.form == "bracket":
            return last
        if self.operators == ["-"] and self.form == "prefix" and isinstance(last, Literal):
            return Literal(-last.value)
        return Apply(self.form, tuple(self.operators), (*self.operands, last))


@final
class _Parser:
    def __init__(self, text: str, tokens: Iterable[Token]) -> None:
        self._text, self._tokens = text, iter(tokens)
        self._token = Token("end", "", 1, 0)

    def statements(self) -> list[Statement]:
        found: list[Statement] = []
        for token in self._tokens:
            self._token = token
            if self._token.kind == "unit":
                found.append(self._plain_unit())
            elif self._token.kind == "key":
                found.append(self._declaration())
            elif self._token.kind == "field":
                found.append(_field(self._take()))
            elif self._token.kind != "end":
                found.append(self._definition())
            if self._token.kind != "end":
                self._fail()
        return found

    def _take(self) -> Token:
        taken = self._token
        self._token = next(self._tokens, None) or taken._replace(kind="end", value="")
        return taken

    def _definition(self) -> Definition:
        left = self._expressions()
        if self._token.kind != "=":
            return Definition((), left, (), self._token.line, self._token.value[1:].strip())
        line = self._take().line
        values = self._expressions()
        vetoes: tuple[Expression, ...] = ()
        if self._token.kind == "unless":
            self._take()
            vetoes = self._expressions()
        if self._token.kind != "end":
            self._fail()
        names = tuple(name.text for name in left if isinstance(name, Name) and not name.lag)
        if len(names) < len(left):
            raise ReadError("only a name can stand before =; a comparison is ==", line)
        return Definition(names, values, vetoes, line, self._token.value[1:].strip())

    def _plain_unit(self) -> Definition:
        token = self._take()
        name, weights, threshold = token.value
        tree: Any = WeightedSum(weights, 0), Literal(exact(threshold))
        note = self._token.value[1:].strip()
        return Definition((name,), (Apply("chain", (">=",), tree),), (), token.line, note)

    def _declaration(self) -> Declaration:
        key = self._take()
        entries = []
        while self._token.kind in _NAMES:
            name, value = self._name(self._take()), None
            if self._token.kind == "=":
                self._take()
                value = self._name_or_number()
            entries.append((name, value))
            if self._token.kind == ",":
                self._take()
        words = " ".join(key.value[:-1].lower().split())
        return Declaration(re.sub("put$", "puts", words), tuple(entries), key.line)

    def _name_or_number(self) -> Expression:
        if self._token.kind in _NAMES:
            return Name(self._name(self._take()))
        sign = -1 if self._token.kind == "-" and self._take() else 1
        if self._token.kind not in _NUMBERS:
            self._fail()
        return Literal(sign * _number(self._take()).value)

    def _expressions(self) -> tuple[Expression, ...]:
        """Expressions between commas, up to the first token that belongs to none."""
        stack = [outermost := _Pending(0, "list", [], [], 0)]
        value = self._operand(stack)
        while True:
            kind = self._token.kind
            if kind == "prime":
                self._take()
                value = Apply("prefix", ("not",), (value,))
                continue
            rank = _RANKS.get(kind, 0)
            while stack[-1].rank > rank:
                value = stack.pop().closed(value)
            top = stack[-1]
            if rank:
                sign = self._take().value
                if top.rank < rank or kind in _FROM_THE_RIGHT:
                    top = self._push(stack, rank, "chain", [], nests=kind in _FROM_THE_RIGHT)
                top.operators.append(_SIGNS.get(sign, sign) if kind == "compare" else kind)
            elif kind == ")" and top is not outermost:
                self._take()
                value = stack.pop().closed(value)
                continue
            elif kind == "," and top.form != "bracket":
                self._take()
            elif top is outermost:
                return (*top.operands, value)
            else:
                self._fail()
            top.operands.append(value)
            value = self._operand(stack)

    def _operand(self, stack: list[_Pending]) -> Any:
        """The next number or name. Signs, brackets and calls before it go on the stack."""
        while True:
            kind = self._token.kind
            if kind == "sum":
                return WeightedSum(*self._take().value)
            if kind == "terms":  # a list of minterms, which is a tree already
                return self._take().value
            if kind in _NUMBERS:
                return _number(self._take())
            if kind in _PREFIX_RANKS and (kind != "not" or stack[-1].rank <= _PREFIX_RANKS[kind]):
                self._take()
                self._push(stack, _PREFIX_RANKS[kind], "prefix", ["not" if kind == "~" else kind])
                continue
            if kind == "(":
                self._take()
                self._push(stack, 0, "bracket", [])
                continue
            if kind not in _CALLED and kind != "quoted":
                self._fail()
            token = self._take()
            if self._token.kind == "(" and kind != "quoted":
                self._take()
                self._push(stack, 0, "call", [token.value.lower() if kind == "name" else kind])
            elif kind not in _NAMES:
                self._token = token  # an operator where an operand is due
                self._fail()
            elif self._token.kind == "lag":
                ticks = "".join(filter(str.isdigit, self._take().value))
                return Name(self._name(token), int(ticks or 0))
            else:
                return Name(self._name(token))

    def _push(
        self, stack: list[_Pending], rank: int, form: str, operators: list[str], nests: bool = True
    ) -> _Pending:
        stack.append(_Pending(rank, form, operators, [], stack[-1].depth + nests))
        if stack[-1].depth > limits.NESTING:
            raise limits.too_deep(limits.NESTING, self._token.line)
        return stack[-1]

    def _name(self, token: Token) -> str:
        text: str = token.value
        if token.kind == "name":
            # Accents that macOS keeps apart are joined. Other names stay as they were saved.
            apart = not text.isascii() and any(map(unicodedata.combining, text))
            return unicodedata.normalize("NFC", text) if apart else text
        if text[0] != '"':
            return text[1:-1]
        try:
            return json.loads(text, strict=False)
        except ValueError:
            column = column_of(self._text, token)
            raise ReadError(f"{excerpt(text)} has a bad escape", token.line, column) from None

    def _fail(self) -> NoReturn:
        token, column = self._token, column_of(self._text, self._token)
        line = self._text[token.place - column + 1 :][:200].partition("\n")[0].partition("#")[0]
        raise ReadError(_complaint(token, line), token.line, column)


def _complaint(token: Token, line: str) -> str:
    if token.kind == "end":
        return "the line ends too early"
    hint = next((hint for pattern, hint in _HINTS.items() if re.search(pattern, line)), "")
    if token.kind in (*_NAMES, *_NUMBERS, "(", "~"):
        fault = f"an operator is missing before {excerpt(token.value)}"
        hint = hint or "a product is written 2*a"
    else:
        fault = f"unexpected {excerpt(token.value)}"
        if token.kind == "=":
            hint = hint or "a comparison is written == or >="
    return f"{fault}; {hint}" if hint else fault


def _number(token: Token) -> Literal:
    text = token.value
    if len(text) < 20 and text.isdigit():
        return Literal(int(text))
    if token.kind != "number":
        return Literal(int(token.kind == "true"))
    if len(text) > limits.DIGITS or abs(int(text.lower().partition("e")[2] or 0)) > limits.DIGITS:
        raise LimitError(f"a number has more than {limits.DIGITS:,} digits", token.line)
    return Literal(exact(Fraction(text)))


def _field(token: Token) -> Field:
    key, _, rest = (part.strip() for part in token.value.partition(":"))
    rest = rest if '"' in rest else rest.translate(_STRAIGHT_QUOTES)
    try:
        value, end = json.JSONDecoder().raw_decode(rest)
        if rest[end:].lstrip("; \t\xa0").lstrip()[:1] not in ("", "#"):
            raise ValueError
    except RecursionError:
        raise limits.too_deep(limits.RECURSION, token.line) from None
    except ValueError:
        hint = 'one JSON value, such as 2 or ["cat", "dog"]'
        raise ReadError(f"{key}: takes {hint}", token.line) from None
    return Field(key.lower(), value, token.line)
