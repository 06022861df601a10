"""The area that closed outlines enclose, under either fill rule."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from limen.support import limits
from limen.support.errors import ReadError
from limen.support.numbers import Array


@np.errstate(all="ignore")  # GEOS trips the flags on the tiniest numbers
def filled(outlines: Sequence[Array], even_odd: bool) -> Any:
    """Each outline is (points, 2), and is closed if it was not."""
    closed = [np.vstack([each, each[:1]]) for each in outlines if len(each) > 2]
    if not closed:
        return shapely.Polygon()
    if not (np.abs(np.vstack(closed)) < limits.COORDINATE).all():
        raise ReadError(f"coordinates must be finite numbers below {limits.COORDINATE:g}")
    paths = [shapely.LineString(each) for each in closed]
    lines = shapely.union_all(paths)
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    inner, windings = shapely.point_on_surface(faces), np.zeros(len(faces), int)
    tree, points = shapely.STRtree(inner), shapely.get_coordinates(inner)
    for outline, path in zip(closed, paths):
        for face in tree.query(path).tolist():  # an outline winds only within its bounding box
            windings[face] += _winding(outline - points[face])
    return shapely.union_all(faces[(windings % 2 if even_odd else windings) != 0])


def _winding(outline: Array) -> int:
    """How often it goes round the origin."""
    a, b = outline[:-1], outline[1:]
    rising = (b[:, 1] > 0) * 1 - (a[:, 1] > 0)
    left = (b[:, 1] - a[:, 1]) * a[:, 0] - (b[:, 0] - a[:, 0]) * a[:, 1]
    return int(rising[rising * left > 0].sum())
