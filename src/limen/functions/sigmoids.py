"""A sum of few sigmoids, by variable projection: add the best unit, and then move them all.

The fit is to points (u, y), scaled so that u runs from 0 to 1 and y spans 1.
"""

import numpy as np
from threadpoolctl import threadpool_limits

from limen.functions.corridor import Corridor
from limen.functions.splines import corners
from limen.functions.staircase import steps
from limen.functions.subnetwork import Subnetwork
from limen.support.numbers import Array

_DENSE_POINTS, _POINTS = 4001, 600  # at which a fit is checked, and to which it is made
_MOST_UNITS, _PATIENCE = 48, 8  # that are added one by one, and added in vain
_MOST_PLACED = 1_500  # units that are put at corners
_POINTS_A_PIECE, _BLOCK_ROWS = 16, 4096
_CORNER_GAINS = (0.7, 1.5)  # times the density of the units
_STEPS, _REWEIGHTINGS = 40, 6
_SLACK = 0.97  # leaves the proof room, since these sums cancel
_STAIRCASE_SHARE, _STEEPNESS = 0.9, 400
_RIDGE = 1 / 20  # of the error, on the output weights
_HOPELESS, _PROGRESS = 8, 0.9  # times the error allowed, and times the least so far
_TRIAL_CENTRES, _TRIAL_LOG_GAIN = 13, 0.7  # their number, and its step

Fit = tuple[Array, Array]  # each unit's log gain and centre, (2, units); the heights and the bias


def sigmoids(corridor: Corridor, error: float, effort: float) -> Subnetwork:
    x, least = corridor.x, corridor.least_error
    span, middle = x[-1] - x[0], (corridor.top + corridor.bottom) / 2
    scale = np.ptp(middle) or 1
    dense = x if corridor.only_at_x else np.union1d(x, np.linspace(x[0], x[-1], _DENSE_POINTS))
    u, y = (dense - x[0]) / span, np.interp(dense, x, middle) / scale
    allowed = (_SLACK * error - least) / scale
    knots, levels = steps(corridor, least + _STAIRCASE_SHARE * (error - least))
    most, fit = min(len(knots), int(_MOST_UNITS * effort)), None
    turns = np.count_nonzero(np.diff(np.sign(np.diff(levels))))
    with threadpool_limits(1):  # small matrices gain nothing from threads, and results repeat
        if allowed > 0 and 2 * turns < most:
            fit = _grown(u, y, allowed, most)
        if allowed > 0 and fit is None:
            fit = _at_corners(corridor, error, u, y, allowed, min(len(knots), _MOST_PLACED))
    if fit is not None:
        (log_gains, centres), heights = fit
        return _summed(np.exp(log_gains) / span, x[0] + centres * span, scale * heights)
    # A staircase, with each step so steep that it is over before the curve has moved on.
    gain = np.abs(np.diff(corridor.top) / np.diff(x)).max() / error
    if corridor.only_at_x:
        gain = max(gain, 1 / np.diff(x).min())
    heights = np.append(np.diff(levels), levels[0])
    return _summed(np.full(len(knots), _STEEPNESS * gain), np.array(knots), heights)


def _summed(gains: Array, centres: Array, heights: Array) -> Subnetwork:
    part, units = Subnetwork(1), zip(gains.tolist(), centres.tolist(), heights.tolist())
    terms = {part.add("sigmoid", {0: gain}, -gain * centre): h for gain, centre, h in units}
    part.add("linear", terms, float(heights[-1]))
    return part


