"""A tensor whose entries are weighted sums of signals, as it stands for one row of input."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.support.numbers import Array


class Sums(NamedTuple):
    """Entry e, in C order, has the terms starts[e]:starts[e + 1]."""

    shape: tuple[int, ...]
    starts: Array
    sources: Array
    weights: Array
    bias: Array

    @classmethod
    def of(cls, signals: range, shape: Sequence[int]) -> Sums:
        size, sources = len(signals), np.arange(signals.start, signals.stop)
        return cls(tuple(shape), np.arange(size + 1), sources, np.ones(size), np.zeros(size))

    @classmethod
    def constant(cls, values: Array) -> Sums:
        nothing, bias = np.zeros(0, int), values.astype(float).ravel()
        return cls(values.shape, np.zeros(values.size + 1, int), nothing, nothing * 1.0, bias)

    @property
    def size(self) -> int:
        return len(self.bias)

    @property
    def counts(self) -> Array:
        return np.diff(self.starts)

    @property
    def entries(self) -> Array:
        """For each term, its entry."""
        return np.repeat(np.arange(self.size), self.counts)

    def places(self) -> Array:
        return np.arange(self.size).reshape(self.shape)

    @property
    def is_signals(self) -> bool:
        return bool((self.counts == 1).all() and (self.weights == 1).all() and not self.bias.any())

    def scaled(self, factors: Array | float, offsets: Array | float = 0) -> Sums:
        factors, offsets = (np.broadcast_to(x, self.shape).ravel() for x in (factors, offsets))
        weights = self.weights * factors[self.entries]
        return self._replace(weights=weights, bias=self.bias * factors + offsets)

    def reshaped(self, *shape: int) -> Sums:
        return self._replace(shape=shape)

    def summed(self) -> Sums:
        """Over the last axis."""
        width = self.shape[-1]
        bias = self.bias.reshape(-1, width).sum(axis=1)
        return self._replace(shape=self.shape[:-1], starts=self.starts[::width], bias=bias)


def below_ties(sums: Sums, single: bool) -> Sums:
    """For a sigmoid that must not fire at a sum of exactly 0, as other tools' classifiers do not.

    Ours fires from 0.5, so the bias goes down by the least amount that a sigmoid shows.
    """
    kind = np.float32 if single else np.float64
    bias = sums.bias.astype(kind)
    step = np.maximum(bias - np.nextafter(bias, -np.inf), 2 * np.finfo(kind).eps)
    return sums._replace(bias=(bias - step).astype(float))
