"""The band around a region's boundary in which a network may differ from it.

A band allows what rounding or a tolerance can explain, and keeps the greatest width that a cell
has needed, which is what a verdict states.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple, final

import numpy as np

from limen.regions.balls import Ball
from limen.regions.proving.slabs import relative_error, width_of
from limen.support.numbers import Array, Exact, exact
from limen.verify.cells import Cell
from limen.verify.halfspaces import Plane, across, plane_of

EPSILON = float(np.finfo(float).eps)
_SHARP_TIP = 1 << 11  # a sharp corner moves this many times further than its sides do
_CORNER_ROUNDINGS = 1 << 15  # by which overlapping convex parts may stand out at a corner
_DISTANCE_ROUNDINGS = 4  # of a distance that is itself found in floats
_FAR = 1e150  # past this, a squared distance overflows
_BALL_FRAME = 1.5  # radii from a ball's centre, at which space is cut to bound it


class Leeway(NamedTuple):
    """How far rounding may move a plane."""

    share: float  # of each of its numbers
    underflow: float  # a distance


# float64's is wide enough for the slivers that a construction drops, or overlaps.
DOUBLE = Leeway(256 * EPSILON, 1e-300)
SINGLE = Leeway(16 * float(np.finfo(np.float32).eps), 1e-36)


class Band(ABC):
    around = "the boundary"  # what the band lies around, for the verdict
    width = 0.0

    @abstractmethod
    def covers(self, cell: Cell) -> bool: ...

    @abstractmethod
    def holds(self, point: Sequence[float]) -> bool: ...

    def cut(self, cell: Cell) -> Plane | None:
        """A plane that brings the cell's parts nearer to being covered, where one is known."""
        return None


@final
class NoBand(Band):
    """Where nothing rounds, nothing is excused."""

    def covers(self, cell: Cell) -> bool:
        return False

    def holds(self, point: Sequence[float]) -> bool:
        return False


@final
class EdgeBand(Band):
    """Around a polygon's edges, which are an array of shape (edges, 2, 2)."""

    def __init__(self, edges: Array, tolerance: float, allowance: Leeway) -> None:
        import shapely

        self._edges, self._point = edges.tolist(), shapely.Point
        self._tree = shapely.STRtree(shapely.linestrings(edges))
        size = float(np.abs(edges).max())
        self._slack = _DISTANCE_ROUNDINGS * EPSILON * size
        self._rounding = allowance.share * size + allowance.underflow
        self._at_corners = _CORNER_ROUNDINGS * EPSILON * size
        self._usual = max(tolerance, self._rounding)

    def covers(self, cell: Cell) -> bool:
        if not cell.bounded or (edge := self._nearest(points := cell.points())) is None:
            return False
        width = max(_distance(point, edge) for point in points) + self._slack
        if width > self._usual and not self._is_past_a_tip(points, width):
            return False
        # A cell that runs on past an edge's end may only be following the next edge.
        if width > max(self.width, 8 * self._slack) and self.cut(cell):
            return False
        self.width = max(self.width, width)
        return True

    def holds(self, point: Sequence[float]) -> bool:
        if (edge := self._nearest([point])) is None:
            return False
        width = _distance(point, edge)
        return width <= self._usual or self._is_past_a_tip([point], width)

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

    def _is_past_a_tip(self, points: Sequence[Sequence[float]], width: float) -> bool:
        """Whether they are right at a corner, or within rounding of an edge that is drawn out."""
        if width > _SHARP_TIP * self._rounding:
            return False
        for index in self._tree.query(self._point(points[0]), "dwithin", 2 * width).tolist():
            a, b = self._edges[index]
            if all(math.dist(point, a) <= self._at_corners for point in points):
                return True
            if all(_distance(point, (a, b), math.inf) <= self._rounding for point in points):
                return True
        return False

    def _nearest(self, points: Sequence[Sequence[float]]) -> list[list[float]] | None:
        middle = [sum(axis) / len(points) for axis in zip(*points)]
        if not all(abs(each) < _FAR for each in middle):
            return None
        return self._edges[self._tree.nearest(self._point(middle))]


def _distance(
    point: Sequence[float], edge: Sequence[Sequence[float]], overshoot: float = 0
) -> float:
    """To an edge that is drawn out at each end by this share of its length."""
    a, b = edge
    x, y, dx, dy = point[0] - a[0], point[1] - a[1], b[0] - a[0], b[1] - a[1]
    share = min(1 + overshoot, max(-overshoot, (x * dx + y * dy) / (dx * dx + dy * dy or 1)))
    return math.hypot(x - share * dx, y - share * dy)


@final
class SurfaceBand(Band):
    """Around planes and spheres. Its width is that for coordinates up to `reach`."""

    def __init__(
        self,
        planes: Sequence[Plane],
        allowance: Leeway,
        reach: float = 0,
        tolerance: float = 0,
        balls: Sequence[Ball] = (),
        for_balls: float = 0,
    ) -> None:
        self._planes, self._balls, self._allowance, self._reach = planes, balls, allowance, reach
        self._tolerance, self._for_balls = Fraction(tolerance), Fraction(for_balls)
        self.width = max(tolerance, for_balls if balls else 0)
        self.around = "its planes"
        if balls:
            self.around = "its spheres and planes" if planes else "its spheres"

    def covers(self, cell: Cell) -> bool:
        for plane in self._planes:
            if self._tolerance and not any(_excesses(plane, cell, self._tolerance)):
                return True
            if (share := self._share(plane, cell)) is not None:
                width = width_of(plane, relative_error(plane, share), self._reach)
                self.width = max(self.width, width + self._allowance.underflow)
                return True
        return any(self._within(ball, cell) and self._beyond(ball, cell) for ball in self._balls)

    def holds(self, point: Sequence[float]) -> bool:
        width = self.width
        held = self.covers(Cell([plane_of([*map(exact, point), 1])], [0], 1, 0))
        self.width = width
        return held

    def _share(self, plane: Plane, cell: Cell) -> float | None:
        """By what share the plane's numbers must move to reach a whole cell, if that is allowed."""
        above, below = self._allowance.share.as_integer_ratio()
        sizes = [sum(abs(a * b) for a, b in zip(plane, corner)) for corner in cell.corners]
        pairs: list[tuple[Exact, int]] = list(zip(map(abs, cell.sums(plane)), sizes))
        if any(total * below > above * size for total, size in pairs):
            pairs = list(zip(_excesses(plane, cell, Fraction(self._allowance.underflow)), sizes))
            if any(total * below > above * size for total, size in pairs):
                return None
        return max(float(total / size) if total else 0 for total, size in pairs)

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
                    plane = across(axis, place + exact(_BALL_FRAME * end), len(cell.corners[0]) - 1)
                    if cell.crossed_by(plane):
                        return plane
        return None


def _offsets(ball: Ball, cell: Cell) -> list[list[Fraction]]:
    """From the centre to each corner, times the corner's denominator."""
    return [
        [corner[axis] - Fraction(place) * corner[-1] for axis, place in zip(ball.axes, ball.centre)]
        for corner in cell.corners
    ]


def _excesses(plane: Plane, cell: Cell, distance: Fraction) -> list[Fraction]:
    """By how much the plane's sum at each corner is past what this distance from it gives."""
    norm = Fraction(math.isqrt(sum(number**2 for number in plane[:-1]) << 128), 1 << 64)
    room = distance * norm
    return [
        max(abs(total) - room * c[-1], Fraction())
        for total, c in zip(cell.sums(plane), cell.corners)
    ]
