"""Tables of vertices, and of labelled points."""

from collections import defaultdict
from typing import Any

import numpy as np
import shapely

from limen import tables
from limen.network.metadata import Label
from limen.regions.points import Points
from limen.regions.readers.filling import filled
from limen.regions.shapes import Shapes
from limen.support.errors import ReadError, listed
from limen.support.files import FilePath
from limen.support.numbers import Array

_AXES = (("x", "lon", "lng", "long", "longitude", "easting"), ("y", "lat", "latitude", "northing"))
_RINGS = ("ring", "part", "polygon", "shape")


def read_vertices(path: FilePath, label: str | None) -> Shapes:
    """A row is a vertex. Columns such as `ring` part them; a ring inside another is a hole."""
    with tables.opened(path) as table:
        sheet = table.whole()
        names = [name.lower() for name in sheet.header.cells]
        labelled = [] if label is None else [sheet.column(label)]
        parting = [k for k in sheet.columns if names[k] in _RINGS and k not in labelled]
        rest = [k for k in sheet.columns if k not in labelled + parting]
        axes = [k for known in _AXES for k in rest if names[k] in known]
        if len(axes) != 2 and len(axes := rest) != 2:
            present = listed(sheet.names(sheet.columns))
            raise ReadError(f"vertices need columns named x and y; there are {present}")
        points = sheet.matrix(axes)
        keys = zip(
            sheet.labels(labelled[0]).tolist() if labelled else [None] * len(points),
            *(sheet.labels(k).tolist() for k in parting),
        )
        rings: dict[Label | None, dict[Any, list[Array]]] = defaultdict(lambda: defaultdict(list))
        for (own, *ring), point in zip(keys, points):
            rings[own][(*ring,)].append(point)
        if any(len(ring) < 3 for own in rings.values() for ring in own.values()):
            raise ReadError("there is no area here: a ring needs at least three vertices")
        areas = {key: [_area([*map(np.array, own.values())])] for key, own in rings.items()}
        return Shapes(areas, "xy")


def _area(rings: list[Array]) -> Any:
    return shapely.Polygon(rings[0]) if len(rings) == 1 else filled(rings, even_odd=True)


def read_points(path: FilePath, label: str | None) -> Points:
    """A row is a point. Its class is in the `label` column, else in the last."""
    with tables.opened(path) as table:
        sheet = table.whole()
        others, (chosen,) = sheet.parted(None if label is None else [label])
        if not others:
            raise ReadError("labelled points need a column of numbers and one of labels")
        with tables.hinting("; the labels are the last column, unless --label" * (label is None)):
            X = sheet.matrix(others)
        return Points(X, sheet.labels(chosen), sheet.names(others), sheet.lines)
