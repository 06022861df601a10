"""The record that a learned network keeps of its table's columns."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, final

import numpy as np

from limen.network.encoding.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    Reporter,
    YesNoColumn,
    numbers_of,
)
from limen.network.encoding.raw import RawTable, column_keys
from limen.support.errors import InputError, counted, listed, note
from limen.support.numbers import Array

LARGE_CELLS = 1 << 22  # of a table that is kept in float32, to halve its memory
FLOAT32_SPREADS = 1e4  # a value this many spreads from 0 keeps three digits of its deviation

_KINDS = {kind.kind: kind for kind in (NumberColumn, YesNoColumn, CategoryColumn)}
_BLOCK_CELLS = 1 << 20  # encoded at once, so that a block stays in the cache
_FEWEST_BLOCK_ROWS = 4096


@final
@dataclass(frozen=True)
class Encoding:
    """How the raw columns of a table become a network's inputs, in order.

    Attributes
    ----------
    columns : tuple of Column
        The columns that the network reads.
    width : int
        How many columns the table had, with its target and those that were left out.
    target : int, optional
        The target's position in that table.
    target_name : str
    picture : tuple of int, optional
        The height, the width and the number of channels, if the columns are a picture's pixels.

    Examples
    --------
    >>> from limen.network.encoding import fit_encoding
    >>> encoding = fit_encoding({"sky": ["clear", "rain"], "windy": ["no", "yes"], "c": [9, 4]})
    >>> encoding.inputs
    ('sky=clear', 'sky=rain', 'windy', 'c')
    >>> encoding.encode({"c": 7, "sky": "Rain", "windy": "no"}).tolist()
    [[0.0, 1.0, 0.0, 7.0]]
    """

    columns: tuple[Column, ...]
    width: int
    target: int | None = None
    target_name: str = ""
    picture: tuple[int, int, int] | None = None

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The columns' names."""
        return tuple(column.name for column in self.columns)

    @cached_property
    def inputs(self) -> tuple[str, ...]:
        """The inputs' names. One that would be taken twice gets a prime."""
        taken: dict[str, None] = {}
        for name in (name for column in self.columns for name in column.inputs):
            while name in taken:
                name += "'"
            taken[name] = None
        return tuple(taken)

    @cached_property
    def real_inputs(self) -> tuple[bool, ...]:
        """For each input, whether it is real. The others are Boolean."""
        return tuple(
            isinstance(column, NumberColumn) and index == span.start
            for column, span in zip(self.columns, self.spans)
            for index in span
        )

    @cached_property
    def spans(self) -> tuple[range, ...]:
        """For each column, the indexes of its inputs."""
        spans, start = [], 0
        for column in self.columns:
            spans.append(range(start, start + len(column.inputs)))
            start = spans[-1].stop
        return tuple(spans)

    @cached_property
    def only_bits(self) -> bool:
        """Whether every input was only ever 0 or 1, so that the network has a truth table."""
        return all(column.bits for column in self.columns if isinstance(column, NumberColumn))

    @cached_property
    def has_gaps(self) -> bool:
        """Whether the table that was learned from had any."""
        return any(column.gaps for column in self.columns)

    def precision(self, rows: int) -> Any:
        """The type to learn so many rows in: float32 for a large table whose digits survive it."""
        numbers = (column for column in self.columns if isinstance(column, NumberColumn))
        fits = all(abs(each.centre) <= FLOAT32_SPREADS * (each.spread or 1) for each in numbers)
        return np.float32 if fits and rows * len(self.inputs) >= LARGE_CELLS else np.float64

    def encode(self, data: Any, dtype: Any = np.float64, report: Reporter = note) -> Array:
        """Turn raw rows into inputs.

        Parameters
        ----------
        data : data frame, mapping, RawTable or rows
            Columns go by name. Rows without names are laid out as `positions` describes.
        dtype : NumPy type
            Of the result.
        report : callable
            Takes each note, such as that of an unseen category. By default it warns.

        Returns
        -------
        array of shape (rows, inputs)

        Raises
        ------
        InputError
            If a column is absent, or a column of numbers holds something else.
        """
        table = self.select(data)
        encoded = np.empty((len(table), len(self.inputs)), dtype)
        step = max(_FEWEST_BLOCK_ROWS, _BLOCK_CELLS // max(1, len(self.inputs)))
        if table.lines is None and len(table) > step:
            self._check_numbers(table)  # so that an error counts rows from the table's first
        notes: dict[str, str] = {}  # one for each column
        for start in range(0, len(table), step):
            part = table.take(slice(start, start + step))
            block = np.zeros((len(self.inputs), len(part)), dtype)
            for place, (column, span) in enumerate(zip(self.columns, self.spans)):
                found: list[str] = []
                column.encode(part, place, block[span.start : span.stop], found.append)
                if found:
                    notes.setdefault(column.name, found[0])
            encoded[start : start + step] = block.T
        for text in notes.values():
            report(text)
        return encoded

    def _check_numbers(self, table: RawTable) -> None:
        for place, column in enumerate(self.columns):
            if isinstance(column, NumberColumn):
                numbers_of(table, place, column.dates)

    def select(self, data: Any) -> RawTable:
        """The columns that are read, in order, from whatever `encode` takes."""
        keys = list(data.names) if isinstance(data, RawTable) else column_keys(data)
        if keys is None or keys == list(range(len(keys))):
            table = RawTable.of(data)
            return replace(table.select(self.positions(len(table.names))), names=self.names)
        places = {str(key): place for place, key in enumerate(keys)}
        if absent := [name for name in self.names if name not in places]:
            raise InputError(f"no value is given for {listed(absent)}")
        chosen = [places[name] for name in self.names]
        if isinstance(data, RawTable):
            return data.select(chosen)
        counts = Counter(keys)
        if twice := [keys[place] for place in chosen if counts[keys[place]] > 1]:
            raise InputError(f"two columns are named {listed(twice)}")
        return RawTable.from_columns(self.names, [data[keys[place]] for place in chosen])

    def positions(self, width: int) -> list[int]:
        """Where the columns stand in rows of this width that have no header.

        Such rows are laid out as the table that was learned from, with its target or without,
        or else they hold just the columns that are read.
        """
        positions = [column.position for column in self.columns]
        if width == self.width:
            return positions
        if width == self.width - 1 and self.target is not None:
            return [position - (position > self.target) for position in positions]
        if width == len(positions):
            return list(range(width))
        whole = "" if self.width == len(positions) else f", or all {self.width} of the table"
        raise InputError(
            f"without a header that names them, rows need {counted(len(positions), 'value')} "
            f"({listed(self.names)}){whole}, not {width}"
        )

    def renamed(self, names: Sequence[str]) -> Encoding:
        """The same, with these names for the columns."""
        columns = (replace(column, name=name) for column, name in zip(self.columns, names))
        return replace(self, columns=tuple(columns))

    def to_json(self) -> dict[str, Any]:
        """As plain lists, numbers and text, without the fields that have their defaults."""
        columns = [{"kind": column.kind} | _stated(column) for column in self.columns]
        return _stated(self) | {"columns": columns}

    @classmethod
    def from_json(cls, given: Any) -> Encoding:
        """The inverse of `to_json`. Raises TypeError or ValueError for anything else."""
        if isinstance(given, Encoding):
            return given
        encoding = cls(**given)
        encoding = replace(encoding, columns=tuple(map(_column_from_json, encoding.columns)))
        positions = [column.position for column in encoding.columns]
        positions += [] if encoding.target is None else [encoding.target]
        if (
            any(type(number) is not int for number in (*positions, encoding.width))
            or not all(0 <= position < encoding.width for position in positions)
            or not isinstance(encoding.target_name, str)
            or len(set(encoding.names)) < len(encoding.names)
        ):
            raise ValueError
        if encoding.picture is None:
            return encoding
        height, width, channels = (_typed(size, int) for size in encoding.picture)
        pixels = height * width * channels
        if height < 1 or channels not in (1, 3) or pixels != len(encoding.inputs):
            raise ValueError
        return replace(encoding, picture=(height, width, channels))


def _stated(record: Any) -> dict[str, Any]:
    values = ((field, getattr(record, field.name)) for field in fields(record))
    return {field.name: value for field, value in values if value != field.default}


def _column_from_json(given: Any) -> Column:
    if not isinstance(given, Mapping) or given.get("kind") not in _KINDS:
        raise TypeError
    kind = _KINDS[given["kind"]]
    types = {field.name: field.type for field in fields(kind)}
    values = {name: value for name, value in given.items() if name != "kind"}
    return kind(**{name: _typed(value, types.get(name)) for name, value in values.items()})


def _typed(value: Any, expected: Any) -> Any:
    if expected is float and type(value) in (int, float) and math.isfinite(value):
        return float(value)
    if expected == tuple[str, ...] and isinstance(value, list | tuple):
        return tuple(_typed(text, str) for text in value)
    if expected is float or type(value) is not expected:
        raise TypeError
    return value
