"""Choosing a method, and proving what it gives."""

from dataclasses import replace
from typing import Any

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import Draft
from limen.logic.spec import Logic
from limen.network.network import Network
from limen.support.errors import OptionError, listed
from limen.synthesis import textbook
from limen.synthesis.closing import closed
from limen.synthesis.layering import layered
from limen.synthesis.mcculloch_pitts import mcculloch_pitts
from limen.synthesis.optimiser import optimise
from limen.synthesis.options import Options
from limen.verify.cec import verify, verify_quickly

METHODS = ("textbook", "minterms", "two-level", "exact", "mcculloch-pitts")


def synthesise(spec: Logic, **given: Any) -> Network:
    options = Options.of("logic", METHODS, **given)
    if options.method == "mcculloch-pitts":
        if others := given.keys() - {"method", "effort"}:
            raise OptionError(
                f"{listed(sorted(others))} does not apply to this method; effort does"
            )
        net = mcculloch_pitts(spec.circuit)
    elif spec.circuit.taps:
        if options.bounds.layered:
            raise OptionError("layered does not apply to a specification in time")
        step = Logic(spec.circuit.opened())
        net = closed(Draft.of(_combinational(step, options, prove=False)), spec.circuit)
    else:
        return _combinational(spec, options, prove=True)
    return replace(net, verdict=spec.verify(net, effort=max(options.effort, 1)))


def _combinational(spec: Logic, options: Options, prove: bool) -> Network:
    circuit = spec.circuit
    proved: dict[Draft, Network] = {}

    def provable(draft: Draft) -> bool:
        net = draft.upright(excitatory=True).network(circuit)
        if verdict := verify_quickly(net, spec):
            proved[draft] = replace(net, verdict=verdict)
        return verdict.status != "unknown"  # a refuted draft is a fault, and must come to light

    names: dict[int, str] = {}
    minimal = None
    if options.method is None:
        draft = optimise(circuit, options, provable)
    elif options.method == "exact":
        draft, minimal = _exact(circuit, options)
    else:
        if options.method == "textbook":
            draft, names = textbook.gate_by_gate(circuit)
        else:
            draft = {"minterms": textbook.minterms, "two-level": textbook.two_level}[
                options.method
            ](circuit)
        if options.bounds.layered:
            draft, names = layered(draft), {}
    options.require(draft.needs())
    if draft in proved:
        return proved[draft]
    net = draft.upright(excitatory=options.method in (None, "exact")).network(circuit, names)
    if not prove:
        return net
    # Less effort makes a larger network, never a less certain one.
    verdict = verify(net, spec, max(options.effort, 1))
    return replace(net, verdict=replace(verdict, minimal=minimal))


def _exact(circuit: Circuit, options: Options) -> tuple[Draft, bool]:
    from limen.synthesis.exact import fewest_units, require_small

    require_small(circuit)
    try:
        known = optimise(circuit, options, lambda draft: True)
    except OptionError:
        known = None
    draft, minimal = fewest_units(circuit, known, options.bounds, options.effort)
    if draft is None:
        raise OptionError("no network within these bounds was found")
    return draft, minimal
