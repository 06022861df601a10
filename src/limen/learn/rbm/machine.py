"""The restricted Boltzmann machine as an estimator. Its rule is in `rule.py`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from scipy.special import logsumexp, softmax
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, check_is_fitted

from limen.learn import allowed
from limen.learn.base import Learner
from limen.learn.descent.optimisers import Adam
from limen.learn.descent.parameters import Parameters
from limen.learn.errors import DataError, as_data_error
from limen.learn.rbm.gibbs import gibbs_network
from limen.learn.rbm.rule import (
    down,
    drawn,
    every_state,
    exact_gradient,
    log_weight,
    persistent_step,
    up,
)
from limen.learn.rows import dense
from limen.network.builder import Builder
from limen.network.encoding import Encoding
from limen.network.network import Network
from limen.support import progress
from limen.support.numbers import Array

_EXACT_CELLS = 1 << 21  # states of the smaller layer, times the units of the larger
_SMALL_VISIBLE, _SMALL_HIDDEN, _HIDDEN = 24, 12, 256
_EXACT_STEPS, _EXACT_ROWS, _EPOCHS, _STEPS = 1500, 1024, 10, 10_000
_EXACT_STARTS, _CHAIN_STARTS = 4096, 256
_FEWEST_PIXELS, _LEAST_AT_ENDS = 16, 1 / 3  # of grey pictures that can stand for chances


@final
class RBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):  # type: ignore[misc]
    """A small one follows the exact gradient, and a large one persistent contrastive divergence.

    Values are chances of being on. Data outside [0, 1] is scaled into it, and samples back. Any
    data gives features, but only bits or grey pictures can be sampled: see `Generator`.

    Parameters
    ----------
    n_components : int, optional
        The hidden units. By default 12 for up to 24 features, and else 256.
    learning_rate : float
    batch_size : int
        For a large machine, and the number of its chains.
    n_iter : int, optional
        The epochs. By default a small table gets many.
    random_state : int, RandomState or None

    Attributes
    ----------
    network_ : Network
        Gives each hidden unit's chance of being on.
    components_, intercept_hidden_, intercept_visible_ : arrays
    exact_ : bool
        Whether it is small enough for all states of one layer to be listed.
    history_ : list of float
        The squared error of rebuilding each epoch's last batch.

    Examples
    --------
    >>> RBM(2).fit([[0, 0, 1], [1, 1, 0]]).complete([[1, np.nan, np.nan]]).tolist()
    [[1.0, 1.0, 0.0]]
    """

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "n_components": allowed.COUNT | allowed.NONE,
        "learning_rate": allowed.ABOVE_ZERO,
        "batch_size": allowed.COUNT,
        "n_iter": allowed.COUNT | allowed.NONE,
    }

    def __init__(
        self,
        n_components: int | None = None,
        *,
        learning_rate: float = 0.03,
        batch_size: int = 10,
        n_iter: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.learning_rate = learning_rate
        self.batch_size = batch_size
        self.n_iter = n_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Learn from the start.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : ignored

        Returns
        -------
        self
        """
        X = self._to_learn(X, reset=True)
        self._begin(X)
        batches = math.ceil(X.shape[0] / self._batch_rows)
        usual = (
            math.ceil(_EXACT_STEPS / batches) if self.exact_ else max(_EPOCHS, _STEPS // batches)
        )
        return self._learn(X, self.n_iter or usual)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Make one pass over these rows. The first batch sets the range of values.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : ignored

        Returns
        -------
        self
        """
        first = not hasattr(self, "components_")
        X = self._to_learn(X, reset=first)
        if first:
            self._begin(X)
        return self._learn(X, 1)

    def _begin(self, X: Any) -> None:
        self._chance = np.random.default_rng(check_random_state(self.random_state).randint(1 << 30))
        self._off, self._on = min(float(X.min()), 0), max(float(X.max()), 1)
        visible = X.shape[1]
        hidden = self.n_components or (_SMALL_HIDDEN if visible <= _SMALL_VISIBLE else _HIDDEN)
        self._n_features_out = hidden
        self.exact_ = max(visible, hidden) * 2 ** min(visible, hidden) <= _EXACT_CELLS
        self._batch_rows = _EXACT_ROWS if self.exact_ else self.batch_size
        dtype, spread = (np.float64, 0.3) if self.exact_ else (np.float32, 0.01)
        self._parameters = Parameters([(hidden + 1, visible + 1)], [], dtype)
        self._adam = Adam(self._parameters, beta_2=0.99)
        shares = self._as_chances(np.ravel(X.mean(axis=0))).clip(0.001, 0.999)
        self._weights[:-1, :-1] = self._chance.normal(0, spread, (hidden, visible))
        self._weights[-1, :-1] = np.log(shares / (1 - shares))
        self._particles = np.zeros((self.batch_size, hidden + 1), dtype)
        self._particles[:, -1] = 1
        some = X[self._chance.permutation(X.shape[0])[:_EXACT_ROWS]]
        self._can_sample = _are_like_bits(self._as_chances(dense(some)))
        self._starts = np.zeros((0, hidden + 1), dtype)
        self.history_: list[float] = []

    @property
    def _weights(self) -> Array:
        return self._parameters.weights[0]

    def _learn(self, X: Any, epochs: int) -> Self:
        W = self._weights
        with progress.task("learning", epochs) as advance:
            for _ in range(epochs):
                order = self._chance.permutation(X.shape[0])
                for start in range(0, len(order), self._batch_rows):
                    batch = self._visible(X[order[start : start + self._batch_rows]])
                    self._step(batch)
                self.history_.append(float(np.square(down(W, up(W, batch)) - batch).mean()))
                advance(1)
        newest = drawn(up(W, self._visible(X[order[:_CHAIN_STARTS]])), self._chance)
        self._starts = np.vstack([newest, self._starts])[:_CHAIN_STARTS]
        self.components_ = self._weights[:-1, :-1]
        self.intercept_hidden_ = self._weights[:-1, -1]
        self.intercept_visible_ = self._weights[-1, :-1]
        return self

    def _step(self, V: Array) -> None:
        if self.exact_:
            self._parameters.weight_gradients[0][:] = exact_gradient(self._weights, V)
            self._adam.step(self.learning_rate)
        else:
            self._particles = persistent_step(
                self._weights, V, self._particles, self.learning_rate, self._chance
            )

    def _as_chances(self, X: Array) -> Array:
        return X if (self._off, self._on) == (0, 1) else (X - self._off) / (self._on - self._off)

    def _as_values(self, V: Array) -> Array:
        return V[:, :-1] * (self._on - self._off) + self._off

    def _visible(self, X: Any) -> Array:
        V = np.ones((X.shape[0], X.shape[1] + 1), self._weights.dtype)
        V[:, :-1] = self._as_chances(dense(X))
        return V

    def transform(self, X: Any) -> Array:
        """Give each hidden unit's chance of being on, for each row.

        Parameters
        ----------
        X : array_like of shape (rows, features)

        Returns
        -------
        ndarray of shape (rows, n_components)
        """
        X = self._to_use(X)
        return up(self._weights, self._visible(X))[:, :-1].astype(float)

    def score_samples(self, X: Any) -> Array:
        """Give each row's log probability if `exact_`; else that plus one unknown constant.

        Parameters
        ----------
        X : array_like of shape (rows, features)

        Returns
        -------
        ndarray of shape (rows,)
        """
        X = self._to_use(X)
        logs = log_weight(self._visible(X).astype(float) @ self._weights.T)
        return logs - (logsumexp(every_state(self._weights)[2]) if self.exact_ else 0)

    def sample(self, n_samples: int = 1, steps: int = 200, random_state: Any = None) -> Array:
        """Draw new rows: exactly if `exact_`, and else by Gibbs steps from learned rows.

        Parameters
        ----------
        n_samples : int, default 1
        steps : int, default 200
            The Gibbs steps for each row, unless `exact_`.
        random_state : int or numpy Generator, optional
            By default the machine goes on with its own random numbers.

        Returns
        -------
        ndarray of shape (n_samples, features)

        Raises
        ------
        InputError
            If the data was neither bits nor grey pictures.
        """
        self._require_bits()
        chance = self._chance if random_state is None else np.random.default_rng(random_state)
        return self._as_values(self._states(chance.random(n_samples), steps, chance))

    def _states(self, uniform: Array, steps: int, chance: np.random.Generator) -> Array:
        """A visible state for each uniform number."""
        W = self._weights
        if self.exact_:
            _, visible, logs = every_state(self._weights)
            return drawn(visible[softmax(logs).cumsum()[:-1].searchsorted(uniform)], chance)
        V = drawn(down(W, self._starts[(uniform * len(self._starts)).astype(int)]), chance)
        for _ in range(steps):
            V = drawn(down(W, drawn(up(W, V), chance)), chance)
        return V

    def complete(self, X: Any, steps: int = 50) -> Array:
        """Give the rows with each NaN replaced by the likelier of off and on.

        Parameters
        ----------
        X : array_like of shape (rows, features)
            With NaN for each unknown value.
        steps : int, default 50
            The passes up to the hidden units and down again.

        Returns
        -------
        ndarray of shape (rows, features)
        """
        self._require_bits()
        with as_data_error():
            X = check_array(dense(X), ensure_all_finite="allow-nan")
        if X.shape[1] != len(self.intercept_visible_):
            raise DataError(f"rows need {len(self.intercept_visible_)} values, not {X.shape[1]}")
        W, V = self._weights, self._visible(X)
        unknown = np.isnan(V)
        V[unknown] = 0.5
        for _ in range(steps):
            V[unknown] = down(W, up(W, V))[unknown]
        return np.where(np.isnan(X), self._as_values(V >= 0.5), X)

    def generator(self, features: Sequence[str] | Encoding | None = None) -> Network:
        """Give a network from uniform noise to samples, which takes a Gibbs step a tick.

        Parameters
        ----------
        features : sequence of str or Encoding, optional
            The names of its outputs, as in `named`.

        Returns
        -------
        Network

        Raises
        ------
        InputError
            If the data was neither bits nor grey pictures.
        """
        self._require_bits()
        encoding = self._encoding_of(self.encoding_ if features is None else features)
        count = _EXACT_STARTS if self.exact_ else _CHAIN_STARTS
        starts = self._states((np.arange(count) + 0.5) / count, 0, np.random.default_rng(0))
        return gibbs_network(self._weights, starts[:, :-1], encoding, self._off, self._on)

    def _require_bits(self) -> None:
        check_is_fitted(self)
        if not self._can_sample:
            raise DataError(
                f"an RBM's units are on or off, so each sampled value would be {self._off:g} or "
                f"{self._on:g}; for other numbers use the rule generator (limen.learn.Generator)"
            )

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        weights = self.components_ / (self._on - self._off)
        biases = self.intercept_hidden_ - self._off * weights.sum(axis=1)
        units = builder.layer(inputs, weights, biases, "sigmoid")
        for unit, name in zip(units, self.get_feature_names_out()):
            builder.output(unit, name)
        return {}


def _are_like_bits(chances: Array) -> bool:
    """Whether they are bits, or pictures with much black or white whose pixels span the range."""
    at_ends = (chances == 0) | (chances == 1)
    if at_ends.all():
        return True
    return bool(
        chances.shape[1] >= _FEWEST_PIXELS
        and at_ends.mean() >= _LEAST_AT_ENDS
        and np.mean(np.ptp(chances, axis=0) > 0.9) > _LEAST_AT_ENDS
    )
