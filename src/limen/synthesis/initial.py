"""Networks of different structure for one circuit, for the search to start from."""

import random
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.lowering import lower_threshold
from limen.circuits.tabulation import OutputTable, tabulate
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.circuits.truth_tables import as_column
from limen.circuits.xag import Gates
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import Shape, of_count, parity, threshold
from limen.synthesis.gate_mapping import Translator
from limen.synthesis.sop import Cover, TooMany, add_cover, irredundant
from limen.verify.bdd import Diagrams, TooLarge
from limen.verify.stimuli import random_rows

_WIDEST_TABLE = 20
_TABLE_WORK = 1 << 33
_DIAGRAM_GATES, _DIAGRAM_INPUTS = 20_000, 390
_DIAGRAM_STEPS, _DIAGRAM_STEPS_PER_GATE = 200_000, 50
_MERGED_UNITS = 20_000
_MERGE_WORK_PER_UNIT, _MERGE_CONFLICTS = 8, 50


@final
class Starts:
    def __init__(self, circuit: Circuit, constraints: Constraints) -> None:
        self._circuit, self._constraints = circuit, constraints
        self._translator = Translator(circuit, constraints)
        self._tables = tabulate(circuit, _WIDEST_TABLE, _TABLE_WORK)

    def from_gates(self, shape: Shape) -> Iterator[ThresholdGraph]:
        """The circuit's own structure, and that with its counts, adders or parities rebuilt."""
        plain = self._translator.graph(shape)
        if any(self._counts):
            graph = plain.with_units(plain.units)
            for index, found in enumerate(self._counts):
                if found is not None:
                    graph.outputs[index] = self._add_count(graph, *found, shape)
            yield graph.pruned()
        yield plain
        if self._translator.adders:
            yield self._translator.graph(shape, adders=True)
        unshared = self._translator.graph(shape, unshare=True)
        if unshared.units != plain.units and len(unshared.units) <= 3 * len(plain.units):
            yield unshared

    def from_tables(self, base: ThresholdGraph, most: int) -> Iterator[ThresholdGraph]:
        """`base`, with sums of products for the outputs that have one of at most `most`."""
        graph = base.with_units(base.units)
        for index, table in enumerate(self._tables):
            covers: list[tuple[Cover, int]] = []
            for negated in (0, 1) if table and not self._counts[index] and most > 0 else ():
                try:
                    assert table is not None
                    wanted = table._replace(on=table.on ^ table.care * negated)
                    covers.append(
                        (irredundant(wanted, min([most, *(len(c) for c, _ in covers)])), negated)
                    )
                except TooMany:
                    continue
            if covers:
                cover, negated = min(covers, key=lambda pair: len(pair[0]))
                graph.outputs[index] = add_cover(graph, cover, self._constraints) ^ negated
            most -= len(cover) if covers else most // 8 * (table is not None)
        if graph.outputs != base.outputs:
            yield graph.tidied()

    def from_diagrams(self, most: int) -> Iterator[ThresholdGraph]:
        """A choice for each node of a decision diagram, where that has at most `most` nodes."""
        gates, outputs, _ = self._circuit.lowered
        if len(gates) > _DIAGRAM_GATES or gates.n_inputs > _DIAGRAM_INPUTS:
            return
        for order in ((), _by_influence(gates, outputs)):
            diagrams = Diagrams(min(_DIAGRAM_STEPS, _DIAGRAM_STEPS_PER_GATE * len(gates)))
            try:
                edges = diagrams.of(gates, outputs, order=order)
            except TooLarge:
                continue
            if len(choices := diagrams.choices(edges)) <= most:
                yield self._choosing(choices, edges)

    def _choosing(
        self, choices: dict[int, tuple[int, int, int]], edges: list[int]
    ) -> ThresholdGraph:
        graph, literals = ThresholdGraph(len(self._circuit.inputs)), {0: 0}
        gated = Counter((node, edge >> 1) for node, *both in choices.values() for edge in both)

        def unit(terms: list[tuple[int, int]], need: int) -> int:
            return threshold(graph, terms, need, self._constraints)

        for own, (node, *both) in choices.items():
            select, (low, high) = 2 * node, (literals[edge >> 1] ^ (edge & 1) for edge in both)
            chosen = unit([(select, 1), (high, 1)], 2)
            if gated[node, both[0] >> 1] > 1 and min(low, high) > 1:
                # As in a shifter, where another choice needs select & low too.
                literals[own] = unit(
                    [(chosen, 1), (low, 1), (unit([(select, 1), (low, 1)], 2), -1)], 1
                )
            else:
                literals[own] = unit([(chosen, 2), (select ^ 1, 1), (low, 1)], 2)
        graph.outputs = [literals[edge >> 1] ^ (edge & 1) for edge in edges]
        return graph.tidied()

    @cached_property
    def _counts(self) -> list[tuple[list[int], list[int]] | None]:
        return [table and _as_count(table) for table in self._tables]

    def _add_count(
        self, graph: ThresholdGraph, literals: list[int], values: list[int], shape: Shape
    ) -> int:
        if all(value == (count + values[0]) % 2 for count, value in enumerate(values)):
            return parity(graph, literals, shape, self._constraints) ^ values[0]
        return of_count(graph, literals, values, shape, self._constraints)


