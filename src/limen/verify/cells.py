"""Convex polyhedra in exact arithmetic, cut by planes as in the double description method.

A cell is kept as its corners, in homogeneous coordinates, with the walls that each lies on.
"""

import math
import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from operator import mul
from typing import NamedTuple

import numpy as np

from limen.support.numbers import Array, exact
from limen.verify.halfspaces import Plane, across, ratio

Corner = tuple[int, ...]  # coordinates and then their denominator, which is 0 for a direction

_SAMPLES, _SHORT_DIGITS = 24, (0, 1, 2, 4, 8)
_OVERLAP = 0.001  # of a cell's extent, by which each half reaches into the other
_SMALLEST_HALVED = 1e-6  # of a cell's distance from the origin


class Cell(NamedTuple):
    """What lies strictly between the corners: a cell holds none of its own boundary."""

    corners: Sequence[Corner]
    walls: Sequence[int]  # for each corner, a bit for each wall that it lies on
    next_wall: int
    dimension: int

    def sums(self, plane: Plane) -> list[int]:
        return [sum(map(mul, plane, corner)) for corner in self.corners]

    def crossed_by(self, plane: Plane) -> bool:
        sums = self.sums(plane)
        return min(sums) < 0 < max(sums)

    def split(self, plane: Plane) -> list[Cell]:
        """The parts above, below and on a plane that crosses the cell."""
        sums = self.sums(plane)
        cut = self._cut(sums)
        flat = Cell(*cut, self.next_wall << 1, self.dimension - 1)
        return [self._part(sums, 1, cut), self._part(sums, -1, cut), flat]

    def part(self, plane: Plane, sign: int) -> Cell | None:
        """The part where the plane's sum has this sign."""
        sums = self.sums(plane)
        low, high = (min(sums), max(sums)) if sign > 0 else (-max(sums), -min(sums))
        if high <= 0:
            return None
        return self if low >= 0 else self._part(sums, sign, self._cut(sums))

    def _part(self, sums: list[int], sign: int, cut: tuple[list[Corner], list[int]]) -> Cell:
        kept = [k for k, total in enumerate(sums) if total * sign > 0]
        corners = [self.corners[k] for k in kept] + cut[0]
        walls = [self.walls[k] for k in kept] + cut[1]
        return Cell(corners, walls, self.next_wall << 1, self.dimension)

    def _cut(self, sums: list[int]) -> tuple[list[Corner], list[int]]:
        """The corners on the plane. Two corners share an edge if no third has their walls."""
        corners, walls, old = [], [], self.walls
        below = [k for k, total in enumerate(sums) if total < 0]
        for j, total in enumerate(sums):
            if total == 0:
                corners.append(self.corners[j])
                walls.append(old[j] | self.next_wall)
            for k in below if total > 0 else ():
                shared = old[j] & old[k]
                if shared.bit_count() >= self.dimension - 1 and (
                    sum(shared & each == shared for each in old) == 2
                ):
                    pairs = zip(self.corners[j], self.corners[k])
                    mixed = [total * b - sums[k] * a for a, b in pairs]
                    common = math.gcd(*mixed)
                    corners.append(tuple([number // common for number in mixed]))
                    walls.append(shared | self.next_wall)
        return corners, walls

    @property
    def bounded(self) -> bool:
        return all(corner[-1] for corner in self.corners)

    def points(self) -> list[list[float]]:
        """The corners that are not at infinity."""
        return [[ratio(n, c[-1]) for n in c[:-1]] for c in self.corners if c[-1]]

    def inside(self, shares: Sequence[int] = ()) -> list[Fraction]:
        """A point of the cell: the corners' mean, or their mix in these positive shares."""
        given = list(zip(self.corners, shares or [1] * len(self.corners)))
        total = sum(share for corner, share in given if corner[-1])
        reach = 1 + max(abs(n) // c[-1] for c in self.corners if c[-1] for n in c[:-1])
        scales = [
            Fraction(share, c[-1] * total) if c[-1] else Fraction(share * reach, max(map(abs, c)))
            for c, share in given
        ]
        return [Fraction(sum(map(mul, scales, axis))) for axis in list(zip(*self.corners))[:-1]]

    def samples(self) -> Array:
        """Floats in or right beside the cell, those with the fewest digits first."""
        chance = random.Random(0)
        mixes = [[chance.randint(1, 10) ** 3 for _ in self.corners] for _ in range(_SAMPLES)]
        points = [self.inside(), *map(self.inside, mixes)]
        floats = np.array([[ratio(x.numerator, x.denominator) for x in each] for each in points])
        with np.errstate(all="ignore"):
            return np.concatenate([*map(floats.round, _SHORT_DIGITS), floats])

    def directions(self) -> Array:
        """The corners in floats, each scaled to a largest number of 1. Signs of sums are kept."""
        sizes = [max(map(abs, corner)) for corner in self.corners]
        return np.array([[n / size for n in corner] for corner, size in zip(self.corners, sizes)])

    def halves(self, overlap: bool) -> list[Cell]:
        """Two parts; with a little overlap, no flat one is needed between. [] if not bounded."""
        if not self.bounded:
            return []
        ranges = [(max(axis) - min(axis), min(axis)) for axis in zip(*self.points())]
        axis = ranges.index(max(ranges))
        extent, low = ranges[axis]
        if not abs(low) < extent / _SMALLEST_HALVED < math.inf:
            return []
        if not overlap:
            return self.split(across(axis, Fraction(low + extent / 2), len(ranges)))
        places = (low + (0.5 - _OVERLAP) * extent, low + (0.5 + _OVERLAP) * extent)
        planes = (across(axis, Fraction(place), len(ranges)) for place in places)
        return [part for plane, sign in zip(planes, (1, -1)) if (part := self.part(plane, sign))]

    def halving(self) -> Plane | None:
        """A plane across the cell's longest extent. None for a point."""
        if not self.dimension:
            return None
        extents = [max(axis) - min(axis) for axis in zip(*self.points())]
        for corner in self.corners:
            if not corner[-1]:
                extents = [abs(number) for number in corner[:-1]]
        middle = self.inside()
        for axis in sorted(range(len(extents)), key=lambda axis: -extents[axis]):
            if self.crossed_by(plane := across(axis, middle[axis], len(middle))):
                return plane
        return None


def orthants(dimension: int) -> Iterator[tuple[tuple[int, ...], Cell]]:
    """Cells that together are all of space, each with the signs of its coordinates."""
    for signs in product((1, -1, 0), repeat=dimension):
        corners = [(*(0,) * dimension, 1)]
        corners += [
            (*(sign * (k == axis) for k in range(dimension)), 0)
            for axis, sign in enumerate(signs)
            if sign
        ]
        every = (1 << len(corners)) - 1
        walls = [every ^ 1 << k for k in range(len(corners))]
        yield signs, Cell(corners, walls, every + 1, len(corners) - 1)


def clipped(cell: Cell, box: Sequence[Sequence[float]]) -> Cell | None:
    """The part of a cell inside a box, which is its lowest and its highest corner."""
    part: Cell | None = cell
    for sign, corner in zip((1, -1), box):
        for axis, place in enumerate(corner):
            part = part and part.part(across(axis, exact(place), len(corner)), sign)
    return part
