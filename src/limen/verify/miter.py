"""The miter: a specification and a network as one circuit, which fires where they differ."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import TYPE_CHECKING, Any, final

import numpy as np

from limen.circuits.lowering import is_too_wide_for_gates, lower_units
from limen.circuits.xag import FALSE, Gates
from limen.network.activations import Activation
from limen.network.network import Network
from limen.support import limits
from limen.support.numbers import Array
from limen.verify.bdd import Diagrams, TooLarge
from limen.verify.coverage import EveryRow, Proof
from limen.verify.problem import Problem
from limen.verify.stimuli import count_true

if TYPE_CHECKING:
    from limen.verify.equivalence import CircuitSpec

_COUNTING_STEPS = 1_000_000  # of decision diagrams, to count don't-cares

LogicProblem = Problem["CircuitSpec"]
Merge = Callable[[int, Sequence[int]], int]  # from a unit's literal and its sources' to its twin's


def in_time(problem: LogicProblem) -> bool:
    """Whether either side has a memory, so that sequences must be compared and not rows."""
    net, spec = problem.net, problem.spec
    is_late = any(side.latency or side.period > 1 for side in (net, spec))
    return bool(spec.circuit.taps) or net.clocked or is_late


def threshold_form(problem: Problem[Any]) -> Network | None:
    """The network as threshold units over Boolean signals, if it is or stands for such a one."""
    if problem.net.is_boolean:
        return problem.net
    return None if problem.hardened is None else problem.hardened.net


def sigmoid_outputs(net: Network) -> Array:
    """The outputs that never give exactly 0 and 1, and have no classes to say what they mean."""
    kinds = [*[None] * len(net.inputs), *net.activations]
    is_sigmoid = [kinds[signal] == Activation.SIGMOID for signal in net.output_signals]
    return np.array(is_sigmoid) & (net.classes is None)


def as_bits(net: Network, values: Array) -> Array:
    """The network's outputs, with each sigmoid as firing from 1/2."""
    return np.where(sigmoid_outputs(net), values >= 0.5, values)


@final
@dataclass(frozen=True)
class Miter:
    gates: Gates
    fault: int  # the literal that is true where some output is wrong

    @classmethod
    def of(cls, problem: LogicProblem) -> Miter | None:
        """None in time, and for a network that is not threshold logic or is too wide for gates."""
        if in_time(problem) or (net := threshold_form(problem)) is None:
            return None
        if is_too_wide_for_gates(net, problem.effort):
            return None
        gates = Gates(len(problem.spec.inputs))
        faults = add_network(problem, gates, *problem.spec.circuit.lower(gates))
        return cls(gates, reduce(gates.either, faults, FALSE))

    @property
    def cost_of_every_row(self) -> int:
        return len(self.gates) << self.gates.n_inputs


def add_network(
    problem: LogicProblem,
    gates: Gates,
    wanted: Sequence[int],
    free: Sequence[int],
    merge: Merge = lambda literal, operands: literal,
) -> list[int]:
    """Add the network to the specification's gates. Gives each output's literal of being wrong."""
    net = threshold_form(problem)
    assert net is not None
    literals = {signal: gates.inputs[place] for signal, place in enumerate(problem.inputs)}
    for unit, signal in enumerate(range(len(net.inputs), len(net.signals))):
        lower_units(gates, net, [unit], literals)
        sources = net.connections.sources[net.connections.of(unit)].tolist()
        literals[signal] = merge(literals[signal], [literals[each] for each in sources])
    actual = [literals[net.output_signals[place]] for place in problem.outputs]
    return [
        gates.both(gates.differ(got, want), is_free ^ 1)
        for got, want, is_free in zip(actual, wanted, free)
    ]


def proved_for_every_row(problem: LogicProblem, method: str) -> Proof:
    spec = problem.spec
    dont_cares = _count_dont_cares(spec) if spec.circuit.dont_cares else 0
    return with_sigmoid_caveat(problem.net, Proof(EveryRow(len(spec.inputs), dont_cares), method))


def with_sigmoid_caveat(net: Network, proof: Proof) -> Proof:
    return proof.adding("a sigmoid output fires from 0.5") if sigmoid_outputs(net).any() else proof


def _count_dont_cares(spec: CircuitSpec) -> int | None:
    """The pairs of a row and an output that the specification leaves free."""
    gates = Gates(len(spec.inputs))
    free = [literal for literal in spec.circuit.lower(gates)[1] if literal != FALSE]
    if free and gates.n_inputs <= limits.TABULATED_BITS:
        return sum(count_true(gates, free, "counting don't-cares"))
    try:
        diagrams = Diagrams(_COUNTING_STEPS)
        return int(sum(diagrams.shares(diagrams.of(gates, free))) * (1 << gates.n_inputs))
    except TooLarge:
        return None
