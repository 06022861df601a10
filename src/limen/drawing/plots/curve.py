"""A network of one real input, beside the curve that it follows."""

from collections.abc import Sequence
from itertools import cycle
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from limen.drawing import window
from limen.drawing.plots.axes import add_caption, add_legend, given_or_new, name_axes
from limen.drawing.runs import network_of
from limen.drawing.slices import Fixed, Slice
from limen.drawing.style import AMBER, GREY, INK, LIT, SERIES, SKY, brief
from limen.drawing.truth import wanted
from limen.network.activations import STEPS, Activation
from limen.verify.spec import Spec

_MOST_PIECES = 120  # more pulses or corners than this would hide the curve


def curve(
    net: Any,
    *,
    spec: Spec | None = None,
    points: tuple[Any, Any] | None = None,
    domain: window.Domain | None = None,
    output: str | None = None,
    axes: Sequence[str] | None = None,
    fixed: Fixed | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the outputs along one input, with a staircase's pulses, the target and its error band.

    Parameters
    ----------
    net : Network or fitted estimator
    spec, points, domain, output, axes, fixed
        As in `limen.draw`. Here `axes` names one input.
    ax : Axes, optional

    Returns
    -------
    Axes
    """
    whole = network_of(net)
    known = None if points is None else window.Points.of(whole, points)
    cut = Slice.of(whole, 1, axes, fixed, domain, known)
    net, known = cut.network(window.showing(whole, output)), known and cut.points(known)
    low, high = window.frame(net, spec, known, cut.domain)[0][0]
    knots = window.knots(net)
    edges = np.unique([low, *knots[(low < knots) & (knots < high)], high])
    # A point on each side of every knot keeps the steps upright.
    hair = (high - low) * 1e-9
    x = np.unique([*np.linspace(low, high, 1000), *edges[1:] - hair, *edges[:-1] + hair])
    Y, plot = net(x[:, None]).astype(float), given_or_new(ax)
    entries: dict[str, Any] = {}

    middle, error = Y, getattr(spec, "error", None) or net.error
    if spec is not None and set(net.outputs) <= set(whole.outputs):
        columns = list(map(whole.outputs.index, net.outputs))
        middle = wanted(whole, spec, cut.whole_rows(x[:, None]))[:, columns]
        entries["target"] = plot.plot(x, middle, color=INK, linewidth=1.4, zorder=3)[0]
    for column in middle.T if error else ():
        band = plot.fill_between(x, column - error, column + error, color=SKY, alpha=0.3, lw=0)
        entries[f"within {brief(error or 0)}"] = band
    for name, column, colour in zip(net.outputs, Y.T, cycle(SERIES)):
        label = name if len(net.outputs) > 1 else "network"
        entries[label] = plot.plot(x, column, color=colour, linewidth=2, zorder=2.5)[0]

    if len(net.outputs) == 1 and 1 < len(edges) - 1 <= _MOST_PIECES:
        hidden = set(net.activations[: net.output_signals[0] - 1])
        if hidden and hidden <= STEPS:
            levels = net((edges[:-1] + edges[1:])[:, None] / 2)[:, 0].astype(float)
            look = {
                "color": LIT,
                "edgecolor": AMBER,
                "linewidth": 0.8,
                "alpha": 0.75,
                "zorder": 0.5,
            }
            entries["pulses"] = plot.bar(edges[:-1], levels, np.diff(edges), align="edge", **look)
            plot.use_sticky_edges = False
            plot.axhline(0, color=GREY, linewidth=0.8)
        elif Activation.RELU in hidden:
            corners = edges[1:-1, None]
            entries["units"] = plot.scatter(corners, net(corners), 22, AMBER, ec=INK, zorder=4)
    if known is not None:
        heights = known.values(net)  # or else each class stands at its number
        heights = known.kinds if heights is None else heights
        entries["rows"] = plot.scatter(known.X, heights, 14, GREY, alpha=0.6, lw=0, zorder=2)
    plot.set_xlim(low, high)
    name_axes(plot, [*net.inputs, *net.outputs[: len(net.outputs) == 1]])
    add_legend(plot, entries if len(entries) > 1 else {})
    add_caption(plot, cut.caption)
    return plot
