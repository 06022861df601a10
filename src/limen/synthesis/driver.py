"""From a Boolean specification to a proved network: choose a method, then finish and prove."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, NamedTuple

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.circuits.weight_tolerance import tolerated_error, with_safest_thresholds
from limen.network.network import Network
from limen.support.errors import OptionError
from limen.support.numbers import exact
from limen.support.options import spelled
from limen.synthesis import textbook
from limen.synthesis.closing import closed
from limen.synthesis.layering import layered
from limen.synthesis.margins import with_margins
from limen.synthesis.mcculloch_pitts import mcculloch_pitts
from limen.synthesis.optimiser import optimise
from limen.synthesis.options import Options
from limen.synthesis.quick_proofs import QuickProofs, as_people_write
from limen.verify.equivalence import CircuitSpec


class _Result(NamedTuple):
    """What a method gives."""

    graph: ThresholdGraph
    names: Mapping[int, str] = MappingProxyType({})  # for hidden units
    minimal: bool | None = None
    proved: Network | None = None  # the graph's network, if the method has proved it


def synthesise(spec: CircuitSpec, **given: Any) -> Network:
    """A network for the specification, with its verdict. `Options.of` lists what can be given."""
    options, circuit = Options.of("logic", METHODS, **given), spec.circuit
    # Less effort makes a larger network, never a less certain one.
    effort, error = max(options.effort, 1), options.constraints.weight_error
    if options.method == "mcculloch-pitts":
        net = mcculloch_pitts(circuit)
        return replace(net, verdict=spec.verify(net, effort=effort))
    if circuit.taps and options.constraints.layered:
        name = "layered" if options.hidden is None else "hidden"
        raise OptionError(f"{spelled(name)} does not apply to a specification in time")

    method = _METHODS[options.method] if options.hidden is None else _fixed_layers
    result = method(circuit.one_tick() if circuit.taps else circuit, options)
    options.require(result.graph.needs())
    if circuit.taps:
        net = closed(result.graph.upright(), circuit, keep_inverters=bool(error))
    elif result.proved is not None:
        net = result.proved
    else:
        net = result.graph.network(circuit.inputs, list(circuit.outputs), result.names)
    if error:
        net = _with_proved_margin(net, error)
    verdict = replace(net.verdict or spec.verify(net, effort=effort), minimal=result.minimal)
    if error and verdict:
        verdict = replace(verdict, weight_error=error)
    return replace(net, verdict=verdict)


def _with_proved_margin(net: Network, error: float) -> Network:
    """The margin is worked out again from the finished weights, in exact arithmetic."""
    net = with_safest_thresholds(net)
    if (reached := tolerated_error(net)) <= exact(error):
        raise OptionError(
            f"{spelled('weight_error', error)} cannot be met: the best network found "
            f"tolerates {float(reached):.3g}"
        )
    return net


def _search(circuit: Circuit, options: Options) -> _Result:
    proofs = QuickProofs(circuit, options.constraints)
    graph = optimise(circuit, options, proofs)
    return _Result(as_people_write(graph, options.constraints), proved=proofs.networks.get(graph))


def _exact(circuit: Circuit, options: Options) -> _Result:
    from limen.synthesis.exact import fewest_units

    graph, minimal = fewest_units(circuit, options)
    return _Result(as_people_write(graph, options.constraints), minimal=minimal)


def _fixed_layers(circuit: Circuit, options: Options) -> _Result:
    from limen.synthesis.fixed_layers import in_layers

    return _Result(*in_layers(circuit, options.hidden or (), options))


def _textbook(circuit: Circuit, options: Options) -> _Result:
    graph, names = textbook.gate_by_gate(circuit)
    renumbered = options.constraints.layered
    return _Result(_within(graph, options), {} if renumbered else names)


def _minterms(circuit: Circuit, options: Options) -> _Result:
    return _Result(_within(textbook.minterms(circuit), options))


def _two_level(circuit: Circuit, options: Options) -> _Result:
    return _Result(_within(textbook.two_level(circuit), options))


def _within(graph: ThresholdGraph, options: Options) -> ThresholdGraph:
    """A construction, with the margins and the layers that were asked for."""
    graph = with_margins(graph, options.constraints)
    return layered(graph) if options.constraints.layered else graph


_METHODS: dict[str | None, Callable[[Circuit, Options], _Result]] = {
    None: _search,
    "textbook": _textbook,
    "minterms": _minterms,
    "two-level": _two_level,
    "exact": _exact,
}
METHODS = (*filter(None, _METHODS), "mcculloch-pitts")
