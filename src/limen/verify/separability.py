"""Linear separability: one threshold unit that parts two sets of rows, or a proof that none can.

A linear program takes in the rows that it gets wrong, a batch at a time (constraint generation).
HiGHS solves it in floats. Its weights are confirmed on every row, and its "no" in exact arithmetic.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from limen.support.errors import LimitError
from limen.support.numbers import Array, Exact, exact, rounding_bound
from limen.verify.farkas import alternative
from limen.verify.margins import margin_and_bound
from limen.verify.separation import CancellingRow, Separation

__all__ = ["Separation", "separate"]

_BATCH = 128  # rows brought into the program at a time
_EXACT_BATCH, _EXACT_ROUNDS = 8, 100
_BLOCK_ROWS = 1 << 16
_NODES = 20_000  # of branch and bound, for whole weights
_LARGEST_WEIGHT = 2**40
_SHORTFALL, _NEARLY_WHOLE, _SMALLEST_SHARE = 1e-6, 1e-5, 1e-9  # the solver's tolerances
_TOO_FINE = "the weights that this needs are too large for the solver to find exactly"
_NO_WITNESS = "no unit was found, but an exact proof that there is none is too large to find"


def separate(
    X: Array, y: Array, inputs: Sequence[str], output: str, cares: Array | None = None
) -> Separation:
    """X is bool or float (rows, inputs), and y bool. Rows where `cares` is false are free."""
    blank = Separation(tuple(inputs), output, real=X.dtype != bool)
    numbers = np.arange(len(X)) if cares is None else np.flatnonzero(cares)
    if len(numbers) < len(X):
        X, y = X[numbers], y[numbers]
    if y.all() or not y.any():
        return replace(blank, weights=(0,) * X.shape[1], threshold=int(not y.all()), minimal=True)
    answer = _over_reals(blank, X, y) if blank.real else _over_bits(blank, X, y)
    rows = (replace(each, row=int(numbers[each.row])) for each in answer.witnesses)
    return replace(answer, witnesses=tuple(sorted(rows, key=lambda each: not each.label)))


def _over_bits(blank: Separation, X: Array, y: Array) -> Separation:
    chosen = _first_rows(y)
    for whole in (False, True):  # the least weights are mostly whole without being told to be
        result, chosen = _least_weights(X, y, chosen, whole)
        if result.x is None and not whole:
            rows = _cancelling_rows(X, y, chosen)
            found = alternative(_exact_rows(X, y, rows)) if rows else None
            if found is None or found.times is None:
                raise LimitError(_NO_WITNESS)
            return _refusal(blank, X, y, rows, found.times)
        if result.x is None or np.abs(result.x).max() > _LARGEST_WEIGHT:
            break
        weights = _weights_of(result)
        rounded = weights.round().astype(np.int64)
        sums = _sums(X, rounded)
        if np.allclose(weights, rounded, 0, _NEARLY_WHOLE) and sums[y].min() > sums[~y].max():
            threshold = int(sums[y].min())
            margin, bound = margin_and_bound(X, y, np.append(rounded, 0.5 - threshold))
            unit = replace(blank, weights=tuple(rounded.tolist()), threshold=threshold)
            return replace(unit, minimal=result.status == 0, margin=margin, bound=bound)
    raise LimitError(_TOO_FINE)


def _over_reals(blank: Separation, X: Array, y: Array) -> Separation:
    scale = np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
    scaled = (X - X.mean(axis=0)) / scale  # the solver's tolerances are absolute
    result, chosen = _least_weights(scaled, y, _first_rows(y), whole=False)
    if result.x is not None and (unit := _midway(blank, X, y, _weights_of(result) / scale)):
        return unit
    # The solver cannot tell apart rows that are close beside the range, so it only suggests rows.
    rows = _cancelling_rows(scaled, y, chosen) or [int(y.argmax()), int(y.argmin())]
    for _ in range(_EXACT_ROUNDS):
        if (found := alternative(_exact_rows(X, y, rows))) is None:
            raise LimitError(_NO_WITNESS)
        if found.direction is None:
            return _refusal(blank, X, y, rows, found.times or [])
        largest = max(map(abs, found.direction[:-1]))
        *weights, bias = (float(number / largest) for number in found.direction)
        if unit := _midway(blank, X, y, np.array(weights)):
            return unit
        margins = np.where(y, 1, -1) * (X @ weights + bias)
        margins /= abs(X) @ np.abs(weights) + abs(bias) + np.finfo(float).tiny
        margins[rows] = np.inf
        if len(rows) == len(X):
            break
        rows += np.argsort(margins)[: min(_EXACT_BATCH, len(X) - len(rows))].tolist()
    raise LimitError("the rows lie too close together to be parted by a unit in float64")


def _first_rows(y: Array) -> Array:
    spread = np.linspace(0, len(y) - 1, _BATCH).astype(int)
    return np.unique([*spread, y.argmax(), y.argmin()])


def _signed(X: Array, y: Array) -> Array:
    """Rows with the bias's input of 1, negated where the unit must not fire."""
    return np.where(y[:, None], 1, -1) * np.column_stack([X, np.ones(len(X), int)])


