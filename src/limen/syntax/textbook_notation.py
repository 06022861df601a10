"""The notation of logic textbooks: `A'B + AB'`, and `F(A,B,C) = Σm(1,2) + d(7)`.

It is read by rewriting its tokens as the usual ones, so there is still one parser.
"""

import re
import unicodedata
from collections.abc import Collection, Iterator, Sequence
from typing import final

from limen.support import limits
from limen.support.errors import ReadError, excerpt, listed, located, note
from limen.syntax import grammar
from limen.syntax.tokens import Token, as_scanned, scan
from limen.syntax.trees import Apply, Declaration, Expression, Literal, Name, Statement

OVERLINE = "\u0305"
_BARS = f"{OVERLINE}\u0304"  # and the macron
_SPELLINGS = {
    "terms": r"(?:[Σ∑Π∏]|(?i:sum|sigma|prod|product|pi)|(?=[mMdD]))[ _]*+(?:[mM]|[dD]c?)? *"
    r"\([0-9,\s–-]*\)",
    "prime": "['’′]",
    "dot": r"\.(?![0-9])",
}
_AS_LOGIC = {"+": "or", "*": "and", "dot": "and"}
_ENDS_OPERAND = {"name", "quoted", "number", "true", "false", "lag", ")", "prime"}
_STARTS_OPERAND = {"name", "quoted", "number", "true", "false", "(", "~", "not"}
_CAPITAL = re.compile(r"[A-Z]_?[0-9₀-₉]*")
_LONGEST_WORD = 64
_MOST_LITERALS = 1 << 21  # in all the lists of a text


def shows_notation(text: str) -> bool:
    """Whether a text has a prime, an overbar or a head such as `F(A,B) =`, and no comparison."""
    try:
        lines = _lines(as_scanned(text))
    except ReadError:
        return False
    tokens = [token for line in lines for token in line]
    if any(token.kind == "compare" for token in tokens):
        return False
    return any(map(_head, lines)) or any(
        token.kind in ("prime", "terms") or (token.kind == "name" and len(_barred(token.value)) > 1)
        for token in tokens
    )


def parse(text: str) -> tuple[list[Statement], dict[str, Expression]]:
    """The statements, and for each name that has don't-cares, where it is free."""
    text = as_scanned(text)
    lines = _lines(text)
    lists = grammar.statements(text, (t for line in lines if line[0].kind == "key" for t in line))
    declared = [
        name
        for each in lists
        if isinstance(each, Declaration) and each.key == "inputs"
        for name, _ in each.entries
    ]
    in_heads = dict.fromkeys(name for line in lines for name in _head(line))
    defined = [line[0].value for line in lines if _formula_start(line)]
    words = {
        word
        for line in lines
        for token in line[_formula_start(line) :]
        if token.kind == "name"
        for word in _barred(token.value)
    }
    known, tokens = {*declared, *in_heads, *defined}, []
    dont_cares: dict[str, Expression] = {}
    listing = _Listing()
    for line in lines:
        start = _formula_start(line)
        left, formula = [line[0], line[start - 1]] if start else [], line[start:]
        with located(line=line[0].line):
            if any(token.kind == "terms" for token in formula):
                on, free = _from_lists(formula, _head(line) or declared, listing)
                formula = [formula[0]._replace(kind="terms", value=on), line[-1]]
                dont_cares |= {line[0].value if start else "y": free} if free else {}
            elif line[0].kind not in ("key", "field"):
                formula = list(_as_usual(formula, known, words))
        tokens += left + formula
    inputs = tuple((name, None) for name in in_heads if name not in (*declared, *defined))
    statements = grammar.statements(text, tokens)
    return [Declaration("inputs", inputs), *statements] if inputs else statements, dont_cares


def check_not_products(inputs: Collection[str], line: int) -> None:
    """For a sum without any AND, whose undeclared inputs may be products, as in `PQ | ~PR`."""
    letters = {name: _CAPITAL.findall(name) for name in inputs}
    if not all("".join(own) == name and own == sorted(set(own)) for name, own in letters.items()):
        return
    if not (products := [name for name, own in letters.items() if len(own) > 1]):
        return
    singles = [letter for own in letters.values() for letter in own]
    message = (
        f"{products[0]} can be one input, or {' AND '.join(letters[products[0]])}. For the first, "
        f"add a line `inputs: {listed(inputs)}`; for the second, start with a head, "
        f"as in F({listed(sorted(set(singles)))}) = ..."
    )
    if len(set(singles)) < len(singles):
        raise ReadError(message, line)
    note(f"{message} The first is taken.")


def _lines(text: str) -> list[list[Token]]:
    lines: list[list[Token]] = [[]]
    for token in scan(text, False, **_SPELLINGS):
        lines[-1].append(token)
        if token.kind == "end":
            lines.append([])
    return [line for line in lines if line]


def _formula_start(line: Sequence[Token]) -> int:
    """The place after `F =` or `F(A,B) =`, or else 0."""
    kinds = " ".join(token.kind for token in line)
    left = re.match(r"name( \( name( , name)* \))? =", kinds)
    return len(left[0].split()) if left else 0


def _head(line: Sequence[Token]) -> list[str]:
    return [token.value for token in line[1 : max(1, _formula_start(line))] if token.kind == "name"]


def _barred(word: str) -> list[str]:
    """The parts of a word between its overbars."""
    parts = re.split(f"[{_BARS}]", unicodedata.normalize("NFD", word))
    return [unicodedata.normalize("NFC", part) for part in parts] if len(parts) > 1 else [word]