def _as_count(table: OutputTable) -> tuple[list[int], list[int]] | None:
    """Literals, and the value for each count of true ones, if the table is so symmetric."""
    rows = 1 << len(table.inputs)
    on, care = as_column(table.on, rows), as_column(table.care, rows)
    grid = (on + 2 * care.view(np.uint8)).reshape((2,) * len(table.inputs))
    axes = [axis for axis in range(grid.ndim) if not np.array_equal(grid, np.flip(grid, axis))]
    if len(axes) < 3:
        return None
    grid = grid[tuple(slice(None) if axis in axes else 0 for axis in range(grid.ndim))]
    flips = [not np.array_equal(grid, grid.swapaxes(0, axis)) for axis in range(len(axes))]
    counts = np.bitwise_count(np.arange(grid.size, dtype=np.uint32))
    for negated in ([False] * len(axes), flips):
        marks = np.flip(grid, tuple(np.flatnonzero(negated).tolist())).ravel()
        off, ones = (
            np.bincount(counts[marks == mark], minlength=len(axes) + 1) > 0 for mark in (2, 3)
        )
        if not (off & ones).any():
            values: list[int] = []
            for known, value in zip(off | ones, ones):  # a free count follows the one before
                values.append(int(value) if known or not values else values[-1])
            return [2 * table.inputs[axis] + 2 + flip for axis, flip in zip(axes, negated)], values
    return None


def _by_influence(gates: Gates, outputs: list[int]) -> list[int]:
    """The inputs' nodes, those first whose change most often changes an output."""
    rows, width = 256, gates.n_inputs
    block, patterns = (1 << rows) - 1, random_rows(width, rows, random.Random(0))
    copies = sum(1 << rows * index for index in range(width + 1))  # the last has no input changed
    changed = [pattern * copies ^ block << rows * index for index, pattern in enumerate(patterns)]
    values = gates.evaluate(changed, block * copies, outputs)
    differences = [value ^ (value >> rows * width) * copies for value in values]
    flips = [
        sum((each >> rows * i & block).bit_count() for each in differences) for i in range(width)
    ]
    return sorted(range(1, width + 1), key=lambda node: -flips[node - 1])


def merged(graph: ThresholdGraph) -> ThresholdGraph:
    """A copy in which units that compute the same are one: the shallowest of them."""
    if not 2 < len(graph.units) <= _MERGED_UNITS:
        return graph
    from limen.verify.sat_sweeping import Sweeper

    gates = Gates(graph.n_inputs)
    literals = dict(enumerate([0, *gates.inputs]))
    budget = _MERGE_WORK_PER_UNIT * (1000 + len(graph.units))
    with Sweeper(gates, budget, _MERGE_CONFLICTS) as sweeper:
        for signal, (weights, need) in graph.units.items():
            operands = [literals[source] for source in weights]
            literals[signal] = sweeper.merge(
                lower_threshold(gates, operands, [*weights.values()], need), operands
            )
    same, levels = defaultdict(list), graph.levels()
    for signal, literal in literals.items():
        same[literal >> 1].append(signal)
    units = dict(graph.units)
    for signals in same.values():
        best = min(signals, key=levels.__getitem__)
        for signal in signals:
            if signal != best:
                units[signal] = ThresholdGate.of(
                    [(2 * best ^ literals[signal] ^ literals[best], 1)], 1
                )
    return graph.with_units(units).tidied()
