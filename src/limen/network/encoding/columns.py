"""The three kinds of column: numbers, yes or no, and categories (one-hot encoded)."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import ClassVar, final

import numpy as np

from limen.network.encoding import words
from limen.network.encoding.raw import RawTable, Texts, Values, as_texts
from limen.support.errors import excerpt
from limen.support.numbers import Array

Reporter = Callable[[str], None]  # takes a note for the user

_UNSEEN, _GAP = -1, -2  # in place of a category's index


@dataclass(frozen=True, kw_only=True)
class Column(ABC):
    """One column of a table, and the inputs that it becomes.

    Attributes
    ----------
    name : str
    position : int
        Its place in the table that was learned from, counted from 0.
    gaps : bool
        Whether it had gaps there.
    flag : bool
        Whether it has one more Boolean input, its last, which is on at a gap.
    """

    kind: ClassVar[str]

    name: str
    position: int
    gaps: bool = False
    flag: bool = False

    @property
    def inputs(self) -> tuple[str, ...]:
        """The names of its inputs."""
        return (*self._value_inputs, f"{self.name} missing") if self.flag else self._value_inputs

    @property
    def _value_inputs(self) -> tuple[str, ...]:
        return (self.name,)

    def encode(self, table: RawTable, place: int, out: Array, report: Reporter) -> None:
        """Write the table's column at `place` into `out`, zeros of shape (inputs, rows)."""
        missing = self._encode(table, place, out, report)
        if self.flag:
            out[-1] = missing
        elif not self.gaps and missing.any():
            report(f"{excerpt(self.name)} has a gap, which {self._at_a_gap}")

    @abstractmethod
    def _encode(self, table: RawTable, place: int, out: Array, report: Reporter) -> Array:
        """Write all but the flag. Gives the rows that are gaps."""

    @property
    @abstractmethod
    def _at_a_gap(self) -> str:
        """What is done with a gap, in words."""


@final
@dataclass(frozen=True, kw_only=True)
class NumberColumn(Column):
    """A column of numbers, which is one real input in the column's own units.

    Attributes
    ----------
    low, high : float
        The least and the greatest value in the data.
    centre, spread : float
        The mean and the standard deviation in the data.
    bits : bool
        Whether only 0 and 1 were seen.
    dates : bool
        Whether the cells are ISO dates, which count as days since 1970.
    """

    kind = "number"

    low: float
    high: float
    centre: float
    spread: float
    bits: bool = False
    dates: bool = False

    @property
    def fill(self) -> float:
        """The value that stands in for a gap."""
        return float(round(self.centre)) if self.bits else self.centre

    def _encode(self, table: RawTable, place: int, out: Array, report: Reporter) -> Array:
        values = numbers_of(table, place, self.dates)
        missing = np.isnan(values)
        out[0] = values
        out[0, missing] = self.fill
        return missing

    @property
    def _at_a_gap(self) -> str:
        return f"is filled with {self.fill:.6g}"


@final
@dataclass(frozen=True, kw_only=True)
class YesNoColumn(Column):
    """A column of yes and no, or of true and false, which is one Boolean input.

    Attributes
    ----------
    fill : bool
        The answer that stands in for a gap: the more common one.
    """

    kind = "yes/no"

    fill: bool = False

    def _encode(self, table: RawTable, place: int, out: Array, report: Reporter) -> Array:
        texts = as_texts(table.columns[place])
        values = _parsed(texts, words.truth_in)
        unseen, missing = np.isinf(values), np.isnan(values)
        _report_unseen(self.name, texts, unseen, report)
        out[0] = (values == 1) | (missing & self.fill)
        return missing

    @property
    def _at_a_gap(self) -> str:
        return f"is read as {'yes' if self.fill else 'no'}"


@final
@dataclass(frozen=True, kw_only=True)
class CategoryColumn(Column):
    """A column of text, which is a Boolean input for each category, such as `island=Dream`.

    At most one of its inputs is on. A category that is not listed turns none on.

    Attributes
    ----------
    categories : tuple of str
    partial : bool
        Whether the data had more categories, which were too rare to get inputs.
    """

    kind = "category"

    categories: tuple[str, ...]
    partial: bool = False

    @property
    def _value_inputs(self) -> tuple[str, ...]:
        return tuple(f"{self.name}={category}" for category in self.categories)

    def _encode(self, table: RawTable, place: int, out: Array, report: Reporter) -> Array:
        known = {words.category_key(text): index for index, text in enumerate(self.categories)}

        def index_of(text: str) -> int:
            return _GAP if words.is_gap(text) else known.get(words.category_key(text), _UNSEEN)

        texts = as_texts(table.columns[place])
        indexes = texts.mapped(index_of, np.int32)
        if not self.partial:
            _report_unseen(self.name, texts, indexes == _UNSEEN, report)
        rows = np.flatnonzero(indexes >= 0)
        out[indexes[rows], rows] = 1
        return indexes == _GAP

    @property
    def _at_a_gap(self) -> str:
        return "turns no input on"


def numbers_of(table: RawTable, place: int, dates: bool = False) -> Array:
    """A column as numbers, with NaN at its gaps. Anything else in it is refused."""
    values: Values = table.columns[place]
    if isinstance(values, Texts):
        values = _parsed(values, words.days_in if dates else _number_or_truth)
    rule = "takes a date such as 2024-12-31" if dates else "takes a number"
    table.require(~np.isinf(values), place, rule)
    return values


def _number_or_truth(text: str) -> float | None:
    return {"false": 0, "true": 1}.get(text.lower(), words.number_in(text))


def _parsed(texts: Texts, parse: Callable[[str], float | None]) -> Array:
    """Each row's value, with infinity where the text has none."""
    return texts.mapped(lambda text: math.inf if (value := parse(text)) is None else value, float)


def _report_unseen(name: str, texts: Texts, unseen: Array, report: Reporter) -> None:
    if unseen.any():
        example = texts.distinct[texts.codes[unseen.argmax()]]
        report(f"{excerpt(name)} has an unseen category, {excerpt(example)}; it turns no input on")
