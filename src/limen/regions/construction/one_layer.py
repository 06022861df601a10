"""A region approximated by one hidden layer of threshold units.

Lines are chosen greedily, as in matching pursuit. They are then moved one at a time, by
backfitting, and the output units are fitted to their steps by logistic regression.
"""

import math
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from limen.network.builder import Builder, fresh_names
from limen.network.network import Network
from limen.regions.bodies import Solid
from limen.regions.measures import spread_over, window_of
from limen.support import progress
from limen.support.numbers import Array
from limen.verify.halfspaces import HalfSpace, unit_scaled

MOST_HIDDEN = 1_000
_POINTS, _POINTS_PER_UNIT, _MOST_POINTS = 6_000, 60, 30_000
_FAR_SHARE, _FARTHEST = 0.1, 30  # points outside the window, so that it stays quiet there
_OWN_LINES, _RANDOM_LINES = 400, 200  # from which to choose
_GREEDY_ROUNDS = 32
_SWEEPS = 20
_TURNS = (0, 0.01, 0.02, 0.04, 0.08, 0.15, 0.3, 0.6, 2, 10)  # about the radians that are tried
_NEGLIGIBLE = 1e-3  # of a point's loss
_NEWTON_STEPS, _RIDGE = 8, 0.02


class _Fit(NamedTuple):
    mistakes: int
    lines: Array  # (inputs + 1, units)
    outputs: Array  # (units + 1, outputs)


def one_layer(solid: Solid, width: int, effort: float) -> Network:
    window, chance = window_of(solid), np.random.default_rng(0)
    centre, scale = window.mean(axis=0), np.ptp(window, axis=0) / 2
    count = min(_POINTS + _POINTS_PER_UNIT * width, _MOST_POINTS)
    near = (spread_over(window, count) - centre) / scale
    far = chance.normal(size=(int(_FAR_SHARE * count), len(centre)))
    far *= _FARTHEST ** chance.random((len(far), 1)) / abs(far).max(axis=1, keepdims=True)
    points = np.vstack([near, far])
    X, Y = _with_ones(points), solid.contains(centre + scale * points)
    with threadpool_limits(1):  # so that results repeat
        lines = _chosen(X, Y, _candidates(solid, X, Y, centre, scale, width), width)
        fit = _moved(X, Y, lines, math.ceil(_SWEEPS * effort))
    weights = fit.lines[:-1] / scale[:, None]
    return _network(solid, weights, fit.lines[-1] - centre @ weights, fit.outputs)


def _candidates(solid: Solid, X: Array, Y: Array, centre: Array, scale: Array, width: int) -> Array:
    """The region's own planes, and others in any direction through points near it."""
    chance, tests = np.random.default_rng(0), (solid.polytopes or solid.logic).tests
    own = unit_scaled([test.plane for test in tests if isinstance(test, HalfSpace)], len(centre))
    own = chance.permutation(own)[: max(_OWN_LINES, width)]
    own = np.column_stack([own[:, :-1] * scale, own[:, -1] + own[:, :-1] @ centre])
    inside = X[Y.any(axis=1)] if Y.any() else X
    through = chance.choice(inside[:, :-1], _RANDOM_LINES + width)
    normals = chance.normal(size=through.shape)
    lines = np.vstack([own, np.column_stack([normals, -(normals * through).sum(axis=1)])])
    return _normalised(lines.T)


def _chosen(X: Array, Y: Array, candidates: Array, width: int) -> Array:
    """In rounds, the lines whose steps best explain what the fit so far gets wrong."""
    steps, taken = (X @ candidates >= 0).astype(np.float32), list[int]()
    while len(taken) < width:
        hidden = _with_ones(steps[:, taken])
        likely = _sigmoid(hidden @ _logistic(hidden, Y))
        misses = (Y - likely).astype(np.float32)
        doubts = (likely * (1 - likely)).sum(axis=1).astype(np.float32)
        spread = doubts @ steps
        spread = spread * (1 - spread / (doubts.sum() + _RIDGE)) + _RIDGE
        worth = np.square(misses.T @ steps).sum(axis=0) / spread
        worth[taken] = -1
        more = min(math.ceil(width / _GREEDY_ROUNDS), width - len(taken))
        taken += np.argsort(-worth, kind="stable")[:more].tolist()
    return candidates[:, taken]


