"""Linear bounds by back-substitution, known as CROWN or DeepPoly, over many boxes at once.

A unit's sum is written in terms of the layers before it. Each value in turn is replaced by the
line below or above it, as its coefficient's sign asks, until only inputs are left.

Every rounding in a layer's step is proportional to a coefficient times the magnitude of its
unit's terms. So it is covered by moving that unit's two lines apart, at no cost for each row.
"""

from typing import NamedTuple

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph, UnitLayer, rows_of
from limen.verify.bounding.relaxations import IDENTITY, Envelope
from limen.verify.bounding.subproblems import Subproblems

_LARGEST = 1e140  # of a magnitude for which _UNDERFLOW holds; past it nothing is bounded
_UNDERFLOW = 1e-150  # more than all that is lost to coefficients too small for a float
_CACHED_CELLS = 1 << 14  # of a block of coefficients that stays in the cache
_FEWEST_ROWS = 128  # of a block, so that a matrix product runs at its full speed


class Dependence(NamedTuple):
    """How much some units' sums vary with each input, by their linear bounds."""

    owners: Array  # the subproblem of each row
    signals: Array
    slopes: Array  # (rows, inputs)


def rounding_slack(graph: LayerGraph, magnitudes: Array) -> Array:
    """More than the rounding of any step over terms of these magnitudes."""
    slack = magnitudes * graph.rounding + _UNDERFLOW
    slack[~(magnitudes < _LARGEST)] = np.inf
    return slack


def tighten(
    graph: LayerGraph,
    nodes: Subproblems,
    allowance: Allowance,
    substitute: bool = True,
    dependences: list[Dependence] | None = None,
) -> None:
    """Narrow the bounds of every sum, layer by layer.

    Intervals come first. With `substitute`, the units that still have a gap then get linear
    bounds, whose slopes are added to `dependences`.
    """
    allowance.spend(2 * graph.work(len(nodes)))
    middles: list[Array] = []
    radii: list[Array] = []
    sizes: list[Array] = []
    envelopes: list[Envelope] = []
    for index, (layer, span) in enumerate(zip(graph.layers, graph.spans)):
        low, high = nodes.low[:, span].copy(), nodes.high[:, span].copy()
        slack = rounding_slack(graph, layer.magnitudes(sizes) if index else abs(low) + abs(high))
        if index:
            middle = layer.sums(middles)
            radius = layer.magnitudes(radii) - abs(layer.bias) + slack
            low, high = np.fmax(low, middle - radius), np.fmin(high, middle + radius)
        if index and substitute:
            last = layer is graph.layers[-1]
            owners, units = np.nonzero(last | (layer.relaxation.gap(low, high) != 0))
            least, most, slopes = _substituted(graph, nodes, envelopes, owners, units, allowance)
            low[owners, units] = np.fmax(low[owners, units], least - slack[owners, units])
            high[owners, units] = np.fmin(high[owners, units], most + slack[owners, units])
            if dependences is not None:
                dependences.append(Dependence(owners, units + span.start, slopes))
        nodes.low[:, span], nodes.high[:, span] = low, high
        least, most = layer.relaxation.values_between(low, high)
        middles.append((least + most) / 2)
        radii.append((most - least) / 2)
        sizes.append(np.maximum(-least, most))
        if substitute:
            envelopes.append(_widened(graph, layer, low, high, slack, sizes[-1]))


def _widened(
    graph: LayerGraph, layer: UnitLayer, low: Array, high: Array, slack: Array, sizes: Array
) -> Envelope:
    lines = layer.relaxation.envelope(low, high)
    steepest = np.maximum(lines.lower_slope, lines.upper_slope)
    margin = 2 * steepest * slack + 2 * graph.rounding * sizes
    return lines._replace(
        lower_offset=lines.lower_offset - margin, upper_offset=lines.upper_offset + margin
    )


def _substituted(
    graph: LayerGraph,
    nodes: Subproblems,
    envelopes: list[Envelope],
    owners: Array,
    units: Array,
    allowance: Allowance,
) -> tuple[Array, Array, Array]:
    """The least and greatest sums of some units of the next layer, and their slopes by input."""
    layer, count = graph.layers[len(envelopes)], len(units)
    ends, slopes = np.empty((2, count)), np.empty((count, graph.inputs.stop), np.float32)
    block = max(_CACHED_CELLS // graph.widest, _FEWEST_ROWS)
    for start in range(0, count, block):
        part = slice(start, start + block)
        own, rows = owners[part], units[part]
        allowance.spend(graph.work(2 * len(rows)) * len(envelopes) / len(graph.layers))
        # The first half of the rows bound a sum from below, and the second its negative.
        gains = {}
        for source, matrix in layer.reads.items():
            weights = rows_of(matrix, rows)
            gains[source] = np.concatenate([weights, -weights])
        constant = _to_inputs(graph, envelopes, gains, own)
        constant += np.concatenate([layer.bias[rows], -layer.bias[rows]])
        twice = np.concatenate([own, own])
        low, high = nodes.low[twice, graph.inputs], nodes.high[twice, graph.inputs]
        gain = gains.get(0, np.zeros_like(low))
        constant += np.vecdot(gain, graph.corner(gain, low, high))
        ends[:, part] = constant.reshape(2, -1)
        slopes[part] = abs(gain[: len(rows)]) + abs(gain[len(rows) :])
    return ends[0], -ends[1], slopes


def _to_inputs(
    graph: LayerGraph, envelopes: list[Envelope], gains: dict[int, Array], owners: Array
) -> Array:
    """Replace coefficients on units by coefficients on inputs, and give the constants."""
    constant = np.zeros(2 * len(owners))
    for index in range(len(envelopes) - 1, 0, -1):
        if index not in gains:
            continue
        layer, lines = graph.layers[index], envelopes[index]
        gain = gains.pop(index).reshape(2, len(owners), -1)
        rising = np.maximum(gain, 0)
        falling = gain - rising
        constant += np.vecdot(rising, lines.lower_offset.take(owners, axis=0)).ravel()
        constant += np.vecdot(falling, lines.upper_offset.take(owners, axis=0)).ravel()
        if layer.relaxation is not IDENTITY:
            rising *= lines.lower_slope.take(owners, axis=0)
            falling *= lines.upper_slope.take(owners, axis=0)
        rising += falling
        prices = rising.reshape(len(constant), -1)
        constant += prices @ layer.bias
        layer.pass_back(prices, gains)
    return constant
