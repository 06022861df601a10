"""Figures of learning: its progress, its weights, and the perceptron's boundary as it moves."""

import math
from typing import Any

import numpy as np
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from limen.drawing import window
from limen.drawing.plots.axes import add_legend, given_or_new, name_axes, plain
from limen.drawing.plots.plane import draw_lines, framed, scatter, shade
from limen.drawing.runs import network_of, required_frames
from limen.drawing.style import INK, RED, SERIES, shown
from limen.support import limits
from limen.support.errors import InputError, OptionError, excerpt
from limen.support.numbers import Array

_MOST_IMAGES, _MOST_NAMES, _MOST_WEIGHTS = 100, 32, 25_000_000
_HISTORIES = {
    "Hebb": ("row", "mean weight"),
    "Sanger": ("epoch", "variance of each component"),
    "Hopfield": ("batch", "share of stable patterns"),
    "RBM": ("epoch", "squared error of rebuilding"),
}


def learning(model: Any, *, ax: Axes | None = None) -> Axes:
    """A fitted estimator's learning curve.

    Parameters
    ----------
    model : fitted estimator
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    if hasattr(model, "mistakes_"):
        names, curves = ("epoch", "mistakes"), {"": model.mistakes_}
    elif hasattr(model, "loss_curve_"):
        held_out = getattr(model, "validation_losses_", [])
        names, curves = ("epoch", "loss"), {"training": model.loss_curve_, "held out": held_out}
    elif type(model).__name__ in _HISTORIES and hasattr(model, "history_"):
        names, curves = _HISTORIES[type(model).__name__], {"": model.history_}
    else:
        raise OptionError(f"a learning curve needs a fitted estimator, not {excerpt(model)}")
    axes = given_or_new(ax)
    axes.set_prop_cycle(color=SERIES)
    entries = {
        name: axes.plot(np.arange(len(values)) + 1, values, marker="o" * (len(values) < 40))[0]
        for name, values in curves.items()
        if len(values)
    }
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set_ylim(bottom=min(axes.get_ylim()[0], 0))
    name_axes(axes, names)
    add_legend(axes, entries if len(entries) > 1 else {})
    return axes


def images(
    rows: ArrayLike, shape: tuple[int, int] | None = None, *, ax: Axes | None = None
) -> Axes:
    """Rows as a sheet of pictures: memories, samples or components. They are square by default.

    Parameters
    ----------
    rows : array_like of shape (pictures, pixels)
    shape : (height, width), optional
        Of each picture. By default it is square.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    pictures = np.atleast_2d(np.asarray(rows, float))[:_MOST_IMAGES]
    side = math.isqrt(pictures.shape[1])
    height, width = shape or (pictures.shape[1:] if pictures.ndim == 3 else (side, side))
    if not pictures.size or pictures[0].size != height * width:
        raise InputError(f"rows of {pictures.shape[1]:,} values need shape=(height, width)")
    across = min(len(pictures), math.ceil(math.sqrt(1.6 * len(pictures))))
    sheet = np.full((-(-len(pictures) // across) * across, height + 1, width + 1), np.nan)
    sheet[: len(pictures), 1:, 1:] = pictures.reshape(-1, height, width)
    sheet = np.block([list(row) for row in sheet.reshape(-1, across, height + 1, width + 1)])
    axes, largest = given_or_new(ax), _full_strength(pictures)
    signed = np.nanmin(pictures) < 0 and len(np.unique(pictures)) > 2
    least = -largest if np.nanmin(pictures) < 0 else 0
    # A tint at the low end shows where each picture ends.
    colours, least = ("RdBu", least) if signed else ("Greys", least - (largest - least) / 6)
    axes.imshow(sheet[1:, 1:], colours, vmin=least, vmax=largest, interpolation="none")
    axes.set_axis_off()
    return axes


def weights(net: Any, shape: tuple[int, int] | None = None, *, ax: Axes | None = None) -> Axes:
    """Over the pixels of an image, each first-layer unit's weights; else the whole matrix.

    Parameters
    ----------
    net : Network or fitted estimator
    shape : (height, width), optional
        Of each picture. By default it is square.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    net = network_of(net)
    side = math.isqrt(len(net.inputs))
    if shape or (side >= 4 and side * side == len(net.inputs) and not net.clocked):
        return images(window.hyperplanes(net)[:, :-1], shape, ax=ax)
    limits.require(net.n_units * len(net.signals), _MOST_WEIGHTS, "cells in a picture of weights")
    links, axes = net.connections, given_or_new(ax)
    read, columns = np.unique(links.sources, return_inverse=True)
    matrix = np.zeros((max(net.n_units, 1), max(len(read), 1)))
    np.add.at(matrix, (links.targets, columns), links.weights)
    largest = _full_strength(matrix)
    picture = axes.imshow(matrix, "RdBu", vmin=-largest, vmax=largest, aspect="auto")
    axes.figure.colorbar(picture, ax=axes, label="weight", extend="both")
    if max(matrix.shape) <= _MOST_NAMES:
        sources = [shown(net.signals[signal]) for signal in read]
        axes.set_xticks(range(len(read)), sources, rotation=90, **plain())
        axes.set_yticks(range(net.n_units), list(map(shown, net.units)), **plain())
    name_axes(axes, ["from", "to"])
    return axes


def _full_strength(values: Array) -> float:
    """The size that gets the strongest colour. A few outliers would leave all else pale."""
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, 0.95, method="higher")) if sizes.size else 1


def updates(run: Any, points: tuple[Any, Any], *, ax: Axes | None = None) -> Axes:
    """The boundary after each update, from faint to the last, over the rows (X, y).

    Parameters
    ----------
    run : Perceptron or list of Network
        A perceptron that was fitted with `textbook=True`, or the network after each update.
    points : (X, y)
        The rows that it learned from.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    frames = required_frames(run)
    last = frames[-1].net
    window.require_axes(last, 2, "boundary")
    known = window.Points.of(last, points)
    box, shapes = window.frame(last, None, known)
    axes = framed(ax, last, box)
    shade(axes, last, box, shapes)
    for age, frame in enumerate(frames[:-1], 1):
        draw_lines(axes, frame.net, box, alpha=0.15 + 0.7 * age / len(frames), linewidth=1)
    draw_lines(axes, last, box, color=INK, linewidth=2)
    add_legend(axes, scatter(axes, known))
    return axes


def animation(run: Any, points: tuple[Any, Any], *, ax: Axes | None = None) -> FuncAnimation:
    """The boundary as it moves, an update a frame, with a ring on the row that caused it.

    Parameters
    ----------
    run : Perceptron or list of Network
        A perceptron that was fitted with `textbook=True`, or the network after each update.
    points : (X, y)
        The rows that it learned from.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib FuncAnimation
    """
    frames = required_frames(run)
    window.require_axes(frames[0].net, 2, "boundary")
    known, axes = window.Points.of(frames[0].net, points), given_or_new(ax)
    box = window.frame(frames[0].net, None, known)[0]
    framed(axes, frames[0].net, box)
    scatter(axes, known)
    lasting = set(axes.get_children())

    def show(index: int) -> list[Any]:
        net, caption, row = frames[min(index, len(frames) - 1)]
        for artist in set(axes.get_children()) - lasting:
            artist.remove()
        shade(axes, net, box, window.shapes(net, box), colour_bar=False)
        if row is not None and row < len(known.X):
            axes.scatter(*known.X[row], 380, "none", ec=RED, lw=2, zorder=4)
        axes.set_title(caption)
        return []

    # The last frame is held.
    return FuncAnimation(axes.figure, show, len(frames) + 3, interval=500)
