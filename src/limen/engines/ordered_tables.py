"""A network as the tables that `ordered_kernels.py` reads."""

from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple, final

import numpy as np

from limen.engines.machine_code import address_of
from limen.engines.ordered_kernels import ACTIVATIONS, tile_width
from limen.network.network import Network
from limen.support.numbers import FLOAT_INTEGERS, Array, whole_multiples


class _UnitSum(NamedTuple):
    unit: int
    links: bytes  # a source and a delay for each term
    numbers: Array  # its weights and then its bias, in the precision in which it adds


def whole_factors(net: Network) -> Array | None:
    """For each unit, what makes its numbers whole if it is decided exactly, and else 1.

    None if floats cannot add some unit's whole numbers exactly.
    """
    factors = np.ones(net.n_units)
    for unit in np.flatnonzero(net.logical).tolist():
        sizes = abs(np.append(net.wiring.terms_of(unit)[2], net.wiring.bias[unit]))
        is_small = sizes.max() < FLOAT_INTEGERS // len(sizes)
        if unit in net.wiring.typed or (sizes % 1).any() or not is_small:
            whole, factor = whole_multiples(net.exact_numbers(unit))
            if sum(map(abs, whole)) + factor > FLOAT_INTEGERS:
                return None
            factors[unit] = factor
    return factors


@final
class NetworkTables:
    """`address` leads to an `ordered_kernels.Tables`, for as long as this object lives."""

    def __init__(self, net: Network, factors: Array, lanes: int) -> None:
        self.net, self.factors = net, factors
        self.size = net.wiring.n_connections + len(net.signals)
        self.width = tile_width(lanes)
        self._fewest = 2 if lanes == 1 else self.width // 2  # units that are worth a wide tile
        self._data = bytearray()  # the tiles' links and numbers
        self._tiles: list[tuple[int, ...]] = []
        spans = np.array(list(self._spans()), np.int64).reshape(-1, 5)
        tiles = np.array(self._tiles, np.int64).reshape(-1, 7)
        # Places in the data and among the tiles become addresses.
        tiles[:, 3:] += address_of(np.frombuffer(self._data, np.uint8))
        spans[:, 3:] = address_of(tiles) + spans[:, 3:] * tiles[:1].nbytes
        lists = net.wiring.single, net.boolean[: len(net.inputs)], net.output_signals
        arrays = [np.array(each, np.int64) for each in lists]
        addresses = address_of(spans), address_of(spans) + spans.nbytes, *map(address_of, arrays)
        sizes = len(net.inputs), len(net.outputs), len(net.signals)
        record = np.array([*addresses, *sizes], np.int64)
        self._kept, self.address = (record, spans, tiles, arrays), address_of(record)

    def _spans(self) -> Iterator[tuple[int, ...]]:
        """Adds the tiles, and gives each `SpanEntry`."""
        net, codes = self.net, {activation: code for code, activation in enumerate(ACTIVATIONS)}
        group_of = {unit: group.start for group in net.groups for unit in group}

        def span_of(each: _UnitSum) -> tuple[object, ...]:
            # Units that read the same sources cannot read each other.
            return net.activations[each.unit], group_of.get(each.unit, each.links)

        for _, members in groupby(map(self._sum_of, range(net.n_units)), span_of):
            sums, first = list(members), len(self._tiles)
            for _, run in groupby(sums, lambda each: (each.links, each.numbers.dtype)):
                self._add_tiles(list(run))
            start, stop = sums[0].unit, sums[-1].unit + 1
            yield start, stop, codes[net.activations[start]], first, len(self._tiles)

    def _sum_of(self, unit: int) -> _UnitSum:
        net = self.net
        sources, delays, weights = net.wiring.terms_of(unit)
        links = np.empty((len(sources), 2), np.uint32)
        links[:, 0], links[:, 1] = sources, delays
        is_single = net.wiring.single[unit] and not net.logical[unit]
        numbers: Array = np.empty(len(sources) + 1, np.float32 if is_single else np.float64)
        if self.factors[unit] == 1:
            numbers[:-1], numbers[-1] = weights, net.wiring.bias[unit]
        else:
            numbers[:] = whole_multiples(net.exact_numbers(unit))[0]
        return _UnitSum(unit, links.tobytes(), numbers)

    def _add_tiles(self, run: list[_UnitSum]) -> None:
        """For units that read the same sources in the same precision."""
        links = self._append(run[0].links), len(self._data)
        kind, place = run[0].numbers.dtype, 0
        while place < len(run):
            width = self.width if len(run) - place >= self._fewest else 1
            numbers = np.zeros((len(run[0].numbers), width), kind)
            for column, each in enumerate(run[place : place + width]):
                numbers[:, column] = each.numbers
            weights = self._append(numbers.tobytes())
            bias = weights + numbers[:-1].nbytes
            self._tiles.append((run[place].unit, width > 1, kind == "f4", *links, weights, bias))
            place += width

    def _append(self, data: bytes) -> int:
        start = len(self._data)
        self._data += data
        return start
