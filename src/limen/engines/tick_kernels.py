"""Numba's kernels for Boolean networks in time. Bit k of a word is the word's sequence k.

`reads` and `writes` have (first row, length - 1, delay) for a ring in `past`, an array of words
(rows, words). A row of X or Y is one sequence: a byte for each signal of each tick.
"""

from typing import Any

import numpy as np

from limen.support.jit import call_address, compilable
from limen.support.numbers import Array

# Indexes are made unsigned, so that Numba does not test them for counting from the end.
at = np.uint64


@compilable
def run_ticks(
    program: Any, rings: Any, X: Array, Y: Array, space: Any, word: int, ticks: tuple[int, int, int]
) -> None:
    """Some ticks of the sequences in a register, whose first word is this one."""
    steps, executor, n_in, first_output, n_out = program
    reads, writes, past = rings
    registers, size, given, found, octets = space
    tick, first, last = ticks
    count, stretch = min(size, past.shape[1] - word), found.shape[1] // n_out
    for start in range(first, last, stretch):
        length = min(stretch, last - start)
        for w in range(count):
            _gather(X, 64 * (word + w), start * n_in, length * n_in, octets, given[w])
        for own in range(length):
            now = tick + start + own
            for k in range(n_in):
                for w in range(count):
                    registers[at((1 + k) * size + w)] = given[at(w), at(own * n_in + k)]
            for k in range(len(reads)):
                row = at(reads[k, 0] + ((now - reads[k, 2]) & reads[k, 1]))
                for w in range(count):
                    registers[at((1 + n_in + k) * size + w)] = past[row, at(word + w)]
            if size == 1:
                _execute_words(steps, registers)
            else:
                call_address(*executor)
            for k in range(n_out):
                for w in range(count):
                    found[at(w), at(own * n_out + k)] = registers[at((first_output + k) * size + w)]
            for k in range(len(writes)):
                row = at(writes[k, 0] + (now & writes[k, 1]))
                for w in range(count):
                    past[row, at(word + w)] = registers[at((first_output + n_out + k) * size + w)]
        for w in range(count):
            _scatter(found[w], octets, Y, 64 * (word + w), start * n_out, length * n_out)


@compilable
def _execute_words(steps: Array, registers: Array) -> None:
    """A register program, where a register is one word."""
    for index in range(len(steps)):
        target, a, b, c = steps[index, 0], steps[index, 1], steps[index, 2], steps[index, 3]
        x = registers[at(a >> 1)] ^ np.uint64(-(a & 1))
        y = registers[at(b >> 1)] ^ np.uint64(-(b & 1))
        z = registers[at(c >> 1)] ^ np.uint64(-(c & 1))
        registers[at(target >> 1)] = x ^ y ^ z if target & 1 else (x & y) | z


@compilable
def _gather(X: Array, row: int, start: int, count: int, octets: Array, words: Array) -> None:
    """Some columns of 64 rows as words."""
    for i in range(count):
        words[i] = 0
    for first in range(row, min(row + 64, len(X)), 8):
        for i in range(count):
            octets[i] = 0
        for own in range(first, min(first + 8, len(X))):
            flags, mask = X[own, start:], np.uint8(1 << (own - first))
            for i in range(count):
                octets[i] |= mask * (flags[i] != 0)
        for i in range(count):
            words[i] |= np.uint64(octets[i]) << np.uint64(first - row)


@compilable
def _scatter(words: Array, octets: Array, Y: Array, row: int, start: int, count: int) -> None:
    for first in range(row, min(row + 64, len(Y)), 8):
        for i in range(count):
            octets[i] = words[i] >> np.uint64(first - row)
        for own in range(first, min(first + 8, len(Y))):
            flags, mask = Y[own, start:], np.uint8(1 << (own - first))
            for i in range(count):
                flags[i] = np.uint8(octets[i] & mask) != 0


@compilable
def run_sums(
    units: Any, rings: Any, X: Array, Y: Array, values: Array, row: int, ticks: tuple[int, int, int]
) -> None:
    """Some ticks of one sequence, where adding up each unit takes fewer steps than its gates."""
    starts, sources, weights, thresholds, results = units
    reads, writes, past = rings
    tick, first, last = ticks
    n_in, n_out = len(values) - len(reads) - len(thresholds), len(results) - len(writes)
    words, bit = past[:, row // 64], np.uint64(row & 63)
    for own in range(first, last):
        for k in range(n_in):
            values[k] = X[row, at(own * n_in + k)] != 0
        for k in range(len(reads)):
            place = at(reads[k, 0] + ((tick + own - reads[k, 2]) & reads[k, 1]))
            values[at(n_in + k)] = (words[place] >> bit) & np.uint64(1)
        for unit in range(len(thresholds)):
            total = np.int32(0)
            for j in range(starts[unit], starts[unit + 1], 4):  # units are padded to fours
                for i in range(4):
                    total += weights[at(j + i)] * values[sources[at(j + i)]]
            values[at(n_in + len(reads) + unit)] = total >= thresholds[unit]
        for k in range(n_out):
            Y[row, at(own * n_out + k)] = values[at(results[k])]
        for k in range(len(writes)):
            place = at(writes[k, 0] + ((tick + own) & writes[k, 1]))
            value = np.uint64(values[at(results[n_out + k])])
            words[place] = (words[place] & ~(np.uint64(1) << bit)) | (value << bit)
