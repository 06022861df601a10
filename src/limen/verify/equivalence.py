"""A Boolean circuit as a specification, with the table of its provers."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any, final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.sequential import System
from limen.circuits.xag import Gates
from limen.engines.sliced import SlicedEngine
from limen.network.network import Network
from limen.network.rows import as_bits, as_table
from limen.network.verdict import Verdict
from limen.support.errors import OptionError
from limen.support.numbers import Array
from limen.verify import cec, miter, sec, simulation
from limen.verify.problem import Mismatch, Outcome, Problem, Prover, Witness
from limen.verify.product_machine import Side
from limen.verify.spec import Spec


def _by_bounds(problem: Problem[Any]) -> Outcome:
    from limen.verify.bounding.circuits import against_circuit  # which few checks need

    return against_circuit(problem)


PROVERS = (
    sec.by_product_machine,
    sec.by_random_sequences,
    simulation.by_every_row_if_few,
    cec.by_structure,
    simulation.by_every_row_if_quick,
    simulation.by_random_rows,
    cec.by_sweeping,
    simulation.by_every_row,
    simulation.by_running,
    _by_bounds,
)
QUICK_PROVERS = (
    simulation.by_every_row_if_few,
    cec.by_structure,
    simulation.by_every_row_if_quick,
    simulation.by_random_rows,
    cec.by_quick_sweeping,
)


class CircuitSpec(Spec):
    """The part of `limen.Logic` that the equivalence checkers need."""

    boolean_inputs = True

    def __init__(self, circuit: Circuit, latency: int = 0, period: int = 1) -> None:
        self.circuit, self.latency, self.period = circuit, latency, period
        self.inputs, self.outputs = circuit.given, tuple(circuit.outputs)

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """Give the outputs that the specification asks for.

        Parameters
        ----------
        X, **named
            As for calling a network.

        Returns
        -------
        ndarray of bools, of shape (outputs,) or (rows, outputs)
        """
        return self._evaluate(X, named)[..., : len(self.outputs)]

    def cares(self, X: Any = None, /, **named: Any) -> Array:
        """Say which outputs the specification asks anything of.

        Parameters
        ----------
        X, **named
            As for calling a network.

        Returns
        -------
        ndarray of bools, of shape (outputs,) or (rows, outputs)
            False where an output is a don't-care.
        """
        return ~self._evaluate(X, named)[..., len(self.outputs) :]

    def provers(self) -> Sequence[Prover]:
        return PROVERS

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        net, X = problem.net, witness.inputs[..., np.argsort(problem.inputs)].astype(int)
        if witness.tick is None:
            expected, cares = self(X), self.cares(X)
        else:
            expected, cares = sec.expected_at(self.machine, net, X[:: net.period], witness.tick)
        return problem.wrong_bits(expected, miter.as_bits(net, values), cares)

    @cached_property
    def machine(self) -> Side:
        """The circuit as one side of a product machine."""
        return Side(System.of(self.circuit), self.latency, self.period)

    def _evaluate(self, X: Any, named: Mapping[str, Any]) -> Array:
        if self.circuit.taps:
            raise OptionError("this specification is in time: build a network, and use net.run")
        table, one_row = as_table(self.inputs, X, named)
        result = np.empty((len(table), 2 * len(self.outputs)), bool)
        self._engine.run(table, result, lambda block, start: as_bits(self.inputs, block, start))
        return result[0] if one_row else result

    @cached_property
    def _engine(self) -> SlicedEngine:
        gates = Gates(len(self.inputs))
        values, free = self.circuit.lower(gates)
        return SlicedEngine(gates, values + free)


@final
class _QuickCheck(CircuitSpec):
    def construct(self, **options: Any) -> Network:
        raise TypeError("a quick check builds nothing")

    def provers(self) -> Sequence[Prover]:
        return QUICK_PROVERS


def verify_quickly(net: Network, circuit: Circuit) -> Verdict:
    """For a Boolean network, with work in proportion to its size: is its proof an easy one?"""
    return _QuickCheck(circuit).verify(net)
