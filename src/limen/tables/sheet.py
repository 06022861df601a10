"""A whole table in memory, for the readers that need all its rows at once."""

import re
from collections.abc import Mapping, Sequence
from typing import final

import numpy as np

from limen.support.errors import ReadError, excerpt, note
from limen.support.numbers import Array
from limen.tables.blocks import Block
from limen.tables.cells import Line, chosen_columns, require_distinct


@final
class Sheet:
    """`columns` are those with a name, which an index has not."""

    def __init__(self, header: Line, blocks: Sequence[Block]) -> None:
        if not blocks:
            raise ReadError("the table has no rows", header.number)
        self.header, self.columns, self._blocks = header, header.filled, blocks
        self.lines = np.concatenate([block.lines for block in blocks])
        require_distinct(header, self.columns)

    def names(self, columns: Sequence[int]) -> list[str]:
        return [self.header.cells[column] for column in columns]

    def column(self, name: str) -> int:
        return chosen_columns(self.header, [name])[0]

    def parted(self, outputs: str | Sequence[str] | None) -> tuple[list[int], list[int]]:
        """Input and output columns. Once the outputs are named, remarks can be left out."""
        chosen = chosen_columns(self.header, outputs)
        if not chosen:
            return self.columns[:-1], self.columns[-1:]
        return self.without_remarks(sorted(set(self.columns) - set(chosen))), chosen

    def without_remarks(self, columns: Sequence[int]) -> list[int]:
        return self._blocks[0].without_remarks(columns)

    def codes(self, column: int, words: Mapping[str, int], expected: str) -> Array:
        return np.concatenate([block.codes(column, words, expected) for block in self._blocks])

    def numbers(self, column: int) -> Array:
        return np.concatenate([block.numbers(column) for block in self._blocks])

    def matrix(self, columns: Sequence[int]) -> Array:
        return np.column_stack([self.numbers(column) for column in columns])

    def texts(self, column: int) -> Array:
        return np.concatenate([block.texts(column) for block in self._blocks])

    def labels(self, column: int) -> Array:
        """Text, or integers if that is what they all are."""
        texts = self.texts(column)
        distinct, places, counts = np.unique(texts, return_inverse=True, return_counts=True)
        usual: dict[str, str] = {}
        for index in np.argsort(-counts, kind="stable").tolist():
            text = str(distinct[index])
            # A word in another case is the same word; a letter may not be.
            distinct[index] = usual.setdefault(text.casefold() if len(text) > 2 else text, text)
            if distinct[index] != text:
                note(f"the label {excerpt(text)} is read as {excerpt(distinct[index])}")
        whole = [
            re.fullmatch(r"(0|[-+]?[1-9]\d{0,17})([.,]0+)?", text) for text in distinct.tolist()
        ]
        numbers = [int(found[1]) for found in whole if found]
        return np.array(numbers)[places] if len(numbers) == len(distinct) else distinct[places]
