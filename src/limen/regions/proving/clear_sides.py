"""A region against the verifier, by where a point is clearly in it, and clearly out.

Within the band round a plane or a sphere its test is neither true nor false, and the region's logic
is worked out with three values (Kleene's).
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGate
from limen.regions.balls import Ball
from limen.regions.proving.bands import Band
from limen.regions.proving.window import Window
from limen.regions.region_logic import RegionLogic
from limen.support.errors import LimitError
from limen.support.numbers import exact
from limen.syntax.linear import Linear, total
from limen.verify.bounding.decisions import on_and_off
from limen.verify.bounding.logic import ALWAYS, NEVER, Truth
from limen.verify.bounding.prover import Question, by_bounds
from limen.verify.bounding.query import Query, constant
from limen.verify.coverage import EveryPoint
from limen.verify.halfspaces import HalfSpace
from limen.verify.problem import Outcome, Problem, Undecided, Witness

# The polytopes that stand for a ball lie in the outer quarter of its band, as shares of the band.
_POLYTOPE_OFFSET, _POLYTOPE_ERROR = 7 / 8, 1 / 9
_ROOT_BITS = 64


def compare(problem: Problem[Any], logic: RegionLogic, band: Band) -> Outcome:
    """Whether the network decides as the region does, in the domain and outside the band."""
    net, axes = problem.net, np.argsort(problem.inputs).tolist()

    def ask() -> Question:
        query = Query([False] * len(axes))
        outputs, claims = query.network(net, query.inputs), []
        sides = ClearSides(query, axes, problem.tolerance or 0, band.width).of(logic)
        for (inside, outside), place in zip(sides, problem.outputs):
            on, off = on_and_off(query, net, outputs, place)
            claims += [query.any_of([~inside, on]), query.any_of([~outside, off])]
        box = problem.shared(Window.of).box[:, problem.inputs]
        return Question(query, query.all_of(claims), *box)

    try:
        outcome = by_bounds(problem, ask, EveryPoint())
    except LimitError as error:  # a ball in many dimensions
        return Undecided(f"because {error}", more_effort=False)
    if isinstance(outcome, Witness) and band.width and band.holds(outcome.inputs[axes].tolist()):
        return Undecided("because it is wrong very near the edge of the band", more_effort=False)
    return outcome


class Sides(NamedTuple):
    inside: Truth
    outside: Truth

    def swapped_if(self, negated: int) -> Sides:
        return Sides(self.outside, self.inside) if negated else self


@final
class ClearSides:
    """`axes` has the query's signal for each of the region's inputs."""

    def __init__(
        self, query: Query, axes: Sequence[int], for_planes: float, for_balls: float
    ) -> None:
        self._query, self._axes = query, axes
        self._for_planes, self._for_balls = exact(for_planes), for_balls

    def of(self, logic: RegionLogic) -> list[Sides]:
        """For each output. Between them they hold every point that is outside the band."""
        known = {0: Sides(NEVER, ALWAYS)}
        for number in logic.read_tests():
            test = logic.tests[number - 1]
            known[number] = self._of_ball(test) if isinstance(test, Ball) else self._of_plane(test)
        for number, gate in logic.graph.units.items():
            known[number] = self._of_gate(gate, known)
        return [known[literal >> 1].swapped_if(literal & 1) for literal in logic.graph.outputs]

    def _of_plane(self, side: HalfSpace) -> Sides:
        if not self._for_planes:
            inside = self._beyond(side, Fraction())
            return Sides(inside, ~inside)
        squares = sum(weight**2 for weight in side.plane[:-1])
        norm = Fraction(math.isqrt(squares << 2 * _ROOT_BITS), 1 << _ROOT_BITS)  # never too large
        both = (own._replace(strict=True) for own in (side, side.negated()))
        return Sides(*(self._beyond(own, self._for_planes * norm) for own in both))

    def _of_ball(self, ball: Ball) -> Sides:
        def within(radius: float) -> Truth:
            resized = ball._replace(squared_radius=Fraction(radius) ** 2)
            facets = resized.facets(_POLYTOPE_ERROR * self._for_balls, len(self._axes))
            return self._query.all_of([self._beyond(facet, Fraction()) for facet in facets])

        offset = _POLYTOPE_OFFSET * self._for_balls
        inside = within(ball.radius - offset) if ball.radius > offset else NEVER
        return Sides(inside, ~within(ball.radius + offset))

    def _of_gate(self, gate: ThresholdGate, known: dict[int, Sides]) -> Sides:
        sources = [known[source].swapped_if(weight < 0) for source, weight in gate.weights.items()]
        weights = [*map(abs, gate.weights.values())]
        needed = gate.threshold - sum(min(weight, 0) for weight in gate.weights.values())
        return Sides(
            self._at_least(needed, weights, [own.inside for own in sources]),
            self._at_least(sum(weights) - needed + 1, weights, [own.outside for own in sources]),
        )

    def _beyond(self, side: HalfSpace, level: Fraction) -> Truth:
        *normal, offset = side.plane
        amount = Linear({axis: w for axis, w in zip(self._axes, normal) if w}, offset - level)
        scale = Fraction(1, max(map(abs, normal)) or 1)
        return self._query.positive(amount.times(scale), side.strict)

    def _at_least(self, needed: int, weights: list[int], truths: list[Truth]) -> Truth:
        query = self._query
        if not 0 < needed <= sum(weights):
            return NEVER if needed > 0 else ALWAYS
        if needed <= min(weights):
            return query.any_of(truths)
        if needed > sum(weights) - min(weights):
            return query.all_of(truths)
        terms = [query.amount(truth).times(weight) for truth, weight in zip(truths, weights)]
        return query.positive(total([*terms, constant(-needed)]))
