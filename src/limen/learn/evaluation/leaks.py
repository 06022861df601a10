"""Target leakage: columns that alone give the answer away."""

import numpy as np

from limen.network.encoding import Encoding, NumberColumn
from limen.support.numbers import Array

# The share of a constant guess's error that such a column leaves, at most.
_ERROR_LEFT = 0.02
_FEWEST_ERRORS = 10  # that a constant guess must make, or else chance could explain them all


def leaking_columns(encoding: Encoding, X: Array, y: Array) -> list[str]:
    """The columns from which a look-up or a few cuts give nearly every row's target.

    `X` has encoded rows, and `y` their floats or their classes' numbers.
    """
    found = []
    for column, span in zip(encoding.columns, encoding.spans):
        inputs = X[:, span.start : span.stop]
        is_ordered = isinstance(column, NumberColumn)
        values = inputs[:, 0] if is_ordered else inputs @ np.arange(1, len(span) + 1)
        left = _variance_left if y.dtype.kind == "f" else _errors_left
        if left(values, y, is_ordered) <= _ERROR_LEFT:
            found.append(column.name)
    return found


def _errors_left(values: Array, y: Array, is_ordered: bool) -> float:
    """The errors of giving each value its most common class, as a share of a constant's."""
    if (constant := len(y) - np.bincount(y).max()) < _FEWEST_ERRORS:
        return 1
    _, groups, sizes = np.unique(values, return_inverse=True, return_counts=True)
    pairs, counts = np.unique(groups * (y.max() + 1) + y, return_counts=True)
    pair_groups, pair_classes = np.divmod(pairs, y.max() + 1)
    commonest = np.lexsort((counts, pair_groups))[np.cumsum(np.bincount(pair_groups)) - 1]
    errors = len(y) - counts[commonest].sum()
    # A value that occurs once proves nothing, unless its neighbours have the same class.
    unproved = float(np.count_nonzero(sizes == 1))
    if is_ordered:
        classes = pair_classes[commonest]
        spare_cuts = np.count_nonzero(np.diff(classes)) - (len(np.unique(classes)) - 1)
        unproved = min(unproved, float(spare_cuts) / 2)
    return float((errors + unproved) / constant)


def _variance_left(values: Array, y: Array, is_ordered: bool) -> float:
    """The variance between rows with neighbouring values, as a share of the whole."""
    if not y.var() or not values.var():
        return 1
    # Ties are shuffled, or else a table that is sorted by its target would pass.
    order = np.lexsort((np.random.default_rng(0).random(len(y)), values))
    steps = np.diff(y[order])
    if not is_ordered:
        steps = steps[np.diff(values[order]) == 0]
    return float((steps**2).mean() / 2 / y.var()) if len(steps) >= len(y) / 2 else 1
