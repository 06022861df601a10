"""A network's weights: as bars, as a matrix for each layer, or as pictures."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from limen.drawing.diagram import output_names
from limen.drawing.plots.axes import given_or_new, name_axes, panels, plain
from limen.drawing.runs import network_of
from limen.drawing.slices import spreads
from limen.drawing.style import BLUE, FAINT, GREY, INK, PAPER, RED, brief, shown
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import InputError, NetworkError, OptionError, excerpt
from limen.support.numbers import Array

_MOST_IMAGES, _MOST_LABELLED_IMAGES = 100, 32
_MOST_NAMES, _MOST_PANELS, _MOST_WRITTEN, _MOST_WEIGHTS = 32, 4, 8, 25_000_000
_SMALLEST_SIDE = 4  # of a picture that is known only by its number of pixels
_LEVEL_LETTERS = 24  # of short names under a matrix; more are turned on end
_SIGNED = "RdBu"


class _Layer(NamedTuple):
    """Weights of shape (sources, units), each times its source's spread."""

    title: str
    sources: Array  # the signals
    units: Array
    weights: Array
    measure: str


def weights(
    net: Any,
    shape: tuple[int, int] | None = None,
    *,
    layer: int | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot a network's weights, a layer at a time and by name.

    A weight from a table's column is multiplied by that column's standard deviation, so that
    columns in different units compare. One unit's weights are bars, and those from pixels are
    a picture for each unit.

    Parameters
    ----------
    net : Network or fitted estimator
    shape : (height, width), optional
        Of the picture that the inputs make, if it is not square and the network does not know it.
    layer : int, optional
        The one to show, from 1. By default up to four, or only the first if it reads pixels.
    ax : Axes, optional
        With several layers, it becomes the first of their panels.

    Returns
    -------
    Axes

    Raises
    ------
    OptionError
        If there is no such layer.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> ax = weights(Network.parse("y = a - 3*b >= 1"), ax=Figure().add_subplot())
    >>> [name.get_text() for name in ax.get_yticklabels()]
    ['b', 'a']
    """
    net = network_of(net)
    if not net.wiring.n_connections:
        raise NetworkError("this network has no weights to show")
    if layer is not None and layer not in range(1, net.depth + 1):
        raise OptionError(f"layer is a number from 1 to {net.depth}, not {excerpt(layer)}")
    if (picture := shape or _picture_of(net)) and layer in (None, 1):
        return _templates(net, picture, ax)
    if layer is None and (net.clocked or net.depth > _MOST_PANELS):
        layers = _by_source(_layer(net, None), len(net.inputs))
    else:
        layers = [_layer(net, level) for level in ([layer] if layer else range(1, net.depth + 1))]
    widths = [2 + min(len(each.units), 12) for each in layers]
    grid = panels(ax, 1, len(layers), width_ratios=widths)
    for each, panel in zip(layers, grid):
        (_bars if len(each.units) == len(layers) == 1 else _matrix)(panel, net, each)
    return grid[0]


def images(
    rows: ArrayLike,
    shape: tuple[int, int] | None = None,
    *,
    labels: Sequence[object] = (),
    ax: Axes | None = None,
) -> Axes:
    """Plot up to 100 rows as a sheet of pictures: memories, samples or components.

    Parameters
    ----------
    rows : array_like of shape (pictures, pixels) or (pictures, height, width)
    shape : (height, width), optional
        By default the pictures are square.
    labels : sequence, optional
        A title for each.
    ax : Axes, optional

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> images(np.eye(4), labels="abcd", ax=Figure().add_subplot()).texts[3].get_text()
    'd'
    """
    pictures = np.atleast_2d(np.asarray(rows, float))[:_MOST_IMAGES]
    side = math.isqrt(pictures.shape[1])
    height, width = shape or (pictures.shape[1:] if pictures.ndim == 3 else (side, side))
    if not pictures.size or pictures[0].size != height * width:
        raise InputError(f"rows of {pictures.shape[1]:,} values need shape=(height, width)")
    across = min(len(pictures), math.ceil(math.sqrt(2 * len(pictures) * height / width)))
    gap = math.ceil(height / 3) if len(labels) else 1
    sheet = np.full((-(-len(pictures) // across) * across, height + gap, width + 1), np.nan)
    sheet[: len(pictures), gap:, 1:] = pictures.reshape(-1, height, width)
    sheet = np.block([list(row) for row in sheet.reshape(-1, across, height + gap, width + 1)])
    axes, largest = given_or_new(ax), _full_strength(pictures)
    signed = np.nanmin(pictures) < 0 and len(np.unique(pictures)) > 2
    least = -largest if np.nanmin(pictures) < 0 else 0
    # A tint at the low end shows where each picture ends.
    colours, least = (_SIGNED, least) if signed else ("Greys", least - (largest - least) / 6)
    axes.imshow(sheet[gap:, 1:], colours, vmin=least, vmax=largest, interpolation="none")
    for index, label in enumerate(labels[: len(pictures)]):
        row, column = divmod(index, across)
        place = column * (width + 1) + (width - 1) / 2, row * (height + gap) - 0.5
        axes.text(*place, shown(label), ha="center", va="bottom", size="small", **plain())
    axes.set_axis_off()
    return axes


def _picture_of(net: Network) -> tuple[int, ...] | None:
    """Inputs are pixels if they were learned as such, or are numbered and make a square."""
    if net.encoding is not None and net.encoding.picture is not None:
        return net.encoding.picture
    side, stems = math.isqrt(len(net.inputs)), {re.sub(r"\d+", "0", name) for name in net.inputs}
    is_square = side >= _SMALLEST_SIDE and side * side == len(net.inputs)
    return (side, side) if is_square and len(stems) == 1 and not net.clocked else None


def _layer(net: Network, level: int | None) -> _Layer:
    """One level's units, or else all of them."""
    first, links = len(net.inputs), net.connections
    units = np.flatnonzero((np.array(net.levels[first:]) == level) | (level is None))
    own = links.of_units(units)
    sources, places = np.unique(links.sources[own], return_inverse=True)
    limits.require(len(sources) * len(units), _MOST_WEIGHTS, "cells in a picture of weights")
    matrix = np.zeros((len(sources), len(units)))
    np.add.at(matrix, (places, np.searchsorted(units, links.targets[own])), links.weights[own])
    scales = np.append(spreads(net), np.ones(net.n_units))[sources]
    measure = "weight × the column's spread" if (scales != 1).any() else "weight"
    return _Layer(f"layer {level}", sources, units, matrix * scales[:, None], measure)


def _by_source(layer: _Layer, n_inputs: int) -> list[_Layer]:
    """Weights from inputs and those between units, which may differ far in size."""
    direct = layer.sources < n_inputs
    parts = ("from the inputs", direct, layer.measure), ("between the units", ~direct, "weight")
    return [
        _Layer(title, layer.sources[own], layer.units, layer.weights[own], measure)
        for title, own, measure in parts
        if own.any()
    ]


def _names(net: Network, signals: Array) -> list[str]:
    """A unit that is an output has that name, which may be its class."""
    outputs = {k: name for k, name in zip(net.output_signals, output_names(net)) if net.levels[k]}
    return [outputs.get(signal, shown(net.signals[signal])) for signal in signals.tolist()]


def _unit_names(net: Network, units: Array) -> list[str]:
    return _names(net, len(net.inputs) + units)


def _templates(net: Network, picture: tuple[int, ...], ax: Axes | None) -> Axes:
    """A colour picture's channels are added up."""
    layer, shape = _layer(net, 1), (picture[0], picture[1])
    if math.prod(picture) != len(net.inputs):
        raise InputError(f"the shape {picture} does not fit {len(net.inputs):,} inputs")
    count, from_inputs = min(len(layer.units), _MOST_IMAGES), layer.sources < len(net.inputs)
    rows = np.zeros((count, len(net.inputs)))
    rows[:, layer.sources[from_inputs]] = layer.weights[from_inputs, :count].T
    labels = _unit_names(net, layer.units) if count <= _MOST_LABELLED_IMAGES else ()
    axes = images(rows.reshape(count, *shape, -1).sum(axis=3), labels=labels, ax=ax)
    axes.figure.colorbar(axes.images[-1], ax=axes, label=layer.measure, extend="both", shrink=0.7)
    if count < len(layer.units):
        axes.set_title(f"the first {count} of {len(layer.units):,} units", size="medium")
    return axes


def _strongest(layer: _Layer) -> tuple[Array, str]:
    """The sources that there is room to name, strongest first, and words for them."""
    order = np.argsort(-np.hypot.reduce(layer.weights, axis=1, initial=0), kind="stable")
    words = f"the {_MOST_NAMES} strongest of {len(order):,}" if len(order) > _MOST_NAMES else ""
    return order[:_MOST_NAMES], words


def _name_rows(ax: Axes, net: Network, signals: Array) -> None:
    names = _names(net, signals)
    ax.set_yticks(range(len(names)), names, size=_lettering(len(names)), **plain())


def _lettering(count: int) -> str:
    return "medium" if count <= _MOST_NAMES // 2 else "small"


def _bars(ax: Axes, net: Network, layer: _Layer) -> None:
    order, words = _strongest(layer)
    values = layer.weights[order, 0]
    ax.barh(range(len(order)), values, color=np.where(values > 0, BLUE, RED).tolist())
    ax.axvline(0, color=INK, linewidth=0.8)
    ax.grid(color=FAINT)
    ax.set(ylim=(len(order) - 0.4, -0.6), axisbelow=True)
    name_axes(ax, [layer.measure, words])
    _name_rows(ax, net, layer.sources[order])
    (name,) = _unit_names(net, layer.units)
    ax.set_title(f"a positive weight speaks for {name}", size="medium", **plain())


def _matrix(ax: Axes, net: Network, layer: _Layer) -> None:
    order, words = np.arange(len(layer.sources)), ""
    if len(order) > _MOST_NAMES and (layer.sources < len(net.inputs)).all():
        order, words = _strongest(layer)  # names tell more of a table's columns than numbers do
    matrix = layer.weights[order] if len(order) else np.zeros((1, len(layer.units)))
    largest = _full_strength(matrix)
    picture = ax.imshow(
        matrix, _SIGNED, vmin=-largest, vmax=largest, aspect="auto", interpolation="nearest"
    )
    bar = ax.figure.colorbar(picture, ax=ax, location="top", extend="both", aspect=20)
    bar.set_label(f"{layer.title}\n{layer.measure}", labelpad=8)
    bar.ax.xaxis.set_major_locator(MaxNLocator(3, symmetric=True))
    bar.ax.tick_params(labelsize="small")
    if len(order) <= _MOST_NAMES:
        _name_rows(ax, net, layer.sources[order])
        ax.set_ylabel(words, color=GREY)
    else:
        ax.set_ylabel(f"from {len(order):,} signals", color=GREY)
    if len(layer.units) <= _MOST_NAMES:
        names = _unit_names(net, layer.units)
        turn = 0 if sum(map(len, names)) <= _LEVEL_LETTERS and max(map(len, names)) < 4 else 90
        ax.set_xticks(
            range(len(names)), names, rotation=turn, size=_lettering(len(names)), **plain()
        )
    else:
        ax.set_xlabel(f"to {len(layer.units):,} units", color=GREY)
    if max(matrix.shape) <= _MOST_WRITTEN:
        for row, column in np.argwhere(matrix).tolist():
            value = matrix[row, column]
            ink = PAPER if abs(value) > 0.6 * largest else INK
            ax.text(column, row, brief(value), ha="center", va="center", size="small", color=ink)


def _full_strength(values: Array) -> float:
    """The size that gets the strongest colour. A few outliers would leave all else pale."""
    sizes = abs(values[np.isfinite(values) & (values != 0)])
    return float(np.quantile(sizes, 0.95, method="higher")) if sizes.size else 1
