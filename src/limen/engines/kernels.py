"""The bit-sliced interpreter. Each register holds one signal for a block of 2,048 rows."""

from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from limen.support.jit import kernel
from limen.support.numbers import Array

WORDS = 32
BLOCK_ROWS = 64 * WORDS


def _step(typing: Any, registers: Any, target: Any, a: Any, b: Any, c: Any) -> Any:
    """One step of a Program as whole-register vector code, which LLVM fits to the machine.

    A plain loop is not vectorised well, because a target may be one of its own operands.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        word = ir.IntType(64)
        vector = ir.VectorType(word, WORDS)
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        first = builder.bitcast(data, vector.as_pointer())

        def place(operand: Any) -> Any:
            return builder.gep(first, [builder.lshr(operand, word(1))])

        def value(operand: Any) -> Any:
            sign = builder.neg(builder.and_(operand, word(1)))
            return builder.xor(builder.load(place(operand), align=8), _splat(builder, sign, WORDS))

        target, *operands = arguments[1:]
        with builder.if_else(builder.trunc(target, ir.IntType(1))) as (odd, even):
            with odd:
                x, y, z = map(value, operands)
                builder.store(builder.xor(builder.xor(x, y), z), place(target), align=8)
            with even:
                x, y, z = map(value, operands)
                builder.store(builder.or_(builder.and_(x, y), z), place(target), align=8)

    return types.void(registers, types.int64, types.int64, types.int64, types.int64), generate


_apply = intrinsic(_step)


def _sides(
    typing: Any,
    columns: Any,
    word: Any,
    sources: Any,
    weights: Any,
    first: Any,
    last: Any,
    threshold: Any,
) -> Any:
    """For 64 rows, whether a sum is at least the threshold. Terms are added in order, unfused."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        columns, sources, weights = (
            context.make_array(signature.args[k])(context, builder, arguments[k]).data
            for k in (0, 2, 3)
        )
        _, word, _, _, first, last, threshold = arguments
        vector = ir.VectorType(ir.DoubleType(), 64)
        rows = builder.gep(builder.bitcast(columns, vector.as_pointer()), [word])

        def term(index: Any) -> Any:
            column = builder.mul(builder.load(builder.gep(sources, [index])), word.type(WORDS))
            weight = _splat(builder, builder.load(builder.gep(weights, [index])), 64)
            return builder.fmul(weight, builder.load(builder.gep(rows, [column]), align=8))

        total, one = cgutils.alloca_once_value(builder, term(first)), first.type(1)
        with cgutils.for_range_slice(builder, builder.add(first, one), last, one) as (index, _):
            builder.store(builder.fadd(builder.load(total), term(index)), total)
        fires = builder.fcmp_ordered(">=", builder.load(total), _splat(builder, threshold, 64))
        return builder.bitcast(fires, word.type)

    whole = types.int64
    return types.uint64(columns, whole, sources, weights, whole, whole, types.float64), generate


_reach = intrinsic(_sides)


def _splat(builder: Any, value: Any, count: int) -> Any:
    one = builder.insert_element(ir.VectorType(value.type, count)(None), value, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), count)(None))


@kernel
def _execute(steps: Array, registers: Array) -> None:
    for index in range(len(steps)):
        _apply(registers, steps[index, 0], steps[index, 1], steps[index, 2], steps[index, 3])


