"""Rosenblatt's perceptron. `textbook.py` runs its rule exactly, and `fast_perceptron/` fast."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from sklearn.utils import check_random_state

from limen.learn import allowed
from limen.learn.classifier import Classifier
from limen.learn.errors import DataError, ParameterError
from limen.learn.fast_perceptron.run import FastRun, PerceptronSettings
from limen.learn.rows import dense, merged
from limen.learn.textbook import TextbookRun, Update, Vector
from limen.network.builder import Builder
from limen.support.numbers import Array, Exact, exact

_SMALL_CELLS = 1 << 17  # of a table whose equal rows are merged


def perceptron_rule(w: Vector, x: Vector, d: int, rate: Exact) -> Vector:
    """The weights after one row x, whose wanted output is d."""
    y = int(sum(weight * value for weight, value in zip(w, x)) >= 0)
    if y == d:
        return w
    return tuple(weight + rate * (d - y) * value for weight, value in zip(w, x))


@final
class Perceptron(Classifier):
    """One threshold unit, or with more than two classes one each, of which the largest wins.

    Parameters
    ----------
    form : {"auto", "plain", "pocket", "averaged"}
        Which weights are kept: the last, the best at an epoch's end, or the average. By default,
        the last if they separate the data, and else the average.
    margin : float
        A row counts as a mistake until its sum, over scaled features, clears this.
    eta0 : float
        The learning rate.
    max_iter : int
        The most epochs.
    tol : float or None
        Stop when no row is a mistake, or when the share of mistakes stops falling by this much.
        None runs all `max_iter` epochs.
    n_iter_no_change : int or "auto"
        The epochs without such a fall after which it stops. By default 5, or on a small table as
        many as hold 200,000 rows.
    fit_intercept : bool
        Whether each unit learns a bias.
    scale : bool
        Whether to learn over centred and scaled features. The weights take raw ones either way.
    shuffle : bool
        Whether each epoch takes the rows in a new order.
    class_weight : dict, "balanced" or None
        A factor on the rate for each class's rows. "balanced" gives all classes the same total.
    textbook : bool
        Run the bare rule for two classes: unscaled, in the given order, in exact arithmetic.
    random_state : int, RandomState or None
        The seed of the order.

    Attributes
    ----------
    network_ : Network
    coef_, intercept_ : arrays of shape (outputs, features) and (outputs,)
    mistakes_ : list of int
        The number in each epoch.
    outcome_ : str
        "separated", "cycling" (in the textbook mode), or the form of the weights.
    start_, history_ : tuple, and list of Update
        In the textbook mode: the first weights with their bias, and every update.

    Examples
    --------
    >>> model = Perceptron().fit([[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0])
    >>> model.outcome_, model.predict([[1, 1]]).tolist()
    ('separated', [0])
    """

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "form": allowed.one_of("auto", "plain", "pocket", "averaged"),
        "margin": allowed.FROM_ZERO,
        "eta0": allowed.ABOVE_ZERO,
        "max_iter": allowed.COUNT,
        "tol": allowed.FROM_ZERO | allowed.NONE,
        "n_iter_no_change": allowed.COUNT | allowed.AUTO,
        "class_weight": allowed.CLASS_WEIGHT,
        **dict.fromkeys(("fit_intercept", "scale", "shuffle", "textbook"), allowed.FLAG),
    }
    _run: TextbookRun | FastRun

    def __init__(
        self,
        *,
        form: str = "auto",
        margin: float = 0.0,
        eta0: float = 1.0,
        max_iter: int = 1000,
        tol: float | None = 1e-3,
        n_iter_no_change: int | str = "auto",
        fit_intercept: bool = True,
        scale: bool = True,
        shuffle: bool = True,
        class_weight: Mapping[Any, float] | str | None = None,
        textbook: bool = False,
        random_state: Any = 0,
    ) -> None:
        self.form = form
        self.margin = margin
        self.eta0 = eta0
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.fit_intercept = fit_intercept
        self.scale = scale
        self.shuffle = shuffle
        self.class_weight = class_weight
        self.textbook = textbook
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        coef_init: Any = None,
        intercept_init: Any = None,
    ) -> Self:
        """Learn from the start.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (rows, features)
        y : array of shape (rows,)
            Each row's class.
        sample_weight : array of shape (rows,), optional
            A factor on the rate for each row.
        coef_init, intercept_init : arrays of shape (outputs, features) and (outputs,), optional
            The first weights and biases; else zeros.

        Returns
        -------
        self

        Raises
        ------
        InputError, OptionError
            If the data or a parameter does not suit. Both are ValueErrors too.
        """
        X, y = self._to_learn(X, y, reset=True)
        labels = self._labels(y, y, first=True)
        shares = self._row_weights(labels, sample_weight)
        if self.shuffle and not self.textbook and X.shape[0] * X.shape[1] <= _SMALL_CELLS:
            X, labels, shares = merged(X, labels, shares)
            shares /= shares.mean()
        self._run = self._new_run(X, coef_init, intercept_init)
        return self._learn(X, labels, shares, self.max_iter)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Make one pass over these rows. The first batch sets the features' scales.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : array_like of shape (rows,)
            The class of each row.
        classes : array_like, optional
            All that will ever come. The first call needs them.
        sample_weight : array_like of shape (rows,), optional

        Returns
        -------
        self
        """
        first = self._is_first_batch(classes)
        X, y = self._to_learn(X, y, reset=first)
        labels = self._labels(y, classes, first)
        if first:
            self._run = self._new_run(X, None, None)
        return self._learn(X, labels, self._row_weights(labels, sample_weight), epochs=1)

    def _new_run(self, X: Any, coef_init: Any, intercept_init: Any) -> TextbookRun | FastRun:
        weights = _first_values("coef_init", coef_init, (self._n_outputs, X.shape[1]))
        biases = _first_values("intercept_init", intercept_init, (self._n_outputs,))
        if not self.textbook:
            chance, intercept = check_random_state(self.random_state), self.fit_intercept
            weights, biases = weights.astype(float), biases.astype(float)
            return FastRun(X, weights, biases, chance, scale=self.scale, intercept=intercept)
        if self._n_outputs > 1:
            raise DataError(f"the textbook mode takes two classes, not {len(self.classes_)}")
        return TextbookRun(perceptron_rule, tuple(map(exact, [*weights[0], *biases])))

    def _learn(self, X: Any, labels: Array, shares: Array, epochs: int) -> Self:
        run = self._run
        self.history_: list[Update] = []
        if isinstance(run, TextbookRun):
            rows = [(*map(exact, row), int(self.fit_intercept)) for row in dense(X).tolist()]
            rates = [exact(self.eta0) * exact(share) for share in shares.tolist()]
            run.learn(rows, labels.tolist(), rates, epochs, stop=self.tol is not None)
            self.start_, self.history_ = run.start, run.updates
        else:
            patience = None if isinstance(self.n_iter_no_change, str) else self.n_iter_no_change
            settings = PerceptronSettings(
                epochs, self.form, self.margin, self.eta0, self.tol, patience, self.shuffle
            )
            run.learn(X, labels, shares, settings)
        self.coef_, self.intercept_ = run.weights, run.biases
        self.mistakes_, self.outcome_ = run.mistakes, run.outcome
        self.n_iter_, self.separated_ = len(run.mistakes), not run.mistakes[-1]
        return self

    def _sums(self, X: Any) -> Array:
        return X @ self.coef_.T + self.intercept_

    def _size(self, sums: Array) -> float:
        return float(abs(sums).max() + abs(self.intercept_).max())

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        if isinstance(self._run, TextbookRun):
            return self._add_responses(builder, inputs, *self._run.whole_numbers())
        return self._add_responses(builder, inputs, self.coef_, self.intercept_)


def _first_values(name: str, given: Any, shape: tuple[int, ...]) -> Array:
    """The numbers as they were given, so that a fraction stays exact."""
    try:
        values = np.zeros(shape, int) if given is None else np.asarray(given).reshape(shape)
        if np.isfinite(values.astype(float)).all():
            return values
    except TypeError, ValueError:
        pass
    raise ParameterError(f"{name} takes finite numbers, of shape {shape}")
