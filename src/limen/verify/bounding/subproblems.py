"""The nodes of a branch-and-bound tree, many at once, with a row for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.layers import LayerGraph


@final
@dataclass(frozen=True, eq=False)
class Subproblems:
    """Each holds the inputs for which every input and every unit's sum is within its bounds.

    The arrays are (subproblems, signals), and are changed in place as more becomes known.
    """

    low: Array
    high: Array
    side: Array  # 1 where `low` is imposed, by a split or a condition; -1 where `high` is
    duals: Array  # an imposed bound's multiplier, or else the share of its reach that a slope takes
    stalls: Array  # (subproblems,): splits of the box since one last settled a unit
    unsettled: Array  # (subproblems,): how many units had a gap at the last count

    @staticmethod
    def of_boxes(graph: LayerGraph, low: Array, high: Array) -> Subproblems:
        """Boxes of shape (boxes, inputs), with nothing yet known of the units."""
        shape = len(low), graph.n_signals
        made = Subproblems(
            np.full(shape, -np.inf),
            np.full(shape, np.inf),
            np.zeros(shape, np.int8),
            np.zeros(shape, np.float32),
            np.zeros(len(low), int),
            np.full(len(low), graph.n_signals),
        )
        made.low[:, graph.inputs], made.high[:, graph.inputs] = low, high
        return made

    @staticmethod
    def joined(parts: Sequence[Subproblems]) -> Subproblems:
        if len(parts) == 1:
            return parts[0]
        return Subproblems(*map(np.concatenate, zip(*(vars(part).values() for part in parts))))

    def __len__(self) -> int:
        return len(self.low)

    def __getitem__(self, rows: Any) -> Subproblems:
        return Subproblems(*(array[rows] for array in vars(self).values()))

    def __setitem__(self, rows: Any, others: Subproblems) -> None:
        for own, other in zip(vars(self).values(), vars(others).values()):
            own[rows] = other

    @property
    def empty(self) -> Array:
        """Which have bounds that cross, and so hold no input."""
        return (self.low > self.high).any(axis=1)

    def only(self, signals: Array) -> Subproblems:
        """A copy with just these columns."""
        low, high, side, duals = (
            np.ascontiguousarray(array[:, signals])
            for array in (self.low, self.high, self.side, self.duals)
        )
        return Subproblems(low, high, side, duals, self.stalls.copy(), self.unsettled.copy())

    def split(self, signals: Array, below: Array, above: Array, imposed: bool) -> Subproblems:
        """Two children for each, side by side: with its signal up to `below`, and from `above`."""
        children = self[np.repeat(np.arange(len(self)), 2)]
        lower = 2 * np.arange(len(self))
        children.high[lower, signals], children.low[lower + 1, signals] = below, above
        if imposed:
            children.side[lower, signals], children.side[lower + 1, signals] = -1, 1
            children.duals[lower, signals] = children.duals[lower + 1, signals] = 0
        return children
