"""A centre and a scale for each feature, which are later folded into the weights."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from limen.support.numbers import Array

_SAMPLE_CELLS, _LEAST_ROWS = 1 << 20, 1024
_ALIKE = 4


class Scaling(NamedTuple):
    centre: Array
    scale: Array

    @classmethod
    def none(cls, features: int) -> "Scaling":
        return cls(np.zeros(features), np.ones(features))

    @classmethod
    def of(cls, X: Any) -> "Scaling":
        """From a sample of the rows. A rare feature is not blown up, as its deviation would."""
        rows, features = X.shape
        count = max(_LEAST_ROWS, _SAMPLE_CELLS // features)
        sample = X[np.random.default_rng(0).choice(rows, count, False)] if rows > count else X
        sample = sample.astype(float)
        with np.errstate(invalid="ignore", over="ignore"):
            low, high, centre = (
                _flat(each) for each in (sample.min(0), sample.max(0), sample.mean(0))
            )
            if sparse.issparse(X):
                variance = np.maximum(_flat(sample.power(2).mean(0)) - centre**2, 0)
            else:
                variance = sample.var(0)
            scale = np.maximum(np.sqrt(variance), (high - low) / 4)
            varies = scale > 1e-12 * abs(centre)
        # A feature that is constant here may vary later, and is then likeliest to be as the rest.
        usual = np.median(scale[varies]) if varies.any() else 1
        # Features of about one size, such as pixels, keep their proportions.
        scale = np.where((usual / _ALIKE < scale) & (scale < 2 * usual), usual, scale)
        return cls(centre, np.where(varies, scale, np.maximum(usual, abs(centre))))

    @property
    def offset(self) -> float:
        """How many scales the farthest centre is from 0."""
        return float(abs(self.centre / self.scale).max())


def _flat(values: Any) -> Array:
    return np.ravel(values.toarray() if sparse.issparse(values) else np.asarray(values))
