"""Even grids: how fine one must be for an error, and the textbook's pulses and boxes on it."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise, product

from limen.functions import boxes
from limen.functions.subnetwork import Subnetwork, require_units
from limen.functions.targets import Target

MOST_INPUTS = 4
_COARSE_CELLS, _SETTLED_CELLS = 400, 10_000  # past the second, an estimate is trusted
_SMALL_STEP = 1.2  # by which an axis is refined, while the proportions are settled
_WORTHWHILE = 0.97  # of the error, that refining one axis alone must get below
_SLOWEST_RATE = 0.3  # the least power of the cells' size that the error is taken to follow
_CLOSENESS = 200  # an axis is settled to within about one part in this

Shape = tuple[int, ...]  # the cells along each axis
Measure = Callable[[Shape], float]  # the error on a grid


def box_shape(target: Target, error: float) -> Shape:
    width = target.box.shape[1]

    def measure(shape: Shape) -> float:
        return float(target.spread(boxes.even_walls(target.box, shape)).radius.max())

    return fine_enough(width, measure, error, order=1, cost=2 if width == 1 else 1)


def box_part(target: Target, shape: Shape) -> Subnetwork:
    """A unit for each box, or in one dimension two. All is 0 outside the domain."""
    walls, part = boxes.even_walls(target.box, shape), Subnetwork(len(shape))
    heights = target.spread(walls).middle.tolist()

    def wall(axis: int, index: int) -> int:
        kind = "strict" if index == shape[axis] else "threshold"  # the far end belongs to its box
        return part.add(kind, {axis: 1}, -float(walls[axis][index]))

    terms: dict[int, float] = {}
    if len(shape) == 1:
        for index, height in enumerate(heights):
            terms |= {wall(0, index): height, wall(0, index + 1): -height}
    else:
        sides = [pairwise([wall(axis, k) for k in range(n + 1)]) for axis, n in enumerate(shape)]
        for pairs, height in zip(product(*sides), heights):
            within = {signal: sign for pair in pairs for signal, sign in zip(pair, (1, -1))}
            terms[part.add("threshold", within, -len(shape))] = height
    part.add("linear", terms, 0)
    return part


def fine_enough(
    width: int, measure: Measure, error: float, order: float, cost: int = 1, most: float = math.inf
) -> Shape:
    """A grid that meets the error, or () if it needs more than `most` cells.

    The error falls about as the cells' size to the power `order`. A cell takes `cost` units.
    """
    shape, found = _proportioned(width, measure, error, most)
    factor = 4.0 ** (1 / width)
    while found > error:
        if math.prod(shape) >= most:
            return ()
        shape = _scaled(shape, factor, range(width))
        require_units(cost * math.prod(shape))
        previous, found = found, measure(shape)
        if error < found < previous < math.inf:  # then extrapolate
            rate = min(order, max(_SLOWEST_RATE, math.log(previous / found) / math.log(factor)))
            factor = (found / error) ** (1 / rate)
            if (estimate := math.prod(shape) * factor**width) > 2 * most:
                return ()
            require_units(cost * estimate if math.prod(shape) > _SETTLED_CELLS else 0)
            factor = min(max(factor, 1.01), 2 * 8.0 ** (1 / width))
    return _coarsened(shape, measure, error, max(factor, _SMALL_STEP))


def _proportioned(width: int, measure: Measure, error: float, most: float) -> tuple[Shape, float]:
    """A coarse grid that has most cells along the axes that need them, and its error."""
    shape = (1,) * width
    found = measure(shape)
    while found > error and math.prod(shape) < min(_COARSE_CELLS, most):
        trials = [_scaled(shape, _SMALL_STEP, [axis]) for axis in range(width)]
        least, best = min((measure(trial), trial) for trial in trials)
        shape = best if least < _WORTHWHILE * found else _scaled(shape, _SMALL_STEP, range(width))
        found = least if shape == best else measure(shape)
    return shape, found


def _coarsened(shape: Shape, measure: Measure, error: float, factor: float) -> Shape:
    """Bisect each axis, since the last refinement, by this factor, may have gone too far."""
    for axis in range(len(shape)):
        low, high = max(int(shape[axis] / factor) - 1, 0), shape[axis]
        while high - low > 1 + high // _CLOSENESS * len(shape) ** 2:
            trial = (*shape[:axis], (low + high) // 2, *shape[axis + 1 :])
            if measure(trial) <= error:
                shape, high = trial, trial[axis]
            else:
                low = trial[axis]
    return shape


def _scaled(shape: Shape, factor: float, axes: Sequence[int]) -> Shape:
    return tuple(math.ceil(n * factor) if axis in axes else n for axis, n in enumerate(shape))
