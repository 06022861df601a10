"""A table before it is encoded: named columns of numbers or of text, with gaps."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NoReturn, final

import numpy as np

from limen.support.errors import InputError, excerpt
from limen.support.numbers import Array


@final
@dataclass(frozen=True, eq=False)
class Texts:
    """A column of text, which keeps each different text once.

    Attributes
    ----------
    distinct : sequence of str
        The texts. Some may occur in no row.
    codes : array of int
        For each row, its place in `distinct`.
    categorical : bool
        Whether the source says that these are categories, even if they look like numbers.
    """

    distinct: Sequence[str]
    codes: Array
    categorical: bool = False

    @classmethod
    def of(cls, values: Iterable[Any]) -> Texts:
        """From any values, each as it prints. None is an empty cell."""
        places: dict[str, int] = {}
        codes = [places.setdefault(_as_text(value), len(places)) for value in values]
        return cls(list(places), np.array(codes, np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: Any) -> Texts:
        return replace(self, codes=self.codes[rows])

    def counts(self) -> dict[str, int]:
        """How many rows hold each text that occurs."""
        counts: dict[str, int] = {}
        for text, count in zip(self.distinct, np.bincount(self.codes).tolist()):
            if count:
                counts[text] = counts.get(text, 0) + count
        return counts

    def mapped(self, function: Callable[[str], Any], dtype: Any) -> Array:
        """The function's value for each row. It is called once for each text that occurs."""
        used = np.flatnonzero(np.bincount(self.codes))
        values = np.zeros(len(self.distinct), dtype)
        values[used] = [function(self.distinct[code]) for code in used.tolist()]
        return values[self.codes]


Values = Array | Texts  # in an array of numbers, NaN is a gap


@final
@dataclass(frozen=True, eq=False)
class RawTable:
    """Named columns of one length.

    Attributes
    ----------
    names : sequence of str
    columns : sequence of array or Texts
    lines : array of int, optional
        Each row's line in the file that it came from, for messages.
    """

    names: Sequence[str]
    columns: Sequence[Values]
    lines: Array | None = None

    @classmethod
    def of(cls, data: Any) -> RawTable:
        """From a data frame, a mapping of columns, or rows. Unnamed columns are x0, x1, ...

        >>> table = RawTable.of({"sky": ["clear", "rain"], "wind": [3, None]})
        >>> table.row(1)
        ['rain', '']
        """
        if isinstance(data, RawTable):
            return data
        if (keys := column_keys(data)) is not None:
            names = [str(key) for key in keys]
            if len(set(names)) < len(names):
                twice = next(name for name in names if names.count(name) > 1)
                raise InputError(f"two columns are named {excerpt(twice)}")
            if keys == list(range(len(keys))):
                names = [f"x{key}" for key in keys]
            return cls.from_columns(names, [data[key] for key in keys])
        rows = data if isinstance(data, np.ndarray) else np.array(data, object)
        if rows.ndim != 2:
            raise InputError(f"expected rows of one length, not shape {rows.shape}")
        return cls.from_columns([f"x{place}" for place in range(rows.shape[1])], list(rows.T))

    @classmethod
    def from_columns(cls, names: Sequence[str], given: Sequence[Any]) -> RawTable:
        """From a column for each name. A single value stands for a column of that value."""
        columns = [as_values(column) for column in given]
        lengths = {len(column) for column in columns}
        if len(lengths - {1}) > 1:
            raise InputError("the columns differ in length")
        first_row = np.zeros(max(lengths - {1}, default=1), int)
        return cls(names, [each[first_row] if len(each) == 1 else each for each in columns])

    def __len__(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    def take(self, rows: Any) -> RawTable:
        """These rows, chosen by a slice, a mask or their indexes."""
        lines = None if self.lines is None else self.lines[rows]
        return RawTable(self.names, [column[rows] for column in self.columns], lines)

    def select(self, places: Sequence[int]) -> RawTable:
        """The columns at these places."""
        names = [self.names[place] for place in places]
        return RawTable(names, [self.columns[place] for place in places], self.lines)

    def row(self, index: int) -> list[str]:
        """One row, as text."""
        return [cell_text(column, index) for column in self.columns]

    def require(self, good: Array, place: int, rule: str) -> None:
        """Refuse the first row of a column that is not good, as in "'age' takes a number"."""
        if not good.all():
            self._refuse(int(good.argmin()), place, rule)

    def _refuse(self, row: int, place: int, rule: str) -> NoReturn:
        found = excerpt(cell_text(self.columns[place], row))
        message = f"{excerpt(self.names[place])} {rule}, not {found}"
        if self.lines is not None:
            raise InputError(message, int(self.lines[row]))
        raise InputError(f"row {row}: {message}" if len(self) > 1 else message)


def column_keys(data: Any) -> list[Any] | None:
    """What the columns of a mapping or of any kind of data frame are called; else None."""
    if hasattr(data, "keys") and not hasattr(data, "nnz"):
        return list(data.keys())
    if hasattr(data, "columns"):
        return list(getattr(data, "column_names", None) or data.columns)
    return None


def as_values(column: Any) -> Values:
    """One column of NumPy, pandas, Arrow or plain Python. Numbers are not copied."""
    if isinstance(column, Texts):
        return column
    kind = getattr(column, "dtype", None)
    if hasattr(column, "factorize") and getattr(kind, "kind", "") not in tuple("biuf"):
        codes, distinct = column.factorize()  # pandas, with -1 for a gap
        codes = np.where(codes < 0, len(distinct), codes).astype(np.int32)
        return Texts([*map(_as_text, distinct), ""], codes, str(kind) == "category")
    if isinstance(column, np.ma.MaskedArray):
        column = np.ma.filled(column.astype(object), np.nan)
    values = np.atleast_1d(np.asarray(column))
    if values.ndim != 1:
        raise InputError(f"a column holds one value a row, not shape {values.shape}")
    if values.dtype.kind in "biuf":
        return values
    if values.dtype.kind == "c":
        raise InputError("the inputs must be real numbers, not complex ones")
    return Texts.of(values if values.dtype.kind == "M" else values.tolist())


def as_texts(values: Values) -> Texts:
    """The column as text, whatever it holds."""
    if isinstance(values, Texts):
        return values
    distinct, codes = np.unique(values, return_inverse=True)
    return Texts([_number_text(value) for value in distinct], codes)


def cell_text(values: Values, row: int) -> str:
    """One cell, as text."""
    if isinstance(values, Texts):
        return values.distinct[values.codes[row]]
    return _number_text(values[row])


def _number_text(value: Any) -> str:
    return "" if value != value else str(value).removesuffix(".0")


def _as_text(value: Any) -> str:
    if isinstance(value, bytes):
        value = value.decode(errors="replace")
    return "" if value is None else str(value).strip()
