"""The part of a line or a plane that is worth showing, and the exact shapes in it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import combinations, compress, islice
from typing import Any, NamedTuple

import numpy as np

from limen.functions.formulas import read_constant
from limen.network import rows
from limen.network.activations import GROUPED
from limen.network.encoding import NumberColumn
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.regions import Region
from limen.support.errors import (
    InputError,
    LimitError,
    NetworkError,
    OptionError,
    excerpt,
    listed,
)
from limen.support.numbers import Array
from limen.verify.spec import Spec

Domain = Mapping[str, Sequence[float | str]]

_PAIRED_LINES = 200
_NO_WIDTH = 1e-12  # of their distance from 0: marks this close are one point, but for rounding


class Points(NamedTuple):
    """Labelled rows to show over a plane."""

    X: Array
    kinds: Array  # each row's place in `classes`
    classes: list[Any]

    @classmethod
    def of(cls, net: Network, given: tuple[Any, Any]) -> Points:
        if not isinstance(given, tuple | list) or len(given) != 2:
            raise InputError("points is a pair: the rows X, and their labels y")
        X, labels = rows.as_inputs(net, given[0], {})[0].astype(float), np.asarray(given[1])
        rows.require_finite(net.inputs, X)
        if labels.shape != X.shape[:1] or not len(X):
            raise InputError(f"points needs one label for each of its {len(X):,} rows")
        given_labels = labels.tolist()
        labelled = [label is not None and label == label for label in given_labels]
        seen = set(compress(given_labels, labelled))
        if not seen:
            raise InputError("none of the points has a label")
        # A table's 1 is a network's "1", and the other way round.
        own = {str(label): kind for kind, label in enumerate(net.classes or ())}
        places = {label: kind for kind, label in enumerate(net.classes or ())}
        others = [label for label in seen if label not in places and str(label) not in own]
        others.sort(key=lambda label: (isinstance(label, str), label))
        classes = [*(net.classes or ()), *others]
        places = {label: kind for kind, label in enumerate(classes)}
        kinds = [places.get(x, own.get(str(x))) for x in compress(given_labels, labelled)]
        return cls(X[labelled], np.array(kinds), classes)

    def values(self, net: Network) -> Array | None:
        """Each row's target, if the network gives numbers and the labels are such."""
        if decides(net) or any(isinstance(label, str) for label in self.classes):
            return None
        return np.array(self.classes, float)[self.kinds]


def decides(net: Network) -> bool:
    """Whether the outputs choose, and do not measure: bits, classes, or the largest of several."""
    return net.output_type is bool or net.classes is not None or len(net.outputs) > 1


def showing(net: Network, name: str | None) -> Network:
    """The network with just this output, or this unit, as its output."""
    if name is None:
        return net
    kept = Meaning(domain=net.meaning.domain, error=net.error if name in net.outputs else None)
    return replace(net, outputs=(name,), output_signals=(net.signal_named(name),), meaning=kept)


def hyperplanes(net: Network) -> Array:
    """For each unit of the first layer, its weights and then its bias."""
    first, links = len(net.inputs), net.connections
    planes = np.zeros((net.n_units, first + 1))
    direct = links.sources < first
    planes[links.targets[direct], links.sources[direct]] = links.weights[direct]
    planes[:, -1] = net.bias
    return planes[(links.total(~direct) == 0) & planes[:, :-1].any(axis=1)]


def knots(net: Network) -> Array:
    """Where the first layer's sums cross 0, on a network of one input."""
    planes = hyperplanes(net)
    return np.unique(-planes[:, 1] / planes[:, 0])


def shapes(net: Network, box: Array | None = None) -> list[Any] | None:
    """Where each output fires, exactly. None if some has no such shape, or no end and no box."""
    from limen.regions.tracing import traced_together  # it loads Shapely

    if not decides(net):
        return None
    bounds = None if box is None else box.T.ravel().tolist()
    try:
        return traced_together(net, net.outputs, bounds)
    except LimitError, NetworkError, OptionError:
        return None


def geometry_of(spec: Spec | None) -> Any:
    try:
        return spec.geometry if isinstance(spec, Region) else None
    except NetworkError:
        return None


def given_ends(net: Network, domain: Domain | None) -> dict[str, Any]:
    """A user's domain, as the (low, high) of each input that it names."""
    if unknown := [excerpt(name) for name in domain or () if name not in net.inputs]:
        raise OptionError(f"no input is named {listed(unknown)}; there are {listed(net.inputs)}")
    return {name: _checked_ends(ends) for name, ends in (domain or {}).items()}


