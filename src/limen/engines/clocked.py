"""Boolean networks in time: their gates once a tick, for 64 sequences to a word.

Each signal that is read with a delay keeps its past in a ring of rows of one array, which all
these engines share. So a run can go on with another engine at any tick.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any, final

import numpy as np

from limen.circuits.lowering import lower_threshold, whole_unit
from limen.circuits.xag import Gates
from limen.engines import tick_kernels
from limen.engines.boolean import LOWERING_SECONDS
from limen.engines.executors import BLOCK_ROWS, REGISTER_WORDS
from limen.engines.machine_code import address_of, aligned_bytes
from limen.engines.packing import from_integers, pack, to_integers, unpack
from limen.engines.planner import Offer
from limen.engines.sliced import GateProgram, MachineEngine
from limen.engines.workload import guess_gates
from limen.network.network import Network
from limen.support import limits, threads
from limen.support.jit import compiled, debt_of
from limen.support.numbers import Array

# (X, past, tick, Y) fills Y (sequences, ticks, outputs) from the bools X, which start at that tick.
RunBits = Callable[[Array, Array, int, Array], None]

_NUMBA = debt_of(tick_kernels)
_PIECE_WORK, _PIECE_TICKS = 1 << 23, 1 << 17  # so that Ctrl-C is answered
_STRETCH_CELLS = 1024  # of a sequence, which are turned into words at a time


@final
class ClockedEngines:
    def __init__(self, net: Network) -> None:
        links, first = net.connections, len(net.inputs)
        pairs = list(zip(links.sources.tolist(), links.delays.tolist()))
        taps, longest = links.taps, dict(links.taps)
        limits.require(sum(longest.values()), limits.SIGNALS, "bits of state")
        now = [(signal, 0) for signal in range(len(net.signals))]
        # One tick's signals are the inputs, the taps and then the units.
        places = {pair: place for place, pair in enumerate(now[:first] + taps + now[first:])}
        self._units = [
            ([places[pair] for pair in pairs[links.of(unit)]], *whole_unit(net, unit)[1:])
            for unit in range(net.n_units)
        ]
        self._results = [places[signal, 0] for signal in (*net.output_signals, *longest)]
        self._n_inputs, self._n_outputs, self._n_places = first, len(net.outputs), len(places)
        self._size = len(pairs) + len(places)
        lengths = [1 << (delay - 1).bit_length() for delay in longest.values()]
        rings = dict(zip(longest, zip(np.cumsum([0, *lengths]).tolist(), lengths)))
        reads = [(rings[signal][0], rings[signal][1] - 1, delay) for signal, delay in taps]
        self._reads = np.array(reads, np.int64)
        self._writes = np.array([(row, length - 1, 0) for row, length in rings.values()], np.int64)
        self._owners = np.repeat(list(longest), lengths)
        size = guess_gates(net)
        self._gates = GateProgram(self._lower, size, size * LOWERING_SECONDS)

    def past(self, initial: Array) -> Array:
        """The rings before tick 0, from each sequence's signals (sequences, signals)."""
        return pack(initial)[self._owners]

    def offers(self) -> Iterator[Offer[RunBits]]:
        gates, ports = self._gates, self._n_inputs + self._n_outputs
        rings = len(self._reads) + len(self._writes)
        tick, row = 2e-6 + 1e-7 * (gates.size + rings + ports), 5e-11 * gates.size + 1e-9 * ports
        yield Offer("integers", lambda: self._run_integers, (gates.lowering,), 4e-5, tick, row)
        yield Offer("sums", self._by_sums, (_NUMBA,), 1e-5, row=1e-8 + 6e-10 * self._size)
        word = 1e-9 * (gates.size + 2 * rings + 4 * ports)
        debts = gates.lowering, _NUMBA
        yield Offer("words", lambda: self._run_gates, debts, 2e-5, word, word / 64 + 5e-11 * ports)
        for offer in gates.in_machine_code(5e-11 * ports + 4e-12 * rings):
            by_registers = offer.adapted(lambda engine: partial(self._run_gates, engine=engine))
            tick = BLOCK_ROWS * (offer.row - 5e-11 * ports)
            yield replace(by_registers, debts=(_NUMBA, *offer.debts), call=3e-5, tick=tick)

    def _lower(self) -> tuple[Gates, list[int]]:
        gates = Gates(self._n_inputs + len(self._reads))
        literals = list(gates.inputs)
        for sources, weights, threshold in self._units:
            operands = [literals[source] for source in sources]
            literals.append(lower_threshold(gates, operands, weights, threshold, fewest=True))
        return gates, [literals[place] for place in self._results]

    def _run_integers(self, X: Array, past: Array, tick: int, Y: Array) -> None:
        (sequences, ticks, width), words = X.shape, past.shape[1]
        given, found = to_integers(pack(X.reshape(sequences, ticks * width))), []
        reads, writes = self._reads.tolist(), self._writes.tolist()
        rows, ones = to_integers(past), (1 << 64 * words) - 1
        for own, now in enumerate(range(tick, tick + ticks)):
            taps = [rows[first + ((now - delay) & mask)] for first, mask, delay in reads]
            values = self._gates.evaluate(given[own * width : (own + 1) * width] + taps, ones)
            found += values[: self._n_outputs]
            for (first, mask, _), value in zip(writes, values[self._n_outputs :]):
                rows[first + (now & mask)] = value
        past[:] = from_integers(rows, words)
        Y[:] = unpack(from_integers(found, words), sequences).reshape(Y.shape)

    def _by_sums(self) -> RunBits | None:
        """None unless every sum fits 32 bits."""
        starts, sources, weights = [0], [], []
        for read, own, threshold in self._units:
            if sum(map(abs, own)) + abs(threshold) >= 1 << 31:
                return None
            sources += read + [0] * (-len(read) % 4)
            weights += own + [0] * (-len(own) % 4)
            starts.append(len(sources))
        thresholds = np.array([threshold for _, _, threshold in self._units], np.int32)
        links = np.array(sources, np.uint32), np.array(weights, np.int32)
        units = np.array(starts), *links, thresholds, np.array(self._results)

        def run(X: Array, past: Array, tick: int, Y: Array) -> None:
            tables, values = self._tables(X, past, Y), np.zeros(self._n_places, np.int32)
            for piece in self._pieces(tick, X.shape[1], 1):
                for row in range(len(X)):
                    compiled(tick_kernels.run_sums)(units, *tables, values, row, piece)

        return run

    def _run_gates(
        self, X: Array, past: Array, tick: int, Y: Array, engine: MachineEngine | None = None
    ) -> None:
        """A word of sequences at a time, or with an engine a register of them."""
        program, size = self._gates.program, REGISTER_WORDS if engine else 1
        tables, n_in, n_out = self._tables(X, past, Y), self._n_inputs, self._n_outputs
        stretch = max(1, _STRETCH_CELLS // max(n_in, n_out))

        def run_words(piece: tuple[int, int, int], word: int) -> None:
            memory, address = aligned_bytes(8 * size * program.n_registers)
            registers = memory[address - address_of(memory) :][: 8 * size * program.n_registers]
            given, found = (np.empty((size, stretch * n), np.uint64) for n in (n_in, n_out))
            octets = np.empty(stretch * max(n_in, n_out), np.uint8)
            space = registers.view(np.uint64), size, given, found, octets
            executor = *(engine.executor if engine else (0, 0, 0)), address
            code = program.steps, executor, n_in, program.first_output, n_out
            compiled(tick_kernels.run_ticks)(code, *tables, space, word, piece)

        for piece in self._pieces(tick, X.shape[1], size):
            threads.for_each(partial(run_words, piece), range(0, past.shape[1], size))

    def _tables(self, X: Array, past: Array, Y: Array) -> tuple[Any, Array, Array]:
        """The rings, X and Y as the kernels take them."""
        given = np.ascontiguousarray(X).view(np.uint8).reshape(len(X), X.shape[1] * X.shape[2])
        given.flags.writeable = False  # or Numba would compile anew for a read-only X
        return (self._reads, self._writes, past), given, Y.view(np.uint8).reshape(len(Y), -1)

    def _pieces(self, tick: int, ticks: int, words: int) -> list[tuple[int, int, int]]:
        step = max(1, min(_PIECE_WORK // self._size, _PIECE_TICKS) // words)
        return [(tick, start, min(start + step, ticks)) for start in range(0, ticks, step)]
