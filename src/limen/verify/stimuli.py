"""Input rows to simulate, packed: every row, or random ones."""

import random
from collections.abc import Iterator, Sequence
from functools import reduce
from operator import and_

import numpy as np

from limen.circuits.truth_tables import input_tables
from limen.circuits.xag import Gates
from limen.engines.packing import from_integers
from limen.engines.sliced import SlicedEngine
from limen.support import progress
from limen.support.numbers import Array

_SMALL_JOB = 1 << 32  # nodes times rows; below it, blocks stay small enough to need no kernel


def every_row(gates: Gates, literals: Sequence[int], label: str) -> Iterator[tuple[Array, Array]]:
    """Blocks of packed (inputs, values of the literals) that cover every input row.

    With fewer than six inputs, each row comes several times, to fill a word.
    """
    width = gates.n_inputs
    inner = max(6, min(width, 16 if len(gates) << width <= _SMALL_JOB else 20))
    outer = max(0, width - inner)
    words = np.zeros((width, 1 << (inner - 6)), np.uint64)
    words[outer:] = from_integers(input_tables(inner)[inner - (width - outer) :], words.shape[1])
    engine = SlicedEngine(gates, literals)
    with progress.task(label, 1 << outer) as advance:
        for block in range(1 << outer):
            if block:  # in Gray code order, one input changes at a time
                words[outer - (block & -block).bit_length()] ^= ~np.uint64(0)
            yield words, engine.run_packed(words)
            advance(1)


def random_rows(width: int, rows: int, chance: random.Random) -> list[int]:
    """An integer for each input, a bit for each row. `rows` is a multiple of 16.

    Most rows are fair. The others are mostly 0 or mostly 1, which reaches the rare cases of
    wide gates, carry chains and comparisons.
    """
    part = rows // 16

    def sparse(halvings: int) -> int:
        return reduce(and_, (chance.getrandbits(part) for _ in range(halvings)))

    patterns = []
    for _ in range(width):
        pattern = chance.getrandbits(rows - 6 * part)
        for halvings in (2, 4, 6):
            pattern = (pattern << part | sparse(halvings)) << part | sparse(halvings) ^ (
                1 << part
            ) - 1
        patterns.append(pattern)
    return patterns
