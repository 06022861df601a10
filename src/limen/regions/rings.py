"""A polygon's rings in exact arithmetic, each with the polygon on its left."""

import math
from collections import deque
from collections.abc import Iterator
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np
import shapely

from limen.support.numbers import Exact, exact, whole_multiples
from limen.verify.halfspaces import HalfSpace, as_built, plane_of

Point = tuple[Exact, Exact]

# Rounding moves a corner by its own size over the angle, so a sharper tip gets a line across it.
SHARPEST = 10_000


class Ring(NamedTuple):
    """Side k runs from point k to the next. No three in a row are on a line."""

    points: list[Point]  # times a common scale
    sides: list[HalfSpace]

    @property
    def directions(self) -> list[Point]:
        return [minus(b, a) for a, b in zip(self.points, [*self.points[1:], self.points[0]])]

    @property
    def turns(self) -> list[int]:
        """At each point, 1 for a turn to the left and -1 for one to the right."""
        ways = self.directions
        return [1 if cross(ways[k - 1], ways[k]) > 0 else -1 for k in range(len(ways))]

    @property
    def laps(self) -> int:
        """Whole turns to the left: 1 for a shell and -1 for a hole."""
        ways = [(x / (size := max(x, -x, y, -y)), y / size) for x, y in self.directions]
        pairs = zip(self.turns, [ways[-1], *ways], ways)
        total = sum(turn * math.atan2(abs(cross(a, b)), dot(a, b)) for turn, a, b in pairs)
        return round(total / math.tau)


def minus(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1]


def cross(a: Any, b: Any) -> Any:
    return a[0] * b[1] - a[1] * b[0]


def dot(a: Any, b: Any) -> Any:
    return a[0] * b[0] + a[1] * b[1]


def rings_of(polygon: Any, thinnest: float = 0, sharpest: int = 0) -> list[Ring]:
    """The shell and then the holes, without the corners that stand out by `thinnest` or less.

    A tip whose angle is below 1 / `sharpest` gets a side of its own.
    """
    rings: list[Ring] = []
    for outline in shapely.get_rings(polygon):
        numbers = [exact(number) for number in shapely.get_coordinates(outline).ravel().tolist()]
        whole, scale = whole_multiples(numbers)
        points = _corners(list(zip(whole[:-2:2], whole[1:-2:2])), Fraction(thinnest) * scale)
        if len(points) < 3 and not rings:
            return []
        if len(points) >= 3:
            area = sum(map(cross, points, [*points[1:], points[0]]))
            points = points if (area > 0) != bool(rings) else points[:1] + points[:0:-1]
            sides = [_left_of(a, b, scale) for a, b in zip(points, [*points[1:], points[0]])]
            ring = Ring(points, sides)
            rings.append(
                Ring(*map(list, zip(*_capped(ring, scale, sharpest)))) if sharpest else ring
            )
    return rings


def segments_of(geometry: Any) -> Any:
    """Every edge, as an array of shape (edges, 2, 2)."""
    outlines = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(geometry)))
    return np.concatenate([np.stack([each[:-1], each[1:]], axis=1) for each in outlines])


def _left_of(a: Point, b: Point, scale: int) -> HalfSpace:
    dx, dy = minus(b, a)
    return HalfSpace(plane_of([-dy * scale, dx * scale, dy * a[0] - dx * a[1]]))


def _corners(points: list[Point], thinnest: Fraction) -> list[Point]:
    above, below = thinnest.numerator**2, thinnest.denominator**2

    def flat(a: Point, b: Point, c: Point) -> bool:
        sides = minus(b, a), minus(c, b), minus(a, c)
        return bool(cross(*sides[:2]) ** 2 * below <= above * max(dot(s, s) for s in sides))

    kept: deque[Point] = deque()
    for point in points:
        while len(kept) > 1 and flat(kept[-2], kept[-1], point):
            kept.pop()
        kept.append(point)
    while len(kept) > 2:
        if flat(kept[-2], kept[-1], kept[0]):
            kept.pop()
        elif flat(kept[-1], kept[0], kept[1]):
            kept.popleft()
        else:
            break
    return list(kept)


def _capped(ring: Ring, scale: int, sharpest: int) -> Iterator[tuple[Point, HalfSpace]]:
    """A sharp tip becomes two points just short of it, with a side that passes through the tip."""
    ways = ring.directions
    for k, (tip, side) in enumerate(zip(ring.points, ring.sides)):
        arriving, leaving = ways[k - 1], ways[k]
        sharp = sharpest * abs(cross(arriving, leaving)) < -dot(arriving, leaving)
        if not sharp or (
            sharpest == SHARPEST
            and all(as_built(s.plane) == s.plane for s in (side, ring.sides[k - 1]))
        ):
            yield tip, side
            continue
        axis = int(leaving[1] ** 2 > leaving[0] ** 2)
        steps = [
            Fraction(sign, 4 * max(w[axis], -w[axis])) for sign, w in ((-1, arriving), (1, leaving))
        ]
        a, b = ((tip[0] + s * w[0], tip[1] + s * w[1]) for s, w in zip(steps, (arriving, leaving)))
        yield a, _left_of(tip, minus(tip, minus(a, b)), scale)
        yield b, side
