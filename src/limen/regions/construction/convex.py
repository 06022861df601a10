"""Cutting a polygon into convex parts, for the textbook's OR of ANDs."""

from fractions import Fraction
from typing import Any

import shapely

from limen.regions.rings import SHARPEST, Ring, cross, minus, rings_of
from limen.support.numbers import exact
from limen.verify.halfspaces import HalfSpace, as_built, plane_of

_SLIVER, _OVERLAP = 8, 64  # in roundings
_SHARPEST = 100  # an overlap moves a tip further than rounding does


def convex_parts(polygon: Any, rounding: float) -> list[list[Ring]]:
    """Where their sides need rounding, the parts overlap a little, so that no cut can crack."""
    outlines = _outlines(polygon)
    parts = [rings_of(each, sharpest=SHARPEST) for each in outlines]
    sides = (side.plane for part in parts for ring in part for side in ring.sides)
    if len(parts) > 1 and any(as_built(plane) != plane for plane in sides):
        rings = [
            ring for each in outlines for ring in rings_of(each, _SLIVER * rounding, _SHARPEST)
        ]
        parts = [
            [ring._replace(sides=[_moved(s, _OVERLAP * rounding) for s in ring.sides])]
            for ring in rings
        ]
    return [part for part in parts if part]


def _moved(side: HalfSpace, distance: float) -> HalfSpace:
    a, b, c = side.plane
    return HalfSpace(plane_of([a, b, c + Fraction(distance) * (abs(a) + abs(b))]))


def _outlines(polygon: Any) -> list[Any]:
    """Triangles, joined wherever the result is convex (Hertel and Mehlhorn)."""
    triangles = shapely.get_parts(shapely.constrained_delaunay_triangles(polygon))
    corners = shapely.get_coordinates(shapely.orient_polygons(triangles)).reshape(-1, 4, 2)
    before, after = {}, {}  # for each directed edge, the point before it and the point after it
    for a, b, c, _ in ([*map(tuple, each)] for each in corners.tolist()):
        for p, q, r in ((a, b, c), (b, c, a), (c, a, b)):
            before[p, q] = after[p, q] = r
    for p, q in list(after):
        if (p, q) in after and (q, p) in after:
            joins = (before[p, q], p, after[q, p]), (before[q, p], q, after[p, q])
            if all(_bends_left(*join) for join in joins):
                for a, b, c in joins:
                    after[a, b], before[b, c] = c, a
                del after[p, q], after[q, p]
    parts = []
    while after:
        (p, q), outline = next(iter(after)), []
        while (p, q) in after:
            outline.append(p)
            p, q = q, after.pop((p, q))
        parts.append(shapely.Polygon(outline))
    return parts


def _bends_left(*points: tuple[float, float]) -> bool:
    a, b, c = ((exact(x), exact(y)) for x, y in points)
    return bool(cross(minus(b, a), minus(c, b)) >= 0)
