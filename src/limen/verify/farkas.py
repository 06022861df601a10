"""Farkas' alternative in exact arithmetic: the simplex method's first phase, on whole numbers.

Of some rows, either a positive combination adds up to zero, or some direction has a positive
product with each. The tableau is kept free of fractions by Bareiss's exact division.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from limen.support.numbers import Exact, whole_multiples

_WORK = 2e9  # cells of the tableau, times the squared size of its numbers in words
_WORD_BITS, _CELL_OVERHEAD = 64, 30


class Alternative(NamedTuple):
    """Exactly one of the two is given."""

    times: list[int] | None = None  # for each row; they are at least 0, and not all 0
    direction: list[Fraction] | None = None


def alternative(rows: Sequence[Sequence[Exact]]) -> Alternative | None:
    """None if the numbers grow too large to finish in a few seconds.

    >>> alternative([[1, 0], [-2, 0], [5, 1]]).times
    [2, 1, 0]
    """
    numbers, _ = whole_multiples([number for row in rows for number in row])
    columns = np.array(numbers, object).reshape(len(rows), -1).T
    count, height = len(rows), len(columns) + 1
    # An equation for each coordinate, and one that keeps the shares from all being 0. That one
    # weighs the rows by size, so that a direction clears large rows by more, as rounding needs.
    equations = np.vstack([columns, np.maximum(abs(columns).max(axis=0), 1)])
    artificial = np.eye(height, dtype=int).astype(object)
    tableau = np.hstack([equations, artificial, artificial[:, -1:]])
    gains = tableau.sum(axis=0)  # by how much each variable lessens the artificial ones
    gains[count:-1] = 0
    tableau = np.vstack([tableau, gains])
    basis, divisor, work = list(range(count, count + height)), 1, 0.0

    while tableau[-1, -1] and max(tableau[-1, :count]) > 0:
        work += tableau.size * (_CELL_OVERHEAD + (divisor.bit_length() / _WORD_BITS) ** 2)
        if work > _WORK:
            return None
        column = int(tableau[-1, :count].argmax())
        row = _leaving(tableau, column, count)
        pivot_row, pivot = tableau[row].copy(), tableau[row, column]
        tableau = (tableau * pivot - np.outer(tableau[:, column], pivot_row)) // divisor
        tableau[row], basis[row], divisor = pivot_row, column, pivot

    if tableau[-1, -1]:
        duals = tableau[-1, count:-2] + divisor
        return Alternative(direction=[Fraction(-dual, divisor) for dual in duals])
    shares = dict(zip(basis, tableau[:, -1]))
    times = [shares.get(index, 0) for index in range(count)]
    common = math.gcd(*times)
    return Alternative(times=[each // common for each in times])


def _leaving(tableau: np.ndarray, column: int, count: int) -> int:
    """The lexicographic ratio test, under which no basis comes twice."""
    candidates = [row for row in range(len(tableau) - 1) if tableau[row, column] > 0]
    for key in (-1, *range(count, tableau.shape[1] - 1)):
        ratios = [Fraction(tableau[row, key], tableau[row, column]) for row in candidates]
        least = min(ratios)
        candidates = [row for row, ratio in zip(candidates, ratios) if ratio == least]
        if len(candidates) == 1:
            break
    return candidates[0]
