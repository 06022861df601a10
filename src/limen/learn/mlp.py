"""The multi-layer perceptron, taught by backpropagation."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np
from scipy import sparse
from sklearn.base import RegressorMixin
from sklearn.utils import check_random_state

from limen.learn.backpropagation import Layers, gather_scaled
from limen.learn.base import Classifier, DataError, Learner, ParameterError, dense
from limen.learn.scaling import Scaling
from limen.learn.starting import Start, start_from
from limen.network.activations import Activation, activate
from limen.network.builder import Builder
from limen.network.network import Network
from limen.support import progress
from limen.support.jit import compiled
from limen.support.numbers import Array

_HIDDEN = {name: Activation(name) for name in ("relu", "tanh", "sigmoid")}
_HIDDEN["logistic"] = Activation.SIGMOID
# An epoch of a small table is few steps, so its limits are counted in steps too.
_EPOCHS, _STEPS, _PATIENT_STEPS, _SMALL_ROWS = 200, 3000, 100, 1000
_VALIDATED_ROWS = 100
_BLOCK_ROWS = 4096
_SOFTENED_RATE = 0.03  # steps made smooth have large weights
_FARTHEST = 30  # scales from 0, past which float32 loses digits in folding the centre in


class _MLP(Learner):
    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] | int = (256,),
        activation: str = "relu",
        *,
        solver: str = "adam",
        alpha: float = 1e-4,
        batch_size: int | str = "auto",
        learning_rate_init: float | str = "auto",
        momentum: float = 0.9,
        max_iter: int | None = None,
        tol: float = 1e-4,
        n_iter_no_change: int = 10,
        early_stopping: bool | str = "auto",
        validation_fraction: float = 0.1,
        shuffle: bool = True,
        random_state: Any = 0,
        init: Network | None = None,
    ) -> None:
        self.hidden_layer_sizes, self.activation, self.solver = (
            hidden_layer_sizes,
            activation,
            solver,
        )
        self.alpha, self.batch_size, self.learning_rate_init = alpha, batch_size, learning_rate_init
        self.momentum, self.max_iter, self.tol = momentum, max_iter, tol
        self.n_iter_no_change, self.early_stopping = n_iter_no_change, early_stopping
        self.validation_fraction, self.shuffle = validation_fraction, shuffle
        self.random_state, self.init = random_state, init

    @abstractmethod
    def _last_layer(self, weights: Array, biases: Array) -> tuple[Array, Array]:
        """As the network has it."""

    @abstractmethod
    def _suited(self, start: Start) -> Start:
        """With the last layer as learning has it."""

    def _usual_names(self) -> Sequence[str]:
        return super()._usual_names() if self.init is None else self.init.inputs

    def _begin(self, X: Any, outputs: int, last: Activation, rows: int) -> None:
        self._require("activation", list(_HIDDEN))
        self._require("solver", ("adam", "sgd"))
        self._require("batch_size", ("auto",), 1)
        self._require("learning_rate_init", ("auto",), 1e-30)
        self._require("max_iter", (None,), 1)
        for name in ("alpha", "tol", "momentum", "validation_fraction", "n_iter_no_change"):
            self._require(name, least=0)
        hidden = np.atleast_1d(self.hidden_layer_sizes).tolist()
        if not all(isinstance(size, int) and size > 0 for size in hidden):
            raise ParameterError(f"hidden_layer_sizes takes whole numbers from 1, not {hidden}")
        self._scaling, self._chance = Scaling.of(X), check_random_state(self.random_state)
        kind = X.dtype if self._scaling.offset < _FARTHEST else float
        activation, start = _HIDDEN[self.activation], None
        if self.init is not None:
            start = self._suited(start_from(self.init, X, getattr(self, "feature_names_in_", None)))
            activation, hidden = start.hidden, [len(biases) for _, biases in start.layers[:-1]]
        self._layers = Layers([X.shape[1], *hidden, outputs], activation, last, kind, self._chance)
        self._affine = np.array([self._scaling.centre, 1 / self._scaling.scale], kind)
        usual = 0.01 if self.solver == "sgd" or (rows < _SMALL_ROWS and X.shape[1] < 100) else 0.001
        if start is not None:
            self._unfold(start.layers)
            usual = _SOFTENED_RATE if start.net.boolean[X.shape[1] :].any() else usual
        self._rate = usual if isinstance(self.learning_rate_init, str) else self.learning_rate_init
        self.loss_curve_: list[float] = []
        self.validation_losses_: list[float] = []

    def _train(self, X: Any, Y: Array, partial: bool) -> Self:
        layers, order = self._layers, np.arange(X.shape[0])
        Y, held = Y.astype(layers.weights.dtype, copy=False), order[:0]
        # Least squares goes on to fit the noise, and a classifier's labels suffer far less.
        usual = layers.last == Activation.LINEAR and len(order) >= _VALIDATED_ROWS
        if (usual if self.early_stopping == "auto" else self.early_stopping) and not partial:
            held, order = np.split(
                self._chance.permutation(order),
                [max(1, round(self.validation_fraction * len(order)))],
            )
            if not len(order):
                raise DataError("early stopping leaves no row to learn from")
        size = min(len(order), 64 if isinstance(self.batch_size, str) else self.batch_size)
        batches = -(-len(order) // size)
        epochs = 1 if partial else self.max_iter or max(_EPOCHS, _STEPS // batches)
        best, kept, idle = np.inf, None, 0
        built = None if self.init is None or partial else layers.weights.copy()
        with (
            progress.task("learning", epochs * batches) as advance,
            np.errstate(over="ignore", invalid="ignore"),
        ):
            for _ in range(epochs):
                if self.shuffle:
                    self._chance.shuffle(order)
                loss = 0.0
                for start in range(0, len(order), size):
                    rows = order[start : start + size]
                    loss += layers.loss(self._scaled(X, rows), Y[rows], learn=True) / len(order)
                    if self.solver == "adam":
                        layers.adam(self._rate, self.alpha / len(rows))
                    else:
                        layers.descend(self._rate, self.alpha / len(rows), self.momentum)
                    advance(1)
                if not np.isfinite(loss):
                    raise ParameterError("learning diverged; try a smaller learning_rate_init")
                self.loss_curve_.append(loss)
                if len(held):
                    loss = self._mean_loss(X, Y, held)
                    self.validation_losses_.append(loss)
                    kept = layers.weights.copy() if loss < best else kept
                idle, best = 0 if loss < best - self.tol else idle + 1, min(best, loss)
                if idle > max(self.n_iter_no_change, _PATIENT_STEPS // batches):
                    break
        if kept is not None:
            layers.weights[:] = kept
        if built is not None:  # a start that learning did not improve on is kept
            judged = held if len(held) else order
            learned, loss = layers.weights.copy(), self._mean_loss(X, Y, judged)
            layers.weights[:] = built
            if loss < self._mean_loss(X, Y, judged):
                layers.weights[:] = learned
        self.n_iter_, self.loss_ = len(self.loss_curve_), self.loss_curve_[-1]
        self._fold()
        return self

    def _scaled(self, X: Any, rows: Array) -> Array:
        centre, gain = self._affine
        if self._layers.is_large and not sparse.issparse(X):
            batch = np.empty((len(rows), len(centre)), centre.dtype)
            compiled(gather_scaled)(X, rows, centre, gain, batch)
            return batch
        given = dense(X[rows])
        return ((given - centre) * gain).astype(centre.dtype, copy=False)

    def _unfold(self, layers: Sequence[tuple[Array, Array]]) -> None:
        """Start from weights that take raw features."""
        (first, biases), (centre, scale) = layers[0], self._scaling
        scaled = first * scale[:, None], biases + centre @ first
        for own, given in zip(self._layers.parts(), [scaled, *layers[1:]]):
            own[0][:], own[1][:] = given

    def _mean_loss(self, X: Any, Y: Array, rows: Array) -> float:
        blocks = (rows[start : start + _BLOCK_ROWS] for start in range(0, len(rows), _BLOCK_ROWS))
        return sum(self._layers.loss(self._scaled(X, own), Y[own]) for own in blocks) / len(rows)

    def _fold(self) -> None:
        """Weights that take raw features."""
        parts = [(w.astype(float), b.astype(float)) for w, b in self._layers.parts()]
        first = parts[0][0] / self._scaling.scale[:, None]
        parts[0] = first, parts[0][1] - self._scaling.centre @ first
        parts[-1] = self._last_layer(*parts[-1])
        self.coefs_, self.intercepts_ = (
            [x.astype(self._layers.weights.dtype) for x in own] for own in zip(*parts)
        )

    def _sums(self, X: Any) -> Array:
        blocks = []
        for start in range(0, X.shape[0], _BLOCK_ROWS):
            sums = (
                X[start : start + _BLOCK_ROWS].astype(self.coefs_[0].dtype, copy=False)
                @ self.coefs_[0]
                + self.intercepts_[0]
            )
            for weights, biases in zip(self.coefs_[1:], self.intercepts_[1:]):
                sums = activate(self._layers.hidden, sums) @ weights + biases
            blocks.append(sums)
        return np.concatenate(blocks)

    def _add_layers(self, builder: Builder, signals: Sequence[str]) -> Sequence[str]:
        kinds = [self._layers.hidden] * (len(self.coefs_) - 1) + [self._layers.last]
        for weights, biases, kind in zip(self.coefs_, self.intercepts_, kinds):
            signals = builder.layer(signals, np.ascontiguousarray(weights.T), biases, kind)
        return signals


@final
class MLPClassifier(_MLP, Classifier):
    """Its outputs are posterior probabilities: a sigmoid for two classes, and else a softmax.

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> MLPClassifier().fit(X, [0, 1, 1, 0]).network_.predict(X).tolist()
    [0, 1, 1, 0]
    """

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y, None, True, False)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One pass over these rows. The first batch sets the features' scales."""
        return self._fit(X, y, classes, self._is_first(classes), True)

    def _fit(self, X: Any, y: Any, classes: Any, first: bool, partial: bool) -> Self:
        X, y = self._to_learn(X, y, reset=first)
        labels, outputs = self._labels(y, classes if partial else y, first), self._n_outputs
        if first:
            self._begin(
                X, outputs, Activation.SIGMOID if outputs == 1 else Activation.SOFTMAX, len(y)
            )
        return self._train(X, labels[:, None] == np.arange(len(self.classes_))[-outputs:], partial)

    def predict_proba(self, X: Any) -> Array:
        sums = self.decision_function(X).astype(float)
        both = sums if sums.ndim > 1 else np.column_stack([np.zeros_like(sums), sums])
        return activate(Activation.SOFTMAX, both.T).T

    def _last_layer(self, weights: Array, biases: Array) -> tuple[Array, Array]:
        return weights, biases

    def _suited(self, start: Start) -> Start:
        return start.for_classes(self.classes_.tolist())

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        return self._add_outputs(builder, self._add_layers(builder, inputs))


