"""A centre and a scale for each feature, which are later folded into the weights."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from limen.support.numbers import Array

_SAMPLE_CELLS, _LEAST_ROWS = 1 << 20, 1024
_ALIKE = 4  # a feature with up to this many times less than the usual scale is given the usual
_MOST_SCALES = 4  # that a feature's range may span
_FARTHEST = 30  # scales from 0, past which float32 loses digits in folding the centre in
_LARGEST_SCALE = 1e15  # whose square float32 holds, with room for outliers


class Scaling(NamedTuple):
    """A scaled feature is (x - centre) / scale."""

    centre: Array
    scale: Array

    @classmethod
    def none(cls, features: int) -> Scaling:
        return cls(np.zeros(features), np.ones(features))

    @classmethod
    def of(cls, X: Any, rows: Array | None = None) -> Scaling:
        """From a sample of the rows. A rare feature is not blown up, as its deviation would."""
        rows = np.arange(X.shape[0]) if rows is None else rows
        count = max(_LEAST_ROWS, _SAMPLE_CELLS // X.shape[1])
        if len(rows) > count:
            rows = np.random.default_rng(0).choice(rows, count, replace=False)
        sample, unit = X[rows].astype(float), 1.0
        if not sparse.issparse(X):  # powers of two are divided out, so that no square overflows
            unit = np.ldexp(1.0, np.frexp(abs(sample).max(0))[1] - 1)
        with np.errstate(invalid="ignore", over="ignore"):
            low, high, centre = (
                _flat(each) for each in (sample.min(0), sample.max(0), sample.mean(0))
            )
            if sparse.issparse(X):
                variance = np.maximum(_flat(sample.power(2).mean(0)) - centre**2, 0)
            else:
                variance = (sample / unit).var(0)
            scale = np.maximum(np.sqrt(variance) * unit, (high - low) / _MOST_SCALES)
            varies = scale > 1e-12 * abs(centre)
        # A feature that is constant here may vary later, and is then likeliest to be as the rest.
        usual = np.median(scale[varies]) if varies.any() else 1
        # Features of about one size, such as pixels, keep their proportions.
        scale = np.where((usual / _ALIKE < scale) & (scale < 2 * usual), usual, scale)
        return cls(centre, np.where(varies, scale, np.maximum(usual, abs(centre))))

    @property
    def is_far(self) -> bool:
        """Whether weights over raw features need float64, for a far centre or an extreme scale."""
        is_extreme = (self.scale > _LARGEST_SCALE) | (self.scale < 1 / _LARGEST_SCALE)
        return bool((is_extreme | (abs(self.centre) / _FARTHEST > self.scale)).any())

    def uncentred(self) -> Scaling:
        return Scaling(np.zeros_like(self.centre), self.scale)


def _flat(values: Any) -> Array:
    return np.ravel(values.toarray() if sparse.issparse(values) else np.asarray(values))
