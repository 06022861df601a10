"""What a weight means exactly, how it is written, and how far a float sum can be off."""

import math
from collections.abc import Sequence
from decimal import ROUND_CEILING, Context
from fractions import Fraction
from numbers import Rational
from typing import Any

import numpy as np
from numpy.typing import NDArray

from limen.support.errors import NetworkError, excerpt

Array = NDArray[Any]
Exact = int | Fraction
Number = int | float | Fraction

FLOAT_INTEGERS = 2**53  # float64 holds every integer up to here
SINGLE_INTEGERS = 2**24  # and float32 up to here


def exact(number: Any) -> Exact:
    """The value that a number stands for. A float stands for the decimal that it prints as.

    >>> exact(0.1) + exact(0.7) == exact(0.8)
    True
    """
    if type(number) is int:
        return number
    if isinstance(number, Rational):
        whole, parts = int(number.numerator), int(number.denominator)
        return whole if parts == 1 else Fraction(whole, parts)
    value = as_float(number)
    return int(value) if value.is_integer() else Fraction(repr(value))


def as_float(number: Any) -> float:
    try:
        value = float(number)
    except TypeError, ValueError, OverflowError:
        value = math.nan
    if not math.isfinite(value):
        raise NetworkError(
            f"a weight must be a number that float64 can hold, not {excerpt(number)}"
        )
    return value


def survives_float(number: Any) -> bool:
    """Whether the nearest float still stands for this number."""
    if type(number) is int and abs(number) <= FLOAT_INTEGERS:
        return True
    return isinstance(number, float) or exact(as_float(number)) == exact(number)


def written(number: Number) -> str:
    """Text that reads back as the same number.

    >>> written(2.0), written(0.1), written(Fraction(1, 3))
    ('2', '0.1', '1/3')
    """
    if number == int(number):
        return str(int(number))
    return repr(float(number)) if survives_float(number) else str(number)


def rounded_up(number: float, digits: int) -> float:
    """
    >>> rounded_up(0.01231, 3)
    0.0124
    """
    return float(Context(digits, ROUND_CEILING).create_decimal(repr(float(number))))


def whole_multiples(numbers: Sequence[Exact]) -> tuple[list[int], int]:
    """The numbers times their common denominator, and that denominator."""
    scale = math.lcm(*(number.denominator for number in numbers))
    return [number.numerator * (scale // number.denominator) for number in numbers], scale


def rounding_bound(magnitude: Array, terms: Array, kind: Any = np.float64) -> Array:
    """How far a float sum can lie from the exact one, in whatever order it is taken.

    `magnitude` is the sum of the terms' absolute values. The bound covers the rounding of each
    weight, each product and each addition, and underflow.
    """
    info = np.finfo(kind)
    return (terms + 2) * (magnitude * float(info.eps) + float(info.smallest_subnormal))
