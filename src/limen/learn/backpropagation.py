"""Backpropagation through full layers: the chain rule, from the last layer back to the first."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, final

import numpy as np

from limen.learn.descent.losses import LOSSES, flush
from limen.learn.descent.parameters import Parameters
from limen.network.activations import Activation, activate
from limen.support.numbers import Array

_SIGMOID_GAIN = 3  # a sigmoid is far less steep than the others, so its first weights are larger


def backpropagate(
    parameters: Parameters, hidden: Activation, values: Sequence[Array], deltas: Array
) -> None:
    """Fill in the gradient. `values` are what each layer read, and `deltas` the last layer's."""
    every_row = np.ones(len(deltas), deltas.dtype)
    for layer in reversed(range(len(values))):
        np.matmul(values[layer].T, deltas, out=parameters.weight_gradients[layer])
        np.matmul(every_row, deltas, out=parameters.bias_gradients[layer])
        if layer > 0:
            by_values = np.matmul(deltas, parameters.weights[layer].T, order="C")
            deltas = hidden.record.backward(values[layer], by_values)


def forward(
    weights: Sequence[Array], biases: Sequence[Array], hidden: Activation, X: Array
) -> tuple[list[Array], Array]:
    """What each layer reads, (rows, sources), and the last layer's sums, (outputs, rows)."""
    values = [X]
    for own_weights, own_biases in zip(weights[:-1], biases[:-1]):
        sums = values[-1] @ own_weights
        sums += own_biases
        values.append(activate(hidden, sums))
    return values, np.add((values[-1] @ weights[-1]).T, biases[-1][:, None], order="C")


@final
class Layers:
    """An MLP's layers, with weights of shape (sources, units) that start in Glorot's range."""

    def __init__(
        self, sizes: Sequence[int], hidden: Activation, last: Activation, dtype: Any, chance: Any
    ) -> None:
        self.sizes, self.hidden, self.last = tuple(sizes), hidden, last
        self.parameters = Parameters(list(pairwise(sizes)), [(n,) for n in sizes[1:]], dtype)
        gain = _SIGMOID_GAIN if hidden == Activation.SIGMOID else 1
        for weights, biases in zip(self.parameters.weights, self.parameters.biases):
            reach = gain * np.sqrt(6 / sum(weights.shape))
            weights[:] = chance.uniform(-reach, reach, weights.shape)
            biases[:] = chance.uniform(-reach, reach, biases.shape)

    def sums(self, X: Array) -> Array:
        """The last layer's sums, (outputs, rows)."""
        return forward(self.parameters.weights, self.parameters.biases, self.hidden, X)[1]

    def find_gradient(self, X: Array, targets: Array, shares: Array) -> Array:
        """Keep the gradient of the rows' losses times their shares. Gives that loss's terms."""
        values, sums = forward(self.parameters.weights, self.parameters.biases, self.hidden, X)
        losses, deltas = LOSSES[self.last](sums, targets)
        deltas *= shares
        flush(deltas)
        backpropagate(self.parameters, self.hidden, values, deltas.T)
        return losses @ shares
