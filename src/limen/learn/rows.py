"""Rows to learn from: their weights, their shape as pictures, and equal rows as one."""

import math
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite

from limen.learn.errors import DataError, ParameterError, as_data_error
from limen.support.numbers import Array

_LEAST_SIDE = 8  # of a square that is taken for a picture


def dense(X: Any) -> Array:
    """An array, from an array or a sparse matrix."""
    return X.toarray() if sparse.issparse(X) else X


def require_finite(X: Any) -> None:
    with as_data_error():
        assert_all_finite(X, input_name="X")


def picture_shape(image_shape: Any, features: int) -> tuple[int, ...] | None:
    """What an `image_shape` parameter comes to. For "auto", a large enough square is a picture."""
    if image_shape is None:
        return None
    if isinstance(image_shape, str):
        side = math.isqrt(features)
        return (side, side) if side >= _LEAST_SIDE and side * side == features else None
    if math.prod(image_shape) != features:
        raise ParameterError(f"image_shape {image_shape} does not fit {features} features")
    return tuple(image_shape)


def as_picture(shape: tuple[int, ...] | None) -> tuple[int, ...] | None:
    """(height, width, channels), as a network states it."""
    return shape and (*shape, 1)[:3]


def row_weights(sample_weight: Any, rows: int) -> Array:
    """A checked weight for each row: 1, unless `sample_weight` says otherwise."""
    needs = f"sample_weight needs a number from 0 for each of the {rows:,} rows"
    try:
        weights = np.asarray(1 if sample_weight is None else sample_weight, float)
    except TypeError, ValueError:
        raise DataError(needs) from None
    if weights.ndim == 0:
        weights = np.full(rows, weights)
    if weights.shape != (rows,) or not (np.isfinite(weights) & (weights >= 0)).all():
        raise DataError(needs)
    if not weights.any():
        raise DataError("sample_weight cannot be zero for every row")
    return weights


def merged(X: Any, y: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Equal rows as one, so that a weight of 2 is just a row given twice, in whatever order."""
    X, y, weights = dense(X)[weights > 0], y[weights > 0], weights[weights > 0]
    _, firsts, places = np.unique(
        np.column_stack([X, y]), axis=0, return_index=True, return_inverse=True
    )
    return X[firsts], y[firsts], np.bincount(places.ravel(), weights)
