"""How nearly a network is a region, where it is not that region."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.regions.bodies import Solid
from limen.regions.linear_pieces import as_classifier
from limen.regions.points import LabelledPoints
from limen.regions.shapes import Shapes
from limen.regions.tracing import traced
from limen.support.errors import LimenError
from limen.support.numbers import Array

_SAMPLES = 1 << 16
_MOST_TRACED_UNITS = 200
_MARGIN = 0.5  # of a shape's bounding box, on each side of it


class Areas(NamedTuple):
    """For each output. With other than two inputs they are volumes."""

    region: Array
    shared: Array
    wrong: Array

    @property
    def overlap(self) -> float:
        """The mean intersection over union."""
        union = self.shared + self.wrong
        return float(np.divide(self.shared, union, out=np.ones(len(union)), where=union > 0).mean())


def window_of(solid: Solid) -> Array:
    """(2, inputs): where areas are measured, since a network may fire without end."""
    margin = _MARGIN * np.ptp(solid.box, axis=0) if isinstance(solid, Shapes) else 0
    return np.array([solid.box[0] - margin, solid.box[1] + margin])


def spread_over(window: Array, count: int) -> Array:
    """Points that fill a window evenly, by an additive recurrence of irrational steps."""
    dimension, root = window.shape[1], 2.0
    for _ in range(40):  # towards the root of x^(dimension + 1) = x + 1
        root = (1 + root) ** (1 / (dimension + 1))
    shares = (0.5 + np.outer(np.arange(count), root ** -np.arange(1.0, dimension + 1))) % 1
    return window[0] + shares * (window[1] - window[0])


def areas(solid: Solid, net: Network, inputs: Sequence[int], outputs: Sequence[int]) -> Areas:
    """Exactly for a shape and a small piecewise-linear network, and else by sampling."""
    window = window_of(solid)
    if isinstance(solid, Shapes) and net.n_units <= _MOST_TRACED_UNITS:
        axes = [net.inputs[place] for place in np.argsort(inputs)]
        with suppress(LimenError):
            found = [
                traced(net, net.outputs[own], window.ravel().tolist(), axes) for own in outputs
            ]
            pairs = list(zip(solid.areas, found))
            return Areas(*np.array([(a.area, (a & b).area, (a ^ b).area) for a, b in pairs]).T)
    X = spread_over(window, _SAMPLES)
    wanted, actual = solid.contains(X), _decisions(net, X, inputs, outputs)
    shares = [each.mean(axis=0) for each in (wanted, wanted & actual, wanted != actual)]
    return Areas(*np.array(shares) * np.ptp(window, axis=0).prod())


def balanced_accuracy(
    points: LabelledPoints, net: Network, inputs: Sequence[int], outputs: Sequence[int]
) -> float:
    """The mean, over the classes, of the share of their points that the network gets right."""
    right = (_decisions(net, points.X, inputs, outputs) == points.expected).all(axis=1)
    return float(np.mean([right[points.labels == label].mean() for label in set(points.labels)]))


def _decisions(net: Network, X: Array, inputs: Sequence[int], outputs: Sequence[int]) -> Array:
    with np.errstate(all="ignore"):
        return as_decisions(as_classifier(net), net(X[:, inputs]))[:, outputs]
