"""Regions in any number of dimensions: logic over half-spaces and balls."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.metadata import Label
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.regions.balls import Ball
from limen.regions.bands import SurfaceBand
from limen.regions.bodies import Body, Places
from limen.regions.formula import Formula, Test
from limen.regions.proof import Claim
from limen.support.numbers import Array
from limen.synthesis.options import Options
from limen.verify.halfspaces import float_weights

_USUAL_SHARE = 0.01  # of the smallest radius, when no tolerance is given


@final
class Inequalities(Body):
    def __init__(
        self,
        formula: Formula,
        inputs: Sequence[str],
        outputs: Sequence[str],
        tolerance: float | None = None,
        classes: Sequence[Label] | None = None,
    ) -> None:
        self.inputs, self.outputs, self._formula = tuple(inputs), tuple(outputs), formula
        self.classes = None if classes is None else tuple(classes)
        self._balls = [test for test in formula.tests if isinstance(test, Ball)]
        usual = _USUAL_SHARE * min((ball.radius for ball in self._balls), default=0)
        self._tolerance = usual if tolerance is None else tolerance

    def contains(self, X: Array) -> Array:
        return self._formula.contains(X)

    def formulas(self, options: Options) -> Sequence[Formula]:
        if options.method == "textbook":
            return [self._flat]
        bounds = options.constraints
        inner = replace(options, constraints=bounds._replace(layered=False)).below_a_layer()
        return [self._flat.optimised(inner)]

    def verify(self, net: Network, places: Places, tolerance: float, effort: float) -> Verdict:
        def band() -> SurfaceBand:
            return SurfaceBand(self._formula.tests, tolerance, max(tolerance, self._tolerance))

        claim = Claim(net, self, places, self._formula, self._box(), band, tolerance)
        return claim.decide(effort, self._flat)

    @cached_property
    def _flat(self) -> Formula:
        """With a polytope for each ball."""
        if not self._balls:
            return self._formula
        groups: list[Sequence[Test]] = [
            test.facets(self._tolerance, len(self.inputs)) if isinstance(test, Ball) else [test]
            for test in self._formula.tests
        ]
        literals = {side: 0 for group in groups for side in group}
        draft = ThresholdGraph(len(literals))
        literals = dict(zip(literals, draft.inputs))
        wholes = [draft.add([(literals[s], 1) for s in group], len(group)) for group in groups]
        draft.outputs = draft.include(self._formula.draft, wholes)
        return Formula(list(literals), draft.pruned())

    def _box(self) -> Array:
        """Round the balls, and the planes' nearest points to the origin."""
        marks = [np.zeros(len(self.inputs))]
        for test in self._formula.tests:
            if isinstance(test, Ball):
                for sign in (1, -1):
                    marks.append(np.zeros(len(self.inputs)))
                    marks[-1][list(test.axes)] = np.array(test.centre, float) + sign * test.radius
            else:
                *normal, constant = np.array(float_weights(test.plane), float)
                marks.append(-constant * np.array(normal) / np.dot(normal, normal))
        low, high = np.min(marks, axis=0), np.max(marks, axis=0)
        room = np.where(high > low, high - low, 2) / 2
        return np.array([low - room, high + room])
