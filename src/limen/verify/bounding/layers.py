"""The network that a search works on: layers of like units, of which the last are conditions.

Signals are numbered layer by layer, from the inputs. A layer may read any earlier ones.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, final

import numpy as np

from limen.support.numbers import Array, Exact
from limen.verify.bounding.relaxations import HINGE, IDENTITY, Relaxation

Matrix = Any  # (units, sources): a NumPy array, or SciPy's CSR array if it is large and sparse

_MOST_DENSE_CELLS = 1 << 20  # from which a matrix that is mostly zeros is kept sparse
_SPARSE_SHARE = 0.05
_MACS_PER_NANOSECOND, _NANOSECONDS_PER_SIGNAL, _NANOSECONDS_PER_LAYER = 30, 4, 25_000


class Neuron(NamedTuple):
    """A unit as it was collected, before layering."""

    relaxation: Relaxation
    sources: Array
    weights: Array
    bias: float
    exact: tuple[Exact, ...] | None = None  # the weights and the bias, if the floats are not them


@final
@dataclass(frozen=True, eq=False)
class UnitLayer:
    """Units with one activation, none of which reads another."""

    relaxation: Relaxation
    reads: dict[int, Matrix]  # by the number of an earlier layer
    bias: Array
    origins: Array  # each unit's number as it was collected

    @cached_property
    def sizes(self) -> dict[int, Matrix]:
        """The absolute values of the weights."""
        return {source: abs(matrix) for source, matrix in self.reads.items()}

    def sums(self, values: Sequence[Array]) -> Array:
        """(rows, units), from the values of the earlier layers."""
        return _affine(values, self.reads, self.bias)

    def magnitudes(self, sizes: Sequence[Array]) -> Array:
        """The sum of each unit's terms in absolute value, to which rounding is proportional."""
        return _affine(sizes, self.sizes, abs(self.bias))

    def pass_back(self, prices: Array, gains: dict[int, Array]) -> None:
        """Turn coefficients on the sums into coefficients on the sources, added to `gains`."""
        for source, matrix in self.reads.items():
            share = prices @ matrix
            gains[source] = gains[source] + share if source in gains else share


@final
@dataclass(frozen=True, eq=False)
class LayerGraph:
    """Is there an input for which every sum of the last layer is at least 0?"""

    layers: tuple[UnitLayer, ...]  # the first stands for the inputs, and reads nothing
    strict: Array  # for each condition, whether its sum must be above 0
    boolean: Array  # for each input
    categories: tuple[Array, ...]  # Boolean inputs, of which at most one is on

    @cached_property
    def spans(self) -> list[slice]:
        """The signals of each layer."""
        ends = np.cumsum([0] + [len(layer.bias) for layer in self.layers]).tolist()
        return [slice(start, stop) for start, stop in zip(ends, ends[1:])]  # noqa: RUF007

    @property
    def inputs(self) -> slice:
        return self.spans[0]

    @property
    def conditions(self) -> slice:
        return self.spans[-1]

    @property
    def n_signals(self) -> int:
        return self.spans[-1].stop

    @cached_property
    def n_weights(self) -> int:
        return sum(matrix.size for layer in self.layers for matrix in layer.reads.values())

    @cached_property
    def widest(self) -> int:
        return max(len(layer.bias) for layer in self.layers)

    @cached_property
    def rounding(self) -> float:
        """A bound on the relative error of one pass, with a factor of four to spare.

        No result is more additions away from a term than a layer is wide, plus a few a layer.
        """
        return (self.widest + 4 * len(self.layers) + 16) * 2.0**-51

    @cached_property
    def in_float32(self) -> LayerGraph:
        """A copy that is twice as quick, for searches whose results are confirmed afterwards."""
        layers = []
        for layer in self.layers:
            reads = {source: matrix.astype(np.float32) for source, matrix in layer.reads.items()}
            layers.append(replace(layer, reads=reads, bias=layer.bias.astype(np.float32)))
        return replace(self, layers=tuple(layers))

    def work(self, rows: int) -> float:
        """About how many nanoseconds one pass takes."""
        each = self.n_weights / _MACS_PER_NANOSECOND + self.n_signals * _NANOSECONDS_PER_SIGNAL
        return rows * each + len(self.layers) * _NANOSECONDS_PER_LAYER

    def sums(self, points: Array) -> list[Array]:
        """The points, and then each layer's sums for them."""
        sums, values = [points], [points]
        for layer in self.layers[1:]:
            sums.append(layer.sums(values))
            values.append(layer.relaxation.value(sums[-1]))
        return sums

    def gaps(self, low: Array, high: Array) -> Array:
        """For each signal, how loose its relaxation is within these bounds."""
        gaps = np.zeros(low.shape)
        for layer, span in zip(self.layers[1:-1], self.spans[1:-1]):
            gaps[:, span] = layer.relaxation.gap(low[:, span], high[:, span])
        return gaps

    def corner(self, gains: Array, low: Array, high: Array) -> Array:
        """For each row, the input within its box at which gains . input is least."""
        falling = (gains < 0).astype(low.dtype)  # products are quicker than np.where, and as exact
        points = falling * high + (1 - falling) * low
        for members in self.categories:
            least = low[:, members]
            savings = gains[:, members] * points[:, members]
            best = np.arange(len(members)) == savings.argmin(axis=1)[:, None]
            settled = least.any(axis=1, keepdims=True)
            points[:, members] = np.where(settled, least, points[:, members] * best)
        return points

    def live(self, high: Array) -> Array:
        """For each signal, whether it can be anything but 0 when the sums are up to `high`."""
        hinges = [np.full(len(layer.bias), layer.relaxation is HINGE) for layer in self.layers]
        return (high > 0) | ~np.concatenate(hinges)

    def up_to(self, index: int) -> LayerGraph:
        """The first layers, with the sums of this one as the conditions."""
        last = replace(self.layers[index], relaxation=IDENTITY)
        return replace(
            self, layers=(*self.layers[:index], last), strict=np.zeros(len(last.bias), bool)
        )

    def restricted(self, wanted: Array) -> tuple[LayerGraph, Array]:
        """Only the wanted conditions, and the wanted units that they read; and which those are.

        A unit that is not wanted counts as 0. Every input stays.
        """
        needed = np.zeros(self.n_signals, bool)
        needed[self.inputs] = needed[self.conditions] = True
        for layer, span in zip(self.layers[:0:-1], self.spans[:0:-1]):
            needed[span] &= wanted[span]
            for source, matrix in layer.sizes.items():
                needed[self.spans[source]] |= needed[span].astype(float) @ matrix > 0
        kept = [np.flatnonzero(needed[span]) for span in self.spans]
        places = {old: new for new, old in enumerate(k for k, own in enumerate(kept) if len(own))}
        layers = []
        for old in places:
            layer, rows = self.layers[old], kept[old]
            reads = {
                places[source]: _contiguous(matrix[rows][:, kept[source]])
                for source, matrix in layer.reads.items()
                if source in places
            }
            layers.append(UnitLayer(layer.relaxation, reads, layer.bias[rows], layer.origins[rows]))
        return replace(self, layers=tuple(layers), strict=self.strict[kept[-1]]), needed


