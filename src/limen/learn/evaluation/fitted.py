"""One model that has learned some rows, and its answers for others."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np
from sklearn.base import clone, is_regressor
from sklearn.dummy import DummyClassifier, DummyRegressor

from limen.learn.datasets import Dataset, silently
from limen.learn.evaluation import importance
from limen.network.encoding import Encoding
from limen.network.encoding.columns import Reporter
from limen.support.numbers import Array

_BLOCK_ROWS = 1 << 14


@final
@dataclass(frozen=True, eq=False)
class FittedModel:
    """A model and an encoding, both fitted to the same rows and to no others."""

    data: Dataset
    model: Any
    encoding: Encoding

    @classmethod
    def of(cls, model: Any, data: Dataset, rows: Any, report: Reporter = silently) -> FittedModel:
        """Fit a copy of the model to these rows."""
        encoding = data.encoding(rows, report)
        return cls(data, clone(model).fit(data.encode(encoding, rows), data.y[rows]), encoding)

    def answers(self, rows: Array) -> Array:
        """The model's answer for each of these rows."""
        blocks = np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
        inputs = (self.data.encode(self.encoding, block) for block in blocks)
        return np.concatenate([self.model.predict(X) for X in inputs])

    def score(self, rows: Array) -> float:
        """The model's score on these rows."""
        return score_of(self.model, self.data.y[rows], self.answers(rows))

    def importances(self, rows: Array, seed: int) -> dict[str, float]:
        """What shuffling each column costs, on a sample of these rows."""
        rows = sample(rows, importance.rows_to_try(self.encoding), seed)
        y = self.data.y[rows]

        def score(X: Array) -> float:
            return score_of(self.model, y, self.model.predict(X))

        X = self.data.encode(self.encoding, rows)
        return importance.score_drops(score, self.encoding, X, seed)


def constant_like(model: Any) -> Any:
    """The baseline: always the most common class, or always the mean."""
    return DummyRegressor() if is_regressor(model) else DummyClassifier()


def score_of(model: Any, truth: Array, answers: Array) -> float:
    """The share of right answers, or for a regressor R²."""
    if not is_regressor(model):
        return float(np.mean(truth == answers))
    left, whole = np.mean((truth - answers) ** 2), truth.var()
    return float(1 - left / whole) if whole else float(not left)


def sample(rows: Array, most: int, seed: int) -> Array:
    """At most so many of these rows, in their order."""
    if len(rows) <= most:
        return rows
    return np.sort(np.random.default_rng(seed).choice(rows, most, replace=False))
