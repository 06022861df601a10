"""Engines that add in the reference's order, and so give its every bit: for rows, and in time."""

import ctypes
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import TypeVar, final

import numpy as np

from limen.engines import ordered_kernels as kernels
from limen.engines.machine_code import CACHE_LINE, LLVM, Type, address_of
from limen.engines.planner import Offer
from limen.engines.workload import Workload
from limen.network import reference
from limen.network.network import Network
from limen.network.rows import require_valid
from limen.support import threads
from limen.support.jit import Debt, debt_of
from limen.support.numbers import FLOAT_INTEGERS, Array, whole_multiples

Run = Callable[[Array], Array]  # from (rows, inputs) of any numeric type to (rows, outputs)
Evaluate = Callable[[Array, Array], tuple[Array, Array]]  # as `reference.evaluate`
Engine = TypeVar("Engine")

_VECTOR_BYTES = 256
_MOST_VECTOR_SIGNALS = 1 << 18
_PIECE_WORK = 1 << 25  # connections times rows, so that Ctrl-C is answered
_PIECE_CELLS = 1 << 16
_REFERENCE_CELLS = 1 << 20


@final
class OrderedEngines:
    """The reference, and its copies in machine code for one row or for a vector of rows."""

    def __init__(self, net: Network, work: Workload) -> None:
        self._net, self._work = net, work
        self._tabulating = Debt(2e-6 * net.n_units + 3e-8 * work.connections)

    def for_rows(self) -> Iterator[Offer[Run]]:
        yield self._by_reference(self._run_reference)
        # In float32, twice the rows fit a vector.
        is_single = self._work.is_single and min(self._net.output_signals) >= len(self._net.inputs)
        yield from self._in_machine_code(_Rows, "float" if is_single else "double")

    def for_ticks(self) -> Iterator[Offer[Evaluate]]:
        yield self._by_reference(partial(reference.evaluate, self._net))
        yield from self._in_machine_code(_Ticks, "double")

    @cached_property
    def tables(self) -> "_Tables | None":
        """None if the kernels lack an activation, or if floats cannot decide a unit exactly."""
        net = self._net
        if not set(net.activations) <= kernels.ACTIVATIONS.keys():
            return None
        numbers = _whole_numbers(net)
        return None if numbers is None else _Tables(net, *numbers)

    def _by_reference(self, engine: Engine) -> Offer[Engine]:
        units, work = self._net.n_units, self._work
        exact_terms = work.connections if self._net.logical.any() else 0
        row = 5e-9 * work.connections + 1e-8 * units + 5e-8 * work.smooth_units
        call = 2e-5 + 3e-6 * units + 5e-7 * exact_terms
        return Offer("reference", lambda: engine, call=call, tick=1.2e-5 * units, row=row)

    def _in_machine_code(
        self, engine: Callable[["_Tables", Type], Engine], element: str
    ) -> Iterator[Offer[Engine]]:
        net, work = self._net, self._work
        in_order = 8e-10 * work.connections + 3e-9 * net.n_units
        by_lane = 8e-10 * (len(net.inputs) + len(net.outputs)) + 1e-8 * work.smooth_units
        vector = Type(element, _VECTOR_BYTES // Type(element).size)
        for name, lanes in (("ordered", Type("double")), ("ordered vectors", vector)):
            if lanes.lanes == 1 or len(net.signals) <= _MOST_VECTOR_SIGNALS:

                def make(lanes: Type = lanes) -> Engine | None:
                    return None if self.tables is None else engine(self.tables, lanes)

                debts = self._tabulating, LLVM, debt_of((engine, lanes), 0.02)
                row = by_lane + (in_order if lanes.lanes == 1 else 1.5 * in_order / lanes.lanes)
                call = 2e-6 if engine is _Rows else 1e-5
                yield Offer(name, make, debts, call, tick=(lanes.lanes - 1) * row, row=row)

    def _run_reference(self, table: Array) -> Array:
        net = self._net
        result: Array = np.empty((len(table), len(net.outputs)), net.output_type)
        step = max(1, _REFERENCE_CELLS // max(1, len(net.signals)))
        for start in range(0, len(table), step):
            require_valid(net, block := table[start : start + step], start)
            result[start : start + step] = reference.outputs(net, block[:, None])
        return result


def _whole_numbers(net: Network) -> tuple[Array, Array, Array] | None:
    """Weights, biases and denominators, where each exactly decided unit's are whole numbers."""
    links = net.connections
    weights, bias, over = links.weights.copy(), net.bias.copy(), np.ones(net.n_units)
    scaled = net.logical & ((links.total(weights % 1) > 0) | (bias % 1 > 0))
    scaled[list(net.wiring.typed)] = True
    for unit in np.flatnonzero(scaled).tolist():
        numbers, scale = whole_multiples(net.exact_numbers(unit))
        if sum(map(abs, numbers)) + scale > FLOAT_INTEGERS:
            return None
        weights[links.of(unit)], bias[unit], over[unit] = numbers[:-1], numbers[-1], scale
    fits = links.total(abs(weights)) < FLOAT_INTEGERS - abs(bias)
    return (weights, bias, over) if fits[net.logical].all() else None


@final
class _Tables:
    """A network as the kernels read it. `address` leads to a `kernels.Tables`."""

    def __init__(self, net: Network, weights: Array, bias: Array, over: Array) -> None:
        self.net, links = net, net.connections
        starts, single = links.starts * kernels.LINK.itemsize, net.wiring.single & ~net.logical
        numbers = {kind: number for number, kind in enumerate(kernels.ACTIVATIONS)}
        spans = [
            (each.start, each.stop, numbers[net.activations[each.start]]) for each in net.spans
        ]
        self._arrays = [
            np.rec.fromarrays([links.sources, links.delays, weights], kernels.LINK),
            np.rec.fromarrays([starts[:-1], starts[1:], single, bias, over], kernels.UNIT),
            np.array(spans, kernels.SPAN),
            net.boolean[: len(net.inputs)].astype(np.int64),
            np.array(net.output_signals, np.int64),
        ]
        addresses = [address_of(array) for array in self._arrays]
        addresses.insert(3, addresses[2] + self._arrays[2].nbytes)
        sizes = len(net.inputs), len(net.outputs), len(net.signals)
        self._record = np.array([*addresses, *sizes], np.int64)
        self.address = address_of(self._record)
        self.size = len(links) + len(net.signals)


@final
class _Rows:
    def __init__(self, tables: _Tables, lanes: Type) -> None:
        self._tables, self._net = tables, tables.net
        self._kernel = kernels.for_rows(lanes).call
        self._space = ctypes.c_char * (len(tables.net.signals) * lanes.size + CACHE_LINE)
        ports = len(tables.net.inputs) + len(tables.net.outputs)
        self._step = max(1, min(_PIECE_WORK // tables.size, _PIECE_CELLS // ports) // 64) * 64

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
        # For a few rows, bytes and buffers reach the kernel sooner than an array's address does.
        X = block.astype(np.float64, copy=False).tobytes()
        Y = np.empty((len(block), len(self._net.outputs)))
        target = ctypes.byref(ctypes.c_char.from_buffer(Y.data))
        if self._kernel(self._tables.address, X, target, len(block), self._space()):
            require_valid(self._net, block, start)
        return Y


@final
class _Ticks:
    def __init__(self, tables: _Tables, lanes: Type) -> None:
        self._tables, self._lanes = tables, lanes.lanes
        self._kernel = kernels.for_ticks(lanes).call

    def __call__(self, X: Array, past: Array) -> tuple[Array, Array]:
        (sequences, ticks, n_inputs), (_, start, n_signals) = X.shape, past.shape
        sums = np.empty((sequences, ticks, n_signals - n_inputs))
        values = np.empty((sequences, ticks, n_signals))
        own_sums = np.empty((ticks, n_signals - n_inputs, self._lanes))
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
        return sums, values
