"""Epochs of the perceptron's rule, and which weights are kept after them."""

from dataclasses import dataclass
from typing import Any, final

import numpy as np
from scipy import sparse

from limen.learn.errors import DataError
from limen.learn.fast_perceptron.weights import ScaledWeights
from limen.learn.rows import dense
from limen.learn.scaling import Scaling
from limen.support import progress
from limen.support.numbers import Array

_PATIENT_EPOCHS = 5
_PATIENT_ROWS = 200_000  # a small table gets this many before the rule is taken to be stuck
_CLEAR = 1e-6  # a sum this near 0 is a mistake, so that no row is left to rounding
_MOST_DIGITS = 150  # before or after a scale's point, since the scale is squared


@final
@dataclass(frozen=True)
class PerceptronSettings:
    """As `Perceptron` documents them. `patience` is None where it is left to the table's size."""

    epochs: int
    form: str = "auto"
    margin: float = 0
    rate: float = 1
    tol: float | None = 1e-3
    patience: int | None = None
    shuffle: bool = True


@final
class FastRun:
    """A perceptron's state between batches. `X` is the first, which sets the features' scales."""

    def __init__(
        self,
        X: Any,
        weights: Array,
        biases: Array,
        chance: np.random.RandomState,
        *,
        scale: bool = True,
        intercept: bool = True,
    ) -> None:
        scaling = Scaling.of(X) if scale else Scaling.none(X.shape[1])
        if not (abs(np.log10(scaling.scale)) < _MOST_DIGITS).all():
            raise DataError("a feature is too large or too small to add up; use other units")
        scaling = scaling if intercept else scaling.uncentred()
        dtype = np.float64 if X.dtype == float or scaling.is_far else np.float32
        self._shift = None  # a centre that is too far to fold in, and is subtracted from each row
        if scaling.is_far and not sparse.issparse(X):
            self._shift, scaling = scaling.centre, scaling.uncentred()
            biases = biases + weights @ self._shift
        self._scaling, self._intercept, self._chance = scaling, intercept, chance
        self._scaled = ScaledWeights.start(weights, biases, scaling, intercept, dtype)
        self.weights, self.biases = weights, biases
        self.mistakes: list[int] = []  # in each epoch
        self.outcome = "plain"

    def learn(self, X: Any, labels: Array, shares: Array, settings: PerceptronSettings) -> None:
        """Pass over the rows until none is a mistake, or the mistakes stop falling."""
        is_first = not self.mistakes
        shifted = X if self._shift is None else dense(X) - self._shift
        order, rates = np.flatnonzero(shares), shares * settings.rate
        margin = settings.margin + _CLEAR * settings.rate
        patience = settings.patience or max(_PATIENT_EPOCHS, _PATIENT_ROWS // len(order))
        fewest, idle, best_in_pocket = np.inf, 0, -np.inf
        with progress.task("learning", settings.epochs) as advance:
            for _ in range(settings.epochs):
                if settings.shuffle:
                    self._chance.shuffle(order)
                if (mistakes := self._scaled.epoch(shifted, order, labels, rates, margin)) < 0:
                    raise DataError("the features are too large to add up")
                self.mistakes.append(mistakes)
                if settings.form == "pocket":
                    best_in_pocket = self._pocket(X, labels, shares, best_in_pocket)
                advance(1)
                if settings.tol is not None:
                    idle = 0 if mistakes < fewest - settings.tol * len(order) else idle + 1
                    fewest = min(fewest, mistakes)
                    if not mistakes or idle >= patience:
                        break
        self.outcome = settings.form
        if settings.form == "auto":  # one right batch of a stream says little about the rest
            self.outcome = "separated" if is_first and not mistakes else "averaged"
        if settings.form != "pocket":
            self.weights, self.biases = self._unscaled(averaged=self.outcome == "averaged")

    def _pocket(self, X: Any, labels: Array, shares: Array, best: float) -> float:
        """Keep the present weights if they get more right than the best so far."""
        weights, biases = self._unscaled(averaged=False)
        sums = X @ weights.T + biases
        found = sums[:, 0] >= 0 if len(biases) == 1 else sums.argmax(axis=1)
        if (right := shares @ (found == labels)) > best:
            self.weights, self.biases = weights, biases
        return max(best, right)

    def _unscaled(self, averaged: bool) -> tuple[Array, Array]:
        weights, biases = self._scaled.unscaled(self._scaling, self._intercept, averaged)
        if self._shift is not None:
            biases = biases - weights @ self._shift
        return weights.astype(self._scaled.raw.dtype), biases.astype(self._scaled.raw.dtype)
