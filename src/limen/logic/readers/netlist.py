"""Named gates in any order: what BLIF, bench and AIGER files share."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, final

from limen.circuits.circuit import Circuit, Tap
from limen.support.errors import ReadError, excerpt, note
from limen.support.topological import dependency_order


class Driver(NamedTuple):
    sources: Sequence[str]
    make: Callable[[Circuit, Sequence[int]], int]
    line: int


class FlipFlop(NamedTuple):
    source: str
    initial: int | None  # None if the file leaves it open
    line: int
    edge: str = ""
    clock: str = ""  # empty if the file names none


@final
@dataclass
class Netlist:
    inputs: dict[str, int] = field(default_factory=dict)  # name -> line
    outputs: dict[str, int] = field(default_factory=dict)
    cells: dict[str, Driver] = field(default_factory=dict)
    latches: dict[str, FlipFlop] = field(default_factory=dict)

    def add_latch(self, name: str, latch: FlipFlop) -> None:
        self._require_new(name, latch.line)
        self.latches[name] = latch

    def add_input(self, name: str, line: int) -> None:
        self._require_new(name, line)
        self.inputs[name] = line

    def define(self, name: str, cell: Driver) -> None:
        self._require_new(name, cell.line)
        self.cells[name] = cell

    def defines(self, name: str) -> bool:
        return name in self.inputs or name in self.cells or name in self.latches

    def _require_new(self, name: str, line: int) -> None:
        other = self.cells.get(name) or self.latches.get(name)
        if other or name in self.inputs:
            earlier = other.line if other else self.inputs[name]
            raise ReadError(f"{excerpt(name)} is already defined, on line {earlier}", line)

    def drop_loose_ends(self) -> None:
        """Yosys leaves aliases of wires that it removed. Unread, they do no harm."""
        if all(self.defines(source) for cell in self.cells.values() for source in cell.sources):
            return
        waiting = [*self.outputs, *(n for x in self.latches.values() for n in (x.source, x.clock))]
        needed = set()
        while waiting:
            if (name := waiting.pop()) in self.cells and name not in needed:
                needed.add(name)
                waiting += self.cells[name].sources
        self.cells = {name: cell for name, cell in self.cells.items() if name in needed}

    def add_to(self, circuit: Circuit, inputs: Mapping[str, int]) -> dict[str, int]:
        """Add the cells, given the inputs' signals. Gives every name's signal."""
        reads = {name: cell.sources for name, cell in self.cells.items()}
        lines = {name: cell.line for name, cell in self.cells.items()}
        signals = dict(inputs)
        for name in dependency_order(reads, inputs, lines):
            sources, make, _ = self.cells[name]
            signals[name] = make(circuit, [signals[source] for source in sources])
        for name, line in self.outputs.items():
            if name not in signals:
                raise ReadError(f"the output {excerpt(name)} is never defined", line)
        for latch in self.latches.values():
            if latch.source not in signals:
                raise ReadError(f"{excerpt(latch.source)} is never defined", latch.line)
            circuit.taps.append(Tap(signals[latch.source], 1, latch.initial or 0))
        if undefined := sum(latch.initial is None for latch in self.latches.values()):
            note(
                f"latches with no defined start begin at 0: {undefined:,} of {len(self.latches):,}"
            )
        return signals

    def circuit(self) -> Circuit:
        if not self.outputs:
            raise ReadError("there is no output")
        circuit = Circuit([*self.inputs, *self.latches])
        signals = self.add_to(circuit, dict(zip(circuit.inputs, circuit.graph.inputs)))
        self._require_one_clock(signals)
        for name, signal in signals.items():
            circuit.name(signal, name)
        circuit.outputs = {name: signals[name] for name in self.outputs}
        return circuit

    def _require_one_clock(self, signals: Mapping[str, int]) -> None:
        """By signal, since a clock has another name in each subcircuit."""
        clocks = set()
        for latch in self.latches.values():
            if signals.get(latch.clock, 0) >> 1 > len(self.inputs):
                fault = f"the clock {excerpt(latch.clock)} is gated"
                raise ReadError(f"{fault}, and a network has one plain clock", latch.line)
            if latch.clock:
                clocks.add((latch.edge, signals.get(latch.clock, latch.clock)))
            if len(clocks) > 1:
                raise ReadError("this latch has a second clock, and a network has one", latch.line)


def buffer(circuit: Circuit, signals: Sequence[int]) -> int:
    return signals[0]


def logical_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    """The number and words of each line, without # comments, joined after a final backslash."""
    words: list[str] = []
    first = 0
    for number, line in enumerate(text.split("\n"), 1):
        line = line.partition("#")[0].rstrip()
        first = first if words else number
        words += line.removesuffix("\\").split()
        if words and not line.endswith("\\"):
            yield first, words
            words = []
    if words:
        yield first, words


def count(line: int, words: Sequence[str], what: str) -> int:
    """The one whole number that the words hold."""
    if len(words) != 1 or not words[0].isdecimal() or len(words[0]) > 30:
        raise ReadError(f"{what} takes a whole number, not {excerpt(' '.join(words))}", line)
    return int(words[0])
