"""What a generator makes, beside the data that it learned: as pictures, or as points."""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgb

from limen.drawing.plots.axes import name_axes, panels
from limen.drawing.style import AMBER, BLUE
from limen.support.numbers import Array

_MOST_PICTURES, _MOST_POINTS, _MOST_COLUMNS, _BINS = 100, 5000, 4, 40
_COLOURS = {"data": AMBER, "samples": BLUE}
_GUTTER = "#c5d5e6"  # neither black nor white, so that it shows where each picture ends


def sample_pictures(
    samples: Array, shape: Sequence[int], data: Array | None = None, *, ax: Axes | None = None
) -> None:
    """Rows as a sheet of pictures of shape (height, width) or (height, width, channels).

    The least value is black and the greatest white, but a bit that is on is ink.
    """
    samples = samples[:_MOST_PICTURES]
    sets = {"samples": samples} if data is None else {"data": data, "samples": samples}
    low, high = min(map(np.min, sets.values())), max(map(np.max, sets.values()))
    for axes, (title, rows) in zip(panels(ax, 1, len(sets)), sets.items()):
        greys = (rows[: len(samples)].astype(float) - float(low)) / (float(high) - float(low) or 1)
        greys = 1 - greys if samples.dtype == bool else greys
        sheet = _sheet(greys.reshape(len(greys), *shape[:2], -1), 1.6 / len(sets))
        axes.imshow(sheet, interpolation="none")
        axes.set_title(title if data is not None else "")
        axes.set_axis_off()


def sample_points(
    samples: Array, names: Sequence[str], data: Array | None = None, *, ax: Axes | None = None
) -> None:
    """One column as a histogram, two as points, and more as each pair of the first four."""
    sets = {"samples": samples} if data is None else {"data": data, "samples": samples}
    sets = {title: rows.astype(float) for title, rows in sets.items()}
    pairs = list(combinations(range(min(len(names), _MOST_COLUMNS)), 2))
    if not pairs:
        grid = panels(ax, 1, 1)
        _histogram(grid[0], sets, names[0])
    elif len(pairs) == 1:  # side by side, so that neither hides the other
        grid = panels(ax, 1, len(sets))
        for axes in grid[1:]:
            axes.sharex(grid[0])
            axes.sharey(grid[0])
            axes.tick_params(labelleft=False)
        for axes, (title, rows) in zip(grid, sets.items()):
            _scatter(axes, {title: rows}, names, 0, 1)
            axes.set_title(title)
        return
    else:
        grid = panels(ax, len(pairs) // 3, 3)
        for axes, pair in zip(grid, pairs):
            _scatter(axes, sets, names, *pair)
    handles = grid[0].get_legend_handles_labels()
    grid[0].figure.legend(
        *handles, loc="outside upper center", ncols=2, frameon=False, markerscale=2
    )


def _sheet(pictures: Array, aspect: float) -> Array:
    """One RGB picture of (count, height, width, channels), with a line between them."""
    count, height, width, channels = pictures.shape
    across = min(count, math.ceil(math.sqrt(aspect * count * height / width)))
    down = math.ceil(count / across)
    cells = np.full((down * across, height + 1, width + 1, 3), to_rgb(_GUTTER))
    cells[:count, 1:, 1:] = pictures[..., :3] if channels >= 3 else pictures[..., :1]
    rows = cells.reshape(down, across, height + 1, width + 1, 3).swapaxes(1, 2)
    return rows.reshape(down * (height + 1), across * (width + 1), 3)[1:, 1:]


def _histogram(axes: Axes, sets: Mapping[str, Array], name: str) -> None:
    values = np.concatenate([*sets.values()])
    edges = np.histogram_bin_edges(values, _BINS)
    if (values == values.round()).all() and np.ptp(values) <= _BINS:
        edges = np.arange(values.min() - 0.5, values.max() + 1)
    for title, rows in sets.items():
        style: dict[str, Any] = {"color": _COLOURS[title], "alpha": 0.6, "label": title}
        axes.hist(rows[:, 0], edges.tolist(), density=True, **style)
    name_axes(axes, [name, "density"])


def _scatter(axes: Axes, sets: Mapping[str, Array], names: Sequence[str], x: int, y: int) -> None:
    for title, rows in sets.items():
        shown = rows[:: math.ceil(len(rows) / _MOST_POINTS)]
        axes.scatter(shown[:, x], shown[:, y], 9, _COLOURS[title], alpha=0.6, lw=0, label=title)
    name_axes(axes, [names[x], names[y]])
