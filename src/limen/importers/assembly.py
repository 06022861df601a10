"""Putting a network together from the sums that an imported model computes."""

import math
from collections.abc import Sequence
from typing import final

import numpy as np

from limen.importers.sums import Sums
from limen.network.activations import BOOLEAN, STEPS
from limen.network.builder import Builder, Names
from limen.network.network import Network
from limen.support import limits
from limen.support.numbers import Array

_DENSITY = 0.25  # of connections, from which a layer is kept as a matrix
_FOLDED_TERMS = 3  # a scale, or a function made of a few ReLUs, is folded into the next weights


@final
class Assembly:
    """Makes a network's units from sums, and counts the numbers that this takes."""

    def __init__(self, most_numbers: float = math.inf) -> None:
        self.single = False  # whether the model works in float32
        self._builder, self._names = Builder(), Names()
        self._signals: list[str] = []
        self._kinds: list[str] = []
        self._boolean = bytearray()
        self._spent, self._most, self._layers = 0, most_numbers, 0

    def allow(self, numbers: int) -> None:
        self._most += numbers

    def spend(self, numbers: int) -> None:
        self._spent += numbers
        if self._spent > self._most:
            limits.require(self._spent, int(self._most), "numbers for a model of this size")

    def inputs(self, names: Sequence[str], real: Sequence[bool], shape: Sequence[int]) -> Sums:
        for name, is_real in zip(names, real):
            self._builder.input(name, real=is_real)
            self._names.fresh(name)
        self._kinds += [""] * len(names)
        return self._added(names, [not each for each in real], shape)

    def taken(self, sums: Sums, places: Array) -> Sums:
        """These entries, in the shape of `places`."""
        self.spend(places.size)
        flat = places.ravel()
        counts = sums.starts[flat + 1] - sums.starts[flat]
        self.spend(int(counts.sum()))
        starts = np.append(0, counts.cumsum())
        terms = np.repeat(sums.starts[flat] - starts[:-1], counts) + np.arange(starts[-1])
        return Sums(places.shape, starts, sums.sources[terms], sums.weights[terms], sums.bias[flat])

    def spread(self, sums: Sums, shape: tuple[int, ...]) -> Sums:
        return self.taken(sums, np.broadcast_to(sums.places(), shape))

    def joined(self, parts: Sequence[Sums], axis: int) -> Sums:
        self.spend(sum(part.size + len(part.sources) for part in parts))
        offsets = np.cumsum([0, *(part.size for part in parts)])
        starts = np.append(0, np.concatenate([part.counts for part in parts]).cumsum())
        flat = Sums(
            (offsets[-1],),
            starts,
            np.concatenate([part.sources for part in parts]),
            np.concatenate([part.weights for part in parts]),
            np.concatenate([part.bias for part in parts]),
        )
        places = [part.places() + offset for part, offset in zip(parts, offsets)]
        return self.taken(flat, np.concatenate(places, axis))

    def added(self, a: Sums, b: Sums) -> Sums:
        shape = np.broadcast_shapes(a.shape, b.shape)
        pair = [self.spread(each, shape).reshaped(*shape, 1) for each in (a, b)]
        return self.joined(pair, -1).summed()

    def subtracted(self, a: Sums, b: Sums) -> Sums:
        return self.added(a, b.scaled(-1))

    def shortened(self, sums: Sums) -> Sums:
        """Sums that are cheap to use many times over. A whole layer becomes linear units."""
        return self.units(sums, "linear") if sums.counts.max() > _FOLDED_TERMS else sums

    def product(self, sums: Sums, matrix: Array) -> Sums:
        """With a matrix (sources, units), along the last axis."""
        if matrix.ndim != 2 or sums.shape[-1] != len(matrix):
            raise ValueError(f"the shapes {sums.shape} and {matrix.shape} do not multiply")
        sums, (width, units) = self.shortened(sums), matrix.shape
        count = sums.size // width * units
        self.spend(count + len(sums.sources) * units)
        rows, columns = np.divmod(sums.entries, width)
        weights = matrix.T[:, columns] * sums.weights  # (units, terms)
        unit, term = np.nonzero(weights)
        entries = rows[term] * units + unit
        order = np.argsort(entries, kind="stable")
        return Sums(
            (*sums.shape[:-1], units),
            np.append(0, np.bincount(entries, minlength=count).cumsum()),
            sums.sources[term[order]],
            weights[unit, term][order],
            (sums.bias.reshape(-1, width) @ matrix).ravel(),
        )

    def activation_of(self, signal: int) -> str:
        return self._kinds[signal]

    def are_bits(self, sums: Sums) -> bool:
        return sums.is_signals and self._read_bits(sums)

    def units(self, sums: Sums, activation: str, names: Sequence[str] | None = None) -> Sums:
        """A unit for each entry."""
        limits.require(len(self._signals) + sums.size, limits.SIGNALS, "signals")
        self.spend(64 * sums.size + len(sums.sources))
        self._layers += 1
        wanted = names or [f"h{self._layers}_{index}" for index in range(sums.size)]
        own, entries = [*map(self._names.fresh, wanted)], sums.entries
        exact = activation in STEPS and self._read_bits(sums)
        # Numbers that folding changed keep their digits in float64.
        single = self.single and not exact
        single = single and all(
            (x.astype(np.float32) == x).all() for x in (sums.weights, sums.bias)
        )
        first, last = (int(end(sums.sources)) if len(entries) else 0 for end in (np.min, np.max))
        width = last + 1 - first
        if len(entries) >= _DENSITY * sums.size * width:
            cells = entries * width + sums.sources - first
            matrix = np.bincount(cells, sums.weights, sums.size * width).reshape(-1, width)
            matrix = matrix.astype(np.float32 if single else float, copy=False)
            sources = self._signals[first : last + 1]
            self._builder.layer(sources, matrix, sums.bias, activation, names=own)
        else:
            self.spend(8 * len(entries))
            rows: list[tuple[dict[str, float], float]] = [({}, b) for b in sums.bias.tolist()]
            terms = zip(entries.tolist(), sums.sources.tolist(), sums.weights.tolist())
            for entry, source, weight in terms:
                weights, name = rows[entry][0], self._signals[source]
                weights[name] = weights.get(name, 0) + weight
            self._builder.group(rows, activation, names=own, float32=single)
        self._kinds += [activation] * sums.size
        return self._added(own, [activation in BOOLEAN] * sums.size, sums.shape)

    def network(self, result: Sums, names: Sequence[str] | None, **fields: object) -> Network:
        if not result.is_signals:
            result = self.units(result, "linear")
        usual = ["y"] if result.size == 1 else [f"y{index}" for index in range(result.size)]
        for name, signal in zip(names or usual, result.sources.tolist()):
            self._builder.output(self._signals[signal], name)
        return self._builder.build(**fields)

    def _read_bits(self, sums: Sums) -> bool:
        return bool(np.frombuffer(self._boolean, bool)[sums.sources[sums.weights != 0]].all())

    def _added(self, names: Sequence[str], boolean: Sequence[bool], shape: Sequence[int]) -> Sums:
        self._signals += names
        self._boolean.extend(boolean)
        return Sums.of(range(len(self._signals) - len(names), len(self._signals)), shape)
