"""The fast ways to evaluate an unclocked network. `reference.py` defines what they must give."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, final

import numpy as np

from limen.circuits.lowering import lower_units
from limen.circuits.xag import Gates
from limen.engines.grid import Grid
from limen.engines.real import RealEngine
from limen.engines.sliced import SlicedEngine
from limen.engines.split import half_spaces, split
from limen.engines.staircase import staircases
from limen.network import reference
from limen.network.rows import as_bits, as_floats, require_valid
from limen.support import threads
from limen.support.errors import NetworkError
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

_BLOCK_BYTES = 1 << 21
_BRIEF = 256
_GRID_LINES, _GRID_ROWS, _GRID_BLOCK, _GRID_REACH = 100, 1 << 18, 1 << 14, 1e100


@final
class Engine:
    """Runs a network's real front in floating point, and its Boolean rest bit-sliced."""

    def __init__(self, net: "Network") -> None:
        self._net = net
        front, rest, handed = split(net)
        if net.is_boolean and not front:
            handed = list(range(len(net.inputs)))
        self._staircases = staircases(net)
        self._sides = half_spaces(net, front)
        if self._sides is not None:
            handed = [len(net.inputs) + unit for unit in front]
        self._front, self._handed = front, handed
        gates = Gates(len(handed))
        literals = dict(zip(handed, gates.inputs))
        lower_units(gates, net, rest, literals)
        signals = net.output_signals
        self._sliced_columns = [i for i, signal in enumerate(signals) if signal in literals]
        self._real_columns = [i for i, signal in enumerate(signals) if signal not in literals]
        self._logic = gates, [literals[signals[i]] for i in self._sliced_columns]
        self._sliced = SlicedEngine(*self._logic)
        self._grid: Grid | None = None
        self._calls = 0

    @cached_property
    def _real(self) -> RealEngine | None:
        return (
            RealEngine(self._net, self._front) if self._front or not self._net.is_boolean else None
        )

    def __call__(self, table: Array) -> Array:
        """(rows, inputs) of any numeric type gives (rows, outputs)."""
        net = self._net
        result: Array = np.empty((len(table), len(net.outputs)), net.output_type)
        if self._staircases:
            require_valid(net, table)
            for column, (knots, levels) in enumerate(self._staircases):
                result[:, column] = levels[np.searchsorted(knots, table[:, 0], "right")]
            return result
        if self._sides and self._run_by_grid(self._sides, table, result):
            return result
        if self._sides and self._sliced.run_points(
            self._sides, table, result, partial(require_valid, net)
        ):
            return result
        if self._is_brief(table):
            result[:] = reference.outputs(net, as_floats(net, table)[:, None])
            return result
        if (real := self._real) is None:
            self._sliced.run(table, result, lambda block, start: as_bits(net.inputs, block, start))
            return result
        wanted = [net.output_signals[column] for column in self._real_columns]
        step = max(256, _BLOCK_BYTES // (8 * len(net.signals)))

        def run_block(start: int) -> None:
            block, out = table[start : start + step], result[start : start + step]
            require_valid(net, block, start)
            values = real.evaluate(block)
            if wanted:
                out[:, self._real_columns] = values.take(wanted).T
            if self._sliced_columns:
                bits = np.empty((len(block), len(self._sliced_columns)), bool)
                self._sliced.run((values.take(self._handed) != 0).T, bits, job_rows=len(table))
                out[:, self._sliced_columns] = bits

        starts = range(0, len(table), step)
        if real.uses_blas:  # which has threads of its own
            for start in starts:
                run_block(start)
        else:
            threads.for_each(run_block, starts)
        return result

    def _is_brief(self, table: Array) -> bool:
        """Whether a small network's first few real sums are done before SciPy could be loaded."""
        net, self._calls = self._net, self._calls + 1
        if self._calls > 2 or net.is_boolean or net.wiring.dense:
            return False
        return max(len(table), net.n_units, len(net.wiring.sparse)) < _BRIEF

    def _run_by_grid(self, sides: Sequence[Array], table: Array, result: Array) -> bool:
        """For many points and many lines in the plane. False for any other job."""
        lines = len(self._front)
        if table.shape[1] != 2 or lines < _GRID_LINES or len(table) < _GRID_ROWS:
            return False
        sample = table[:: len(table) // 1024].astype(float)
        box = np.array([sample.min(axis=0), sample.max(axis=0)])
        if not (abs(box).max() < _GRID_REACH and np.ptp(box, axis=0).min() > 1 / _GRID_REACH):
            return False
        if (grid := self._grid) is None or not grid.suits(box):
            self._grid = grid = Grid(box, sides, *self._logic)
        left: list[Array] = []

        def look_up(start: int) -> None:
            block, out = (each[start : start + _GRID_BLOCK] for each in (table, result))
            require_valid(self._net, block, start)
            left.append(start + grid.look_up(block.astype(float, copy=False), out))

        threads.for_each(look_up, range(0, len(table), _GRID_BLOCK))
        rows = np.concatenate(left)
        found = np.empty((len(rows), result.shape[1]), bool)
        self._sliced.run_points(sides, table[rows], found, job_rows=len(table))
        result[rows] = found
        return True

    def packed(self, words: Array) -> Array:
        """(inputs, words) gives (outputs, words)."""
        from limen.engines.packing import pack, unpack

        net = self._net
        if any(net.real_inputs) or net.output_type is not bool:
            raise NetworkError("only a network with Boolean inputs and outputs runs on packed rows")
        if self._real is None:
            return self._sliced.run_packed(words)
        result = np.empty((len(net.outputs), words.shape[1]), np.uint64)
        for start in range(0, words.shape[1], 256):
            part = slice(start, start + 256)
            result[:, part] = pack(self(unpack(words[:, part])))
        return result
