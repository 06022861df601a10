"""Between weights over scaled features and targets, and those over raw ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.learn.descent.parameters import Parameters
from limen.learn.scaling import Scaling
from limen.support.numbers import Array


class Folding(NamedTuple):
    """The scalings, which the first and the last layer take in."""

    features: Scaling
    targets: Scaling

    @property
    def is_far(self) -> bool:
        return self.features.is_far or self.targets.is_far

    def raw(self, parameters: Parameters, values: Array) -> tuple[list[Array], list[Array]]:
        """Each layer's weights and biases in float64, from values laid out as the parameters."""
        weights, biases = parameters.split(values.astype(float))
        weights[0] /= self.features.scale[:, None]
        biases[0] -= self.features.centre @ weights[0]
        weights[-1] *= self.targets.scale
        biases[-1] = biases[-1] * self.targets.scale + self.targets.centre
        return weights, biases

    def scaled(self, layers: Sequence[tuple[Array, Array]]) -> Array:
        """The inverse: the parameters' values, from each layer's raw weights and biases."""
        weights, biases = map(list, zip(*layers))
        biases[0] = biases[0] + self.features.centre @ weights[0]
        weights[0] = weights[0] * self.features.scale[:, None]
        weights[-1] = weights[-1] / self.targets.scale
        biases[-1] = (biases[-1] - self.targets.centre) / self.targets.scale
        return np.concatenate(weights + biases, axis=None)
