"""Binary space partitioning: cells on each of which a network and a region are both constant.

Only planes that still matter in a cell cut it, so a polygon takes far fewer cells than its lines
make. With rounding, a unit's plane is a thin slab, in which its float sum may have any sign.
"""

import math
from collections.abc import Hashable, Iterator
from fractions import Fraction
from operator import mul
from typing import NamedTuple, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.regions.balls import Ball
from limen.regions.proving.bands import Band, NoBand, SurfaceBand
from limen.regions.proving.cofactor import Cofactor
from limen.regions.proving.linear_regions import Signs
from limen.regions.proving.unfolding import Unfolded
from limen.regions.region_logic import RegionLogic, Test
from limen.support.numbers import Array, whole_multiples
from limen.verify.cells import Cell, orthants
from limen.verify.halfspaces import HalfSpace, Plane, across, unit_scaled

MOST_DIMENSIONS = 6
_CELL_WORK, _BALL_WORK = 30, 600  # work is counted in about two microseconds
_CROWD = 16  # with more open tests, halving a cell parts them better than one of them does
_FRAME = 0.25  # of a box's size, by which the cell that is halved extends past it
_FILTER_FROM, _FILTER_DOUBT = 24, 1e-14  # tests, and the share by which floats may misjudge one


class Branch(NamedTuple):
    """A cell, and what is still to be compared in it."""

    cell: Cell
    cofactor: Cofactor
    signs: Signs
    doubtful: frozenset[Hashable] = frozenset()  # the float sums whose slabs it lies in
    crowd: int = 0  # the tests that were open before the last halving, if that is what made it


class _Walls(NamedTuple):
    """The least and the most that a float sum can be; then a little less and a little more.

    Cells are open, so a slab must overlap its two sides.
    """

    low: Plane
    high: Plane
    wide_low: Plane
    wide_high: Plane


