"""A network of two real inputs, from above and from the side."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import numpy as np
import shapely
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path

from limen.drawing import window
from limen.drawing.activity import signal_values
from limen.drawing.plots.axes import add_legend, given_or_new, name_axes
from limen.drawing.runs import network_of
from limen.drawing.style import AMBER, BLUE, GREY, INK, LIT, SERIES, SKY, brief
from limen.network.network import Network
from limen.support.numbers import Array
from limen.verify.spec import Spec

_MOST_LINES, _MOST_SUMMED_LINES = 24, 12
_MARKERS = "os^Dv<>pXh"


def region(
    net: Any,
    *,
    spec: Spec | None = None,
    points: tuple[Any, Any] | None = None,
    domain: window.Domain | None = None,
    output: str | None = None,
    lines: bool | None = None,
    sums: bool | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Where a network fires: exact shapes for threshold units, and else contours on a grid.

    Parameters
    ----------
    net : Network or fitted estimator
        With two real inputs.
    spec : Spec, optional
        What to compare it with.
    points : (X, y), optional
        Labelled rows to show over it.
    domain : mapping, optional
        `(low, high)` for each input: the window to show.
    output : str, optional
        The output or unit to show.
    lines, sums : bool, optional
        Whether to show the first layer's lines, and the output unit's weighted sum in each cell
        between them. By default each is shown if there are few.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    net = window.showing(network_of(net), output)
    window.require_axes(net, 2, "region")
    known = None if points is None else window.Points.of(net, points)
    box, shapes = window.frame(net, spec, known, domain)
    axes = framed(ax, net, box)
    entries = shade(axes, net, box, shapes)
    count, exact = len(window.hyperplanes(net)), shapes is not None
    if lines is None:
        lines = exact and count <= _MOST_LINES
    if sums is None:
        sums = exact and count <= _MOST_SUMMED_LINES and known is None and net.depth > 1
    if lines:
        cuts = draw_lines(axes, net, box)
        if sums and len(net.outputs) == 1:
            entries |= _write_sums(axes, net, box, cuts)
    if (outline := window.geometry_of(spec)) and not _looks_like(outline, shapes, box):
        wanted = PathPatch(
            _path(outline), fill=False, edgecolor=BLUE, linestyle="--", linewidth=1.5
        )
        entries["specification"] = axes.add_patch(wanted)
    add_legend(axes, entries | ({} if known is None else scatter(axes, known)))
    return axes


def surface(
    net: Any,
    *,
    spec: Spec | None = None,
    domain: window.Domain | None = None,
    output: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """An output, or any unit, as a height over the plane. `ax` has the projection "3d".

    Parameters
    ----------
    net : Network or fitted estimator
        With two real inputs.
    spec : Spec, optional
        What to compare it with.
    domain : mapping, optional
        `(low, high)` for each input: the window to show.
    output : str, optional
        The output or unit to show.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    from mpl_toolkits.mplot3d.art3d import Poly3DCollection  # type: ignore[import-untyped]

    net = network_of(net)
    net = window.showing(net, output or net.outputs[0])
    window.require_axes(net, 2, "surface")
    box, shapes = window.frame(net, spec, None, domain)
    axes = given_or_new(ax, "3d")
    axes.locator_params(nbins=4)
    if shapes is None or not shapes[0].equals(shapes[0].convex_hull):
        x, y, X = _grid(box, 121)
        heights = net(X).reshape(x.shape).astype(float)
        axes.plot_surface(x, y, heights, cmap="viridis", rcount=121, ccount=121, antialiased=False)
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
        axes.computed_zorder = False
        for polygons, colour in ((faces, SKY), (walls, AMBER), (top, LIT)):
            if polygons and len(polygons[0]):
                axes.add_collection3d(Poly3DCollection(polygons, fc=colour, ec=INK, lw=0.6))
        axes.set(zlim=(0, 1), zticks=[0, 1])
    axes.set(xlim=box[0], ylim=box[1])
    axes.set_box_aspect((1, 1, 0.5), zoom=0.92)
    name_axes(axes, [*net.inputs, *net.outputs])
    return axes


def framed(ax: Axes | None, net: Network, box: Array) -> Axes:
    axes = given_or_new(ax)
    axes.set(xlim=box[0], ylim=box[1], aspect="equal" if window.true_to_scale(box) else "auto")
    name_axes(axes, net.inputs)
    return axes


def shade(
    axes: Axes, net: Network, box: Array, shapes: list[Any] | None, colour_bar: bool = True
) -> dict[str, Any]:
    """Colour the plane by the outputs. Gives the legend's entries."""
    if shapes is not None:
        colours = (
            [LIT]
            if len(shapes) == 1
            else [to_rgba(each, 0.55) for each in window.output_colours(net)]
        )
        patches = {
            name: PathPatch(_path(shape), fc=colours[k % len(colours)], ec=INK, lw=1.2, zorder=1)
            for k, (name, shape) in enumerate(zip(net.outputs, shapes))
        }
        for patch in patches.values():
            axes.add_artist(patch)
        return patches if 1 < len(patches) <= len(SERIES) else {}
    x, y, X = _grid(box, 400)
    if len(net.outputs) == 1:
        heights = net(X).reshape(x.shape).astype(float)
        contours = axes.contourf(x, y, heights, 10, cmap="YlOrBr", alpha=0.8)
        if colour_bar:
            axes.figure.colorbar(contours, ax=axes, shrink=0.8)
        return {}
    largest, entries = net(X).argmax(axis=1).reshape(x.shape), {}
    for index in np.unique(largest).tolist():
        colour = to_rgba(window.output_colours(net)[index % len(SERIES)], 0.3)
        axes.contourf(x, y, largest == index, [0.5, 1.5], colors=[colour])
        entries[net.outputs[index]] = Patch(facecolor=colour)
    return entries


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


def scatter(axes: Axes, points: window.Points) -> dict[str, Any]:
    size = float(np.clip(4000 / len(points.X), 6, 70))
    return {
        str(label): axes.scatter(
            points.X[points.kinds == kind, 0],
            points.X[points.kinds == kind, 1],
            s=size,
            color=SERIES[kind % len(SERIES)],
            marker=_MARKERS[kind % len(_MARKERS)],
            edgecolors=INK,
            linewidths=0.5,
            zorder=3,
        )
        for kind, label in enumerate(points.classes)
    }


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
