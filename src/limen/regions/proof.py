"""Deciding whether a threshold network over real inputs is a given region."""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.logic import Logic
from limen.network import reference
from limen.network.activations import STEPS, Activation
from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.network.verdict import Counterexample, Verdict
from limen.regions.bands import EPSILON, Band, SurfaceBand
from limen.regions.bodies import Body, Places
from limen.regions.formula import Formula
from limen.regions.subdivision import Piece, Subdivision
from limen.regions.unfolding import Unfolded, require_real, unfold
from limen.support import progress
from limen.support.errors import counted
from limen.support.numbers import Array, rounded_up
from limen.verify.cells import Cell, clipped
from limen.verify.halfspaces import HalfSpace, as_built, unsigned

MOST_DIMENSIONS = 6  # in which space is cut into cells
_WORK = 3_000_000  # about two microseconds each
_SLICE = 50_000
_SAMPLES = 2_000
_WITNESSES, _MOST_UNSHOWN = 24, 50


@final
@dataclass(frozen=True)
class Claim:
    """That a network is a region, apart from a band."""

    net: Network
    body: Body
    places: Places
    region: Formula
    box: Array  # (2, inputs): where the region's features are
    new_band: Callable[[], Band]
    tolerance: float
    closed: bool = False  # whether the region is known to hold its boundary

    def decide(self, effort: float, flat: Formula | None = None) -> Verdict:
        """`flat` is the region with polytopes for its balls, if its logic alone may settle it."""
        require_real(self.net)
        chance = np.random.default_rng(0)
        margin = np.ptp(self.box, axis=0) / 8
        samples = chance.uniform(
            self.box[0] - margin, self.box[1] + margin, (_SAMPLES, len(margin))
        )
        digits = min(300, 3 - math.floor(math.log10(margin.min() or 1)))
        if refuted := self._refutation(samples.round(digits), self.new_band()):
            return refuted[0]
        sampled = f"beyond {_SAMPLES:,} random points"
        if (
            set(self.net.activations) - {*STEPS, Activation.LINEAR}
            or self.net.output_type is not bool
        ):
            return Verdict("unknown", f"{sampled}: only networks of threshold units are proved")
        unfolded = unfold(self.net, *self.places)
        if flat is not None and (verdict := self._by_logic(unfolded, flat, effort)):
            return verdict
        if len(self.body.inputs) > MOST_DIMENSIONS:
            reason = f"past {MOST_DIMENSIONS} inputs, only the region's own planes are followed"
            return Verdict("unknown", f"{sampled}: {reason}")
        return self._by_cells(unfolded, effort * _WORK)

    def _by_logic(self, unfolded: Unfolded, flat: Formula, effort: float) -> Verdict | None:
        """Where each unit has one of the region's planes, as exactly as floats allow."""
        literals: dict[Any, int] = {}
        for signal, test in enumerate(flat.tests, 1):
            assert isinstance(test, HalfSpace)
            for side in (test._replace(plane=as_built(test.plane)), test):
                literals |= {side: 2 * signal, side.negated(): 2 * signal + 1}
        net = unfolded.formula
        if unfolded.rounding is None or any(
            net.tests[s - 1] not in literals for s in net.read_tests()
        ):
            return None
        draft = ThresholdGraph(len(flat.tests))
        draft.outputs = draft.include(net.draft, [literals.get(test, 0) for test in net.tests])
        wanted = flat.circuit()
        if not Logic(wanted).verify(
            draft.network(wanted.inputs, list(wanted.outputs)), effort=effort
        ):
            return None
        exact = set(unfolded.rounding) <= {None} and flat is self.region
        return self._proved(self.new_band(), exact, "by its logic")

    def _by_cells(self, unfolded: Unfolded, budget: float) -> Verdict:
        net, rounding = unfolded
        rounds = rounding is not None and set(rounding) != {None}
        in_floats = self._walk(net, rounding, budget) if rounds else None
        if in_floats is not None and (not in_floats or not self._ties_matter(net)):
            return in_floats
        verdict = self._walk(net, None, budget, exact=not rounds and rounding is not None)
        assert verdict is not None
        return in_floats if in_floats and verdict.status != "refuted" else verdict

    def _ties_matter(self, net: Formula) -> bool:
        """Whether the network might be wrong all along a boundary that it has exactly."""
        weights = (weight for unit in net.draft.units.values() for weight in unit.weights.values())
        negates = min(weights, default=1) < 0 or any(output & 1 for output in net.draft.outputs)
        both_closed = self.closed and not negates and not any(test.strict for test in net.tests)
        return not self.tolerance and not both_closed and bool(self._shared_planes(net))

    def _shared_planes(self, net: Formula) -> set[tuple[int, ...]]:
        own, wanted = (
            {unsigned(test.plane) for test in each.tests if isinstance(test, HalfSpace)}
            for each in (net, self.region)
        )
        return own & wanted

    def _walk(
        self, net: Formula, rounding: Any, budget: float, exact: bool = False
    ) -> Verdict | None:
        """With `rounding`, None if floats may matter outside the band."""
        band, unshown = self.new_band(), 0
        cells = Subdivision(net, self.region, len(self.body.inputs), band, rounding)
        cells.frame(self.box.tolist())
        shared = set() if rounding or self.tolerance else self._shared_planes(net)
        sides = [test for test in self.region.tests if isinstance(test, HalfSpace)]
        rounded = SurfaceBand([each for each in sides if unsigned(each.plane) not in shared], 0, 0)
        for piece in _with_progress(cells, budget):
            cell = piece.cell
            if 0 < cell.dimension < len(self.body.inputs) and _length(cell) > band.limit:
                on_boundary = any(not any(cell.sums(plane)) for plane in shared)
                if on_boundary and (refuted := self._refutation(_witnesses(cell), rounded)):
                    return refuted[0]
            if band.covers(cell):
                exact = False
            elif plane := band.cut(cell):
                cells.refine(piece, plane)
            elif piece.doubtful:
                return None
            elif refuted := self._refutation(_witnesses(cell), band):
                return refuted[0]
            elif band.holds([*map(float, cell.inside())]) and (plane := cell.halving()):
                cells.work += 2_000
                cells.refine(piece, plane)
            elif rounding:
                return None
            elif (unshown := unshown + 1) > _MOST_UNSHOWN:
                break
        if unshown:
            return Verdict("unknown", "on a crack, so thin that no float64 point was found in it")
        if cells.waiting:
            return Verdict("unknown", self._covered(cells.waiting))
        how = "rounding included" if rounding else "in exact arithmetic"
        if not rounding and not exact and band.around == "the boundary":
            how += "; rounding may also matter right at a unit's own line"
        return self._proved(band, exact, how)

    def _proved(self, band: Band, exact: bool, how: str) -> Verdict:
        if exact and not self.tolerance:
            return Verdict("proved", f"for every point, the boundary included ({how})", band=0.0)
        width = max(band.width, 8 * EPSILON * float(np.abs(self.box).max()))
        width = width if width == band.limit else rounded_up(width, 2)
        if "planes" in band.around:
            how += "; far from the origin, rounding widens that"
        detail = f"for every point more than {width:.3g} from {band.around} ({how})"
        return Verdict("proved", detail, band=width)

    def _covered(self, waiting: Sequence[Piece]) -> str:
        rest = f"; {_SAMPLES:,} random points agree, and more effort may decide it"
        if len(self.body.inputs) != 2:
            return f"in {counted(len(waiting), 'cell')} of space{rest}"
        import shapely

        area = 0.0
        for piece in waiting:
            if part := clipped(piece.cell, self.box.tolist()):
                area += shapely.MultiPoint(part.points()).convex_hull.area
        share = min(100, math.ceil(100 * area / np.ptp(self.box, axis=0).prod()))
        return f"on {share}% of the bounding box, and right on the other {100 - share}%{rest}"

    def _refutation(self, X: Array, band: Band) -> list[Verdict]:
        """The verdict for the first of these points that is wrong and outside the band, if any."""
        X = X[np.isfinite(X).all(axis=1)]
        expected = self.region.contains(X)
        with np.errstate(all="ignore"):
            suspects = (
                as_decisions(self.net, self.net(X[:, self.places[0]]))[:, self.places[1]]
                != expected
            )
        for row in np.flatnonzero(suspects.any(axis=1)):
            if band.holds(X[row].tolist()):
                continue
            values = reference.outputs(self.net, X[None, None, row, self.places[0]])
            actual = as_decisions(self.net, values)[0, self.places[1]]
            if wrong := np.flatnonzero(actual != expected[row]).tolist():
                example = Counterexample(
                    dict(zip(self.body.inputs, (X[row] + 0.0).tolist())),
                    {self.body.outputs[k]: int(expected[row, k]) for k in wrong},
                    {
                        self.body.outputs[k]: int(v) if (v := actual[k]) in (0, 1) else v
                        for k in wrong
                    },
                )
                return [Verdict("refuted", "by a counterexample", example)]
        return []


def _with_progress(cells: Subdivision, budget: float) -> Iterator[Piece]:
    with progress.task("proving", budget) as advance:
        while cells.waiting and cells.work < budget:
            yield from cells.differences(min(budget, cells.work + _SLICE))
            advance(_SLICE)


def _witnesses(cell: Cell) -> Array:
    """Points in or right beside a cell, those with the fewest digits first."""
    chance = random.Random(0)
    mixes = [[chance.randint(1, 10) ** 3 for _ in cell.corners] for _ in range(_WITNESSES)]
    points = [cell.inside(), *map(cell.inside, mixes)]
    floats = np.array([[float(x) if abs(x) < 1e300 else math.inf for x in p] for p in points])
    with np.errstate(all="ignore"):
        return np.concatenate([*(floats.round(digits) for digits in (0, 1, 2, 4, 8)), floats])


def _length(cell: Cell) -> float:
    extents = (max(axis) - min(axis) for axis in zip(*cell.points()))
    return max(extents) if cell.bounded else math.inf
