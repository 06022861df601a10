"""KISS2 state machines: each row is `inputs state next-state outputs`."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from limen.circuits.circuit import Circuit, Tap
from limen.logic.readers.cubes import FREE, OFF, ON, SILENT, Cubes, can_be_true
from limen.logic.readers.netlist import logical_lines
from limen.logic.readers.pla import Directives
from limen.support import limits
from limen.support.errors import ReadError, counted, excerpt

MOST_TRANSITIONS = 100_000
MOST_PORTS = 10_000  # since each output may take a question to SAT
_ANY_STATE = ("*", "-", "ANY")
_INPUT_MARKS = {"0": OFF, "1": ON, "-": FREE, "x": FREE, "X": FREE}
_OUTPUT_MARKS = {"0": OFF, "1": ON, "-": SILENT, "x": SILENT, "X": SILENT}
_LOST = "unspecified state"


class _Transition(NamedTuple):
    inputs: list[int]
    state: str | None  # None for any state
    next: str | None
    outputs: list[int]
    line: int


def read_kiss(text: str) -> Circuit:
    return state_machine(logical_lines(text))


def state_machine(
    lines: Iterable[tuple[int, list[str]]], inputs: Sequence[str] = (), outputs: Sequence[str] = ()
) -> Circuit:
    """From numbered lines of words. The ports have these names, unless there are none."""
    directives, transitions = _parse(lines)
    n_inputs, n_outputs = len(transitions[0].inputs), len(transitions[0].outputs)
    if (inputs or outputs) and (len(inputs), len(outputs)) != (n_inputs, n_outputs):
        sizes = f"{counted(len(inputs), 'input')} and {counted(len(outputs), 'output')}"
        raise ReadError(f"the model has {sizes}, unlike this row", transitions[0].line)
    inputs = inputs or directives.names(".ilb", "x", n_inputs)
    outputs = outputs or directives.names(".ob", "y", n_outputs)
    states = _states(directives, transitions)
    circuit, unspecified = _encoded(transitions, states, inputs, outputs, can_get_lost=False)
    if not can_be_true(circuit, unspecified):
        circuit.dont_cares = {
            name: free for name, free in circuit.dont_cares.items() if can_be_true(circuit, free)
        }
        return circuit
    # Once the machine takes a step that the table leaves open, nothing more is asked of it.
    circuit, unspecified = _encoded(transitions, states, inputs, outputs, can_get_lost=True)
    circuit.taps.append(Tap(unspecified, 1, 0))
    return circuit


def _parse(lines: Iterable[tuple[int, list[str]]]) -> tuple[Directives, list[_Transition]]:
    directives, transitions = Directives("a KISS2 table"), list[_Transition]()
    line, ended = 1, False
    for line, words in lines:
        if ended := words[0].lower() in (".e", ".end", ".end_kiss"):
            break
        if words[0].startswith("."):
            directives.add(line, words)
            continue
        n_inputs, n_outputs = directives.sizes(line)
        limits.require(len(transitions) + 1, MOST_TRANSITIONS, "transitions", line)
        limits.require(n_inputs + n_outputs, MOST_PORTS, "inputs and outputs", line)
        fields = words if n_inputs else ["", *words]
        if len(fields) != 4:
            raise ReadError("expected the inputs, a state, the next state and the outputs", line)
        state, following = (None if name in _ANY_STATE else name for name in fields[1:3])
        given = _marks(fields[0], n_inputs, _INPUT_MARKS, "input", line)
        wanted = _marks(fields[3], n_outputs, _OUTPUT_MARKS, "output", line)
        transitions.append(_Transition(given, state, following, wanted, line))
    if not ended:
        directives.require_rows(len(transitions), "transitions", line)
    if not transitions:
        raise ReadError("there is no transition", line)
    return directives, transitions


def _marks(field: str, size: int, known: dict[str, int], noun: str, line: int) -> list[int]:
    if len(field) != size or not set(field) <= known.keys():
        raise ReadError(f"expected {counted(size, noun)} of 0, 1 and -, not {excerpt(field)}", line)
    return [known[mark] for mark in field]


def _states(directives: Directives, transitions: Sequence[_Transition]) -> list[str]:
    """The reset state first. Without `.r`, that is the first one to have a row."""
    named = [*(each.state for each in transitions), *(each.next for each in transitions)]
    states = [name for name in dict.fromkeys(named) if name is not None]
    if ".r" in directives.given:
        line, words = directives.given[".r"]
        if (reset := " ".join(words)) not in states:
            raise ReadError(f"the reset state {excerpt(reset)} is in no transition", line)
        states.remove(reset)
        states.insert(0, reset)
    return states


def _encoded(
    transitions: Sequence[_Transition],
    states: Sequence[str],
    inputs: Sequence[str],
    outputs: Sequence[str],
    can_get_lost: bool,
) -> tuple[Circuit, int]:
    """With the states numbered in binary. Also the literal of there being no next state."""
    width = max(1, (len(states) - 1).bit_length())
    codes = [[number >> bit & 1 for bit in range(width)] for number in range(1 << width)]
    code_of: dict[str | None, list[int]] = dict(zip(states, codes))
    given = [each.inputs + code_of.get(each.state, [FREE] * width) for each in transitions]
    wanted = [each.outputs + code_of.get(each.next, [SILENT] * width) for each in transitions]
    bits = [f"state bit {bit}" for bit in range(width)]
    if can_get_lost:  # a further bit of state, which no row matches once it is on
        given = [[*row, OFF] for row in given]
    cubes = Cubes(
        [*inputs, *bits, *([_LOST] if can_get_lost else [])],
        [*outputs, *bits],
        np.array(given, np.uint8),
        np.array(wanted, np.uint8),
        np.array([each.line for each in transitions]),
    )
    cubes.require_consistent()
    circuit = cubes.circuit(otherwise=FREE)
    circuit.taps = [Tap(circuit.outputs.pop(bit), 1, 0) for bit in bits]
    unspecified, *_ = [circuit.dont_cares.pop(bit) for bit in bits]  # which are all alike
    if len(states) < len(codes) and not can_get_lost:  # the other codes are never reached
        state = circuit.graph.inputs[len(inputs) :]
        number = [(literal, -(1 << bit)) for bit, literal in enumerate(state)]
        is_state = circuit.at_least(number, 1 - max(len(states), 1))
        unspecified = circuit.operator("and", [unspecified, is_state])
        for name, free in circuit.dont_cares.items():
            circuit.dont_cares[name] = circuit.operator("and", [free, is_state])
    return circuit, unspecified
