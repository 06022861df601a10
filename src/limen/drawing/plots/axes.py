"""What the plots share: their axes, and users' names as plain text."""

import textwrap
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.gridspec import GridSpec
from matplotlib.ticker import ScalarFormatter

from limen.drawing.style import GREY, shown

_CAPTION_LETTERS = 64  # in a line
_PLAIN_POWERS = -5, 10  # between these powers of ten, a tick is written out
_LONG_NUMBER = 20_000
_WIDER_FONTS = ("Noto Sans CJK SC", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")


@cache
def plain() -> dict[str, Any]:
    """Properties of a text in which `$` is a dollar, and other scripts find a font."""
    present = {font.name for font in font_manager.fontManager.ttflist}
    wider = [name for name in _WIDER_FONTS if name in present]
    return {"parse_math": False, "fontfamily": ["DejaVu Sans", *wider]}


def given_or_new(ax: Axes | None, projection: str | None = None) -> Any:
    if ax is not None:
        return ax
    from matplotlib import pyplot

    return pyplot.figure(layout="constrained").add_subplot(projection=projection)


def panels(ax: Axes | None, rows: int, columns: int, **layout: Any) -> list[Any]:
    """A grid of axes, row by row, where `ax` was. It becomes the first of them."""
    first = given_or_new(ax)
    place = first.get_subplotspec()
    if place is None:
        sides = dict(zip(("left", "bottom", "right", "top"), first.get_position().extents))
        place = GridSpec(1, 1, first.figure, **sides)[0]
    cells = place.subgridspec(rows, columns, **layout)
    first.set_subplotspec(cells[0])
    return [first, *(first.figure.add_subplot(cells[k]) for k in range(1, rows * columns))]


def add_caption(ax: Any, text: str) -> None:
    """Under the axes and their label."""
    if text:
        ax.annotate(
            textwrap.fill(text, _CAPTION_LETTERS),
            (0.5, 0),
            (0, -6),
            ax if ax.name == "3d" else ax.xaxis.label,
            "offset points",
            annotation_clip=False,
        ).set(ha="center", va="top", size="small", color=GREY, **plain())


def name_axes(ax: Any, names: Sequence[str]) -> None:
    for axis, name in zip("xyz", names):
        getattr(ax, f"set_{axis}label")(shown(name), **plain())
    for axis in (ax.xaxis, ax.yaxis):
        if isinstance(numbers := axis.get_major_formatter(), ScalarFormatter):
            numbers.set_useOffset(False)
            numbers.set_powerlimits(_PLAIN_POWERS)
    if abs(np.array(ax.get_xlim())).max() >= _LONG_NUMBER * min(1, np.ptp(ax.get_xlim())):
        ax.locator_params("x", nbins=3, steps=[1, 2, 5, 10])  # or they would run together
    ax.spines[["top", "right"]].set_visible(False)


def add_legend(over: Any, entries: Mapping[str, Any]) -> None:
    """Over the axes or the figure, where it hides nothing."""
    if entries:
        place: dict[str, Any] = {"loc": "outside upper center"}
        if isinstance(over, Axes):
            place = {"loc": "lower center", "bbox_to_anchor": (0.5, 1)}
        elif over.get_layout_engine() is None:
            place = {"loc": "upper center"}
        legend = over.legend(
            list(entries.values()),
            [""] * len(entries),
            ncols=min(len(entries), 4),
            frameon=False,
            columnspacing=1.2,
            handlelength=1.4,
            **place,
        )
        for text, words in zip(legend.get_texts(), entries):
            text.set(text=shown(words), **plain())
