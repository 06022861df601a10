"""The strict form of 1943: threshold 2, whole synapses, vetoes, and one tick a connection."""

from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple, final

from limen.circuits.circuit import Circuit
from limen.circuits.xag import FALSE, Gates
from limen.network.builder import Builder, fresh_names
from limen.network.network import Network
from limen.support import limits

_WIDEST = 16  # of a cell that takes in another


class _Cell(NamedTuple):
    """With `both`, it needs both its sources, and else any."""

    sources: tuple[int, ...]
    vetoes: tuple[int, ...] = ()
    both: bool = False


@final
class _Cells:
    """Cells that are silent when all that they read is. A signal that is not is kept negated.

    Signal 0 is the one unit that excites itself; then come the inputs, the taps and the cells.
    """

    def __init__(self, first: int) -> None:
        self.cells: dict[int, _Cell] = {}
        self._first, self._known = first, dict[_Cell, int]()

    def add(self, cell: _Cell) -> int:
        signal = self._known.setdefault(cell, self._first + len(self._known))
        self.cells[signal] = cell
        return signal

    def both(self, a: int, b: int) -> int:
        """The AND of two literals."""
        vetoes = [each for literal in (a, b) if literal & 1 for each in self._any_of(literal >> 1)]
        sources = [literal >> 1 for literal in (a, b) if not literal & 1]
        if not sources:
            return 2 * self.add(_Cell(tuple(sorted({*vetoes})))) + 1
        for signal in list(sources):
            inner = self.cells.get(signal, _Cell(()))
            needs_all = inner.both or len(inner.sources) == 1
            if needs_all and len(inner.sources) + len(sources) <= 3 and len(inner.vetoes) < _WIDEST:
                sources = [each for each in sources if each != signal] + list(inner.sources)
                vetoes += inner.vetoes
        distinct = tuple(sorted({*sources}))
        return 2 * self.add(_Cell(distinct, tuple(sorted({*vetoes})), len(distinct) > 1))

    def differ(self, a: int, b: int) -> int:
        x, y = a & ~1, b & ~1
        return self.both(self.both(x, y ^ 1) ^ 1, self.both(y, x ^ 1) ^ 1) ^ 1 ^ (a ^ b) & 1

    def signal(self, literal: int) -> int:
        """A signal that is this literal. One that fires on silence needs signal 0."""
        if literal < 2:
            return self.add(_Cell((0,) * literal))
        return self.add(_Cell((0,), self._any_of(literal >> 1))) if literal & 1 else literal >> 1

    def _any_of(self, signal: int) -> tuple[int, ...]:
        cell = self.cells.get(signal)
        plain = cell and not cell.both and not cell.vetoes and len(cell.sources) < _WIDEST
        return cell.sources if cell and plain else (signal,)


def mcculloch_pitts(circuit: Circuit) -> Network:
    gates, first = Gates(len(circuit.inputs)), len(circuit.given)
    # A tap that starts at 1 is kept negated, so that all is silent before tick 0.
    flips = [0] * first + [tap.initial for tap in circuit.taps]
    literals = circuit.graph.lower(gates, [each ^ flip for each, flip in zip(gates.inputs, flips)])
    cells, made = _Cells(gates.first_gate), [FALSE, *gates.inputs]
    for is_xor, *operands in gates.nodes[gates.first_gate :]:
        a, b = (made[each >> 1] ^ (each & 1) for each in operands)
        made.append(cells.differ(a, b) if is_xor else cells.both(a, b))

    def signal_of(literal: int) -> int:
        return cells.signal(made[literal >> 1] ^ (literal & 1))

    outputs = [signal_of(literals[signal]) for signal in circuit.outputs.values()]
    taps = {}
    for own, tap in enumerate(circuit.taps, first + 1):
        source = signal_of(literals[tap.source] ^ tap.initial)
        is_tap = first < source < gates.first_gate  # a ring of bare taps would have no unit
        taps[own] = (cells.add(_Cell((source,))) if is_tap else source, tap.delay)
    return _Schedule(cells.cells, taps, outputs).network(circuit)


@final
class _Schedule:
    """A signal's value for step k stands at tick k * period + its time."""

    def __init__(
        self, cells: dict[int, _Cell], taps: dict[int, tuple[int, int]], outputs: list[int]
    ) -> None:
        self._cells, self._taps, self._outputs = cells, taps, outputs
        reads, waiting = {}, list(outputs)
        while waiting:
            if (signal := waiting.pop()) not in reads:
                cell = cells.get(signal, _Cell(taps.get(signal, ())[:1]))
                reads[signal] = {*cell.sources, *cell.vetoes}
                waiting += reads[signal]
        self._needed, sources = sorted(reads), [taps[each][0] for each in reads if each in taps]
        # Without feedback, a lag is just an earlier time, provided that silence stays silent.
        self._times: dict[int, int] = {}
        try:
            order, piped = list(TopologicalSorter(reads).static_order()), True
        except CycleError:
            piped = False
        piped = piped and not any(0 in reads[source] for source in sources)
        for signal in order if piped else self._needed:
            times = [
                self._times[each] for each in reads[signal] if each and (piped or signal in cells)
            ]
            if signal in taps:
                self._times[signal] = sum(times) - taps[signal][1] if piped else 0
            else:
                self._times[signal] = 1 + max(times, default=0) if signal in cells else 0
        self._period = 1 if piped else 1 + max(self._times[source] for source in sources)
        self._latency = max(0, *(self._times[output] for output in outputs))

    def network(self, like: Circuit) -> Network:
        builder, taken = Builder(), {*like.given, *like.outputs}
        fresh = fresh_names(taken)
        ends = [self._source(output, self._latency) for output in self._outputs]
        wishes = {
            end: name
            for end, name in reversed([*zip(ends, like.outputs)])
            if name not in like.given
        }
        names = {(signal, 0): builder.input(own) for signal, own in enumerate(like.given, 1)}
        lengths = dict.fromkeys(self._needed, 0)

        def name(signal: int, late: int) -> str:
            """Of the unit that holds a signal so many ticks after it was made."""
            lengths[signal] = max(lengths[signal], late)
            if (signal, late) not in names:
                names[signal, late] = wishes.get((signal, late)) or next(fresh)
            return names[signal, late]

        if 0 in lengths:
            builder.threshold({(name(0, 0), 1): 2}, 2, name=name(0, 0), initial=1, note="always on")
        for signal in self._needed:
            if (cell := self._cells.get(signal)) is not None:
                read = {
                    s: (name(*self._source(s, self._times[signal] - 1)), 1)
                    for s in (*cell.sources, *cell.vetoes)
                }
                weights: dict[tuple[str, int], int] = {}
                for source in cell.sources:
                    weights[read[source]] = weights.get(read[source], 0) + 2 - cell.both
                builder.threshold(
                    weights, 2, name=name(signal, 0), unless=[read[s] for s in cell.vetoes]
                )
        for end, output in zip(ends, like.outputs):
            builder.output(name(*end), output)
        limits.require(sum(lengths.values()), limits.SIGNALS, "units that only delay")
        for signal, length in lengths.items():
            for late in range(1, length + 1):
                builder.threshold({(name(signal, late - 1), 1): 2}, 2, name=name(signal, late))
        return builder.build(latency=self._latency, period=self._period)

    def _source(self, signal: int, time: int) -> tuple[int, int]:
        """The signal that is made, and how many ticks after that, to have this one at this time."""
        if signal in self._taps:
            source, delay = self._taps[signal]
            return self._source(source, time + delay * self._period)
        return signal, time - self._times[signal] if signal else 0
