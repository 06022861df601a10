"""A whole table in memory, for the readers that need all its rows at once."""

import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import final

import numpy as np

from limen.network.encoding import Encoding
from limen.network.encoding.words import is_gap, spelling_key
from limen.support.errors import ReadError, counted, excerpt, note
from limen.support.numbers import Array
from limen.tables.blocks import Block
from limen.tables.cells import Line, chosen_columns, require_distinct
from limen.tables.decimals import GROUPED

_WHOLE = re.compile(r"[-+]?(0|[1-9]\d*)([.,]\d+([eE][-+]\d\d?)?)?", re.ASCII)


@final
class Sheet:
    """All the rows of a table.

    Attributes
    ----------
    header : Line
    columns : list of int
        The columns that have a name, which an index has not.
    lines : array of int
        Each row's number. An empty line is skipped, and leaves a step in these.
    """

    def __init__(self, header: Line, blocks: Sequence[Block]) -> None:
        if not blocks:
            raise ReadError("the table has no rows", header.number)
        self.header, self.columns, self._blocks = header, header.filled, blocks
        self.lines = np.concatenate([block.lines for block in blocks])
        require_distinct(header, self.columns)

    def names(self, columns: Sequence[int]) -> list[str]:
        """The names of these columns."""
        return [self.header.cells[column] for column in columns]

    def column(self, name: str) -> int:
        """The place of the column with this name."""
        return chosen_columns(self.header, [name])[0]

    def parted(self, outputs: str | Sequence[str] | None) -> tuple[list[int], list[int]]:
        """Input and output columns. Once the outputs are named, remarks can be left out."""
        chosen = chosen_columns(self.header, outputs)
        if not chosen:
            return self.columns[:-1], self.columns[-1:]
        return self.without_remarks(sorted(set(self.columns) - set(chosen))), chosen

    def without_remarks(self, columns: Sequence[int]) -> list[int]:
        """These columns but for those of remarks, which are named in a note."""
        return self._blocks[0].without_remarks(columns)

    def codes(self, column: int, words: Mapping[str, int], expected: str) -> Array:
        """A column as uint8, each cell being one of these words in any case."""
        return np.concatenate([block.codes(column, words, expected) for block in self._blocks])

    def numbers(self, column: int) -> Array:
        """A column of finite numbers."""
        return np.concatenate([block.numbers(column) for block in self._blocks])

    def matrix(self, columns: Sequence[int]) -> Array:
        """Finite numbers of shape (rows, columns)."""
        return np.column_stack([self.numbers(column) for column in columns])

    def encoded(self, encoding: Encoding, columns: Sequence[int]) -> Array:
        """The inputs that an encoding makes of these columns."""
        return np.vstack([encoding.encode(x.for_encoding(encoding, columns)) for x in self._blocks])

    def texts(self, column: int) -> Array:
        """A column as an array of str, none of them empty."""
        return np.concatenate([block.texts(column) for block in self._blocks])

    def long_texts(self, column: int) -> list[str]:
        """A column as texts of any length, which may be empty."""
        parts = (block.distinct(column) for block in self._blocks)
        return [part.distinct[code] for part in parts for code in part.codes.tolist()]

    def labelled(self, column: int) -> Sheet:
        """The rows that have a label in this column. Others are left out, and counted in a note."""
        present = [~block.distinct(column).mapped(is_gap, bool) for block in self._blocks]
        if absent := sum(int((~rows).sum()) for rows in present):
            name = excerpt(self.header.cells[column])
            note(f"left out, for having no {name}: {counted(absent, 'row')}")
        pairs = zip(self._blocks, present)
        return Sheet(self.header, [block.take(rows) for block, rows in pairs if rows.any()])

    def labels(self, column: int) -> Array:
        """A column as text, or as integers if that is what they all are."""
        texts, places = np.unique(self.texts(column), return_inverse=True)
        counts = dict(zip(texts.tolist(), np.bincount(places).tolist()))
        keeps_text = self._blocks[0].literal and column in self._blocks[0].categorical
        return np.array(labels_for(counts, keeps_text))[places]


def labels_for(counts: Mapping[str, int], keeps_text: bool = False) -> list[str] | list[int]:
    """The label that each text stands for, given how often each occurs."""
    usual: dict[str, str] = {}
    for text in sorted(counts, key=lambda text: -counts[text]):
        if usual.setdefault(spelling_key(text), text) != text:
            note(f"the label {excerpt(text)} is read as {excerpt(usual[spelling_key(text)])}")
    numbers = [number for text in counts if (number := _whole_number(text)) is not None]
    # 1.000 beside 1 may be a thousand.
    collide = len(set(numbers)) < len(numbers) and any(re.match(GROUPED, x) for x in counts)
    if len(numbers) == len(counts) and not (keeps_text or collide):
        return numbers
    return [usual[spelling_key(text)] for text in counts]


def _whole_number(text: str) -> int | None:
    """From 1, +1, 1.0, 1,0 or NumPy's 1.000e+00, but not from 01 or 1,000."""
    text = text.replace("−", "-")
    if not _WHOLE.fullmatch(text) or ("," in text and re.match(GROUPED, text)):
        return None
    number = Decimal(text.replace(",", "."))
    return int(number) if abs(number) < 2**63 and number == int(number) else None
