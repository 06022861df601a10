"""Running gates on many rows at once, one bit a row.

Small jobs run on Python's integers, so they never wait for Numba. Large ones, and small ones
that have added up, run in the kernels.
"""

import sys
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import final

import numpy as np

from limen.circuits.xag import Gates
from limen.engines.packing import from_integers, pack, to_integers, unpack
from limen.engines.program import Program, assemble
from limen.support import threads
from limen.support.numbers import Array

# Work is counted in nodes times rows. A call on few rows costs Python as much as this many.
_CALL_ROWS = 1024
_PYTHON_WORK = 1 << 32  # about what loading the kernels costs
_PYTHON_CALL_WORK = 1 << 30  # Python holds a bit for each, so this bounds its memory
_BULK_ROWS = 1 << 16  # a longer job is taken as a sign of more to come
_TEXTBOOK_NODES = 200
_PIECE_WORK = 1 << 31  # a few milliseconds, so Ctrl-C is answered at once
_PIECE_BYTES = 1 << 21
_BLOCK_ROWS = 2048


def kernels_loaded() -> bool:
    return f"{__package__}.kernels" in sys.modules


@final
class SlicedEngine:
    def __init__(self, gates: Gates, results: Sequence[int]) -> None:
        self._gates, self._results = gates, results
        self._python_work = 0

    @cached_property
    def _program(self) -> Program:
        return assemble(self._gates, self._results)

    def _wants_kernels(self, rows: int) -> bool:
        nodes = len(self._gates)
        loaded = kernels_loaded()
        if nodes <= _TEXTBOOK_NODES and rows <= _BULK_ROWS:
            return loaded and rows > _CALL_ROWS
        self._python_work += nodes * (rows + _CALL_ROWS)
        large = rows > _BULK_ROWS or nodes * rows > _PYTHON_CALL_WORK
        return loaded or large or self._python_work > _PYTHON_WORK

    def _piece_rows(self, rows: int, row_bytes: int) -> int:
        """Rows to a piece: whole blocks, short enough to share out and to interrupt."""
        most = min(_PIECE_WORK // len(self._gates), _PIECE_BYTES // row_bytes, rows // 2)
        return max(1, most // _BLOCK_ROWS) * _BLOCK_ROWS

    def run(
        self,
        table: Array,
        out: Array,
        to_bits: Callable[[Array, int], Array] = lambda block, start: block,
        job_rows: int = 0,
    ) -> None:
        """Fill out (rows, outputs) from table (rows, inputs).

        `to_bits(block, first row)` gives a block as bools. If the table is itself one block
        of a job that is already shared out, `job_rows` is the length of that job.
        """
        rows = len(table)
        if not self._wants_kernels(job_rows or rows):
            if rows == 1:
                out[0] = self._gates.evaluate(to_bits(table, 0)[0].tolist(), 1, self._results)
            elif rows:
                out[:] = unpack(self._run_integers(pack(to_bits(table, 0))), rows)
            return
        from limen.engines.kernels import run_rows

        program = self._program
        step = rows if job_rows else self._piece_rows(rows, 1 + table[:1].nbytes + out[:1].nbytes)

        def run_piece(start: int) -> None:
            flat, stride = _flatten(to_bits(table[start : start + step], start))
            run_rows(*program, flat, stride, out[start : start + step].reshape(-1).view(np.uint8))

        threads.for_each(run_piece, range(0, rows, step))

    def run_points(
        self,
        sides: Sequence[Array],
        table: Array,
        out: Array,
        check: Callable[[Array, int], None] = lambda block, start: None,
        job_rows: int = 0,
    ) -> bool:
        """Like `run`, where the inputs are half-spaces over the table. False for a small job."""
        if not self._wants_kernels(job_rows or len(table)):
            return False
        from limen.engines.kernels import run_points

        program = self._program
        step = self._piece_rows(len(table), 8 * table.shape[1] + len(sides[1]) // 16)

        def run_piece(start: int) -> None:
            check(block := table[start : start + step], start)
            points = _read_only(np.ascontiguousarray(block, np.float64))
            run_points(*program, *sides, points, out[start : start + step])

        threads.for_each(run_piece, range(0, len(table), step))
        return True

    def run_packed(self, words: Array) -> Array:
        """(inputs, words) gives (outputs, words)."""
        count = words.shape[1]
        if not self._wants_kernels(64 * count):
            return self._run_integers(words).copy()
        from limen.engines.kernels import run_words

        program, given = self._program, _read_only(words)
        out = np.empty((len(self._results), count), np.uint64)
        step = self._piece_rows(64 * count, 1 + (len(words) + len(out)) // 8) // 64
        threads.for_each(
            lambda start: run_words(*program, given, out, start, min(start + step, count)),
            range(0, count, step),
        )
        return out

    def _run_integers(self, words: Array) -> Array:
        count = words.shape[1]
        values = self._gates.evaluate(to_integers(words), (1 << 64 * count) - 1, self._results)
        return from_integers(values, count)


def _flatten(bits: Array) -> tuple[Array, int]:
    """A table's bytes for `run_rows`, copied only if neither its rows nor its columns are whole."""
    rows, columns = bits.shape
    down, across = bits.strides
    if not bits.flags.c_contiguous and down == 1 and across > 0:
        length = across * (columns - 1) + rows
        flat = np.lib.stride_tricks.as_strided(bits, (length,), (1,))
        return _read_only(flat.view(np.uint8)), across
    return _read_only(np.ascontiguousarray(bits).reshape(-1).view(np.uint8)), 0


def _read_only(array: Array) -> Array:
    """Numba compiles a kernel anew for read-only arrays, so all are passed as that."""
    view = array.view()
    view.flags.writeable = False
    return view
