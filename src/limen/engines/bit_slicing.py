"""Bit slicing in machine code: a block of rows goes into registers, a program runs, and back.

There is a kernel for each form of input. All take the same arguments, named in `_Block`. Row r
of a block lies in bit r // 256 of byte r % 256 of each register: no step can notice that order,
and it lets every loop here run along memory.
"""

from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from limen.engines.executors import BLOCK_ROWS, REGISTER, REGISTER_BYTES
from limen.engines.machine_code import CACHE_LINE, DOUBLE, WHOLE, Code, Kernel, Type, Value

TILE = 16  # bytes a side. So many registers, and bytes of scratch, must follow the last in use.

_OCTETS = Type("i8", 64)
_POINTS = Type("double", _OCTETS.lanes)
_BLOCKS_AHEAD = 2


class _Block(NamedTuple):
    execute: Value
    steps: Value
    end_of_steps: Value
    registers: Value
    scratch: Value  # a register's bytes for each input or each output
    n_inputs: Value
    first_output: Value
    n_outputs: Value
    X: Value
    X_stride: Value  # bytes from one input's column to the next, where it has columns
    Y: Value
    Y_stride: Value
    half_spaces: Value
    number: Value  # as an argument, how many blocks there are

    def input(self, index: Value | int) -> Value:
        return self.registers + REGISTER_BYTES + index * REGISTER_BYTES

    def output(self, index: Value | int) -> Value:
        return self.registers + (self.first_output + index) * REGISTER_BYTES


Move = Callable[[Code, _Block], None]


@cache
def kernel(load: Move, store: Move) -> Kernel:
    code = Code(len(_Block._fields))
    job = _Block(*code.arguments)
    for number in code.range(0, job.number):
        block = job._replace(number=number)
        load(code, block)
        code.call(job.execute, job.steps, job.end_of_steps, job.registers)
        store(code, block)
    return code.compile()


def load_words(code: Code, block: _Block) -> None:
    """From packed rows."""
    for index in code.range(0, block.n_inputs):
        words = block.X + index * block.X_stride + block.number * REGISTER_BYTES
        code.store(block.input(index), code.load(REGISTER, words))
        _prefetch_ahead(code, words)


def store_words(code: Code, block: _Block) -> None:
    for index in code.range(0, block.n_outputs):
        words = block.Y + index * block.Y_stride + block.number * REGISTER_BYTES
        code.store(words, code.load(REGISTER, block.output(index)))
        _prefetch_ahead(code, words)


def load_rows(code: Code, block: _Block) -> None:
    """From a byte for each value, row after row."""
    width = block.n_inputs
    rows = block.X + block.number * BLOCK_ROWS * width
    _fold_bytes(code, rows, width * REGISTER_BYTES, block.scratch)
    for column in code.range(0, width, TILE):
        for row in code.range(0, REGISTER_BYTES, TILE):
            source, target = block.scratch + row * width + column, block.input(column) + row
            _transpose(code, source, width, target, REGISTER_BYTES)


def store_rows(code: Code, block: _Block) -> None:
    width = block.n_outputs
    # The last tile of a row may run over into the next row, so the first tiles are written later.
    for column in code.range((width - 1) & -TILE, -1, -TILE):
        for row in code.range(0, REGISTER_BYTES, TILE):
            source, target = block.output(column) + row, block.scratch + row * width + column
            _transpose(code, source, REGISTER_BYTES, target, width)
    rows, size = block.Y + block.number * BLOCK_ROWS * width, width * REGISTER_BYTES
    for place in code.range(0, size, _OCTETS.size):
        octets = code.load(_OCTETS, block.scratch + place)
        for bit in range(8):
            code.store(rows + place + size * bit, (octets >> bit) & 1)


def load_columns(code: Code, block: _Block) -> None:
    """From a byte for each value, column after column."""
    for index in code.range(0, block.n_inputs):
        column = block.X + index * block.X_stride + block.number * BLOCK_ROWS
        _fold_bytes(code, column, code.of(WHOLE, REGISTER_BYTES), block.input(index))


def load_points(code: Code, block: _Block) -> None:
    """From columns of float64. Each input of the program says if a point is in a half-space."""
    starts, sources, weights, thresholds = code.record(block.half_spaces, 4)
    points = block.X + block.number * (BLOCK_ROWS * DOUBLE.size)

    def term(link: Value, rows: Value) -> Value:
        column = rows + code.load(WHOLE, sources + link * 8) * block.X_stride
        return code.load(_POINTS, column) * code.load(DOUBLE, weights + link * 8)

    for place in code.range(0, REGISTER_BYTES, _OCTETS.size):
        for index in code.range(0, block.n_inputs):
            first, stop = code.record(starts + index * 8, 2)
            threshold = code.load(DOUBLE, thresholds + index * 8)
            octets = code.variable(_OCTETS, 0)
            for bit in code.range(7, -1, -1):
                rows = points + (bit * REGISTER_BYTES + place) * DOUBLE.size
                total = code.variable(_POINTS, term(first, rows))
                for link in code.range(first + 1, stop):
                    total.value += term(link, rows)
                octets.value = octets.value * 2 + (total.value >= threshold).to("i8")
            code.store(block.input(index) + place, octets.value)


def _fold_bytes(code: Code, source: Value, size: Value, target: Value) -> None:
    """Eight stretches of so many bytes become one, in which stretch k is bit k."""
    for place in code.range(0, size, _OCTETS.size):
        octets = code.of(_OCTETS, 0)
        for bit in range(8):
            flags = code.load(_OCTETS, source + place + size * bit).differs(0)
            octets = code.select(flags, octets | (1 << bit), octets)
        code.store(target + place, octets)


def _transpose(
    code: Code, source: Value, source_stride: Value | int, target: Value, stride: Value | int
) -> None:
    rows = [code.load(Type("i8", TILE), source + source_stride * k) for k in range(TILE)]
    for k, row in enumerate(code.transpose(rows)):
        code.store(target + stride * k, row)


def _prefetch_ahead(code: Code, words: Value) -> None:
    """The processor cannot follow a stream for each of many signals by itself."""
    for line in range(0, REGISTER_BYTES, CACHE_LINE):
        code.prefetch(words + (_BLOCKS_AHEAD * REGISTER_BYTES + line))
