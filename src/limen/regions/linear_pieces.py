"""The linear regions of a network on a plane, by polygon subdivision.

Each unit in turn cuts the polygons in which its sum changes sign. All are cut at once, in floats.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import final

import numpy as np

from limen.network import reference
from limen.network.activations import Activation, Curvature, activate
from limen.network.graph import cone, stages
from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.regions.proving.sign_tests import NotPiecewiseLinear
from limen.regions.proving.unfolding import require_real
from limen.regions.tiling import Tiling
from limen.support import limits
from limen.support.errors import OptionError, excerpt, listed
from limen.support.numbers import Array

MOST_PIECES = 200_000


@final
@dataclass(frozen=True, eq=False)
class LinearPieces:
    """Convex polygons that tile a window, on each of which a network is affine.

    Attributes
    ----------
    corners : ndarray of shape (pieces, most corners, 2)
        Counter-clockwise. A piece with fewer corners repeats its first.
    maps : ndarray of shape (pieces, outputs, 3)
        Output k on piece i is ``maps[i, k] @ (x, y, 1)``. Of a smooth output, this is its sum.
    fires : ndarray of shape (pieces, outputs)
        The network's decision, which is the same all over a piece.
    labels : ndarray of shape (pieces,), or None
        The class of each piece, if the network has classes.
    """

    corners: Array
    maps: Array
    fires: Array
    labels: Array | None

    def __len__(self) -> int:
        return len(self.corners)

    @cached_property
    def polygons(self) -> Array:
        """The pieces as an array of Shapely polygons."""
        import shapely

        return shapely.remove_repeated_points(shapely.polygons(self.corners))


def linear_pieces(
    net: Network,
    bounds: Sequence[float],
    axes: Sequence[str] | None = None,
    fixed: Mapping[str, float] | None = None,
    most: int = MOST_PIECES,
) -> LinearPieces:
    """The polygons on which a network of ReLU, linear, threshold and winner units is affine.

    Parameters
    ----------
    net : Network
        With real inputs. Only its outputs may be smooth.
    bounds : sequence of float
        The window, as (left, bottom, right, top).
    axes : pair of str, optional
        The inputs that run across and up. By default, the two that are not `fixed`.
    fixed : mapping, optional
        The value at which each other input is held.
    most : int, optional
        The limit on the number of pieces.

    Returns
    -------
    LinearPieces

    Raises
    ------
    NetworkError
        If a hidden unit is smooth.
    OptionError
        If the window is empty, or the inputs do not make a plane.
    LimitError
        If there are more than `most` pieces.

    Examples
    --------
    >>> net = Network.parse("real inputs: x, y; h = relu(x - y); z = h + y")
    >>> pieces = linear_pieces(net, (1, 1, 2, 2))
    >>> pieces.maps[:, 0].tolist()
    [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]
    """
    require_real(net)
    tiling, first = Tiling(checked_window(bounds), most), len(net.inputs)
    signals, maps = np.arange(first), plane_of_inputs(net, axes, fixed)[None]
    weights, needed = net.weights, np.flatnonzero(cone(net, net.output_signals)[first:])
    last_read = np.full(len(net.signals), -1)  # the stage that last needs each signal
    order = stages(net, needed.tolist(), [net.logical])
    for number, units in enumerate(order):
        last_read[weights[units].indices] = number
    is_hidden = last_read >= 0
    last_read[list(net.output_signals)] = len(order)
    for number, units in enumerate(order):
        kind = net.activations[units[0]]
        if is_smooth(kind) and is_hidden[first + units].any():
            name = excerpt(net.units[units[is_hidden[first + units]][0]])
            raise NotPiecewiseLinear(f"{name} is a {kind} unit, which is not piecewise linear")
        sums = _sums(net, units, weights[units][:, signals].toarray(), signals, maps)
        values, parents = _activated(tiling, kind, sums)
        kept = last_read[signals] > number
        maps = np.concatenate([maps[:, kept][parents], values], axis=1)
        signals = np.append(signals[kept], first + units)
    places = {signal: place for place, signal in enumerate(signals.tolist())}
    return _decided(net, tiling, maps[:, [places[signal] for signal in net.output_signals]])


def checked_window(bounds: Sequence[float]) -> Array:
    """As its lowest and its highest corner."""
    try:
        window = np.array(bounds, float).reshape(2, 2)
    except TypeError, ValueError:
        window = np.zeros((2, 2))
    if not ((window[0] < window[1]).all() and (abs(window) < limits.COORDINATE).all()):
        raise OptionError(f"bounds are (left, bottom, right, top), not {excerpt(bounds)}")
    return window


def plane_of_inputs(
    net: Network, axes: Sequence[str] | None, fixed: Mapping[str, float] | None
) -> Array:
    """(inputs, 3): each input as an affine function of a point of the plane."""
    fixed = fixed or {}
    axes = [name for name in net.inputs if name not in fixed] if axes is None else list(axes)
    if len(set(axes)) != 2 or len(axes) != 2 or {*axes, *fixed} != set(net.inputs):
        raise OptionError(
            f"a shape needs two real inputs; of {listed(net.inputs)}, hold the rest with fixed="
        )
    rows = [
        [*(name == axis for axis in axes), 0 if name in axes else fixed[name]]
        for name in net.inputs
    ]
    return np.array(rows, float)


def as_classifier(net: Network) -> Network:
    """Real outputs without classes are given some, so that they decide as a classifier's do."""
    if net.classes is not None or net.output_type is bool:
        return net
    classes = net.outputs if len(net.outputs) > 1 else (0, 1)
    return replace(net, meaning=replace(net.meaning, classes=classes))


