"""The functions of one argument that a formula may call: values, ranges and slopes."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from limen.verify.intervals import (
    SMALLEST,
    Interval,
    absolute,
    add,
    clipped,
    cosine,
    monotone,
    multiply,
    negate,
    outward,
    power,
    sine,
    tangent,
)

ONE = Interval(1.0, 1.0)


class Elementary(NamedTuple):
    value: Callable[[Any], Any]
    slope: Callable[[Interval], Interval]
    image: Callable[[Interval], Interval] | None = None  # None if it is monotone
    domain: tuple[float, float] = (-math.inf, math.inf)
    has_poles: bool = False  # else it is infinite only by overflow

    def of(self, a: Interval) -> Interval:
        a = clipped(a, *self.domain)
        return monotone(self.value, a) if self.image is None else self.image(a)


def near(number: float) -> Interval:
    return outward(number, number, least=SMALLEST)


def raised(exponent: float, exactly: bool) -> Elementary:
    """A power. If its exponent was rounded, so is the result, by the logarithm of its base."""

    def image(a: Interval, exponent: float = exponent) -> Interval:
        result = power(a, exponent)
        return result if exactly else outward(*result, 2.0**-42 * (1 + abs(exponent)))

    def slope(a: Interval) -> Interval:
        return multiply(near(exponent), image(a, exponent - 1))

    domain = (0 if exponent % 1 else -math.inf, math.inf)
    return Elementary(lambda x: np.power(x, exponent), slope, image, domain, exponent < 0)


def _erf(x: Any) -> Any:
    from scipy.special import erf

    return erf(x)


def _cosh(a: Interval) -> Interval:
    return monotone(np.cosh, absolute(a))


def _of_square(sign: int, plus: int, exponent: float, a: Interval) -> Interval:
    """(plus + sign * a^2) to a power."""
    square = power(a, 2) if sign > 0 else negate(power(a, 2))
    return power(add(square, Interval(float(plus), float(plus))), exponent)


def _signs(a: Interval) -> Interval:
    return Interval(
        np.where(a.low >= 0, 1.0, -1.0), np.where(a.high > 0, 1.0, 2.0 * (a.low >= 0) - 1)
    )


def _logarithm(value: Callable[[Any], Any], base: float) -> Elementary:
    def slope(a: Interval) -> Interval:
        return multiply(near(1 / math.log(base)), power(a, -1))

    return Elementary(value, slope, domain=(0, math.inf), has_poles=True)


def _bell(a: Interval) -> Interval:
    return multiply(near(2 / math.sqrt(math.pi)), monotone(np.exp, negate(power(a, 2))))


ELEMENTARY = {
    "abs": Elementary(np.abs, _signs, absolute),
    "sqrt": raised(0.5, exactly=True),
    "cbrt": Elementary(np.cbrt, lambda a: multiply(near(1 / 3), power(monotone(np.cbrt, a), -2))),
    "exp": Elementary(np.exp, partial(monotone, np.exp)),
    "log": _logarithm(np.log, math.e),
    "log2": _logarithm(np.log2, 2),
    "log10": _logarithm(np.log10, 10),
    "sin": Elementary(np.sin, cosine, sine),
    "cos": Elementary(np.cos, lambda a: negate(sine(a)), cosine),
    "tan": Elementary(np.tan, lambda a: add(ONE, power(tangent(a), 2)), tangent, has_poles=True),
    "asin": Elementary(np.arcsin, partial(_of_square, -1, 1, -0.5), domain=(-1, 1)),
    "acos": Elementary(np.arccos, lambda a: negate(_of_square(-1, 1, -0.5, a)), domain=(-1, 1)),
    "atan": Elementary(np.arctan, partial(_of_square, 1, 1, -1)),
    "sinh": Elementary(np.sinh, _cosh),
    "cosh": Elementary(np.cosh, partial(monotone, np.sinh), _cosh),
    "tanh": Elementary(np.tanh, lambda a: power(_cosh(a), -2)),
    "asinh": Elementary(np.arcsinh, partial(_of_square, 1, 1, -0.5)),
    "acosh": Elementary(np.arccosh, partial(_of_square, 1, -1, -0.5), domain=(1, math.inf)),
    "atanh": Elementary(np.arctanh, partial(_of_square, -1, 1, -1), domain=(-1, 1), has_poles=True),
    "erf": Elementary(_erf, _bell),
}