def _exact_rows(X: Array, y: Array, rows: list[int]) -> list[list[Exact]]:
    return [[*map(exact, row)] for row in _signed(X[rows], y[rows]).tolist()]


def _least_weights(X: Array, y: Array, chosen: Array, whole: bool) -> tuple[Any, Array]:
    """The solver's result, and the rows that it took. Each weight is a difference of two parts."""
    from scipy.optimize import milp

    parts = 2 * X.shape[1]
    while True:
        signed = _signed(X[chosen], y[chosen])
        matrix = np.hstack([signed[:, :-1], -signed[:, :-1], signed[:, -1:]])
        result = milp(
            [1] * parts + [0],
            constraints=(matrix, ~y[chosen], np.inf),  # a false row stays 1 below the threshold
            bounds=([0] * parts + [-np.inf], np.inf),
            integrality=int(whole),
            options={"node_limit": _NODES, "mip_rel_gap": 0},
        )
        if result.x is None or np.abs(result.x).max() > _LARGEST_WEIGHT:
            return result, chosen
        sums = _sums(X, _weights_of(result)) + result.x[-1]
        shortfall = np.where(y, -sums, sums + 1)
        shortfall[chosen] = 0
        wrong = np.flatnonzero(shortfall > _SHORTFALL)
        if not wrong.size:
            return result, chosen
        worst_first = wrong[np.argsort(-shortfall[wrong], kind="stable")]
        chosen = np.union1d(chosen, worst_first[:_BATCH])


def _weights_of(result: Any) -> Array:
    positive, negative = np.split(result.x[:-1], 2)
    return positive - negative


def _sums(X: Array, weights: Array) -> Array:
    starts = range(0, len(X), _BLOCK_ROWS)
    return np.concatenate([X[start : start + _BLOCK_ROWS] @ weights for start in starts])


def _midway(blank: Separation, X: Array, y: Array, weights: Array) -> Separation | None:
    """The unit whose threshold lies between the two sets' sums, if it is clear of rounding."""
    sums, doubt = X @ weights, rounding_bound(abs(X) @ abs(weights), np.array(len(weights)))
    least, most = (sums - 2 * doubt)[y].min(), (sums + 2 * doubt)[~y].max()
    if not least > most:
        return None
    threshold = float(least + most) / 2
    margin, bound = margin_and_bound(X, y, np.append(weights, -threshold))
    unit = replace(blank, weights=tuple(weights.tolist()), threshold=threshold)
    return replace(unit, margin=margin, bound=bound)


def _cancelling_rows(X: Array, y: Array, chosen: Array) -> list[int]:
    """Those of the chosen rows of which, in floats, positive multiples add up to zero."""
    from scipy.optimize import milp

    signed = _signed(X[chosen], y[chosen])
    totals = [0] * signed.shape[1] + [1]
    matrix = np.vstack([signed.T, np.ones(len(signed))])
    shares = milp(np.zeros(len(signed)), constraints=(matrix, totals, totals)).x
    return [] if shares is None else chosen[shares > _SMALLEST_SHARE].tolist()


def _refusal(
    blank: Separation, X: Array, y: Array, rows: list[int], times: list[int]
) -> Separation:
    witnesses = (
        CancellingRow(row, tuple((X[row] + 0).tolist()), bool(y[row]), count)
        for row, count in zip(rows, times)
        if count
    )
    return replace(blank, witnesses=tuple(witnesses))