@final
class MLPRegressor(RegressorMixin, _MLP):  # type: ignore[misc]
    """Least squares, for one output or several. Targets are scaled as the features are."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        return tags

    def fit(self, X: Any, y: Any) -> Self:
        return self._fit(X, y, True, False)

    def partial_fit(self, X: Any, y: Any) -> Self:
        """One pass over these rows. The first batch sets the scales."""
        return self._fit(X, y, not hasattr(self, "coefs_"), True)

    def _fit(self, X: Any, given: Any, first: bool, partial: bool) -> Self:
        X, y = self._to_learn(X, given, reset=first, multi_output=True, y_numeric=True)
        Y = y.reshape(len(y), -1).astype(float)
        if first:
            self._targets, self._flat = Scaling.of(Y), y.ndim == 1
            usual = (
                [getattr(given, "name", None) or "y"]
                if self._flat
                else [f"y{k}" for k in range(Y.shape[1])]
            )
            self._names = [str(name) for name in getattr(given, "columns", usual)]
            self._begin(X, Y.shape[1], Activation.LINEAR, len(y))
        elif Y.shape[1] != len(self._names):
            raise DataError(f"y had {len(self._names)} columns, and now has {Y.shape[1]}")
        return self._train(X, (Y - self._targets.centre) / self._targets.scale, partial)

    def predict(self, X: Any) -> Array:
        values = self._sums(self._to_use(X))
        return values[:, 0] if self._flat else values

    def _last_layer(self, weights: Array, biases: Array) -> tuple[Array, Array]:
        return weights * self._targets.scale, biases * self._targets.scale + self._targets.centre

    def _suited(self, start: Start) -> Start:
        return start.for_targets(self._names, self._targets)

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        for signal, name in zip(self._add_layers(builder, inputs), self._names):
            builder.output(signal, name)
        return {}
