"""The fewest units for a small function, by SAT over what each unit does on each row.

Weights stay out of the formula. A unit is a threshold function of what it reads unless some of
its true rows add up to the same as some of its false rows, so each such sum that the LP finds
becomes a clause. When no assignment is left, no network of that size exists, with any weights.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, count, product
from typing import final

import numpy as np
from pysat.solvers import Cadical195

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.circuits.truth_tables import as_column
from limen.network.rows import counting
from limen.support import limits, progress
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.verify.sat import solve_within
from limen.verify.separability import separate

MOST_INPUTS = 8
_MOST_UNITS = 10
_WORK = 600_000  # conflicts, and their worth in other steps
_LP_WORK = 100
_EAGER_INPUTS = 6
_LISTED_ROWS = 8

Rows = tuple[tuple[int, int], ...]  # (row, signed multiple): the true side is positive


class _OutOfWork(Exception):
    pass


def require_small(circuit: Circuit) -> None:
    limits.require(len(circuit.inputs), MOST_INPUTS, "inputs for the exact method")


def fewest_units(
    circuit: Circuit, known: ThresholdGraph | None, constraints: Constraints, effort: float
) -> tuple[ThresholdGraph | None, bool]:
    """The smallest graph found, starting from a known one, and whether none is smaller."""
    problem = _Problem(circuit, constraints, int(effort * _WORK))
    size = _MOST_UNITS + 1 if known is None else known.n_units
    with progress.task("searching", problem.left) as problem.advance:
        try:
            while size > 0 and (smaller := problem.find(min(size - 1, _MOST_UNITS))) is not None:
                known, size = smaller, smaller.n_units
        except _OutOfWork:
            return known, False
    return known, size <= _MOST_UNITS + 1 and not problem.passed_over


@final
class _Problem:
    def __init__(self, circuit: Circuit, constraints: Constraints, work: int) -> None:
        self.width, self.constraints, self.left = len(circuit.inputs), constraints, work
        self.advance: progress.Advance = lambda amount: None
        self.passed_over = False  # a network was set aside for its weights or its fan-in
        rows = 1 << self.width
        tables = [table for table in tabulate(circuit, self.width, whole=True) if table]
        self.on = np.array([as_column(table.on, rows) for table in tables])
        self.care = np.array([as_column(table.care, rows) for table in tables])
        used = self.care.any(axis=0) | (np.arange(rows) == 0)
        self.X = counting(self.width, 0, rows)[used]
        self.on, self.care = self.on[:, used], self.care[:, used]

    def spend(self, work: int) -> None:
        self.left -= work
        self.advance(work)
        if self.left <= 0:
            raise _OutOfWork

    def find(self, most: int) -> ThresholdGraph | None:
        """A graph of at most this many units. A shape with idle units covers the smaller sizes."""
        for layers in self._shapes(most):
            with Cadical195() as solver:
                if (graph := _Attempt(self, layers, solver).solve()) is not None:
                    return graph
        return None

    def _shapes(self, units: int) -> Iterator[tuple[int, ...]]:
        """The number of units at each level."""
        deepest = min(units, self.constraints.max_depth)
        if not units or (self.constraints.max_depth == UNBOUNDED and not self.constraints.layered):
            yield (1,) * units
            return
        for depth in range(1 if self.constraints.layered else deepest, deepest + 1):
            for cuts in combinations(range(1, units), depth - 1):
                layers = tuple(np.diff([0, *cuts, units]).tolist())
                if layers[-1] <= len(self.on) or depth == 1:
                    yield layers
        if self.constraints.layered:  # there, an idle unit has no place
            yield from self._shapes(units - 1)


@final
class _Attempt:
    """One shape of network."""

    def __init__(self, problem: _Problem, layers: Sequence[int], solver: Cadical195) -> None:
        self.problem, self.solver, self.fresh = problem, solver, count(1)
        layered = problem.constraints.layered
        self.fires = [[next(self.fresh) for _ in problem.X] for _ in range(sum(layers))]
        self.reads: list[tuple[bool, range]] = []  # for each unit: the inputs too?, and which units
        start = previous = 0
        for size in layers:
            self.reads += [(not layered or not start, range(previous * layered, start))] * size
            previous, start = start, start + size
        self.unbalanced: dict[tuple[int, Rows], int] = {}
        self.choices = [
            self._choose_output(index, previous * layered) for index in range(len(problem.on))
        ]
        for unit, fires in enumerate(self.fires):
            # Negating a hidden unit changes nothing that matters, so each is off on the first row.
            solver.add_clause([-fires[0], *(each[problem.width + unit] for each in self.choices)])
        self._forbid_small_sums()

    def _choose_output(self, index: int, first_unit: int) -> list[int]:
        """A variable for each signal: that it is this output."""
        problem, add = self.problem, self.solver.add_clause
        rows, on = np.flatnonzero(problem.care[index]).tolist(), problem.on[index]
        choices = [next(self.fresh) for _ in range(problem.width + len(self.fires))]
        add(choices)
        for column, choice in zip(problem.X.T, choices):
            if (column != on)[rows].any() or (problem.constraints.layered and self.fires):
                add([-choice])
        for unit, (fires, choice) in enumerate(zip(self.fires, choices[problem.width :])):
            if unit < first_unit:
                add([-choice])
            for row in rows:
                add([-choice, fires[row] if on[row] else -fires[row]])
        return choices

    def _forbid_small_sums(self) -> None:
        X = self.problem.X.astype(int)
        pairs = list(combinations(range(len(X)), 2))
        if any(not inputs for inputs, _ in self.reads):
            for a, b in pairs:
                self._forbid(((a, 1), (b, -1)), over_inputs=False)
        by_sum = defaultdict(list)
        for a, b in pairs if self.problem.width <= _EAGER_INPUTS else ():
            by_sum[(X[a] + X[b]).tobytes()].append((a, b))
        for same in by_sum.values():
            for (a, b), (c, d) in combinations(same, 2):
                self._forbid(((a, 1), (b, 1), (c, -1), (d, -1)), over_inputs=True)

    def _forbid(self, rows: Rows, over_inputs: bool, values: Sequence[Sequence[bool]] = ()) -> None:
        """No unit splits these rows so, unless something that it reads tells the two sums apart."""
        for fires, (inputs, units) in zip(self.fires, self.reads):
            if inputs == over_inputs:
                if len(rows) <= _LISTED_ROWS:
                    excuses = [self._unbalanced(unit, rows) for unit in units]
                elif any(sum(times * values[unit][row] for row, times in rows) for unit in units):
                    continue
                else:
                    excuses = [
                        self._differs(unit, row, values[unit][row])
                        for unit in units
                        for row, _ in rows
                    ]
                split = [fires[row] if times > 0 else -fires[row] for row, times in rows]
                self.solver.add_clause(excuses + split)
                self.solver.add_clause(excuses + [-literal for literal in split])
        self.problem.spend(1)

    def _differs(self, unit: int, row: int, value: int) -> int:
        return -self.fires[unit][row] if value else self.fires[unit][row]

    def _unbalanced(self, unit: int, rows: Rows) -> int:
        """A variable that is true only if the unit's values on the two sides add up differently."""
        if (unit, rows) not in self.unbalanced:
            variable = self.unbalanced[unit, rows] = next(self.fresh)
            for values in product((0, 1), repeat=len(rows)):
                if not sum(times * value for (_, times), value in zip(rows, values)):
                    others = [
                        self._differs(unit, row, value) for (row, _), value in zip(rows, values)
                    ]
                    self.solver.add_clause([-variable, *others])
        return self.unbalanced[unit, rows]

    def solve(self) -> ThresholdGraph | None:
        problem = self.problem
        while True:
            found, conflicts = solve_within(self.solver, [], problem.left)
            problem.spend(problem.left if found is None else conflicts)
            if not found:
                return None
            true = {literal for literal in self.solver.get_model() if literal > 0}
            values = [[variable in true for variable in fires] for fires in self.fires]
            graph = ThresholdGraph(problem.width)
            if all(self._realise(graph, unit, values) for unit in range(len(values))):
                graph.outputs = [
                    2 + 2 * [c in true for c in choices].index(True) for choices in self.choices
                ]
                return graph.pruned()

    def _realise(self, graph: ThresholdGraph, unit: int, values: list[list[bool]]) -> bool:
        """Add the unit with its least weights, or else a clause that rules these values out."""
        problem, (inputs, units) = self.problem, self.reads[unit]
        signals = [*range(1, problem.width + 1)] * inputs + [
            problem.width + 1 + each for each in units
        ]
        columns = np.array([*problem.X.T, *values], bool)[[signal - 1 for signal in signals]]
        problem.spend(_LP_WORK)
        answer = separate(columns.T, np.array(values[unit]), list(map(str, signals)), "y")
        if answer.weights is None or answer.threshold is None:
            rows = tuple(
                (each.row, int(each.times) * (2 * each.label - 1)) for each in answer.witnesses
            )
            self._forbid(rows, inputs, values)
            return False
        made = ThresholdGate(
            {s: int(w) for s, w in zip(signals, answer.weights) if w}, int(answer.threshold)
        )
        if problem.constraints.allow(made):
            graph.append(made)
            return True
        problem.passed_over = True
        self.solver.add_clause(
            [
                self._differs(each, row, value)
                for each in (*units, unit)
                for row, value in enumerate(values[each])
            ]
        )
        return False
