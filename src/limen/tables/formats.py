"""Tables that are not text, Parquet and xlsx, which are read by way of CSV."""

import csv
import io
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, BinaryIO

import pyarrow as pa
import pyarrow.csv

from limen.support import limits
from limen.support.errors import ReadError, excerpt

_SHEET_ROWS = 1 << 20  # as in Excel
_SHEET_CELLS = 100_000_000
# openpyxl has no error of its own for a part that is not what it expects.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, SyntaxError),
    *(LookupError, TypeError, ValueError, ArithmeticError, AttributeError),
)


def _from_parquet(file: BinaryIO, text: BinaryIO) -> str:
    from pyarrow.parquet import ParquetFile

    try:
        table = ParquetFile(file)
        names = [name for name in table.schema_arrow.names if not name.startswith("__index_level")]
        for number, batch in enumerate(table.iter_batches(columns=names)):
            pyarrow.csv.write_csv(batch, text, pyarrow.csv.WriteOptions(include_header=not number))
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise ReadError(f"this is no Parquet table of plain columns: {error}") from None
    return ""


def _from_xlsx(file: BinaryIO, text: BinaryIO) -> str:
    """The first sheet that shows anything, with the values that its formulas last gave."""
    import openpyxl

    lines = io.TextIOWrapper(text, "utf-8", newline="")
    try:
        size = sum(member.file_size for member in zipfile.ZipFile(file).infolist())
        limits.require(size, limits.FILE_BYTES, "bytes in a workbook")
        with warnings.catch_warnings(action="ignore"):  # about styles
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            sheet = next((each for each in sheets if any(map(any, _rows(each)))), sheets[0])
            csv.writer(lines).writerows(_rows(sheet))
    except _DAMAGE:
        raise ReadError("this is not an xlsx workbook, or it is damaged") from None
    finally:
        lines.detach()
    return f"; only the sheet {excerpt(sheet.title)} is read" * (len(book.worksheets) > 1)


def _rows(sheet: Any) -> Iterator[tuple[Any, ...]]:
    """Each as wide as those above it, since a workbook leaves out a row's last empty cells."""
    sheet.reset_dimensions()
    width = 0
    for number, row in enumerate(sheet.values, 1):
        width = max(width, len(row))
        limits.require(number, _SHEET_ROWS, "rows in a sheet")
        limits.require(number * width, _SHEET_CELLS, "cells in a sheet")
        yield (*row, *[None] * (width - len(row))) if row else ()


# Each writes CSV, and gives what an error about that table should add.
AS_CSV = {".parquet": _from_parquet, ".xlsx": _from_xlsx}
