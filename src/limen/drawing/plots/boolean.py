"""Figures of Boolean functions, and of signals in time."""

from dataclasses import replace
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from limen import api
from limen.drawing import truth, window
from limen.drawing.activity import as_rows, signal_values, stimulus
from limen.drawing.karnaugh import karnaugh_map
from limen.drawing.plots.axes import given_or_new, name_axes, plain
from limen.drawing.plots.painting import paint
from limen.drawing.plots.plane import draw_lines, shade
from limen.drawing.style import AMBER, BLUE, FAINT, GREY, INK, PAPER, RED, shown
from limen.logic import Logic
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import NetworkError
from limen.support.numbers import Array
from limen.verify.spec import Spec

_MOST_NAMES, _MOST_CELLS = 48, 10_000_000
_SQUARE = np.array([[-0.4, 1.4], [-0.4, 1.4]])


def table(subject: Network | Logic, *, spec: Spec | None = None, ax: Axes | None = None) -> Axes:
    """The truth table, with the hidden units' columns. What differs from `spec` is marked.

    Parameters
    ----------
    subject : Network or Logic
    spec : Spec, optional
        What to compare it with.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    return paint(truth.truth_table(subject, spec), ax)


def karnaugh(
    subject: Network | Logic,
    *,
    spec: Spec | None = None,
    output: str | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The Karnaugh map of an output or a unit. A two-level network's hidden units are groups.

    Parameters
    ----------
    subject : Network or Logic
    spec : Spec, optional
        What to compare it with.
    output : str, optional
        The output or unit to show.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    return paint(karnaugh_map(subject, spec, output), ax)


def square(subject: Network | Logic, *, output: str | None = None, ax: Axes | None = None) -> Axes:
    """The four rows of two inputs, with the lines that part them, or the reason that none does.

    Each line is drawn midway between the rows that it parts, since it may pass through one.

    Parameters
    ----------
    subject : Network or Logic
    output : str, optional
        The output or unit to show.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    if len(subject.inputs) != 2:
        raise NetworkError(f"a square needs two inputs, not {len(subject.inputs):,}")
    columns = truth.Columns.of(subject, None, 2)
    name, values = columns.one(output)
    cared, fires, axes = ~np.isnan(values), values >= 0.5, given_or_new(ax)
    separation = api.separable(columns.X[cared], fires[cared]) if cared.any() else None
    net = None
    if isinstance(subject, Network):
        is_class = subject.classes is not None and subject.outputs == (name,)
        net = subject if is_class else window.showing(subject, name)
    if net is None and separation:
        net = separation.network
    if net is not None:
        plane = _midway(net, columns.X)
        shade(axes, plane, _SQUARE, window.shapes(plane, _SQUARE), lit=True)
        if plane.boolean[2:].all():
            draw_lines(axes, plane, _SQUARE, color=INK, linewidth=1.2)
    caption = f"{columns.title(name)}: one line is enough"
    if separation is not None and not separation:
        caption = (
            f"{columns.title(name)}: no one line will do. The middle lies between the 1s\n"
            "and between the 0s, so it would be on both sides."
        )
        for chosen, colour in ((fires, BLUE), (~fires, GREY)):
            axes.plot(*columns.X[chosen].T, color=colour, linestyle=":", linewidth=2)
        axes.scatter(0.5, 0.5, 160, RED, marker="X", zorder=3)
    axes.scatter(*columns.X.T, 700, np.where(fires, BLUE, PAPER), ec=INK, lw=1.5, zorder=3)
    for row, on, known in zip(columns.X, fires, cared):
        look = {"ha": "center", "va": "center_baseline", "size": 14, "color": PAPER if on else INK}
        axes.text(*row, str(int(on)) if known else "–", zorder=4, **look)
    axes.set(xlim=_SQUARE[0], ylim=_SQUARE[1], xticks=[0, 1], yticks=[0, 1], aspect="equal")
    axes.set_title(caption, size="medium", **plain())
    name_axes(axes, subject.inputs)
    return axes


def _midway(net: Network, X: Array) -> Network:
    """The network over the whole plane, with each threshold as far from these rows as can be."""
    trace, bias, sparse = net.trace(X), net.bias.copy(), net.wiring.sparse
    for unit in np.flatnonzero(net.logical):
        sums, fires = trace.sums[:, unit], trace.values[:, unit] > 0
        if fires.any() and not fires.all():
            bias[unit] -= (sums[fires].min() + sums[~fires].max()) / 2
    unmarked = replace(sparse, vetoes=np.zeros_like(sparse.vetoes))
    wiring = replace(net.wiring, sparse=unmarked, bias=bias, typed={})
    meaning = Meaning(classes=net.classes)
    return replace(net, real_inputs=(True, True), wiring=wiring, meaning=meaning)


def raster(net: Network, inputs: Any = None, *, ax: Axes | None = None) -> Axes:
    """A mark for each tick at which a signal is on. By default each input is on for one tick.

    Parameters
    ----------
    net : Network
    inputs : array_like of shape (ticks, inputs) or mapping, optional
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    X = as_rows(net, stimulus(net) if inputs is None else inputs)
    limits.require(len(X) * len(net.signals), _MOST_CELLS, "ticks times signals for a raster")
    ticks, signals = np.nonzero(signal_values(net, X) > 0)
    kinds = [GREY] * len(net.inputs) + [BLUE] * net.n_units
    for signal in net.output_signals:
        kinds[signal] = AMBER
    axes, count = given_or_new(ax), len(net.signals)
    width = float(np.clip(220 / len(X), 0.5, 7))
    axes.vlines(ticks, signals - 0.35, signals + 0.35, np.array(kinds)[signals], linewidth=width)
    if count <= _MOST_NAMES:
        axes.set_yticks(range(count), list(map(shown, net.signals)), **plain())
        axes.grid(color=FAINT, linewidth=1)
        axes.set_axisbelow(True)
    axes.xaxis.set_major_locator(MaxNLocator(20 if len(X) <= 20 else 10, integer=True))
    axes.set(xlim=(-0.6, len(X) - 0.4), ylim=(count - 0.4, -0.6))
    name_axes(axes, ["tick", "signal" * (count > _MOST_NAMES)])
    return axes
