"""What the two MLPs share: their parameters, how those become a run, and the folded weights."""

import math
from abc import abstractmethod
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
from sklearn.utils import check_random_state

from limen.learn import allowed
from limen.learn.backpropagation import Layers, forward
from limen.learn.base import Learner, builder_over
from limen.learn.descent.optimisers import SGD, Adam, Optimiser
from limen.learn.mlp import defaults
from limen.learn.mlp.examples import Examples, Scaler, hold_out
from limen.learn.mlp.folding import Folding
from limen.learn.mlp.starting import Start, start_from
from limen.learn.mlp.training import BLOCK_ROWS, Recipe, Training
from limen.learn.rows import merged
from limen.learn.scaling import Scaling
from limen.network.activations import Activation
from limen.network.builder import Builder
from limen.network.encoding import Encoding
from limen.network.network import Network
from limen.support import limits
from limen.support.numbers import Array

_HIDDEN = {name: Activation(name) for name in ("relu", "tanh", "sigmoid", "linear")}
_HIDDEN |= {"logistic": Activation.SIGMOID, "identity": Activation.LINEAR}  # scikit-learn's names
_NETWORK = allowed.Allowed(lambda value: isinstance(value, Network), "a Network")


class MLP(Learner):
    """Full layers that learn by backpropagation. `MLPClassifier` documents the parameters."""

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "hidden_layer_sizes": allowed.SIZES,
        "activation": allowed.one_of(*_HIDDEN),
        "solver": allowed.one_of("adam", "sgd"),
        "alpha": allowed.FROM_ZERO,
        "l1_alpha": allowed.FROM_ZERO,
        "weight_decay": allowed.FROM_ZERO | allowed.AUTO,
        "batch_size": allowed.COUNT | allowed.AUTO,
        "learning_rate": allowed.one_of("auto", "constant", "linear"),
        "learning_rate_init": allowed.ABOVE_ZERO | allowed.AUTO,
        "momentum": allowed.UP_TO_ONE,
        "nesterovs_momentum": allowed.FLAG,
        "max_iter": allowed.COUNT | allowed.NONE,
        "tol": allowed.FROM_ZERO | allowed.AUTO | allowed.NONE,
        "n_iter_no_change": allowed.COUNT | allowed.AUTO,
        "early_stopping": allowed.FLAG | allowed.AUTO,
        "validation_fraction": allowed.BELOW_ONE,
        "shuffle": allowed.FLAG,
        "scale": allowed.FLAG | allowed.AUTO,
        "init": _NETWORK | allowed.NONE,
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
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.activation = activation
        self.solver = solver
        self.alpha = alpha
        self.l1_alpha = l1_alpha
        self.weight_decay = weight_decay
        self.batch_size = batch_size
        self.learning_rate = learning_rate
        self.learning_rate_init = learning_rate_init
        self.momentum = momentum
        self.nesterovs_momentum = nesterovs_momentum
        self.max_iter = max_iter
        self.tol = tol
        self.n_iter_no_change = n_iter_no_change
        self.early_stopping = early_stopping
        self.validation_fraction = validation_fraction
        self.shuffle = shuffle
        self.scale = scale
        self.random_state = random_state
        self.init = init

    @property
    def networks_(self) -> dict[int, Network]:
        """The network after 0, 1, 2 and then ever more epochs. A large one has only its last."""
        return self.named_networks(self.encoding_)

    def named_networks(self, features: Sequence[str] | Encoding) -> dict[int, Network]:
        """Give `networks_` with other names, as `named` does. @private"""
        encoding, networks = self._encoding_of(features), {}
        for epoch, values in self._training.snapshots.items():
            builder, inputs = builder_over(encoding)
            fields = self._add_layers(builder, inputs, *self._folded(values))
            networks[epoch] = builder.build(encoding=encoding, **fields)
        return networks | {self.n_iter_: self.named(encoding)}

    @abstractmethod
    def _add_outputs(self, builder: Builder, signals: Sequence[str]) -> dict[str, Any]:
        """Name the outputs. Gives the network's typed fields."""

    @abstractmethod
    def _suited(self, start: Start) -> Start:
        """With the outputs that this estimator learns."""

    @abstractmethod
    def _last_layer(self, y: Array, rows: Array) -> tuple[Activation, Scaling]:
        """Its activation, and the scaling of each of its outputs' targets."""

    @abstractmethod
    def _targets(self, y: Array) -> Array:
        """As the loss takes them."""

    def _given(self, name: str, otherwise: Any) -> Any:
        """A parameter, unless it is "auto"."""
        value = getattr(self, name)
        return otherwise if isinstance(value, str) and value == "auto" else value

    def _is_given(self, name: str) -> bool:
        return self._given(name, ...) is not ...

    @property
    def _is_scaled(self) -> bool:
        """Given both the weights and the rate, the steps are those that one works by hand."""
        return self._given("scale", self.init is None or not self._is_given("learning_rate_init"))

    def _table_encoding(self, X: Any) -> Encoding:
        """A network that learned from a table with text or gaps goes on with the same inputs."""
        own = None if self.init is None else self.init.meaning.encoding
        return own if own and not all(own.real_inputs) else super()._table_encoding(X)

    def _learn(self, X: Any, y: Array, weights: Array, first: bool, partial: bool) -> Self:
        if not partial and not self._is_given("batch_size") and len(y) <= defaults.ONE_BATCH_ROWS:
            X, y, weights = merged(X, y, weights)
        order, held = np.flatnonzero(weights), np.zeros(0, int)
        if first:
            self._begin(X, y, order)
        training, examples = self._training, Examples(X, self._targets(y), weights)
        is_regressor = training.layers.last == Activation.LINEAR
        # Least squares goes on to fit the noise, and a classifier's labels suffer far less.
        usually_stops = is_regressor and len(order) >= defaults.VALIDATED_ROWS
        if not partial and self._given("early_stopping", usually_stops):
            classes = None if is_regressor else y
            order, held = hold_out(order, classes, self.validation_fraction, training.chance)
        values = training.layers.parameters.values
        start = values.copy() if self.init is not None and not partial else None
        training.run(examples, order, held, self._recipe(len(order), partial))
        if start is not None and self._is_scaled:
            training.keep_better(start, examples, held if len(held) else order)
        self.loss_curve_, self.loss_ = training.losses, training.losses[-1]
        self.validation_losses_ = training.held_losses
        self.validation_scores_ = training.held_scores or None
        self.best_validation_score_ = max(training.held_scores, default=None)
        self.n_iter_ = len(training.losses)
        self.coefs_, self.intercepts_ = self._folded(values)
        return self

    def _begin(self, X: Any, y: Array, rows: Array) -> None:
        scaling = Scaling.of(X, rows) if self._is_scaled else Scaling.none(X.shape[1])
        last, of_targets = self._last_layer(y, rows)
        self._folding = Folding(scaling, of_targets)
        hidden, sizes = _HIDDEN[self.activation], np.ravel(self.hidden_layer_sizes).tolist()
        start = None if self.init is None else self._start(self.init, X)
        if start is not None:
            hidden, sizes = start.hidden, [len(biases) for _, biases in start.layers[:-1]]
        sizes = [X.shape[1], *sizes, len(of_targets.scale)]
        limits.require(sum(map(math.prod, pairwise(sizes))), limits.CELLS, "weights")
        self._dtype = np.float64 if self._folding.is_far else X.dtype
        # Scaled numbers need no more than float32, which is twice as fast.
        dtype = np.float32 if self._is_scaled and start is None else self._dtype
        chance = check_random_state(self.random_state)
        layers = Layers(sizes, hidden, last, dtype, chance)
        if start is not None:
            layers.parameters.values[:] = self._folding.scaled(start.layers)
        self._is_softened = start is not None and start.net.boolean[X.shape[1] :].any()
        optimiser: Optimiser = Adam(layers.parameters)
        if self.solver == "sgd":
            optimiser = SGD(layers.parameters, self.momentum, self.nesterovs_momentum)
        loss_units = of_targets.scale**2 if last == Activation.LINEAR else np.ones(1)
        scaler = Scaler(scaling, dtype)
        self._training = Training(layers, optimiser, scaler, loss_units, chance)
        self._first_rows = len(rows)

    def _start(self, init: Network, X: Any) -> Start:
        if hasattr(self, "feature_names_in_") or self.encoding_.inputs[0] != "x0":
            return self._suited(start_from(init, X, self.encoding_.inputs))
        start = self._suited(start_from(init, X, None))
        if all(self.encoding_.real_inputs):
            self.encoding_ = self.encoding_.renamed(init.inputs)
        return start

    def _recipe(self, rows: int, partial: bool) -> Recipe:
        size = min(rows, self._given("batch_size", defaults.batch_size(rows)))
        batches = math.ceil(rows / size)
        usual_form = "constant" if self._is_given("learning_rate_init") else "linear"
        scheduled = not partial and self._given("learning_rate", usual_form) == "linear"
        epochs = defaults.epochs(rows, batches, scheduled)
        rate = self._given("learning_rate_init", self._usual_rate(scheduled))
        # A network that was given is worth more than zero, towards which decay would pull it.
        decays = scheduled and self.solver == "adam" and self.init is None
        sum_of_rates = rate / 2 * max(epochs, self.max_iter or 0) * batches
        decay = defaults.shrinking(self._training.layers.sizes, rows) / sum_of_rates
        tol = self._given("tol", defaults.TOL)
        return Recipe(
            epochs=1 if partial else self.max_iter or epochs,
            batch_size=size,
            rate=rate,
            scheduled=scheduled,
            alpha=self.alpha,
            l1_alpha=self.l1_alpha,
            weight_decay=self._given("weight_decay", decay if decays else 0),
            shuffle=self.shuffle,
            tol=-np.inf if tol is None else tol,
            tol_is_scaled=not self._is_given("tol"),
            patience=self._given("n_iter_no_change", defaults.patience(rows, batches, scheduled)),
            cools=scheduled and not self._is_given("n_iter_no_change"),
        )

    def _usual_rate(self, scheduled: bool) -> float:
        if self._is_softened:
            return defaults.SOFTENED_RATE
        if self.solver == "sgd":
            return defaults.SGD_RATE
        if scheduled:
            return defaults.peak_rate(self._training.layers.sizes)
        return defaults.constant_rate(self._first_rows, self._training.layers.sizes[0])

    def _folded(self, values: Array) -> tuple[list[Array], list[Array]]:
        weights, biases = self._folding.raw(self._training.layers.parameters, values)
        return [w.astype(self._dtype) for w in weights], [b.astype(self._dtype) for b in biases]

    def _last_sums(self, X: Any) -> Array:
        hidden, blocks = self._training.layers.hidden, []
        for start in range(0, X.shape[0], BLOCK_ROWS):
            rows = X[start : start + BLOCK_ROWS].astype(self._dtype, copy=False)
            blocks.append(forward(self.coefs_, self.intercepts_, hidden, rows)[1].T)
        return np.concatenate(blocks)

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        return self._add_layers(builder, inputs, self.coefs_, self.intercepts_)

    def _add_layers(
        self, builder: Builder, signals: Sequence[str], weights: list[Array], biases: list[Array]
    ) -> dict[str, Any]:
        layers = self._training.layers
        kinds = [layers.hidden] * (len(weights) - 1) + [layers.last]
        for own_weights, own_biases, kind in zip(weights, biases, kinds):
            signals = builder.layer(signals, own_weights.T, own_biases, kind)
        return self._add_outputs(builder, signals)
