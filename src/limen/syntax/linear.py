"""Weighted sums with exact coefficients, as the grammar's arithmetic gives them."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import final

from limen.support import limits
from limen.support.errors import LimitError, ReadError
from limen.support.numbers import Exact, exact
from limen.syntax.trees import Apply

ARITHMETIC = frozenset({"+", "-", "*", "/", "**"})
_BITS = limits.DIGITS * 10 // 3 * 2  # of a numerator and its denominator together


@final
@dataclass(frozen=True, slots=True)
class Linear[Key: Hashable]:
    """constant + the sum of weight * key"""

    terms: dict[Key, Exact]
    constant: Exact = 0

    def times(self, factor: Exact) -> Linear[Key]:
        terms = {key: _bounded(weight * factor) for key, weight in self.terms.items() if factor}
        return Linear(terms, _bounded(self.constant * factor))

    def minus(self, other: Linear[Key]) -> Linear[Key]:
        return total([self, other.times(-1)])


def total[Key: Hashable](parts: Iterable[Linear[Key]]) -> Linear[Key]:
    terms: dict[Key, Exact] = {}
    constant: Exact = 0
    shared: set[Key] = set()
    for part in parts:
        constant = _bounded(constant + part.constant)
        # Only shared keys are visited, so a long sum in brackets is not walked again and again.
        few, many = (terms, part.terms) if len(terms) < len(part.terms) else (part.terms, terms)
        sums = {key: _bounded(few[key] + many[key]) for key in few if key in many}
        terms.update(part.terms)
        terms.update(sums)
        shared.update(sums)
    for key in shared:
        if not terms[key]:
            del terms[key]
    return Linear(terms, constant)


def calculate[Key: Hashable](node: Apply, operands: Sequence[Linear[Key]]) -> Linear[Key]:
    """The value of a node whose operators are in ARITHMETIC."""
    operators = node.operators
    if operators[0] in ("+", "-"):
        signs = operators if node.form == "prefix" else ("+", *operators)
        return total(part if sign == "+" else part.times(-1) for sign, part in zip(signs, operands))
    result = operands[0]
    factor: Exact = 1
    for operator, operand in zip(operators, operands[1:]):
        if operator == "*" and not (result.terms and factor):
            result, factor = operand, _bounded(factor * result.constant)
        elif operand.terms or (operator == "**" and result.terms):
            raise ReadError(
                f"this {operator} is not linear: a signal is only multiplied by a number"
            )
        elif operator == "**":
            result = Linear({}, _power(result.constant, operand.constant))
        else:
            number = operand.constant if operator == "*" else _power(operand.constant, -1)
            factor = _bounded(factor * number)
    return result.times(factor)


def _power(base: Exact, exponent: Exact) -> Exact:
    if exponent.denominator != 1:
        raise ReadError("an exponent must be a whole number")
    if base == 0 and exponent < 0:
        raise ReadError("division by zero")
    _bounded(base, abs(exponent.numerator))
    return exact(Fraction(base) ** exponent.numerator)


def _bounded(number: Exact, power: int = 1) -> Exact:
    if (number.numerator.bit_length() + number.denominator.bit_length() - 2) * power > _BITS:
        raise LimitError(f"a number has more than {limits.DIGITS:,} digits")
    return number
