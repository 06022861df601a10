"""How a network's connections are stored: sparse lists, and matrices for dense layers."""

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
class DenseLayer:
    """Consecutive units that read consecutive signals, undelayed, and nothing else."""

    first_unit: int
    first_source: int
    weights: Array  # (units, sources), float32 or float64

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
    """All the numbers of a network."""

    sparse: Connections
    bias: Array  # (units,) float64
    single: Array  # (units,) bool: the unit sums in float32
    dense: tuple[DenseLayer, ...] = ()
    # Weights, then bias, of the few units whose typed numbers no float stands for (1/3, 2**53 + 1).
    typed: Mapping[int, tuple[Exact, ...]] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.bias.flags.writeable = self.single.flags.writeable = False

    @cached_property
    def connections(self) -> Connections:
        """Every connection, those of dense layers too."""
        if not self.dense:
            return self.sparse
        sparse = self.sparse
        targets, sources, weights = [sparse.targets], [sparse.sources], [sparse.weights]
        for layer in self.dense:
            rows, columns = np.nonzero(layer.weights)
            targets.append(rows + layer.first_unit)
            sources.append(columns + layer.first_source)
            weights.append(layer.weights[rows, columns])
        target = np.concatenate(targets)
        order = np.argsort(target, kind="stable")
        added = (0, len(target) - len(sparse))
        return Connections(
            np.searchsorted(target[order], np.arange(len(self.bias) + 1)),
            np.concatenate(sources)[order].astype(np.int32),
            np.concatenate(weights)[order],
            np.pad(sparse.delays, added)[order],
            np.pad(sparse.vetoes, added)[order],
        )