def is_smooth(kind: Activation) -> bool:
    straight = kind.record.curvature in (Curvature.STRAIGHT, Curvature.HINGE)
    return not (straight or kind.record.boolean)


def _sums(net: Network, units: Array, weights: Array, signals: Array, maps: Array) -> Array:
    """(pieces, units, 3), from the maps of these signals."""
    if not net.logical[units[0]]:
        sums = np.tensordot(maps, weights, (1, 1)).transpose(0, 2, 1).copy()
        sums[..., 2] += net.bias[units]
        return sums
    sums, order = np.zeros((len(maps), len(units), 3)), np.argsort(signals)
    for place, unit in enumerate(units.tolist()):
        read = order[np.searchsorted(signals, net.wiring.terms_of(unit)[0], sorter=order)]
        sums[:, place, 2] = reference.exact_sum(net, unit, maps[:, read, 2].T)
    return sums


def _activated(tiling: Tiling, kind: Activation, sums: Array) -> tuple[Array, Array]:
    """The maps of a stage's values, once it has cut the pieces; and each new piece's parent."""
    if kind.record.curvature is Curvature.STRAIGHT or is_smooth(kind):
        return sums, np.arange(len(sums))
    parents = tiling.cut_by_largest(sums) if kind.record.grouped else tiling.cut_by_each(sums)
    sums = sums[parents]
    values = activate(kind, tiling.at_middles(sums).T).T[..., None]
    return (sums * (values > 0) if kind == Activation.RELU else values * [0.0, 0, 1]), parents


def _decided(net: Network, tiling: Tiling, maps: Array) -> LinearPieces:
    """Cut further, where the decision changes."""
    classifier, first = as_classifier(net), len(net.inputs)
    kinds = {
        net.activations[s - first] if s >= first else Activation.LINEAR for s in net.output_signals
    }
    if net.output_type is bool:
        fires = maps[..., 2] > 0
    else:
        kind, assigned = kinds.pop(), len(classifier.classes or ())
        may_abstain = assigned > len(net.outputs)
        if (kinds and any(map(is_smooth, [kind, *kinds]))) or (kind.record.grouped and may_abstain):
            raise NotPiecewiseLinear("its outputs do not decide along straight lines")
        maps = maps[tiling.cut_by_largest(maps)]
        if may_abstain:
            maps = maps[tiling.cut_by_each(maps - [0, 0, 0.5 * (kind == Activation.RELU)])]
        scores = tiling.at_middles(maps)
        # A smooth output keeps the order of its sums, and a sigmoid is 1/2 where its sum is 0.
        fires = as_decisions(classifier, scores + 0.5 * (kind == Activation.SIGMOID))
    labels = None
    if net.classes is not None:
        classes = np.array([None, *net.classes][-len(net.outputs) - 1 :], object)
        labels = classes[np.where(fires.any(axis=1), 1 + fires.argmax(axis=1), 0)]
    return LinearPieces(tiling.corners, maps, fires, labels)
