"""Rosenblatt's machine of 1958: sensory units, random association units, learned responses."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from limen.learn import allowed
from limen.learn.classifier import Classifier
from limen.learn.fast_perceptron.run import FastRun, PerceptronSettings
from limen.learn.rows import dense, picture_shape
from limen.learn.scaling import Scaling
from limen.network.builder import Builder
from limen.support.numbers import Array

_BLOCK_CELLS = 1 << 22
_MARGIN_A_UNIT = 0.25
_OFF_THE_DATA = 0.01, 0.5  # how far a threshold is moved, so that no row ties with it


def associate(X: Any, weights: Any, thresholds: Array) -> Iterator[Array]:
    """Which association units fire, for each block of rows. The perceptron's rule reads these."""
    size = max(1, _BLOCK_CELLS // len(thresholds))
    for start in range(0, X.shape[0], size):
        sums = dense(weights @ X[start : start + size].T)
        yield np.ascontiguousarray((sums >= thresholds[:, None]).T)


@final
class Rosenblatt(Classifier):
    """Association units that are wired at random and never change, and responses that learn.

    Parameters
    ----------
    n_units : int
        The number of association units.
    fan_in : int
        The connections of each, which excite or inhibit at random.
    image_shape : (height, width), (height, width, channels), "auto" or None
        Whether the features are an image. By default, a square number of them from 64 is one.
    patch : int
        On an image, a unit's connections lie within a square of this side.
    max_iter : int
        The most epochs of the averaged perceptron's rule.
    random_state : int, RandomState or None
        The seed of the wiring, and of the rows' order.

    Attributes
    ----------
    network_ : Network
    associations_, thresholds_ : sparse array of shape (n_units, features), and array
    mistakes_ : list of int
        The number in each epoch.

    Examples
    --------
    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> Rosenblatt(100).fit(X, [0, 1, 1, 0]).predict(X).tolist()
    [0, 1, 1, 0]
    """

    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        **dict.fromkeys(("n_units", "fan_in", "patch", "max_iter"), allowed.COUNT),
        "image_shape": allowed.SHAPE | allowed.AUTO | allowed.NONE,
    }

    def __init__(
        self,
        n_units: int = 4000,
        *,
        fan_in: int = 10,
        image_shape: Any = "auto",
        patch: int = 7,
        max_iter: int = 20,
        random_state: Any = 0,
    ) -> None:
        self.n_units = n_units
        self.fan_in = fan_in
        self.image_shape = image_shape
        self.patch = patch
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        """Wire the association units, and learn the responses.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : array_like of shape (rows,)
            The class of each row.

        Returns
        -------
        self
        """
        return self._learn(X, y, None, first=True, epochs=self.max_iter)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Make one pass over these rows. The first batch sets the association units' thresholds.

        Parameters
        ----------
        X : array_like of shape (rows, features)
        y : array_like of shape (rows,)
            The class of each row.
        classes : array_like, optional
            All that will ever come. The first call needs them.

        Returns
        -------
        self
        """
        return self._learn(X, y, classes, self._is_first_batch(classes), epochs=1)

    def _learn(self, X: Any, y: Any, classes: Any, first: bool, epochs: int) -> Self:
        X, y = self._to_learn(X, y, reset=first)
        labels = self._labels(y, y if first and classes is None else classes, first)
        chance = check_random_state(self.random_state)
        if first:
            self._wire(X, chance)
        firing = np.concatenate([*self._firing(X)]).view(np.uint8)
        if first:
            weights = np.zeros((self._n_outputs, self.n_units))
            self._responses = FastRun(firing, weights, np.zeros(self._n_outputs), chance)
        settings = PerceptronSettings(epochs, "averaged", margin=_MARGIN_A_UNIT * self.n_units)
        self._responses.learn(firing, labels, np.ones(len(labels)), settings)
        self.mistakes_ = self._responses.mistakes
        self.n_iter_ = len(self.mistakes_)
        return self

    def _wire(self, X: Any, chance: np.random.RandomState) -> None:
        sources = self._sources(X.shape[1], chance)
        weights = chance.choice([-1.0, 1.0], sources.shape) / Scaling.of(X).scale[sources]
        starts = np.arange(self.n_units + 1) * self.fan_in
        self.associations_ = sparse.csr_array(
            (weights.flatten(), sources.flatten(), starts), (self.n_units, X.shape[1])
        )
        self.associations_.sum_duplicates()

        def sums_on_random_rows() -> Array:
            rows = np.repeat(chance.randint(X.shape[0], size=self.n_units), self.fan_in)
            values = np.asarray(X[rows, sources.ravel()]).reshape(sources.shape)
            return (weights * values).sum(axis=1)

        # Each threshold lies between the unit's sums on two rows.
        one, other = sums_on_random_rows(), sums_on_random_rows()
        between = one + chance.rand(self.n_units) * (other - one)
        self.thresholds_ = between + chance.uniform(*_OFF_THE_DATA, self.n_units)

    def _sources(self, features: int, chance: np.random.RandomState) -> Array:
        """(n_units, fan_in) of features: any, or on an image those of one patch for each unit."""
        size = self.n_units, self.fan_in
        if (shape := picture_shape(self.image_shape, features)) is None:
            return chance.randint(features, size=size)
        places = []
        for length in shape:
            side = min(self.patch, length)
            corners = chance.randint(length - side + 1, size=(self.n_units, 1))
            places.append(corners + chance.randint(side, size=size))
        return np.ravel_multi_index(places, shape)

    def _firing(self, X: Any) -> Iterator[Array]:
        return associate(X, self.associations_, self.thresholds_)

    def _last_layer(self) -> tuple[Array, Array]:
        return self._responses.weights.astype(float), self._responses.biases.astype(float)

    def _sums(self, X: Any) -> Array:
        weights, biases = self._last_layer()
        return np.concatenate([block @ weights.T + biases for block in self._firing(X)])

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        matrix, units = self.associations_, []
        for unit, threshold in enumerate(self.thresholds_.tolist()):
            own = slice(*matrix.indptr[unit : unit + 2])
            sources = [inputs[feature] for feature in matrix.indices[own]]
            weights = dict(zip(sources, matrix.data[own].tolist()))
            units.append(builder.threshold(weights, threshold))
        return self._add_responses(builder, units, *self._last_layer())
