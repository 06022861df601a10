"""Path balancing: which signals are copied through which layers, so that no connection skips."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from limen.support.numbers import Array


class PathBalancing(NamedTuple):
    """For each signal, its own layer and the last layer that holds a copy of it.

    >>> plan = PathBalancing.of(np.array([0, 0, 1, 2]), [0, 1, 0, 2], [2, 2, 3, 3], [3], 2)
    >>> list(plan.layers())
    [(1, [2], [0]), (2, [3], [])]
    """

    levels: Array
    ends: Array

    @classmethod
    def of(
        cls,
        levels: Array,
        sources: Sequence[int] | Array,
        targets: Sequence[int] | Array,
        outputs: Sequence[int],
        depth: int,
    ) -> PathBalancing:
        """Each connection runs from a source to a target. The outputs go to layer `depth`."""
        ends = levels.copy()
        np.maximum.at(ends, np.asarray(sources, int), levels[np.asarray(targets, int)] - 1)
        ends[list(outputs)] = depth
        return cls(levels, ends)

    def widths(self, sizes: Array | None = None) -> Array:
        """The signals in each layer, the inputs first. One copy of a signal takes `sizes` units."""
        count = self.ends.max() + 2
        begun = np.bincount(self.levels + 1, sizes, count)
        ended = np.bincount(self.ends + 1, sizes, count)
        own = np.bincount(self.levels, minlength=count)
        return (own + (begun - ended).cumsum())[:-1].astype(np.int64)

    def layers(self) -> Iterator[tuple[int, list[int], list[int]]]:
        """Each layer's number, its own signals, and the earlier signals that it copies."""
        ends: list[int] = self.ends.tolist()
        own: list[list[int]] = [[] for _ in range(max(ends) + 1)]
        for signal, level in enumerate(self.levels.tolist()):
            own[level].append(signal)
        carried: list[int] = []
        for level in range(1, len(own)):
            carried = [signal for signal in carried + own[level - 1] if ends[signal] >= level]
            yield level, own[level], carried
