"""The rows that a network's table could hold, as a box of inputs to a query."""

from collections.abc import Sequence
from typing import Any, final

import numpy as np

from limen.network.encoding import CategoryColumn, Column, NumberColumn, YesNoColumn
from limen.network.network import Network
from limen.properties.domains import query_over
from limen.support.numbers import Array, exact
from limen.syntax.linear import Linear, total
from limen.verify.bounding.output_bounds import OutputBounds
from limen.verify.bounding.query import constant, signal
from limen.verify.bounding.relaxations import IDENTITY

_PROBED_CELLS = 1 << 22  # rows times signals that are run at once to rank the columns


@final
class ColumnSpace:
    """One row, any of whose columns may be set free. Without an encoding, an input is a column.

    Some of a table's inputs follow from others: a category's last input is on when no other is,
    and at a gap a column holds its fill. The network reads those from units made here.
    """

    def __init__(self, net: Network, row: Array, box: Array, boolean: Array) -> None:
        encoding = net.meaning.encoding
        self._net, self._row = net, row.copy()
        self.names = net.inputs if encoding is None else encoding.names
        self._spans = encoding.spans if encoding else [range(k, k + 1) for k in range(len(row))]
        self._columns: Sequence[Column | None] = encoding.columns if encoding else [None] * len(row)
        self._box = np.array([np.minimum(box[0], row), np.maximum(box[1], row)])
        self.query = query_over(net, boolean & np.isin(row, (0, 1)))

        read = list(self.query.inputs)
        for column, span in zip(self._columns, self._spans):
            if isinstance(column, CategoryColumn):
                is_full = (column.flag or not column.gaps) and row[span].any()
                if is_full and self._box[1, span[-1]]:
                    read[span[-1]] = self._none_of(span[:-1])
                    self._row[span[-1]] = self._box[:, span[-1]] = 0
            elif isinstance(column, NumberColumn | YesNoColumn) and column.flag:
                read[span.start] = self._filled(span.start, span[-1], float(column.fill))
        self.outputs = self.query.network(net, read)
        self._derived = {place: own for place, own in enumerate(read) if own != place}

    def box_with_free(self, columns: Sequence[int]) -> Array:
        """(2, inputs): the row, but for these columns."""
        free = np.zeros(len(self._row), bool)
        free[[place for column in columns for place in self._spans[column]]] = True
        return np.where(free, self._box, self._row)

    def inputs_at(self, point: Array) -> Array:
        """What the network reads, at a point of the box."""
        inputs = point.copy()
        for column, span in zip(self._columns, self._spans):
            if isinstance(column, CategoryColumn) and span[-1] in self._derived:
                inputs[span[-1]] = not point[span[:-1]].any()
            elif isinstance(column, NumberColumn | YesNoColumn) and column.flag and point[span[-1]]:
                inputs[span.start] = column.fill
        return inputs

    def cells(self, inputs: Array) -> dict[str, Any]:
        """The raw row that gives these inputs. A gap or an unseen category is None."""
        cells: dict[str, Any] = {}
        for name, column, span in zip(self.names, self._columns, self._spans):
            value = inputs[span.start].item()
            if isinstance(column, CategoryColumn):
                cells[name] = next(
                    (c for c, on in zip(column.categories, inputs[span]) if on), None
                )
            elif column is not None and column.flag and inputs[span[-1]]:
                cells[name] = None
            elif isinstance(column, YesNoColumn):
                cells[name] = bool(value)
            else:
                cells[name] = value if self._net.real_inputs[span.start] else int(value)
        return cells

    def influences(self) -> Array:
        """For each column, how far the outputs' sums move when it alone goes to an end."""
        outputs = OutputBounds(self.query, [*map(self.query.score, self.outputs)])
        row, usual = self._row, outputs.at(self._row[None])
        moves, step = np.zeros(len(row)), max(1, _PROBED_CELLS // len(self.query.neurons))
        for ends in np.where(np.isfinite(self._box), self._box, row + np.sign(self._box)):
            for start in range(0, len(row), step):
                places = np.arange(start, min(start + step, len(row)))
                probes = np.where(places[:, None] == np.arange(len(row)), ends, row)
                moves[places] += abs(outputs.at(probes) - usual).sum(axis=1)
        return np.array([moves[span].max() for span in self._spans])

    def _none_of(self, bits: Sequence[int]) -> int:
        """Of which at most one is on."""
        made = self.query.unit(IDENTITY, Linear(dict.fromkeys(bits, -1), 1))
        self.query.boolean[made] = True
        return made

    def _filled(self, place: int, flag: int, fill: float) -> int:
        """An input's value, or the fill where its flag is on."""
        query, excess = self.query, signal(place).minus(constant(exact(fill)))
        shut = signal(flag).times(exact(2 * abs(self._box[:, place] - fill).max()))
        above, below = (query.larger(excess.times(s).minus(shut), constant(0)) for s in (1, -1))
        return query.unit(IDENTITY, total([constant(exact(fill)), above.minus(below)]))
