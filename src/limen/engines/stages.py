"""A network as stages of matrix products, which is how the BLAS engines take it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, final

import numpy as np

from limen.engines.planner import Offer
from limen.engines.workload import Workload
from limen.network import graph
from limen.network.activations import ActivationRecord, Curvature
from limen.network.network import Network
from limen.support.jit import Debt, debt_of
from limen.support.numbers import FLOAT_INTEGERS, SINGLE_INTEGERS, Array

# A matrix is kept whole if it is this small, or has a weight in one of so many cells.
_SMALL_MATRIX, _CELLS_A_WEIGHT = 1 << 12, 16
_WIDE_FAN_IN = 32
_SCIPY = debt_of("scipy.sparse", 0.15)

Places = slice | Array


class Product(NamedTuple):
    """Part of a stage's sums: a matrix times some inputs or some units, so many ticks ago."""

    matrix: Any  # a NumPy array or a SciPy sparse one
    sources: Places
    of_inputs: bool
    delay: int

    def read(self, inputs: Array, units: Array, columns: slice = slice(None)) -> Array:
        """The sources' values in the matrix's precision, from arrays with a row for each signal."""
        values = (inputs if self.of_inputs else units)[self.sources, columns]
        return values.astype(self.matrix.dtype, copy=False)


@final
@dataclass(frozen=True, eq=False)
class ProductStage:
    """Units of one kind and precision, which read only earlier stages without a delay."""

    units: Places
    activation: ActivationRecord
    products: list[Product]
    bias: Array  # (units, 1), in the stage's precision
    reads: Array  # the numbers of the stages that it reads
    is_exact: bool  # its sums are of whole numbers, and the same in any order
    decides: bool  # a threshold or a winner is among its units, or depends on them

    def activate(self, sums: Array) -> Array:
        """The values, which may take the place of the sums."""
        if self.activation.curvature is Curvature.HINGE:
            return np.maximum(sums, 0, out=sums)
        return self.activation.value(sums)


def stages_of(net: Network) -> list[ProductStage]:
    first, wiring = len(net.inputs), net.wiring
    layers = np.array([blocks[0].first_unit if blocks else -1 for blocks in wiring.blocks_of])
    members = graph.stages(net, alike=(layers, wiring.single, net.logical))
    stage_of = np.zeros(net.n_units, np.intp)
    for number, units in enumerate(members):
        stage_of[units] = number
    deciding = graph.cone(net, (first + np.flatnonzero(net.boolean[first:])).tolist())[first:]
    return [_stage(net, units, stage_of, bool(deciding[units].any())) for units in members]


def value_type(stages: Sequence[ProductStage]) -> type:
    """float32, if that holds the values of every unit."""
    fits = all(stage.activation.boolean or stage.bias.dtype == np.float32 for stage in stages)
    return np.float32 if fits else np.float64


