"""Sequential equivalence checking: is a network right for input sequences of every length?

On the product machine, random sequences look for a fault and suggest equal latches. Bounded model
checking and k-induction then go deeper in turn. Last, every reachable state is tried.
"""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any, final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.sequential import Rows, System
from limen.circuits.xag import FALSE, Gates
from limen.network.network import Network
from limen.support import progress
from limen.support.errors import NetworkError, counted
from limen.support.numbers import Array
from limen.verify import driver, reachability
from limen.verify.coverage import EverySequence, Proof
from limen.verify.k_induction import Induction
from limen.verify.miter import LogicProblem, as_bits, in_time, threshold_form, with_sigmoid_caveat
from limen.verify.problem import Outcome, Problem, Undecided, Witness
from limen.verify.product_machine import Feed, ProductMachine, Side, product
from limen.verify.sat import OutOfWork
from limen.verify.stimuli import random_rows, random_sequences

_WORK, _WORK_PER_GATE = 400_000, 30
_STATE_ROWS, _FEW_STATE_ROWS = 20_000_000, 50_000  # pairs of a state and an input
_DEPTH_BEFORE_LISTING = 2  # of induction, after which a few states are listed
_SAMPLED_STEPS = 32
_SEQUENCES, _FEWEST_STEPS, _MOST_STEPS, _SIMULATED_GATES = 256, 8, 200, 3_000_000


