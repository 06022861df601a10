"""Rosenblatt's perceptron. On each mistake,

    w += rate * (d - y) * x

where d is the wanted output and y the unit's. `textbook.py` has that rule bare, and `rule.py` fast.
"""

from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np
from scipy import sparse
from sklearn.utils import assert_all_finite, check_random_state

from limen.learn.base import Classifier, DataError, ParameterError, as_data_error, dense
from limen.learn.scaling import Scaling
from limen.learn.textbook import Update, by_hand
from limen.learn.weights import Weights
from limen.network.builder import Builder
from limen.support import progress
from limen.support.numbers import FLOAT_INTEGERS, Array, exact, whole_multiples

_SMALL_CELLS = 1 << 17
_PATIENT_ROWS = 200_000  # a small table gets this many before the rule is taken to be stuck
_FARTHEST = 30  # scales from 0, past which folding the centre into the weights loses digits
_CLEAR = 1e-6  # a sum this near 0 is a mistake, so that no row is left to rounding


@final
class Perceptron(Classifier):
    """One threshold unit, or with more than two classes one each, of which the largest wins.

    `form` says which weights are kept: "plain" (the last), "pocket" (the best at an epoch's end),
    "averaged", or by default the last if they separate the data and else the average. `outcome_`
    says which. A row counts as a mistake until its sum clears `margin`.

    >>> model = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0])
    >>> model.outcome_, model.predict([[1, 1]]).tolist()
    ('separated', [0])
    """

    coef_: Array
    intercept_: Array

    def __init__(
        self,
        *,
        form: str = "auto",
        margin: float = 0.0,
        eta0: float = 1.0,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        n_iter_no_change: int = 5,
        fit_intercept: bool = True,
        scale: bool = True,
        shuffle: bool = True,
        textbook: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.form, self.margin, self.eta0, self.max_iter = form, margin, eta0, max_iter
        self.tol, self.n_iter_no_change, self.fit_intercept = tol, n_iter_no_change, fit_intercept
        self.scale, self.shuffle, self.textbook = scale, shuffle, textbook
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        coef_init: Any = None,
        intercept_init: float | None = None,
    ) -> Self:
        """The starting weights are for the textbook mode."""
        X, y = self._to_learn(X, y, reset=True, ensure_all_finite=False)
        labels, rates = self._labels(y, y, True), self._rates(sample_weight, len(y))
        self._begin()
        if self.textbook:
            start = np.append(
                np.zeros(X.shape[1]) if coef_init is None else coef_init, intercept_init or 0
            )
            return self._fit_by_hand(X, labels, rates, start.tolist(), self.max_iter)
        if coef_init is not None or intercept_init is not None:
            raise ParameterError("starting weights apply only with textbook=True")
        if self.shuffle and X.shape[0] * X.shape[1] <= _SMALL_CELLS:
            X, labels, rates = _merged(X, labels, rates)
        return self._learn(X, labels, rates, self.max_iter, self.shuffle)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """One pass over these rows, in order. The first batch sets the features' scales."""
        first = self._is_first(classes)
        X, y = self._to_learn(X, y, reset=first)
        labels, rates = self._labels(y, classes, first), self._rates(sample_weight, len(y))
        if first:
            self._begin()
        if self.textbook:
            return self._fit_by_hand(X, labels, rates, self._exact or [0] * (X.shape[1] + 1), 1)
        return self._learn(X, labels, rates, 1, False)

    def _begin(self) -> None:
        self._require("form", ("auto", "plain", "pocket", "averaged"))
        self._require("tol", (None,), 0)
        for name, least in (
            ("margin", 0),
            ("eta0", 1e-30),
            ("max_iter", 1),
            ("n_iter_no_change", 1),
        ):
            self._require(name, least=least)
        self.mistakes_: list[int] = []
        self.history_: list[Update] = []
        self._weights: Weights | None = None
        self._exact: Sequence[Any] = ()

    def _rates(self, given: Any, rows: int) -> Array:
        shares = np.ones(rows) if given is None else np.asarray(given, float)
        shares = np.full(rows, shares) if not shares.ndim else shares
        if shares.shape != (rows,) or not (np.isfinite(shares) & (shares >= 0)).all():
            raise DataError(f"sample_weight needs a number from 0 for each of the {rows:,} rows")
        if not shares.any():
            raise DataError("sample_weight cannot be zero for every row")
        return shares

    def _learn(self, X: Any, labels: Array, rates: Array, epochs: int, shuffle: bool) -> Self:
        if first := self._weights is None:
            self._choose_scaling(X)
        assert self._weights is not None
        given = X if self._shift is None else dense(X) - self._shift
        order, chance = np.flatnonzero(rates), check_random_state(self.random_state)
        patience = max(self.n_iter_no_change, _PATIENT_ROWS // len(order))
        fewest, idle, rates = np.inf, 0, rates * self.eta0
        pocket: tuple[float, Any] = (-1, None)
        with progress.task("learning", epochs) as advance:
            for _ in range(epochs):
                if shuffle:
                    chance.shuffle(order)
                mistakes = self._weights.epoch(
                    given, order, labels, rates, self.margin + _CLEAR * self.eta0
                )
                if mistakes < 0:
                    _require_finite(X)
                    raise DataError("the features are too large to add up")
                self.mistakes_.append(mistakes)
                if self.form == "pocket":
                    pocket = max(pocket, self._scored(X, labels, rates), key=lambda pair: pair[0])
                idle = (
                    0 if self.tol is None or mistakes < fewest - self.tol * len(order) else idle + 1
                )
                fewest = min(fewest, mistakes)
                advance(1)
                if not mistakes or idle >= patience:
                    break
        self.n_iter_, self.separated_ = len(self.mistakes_), not mistakes
        # One right batch of a stream says little about the rest.
        whole = self.separated_ and first
        self.outcome_ = self.form if self.form != "auto" else "separated" if whole else "averaged"
        self.coef_, self.intercept_ = pocket[1] or self._unscaled(self.outcome_ == "averaged")
        return self

    def _choose_scaling(self, X: Any) -> None:
        scaling = Scaling.of(X) if self.scale else Scaling.none(X.shape[1])
        if not self.fit_intercept:
            scaling = scaling._replace(centre=0 * scaling.centre)
        self._shift = None
        if scaling.offset > _FARTHEST and not sparse.issparse(X):
            self._shift, scaling = scaling.centre, scaling._replace(centre=0 * scaling.centre)
        kind = (
            np.float64
            if X.dtype == float or scaling.offset > _FARTHEST or self._shift is not None
            else np.float32
        )
        self._scaling = scaling
        self._weights = Weights.start(self._n_outputs, scaling, self.fit_intercept, kind)

    def _unscaled(self, averaged: bool) -> tuple[Array, Array]:
        assert self._weights is not None
        weights, biases = self._weights.unscaled(self._scaling, self.fit_intercept, averaged)
        biases = biases if self._shift is None else biases - weights @ self._shift
        return weights.astype(self._weights.raw.dtype), biases.astype(self._weights.raw.dtype)

    def _scored(self, X: Any, labels: Array, rates: Array) -> tuple[float, Any]:
        weights, biases = self._unscaled(False)
        sums = X @ weights.T + biases
        found = sums[:, 0] >= 0 if self._n_outputs == 1 else sums.argmax(axis=1)
        return rates @ (found == labels), (weights, biases)

    def _fit_by_hand(
        self, X: Any, labels: Array, rates: Array, start: Sequence[Any], epochs: int
    ) -> Self:
        _require_finite(X)
        if self._n_outputs > 1 or len(start) != X.shape[1] + 1:
            raise DataError("the textbook mode takes two classes, and a weight for each feature")
        rows = [(*map(exact, row), int(self.fit_intercept)) for row in dense(X).tolist()]
        steps, first = (
            [exact(self.eta0) * exact(rate) for rate in rates.tolist()],
            tuple(map(exact, start)),
        )
        updates, mistakes, self.outcome_ = by_hand(rows, labels.tolist(), steps, first, epochs)
        self.start_: Sequence[Any] = self.start_ if self._exact else first
        self.history_ += [each._replace(epoch=each.epoch + len(self.mistakes_)) for each in updates]
        self.mistakes_ += mistakes
        self._exact = (*updates[-1].weights, updates[-1].bias) if updates else first
        self.n_iter_, self.separated_ = len(self.mistakes_), self.outcome_ == "separated"
        self.coef_, self.intercept_ = (
            np.array([self._exact[:-1]], float),
            np.array(self._exact[-1:], float),
        )
        return self

    def _sums(self, X: Any) -> Array:
        return X @ self.coef_.T + self.intercept_

    def _size(self, sums: Array) -> float:
        return float(abs(sums).max() + abs(self.intercept_).max())

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        weights, biases = self.coef_, self.intercept_
        # Whole multiples keep the textbook's ties exact.
        if self._exact and sum(map(abs, whole := whole_multiples(self._exact)[0])) < FLOAT_INTEGERS:
            weights, biases = np.array([whole[:-1]], float), np.array(whole[-1:], float)
        return self._add_responses(builder, inputs, weights, biases)


def _require_finite(X: Any) -> None:
    with as_data_error():
        assert_all_finite(X, input_name="X")


def _merged(X: Any, labels: Array, rates: Array) -> tuple[Array, Array, Array]:
    """Equal rows as one, so that a weight of 2 is just a row given twice, in whatever order."""
    _require_finite(X)
    rows, places = np.unique(
        np.column_stack([dense(X), labels])[rates > 0], axis=0, return_inverse=True
    )
    totals = np.bincount(places.ravel(), rates[rates > 0])
    return np.ascontiguousarray(rows[:, :-1]), rows[:, -1].astype(int), totals / totals.mean()
