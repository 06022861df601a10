"""From a graph of one tick's logic to a network with delays."""

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.network.builder import Builder
from limen.network.network import Network


def closed(graph: ThresholdGraph, circuit: Circuit, keep_inverters: bool) -> Network:
    """`graph` is an upright one for `circuit.one_tick()`."""
    first, count = len(circuit.given), len(circuit.outputs)
    sources = graph.outputs[count:]
    if not keep_inverters:
        sources = [_uncopied(graph, literal) for literal in sources]
    fed, graph = (
        dict(enumerate(zip(circuit.taps, sources), first + 1)),
        graph.with_units(graph.units),
    )
    # An output needs a unit of the present tick.
    graph.outputs = [
        _copy(graph, each) if each >> 1 in fed else each for each in graph.outputs[:count]
    ]
    initial = dict.fromkeys(range(1, first + 1), 0)
    links: dict[int, tuple[int, int]] = {}  # a tap -> the literal that it reads, and how late
    for tap in fed:
        chain, own = {}, tap  # taps that read taps, as in a shift register, add their delays
        while own in fed and own not in links and own not in chain:
            chain[own] = own = fed[own][1] >> 1
        for own in reversed(chain):
            (_, delay, start), literal = fed[own]
            earlier, more = links.get(literal >> 1, (literal & ~1, 0))
            read = earlier ^ (literal & 1)
            # A unit has one value before tick 0, so a tap that wants the other reads a copy.
            if (
                read >> 1 in fed
                or initial.setdefault(read >> 1, start ^ read & 1) != start ^ read & 1
            ):
                read, more = _copy(graph, literal), 0
                initial[read >> 1] = start
            links[own] = (read, delay + more)

    needed, waiting = set(), [output >> 1 for output in graph.outputs]
    while waiting:
        if (signal := waiting.pop()) not in needed:
            needed.add(signal)
            waiting += (
                [links[signal][0] >> 1] if signal in links else graph.units.get(signal, ({},))[0]
            )
    builder, units = Builder(), [signal for signal in graph.units if signal in needed]
    wishes = {
        literal >> 1: circuit.inputs[tap - 1]
        for tap, (literal, _) in links.items()
        if not literal & 1
    }
    called = {signal: builder.input(name) for signal, name in enumerate(circuit.given, 1)}
    called |= graph.naming(
        {s: n for s, n in wishes.items() if "[t-" not in n},
        units,
        circuit.given,
        list(circuit.outputs),
    )
    for signal in units:
        weights, threshold = graph.units[signal]
        terms: dict[tuple[str, int], int] = {}
        for source, weight in sorted(weights.items()):
            literal, delay = links.get(source, (2 * source, 0))
            if literal & 1:
                threshold, weight = threshold - weight, -weight
            terms[called[literal >> 1], delay] = (
                terms.get((called[literal >> 1], delay), 0) + weight
            )
        builder.threshold(terms, threshold, name=called[signal], initial=initial.get(signal, 0))
    for output, name in zip(graph.outputs, circuit.outputs):
        builder.output(called[output >> 1], name)
    return builder.build()


def _uncopied(graph: ThresholdGraph, literal: int) -> int:
    """A tap can read a negated signal for nothing, so it needs no inverter."""
    unit = graph.units.get(literal >> 1)
    if unit is None or len(unit.weights) != 1:
        return literal
    plain = ThresholdGate.of(((2 * s, w) for s, w in unit.weights.items()), unit.threshold)
    return plain.literal() if plain.weights else literal


def _copy(graph: ThresholdGraph, literal: int) -> int:
    return graph.append(ThresholdGate.of([(literal, 1)], 1))
