"""Between Arrow and NumPy. Arrow's own ways load pandas, which takes longer than a small job."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from limen.support.files import as_bytes
from limen.support.numbers import Array


def as_numpy(cells: Any, kind: Any) -> Array:
    """An Arrow array without nulls, as this Arrow type. The result is read-only."""
    return np.from_dlpack(cells.cast(kind))


def as_arrow(texts: Sequence[str]) -> Any:
    """An Arrow array of these texts."""
    encoded = [as_bytes(text) for text in texts]
    ends = np.cumsum([0, *map(len, encoded)], dtype=np.int32)
    buffers = [None, pa.py_buffer(ends), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.string(), len(texts), buffers)


def filtered(cells: Any, kept: Array) -> Any:
    """The cells where `kept` is true."""
    bits = pa.py_buffer(np.packbits(kept, bitorder="little"))
    return cells.filter(pa.Array.from_buffers(pa.bool_(), len(kept), [None, bits]))


def matching(cells: Any, pattern: str) -> Array:
    """Which cells hold a match of this regular expression."""
    import pyarrow.compute as pc

    return as_numpy(pc.match_substring_regex(cells, pattern), pa.uint8()).view(bool)


def replaced(cells: Any, pattern: str, replacement: str) -> Any:
    """The cells with every match of this regular expression replaced."""
    import pyarrow.compute as pc

    return pc.replace_substring_regex(cells, pattern, replacement)


def single_bytes(cells: Any) -> Array | None:
    """The column's bytes, if each cell is exactly one."""
    _, offsets, data = cells.buffers()
    ends = np.frombuffer(offsets, np.int32, len(cells) + 1, 4 * cells.offset)
    if ends[-1] - ends[0] != len(cells) or (ends[1:] == ends[:-1]).any():
        return None
    return np.frombuffer(data, np.uint8, len(cells), int(ends[0]))
