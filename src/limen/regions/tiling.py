"""A window tiled with convex polygons, which are all cut at once, each by a line of its own."""

from typing import final

import numpy as np

from limen.support import limits
from limen.support.numbers import Array

_ON_THE_LINE = 1e-14  # a sum counts as 0 within this share of its terms


@final
class Tiling:
    """Convex polygons, each padded with its first corner."""

    def __init__(self, window: Array, most: int) -> None:
        (left, bottom), (right, top) = window
        self.corners = np.array([[[left, bottom], [right, bottom], [right, top], [left, top]]])
        self._counts, self._most = np.array([4]), most
        self._sizes = np.append(abs(window).max(axis=0), 1)

    def at_middles(self, maps: Array) -> Array:
        """(pieces, units), from maps (pieces, units, 3)."""
        return np.einsum("puk,pk->pu", maps[..., :2], self.corners.mean(axis=1)) + maps[..., 2]

    def cut_by_each(self, sums: Array) -> Array:
        """Cut wherever one of these sums is 0. Gives each new piece's parent."""
        parents = np.arange(len(sums))
        for unit in np.flatnonzero(sums[..., :2].any(axis=(0, 2))):
            parents = np.append(parents, parents[self._cut(sums[parents, unit])])
        return parents

    def cut_by_largest(self, sums: Array) -> Array:
        """Cut wherever a sum overtakes the largest of those before it."""
        parents, best = np.arange(len(sums)), sums[:, 0]
        for unit in range(1, sums.shape[1]):
            added = self._cut(sums[parents, unit] - best)
            parents, best = np.append(parents, parents[added]), np.vstack([best, best[added]])
            own = sums[parents, unit]
            best = np.where(self.at_middles((own - best)[:, None]) > 0, own, best)
        return parents

    def _cut(self, lines: Array) -> Array:
        """By a line for each piece. A crossed piece keeps one side; the other is added last."""
        x, y = self.corners.transpose(2, 1, 0)
        sums = x * lines[:, 0] + y * lines[:, 1] + lines[:, 2]
        zero = _ON_THE_LINE * (abs(lines) @ self._sizes)
        crossed = np.flatnonzero((sums > zero).any(axis=0) & (sums < -zero).any(axis=0))
        if not len(crossed):
            return crossed
        limits.require(len(lines) + len(crossed), self._most, "linear pieces")
        sums = np.where(abs(sums[:, crossed]) > zero[crossed], sums[:, crossed], 0).T
        corners, counts = self.corners[crossed], self._counts[crossed]
        parts, counts = _clipped(
            np.vstack([corners, corners]), np.tile(counts, 2), np.vstack([sums, -sums])
        )
        width = max(self.corners.shape[1], parts.shape[1])
        self.corners = np.vstack(
            [_padded(self.corners, width), _padded(parts[len(crossed) :], width)]
        )
        self.corners[crossed] = _padded(parts[: len(crossed)], width)
        self._counts = np.append(self._counts, counts[len(crossed) :])
        self._counts[crossed] = counts[: len(crossed)]
        return crossed


def _clipped(corners: Array, counts: Array, sums: Array) -> tuple[Array, Array]:
    """Sutherland and Hodgman's clipping of each polygon to where its sums are at least 0."""
    following, later = np.roll(corners, -1, axis=1), np.roll(sums, -1, axis=1)
    crosses = np.sign(sums) * np.sign(later) < 0
    shares = np.divide(sums, sums - later, out=np.zeros(sums.shape), where=crosses)
    crossings = corners + shares[..., None] * (following - corners)
    stays = (sums >= 0) & (np.arange(sums.shape[1]) < counts[:, None])
    points = np.stack([corners, crossings], axis=2).reshape(len(sums), -1, 2)
    kept = np.stack([stays, crosses], axis=2).reshape(len(sums), -1)
    counts = kept.sum(axis=1)
    order = np.argsort(~kept, axis=1, kind="stable")[:, : counts.max()]
    order = np.where(np.arange(order.shape[1]) < counts[:, None], order, order[:, :1])
    return np.take_along_axis(points, order[..., None], axis=1), counts


def _padded(corners: Array, width: int) -> Array:
    if corners.shape[1] == width:
        return corners
    return np.hstack([corners, corners[:, :1].repeat(width - corners.shape[1], axis=1)])
