"""The definition of what a network computes. Every engine is tested against it."""

from typing import TYPE_CHECKING

import numpy as np

from limen.network.activations import Activation, activate
from limen.support.numbers import FLOAT_INTEGERS, Array, whole_multiples

if TYPE_CHECKING:
    from limen.network.network import Network


def evaluate(net: "Network", X: Array, past: Array | None = None) -> tuple[Array, Array]:
    """Sums (sequences, ticks, units) and values (sequences, ticks, signals).

    X is float64, of shape (sequences, ticks, inputs). `past` has the values of the ticks just
    before, of which the first stands for all earlier time; else those are the initial values.
    """
    sequences, ticks, first = X.shape
    links = net.connections
    sums = np.zeros((ticks, net.n_units, sequences))
    past = np.array([[net.signal_initial]], float) if past is None else past
    now = past.shape[1]
    values = np.zeros((now + ticks, len(net.signals), sequences))
    values[:now] = past.transpose(1, 2, 0)
    values[now:, :first] = X.transpose(1, 2, 0)
    for tick in range(ticks):
        for span in net.spans:
            own = []
            for unit in span:
                part = links.of(unit)
                read = values[np.maximum(now + tick - links.delays[part], 0), links.sources[part]]
                own.append((exact_sum if net.logical[unit] else _float_sum)(net, unit, read))
            sums[tick, span.start : span.stop] = own
            activation: Activation = net.activations[span.start]
            values[now + tick, first + span.start : first + span.stop] = activate(
                activation, np.array(own)
            )
    return sums.transpose(2, 0, 1), values[now:].transpose(2, 0, 1)


def outputs(net: "Network", X: Array) -> Array:
    """(sequences, outputs) at the last tick of X: what a counterexample is replayed through."""
    return evaluate(net, X.astype(float))[1][:, -1, list(net.output_signals)]


def exact_sum(net: "Network", unit: int, read: Array) -> Array:
    """A sum over Boolean signals (connections, rows), rounded once and never across zero."""
    numbers, scale = whole_multiples(net.exact_numbers(unit))
    if sum(map(abs, numbers)) + scale <= FLOAT_INTEGERS:
        return (np.array(numbers[:-1], float) @ read + numbers[-1]) / scale
    totals = np.array(numbers[:-1], object) @ read.astype(int).astype(object) + numbers[-1]
    largest = int(np.finfo(float).max) * scale
    rounded = (totals.clip(-largest, largest) / scale).astype(float)
    return np.where(rounded == 0, np.sign(totals).astype(float) * 5e-324, rounded)


def _float_sum(net: "Network", unit: int, read: Array) -> Array:
    """The terms from left to right, and then the bias."""
    kind = np.float32 if net.wiring.single[unit] else np.float64
    weights = net.connections.weights[net.connections.of(unit)].astype(kind)
    running = np.cumsum(weights[:, None] * read.astype(kind), axis=0)
    return running[-1:].sum(axis=0) + kind(net.wiring.bias[unit])
