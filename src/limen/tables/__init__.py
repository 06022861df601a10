"""The one reader and writer of users' tables.

A table is read in blocks, as text, and each reader says what its cells mean. Rows are numbered
as a spreadsheet shows them, which is the line number unless a quoted cell spans lines.
"""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from limen.support import files
from limen.support.errors import ReadError
from limen.tables import headers
from limen.tables.cells import Line, chosen_columns, require_distinct
from limen.tables.formats import AS_CSV
from limen.tables.idx import is_idx, read_idx, read_idx_rows
from limen.tables.reader import Table
from limen.tables.sheet import Sheet
from limen.tables.writer import Writer

__all__ = [
    "Line",
    "Sheet",
    "Table",
    "Writer",
    "chosen_columns",
    "headers",
    "hinting",
    "is_idx",
    "opened",
    "read_idx",
    "read_idx_rows",
    "require_distinct",
]


@contextmanager
def opened(path: files.FilePath) -> Iterator[Table]:
    """A table to read. Errors raised inside name its file."""
    with files.opened(path) as file:
        convert = AS_CSV.get(Path(path).suffix.lower())
        if convert is None:
            yield Table(file)
        else:
            with tempfile.TemporaryFile() as text:
                hint = convert(file, text)
                text.seek(0)
                with hinting(hint):
                    yield Table(text)


@contextmanager
def hinting(hint: str) -> Iterator[None]:
    """Add advice to the errors raised inside."""
    try:
        yield
    except ReadError as error:
        error.message += hint
        raise
