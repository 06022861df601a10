"""Deciding whether a network meets a Boolean specification, from its own weights."""

import math
import random
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import count
from typing import TYPE_CHECKING, final

import numpy as np

from limen.circuits.lowering import lower_units
from limen.circuits.xag import FALSE, Gates
from limen.engines.packing import from_integers, unpack
from limen.network import reference
from limen.network.activations import Activation
from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.network.rows import counting
from limen.network.verdict import Counterexample, Verdict
from limen.support import limits, progress
from limen.support.errors import counted
from limen.support.numbers import Array
from limen.support.options import checked_effort
from limen.transforms.recover_thresholds import hardened
from limen.verify.bdd import Diagrams, TooLarge
from limen.verify.stimuli import every_row, random_rows

if TYPE_CHECKING:
    from limen.logic.spec import Logic

# Trying every row costs gates times rows, of which a core does about 10^12 a second.
_EXHAUSTIVE_ALWAYS = 1 << 24
_EXHAUSTIVE_FIRST = 1 << 40
_EXHAUSTIVE_LAST = 1 << 46
_SAMPLE_ROWS = 4096
_SWEEP_WORK, _SWEEP_WORK_PER_GATE = 1_000_000, 30
_QUICK_WORK, _QUICK_WORK_PER_GATE = 60_000, 20
_FINAL_CONFLICTS = 500_000
_COUNTING_STEPS = 1_000_000


def verify(net: Network, spec: "Logic", effort: float = 1) -> Verdict:
    comparison = _Comparison(net, spec, checked_effort(effort))
    if net.is_boolean:
        return comparison.by_gates()
    # Among several classes the largest output counts, and its steps would not say which that is.
    found = hardened(net) if net.classes is None or len(net.outputs) == 1 else None
    if found is not None:
        comparison.steps = found.net
    verdict = comparison.by_running() if found is None else comparison.by_gates()
    smooth = verdict and comparison.smooth.any()
    return verdict.adding("a sigmoid output fires from 0.5") if smooth else verdict


def verify_quickly(net: Network, spec: "Logic") -> Verdict:
    """For a Boolean network, with work in proportion to its size: is its proof an easy one?"""
    try:
        return _Comparison(net, spec, 1, quick=True).by_gates()
    except _TooHard:
        return Verdict("unknown", "by a quick proof")


class _TooHard(Exception):
    pass


