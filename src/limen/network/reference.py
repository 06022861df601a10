"""The definition of what a network computes. Every engine is tested against it.

A threshold unit over Boolean signals is decided exactly. Any other unit adds its terms from left
to right and then its bias, rounding each product and each sum to its own precision. exp, log and
tanh are the C library's, in float64.
"""

import math
from collections.abc import Callable
from typing import TYPE_CHECKING

import numpy as np

from limen.network.activations import Activation
from limen.support.numbers import FLOAT_INTEGERS, Array, whole_multiples

if TYPE_CHECKING:
    from limen.network.network import Network

_LARGEST_EXPONENT = math.log(np.finfo(float).max)


def evaluate(net: Network, X: Array, past: Array | None = None) -> tuple[Array, Array]:
    """Sums (sequences, ticks, units) and values (sequences, ticks, signals).

    X is float64, of shape (sequences, ticks, inputs). `past` has the values of the ticks just
    before, of which the first stands for all earlier time; else those are the initial values.
    """
    sequences, ticks, first = X.shape
    past = np.array([[net.signal_initial]], float) if past is None else past
    start = past.shape[1]
    sums = np.zeros((ticks, net.n_units, sequences))
    values = np.zeros((start + ticks, len(net.signals), sequences))
    values[:start] = past.transpose(1, 2, 0)
    values[start:, :first] = X.transpose(1, 2, 0)
    terms = [net.wiring.terms_of(unit) for unit in range(net.n_units)]
    adders = [_adder(net, unit, weights) for unit, (_, _, weights) in enumerate(terms)]
    for tick in range(ticks):
        now = start + tick
        for span in net.spans:
            for unit in span:
                sources, delays, _ = terms[unit]
                sums[tick, unit] = adders[unit](values[np.maximum(now - delays, 0), sources])
            found = _activate(net.activations[span.start], sums[tick, span.start : span.stop])
            for unit, value in zip(span, found):
                is_single = net.wiring.single[unit]
                values[now, first + unit] = value.astype(np.float32) if is_single else value
    return sums.transpose(2, 0, 1), values[start:].transpose(2, 0, 1)


def outputs(net: Network, X: Array) -> Array:
    """(sequences, outputs) at the last tick of X: what a counterexample is replayed through."""
    return evaluate(net, X.astype(float))[1][:, -1, list(net.output_signals)]


def exact_sum(net: Network, unit: int, read: Array) -> Array:
    """The sums of a threshold unit over Boolean signals, whose values are (connections, rows)."""
    return _exactly(*whole_multiples(net.exact_numbers(unit)), read)


def _adder(net: Network, unit: int, weights: Array) -> Callable[[Array], Array]:
    """From the values that a unit reads, of shape (connections, rows), to its sums."""
    if not net.logical[unit]:
        kind = np.float32 if net.wiring.single[unit] else np.float64
        return lambda read: _in_order(weights.astype(kind), read, kind(net.wiring.bias[unit]))
    numbers, scale = whole_multiples(net.exact_numbers(unit))
    return lambda read: _exactly(numbers, scale, read)


def _in_order(weights: Array, read: Array, bias: np.floating) -> Array:
    running = np.cumsum(weights[:, None] * read.astype(weights.dtype), axis=0)
    return running[-1:].sum(axis=0) + bias


def _exactly(numbers: list[int], scale: int, read: Array) -> Array:
    """Whole weights and a bias, over a common denominator: rounded once, and never across zero."""
    *weights, bias = numbers
    if sum(map(abs, numbers)) + scale <= FLOAT_INTEGERS:
        return (np.array(weights, float) @ read + bias) / scale
    totals = np.array(weights, object) @ read.astype(int).astype(object) + bias
    largest = int(np.finfo(float).max) * scale
    rounded = (totals.clip(-largest, largest) / scale).astype(float)
    return np.where(rounded == 0, np.sign(totals).astype(float) * 5e-324, rounded)


def _activate(activation: Activation, sums: Array) -> Array:
    """NumPy's own exp and tanh differ from one processor to the next, so they define nothing."""
    match activation:
        case Activation.SIGMOID:
            return 1 / (1 + _exp(-sums))
        case Activation.TANH:
            return _each(math.tanh, sums)
        case Activation.SOFTMAX:
            powers = _exp(sums - sums.max(axis=0))
            return powers / np.cumsum(powers, axis=0)[-1]
        case Activation.LOGSOFTMAX:
            shifted = sums - sums.max(axis=0)
            return shifted - _each(math.log, np.cumsum(_exp(shifted), axis=0)[-1])
    return activation.record.value(sums)


def _exp(exponents: Array) -> Array:
    powers = _each(math.exp, np.minimum(exponents, _LARGEST_EXPONENT))
    return np.where(exponents > _LARGEST_EXPONENT, np.inf, powers)


def _each(function: Callable[[float], float], numbers: Array) -> Array:
    return np.fromiter(map(function, numbers.ravel().tolist()), float).reshape(numbers.shape)
