"""One output of a network beside its target: its errors at points, and a bound on them all."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import final

import numpy as np

from limen.engines.staircase import staircases
from limen.functions import boxes
from limen.functions.affine_arithmetic import Enclosures
from limen.functions.bisection import Bisection, Encloser, bisect, spline_pieces
from limen.functions.composition import composed_bound
from limen.functions.simplices import simplex_bound
from limen.functions.splines import Spline
from limen.functions.subnetwork import Subnetwork
from limen.functions.targets import AffineForm, FormulaTarget, Target
from limen.network import reference
from limen.network.activations import STEPS
from limen.network.network import Network
from limen.support.numbers import Array, rounding_bound

_BOXES, _BOXES_PER_UNIT = 4_000_000, 100
_UNIT_BOXES = 150_000_000  # boxes times units, where every unit is followed through every box
_RUN_WORK, _SAMPLE_WORK = 5_000_000_000, 50_000_000  # rows times connections
_FIRST_BOXES, _SUSPECTS = 64, 8

Pieces = tuple[Array, Array, Encloser]  # boxes that cover the domain, and the network over them


@final
@dataclass(frozen=True)
class OutputCheck:
    """Whether one output of a network is within an error of a target."""

    net: Network
    axes: Sequence[int]  # for each of the network's inputs, its place among the target's
    output: int
    target: Target
    error: float

    @cached_property
    def misses(self) -> Array:
        """The error at each sample."""
        points, values = self._samples
        return np.nan_to_num(abs(self._run(points) - values), nan=np.inf)

    def worst_sample(self) -> Array | None:
        """A sample at which the error is too large, if there is one."""
        return self._witness(self._samples[0][np.argsort(-self.misses)[:_SUSPECTS]])

    def wanted(self, point: Array, actual: float) -> float | None:
        """The target's value, if `actual` is surely too far from it."""
        if isinstance(self.target, FormulaTarget):
            value = float(self.target.values(point[None])[0])
            doubt = 2 * float(self.target.at(point[None]).radius[0])
        else:  # a table may have a point twice
            points, values = self.target.known
            own = values[(points == point).all(axis=1)]
            value, doubt = float(own[abs(own - actual).argmax()]), 0
        return None if abs(actual - value) <= self.error + doubt else value

    def bounded(self, target: FormulaTarget, effort: float) -> Bisection:
        """By the network's form, where that is one that limen builds, and else unit by unit."""
        net, signal = self.net, self.net.output_signals[self.output]
        budget, pieces = effort * (_BOXES + _BOXES_PER_UNIT * net.n_units), None
        if not net.wiring.single.any() and not net.groups:
            part = Subnetwork.of(net, signal, self.axes)
            if len(self.axes) == 1 and (spline := Spline.of(part, part.n_hidden + 1, 0)):
                pieces = spline_pieces(spline, target.box)
            elif (pieces := self._flat_pieces(part, effort)) is None:
                bound = composed_bound(part, target, budget)
                if bound is None or not bound <= self.error:
                    bound = simplex_bound(part, target)
                if bound is not None and bound <= self.error:
                    return Bisection(bound, 0)
        if pieces is None:
            budget = min(budget, effort * _UNIT_BOXES / len(net.signals) / len(self.axes))
            low, high = boxes.between(boxes.about(target.box, _FIRST_BOXES))
            pieces = low, high, Enclosures(net, signal, self.axes)
        return bisect(target, *pieces, budget, lambda seen: self.error, self._witness)

    @cached_property
    def _samples(self) -> tuple[Array, Array]:
        points, values = self.target.known
        if not isinstance(self.target, FormulaTarget):
            return points, values
        step = 1 + len(points) * self.net.wiring.n_connections // _SAMPLE_WORK
        return points[::step], values[::step]  # these are only to refute quickly

    def _flat_pieces(self, part: Subnetwork, effort: float) -> Pieces | None:
        """Where inputs are only compared with numbers, the network is level on a grid's cells."""
        box, last = self.target.box, part.units[-1]
        if (knots := _knots(part)) is None:
            return None
        starts = [np.unique([a, *(k for k in own if a < k <= b)]) for own, a, b in zip(knots, *box)]
        row_work = 1 if staircases(self.net) else self.net.wiring.n_connections
        if math.prod(map(len, starts)) * row_work > effort * _RUN_WORK:
            return None
        low, high = boxes.between([np.append(own, end) for own, end in zip(starts, box[1])])
        levels = self._run(low)
        size = np.array(sum(map(abs, last.weights.values())) + abs(last.bias))
        # Twice, since another engine may add the steps in another order.
        rounding = 2 * float(rounding_bound(size, np.array(len(last.weights))))

        def enclose(low: Array, high: Array, pieces: Array) -> AffineForm:
            return AffineForm(levels[pieces], np.zeros(low.shape), np.full(len(low), rounding))

        return low, high, enclose

    def _run(self, X: Array) -> Array:
        with np.errstate(all="ignore"):
            return self.net(X[:, self.axes])[:, self.output].astype(float)

    def _witness(self, X: Array) -> Array | None:
        """The first point at which the engine and the reference both miss."""
        for point, actual in zip(X, self._run(X).tolist()):
            if self.wanted(point, actual) is not None:
                with np.errstate(all="ignore"):
                    (values,) = reference.outputs(self.net, point[None, None, self.axes])
                if self.wanted(point, float(values[self.output])) is not None:
                    return point
        return None


def _knots(part: Subnetwork) -> list[list[float]] | None:
    """For each input, the first values past each comparison; None if it is not only compared."""
    *hidden, last = part.units
    knots: list[list[float]] = [[] for _ in range(part.n_inputs)]
    if last.activation != "linear" or any(source < part.n_inputs for source in last.weights):
        return None
    for unit in hidden:
        if unit.activation not in STEPS:
            return None
        if (axis := min(unit.weights, default=part.n_inputs)) < part.n_inputs:
            if abs(sign := unit.weights[axis]) != 1 or len(unit.weights) > 1:
                return None
            knot = -unit.bias * sign
            is_before_the_step = (unit.activation == "strict") == (sign > 0)
            knots[axis].append(math.nextafter(knot, math.inf) if is_before_the_step else knot)
    return knots
