"""Interval arithmetic on whole arrays of intervals at once.

Every result is widened outward: by a rounding for arithmetic, and by 64 for NumPy's and SciPy's
elementary functions, which are good to about 4. What underflows is kept as the smallest float.
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from limen.support.numbers import Array

_ROUNDING, _ELEMENTARY = 2.0**-51, 2.0**-46  # shares of a result
_TINY = 1e-300  # more than an elementary function loses to underflow
_LARGEST = float(np.finfo(float).max)
SMALLEST = math.ulp(0)  # and more than a product does


class Interval(NamedTuple):
    low: Any
    high: Any

    @property
    def middle(self) -> Array:
        with np.errstate(invalid="ignore"):
            return self.low / 2 + self.high / 2

    @property
    def radius(self) -> Array:
        """At least the distance from `middle` to either end."""
        with np.errstate(invalid="ignore", over="ignore"):
            middle = self.middle
            radius = np.maximum(self.high - middle, middle - self.low) * (1 + _ROUNDING)
        return np.where(np.isnan(radius), np.inf, radius)

    @property
    def size(self) -> Array:
        return np.maximum(-self.low, self.high)


def outward(low: Any, high: Any, share: float = _ROUNDING, least: float = 0) -> Interval:
    """What is not a number, as after inf - inf, may be anything."""
    low, high = np.minimum(low, _LARGEST), np.maximum(high, -_LARGEST)  # past overflow
    low, high = low - (abs(low) * share + least), high + (abs(high) * share + least)
    return Interval(np.fmax(low, -np.inf), np.fmin(high, np.inf))


def add(a: Interval, b: Interval) -> Interval:
    return outward(a.low + b.low, a.high + b.high)


def negate(a: Interval) -> Interval:
    return Interval(-a.high, -a.low)


def multiply(a: Interval, b: Interval) -> Interval:
    """Zero times an unbounded interval is zero."""
    p, q, r, s = a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high
    low, high = np.fmin(np.fmin(p, q), np.fmin(r, s)), np.fmax(np.fmax(p, q), np.fmax(r, s))
    low, high = outward(np.where(np.isnan(low), 0, low), np.where(np.isnan(high), 0, high))
    # An end at 0 stays there only if no product can have the other sign.
    may_be_negative = (a.low < 0) & (b.high > 0) | (a.high > 0) & (b.low < 0)
    may_be_positive = (a.low < 0) & (b.low < 0) | (a.high > 0) & (b.high > 0)
    return Interval(
        low - SMALLEST * (may_be_negative | (low > 0)),
        high + SMALLEST * (may_be_positive | (high < 0)),
    )


def absolute(a: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(a.low, -a.high), 0), a.size)


def clipped(a: Interval, low: float, high: float) -> Interval:
    return Interval(np.clip(a.low, low, high), np.clip(a.high, low, high))


def monotone(function: Callable[[Any], Any], a: Interval) -> Interval:
    ends = function(a.low), function(a.high)
    return outward(np.minimum(*ends), np.maximum(*ends), _ELEMENTARY, _TINY)


def power(a: Interval, exponent: float) -> Interval:
    """A fractional power takes only the part of `a` from 0."""
    if exponent in (0, 1):
        return a if exponent else Interval(1.0, 1.0)
    if exponent % 2 != 1:
        base = absolute(a) if exponent % 2 == 0 else clipped(a, 0, np.inf)
        return clipped(monotone(lambda x: np.power(x + 0.0, exponent), base), 0, np.inf)
    result = monotone(lambda x: np.power(x, exponent), a)
    return result if exponent > 0 else unbounded_where((a.low <= 0) & (a.high >= 0), result)


def cosine(a: Interval, shift: float = 0) -> Interval:
    """The sine, with a shift of a quarter turn."""
    ends = monotone(np.sin if shift else np.cos, a)
    low = np.where(_passes(a, shift + 0.5, math.tau), -1, ends.low)
    return clipped(Interval(low, np.where(_passes(a, shift, math.tau), 1, ends.high)), -1, 1)


def sine(a: Interval) -> Interval:
    return cosine(a, 0.25)


def tangent(a: Interval) -> Interval:
    return unbounded_where(_passes(a, 0.5, math.pi), monotone(np.tan, a))


def _passes(a: Interval, shift: float, period: float) -> Array:
    """Whether it may hold a whole number of periods and this part of one."""
    turns = outward(a.low / period, a.high / period, 4 * _ROUNDING, 4 * _ROUNDING)
    return np.floor(turns.high - shift) >= turns.low - shift


def unbounded_where(pole: Array, a: Interval) -> Interval:
    return Interval(np.where(pole, -np.inf, a.low), np.where(pole, np.inf, a.high))