@final
@dataclass(frozen=True)
class Failure:
    """A failing sequence, with a row for each step, as the product machine takes it."""

    rows: Rows
    shortest: bool = True

    def witness(self, net: Network, spec: Side, given: Array, text: str | None) -> Witness:
        """`given` is these steps as the network's inputs."""
        step = len(self.rows) - 1 - max(spec.steps_late, net.latency // net.period)
        tick = step * net.period + net.latency
        ticks = given.repeat(net.period, axis=0)
        if spec.steps_late <= net.latency // net.period:  # else it reads the later steps too
            ticks = ticks[: tick + 1]
        method = "by a shortest sequence"
        if not self.shortest:
            method = "by a sequence, which may not be the shortest"
        return Witness(ticks, tick, text, method)


def by_product_machine(problem: LogicProblem) -> Outcome:
    if not in_time(problem) or threshold_form(problem) is None:
        return None
    spec = problem.spec

    def feed(gates: Gates, own: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
        return own, [own[place] for place in problem.inputs]

    machine = spec.machine
    outcome = compare(problem, machine, len(spec.inputs), feed, bool(spec.circuit.dont_cares))
    if not isinstance(outcome, Failure):
        return outcome
    given = np.array(outcome.rows, int)[:, list(problem.inputs)]
    return outcome.witness(problem.net, machine, given, None)


def by_random_sequences(problem: LogicProblem) -> Outcome:
    """For a network in time that is not threshold logic, and so can only be refuted."""
    if not in_time(problem) or threshold_form(problem) is not None:
        return None
    net, machine = problem.net, problem.spec.machine
    steps = _SAMPLED_STEPS + max(machine.steps_late, net.latency // net.period)
    X = random_sequences(len(problem.spec.inputs), _SEQUENCES, steps)
    given = X[..., list(problem.inputs)]
    wanted, cares = (part[:, :_SAMPLED_STEPS] for part in machine.run(X))
    values = answers(net, given)[:, :_SAMPLED_STEPS].reshape(-1, len(net.outputs))
    actual = problem.decisions(as_bits(net, values)).reshape(wanted.shape)
    for step, sequence in np.argwhere(((actual != wanted) & cares).any(axis=2).T)[:1].tolist():
        length = step + 1 + steps - _SAMPLED_STEPS
        failure = Failure(X[sequence, :length].tolist(), shortest=False)
        witness = failure.witness(net, machine, given[sequence, :length], None)
        if driver.replay(problem, witness):
            return witness
    reason = "only threshold units, and their ReLU and sigmoid forms, are proved in time"
    return Undecided(f"beyond {_SEQUENCES} random sequences: {reason}", more_effort=False)


def compare(
    problem: Problem[Any], spec: Side, n_inputs: int, feed: Feed, has_dont_cares: bool = False
) -> Proof | Failure | Undecided:
    """`feed` makes the inputs of both sides from the product's own `n_inputs`."""
    if (net := threshold_form(problem)) is None:
        raise NetworkError("a check in time needs a network of threshold units over Boolean inputs")
    machine = Side(System.of(Circuit.of(net)), net.latency, net.period)
    both = product(spec, machine, problem.outputs, n_inputs, feed)
    outcome = _Search(both, problem.effort).decide()
    if isinstance(outcome, str):
        scope = EverySequence(net.latency, net.period, has_dont_cares)
        return with_sigmoid_caveat(problem.net, Proof(scope, outcome))
    if isinstance(outcome, int):
        reached = counted(max(0, outcome - both.late), "tick" if net.period == 1 else "step")
        return Undecided(f"beyond {reached}, up to which every sequence is right")
    return outcome


def expected_at(spec: Side, net: Network, steps: Array, tick: int) -> tuple[Array, Array]:
    """What the specification asks of the network at a tick, and which outputs it cares about."""
    wanted, cares = spec.run(steps[None])
    step = (tick - net.latency) // net.period
    return wanted[0, step], cares[0, step]


def answers(net: Network, steps: Array) -> Array:
    """The outputs (sequences, steps, outputs) of a network that may be slow and late."""
    with np.errstate(all="ignore"):
        return net.run(steps.repeat(net.period, axis=1))[:, net.latency :: net.period]


@final
class _Search:
    """Each method gives how it proved the network, or a failure, or None."""

    def __init__(self, both: ProductMachine, effort: float) -> None:
        self._product, self._effort, gates = both, effort, both.system.gates
        faults = (gates.both(gates.differ(a, b), counts) for a, b, counts in both.triples)
        self._fault = reduce(gates.either, faults, FALSE)
        self._budget = effort * (_WORK + _WORK_PER_GATE * len(gates))
        self._covered = 0  # steps that are known to be right
        self._failing: Rows | None = None  # a sequence that is not

    def decide(self) -> str | Failure | int:
        """How it was proved, or a failure, or else the steps that are known to be right."""
        for method in (self._by_named_latches, self._by_induction, self._by_all_states):
            with suppress(OutOfWork):
                if outcome := method():
                    return outcome
        return self._covered if self._failing is None else Failure(self._failing, shortest=False)

    def _by_named_latches(self) -> str | None:
        """Simulation takes as many steps to tell latches apart as their chain is long."""
        induction, late = Induction(self._product, self._budget / 2), self._product.late
        worth_trying = induction.pair_by_name() or late
        if worth_trying and induction.settle(most=1) and induction.is_inductive(late):
            return "by induction"
        return None

    def _by_induction(self) -> str | Failure:
        induction, late = Induction(self._product, self._budget), self._product.late
        with progress.task("proving", self._budget) as advance:
            self._failing = self._simulate(induction)
            if self._failing is None:
                induction.settle()
            depth = late
            while True:
                before = induction.left
                if depth > self._covered:
                    if rows := induction.first_fault(max(self._covered, late), depth - 1):
                        return Failure(rows)
                    self._covered = depth
                if self._failing is None and induction.is_inductive(depth):
                    return "by induction"
                if depth == late + _DEPTH_BEFORE_LISTING:
                    outcome, _ = self._list_states(_FEW_STATE_ROWS)
                    if outcome:
                        return outcome
                depth += max(1, depth - late)
                if self._failing:
                    depth = min(depth, len(self._failing))
                advance(before - induction.left)

    def _by_all_states(self) -> str | Failure | None:
        outcome, steps = self._list_states(_STATE_ROWS)
        self._covered = max(self._covered, steps)
        return outcome

    def _list_states(self, budget: int) -> tuple[str | Failure | None, int]:
        """The outcome, and without one the steps that were covered."""
        system = self._product.system
        if system.n_inputs > reachability.MOST_INPUTS:
            return None, 0
        rows, steps = reachability.explore(system, self._fault, self._effort * budget)
        if rows is not None:
            return Failure(rows), 0
        return ("each reachable state was tried", 0) if steps is None else (None, steps)

    def _simulate(self, induction: Induction) -> Rows | None:
        """Random sequences, which suggest equal latches, and may find a fault."""
        system, chance, ones = self._product.system, random.Random(0), (1 << _SEQUENCES) - 1
        state = {node: ones * latch.initial for node, latch in system.latches.items()}
        steps = max(_FEWEST_STEPS, min(_MOST_STEPS, _SIMULATED_GATES // len(system.gates)))
        history = []
        for _ in range(self._product.late + steps):
            history.append(random_rows(system.n_inputs, _SEQUENCES, chance))
            values = system.step(history[-1], state, ones)
            if wrong := values[self._fault >> 1] ^ (ones if self._fault & 1 else 0):
                sequence = wrong.bit_length() - 1
                return [[bool((bits >> sequence) & 1) for bits in row] for row in history]
            state = system.after(values, ones)
            induction.split(state, ones)
        return None
