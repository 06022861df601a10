"""A position automaton as threshold units, and apart from that as gates to check them against."""

from collections.abc import Sequence

from limen.circuits.circuit import Circuit, Tap
from limen.logic.glushkov import START, PositionAutomaton
from limen.network.builder import Builder
from limen.network.edits import Link
from limen.network.network import Network

OUTPUT = "match"


def as_network(automaton: PositionAutomaton) -> Network:
    """A unit for each state, and an input for each class of characters."""
    builder, names = Builder(), _state_names(automaton)
    inputs = {characters: builder.input(name) for characters, name in automaton.names.items()}
    builder.threshold(
        {}, 1, name=names[START], initial=1, note="on only before the first character"
    )
    starts_on = {START}
    for index, (characters, sources) in enumerate(automaton.states[1:], 1):
        if characters is None:  # a junction is the OR of its sources
            if starts_on & sources:
                starts_on.add(index)
            now = {names[source]: 1 for source in sorted(sources)}
            builder.threshold(now, 1, name=names[index], initial=index in starts_on)
        else:  # the character weighs as much as all the sources, so it and one of them are needed
            weight = max(1, len(sources))
            terms: dict[Link, int] = {(names[source], 1): 1 for source in sorted(sources)}
            terms[inputs[characters], 0] = weight
            builder.threshold(terms, weight + 1, name=names[index])
    ends = {names[state]: 1 for state in sorted(automaton.accepting)}
    builder.output(builder.threshold(ends, 1, name=OUTPUT, initial=automaton.takes_empty))
    return builder.build(alphabet=list(automaton.names))


def as_circuit(automaton: PositionAutomaton) -> Circuit:
    """AND and OR gates, with a tap for each state."""
    states, n_classes = automaton.states, len(automaton.names)
    circuit = Circuit([*automaton.names.values(), *[""] * len(states)])
    reads = dict(zip(automaton.names, circuit.graph.inputs))
    was_on = circuit.graph.inputs[n_classes:]
    circuit.taps = [Tap(circuit.constant(0), 1, 1)]
    for characters, sources in states[1:]:
        if characters is None:
            taps = [circuit.taps[source] for source in sources]
            is_on = circuit.operator("or", [tap.source for tap in taps])
            circuit.taps.append(Tap(is_on, 1, max(tap.initial for tap in taps)))
        else:
            before = circuit.operator("or", [was_on[source] for source in sources])
            circuit.taps.append(Tap(circuit.operator("and", [reads[characters], before]), 1, 0))
    circuit.names = {tap.source: name for tap, name in zip(circuit.taps, _state_names(automaton))}
    ends = [circuit.taps[state].source for state in automaton.accepting]
    circuit.outputs[OUTPUT] = circuit.operator("or", ends)
    return circuit


def _state_names(automaton: PositionAutomaton) -> Sequence[str]:
    return ["start", *(f"p{k}" for k in range(1, len(automaton.states)))]
