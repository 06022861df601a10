"""Even grids: the textbook's pulses and boxes, and ReLUs that interpolate on simplices."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from itertools import pairwise, product

import numpy as np

from limen.functions import boxes
from limen.functions.subnetwork import MOST_UNITS, Subnetwork, require_units
from limen.functions.targets import FormulaTarget, Target
from limen.support.numbers import Array, rounding_bound

MOST_INPUTS = 4
_COARSE_CELLS, _SETTLED_CELLS = 400, 10_000  # past the second, an estimate is trusted
_SAMPLED_SHARE = 0.8  # of the error, where samples may have missed the worst

Shape = tuple[int, ...]


def box_shape(target: Target, error: float) -> Shape:
    def measure(shape: Shape) -> float:
        return float(target.spread(boxes.even_walls(target.box, shape)).radius.max())

    return _shape(target, measure, error, 1, 2 if target.box.shape[1] == 1 else 1)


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


def simplex_shape(target: Target, error: float, most: float = math.inf) -> Shape | None:
    """None if that takes more than `most` nodes."""

    def measure(shape: Shape) -> float:
        walls = boxes.even_walls(target.box, shape)
        if isinstance(target, FormulaTarget):
            return float(target.bend(*boxes.between(walls)).max())
        nodes = target.values(boxes.lattice(walls)).reshape(np.add(shape, 1))
        points, values = target.known
        return float(abs(_interpolated(nodes, target.box, points) - values).max()) / _SAMPLED_SHARE

    if not isinstance(target, FormulaTarget):  # a table may itself be a grid
        own = tuple(len(np.unique(axis)) - 1 for axis in target.known[0].T)
        if (
            math.prod(own) < min(most, len(target.known[1]))
            and len(own) > 1
            and measure(own) <= error
        ):
            return _shape(target, measure, error, 2, 1, math.prod(own)) or own
    return _shape(target, measure, error, 2, 1, most) or None


def simplex_part(target: Target, shape: Shape) -> Subnetwork:
    """Kuhn's triangulation has a basis of cones, relu(min(u - node) + 1): one for each node."""
    part, cones = _skeleton(target.box, shape)
    weights = target.values(boxes.lattice(boxes.even_walls(target.box, shape)))
    weights = weights.reshape(np.add(shape, 1))
    for axis in range(len(shape)):
        weights = np.diff(weights, axis=axis, prepend=0)
    weights[(np.s_[1:],) * len(shape)] -= weights[(np.s_[:-1],) * len(shape)].copy()
    part.add("linear", dict(zip(cones, weights.ravel().tolist())), 0)
    return part


def simplex_bound(part: Subnetwork, target: FormulaTarget) -> float | None:
    """A bound on the error, from the weights, if they are those of such a grid."""
    shape, width = [0] * part.n_inputs, target.box[1] - target.box[0]
    for unit in part.units[:-1]:
        for axis in unit.weights.keys() & range(part.n_inputs):
            shape[axis] = round(abs(unit.weights[axis]) * width[axis])
    output = part.units[-1]
    if min(shape) < 1 or math.prod(n + 1 for n in shape) > min(MOST_UNITS, 1000 * len(part.units)):
        return None
    skeleton, cones = _skeleton(target.box, tuple(shape))
    known = {
        (*sorted(u.weights.items()), u.bias): s for s, u in enumerate(skeleton.units, part.n_inputs)
    }
    same = {axis: axis for axis in range(part.n_inputs)}
    for signal, unit in enumerate(part.units[:-1], part.n_inputs):
        key = (*sorted((same[source], w) for source, w in unit.weights.items()), unit.bias)
        if unit.activation != "relu" or key not in known:
            return None
        same[signal] = known[key]
    weights = {same[source]: weight for source, weight in output.weights.items()}
    if (
        output.activation != "linear"
        or len(weights) < len(output.weights)
        or weights.keys() - set(cones)
    ):
        return None
    nodes = np.array([weights.get(cone, 0.0) for cone in cones]).reshape(np.add(shape, 1))
    # A cone's height is at most `reach`, and is made of sums no larger than `size`.
    reach, size = (
        max(shape) + 1,
        (np.multiply(shape, 2 + 2 * abs(target.box).max(axis=0) / width)).sum(),
    )
    total = np.array(abs(nodes).sum())
    rounding = 2 * rounding_bound(total * reach, np.array(nodes.size)) + rounding_bound(
        total * size, np.array(4 ** len(shape))
    )
    later, earlier = ((cut,) * (len(shape) - 1) for cut in (slice(1, None), slice(-1)))
    for first in range(1, shape[0] + 1):
        nodes[first : first + 1][(slice(None), *later)] += nodes[first - 1][earlier]
    for axis in range(len(shape)):
        nodes = nodes.cumsum(axis=axis)
    walls = boxes.even_walls(target.box, shape)
    wanted = target.at(boxes.lattice(walls))
    misses = abs(nodes.ravel() + output.bias - wanted.middle) + wanted.radius
    return float(misses.max() + target.bend(*boxes.between(walls)).max() + rounding)