@final
class Subdivision:
    """Signals are the network's tests and then the region's. Without a band, cells are disjoint."""

    def __init__(
        self, net: Unfolded, region: RegionLogic, dimension: int, band: Band | None = None
    ) -> None:
        self._tests: list[Test] = [
            HalfSpace((0,) * (dimension + 1)),
            *net.logic.tests,
            *region.tests,
        ]
        self._own, self._band, self._overlap = len(net.logic.tests), band or NoBand(), bool(band)
        self._slabs = [None, *net.slabs, *[None] * len(region.tests)]
        self._keys = [slab and slab.key for slab in self._slabs]
        self._walls: dict[tuple[int, Signs], _Walls] = {}
        self._filter = self._in_floats(dimension) if len(self._tests) > _FILTER_FROM else None
        whole = Cofactor.of_miter(net.logic.graph, region.graph)
        cells = orthants(dimension) if net.cell is None else [net.cell]
        self.waiting = [Branch(cell, whole, signs) for signs, cell in cells][::-1]
        self.work = len(self._tests)

    def differences(self, budget: float = math.inf) -> Iterator[Branch]:
        """The branches on which the two differ. Some may stay `waiting`."""
        while self.waiting and self.work < budget:
            branch = self.waiting.pop()
            cell, cofactor, signs, doubtful, crowd = branch
            self.work += _CELL_WORK + len(cofactor.tests) + 2 * len(cofactor.units)
            if known := self._decided(cofactor.tests, cell, signs):
                branch = branch._replace(cofactor=(cofactor := cofactor.given(known)))
            if cofactor.differs:
                yield branch
            elif _CROWD < len(cofactor.tests) != crowd and (halves := cell.halves(self._overlap)):
                crowd = len(cofactor.tests)
                self.waiting += [branch._replace(cell=each, crowd=crowd) for each in halves]
            elif cofactor.pairs:
                own = [
                    t for t in cofactor.tests if t <= self._own and self._keys[t] not in doubtful
                ]
                if own or not (doubtful and self._band.covers(cell)):
                    self._split(branch, own)

    def frame(self, box: Array) -> None:
        """Start with a box somewhat larger than this one, in which cells can be halved."""
        if len(self._tests) <= 2 * _CROWD:
            return
        for axis, (low, high) in enumerate(box.T.tolist()):
            for place in (low - _FRAME * (high - low), high + _FRAME * (high - low)):
                plane = across(axis, Fraction(place), box.shape[1])
                branches, self.waiting = self.waiting, []
                for branch in branches:
                    if branch.cell.crossed_by(plane):
                        self.refine(branch, plane)
                    else:
                        self.waiting.append(branch)

    def refine(self, branch: Branch, plane: Plane) -> None:
        self.waiting += [branch._replace(cell=part) for part in branch.cell.split(plane)[::-1]]

    def _split(self, branch: Branch, own: list[int]) -> None:
        tests = branch.cofactor.tests
        others = own or [test for test in tests if test > self._own] or tests
        flat = [test for test in others if not isinstance(self._tests[test], Ball)]
        if not flat:
            plane = self._band.cut(branch.cell) or branch.cell.halving()
            assert plane is not None, "a ball is decided at any point"
            self.refine(branch, plane)
            return
        chosen = flat[len(flat) // 2]
        test, key = self._half_space(chosen), self._keys[chosen]
        if key is None:
            self.refine(branch, test.plane)
        elif key in branch.doubtful:
            self._guess(branch, test, [each for each in tests if self._keys[each] == key])
        else:
            walls = self._walls_of(chosen, branch.signs)
            slab = branch.cell.part(walls.wide_low, -1)
            if slab := slab and slab.part(walls.wide_high, 1):
                self.waiting.append(branch._replace(cell=slab, doubtful=branch.doubtful | {key}))
            sides = branch.cell.part(walls.low, 1), branch.cell.part(walls.high, -1)
            self.waiting += [branch._replace(cell=side) for side in sides if side]

    def _guess(self, branch: Branch, test: HalfSpace, twins: list[int]) -> None:
        """Try each sign that a float sum may have."""
        outcomes: list[dict[int, int]] = []
        for sign in (1, -1, 0):
            known = {}
            for signal in twins:
                twin = self._half_space(signal)
                own = sign if twin.plane == test.plane else -sign
                known[signal] = int(own > 0 if twin.strict else own >= 0)
            if known not in outcomes:
                outcomes.append(known)
        self.waiting += [branch._replace(cofactor=branch.cofactor.given(each)) for each in outcomes]

    def _decided(self, tests: list[int], cell: Cell, signs: Signs) -> dict[int, int]:
        """The tests that give one value all over the cell. Floats settle those that are clear."""
        known: dict[int, int] = {}
        if self._filter is not None and len(tests) > _FILTER_FROM:
            signals, corners = np.array(tests), cell.directions().T
            planes, errors = self._filter
            sums, doubts = planes[signals] @ corners, errors[signals] @ abs(corners) + 1e-290
            above, below = sums > doubts, sums < -doubts
            ones, zeros = above.all(axis=1), below.all(axis=1)
            known = dict.fromkeys(signals[ones].tolist(), 1) | dict.fromkeys(
                signals[zeros].tolist(), 0
            )
            crossing = above.any(axis=1) & below.any(axis=1)
            tests = signals[~(ones | zeros | crossing)].tolist()
        for test in tests:
            if (value := self._value(test, cell, signs)) is not None:
                known[test] = value
        return known

    def _in_floats(self, dimension: int) -> tuple[Array, Array]:
        """Each test's plane, and a bound on the error of its sum. A ball's plane says nothing."""
        nothing = self._half_space(0).plane
        planes = [test.plane if isinstance(test, HalfSpace) else nothing for test in self._tests]
        rows = unit_scaled(planes, dimension)
        slabs = np.array([slab.error if slab else nothing for slab in self._slabs], float)
        return rows, 2 * slabs + _FILTER_DOUBT * abs(rows)

    def _value(self, signal: int, cell: Cell, signs: Signs) -> int | None:
        """What a test gives all over the cell, if that is one value."""
        test = self._tests[signal]
        if isinstance(test, Ball):
            assert isinstance(self._band, SurfaceBand)
            self.work += _BALL_WORK
            return self._band.ball_value(test, cell)
        low = high = test.plane
        if self._keys[signal] is not None:
            low, high, _, _ = self._walls_of(signal, signs)
        above = below = True
        for corner in cell.corners:
            total = sum(map(mul, low, corner))
            above = above and total >= 0
            if below and (total > 0 or (high is not low and sum(map(mul, high, corner)) > 0)):
                below = False
            if not (above or below):
                return None
        return int(not test.strict if above and below else above)

    def _walls_of(self, signal: int, signs: Signs) -> _Walls:
        """Within an orthant, the bound on rounding is itself linear."""
        if (signal, signs) not in self._walls:
            plane, slab = self._half_space(signal).plane, self._slabs[signal]
            assert slab is not None
            sizes, scale = whole_multiples([Fraction(each) for each in slab.error])
            largest = max(map(abs, plane[:-1])) or 1
            errors = [largest * size * sign for size, sign in zip(sizes, (*signs, 1))]
            self._walls[signal, signs] = _Walls(
                *(
                    tuple(8 * scale * n + eighths * error for n, error in zip(plane, errors))
                    for eighths in (-8, 8, -9, 9)
                )
            )
        return self._walls[signal, signs]

    def _half_space(self, signal: int) -> HalfSpace:
        test = self._tests[signal]
        assert isinstance(test, HalfSpace)
        return test


def cells_of(
    logic: RegionLogic,
    dimension: int,
    within: tuple[Signs, Cell] | None = None,
    budget: float = math.inf,
) -> Iterator[Cell]:
    """Disjoint cells that together are where the one output of some logic over half-spaces is 1."""
    nowhere = RegionLogic([], ThresholdGraph(0).with_outputs([0]))
    whole = Unfolded(logic, [None] * len(logic.tests), within)
    return (branch.cell for branch in Subdivision(whole, nowhere, dimension).differences(budget))
