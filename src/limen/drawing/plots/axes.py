"""What the plots share: their axes, and users' names as plain text."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

from matplotlib import font_manager
from matplotlib.axes import Axes

from limen.drawing.style import shown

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


def name_axes(ax: Any, names: Sequence[str]) -> None:
    for axis, name in zip("xyz", names):
        getattr(ax, f"set_{axis}label")(shown(name), **plain())
    ax.spines[["top", "right"]].set_visible(False)


def add_legend(ax: Axes, entries: Mapping[str, Any]) -> None:
    """Over the axes, where it hides nothing."""
    if entries:
        legend = ax.legend(
            list(entries.values()),
            [""] * len(entries),
            loc="lower center",
            bbox_to_anchor=(0.5, 1),
            ncols=min(len(entries), 4),
            frameon=False,
            columnspacing=1.2,
            handlelength=1.4,
        )
        for text, words in zip(legend.get_texts(), entries):
            text.set(text=shown(words), **plain())
