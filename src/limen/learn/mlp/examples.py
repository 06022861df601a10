"""The rows that an MLP learns from. They are scaled a batch at a time, and never copied whole."""

import math
from dataclasses import dataclass
from typing import Any, final

import numpy as np
from scipy import sparse

from limen.learn.errors import DataError
from limen.learn.rows import dense
from limen.learn.scaling import Scaling
from limen.support.jit import compilable, compiled, prefetch, repays
from limen.support.numbers import Array

_NUMPY_SECONDS = 5e-9  # for a cell; set high, since Adam's kernel has usually loaded Numba
_LINE = 16  # float32 numbers in a line of the cache


@final
@dataclass(frozen=True, eq=False)
class Examples:
    """Raw rows, with targets of shape (any, rows) as the loss takes them, and a weight each."""

    X: Any
    targets: Array
    weights: Array


def hold_out(
    rows: Array, labels: Array | None, share: float, chance: np.random.RandomState
) -> tuple[Array, Array]:
    """The rows to learn from, and those to judge by: the same share of each class."""
    rows = chance.permutation(rows)
    if labels is not None:
        rows = rows[np.argsort(labels[rows], kind="stable")]
    count = max(1, math.ceil(share * len(rows)))
    if count >= len(rows):
        raise DataError("early stopping leaves no row to learn from")
    places = ((np.arange(count) + 0.5) * len(rows) / count).astype(int)
    return np.sort(np.delete(rows, places)), rows[places]


@final
class Scaler:
    """Gives scaled rows in the type of the weights."""

    def __init__(self, scaling: Scaling, dtype: Any) -> None:
        exact = np.float64 if scaling.is_far else dtype
        self._centre, self._gain = scaling.centre.astype(exact), (1 / scaling.scale).astype(exact)
        self._dtype = dtype
        self._compiled = False

    def expect(self, rows: int) -> None:
        """Be told that so many rows are coming, and use compiled code if they repay it."""
        self._compiled = repays(_gather, _NUMPY_SECONDS * len(self._gain) * rows)

    def __call__(self, X: Any, rows: Array) -> Array:
        if self._compiled and not sparse.issparse(X):
            batch = np.empty((len(rows), X.shape[1]), self._dtype)
            compiled(_gather)(X, rows, self._centre, self._gain, batch)
            return batch
        return ((dense(X[rows]) - self._centre) * self._gain).astype(self._dtype, copy=False)


@compilable
def _gather(X: Array, rows: Array, centre: Array, gain: Array, batch: Array) -> None:
    """Rows come in random order, so memory is told two rows in advance."""
    width = len(centre)
    for place, row in enumerate(rows):
        ahead = X[rows[min(place + 2, len(rows) - 1)]]
        for column in range(0, width, _LINE):
            prefetch(ahead, column)
        source, target = X[row], batch[place]
        for column in range(width):
            target[column] = (source[column] - centre[column]) * gain[column]
