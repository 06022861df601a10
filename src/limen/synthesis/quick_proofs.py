"""Asking, during a search, whether a graph can still be proved equal to its circuit with ease."""

from dataclasses import replace
from typing import final

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.network import Network
from limen.verify.equivalence import verify_quickly


@final
class QuickProofs:
    """Call it with a graph. `networks` keeps those that were proved, so none is proved twice."""

    def __init__(self, circuit: Circuit) -> None:
        self._circuit = circuit
        self.networks: dict[ThresholdGraph, Network] = {}

    def __call__(self, graph: ThresholdGraph) -> bool:
        circuit = self._circuit
        net = graph.upright(excitatory=True).network(circuit.inputs, list(circuit.outputs))
        if verdict := verify_quickly(net, circuit):
            self.networks[graph] = replace(net, verdict=verdict)
        return verdict.status != "unknown"  # a refuted graph is a fault, and must come to light
