"""Hebb's rule: units that fire together are joined more strongly,

w += rate * x * y
"""

from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted

from limen.learn.base import DataError, Learner, ParameterError, dense
from limen.network.builder import Builder
from limen.support.numbers import Array


def _with_one(X: Array) -> Array:
    return np.pad(X, [(0, 0), (0, 1)], constant_values=1)


@final
class Hebb(Learner):
    """Associates rows of X with rows of y; without y, each row with the one `lag` rows later.

    On 0/1 values the bare rule only grows, until `max_weight` saturates it. `decay` is the share
    of each weight that is lost at a row, and `normalize` keeps each output's weights at norm 1.
    """

    def __init__(
        self,
        *,
        rate: float = 1.0,
        decay: float = 0.0,
        normalize: bool = False,
        max_weight: float | None = None,
        lag: int = 0,
        random_state: Any = 0,
    ) -> None:
        self.rate, self.decay, self.normalize = rate, decay, normalize
        self.max_weight, self.lag, self.random_state = max_weight, lag, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        return self._fit(X, y, True)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """A lag reaches back into the batch before."""
        return self._fit(X, y, not hasattr(self, "coef_"))

    def _fit(self, X: Any, y: Any, first: bool) -> Self:
        for name, least in (("rate", 1e-30), ("decay", 0), ("lag", 0)):
            self._require(name, least=least)
        self._require("max_weight", (None,), 1e-30)
        if self.decay >= 1:
            raise ParameterError("decay is a share, below 1")
        X = dense(self._to_learn(X, reset=first)).astype(float)
        Y = X if y is None else check_array(np.reshape(np.asarray(y), (len(y), -1)), dtype=float)
        if first:
            self._recent, self._own_names, self._flat = X[:0], y is None, np.ndim(y) == 1
            self._names = [*map(str, getattr(y, "columns", (f"y{k}" for k in range(Y.shape[1]))))]
            # With a constant input on each side, the last row and column count each signal alone.
            self._sums, self._signed = np.zeros((Y.shape[1] + 1, X.shape[1] + 1)), False
            self.history_: list[float] = []
        if Y.shape != (len(X), len(self._names)):
            raise DataError(f"y must have shape ({len(X)}, {len(self._names)}), not {Y.shape}")
        self._signed |= min(X.min(), Y.min()) < 0
        causes = np.vstack([self._recent, X])
        pairs = max(0, len(causes) - self.lag)
        self._recent = causes[pairs:]
        learn = self._row_by_row if self.normalize or self.max_weight else self._all_at_once
        learn(_with_one(causes[:pairs]), _with_one(Y[len(Y) - pairs :]))
        self.coef_ = self._weights()
        return self

    def _row_by_row(self, X: Array, Y: Array) -> None:
        for x, y in zip(X, Y):
            self._sums *= 1 - self.decay
            self._sums += self.rate * np.outer(y, x)
            if self.max_weight is not None:
                self._sums.clip(-self.max_weight, self.max_weight, out=self._sums)
            self.history_.append(float(self._weights().mean()))

    def _all_at_once(self, X: Array, Y: Array) -> None:
        """With no limit the rule is linear, so all its steps are one product."""
        kept, gains = 1 - self.decay, self.rate * X[:, :-1].mean(axis=1) * Y[:, :-1].mean(axis=1)
        before = float(self._weights().mean())
        self.history_ += [before := kept * before + gain for gain in gains.tolist()]
        shares = self.rate * kept ** np.arange(len(X))[::-1, None]
        self._sums = kept ** len(X) * self._sums + (shares * Y).T @ X

    def _weights(self) -> Array:
        weights = self._sums[:-1, :-1]
        norms = np.linalg.norm(weights, axis=1, keepdims=True) if self.normalize else 1
        return weights / np.where(norms, norms, 1)

    def _recalling(self, sums: Array) -> Array:
        """On 0/1 values, a connection excites if its target came more than half the time."""
        return sums[:-1, :-1] - (0 if self._signed else sums[-1, :-1] / 2)

    def _recall(self, sums: Array, cues: Array) -> Array:
        return np.where(cues @ self._recalling(sums).T > 0, 1, -int(self._signed))

    def predict(self, X: Any) -> Array:
        """The pattern that each cue calls up, as 0/1, or as +-1 if any value was negative."""
        cues = self._to_use(X)
        recalled = self._recall(self._sums, cues)
        return recalled[:, 0] if self._flat else recalled

    def recall(self, Y: Any) -> Array:
        """The other way: the cue that went with each pattern."""
        check_is_fitted(self)
        return self._recall(self._sums.T, np.reshape(np.asarray(Y, float), (-1, len(self._names))))

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        units = builder.layer(inputs, self._recalling(self._sums), 0, "strict")
        for unit, name in zip(units, inputs if self._own_names else self._names):
            builder.output(unit, name)
        return {}
