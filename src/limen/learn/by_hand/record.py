"""The numbers of one step of descent, as records and as tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple, final

import numpy as np

from limen.network.network import Network
from limen.network.reports import aligned
from limen.support.names import quoted
from limen.support.notebook import html_table
from limen.support.numbers import Array

_MOST_ROWS = 200  # that a table shows
_DECIMALS = 9
_LOSSES = {"squared": "half the squared error", "cross-entropy": "cross-entropy"}

Cells = list[Sequence[str]]  # the first row is the heading


class UnitStep(NamedTuple):
    """One unit on the row. `delta` is the loss's derivative by its sum, which includes the bias."""

    unit: str
    sum: float
    value: float
    delta: float


class WeightStep(NamedTuple):
    """One weight, or with no source the unit's bias. `gradient` is the loss's derivative by it."""

    unit: str
    source: str | None
    old: float
    gradient: float
    new: float


@final
@dataclass(frozen=True, eq=False, repr=False)
class Step:
    """One step of gradient descent, as `step` gives it. It prints as a table, in Jupyter too.

    Attributes
    ----------
    before, network : Network
        Before the step, and after it.
    loss, new_loss : float
        On this row, before the step and after it.
    units : tuple of UnitStep
    weights : tuple of WeightStep
        Each unit's weights, and then its bias.
    x, target : arrays
        A value for each input, and for each output.
    sums, values, deltas : arrays of shape (units,)
    """

    before: Network
    network: Network
    rate: float
    loss_name: str
    loss: float
    new_loss: float
    x: Array
    target: Array
    sums: Array
    values: Array
    deltas: Array
    terms: tuple[tuple[Array, Array, Array], ...]  # each unit's sources, old and new weights

    @cached_property
    def units(self) -> tuple[UnitStep, ...]:
        """Each unit's sum, value and delta."""
        numbers = self.sums.tolist(), self.values.tolist(), self.deltas.tolist()
        return tuple(map(UnitStep, self.before.units, *numbers))

    @cached_property
    def weights(self) -> tuple[WeightStep, ...]:
        """Each unit's weights and then its bias, before the step and after it."""
        return tuple(self._each_weight())

    def _each_weight(self) -> Iterator[WeightStep]:
        names, values = self.before.signals, np.concatenate([self.x, self.values])
        biases = zip(self.before.bias.tolist(), self.network.bias.tolist())
        for unit, (sources, old, new), (old_bias, new_bias) in zip(self.units, self.terms, biases):
            gradients = unit.delta * values[sources]
            for source, *numbers in zip(sources, old.tolist(), gradients.tolist(), new.tolist()):
                yield WeightStep(unit.unit, names[source], *numbers)
            yield WeightStep(unit.unit, None, old_bias, unit.delta, new_bias)

    def _tables(self) -> list[Cells]:
        units = [(quoted(unit), *map(_shown, rest)) for unit, *rest in self.units[:_MOST_ROWS]]
        weights = [
            (quoted(unit), "(bias)" if source is None else quoted(source), *map(_shown, rest))
            for unit, source, *rest in islice(self._each_weight(), _MOST_ROWS)
        ]
        n_weights = sum(len(sources) + 1 for sources, _, _ in self.terms)
        return [
            _cut([("unit", "sum", "value", "delta"), *units], len(self.units)),
            _cut([("unit", "from", "weight", "gradient", "new weight"), *weights], n_weights),
        ]

    def _summary(self) -> str:
        return (
            f"loss ({_LOSSES[self.loss_name]}): {_shown(self.loss).strip()}; "
            f"after a step at rate {self.rate:g}: {_shown(self.new_loss).strip()}"
        )

    def __repr__(self) -> str:
        return "\n\n".join([*map(aligned, self._tables()), self._summary()])

    def _repr_html_(self) -> str:
        units, weights = self._tables()
        return html_table(units[0], units[1:], self._summary()) + html_table(
            weights[0], weights[1:]
        )


def _shown(number: float) -> str:
    """With room for a sign, so that the points of a column line up."""
    is_plain = number == 0 or 1e-5 <= abs(number) < 1e9
    return f"{number + 0.0: .{_DECIMALS}f}" if is_plain else f"{number: .{_DECIMALS - 1}e}"


def _cut(cells: Cells, count: int) -> Cells:
    if count <= _MOST_ROWS:
        return cells
    return [*cells, (f"and {count - _MOST_ROWS:,} more", *[""] * (len(cells[0]) - 1))]