def _skeleton(box: Array, shape: Shape) -> tuple[Subnetwork, list[int]]:
    """The hidden units, and which is each node's cone. Nodes on one diagonal share their min."""
    part = Subnetwork(len(shape))
    scales = [Fraction(n) / (Fraction(b) - Fraction(a)) for a, b, n in zip(*box.tolist(), shape)]
    origins = [scale * Fraction(low) for scale, low in zip(scales, box[0].tolist())]
    lowest: dict[Shape, dict[int, float]] = {(): {0: float(scales[0])}}  # plus -origins[0]

    def least(offsets: Shape) -> dict[int, float]:
        if offsets not in lowest:
            axis, before = len(offsets), least(offsets[:-1])
            bias = float(origins[axis] - origins[0] + offsets[-1])
            excess = part.add("relu", before | {axis: -float(scales[axis])}, bias)
            lowest[offsets] = before | {excess: -1.0}
        return lowest[offsets]

    biases = [float(1 - first - origins[0]) for first in range(shape[0] + 1)]
    nodes = product(*(range(count + 1) for count in shape))
    return part, [
        part.add("relu", least(tuple(k - a for k in rest)), biases[a]) for a, *rest in nodes
    ]


def _interpolated(nodes: Array, box: Array, X: Array) -> Array:
    counts = np.subtract(nodes.shape, 1)
    places = (X - box[0]) / (box[1] - box[0]) * counts
    corner, rows = np.clip(places.astype(int), 0, counts - 1), np.arange(len(X))
    shares, result = places - corner, nodes[tuple(corner.T)]
    for axes in np.argsort(-shares, axis=1).T:
        before = nodes[tuple(corner.T)]
        corner[rows, axes] += 1
        result = result + shares[rows, axes] * (nodes[tuple(corner.T)] - before)
    return result


def _shape(
    target: Target,
    measure: Callable[[Shape], float],
    error: float,
    order: float,
    cost: int,
    most: float = math.inf,
) -> Shape:
    """Cells along each axis; () past `most`. The error falls about as the `order` of their size."""
    shape = (1,) * target.box.shape[1]
    found = measure(shape)
    while found > error and math.prod(shape) < min(_COARSE_CELLS, most):  # this settles proportions
        trials = [_scaled(shape, 1.2, [axis]) for axis in range(len(shape))]
        least, best = min((measure(trial), trial) for trial in trials)
        shape = best if least < 0.97 * found else _scaled(shape, 1.2, range(len(shape)))
        found = least if shape == best else measure(shape)
    factor = 4.0 ** (1 / len(shape))
    while found > error:
        if math.prod(shape) >= most:
            return ()
        wider = _scaled(shape, factor, range(len(shape)))
        require_units(cost * math.prod(wider))
        previous, found, shape = found, measure(wider), wider
        if error < found < previous < math.inf:
            rate = min(order, max(0.3, math.log(previous / found) / math.log(factor)))
            factor = (found / error) ** (1 / rate)
            if (estimate := math.prod(shape) * factor ** len(shape)) > 2 * most:
                return ()
            require_units(cost * estimate if math.prod(shape) > _SETTLED_CELLS else 0)
            factor = min(max(factor, 1.01), 8.0 ** (1 / len(shape)) * 2)
    for axis in range(len(shape)):  # the last step may have gone too far
        low, high = int(shape[axis] / max(factor, 1.2)) - 1, shape[axis]
        while high - max(low, 0) > 1 + high // 200 * len(shape) ** 2:
            trial = (*shape[:axis], (max(low, 0) + high) // 2, *shape[axis + 1 :])
            if measure(trial) <= error:
                shape, high = trial, trial[axis]
            else:
                low = trial[axis]
    return shape


def _scaled(shape: Shape, factor: float, axes: Sequence[int]) -> Shape:
    return tuple(math.ceil(n * factor) if axis in axes else n for axis, n in enumerate(shape))
