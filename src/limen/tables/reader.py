"""An open table: its first lines, and then a stream of its rows."""

import io
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any, BinaryIO, final

import numpy as np
import pyarrow as pa

from limen.support import files, progress
from limen.support.errors import LimitError, ReadError
from limen.support.numbers import Array
from limen.tables import headers
from limen.tables.blocks import Block
from limen.tables.cells import cut_line, is_rule
from limen.tables.chunks import filled_rows, last_row_end, parse, single_spaces
from limen.tables.decimals import decimal_mark
from limen.tables.headers import Header
from limen.tables.sheet import Sheet

_HEAD_BYTES = 1 << 20
_HEAD_LINES = 100  # a header is looked for among this many
_BLOCK_BYTES = 1 << 20
_SEPARATORS = ",;\t| "


@final
class Table:
    """Choose its header among `head`, and then stream its `blocks`."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._start = file.read(_HEAD_BYTES)
        end = len(self._start)
        if end == _HEAD_BYTES:
            # Cut between characters, in UTF-16 too, so that the decoder sees whole ones.
            end = (max(map(self._start.rfind, b"\r\n")) + 1) & ~1
        text, self._encoding = files.decode(self._start[:end])
        if self._start and not end:
            raise LimitError("the first line is longer than 1 MB, which is the limit")
        if "\0" in text:
            raise ReadError("this is not plain text; save the table as CSV in UTF-8, or as xlsx")
        lines = files.plain_lines(text).split("\n", _HEAD_LINES)[:_HEAD_LINES]
        self._rules = {number for number, line in enumerate(lines, 1) if is_rule(line)}
        self.head = [
            cut
            for number, line in enumerate(lines, 1)
            for separator in _SEPARATORS
            if number not in self._rules and (cut := cut_line(number, line, separator))
        ]
        if not self.head:
            raise ReadError("the table is empty")

    def values(self, names: Sequence[str], real: Sequence[bool]) -> Iterator[Array]:
        """Blocks (rows, names) of the named columns: numbers where `real`, else bits."""
        header, columns = headers.by_names(self.head, names)
        for block in self.blocks(header):
            read = [(block.numbers if flag else block.bits)(c) for c, flag in zip(columns, real)]
            yield np.array(read).reshape(len(names), len(block)).T

    def whole(self, header: Header | None = None) -> Sheet:
        """All the rows. Unless a header is given, it is that of a table of numbers and labels."""
        header = header or headers.over_numbers(self.head)
        return Sheet(header.line, list(self.blocks(header)))

    def blocks(self, header: Header) -> Iterator[Block]:
        names, line = header
        line += line in self._rules
        rows = [row for row in self.head if row.number >= line and row.separator == names.separator]
        mark = decimal_mark(cell for row in rows for cell in row.cells)
        with progress.task("reading", os.fstat(self._file.fileno()).st_size) as advance:
            for chunk in self._chunks(line, names.separator):
                columns, count = parse(chunk, names, line)
                lines = np.arange(line, line + count)
                line += count
                if (filled := filled_rows(columns)) is not None:
                    columns, lines = [column.filter(filled) for column in columns], lines[filled]
                if len(lines):
                    # The first accent may come long after the head.
                    encoding = "ascii" if chunk.isascii() else files.decode(chunk)[1]
                    yield Block(columns, names, lines, encoding, mark)
                advance(len(chunk))

    def _chunks(self, first_line: int, separator: str) -> Iterator[bytes]:
        """Whole rows in an encoding that has ASCII within it."""
        stream: Any = _Rejoined(self._start, self._file)
        if not self._encoding.startswith(("utf-8", "windows", "ascii")):
            stream = pa.transcoding_input_stream(pa.input_stream(stream), self._encoding, "utf-8")
        try:
            data = stream.read(4 * _HEAD_BYTES if first_line > 1 else _BLOCK_BYTES)
            data = re.sub(
                rb"\A(\xef\xbb\xbf)?([^\r\n]*(\r\n?|\n|\Z)){%d}" % (first_line - 1),
                b"",
                data,
                count=1,
            )
            while data:
                more = stream.read(_BLOCK_BYTES)
                end = last_row_end(data, separator) if more else len(data)
                if len(data) - end > 16 * _BLOCK_BYTES:
                    raise LimitError("a row is longer than 16 MB; is a quote never closed?")
                if end:
                    yield single_spaces(data[:end]) if separator == " " else data[:end]
                data = data[end:] + more
        except UnicodeError:
            raise ReadError(f"the file is not valid {self._encoding}") from None


class _Rejoined(io.RawIOBase):
    """A file whose start was already read. Nothing seeks, so a pipe works too."""

    def __init__(self, start: bytes, rest: BinaryIO) -> None:
        self._start, self._rest = io.BytesIO(start), rest

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        start = self._start.read(size)
        return start + self._rest.read(size - len(start))
