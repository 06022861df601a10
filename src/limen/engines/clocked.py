"""Running a Boolean network in time: its gates once a tick, for 64 sequences to a word."""

from functools import cached_property
from typing import TYPE_CHECKING, final

import numpy as np

from limen.circuits.lowering import lower_threshold, whole_unit
from limen.circuits.xag import Gates
from limen.engines.packing import from_integers, pack, to_integers, unpack
from limen.engines.program import Program, assemble
from limen.engines.sliced import kernels_loaded
from limen.support import limits, threads
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

_WIDE_WORDS, _NARROW_SEQUENCES = 32, 256  # few sequences run a word at a time, not a register
_PYTHON_WORK = 1 << 21  # nodes times ticks, which costs about what loading the kernels does
_PYTHON_SIZE, _SUMMED_SEQUENCES = 20_000, 4
_PIECE_WORK, _PIECE_CELLS = 1 << 23, 1 << 12


@final
class ClockedEngine:
    """Each signal that is read with a delay keeps its past in a ring of rows of one array."""

    def __init__(self, net: "Network") -> None:
        links, first = net.connections, len(net.inputs)
        pairs = list(zip(links.sources.tolist(), links.delays.tolist()))
        taps = links.taps
        now = [(signal, 0) for signal in range(len(net.signals))]
        # One tick's signals are the inputs, the taps and then the units.
        places = {pair: place for place, pair in enumerate(now[:first] + taps + now[first:])}
        self._units = [
            ([places[pair] for pair in pairs[links.of(unit)]], *whole_unit(net, unit)[1:])
            for unit in range(net.n_units)
        ]
        longest, self._width, self._size = dict(taps), first, len(pairs) + len(places)
        limits.require(sum(longest.values()), limits.SIGNALS, "bits of state")
        self._results = [places[signal, 0] for signal in (*net.output_signals, *longest)]
        lengths = [1 << (delay - 1).bit_length() for delay in longest.values()]
        rings = dict(zip(longest, zip(np.cumsum([0, *lengths]).tolist(), lengths)))
        # (first row, length - 1, delay) for each tap that is read, and each ring that is written
        reads = [(rings[signal][0], rings[signal][1] - 1, delay) for signal, delay in taps]
        self._reads = np.array(reads, np.int64).reshape(-1, 3)
        self._writes = np.array([(row, n - 1, 0) for row, n in rings.values()], np.int64)
        self._owners = np.repeat(list(longest), lengths)
        self._python_work = 0

    @cached_property
    def _lowered(self) -> tuple[Gates, list[int]]:
        gates = Gates(self._width + len(self._reads))
        literals = list(gates.inputs)
        for sources, weights, threshold in self._units:
            operands = [literals[source] for source in sources]
            literals.append(lower_threshold(gates, operands, weights, threshold))
        return gates, [literals[place] for place in self._results]

    @cached_property
    def _program(self) -> Program:
        return assemble(*self._lowered)

    @cached_property
    def _sums(self) -> tuple[Array, ...] | None:
        """The units for `run_sums`, if their sums fit 32 bits."""
        starts, sources, weights = [0], [], []
        for read, own, threshold in self._units:
            if sum(map(abs, own)) + abs(threshold) >= 1 << 31:
                return None
            sources += read + [0] * (-len(read) % 4)
            weights += own + [0] * (-len(own) % 4)
            starts.append(len(sources))
        thresholds = np.array([unit[2] for unit in self._units], np.int32)
        links = np.array(sources, np.uint32), np.array(weights, np.int32)
        return np.array(starts), *links, thresholds, np.array(self._results)

    def past(self, initial: Array) -> Array:
        """The rings before tick 0, from each sequence's signals (sequences, signals)."""
        return pack(initial)[self._owners]

    def run(self, X: Array, past: Array, tick: int, Y: Array) -> None:
        """Fill Y (sequences, ticks, outputs) from bools X, which start at this tick."""
        sequences, ticks, width = X.shape
        self._python_work += ticks * (self._size + 20) * (1 + sequences // 512)
        if self._python_work < _PYTHON_WORK and self._size < _PYTHON_SIZE and not kernels_loaded():
            return self._run_integers(X, past, tick, Y)
        from limen.engines.kernels import run_sums, run_ticks

        given = np.ascontiguousarray(X).view(np.uint8).reshape(sequences, ticks * width)
        given.flags.writeable = False
        state = self._reads, self._writes, past, given, Y.view(np.uint8).reshape(sequences, -1)
        words = _WIDE_WORDS if sequences > _NARROW_SEQUENCES else 1
        step = max(1, min(_PIECE_WORK // self._size // words, _PIECE_CELLS * 32 // words))
        for start in range(0, ticks, step):
            span = (tick, start, min(start + step, ticks))
            if sequences <= _SUMMED_SEQUENCES and self._sums is not None:
                for row in range(sequences):
                    run_sums(*self._sums, width, *state, row, *span)
                continue

            def run_group(
                word: int, span: tuple[int, int, int] = span, program: Program = self._program
            ) -> None:
                run_ticks(*program, *state, word, words, *span)

            threads.for_each(run_group, range(0, past.shape[1], words))
        return None

    def _run_integers(self, X: Array, past: Array, tick: int, Y: Array) -> None:
        (sequences, ticks, width), outputs, words = X.shape, Y.shape[2], past.shape[1]
        given, results = to_integers(pack(X.reshape(sequences, ticks * width))), []
        reads, writes, ones = self._reads.tolist(), self._writes.tolist(), (1 << 64 * words) - 1
        rows, (gates, literals) = to_integers(past), self._lowered
        for now in range(tick, tick + ticks):
            taps = [rows[first + (now - delay & mask)] for first, mask, delay in reads]
            own = given[(now - tick) * width : (now - tick + 1) * width]
            values = gates.evaluate(own + taps, ones, literals)
            results += values[:outputs]
            for (first, mask, _), value in zip(writes, values[outputs:]):
                rows[first + (now & mask)] = value
        past[:] = from_integers(rows, words)
        Y[:] = unpack(from_integers(results, words), sequences).reshape(Y.shape)