def _as_usual(formula: Sequence[Token], known: set[str], words: set[str]) -> Iterator[Token]:
    before = None
    for written in formula:
        if written.kind in ("-", "/", "**"):
            raise ReadError(f"{excerpt(written.value)} has no meaning where + is OR")
        for token in _letters(written, known, words) if written.kind == "name" else [written]:
            is_call = before is not None and before.value == "majority"
            if (
                before
                and before.kind in _ENDS_OPERAND
                and token.kind in _STARTS_OPERAND
                and not is_call
            ):
                yield token._replace(kind="and")
            yield (before := token._replace(kind=_AS_LOGIC.get(token.kind, token.kind)))


def _letters(token: Token, known: set[str], words: set[str]) -> Iterator[Token]:
    """A word as the names that stand side by side in it. An overbar becomes a prime."""
    for place, part in enumerate([token.value] if token.value in known else _barred(token.value)):
        if place:
            yield token._replace(kind="prime")
        if part:
            yield from (token._replace(value=name) for name in _split(part, known, words))


def _split(word: str, known: set[str], words: set[str]) -> list[str]:
    if word in known:
        return [word]
    if len(ways := _ways(word, known)) > 1:
        first, second = (" AND ".join(way) for way in ways)
        raise ReadError(f"{word} can be {first}, or {second}; put spaces between its names")
    if ways:
        return ways[0]
    if "".join(capitals := _CAPITAL.findall(word)) == word:
        return capitals
    # `ACin`, or `xy` beside `x` and `y`, may well not be meant as one name.
    parts = {word[start:end] for end in range(len(word) + 1) for start in range(end)} - {word}
    if ways := _ways(word, (parts & words) | (parts & set(re.findall("[A-Z][^A-Z]*", word)))):
        raise ReadError(
            f"{word} can be one input, or {' AND '.join(ways[0])}; "
            "name the inputs in a head, as in F(x, y) = ..."
        )
    return [word]


def _ways(word: str, names: Collection[str]) -> list[list[str]]:
    """Up to two ways to spell a word with these names."""
    limits.require(len(word), _LONGEST_WORD, "letters side by side")
    ways: list[list[list[str]]] = [[[]]]  # for each beginning of the word
    for end in range(1, len(word) + 1):
        starts = [start for start in range(end) if word[start:end] in names]
        ways.append([[*way, word[start:end]] for start in starts for way in ways[start]][:2])
    return ways[-1]


@final
class _Listing:
    """Writes out the lists of one text. A few characters can stand for very many rows."""

    def __init__(self) -> None:
        self._literals = 0

    def rows(self, numbers: str, width: int) -> set[int]:
        rows: set[int] = set()
        for part in re.sub(" ?[–-] ?", "-", " ".join(numbers.split())).replace(",", " ").split():
            if not (ends := re.fullmatch(r"([0-9]{1,30})(?:-([0-9]{1,30}))?", part)):
                fault = "is neither a row's number nor a range such as 4-7"
                raise ReadError(f"{excerpt(part)} {fault}")
            first, last = sorted(map(int, (ends[1], ends[2] or ends[1])))
            if last >> width:
                raise ReadError(f"with these inputs the rows are 0 to {2**width - 1}, not {last}")
            limits.require(len(rows) + last - first + 1, limits.MINTERMS, "listed rows")
            self._literals += (last - first + 1) * width
            limits.require(self._literals, _MOST_LITERALS, "listed rows times inputs")
            rows.update(range(first, last + 1))
        return rows


def _from_lists(
    formula: Sequence[Token], inputs: Sequence[str], listing: _Listing
) -> tuple[Expression, Apply | None]:
    """Where a function is 1, and where it is free, from its minterms or its maxterms."""
    if any(token.kind not in ("terms", ",", "end", *_AS_LOGIC) for token in formula):
        raise ReadError("a list of minterms stands alone, or with d(...) for its don't-cares")
    if not inputs:
        raise ReadError("minterms need the inputs in order, as in F(A,B,C) = Σm(1,2)")
    rows: dict[str, set[int]] = {"minterms": set(), "maxterms": set(), "free": set()}
    kinds = []
    for token in (token for token in formula if token.kind == "terms"):
        sign, _, numbers = token.value[:-1].partition("(")
        is_product = re.match(r"[Π∏M]|(?i:p)", sign)
        is_free = re.search(r"(?i)(?<!pro)dc? *$", sign)
        kinds.append("free" if is_free else "maxterms" if is_product else "minterms")
        rows[kinds[-1]] |= listing.rows(numbers, len(inputs))
    given = sorted(set(kinds) - {"free"})
    if len(given) != 1:
        raise ReadError("give either the minterms, as in Σm(1,2), or the maxterms, as in ΠM(0,3)")
    if both := rows[given[0]] & rows["free"]:
        raise ReadError(f"{min(both)} is among both the {given[0]} and the don't-cares")
    on = _any_of(rows[given[0]], inputs)
    on = _negated(on) if given == ["maxterms"] else on
    return on, _any_of(rows["free"], inputs) if rows["free"] else None


def _any_of(rows: Collection[int], inputs: Sequence[str]) -> Apply:
    """The first input is a row's highest bit."""
    literals = [(_negated(Name(name)), Name(name)) for name in inputs]
    products = [
        Apply("call", ("and",), tuple(own[int(bit)] for own, bit in zip(literals, bits)))
        for bits in (f"{row:0{len(inputs)}b}" for row in sorted(rows))
    ]
    return Apply("call", ("or",), tuple(products) or (Literal(0),))


def _negated(tree: Expression) -> Apply:
    return Apply("prefix", ("not",), (tree,))
