"""Typed formulas as parts of a query: sums, comparisons, logic, and max, min, abs and relu."""

from collections.abc import Callable
from functools import partial, reduce

from limen.support.errors import ReadError, excerpt
from limen.syntax.linear import ARITHMETIC, Linear, calculate
from limen.syntax.trees import Apply, Expression, Literal, Name, fold
from limen.verify.bounding.logic import Truth
from limen.verify.bounding.query import Amount, Query, constant

Term = Amount | Truth

_GATES = ("and", "or", "xor", "implies")
_NEGATED = {"nand": "and", "nor": "or", "xnor": "xor", "iff": "xor"}


def interpret(query: Query, tree: Expression, look_up: Callable[[str], Term]) -> Term:
    """The value of a formula, given that of each name. Numbers alone give a plain answer."""
    return fold(tree, partial(_visit, query, look_up))


def as_truth(query: Query, term: Term) -> Truth:
    """A comparison, or a signal that is only ever 0 or 1."""
    if isinstance(term, Truth):
        return term
    ends = {term.constant, term.constant + sum(term.terms.values())}
    if len(term.terms) > 1 or not ends <= {0, 1} or not all(query.boolean[k] for k in term.terms):
        raise ReadError("a number is not true or false; compare it, as in y >= 0.5")
    return query.positive(term, strict=True)


def _visit(
    query: Query, look_up: Callable[[str], Term], node: Expression, operands: list[Term]
) -> Term:
    if isinstance(node, Literal):
        return constant(node.value)
    if isinstance(node, Name):
        if node.lag:
            raise ReadError("a property cannot have a lag")
        return look_up(node.text)
    first = node.operators[0]
    if node.form == "call" and first not in (*_FUNCTIONS, *_GATES, *_NEGATED):
        raise ReadError(
            f"{excerpt(first)} cannot be used in a property; max, min, abs and relu can"
        )
    if not (first in ARITHMETIC or first[0] in "<>=!" or first in _FUNCTIONS):
        return _connect(query, node, [as_truth(query, each) for each in operands])
    amounts = [each if isinstance(each, Linear) else query.amount(each) for each in operands]
    if first in ARITHMETIC:
        return calculate(node, amounts)
    if first in _FUNCTIONS:
        if first in ("abs", "relu") and len(amounts) > 1:
            raise ReadError(f"{first} takes one number")
        return _FUNCTIONS[first](query, amounts)
    pairs = zip(node.operators, amounts, amounts[1:])
    tests = [_compare(query, sign, left.minus(right)) for sign, left, right in pairs]
    return tests[0] if len(tests) == 1 else query.all_of(tests)


def _compare(query: Query, sign: str, difference: Amount) -> Truth:
    if sign in ("==", "!="):
        return query.zero(difference) if sign == "==" else ~query.zero(difference)
    return query.positive(difference if ">" in sign else difference.times(-1), "=" not in sign)


def _connect(query: Query, node: Apply, truths: list[Truth]) -> Truth:
    if node.form == "prefix":
        return ~truths[0]
    if node.form == "call" or set(node.operators) in ({"and"}, {"or"}):
        return _gate(query, node.operators[0], truths)
    if len(truths) > 2 and (loose := {"nand", "nor"} & set(node.operators)):
        raise ReadError(f"{loose.pop()} is not associative: add brackets")
    result = truths[0]
    for name, truth in zip(node.operators, truths[1:]):
        result = _gate(query, name, [result, truth])
    return result


def _gate(query: Query, name: str, truths: list[Truth]) -> Truth:
    match name:
        case "and":
            return query.all_of(truths)
        case "or":
            return query.any_of(truths)
        case "xor":
            return reduce(query.differ, truths)
        case "implies":
            return query.any_of([*(~each for each in truths[:-1]), truths[-1]])
    return ~_gate(query, _NEGATED[name], truths)


def _largest(query: Query, amounts: list[Amount]) -> Amount:
    return reduce(query.larger, amounts)


_FUNCTIONS: dict[str, Callable[[Query, list[Amount]], Amount]] = {
    "max": _largest,
    "min": lambda query, amounts: _largest(query, [each.times(-1) for each in amounts]).times(-1),
    "abs": lambda query, amounts: query.larger(amounts[0], amounts[0].times(-1)),
    "relu": lambda query, amounts: query.larger(amounts[0], constant(0)),
}
