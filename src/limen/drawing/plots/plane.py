"""A network over a plane of two real inputs, from above and from the side."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.contour import ContourSet
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from limen import api
from limen.drawing import window
from limen.drawing.activity import as_rows, failing_inputs, signal_values
from limen.drawing.plots.axes import add_caption, add_legend, given_or_new, name_axes, plain
from limen.drawing.runs import network_of
from limen.drawing.slices import Fixed, Slice
from limen.drawing.style import AMBER, BLUE, GREY, INK, LIT, PAPER, SERIES, SKY, brief, shown
from limen.network.activations import Activation
from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.properties import Property
from limen.regions.linear_pieces import MOST_PIECES, as_classifier, linear_pieces
from limen.support import limits
from limen.support.errors import LimitError, NetworkError, counted, note
from limen.support.numbers import Array
from limen.verify.spec import Spec

_MOST_LINES, _MOST_SUMMED_LINES = 24, 12
_MOST_SHOWN_PIECES = 600
_MOST_POINTS, _MOST_CLASSES = 20_000, 100
_HEIGHTS = "YlOrBr"
_MARKERS = "os^Dv<>pXh"


def region(
    net: Any,
    *,
    spec: Spec | None = None,
    points: tuple[Any, Any] | None = None,
    domain: window.Domain | None = None,
    output: str | None = None,
    axes: Sequence[str] | None = None,
    fixed: Fixed | None = None,
    lines: bool | None = None,
    sums: bool | None = None,
    pieces: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot where a network fires, or which class it gives, over a plane of two inputs.

    The shapes are exact unless a hidden unit is smooth. A real output is shown by contours.

    Parameters
    ----------
    net : Network or fitted estimator
    spec, points, domain, output, axes, fixed
        As in `limen.draw`.
    lines, sums, pieces : bool, optional
        Whether to show the first layer's lines, the output unit's sum in each cell between them,
        and a ReLU network's linear pieces. By default each is shown if there are few.
    ax : Axes, optional

    Returns
    -------
    Axes

    Raises
    ------
    NetworkError
        If the network has delays, or fewer than two real inputs.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> net = Network.parse("real inputs: a, b, c; y = a + b + c >= 1")
    >>> region(net, axes=["c", "a"], fixed={"b": 1}, ax=Figure().add_subplot()).get_xlabel()
    'c'
    """
    net = network_of(net)
    known = None if points is None else window.Points.of(net, points)
    cut = Slice.of(net, 2, axes, fixed, domain, known)
    breach = _breach(net, spec) if cut.is_whole else None
    to_scale = net.encoding is None  # a table's columns each have a unit of their own
    net, known = cut.network(window.showing(net, output)), known and cut.points(known)
    spec = _on_this_plane(spec, cut)
    box, shapes = window.frame(net, spec, known, cut.domain)
    ax = framed(ax, net, box, to_scale)
    values = None if known is None else known.values(net)
    entries = shade(ax, net, box, shapes, values=values)
    count = len(window.hyperplanes(net))
    are_steps = shapes is not None and not net.groups and bool(net.boolean[2:].all())
    if lines is None:
        lines = are_steps and count <= _MOST_LINES
    if sums is None:
        sums = are_steps and count <= _MOST_SUMMED_LINES and known is None and net.depth > 1
    if lines:
        cuts = draw_lines(ax, net, box)
        if sums and len(net.outputs) == 1:
            entries |= _write_sums(ax, net, box, cuts)
    if pieces or (pieces is None and Activation.RELU in net.activations):
        entries |= _draw_pieces(ax, net, box, insist=bool(pieces))
    if (outline := window.geometry_of(spec)) and not _looks_like(outline, shapes, box):
        wanted = PathPatch(
            _path(outline), fill=False, edgecolor=BLUE, linestyle="--", linewidth=1.5
        )
        entries["specification"] = ax.add_patch(wanted)
    if known is not None:
        entries = with_points(ax, net, known, entries)
    if breach is not None:
        look: dict[str, Any] = {"marker": "X", "ec": PAPER, "zorder": 5, "clip_on": False}
        entries["the property fails"] = ax.scatter(breach[0], breach[1], 200, BLUE, **look)
    add_legend(ax, entries)
    add_caption(ax, cut.caption)
    return ax


def _breach(net: Network, spec: Spec | None) -> Array | None:
    """A point at which a property fails, since a property has no outline to draw."""
    inputs = failing_inputs(api.check(net, spec)) if isinstance(spec, Property) else None
    return None if inputs is None else as_rows(net, inputs)[0]


def _on_this_plane(spec: Spec | None, cut: Slice) -> Spec | None:
    if spec is not None and not cut.is_whole:
        note("a slice is drawn without the specification")
        return None
    return spec


def _draw_pieces(ax: Axes, net: Network, box: Array, insist: bool) -> dict[str, Any]:
    most = MOST_PIECES if insist else _MOST_SHOWN_PIECES
    try:
        pieces = linear_pieces(net, box.T.ravel().tolist(), most=most)
    except LimitError, NetworkError:
        if insist:
            raise
        return {}
    width = 0.5 if len(pieces) <= _MOST_SHOWN_PIECES else 0.15
    ax.add_collection(PolyCollection([*pieces.corners], fc="none", ec=GREY, lw=width, zorder=1.5))
    return {counted(len(pieces), "linear piece"): Patch(fc="none", ec=GREY)}


