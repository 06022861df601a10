"""Any network in time, a number at a time in compiled code: for real signals, and for traces."""

import math
from typing import TYPE_CHECKING, final

import numpy as np

from limen.network.activations import Activation
from limen.support.jit import compilable, compiled
from limen.support.numbers import FLOAT_INTEGERS, Array, whole_multiples

if TYPE_CHECKING:
    from limen.network.network import Network

_KINDS = list(Activation)
_THRESHOLD, _STRICT, _LINEAR, _RELU, _SIGMOID, _TANH, _SOFTMAX, _WINNER = range(8)
_SINGLE, _KIND, _END = range(3)  # the columns of a unit's flags
_PIECE_WORK = 1 << 24  # so that Ctrl-C is answered


@compilable
def _activate(kind: int, sums: Array, values: Array) -> None:
    """A group's values, or one unit's."""
    if kind < _SOFTMAX:
        own = sums[0]
        if kind <= _STRICT:
            values[0] = own > 0 or (own == 0 and kind == _THRESHOLD)
        elif kind <= _RELU:
            values[0] = 0.0 if own < 0 and kind == _RELU else own
        else:
            values[0] = math.tanh(own) if kind == _TANH else 1 / (1 + math.exp(-own))
        return
    best, total = 0, 0.0
    for k in range(len(sums)):
        best = k if sums[k] > sums[best] else best
    for k in range(len(sums)):
        values[k] = math.exp(sums[k] - sums[best]) if kind == _SOFTMAX else k == best
        total += values[k]
    for k in range(len(sums)):
        values[k] /= total


@compilable
def _run(
    links: Array, weights: Array, flags: Array, units: Array, sums: Array, values: Array, now: int
) -> None:
    """Fill `sums` (ticks, units), and `values` (ticks, signals) from row `now` on."""
    first = values.shape[1] - len(flags)
    for tick in range(now, now + len(sums)):
        link = start = 0
        for unit in range(len(flags)):
            total, single, end = 0.0, flags[unit, _SINGLE], flags[unit, _END]
            while links[link, 0] == unit:
                value = values[max(tick - links[link, 2], 0), links[link, 1]]
                if single:
                    term = np.float32(weights[link]) * np.float32(value)
                    total = float(np.float32(total) + term)
                else:
                    total += weights[link] * value
                link += 1
            bias, scale = units[unit, 0], units[unit, 1]
            sums[tick - now, unit] = (
                np.float32(total) + np.float32(bias) if single else (total + bias) / scale
            )
            if unit + 1 == end:
                own = values[tick, first + start : first + end]
                _activate(flags[unit, _KIND], sums[tick - now, start:end], own)
                for k in range(len(own) if single else 0):
                    own[k] = np.float32(own[k])
                start = end


@final
class ScalarEngine:
    """Sums are the reference's to the bit; a sigmoid or a tanh may differ in its last one."""

    def __init__(self, net: "Network") -> None:
        links, self._first = net.connections, len(net.inputs)
        self._weights = links.weights.copy()
        self._units = np.column_stack([net.bias, np.ones(net.n_units)])
        self.is_exact = True  # unless some unit needs more digits than floats have
        for unit in np.flatnonzero(net.logical).tolist():
            numbers, scale = whole_multiples(net.exact_numbers(unit))
            if sum(map(abs, numbers)) + scale > FLOAT_INTEGERS:
                self.is_exact = False
                return
            self._weights[links.of(unit)], self._units[unit] = numbers[:-1], (numbers[-1], scale)
        # The last row, which feeds no unit, ends the last unit's connections.
        self._links = np.vstack(
            [np.column_stack([links.targets, links.sources, links.delays]), [-1] * 3]
        )
        ends = [span.stop for span in net.spans for _ in span]
        kinds = list(map(_KINDS.index, net.activations))
        self._flags = np.column_stack([net.wiring.single & ~net.logical, kinds, ends])

    def evaluate(self, X: Array, past: Array) -> tuple[Array, Array]:
        """As `reference.evaluate`."""
        (sequences, ticks, _), now = X.shape, past.shape[1]
        sums = np.empty((sequences, ticks, len(self._flags)))
        values = np.empty((sequences, now + ticks, past.shape[2]))
        values[:, :now], values[:, now:, : self._first] = past, X
        tables = np.ascontiguousarray(self._links), self._weights, self._flags, self._units
        step = max(1, _PIECE_WORK // (len(self._links) + len(self._flags)))
        for own_sums, own_values in zip(sums, values):
            for start in range(0, ticks, step):
                compiled(_run)(*tables, own_sums[start : start + step], own_values, now + start)
        return sums, values[:, now:]
