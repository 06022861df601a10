"""SAT-based exact synthesis: is there a network of one given shape for some rows?

The variables say what each unit does on each row, and weights stay out of the formula. A unit is
a threshold function of what it reads unless it is summable: some of its true rows add up to the
same as some of its false rows. Each such sum that the LP finds becomes a clause. When no
assignment is left, no network of that shape exists, with any weights.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import combinations, count, pairwise, product
from typing import NamedTuple, final

import numpy as np
from pysat.solvers import Cadical195

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.circuits.truth_tables import as_column
from limen.network.rows import counting
from limen.support.numbers import Array
from limen.synthesis.constraints import Constraints
from limen.verify.sat import OutOfWork, solve_within
from limen.verify.separability import separate

USUAL_WORK = 600_000  # conflicts, and their worth in other steps
_LP_WORK = 100
_EAGER_ROWS = 64  # up to here, every sum of two rows against two is ruled out at the start
_LISTED_ROWS = 8  # in a longer sum, only the values at hand are ruled out

Sum = tuple[tuple[int, int], ...]  # (row, signed multiple): the true side is positive


@final
class Budget:
    def __init__(self, work: int, advance: Callable[[int], None]) -> None:
        self.left, self._advance = work, advance
        # Whether a network was set aside for its weights, so that finding none proves nothing.
        self.passed_over = False

    def spend(self, work: int) -> None:
        self.left -= work
        self._advance(work)
        if self.left <= 0:
            raise OutOfWork


class CareRows(NamedTuple):
    """Rows of inputs, with each output's value on them and whether it matters."""

    X: Array  # (rows, inputs)
    on: Array  # (outputs, rows)
    care: Array  # (outputs, rows)

    @classmethod
    def of(cls, circuit: Circuit) -> CareRows:
        """Every row on which some output matters."""
        width = len(circuit.inputs)
        tables = [table for table in tabulate(circuit, width, whole=True) if table]
        on = np.array([as_column(table.on, 1 << width) for table in tables])
        care = np.array([as_column(table.care, 1 << width) for table in tables])
        used = care.any(axis=0)
        used[0] |= not used.any()
        return cls(counting(width, 0, 1 << width)[used], on[:, used], care[:, used])


def realise(
    rows: CareRows, layers: Sequence[int], constraints: Constraints, budget: Budget
) -> ThresholdGraph | None:
    """A graph with these units at each level, in order and idle ones too; None if there is none."""
    with Cadical195() as solver:
        return _Encoding(rows, layers, constraints, budget, solver).solve()


def separated(X: Array, fires: Array, signals: Sequence[int]) -> tuple[ThresholdGate | None, Sum]:
    """The unit of least weights over X's columns, or else a sum that shows there is none."""
    answer = separate(X, fires, list(map(str, signals)), "y")
    if answer.weights is None or answer.threshold is None:
        return None, tuple(
            (each.row, int(each.times if each.label else -each.times)) for each in answer.witnesses
        )
    weights = {signal: int(weight) for signal, weight in zip(signals, answer.weights) if weight}
    return ThresholdGate(weights, int(answer.threshold)), ()


class _Sources(NamedTuple):
    """What a unit may read."""

    inputs: bool
    units: range


