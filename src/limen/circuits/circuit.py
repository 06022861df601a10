"""The form that every Boolean specification is read into: a gate for each of its operators."""

import copy
from collections.abc import Sequence
from typing import NamedTuple, final

from limen.circuits.lowering import lower_threshold, whole_unit
from limen.circuits.xag import FALSE, Gates
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import NetworkError

# name -> (the operator that it negates or is, whether it negates)
OPERATORS = {
    **{name: (name, False) for name in ("and", "or", "xor", "majority")},
    "nand": ("and", True),
    "nor": ("or", True),
    "xnor": ("xor", True),
}


class Gate(NamedTuple):
    """Fires at a weighted sum of at least the threshold; with `parity`, at an odd difference."""

    sources: tuple[int, ...]
    weights: tuple[int, ...]
    threshold: int
    parity: bool = False

    def negated(self) -> "Gate":
        if self.parity:
            return self._replace(threshold=self.threshold ^ 1)
        return Gate(self.sources, tuple(-weight for weight in self.weights), 1 - self.threshold)

    def lower(self, gates: Gates, literals: Sequence[int]) -> int:
        """Add this gate to `gates`, given the literal of each signal."""
        operands = [literals[source] for source in self.sources]
        if not self.parity:
            return lower_threshold(gates, operands, self.weights, self.threshold)
        result = self.threshold
        for operand in operands:
            result = gates.differ(result, operand)
        return result


class Tap(NamedTuple):
    """What a signal was some ticks ago, or `initial` if that is before tick 0."""

    signal: int
    delay: int
    initial: int


@final
class Circuit:
    """Signals are numbered: the inputs, then the gates. Equal gates are shared.

    In a clocked circuit, the last inputs are its taps.
    """

    def __init__(self, inputs: Sequence[str]) -> None:
        self.inputs = tuple(inputs)
        self.gates: list[Gate] = []
        self.outputs: dict[str, int] = {}
        self.dont_cares: dict[str, int] = {}  # for an output, the signal that says it is free
        self.names: dict[int, str] = {}  # what the source called a gate
        self.taps: list[Tap] = []
        self._known: dict[Gate, int] = {}

    @classmethod
    def of(cls, net: Network) -> "Circuit":
        if not net.is_boolean:
            raise NetworkError("this needs a network of threshold units over Boolean inputs")
        links, first = net.connections, len(net.inputs)
        pairs = list(zip(links.sources.tolist(), links.delays.tolist()))
        taps = {pair: first + k for k, pair in enumerate(links.taps)}
        circuit = cls([*net.inputs, *(f"{net.signals[s]}[t-{delay}]" for s, delay in taps)])
        signals = [*range(first), *range(len(circuit.inputs), len(circuit.inputs) + net.n_units)]
        for unit, name in enumerate(net.units):
            sources = (
                taps[s, delay] if delay else signals[s] for s, delay in pairs[links.of(unit)]
            )
            _, weights, threshold = whole_unit(net, unit)
            circuit.gates.append(Gate(tuple(sources), tuple(weights), threshold))
            circuit.names[signals[first + unit]] = name
        initial = [0] * first + [int(value) for value in net.initial]
        circuit.taps = [Tap(signals[signal], delay, initial[signal]) for signal, delay in taps]
        circuit.outputs = {name: signals[s] for name, s in zip(net.outputs, net.output_signals)}
        return circuit

    @property
    def given(self) -> tuple[str, ...]:
        """The inputs that are not taps."""
        return self.inputs[: len(self.inputs) - len(self.taps)]

    def opened(self) -> "Circuit":
        """One tick's logic: the taps are free inputs, and what they read are further outputs."""
        circuit = copy.copy(self)
        circuit.outputs = self.outputs | {f"\0{k}": tap.signal for k, tap in enumerate(self.taps)}
        circuit.inputs = (*self.given, *(f"\0 {k}" for k in range(len(self.taps))))
        circuit.taps = []
        return circuit

    def only(self, output: str) -> "Circuit":
        """The same gates, with just this output."""
        circuit = copy.copy(self)
        circuit.outputs = {output: self.outputs[output]}
        return circuit

    def add(self, gate: Gate) -> int:
        if gate.weights == (1,) and gate.threshold == (0 if gate.parity else 1):
            return gate.sources[0]
        signal = self._known.get(gate)
        if signal is None:
            signal = self._known[gate] = len(self.inputs) + len(self.gates)
            limits.require(signal, limits.SIGNALS, "signals")
            self.gates.append(gate)
        return signal

    def name(self, signal: int, name: str) -> None:
        if signal >= len(self.inputs):
            self.names.setdefault(signal, name)

    def constant(self, value: int) -> int:
        return self.add(Gate((), (), 0 if value else 1))

    def negation(self, signal: int) -> int:
        return self.add(Gate((signal,), (-1,), 0))

    def operator(self, name: str, signals: Sequence[int]) -> int:
        """One of OPERATORS, on any number of signals."""
        base, negated = OPERATORS[name]
        count = len(signals)
        threshold = {"and": count, "or": 1, "xor": 0, "majority": count // 2 + 1}[base]
        gate = Gate(tuple(signals), (1,) * count, threshold, base == "xor")
        return self.add(gate.negated() if negated else gate)

    def cube(self, signals: Sequence[int], pattern: str) -> int:
        """The AND that a pattern such as "1-0" spells."""
        sources = tuple(signal for signal, mark in zip(signals, pattern) if mark != "-")
        weights = tuple(1 if mark == "1" else -1 for mark in pattern if mark != "-")
        return self.add(Gate(sources, weights, pattern.count("1")))

    def table(self, tables: Sequence[int]) -> list[int]:
        """Signals for truth tables over the inputs: integers whose bit r is the value on row r."""
        found: dict[tuple[int, int], int] = {}

        def split(table: int, first: int) -> int:
            rows = 1 << (len(self.inputs) - first)
            if table.bit_count() in (0, rows):
                return self.constant(table)
            if (table, first) not in found:
                ones = (1 << rows // 2) - 1
                found[table, first] = join(first, table & ones, table >> rows // 2, ones)
            return found[table, first]

        def join(x: int, low: int, high: int, ones: int) -> int:
            if low == high:
                return split(low, x + 1)
            if (low, high) in ((0, ones), (ones, 0)):
                return x if high else self.negation(x)
            if low ^ high == ones:
                return self.operator("xor", [x, split(low, x + 1)])
            parts = [
                self.cube([x], mark)
                if half == ones
                else self.cube([x, split(half, x + 1)], mark + "1")
                for mark, half, other in (("0", low, high), ("1", high, low))
                if half and (half == ones or other != ones)
            ]
            if ones in (low, high):
                parts.append(split(low & high, x + 1))
            return self.operator("or", parts)

        return [split(table, 0) for table in tables]

    def literals(self, gates: Gates, inputs: Sequence[int]) -> list[int]:
        """Add the circuit to `gates`, over these literals. Gives the literal of each signal."""
        literals = list(inputs)
        for gate in self.gates:
            literals.append(gate.lower(gates, literals))
        return literals

    def lower(self, gates: Gates) -> tuple[list[int], list[int]]:
        """Add the circuit to `gates`. Gives the literals of each output and of its don't-cares."""
        literals = self.literals(gates, gates.inputs)
        free = [
            literals[self.dont_cares[n]] if n in self.dont_cares else FALSE for n in self.outputs
        ]
        return [literals[signal] for signal in self.outputs.values()], free