def in_layers(neurons: Sequence[Neuron], n_inputs: int, last: Sequence[int]) -> list[UnitLayer]:
    """The inputs, the neurons that the last ones depend on by level and kind, and the last ones.

    `neurons` starts with one for each input, and none reads a later one.
    """
    needed = np.zeros(len(neurons), bool)
    for signal in last:
        needed[neurons[signal].sources] = True
    for signal in range(len(neurons) - 1, n_inputs - 1, -1):
        if needed[signal]:
            needed[neurons[signal].sources] = True
    levels = np.zeros(len(neurons), int)
    alike: dict[tuple[int, Relaxation], list[int]] = {}
    for signal in (np.flatnonzero(needed[n_inputs:]) + n_inputs).tolist():
        levels[signal] = level = levels[neurons[signal].sources].max(initial=0) + 1
        alike.setdefault((level, neurons[signal].relaxation), []).append(signal)

    layer_of, place = np.zeros(len(neurons), int), np.arange(len(neurons))
    layers = [UnitLayer(IDENTITY, {}, np.zeros(n_inputs), np.arange(n_inputs))]
    for members in [*(alike[key] for key in sorted(alike, key=lambda key: key[0])), last]:
        own = [neurons[signal] for signal in members]
        rows = np.repeat(np.arange(len(own)), [len(neuron.sources) for neuron in own])
        sources = np.concatenate([neuron.sources for neuron in own])
        weights = np.concatenate([neuron.weights for neuron in own])
        reads, source_layers = {}, layer_of[sources]
        for source in np.flatnonzero(np.bincount(source_layers)).tolist():
            chosen, shape = source_layers == source, (len(own), len(layers[source].bias))
            reads[source] = matrix_of(weights[chosen], rows[chosen], place[sources[chosen]], shape)
        layer_of[members], place[members] = len(layers), np.arange(len(own))
        bias = np.array([neuron.bias for neuron in own])
        layers.append(UnitLayer(own[0].relaxation, reads, bias, np.array(members)))
    return layers


def rows_of(matrix: Matrix, rows: Array) -> Array:
    """Some rows of a matrix, as a NumPy array."""
    return matrix[rows] if isinstance(matrix, np.ndarray) else matrix[rows].toarray()


def _affine(values: Sequence[Array], reads: dict[int, Matrix], bias: Array) -> Array:
    if not reads:
        return np.tile(bias, (len(values[0]), 1))
    total = bias
    for source, matrix in reads.items():
        total = values[source] @ matrix.T + total
    return total


def _contiguous(matrix: Matrix) -> Matrix:
    return np.ascontiguousarray(matrix) if isinstance(matrix, np.ndarray) else matrix


def matrix_of(weights: Array, rows: Array, columns: Array, shape: tuple[int, int]) -> Matrix:
    """With these entries, and zeros elsewhere."""
    cells = shape[0] * shape[1]
    if cells > _MOST_DENSE_CELLS and len(weights) < _SPARSE_SHARE * cells:
        from scipy.sparse import csr_array

        return csr_array((weights, (rows, columns)), shape)
    matrix = np.zeros(shape)
    matrix[rows, columns] = weights
    return matrix
