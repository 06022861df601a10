"""Tables of vertices, and of labelled points."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from limen import tables
from limen.network.metadata import Label
from limen.regions.points import LabelledPoints
from limen.regions.readers import is_wkt
from limen.regions.readers.features import wkt_geometry
from limen.regions.readers.filling import filled
from limen.regions.shapes import Shapes
from limen.support.errors import ReadError, listed, note
from limen.support.files import FilePath
from limen.support.numbers import Array
from limen.tables import Sheet

_AXES = [(axis, *others) for axis, others in tables.AXES.items()]
_POLYGONS = ("polygon", "shape", "feature")  # columns that part whole polygons
_RINGS = ("ring", "part", "id", "fid", "group")  # and those that part the rings of one
_NUMBERED = re.compile(r"(?<=\w\w)[ _]?(id|no|number)$")  # as in ring_id
_FEWEST_VERTICES = 3

Rings = dict[Any, list[Array]]


def read_vertices(path: FilePath, label: str | None) -> Shapes:
    """A row is a vertex, unless a column holds WKT."""
    with tables.opened(path) as table:
        sheet = table.whole()
        labelled = [] if label is None else [sheet.column(label)]
        labels = sheet.labels(labelled[0]).tolist() if labelled else [None] * len(sheet.lines)
        others = [column for column in sheet.columns if column not in labelled]
        if any(is_wkt(cell) for line in table.head for cell in line.cells):
            return Shapes(_wkt_rows(sheet, others, labels), "xy")
        return Shapes(_vertex_rows(sheet, others, labels), "xy")


def _wkt_rows(sheet: Sheet, columns: list[int], labels: list[Any]) -> dict[Label | None, list[Any]]:
    texts = max(map(sheet.long_texts, columns), key=lambda cells: sum(map(is_wkt, cells)))
    geometries: dict[Label | None, list[Any]] = defaultdict(list)
    for label, text, line in zip(labels, texts, sheet.lines.tolist()):
        geometries[label] += [wkt_geometry(text, line)] if text else []
    return geometries


def _vertex_rows(
    sheet: Sheet, columns: list[int], labels: list[Any]
) -> dict[Label | None, list[Any]]:
    names = {column: _NUMBERED.sub("", sheet.header.cells[column].lower()) for column in columns}
    rest = [column for column in columns if names[column] not in (*_POLYGONS, *_RINGS)]
    axes = [column for known in _AXES for column in rest if names[column] in known]
    if len(axes) != 2 and len(axes := rest) != 2:
        present = listed(sheet.names(sheet.columns))
        raise ReadError(f"vertices need columns named x and y; there are {present}")
    points = sheet.matrix(axes)

    def keys(known: Sequence[str]) -> list[tuple[Any, ...]]:
        """A column that is different in every row only numbers the vertices."""
        marks = [sheet.labels(column).tolist() for column in columns if names[column] in known]
        parting = [own for own in marks if len(set(own)) < len(own)]
        return list(zip(labels, *parting))

    polygons, rings = keys(_POLYGONS), keys(_RINGS)
    if len(polygons[0]) == len(rings[0]) == 1:
        rings = _between_empty_lines(sheet.lines, labels)
    vertices: dict[tuple[Any, ...], Rings] = defaultdict(lambda: defaultdict(list))
    for polygon, ring, point in zip(polygons, rings, points):
        vertices[polygon][ring].append(point)
    areas: dict[Label | None, list[Any]] = defaultdict(list)
    for (label, *_), own in vertices.items():
        areas[label].append(_area(own))
    return areas


def _between_empty_lines(lines: Array, labels: list[Any]) -> list[tuple[Any, ...]]:
    """Each row's ring. An empty line that would leave too few vertices is only a slip."""
    rings = list(zip(labels, np.cumsum(np.diff(lines, prepend=lines[0]) > 1).tolist()))
    sizes = Counter(rings)
    if min(sizes.values()) < _FEWEST_VERTICES:
        return [()] * len(lines)
    if len(sizes) > len(set(labels)):
        note(f"empty lines part the vertices into {len(sizes)} rings")
    return rings


def _area(rings: Rings) -> Any:
    """A ring inside another is a hole, and one inside a hole an island. Others are joined."""
    outlines = [np.array(ring) for ring in rings.values()]
    if min(map(len, outlines)) < _FEWEST_VERTICES:
        raise ReadError("there is no area here: a ring needs at least three vertices")
    if len(outlines) == 1:
        return shapely.Polygon(outlines[0])
    insides = np.array([filled([outline], even_odd=True) for outline in outlines])
    inner, outer = shapely.STRtree(insides).query(insides, "covered_by")
    within = ~shapely.equals(insides[inner], insides[outer])
    depths = np.bincount(inner[within], minlength=len(insides))
    area = shapely.Polygon()
    for depth in np.unique(depths):
        layer = shapely.union_all(insides[depths == depth])
        area = area - layer if depth % 2 else area | layer
    return area


def read_points(path: FilePath, label: str | None) -> LabelledPoints:
    """A row is a point. Its class is in the `label` column, else in the last."""
    with tables.opened(path) as table:
        sheet = table.whole()
        others, (chosen,) = sheet.parted(None if label is None else [label])
        sheet = sheet.labelled(chosen)
        if not others:
            raise ReadError("labelled points need a column of numbers and one of labels")
        with tables.hinting("" if label else "; the labels are the last column, unless --target"):
            X = sheet.matrix(others)
        return LabelledPoints(X, sheet.labels(chosen), sheet.names(others), sheet.lines)
