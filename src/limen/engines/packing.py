"""Rows of bits in the packed form: a uint64 array (signals, words), row 64 * w + k in bit k."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limen.network.rows import as_bits, as_words
from limen.support.errors import InputError
from limen.support.numbers import Array

_BLOCK_ROWS = 1 << 12


def pack(X: ArrayLike) -> Array:
    """Pack rows of bits 64 to a word, for `Network.packed`.

    Parameters
    ----------
    X : array_like of shape (rows, signals)
        Of 0 and 1.

    Returns
    -------
    ndarray of uint64, of shape (signals, words)
        Row 64 * w + k is in bit k of word w. Spare bits are 0.

    Examples
    --------
    >>> pack([[1, 0], [1, 1], [0, 1]]).tolist()
    [[3], [6]]
    """
    table = np.asarray(X)
    if table.ndim != 2 or table.dtype.kind not in "biuf":
        raise InputError(
            f"pack takes numbers of shape (rows, signals), not {table.dtype} {table.shape}"
        )
    names = [str(column) for column in range(table.shape[1])]
    octets = np.zeros((table.shape[1], -(-len(table) // 64) * 8), np.uint8)
    for start in range(0, len(table), _BLOCK_ROWS):
        bits = as_bits(names, table[start : start + _BLOCK_ROWS], start)
        part = np.packbits(np.ascontiguousarray(bits.T), axis=1, bitorder="little")
        octets[:, start // 8 :][:, : part.shape[1]] = part
    return octets.view("<u8")


def unpack(words: ArrayLike, rows: int | None = None) -> Array:
    """Undo `pack`.

    Parameters
    ----------
    words : ndarray of uint64, of shape (signals, words)
    rows : int, optional
        How many rows to give. By default all that the words hold.

    Returns
    -------
    ndarray of bools, of shape (rows, signals)

    Examples
    --------
    >>> unpack(pack([[1, 0], [1, 1]]), 2).tolist()
    [[True, False], [True, True]]
    """
    packed = as_words(words)
    if rows is not None and not 0 <= rows <= 64 * packed.shape[1]:
        raise InputError(f"these words hold at most {64 * packed.shape[1]:,} rows, not {rows:,}")
    return np.unpackbits(packed.view(np.uint8), axis=1, count=rows, bitorder="little").view(bool).T


def to_integers(words: Array) -> list[int]:
    """Each signal's words as one Python integer."""
    return [int.from_bytes(row.tobytes(), "little") for row in words]


def from_integers(integers: Sequence[Any], n_words: int) -> Array:
    data = b"".join(integer.to_bytes(8 * n_words, "little") for integer in integers)
    return np.frombuffer(data, "<u8").reshape(len(integers), n_words)
