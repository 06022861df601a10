"""Asking, during a search, whether a graph can still be proved equal to its circuit with ease."""

from dataclasses import replace
from typing import final

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.network import Network
from limen.synthesis.constraints import Constraints
from limen.verify.equivalence import verify_quickly


@final
class QuickProofs:
    """Call it with a graph. `networks` keeps those that were proved, so none is proved twice."""

    def __init__(self, circuit: Circuit, constraints: Constraints) -> None:
        self._circuit, self._constraints = circuit, constraints
        self.networks: dict[ThresholdGraph, Network] = {}

    def __call__(self, graph: ThresholdGraph) -> bool:
        circuit = self._circuit
        net = as_people_write(graph, self._constraints).network(
            circuit.inputs, list(circuit.outputs)
        )
        if verdict := verify_quickly(net, circuit):
            self.networks[graph] = replace(net, verdict=verdict)
        return verdict.status != "unknown"  # a refuted graph is a fault, and must come to light


def as_people_write(graph: ThresholdGraph, constraints: Constraints) -> ThresholdGraph:
    """With mostly positive weights, unless a margin rests on each unit's polarity."""
    return graph.upright(excitatory=not constraints.weight_error)
