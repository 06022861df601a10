"""Tables of text with a separator between their cells: CSV and its kin."""

import codecs
import os
import re
from collections.abc import Iterator
from itertools import chain
from typing import BinaryIO, final

import numpy as np

from limen.support import files, progress
from limen.support.errors import LimitError, ReadError
from limen.support.numbers import Array
from limen.tables import chunks
from limen.tables.blocks import Block
from limen.tables.cells import cut_line, is_rule
from limen.tables.decimals import decimal_mark
from limen.tables.headers import Header
from limen.tables.table import HEAD_LINES, Table

_PIECE_BYTES = 1 << 20
_ROW_BYTES = 16 << 20
_SEPARATORS = ",;\t| "
# A row of the head. It goes on past a line end inside a quoted cell that is properly closed.
_ROW = re.compile(
    r'((?:(?<![^,;\t|\r\n])"(?:[^"]++|"")*+"(?![^ ,;\t|\r\n])|[^\r\n"]++|")*+)(?:\r\n?|\n|\Z)'
)
_JSON = re.compile(r'\s*(\[\s*)?\{\s*"[^"\r\n]*"\s*:')  # its commas would pass for a table's
_SAVE_AS = "save the table as CSV in UTF-8, or as xlsx"


@final
class DelimitedTable(Table):
    """It streams, and never seeks, so a pipe works too."""

    def __init__(self, file: BinaryIO) -> None:
        self._size = os.fstat(file.fileno()).st_size
        self._pieces = _decoded(file)
        self._start = next(self._pieces, "")
        if "\0" in self._start:
            raise ReadError(f"this is not plain text; unpack it if it is an archive, or {_SAVE_AS}")
        if _JSON.match(self._start):
            raise ReadError(f"this is JSON, which is not read as a table; {_SAVE_AS}")
        self._starts = [0]  # where each row of the head starts
        self._rules: set[int] = set()
        self.head = []
        for number, row in zip(range(1, HEAD_LINES + 1), _ROW.finditer(self._start)):
            self._starts.append(row.end())
            if is_rule(row[1]):
                self._rules.add(number)
            else:
                self.head += filter(None, (cut_line(number, row[1], x) for x in _SEPARATORS))
        self._require_rows()

    def _rows(self, header: Header) -> Iterator[tuple[Block, Array]]:
        names, line = header
        while line in self._rules:
            line += 1
        rows = [row for row in self.head if row.number >= line and row.separator == names.separator]
        mark = decimal_mark(cell for row in rows for cell in row.cells)
        with progress.task("reading", self._size) as advance:
            for chunk in self._chunks(line, names.separator):
                columns, count = chunks.parse(chunk, names, line)
                block = Block(columns, names, np.arange(line, line + count), mark)
                line += count
                advance(len(chunk))
                if not count or (filled := chunks.filled_rows(columns)) is None:
                    yield block, block.lines[:0]
                    continue
                written = chunks.written_rows(chunk, names.separator, count)
                if len(columns) == 1:  # "" is a row with a gap, and an empty line may be one
                    yield block.take(filled | written), block.lines[~(filled | written)]
                else:
                    yield block.take(filled), block.lines[written & ~filled]

    def _chunks(self, first_line: int, separator: str) -> Iterator[bytes]:
        """Whole rows, in UTF-8."""
        data = self._start[self._starts[min(first_line, len(self._starts)) - 1] :].encode()
        for more in chain(map(str.encode, self._pieces), [None]):
            end = len(data) if more is None else chunks.last_row_end(data, separator)
            if len(data) - end > _ROW_BYTES:
                raise LimitError("a row is longer than 16 MB; is a quote never closed?")
            if end:
                yield chunks.single_spaces(data[:end]) if separator == " " else data[:end]
            data = data[end:] + (more or b"")


def _decoded(file: BinaryIO) -> Iterator[str]:
    """The text, in pieces that end at a line's end, so that the decoder sees whole characters."""
    data = file.read(_PIECE_BYTES)
    if len(data) == _PIECE_BYTES and not re.search(rb"[\r\n]", data):
        raise LimitError("the first line is longer than 1 MB, which is the limit")
    # UTF-16 is known by its mark, which each piece needs.
    mark = data[:2] if data[:2] in (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE) else b""
    data = data[len(mark) :]
    while data:
        more = file.read(_PIECE_BYTES)
        end = max(data.rfind(b"\n"), data.rfind(b"\r")) + 1 if more else len(data)
        end += end % 2 if mark else 0
        if len(data) - end > _ROW_BYTES:
            raise LimitError("a row is longer than 16 MB, which is the limit")
        if end:
            yield files.decode(mark + data[:end])[0]
        data = data[end:] + more
