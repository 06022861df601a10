"""Rows that were read, as the numbers, bits, labels or raw values that a reader asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, final

import numpy as np
import pyarrow as pa

from limen.network.encoding import Encoding, NumberColumn, RawTable
from limen.network.encoding.fitting import holds_numbers
from limen.network.encoding.raw import Texts, Values, as_texts
from limen.network.encoding.words import TRUTHS
from limen.network.rows import BITS
from limen.support import limits
from limen.support.errors import ReadError, excerpt, listed, note
from limen.support.numbers import Array
from limen.tables.arrays import as_numpy, filtered, single_bytes
from limen.tables.cells import Line, as_word, cleaned, composed
from limen.tables.decimals import Numbers, plain_numbers, typed_numbers

_LIKE_A_VALUE = re.compile(r"(?i)\W{0,3}\d|(true|false|yes|no|[tf])$")
_NO_WORD = 255


class Unreadable(NamedTuple):
    """A column that has no plain values. It is an error only if it is used."""

    reason: str  # as in "holds lists"
    line: int | None = None  # where one cell is at fault, and not the column's type


@final
@dataclass(frozen=True)
class Block:
    """Consecutive rows of a table.

    Attributes
    ----------
    columns : sequence
        Each is an Arrow array of text, a NumPy array with NaN at its gaps, or `Unreadable`.
    header : Line
    lines : array of int
        Each row's number. An empty line is skipped, and leaves a step in these.
    decimal_mark : str
        As the table's first rows show it, if they do.
    categorical : frozenset of int
        The columns that the file declares to be categories.
    literal : bool
        Whether text is just what it is, with no quotes around it and no numbers written in it.
    """

    columns: Sequence[Any]
    header: Line
    lines: Array
    decimal_mark: str = ""
    categorical: frozenset[int] = frozenset()
    literal: bool = False

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, kept: Array) -> Block:
        """The rows where `kept` is true."""

        def rows_of(cells: Any) -> Any:
            if isinstance(cells, Unreadable):
                return cells
            return cells[kept] if isinstance(cells, np.ndarray) else filtered(cells, kept)

        return replace(self, columns=[*map(rows_of, self.columns)], lines=self.lines[kept])

    def codes(self, column: int, words: Mapping[str, int], expected: str) -> Array:
        """A column as uint8, each cell being one of these words in any case."""
        cells = self._cells(column)
        if not isinstance(cells, np.ndarray) and (digits := single_bytes(cells)) is not None:
            codes = digits - np.uint8(ord("0"))
            if codes.max() <= 1:
                return codes
        codes = self.distinct(column).mapped(lambda x: words.get(as_word(x), _NO_WORD), np.uint8)
        self.require(codes != _NO_WORD, column, f"takes {expected}")
        return codes

    def bits(self, column: int) -> Array:
        """A column as bools."""
        return self.codes(column, BITS | TRUTHS, "0 or 1 (or T, F, true, false)").view(bool)

    def numbers(self, column: int, gaps: bool = False) -> Array:
        """A column of finite numbers, and of NaN if `gaps` are allowed."""
        values = self._decided(column, self._numbers(column))
        self.require(~np.isinf(values) if gaps else np.isfinite(values), column, "takes a number")
        return values

    def texts(self, column: int) -> Array:
        """A column as an array of str, none of them empty."""
        texts = self.distinct(column)
        lengths = texts.mapped(len, int)
        self.require(lengths > 0, column, "takes a label")
        line = int(self.lines[lengths.argmax()])
        limits.require(int(lengths.max()), limits.LABEL_CHARACTERS, "characters in a label", line)
        return np.array(texts.distinct, str)[texts.codes]

    def distinct(self, column: int) -> Texts:
        """A column as text, whatever it holds."""
        cells = self._cells(column)
        if isinstance(cells, np.ndarray):
            return as_texts(cells)
        coded = cells.dictionary_encode()
        clean = (lambda text: composed(text.strip())) if self.literal else cleaned
        texts = [clean(cell) for cell in coded.dictionary.to_pylist()]
        return Texts(texts, as_numpy(coded.indices, pa.int32()), column in self.categorical)

    def raw(self, column: int) -> Values:
        """A column as numbers with gaps if that is all it holds, and else as text."""
        cells = self._cells(column)
        if isinstance(cells, np.ndarray):
            return cells
        if column in self.categorical:
            return self.distinct(column)
        if (values := plain_numbers(cells, self.decimal_mark)) is not None:
            return values
        coded = cells.dictionary_encode()
        found = typed_numbers(coded.dictionary, self.decimal_mark, self.header.separator)
        texts = self.distinct(column)
        words = [text.lower() in TRUTHS for text in texts.distinct]
        if not (np.isinf(found.values).any() or any(words)):
            doubtful = None if found.doubtful is None else found.doubtful[texts.codes]
            return self._decided(column, Numbers(found.values[texts.codes], doubtful, found.mark))
        # Numbers with a slip among them are written plainly, so that the slip is what stands out.
        plain = [
            repr(value) if np.isfinite(value) and not is_word else text
            for text, value, is_word in zip(texts.distinct, found.values.tolist(), words)
        ]
        numeric = Texts(plain, texts.codes)
        return numeric if holds_numbers(numeric) else texts

    def for_encoding(self, encoding: Encoding, places: Sequence[int]) -> RawTable:
        """The columns at these places, each read as the encoding's column needs it."""
        columns = [
            self.numbers(place, gaps=True)
            if isinstance(column, NumberColumn) and not column.dates
            else self.distinct(place)
            for column, place in zip(encoding.columns, places)
        ]
        return RawTable(encoding.names, columns, self.lines)

    def is_remark(self, column: int) -> bool:
        """Whether it holds only text or nothing. A dash among remarks is one of them."""
        if isinstance(cells := self.columns[column], Unreadable):
            return cells.line is None
        others = set(self.distinct(column).distinct) - set("-xX–—")
        return bool(others) and not any(map(_LIKE_A_VALUE.match, others))

    def without_remarks(self, columns: Sequence[int]) -> list[int]:
        """These columns but for those of remarks, which are named in a note."""
        remarks = set(filter(self.is_remark, columns))
        if remarks:
            names = listed(self.header.cells[column] for column in sorted(remarks))
            note(f"left out, for holding only text: {names}")
        return [column for column in columns if column not in remarks]

    def require(self, good: Array, column: int, rule: str, advice: str = "") -> None:
        """Refuse the first row that is not good, as in "'age' takes a number"."""
        if not good.all():
            row, texts = int(good.argmin()), self.distinct(column)
            text = texts.distinct[texts.codes[row]]
            found = excerpt(text) if text else "an empty cell"
            name = excerpt(self.header.cells[column])
            raise ReadError(f"{name} {rule}, not {found}{advice}", int(self.lines[row]))

    def _cells(self, column: int) -> Any:
        if isinstance(cells := self.columns[column], Unreadable):
            raise ReadError(f"{excerpt(self.header.cells[column])} {cells.reason}", cells.line)
        return cells

    def _numbers(self, column: int) -> Numbers:
        cells = self._cells(column)
        if isinstance(cells, np.ndarray):
            return Numbers(cells.astype(float, copy=False))
        if (values := plain_numbers(cells, self.decimal_mark)) is not None:
            return Numbers(values)
        return typed_numbers(cells, self.decimal_mark, self.header.separator)

    def _decided(self, column: int, found: Numbers) -> Array:
        """A mark is read as decimal only where it cannot mean thousands."""
        if found.doubtful is not None:
            rule = f"needs numbers in which a {found.mark} cannot mean thousands"
            advice = "; write them with no mark for thousands, and with one kind of decimal mark"
            self.require(~found.doubtful, column, rule, advice)
        return found.values
