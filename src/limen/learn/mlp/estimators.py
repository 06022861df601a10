"""The multi-layer perceptron as a classifier, and as a regressor."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from sklearn.base import RegressorMixin

from limen.learn import allowed
from limen.learn.classifier import Classifier
from limen.learn.errors import DataError, as_data_error
from limen.learn.mlp.base import MLP
from limen.learn.mlp.starting import Start
from limen.learn.rows import row_weights
from limen.learn.scaling import Scaling
from limen.network.activations import Activation, activate
from limen.network.builder import Builder
from limen.network.network import Network
from limen.support.numbers import Array


@final
class MLPClassifier(Classifier, MLP):
    """Layers that learn classes by backpropagation, and give each one's probability.

    A parameter with scikit-learn's name has its meaning, as after a scaler in a pipeline.

    Parameters
    ----------
    hidden_layer_sizes : int or sequence of int
        The units in each hidden layer.
    activation : {"relu", "tanh", "sigmoid", "linear"}
        Of the hidden units. "logistic" and "identity" are other names for the last two.
    solver : {"adam", "sgd"}
    alpha : float
        The L2 penalty: alpha / 2 times the squared weights, over the rows of a batch.
    l1_alpha : float
        The L1 penalty: this times the absolute weights, likewise. It leaves few large weights.
    weight_decay : float or "auto"
        Decoupled decay, as in AdamW. "auto" suits it to the length of Adam's linear schedule,
        and is 0 without that or with `init`.
    batch_size : int or "auto"
        "auto" is 64, and more for tables from 20,000 rows.
    learning_rate : {"auto", "constant", "linear"}
        "linear" warms up and then falls to 0 by the last epoch. "auto" is that, unless
        `learning_rate_init` is given. `partial_fit` always has a constant rate.
    learning_rate_init : float or "auto"
        The constant rate, or the peak of the linear one.
    momentum : float
    nesterovs_momentum : bool
        Both are for "sgd".
    max_iter : int, optional
        The most epochs. By default a large table gets few, and a small one many.
    tol : float, "auto" or None
    n_iter_no_change : int or "auto"
        Stop after more than so many epochs in which the loss did not fall by `tol`. By default,
        1e-4 on scaled targets, and 10 epochs or 100 steps. With None, run every epoch.
    early_stopping : bool or "auto"
        Judge by the score on held-out rows, and keep the weights that were best there. "auto" is
        on for a regressor with 100 rows or more.
    validation_fraction : float
        The share of rows that early stopping holds out.
    shuffle : bool
        Whether each epoch takes the rows in a new order.
    scale : bool or "auto"
        Whether to learn over scaled features and targets. The network takes raw ones either way.
        "auto" is on, unless both `init` and `learning_rate_init` are given.
    random_state : int, RandomState or None
        The seed of the first weights, and of the rows' order.
    init : Network, optional
        Start from this network, which then sets the layers and their activation.
    class_weight : dict, "balanced" or None
        A factor on the loss of each class's rows. "balanced" gives all classes the same total.

    Attributes
    ----------
    network_ : Network
    networks_ : dict of Network
        By the number of epochs, to show how it learned.
    coefs_, intercepts_ : lists of arrays
        Each layer's weights, of shape (sources, units), and its biases.
    loss_curve_, validation_losses_, validation_scores_ : lists of float
        One for each epoch.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> MLPClassifier().fit(X, [0, 1, 1, 0]).network_.predict(X).tolist()
    [0, 1, 1, 0]
    """

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        **MLP._allowed,
        "class_weight": allowed.CLASS_WEIGHT,
    }

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (256,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 1e-4,
        l1_alpha: float = 0.0,
        weight_decay: float | str = "auto",
        batch_size: int | str = "auto",
        learning_rate: str = "auto",
        learning_rate_init: float | str = "auto",
        momentum: float = 0.9,
        nesterovs_momentum: bool = True,
        max_iter: int | None = None,
        tol: float | str | None = "auto",
        n_iter_no_change: int | str = "auto",
        early_stopping: bool | str = "auto",
        validation_fraction: float = 0.1,
        shuffle: bool = True,
        scale: bool | str = "auto",
        random_state: Any = 0,
        init: Network | None = None,
        class_weight: Mapping[Any, float] | str | None = None,
    ) -> None:
        super().__init__(
            hidden_layer_sizes,
            activation,
            solver=solver,
            alpha=alpha,
            l1_alpha=l1_alpha,
            weight_decay=weight_decay,
            batch_size=batch_size,
            learning_rate=learning_rate,
            learning_rate_init=learning_rate_init,
            momentum=momentum,
            nesterovs_momentum=nesterovs_momentum,
            max_iter=max_iter,
            tol=tol,
            n_iter_no_change=n_iter_no_change,
            early_stopping=early_stopping,
            validation_fraction=validation_fraction,
            shuffle=shuffle,
            scale=scale,
            random_state=random_state,
            init=init,
        )
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the start.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (rows, features)
            A data frame may have columns of text, and gaps.
        y : array of shape (rows,)
            Each row's class.
        sample_weight : array of shape (rows,), optional
            A factor on each row's loss.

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
        weights = self._row_weights(labels, sample_weight)
        return self._learn(X, labels, weights, first=True, partial=False)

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
        return self._learn(X, labels, self._row_weights(labels, sample_weight), first, partial=True)

    def predict_proba(self, X: Any) -> Array:
        """Give each class's probability for each row.

        Parameters
        ----------
        X : array_like of shape (rows, features)

        Returns
        -------
        ndarray of shape (rows, classes)
        """
        sums = self.decision_function(X).astype(float)
        each_class = sums if sums.ndim > 1 else np.column_stack([np.zeros_like(sums), sums])
        return activate(Activation.SOFTMAX, each_class.T).T

    def _sums(self, X: Any) -> Array:
        return self._last_sums(X)

    def _last_layer(self, y: Array, rows: Array) -> tuple[Activation, Scaling]:
        last = Activation.SIGMOID if self._n_outputs == 1 else Activation.SOFTMAX
        return last, Scaling.none(self._n_outputs)

    def _targets(self, y: Array) -> Array:
        return y[None].astype(np.float32) if self._n_outputs == 1 else y[None]

    def _suited(self, start: Start) -> Start:
        return start.for_classes(self.classes_.tolist())


@final
class MLPRegressor(RegressorMixin, MLP):  # type: ignore[misc]
    """Layers that learn one number or several by backpropagation, with least squares.

    Its losses are half the mean squared error, in the targets' own units.

    Parameters
    ----------
    hidden_layer_sizes, activation, solver, alpha, weight_decay, batch_size, learning_rate
        As in `MLPClassifier`, whose attributes it also has.
    learning_rate_init, momentum, nesterovs_momentum, max_iter, tol, n_iter_no_change
        Likewise.
    early_stopping, validation_fraction, shuffle, scale, random_state, init, l1_alpha
        Likewise.

    Examples
    --------
    >>> from limen import Network
    >>> start = Network.parse("real inputs: x; y = 0.5*x")
    >>> model = MLPRegressor(init=start, solver="sgd", momentum=0, alpha=0, learning_rate_init=0.1)
    >>> model.partial_fit([[2]], [3]).coefs_, model.intercepts_
    ([array([[0.9]])], [array([0.2])])
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from the start.

        Parameters
        ----------
        X : array, sparse matrix or data frame of shape (rows, features)
            A data frame may have columns of text, and gaps.
        y : array of shape (rows,) or (rows, targets)
        sample_weight : array of shape (rows,), optional
            A factor on each row's loss.

        Returns
        -------
        self

        Raises
        ------
        InputError, OptionError
            If the data or a parameter does not suit. Both are ValueErrors too.
        """
        return self._fit(X, y, sample_weight, first=True, partial=False)

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Make one pass over these rows. The first batch sets the scales.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : array_like of shape (rows,) or (rows, targets)
        sample_weight : array_like of shape (rows,), optional

        Returns
        -------
        self
        """
        return self._fit(X, y, sample_weight, first=not hasattr(self, "coefs_"), partial=True)

    def predict(self, X: Any) -> Array:
        """Give each row's values, in the shape that the targets had.

        Parameters
        ----------
        X : array_like of shape (rows, features)

        Returns
        -------
        ndarray of shape (rows,) or (rows, targets)
        """
        values = self._last_sums(self._to_use(X))
        return values[:, 0] if self._flat else values

    def _fit(self, X: Any, given: Any, sample_weight: Any, first: bool, partial: bool) -> Self:
        X, y = self._to_learn(X, given, reset=first, multi_output=True, y_numeric=True)
        with as_data_error():
            Y = y.reshape(len(y), -1).astype(float)
        if first:
            self._flat, self._names = y.ndim == 1, _target_names(given, y)
        elif Y.shape[1] != len(self._names):
            raise DataError(f"y had {len(self._names)} columns, and now has {Y.shape[1]}")
        return self._learn(X, Y, row_weights(sample_weight, len(Y)), first, partial)

    def _last_layer(self, y: Array, rows: Array) -> tuple[Activation, Scaling]:
        scaling = Scaling.of(y, rows) if self._is_scaled else Scaling.none(y.shape[1])
        return Activation.LINEAR, scaling

    def _targets(self, y: Array) -> Array:
        centre, scale = self._folding.targets
        return ((y - centre) / scale).T.astype(self._training.layers.parameters.values.dtype)

    def _suited(self, start: Start) -> Start:
        return start.for_targets(self._names)

    def _add_outputs(self, builder: Builder, signals: Sequence[str]) -> dict[str, Any]:
        for signal, name in zip(signals, self._names):
            builder.output(signal, name)
        return {}


def _target_names(given: Any, y: Array) -> list[str]:
    if y.ndim == 1:
        return [str(getattr(given, "name", None) or "y")]
    return [str(name) for name in getattr(given, "columns", (f"y{k}" for k in range(y.shape[1])))]
