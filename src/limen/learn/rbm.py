"""The restricted Boltzmann machine, which learns a distribution and generates from it."""

from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np
from scipy.linalg import get_blas_funcs
from scipy.special import logsumexp, softmax
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from limen.learn.backpropagation import adam
from limen.learn.base import Learner, dense
from limen.network.builder import Builder, fresh_names
from limen.network.network import Network
from limen.network.rows import counting
from limen.support import progress
from limen.support.numbers import Array

_EXACT_CELLS = 1 << 21  # states of the smaller layer, times the units of the larger
_SMALL_VISIBLE, _SMALL_HIDDEN, _HIDDEN = 24, 12, 256
_EXACT_STEPS, _EXACT_ROWS, _EPOCHS, _STEPS = 1500, 1024, 10, 10_000


@final
class RBM(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):  # type: ignore[misc]
    """A small one follows the exact gradient, and a large one persistent contrastive divergence.

    Values are chances of being on. Data outside [0, 1] is scaled into it, and samples back.
    """

    components_: Array
    intercept_hidden_: Array
    _weights: Array

    def __init__(
        self,
        n_components: int | None = None,
        *,
        learning_rate: float = 0.03,
        batch_size: int = 10,
        n_iter: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components, self.learning_rate, self.batch_size = (
            n_components,
            learning_rate,
            batch_size,
        )
        self.n_iter, self.random_state = n_iter, random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        X = self._to_learn(X, reset=True)
        self._begin(X)
        batches = -(-X.shape[0] // (_EXACT_ROWS if self.exact_ else self.batch_size))
        usual = -(-_EXACT_STEPS // batches) if self.exact_ else max(_EPOCHS, _STEPS // batches)
        return self._learn(X, self.n_iter or usual)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """One pass over these rows. The first batch sets the range of values."""
        X = self._to_learn(X, reset=(first := not hasattr(self, "components_")))
        if first:
            self._begin(X)
        return self._learn(X, 1)

    def _begin(self, X: Any) -> None:
        for name, allowed, least in (
            ("n_components", (None,), 1),
            ("n_iter", (None,), 1),
            ("batch_size", (), 1),
            ("learning_rate", (), 1e-30),
        ):
            self._require(name, allowed, least)
        self._low, high = min(float(X.min()), 0), max(float(X.max()), 1)
        self._span, visible = high - self._low, X.shape[1]
        hidden = self._n_features_out = self.n_components or (
            _SMALL_HIDDEN if visible <= _SMALL_VISIBLE else _HIDDEN
        )
        self.exact_ = max(visible, hidden) << min(visible, hidden, 60) <= _EXACT_CELLS
        self._chance = np.random.default_rng(check_random_state(self.random_state).randint(1 << 30))
        # The last row and column are the biases: weights to a unit that is always on.
        kind = np.float64 if self.exact_ else np.float32
        self._weights = self._chance.normal(
            0, 0.3 if self.exact_ else 0.01, (hidden + 1, visible + 1)
        ).astype(kind)
        shares = ((np.ravel(X.mean(axis=0)) - self._low) / self._span).clip(0.001, 0.999)
        self._weights[:, -1], self._weights[-1, :-1] = 0, np.log(shares / (1 - shares))
        self._particles = np.zeros((self.batch_size, hidden + 1), kind)
        self._particles[:, -1] = 1
        self._moments = np.zeros((2, *self._weights.shape)) if self.exact_ else np.zeros(0)
        self.history_: list[float] = []

    def _learn(self, X: Any, epochs: int) -> Self:
        size = _EXACT_ROWS if self.exact_ else self.batch_size
        with progress.task("learning", epochs) as advance:
            for _ in range(epochs):
                order, step = (
                    self._chance.permutation(X.shape[0]),
                    self._exact_step if self.exact_ else self._sampled_step,
                )
                for start in range(0, len(order), size):
                    step(batch := self._visible(X[order[start : start + size]]))
                self.history_.append(float(np.square(self._down(self._up(batch)) - batch).mean()))
                advance(1)
        self.components_ = self._weights[:-1, :-1]
        self.intercept_hidden_, self.intercept_visible_ = (
            self._weights[:-1, -1],
            self._weights[-1, :-1],
        )
        return self

    def _exact_step(self, V: Array) -> None:
        hidden, visible, logs = self._every_state()
        slope = (hidden.T * softmax(logs)) @ visible - self._up(V).T @ V / len(V)
        k = [0.9, 0.1, 0.99, 0.01, self.learning_rate, 1e-8, 1e-25]
        self._weights[:], *self._moments[:] = adam(
            self._weights, slope, self._moments[0], self._moments[1], k
        )

    def _sampled_step(self, V: Array) -> None:
        both = np.concatenate([V, self._drawn(self._down(self._particles))])
        H = self._up(both)
        self._particles = self._drawn(H[len(V) :])
        H[: len(V)] *= self.learning_rate / len(V)
        H[len(V) :] *= -self.learning_rate / len(self._particles)
        W = self._weights.T  # BLAS adds the product in place
        self._weights = get_blas_funcs("gemm", [W])(1, both.T, H.T, 1, W, 0, 1, overwrite_c=True).T

    def _visible(self, X: Any) -> Array:
        V = np.ones((X.shape[0], X.shape[1] + 1), self._weights.dtype)
        V[:, :-1] = (
            dense(X) if (self._low, self._span) == (0, 1) else (dense(X) - self._low) / self._span
        )
        return V

    def _up(self, V: Array) -> Array:
        return _chances((self._weights @ V.T).T)

    def _down(self, H: Array) -> Array:
        return _chances(H @ self._weights)

    def _drawn(self, chances: Array, chance: Any = None) -> Array:
        return ((chance or self._chance).random(chances.shape, np.float32) < chances).astype(
            chances.dtype
        )

    def _every_state(self) -> tuple[Array, Array, Array]:
        """Each state of the smaller layer, with the other's chances, and its unnormalised log."""
        W = (
            self._weights.T
            if (by_visible := len(self._weights) > self._weights.shape[1])
            else self._weights
        )
        own = counting(len(W), 0, 1 << len(W))[1::2].astype(float)
        sums = own @ W
        logs = _logs(sums)
        return (_chances(sums), own, logs) if by_visible else (own, _chances(sums), logs)

    def _given(self, X: Any, **options: Any) -> Array:
        return self._visible(self._to_use(X, **options))

    def transform(self, X: Any) -> Array:
        """Each hidden unit's chance of being on."""
        return self._up(self._given(X))[:, :-1].astype(float)

    def score_samples(self, X: Any) -> Array:
        """Each row's log probability if `exact_`; else that plus one unknown constant."""
        sums = self._given(X).astype(float) @ self._weights.T
        logs = _logs(sums)
        return logs - (logsumexp(self._every_state()[2]) if self.exact_ else 0)

    def sample(self, n_samples: int = 1, steps: int = 200, random_state: Any = None) -> Array:
        """Exact draws if `exact_`; else after so many Gibbs steps from where learning ended."""
        check_is_fitted(self)
        chance = self._chance if random_state is None else np.random.default_rng(random_state)
        if self.exact_:
            _, visible, logs = self._every_state()
            V = self._drawn(visible[chance.choice(len(logs), n_samples, p=softmax(logs))], chance)
        else:
            V = self._drawn(
                self._down(np.resize(self._particles, (n_samples, len(self._weights)))), chance
            )
            for _ in range(steps):
                V = self._drawn(self._down(self._drawn(self._up(V), chance)), chance)
        return V[:, :-1] * self._span + self._low

    def complete(self, X: Any, steps: int = 50) -> Array:
        """The rows with each NaN replaced by the likelier of off and on."""
        V = self._given(X, ensure_all_finite="allow-nan")
        unknown = np.isnan(V)
        V[unknown] = 0.5
        for _ in range(steps):
            V[unknown] = self._down(self._up(V))[unknown]
        filled = (V[:, :-1] >= 0.5) * self._span + self._low
        return np.where(unknown[:, :-1], filled, np.asarray(dense(X)))

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        weights = self.components_ / self._span
        units = builder.layer(
            inputs, weights, self.intercept_hidden_ - self._low * weights.sum(axis=1), "sigmoid"
        )
        for unit, name in zip(units, self.get_feature_names_out()):
            builder.output(unit, name)
        return {}

    def generator(self, features: Sequence[str] | None = None) -> Network:
        """A clocked network that takes a Gibbs step a tick. Its inputs are uniform noise."""
        outputs = self.network_.inputs if features is None else features
        (hidden, visible), builder = self.components_.shape, Builder()
        noise = iter([builder.input(f"noise{k}", real=True) for k in range(hidden + visible)])
        names = fresh_names(outputs)
        H, V = ([next(names) for _ in range(count)] for count in (hidden, visible))
        for units, sources, W in ((H, [(v, 1) for v in V], self._weights), (V, H, self._weights.T)):
            for name, (*weights, bias) in zip(units, W.tolist()):
                chance = builder.unit(
                    dict(zip(sources, weights)), bias, "sigmoid", name=next(names)
                )
                builder.threshold({chance: 1, next(noise): -1}, 0, strict=True, name=name)
        for unit, name in zip(V, outputs):
            plain = (self._low, self._span) == (0, 1)
            builder.output(
                unit if plain else builder.unit({unit: self._span}, self._low, name=next(names)),
                name,
            )
        return builder.build(domain=[(0, 1)] * (hidden + visible))


def _logs(sums: Array) -> Array:
    """Each state's unnormalised log probability, from the sums that it gives the other layer."""
    return sums[:, -1] + np.logaddexp(0, sums[:, :-1]).sum(axis=1)


def _chances(sums: Array) -> Array:
    """By way of tanh, which NumPy has in vector form. The last unit is always on."""
    chances = np.tanh(sums / 2) / 2 + 0.5
    chances[:, -1] = 1
    return chances
