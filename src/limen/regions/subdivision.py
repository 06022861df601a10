"""Cutting space into cells on each of which a network and a region are both constant.

Only planes that still matter in a cell cut it, so a polygon takes far fewer cells than its lines
make. With rounding, a unit's plane is a thin slab, in which its float sum may have any sign.
"""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from operator import mul
from typing import NamedTuple, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.regions.balls import Ball
from limen.regions.bands import Band, SurfaceBand
from limen.regions.cofactor import Residue
from limen.regions.formula import Formula, Test
from limen.support.numbers import rounding_bound
from limen.verify.cells import Cell, orthants
from limen.verify.halfspaces import HalfSpace, Plane, across

_CELL_WORK = 30
_CROWD = (
    16  # with more open tests than this, halving a cell parts them better than one of them does
)


class Piece(NamedTuple):
    cell: Cell
    residue: Residue
    signs: tuple[int, ...]  # of the coordinates
    doubtful: frozenset[Hashable] = frozenset()  # the float sums whose slabs it lies in
    crowd: int = 0  # the tests that were open before the last halving, if that is what made it


@final
class Subdivision:
    """`rounding` is as in `Unfolded`; without it, arithmetic is exact."""

    def __init__(
        self,
        net: Formula,
        region: Formula,
        dimension: int,
        band: Band | None = None,
        rounding: Sequence[Hashable | None] | None = None,
    ) -> None:
        self._tests: list[Test] = [HalfSpace(()), *net.tests, *region.tests]
        self._own, self._band = len(net.tests), band
        self._keys = [None, *(rounding or [None] * self._own), *[None] * len(region.tests)]
        self._error = Fraction(rounding_bound(np.array(1.0), np.array(dimension)).item())
        self._slabs: dict[tuple[int, tuple[int, ...]], tuple[Plane, ...]] = {}
        whole = _joined(net.draft, region.draft)
        self.waiting = [Piece(cell, whole, signs) for signs, cell in orthants(dimension)][::-1]
        self.work = 0

    def differences(self, budget: float = float("inf")) -> Iterator[Piece]:
        """The pieces on which the two differ. Some may stay `waiting`."""
        while self.waiting and self.work < budget:
            piece = self.waiting.pop()
            cell, residue, signs, doubtful, crowd = piece
            self.work += _CELL_WORK + len(residue.tests) + 2 * len(residue.units)
            values = ((test, self._value(test, cell, signs)) for test in residue.tests)
            if known := {test: value for test, value in values if value is not None}:
                piece = piece._replace(residue=(residue := residue.given(known)))
            if residue.differs:
                yield piece
            elif _CROWD < len(residue.tests) != crowd and (
                halves := cell.halves(self._band is not None)
            ):
                crowd = len(residue.tests)
                self.waiting += [piece._replace(cell=each, crowd=crowd) for each in halves]
            elif residue.pairs:
                own = [t for t in residue.tests if t <= self._own and self._keys[t] not in doubtful]
                if own or not (doubtful and self._band and self._band.covers(cell)):
                    self._branch(piece, own)

    def frame(self, box: Sequence[Sequence[float]]) -> None:
        """Start with a box somewhat larger than this one, in which cells can be halved."""
        if len(self._tests) > 2 * _CROWD:
            for axis, (low, high) in enumerate(zip(*box)):
                for place in (1.25 * low - high / 4, 1.25 * high - low / 4):
                    plane, pieces, self.waiting = (
                        across(axis, Fraction(place), len(box[0])),
                        self.waiting,
                        [],
                    )
                    for piece in pieces:
                        if piece.cell.crossed_by(plane):
                            self.refine(piece, plane)
                        else:
                            self.waiting.append(piece)

    def refine(self, piece: Piece, plane: Plane) -> None:
        self.waiting += [piece._replace(cell=part) for part in piece.cell.split(plane)[::-1]]

    def _branch(self, piece: Piece, own: list[int]) -> None:
        tests = piece.residue.tests
        others = own or [test for test in tests if test > self._own] or tests
        flat = [test for test in others if not isinstance(self._tests[test], Ball)]
        if not flat:
            assert self._band is not None
            plane = self._band.cut(piece.cell) or piece.cell.halving()
            assert plane is not None, "a ball is decided at any point"
            return self.refine(piece, plane)
        chosen = flat[len(flat) // 2]
        test, key = self._tests[chosen], self._keys[chosen]
        assert isinstance(test, HalfSpace)
        if key is None:
            return self.refine(piece, test.plane)
        if key in piece.doubtful:
            return self._guess(piece, test, [each for each in tests if self._keys[each] == key])
        low, high, wide_low, wide_high = self._slab(chosen, piece.signs)
        slab = piece.cell.part(wide_low, -1)
        if slab := slab and slab.part(wide_high, 1):
            self.waiting.append(piece._replace(cell=slab, doubtful=piece.doubtful | {key}))
        for part in (piece.cell.part(low, 1), piece.cell.part(high, -1)):
            if part:
                self.waiting.append(piece._replace(cell=part))
        return None

    def _guess(self, piece: Piece, test: HalfSpace, twins: list[int]) -> None:
        """Try each sign that a float sum may have."""
        for sign in (1, -1, 0):
            known = {}
            for signal in twins:
                twin = self._tests[signal]
                assert isinstance(twin, HalfSpace)
                own = sign if twin.plane == test.plane else -sign
                known[signal] = int(own > 0 if twin.strict else own >= 0)
            self.waiting.append(piece._replace(residue=piece.residue.given(known)))

    def _value(self, signal: int, cell: Cell, signs: tuple[int, ...]) -> int | None:
        """What a test gives all over the cell, if that is one value."""
        test = self._tests[signal]
        if isinstance(test, Ball):
            assert isinstance(self._band, SurfaceBand)
            self.work += 20 * _CELL_WORK
            return self._band.ball_value(test, cell)
        low = high = test.plane
        if self._keys[signal] is not None:
            low, high = self._slab(signal, signs)[:2]
        above = below = True
        for corner in cell.corners:
            total = sum(map(mul, low, corner))
            above = above and total >= 0
            if below and (total > 0 or (high is not low and sum(map(mul, high, corner)) > 0)):
                below = False
            if not (above or below):
                return None
        return int(not test.strict if above and below else above)

    def _slab(self, signal: int, signs: tuple[int, ...]) -> tuple[Plane, ...]:
        """The least and the most that a float sum can be; then a little less and a little more.

        Cells are open, so the slab must overlap its two sides. Within an orthant, the bound on
        rounding is itself linear.
        """
        if (signal, signs) not in self._slabs:
            test = self._tests[signal]
            assert isinstance(test, HalfSpace)
            above, below = self._error.as_integer_ratio()
            errors = [above * abs(n) * sign for n, sign in zip(test.plane, (*signs, 1))]
            self._slabs[signal, signs] = tuple(
                tuple(8 * below * n + eighths * error for n, error in zip(test.plane, errors))
                for eighths in (-8, 8, -9, 9)
            )
        return self._slabs[signal, signs]


def _joined(net: ThresholdGraph, region: ThresholdGraph) -> Residue:
    both = ThresholdGraph(net.n_inputs + region.n_inputs)
    actual = both.include(net, both.inputs[: net.n_inputs])
    wanted = both.include(region, both.inputs[net.n_inputs :])
    tests = list(range(1, both.n_inputs + 1))
    return Residue(tests, list(both.units.items()), list(zip(actual, wanted))).given({})
