"""Linear interpolation on Kuhn's triangulation of a grid, as ReLUs, and the bound on its error."""

import math
from fractions import Fraction
from itertools import product

import numpy as np

from limen.functions import boxes
from limen.functions.grids import Shape, fine_enough
from limen.functions.subnetwork import MOST_UNITS, Subnetwork
from limen.functions.targets import FormulaTarget, Target
from limen.support.numbers import Array, rounding_bound

_SAMPLED_SHARE = 0.8  # of the error, where samples may have missed the worst
_MOST_NODES_A_UNIT = 1_000  # a network leaves out the cones whose weight is 0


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
            return fine_enough(len(own), measure, error, order=2, most=math.prod(own)) or own
    return fine_enough(target.box.shape[1], measure, error, order=2, most=most) or None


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
    if (weights := _cone_weights(part, target.box)) is None:
        return None
    walls = boxes.even_walls(target.box, [count - 1 for count in weights.shape])
    wanted = target.at(boxes.lattice(walls))
    at_nodes = _node_values(weights).ravel() + part.units[-1].bias
    misses = abs(at_nodes - wanted.middle) + wanted.radius
    between_nodes = target.bend(*boxes.between(walls)).max()
    return float(misses.max() + between_nodes + _rounding(weights, target.box))


def _cone_weights(part: Subnetwork, box: Array) -> Array | None:
    """The output's weight for each node's cone. None if the hidden units are not a grid's."""
    *hidden, output = part.units
    shape = [0] * part.n_inputs
    for unit in hidden:
        for axis in unit.weights.keys() & range(part.n_inputs):
            shape[axis] = round(abs(unit.weights[axis]) * (box[1, axis] - box[0, axis]))
    most = min(MOST_UNITS, _MOST_NODES_A_UNIT * len(part.units))
    if output.activation != "linear" or min(shape) < 1 or math.prod(n + 1 for n in shape) > most:
        return None
    skeleton, cones = _skeleton(box, tuple(shape))
    known = {
        (*sorted(unit.weights.items()), unit.bias): signal
        for signal, unit in enumerate(skeleton.units, part.n_inputs)
    }
    same = {axis: axis for axis in range(part.n_inputs)}  # each signal's twin in the skeleton
    for signal, unit in enumerate(hidden, part.n_inputs):
        key = (*sorted((same[source], w) for source, w in unit.weights.items()), unit.bias)
        if unit.activation != "relu" or key not in known:
            return None
        same[signal] = known[key]
    weights = {same[source]: weight for source, weight in output.weights.items()}
    if len(weights) < len(output.weights) or weights.keys() - set(cones):
        return None
    return np.array([weights.get(cone, 0.0) for cone in cones]).reshape(np.add(shape, 1))


def _node_values(weights: Array) -> Array:
    """The inverse of the differences that `simplex_part` takes: along diagonals, then axes."""
    nodes, others = weights.copy(), weights.ndim - 1
    later, earlier = (np.s_[1:],) * others, (np.s_[:-1],) * others
    for first in range(1, len(nodes)):
        nodes[first : first + 1, *later] += nodes[first - 1 : first, *earlier]
    for axis in range(nodes.ndim):
        nodes = nodes.cumsum(axis=axis)
    return nodes


def _rounding(weights: Array, box: Array) -> Array:
    """Of the output's sum, in the network and here; and of the sums that make each cone."""
    shape, total = np.subtract(weights.shape, 1), np.array(abs(weights).sum())
    tallest_cone = shape.max() + 1
    largest_sum = shape @ (2 + 2 * abs(box).max(axis=0) / (box[1] - box[0]))
    of_output = 2 * rounding_bound(total * tallest_cone, np.array(weights.size))
    return of_output + rounding_bound(total * largest_sum, np.array(4**weights.ndim))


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
