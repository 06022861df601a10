"""Rows that were read, as the numbers, bits or labels that a reader asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, final

import numpy as np
import pyarrow as pa

from limen.network.rows import BITS
from limen.support import limits
from limen.support.errors import ReadError, excerpt, listed, note
from limen.support.numbers import Array
from limen.tables.cells import (
    Line,
    as_word,
    composed,
    trim,
    unguarded,
)
from limen.tables.chunks import as_numpy, matching, single_bytes
from limen.tables.decimals import GROUPED

_NUMBER = r"^[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?$"
_LIKE_A_VALUE = re.compile(r"(?i)\W{0,3}\d|(true|false|[tf])$")


@final
@dataclass(frozen=True)
class Block:
    """Consecutive rows that are not blank."""

    columns: Sequence[Any]  # Arrow arrays of bytes
    header: Line
    lines: Array
    encoding: str
    decimal_mark: str  # as the table's first rows show it, if they do

    def __len__(self) -> int:
        return len(self.lines)

    def codes(self, column: int, words: Mapping[str, int], expected: str) -> Array:
        """A column as uint8, each cell being one of these words in any case."""
        cells = self.columns[column]
        if (digits := single_bytes(cells)) is not None:
            codes = digits - np.uint8(ord("0"))
            if codes.max() <= 1:
                return codes
        texts, places = self._distinct(column)
        codes = np.array([words.get(as_word(text), 255) for text in texts], np.uint8)[places]
        self._require(codes != 255, column, f"takes {expected}")
        return codes

    def bits(self, column: int) -> Array:
        return self.codes(column, BITS, "0 or 1 (or T, F, true, false)").view(bool)

    def numbers(self, column: int) -> Array:
        """A column of finite numbers. A mark is read as decimal where it cannot mean thousands."""
        try:
            plain = self.decimal_mark != ","
            values = _floats(self.columns[column]) if plain else self._typed_numbers(column)
        except pa.ArrowInvalid:
            values = self._typed_numbers(column)
        self._require(np.isfinite(values), column, "takes a number")
        return values

    def texts(self, column: int) -> Array:
        texts, places = self._distinct(column)
        lengths = np.array([*map(len, texts)])[places]
        self._require(lengths > 0, column, "takes a label")
        line = int(self.lines[lengths.argmax()])
        limits.require(int(lengths.max()), limits.LABEL_CHARACTERS, "characters in a label", line)
        return np.array(texts, str)[places]

    def is_remark(self, column: int) -> bool:
        """Whether it holds only text or nothing. A dash among remarks is one of them."""
        if _LIKE_A_VALUE.match(self._text(self.columns[column][0].as_py())):
            return False
        others = set(self._distinct(column)[0]) - set("-xX–—")
        return bool(others) and not any(map(_LIKE_A_VALUE.match, others))

    def without_remarks(self, columns: Sequence[int]) -> list[int]:
        remarks = set(filter(self.is_remark, columns))
        if remarks:
            names = listed(self.header.cells[column] for column in sorted(remarks))
            note(f"left out, for holding only text: {names}")
        return [column for column in columns if column not in remarks]

    def _distinct(self, column: int) -> tuple[list[str], Array]:
        """The column's different texts, and which of them each row has."""
        distinct = self.columns[column].dictionary_encode()
        texts = [composed(unguarded(self._text(cell))) for cell in distinct.dictionary.to_pylist()]
        return texts, as_numpy(distinct.indices, pa.int32())

    def _typed_numbers(self, column: int) -> Array:
        import pyarrow.compute as pc

        cells = pc.replace_substring(self.columns[column], "−".encode(), b"-")
        cells = pc.replace_substring_regex(cells, rb'^[\s"\']+|[\s"]+$|\xc2?\xa0$', b"")
        commas, points, grouped = (matching(cells, each) for each in (",", r"\.", GROUPED))
        separator, mark = self.header.separator, self.decimal_mark
        usual = (mark == "," and separator != ",") or (mark == "" and separator == ";")
        if commas.any() and (points.any() or (not usual and grouped[commas].all())):
            self._require(~commas, column, "needs numbers in which a comma cannot mean thousands")
        if mark == "," and grouped[points].all():
            self._require(~points, column, "needs numbers in which a point cannot mean thousands")
        cells = pc.replace_substring(cells, ",", ".")
        for word, digit in (("true", "1"), ("false", "0")):
            cells = pc.replace_substring_regex(cells, f"(?i)^{word}$", digit)
        self._require(matching(cells, _NUMBER), column, "takes a number")
        return _floats(cells)

    def _text(self, cell: bytes) -> str:
        return trim(cell.decode(self.encoding, "replace"))

    def _require(self, good: Array, column: int, rule: str) -> None:
        if not good.all():
            row = int(good.argmin())
            text = self._text(self.columns[column][row].as_py())
            found = excerpt(text) if text else "an empty cell"
            raise ReadError(
                f"{excerpt(self.header.cells[column])} {rule}, not {found}", int(self.lines[row])
            )


def _floats(cells: Any) -> Array:
    return as_numpy(cells.view(pa.string()), pa.float64())
