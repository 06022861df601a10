"""Input rows to simulate, packed: every row, or random ones."""

import random
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_

import numpy as np

from limen.circuits.truth_tables import input_tables
from limen.circuits.xag import Gates
from limen.engines.packing import from_integers, unpack
from limen.engines.sliced import SlicedEngine
from limen.support import progress
from limen.support.numbers import Array

_WORD_INPUTS = 6  # whose rows fill one word
_SMALL_BLOCK_INPUTS, _BLOCK_INPUTS = 16, 20
_SMALL_JOB = 1 << 32  # nodes times rows; below it, blocks stay small enough to need no kernel


def every_row(gates: Gates, literals: Sequence[int], label: str) -> Iterator[tuple[Array, Array]]:
    """Blocks of packed (inputs, values of the literals) that cover every input row.

    With fewer than six inputs, each row comes several times, to fill a word.
    """
    width = gates.n_inputs
    is_small = len(gates) << width <= _SMALL_JOB
    inner = max(_WORD_INPUTS, min(width, _SMALL_BLOCK_INPUTS if is_small else _BLOCK_INPUTS))
    outer = max(0, width - inner)
    words = np.zeros((width, 1 << (inner - _WORD_INPUTS)), np.uint64)
    words[outer:] = from_integers(input_tables(inner)[inner - (width - outer) :], words.shape[1])
    engine = SlicedEngine(gates, literals)
    with progress.task(label, 1 << outer) as advance:
        for block in range(1 << outer):
            if block:  # in Gray code order, one input changes at a time
                words[outer - (block & -block).bit_length()] ^= ~np.uint64(0)
            yield words, engine.run_packed(words)
            advance(1)


def count_true(gates: Gates, literals: Sequence[int], label: str) -> list[int]:
    """For each literal, the number of input rows on which it is true."""
    counts = np.zeros(len(literals), np.uint64)
    for _, values in every_row(gates, literals, label):
        counts += np.bitwise_count(values).sum(axis=1, dtype=np.uint64)
    repeats = 1 << max(0, _WORD_INPUTS - gates.n_inputs)
    return [count // repeats for count in counts.tolist()]


def random_table(width: int, rows: int, chance: random.Random) -> Array:
    """`random_rows` as a (rows, width) array. `rows` is a multiple of 64."""
    return unpack(from_integers(random_rows(width, rows, chance), rows // 64))


def random_sequences(width: int, count: int, steps: int) -> Array:
    """(count, steps, width) of bools. In each sequence, each input has a density of its own."""
    chance = np.random.default_rng(0)
    densities = chance.choice([0.05, 0.5, 0.5, 0.95], (count, 1, width))
    return chance.random((count, steps, width)) < densities


def random_rows(width: int, rows: int, chance: random.Random) -> list[int]:
    """An integer for each input, a bit for each row. `rows` is a multiple of 16.

    Most rows are fair. The others are mostly 0 or mostly 1, which reaches the rare cases of
    wide gates, carry chains and comparisons.
    """
    part = rows // 16
    ones = (1 << part) - 1

    def sparse(halvings: int) -> int:
        return reduce(and_, (chance.getrandbits(part) for _ in range(halvings)))

    patterns = []
    for _ in range(width):
        pattern = chance.getrandbits(rows - 6 * part)
        for halvings in (2, 4, 6):
            pattern = (pattern << part) | sparse(halvings)
            pattern = (pattern << part) | (sparse(halvings) ^ ones)
        patterns.append(pattern)
    return patterns
