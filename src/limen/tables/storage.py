"""Keeping a large table's raw numbers on disk, so that memory holds only their encoded copy."""

import tempfile
import weakref
from dataclasses import dataclass, replace
from typing import IO, Any, final

import numpy as np

from limen.network.encoding import RawTable
from limen.support.numbers import Array

_STORED_BYTES = 1 << 25  # a table with fewer stays in memory


def stored(table: RawTable) -> RawTable:
    """The same table. If it is large, its numbers must now be read through `take`."""
    arrays = [column for column in table.columns if isinstance(column, np.ndarray)]
    if sum(array.nbytes for array in arrays) < _STORED_BYTES:
        return table
    try:
        scratch = _Scratch()
        columns = [scratch.store(x) if isinstance(x, np.ndarray) else x for x in table.columns]
    except OSError:  # there is no room on the disk, and there may be in memory
        return table
    return replace(table, columns=columns)


@final
class _Scratch:
    """A temporary file that lasts as long as a column refers to it."""

    def __init__(self) -> None:
        self.file: IO[bytes] = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        weakref.finalize(self, self.file.close)

    def store(self, values: Array) -> Any:
        column = _StoredColumn(self, self.file.tell(), values.dtype, len(values))
        values.tofile(self.file)
        return column


@final
@dataclass(frozen=True)
class _StoredColumn:
    scratch: _Scratch
    offset: int
    dtype: Any
    length: int

    def __len__(self) -> int:
        return self.length

    def __getitem__(self, rows: Any) -> Any:
        mapped = np.memmap(self.scratch.file, self.dtype, "r", self.offset, (self.length,))
        return np.array(mapped[rows])[()]  # a copy, so that the mapping ends here