def _checked_ends(ends: Sequence[float | str]) -> tuple[float, float]:
    with suppress(TypeError, ValueError):
        low, high = (float(read_constant(end) if isinstance(end, str) else end) for end in ends)
        if -np.inf < low < high < np.inf:
            return low, high
    raise OptionError("a domain gives an input a low end and a higher one, both finite")


def known_ranges(net: Network) -> dict[str, Any]:
    """The (low, high) of each input that has a domain, or else a little more than its data had."""
    seen = {
        net.inputs[span.start]: tuple(_padded(np.array([[column.low], [column.high]]))[0].tolist())
        for column, span in (zip(net.encoding.columns, net.encoding.spans) if net.encoding else ())
        if isinstance(column, NumberColumn)
    }
    return seen | _finite(net.domain)


def _finite(domain: Any) -> dict[str, Any]:
    named = domain if isinstance(domain, Mapping) else {}
    return {name: ends for name, ends in named.items() if -np.inf < ends[0] < ends[1] < np.inf}


def frame(
    net: Network,
    spec: Spec | None = None,
    points: Points | None = None,
    domain: Domain | None = None,
) -> tuple[Array, list[Any] | None]:
    """(low, high) for each input, and the `shapes` within that."""
    given = given_ends(net, domain)
    ends = _finite(getattr(spec, "domain", None)) | known_ranges(net) | given
    found = None
    if points is not None:
        ends = dict(zip(net.inputs, around(net, points, domain)))
    elif not ends.keys() >= set(net.inputs):
        found = shapes(net) if len(net.inputs) == 2 else None
        known = [each for each in (*(found or ()), geometry_of(spec)) if each]
        marks = np.reshape([each.bounds for each in known], (-1, 2)) if known else _landmarks(net)
        ends = dict(zip(net.inputs, _padded(marks, 0.35 if net.n_units < 20 else 0.06))) | ends
    box = np.array([_checked_ends(ends[name]) for name in net.inputs])
    return box, found if (found and not given) or len(box) != 2 else shapes(net, box)


def around(net: Network, points: Points, domain: Domain | None, share: float = 0.12) -> Array:
    """(low, high) for each input: its domain, or else the points with a margin of this share."""
    ends = dict(zip(net.inputs, _padded(points.X, share))) | given_ends(net, domain)
    return np.array([ends[name] for name in net.inputs])


def true_to_scale(box: Array) -> bool:
    """Whether both axes can have one scale without making the picture a sliver."""
    return bool(np.ptp(box, axis=1).max() < 3.5 * np.ptp(box, axis=1).min())


def _landmarks(net: Network) -> Array:
    """Points near which the first layer changes."""
    if len(net.inputs) == 1:
        return knots(net)[:, None] if len(knots(net)) else np.zeros((1, 1))
    planes = hyperplanes(net)
    if net.activations and net.activations[0] in GROUPED:  # a winner changes where two sums meet
        pairs = [a - b for a, b in islice(combinations(planes, 2), _PAIRED_LINES)]
        planes = np.reshape([each for each in pairs if each[:2].any()], (-1, 3))
    planes = planes[:_PAIRED_LINES]
    planes = planes / np.hypot(planes[:, :1], planes[:, 1:2])
    meetings = np.cross(planes[:, None], planes).reshape(-1, 3)
    meetings = meetings[abs(meetings[:, 2]) > 0.3]
    if len(meetings):
        marks = np.quantile(meetings[:, :2] / meetings[:, 2:], [0.05, 0.95], axis=0)
        is_one_point = np.ptp(marks, axis=0).max() <= _NO_WIDTH * abs(marks).max()
        return marks[:1] if is_one_point else marks
    reach = 1 + 1.5 * abs(planes[:, 2]).max(initial=0)
    return np.array([[-reach] * 2, [reach] * 2])


def _padded(marks: Array, share: float = 0.12) -> Array:
    low, high = marks.min(axis=0), marks.max(axis=0)
    sizes = high - low
    if 0 < sizes.max() < 3 * sizes.min():  # the two axes are of one kind
        sizes[:] = sizes.mean()
    pad = np.where(sizes > 0, share * sizes, np.maximum(abs(low) / 2, 1))
    return np.column_stack([low - pad, high + pad])


def rings(shape: Any) -> list[Array]:
    """The corners of a shape's outlines, with those of holes running the other way."""
    import shapely

    polygons = shapely.orient_polygons(shapely.get_parts(shapely.get_parts(shape)))
    return [shapely.get_coordinates(ring) for ring in shapely.get_rings(polygons)]
