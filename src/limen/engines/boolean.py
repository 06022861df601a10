"""Networks that run as gates: Boolean ones, and regions, which are gates over half-spaces."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import final

import numpy as np

from limen.circuits.lowering import lower_units
from limen.circuits.xag import Gates
from limen.engines.grid import GridIndex
from limen.engines.ordered import Run
from limen.engines.planner import Offer, Planner
from limen.engines.sliced import GateEngine, GateProgram, HalfSpaces, MachineEngine
from limen.engines.workload import guess_gates
from limen.network.activations import STEPS, Activation
from limen.network.network import Network
from limen.network.rows import as_bits, require_valid
from limen.support import threads
from limen.support.jit import Debt
from limen.support.numbers import Array

LOWERING_SECONDS = 4e-6  # a gate

_MOST_FAN_IN, _MOST_DIMENSIONS = 16, 256  # of half-spaces. Past these, a matrix product is faster.
_GRID_LINES, _GRID_ROWS, _GRID_BLOCK = 50, 1 << 18, 1 << 14
_GRID_SAMPLE, _GRID_REACH = 1024, 1e100


def gates_of(net: Network, given: Sequence[int]) -> GateProgram:
    """The network's exactly decided units as gates, whose inputs are the `given` signals."""

    fewest = net.is_boolean  # a shape's grid settles more of its cells through diagrams

    def lower() -> tuple[Gates, list[int]]:
        gates = Gates(len(given))
        literals = dict(zip(given, gates.inputs))
        lower_units(gates, net, np.flatnonzero(net.logical).tolist(), literals, fewest)
        return gates, [literals[signal] for signal in net.output_signals]

    size = guess_gates(net)
    return GateProgram(lower, size, size * LOWERING_SECONDS)


def offers_for_bits(net: Network, gates: GateProgram) -> Iterator[Offer[Run]]:
    def check(block: Array, start: int) -> Array:
        return as_bits(net.inputs, block, start)

    def run(engine: GateEngine, table: Array) -> Array:
        out = np.empty((len(table), len(net.outputs)), bool)
        engine.run(table, out, check)
        return out

    for offer in gates.offers(len(net.inputs) + len(net.outputs), packed=False):
        yield offer.adapted(lambda engine: partial(run, engine))


def offers_for_points(net: Network) -> Iterator[Offer[Run]]:
    """None, unless every unit is a half-space over real inputs or is decided exactly."""
    if (sides := _half_spaces(net)) is None:
        return
    gates = gates_of(net, (len(net.inputs) + np.flatnonzero(~net.logical)).tolist())

    def check(block: Array, start: int) -> Array:
        require_valid(net, block, start)
        return block

    def run(engine: MachineEngine, table: Array) -> Array:
        out = np.empty((len(table), len(net.outputs)), bool)
        engine.run_points(sides, table, out, check)
        return out

    per_row = 1e-9 * len(net.inputs) + 2.5e-11 * len(sides.weights)
    offers = [
        offer.adapted(lambda engine: partial(run, engine), "half-spaces, ")
        for offer in gates.in_machine_code(per_row)
    ]
    yield from offers
    if len(net.inputs) == 2 and (lines := len(sides.thresholds)) >= _GRID_LINES:
        debts = *gates.interpreting, Debt(5e-5 * lines)
        engine = _GridEngine(net, sides, gates, Planner(offers))
        # Another box needs another grid, so only a long job is worth it.
        call, row = 0.8 * _GRID_ROWS * per_row, 4e-9 + 0.1 * per_row
        yield Offer("grid", lambda: engine, debts, call=call, row=row)


def _half_spaces(net: Network) -> HalfSpaces | None:
    first, front = len(net.inputs), np.flatnonzero(~net.logical)
    if not (0 < first <= _MOST_DIMENSIONS and all(net.real_inputs) and len(front)):
        return None
    if set(net.activations) - STEPS or net.wiring.single.any() or min(net.output_signals) < first:
        return None
    links = net.connections
    chosen, fan_in = links.of_units(front), links.fan_in[front]
    if links.sources[chosen].max() >= first or fan_in.mean() > _MOST_FAN_IN:
        return None
    # A float sum plus the bias is at least 0 exactly when that sum is at least minus the bias.
    thresholds = -net.wiring.bias[front]
    strict = np.array([net.activations[unit] == Activation.STRICT for unit in front])
    thresholds[strict] = np.nextafter(thresholds[strict], np.inf)
    starts, sources = np.concatenate([[0], fan_in.cumsum()]), links.sources[chosen].astype(np.int64)
    return HalfSpaces(starts, sources, links.weights[chosen], thresholds)


@final
class _GridEngine:
    """Looks points of the plane up in a grid, and hands on those near the boundary."""

    def __init__(
        self, net: Network, sides: HalfSpaces, gates: GateProgram, others: Planner[Run]
    ) -> None:
        self._net, self._sides, self._gates, self._others = net, sides, gates, others
        self.grid: GridIndex | None = None

    def __call__(self, table: Array) -> Array:
        if (grid := self._grid_for(table)) is None:
            return self._others.choose(len(table))(table)
        result = np.empty((len(table), len(self._net.outputs)), bool)
        left: list[Array] = []

        def look_up(start: int) -> None:
            block, out = (each[start : start + _GRID_BLOCK] for each in (table, result))
            require_valid(self._net, block, start)
            left.append(start + grid.look_up(block.astype(float, copy=False), out))

        threads.for_each(look_up, range(0, len(table), _GRID_BLOCK))
        rows = np.concatenate(left)
        result[rows] = self._others.choose(len(rows))(table.take(rows, axis=0))
        return result

    def _grid_for(self, table: Array) -> GridIndex | None:
        if len(table) < _GRID_SAMPLE:
            return None
        sample = table[:: len(table) // _GRID_SAMPLE].astype(float)
        box = np.array([sample.min(axis=0), sample.max(axis=0)])
        if not (abs(box).max() < _GRID_REACH and np.ptp(box, axis=0).min() > 1 / _GRID_REACH):
            return None
        if (grid := self.grid) is None or not grid.suits(box):
            self.grid = grid = GridIndex(box, self._sides, *self._gates.lowered)
        return grid
