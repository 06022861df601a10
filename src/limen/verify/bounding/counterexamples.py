"""The search for counterexamples, by projected gradient ascent on the worst condition (PGD)."""

from collections.abc import Callable
from typing import final

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.relaxations import HINGE, TINY
from limen.verify.bounding.subproblems import Subproblems

# From a point and its box: that point, perhaps rounded, if it truly breaks what was asked.
Replay = Callable[[Array, Array, Array], Array | None]

_STEPS = 30
_FIRST_STEP, _LAST_STEP = 0.5, 0.005  # as shares of the box's width
_STARTS = 32  # at random; as many again are the best points that the splitting has seen
_SAMPLED_NUMBERS = 1 << 12  # random points times inputs, from which starts are picked
_MOMENTUM = 0.6
# A ReLU that is off passes this much gradient at first, so that no plateau stops every path.
_LEAKS = (0, 0.03, 0.1, 0.4)
_NOISE = 2.0**-46  # of a condition's terms


class CounterexampleFound(Exception):
    """Ends a search, with the point that the replay accepted."""

    def __init__(self, point: Array) -> None:
        self.point = point


@final
class Falsifier:
    """Looks in one box for an input that meets every condition."""

    def __init__(
        self, graph: LayerGraph, root: Subproblems, replay: Replay, allowance: Allowance, seed: int
    ) -> None:
        self._graph, self._replay, self._allowance = graph, replay, allowance
        self._low, self._high = root.low[0, graph.inputs].copy(), root.high[0, graph.inputs].copy()
        self._widths = np.nan_to_num(root.high[0] - root.low[0])
        self._random = np.random.default_rng(seed)
        self._leads, self._lead_margins = np.zeros((0, len(self._low))), np.zeros(0)
        self._refused = -np.inf  # the largest margin that the replay has turned down

    def margins(self, points: Array) -> tuple[Array, Array]:
        """The nearest inputs that are allowed, and each one's worst condition."""
        points = self._allowed(points)
        return points, self._worst(self._graph.sums(points))

    def consider(self, points: Array, margins: Array) -> None:
        """Raise `CounterexampleFound` if the best of these is one; else keep some as leads."""
        self._settle(points, margins)
        margins = np.concatenate([self._lead_margins, margins])
        best = np.argsort(-margins)[:_STARTS]
        self._leads, self._lead_margins = np.vstack([self._leads, points])[best], margins[best]

    def attack(self) -> None:
        """Climb from random points and from the leads. Raises `CounterexampleFound`."""
        starts = np.vstack([self._fresh_starts(), self._leads])
        scales = np.ones((len(starts), 1))
        scales[_STARTS:] = 10 ** -self._random.uniform(0.5, 3, (len(self._leads), 1))
        self._leads, self._lead_margins = self._leads[:0], self._lead_margins[:0]
        self._settle(*self.climb(starts, scales))

    def climb(self, points: Array, scales: Array) -> tuple[Array, Array]:
        """The best point on each path from these, and its margin. `scales` shortens the steps."""
        graph = self._graph
        best, best_margins = points.copy(), np.full(len(points), -np.inf)
        heading = np.zeros_like(points)
        leaks = np.resize(_LEAKS, (len(points), 1))
        fading = np.linspace(1, -0.5, _STEPS).clip(0)
        for step, fade in zip(np.geomspace(_FIRST_STEP, _LAST_STEP, _STEPS), fading):
            self._allowance.spend(graph.work(len(points)))
            allowed = self._allowed(points)
            sums = graph.sums(allowed)
            margins = self._worst(sums)
            better = margins > best_margins
            best[better], best_margins[better] = allowed[better], margins[better]
            heading = _MOMENTUM * heading + self._gradient(sums, leaks * fade)
            points = points + step * scales * (self._high - self._low) * np.sign(heading)
            points = np.minimum(np.maximum(points, self._low), self._high)
        return best, best_margins

    def _fresh_starts(self) -> Array:
        """Random points, some of them on faces of the box. With few inputs, the best of many."""
        widths, random = self._high - self._low, self._random
        count = max(_STARTS, _SAMPLED_NUMBERS // (len(widths) + 1))
        shares = random.random((count, len(widths)))
        on_face = random.random(shares.shape) < random.random((count, 1))
        shares = np.where(on_face, shares.round(), shares)
        shares[0] = 0.5
        points = self._low + shares * widths
        self._allowance.spend(self._graph.work(count) / 2)
        order = np.argsort(-self.margins(points)[1])
        return points[np.concatenate([order[: _STARTS // 2], np.arange(_STARTS // 2)])]

    def _settle(self, points: Array, margins: Array) -> None:
        if not len(points) or margins.max() < 0 or margins.max() <= self._refused:
            return
        # A point well inside the bad set is a counterexample in any arithmetic.
        scales = np.repeat(10.0 ** -np.arange(6), len(_LEAKS))[:, None]
        start = points[margins.argmax()]
        climbed, heights = self.climb(np.tile(start, (len(scales), 1)), scales)
        for point in (climbed[heights.argmax()], start):
            self.submit(point)
        self._refused = margins.max()

    def submit(self, point: Array) -> None:
        """Raise `CounterexampleFound` if the replay accepts the point."""
        if (accepted := self._replay(point, self._low, self._high)) is not None:
            raise CounterexampleFound(accepted)

    def _conditions(self, sums: list[Array]) -> Array:
        """Their sums. A strict one must clear its own rounding, and ties are left to others."""
        graph = self._graph
        if not graph.strict.any():
            return sums[-1]
        sizes = [abs(layer.relaxation.value(own)) for layer, own in zip(graph.layers, sums)]
        return sums[-1] - graph.strict * (_NOISE * graph.layers[-1].magnitudes(sizes) + TINY)

    def _worst(self, sums: list[Array]) -> Array:
        return np.fmax(self._conditions(sums).min(axis=1), -np.inf)

    def _gradient(self, sums: list[Array], leaks: Array) -> Array:
        graph = self._graph
        worst = np.arange(sums[-1].shape[1]) == sums[-1].argmin(axis=1)[:, None]
        gains = {len(graph.layers) - 1: worst.astype(float)}
        for index in range(len(graph.layers) - 1, 0, -1):
            if index in gains:
                layer = graph.layers[index]
                slopes = layer.relaxation.slope(sums[index], self._widths[graph.spans[index]])
                if layer.relaxation is HINGE:
                    slopes = np.maximum(slopes, leaks)
                layer.pass_back(gains.pop(index) * slopes, gains)
        return np.nan_to_num(gains.get(0, np.zeros_like(sums[0])))

    def _allowed(self, points: Array) -> Array:
        points = np.minimum(np.maximum(points, self._low), self._high)
        for members in self._graph.categories:
            priority = points[:, members] + self._low[members]
            points[:, members] *= np.arange(len(members)) == priority.argmax(axis=1)[:, None]
        points[:, self._graph.boolean] = points[:, self._graph.boolean].round()
        return points
