"""The perceptron's rule, w += rate * (d - y) * x, for one pass over the rows.

With several classes, the right class gains the row and its best rival loses it. The same source
runs as Python for small jobs, and compiled for large ones.
"""

from typing import Any

import numpy as np

from limen.support.jit import compilable, prefetch, reorderable
from limen.support.numbers import Array

TOGETHER = 4  # sums that are taken at once, to read each row less often
_CACHE_LINE = 64


@compilable
def learn(rows: Any, order: Array, labels: Array, rates: Array, margin: float, unit: Any) -> int:
    """Gives the number of mistakes, or -1 at a row that is not finite."""
    mistakes, sums, clock = 0, unit.sums, unit.clock
    for place, row in enumerate(order):
        _fetch(rows[0], rows[1], rows[2], order[min(place + 2, len(order) - 1)])
        if not _add_up(rows[0], rows[1], rows[2], row, unit):
            return -1
        right = labels[row]
        if unit.outputs == 1:
            sign = 2 * right - 1
            if sign * sums[0] <= margin:
                _update(rows[0], rows[1], rows[2], row, unit, 0, sign * rates[row])
                mistakes += 1
        else:
            rival = int(right == 0)
            for other in range(unit.outputs):
                if other != right and sums[other] > sums[rival]:
                    rival = other
            if sums[right] - sums[rival] <= margin:
                _update(rows[0], rows[1], rows[2], row, unit, right, rates[row])
                _update(rows[0], rows[1], rows[2], row, unit, rival, -rates[row])
                mistakes += 1
        clock[0] += 1
    return mistakes


@compilable
def _fetch(data: Array, starts: Array, columns: Array | None, row: int) -> None:
    """Rows come in random order, so memory is told in advance."""
    for index in range(starts[row], starts[row + 1], _CACHE_LINE // data.itemsize):
        prefetch(data, index)
        if columns is not None:
            prefetch(columns, index)


@reorderable
def _add_up(data: Array, starts: Array, columns: Array | None, row: int, unit: Any) -> bool:
    """Each output's sum over the scaled row, from the raw one. See `ScaledWeights`."""
    values, first, sums = data[starts[row] : starts[row + 1]], starts[row], unit.sums
    for k in range(0, len(unit.raw), TOGETHER):
        a, b, c, d = unit.raw[k], unit.raw[k + 1], unit.raw[k + 2], unit.raw[k + 3]
        p = q = r = s = unit.zero
        for i in range(len(values)):
            j, x = i if columns is None else columns[np.uint64(first + i)], values[i]
            p, q, r, s = p + a[j] * x, q + b[j] * x, r + c[j] * x, s + d[j] * x
        sums[k], sums[k + 1], sums[k + 2], sums[k + 3] = p, q, r, s
    overlap = sums[unit.outputs]
    for k in range(unit.outputs):
        sums[k] += unit.totals[0, k] * (unit.offset - overlap) - unit.totals[1, k]
    return bool(np.isfinite(overlap))


@reorderable
def _update(
    data: Array, starts: Array, columns: Array | None, row: int, unit: Any, k: int, rate: float
) -> None:
    values, first = data[starts[row] : starts[row + 1]], starts[row]
    raw, timed, gains, factors = unit.raw[k], unit.timed[k], unit.gains, unit.factors
    factors[0], factors[1] = rate, rate * unit.clock[0]
    now, dated = factors[0], factors[1]
    for i in range(len(values)):
        j = i if columns is None else columns[np.uint64(first + i)]
        raw[j] += now * (gains[j] * values[i])
        timed[j] += dated * (gains[j] * values[i])
    unit.totals[0, k] += rate
    unit.totals[1, k] += rate * unit.sums[unit.outputs]
    unit.totals[2, k] += rate * unit.clock[0]
