"""Engines that add in the reference's order, and so give its every bit: for rows, and in time."""

import ctypes
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property, partial
from typing import final

import numpy as np

from limen.engines import ordered_kernels as kernels
from limen.engines.machine_code import CACHE_LINE, LLVM, Type, address_of, has_wide_vectors
from limen.engines.ordered_tables import NetworkTables, whole_factors
from limen.engines.planner import Offer
from limen.engines.workload import Workload
from limen.network import reference
from limen.network.network import Network
from limen.network.rows import require_valid
from limen.support import threads
from limen.support.jit import Debt, debt_of
from limen.support.numbers import Array

Run = Callable[[Array], Array]  # from (rows, inputs) of any numeric type to (rows, outputs)
Evaluate = Callable[[Array, Array], tuple[Array, Array]]  # as `reference.evaluate`

_MOST_VECTOR_SIGNALS = 1 << 18
_PIECE_WORK = 1 << 25  # connections times rows, so that Ctrl-C is answered
_PIECE_CELLS = 1 << 17
_FEW_CELLS = 1 << 10
_REFERENCE_CELLS = 1 << 20
_C_CALL_SECONDS, _VECTOR_EXP_SECONDS = 1e-8, 1e-9  # for one unit in one row


@final
class OrderedEngines:
    """The reference, and its copies in machine code for one row or for a vector of rows."""

    def __init__(self, net: Network, work: Workload) -> None:
        self._net, self._work = net, work
        self._tabulating = Debt(1.5e-5 * net.n_units + 2e-8 * work.connections)
        # In float32, twice the rows fit a vector.
        is_single = work.is_single and min(net.output_signals) >= len(net.inputs)
        self._row_number = Type("float" if is_single else "double")

    def for_rows(self) -> Iterator[Offer[Run]]:
        yield self._by_reference(self._run_reference)
        yield self._in_machine_code("ordered", _Rows, None)
        yield self._in_machine_code("ordered vectors", _Rows, self._row_number)

    def fused(self) -> Offer[Run]:
        """With fused multiply-adds, and exp and tanh of whole vectors. The last bits differ."""
        offer = self._in_machine_code("fused vectors", _fused_rows, self._row_number)
        saved = (_C_CALL_SECONDS - _VECTOR_EXP_SECONDS) * self._work.smooth_units
        return replace(offer, row=0.8 * (offer.row - saved))

    def for_ticks(self) -> Iterator[Offer[Evaluate]]:
        yield self._by_reference(partial(reference.evaluate, self._net))
        yield self._in_machine_code("ordered", _Ticks, None)
        yield self._in_machine_code("ordered vectors", _Ticks, Type("double"))

    @cached_property
    def factors(self) -> Array | None:
        """None if the kernels lack an activation, or if floats cannot decide a unit exactly."""
        is_known = set(self._net.activations) <= kernels.ACTIVATIONS.keys()
        return whole_factors(self._net) if is_known else None

    def _by_reference[Engine](self, engine: Engine) -> Offer[Engine]:
        units, work = self._net.n_units, self._work
        exact_terms = work.connections if self._net.logical.any() else 0
        row = 5e-9 * work.connections + 1e-8 * units + 5e-8 * work.smooth_units
        call = 2e-5 + 3e-6 * units + 5e-7 * exact_terms
        return Offer("reference", lambda: engine, call=call, tick=1.2e-5 * units, row=row)

    def _in_machine_code[Engine](
        self, name: str, engine: Callable[[NetworkTables, Type], Engine], number: Type | None
    ) -> Offer[Engine]:
        """For a row at a time, or for a vector of rows that are kept as such numbers."""
        net, work = self._net, self._work

        def make() -> Engine | None:
            if self.factors is None or (number and len(net.signals) > _MOST_VECTOR_SIGNALS):
                return None
            lanes = Type("double")
            if number:
                lanes = Type(number.element, (256 if has_wide_vectors() else 64) // number.size)
            return engine(NetworkTables(net, self.factors, lanes.lanes), lanes)

        debts = self._tabulating, LLVM, debt_of((engine, number), 0.06 if number else 0.03)
        call, tiled = 1e-5 if engine is _Ticks else 2e-6, work.tiled_connections
        ports = 4e-10 * (len(net.inputs) + len(net.outputs))
        ports += 1e-9 * len(net.signals) if engine is _Ticks else 0
        by_lane = ports + _C_CALL_SECONDS * work.smooth_units
        if not number:
            row = by_lane + 6e-11 * tiled + 8e-10 * (work.connections - tiled) + 2e-9 * net.n_units
            return Offer(name, make, debts, call, row=row)
        sums = 3e-12 * tiled + 6e-12 * (work.connections - tiled) + 2e-11 * net.n_units
        row = by_lane + number.size * sums
        return Offer(name, make, debts, call, tick=256 // number.size * row, row=row)

    def _run_reference(self, table: Array) -> Array:
        net = self._net
        result: Array = np.empty((len(table), len(net.outputs)), net.output_type)
        step = max(1, _REFERENCE_CELLS // max(1, len(net.signals)))
        for start in range(0, len(table), step):
            require_valid(net, block := table[start : start + step], start)
            result[start : start + step] = reference.outputs(net, block[:, None])
        return result


@final
class _Rows:
    def __init__(self, tables: NetworkTables, lanes: Type, may_fuse: bool = False) -> None:
        self._tables, self._net = tables, tables.net
        self._kernel = cache(lambda given: kernels.for_rows(lanes, Type(given), may_fuse).call)
        signals = len(tables.net.signals) + tables.width
        self._space = ctypes.c_char * (signals * lanes.size + CACHE_LINE)
        ports = len(tables.net.inputs) + len(tables.net.outputs)
        self._step = max(4, min(_PIECE_WORK // tables.size, _PIECE_CELLS // ports) // 64) * 64

    def __call__(self, table: Array) -> Array:
        if 0 < len(table) <= self._step:
            return self._run(table, 0).astype(self._net.output_type, copy=False)
        result: Array = np.empty((len(table), len(self._net.outputs)), self._net.output_type)

        def run_piece(start: int) -> None:
            piece = slice(start, start + self._step)
            result[piece] = self._run(table[piece], start)

        threads.for_each(run_piece, range(0, len(table), self._step))
        return result

    def _run(self, block: Array, start: int) -> Array:
        is_single = block.dtype == np.float32
        X = np.ascontiguousarray(block, None if is_single else np.float64)
        Y = np.empty((len(block), len(self._net.outputs)))
        # For a few rows, bytes and buffers reach the kernel sooner than an array's address does.
        source = X.tobytes() if X.size < _FEW_CELLS else address_of(X)
        target = ctypes.byref(ctypes.c_char.from_buffer(Y.data))
        kernel = self._kernel("float" if is_single else "double")
        if kernel(self._tables.address, source, target, len(block), self._space()):
            require_valid(self._net, block, start)
        return Y


def _fused_rows(tables: NetworkTables, lanes: Type) -> _Rows:
    return _Rows(tables, lanes, may_fuse=True)


@final
class _Ticks:
    def __init__(self, tables: NetworkTables, lanes: Type) -> None:
        self._tables, self._lanes = tables, lanes.lanes
        self._kernel = kernels.for_ticks(lanes).call

    def __call__(self, X: Array, past: Array) -> tuple[Array, Array]:
        (sequences, ticks, n_inputs), (_, start, n_signals) = X.shape, past.shape
        sums = np.empty((sequences, ticks, n_signals - n_inputs))
        values = np.empty((sequences, ticks, n_signals))
        n_units = n_signals - n_inputs
        room = np.empty((ticks * n_units + self._tables.width, self._lanes))  # a tile may run over
        own_sums = room[: ticks * n_units].reshape(ticks, n_units, self._lanes)
        own = np.zeros((start + ticks, n_signals, self._lanes))
        step = max(1, _PIECE_WORK // self._tables.size)
        for first in range(0, sequences, self._lanes):
            chosen, count = slice(first, first + self._lanes), min(self._lanes, sequences - first)
            own[:start, :, :count] = past[chosen].transpose(1, 2, 0)
            own[start:, :n_inputs, :count] = X[chosen].transpose(1, 2, 0)
            for tick in range(0, ticks, step):
                places = self._tables.address, address_of(own_sums[tick:]), address_of(own)
                self._kernel(*places, start + tick, start + min(tick + step, ticks))
            sums[chosen] = own_sums[..., :count].transpose(2, 0, 1)
            values[chosen] = own[start:, :, :count].transpose(2, 0, 1)
        sums /= self._tables.factors
        return sums, values