@kernel
def _new_registers(count: int) -> Array:
    """Registers that start on a cache line, with the first one false."""
    space = np.empty(count * WORDS + 8, np.uint64)
    skip = np.int64(-space.ctypes.data % 64 // 8)
    registers = space[skip : skip + count * WORDS]
    registers[:WORDS] = 0
    return registers


@kernel
def _squeeze(flags: Array, octets: Array, words: Array) -> None:
    """Fold 64 equal stretches of flags into one of words; stretch k becomes bit k.

    Every loop runs along memory, whatever the width of a row. That shuffles the rows of a
    block, which no step can notice, and `_spread` puts them back.
    """
    size = len(words)
    for group in range(8):
        stretch, folded = flags[8 * group * size :], octets[group * size :]
        for i in range(size):
            octet = 0
            for bit in range(8):
                octet |= (stretch[np.uint64(bit * size + i)] != 0) << bit
            folded[i] = octet
    for i in range(size):
        word = np.uint64(0)
        for group in range(8):
            word |= np.uint64(octets[np.uint64(group * size + i)]) << np.uint64(8 * group)
        words[i] = word


@kernel
def _spread(words: Array, octets: Array, flags: Array) -> None:
    size = len(words)
    for group in range(8):
        for i in range(size):
            octets[i] = words[i] >> np.uint64(8 * group)
        for bit in range(8):
            stretch, mask = flags[(8 * group + bit) * size :], np.uint8(1 << bit)
            for i in range(size):
                stretch[i] = np.uint8(octets[i] & mask) != 0


@kernel
def _copy(source: Array, target: Array, count: int) -> None:
    for i in range(count):
        target[i] = source[i]


@kernel
def run_rows(
    steps: Array, results: Array, n_in: int, n_registers: int, X: Array, stride: int, Y: Array
) -> None:
    """Flat bytes in and out. X is by rows if `stride` is 0, else by columns that far apart."""
    n_out = len(results)
    rows, widest = len(Y) // n_out, max(n_in, n_out)
    most = min(WORDS, (rows + 63) // 64)
    registers = _new_registers(n_registers)
    words, octets = np.empty(most * widest, np.uint64), np.empty(8 * most * widest, np.uint8)
    padded = np.empty(64 * most * widest, np.uint8)  # for a last block that ends inside a word
    for start in range(0, rows, BLOCK_ROWS):
        count = min(BLOCK_ROWS, rows - start)
        width = (count + 63) // 64
        for column in range(n_in if stride else 1):
            columns = 1 if stride else n_in
            flags = X[column * stride + start * columns :]
            if count % 64:
                _copy(flags, padded, count * columns)
            _squeeze(padded if count % 64 else flags, octets, words[: width * columns])
            for signal in range(columns):
                register = registers[(1 + column + signal) * WORDS :]
                for word in range(width):
                    register[word] = words[np.uint64(word * columns + signal)]
        _execute(steps, registers)
        for signal in range(n_out):
            register = registers[(results[signal] >> 1) * WORDS :]
            sign = np.uint64(-(results[signal] & 1))
            for word in range(width):
                words[np.uint64(word * n_out + signal)] = register[word] ^ sign
        flags = Y[start * n_out :]
        _spread(words[: width * n_out], octets, padded if count % 64 else flags)
        if count % 64:
            _copy(padded, flags, count * n_out)


@kernel
def run_words(
    steps: Array,
    results: Array,
    n_in: int,
    n_registers: int,
    X: Array,
    Y: Array,
    first: int,
    last: int,
) -> None:
    """Words first to last of X (inputs, words) give those of Y (outputs, words)."""
    registers = _new_registers(n_registers)
    for start in range(first, last, WORDS):
        width = min(WORDS, last - start)
        for signal in range(n_in):
            _copy(X[signal][start:], registers[(1 + signal) * WORDS :], width)
        _execute(steps, registers)
        for signal in range(len(results)):
            register, row = registers[(results[signal] >> 1) * WORDS :], Y[signal][start:]
            sign = np.uint64(-(results[signal] & 1))
            for word in range(width):
                row[word] = register[word] ^ sign


@kernel
def run_points(
    steps: Array,
    results: Array,
    n_in: int,
    n_registers: int,
    starts: Array,
    sources: Array,
    weights: Array,
    thresholds: Array,
    X: Array,
    Y: Array,
) -> None:
    """The program's inputs are half-spaces over X (rows, columns), as compressed sparse rows."""
    registers = _new_registers(n_registers)
    columns = _new_registers(64 * X.shape[1]).view(np.float64)
    columns[:] = 0
    for start in range(0, len(X), BLOCK_ROWS):
        count = min(BLOCK_ROWS, len(X) - start)
        for row in range(count):
            for column in range(X.shape[1]):
                columns[np.uint64(column * BLOCK_ROWS + row)] = X[np.uint64(start + row), column]
        for unit in range(n_in):
            first, last, threshold = starts[unit], starts[unit + 1], thresholds[unit]
            register = registers[(1 + unit) * WORDS :]
            for word in range((count + 63) // 64):
                register[word] = _reach(columns, word, sources, weights, first, last, threshold)
        _execute(steps, registers)
        for signal in range(len(results)):
            register, flip = registers[(results[signal] >> 1) * WORDS :], results[signal] & 1
            for row in range(count):
                bit = register[np.uint64(row >> 6)] >> np.uint64(row & 63) & np.uint64(1)
                Y[np.uint64(start + row), signal] = bit != flip


@kernel
def _execute_words(steps: Array, registers: Array) -> None:
    """`_execute`, where a register is one word."""
    for index in range(len(steps)):
        target, a, b, c = steps[index, 0], steps[index, 1], steps[index, 2], steps[index, 3]
        x = registers[np.uint64(a >> 1)] ^ np.uint64(-(a & 1))
        y = registers[np.uint64(b >> 1)] ^ np.uint64(-(b & 1))
        z = registers[np.uint64(c >> 1)] ^ np.uint64(-(c & 1))
        registers[np.uint64(target >> 1)] = x ^ y ^ z if target & 1 else x & y | z


@partial(kernel, inline="always")
def _move(source: Array, start: int, target: Array, place: int, count: int, flip: int) -> None:
    sign = np.uint64(-(flip & 1))
    if count == 1:
        target[np.uint64(place)] = source[np.uint64(start)] ^ sign
    else:
        for i in range(count):
            target[np.uint64(place + i)] = source[np.uint64(start + i)] ^ sign


@partial(kernel, _nrt=False)
def _gather(X: Array, row: int, start: int, count: int, octets: Array, words: Array) -> None:
    """Some columns of 64 rows as words. Rows past the last repeat it."""
    for i in range(count):
        words[i] = 0
    for first in range(row, min(row + 64, len(X)), 8):
        for i in range(count):
            octet = 0
            for bit in range(8):
                octet |= (
                    X[np.uint64(min(first + bit, len(X) - 1)), np.uint64(start + i)] != 0
                ) << bit
            octets[i] = octet
        for i in range(count):
            words[i] |= np.uint64(octets[i]) << np.uint64(first - row)


@partial(kernel, _nrt=False)
def _scatter(words: Array, octets: Array, Y: Array, row: int, start: int, count: int) -> None:
    for first in range(row, min(row + 64, len(Y)), 8):
        for i in range(count):
            octets[i] = words[i] >> np.uint64(first - row)
        for own in range(first, min(first + 8, len(Y))):
            flags, mask = Y[own, start:], np.uint8(1 << own - first)
            for i in range(count):
                flags[i] = np.uint8(octets[i] & mask) != 0


@kernel
def run_ticks(
    steps: Array,
    results: Array,
    n_in: int,
    n_registers: int,
    reads: Array,
    writes: Array,
    past: Array,
    X: Array,
    Y: Array,
    word: int,
    size: int,
    tick: int,
    first: int,
    last: int,
) -> None:
    """Ticks first to last of the sequences in `size` words. A row of X or Y is one sequence."""
    n_in, n_out = n_in - len(reads), len(results) - len(writes)
    count, stride, rings = min(size, past.shape[1] - word), past.shape[1], past.reshape(-1)
    registers, stretch = _new_registers(n_registers), max(1, 1024 // max(n_in, n_out))
    given, found = (
        np.empty((count, stretch * n_in), np.uint64),
        np.empty((count, stretch * n_out), np.uint64),
    )
    octets = np.empty(stretch * max(n_in, n_out), np.uint8)
    for start in range(first, last, stretch):
        ticks = min(stretch, last - start)
        for w in range(count):
            _gather(X, 64 * (word + w), start * n_in, ticks * n_in, octets, given[w])
        for own in range(ticks):
            now = tick + start + own
            for k in range(n_in):
                for w in range(count):
                    registers[np.uint64((1 + k) * size + w)] = given[w, np.uint64(own * n_in + k)]
            for k in range(len(reads)):
                row = reads[k, 0] + (now - reads[k, 2] & reads[k, 1])
                _move(rings, row * stride + word, registers, (1 + n_in + k) * size, count, 0)
            if size == 1:
                _execute_words(steps, registers)
            else:
                _execute(steps, registers)
            for k in range(n_out):
                place, sign = (results[k] >> 1) * size, np.uint64(-(results[k] & 1))
                for w in range(count):
                    found[w, np.uint64(own * n_out + k)] = registers[np.uint64(place + w)] ^ sign
            for k in range(len(writes)):
                row, result = writes[k, 0] + (now & writes[k, 1]), results[n_out + k]
                _move(registers, (result >> 1) * size, rings, row * stride + word, count, result)
        for w in range(count):
            _scatter(found[w], octets, Y, 64 * (word + w), start * n_out, ticks * n_out)


@kernel
def run_sums(
    starts: Array,
    sources: Array,
    weights: Array,
    thresholds: Array,
    results: Array,
    n_in: int,
    reads: Array,
    writes: Array,
    past: Array,
    X: Array,
    Y: Array,
    row: int,
    tick: int,
    first: int,
    last: int,
) -> None:
    """`run_ticks` for one sequence, where adding up each unit takes fewer steps than its gates."""
    n_out = len(results) - len(writes)
    values = np.zeros(n_in + len(reads) + len(thresholds), np.int32)
    rings, bit = past[:, row // 64], np.uint64(row & 63)
    for own in range(first, last):
        for k in range(n_in):
            values[k] = X[row, np.uint64(own * n_in + k)] != 0
        for k in range(len(reads)):
            place = np.uint64(reads[k, 0] + (tick + own - reads[k, 2] & reads[k, 1]))
            values[np.uint64(n_in + k)] = rings[place] >> bit & np.uint64(1)
        for unit in range(len(thresholds)):
            total = np.int32(0)
            for j in range(starts[unit], starts[unit + 1], 4):  # units are padded to fours
                for i in range(4):
                    total += weights[np.uint64(j + i)] * values[sources[np.uint64(j + i)]]
            values[np.uint64(n_in + len(reads) + unit)] = total >= thresholds[unit]
        for k in range(n_out):
            Y[row, np.uint64(own * n_out + k)] = values[np.uint64(results[k])]
        for k in range(len(writes)):
            place = np.uint64(writes[k, 0] + (tick + own & writes[k, 1]))
            value = np.uint64(values[np.uint64(results[n_out + k])])
            rings[place] = rings[place] & ~(np.uint64(1) << bit) | value << bit
