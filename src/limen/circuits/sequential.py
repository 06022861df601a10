"""Clocked circuits as gates between latches, and those gates laid out over several steps."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, final

from limen.circuits.circuit import Circuit
from limen.circuits.xag import FALSE, Gates
from limen.support import limits

Rows = list[list[bool]]  # the inputs at each step
Merge = Callable[[int, Sequence[int]], int]


class Latch(NamedTuple):
    next: int  # the literal whose value it takes
    initial: int


@final
@dataclass
class System:
    """The first inputs of the gates are given at each step, and the others are latches."""

    gates: Gates
    n_inputs: int
    latches: dict[int, Latch] = field(default_factory=dict)  # by node
    outputs: list[int] = field(default_factory=list)
    units: dict[int, Sequence[int]] = field(default_factory=dict)  # a unit's node -> its operands
    names: dict[int, str] = field(default_factory=dict)  # of the latches whose signal has one

    @classmethod
    def of(cls, circuit: Circuit) -> System:
        """The outputs are the circuit's, and then their don't-cares."""
        longest: dict[tuple[int, int], int] = {}
        for tap in circuit.taps:
            longest[tap.source, tap.initial] = max(
                tap.delay, longest.get((tap.source, tap.initial), 0)
            )
        limits.require(sum(longest.values()), limits.SIGNALS, "bits of state")
        first = len(circuit.given)
        system = cls(Gates(first + sum(longest.values())), first)
        free = iter(system.gates.inputs[first:])
        chains = {key: [next(free) for _ in range(delay)] for key, delay in longest.items()}
        taps = [chains[tap.source, tap.initial][tap.delay - 1] for tap in circuit.taps]
        literals = circuit.graph.lower(system.gates, system.gates.inputs[:first] + taps)
        for signal, unit in circuit.graph.units.items():
            operands = [literals[2 * source] for source in unit.weights]
            system.units.setdefault(literals[2 * signal] >> 1, operands)
        names = dict(zip(circuit.graph.inputs, circuit.given)) | circuit.names
        for (signal, initial), chain in chains.items():
            for delay, (before, own) in enumerate(zip([literals[signal], *chain], chain), 1):
                system.latches[own >> 1] = Latch(before, initial)
                if signal in names:
                    system.names[own >> 1] = f"{names[signal]}[t-{delay}]"
        system.outputs = [literals[signal] for signal in circuit.outputs.values()]
        system.outputs += [
            literals[circuit.dont_cares.get(name, FALSE)] for name in circuit.outputs
        ]
        return system

    def step(self, given: Sequence[int], state: Mapping[int, int], ones: int) -> list[int]:
        """Every node's values, as integers with a bit for each sequence."""
        nodes = range(self.n_inputs + 1, self.gates.first_gate)
        return self.gates.simulate([*given, *(state.get(node, 0) for node in nodes)], ones)

    def after(self, values: Sequence[int], ones: int) -> dict[int, int]:
        return {node: values[a >> 1] ^ ones * (a & 1) for node, (a, _) in self.latches.items()}


@final
class Unrolling:
    """Copies into other gates only what is asked for.

    `given(step, index)` is an input's literal there, and `start(node)` a latch's at step 0.
    """

    def __init__(
        self,
        system: System,
        gates: Gates,
        given: Callable[[int, int], int],
        start: Callable[[int], int],
    ) -> None:
        self._system, self._gates, self._given, self._start = system, gates, given, start
        self._copies: dict[tuple[int, int], int] = {}
        self.merge: Merge | None = None  # is called for each unit, with its operands

    def __len__(self) -> int:
        return len(self._copies)

    def at(self, literal: int, step: int) -> int:
        system, copies, waiting = self._system, self._copies, [(literal >> 1, step)]
        while waiting:
            node, when = key = waiting[-1]
            if key in copies:
                waiting.pop()
            elif node <= system.n_inputs:
                copies[key] = self._given(when, node - 1) if node else FALSE
            elif node >= system.gates.first_gate:
                is_xor, a, b = system.gates.nodes[node]
                left, right = copies.get((a >> 1, when)), copies.get((b >> 1, when))
                if left is None or right is None:
                    waiting += [(b >> 1, when), (a >> 1, when)]
                    continue
                copies[key] = self._gates.gate(is_xor, left ^ (a & 1), right ^ (b & 1))
                if self.merge and node in system.units:
                    operands = [copies.get((each >> 1, when), FALSE) for each in system.units[node]]
                    copies[key] = self.merge(copies[key], operands)
            elif not when:
                copies[key] = self._start(node)
            elif ((a := system.latches[node].next) >> 1, when - 1) in copies:
                copies[key] = copies[a >> 1, when - 1] ^ (a & 1)
            else:
                waiting.append((a >> 1, when - 1))
        return copies[literal >> 1, step] ^ (literal & 1)
