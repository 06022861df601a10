"""Choosing a construction for an error, or the least error for a number of units."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import final

import numpy as np

from limen.functions import boxes, grids, simplices
from limen.functions.composition import composed
from limen.functions.corridor import corridor_around
from limen.functions.decomposition import NotDecomposable
from limen.functions.sigmoids import sigmoids
from limen.functions.splines import Spline, add_spline, tightest
from limen.functions.staircase import staircase
from limen.functions.subnetwork import Subnetwork, require_units
from limen.functions.targets import FormulaTarget, SampledTarget, Target
from limen.support import limits
from limen.support.errors import LimitError, OptionError, excerpt, listed
from limen.support.numbers import rounding_bound
from limen.support.options import checked_effort

_ACTIVATIONS = ("threshold", "relu", "sigmoid")
_METHODS = ("textbook", "grid")
_ROOM = 0.0005  # the share of the error that is left for rounding and for the proof
_LEAST_ROOM = 2.0**-44  # of the function's largest value
_ESTIMATE_CELLS = 4096  # from which a curve's units are estimated, to refuse it quickly
_CLOSENESS, _FINEST = 1.002, 1e-14  # of the search for the least error


@final
@dataclass(frozen=True)
class Construction:
    activation: str
    on_grid: bool
    layered: bool
    effort: float

    @classmethod
    def of(
        cls,
        width: int,
        method: str | None = None,
        activation: str | None = None,
        layered: bool = False,
        effort: float = 1,
    ) -> Construction:
        for name, value, known in (
            ("method", method, _METHODS),
            ("activation", activation, _ACTIVATIONS),
        ):
            if value not in (None, *known):
                raise OptionError(f"{name} is one of {listed(known)} here, not {excerpt(value)}")
        steps = method == "textbook" or (width == 1 and method is None)
        activation = activation or ("threshold" if steps else "relu")
        on_grid = method is not None or (width > 1 and activation == "threshold")
        if activation == "sigmoid" and (width > 1 or on_grid):
            raise OptionError("sigmoid units are fitted to one input, with no method; use relu")
        if layered and width > 1 and activation == "relu":
            raise OptionError("layered does not apply to ReLUs over several inputs")
        return cls(activation, on_grid, layered, checked_effort(effort))

    def part(self, target: Target, error: float) -> Subnetwork:
        """Within the error, and with room for its own rounding."""
        size = float(abs(target.known[1]).max())
        room = max(_ROOM * error, _LEAST_ROOM * size)
        while room < error / 2:
            part = self._part(target, error - room)
            if (needed := _rounding(part, target)) <= room:
                return part
            room = 2 * needed
        raise LimitError(f"an error of {error:g} is too fine for this function in float64")

    def _part(self, target: Target, error: float) -> Subnetwork:
        width = target.box.shape[1]
        if width == 1 and not self.on_grid:
            return self._curve(target, error)
        best = None
        if isinstance(target, FormulaTarget) and not self.on_grid:
            with suppress(NotDecomposable):
                best = composed(target, error)
        if best is None:
            limits.require(width, grids.MOST_INPUTS, "inputs for a grid")
        if self.activation == "threshold":
            return grids.box_part(target, grids.box_shape(target, error))
        if width <= grids.MOST_INPUTS and (
            shape := simplices.simplex_shape(target, error, best.n_hidden if best else math.inf)
        ):
            grid = simplices.simplex_part(target, shape)
            best = grid if best is None or grid.n_hidden < best.n_hidden else best
        assert best is not None
        return best

    def _curve(self, target: Target, error: float) -> Subnetwork:
        if not (isinstance(target, SampledTarget) and target.is_table):
            rises = np.diff(target.values(boxes.lattice(boxes.about(target.box, _ESTIMATE_CELLS))))
            if self.activation == "threshold":
                require_units(abs(rises).sum() / (2 * error))
            else:
                require_units(np.sqrt(abs(np.diff(rises)) / error).sum() / 4)
        corridor = corridor_around(target, error)
        if self.activation == "threshold":
            return staircase(corridor, error)
        if self.activation == "sigmoid":
            return sigmoids(corridor, error, self.effort)
        add_spline(part := Subnetwork(1), 0, tightest(corridor, error), layered=self.layered)
        return part


def _rounding(part: Subnetwork, target: Target) -> float:
    if part.n_inputs == 1 and (spline := Spline.of(part, part.n_hidden + 1, 0)):
        return spline.rounding(*target.box[:, 0])
    output = part.units[-1]
    size = np.abs([*output.weights.values(), output.bias]).sum()
    return 3 * float(rounding_bound(size, np.array(len(output.weights))))


def within_units(
    make: Callable[[float], Sequence[Subnetwork]], units: int, largest: float
) -> tuple[Sequence[Subnetwork], float]:
    """The parts for about the least error that takes no more hidden units, and that error."""
    require_units(units)

    def size(parts: Sequence[Subnetwork]) -> int:
        return sum(part.n_hidden for part in parts)

    best, high, low = make(largest), largest, 0.0
    if size(best) > units:
        raise OptionError(f"this construction needs at least {size(best):,} hidden units")
    while high > _CLOSENESS * low:
        error = math.sqrt(low * high) if low else high / 4
        try:
            parts = make(error)
        except LimitError, OptionError:
            parts = None
        if parts is not None and size(parts) <= units:
            best, high = parts, error
        else:
            low = error
        if high < _FINEST * largest:
            break
    return best, high
