"""Losses, each with its deltas: its derivatives by the last layer's sums.

Sums have shape (outputs, rows), so that adding over a softmax's units runs along memory. Each
loss is paired with the activation for which delta = output - target.
"""

from collections.abc import Callable

import numpy as np

from limen.network.activations import Activation, activate
from limen.support.numbers import Array

_NEGLIGIBLE = 1e-15

# From sums and targets, to terms that add up to the loss, (any, rows), and deltas, (outputs, rows).
Loss = Callable[[Array, Array], tuple[Array, Array]]


def squared_error(sums: Array, targets: Array) -> tuple[Array, Array]:
    """Half the squared error of linear outputs. Targets have the shape of the sums."""
    deltas = sums - targets
    return deltas * deltas / 2, deltas


def binary_cross_entropy(sums: Array, targets: Array) -> tuple[Array, Array]:
    """For sigmoid outputs. Targets are from 0 to 1, in the shape of the sums."""
    return np.logaddexp(0, sums) - targets * sums, activate(Activation.SIGMOID, sums) - targets


def cross_entropy(sums: Array, labels: Array) -> tuple[Array, Array]:
    """For a softmax. Labels are the places of the right outputs, of shape (1, rows)."""
    logs, right = log_softmax(sums), (labels, np.arange(sums.shape[1]))
    deltas = np.exp(logs)
    deltas[right] -= 1
    return -logs[right], deltas


LOSSES: dict[Activation, Loss] = {
    Activation.LINEAR: squared_error,
    Activation.SIGMOID: binary_cross_entropy,
    Activation.SOFTMAX: cross_entropy,
}


def log_softmax(sums: Array) -> Array:
    """The logarithms of a softmax over the first axis, with no overflow and no log of 0."""
    shifted = sums - sums.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def flush(deltas: Array) -> None:
    """Set negligible deltas to 0, since denormal numbers would slow every later product."""
    deltas[abs(deltas) < _NEGLIGIBLE] = 0
