"""Sanger's rule (the generalised Hebbian algorithm). With one output it is Oja's rule."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state

from limen.learn import allowed
from limen.learn.base import Learner
from limen.learn.errors import ParameterError
from limen.learn.rows import dense
from limen.network.builder import Builder
from limen.support import progress
from limen.support.numbers import Array

_STEPS = 700  # that a fit takes at least, by default
_MEMORY = 8  # step t has a share of this over t, so that the first poor guesses fade


def sangers_rule(W: Array, X: Array) -> tuple[Array, Array]:
    """The mean over centred rows of y[j] * (x - sum over k <= j of y[k] * w[k]), and of y[j]²."""
    Y = X @ W.T.astype(X.dtype)
    products = np.tril(Y.T @ Y) / len(X)
    return Y.T @ X / len(X) - products @ W, products.diagonal()


@final
class Sanger(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Learner):  # type: ignore[misc]
    """Finds the principal components in order, from a stream of any length in constant memory.

    Each output's rate is a falling share over its own variance, so no scale can make it diverge.

    Parameters
    ----------
    n_components : int
    batch_size : int
    max_iter : int, optional
        The epochs. By default, enough for 700 steps.
    random_state : int, RandomState or None
        The seed of the first weights, and of the rows' order.

    Attributes
    ----------
    network_ : Network
    components_ : array of shape (n_components, features)
    explained_variance_, mean_ : arrays
    history_ : list of arrays
        The components' variances after each epoch.

    Examples
    --------
    >>> Sanger().fit([[0, 0], [3, 4], [6, 8]]).components_.round(2)
    array([[0.6, 0.8]])
    """

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "n_components": allowed.COUNT,
        "batch_size": allowed.COUNT,
        "max_iter": allowed.COUNT | allowed.NONE,
    }

    def __init__(
        self,
        n_components: int = 1,
        *,
        batch_size: int = 256,
        max_iter: int | None = None,
        random_state: Any = 0,
    ) -> None:
        self.n_components = n_components
        self.batch_size = batch_size
        self.max_iter = max_iter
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
        X, chance = self._to_learn(X, reset=True), check_random_state(self.random_state)
        self._begin(X, chance)
        batches = math.ceil(X.shape[0] / self.batch_size)
        self.n_iter_ = self.max_iter or math.ceil(_STEPS / batches)
        with progress.task("learning", self.n_iter_ * batches) as advance:
            for _ in range(self.n_iter_):
                for rows in np.array_split(chance.permutation(X.shape[0]), batches):
                    self._step(dense(X[rows]))
                    advance(1)
                self.history_.append(self._variances.copy())
        self.n_samples_seen_ = X.shape[0]
        return self._finished(X.dtype)

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Make one pass over these rows, in order.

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
            self._begin(X, check_random_state(self.random_state))
        for start in range(0, X.shape[0], self.batch_size):
            self._step(dense(X[start : start + self.batch_size]).copy())
        self.n_samples_seen_ += X.shape[0]
        self.history_[:] = [self._variances.copy()]
        return self._finished(X.dtype)

    def _begin(self, X: Any, chance: Any) -> None:
        if self.n_components > X.shape[1]:
            raise ParameterError(
                f"n_components={self.n_components} needs more than n_features={X.shape[1]}"
            )
        self._weights = np.linalg.qr(chance.randn(X.shape[1], self.n_components))[0].T
        self._variances, self.mean_ = np.zeros(self.n_components), np.zeros(X.shape[1])
        self._rows = self._steps = self.n_samples_seen_ = 0
        self.history_: list[Array] = []

    def _step(self, X: Array) -> None:
        """X is a copy, and is centred in place."""
        self._rows, self._steps = self._rows + len(X), self._steps + 1
        self.mean_ += (X.mean(axis=0) - self.mean_) * len(X) / self._rows
        X -= self.mean_.astype(X.dtype)
        share, W = min(0.5, _MEMORY * len(X) / self._rows), self._weights
        change, variances = sangers_rule(W, X)
        self._variances += share * (variances - self._variances)
        W += share * change / np.where(self._variances > 0, self._variances, 1)[:, None]
        W /= np.linalg.norm(W, axis=1, keepdims=True)

    def _finished(self, kind: Any) -> Self:
        """The rule leaves its outputs only nearly at right angles."""
        axes = np.linalg.qr(self._weights.T)[0].T
        signs = np.sign(axes[np.arange(len(axes)), abs(axes).argmax(axis=1)])
        self.components_ = (axes * signs[:, None]).astype(kind)
        self.explained_variance_, self._n_features_out = self._variances.copy(), len(axes)
        return self

    def transform(self, X: Any) -> Array:
        """Give each row's components.

        Parameters
        ----------
        X : array_like of shape (rows, features)

        Returns
        -------
        ndarray of shape (rows, n_components)
        """
        X = self._to_use(X)
        return (X @ self.components_.T - self.components_ @ self.mean_).astype(X.dtype)

    def inverse_transform(self, Y: Any) -> Array:
        """Give the rows that these components stand for.

        Parameters
        ----------
        Y : array_like of shape (rows, n_components)

        Returns
        -------
        ndarray of shape (rows, features)
        """
        return np.asarray(Y) @ self.components_ + self.mean_

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        units = builder.layer(inputs, self.components_, -self.components_ @ self.mean_)
        for unit, name in zip(units, self.get_feature_names_out()):
            builder.output(unit, name)
        return {}
