"""What any network can give over a box, its own rounding included."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, final

import numpy as np

from limen.functions.targets import Affine
from limen.network.activations import STEPS, Activation
from limen.network.network import Network
from limen.support.numbers import Array, rounding_bound
from limen.verify.intervals import Interval

_BLOCK_CELLS = 1 << 19
_SINGLE = 2.0**29  # float32's rounding over float64's


@final
class Enclosures:
    """Each signal is carried as an `Affine` form, so that its first-order terms cancel in sums."""

    def __init__(self, net: Network, signal: int, axes: Sequence[int]) -> None:
        self._net, self._signal, self._axes = net, signal, list(axes)
        groups: dict[tuple[int, Activation], list[int]] = defaultdict(list)
        for unit, kind in enumerate(net.activations):
            groups[net.levels[len(net.inputs) + unit], kind].append(unit)
        fractional = net.connections.total(net.connections.weights % 1) + net.bias % 1 > 0
        small = net.connections.total(abs(net.connections.weights)) + abs(net.bias) < 2**50
        self._exact = net.logical & ~fractional & small & (not net.wiring.typed)
        weights, self._stages = net.weights, []
        for (_, kind), units in sorted(groups.items()):
            matrix: Any = weights[units]
            read = np.unique(matrix.indices)
            matrix = (
                matrix[:, read].toarray()
                if matrix.nnz > len(units) * len(read) / 8
                else matrix[:, read]
            )
            self._stages.append((kind, np.array(units), read, matrix, abs(matrix)))

    def __call__(self, low: Array, high: Array, pieces: Array) -> Affine:
        step = max(16, _BLOCK_CELLS // len(self._net.signals))
        with np.errstate(all="ignore"):
            blocks = [
                self._block(low[k : k + step], high[k : k + step]) for k in range(0, len(low), step)
            ]
        return Affine(*map(np.concatenate, zip(*blocks)))

    def _block(self, low: Array, high: Array) -> Affine:
        net, span, (rows, first) = self._net, Interval(low.T, high.T), low.shape
        centres, rests = np.zeros((2, len(net.signals), rows))
        swings = np.zeros((first, len(net.signals), rows))
        centres[:first] = span.middle[self._axes]
        swings[self._axes, np.arange(first)] = span.radius[self._axes]
        for kind, units, read, matrix, sizes in self._stages:
            bias = net.bias[units, None]
            coarse = np.where(net.wiring.single[units, None], _SINGLE, 1)
            largest = abs(centres[read]) + abs(swings[:, read]).sum(axis=0) + rests[read]
            # Twice: once for the network's sums, and once for these.
            rounding = (
                2
                * coarse
                * rounding_bound(
                    sizes @ largest + abs(bias), net.connections.fan_in[units, None] + first
                )
            )
            centre, swing = (
                matrix @ centres[read] + bias,
                np.array([matrix @ each[read] for each in swings]),
            )
            rest = sizes @ rests[read] + rounding * ~self._exact[units, None]
            value, slope, extra = _linearised(kind, centre, abs(swing).sum(axis=0) + rest)
            if kind not in STEPS:
                extra = extra + 2.0**-48 * coarse * (abs(value) + (kind in ("sigmoid", "tanh")))
            own = first + units
            centres[own], swings[:, own], rests[own] = value, slope * swing, slope * rest + extra
        return Affine(centres[self._signal], swings[:, self._signal].T, rests[self._signal])


def _linearised(kind: Activation, centre: Array, reach: Array) -> tuple[Array, Any, Any]:
    """(value, slope, rest): within `reach` of the centre, the activation is that near that line."""
    low, high = centre - reach, centre + reach
    if kind == Activation.LINEAR:
        return centre, 1, 0
    if kind == Activation.RELU:
        slope = np.where(low >= 0, 1, np.where(high <= 0, 0, high / (high - low)))
        gap = np.maximum(-low, 0) * slope / 2
        return slope * centre + gap, slope, gap
    if kind in STEPS:
        least, most = (end > 0 if kind == Activation.STRICT else end >= 0 for end in (low, high))
        return least / 2 + most / 2, 0, most / 2 - least / 2
    if kind not in (Activation.SIGMOID, Activation.TANH):  # a group's values are from 0 to 1
        return np.full(centre.shape, 0.5), 0, 0.5
    size = 0.5 if kind == Activation.SIGMOID else 1  # a sigmoid is 1/2 + tanh(x/2)/2
    waves = [np.tanh(size * each) for each in (low, centre, high)]
    steepest = 1 - np.tanh(size * np.maximum(abs(centre) - reach, 0)) ** 2 + 2.0**-48
    bent, spread = (
        np.minimum(0.77, 2 * steepest) * (size * reach) ** 2 / 2,
        (waves[2] - waves[0]) / 2,
    )
    value = np.where(bent < spread, waves[1], waves[0] + spread)
    return (
        1 - size + size * value,
        (bent < spread) * size**2 * (1 - waves[1] ** 2),
        size * np.minimum(bent, spread),
    )
