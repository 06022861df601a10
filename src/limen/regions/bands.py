"""The band around a region's boundary in which a network may differ from it."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import final

import numpy as np

from limen.regions.balls import Ball
from limen.regions.formula import Test
from limen.support.numbers import Array, exact
from limen.verify.cells import Cell
from limen.verify.halfspaces import HalfSpace, Plane, across, plane_of

EPSILON = float(np.finfo(float).eps)
_ROUNDINGS = 1 << 19  # that a corner may move by, since a sharp one moves far more than its sides
_PLANE_ROUNDINGS = 64


class Band(ABC):
    around: str  # what the band lies around, for the verdict
    limit: float  # its greatest width
    width = 0.0  # the widest that a cell has needed

    @abstractmethod
    def covers(self, cell: Cell) -> bool: ...

    @abstractmethod
    def holds(self, point: Sequence[float]) -> bool: ...

    def cut(self, cell: Cell) -> Plane | None:
        """A plane that brings the cell's parts nearer to being covered, where one is known."""
        return None


@final
class EdgeBand(Band):
    """Around a polygon's edges, which are an array of shape (edges, 2, 2)."""

    around = "the boundary"

    def __init__(self, edges: Array, tolerance: float) -> None:
        import shapely

        self._edges, self._point = edges.tolist(), shapely.points
        self._tree = shapely.STRtree(shapely.linestrings(edges))
        rounding = EPSILON * float(np.abs(edges).max())
        self._slack = 8 * rounding  # distances are themselves found in floats
        self._usual = tolerance + 64 * rounding
        self.limit = tolerance + _ROUNDINGS * rounding

    def covers(self, cell: Cell) -> bool:
        if not cell.bounded or (edge := self._nearest(points := cell.points())) is None:
            return False
        width = max(_distance(point, *edge) for point in points) + self._slack
        # A cell that runs on past an edge's end may only be following the next edge.
        if width > self.limit or (width > max(self.width, self._usual) and self.cut(cell)):
            return False
        self.width = max(self.width, width)
        return True

    def holds(self, point: Sequence[float]) -> bool:
        edge = self._nearest([point])
        return edge is not None and _distance(point, *edge) <= self.limit

    def cut(self, cell: Cell) -> Plane | None:
        if not cell.bounded or (edge := self._nearest(points := cell.points())) is None:
            return None
        a, b = ([*map(exact, end)] for end in edge)
        along = [q - p for p, q in zip(a, b)]
        for end, other in ((a, edge[0]), (b, edge[1])):
            plane = plane_of([*along, -sum(map(mul, along, end))])
            apart = max(math.dist(point, other) for point in points) > self._slack
            if apart and cell.crossed_by(plane):
                return plane
        return None

    def _nearest(self, points: Sequence[Sequence[float]]) -> list[list[float]] | None:
        middle = [sum(axis) / len(points) for axis in zip(*points)]
        if not all(abs(each) < 1e150 for each in middle):
            return None
        return self._edges[self._tree.nearest(self._point(middle))]


def _distance(point: Sequence[float], a: Sequence[float], b: Sequence[float]) -> float:
    x, y, dx, dy = point[0] - a[0], point[1] - a[1], b[0] - a[0], b[1] - a[1]
    share = min(1, max(0, (x * dx + y * dy) / (dx * dx + dy * dy or 1)))
    return math.hypot(x - share * dx, y - share * dy)


@final
class SurfaceBand(Band):
    """Around a formula's planes and spheres. Rounding widens it with the coordinates."""

    around = "its planes"

    def __init__(self, tests: Sequence[Test], tolerance: float, for_balls: float) -> None:
        self._balls = [test for test in tests if isinstance(test, Ball)]
        self._planes = [test.plane for test in tests if isinstance(test, HalfSpace)]
        self._tolerance, self._for_balls = Fraction(tolerance), Fraction(for_balls)
        self.limit = self.width = max(tolerance, for_balls * bool(self._balls))
        if self._balls:
            self.around = "its spheres and planes" if self._planes else "its spheres"

    def covers(self, cell: Cell) -> bool:
        rounding = Fraction(_PLANE_ROUNDINGS * EPSILON)
        for plane in self._planes:
            room = (
                self._tolerance * math.isqrt(sum(number**2 for number in plane[:-1]) << 64) / 2**32
            )
            sizes = (sum(abs(a * b) for a, b in zip(plane, corner)) for corner in cell.corners)
            checks = zip(cell.sums(plane), sizes, cell.corners)
            if all(abs(total) <= rounding * size + room * c[-1] for total, size, c in checks):
                return True
        return any(self._within(ball, cell) and self._beyond(ball, cell) for ball in self._balls)

    def holds(self, point: Sequence[float]) -> bool:
        return self.covers(Cell([plane_of([*map(exact, point), 1])], [0], 1, 0))

    def ball_value(self, ball: Ball, cell: Cell) -> int | None:
        """What the ball gives all over the cell, apart from the band."""
        return 1 if self._within(ball, cell) else 0 if self._beyond(ball, cell) else None

    def _within(self, ball: Ball, cell: Cell) -> bool:
        most = (Fraction(ball.radius * (1 - EPSILON)) + self._for_balls) ** 2
        offsets = zip(_offsets(ball, cell), cell.corners)
        return cell.bounded and all(sum(map(mul, x, x)) <= most * c[-1] ** 2 for x, c in offsets)

    def _beyond(self, ball: Ball, cell: Cell) -> bool:
        """Whether the plane that faces the cell's middle parts it from the inner ball."""
        least = Fraction(ball.radius * (1 + EPSILON)) - self._for_balls
        middle = cell.inside()
        way = [middle[axis] - place for axis, place in zip(ball.axes, ball.centre)]
        need = least**2 * sum(map(mul, way, way))
        heights = [sum(map(mul, way, offset)) for offset in _offsets(ball, cell)]
        beyond = (h >= 0 and h * h >= need * c[-1] ** 2 for h, c in zip(heights, cell.corners))
        return least <= 0 or (any(way) and all(beyond))

    def cut(self, cell: Cell) -> Plane | None:
        for ball in self._balls:
            for axis, place in zip(ball.axes, ball.centre):
                for end in (-ball.radius, ball.radius):
                    plane = across(axis, place + exact(1.5 * end), len(cell.corners[0]) - 1)
                    if cell.crossed_by(plane):
                        return plane
        return None


def _offsets(ball: Ball, cell: Cell) -> list[list[Fraction]]:
    """From the centre to each corner, times the corner's denominator."""
    return [
        [corner[axis] - Fraction(place) * corner[-1] for axis, place in zip(ball.axes, ball.centre)]
        for corner in cell.corners
    ]
