"""A model's weights and biases in one flat array, so that an optimiser moves them all at once."""

import math
from collections.abc import Sequence
from typing import Any, final

import numpy as np

from limen.support.numbers import Array

Shape = tuple[int, ...]


@final
class Parameters:
    """Weights and biases, all zero at first, and room for the gradient of each.

    The weights come first in `values`, since penalties and decay leave the biases alone.

    Examples
    --------
    >>> parameters = Parameters([(2, 3)], [(3,)], float)
    >>> parameters.biases[0][:] = 1
    >>> parameters.values
    array([0., 0., 0., 0., 0., 0., 1., 1., 1.])
    """

    def __init__(self, weights: Sequence[Shape], biases: Sequence[Shape], dtype: Any) -> None:
        self._shapes = list(weights), list(biases)
        self.n_weights = sum(map(math.prod, weights))
        self.values = np.zeros(self.n_weights + sum(map(math.prod, biases)), dtype)
        self.gradient = np.zeros_like(self.values)
        self.weights, self.biases = self.split(self.values)
        self.weight_gradients, self.bias_gradients = self.split(self.gradient)

    def split(self, flat: Array) -> tuple[list[Array], list[Array]]:
        """Views of the weights and of the biases in an array that is laid out as `values`."""
        weights, biases = self._shapes
        views, start = [], 0
        for shape in weights + biases:
            views.append(flat[start : start + math.prod(shape)].reshape(shape))
            start += math.prod(shape)
        return views[: len(weights)], views[len(weights) :]

    def clip_gradient(self, longest: float) -> None:
        """Shorten the whole gradient to this Euclidean length, if it is longer."""
        length = math.sqrt(self.gradient @ self.gradient)
        if length > longest:
            self.gradient *= longest / length

    def __reduce__(self) -> tuple[Any, ...]:
        # A copy of a view is no view, so a copy is made afresh and then filled.
        return Parameters, (*self._shapes, self.values.dtype), self.values

    def __setstate__(self, values: Array) -> None:
        self.values[:] = values
