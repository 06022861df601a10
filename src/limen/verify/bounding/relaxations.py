"""Convex relaxations: lines below and above an activation, for sums from `low` to `high`.

There is one class for each shape of curve. Nothing here allows for the rounding of the lines
themselves: whoever proves something with them widens them.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, final

import numpy as np

from limen.network.activations import Activation, Curvature
from limen.support.numbers import Array

TINY = 1e-300  # keeps a divisor from 0, and stands for "just past 0" in a strict bound
_HALVINGS = 12  # of the range in which a tangent is sought
_SMOOTH_ERROR = 2.0**-46  # 64 roundings, for the library's exp, log and tanh
_NEGLIGIBLE_GAP = 1e-12  # between the lines of a smooth unit, below which a split gains nothing


class Envelope(NamedTuple):
    """lower_slope * sum + lower_offset <= value <= upper_slope * sum + upper_offset"""

    lower_slope: Array
    lower_offset: Array
    upper_slope: Array
    upper_offset: Array


class Facet(NamedTuple):
    """sign * (value - slope * sum - offset) >= 0"""

    sign: int
    slope: Array
    offset: Array


class Relaxation(ABC):
    """A rising function of a unit's sum."""

    range: tuple[float, float]
    is_smooth = False

    @abstractmethod
    def value(self, sums: Array) -> Array:
        """The function itself."""

    @abstractmethod
    def slope(self, sums: Array, widths: Array) -> Array:
        """The derivative, or what stands in for it, where the sums vary by about `widths`."""

    @abstractmethod
    def envelope(self, low: Array, high: Array) -> Envelope:
        """A good pair of lines."""

    @abstractmethod
    def gap(self, low: Array, high: Array) -> Array:
        """How far the lines stray from the function. It is 0 where a split would not help."""

    @abstractmethod
    def least(self, gain: Array, price: Array, low: Array, high: Array) -> Array:
        """A lower bound on gain * value - price * sum."""

    def reach(self, low: Array, high: Array) -> Array:
        """Where this is above 0, the lower line may take any slope from 0 to this."""
        return np.zeros_like(low)

    def facets(self, low: Array, high: Array) -> list[Facet]:
        """All the lines that a linear program should know."""
        lines, reach = self.envelope(low, high), self.reach(low, high)
        return [
            Facet(1, np.where(reach > 0, 0, lines.lower_slope), lines.lower_offset),
            Facet(1, np.where(reach > 0, reach, lines.lower_slope), lines.lower_offset),
            Facet(-1, lines.upper_slope, lines.upper_offset),
        ]

    def values_between(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The least and the greatest value."""
        return self.value(low), self.value(high)

    def cut(self, low: Array, high: Array) -> tuple[Array, Array]:
        """Where a split ends the lower part of the sums, and where it starts the upper."""
        return np.zeros_like(low), np.zeros_like(low)


@final
class Identity(Relaxation):
    """A linear unit, which is its own relaxation."""

    range = (-math.inf, math.inf)

    def value(self, sums: Array) -> Array:
        return sums

    def slope(self, sums: Array, widths: Array) -> Array:
        return np.ones_like(sums)

    def envelope(self, low: Array, high: Array) -> Envelope:
        one, zero = np.ones_like(low), np.zeros_like(low)
        return Envelope(one, zero, one, zero)

    def gap(self, low: Array, high: Array) -> Array:
        return np.zeros_like(low)

    def least(self, gain: Array, price: Array, low: Array, high: Array) -> Array:
        return np.minimum((gain - price) * low, (gain - price) * high)


@final
class Hinge(Relaxation):
    """ReLU, within the triangle of its chord and its two arms."""

    range = (0, math.inf)

    def value(self, sums: Array) -> Array:
        return np.maximum(sums, 0)

    def slope(self, sums: Array, widths: Array) -> Array:
        return sums > 0

    def envelope(self, low: Array, high: Array) -> Envelope:
        below, above = np.maximum(-low, 0), np.maximum(high, 0)
        chord = above / (above + below + TINY)
        longer_arm = (above > below).astype(float)
        return Envelope(longer_arm, np.zeros_like(low), chord, chord * below)

    def gap(self, low: Array, high: Array) -> Array:
        below, above = np.maximum(-low, 0), np.maximum(high, 0)
        return above / (above + below + TINY) * below

    def reach(self, low: Array, high: Array) -> Array:
        return (low < 0) & (high > 0)

    def least(self, gain: Array, price: Array, low: Array, high: Array) -> Array:
        kink = np.minimum(np.maximum(low, 0), high)
        at_low, at_kink, at_high = (gain * self.value(z) - price * z for z in (low, kink, high))
        return np.minimum(np.minimum(at_low, at_high), at_kink)


@final
@dataclass(frozen=True)
class Jump(Relaxation):
    """A threshold unit, within the hull of its two levels."""

    strict: bool
    range = (0, 1)

    def value(self, sums: Array) -> Array:
        return (sums > 0 if self.strict else sums >= 0).astype(float)

    def slope(self, sums: Array, widths: Array) -> Array:
        widths = widths / 8 + TINY  # of the soft step that is followed in its place
        return widths / (widths + abs(sums)) / (widths + abs(sums))

    def envelope(self, low: Array, high: Array) -> Envelope:
        rise, fall = self.reach(low, high), self.reach(-high, -low)
        mostly_on = high > -low
        least, greatest = self.values_between(low, high)
        return Envelope(rise * mostly_on, least, fall * ~mostly_on, greatest)

    def gap(self, low: Array, high: Array) -> Array:
        return self.value(high) - self.value(low)

    def reach(self, low: Array, high: Array) -> Array:
        return np.where((low < 0) & (high > 0), 1 / np.maximum(high, (high - low) / 1e6), 0)

    def facets(self, low: Array, high: Array) -> list[Facet]:
        least, greatest = self.values_between(low, high)
        flat = np.zeros_like(low)
        lower = Facet(1, flat, least), Facet(1, self.reach(low, high), least)
        return [*lower, Facet(-1, flat, greatest), Facet(-1, self.reach(-high, -low), greatest)]

    def least(self, gain: Array, price: Array, low: Array, high: Array) -> Array:
        least, greatest = self.values_between(low, high)
        ends = np.minimum(gain * least - price * low, gain * greatest - price * high)
        return np.where(least < greatest, np.minimum(ends, np.minimum(gain, 0)), ends)

    def cut(self, low: Array, high: Array) -> tuple[Array, Array]:
        zero = np.zeros_like(low)
        return (zero, zero + TINY) if self.strict else (zero - TINY, zero)


@final
@dataclass(frozen=True)
class Smooth(Relaxation):
    """A curve that is convex up to its inflection and concave after it, between parallel lines."""

    function: Callable[[Array], Array]
    derivative: Callable[[Array], Array]  # from values
    range: tuple[float, float]
    inflection: float = 0
    is_smooth = True

    def value(self, sums: Array) -> Array:
        return self.function(sums)

    def slope(self, sums: Array, widths: Array) -> Array:
        return self.derivative(self.function(sums))

    def values_between(self, low: Array, high: Array) -> tuple[Array, Array]:
        least, greatest = self.value(low), self.value(high)
        error = _SMOOTH_ERROR * (1 + abs(greatest))
        return np.clip(least - error, *self.range), np.clip(greatest + error, *self.range)

    def envelope(self, low: Array, high: Array) -> Envelope:
        chord, one = self._chord(low, high), np.ones_like(low)
        lower, upper = self.least(one, chord, low, high), -self.least(-one, -chord, low, high)
        return Envelope(chord, lower, chord, upper)

    def gap(self, low: Array, high: Array) -> Array:
        chord, start = self._chord(low, high), self.value(low)
        steps = ((high - low) * share for share in (0.2, 0.5, 0.8))
        gap = np.max([abs(self.value(low + step) - start - chord * step) for step in steps], axis=0)
        return gap * (gap > _NEGLIGIBLE_GAP)

    def least(self, gain: Array, price: Array, low: Array, high: Array) -> Array:
        def height(sums: Array) -> Array:
            return gain * self.value(sums) - price * sums

        def incline(sums: Array) -> Array:
            return gain * self.slope(sums, sums) - price

        # Only the convex part can hold a minimum. Halving brackets it, and a tangent bounds it.
        bend = np.minimum(np.maximum(low, self.inflection), high)
        left = np.where(gain > 0, low, bend)
        width = np.where(gain > 0, bend, high) - left
        for _ in range(_HALVINGS):
            width = width / 2
            left = left + width * (incline(left + width) < 0)
        within = height(left) + np.minimum(incline(left), 0) * width
        error = _SMOOTH_ERROR * (abs(gain) + abs(price)) * (1 + abs(low) + abs(high))
        return np.minimum(within, np.minimum(height(low), height(high))) - error

    def cut(self, low: Array, high: Array) -> tuple[Array, Array]:
        margin = (high - low) / 8
        point = np.where((low + margin < 0) & (high - margin > 0), 0, low / 2 + high / 2)
        return point, point

    def _chord(self, low: Array, high: Array) -> Array:
        return np.clip((self.value(high) - self.value(low)) / (high - low + TINY), 0, 1)


IDENTITY, HINGE = Identity(), Hinge()
# log(1 + exp(sum)), from which a softmax is made
SOFTPLUS = Smooth(
    lambda sums: np.logaddexp(0, sums), lambda values: -np.expm1(-values), (0, math.inf), math.inf
)


@cache
def relaxation_of(activation: Activation) -> Relaxation | None:
    """By the shape in the activation's record. With None, nothing can be proved of the unit."""
    record = activation.record
    match record.curvature:
        case Curvature.STRAIGHT:
            return IDENTITY
        case Curvature.HINGE:
            return HINGE
        case Curvature.STEP:
            return Jump(strict=not record.value(np.zeros(1))[0])
        case Curvature.S_SHAPED if record.derivative is not None:
            return Smooth(record.value, record.derivative, record.range)
    return None
