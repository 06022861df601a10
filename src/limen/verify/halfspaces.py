"""Half-spaces in exact arithmetic, and the float weights that stand for them."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from limen.support.numbers import Array, Exact, Number, as_float, exact, whole_multiples

Plane = tuple[int, ...]  # a weight for each input and then a constant, with no common factor

_LARGEST_WHOLE = 1 << 40  # larger weights leave float64 no room to sum them exactly


def plane_of(numbers: Sequence[Exact]) -> Plane:
    whole = whole_multiples(numbers)[0]
    common = math.gcd(*whole) or 1
    return tuple(number // common for number in whole)


def opposite(plane: Plane) -> Plane:
    return tuple(-number for number in plane)


def unsigned(plane: Plane) -> Plane:
    """The same for both sides of a plane."""
    return max(plane, opposite(plane))


def across(axis: int, place: Exact, dimension: int) -> Plane:
    """The plane of: input `axis` is at least `place`."""
    return plane_of([*(int(each == axis) for each in range(dimension)), -place])


def float_weights(plane: Plane) -> list[Number]:
    """Small whole numbers where those do, else the nearest floats with the largest weight at 1."""
    largest = max(map(abs, plane[:-1]))
    upright = sum(map(bool, plane[:-1])) == 1  # then a unit compares an input with a number
    if not upright and max(map(abs, plane)) <= _LARGEST_WHOLE:
        return list(plane)
    return [as_float(Fraction(number, largest)) for number in plane]


def as_built(plane: Plane) -> Plane:
    """The plane that a unit made for this one really has."""
    return plane_of([exact(number) for number in float_weights(plane)])


def is_comparison(plane: Plane) -> bool:
    """Whether floats decide it exactly: it sets an input against a float, or against another."""
    sizes = sorted(abs(number) for number in plane[:-1] if number)
    return (sizes == [1, 1] and not plane[-1]) or (len(sizes) == 1 and as_built(plane) == plane)


def unit_scaled(planes: Sequence[Plane], dimension: int) -> Array:
    """The planes as rows of floats, each with a largest weight of 1."""
    sizes = [max(map(abs, plane[:-1])) or 1 for plane in planes]
    rows = [[ratio(number, size) for number in plane] for plane, size in zip(planes, sizes)]
    return np.reshape(rows, (-1, dimension + 1))


def ratio(above: int, below: int) -> float:
    """The nearest float, or an infinity."""
    try:
        return above / below
    except OverflowError:
        return math.inf if above > 0 else -math.inf


class HalfSpace(NamedTuple):
    """The points at which the plane's sum is at least 0, or above 0 if strict."""

    plane: Plane
    strict: bool = False

    def negated(self) -> HalfSpace:
        return HalfSpace(opposite(self.plane), not self.strict)
