"""Affine arithmetic: what any network can give over a box, its own rounding included."""

from collections.abc import Sequence
from typing import Any, NamedTuple, final

import numpy as np

from limen.functions.targets import AffineForm
from limen.network.activations import Activation, Curvature
from limen.network.graph import cone, stages
from limen.network.network import Network
from limen.support.numbers import Array, rounding_bound
from limen.verify.intervals import Interval

_BLOCK_CELLS = 1 << 19
_DENSE_FROM = 1 / 8  # of a stage's possible connections
_EXACT_TOTAL = 2**50  # of whole weights that floats add exactly
_VALUE_ROUNDINGS = 16  # of an activation's value, and of the line that is drawn through it
_TANH_SCALES = {Activation.TANH: 1, Activation.SIGMOID: 0.5}  # a sigmoid is 1/2 + tanh(x/2)/2
_TANH_BEND = 0.77  # above the largest size of its second derivative


class _Stage(NamedTuple):
    activation: Activation
    number_type: type
    units: Array
    sources: Array
    weights: Any  # (units, sources), dense or sparse
    sizes: Any  # their absolute values


class _Line(NamedTuple):
    """An activation is within `rest` of the line with this value at the centre, and this slope."""

    value: Array
    slope: Any
    rest: Any


@final
class Enclosures:
    """Each signal is carried as an `AffineForm`, so that its first-order terms cancel in sums."""

    def __init__(self, net: Network, signal: int, axes: Sequence[int]) -> None:
        self._net, self._signal, self._axes = net, signal, list(axes)
        links, single = net.connections, net.wiring.single
        fractional = links.total(links.weights % 1) + net.bias % 1 > 0
        small = links.total(abs(links.weights)) + abs(net.bias) < _EXACT_TOTAL
        self._exact = net.logical & ~fractional & small & (not net.wiring.typed)
        needed = np.flatnonzero(cone(net, [signal])[len(net.inputs) :]).tolist()
        weights, self._stages = net.weights, []
        for units in stages(net, needed):
            matrix: Any = weights[units]
            sources = np.unique(matrix.indices)
            matrix = matrix[:, sources]
            if matrix.nnz > _DENSE_FROM * len(units) * len(sources):
                matrix = matrix.toarray()
            activation, kind = (
                net.activations[units[0]],
                np.float32 if single[units].any() else float,
            )
            self._stages.append(_Stage(activation, kind, units, sources, matrix, abs(matrix)))

    def __call__(self, low: Array, high: Array, pieces: Array) -> AffineForm:
        step = max(16, _BLOCK_CELLS // len(self._net.signals))
        with np.errstate(all="ignore"):
            blocks = [
                self._block(low[k : k + step], high[k : k + step]) for k in range(0, len(low), step)
            ]
        return AffineForm(*map(np.concatenate, zip(*blocks)))

    def _block(self, low: Array, high: Array) -> AffineForm:
        net, span, (rows, first) = self._net, Interval(low.T, high.T), low.shape
        centres, rests = np.zeros((2, len(net.signals), rows))
        swings = np.zeros((first, len(net.signals), rows))
        centres[:first] = span.middle[self._axes]
        swings[self._axes, np.arange(first)] = span.radius[self._axes]
        for stage in self._stages:
            read, own = stage.sources, first + stage.units
            largest = abs(centres[read]) + abs(swings[:, read]).sum(axis=0) + rests[read]
            centre = stage.weights @ centres[read] + net.bias[stage.units, None]
            swing = np.array([stage.weights @ each[read] for each in swings])
            rest = stage.sizes @ rests[read] + self._rounding(stage, largest)
            line = _linearised(stage.activation, centre, abs(swing).sum(axis=0) + rest)
            centres[own], swings[:, own] = line.value, line.slope * swing
            rests[own] = line.slope * rest + line.rest + _value_rounding(stage, line.value)
        return AffineForm(centres[self._signal], swings[:, self._signal].T, rests[self._signal])

    def _rounding(self, stage: _Stage, largest: Array) -> Array:
        """Of a stage's sums, from the largest size of each source."""
        net, info = self._net, np.finfo(stage.number_type)
        smallest = float(info.tiny)  # below this, a source loses digits when it is cast
        sizes = stage.sizes @ (largest + smallest) + abs(net.bias[stage.units, None])
        terms = net.connections.fan_in[stage.units, None] + len(net.inputs)
        # Twice: once for the network's sums, and once for these.
        rounding = 2 * rounding_bound(sizes, terms, stage.number_type)
        overflows = (sizes > info.max) | (largest > info.max).any(axis=0)
        return np.where(overflows, np.inf, rounding * ~self._exact[stage.units, None])


def _value_rounding(stage: _Stage, value: Array) -> Any:
    record = stage.activation.record
    if record.boolean:
        return 0
    epsilon = float(np.finfo(stage.number_type).eps)
    return epsilon * (_VALUE_ROUNDINGS * abs(value) + 2 * record.roundings)


def _linearised(activation: Activation, centre: Array, reach: Array) -> _Line:
    """For sums within `reach` of the centre. What has no line of its own gets a level one."""
    low, high, record = centre - reach, centre + reach, activation.record
    if record.curvature is Curvature.STRAIGHT:
        return _Line(centre, 1, 0)
    if record.curvature is Curvature.HINGE:
        slope = np.where(low >= 0, 1, np.where(high <= 0, 0, high / (high - low)))
        gap = np.maximum(-low, 0) * slope / 2
        return _Line(slope * centre + gap, slope, gap)
    if activation in _TANH_SCALES:
        return _tangent(_TANH_SCALES[activation], centre, reach)
    values = Interval(*record.bounds(low, high))
    unknown = ~np.isfinite(reach)
    return _Line(values.middle, 0, np.where(unknown, np.inf, values.radius))


def _tangent(scale: float, centre: Array, reach: Array) -> _Line:
    """Of 1 - scale + scale * tanh(scale * x); or a level line, where that is closer."""
    low, middle, high = (np.tanh(scale * (centre + side * reach)) for side in (-1, 0, 1))
    steepest = 1 - np.tanh(scale * np.maximum(abs(centre) - reach, 0)) ** 2 + 2.0**-48
    bent = np.minimum(_TANH_BEND, 2 * steepest) * (scale * reach) ** 2 / 2
    spread = (high - low) / 2
    value = np.where(bent < spread, middle, low + spread)
    slope = (bent < spread) * scale**2 * (1 - middle**2)
    return _Line(1 - scale + scale * value, slope, scale * np.minimum(bent, spread))
