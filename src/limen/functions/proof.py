"""Deciding whether a network stays within an error of a function, over the whole domain."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import final

import numpy as np

from limen.engines.staircase import staircases
from limen.functions import boxes
from limen.functions.bisection import Encloser, Outcome, bisect, spline_pieces
from limen.functions.composition import composed_bound
from limen.functions.enclosures import Enclosures
from limen.functions.grids import simplex_bound
from limen.functions.parts import Part
from limen.functions.splines import Spline
from limen.functions.targets import Affine, Formula, Sampled, Target
from limen.network import reference
from limen.network.activations import STEPS
from limen.network.network import Network
from limen.network.verdict import Counterexample, Verdict
from limen.support.errors import counted
from limen.support.numbers import Array, rounding_bound

_BOXES, _BOXES_PER_UNIT = 4_000_000, 100
_UNIT_BOXES = 150_000_000  # boxes times units, where every unit is followed through every box
_RUN_WORK = 5_000_000_000  # rows times connections
_SAMPLE_WORK = 50_000_000


@final
@dataclass(frozen=True)
class Claim:
    """That one output of a network is within an error of a target."""

    net: Network
    inputs: Sequence[str]
    axes: Sequence[int]  # for each of the network's inputs, its place among the target's
    output: int
    name: str
    target: Target
    error: float

    def decide(self, effort: float) -> Verdict:
        target, (points, _) = self.target, self.target.known
        if isinstance(target, Formula):  # only to refute quickly
            points = points[:: 1 + len(points) * len(self.net.connections) // _SAMPLE_WORK]
        misses = self._misses(points)
        if (witness := self._refutes(points[np.argsort(-misses)[:8]])) is not None:
            return self._refuted(witness)
        if isinstance(target, Sampled):
            if target.is_table and misses.max() <= self.error:
                where = f"at all {counted(len(points), 'row')} of the table (each was tried)"
                return Verdict("proved", where, error=float(misses.max()))
            return Verdict(
                "unknown",
                f"beyond {len(points):,} sampled points, where the largest error is "
                f"{misses.max():.3g}: a callable can only be sampled",
            )
        assert isinstance(target, Formula)
        outcome = self._bound(target, effort)
        if outcome.witness is not None:
            return self._refuted(outcome.witness)
        if outcome.unsettled:
            share = f"{100 * outcome.unsettled:.2g}%" if outcome.unsettled < 0.995 else "all"
            return Verdict(
                "unknown",
                f"on {share} of the domain; the largest error at {len(points):,} points "
                f"is {misses.max():.3g}, and more effort may decide it",
            )
        return Verdict(
            "proved",
            "over the whole domain (by interval arithmetic, rounding included)",
            error=float(outcome.bound),
        )

    def _bound(self, target: Formula, effort: float) -> Outcome:
        net, signal = self.net, self.net.output_signals[self.output]
        part, budget = (
            Part.of(net, signal, self.axes),
            effort * (_BOXES + _BOXES_PER_UNIT * net.n_units),
        )
        pieces = None
        if not net.wiring.single.any() and not net.groups:
            if len(self.axes) == 1 and (spline := Spline.of(part, part.n_hidden + 1, 0)):
                pieces = spline_pieces(spline, target.box)
            elif (pieces := self._flat_pieces(part, effort)) is None:
                bound = composed_bound(part, target, budget)
                if bound is None or not bound <= self.error:
                    bound = simplex_bound(part, target)
                if bound is not None and bound <= self.error:
                    return Outcome(bound, 0)
        if pieces is None:
            budget = min(budget, effort * _UNIT_BOXES / len(net.signals) / len(self.axes))
            pieces = *boxes.between(boxes.about(target.box, 64)), Enclosures(net, signal, self.axes)
        return bisect(target, *pieces, budget, lambda seen: self.error, self._refutes)

    def _flat_pieces(self, part: Part, effort: float) -> tuple[Array, Array, Encloser] | None:
        """Where inputs are only compared with numbers, the network is level on a grid's cells."""
        box, last = self.target.box, part.units[-1]
        knots: list[list[float]] = [[] for _ in self.axes]
        for unit in part.units[:-1]:
            if unit.activation not in STEPS:
                return None
            if (axis := min(unit.weights, default=len(knots))) < len(knots):
                if abs(sign := unit.weights[axis]) != 1 or len(unit.weights) > 1:
                    return None
                knot = -unit.bias * sign  # the first input on its right-hand side
                later = (unit.activation == "strict") == (sign > 0)
                knots[axis].append(math.nextafter(knot, math.inf) if later else knot)
        if last.activation != "linear" or min(last.weights, default=len(knots)) < len(knots):
            return None
        starts = [np.unique([a, *(k for k in own if a < k <= b)]) for own, a, b in zip(knots, *box)]
        cells = math.prod(map(len, starts))
        ordered = staircases(self.net) is not None  # then it runs bit for bit as the reference
        if cells * (1 if ordered else len(self.net.connections)) > effort * _RUN_WORK:
            return None
        low, high = boxes.between([np.append(own, end) for own, end in zip(starts, box[1])])
        levels = self._run(low)
        size = np.array(sum(map(abs, last.weights.values())) + abs(last.bias))
        rounding = 0 if ordered else 2 * float(rounding_bound(size, np.array(len(last.weights))))
        return (
            low,
            high,
            lambda a, b, own: Affine(levels[own], np.zeros(a.shape), np.full(len(a), rounding)),
        )

    def _run(self, X: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.net(X[:, self.axes])[:, self.output].astype(float)

    def _misses(self, X: Array) -> Array:
        known = self.target.known
        wanted = known[1] if X is known[0] else self.target.values(X)
        return np.nan_to_num(abs(self._run(X) - wanted), nan=np.inf)

    def _expected(self, point: Array, actual: float) -> tuple[float, float]:
        """The target's value, and how far that may be off. A table may have a point twice."""
        if isinstance(self.target, Formula):
            wanted = self.target.at(point[None])
            return float(self.target.values(point[None])[0]), 2 * float(wanted.radius[0])
        points, values = self.target.known
        own = values[(points == point).all(axis=1)]
        return float(own[abs(own - actual).argmax()]), 0

    def _replayed(self, point: Array) -> float:
        with np.errstate(all="ignore"):
            (values,) = reference.outputs(self.net, point[None, None, self.axes])
        return float(values[self.output])

    def _refutes(self, X: Array) -> Array | None:
        for point, actual in zip(X, self._run(X).tolist()):
            expected, doubt = self._expected(point, actual)
            limit = self.error + doubt
            if (
                not abs(actual - expected) <= limit
                and not abs(self._replayed(point) - expected) <= limit
            ):
                return point
        return None

    def _refuted(self, point: Array) -> Verdict:
        actual = self._replayed(point)
        where = dict(zip(self.inputs, point.tolist()))
        example = Counterexample(
            where, {self.name: self._expected(point, actual)[0]}, {self.name: actual}
        )
        return Verdict("refuted", "by a counterexample", example)
