"""Backpropagation through time, for time-delay layers, one recurrent layer and a softmax.

Arrays are (ticks, sequences, units). A time-delay layer of ReLUs reads the layer before it at
several delays. The recurrent layer of tanh units reads the last of them, and itself a tick ago.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, final

import numpy as np

from limen.learn.descent.parameters import Parameters
from limen.learn.transcriber import ctc
from limen.network.activations import Activation
from limen.network.builder import Builder
from limen.support.numbers import Array

FIRST_DELAYS = range(5)
LATER_DELAYS = range(0, 10, 3)
_TANH = Activation.TANH.record


def _loop(sums: Array, feedback: Array) -> Array:
    """value[t] = tanh(sum[t] + value[t - 1] @ feedback), in place of the sums."""
    np.tanh(sums[0], out=sums[0])
    for before, now in pairwise(sums):
        now += before @ feedback
        np.tanh(now, out=now)
    return sums


def _loop_back(deltas: Array, values: Array, feedback: Array) -> Array:
    """From the loss's gradient by the values, that by the sums: the same loop, from its end."""
    assert _TANH.derivative is not None
    slopes, backwards = _TANH.derivative(values), np.ascontiguousarray(feedback.T)
    deltas[-1] *= slopes[-1]
    for after, now, slope in zip(deltas[::-1], deltas[-2::-1], slopes[-2::-1]):
        now += after @ backwards
        now *= slope
    return deltas


@final
class RecurrentLayers:
    """The weights are (sources at each delay, units) for each layer, and then the feedback."""

    def __init__(
        self, inputs: int, hidden: Sequence[int], outputs: int, chance: Any, dtype: Any
    ) -> None:
        *delayed, looped = hidden
        self.delays = [FIRST_DELAYS, *[LATER_DELAYS] * len(delayed)][: len(delayed)]
        self.delays += [range(1), range(1)]
        sizes = [inputs, *hidden, outputs]
        shapes = [(len(own) * a, b) for own, a, b in zip(self.delays, sizes, sizes[1:])]
        biases = [(size,) for size in sizes[1:]]
        self.parameters = Parameters([*shapes, (looped, looped)], biases, dtype)
        *weights, feedback = self.parameters.weights
        for matrix in weights:
            matrix[:] = chance.normal(0, len(matrix) ** -0.5, matrix.shape)
        feedback[:] = 0.5 * np.linalg.qr(chance.normal(size=feedback.shape))[0] + 0.4 * np.eye(
            looped
        )

    def learn(
        self, X: Array, silence: Array, lengths: Array, targets: Sequence[Array], guide: float = 0
    ) -> float:
        """The total loss. The gradient of its mean is left in `parameters`.

        `silence` is what the inputs are before tick 0.
        """
        p, looped = self.parameters, len(self.delays) - 2
        reads, values = [], [X]
        for layer, (delays, weights, bias) in enumerate(zip(self.delays, p.weights, p.biases)):
            reads.append(_delayed(values[-1], delays, 0 if layer else silence))
            sums = reads[-1] @ weights
            sums += bias
            sums = sums.reshape(*X.shape[:2], -1)
            if layer < looped:
                np.maximum(sums, 0, out=sums)
            values.append(_loop(sums, p.weights[-1]) if layer == looped else sums)

        loss, deltas = ctc.loss_and_gradient(values[-1], lengths, targets, guide)
        deltas /= len(targets)
        ones = np.ones(len(reads[0]), X.dtype)
        for layer in reversed(range(len(reads))):
            own = values[layer + 1]
            if layer == looped:
                deltas = _loop_back(deltas, own, p.weights[-1])
                np.matmul(_flat(own[:-1]).T, _flat(deltas[1:]), out=p.weight_gradients[-1])
            elif layer < looped:
                deltas *= own > 0
            np.matmul(reads[layer].T, _flat(deltas), out=p.weight_gradients[layer])
            np.matmul(ones, _flat(deltas), out=p.bias_gradients[layer])
            if layer:
                deltas = _undelayed(_flat(deltas) @ p.weights[layer].T, self.delays[layer], len(X))
        return loss

    def add_units(
        self, builder: Builder, inputs: list[str], gain: Array, silence: Array
    ) -> list[str]:
        """Add the layers, and give the last. They learned from `inputs * gain + silence`."""
        p, sources, looped = self.parameters, inputs, len(self.delays) - 2
        for layer, (delays, weights, bias) in enumerate(zip(self.delays, p.weights, p.biases)):
            blocks = weights.reshape(len(delays), len(sources), -1)
            if not layer:
                blocks, bias = blocks * gain[:, None], bias + silence @ blocks.sum(axis=0)
            kind = "relu" if layer < looped else "tanh" if layer == looped else "softmax"
            stem = "y" if layer > looped else f"h{layer + 1}_"
            names = [f"{stem}{unit}" for unit in range(len(bias))]
            units = builder.layer(sources, blocks[0].T, bias, kind, names=names)
            for delay, block in zip(delays[1:], blocks[1:]):
                builder.connect(units, sources, block.T, delay=delay)
            if layer == looped:
                builder.connect(units, units, p.weights[-1].T, delay=1)
            sources = units
        return sources


def _flat(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])


def _delayed(values: Array, delays: range, before: Any) -> Array:
    """(ticks * sequences, delays * units): the values at each delay, side by side."""
    if len(delays) == 1:
        return _flat(values)
    ticks, sequences, units = values.shape
    read = np.empty((ticks, sequences, len(delays), units), values.dtype)
    for place, delay in enumerate(delays):
        read[:delay, :, place] = before
        read[delay:, :, place] = values[: max(0, ticks - delay)]
    return read.reshape(ticks * sequences, -1)


def _undelayed(deltas: Array, delays: range, ticks: int) -> Array:
    """The reverse: each delay's part of the gradient goes back to the tick that was read."""
    parts = deltas.reshape(ticks, len(deltas) // ticks, len(delays), -1)
    total = np.ascontiguousarray(parts[:, :, 0])
    for place, delay in enumerate(delays[1:], 1):
        total[: max(0, ticks - delay)] += parts[delay:, :, place]
    return total
