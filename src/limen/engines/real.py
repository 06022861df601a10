"""Floating-point evaluation, a stage of units at a time: sparse, or on BLAS where that suits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, final

import numpy as np

from limen.network import graph
from limen.network.activations import Activation, activate
from limen.network.reference import exact_sum
from limen.support.numbers import FLOAT_INTEGERS, Array, rounding_bound

if TYPE_CHECKING:
    from limen.network.network import Network

# BLAS sums in an order of its own. Smaller stages keep the reference's, and so its last bits.
_BLAS_WEIGHTS = 256
_BLAS_FAN_IN = 4
_BLAS_DENSITY = 0.125


@final
@dataclass(frozen=True)
class _Stage:
    units: list[int]
    sources: Array
    matrix: Any  # (units, sources), a NumPy array or a SciPy sparse one
    bias: Array  # (units, 1)
    activation: Activation
    doubt: Array | None  # (units, 1): an exactly decided sum this near zero is done again


@final
class Values:
    """The signals of a block of rows, kept as the stages made them so that few are copied."""

    def __init__(self, inputs: Array, homes: Array, places: Array) -> None:
        self.parts = [inputs]  # each (signals, rows)
        self._homes, self._places = homes, places

    def take(self, signals: Any) -> Array:
        """The values of these signals, of shape (signals, rows)."""
        homes, places = self._homes[signals], self._places[signals]
        if not len(homes):
            return self.parts[0][:0]
        cuts = (np.flatnonzero(homes[1:] != homes[:-1]) + 1).tolist()
        pieces = []
        for start, stop in zip([0, *cuts], [*cuts, len(homes)]):
            part, own = self.parts[homes[start]], places[start:stop]
            whole = len(own) == len(part) and (own[1:] > own[:-1]).all()
            pieces.append(part if whole else part[own])
        return np.concatenate(pieces) if cuts else pieces[0]


@final
class RealEngine:
    def __init__(self, net: "Network", units: Sequence[int]) -> None:
        self._net = net
        self._homes = np.zeros(len(net.signals), np.intp)
        self._places = np.arange(len(net.signals))
        self._stages = []
        for home, members in enumerate(_schedule(net, units), 1):
            self._stages.append(_stage(net, members))
            signals = np.array(members) + len(net.inputs)
            self._homes[signals], self._places[signals] = home, np.arange(len(members))
        self.uses_blas = any(isinstance(stage.matrix, np.ndarray) for stage in self._stages)

    def evaluate(self, block: Array) -> Values:
        """The front's signals for a block of shape (rows, inputs)."""
        values = Values(block.T, self._homes, self._places)
        for stage in self._stages:
            sums = stage.matrix @ values.take(stage.sources).astype(stage.bias.dtype, copy=False)
            sums += stage.bias
            if stage.doubt is not None:
                self._settle(stage, sums, ~(np.abs(sums) > stage.doubt), values)
            values.parts.append(activate(stage.activation, sums))
        return values

    def _settle(self, stage: _Stage, sums: Array, doubtful: Array, values: Values) -> None:
        for index in np.flatnonzero(doubtful.any(axis=1)):
            unit, rows, links = stage.units[index], doubtful[index], self._net.connections
            read = values.take(links.sources[links.of(unit)])[:, rows]
            sums[index, rows] = exact_sum(self._net, unit, read)


def _schedule(net: "Network", units: Sequence[int]) -> list[list[int]]:
    layers = np.array([blocks[0].first_unit if blocks else -1 for blocks in net.wiring.blocks_of])
    alike = layers, net.wiring.single, net.logical
    return [stage.tolist() for stage in graph.stages(net, units, alike)]


def _stage(net: "Network", units: list[int]) -> _Stage:
    wiring, logical = net.wiring, net.logical[units[0]]
    kind: Any = np.float32 if wiring.single[units[0]] and not logical else np.float64
    sources, matrix = _matrix(net, units)
    matrix, bias = matrix.astype(kind, copy=False), wiring.bias[units].astype(kind)
    doubt = None
    if logical:
        weights = matrix if isinstance(matrix, np.ndarray) else matrix.data
        with np.errstate(over="ignore"):
            magnitude = abs(matrix.copy()) @ np.ones(len(sources)) + np.abs(bias)
        whole = not ((weights % 1).any() or (bias % 1).any() or wiring.typed.keys() & set(units))
        if not whole or magnitude.max() >= FLOAT_INTEGERS:
            doubt = rounding_bound(magnitude, np.array(len(sources)))[:, None]
    return _Stage(units, sources, matrix, bias[:, None], net.activations[units[0]], doubt)


def _matrix(net: "Network", units: list[int]) -> tuple[Array, Any]:
    """The signals that these units read, and the weights on them."""
    blocks, mixed = net.wiring.blocks_of[units[0]], net.wiring.sparse.fan_in[units].any()
    for layer in blocks if len(blocks) == 1 and not mixed else ():
        if (
            layer.weights.any(axis=0).all()
            and units == list(range(net.n_units)[layer.units])
            and _suits_blas(layer.weights.size, *layer.weights.shape)
        ):
            return np.arange(layer.sources.start, layer.sources.stop), layer.weights
    from scipy.sparse import csr_array

    links = net.connections
    counts = links.fan_in[units]
    starts = np.concatenate([[0], np.cumsum(counts)])
    chosen = np.repeat(links.starts[units] - starts[:-1], counts) + np.arange(starts[-1])
    sources, columns = np.unique(links.sources[chosen], return_inverse=True)
    matrix = csr_array((links.weights[chosen], columns, starts), (len(units), len(sources)))
    return sources, matrix.toarray() if _suits_blas(len(chosen), *matrix.shape) else matrix


def _suits_blas(weights: int, units: int, sources: int) -> bool:
    return weights >= max(_BLAS_WEIGHTS, units * _BLAS_FAN_IN, units * sources * _BLAS_DENSITY)
