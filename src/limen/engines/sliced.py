"""Bit-sliced engines, which run gates on many rows at once, one bit a row.

There are three: Python's own integers, which need no preparation; an interpreter in machine
code; and straight-line machine code for one circuit.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, final

import numpy as np

from limen.circuits.xag import Gates
from limen.engines import bit_slicing, executors
from limen.engines.executors import BLOCK_ROWS, REGISTER_BYTES, REGISTER_WORDS
from limen.engines.machine_code import LLVM, Kernel, address_of, aligned_bytes
from limen.engines.packing import from_integers, pack, to_integers, unpack
from limen.engines.planner import Offer, Planner
from limen.engines.program import RegisterProgram, assemble
from limen.support import threads
from limen.support.jit import Debt, debt_of
from limen.support.numbers import Array

# Gives a block of a table, which starts at this row, as the engine takes it, or raises an error.
Check = Callable[[Array, int], Array]

_KERNELS = debt_of(bit_slicing, 0.04)
_PIECE_WORK = 1 << 31  # gates times rows: a few milliseconds, so Ctrl-C is answered at once
_PIECE_BYTES = 1 << 21
_INTEGER_BITS = 1 << 28  # gates times rows that Python holds at once
_MOST_STRAIGHT_GATES = 200_000  # longer code no longer fits the processor's caches


class HalfSpaces(NamedTuple):
    """Tests of a point: whether a weighted sum is at least a threshold. Compressed sparse rows."""

    starts: Array  # int64
    sources: Array  # int64
    weights: Array
    thresholds: Array


@final
class GateProgram:
    """Gates and the literals that are wanted of them, in each form that an engine needs.

    Nothing is made until it is used, so `size` is the number of gates or a guess at it.
    """

    def __init__(
        self, lower: Callable[[], tuple[Gates, Sequence[int]]], size: int, seconds: float = 0
    ) -> None:
        self._lower, self.size = lower, size
        self.lowering = Debt(seconds)
        self.interpreting = self.lowering, Debt(size * 2e-6), LLVM, _KERNELS
        self.compiling = *self.interpreting, Debt(0.002 + size * 4e-5)

    @cached_property
    def lowered(self) -> tuple[Gates, Sequence[int]]:
        return self._lower()

    @cached_property
    def program(self) -> RegisterProgram:
        return assemble(*self.lowered)

    @cached_property
    def straight_line(self) -> Kernel:
        return executors.straight_line(self.program)

    def evaluate(self, patterns: Sequence[int], ones: int) -> list[int]:
        """The results, where each signal is an integer with a bit for each row."""
        gates, results = self.lowered
        return gates.evaluate(patterns, ones, results)

    def in_machine_code(self, per_row: float) -> Iterator[Offer[MachineEngine]]:
        """The offers, where moving a row in and out takes so many seconds."""
        for name, debts, executor, per_gate in (
            ("interpreter", self.interpreting, executors.interpreter, 1.5e-12),
            ("straight line", self.compiling, lambda: self.straight_line, 1.5e-13),
        ):
            if name == "interpreter" or self.size <= _MOST_STRAIGHT_GATES:
                row = per_row + self.size * per_gate

                def make(executor: Callable[[], Kernel] = executor) -> MachineEngine:
                    return MachineEngine(self.program, executor())

                yield Offer(name, make, debts, call=2.5e-5 + BLOCK_ROWS * row, row=row)

    def offers(self, n_ports: int, packed: bool) -> Iterator[Offer[GateEngine]]:
        """For a table of bytes or for packed rows, with so many inputs and outputs in all."""
        yield Offer(
            "integers",
            lambda: IntegerEngine(self),
            (self.lowering,),
            call=3e-6 + self.size * 7e-8,
            row=self.size * 5e-11 + n_ports * (2e-10 if packed else 1e-9),
        )
        yield from self.in_machine_code(n_ports * (3e-12 if packed else 3e-11))


@final
class IntegerEngine:
    """Each signal is one of Python's integers."""

    def __init__(self, gates: GateProgram) -> None:
        self._gates = gates
        self._piece_words = max(1, _INTEGER_BITS // 64 // len(gates.lowered[0]))

    def run(self, table: Array, out: Array, check: Check) -> None:
        """Fill out (rows, outputs) from table (rows, inputs)."""
        if len(table) == 1:
            out[0] = self._gates.evaluate(check(table, 0)[0].tolist(), 1)
            return
        step = 64 * self._piece_words
        for start in range(0, len(table), step):
            bits = check(table[start : start + step], start)
            out[start : start + step] = unpack(self.run_packed(pack(bits)), len(bits))

    def run_packed(self, words: Array) -> Array:
        """(inputs, words) gives (outputs, words)."""
        out = np.empty((len(self._gates.lowered[1]), words.shape[1]), np.uint64)
        for start in range(0, words.shape[1], self._piece_words):
            part = slice(start, start + self._piece_words)
            count = out[:, part].shape[1]
            values = self._gates.evaluate(to_integers(words[:, part]), (1 << 64 * count) - 1)
            out[:, part] = from_integers(values, count)
        return out


@final
class MachineEngine:
    """Each signal is a register for a block of rows. Pieces of a job go to all the threads."""

    def __init__(self, program: RegisterProgram, execute: Kernel) -> None:
        self.program, self._execute = program, execute
        steps = address_of(program.steps)
        self.executor = execute.address, steps, steps + program.steps.nbytes

    def run(self, table: Array, out: Array, check: Check) -> None:
        """Fill out (rows, outputs) from table (rows, inputs)."""

        def run_piece(piece: slice) -> None:
            bits = _whole_blocks(check(table[piece], piece.start))
            if not bits.flags.c_contiguous and bits.strides[0] == 1:
                self._to_rows(bit_slicing.load_columns, bits, bits.strides[1], out[piece])
            else:
                self._to_rows(bit_slicing.load_rows, np.ascontiguousarray(bits), 0, out[piece])

        in_place = table.dtype == bool and table.flags.forc  # or else each piece is copied
        self._in_pieces(run_piece, len(table), 0 if in_place else table[:1].nbytes)

    def run_points(self, sides: HalfSpaces, table: Array, out: Array, check: Check) -> None:
        """Like `run`, where the table has points and the program's inputs are half-spaces."""
        record = np.array([address_of(each) for each in sides], np.int64)

        def run_piece(piece: slice) -> None:
            points = _whole_blocks(check(table[piece], piece.start))
            columns = np.ascontiguousarray(points.T, np.float64)
            stride = len(points) * columns.itemsize
            self._to_rows(bit_slicing.load_points, columns, stride, out[piece], address_of(record))

        self._in_pieces(run_piece, len(table), 32 * table.shape[1] + len(sides.weights) // 16)

    def run_packed(self, words: Array) -> Array:
        """(inputs, words) gives (outputs, words)."""
        out = np.empty((self.program.n_outputs, words.shape[1]), np.uint64)
        kernel = bit_slicing.kernel(bit_slicing.load_words, bit_slicing.store_words)

        def run_piece(piece: slice) -> None:
            own = slice(piece.start // 64, piece.stop // 64)
            X, Y = words[:, own], out[:, own]
            if is_short := X.shape[1] < REGISTER_WORDS:
                X, Y = _padded(X, (len(X), REGISTER_WORDS)), _padded(Y, (len(Y), REGISTER_WORDS))
            self._call(kernel, X, X.strides[0], Y, 0, X.shape[1] // REGISTER_WORDS)
            if is_short:
                out[:, own] = Y[:, : own.stop - own.start]

        self._in_pieces(run_piece, 64 * words.shape[1], 0)
        return out

    def _in_pieces(self, work: Callable[[slice], None], rows: int, row_bytes: int) -> None:
        """Whole blocks, few enough to share out and to interrupt; and then the rows left over."""
        program, whole = self.program, rows - rows % BLOCK_ROWS
        most = _PIECE_WORK // (len(program.steps) + program.n_inputs + 1)
        most = min(most, _PIECE_BYTES // row_bytes) if row_bytes else most
        most = min(most, (rows + BLOCK_ROWS) // threads.get_threads())
        step = max(1, most // BLOCK_ROWS) * BLOCK_ROWS
        pieces = [slice(start, min(start + step, whole)) for start in range(0, whole, step)]
        threads.for_each(work, pieces)
        if whole < rows:
            work(slice(whole, rows))

    def _to_rows(
        self, load: bit_slicing.Move, X: Array, stride: int, out: Array, sides: int = 0
    ) -> None:
        is_direct = len(out) >= BLOCK_ROWS and out.flags.c_contiguous
        Y = out if is_direct else np.empty((max(len(out), BLOCK_ROWS), out.shape[1]), bool)
        kernel = bit_slicing.kernel(load, bit_slicing.store_rows)
        self._call(kernel, X, stride, Y, sides, len(Y) // BLOCK_ROWS)
        if not is_direct:
            out[:] = Y[: len(out)]

    def _call(self, kernel: Kernel, X: Array, stride: int, Y: Array, sides: int, n: int) -> None:
        program = self.program
        in_registers = (program.n_registers + bit_slicing.TILE) * REGISTER_BYTES
        in_scratch = (max(program.n_inputs, program.n_outputs) + 1) * REGISTER_BYTES
        _space, registers = aligned_bytes(in_registers + in_scratch)
        memory = registers, registers + in_registers
        ports = program.n_inputs, program.first_output, program.n_outputs
        tables = address_of(X), stride, address_of(Y), Y.strides[0]
        kernel.call(*self.executor, *memory, *ports, *tables, sides, n)


GateEngine = IntegerEngine | MachineEngine


@final
class SlicedEngine:
    """Runs gates that belong to no network, on whichever bit-sliced engine the planner picks."""

    def __init__(self, gates: Gates, results: Sequence[int]) -> None:
        program = GateProgram(lambda: (gates, results), len(gates))
        n_ports = gates.n_inputs + len(results)
        self._for_rows = Planner(program.offers(n_ports, packed=False))
        self._for_words = Planner(program.offers(n_ports, packed=True))

    def run(self, table: Array, out: Array, check: Check = lambda block, start: block) -> None:
        """Fill out (rows, results) from table (rows, inputs), which `check` turns into bools."""
        self._for_rows.choose(len(table)).run(table, out, check)

    def run_packed(self, words: Array) -> Array:
        """(inputs, words) gives (results, words)."""
        words = np.ascontiguousarray(words)
        return self._for_words.choose(64 * words.shape[1]).run_packed(words)


def _whole_blocks(table: Array) -> Array:
    return _padded(table, (BLOCK_ROWS, table.shape[1])) if len(table) < BLOCK_ROWS else table


def _padded(array: Array, shape: tuple[int, int]) -> Array:
    padded = np.zeros(shape, array.dtype)
    padded[: array.shape[0], : array.shape[1]] = array
    return padded