@final
class _Comparison:
    def __init__(self, net: Network, spec: "Logic", effort: float, quick: bool = False) -> None:
        self.net, self.spec, self.effort, self.quick = net, spec, effort, quick
        self.input_places, self.output_places = spec.match(net)
        self.width = len(spec.inputs)
        self.steps = net  # or the threshold units that its ReLU or sigmoid units stand for
        kinds = [*[None] * len(net.inputs), *net.activations]
        sigmoids = [kinds[signal] == Activation.SIGMOID for signal in net.output_signals]
        self.smooth = np.array(sigmoids) & (net.classes is None)

    def by_gates(self) -> Verdict:
        gates = Gates(self.width)
        faults = self._faults(gates, *self.spec.circuit.lower(gates))
        any_fault = reduce(gates.either, faults, FALSE)
        if any_fault == FALSE:
            return self._proved("both have the same gates")
        cost = len(gates) << self.width
        if cost <= max(_EXHAUSTIVE_ALWAYS, _EXHAUSTIVE_FIRST * self.effort):
            return self._exhaustively(gates, any_fault)
        patterns = random_rows(self.width, _SAMPLE_ROWS, random.Random(1))
        (wrong,) = gates.evaluate(patterns, (1 << _SAMPLE_ROWS) - 1, [any_fault])
        if wrong:
            return self._refuted([pattern >> (wrong.bit_length() - 1) & 1 for pattern in patterns])
        can_list = not self.quick and cost <= _EXHAUSTIVE_LAST * self.effort
        verdict = self._by_sweeping(self.effort / 8 if can_list else self.effort)
        return (
            self._exhaustively(gates, any_fault)
            if verdict.status == "unknown" and can_list
            else verdict
        )

    def by_running(self) -> Verdict:
        """For units that are not all thresholds: run the rows, and want exactly 0 and 1."""
        listable = self.width <= limits.TABULATED_BITS
        chance, total = random.Random(1), 1 << (self.width if listable else 16)
        with progress.task("proving", total) as advance:
            for start in range(0, total, _SAMPLE_ROWS):
                if listable:
                    X = counting(self.width, start, min(start + _SAMPLE_ROWS, total))
                else:
                    X = unpack(
                        from_integers(
                            random_rows(self.width, _SAMPLE_ROWS, chance), _SAMPLE_ROWS // 64
                        )
                    )
                wrong = (self._replay(X) != self.spec(X)) & self.spec.cares(X)
                if wrong.any():
                    return self._refuted(X[wrong.any(axis=1).argmax()])
                advance(len(X))
        if listable:
            return self._proved("each was tried")
        return Verdict(
            "unknown",
            f"beyond {total:,} random inputs: only threshold units are proved at this width",
        )

    def _faults(
        self,
        gates: Gates,
        wanted: Sequence[int],
        free: Sequence[int],
        merge: Callable[[int, Sequence[int]], int] = lambda literal, operands: literal,
    ) -> list[int]:
        """Add the network to the gates. Gives, for each output, the literal of its being wrong."""
        net = self.steps
        literals = {signal: gates.inputs[place] for signal, place in enumerate(self.input_places)}
        for unit, signal in enumerate(range(len(net.inputs), len(net.signals))):
            lower_units(gates, net, [unit], literals)
            sources = net.connections.sources[net.connections.of(unit)].tolist()
            literals[signal] = merge(literals[signal], [literals[each] for each in sources])
        actual = [literals[net.output_signals[place]] for place in self.output_places]
        return [gates.both(gates.differ(a, b), c ^ 1) for a, b, c in zip(actual, wanted, free)]

    def _exhaustively(self, gates: Gates, fault: int) -> Verdict:
        for inputs, (wrong,) in every_row(gates, [fault], "proving"):
            if wrong.any():
                word = int(np.flatnonzero(wrong)[0])
                bits = int(wrong[word])
                return self._refuted(
                    unpack(inputs[:, word : word + 1])[(bits & -bits).bit_length() - 1]
                )
        return self._proved("each was tried")

    def _by_sweeping(self, effort: float) -> Verdict:
        from limen.verify.sat_sweeping import Sweeper

        gates = Gates(self.width)
        wanted, free = self.spec.circuit.lower(gates)
        budget = int(effort * (_SWEEP_WORK + _SWEEP_WORK_PER_GATE * len(gates)))
        if self.quick:
            budget = _QUICK_WORK + _QUICK_WORK_PER_GATE * len(gates)
        steps, done = self.steps.n_units + len(wanted), count()
        with Sweeper(gates, budget) as sweeper, progress.task("proving", steps) as advance:

            def merge(literal: int, operands: Sequence[int]) -> int:
                advance(1)
                # A quick proof keeps pace with its budget, so that a hard one is dropped early.
                if self.quick and sweeper.left < (budget - 2 * _QUICK_WORK) * (
                    0.8 - next(done) / steps
                ):
                    raise _TooHard
                return sweeper.merge(literal, operands)

            undecided = [
                fault for fault in self._faults(gates, wanted, free, merge) if fault != FALSE
            ]
            # A cheap pass first, so that one hard output cannot hide an easy counterexample.
            floor = sweeper.left - int(_QUICK_WORK / 4 if self.quick else effort * _FINAL_CONFLICTS)
            for most in (1_000, math.inf):
                faults, undecided = undecided, []
                for fault in faults:
                    found = sweeper.example(fault, int(min(most, sweeper.left - floor)))
                    if isinstance(found, list):
                        return self._refuted(found)
                    if found is None:
                        undecided.append(fault)
        if not undecided:
            return self._proved("by SAT")
        return Verdict(
            "unknown",
            f"for {len(undecided):,} of {counted(len(wanted), 'output')}, where {_SAMPLE_ROWS:,} "
            "random inputs agree; more effort may decide it",
        )

    def _replay(self, X: Array) -> Array:
        """The network's outputs by the reference evaluator, in the specification's order."""
        values = reference.outputs(self.net, X[:, None, self.input_places])
        decided = as_decisions(self.net, values) if self.steps is self.net else values >= 0.5
        if self.smooth.any():  # which never give exactly 0 and 1
            decided = np.where(self.smooth, values >= 0.5, decided)
        return decided[:, self.output_places]

    def _refuted(self, row: Sequence[int] | Array) -> Verdict:
        spec, X = self.spec, np.array(row, bool)
        expected, actual = spec(X), self._replay(X[None])[0]
        wrong = np.flatnonzero((expected != actual) & spec.cares(X)).tolist()
        if not wrong:
            raise RuntimeError("a fault in limen: a counterexample did not replay")
        shown = [int(value) if value in (0, 1) else value for value in actual.tolist()]
        example = Counterexample(
            dict(zip(spec.inputs, map(int, X))),
            {spec.outputs[output]: int(expected[output]) for output in wrong},
            {spec.outputs[output]: shown[output] for output in wrong},
        )
        return Verdict("refuted", "by a counterexample", example)

    def _proved(self, how: str) -> Verdict:
        rows = f"{1 << self.width:,}" if self.width <= 20 else f"2^{self.width}"
        free = self._count_dont_cares() if self.spec.circuit.dont_cares else 0
        apart = (
            "don't-cares too intricate to count" if free is None else counted(free, "don't-care")
        )
        covered = f"for all {rows} inputs" if self.width else "for its one row"
        return Verdict("proved", f"{covered}{'' if free == 0 else f', apart from {apart}'} ({how})")

    def _count_dont_cares(self) -> int | None:
        """The pairs of a row and an output that the specification leaves free."""
        gates = Gates(self.width)
        free = [literal for literal in self.spec.circuit.lower(gates)[1] if literal != FALSE]
        if free and self.width <= limits.TABULATED_BITS:
            blocks = every_row(gates, free, "counting don't-cares")
            return sum(int(np.bitwise_count(values).sum()) for _, values in blocks) >> max(
                0, 6 - self.width
            )
        try:
            diagrams = Diagrams(_COUNTING_STEPS)
            return int(sum(diagrams.shares(diagrams.of(gates, free))) * (1 << self.width))
        except TooLarge:
            return None