def _at_corners(
    corridor: Corridor, error: float, u: Array, y: Array, allowed: float, most: int
) -> Fit | None:
    """For a curve with many turns: a unit at each corner of a rough broken line, and less rough."""
    rough, first, last = float(np.ptp(corridor.top)) / 8, corridor.x[0], corridor.x[-1]
    blocks = np.array_split(np.arange(len(u)), 1 + len(u) // _BLOCK_ROWS)
    while rough > max(error / 8, 1.1 * corridor.least_error):
        x = (np.array(corners(corridor, rough))[:, 0] - first) / (last - first)
        centres = np.sort([*x, *(x[1:] + x[:-1]) / 2])
        if len(centres) > most:
            break
        places = np.interp(np.arange(0, len(x), 1 / _POINTS_A_PIECE), np.arange(len(x)), x)
        chosen = np.unique(np.searchsorted(u, places).clip(0, len(u) - 1))
        for gain in _CORNER_GAINS:
            shape = np.array([np.log(gain / np.gradient(centres)), centres])
            heights = _heights(u[chosen], y[chosen], np.ones(len(chosen)), shape, allowed)[0]
            misses = (abs(_columns(u[own], shape) @ heights - y[own]).max() for own in blocks)
            if all(miss <= allowed for miss in misses):
                return shape, heights
        rough /= 2
    return None


def _grown(u: Array, y: Array, allowed: float, most: int) -> Fit | None:
    chosen = np.unique(np.linspace(0, len(u) - 1, _POINTS).astype(int))
    shape, best, idle = np.empty((2, 0)), np.inf, 0
    while shape.shape[1] < most and idle < _PATIENCE:
        shape, shares = _with_another(u[chosen], y[chosen], shape, allowed), np.ones(len(u))
        for _ in range(_REWEIGHTINGS):  # Lawson's weights turn least squares towards minimax
            shape = _improved(u[chosen], y[chosen], shares[chosen], shape, allowed)
            heights = _heights(u[chosen], y[chosen], shares[chosen], shape, allowed)[0]
            misses = abs(_columns(u, shape) @ heights - y)
            if misses.max() <= allowed:
                return shape, heights
            chosen = np.union1d(chosen, misses.argmax())
            if misses.max() > _HOPELESS * allowed:
                break
            shares *= np.sqrt(misses / misses.max() + 0.05)
            shares /= shares.max()
        idle = 0 if misses.max() < _PROGRESS * best else idle + 1
        best = min(best, misses.max())
    return None


def _columns(u: Array, shape: Array) -> Array:
    waves = 0.5 + 0.5 * np.tanh(0.5 * np.exp(shape[0]) * (u[:, None] - shape[1]))
    return np.column_stack([waves, np.ones(len(u))])


def _heights(
    u: Array, y: Array, shares: Array, shape: Array, allowed: float
) -> tuple[Array, Array, Array]:
    """The best output weights, kept moderate; the weighted misses; and the columns' span."""
    columns = np.vstack(
        [_columns(u, shape) * shares[:, None], _RIDGE * allowed * np.eye(shape.shape[1] + 1)]
    )
    columns[-1, -1] = 0
    wanted = np.concatenate([y * shares, np.zeros(columns.shape[1])])
    span, upper = np.linalg.qr(columns)
    heights = np.linalg.solve(upper, span.T @ wanted)
    return heights, columns @ heights - wanted, span


def _with_another(u: Array, y: Array, shape: Array, allowed: float) -> Array:
    _, misses, span = _heights(u, y, np.ones(len(u)), shape, allowed)
    centres = [
        u[abs(misses[: len(u)]).argmax()],
        *np.quantile(u, np.linspace(0, 1, _TRIAL_CENTRES)),
    ]
    gains = np.arange(1, 2 - np.log(np.diff(u).min()), _TRIAL_LOG_GAIN)
    trials = np.array([(gain, centre) for gain in gains for centre in centres]).T
    columns = np.pad(_columns(u, trials)[:, :-1], ((0, len(misses) - len(u)), (0, 0)))
    columns -= span @ (span.T @ columns)
    worth = (misses @ columns) ** 2 / ((columns**2).sum(axis=0) + (_RIDGE * allowed) ** 2)
    return np.column_stack([shape, trials[:, worth.argmax()]])


def _improved(u: Array, y: Array, shares: Array, shape: Array, allowed: float) -> Array:
    """Levenberg and Marquardt's steps on the gains and centres, with the heights solved for."""
    damping, (heights, misses, span) = 1e-3, _heights(u, y, shares, shape, allowed)
    for _ in range(_STEPS):
        waves, gains = _columns(u, shape)[:, :-1], np.exp(shape[0])
        slopes = waves * (1 - waves) * heights[:-1] * shares[:, None]
        moves = np.hstack([slopes * gains * (u[:, None] - shape[1]), -slopes])
        moves = np.pad(moves, ((0, len(heights)), (0, 0)))
        moves -= span @ (span.T @ moves)
        normal, pull, before = moves.T @ moves, moves.T @ misses, misses @ misses
        while damping < 1e6:
            floor = 1e-14 * np.trace(normal) + 1e-300  # keeps the matrix from being singular
            step = np.linalg.solve(normal + (damping * before + floor) * np.eye(len(pull)), pull)
            trial = shape - np.clip(step.reshape(2, -1), -2, 2) / [np.ones(len(gains)), gains]
            if (found := _heights(u, y, shares, trial, allowed))[1] @ found[1] < before:
                shape, (heights, misses, span), damping = trial, found, damping / 5
                break
            damping *= 8
        if misses @ misses > 0.999 * before:
            break
    return shape
