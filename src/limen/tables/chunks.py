"""From a stretch of bytes to columns, by PyArrow."""

import csv
import io
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from limen.support.errors import ReadError, counted
from limen.support.numbers import Array
from limen.tables.arrays import matching, single_bytes
from limen.tables.cells import Line

_REMARK = re.compile(r"# |#\S*$|```")  # a comment, or the fence of a table copied from Markdown
# A quote opens a cell only at its start; one inside a cell (5" disk) is plain text.
_QUOTED_CELL = rb'(?<![^%b\r\n]) ?"[^"]*+(?:""[^"]*+)*+("|\Z)'


def last_row_end(data: bytes, separator: str) -> int:
    """Just past the last line end that is outside quotes, or 0."""
    end = (data.rfind(b"\n") + 1) or (data.rfind(b"\r", 0, -1) + 1)
    for cell in reversed(_quoted_cells(data, separator)):
        if cell.start() < end <= cell.end() and (end < cell.end() or not cell[1]):
            end = max(data.rfind(b"\n", 0, cell.start()), data.rfind(b"\r", 0, cell.start())) + 1
    return end


def _quoted_cells(data: bytes, separator: str) -> list[re.Match[bytes]]:
    pattern = _QUOTED_CELL % separator.encode()
    return list(re.finditer(pattern, data)) if b'"' in data else []


def single_spaces(chunk: bytes) -> bytes:
    """Rows whose cells are parted by any white space, with one space between two cells."""
    spaced = chunk.replace(b"\t", b" ").replace(b"|", b" | ")
    return re.sub(rb"(?m)^ +| +(?=\r?$| )", b"", spaced)


def parse(chunk: bytes, header: Line, first_line: int) -> tuple[list[Any], int]:
    """A chunk's columns as text, with a row for every line, and the number of rows."""
    names = [str(index) for index in range(len(header.cells))]

    def read(data: bytes) -> Any:
        return pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(
                use_threads=False, block_size=len(data) + 1, column_names=names
            ),
            pyarrow.csv.ParseOptions(delimiter=header.separator, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )

    try:
        table = read(chunk)
    except pa.ArrowInvalid:
        table = read(_evened(chunk, header, first_line))
    # A quote that stays open has taken every later row into a cell of the last one.
    if table.num_rows and any(re.search(r"[\r\n]", column[-1].as_py()) for column in table.columns):
        for cell in _quoted_cells(chunk, header.separator)[-1:]:
            if not cell[1]:
                raise ReadError("a quote here is never closed", first_line + table.num_rows - 1)
    return [
        column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()
        for column in table.columns
    ], table.num_rows


def _evened(chunk: bytes, header: Line, first_line: int) -> bytes:
    """The chunk with its rows made as wide as the header, where only empty cells differ."""
    width, out = len(header.cells), io.StringIO()
    needed = max(header.filled, default=0) + 1
    writer = csv.writer(out, delimiter=header.separator)
    text = io.StringIO(chunk.decode(), newline="")
    line = first_line
    try:
        for row in csv.reader(text, delimiter=header.separator, skipinitialspace=True):
            is_remark = not needed <= len(row) <= width and _REMARK.match(" ".join(row))
            if is_remark or not "".join(row).strip():
                row = []
            elif len(row) < needed or "".join(row[width:]).strip():
                raise ReadError(f"this row has {counted(len(row), 'cell')}, not {needed}", line)
            writer.writerow((row + [""] * width)[:width])
            line += 1
    except csv.Error as error:
        raise ReadError(f"this row cannot be read: {error}", line) from None
    return out.getvalue().encode()


def filled_rows(columns: Sequence[Any]) -> Array | None:
    """Which rows have anything in them, or None if all have."""
    if (digits := single_bytes(columns[0])) is not None and digits.min() > ord(" "):
        return None
    filled = np.zeros(len(columns[0]), bool)
    for column in columns:
        filled |= matching(column, r"\S")
        if filled.all():
            return None
    return filled


def written_rows(chunk: bytes, separator: str, count: int) -> Array:
    """Which rows were written out, if only as separators or quotes, and are no empty line."""
    pattern = _QUOTED_CELL % separator.encode()
    lines = re.sub(pattern, b'""', chunk).splitlines()
    written = np.array([bool(line.strip(b" ")) and line[:1] != b"#" for line in lines], bool)
    return written if len(written) == count else np.zeros(count, bool)
