"""Excel's workbooks. A cell keeps its type, and the header is found as in a text file."""

import datetime
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, BinaryIO, final

import numpy as np
import openpyxl

from limen.support import limits
from limen.support.errors import ReadError, excerpt, note
from limen.support.numbers import Array
from limen.tables.arrays import as_arrow
from limen.tables.blocks import Block, Unreadable
from limen.tables.cells import Line, cleaned
from limen.tables.decimals import decimal_mark
from limen.tables.headers import Header
from limen.tables.table import HEAD_LINES, Table

_SHEET_ROWS = 1 << 20  # as in Excel
_SHEET_CELLS = 100_000_000
_BLOCK_ROWS = 8192
_NO_VALUE = object()  # of a formula that no spreadsheet has worked out
# openpyxl has no error of its own for a part that is not what it expects.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(LookupError, TypeError, ValueError, ArithmeticError, AttributeError),
)


@final
class WorkbookTable(Table):
    """The first sheet that holds a table, with the values that its formulas last gave.

    Attributes
    ----------
    hint : str
        What an error about this table should add.
    """

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        with _damage_as_error():
            size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
            limits.require(size, limits.FILE_BYTES, "bytes in a workbook")
            book = openpyxl.load_workbook(file, read_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            shown = [sheet for sheet in sheets if _shows_anything(sheet)] or sheets
            sheet = next((each for each in shown if not _is_prose(each)), shown[0])
            self._rest = self._values(sheet)
            self._start = list(islice(self._rest, HEAD_LINES))
        if sheet is not shown[0]:
            note(f"the sheet {excerpt(sheet.title)} is read, since those before it hold only text")
        several = len(book.worksheets) > 1
        self.hint = f"; only the sheet {excerpt(sheet.title)} is read" if several else ""
        width = max(map(len, self._start), default=0)
        self.head = [
            Line(number, ",", [" ".join(cleaned(_text(cell)).splitlines()) for cell in row])
            for number, row in enumerate((_padded(row, width) for row in self._start), 1)
            if not _is_empty(row)
        ]
        self._require_rows()

    def _rows(self, header: Header) -> Iterator[tuple[Block, Array]]:
        names, line = header
        width, rows = len(names.cells), chain(self._start[line - 1 :], self._rest)
        texts = (cell for row in self._start[line - 1 :] for cell in row if isinstance(cell, str))
        mark = decimal_mark(texts)
        while True:
            with _damage_as_error():
                part = [_padded(row, width) for row in islice(rows, _BLOCK_ROWS)]
            if not part:
                return
            lines = np.arange(line, line := line + len(part))
            filled = np.array([not _is_empty(row) for row in part])
            kept = [row for row, is_filled in zip(part, filled) if is_filled]
            columns = [_column(cells, lines[filled]) for cells in zip(*kept)]
            yield Block(columns, names, lines[filled], mark), lines[~filled]

    def _values(self, sheet: Any) -> Iterator[list[Any]]:
        """Each row's values. Those of formulas come from a second reading, begun at the first."""
        results = None
        for number, row in enumerate(_cells(sheet)):
            if results is None and any(cell.data_type == "f" for cell in row):
                book = openpyxl.load_workbook(self._file, read_only=True, data_only=True)
                results = islice(_cells(book[sheet.title]), number, None)
            shown = row if results is None else next(results)
            yield [
                _NO_VALUE
                if cell.data_type == "f" and result.value is None and result.data_type == "n"
                else result.value
                for cell, result in zip(row, shown)
            ]


def _cells(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()
    width = 0
    for number, row in enumerate(sheet.rows, 1):
        width = max(width, len(row))
        limits.require(number, _SHEET_ROWS, "rows in a sheet")
        limits.require(number * width, _SHEET_CELLS, "cells in a sheet")
        yield row


def _shows_anything(sheet: Any) -> bool:
    return any(cell.value is not None for row in _cells(sheet) for cell in row)


def _is_prose(sheet: Any) -> bool:
    """Whether it is a page of remarks: lines of text, with no two cells in a row."""
    for row in islice(_cells(sheet), HEAD_LINES):
        values = [cell.value for cell in row if cell.value is not None]
        if len(values) > 1 or not all(isinstance(value, str) for value in values):
            return False
    return True


def _padded(row: list[Any], width: int) -> list[Any]:
    """A workbook leaves out a row's last empty cells."""
    return (row + [None] * (width - len(row)))[:width]


def _is_empty(row: Sequence[Any]) -> bool:
    return all(cell is None or (isinstance(cell, str) and not cell.strip()) for cell in row)


def _column(cells: Sequence[Any], lines: Array) -> Any:
    """A sheet's column as a block keeps it."""
    kinds = set(map(type, cells))
    if _NO_VALUE in cells:
        reason = "has a formula with no saved value; open the workbook and save it again"
        return Unreadable(reason, int(lines[cells.index(_NO_VALUE)]))
    if kinds == {bool}:
        return np.array(cells, bool)
    if kinds <= {int, float, type(None)}:
        with _damage_as_error():
            return np.array(cells, float)
    return as_arrow([*map(_text, cells)])


def _text(cell: Any) -> str:
    if isinstance(cell, datetime.datetime):
        return cell.isoformat(" ").removesuffix(" 00:00:00")
    return "" if cell is None else "0" if cell is _NO_VALUE else str(cell)


@contextmanager
def _damage_as_error() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles
            yield
    except _DAMAGE:
        raise ReadError("this is not an xlsx workbook, or it is damaged") from None
