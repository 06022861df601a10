"""How nearly right a network is, by measures that a constant answer cannot game.

For logic that is the balanced accuracy of each output: the mean of its shares right on the true
rows and on the false rows. For a region it is the intersection over the union.
"""

import random
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from limen.circuits.xag import Gates
from limen.functions import Function
from limen.logic import Logic, Pattern
from limen.network.network import Network
from limen.network.rows import counting
from limen.network.verdict import Counterexample, Verdict
from limen.regions import Region
from limen.support.numbers import Array
from limen.verify import driver, sec
from limen.verify.miter import as_bits, in_time
from limen.verify.problem import Problem
from limen.verify.spec import Spec
from limen.verify.stimuli import random_sequences, random_table

FULL_MARKS = 100.0
_BEST_UNPROVED = 99.9
_MOST_LISTED_INPUTS = 20
_ROWS, _FEW_ROWS = 1 << 14, 64
_CONFLICTS = 1_000  # to find a row of a rare kind
_SEQUENCES, _STEPS = 256, 32
_POINTS = 4096


def score(net: Network, spec: Spec, verdict: Verdict, by_position: bool = False) -> float:
    """From 0 to 100, with one decimal. Only a proof gives 100."""
    if verdict:
        return FULL_MARKS
    if (measure := _MEASURES.get(type(spec))) is None:  # a property holds or it does not
        return 0.0
    share = measure(driver.pose(net, spec, by_position=by_position), verdict.counterexample)
    return min(round(FULL_MARKS * share, 1), _BEST_UNPROVED)


def balanced_accuracy(
    wanted: Array, actual: Array, counts: Array, known: list[tuple[int, int]]
) -> float:
    """Over (rows, outputs). `known` has the (output, wanted value) of further rows that are wrong.

    >>> wanted, zeros = np.array([[0], [0], [0], [1]]), np.zeros((4, 1))
    >>> balanced_accuracy(wanted, zeros, np.ones((4, 1), bool), [])
    0.5
    """
    sides = [counts & (wanted == value) for value in (0, 1)]
    totals = np.array([side.sum(axis=0) for side in sides])
    right = np.array([(side & (actual == wanted)).sum(axis=0) for side in sides])
    for output, value in known:
        totals[value, output] += 1
    shares = np.ma.masked_array(right / np.maximum(totals, 1), totals == 0).mean(axis=0)
    return float(shares.mean()) if totals.any() else 0.0


def _of_logic(problem: Problem[Logic], example: Counterexample | None) -> float:
    net, spec = problem.net, problem.spec
    if in_time(problem):
        steps = _STEPS + max(spec.machine.steps_late, net.latency // net.period)
        X = random_sequences(len(spec.inputs), _SEQUENCES, steps)
        wanted, cares = (part[:, :_STEPS] for part in spec.machine.run(X))
        values = sec.answers(net, X[..., list(problem.inputs)])[:, :_STEPS]
        return _of_rows(problem, wanted, values, cares, example)
    X, wanted, counts = _rows_of(spec)
    is_sample = len(spec.inputs) > _MOST_LISTED_INPUTS
    with np.errstate(all="ignore"):
        values = net(X[:, list(problem.inputs)])
    return _of_rows(problem, wanted, values, counts, example if is_sample else None)


def _of_pattern(problem: Problem[Pattern], example: Counterexample | None) -> float:
    """Over every beginning of texts that match, or nearly do."""
    net, spec = problem.net, problem.spec
    texts = spec.near_matches(_SEQUENCES, _STEPS + net.latency // net.period)
    X = np.array([spec.encode(text) for text in texts])
    wanted, cares = (part[:, :_STEPS] for part in spec.machine.run(X))
    if net.alphabet is None:
        given = X[..., list(problem.inputs)]
    else:
        given = np.array([net.encode(text) for text in texts])
    return _of_rows(problem, wanted, sec.answers(net, given)[:, :_STEPS], cares, example)


def _of_rows(
    problem: Problem[Any], wanted: Array, values: Array, counts: Array, rare: Counterexample | None
) -> float:
    """A sample may lack every row of the kind on which the network fails, so that one is added."""
    outputs = problem.spec.outputs
    actual = problem.decisions(as_bits(problem.net, values.reshape(-1, values.shape[-1])))
    known = [(outputs.index(name), bit) for name, bit in rare.expected.items()] if rare else []
    return balanced_accuracy(
        wanted.reshape(actual.shape), actual, counts.reshape(actual.shape), known
    )


@lru_cache(maxsize=1)
def _rows_of(spec: Logic) -> tuple[Array, Array, Array]:
    """Rows, the outputs wanted for them, and which of those count."""
    width = len(spec.inputs)
    if width <= _MOST_LISTED_INPUTS:
        X = counting(width, 0, 1 << width)
        return X, spec(X), spec.cares(X)
    fair = np.random.default_rng(0).random((_ROWS, width)) < 0.5
    X = np.vstack([fair, random_table(width, _ROWS, random.Random(0)), *_one_of_each_kind(spec)])
    wanted, counts = spec(X), spec.cares(X)
    # The rows after the fair ones count only for a value that an output seldom takes.
    for value in (False, True):
        is_common = (counts & (wanted == value))[:_ROWS].sum(axis=0) >= _FEW_ROWS
        counts[_ROWS:] &= ~(is_common & (wanted[_ROWS:] == value))
    return X, wanted, counts


def _one_of_each_kind(spec: Logic) -> list[list[bool]]:
    """For each output a true row and a false row, where SAT finds them easily."""
    from limen.verify.sat import Solver

    gates, rows = Gates(len(spec.inputs)), []
    outputs, dont_cares = spec.circuit.lower(gates)
    with Solver(gates) as solver:
        for output, free in zip(outputs, dont_cares):
            for literal in (output, output ^ 1):
                if solver.satisfiable([literal, free ^ 1], _CONFLICTS):
                    rows.append(solver.row())
    return rows


def _of_region(problem: Problem[Region], example: Counterexample | None) -> float:
    return problem.spec.overlap(problem.net, problem.inputs, problem.outputs)


def _of_function(problem: Problem[Function], example: Counterexample | None) -> float:
    """The share of the domain on which each output is within the error."""
    net, spec = problem.net, problem.spec
    low, high = np.array([spec.domain[name] for name in spec.inputs], float).T
    X = np.random.default_rng(0).uniform(low, high, (_POINTS, len(low)))
    with np.errstate(all="ignore"):
        misses = abs(net(X[:, list(problem.inputs)])[:, list(problem.outputs)] - spec(X))
    return float(np.mean(misses <= (spec.error or net.error or 0)))


_MEASURES: dict[type, Callable[[Problem[Any], Counterexample | None], float]] = {
    Logic: _of_logic,
    Pattern: _of_pattern,
    Region: _of_region,
    Function: _of_function,
}
