"""How widely a unit parts two sets of rows, and so how soon a perceptron must learn them."""

from contextlib import suppress

import numpy as np

from limen.support.numbers import Array

_MOST_CELLS = 2_000_000


def margin_and_bound(X: Array, y: Array, unit: Array) -> tuple[float, float]:
    """The widest margin found, from this unit (weights, bias) on; and Novikoff's (R / margin)^2.

    Both are taken with the bias input, which is 1.
    """
    from scipy.optimize import nnls

    signed = np.where(y[:, None], 1.0, -1.0) * np.column_stack([X, np.ones(len(X))])
    units = [unit]
    if signed.size <= _MOST_CELLS:  # the widest is the point of the rows' hull nearest the origin
        wanted = np.append(np.zeros(signed.shape[1]), 1)
        with suppress(RuntimeError):
            units.append(nnls(np.vstack([signed.T, np.ones(len(X))]), wanted)[0] @ signed)
    margin = max(float((signed @ each).min() / (np.linalg.norm(each) or 1)) for each in units)
    return margin, float(np.square(signed).sum(axis=1).max()) / margin**2 if margin > 0 else np.inf
