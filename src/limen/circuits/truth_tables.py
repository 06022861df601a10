"""Truth tables as integers: bit r is the value on row r, and the first input is r's highest bit."""

from functools import lru_cache

import numpy as np

from limen.support.numbers import Array


def as_integer(column: Array) -> int:
    return int.from_bytes(np.packbits(column, axis=None, bitorder="little").tobytes(), "little")


def as_column(table: int, rows: int) -> Array:
    octets = np.frombuffer(table.to_bytes(-(-rows // 8), "little"), np.uint8)
    return np.unpackbits(octets, count=rows, bitorder="little").view(bool)


def all_rows(width: int) -> int:
    return (1 << (1 << width)) - 1


@lru_cache(maxsize=32)
def input_tables(width: int) -> tuple[int, ...]:
    """The table of each input.

    >>> [f"{table:04b}" for table in input_tables(2)]
    ['1100', '1010']
    """
    if not width:
        return ()
    half = 1 << (width - 1)
    return (all_rows(width - 1) << half, *(each << half | each for each in input_tables(width - 1)))