def offer(name: str, make: Any, net: Network, work: Workload) -> Offer[Any]:
    """A BLAS engine's offer, guessed without a walk over the network."""
    wiring, links = net.wiring, net.wiring.sparse
    sparse_units = int(np.count_nonzero(links.fan_in))
    # A block that reads its own units has a stage for each.
    n_stages = sum(
        len(block.weights)
        if not block.delay and block.sources.stop > len(net.inputs) + block.first_unit
        else 1
        for block in wiring.dense
    )
    n_stages += min(sparse_units, 16 + sparse_units // 16)
    dense_bytes = sum(block.weights.nbytes for block in wiring.dense)
    per_link = 3e-11 if len(links) >= _WIDE_FAN_IN * sparse_units else 4e-10
    row = 3e-12 * dense_bytes + per_link * len(links)
    row += 8e-10 * len(net.signals) + 3e-9 * work.smooth_units
    debts = [Debt(5e-5 * n_stages + 5e-6 * net.n_units + 1e-7 * len(links) + 5e-10 * dense_bytes)]
    debts += [_SCIPY] if len(links) > _SMALL_MATRIX // _CELLS_A_WEIGHT else []
    return Offer(name, make, tuple(debts), 8e-6, 3e-6 * n_stages + 2e-11 * dense_bytes, row)


def _stage(net: Network, units: Array, stage_of: Array, decides: bool) -> ProductStage:
    first, activation = len(net.inputs), net.activations[units[0]].record
    parts = [*_sparse_parts(net, units), *_dense_parts(net, units)]
    read = np.concatenate([np.empty(0, int), *(signals for _, signals, _ in parts)])
    bias = net.bias[units]
    size = np.inf
    if net.boolean[read].all() and not net.wiring.typed.keys() & set(units.tolist()):
        size = _whole_size([matrix for matrix, _, _ in parts], bias)
    is_single = net.wiring.single[units[0]] and not net.logical[units[0]]
    is_exact = size < (SINGLE_INTEGERS if is_single else FLOAT_INTEGERS)
    kind = np.float32 if is_single or (activation.boolean and size < SINGLE_INTEGERS) else float
    products = []
    for matrix, signals, delay in parts:
        of_inputs = bool(signals[0] < first)
        places = _places(signals if of_inputs else signals - first)
        products.append(Product(matrix.astype(kind, copy=False), places, of_inputs, delay))
    reads = np.flatnonzero(np.bincount(stage_of[read[read >= first] - first])).astype(np.int32)
    bias = bias.astype(kind)[:, None]
    return ProductStage(_places(units), activation, products, bias, reads, is_exact, decides)


def _sparse_parts(net: Network, units: Array) -> Iterator[tuple[Any, Array, int]]:
    """(matrix, its signals, delay): for each delay, one for the inputs and one for the units."""
    links = net.wiring.sparse
    chosen = links.of_units(units)
    targets = np.repeat(np.arange(len(units)), links.fan_in[units])
    keys = 2 * links.delays[chosen] + (links.sources[chosen] >= len(net.inputs))
    order = np.argsort(keys, kind="stable")
    for part in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(order) else ():
        own = chosen[part]
        signals, columns = np.unique(links.sources[own], return_inverse=True)
        shape, cells = (len(units), len(signals)), (targets[part], columns)
        if shape[0] * shape[1] <= max(_SMALL_MATRIX, _CELLS_A_WEIGHT * len(own)):
            matrix = np.zeros(shape)
            np.add.at(matrix, cells, links.weights[own])
        else:
            from scipy.sparse import csr_array

            matrix = csr_array((links.weights[own], cells), shape)
        yield matrix, signals, int(links.delays[own[0]])


def _dense_parts(net: Network, units: Array) -> Iterator[tuple[Any, Array, int]]:
    """The same, as views of the dense blocks where few columns are empty."""
    for block in net.wiring.blocks_of[units[0]]:
        rows = block.weights[_places(units - block.first_unit)]
        used = np.flatnonzero(rows.any(axis=0))
        for columns in np.split(
            used, [np.searchsorted(used, len(net.inputs) - block.first_source)]
        ):
            if len(columns):
                whole = np.arange(columns[0], columns[-1] + 1)
                # An empty column may not belong to a later stage, whose values are not there yet.
                ready = block.delay or whole[-1] + block.first_source < len(net.inputs)
                ready = ready or _all_earlier(net, whole + block.first_source, units[0])
                kept = whole if ready and len(whole) <= 2 * len(columns) else columns
                yield rows[:, _places(kept)], kept + block.first_source, block.delay


def _all_earlier(net: Network, signals: Array, unit: int) -> bool:
    return max(net.levels[signals[0] : signals[-1] + 1]) < net.levels[len(net.inputs) + unit]


def _whole_size(matrices: Sequence[Any], bias: Array) -> float:
    """The most a unit's weights and bias add up to without signs; inf unless all are whole."""
    numbers = [each if isinstance(each, np.ndarray) else each.data for each in (bias, *matrices)]
    if not all(np.array_equal(each, np.rint(each)) for each in numbers):
        return np.inf
    with np.errstate(over="ignore"):
        return float(
            sum((abs(each).sum(axis=1, dtype=float) for each in matrices), abs(bias)).max()
        )


def _places(ascending: Array) -> Places:
    """A slice if one will do, since that copies nothing."""
    first, last = int(ascending[0]), int(ascending[-1])
    return slice(first, last + 1) if last - first + 1 == len(ascending) else ascending
