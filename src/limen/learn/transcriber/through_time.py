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
_ROTATED, _KEPT = 0.5, 0.4  # the first feedback, with which the loop remembers and is stable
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
    """Each layer's weights are (delays, sources, units). The feedback comes after them all.

    The first layer reads `X + offset`, and so `offset` alone before tick 0.
    """

    def __init__(self, offset: Array, hidden: Sequence[int], outputs: int, chance: Any) -> None:
        *delayed, looped = hidden
        self.offset = offset
        self.delays = [FIRST_DELAYS, *[LATER_DELAYS] * len(delayed)][: len(delayed)]
        self.delays += [range(1), range(1)]
        sizes = [len(offset), *hidden, outputs]
        shapes = [(len(own), a, b) for own, a, b in zip(self.delays, sizes, sizes[1:])]
        biases = [(size,) for size in sizes[1:]]
        self.parameters = Parameters([*shapes, (looped, looped)], biases, offset.dtype)
        *weights, feedback = self.parameters.weights
        for own in weights:
            own[:] = chance.normal(0, own[..., 0].size ** -0.5, own.shape)
        rotation = np.linalg.qr(chance.normal(size=feedback.shape))[0]
        feedback[:] = _ROTATED * rotation + _KEPT * np.eye(looped)

    def learn(
        self, X: Array, lengths: Array, targets: Sequence[Array], guide: ctc.Guide = ctc.UNGUIDED
    ) -> float:
        """The total loss. The gradient of its mean is left in `parameters`."""
        p, looped = self.parameters, len(self.delays) - 2
        values = [X]
        for layer, (delays, weights) in enumerate(zip(self.delays, p.weights)):
            sums = _through(values[-1], delays, weights)
            sums += self._bias(layer)
            if layer < looped:
                np.maximum(sums, 0, out=sums)
            values.append(_loop(sums, p.weights[-1]) if layer == looped else sums)

        loss, deltas = ctc.loss_and_gradient(values[-1], lengths, targets, guide)
        deltas /= len(targets)
        ones = np.ones(len(_flat(X)), X.dtype)
        for layer, delays in reversed(list(enumerate(self.delays))):
            own = values[layer + 1]
            if layer == looped:
                deltas = _loop_back(deltas, own, p.weights[-1])
                _gradient(own, 1, deltas, p.weight_gradients[-1])
            elif layer < looped:
                deltas *= own > 0
            for delay, gradient in zip(delays, p.weight_gradients[layer]):
                _gradient(values[layer], delay, deltas, gradient)
            np.matmul(ones, _flat(deltas), out=p.bias_gradients[layer])
            if layer:
                deltas = _back_through(deltas, delays, p.weights[layer])
        p.weight_gradients[0] += np.outer(self.offset, p.bias_gradients[0])
        return loss

    def add_units(self, builder: Builder, inputs: list[str], gain: Array) -> list[str]:
        """Add the layers, and give the last. The X that they learned from was `inputs * gain`."""
        p, sources, looped = self.parameters, inputs, len(self.delays) - 2
        for layer, (delays, weights) in enumerate(zip(self.delays, p.weights)):
            blocks = weights if layer else weights * gain[:, None]
            kind = "relu" if layer < looped else "tanh" if layer == looped else "softmax"
            stem = "y" if layer > looped else f"h{layer + 1}_"
            names = [f"{stem}{unit}" for unit in range(blocks.shape[2])]
            units = builder.layer(sources, blocks[0].T, self._bias(layer), kind, names=names)
            for delay, block in zip(delays[1:], blocks[1:]):
                builder.connect(units, sources, block.T, delay=delay)
            if layer == looped:
                builder.connect(units, units, p.weights[-1].T, delay=1)
            sources = units
        return sources

    def _bias(self, layer: int) -> Array:
        bias, weights = self.parameters.biases[layer], self.parameters.weights[layer]
        return bias if layer else bias + (self.offset @ weights).sum(axis=0)


def _flat(values: Array) -> Array:
    return values.reshape(-1, values.shape[-1])


def _times(values: Array, matrix: Array) -> Array:
    """As `values @ matrix`, but in one product and not one a tick."""
    return (_flat(values) @ matrix).reshape(*values.shape[:2], matrix.shape[1])


def _through(values: Array, delays: range, weights: Array) -> Array:
    """sum[t] = the total over the delays of value[t - delay] @ weights[delay]."""
    sums = _times(values, weights[0])
    for delay, matrix in zip(delays[1:], weights[1:]):
        sums[delay:] += _times(values[:-delay], matrix)
    return sums


def _back_through(deltas: Array, delays: range, weights: Array) -> Array:
    """The reverse: each delay's part of the gradient goes back to the tick that was read."""
    before = _times(deltas, weights[0].T)
    for delay, matrix in zip(delays[1:], weights[1:]):
        before[:-delay] += _times(deltas[delay:], matrix.T)
    return before


def _gradient(values: Array, delay: int, deltas: Array, out: Array) -> None:
    """By the weights that carry these values over this delay."""
    later = deltas[delay:]
    np.matmul(_flat(values[: len(later)]).T, _flat(later), out=out)
