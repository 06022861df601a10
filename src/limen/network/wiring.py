"""How a network's connections are stored: sparse lists, and matrices for dense blocks."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import final

import numpy as np

from limen.support.numbers import Array, Exact


@final
@dataclass(frozen=True, eq=False)
class Connections:
    """Each unit's connections in the order written; unit u has those in starts[u]:starts[u + 1]."""

    starts: Array  # (units + 1,) int64
    sources: Array  # (connections,) int32, indexes into the signals
    weights: Array  # (connections,) float64, never 0
    delays: Array  # (connections,) int32
    vetoes: Array  # (connections,) bool

    def __post_init__(self) -> None:
        for array in (self.starts, self.sources, self.weights, self.delays, self.vetoes):
            array.flags.writeable = False

    def __len__(self) -> int:
        return len(self.sources)

    def of(self, unit: int) -> slice:
        return slice(*self.starts[unit : unit + 2].tolist())

    def of_units(self, units: Array) -> Array:
        """The indexes of these units' connections, unit after unit."""
        counts = self.fan_in[units]
        offsets = np.repeat(self.starts[units] - (counts.cumsum() - counts), counts)
        return offsets + np.arange(len(offsets))

    @cached_property
    def fan_in(self) -> Array:
        return np.diff(self.starts)

    @cached_property
    def targets(self) -> Array:
        """The unit that each connection feeds."""
        return np.repeat(np.arange(len(self.fan_in)), self.fan_in)

    @cached_property
    def taps(self) -> list[tuple[int, int]]:
        """Each (signal, delay) that is read with a delay, in order. As a dict, the longest."""
        late = self.delays > 0
        return sorted(set(zip(self.sources[late].tolist(), self.delays[late].tolist())))

    def total(self, amounts: Array) -> Array:
        """For each unit, the sum of its connections' amounts."""
        return np.bincount(self.targets, amounts, len(self.fan_in))


@final
@dataclass(frozen=True, eq=False)
class DenseBlock:
    """A matrix of weights from consecutive signals to consecutive units, all with one delay.

    A weight of 0 is no connection. Two blocks feed the same units, or share none.
    """

    first_unit: int
    first_source: int
    weights: Array  # (units, sources), float32 or float64
    delay: int = 0

    def __post_init__(self) -> None:
        self.weights.flags.writeable = False

    @property
    def units(self) -> slice:
        return slice(self.first_unit, self.first_unit + self.weights.shape[0])

    @property
    def sources(self) -> slice:
        return slice(self.first_source, self.first_source + self.weights.shape[1])


@final
@dataclass(frozen=True, eq=False)
class Wiring:
    """All the numbers of a network. A unit adds its sparse terms first, then each block's."""

    sparse: Connections
    bias: Array  # (units,) float64
    single: Array  # (units,) bool: the unit sums in float32
    dense: tuple[DenseBlock, ...] = ()  # in order of their first units
    # Weights, then bias, of the few units whose typed numbers no float stands for (1/3, 2**53 + 1).
    typed: Mapping[int, tuple[Exact, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.bias.flags.writeable = self.single.flags.writeable = False

    @cached_property
    def blocks_of(self) -> list[tuple[DenseBlock, ...]]:
        """For each unit, the blocks that feed it."""
        found: list[tuple[DenseBlock, ...]] = [()] * len(self.bias)
        for block in self.dense:
            found[block.units] = [(*found[block.first_unit], block)] * len(block.weights)
        return found

    @cached_property
    def longest_delay(self) -> int:
        delays = [block.delay for block in self.dense if block.weights.any()]
        return max([int(self.sparse.delays.max(initial=0)), *delays])

    @cached_property
    def n_connections(self) -> int:
        return len(self.sparse) + sum(int(np.count_nonzero(each.weights)) for each in self.dense)

    def sources_of(self, units: range, delayed: bool = True) -> Array:
        """The signals that these units read, with repeats; without `delayed`, in the same tick."""
        links = self.sparse
        own = slice(links.starts[units.start], links.starts[units.stop])
        parts = [links.sources[own] if delayed else links.sources[own][links.delays[own] == 0]]
        for unit in units if self.dense else ():
            for block in self.blocks_of[unit]:
                if delayed or not block.delay:
                    row = block.weights[unit - block.first_unit]
                    parts.append(np.flatnonzero(row) + block.first_source)
        return np.concatenate(parts) if len(parts) > 1 else parts[0]

    def terms_of(self, unit: int) -> tuple[Array, Array, Array]:
        """One unit's sources, delays and weights, in the order in which it adds them."""
        links = self.sparse
        own = links.of(unit)
        parts = [(links.sources[own], links.delays[own], links.weights[own])]
        for block in self.blocks_of[unit] if self.dense else ():
            row = block.weights[unit - block.first_unit]
            columns = np.flatnonzero(row)
            delays = np.full(len(columns), block.delay)
            parts.append((columns + block.first_source, delays, row[columns]))
        sources, delays, weights = map(np.concatenate, zip(*parts)) if parts[1:] else parts[0]
        return sources, delays, weights

    @cached_property
    def connections(self) -> Connections:
        """Every connection, those of dense blocks too."""
        if not self.dense:
            return self.sparse
        fan_in = self.sparse.fan_in.copy()
        for block in self.dense:
            fan_in[block.units] += np.count_nonzero(block.weights, axis=1)
        starts = np.concatenate([[0], fan_in.cumsum()])
        sources, delays = np.empty((2, starts[-1]), np.int32)
        weights, vetoes = np.empty(starts[-1]), np.zeros(starts[-1], bool)
        places = np.arange(len(self.sparse)) + (starts - self.sparse.starts)[self.sparse.targets]
        sources[places], delays[places] = self.sparse.sources, self.sparse.delays
        weights[places], vetoes[places] = self.sparse.weights, self.sparse.vetoes
        for unit, blocks in enumerate(self.blocks_of):
            if blocks:
                own = slice(starts[unit], starts[unit + 1])
                sources[own], delays[own], weights[own] = self.terms_of(unit)
        return Connections(starts, sources, weights, delays, vetoes)
