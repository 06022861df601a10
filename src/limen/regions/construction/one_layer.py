"""A region approximated by one hidden layer of threshold units.

Lines are chosen greedily, as in matching pursuit. They are then moved by gradient descent on
sigmoids that grow steeper, and the output units are fitted to the steps by logistic regression.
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
_STEPS, _CHECKS = 400, 8
_GAINS = (6, 120)  # of the sigmoids, first and last, where the window is 2 wide
_LINE_RATE, _OUTPUT_RATE, _MOMENTA = 0.12, 0.08, (0.9, 0.99)  # Adam's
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
        fit = _moved(X, Y, lines, math.ceil(_STEPS * effort))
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


def _moved(X: Array, Y: Array, lines: Array, steps: int) -> _Fit:
    """The best of the fits that are met on the way."""
    best = _fitted(X, Y, lines)
    numbers: list[Array] = [lines.astype(np.float32), best.outputs.astype(np.float32) / 2]
    means, squares = ([np.zeros_like(each) for each in numbers] for _ in range(2))
    points = X.astype(np.float32)
    with progress.task("fitting", steps) as advance:
        for step, gain in enumerate(np.geomspace(*_GAINS, steps).tolist(), 1):
            hidden = _sigmoid(points @ (gain * numbers[0]))
            misses = _sigmoid(hidden @ numbers[1][:-1] + numbers[1][-1]) - Y
            back = np.dot(misses, numbers[1][:-1].T) * hidden * (1 - hidden)
            gradients = points.T @ back, np.vstack([hidden.T @ misses, misses.sum(axis=0)])
            for k, rate in enumerate((_LINE_RATE / gain, _OUTPUT_RATE)):
                means[k] += (1 - _MOMENTA[0]) * (gradients[k] - means[k])
                squares[k] += (1 - _MOMENTA[1]) * (gradients[k] ** 2 - squares[k])
                numbers[k] -= rate * means[k] / (np.sqrt(squares[k]) + 1e-9)
            numbers[0] = _normalised(numbers[0])
            if step % math.ceil(steps / _CHECKS) == 0:
                best = min(best, _fitted(X, Y, numbers[0]), key=lambda fit: fit.mistakes)
            advance(1)
    return best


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
