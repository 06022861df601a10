"""Regions in any number of dimensions: logic over half-spaces and balls."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from typing import final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.metadata import Label
from limen.regions.balls import Ball
from limen.regions.bodies import Solid
from limen.regions.proving.bands import Band, Leeway, SurfaceBand
from limen.regions.proving.subdivision import MOST_DIMENSIONS, cells_of
from limen.regions.region_logic import RegionLogic, Test
from limen.support.numbers import Array
from limen.synthesis.options import Options
from limen.verify.halfspaces import HalfSpace, Plane, float_weights, unit_scaled, unsigned

_USUAL_SHARE = 0.01  # of the smallest radius, when no tolerance is given
_INTERIOR_WORK = 300_000  # that may be spent on looking for a region's interior


@final
class Inequalities(Solid):
    def __init__(
        self,
        logic: RegionLogic,
        inputs: Sequence[str],
        outputs: Sequence[str],
        tolerance: float | None = None,
        classes: Sequence[Label] | None = None,
    ) -> None:
        self.inputs, self.outputs, self._logic = tuple(inputs), tuple(outputs), logic
        self.classes = None if classes is None else tuple(classes)
        self._balls = [test for test in logic.tests if isinstance(test, Ball)]
        self._planes = sorted({unsigned(t.plane) for t in logic.tests if isinstance(t, HalfSpace)})
        usual = _USUAL_SHARE * min((ball.radius for ball in self._balls), default=0)
        self.tolerance = usual if tolerance is None else tolerance

    @property
    def logic(self) -> RegionLogic:
        return self._logic

    @cached_property
    def polytopes(self) -> RegionLogic:
        if not self._balls:
            return self._logic
        groups: list[Sequence[Test]] = [
            test.facets(self.tolerance, len(self.inputs)) if isinstance(test, Ball) else [test]
            for test in self._logic.tests
        ]
        sides = list(dict.fromkeys(side for group in groups for side in group))
        graph = ThresholdGraph(len(sides))
        literals = dict(zip(sides, graph.inputs))
        wholes = [graph.add([(literals[s], 1) for s in group], len(group)) for group in groups]
        graph.outputs = graph.include(self._logic.graph, wholes)
        return RegionLogic(sides, graph.pruned())

    @cached_property
    def box(self) -> Array:
        """Round the balls, and the planes' nearest points to the origin."""
        marks = [np.zeros(len(self.inputs))]
        for ball in self._balls:
            for sign in (1, -1):
                marks.append(np.zeros(len(self.inputs)))
                marks[-1][list(ball.axes)] = np.array(ball.centre, float) + sign * ball.radius
        for plane in self._planes:
            *normal, constant = np.array(float_weights(plane), float)
            marks.append(-constant * np.array(normal) / np.dot(normal, normal))
        low, high = np.min(marks, axis=0), np.max(marks, axis=0)
        room = np.where(high > low, high - low, 2) / 2
        return np.array([low - room, high + room])

    def constructions(self, options: Options) -> Sequence[RegionLogic]:
        if options.method == "textbook":
            return [self.polytopes]
        inner = replace(options, constraints=options.constraints._replace(layered=False))
        return [self.polytopes.optimised(inner.below_a_layer())]

    def swallowed_by(self, width: float, flats: bool = True) -> bool:
        clear = self.contains(self._clear_of(self.samples, width))
        return any(
            self._is_swallowed(output, inside, width, flats)
            for output in range(len(self.outputs))
            for inside in (True, False)
            if inside not in clear[:, output]
        )

    def _is_swallowed(self, output: int, inside: bool, width: float, flats: bool) -> bool:
        """For a side on which no sample fell clear of the band."""

        def shows(X: Array) -> bool:
            return inside in self.contains(self._clear_of(X, width))[:, output]

        if len(self.inputs) > MOST_DIMENSIONS:
            return any(ball.radius <= width for ball in self._balls)
        graph, swallowed = self.polytopes.graph, False
        side = self.polytopes.with_graph(graph.with_outputs([graph.outputs[output] ^ (not inside)]))
        for cell in cells_of(side, len(self.inputs), budget=_INTERIOR_WORK):
            if cell.dimension < len(self.inputs):
                swallowed |= flats
            elif shows(np.vstack([cell.samples(), *self._centres(cell.inside())])):
                return False
            else:
                swallowed = True
        return swallowed

    def _centres(self, point: Sequence[object]) -> Iterator[Array]:
        """The point, moved to the centre of each ball on that ball's axes."""
        for ball in self._balls:
            moved = np.array(point, float)
            moved[list(ball.axes)] = ball.centre
            yield moved

    def _clear_of(self, X: Array, width: float) -> Array:
        """Those of the points that are further than this from every plane and sphere."""
        X = X[np.isfinite(X).all(axis=1)]
        for plane in unit_scaled(self._planes, len(self.inputs)):
            X = X[abs(X @ plane[:-1] + plane[-1]) > width * np.linalg.norm(plane[:-1])]
        for ball in self._balls:
            offsets = X[:, list(ball.axes)] - np.array(ball.centre, float)
            X = X[abs(np.hypot.reduce(offsets, axis=1, initial=0) - ball.radius) > width]
        return X

    def _band(self, tolerance: float, allowance: Leeway, own: Collection[Plane] | None) -> Band:
        planes = self._planes
        if own is not None and not tolerance:  # rounding explains nothing at a plane that it lacks
            rows = unit_scaled(list(own), len(self.inputs))
            planes = [p for p in planes if p in own or _is_among(p, rows, allowance)]
        for_balls = max(tolerance, self.tolerance)
        return SurfaceBand(planes, allowance, self.reach, tolerance, self._balls, for_balls)


def _is_among(plane: Plane, others: Array, allowance: Leeway) -> bool:
    """Whether one of the others, facing either way, is this plane but for rounding."""
    (row,) = unit_scaled([plane], len(plane) - 1)
    room = allowance.share * np.append(np.ones(len(row) - 1), abs(row[-1])) + allowance.underflow
    return any((abs(others - sign * row) <= room).all(axis=1).any() for sign in (1, -1))
