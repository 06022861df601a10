"""Provers that simulate Boolean rows: random ones to falsify, and all of them to prove."""

import random

import numpy as np

from limen.engines.packing import unpack
from limen.network import reference
from limen.network.rows import counting
from limen.support import limits, progress
from limen.verify import driver
from limen.verify.miter import LogicProblem, Miter, as_bits, in_time, proved_for_every_row
from limen.verify.problem import Outcome
from limen.verify.stimuli import every_row, random_rows, random_table

SAMPLE_ROWS = 4096
# Trying every row costs gates times rows, of which a core does about 10^12 a second.
_COST_ALWAYS, _COST_OF_A_SECOND, _COST_OF_A_MINUTE = 1 << 24, 1 << 40, 1 << 46
_WIDE_SAMPLE_ROWS = 1 << 16
_FEW_INPUTS = 8


def by_random_rows(problem: LogicProblem) -> Outcome:
    if (miter := problem.shared(Miter.of)) is None:
        return None
    patterns = random_rows(miter.gates.n_inputs, SAMPLE_ROWS, random.Random(1))
    (wrong,) = miter.gates.evaluate(patterns, (1 << SAMPLE_ROWS) - 1, [miter.fault])
    if not wrong:
        return None
    row = wrong.bit_length() - 1
    return problem.witness([(pattern >> row) & 1 for pattern in patterns])


def by_every_row_if_few(problem: LogicProblem) -> Outcome:
    """Of all proofs, a short truth table is the one that a reader can repeat."""
    return by_every_row_if_quick(problem) if len(problem.spec.inputs) <= _FEW_INPUTS else None


def by_every_row_if_quick(problem: LogicProblem) -> Outcome:
    miter, most = problem.shared(Miter.of), max(_COST_ALWAYS, _COST_OF_A_SECOND * problem.effort)
    if miter is None or miter.cost_of_every_row > most:
        return None
    return _try_every_row(problem, miter)


def by_every_row(problem: LogicProblem) -> Outcome:
    miter = problem.shared(Miter.of)
    if miter is None or not can_try_every_row(problem, miter):
        return None
    return _try_every_row(problem, miter)


def can_try_every_row(problem: LogicProblem, miter: Miter) -> bool:
    return miter.cost_of_every_row <= _COST_OF_A_MINUTE * problem.effort


def by_running(problem: LogicProblem) -> Outcome:
    """For a network that has no miter: run rows through the reference evaluator.

    Where the rows are too many to run them all, it only falsifies.
    """
    if in_time(problem) or problem.shared(Miter.of) is not None:
        return None
    net, spec, width = problem.net, problem.spec, len(problem.spec.inputs)
    is_whole, chance = width <= limits.TABULATED_BITS, random.Random(1)
    total = 1 << width if is_whole else _WIDE_SAMPLE_ROWS
    with progress.task("proving", total) as advance:
        for start in range(0, total, SAMPLE_ROWS):
            if is_whole:
                X = counting(width, start, min(start + SAMPLE_ROWS, total))
                values = reference.outputs(net, X[:, None, list(problem.inputs)])
            else:  # nothing is proved, so a quicker engine will do
                X = random_table(width, SAMPLE_ROWS, chance)
                values = net(X[:, list(problem.inputs)])
            actual = problem.decisions(as_bits(net, values))
            wrong = ((actual != spec(X)) & spec.cares(X)).any(axis=1)
            for witness in map(problem.witness, X[wrong]):
                if is_whole or driver.replay(problem, witness):
                    return witness
            advance(len(X))
    return proved_for_every_row(problem, "each was tried") if is_whole else None


def _try_every_row(problem: LogicProblem, miter: Miter) -> Outcome:
    for inputs, (wrong,) in every_row(miter.gates, [miter.fault], "proving"):
        if wrong.any():
            word = int(np.flatnonzero(wrong)[0])
            bits = int(wrong[word])
            lowest_bit = (bits & -bits).bit_length() - 1
            return problem.witness(unpack(inputs[:, word : word + 1])[lowest_bit])
    return proved_for_every_row(problem, "each was tried")
