"""Choosing a method, and proving what it gives."""

from dataclasses import replace
from typing import Any

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.support.errors import OptionError
from limen.synthesis import textbook
from limen.synthesis.closing import closed
from limen.synthesis.layering import layered
from limen.synthesis.mcculloch_pitts import mcculloch_pitts
from limen.synthesis.optimiser import optimise
from limen.synthesis.options import Options
from limen.synthesis.quick_proofs import QuickProofs
from limen.verify.equivalence import CircuitSpec

METHODS = ("textbook", "minterms", "two-level", "exact", "mcculloch-pitts")


def synthesise(spec: CircuitSpec, **given: Any) -> Network:
    """A network for the specification, with its verdict."""
    circuit, options = spec.circuit, Options.of("logic", METHODS, **given)

    def prove(net: Network) -> Verdict:
        # Less effort makes a larger network, never a less certain one.
        return spec.verify(net, effort=max(options.effort, 1))

    if options.method == "mcculloch-pitts":
        net = mcculloch_pitts(circuit)
        return replace(net, verdict=prove(net))
    if circuit.taps and options.constraints.layered:
        raise OptionError("layered does not apply to a specification in time")
    logic = circuit.one_tick() if circuit.taps else circuit
    provable = QuickProofs(logic)
    names: dict[int, str] = {}
    minimal = None
    if options.method is None:
        graph = optimise(logic, options, provable)
    elif options.method == "exact":
        graph, minimal = _exact(logic, options)
    else:
        if options.method == "textbook":
            graph, names = textbook.gate_by_gate(logic)
        else:
            graph = {"minterms": textbook.minterms, "two-level": textbook.two_level}[
                options.method
            ](logic)
        if options.constraints.layered:
            graph, names = layered(graph), {}
    options.require(graph.needs())
    if graph in provable.networks and not circuit.taps:
        return provable.networks[graph]
    graph = graph.upright(excitatory=options.method in (None, "exact"))
    if circuit.taps:
        net = closed(graph, circuit)
        return replace(net, verdict=prove(net))
    net = graph.network(circuit.inputs, list(circuit.outputs), names)
    return replace(net, verdict=replace(prove(net), minimal=minimal))


def _exact(circuit: Circuit, options: Options) -> tuple[ThresholdGraph, bool]:
    from limen.synthesis.exact import fewest_units, require_small

    require_small(circuit)
    found = optimise(circuit, options, lambda graph: True)
    known = None if options.unmet(found.needs()) else found
    graph, minimal = fewest_units(circuit, known, options.constraints, options.effort)
    if graph is None:
        raise OptionError("no network within these bounds was found")
    return graph, minimal
