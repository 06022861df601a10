"""Comparing a network with a region cell by cell: once as floats run it, and once exactly."""

import math
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple, final

import numpy as np

from limen.network.labels import as_decisions
from limen.regions.proving.bands import DOUBLE, SINGLE, Band, SurfaceBand
from limen.regions.proving.slabs import Slab
from limen.regions.proving.subdivision import Branch, Subdivision
from limen.regions.proving.unfolding import Unfolded
from limen.regions.proving.window import Window
from limen.support import progress
from limen.support.errors import counted
from limen.support.numbers import Array
from limen.verify import driver
from limen.verify.cells import Cell, clipped
from limen.verify.halfspaces import HalfSpace, unsigned
from limen.verify.problem import Problem, Undecided, Witness

if TYPE_CHECKING:
    from limen.regions.bodies import Solid
    from limen.regions.spec import Region

_WORK_BETWEEN_REPORTS = 50_000
_HALVING_WORK = 2_000  # of looking for a witness in a cell, and finding none
_MOST_CRACKS = 50


class Agreement(NamedTuple):
    """The two agree outside this band."""

    band: Band


@final
class CellComparison:
    """`parts` are the network on each of its linear regions."""

    def __init__(
        self,
        problem: Problem[Region],
        solid: Solid,
        parts: Sequence[Unfolded],
        single: bool,
        budget: float,
    ) -> None:
        self._problem, self._solid, self._parts, self._budget = problem, solid, parts, budget
        self._allowance = SINGLE if single else DOUBLE
        self._read = [pair for part in parts for pair in part.read]
        self.rounds = any(slab for _, slab in self._read)
        self._own = {unsigned(test.plane) for test, _ in self._read}
        wanted = {unsigned(t.plane) for t in solid.logic.tests if isinstance(t, HalfSpace)}
        self._shared = set() if problem.tolerance else self._own & wanted
        self._near_others = SurfaceBand(sorted(wanted - self._shared), self._allowance)
        self._waiting: list[Branch] = []

    def in_floats(self) -> Agreement | Witness | Undecided | None:
        """However the sums round. None if that cannot be shown outside the band."""
        band = self._band()
        for branch, cells in self._differences(band, [part.slabs for part in self._parts]):
            if self._is_excused(branch, cells, band):
                continue
            if branch.doubtful:  # a crack; far away, all planes have them
                points = branch.cell.samples()
                near = abs(points).max(axis=1) <= self._solid.reach
                return first_witness(self._problem, self._solid, points[near], band)
            if witness := self._witness(branch.cell, band):
                return witness
            if not self._halved(branch, cells, band):
                return None
        return self._ending(band)

    def exactly(self) -> Agreement | Witness | Undecided:
        """With only level sums rounded, since those may be wrong on more than a thin slab."""
        band, cracks = self._band(), 0
        for branch, cells in self._differences(band, [*map(_level_slabs, self._parts)]):
            cell = branch.cell
            if self._is_on_a_shared_plane(cell) and (tie := self._witness(cell, self._near_others)):
                return tie
            if self._is_excused(branch, cells, band):
                continue
            if witness := self._witness(cell, band):
                return witness
            if branch.doubtful:
                return Undecided("where a sum is so near a tie that rounding decides it", False)
            cracks += not self._halved(branch, cells, band)
            if cracks > _MOST_CRACKS:
                break
        if cracks:
            return Undecided("on a crack, so thin that no float64 point was found in it", False)
        return self._ending(band)

    @property
    def ties_matter(self) -> bool:
        """Whether the network might be wrong all along a boundary that it has exactly."""
        graphs = [part.logic.graph for part in self._parts]
        weights = (
            w for graph in graphs for unit in graph.units.values() for w in unit.weights.values()
        )
        negates = min(weights, default=1) < 0 or any(o & 1 for each in graphs for o in each.outputs)
        is_closed = not negates and not any(test.strict for test, _ in self._read)
        return bool(self._shared) and not (self._solid.closed and is_closed)

    def _band(self) -> Band:
        tolerance = self._problem.tolerance or 0
        return self._solid.band(tolerance, self._allowance, self._own, self.rounds)

    def _differences(
        self, band: Band, slabs: Sequence[Sequence[Slab | None]]
    ) -> Iterator[tuple[Branch, Subdivision]]:
        """Until the budget is spent. What is then left is in `_waiting`."""
        solid, left, self._waiting = self._solid, self._budget, []
        with progress.task("proving", self._budget) as advance:
            for part, own in zip(self._parts, slabs):
                cells = Subdivision(part._replace(slabs=own), solid.logic, len(solid.inputs), band)
                cells.frame(solid.box)
                reported = 0.0
                while cells.waiting and cells.work < left:
                    for branch in cells.differences(min(left, cells.work + _WORK_BETWEEN_REPORTS)):
                        yield branch, cells
                    advance(cells.work - reported)
                    reported = cells.work
                left -= cells.work
                self._waiting += cells.waiting

    def _is_excused(self, branch: Branch, cells: Subdivision, band: Band) -> bool:
        """Whether it is in the band or out of the domain, or was cut into parts that may be."""
        window = self._problem.shared(Window.of)
        if window.excludes(branch.cell) or band.covers(branch.cell):
            return True
        if plane := window.cut(branch.cell) or band.cut(branch.cell):
            cells.refine(branch, plane)
        return plane is not None

    def _halved(self, branch: Branch, cells: Subdivision, band: Band) -> bool:
        """A cell whose middle is in the band may have its ends outside."""
        plane = band.holds([*map(float, branch.cell.inside())]) and branch.cell.halving()
        if plane:
            cells.work += _HALVING_WORK
            cells.refine(branch, plane)
        return bool(plane)

    def _is_on_a_shared_plane(self, cell: Cell) -> bool:
        is_flat = cell.dimension < len(self._solid.inputs)
        return is_flat and any(not any(cell.sums(plane)) for plane in self._shared)

    def _witness(self, cell: Cell, band: Band) -> Witness | None:
        return first_witness(self._problem, self._solid, cell.samples(), band)

    def _ending(self, band: Band) -> Agreement | Undecided:
        if not self._waiting:
            return Agreement(band)
        box = self._solid.box
        if box.shape[1] != 2:
            return Undecided(f"in {counted(len(self._waiting), 'cell')} of space")
        import shapely

        parts = filter(None, (clipped(branch.cell, box.tolist()) for branch in self._waiting))
        area = sum(shapely.MultiPoint(part.points()).convex_hull.area for part in parts)
        share = min(100, math.ceil(100 * area / np.ptp(box, axis=0).prod()))
        return Undecided(f"on {share}% of the bounding box, and right on the other {100 - share}%")


def first_witness(problem: Problem[Region], solid: Solid, X: Array, band: Band) -> Witness | None:
    """The first of these points that is outside the band, and at which the network is wrong."""
    X, net = X[problem.shared(Window.of).holds(X)], problem.net
    if not len(X):
        return None
    with np.errstate(all="ignore"):
        actual = as_decisions(net, net(X[:, problem.inputs]))[:, problem.outputs]
    for point in X[(actual != solid.contains(X)).any(axis=1)]:
        if not band.holds(point.tolist()) and driver.replay(problem, problem.witness(point)):
            return problem.witness(point)
    return None


def _level_slabs(part: Unfolded) -> list[Slab | None]:
    is_level = (isinstance(test, HalfSpace) and not any(test.plane) for test in part.logic.tests)
    return [slab if level else None for slab, level in zip(part.slabs, is_level)]