@final
class _Encoding:
    def __init__(
        self,
        rows: CareRows,
        layers: Sequence[int],
        constraints: Constraints,
        budget: Budget,
        solver: Cadical195,
    ) -> None:
        self.rows, self.constraints, self.budget, self.solver = rows, constraints, budget, solver
        self.width, self.fresh = rows.X.shape[1], count(1)
        budget.spend(sum(layers) * len(rows.X) // 16)
        self.fires = [[next(self.fresh) for _ in rows.X] for _ in range(sum(layers))]
        self.sources: list[_Sources] = []
        levels = [range(0)]
        for size in layers:
            before = levels[-1]
            if constraints.layered:
                self.sources += [_Sources(not before, before)] * size
            else:
                self.sources += [_Sources(True, range(before.stop))] * size
            levels.append(range(before.stop, before.stop + size))
        self.unbalanced: dict[tuple[int, Sum], int] = {}
        candidates = levels[-1] if constraints.layered else range(len(self.fires))
        self.choices = [self._choose_output(index, candidates) for index in range(len(rows.on))]
        self._break_symmetries(levels)
        self._forbid_small_sums()

    def _choose_output(self, index: int, candidates: range) -> list[int]:
        """A variable for each signal: that it is this output."""
        add, layered = self.solver.add_clause, self.constraints.layered
        cared, on = np.flatnonzero(self.rows.care[index]).tolist(), self.rows.on[index]
        if layered and len(candidates) == len(self.rows.on):  # a unit each, in any order
            candidates = candidates[index : index + 1]
        choices = [next(self.fresh) for _ in range(self.width + len(self.fires))]
        add(choices)
        for column, choice in zip(self.rows.X.T, choices):
            if (column != on)[cared].any() or (layered and self.fires):
                add([-choice])
        for unit, (fires, choice) in enumerate(zip(self.fires, choices[self.width :])):
            if unit not in candidates:
                add([-choice])
                continue
            for row in cared:
                add([-choice, fires[row] if on[row] else -fires[row]])
        return choices

    def _break_symmetries(self, levels: Sequence[range]) -> None:
        """Hidden units can be negated, and swapped within a level, with no change that matters."""
        add = self.solver.add_clause
        for unit, fires in enumerate(self.fires):
            add([-fires[0], *(each[self.width + unit] for each in self.choices)])
        for level in levels[:-1] if self.constraints.layered else ():
            for first, second in pairwise(level):
                differed: list[int] = []  # holds a variable: that they differ on an earlier row
                for a, b in zip(self.fires[first], self.fires[second]):
                    add([*differed, -a, b])
                    now = next(self.fresh)
                    add([*differed, -now, -a])
                    add([*differed, -now, b])
                    differed = [now]

    def _forbid_small_sums(self) -> None:
        X = self.rows.X.astype(int)
        pairs = list(combinations(range(len(X)), 2))
        if not all(sources.inputs for sources in self.sources):
            for a, b in pairs:
                self._forbid(((a, 1), (b, -1)), over_inputs=False)
        by_sum = defaultdict(list)
        for a, b in pairs if len(X) <= _EAGER_ROWS else ():
            by_sum[(X[a] + X[b]).tobytes()].append((a, b))
        for same in by_sum.values():
            for (a, b), (c, d) in combinations(same, 2):
                self._forbid(((a, 1), (b, 1), (c, -1), (d, -1)), over_inputs=True)

    def _forbid(self, rows: Sum, over_inputs: bool, values: Sequence[Sequence[bool]] = ()) -> None:
        """No unit splits these rows so, unless something that it reads tells the two sums apart."""
        for fires, (inputs, units) in zip(self.fires, self.sources):
            if inputs != over_inputs:
                continue
            if len(rows) <= _LISTED_ROWS:
                excuses = [self._unbalanced(unit, rows) for unit in units]
            elif any(sum(times * values[unit][row] for row, times in rows) for unit in units):
                continue
            else:
                excuses = [
                    self._differs(unit, row, values[unit][row]) for unit in units for row, _ in rows
                ]
            split = [fires[row] if times > 0 else -fires[row] for row, times in rows]
            self.solver.add_clause(excuses + split)
            self.solver.add_clause(excuses + [-literal for literal in split])
        self.budget.spend(1)

    def _differs(self, unit: int, row: int, value: int) -> int:
        return -self.fires[unit][row] if value else self.fires[unit][row]

    def _unbalanced(self, unit: int, rows: Sum) -> int:
        """A variable that is true only if the unit's values on the two sides add up differently."""
        if (unit, rows) not in self.unbalanced:
            variable = self.unbalanced[unit, rows] = next(self.fresh)
            for values in product((0, 1), repeat=len(rows)):
                if not sum(times * value for (_, times), value in zip(rows, values)):
                    others = [
                        self._differs(unit, row, value) for (row, _), value in zip(rows, values)
                    ]
                    self.solver.add_clause([-variable, *others])
            self.budget.spend((1 << len(rows)) // 16)
        return self.unbalanced[unit, rows]

    def solve(self) -> ThresholdGraph | None:
        while True:
            found, conflicts = solve_within(self.solver, [], self.budget.left)
            self.budget.spend(self.budget.left if found is None else conflicts)
            if not found:
                return None
            true = {literal for literal in self.solver.get_model() if literal > 0}
            values = [[variable in true for variable in fires] for fires in self.fires]
            graph = ThresholdGraph(self.width)
            if all(self._add_unit(graph, unit, values) for unit in range(len(values))):
                for choices in self.choices:
                    place = next(place for place, each in enumerate(choices) if each in true)
                    graph.outputs.append(2 * (place + 1))
                return graph

    def _add_unit(self, graph: ThresholdGraph, unit: int, values: list[list[bool]]) -> bool:
        """Add the unit with its least weights, or else a clause that rules these values out."""
        inputs, units = self.sources[unit]
        signals = list(range(1, self.width + 1)) if inputs else []
        signals += [self.width + 1 + each for each in units]
        columns = np.array([*self.rows.X.T, *values], bool)[[signal - 1 for signal in signals]]
        self.budget.spend(_LP_WORK)
        made, summable = separated(columns.T, np.array(values[unit]), signals)
        if made is None:
            self._forbid(summable, inputs, values)
            return False
        if self.constraints.allow(made):
            graph.append(made)
            return True
        self.budget.passed_over = True
        self.solver.add_clause(
            [
                self._differs(each, row, value)
                for each in (*units, unit)
                for row, value in enumerate(values[each])
            ]
        )
        return False
