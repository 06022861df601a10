"""Regions that are polygons in the plane."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from typing import Any, final

import numpy as np
import shapely

from limen.network.metadata import Label
from limen.regions.bodies import Solid
from limen.regions.construction.convex import convex_parts
from limen.regions.construction.polygons import PolygonLogic
from limen.regions.proving.bands import EPSILON, Band, EdgeBand, Leeway
from limen.regions.region_logic import RegionLogic
from limen.regions.rings import SHARPEST, rings_of, segments_of
from limen.support import limits
from limen.support.errors import ReadError, counted, excerpt, note
from limen.support.numbers import Array
from limen.synthesis.collapse import fused
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.options import Options
from limen.verify.halfspaces import Plane

MOST_EDGES = 1_000_000
_THINNEST = 64  # roundings by which a corner must stand out to be given a unit
_POLYGON = shapely.GeometryType.POLYGON


@final
class Shapes(Solid):
    """One output for the key None, or else one for each label. Each has a list of geometries."""

    closed = True

    def __init__(
        self, given: Mapping[Label | None, Sequence[Any]], inputs: Sequence[str], caveat: str = ""
    ) -> None:
        areas = _areas(given)
        self.inputs, self.areas, self.caveat = tuple(inputs), list(areas.values()), caveat
        labels = [label for label in areas if label is not None]
        self.outputs = tuple(map(str, labels)) or ("inside",)
        if len(set(self.outputs)) < len(self.outputs) or "" in self.outputs:
            raise ReadError("labels must be distinct and not empty when written as text")
        if labels:
            self.classes = ("" if "none" in labels else "none", *labels)
        self._edges = np.concatenate([segments_of(area) for area in self.areas])

    @property
    def geometry(self) -> Any:
        return self.areas[0] if self.classes is None else shapely.GeometryCollection(self.areas)

    @cached_property
    def logic(self) -> RegionLogic:
        rings = [[rings_of(each) for each in shapely.get_parts(area)] for area in self.areas]
        return PolygonLogic(rings, Constraints(UNBOUNDED)).signed_sum()

    @property
    def polytopes(self) -> None:
        """Its constructions are equal only by their geometry."""

    @cached_property
    def box(self) -> Array:
        return np.array([self._edges.min(axis=(0, 1)), self._edges.max(axis=(0, 1))])

    def constructions(self, options: Options) -> Sequence[RegionLogic]:
        constraints = options.constraints
        polygons = [shapely.get_parts(area) for area in self.areas]
        rounding = EPSILON * self.extent
        if options.method == "textbook":
            parts = [[p for each in own for p in convex_parts(each, rounding)] for own in polygons]
            return [PolygonLogic(parts, constraints, share=False).nested()]
        is_upright = (self._edges[:, 0] == self._edges[:, 1]).any(axis=1).all()
        thinnest = 0 if is_upright else _THINNEST * rounding  # upright edges need no rounding
        rings = [[rings_of(each, thinnest, SHARPEST) for each in own] for own in polygons]
        rings = [[polygon for polygon in own if polygon] for own in rings]
        nested = PolygonLogic(rings, constraints).nested()
        shallow = PolygonLogic(rings, constraints).signed_sum()
        return [nested.with_graph(fused(nested.graph, constraints, 0)), shallow, nested]

    def swallowed_by(self, width: float, flats: bool = True) -> bool:
        def is_swallowed(area: Any) -> bool:
            if area.area > width * area.length + np.pi * width**2 * len(self._edges):
                return False  # that is more than the band can cover
            return bool(
                shapely.transform(area, lambda xy: xy - self.box[0]).buffer(-width).is_empty
            )

        return any(map(is_swallowed, self.areas))

    def _band(self, tolerance: float, allowance: Leeway, own: Collection[Plane] | None) -> Band:
        return EdgeBand(self._edges, tolerance, allowance)


def _areas(given: Mapping[Label | None, Sequence[Any]]) -> dict[Label | None, Any]:
    """Each label's polygons, made valid and joined."""
    everything = [geometry for own in given.values() for geometry in own]
    coordinates = shapely.get_coordinates(everything)
    limits.require(len(coordinates), MOST_EDGES, "vertices")
    if not (good := (np.abs(coordinates) < limits.COORDINATE).all(axis=1)).all():
        x, y = coordinates[good.argmin()]
        raise ReadError(f"coordinates must be finite numbers, not ({x}, {y})")
    areas, faults = {}, []
    skipped: list[Any] = []
    for label, geometries in given.items():
        parts = _simple_parts(shapely.force_2d(geometries))
        flat = shapely.get_type_id(parts) != _POLYGON
        polygons, skipped = parts[~flat], [*skipped, *parts[flat]]
        faults += shapely.is_valid_reason(polygons[~shapely.is_valid(polygons)]).tolist()
        polygons = _simple_parts(shapely.make_valid(polygons))
        polygons = polygons[shapely.get_type_id(polygons) == _POLYGON]
        whole = polygons[0] if len(polygons) == 1 else shapely.MultiPolygon([*polygons])
        if len(polygons):
            areas[label] = whole if whole.is_valid else shapely.union_all(polygons)
    if not areas:
        raise ReadError(f"there is no area here: {_why_no_area(skipped, faults)}")
    if faults:
        more = f", and {len(faults) - 1:,} more" if len(faults) > 1 else ""
        note(f"an invalid polygon was repaired ({faults[0]}{more})")
    if skipped:
        note(f"left out, for holding no area: {counted(len(skipped), 'line')} or points")
    if empty := [label for label in given if label not in areas]:
        note(f"{excerpt(empty[0])} holds no area, and so has no output")
    return areas


def _simple_parts(geometries: Any) -> Array:
    parts: Array = np.asarray(geometries, object)
    while (shapely.get_type_id(parts) > _POLYGON).any():
        parts = shapely.get_parts(parts)
    return parts[~shapely.is_empty(parts)]


def _why_no_area(skipped: Sequence[Any], faults: Sequence[str]) -> str:
    if faults:
        return "the polygon's points all lie on lines"
    if any(part.is_closed for part in skipped):
        return "a closed LineString is only an outline; write it as a Polygon"
    return "it has only lines and points" if skipped else "the geometry is empty"
