"""The one reader and writer of users' tables.

A table is read in blocks, and each reader says what its cells mean. Rows are numbered
as a spreadsheet shows them, which is the line number unless a quoted cell spans lines.
"""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path
from typing import BinaryIO, cast

from limen.support import files
from limen.support.errors import ReadError
from limen.tables import headers, pictures, typed
from limen.tables.cells import Line, chosen_columns, require_distinct
from limen.tables.delimited import DelimitedTable
from limen.tables.headers import AXES
from limen.tables.idx import is_idx, read_idx, read_idx_images, read_idx_rows
from limen.tables.sheet import Sheet
from limen.tables.table import Table
from limen.tables.writer import Writer

__all__ = [
    "AXES",
    "ENDINGS",
    "Line",
    "Sheet",
    "Table",
    "Writer",
    "chosen_columns",
    "headers",
    "hinting",
    "is_idx",
    "opened",
    "pictures",
    "read_idx",
    "read_idx_images",
    "read_idx_rows",
    "require_distinct",
]

_READERS: dict[str, Callable[[BinaryIO], Table]] = {
    ".csv": DelimitedTable,
    ".tsv": DelimitedTable,
    ".parquet": typed.ParquetTable,
    ".arff": typed.read_arff,
    ".npy": typed.read_npy,
    ".libsvm": typed.LibsvmTable,
    ".svm": typed.LibsvmTable,
    ".svmlight": typed.LibsvmTable,
}
ENDINGS = (*_READERS, ".xlsx", ".data", ".dat", ".tab")  # what only a table ends in


@contextmanager
def opened(path: files.FilePath) -> Iterator[Table]:
    """A table to read, or standard input for "-". Errors raised inside name its file."""
    if path == "-":
        yield DelimitedTable(sys.stdin.buffer)
        return
    ending = Path(path).suffix.lower()
    with files.opened(path) as file:
        if ending == ".xlsx":
            from limen.tables.workbook import WorkbookTable  # openpyxl is slow to load

            workbook = WorkbookTable(file)
            with hinting(workbook.hint):
                yield workbook
        elif ending in _READERS:
            yield _READERS[ending](file)
        else:
            is_sparse = typed.looks_like_libsvm(cast(BufferedReader, file).peek())
            yield typed.LibsvmTable(file) if is_sparse else DelimitedTable(file)


@contextmanager
def hinting(hint: str) -> Iterator[None]:
    """Add advice to the errors raised inside."""
    try:
        yield
    except ReadError as error:
        error.message += hint
        raise
