"""Regions that are polygons in the plane."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, final

import numpy as np
import shapely

from limen.network.metadata import Label
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.regions.bands import EPSILON, EdgeBand
from limen.regions.bodies import Body, Places
from limen.regions.constructions import Drafter
from limen.regions.convex import convex_parts
from limen.regions.formula import Formula
from limen.regions.proof import Claim
from limen.regions.rings import SHARPEST, rings_of, segments_of
from limen.support import limits
from limen.support.errors import ReadError, counted, excerpt, note
from limen.support.numbers import Array
from limen.synthesis.collapse import fused
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.options import Options

MOST_EDGES = 1_000_000
_THINNEST = 64  # roundings by which a corner must stand out to be given a unit
_POLYGON = shapely.GeometryType.POLYGON


@final
class Shapes(Body):
    """One output for the key None, or else one for each label. Each has a list of geometries."""

    def __init__(
        self, given: Mapping[Label | None, Sequence[Any]], inputs: Sequence[str], caveat: str = ""
    ) -> None:
        areas = _areas(given)
        self.inputs, self._areas, self._caveat = tuple(inputs), list(areas.values()), caveat
        labels = [label for label in areas if label is not None]
        self.outputs = tuple(map(str, labels)) or ("inside",)
        if len(set(self.outputs)) < len(self.outputs) or "" in self.outputs:
            raise ReadError("labels must be distinct and not empty when written as text")
        if labels:
            self.classes = ("" if "none" in labels else "none", *labels)
        self._edges = np.concatenate([segments_of(area) for area in self._areas])

    @property
    def geometry(self) -> Any:
        return self._areas[0] if self.classes is None else shapely.GeometryCollection(self._areas)

    def contains(self, X: Array) -> Array:
        return self._exact.contains(X)

    def formulas(self, options: Options) -> Sequence[Formula]:
        bounds, polygons = options.constraints, [shapely.get_parts(area) for area in self._areas]
        rounding = EPSILON * float(np.abs(self._edges).max())
        if options.method == "textbook":
            parts = [
                [part for each in own for part in convex_parts(each, rounding)] for own in polygons
            ]
            return [Drafter(parts, bounds, share=False).nested()]
        rings = [
            [rings_of(each, _THINNEST * rounding, SHARPEST) for each in own] for own in polygons
        ]
        rings = [[polygon for polygon in own if polygon] for own in rings]
        both = Drafter(rings, bounds).nested(), Drafter(rings, bounds).signed_sum()
        return [both[0].with_draft(fused(both[0].draft, bounds, 0)), both[1], both[0]]

    def verify(self, net: Network, places: Places, tolerance: float, effort: float) -> Verdict:
        points = self._edges.reshape(-1, 2)
        box = np.array([points.min(axis=0), points.max(axis=0)])
        claim = Claim(
            net,
            self,
            places,
            self._exact,
            box,
            lambda: EdgeBand(self._edges, tolerance),
            tolerance,
            closed=True,
        )
        verdict = claim.decide(effort)
        return verdict.adding(self._caveat) if verdict else verdict

    @cached_property
    def _exact(self) -> Formula:
        rings = [[rings_of(each) for each in shapely.get_parts(area)] for area in self._areas]
        return Drafter(rings, Constraints(UNBOUNDED)).signed_sum()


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
        more = f", and {len(faults) - 1:,} more" * (len(faults) > 1)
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
