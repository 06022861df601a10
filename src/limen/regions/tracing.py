"""From a piecewise-linear network back to polygons."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np
import shapely

from limen.network.activations import Activation
from limen.network.labels import as_decisions
from limen.network.metadata import Label
from limen.network.network import Network
from limen.regions.linear_pieces import (
    LinearPieces,
    as_classifier,
    checked_window,
    is_smooth,
    linear_pieces,
    plane_of_inputs,
)
from limen.regions.proving.sign_tests import NotPiecewiseLinear
from limen.regions.proving.subdivision import cells_of
from limen.regions.proving.unfolding import Unfolding, require_real
from limen.support.errors import OptionError, listed
from limen.support.numbers import Array
from limen.verify.cells import Cell, Corner, clipped
from limen.verify.halfspaces import Plane, plane_of, unsigned

_SAME_CORNER = 2.0**-36  # of the window's size
_FAR, _FAR_POINTS = 1e12, 720  # a circle on which a region without an end usually shows
_ENDLESS = "this region has no end; give bounds=(left, bottom, right, top)"


class _ChosenOutputs(NamedTuple):
    """The region where one of these outputs fires; or else, where none does."""

    outputs: list[int]
    negated: bool = False

    def of(self, fires: Array) -> Array:
        return fires[:, self.outputs].any(axis=1) != self.negated


def traced(
    net: Network,
    output: Label | None,
    bounds: Sequence[float] | None,
    axes: Sequence[str] | None = None,
    fixed: Mapping[str, float] | None = None,
) -> Any:
    """`Region.of` describes it."""
    return traced_together(net, [output], bounds, axes, fixed)[0]


def traced_together(
    net: Network,
    outputs: Sequence[Label | None],
    bounds: Sequence[float] | None,
    axes: Sequence[str] | None = None,
    fixed: Mapping[str, float] | None = None,
) -> list[Any]:
    """The shape of each output. They share one subdivision into linear pieces."""
    require_real(net)
    choices = [_chosen(net, output) for output in outputs]
    plane, net = plane_of_inputs(net, axes, fixed), as_classifier(net)
    pieces = cache(lambda: linear_pieces(net, () if bounds is None else bounds, axes, fixed))
    return [_shape(net, choice, plane, bounds, pieces) for choice in choices]


def _shape(
    net: Network,
    choice: _ChosenOutputs,
    plane: Array,
    bounds: Sequence[float] | None,
    pieces: Callable[[], LinearPieces],
) -> Any:
    def holds(points: Array) -> Array:
        with np.errstate(all="ignore"):
            return choice.of(as_decisions(net, net(points @ plane[:, :2].T + plane[:, 2])))

    if bounds is None and holds(_FAR * _circle(_FAR_POINTS)).any():
        raise OptionError(_ENDLESS)
    if bounds is None and len(net.inputs) > 2:
        raise OptionError("a slice needs bounds=(left, bottom, right, top)")
    window, edges = None if bounds is None else checked_window(bounds), None
    # Cells follow only the lines that matter, which for threshold logic are few of them.
    if window is None or (len(net.inputs) == 2 and Activation.RELU not in net.activations):
        edges = _exact_edges(net, choice, plane.argmax(axis=1).tolist(), window)
    if edges is None:
        assert window is not None
        edges = _outer_edges(pieces().corners[choice.of(pieces().fires)], window)
    lines = (
        shapely.node(shapely.multilinestrings(np.reshape(edges, (-1, 2, 2)))) if len(edges) else []
    )
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    if not len(faces):
        return shapely.Polygon()
    return shapely.union_all(faces[holds(shapely.get_coordinates(shapely.point_on_surface(faces)))])


def _chosen(net: Network, output: Label | None) -> _ChosenOutputs:
    classes, count = net.classes or (), len(net.outputs)
    if output is None and count == 1:
        return _ChosenOutputs([0])
    if output in net.outputs and output not in classes:
        return _ChosenOutputs([net.outputs.index(output)])
    if str(output) in (spelled := [*map(str, classes)]) or output in classes:
        place = classes.index(output) if output in classes else spelled.index(str(output))
        place -= len(classes) - count  # with one class more, the first is where none fires
        return (
            _ChosenOutputs([place]) if place >= 0 else _ChosenOutputs([*range(count)], negated=True)
        )
    names = dict.fromkeys(map(str, (*net.outputs, *classes)))
    raise OptionError(f"name one of the outputs{' or classes' if classes else ''}: {listed(names)}")


def _circle(count: int) -> Array:
    turns = (np.arange(count) + 0.5) * 2 * np.pi / count
    return np.column_stack([np.cos(turns), np.sin(turns)])


def _exact_edges(
    net: Network, choice: _ChosenOutputs, axes: list[int], window: Array | None
) -> Any:
    """None if the network cannot be unfolded, and there is a window in which to try otherwise."""
    cells = []
    try:
        for logic, _, within in Unfolding(net, axes, choice.outputs):
            graph = logic.graph.tidied()
            graph.outputs = [graph.add([(each, 1) for each in graph.outputs], 1) ^ choice.negated]
            cells += [c for c in cells_of(logic.with_graph(graph), 2, within) if c.dimension == 2]
    except NotPiecewiseLinear as error:
        if window is None and any(map(is_smooth, net.activations)):
            raise
        if window is None:
            raise OptionError(f"{error}, so give bounds=(left, bottom, right, top)") from None
        return None
    if window is not None:
        cells = [part for cell in cells if (part := clipped(cell, window.tolist()))]
    elif not all(cell.bounded for cell in cells):
        raise OptionError(_ENDLESS)
    # Sides cancel exactly, so the cells leave no seams, as a union in floats would.
    return list(_boundary(cells))


def _outer_edges(corners: Array, window: Array) -> Array:
    """The edges that an odd number of these polygons have. Corners that nearly meet are merged."""
    points = corners.reshape(-1, 2)
    steps = np.round((points - window[0]) / (window[1] - window[0]) / _SAME_CORNER)
    _, firsts, places = np.unique(steps @ [1, 1j], return_index=True, return_inverse=True)
    starts = places.reshape(corners.shape[:2])
    ends = np.sort([starts.ravel(), np.roll(starts, -1, axis=1).ravel()], axis=0)
    keys, counts = np.unique(ends[0] * len(firsts) + ends[1], return_counts=True)
    pairs = np.column_stack(np.divmod(keys[counts % 2 == 1], len(firsts) or 1))
    return points[firsts][pairs[pairs[:, 0] != pairs[:, 1]]]


def _boundary(cells: Sequence[Cell]) -> Iterator[list[tuple[float, float]]]:
    """The stretches that have a cell on just one side."""
    ends: dict[Plane, Counter[tuple[Fraction, Fraction]]] = defaultdict(Counter)
    for cell in cells:
        for (a, own), (b, other) in combinations(zip(cell.corners, cell.walls), 2):
            if own & other:
                ends[_through(a, b)].update((Fraction(x, w), Fraction(y, w)) for x, y, w in (a, b))
    for counts in ends.values():
        changes = sorted(point for point, count in counts.items() if count % 2)
        for stretch in zip(changes[::2], changes[1::2]):
            yield [(float(x), float(y)) for x, y in stretch]


def _through(a: Corner, b: Corner) -> Plane:
    return unsigned(plane_of([a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))]))