def _moved(X: Array, Y: Array, lines: Array, sweeps: int) -> _Fit:
    """Backfitting: each line in turn moves to where it helps most. Gives the best fit seen."""
    best = fit = _fitted(X, Y, lines)
    chance, signs = np.random.default_rng(0), np.where(Y, -1, 1)
    with progress.task("fitting", sweeps) as advance:
        for _ in range(sweeps):
            lines, steps = fit.lines.copy(), X @ fit.lines >= 0
            sums = _with_ones(steps) @ fit.outputs
            for unit, weights in enumerate(fit.outputs[:-1]):
                sums -= np.outer(steps[:, unit], weights)
                off, on = (np.logaddexp(0, signs * each) for each in (sums, sums + weights))
                lines[:, unit] = _best_line(X, (off - on).sum(axis=1), lines[:, unit], chance)
                sums += np.outer(X @ lines[:, unit] >= 0, weights)
            fit = _fitted(X, Y, lines)
            best = min(best, fit, key=lambda each: each.mistakes)
            advance(1)
    return best


def _best_line(X: Array, gains: Array, line: Array, chance: np.random.Generator) -> Array:
    """Among some turns of a line, the half-space whose points have the most gain in all."""
    matter = abs(gains) > _NEGLIGIBLE
    points, gains = X[matter, :-1], gains[matter]
    if len(gains) < 2:
        return line
    normals = line[:-1] + np.reshape(_TURNS, (-1, 1)) * chance.normal(
        size=(len(_TURNS), len(line) - 1)
    )
    heights = normals @ points.T
    order = np.argsort(-heights, axis=1)
    totals = gains[order].cumsum(axis=1)[:, :-1]
    turn, last = np.unravel_index(totals.argmax(), totals.shape)
    if totals[turn, last] <= gains[points @ line[:-1] + line[-1] >= 0].sum():
        return line
    return _normalised(
        np.append(normals[turn], -heights[turn, order[turn, last : last + 2]].mean())
    )


def _fitted(X: Array, Y: Array, lines: Array) -> _Fit:
    hidden = _with_ones(X @ lines >= 0)
    outputs = _logistic(hidden, Y)
    return _Fit(int(np.count_nonzero((hidden @ outputs >= 0) != Y)), lines.astype(float), outputs)


def _logistic(hidden: Array, Y: Array) -> Array:
    """Newton's method, for each output."""
    weights, ridge = np.zeros((Y.shape[1], hidden.shape[1])), _RIDGE * np.eye(hidden.shape[1])
    for own, wanted in zip(weights, Y.T):
        for _ in range(_NEWTON_STEPS):
            likely = _sigmoid(hidden @ own.astype(np.float32))
            curvature = (hidden.T * (likely * (1 - likely))) @ hidden + ridge
            own += np.linalg.solve(curvature, hidden.T @ (wanted - likely) - _RIDGE * own)
    return weights.T


def _network(solid: Solid, weights: Array, bias: Array, outputs: Array) -> Network:
    builder, names = Builder(), fresh_names({*solid.inputs, *solid.outputs})
    inputs = [builder.input(name, real=True) for name in solid.inputs]
    hidden = [
        builder.threshold(dict(zip(inputs, own)), -constant, name=next(names))
        for own, constant in zip(weights.T.tolist(), bias.tolist())
    ]
    for name, (*own, constant) in zip(solid.outputs, outputs.T.round(4).tolist()):
        called = next(names) if name in inputs else name
        builder.output(builder.threshold(dict(zip(hidden, own)), -constant, name=called), name)
    return builder.build(classes=solid.classes)


def _sigmoid(sums: Array) -> Array:
    return 0.5 + 0.5 * np.tanh(0.5 * sums)


def _with_ones(columns: Array) -> Array:
    return np.column_stack([columns, np.ones(len(columns), np.float32)])


def _normalised(lines: Array) -> Array:
    return lines / np.linalg.norm(lines[:-1], axis=0)
