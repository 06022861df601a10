"""A threshold graph with named ports: what every Boolean specification is read into."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple, final

from limen.circuits.lowering import whole_unit
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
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


class Tap(NamedTuple):
    """What a literal was some ticks ago, or `initial` if that is before tick 0."""

    source: int
    delay: int
    initial: int


class Lowered(NamedTuple):
    """A circuit as two-input gates, with the literal of each output and of its don't-cares."""

    gates: Gates
    outputs: list[int]
    dont_cares: list[int]


@final
class Circuit:
    """Names, don't-cares and delays over the literals of `graph`.

    Its methods add a unit for each operator, as a textbook would, and share equal ones.
    In a clocked circuit, the last inputs are its taps.

    >>> circuit = Circuit(["a", "b"])
    >>> circuit.outputs["y"] = circuit.operator("nand", circuit.graph.inputs)
    >>> circuit.graph.units
    {3: ThresholdGate(weights={1: -1, 2: -1}, threshold=-1)}
    """

    def __init__(self, inputs: Sequence[str], graph: ThresholdGraph | None = None) -> None:
        self.inputs = tuple(inputs)
        self.graph = ThresholdGraph(len(self.inputs)) if graph is None else graph
        self.outputs: dict[str, int] = {}
        self.dont_cares: dict[str, int] = {}  # for an output, the literal that says it is free
        self.names: dict[int, str] = {}  # what the source called a literal
        self.taps: list[Tap] = []
        self._known: dict[tuple[int, ...], int] = {}

    @classmethod
    def over(cls, graph: ThresholdGraph) -> Circuit:
        """This very graph, with its inputs and outputs named by number."""
        circuit = cls([f"x{place}" for place in range(graph.n_inputs)], graph)
        circuit.outputs = {f"y{place}": output for place, output in enumerate(graph.outputs)}
        return circuit

    @classmethod
    def of(cls, net: Network) -> Circuit:
        """A Boolean network, unit for unit and in its order."""
        if not net.is_boolean:
            raise NetworkError("this needs a network of threshold units over Boolean inputs")
        links, first = net.connections, len(net.inputs)
        circuit = cls([*net.inputs, *(f"{net.signals[s]}[t-{delay}]" for s, delay in links.taps)])
        literals = circuit.graph.inputs[:first]
        tapped = dict(zip(links.taps, circuit.graph.inputs[first:]))
        pairs = list(zip(links.sources.tolist(), links.delays.tolist()))
        for unit, name in enumerate(net.units):
            read = [
                tapped[s, delay] if delay else literals[s] for s, delay in pairs[links.of(unit)]
            ]
            _, weights, threshold = whole_unit(net, unit)
            gate = ThresholdGate.summed(zip(read, weights), threshold)
            literals.append(circuit.graph.append(gate))
            circuit.names[literals[-1]] = name
        initial = [0] * first + [int(value) for value in net.initial]
        circuit.taps = [Tap(literals[s], delay, initial[s]) for s, delay in tapped]
        circuit.outputs = {name: literals[s] for name, s in zip(net.outputs, net.output_signals)}
        return circuit

    @property
    def given(self) -> tuple[str, ...]:
        """The inputs that are not taps."""
        return self.inputs[: len(self.inputs) - len(self.taps)]

    def one_tick(self) -> Circuit:
        """One tick's logic: the taps are free inputs, and what they read are further outputs."""
        outputs = [*self.outputs.values(), *(tap.source for tap in self.taps)]
        circuit = Circuit.over(self.graph.with_outputs(outputs))
        for new, old in zip(circuit.outputs, self.outputs):
            if old in self.dont_cares:
                circuit.dont_cares[new] = self.dont_cares[old]
        return circuit

    def only(self, output: str) -> Circuit:
        """The same graph, with just this output."""
        circuit = Circuit(self.inputs, self.graph)
        circuit.outputs = {output: self.outputs[output]}
        circuit.dont_cares, circuit.taps = self.dont_cares, self.taps
        return circuit

    def lower(self, gates: Gates) -> tuple[list[int], list[int]]:
        """Add the circuit to `gates`. Gives the literals of each output and of its don't-cares."""
        lowered = self.graph.lower(gates, gates.inputs)
        free = [lowered[self.dont_cares.get(name, FALSE)] for name in self.outputs]
        return [lowered[output] for output in self.outputs.values()], free

    @cached_property
    def lowered(self) -> Lowered:
        """The finished circuit in gates of its own, which are shared and must not be added to."""
        gates = Gates(len(self.inputs))
        return Lowered(gates, *self.lower(gates))

    def name(self, literal: int, name: str) -> None:
        if literal >> 1 in self.graph.units:
            self.names.setdefault(literal, name)

    def at_least(self, terms: Iterable[tuple[int, int]], threshold: int) -> int:
        """A unit over (literal, weight) pairs, with its weights just as they are given."""
        unit = ThresholdGate.summed(terms, threshold)
        if unit.threshold == 1 and list(unit.weights.values()) == [1]:
            return unit.literal()
        key = (unit.threshold, *unit.weights, *unit.weights.values())
        literal = self._known.get(key)
        if literal is None:
            literal = self._known[key] = self.graph.append(unit)
            limits.require(literal >> 1, limits.SIGNALS, "signals")
        return literal

    def constant(self, value: int) -> int:
        return self.at_least([], 0 if value else 1)

    def negation(self, literal: int) -> int:
        return self.at_least([(literal, -1)], 0)

    def operator(self, name: str, literals: Sequence[int]) -> int:
        """One of OPERATORS, on any number of literals. A two-input XOR takes three units."""
        base, negated = OPERATORS[name]
        if base == "xor" and len(literals) > 1:
            result, *others = literals
            for other in others:
                pair = [result, other]
                literals = [self.operator("or", pair), self.operator("nand", pair)]
                result = self.operator("and", literals)
            base = "and"
        count = len(literals)
        threshold = {"and": count, "or": 1, "xor": 1, "majority": count // 2 + 1}[base]
        if negated:
            return self.at_least([(literal, -1) for literal in literals], 1 - threshold)
        return self.at_least([(literal, 1) for literal in literals], threshold)

    def cube(self, literals: Sequence[int], pattern: str) -> int:
        """The AND that a pattern such as "1-0" spells."""
        terms = [
            (literal ^ (mark == "0"), 1) for literal, mark in zip(literals, pattern) if mark != "-"
        ]
        return self.at_least(terms, len(terms))

    def table(self, tables: Sequence[int]) -> list[int]:
        """Literals for truth tables over the inputs, by Shannon expansion with shared cofactors."""
        found: dict[tuple[int, int], int] = {}

        def expand(table: int, place: int) -> int:
            rows = 1 << (len(self.inputs) - place)
            if table.bit_count() in (0, rows):
                return self.constant(table)
            if (table, place) not in found:
                half = rows // 2
                ones = (1 << half) - 1
                found[table, place] = choose(place, table & ones, table >> half, ones)
            return found[table, place]

        def choose(place: int, low: int, high: int, ones: int) -> int:
            x = self.graph.inputs[place]
            if low == high:
                return expand(low, place + 1)
            if (low, high) in ((0, ones), (ones, 0)):
                return x if high else self.negation(x)
            if low ^ high == ones:
                return self.operator("xor", [x, expand(low, place + 1)])
            if ones in (low, high):
                settles = x if high == ones else self.negation(x)
                return self.operator("or", [settles, expand(low & high, place + 1)])
            cubes = [
                self.cube([x, expand(cofactor, place + 1)], pattern)
                for pattern, cofactor in (("01", low), ("11", high))
                if cofactor
            ]
            return self.operator("or", cubes)

        return [expand(table, 0) for table in tables]