def surface(
    net: Any,
    *,
    spec: Spec | None = None,
    domain: window.Domain | None = None,
    output: str | None = None,
    axes: Sequence[str] | None = None,
    fixed: Fixed | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot an output, or any unit, as a height over a plane of two inputs.

    Parameters
    ----------
    net : Network or fitted estimator
    spec, domain, output, axes, fixed
        As in `limen.draw`.
    ax : Axes, optional
        With the projection "3d".

    Returns
    -------
    Axes
    """
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]

    net = network_of(net)
    cut = Slice.of(net, 2, axes, fixed, domain)
    net = cut.network(window.showing(net, output or net.outputs[0]))
    box, shapes = window.frame(net, _on_this_plane(spec, cut), None, cut.domain)
    plot = given_or_new(ax, "3d")
    plot.locator_params(nbins=4)
    if shapes is None or not shapes[0].equals(shapes[0].convex_hull):
        x, y, X = _grid(box, 121)
        heights = net(X).reshape(x.shape).astype(float)
        plot.plot_surface(x, y, heights, cmap="viridis", rcount=121, ccount=121, antialiased=False)
    else:  # a step, or a convex plateau, is a few flat faces
        ring = shapely.get_coordinates(shapes[0])
        floor = shapely.get_parts(_whole(box).difference(shapes[0]))
        faces = [
            np.pad(shapely.get_coordinates(part.exterior), [(0, 0), (0, 1)])
            for part in floor
            if part
        ]
        walls = [[(*a, 0), (*b, 0), (*b, 1), (*a, 1)] for a, b in pairwise(ring)]
        top = [np.pad(ring, [(0, 0), (0, 1)], constant_values=1)]
        plot.computed_zorder = False
        for polygons, colour in ((faces, SKY), (walls, AMBER), (top, LIT)):
            if polygons and len(polygons[0]):
                plot.add_collection3d(Poly3DCollection(polygons, fc=colour, ec=INK, lw=0.6))
        plot.set(zlim=(0, 1), zticks=[0, 1])
    plot.set(xlim=box[0], ylim=box[1])
    plot.set_box_aspect((1, 1, 0.5), zoom=0.92)
    name_axes(plot, [*net.inputs, *net.outputs])
    add_caption(plot, cut.caption)
    return plot


def framed(ax: Axes | None, net: Network, box: Array, to_scale: bool) -> Axes:
    axes, is_equal = given_or_new(ax), to_scale and window.true_to_scale(box)
    axes.set(xlim=box[0], ylim=box[1], aspect="equal" if is_equal else "auto")
    name_axes(axes, net.inputs)
    return axes


def shade(
    axes: Axes,
    net: Network,
    box: Array,
    shapes: list[Any] | None,
    colour_bar: bool = True,
    values: Array | None = None,
    lit: bool = False,
) -> dict[str, Any]:
    """Colour the plane by the outputs. Gives the legend's entries.

    The scale of a real output reaches the `values` too. With `lit`, a lone output is yellow where
    it fires, even if it has classes.
    """
    if not window.decides(net):
        _shade_heights(axes, net, box, colour_bar, values)
        return {}
    # With a class more than there are outputs, the first is where none fires.
    names = [str(label) for label in net.classes or net.outputs]
    spare = len(names) - len(net.outputs)
    colours = [to_rgba(SERIES[k % len(SERIES)], 0.35) for k in range(len(names))]
    if len(names) == 1 or (lit and len(net.outputs) == 1):
        colours = [to_rgba(PAPER)] * spare + [to_rgba(LIT)]
    if shapes is None:
        x, y, X = _grid(box, 400)
        fires = as_decisions(as_classifier(net), net(X))
        kinds = np.where(fires.any(axis=1), fires.argmax(axis=1) + spare, spare - 1)
        for kind in np.unique(kinds[kinds >= 0]).tolist():
            inside = (kinds == kind).reshape(x.shape)
            axes.contourf(x, y, inside, [0.5, 1.5], colors=[colours[kind]])
    else:
        if spare:
            rest = _whole(box).difference(shapely.union_all(shapes))
            axes.add_artist(PathPatch(_path(rest), fc=colours[0], lw=0, zorder=0.9))
        for shape, colour in zip(shapes, colours[spare:]):
            axes.add_artist(PathPatch(_path(shape), fc=colour, ec=INK, lw=1.2, zorder=1))
    keys = {name: Patch(facecolor=colour) for name, colour in zip(names, colours)}
    return keys if 1 < len(keys) <= len(SERIES) else {}


def _shade_heights(
    axes: Axes, net: Network, box: Array, colour_bar: bool, values: Array | None
) -> None:
    x, y, X = _grid(box, 400)
    heights = net(X).reshape(x.shape).astype(float)
    reached = np.append(heights, () if values is None else values)
    levels = MaxNLocator(12, steps=[1, 2, 5, 10]).tick_values(reached.min(), reached.max())
    contours = axes.contourf(x, y, heights, levels, cmap=_HEIGHTS)
    if colour_bar:
        bar = axes.figure.colorbar(contours, ax=axes, shrink=0.8)
        bar.set_label(shown(net.outputs[0]), **plain())


def draw_lines(axes: Axes, net: Network, box: Array, **style: Any) -> list[Any]:
    """The first layer's lines, as far as they lie in the box."""
    cuts, middle, reach = [], box.mean(axis=1), np.ptp(box, axis=1).sum()
    for plane in window.hyperplanes(net):
        a, b, c = plane / np.hypot(*plane[:2])
        foot, heading = middle - (middle @ (a, b) + c) * np.array([a, b]), np.array([-b, a])
        cuts.append(shapely.LineString([foot - reach * heading, foot + reach * heading]))
        (line,) = axes.plot(*shapely.get_coordinates(cuts[-1]).T, color=GREY, linewidth=0.7)
        line.set(**style)
    return cuts


def with_points(
    axes: Axes, net: Network, points: window.Points, entries: dict[str, Any], largest: float = 70
) -> dict[str, Any]:
    """Draw rows over a shaded plane. Gives the legend's entries, with each class's marker."""
    some = slice(None, None, 1 + len(points.X) // _MOST_POINTS)
    (x, y), kinds, values = points.X[some].T, points.kinds[some], points.values(net)
    size = float(np.clip(largest * 60 / len(x), min(6, largest), largest))
    look: dict[str, Any] = {"edgecolors": INK, "linewidths": 0.5, "zorder": 3}
    if values is not None:  # in the colours of the contours, so that an error shows as a contrast
        scales = (each.norm for each in axes.collections if isinstance(each, ContourSet))
        look |= {"cmap": _HEIGHTS, "norm": next(scales, None)}
        axes.scatter(x, y, size, values[some], **look)
        return entries
    limits.require(len(points.classes), _MOST_CLASSES, "classes among the points")
    entries = dict(entries)
    for kind, label in enumerate(points.classes):
        colour, marker = SERIES[kind % len(SERIES)], _MARKERS[kind % len(_MARKERS)]
        dots = axes.scatter(x[kinds == kind], y[kinds == kind], size, colour, marker=marker, **look)
        entries[str(label)] = (entries[str(label)], dots) if str(label) in entries else dots
    return entries


def _write_sums(axes: Axes, net: Network, box: Array, cuts: list[Any]) -> dict[str, Any]:
    """In each cell that has room, what the output's sources give it, if that is one number."""
    first, links, whole = len(net.inputs), net.connections, _whole(box)
    unit = net.output_signals[0] - first
    # Under an OR of parts, the telling sum is that of the part which comes nearest to firing.
    sources = links.sources[links.of(unit)].tolist()
    is_or = (links.weights[links.of(unit)] >= -net.bias[unit]).all() and net.bias[unit] < 0
    units = [s - first for s in sources] if is_or and net.levels[min(sources)] > 1 else [unit]
    if not net.logical[units].all():
        return {}
    noded = shapely.get_parts(shapely.union_all([whole.exterior, *cuts]))
    cells = [c for c in shapely.get_parts(shapely.polygonize(noded)) if whole.contains(c.centroid)]
    room = np.ptp(box, axis=1).max() / 55
    places = [*_centres(cells, room)]
    values = signal_values(net, np.reshape(places, (-1, 2)))
    totals = [values[:, links.sources[links.of(u)]] @ links.weights[links.of(u)] for u in units]
    nearest = np.argmax(np.array(totals) + net.bias[units, None], axis=0)
    for row, place in enumerate(places):
        fires = values[row, first + unit]
        look = {"color": INK, "weight": "bold", "size": "x-large"} if fires else {"color": GREY}
        axes.text(*place, brief(totals[nearest[row]][row]), ha="center", va="center").set(**look)
    needs = {brief(-bias) for bias in net.bias[units]}
    whose = "the sum" if units == [unit] else "a part's sum"
    return {f"{whose} reaches {needs.pop() if len(needs) == 1 else 'its threshold'}": Patch(fc=LIT)}


def _looks_like(outline: Any, shapes: list[Any] | None, box: Array) -> bool:
    if not shapes:
        return False
    ours, theirs, hair = shapely.union_all(shapes), shapely.union_all(outline), np.ptp(box[0]) / 1e3
    return ours.symmetric_difference(theirs).buffer(-hair).is_empty


def _centres(cells: list[Any], room: float) -> Iterator[tuple[float, float]]:
    for cell in cells:
        if core := cell.buffer(-room):
            yield core.centroid.coords[0]


def _whole(box: Array) -> Any:
    return shapely.box(*box.T.ravel())


def _grid(box: Array, side: int) -> tuple[Array, Array, Array]:
    x, y = np.meshgrid(*(np.linspace(low, high, side) for low, high in box))
    return x, y, np.column_stack([x.ravel(), y.ravel()])


def _path(shape: Any) -> Path:
    return Path.make_compound_path(*(Path(ring, closed=True) for ring in window.rings(shape)))
