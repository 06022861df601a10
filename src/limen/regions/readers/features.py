"""GeoJSON, WKT, Shapely's geometries and bare arrays of vertices."""

import json
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import shapely

from limen.network.metadata import Label
from limen.regions.shapes import Shapes
from limen.support import limits
from limen.support.errors import LimitError, ReadError, excerpt, listed
from limen.support.files import as_bytes

_SHAPELESS = (
    shapely.errors.ShapelyError,
    LookupError,
    TypeError,
    ValueError,
    AttributeError,
    OverflowError,
)


def read_geojson(text: str, label: str | None) -> Shapes:
    try:
        return read_features(json.loads(text), label)
    except json.JSONDecodeError as error:
        raise ReadError(f"this is not JSON: {error.msg}", error.lineno, error.colno) from None
    except RecursionError:
        raise limits.too_deep(limits.RECURSION) from None
    except ValueError:
        raise LimitError(f"a number has more than {limits.DIGITS:,} digits") from None


def read_wkt(text: str) -> Shapes:
    """One geometry, or several that each start a line."""
    geometries, line, start = [], 1, 0
    blank = re.sub(r"(?im)^[^\S\n]*+(#.*|SRID *= *\d+ *;)", "", text)
    for found in re.finditer(r"(?s)\S.*?(?:(?<=[)Yy])[; \t]*+\n[;\s]*+(?=[A-Za-z])|\Z)", blank):
        line, start = line + blank.count("\n", start, found.start()), found.start()
        geometries.append(wkt_geometry(found[0].rstrip("; \t\n"), line))
    return Shapes({None: geometries}, "xy")


def wkt_geometry(text: str, line: int) -> Any:
    text = re.sub(r"(?i)^\s*+SRID *= *\d+ *;", "", text)
    marks = np.frombuffer(as_bytes(text), np.uint8)
    opens = marks[(marks == ord("(")) | (marks == ord(")"))] == ord("(")
    if np.cumsum(2 * opens - 1).max(initial=0) > limits.RECURSION:
        raise limits.too_deep(limits.RECURSION)
    try:
        with np.errstate(all="ignore"):
            return shapely.from_wkt(text, on_invalid="fix") or shapely.from_wkt(text)
    except (shapely.errors.ShapelyError, NotImplementedError) as error:
        reason = str(error).partition("Exception: ")[2] or str(error)
        raise ReadError(f"this is not WKT: {reason.strip()[:200]}", line) from None


def read_features(source: Any, label: str | None) -> Shapes:
    groups: dict[Label | None, list[Any]] = defaultdict(list)
    for number, (geometry, properties) in enumerate(_features(source), 1):
        try:
            with np.errstate(all="ignore"):
                shapes = [] if geometry is None else _geometries(geometry)
        except _SHAPELESS as error:
            raise ReadError(f"geometry {number} cannot be read: {str(error)[:200]}") from None
        groups[None if label is None else _label(properties, label, number)] += shapes
    return Shapes(groups, "xy")


def _features(source: Any) -> Iterator[tuple[Any, Any]]:
    if not isinstance(source, shapely.Geometry):
        source = getattr(source, "__geo_interface__", source)
    kind = str(source.get("type")).lower() if isinstance(source, Mapping) else None
    if kind == "featurecollection" and isinstance(source.get("features"), list | tuple):
        for feature in source["features"]:
            yield from _features(feature)
    elif kind == "feature":
        yield source.get("geometry"), source.get("properties")
    elif (
        isinstance(source, list | tuple)
        and source
        and isinstance(source[0], Mapping | shapely.Geometry)
    ):
        for each in source:
            yield from _features(each)
    else:
        yield source, None


def _geometries(source: Any) -> list[Any]:
    if isinstance(source, shapely.Geometry):
        return [source]
    if not isinstance(source, Mapping):
        return _polygons(source)
    kind = str(source.get("type")).lower()
    if kind == "geometrycollection":
        return [part for each in source["geometries"] for part in _geometries(each)]
    if kind in ("polygon", "multipolygon"):
        return _polygons(source["coordinates"])
    if "coordinates" not in source:
        raise ValueError("it is not GeoJSON, which has a type and coordinates")
    return [shapely.geometry.shape(source)]


def _polygons(nested: Sequence[Any]) -> list[Any]:
    """From a ring, a list of rings (the shell first) or a list of those."""
    depth, inner = 0, nested
    while isinstance(inner, list | tuple | np.ndarray) and len(inner):
        depth, inner = depth + 1, inner[0]
    if depth > 3:
        return [polygon for each in nested for polygon in _polygons(each)]
    rings = [[vertex[:2] for vertex in ring] for ring in ([nested] if depth == 2 else nested)]
    arrays = [np.array(ring, float) for ring in rings]
    if not all(np.isfinite(ring).all() for ring in arrays):
        raise ValueError("coordinates must be finite numbers, not NaN or null")
    return [shapely.Polygon(arrays[0], arrays[1:])] if arrays else []


def _label(properties: Any, name: str, number: int) -> Label:
    given = properties if isinstance(properties, Mapping) else {}
    keys = [name] if name in given else [key for key in given if str(key).lower() == name.lower()]
    if len(keys) != 1:
        others = f"; it has {listed(given, 12)}" if given else ""
        raise ReadError(f"feature {number} has no property {excerpt(name)}{others}")
    value = given[keys[0]]
    if not isinstance(value, Label) or value != value:
        raise ReadError(f"feature {number} has {excerpt(value)} for {excerpt(name)}, not a label")
    return unicodedata.normalize("NFC", value) if isinstance(value, str) else value
