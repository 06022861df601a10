"""exp and tanh of whole vectors in machine code, to within a few units in the last place.

With x = n ln 2 + r and |r| at most ln 2 / 2, exp(x) is 2**n times a short Taylor series in r.
The C library takes one number a call, which is ten times as slow.
"""

import math
from typing import NamedTuple

from limen.engines.machine_code import Value

# Cody and Waite's split of ln 2. The first part has few digits, so its multiples are exact.
_LN2_HIGH, _LN2_LOW = 0.693359375, -2.1219444005469057e-4
_FLAT_TANH = 20  # from here on, tanh rounds to 1


class _Format(NamedTuple):
    whole: str  # the type of whole numbers with as many bits
    fraction_bits: int
    exponent_bias: int
    degree: int  # of the series
    reach: int  # beyond it, exp is 0 or infinite


_FORMATS = {"float": _Format("i32", 23, 127, 7, 105), "double": _Format("i64", 52, 1023, 13, 746)}


def exp(x: Value) -> Value:
    """e to the power of each lane."""
    n, excess = _reduced(_clipped(x, _FORMATS[x.type.element].reach))
    half = _rounded(n * 0.5)  # in two steps, a result can underflow or overflow as it should
    return (excess + 1) * _power_of_two(half) * _power_of_two(n - half)


def tanh(x: Value) -> Value:
    """From exp(2x) - 1, which keeps its digits near 0."""
    n, excess = _reduced(_clipped(x, _FLAT_TANH) * 2)
    power = _power_of_two(n)
    above_one = power * excess + (power - 1)
    return above_one / (above_one + 2)


def _clipped(x: Value, size: float) -> Value:
    return x.at_least(-size).at_most(size)


def _reduced(x: Value) -> tuple[Value, Value]:
    """n, and exp(r) - 1."""
    n = _rounded(x * (1 / math.log(2)))
    r = x + n * -_LN2_HIGH + n * -_LN2_LOW
    series = x.code.of(x.type, 0)
    for power in range(_FORMATS[x.type.element].degree, 0, -1):
        series = (series + 1 / math.factorial(power)) * r
    return n, series


def _shifter(x: Value) -> float:
    """A number so large that a sum with it has no fraction, and holds x in its last bits."""
    return 1.5 * (1 << _FORMATS[x.type.element].fraction_bits)


def _rounded(x: Value) -> Value:
    return x + _shifter(x) - _shifter(x)


def _power_of_two(n: Value) -> Value:
    form = _FORMATS[n.type.element]
    exponent = (n + (_shifter(n) + form.exponent_bias)).bits_as(form.whole)
    return (exponent * (1 << form.fraction_bits)).bits_as(n.type.element)
