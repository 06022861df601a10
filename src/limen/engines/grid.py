"""A shape's answers on a grid, so that only the points near its boundary are run.

A cell is settled when each half-plane that matters is the same all over it, rounding included.
"""

from collections.abc import Sequence
from typing import final

import numpy as np

from limen.circuits.xag import Gates
from limen.engines.packing import from_integers, pack, to_integers, unpack
from limen.support.numbers import Array, rounding_bound

_FIRST_SIDE, _SIDE = 32, 256
_BLOCK_CELLS = 1 << 18  # planes times cells


@final
class GridIndex:
    def __init__(
        self, box: Array, sides: Sequence[Array], gates: Gates, results: Sequence[int]
    ) -> None:
        """`box` is (low, high); `sides` is as `half_spaces` gives it, and feeds the gates."""
        starts, sources, weights, self._thresholds = sides
        self._normals = np.zeros((len(starts) - 1, 2))
        np.add.at(
            self._normals, (np.repeat(range(len(starts) - 1), np.diff(starts)), sources), weights
        )
        self.box, self._gates, self._results = box, gates, results
        # A ring of cells that are never settled takes the points outside.
        settled = np.zeros((_SIDE + 2, _SIDE + 2), bool)
        answers = np.zeros((*settled.shape, len(results)), bool)
        side, cells = _FIRST_SIDE, np.argwhere(np.ones((_FIRST_SIDE, _FIRST_SIDE)))
        while side <= _SIDE and 0 < len(cells) <= _SIDE**2 // 4:
            on, off = self._bounds(cells, side)
            done, size = (on | off).all(axis=1), _SIDE // side
            inner = 1 + size * cells[done, None] + np.argwhere(np.ones((size, size)))
            settled[*inner.T], answers[*inner.T] = True, on[done]
            quarters = 2 * cells[~done, None] + np.argwhere(np.ones((2, 2)))
            side, cells = 2 * side, quarters.reshape(-1, 2)
        self._open, self._answers = ~settled.ravel(), answers.reshape(-1, len(results))

    def suits(self, box: Array) -> bool:
        """Whether points in this box would be served as well by this grid as by a new one."""
        return bool((abs(box - self.box) <= np.ptp(self.box, axis=0) / 16).all())

    def look_up(self, X: Array, out: Array) -> Array:
        """Fill `out` for the points of settled cells. Gives the numbers of the other rows."""
        cells = np.zeros(len(X), np.int32)
        for column, (low, high) in zip(X.T, self.box.T):
            with np.errstate(over="ignore"):
                places = (column - low) * (_SIDE / (high - low)) + 1
            cells = cells * (_SIDE + 2) + places.clip(0, _SIDE + 1, out=places).astype(np.int32)
        self._answers.take(cells, axis=0, out=out, mode="clip")
        return np.flatnonzero(self._open.take(cells))

    def _bounds(self, cells: Array, side: int) -> tuple[Array, Array]:
        """For each cell and output, whether it surely fires, and whether it surely does not."""
        size, sizes = np.ptp(self.box, axis=0) / side, abs(self._normals)
        farthest = sizes @ abs(self.box).max(axis=0) + abs(self._thresholds)
        # The slack covers the rounding of a point's cell, of its sums and of these.
        reach = sizes @ size * 0.501 + 8 * rounding_bound(farthest, np.array(2))
        centres, words = self.box[0] + (cells + 0.5) * size, -(-len(cells) // 64)
        # Each node has the cells where it is surely on, and those where it is surely off.
        known, step = [0, (1 << 64 * words) - 1], max(1, _BLOCK_CELLS // len(cells))
        for part in (slice(start, start + step) for start in range(0, len(sizes), step)):
            sums = self._normals[part] @ centres.T - self._thresholds[part, None]
            both = np.stack([sums > reach[part, None], sums < -reach[part, None]], axis=1)
            known += to_integers(pack(both.reshape(-1, len(cells)).T))
        for is_xor, a, b in self._gates.nodes[self._gates.first_gate :]:
            a_on, a_off, b_on, b_off = known[a], known[a ^ 1], known[b], known[b ^ 1]
            if is_xor:
                known += [a_on & b_off | a_off & b_on, a_on & b_on | a_off & b_off]
            else:
                known += [a_on & b_on, a_off | b_off]
        on, off = ([known[literal ^ flip] for literal in self._results] for flip in (0, 1))
        return unpack(from_integers(on, words), len(cells)), unpack(
            from_integers(off, words), len(cells)
        )
