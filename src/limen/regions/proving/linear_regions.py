"""The linear regions of a ReLU network, enumerated in exact arithmetic.

Space is cut wherever a ReLU's sum changes sign, unit by unit and depth first. On each cell that is
left, every sum is an affine function of the inputs, plus what it takes from Boolean signals.
"""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple, final

from limen.network.activations import Curvature
from limen.network.network import Network
from limen.support.numbers import whole_multiples
from limen.verify.cells import Cell, orthants

Form = tuple[int, ...]  # a weight for each input and a constant, all times the signal's scale
Signs = tuple[int, ...]  # of the coordinates, within an orthant


class LinearRegion(NamedTuple):
    cell: tuple[Signs, Cell] | None  # None for all of space
    sums: dict[int, Form]  # by signal
    idle: frozenset[int]  # the ReLUs that are off


class _Row(NamedTuple):
    """A unit's sum over its real sources, in whole numbers."""

    signal: int
    sources: list[int]
    factors: list[int]
    bias: int
    rectified: bool


@final
class LinearRegions:
    """Of some units, which are in order. `axes` has each input's place."""

    def __init__(self, net: Network, units: Sequence[int], axes: Sequence[int]) -> None:
        self._dimension = first = len(net.inputs)
        self._inputs = {
            signal: tuple(int(axis == place) for place in range(first + 1))
            for signal, axis in enumerate(axes)
        }
        self.scales = dict.fromkeys(range(first), 1)
        self._rows: list[_Row] = []
        self.work = 0  # in products
        for unit in units:
            *weights, bias = net.exact_numbers(unit)
            sources = net.wiring.terms_of(unit)[0].tolist()
            real = {
                source: Fraction(weight, self.scales[source]) if source >= first else weight
                for source, weight in zip(sources, weights)
                if not net.boolean[source]
            }
            (*factors, whole_bias), scale = whole_multiples([*real.values(), bias])
            self.scales[first + unit] = scale
            rectified = net.activations[unit].record.curvature is Curvature.HINGE
            self._rows.append(_Row(first + unit, list(real), factors, whole_bias, rectified))

    def __iter__(self) -> Iterator[LinearRegion]:
        if any(row.rectified for row in self._rows):
            for signs, cell in orthants(self._dimension):
                yield from self._within(signs, cell)
            return
        sums = dict(self._inputs)
        for row in self._rows:
            sums[row.signal] = self._sum(row, sums, frozenset())
        yield LinearRegion(None, sums, frozenset())

    def _within(self, signs: Signs, whole: Cell) -> Iterator[LinearRegion]:
        waiting = [(whole, 0, dict(self._inputs), frozenset[int]())]
        while waiting:
            cell, start, sums, idle = waiting.pop()
            for index in range(start, len(self._rows)):
                row = self._rows[index]
                form = sums[row.signal] = self._sum(row, sums, idle)
                if not row.rectified:
                    continue
                if cell.crossed_by(form):
                    common = math.gcd(*form)
                    cell, *rest = cell.split(tuple(number // common for number in form))
                    waiting += [(part, index + 1, dict(sums), idle | {row.signal}) for part in rest]
                elif max(cell.sums(form)) <= 0:
                    idle |= {row.signal}
            yield LinearRegion((signs, cell), sums, idle)

    def _sum(self, row: _Row, sums: dict[int, Form], idle: frozenset[int]) -> Form:
        zero = (0,) * (self._dimension + 1)
        forms = [zero if source in idle else sums[source] for source in row.sources] or [zero]
        self.work += len(zero) * (len(forms) + 4)
        *normal, constant = (sum(map(mul, row.factors, column)) for column in zip(*forms))
        return (*normal, constant + row.bias)
