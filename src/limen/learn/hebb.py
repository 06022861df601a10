"""Hebb's rule: units that fire together are joined more strongly."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from sklearn.utils.validation import check_array, check_is_fitted

from limen.learn import allowed
from limen.learn.base import Learner
from limen.learn.errors import DataError, as_data_error
from limen.learn.rows import dense
from limen.network.builder import Builder
from limen.support.numbers import Array


def hebbs_rule(w: Array, x: Array, y: Array, rate: float, decay: float) -> Array:
    """The weights, (outputs, inputs), after x and y have come together once."""
    return (1 - decay) * w + rate * np.outer(y, x)


@final
class Hebb(Learner):
    """Associates rows of X with rows of y; without y, each row with the one `lag` rows later.

    On 0/1 values the bare rule only grows. `decay` and `normalize` are its cures.

    Parameters
    ----------
    rate : float
    decay : float
        The share of each weight that is lost at a row.
    normalize : bool
        Whether each output's weights are kept at length 1.
    max_weight : float, optional
        The size at which a weight saturates.
    lag : int
        How many rows later the second of each pair comes.
    random_state : int, RandomState or None
        Not used, since nothing here is random.

    Attributes
    ----------
    network_ : Network
    coef_ : array of shape (outputs, features)
    history_ : list of float
        The mean weight after each row.

    Examples
    --------
    >>> storm = Hebb(lag=1).fit([[1, 0], [0, 1], [0, 0]] * 3)  # lightning, thunder, calm
    >>> storm.predict([[1, 0]]).tolist()
    [[0, 1]]
    """

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "rate": allowed.ABOVE_ZERO,
        "decay": allowed.BELOW_ONE,
        "normalize": allowed.FLAG,
        "max_weight": allowed.ABOVE_ZERO | allowed.NONE,
        "lag": allowed.whole(0),
    }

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
        self.rate = rate
        self.decay = decay
        self.normalize = normalize
        self.max_weight = max_weight
        self.lag = lag
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the start.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : array_like of shape (rows, outputs), optional
            The pattern that goes with each row. By default a row of X.

        Returns
        -------
        self
        """
        return self._fit(X, y, first=True)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Go on with these rows. A lag reaches back into the batch before.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : array_like of shape (rows, outputs), optional
            The pattern that goes with each row. By default a row of X.

        Returns
        -------
        self
        """
        return self._fit(X, y, first=not hasattr(self, "coef_"))

    def _fit(self, X: Any, y: Any, first: bool) -> Self:
        X = dense(self._to_learn(X, reset=first)).astype(float)
        with as_data_error():
            Y = X if y is None else check_array(np.asarray(y).reshape(len(X), -1), dtype=float)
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
            self._sums = hebbs_rule(self._sums, x, y, self.rate, self.decay)
            if self.max_weight is not None:
                self._sums.clip(-self.max_weight, self.max_weight, out=self._sums)
            self.history_.append(float(self._weights().mean()))

    def _all_at_once(self, X: Array, Y: Array) -> None:
        """With no limit the rule is linear, so all its steps are one product."""
        kept, gains = 1 - self.decay, self.rate * X[:, :-1].mean(axis=1) * Y[:, :-1].mean(axis=1)
        mean = float(self._weights().mean())
        for gain in gains.tolist():
            mean = kept * mean + gain
            self.history_.append(mean)
        shares = self.rate * kept ** np.arange(len(X))[::-1, None]
        self._sums = kept ** len(X) * self._sums + (shares * Y).T @ X

    def _weights(self) -> Array:
        weights = self._sums[:-1, :-1]
        norms = np.linalg.norm(weights, axis=1, keepdims=True) if self.normalize else 1
        return weights / np.where(norms, norms, 1)

    def _recalling(self, sums: Array) -> Array:
        """On 0/1 values, a connection excites if its target came more than half the time."""
        together, alone = sums[:-1, :-1], sums[-1, :-1]
        return together if self._signed else together - alone / 2

    def _recall(self, sums: Array, cues: Array) -> Array:
        return np.where(cues @ self._recalling(sums).T > 0, 1, -1 if self._signed else 0)

    def predict(self, X: Any) -> Array:
        """Give the pattern that each cue calls up, as 0/1, or as +-1 if any value was negative.

        Parameters
        ----------
        X : array_like of shape (rows, features)
            The cues.

        Returns
        -------
        ndarray of shape (rows, outputs)
        """
        cues = self._to_use(X)
        recalled = self._recall(self._sums, cues)
        return recalled[:, 0] if self._flat else recalled

    def recall(self, Y: Any) -> Array:
        """Go the other way: give the cue that went with each pattern.

        Parameters
        ----------
        Y : array_like of shape (rows, outputs)

        Returns
        -------
        ndarray of shape (rows, features)
        """
        check_is_fitted(self)
        return self._recall(self._sums.T, np.reshape(np.asarray(Y, float), (-1, len(self._names))))

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        units = builder.layer(inputs, self._recalling(self._sums), 0, "strict")
        for unit, name in zip(units, inputs if self._own_names else self._names):
            builder.output(unit, name)
        return {}


def _with_one(X: Array) -> Array:
    return np.pad(X, [(0, 0), (0, 1)], constant_values=1)
