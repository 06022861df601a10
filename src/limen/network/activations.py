"""What a unit does with its sum."""

from enum import StrEnum

import numpy as np

from limen.support.numbers import Array


class Activation(StrEnum):
    THRESHOLD = "threshold"  # fires at sum >= 0
    STRICT = "strict"  # fires at sum > 0
    LINEAR = "linear"
    RELU = "relu"
    SIGMOID = "sigmoid"
    TANH = "tanh"
    SOFTMAX = "softmax"
    WINNER = "winner"  # the first unit of its group with the largest sum fires


STEPS = frozenset({Activation.THRESHOLD, Activation.STRICT})
GROUPED = frozenset({Activation.SOFTMAX, Activation.WINNER})
BOOLEAN = STEPS | {Activation.WINNER}


def activate(activation: Activation, sums: Array) -> Array:
    """The values for sums of shape (units, rows). The units of a group come together."""
    match activation:
        case Activation.THRESHOLD:
            return sums >= 0
        case Activation.STRICT:
            return sums > 0
        case Activation.LINEAR:
            return sums
        case Activation.RELU:
            return np.maximum(sums, 0)
        case Activation.SIGMOID:
            with np.errstate(over="ignore"):
                return 1 / (1 + np.exp(-sums))
        case Activation.TANH:
            return np.tanh(sums)
        case Activation.SOFTMAX:
            powers = np.exp(sums - sums.max(axis=0))
            return powers / powers.sum(axis=0)
        case Activation.WINNER:
            return np.arange(len(sums))[:, None] == sums.argmax(axis=0)
