"""What `trace` and `truth_table` give back."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.support.errors import NetworkError, excerpt
from limen.support.notebook import html_table
from limen.support.numbers import Array


def aligned(rows: Iterable[Sequence[object]]) -> str:
    """Rows of cells as text in columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in cells)


@final
@dataclass(frozen=True, eq=False)
class Trace:
    """Every unit's sum (bias included) and value: shape (units,), or (rows, units)."""

    units: tuple[str, ...]
    sums: Array
    values: Array

    def __getitem__(self, unit: str) -> tuple[Any, Any]:
        """One unit's sum and value."""
        if unit not in self.units:
            raise NetworkError(f"this network has no unit {excerpt(unit)}")
        index = self.units.index(unit)
        return self.sums[..., index][()], self.values[..., index][()]

    def __str__(self) -> str:
        def shown(numbers: Array) -> str:
            return " ".join(f"{number:g}" for number in np.ravel(numbers))

        rows = zip(self.units, map(shown, self.sums.T), map(shown, self.values.T))
        return aligned([("unit", "sum", "value"), *rows])

    def _repr_html_(self) -> str:
        """Jupyter shows a line for each unit; of several rows, for each row's units in turn."""
        sums, values = np.atleast_2d(self.sums, self.values)
        lines = (
            (row, unit, f"{total:g}", f"{value:g}")
            for row, numbers in enumerate(zip(sums, values))
            for unit, total, value in zip(self.units, *numbers)
        )
        first = 0 if self.sums.ndim > 1 else 1
        return html_table(("row", "unit", "sum", "value")[first:], (line[first:] for line in lines))


@final
@dataclass(frozen=True, eq=False)
class TruthTable:
    """X (rows, inputs) and Y (rows, outputs). As an array or a sequence, the two side by side."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    X: Array
    Y: Array

    def __len__(self) -> int:
        return len(self.X)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.asarray(np.hstack([self.X, self.Y]), dtype)

    def __iter__(self) -> Iterator[Array]:
        return iter(np.asarray(self))

    def __str__(self) -> str:
        return aligned([[*self.inputs, "|", *self.outputs], *self._cells()])

    def _repr_html_(self) -> str:
        return html_table([*self.inputs, "|", *self.outputs], self._cells())

    def _cells(self) -> Iterator[list[str]]:
        for x, y in zip(self.X, self.Y):
            yield [*(f"{v:g}" for v in x), "|", *(f"{v:g}" for v in y)]
