"""Deciding whether a network meets a specification for input sequences of every length."""

import random
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.sequential import Rows, System
from limen.circuits.xag import FALSE, Gates
from limen.network import reference
from limen.network.network import Network
from limen.network.verdict import Counterexample, Verdict
from limen.support import progress
from limen.support.errors import counted
from limen.verify import reachability
from limen.verify.k_induction import Induction, OutOfWork
from limen.verify.product_machine import Feed, Product, product
from limen.verify.stimuli import random_rows

_WORK, _WORK_PER_GATE = 400_000, 30
_STATE_ROWS, _FEW_STATE_ROWS = 20_000_000, 50_000
_SEQUENCES, _STEPS, _SIMULATED = 256, 200, 3_000_000


@final
@dataclass
class Comparison:
    net: Network
    circuit: Circuit
    places: Sequence[int]  # of the specification's outputs among the network's
    n_inputs: int  # that `feed` takes
    feed: Feed

    @cached_property
    def _product(self) -> Product:
        parts = System.of(self.circuit), System.of(Circuit.of(self.net))
        meaning = self.net.meaning
        return product(
            *parts, self.places, self.n_inputs, self.feed, meaning.period, meaning.latency
        )

    def decide(self, effort: float) -> tuple[Verdict, Rows]:
        """The verdict, and for a refutation the failing sequence as `feed` takes it."""
        system, triples, _ = self._product
        gates, meaning = system.gates, self.net.meaning
        fault = reduce(
            gates.either, (gates.both(gates.differ(a, b), c) for a, b, c in triples), FALSE
        )
        induction = Induction(self._product, effort * (_WORK + _WORK_PER_GATE * len(gates)))
        late = meaning.latency // meaning.period
        can_list = self.n_inputs <= reachability.MOST_INPUTS
        # Simulation takes as many steps to tell latches apart as their chain is long.
        with suppress(OutOfWork):
            named = Induction(self._product, induction.left / 2)
            worth_trying = named.pair_by_name() or late
            if worth_trying and named.settle(most=1) and named.is_inductive(late):
                return self._proved("by induction"), []
        covered, failing = 0, None  # steps that are known to be right; a sequence that is not
        with suppress(OutOfWork), progress.task("proving", induction.left) as advance:
            failing = self._simulate(induction, fault, late)
            if failing is None:
                induction.settle()
            depth = late
            while True:
                before = induction.left
                if depth > covered and (
                    rows := induction.first_fault(max(covered, late), depth - 1)
                ):
                    return self._refuted(rows, shortest=True)
                covered = max(covered, depth)
                if failing is None and induction.is_inductive(depth):
                    return self._proved("by induction"), []
                if (
                    depth == late + 2
                    and can_list
                    and (settled := self._list(fault, effort * _FEW_STATE_ROWS))[0]
                ):
                    return settled[0]
                depth += max(1, depth - late)
                depth = min(depth, len(failing)) if failing else depth
                advance(before - induction.left)
        if can_list:
            listed, steps = self._list(fault, effort * _STATE_ROWS)
            if listed:
                return listed
            covered = max(covered, steps)
        if failing is not None:
            return self._refuted(failing, shortest=False)
        reached = counted(max(0, covered - late), "tick" if meaning.period == 1 else "step")
        return Verdict(
            "unknown",
            f"beyond {reached}, up to which every sequence is right; more effort may decide it",
        ), []

    def _list(self, fault: int, budget: float) -> tuple[tuple[Verdict, Rows] | None, int]:
        rows, steps = reachability.explore(self._product.system, fault, budget)
        if rows is not None:
            return self._refuted(rows, shortest=True), 0
        return (
            ((self._proved("each reachable state was tried"), []), 0)
            if steps is None
            else (None, steps)
        )

    def _simulate(self, induction: Induction, fault: int, late: int) -> Rows | None:
        """Random sequences, which suggest equal latches, and may find a fault."""
        system, chance, ones = self._product.system, random.Random(0), (1 << _SEQUENCES) - 1
        state, history = {node: ones * each.initial for node, each in system.latches.items()}, []
        for _ in range(late + max(8, min(_STEPS, _SIMULATED // len(system.gates)))):
            history.append(random_rows(self.n_inputs, _SEQUENCES, chance))
            values = system.step(history[-1], state, ones)
            if wrong := values[fault >> 1] ^ ones * (fault & 1):
                return [
                    [bool(each >> wrong.bit_length() - 1 & 1) for each in row] for row in history
                ]
            induction.split(state := system.after(values, ones), ones)
        return None

    def _proved(self, how: str) -> Verdict:
        meaning = self.net.meaning
        timing = f", with a latency of {counted(meaning.latency, 'tick')}" * bool(meaning.latency)
        timing += f", at {meaning.period} ticks a step" * (meaning.period > 1)
        apart = ", apart from don't-cares" * bool(self.circuit.dont_cares)
        return Verdict("proved", f"for sequences of every length{timing}{apart} ({how})")

    def _refuted(self, rows: Rows, shortest: bool) -> tuple[Verdict, Rows]:
        """Replayed through the specification's own gates and the reference evaluator."""
        net, spec, gates = self.net, System.of(self.circuit), Gates(self.n_inputs)
        period, latency, fed = net.meaning.period, net.latency, self.feed(gates, gates.inputs)
        state = {node: latch.initial for node, latch in spec.latches.items()}
        for row in rows[: len(rows) - latency // period]:
            values = spec.step(gates.evaluate(row, 1, fed[0]), state, 1)
            state = spec.after(values, 1)
        wanted = [values[literal >> 1] ^ (literal & 1) for literal in spec.outputs]
        given = np.array([gates.evaluate(row, 1, fed[1]) for row in rows], int).repeat(
            period, axis=0
        )
        given = given[: len(given) - period + latency % period + 1]
        (last,) = reference.outputs(net, given[None])
        actual = [int(last[place]) for place in self.places]
        outputs = zip(self.circuit.outputs, wanted, actual, wanted[len(actual) :])
        if not (wrong := [(name, a, b) for name, a, b, free in outputs if a != b and not free]):
            raise RuntimeError("a fault in limen: a counterexample did not replay")
        example = Counterexample(
            dict(zip(net.inputs, given.T.tolist())),
            {name: int(a) for name, a, _ in wrong},
            {name: b for name, _, b in wrong},
            tick=len(given) - 1,
        )
        detail = (
            "by a shortest sequence" if shortest else "by a sequence, which may not be the shortest"
        )
        return Verdict("refuted", detail, example), rows
