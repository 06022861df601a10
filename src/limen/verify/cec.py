"""Combinational equivalence checking: structural hashing of the miter, and then SAT sweeping."""

import math
from collections.abc import Sequence
from itertools import count
from typing import TYPE_CHECKING

from limen.circuits.xag import FALSE, Gates
from limen.support import progress
from limen.support.errors import counted
from limen.verify import simulation
from limen.verify.miter import LogicProblem, Miter, add_network, proved_for_every_row
from limen.verify.problem import Outcome, Undecided

if TYPE_CHECKING:
    from limen.verify.sat_sweeping import Sweeper

# Work is counted in conflicts and gates handled: a fixed amount, and more for each gate.
_SWEEP_WORK, _SWEEP_WORK_PER_GATE = 1_000_000, 30
_QUICK_WORK, _QUICK_WORK_PER_GATE = 60_000, 20
_FINAL_CONFLICTS, _QUICK_FINAL_CONFLICTS = 500_000, 15_000  # for the outputs, after the sweep
_CHEAP_CONFLICTS = 1_000
_SHARE_BEFORE_LISTING = 1 / 8  # of the effort, where trying every row remains possible
_HEAD_START = 0.2  # the share of its budget by which a quick proof may run ahead


class _TooHard(Exception):
    pass


def by_structure(problem: LogicProblem) -> Outcome:
    miter = problem.shared(Miter.of)
    if miter is None or miter.fault != FALSE:
        return None
    return proved_for_every_row(problem, "both have the same gates")


def by_sweeping(problem: LogicProblem) -> Outcome:
    if (miter := problem.shared(Miter.of)) is None:
        return None
    from limen.verify.sat_sweeping import Sweeper

    effort = problem.effort
    if simulation.can_try_every_row(problem, miter):
        effort *= _SHARE_BEFORE_LISTING
    gates = Gates(len(problem.spec.inputs))
    wanted, free = problem.spec.circuit.lower(gates)
    budget = int(effort * (_SWEEP_WORK + _SWEEP_WORK_PER_GATE * len(gates)))
    with Sweeper(gates, budget) as sweeper:
        with progress.task("proving", problem.net.n_units) as advance:

            def merge(literal: int, operands: Sequence[int]) -> int:
                advance(1)
                return sweeper.merge(literal, operands)

            faults = add_network(problem, gates, wanted, free, merge)
        return _decide_outputs(problem, sweeper, faults, int(effort * _FINAL_CONFLICTS))


def by_quick_sweeping(problem: LogicProblem) -> Outcome:
    """A sweep that must keep pace with a small budget, so that a hard one is dropped early."""
    from limen.verify.sat_sweeping import Sweeper

    gates = Gates(len(problem.spec.inputs))
    wanted, free = problem.spec.circuit.lower(gates)
    budget = _QUICK_WORK + _QUICK_WORK_PER_GATE * len(gates)
    steps, done = problem.net.n_units + len(wanted), count()
    with Sweeper(gates, budget) as sweeper:

        def merge(literal: int, operands: Sequence[int]) -> int:
            share_to_keep = 1 - _HEAD_START - next(done) / steps
            if sweeper.left < (budget - 2 * _QUICK_WORK) * share_to_keep:
                raise _TooHard
            return sweeper.merge(literal, operands)

        try:
            faults = add_network(problem, gates, wanted, free, merge)
        except _TooHard:
            return Undecided("by a quick proof")
        return _decide_outputs(problem, sweeper, faults, _QUICK_FINAL_CONFLICTS)


def _decide_outputs(
    problem: LogicProblem, sweeper: Sweeper, faults: Sequence[int], conflicts: int
) -> Outcome:
    undecided = [fault for fault in faults if fault != FALSE]
    floor = sweeper.left - conflicts
    # A cheap pass first, so that one hard output cannot hide an easy counterexample.
    for most in (_CHEAP_CONFLICTS, math.inf):
        waiting, undecided = undecided, []
        for fault in waiting:
            found = sweeper.example(fault, int(min(most, sweeper.left - floor)))
            if isinstance(found, list):
                return problem.witness(found)
            if found is None:
                undecided.append(fault)
    if not undecided:
        return proved_for_every_row(problem, "by SAT")
    return Undecided(
        f"for {len(undecided):,} of {counted(len(faults), 'output')}, "
        f"where {simulation.SAMPLE_ROWS:,} random inputs agree"
    )
