"""The machine of 1958: sensory units, fixed random association units, and learned responses."""

import math
from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np
from scipy import sparse
from sklearn.utils import check_random_state

from limen.learn.base import Classifier, ParameterError, dense
from limen.learn.perceptron import Perceptron
from limen.learn.scaling import Scaling
from limen.network.builder import Builder
from limen.support.numbers import Array

_BLOCK_CELLS = 1 << 22
_LEAST_SIDE = 8  # of a square that is taken for an image


@final
class Rosenblatt(Classifier):
    """Each association unit has `fan_in` connections, excitatory or inhibitory at random.

    On an image they lie within a square of side `patch`. By default, a square number of features
    from 64 is taken for an image; give `image_shape` as (height, width), or None for no image.
    """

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
        self.n_units, self.fan_in, self.image_shape, self.patch = (
            n_units,
            fan_in,
            image_shape,
            patch,
        )
        self.max_iter, self.random_state = max_iter, random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = self._to_learn(X, y, reset=True)
        labels = self._labels(y, y, True)
        self._wire(X)
        return self._respond(X, labels, self.max_iter)

    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """One pass over these rows. The first batch sets the association units' thresholds."""
        first = self._is_first(classes)
        X, y = self._to_learn(X, y, reset=first)
        labels = self._labels(y, classes, first)
        if first:
            self._wire(X)
        return self._respond(X, labels, 1)

    def _wire(self, X: Any) -> None:
        for name in ("n_units", "fan_in", "patch", "max_iter"):
            self._require(name, least=1)
        chance, features, scaling = check_random_state(self.random_state), X.shape[1], Scaling.of(X)
        size, scale = (self.n_units, self.fan_in), scaling.scale
        if (shape := self._image(features)) is None:
            sources = chance.randint(features, size=size)
        else:
            sides = [min(self.patch, side) for side in shape]
            places = [
                chance.randint(n - k + 1, size=(size[0], 1)) + chance.randint(k, size=size)
                for n, k in zip(shape, sides)
            ]
            sources = np.ravel_multi_index(places, shape)
        weights = chance.choice([-1.0, 1.0], size) / scale[sources]
        starts = np.arange(self.n_units + 1) * self.fan_in
        self.associations_ = sparse.csr_array(
            (weights.ravel(), sources.ravel(), starts), (size[0], features)
        )
        self.associations_.sum_duplicates()
        # Each threshold lies among the unit's sums on the data, a little off so that none ties.
        rows = chance.randint(X.shape[0], size=(2, self.n_units, 1))
        picked = [X[np.broadcast_to(own, size).ravel(), sources.ravel()] for own in rows]
        a, b = ((weights * np.asarray(each).reshape(size)).sum(axis=1) for each in picked)
        self.thresholds_ = (
            a + chance.rand(self.n_units) * (b - a) + chance.uniform(0.01, 0.5, self.n_units)
        )
        self.responses_ = Perceptron(
            form="averaged", margin=self.n_units / 4, random_state=chance.randint(1 << 30)
        )
        self.responses_.classes_ = np.arange(len(self.classes_))
        self.responses_._begin()

    def _image(self, features: int) -> tuple[int, ...] | None:
        if isinstance(self.image_shape, str):
            side = math.isqrt(features)
            return (side, side) if side >= _LEAST_SIDE and side * side == features else None
        if self.image_shape is not None and math.prod(self.image_shape) != features:
            raise ParameterError(f"image_shape {self.image_shape} does not fit {features} features")
        return self.image_shape and tuple(self.image_shape)

    def _respond(self, X: Any, labels: Array, epochs: int) -> Self:
        firing = np.concatenate([*self._firing(X)]).view(np.uint8)
        self.responses_._learn(firing, labels, np.ones(len(labels)), epochs, shuffle=epochs > 1)
        self.n_iter_, self.mistakes_ = self.responses_.n_iter_, self.responses_.mistakes_
        return self

    def _firing(self, X: Any) -> list[Array]:
        step, blocks = max(1, _BLOCK_CELLS // self.n_units), []
        for start in range(0, X.shape[0], step):
            sums = dense(self.associations_ @ X[start : start + step].T)
            blocks.append(np.ascontiguousarray((sums >= self.thresholds_[:, None]).T))
        return blocks

    def _sums(self, X: Any) -> Array:
        weights, biases = self.responses_.coef_.astype(float), self.responses_.intercept_
        return np.concatenate([block @ weights.T + biases for block in self._firing(X)])

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        matrix, units = self.associations_, []
        for unit, threshold in enumerate(self.thresholds_.tolist()):
            own = slice(*matrix.indptr[unit : unit + 2])
            weights = {
                inputs[k]: w
                for k, w in zip(matrix.indices[own].tolist(), matrix.data[own].tolist())
            }
            units.append(builder.threshold(weights, threshold))
        last = self.responses_.coef_.astype(float), self.responses_.intercept_.astype(float)
        return self._add_responses(builder, units, *last)
