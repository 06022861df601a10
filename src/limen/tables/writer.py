"""Writing CSV."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any, final

import numpy as np
import pyarrow as pa
import pyarrow.csv

from limen.support.files import as_bytes
from limen.support.numbers import Array
from limen.tables.cells import guarded

_PLAIN = re.compile(r'[^",\r\n]*')


@final
class Writer:
    """Writes CSV, block by block. Text that a spreadsheet would run gets a leading apostrophe."""

    def __init__(self, write: Callable[[Any], object], names: Sequence[str]) -> None:
        self._write = write
        # It waits for the first rows, so that an early error leaves no output at all.
        self._header = _csv([names])

    def write_header(self) -> None:
        """Write the names, unless that was done."""
        self._write(self._header)
        self._header = b""

    def texts(self, rows: Iterable[Sequence[object]]) -> None:
        """Rows of any cells."""
        text = _csv(rows)
        self.write_header()
        self._write(text)

    def labels(self, labels: Sequence[object]) -> None:
        """One column, whose cells are few and come again and again."""
        lines = {label: _csv([[label]]) for label in set(labels)}
        self.write_header()
        self._write(b"".join(map(lines.__getitem__, labels)))

    def values(self, table: Array) -> None:
        """Rows of bools as 0 and 1, or of floats with all their digits."""
        self.write_header()
        if table.dtype == bool:
            # A digit and its comma are one little-endian 16-bit number.
            pairs = np.add(table.view(np.uint8), ord(",") << 8 | ord("0"), dtype="<u2", order="C")
            pairs[:, -1] -= (ord(",") - ord("\n")) << 8
            self._write(pairs.reshape(-1).view(np.uint8).data)
        else:
            sink = pa.BufferOutputStream()
            # Any other way from NumPy loads pandas, which takes longer than a small job.
            buffers = map(pa.py_buffer, np.ascontiguousarray(table.T, float))
            arrays = [pa.Array.from_buffers(pa.float64(), len(table), [None, b]) for b in buffers]
            columns = pa.Table.from_arrays(arrays, [""] * len(arrays))
            pyarrow.csv.write_csv(columns, sink, pyarrow.csv.WriteOptions(include_header=False))
            self._write(sink.getvalue())


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    """Python's own writer leaves a carriage return unquoted when lines end in a line feed."""
    return as_bytes("".join((",".join(map(_cell, row)) or '""') + "\n" for row in rows))


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return str(value)  # a negative number is no formula
    text = guarded(value)
    return text if _PLAIN.fullmatch(text) else '"' + text.replace('"', '""') + '"'
