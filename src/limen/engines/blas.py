"""Rows through matrix products. The few rows that come near a tie are run again, in order."""

from collections.abc import Callable
from typing import final

import numpy as np

from limen.engines.near_ties import StageNorms, TieWatch
from limen.engines.stages import ProductStage, stages_of, value_type
from limen.network.network import Network
from limen.network.rows import require_valid
from limen.support.numbers import Array

_BLOCK_BYTES = 1 << 19  # of signals, so that they stay in the second cache
_LEAST_BLOCK_ROWS = 256  # or else BLAS spends its time on rearranging the weights
_WAITING_CELLS = 1 << 20  # of the rows near a tie, which are run again together


@final
class BlasEngine:
    """Which units fire is the reference's choice. Real values may differ in their last bits."""

    def __init__(self, net: Network, in_order: Callable[[Array], Array]) -> None:
        self._net, self._in_order = net, in_order
        self._stages = stages_of(net)
        self._norms = [StageNorms.of(stage) if stage.decides else None for stage in self._stages]
        self._type = value_type(self._stages)
        row_bytes = np.dtype(self._type).itemsize * len(net.signals)
        weights = sum(block.weights.nbytes for block in net.wiring.dense)
        self._block_rows = max(_LEAST_BLOCK_ROWS, max(_BLOCK_BYTES, 4 * weights) // row_bytes)
        self._outputs = np.array(net.output_signals) - len(net.inputs)
        self._reads_inputs = bool(self._outputs.min() < 0)

    def __call__(self, table: Array) -> Array:
        net = self._net
        result: Array = np.empty((len(table), len(net.outputs)), net.output_type)
        units: Array = np.empty((net.n_units, min(len(table), self._block_rows)), self._type)
        near_ties: list[int] = []
        for start in range(0, len(table), self._block_rows):
            block = table[start : start + self._block_rows]
            require_valid(net, block, start)
            values = units[:, : len(block)]
            if (watch := self._evaluate(block.T, values)) is not None:
                near_ties += (start + np.flatnonzero(watch.doubtful)).tolist()
            if self._reads_inputs:
                values = np.vstack([values, block.T.astype(float)])  # where negative places lead
            result[start : start + len(block)] = values.take(self._outputs, axis=0).T
            is_last = start + len(block) == len(table)
            if near_ties and (is_last or len(near_ties) * len(net.signals) > _WAITING_CELLS):
                result[near_ties] = self._in_order(table[near_ties])
                near_ties = []
        return result

    def _evaluate(self, inputs: Array, units: Array) -> TieWatch | None:
        """Fill the units' values. Both arrays have a column for each row of the block."""
        watch = TieWatch(inputs.shape[1]) if any(self._norms) else None
        for number, (stage, norms) in enumerate(zip(self._stages, self._norms)):
            read = [product.read(inputs, units) for product in stage.products]
            in_place = isinstance(stage.units, slice) and stage.bias.dtype == units.dtype
            shape = len(stage.bias), units.shape[1]
            sums = units[stage.units] if in_place else np.empty(shape, stage.bias.dtype)
            _add_up(stage, read, sums)
            if watch and norms:
                watch.see(number, stage, norms, read, sums)
            values = stage.activate(sums)
            if not (in_place and values is sums):
                units[stage.units] = values
        return watch


def _add_up(stage: ProductStage, read: list[Array], sums: Array) -> None:
    matrices = [product.matrix for product in stage.products]
    if len(matrices) == 1 and isinstance(matrices[0], np.ndarray):
        np.matmul(matrices[0], read[0], out=sums)
        sums += stage.bias
    else:
        sums[:] = stage.bias
        for matrix, values in zip(matrices, read):
            sums += matrix @ values
