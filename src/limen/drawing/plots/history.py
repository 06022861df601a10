"""A boundary as it moves in learning: a panel or a frame for each update."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib import rcParams
from matplotlib.animation import FuncAnimation
from matplotlib.axes import Axes

from limen.drawing import window
from limen.drawing.plots.axes import add_caption, add_legend, given_or_new, panels, plain
from limen.drawing.plots.plane import draw_lines, framed, shade, with_points
from limen.drawing.runs import Frame, required_frames
from limen.drawing.slices import Fixed, Slice
from limen.drawing.style import GREY, INK, RED, brief, shown, text_width
from limen.support.numbers import Array

_MOST_UPDATES, _MOST_EPOCHS = 24, 8  # panels that a slide has room for
_MOST_WRITTEN = 3  # weights in a title
_PANELS_WIDE = 2.3  # square panels across for each one down, to fill a slide
_TITLE_SHARE = 1.1  # of a panel's part of the axes, since the layout then takes in the margins
_ARROW = 0.25  # of the window
_HELD_FRAMES = 3  # for which a film stays on its last


class _Run(NamedTuple):
    """The frames and the rows on one plane, and the window on it."""

    frames: list[Frame]
    points: window.Points
    box: Array
    caption: str

    @classmethod
    def of(
        cls,
        frames: list[Frame],
        points: tuple[Any, Any],
        domain: window.Domain | None,
        axes: Sequence[str] | None,
        fixed: Fixed | None,
    ) -> _Run:
        known = window.Points.of(frames[-1].net, points)
        cut = Slice.of(frames[-1].net, 2, axes, fixed, domain, known)
        frames = [frame._replace(net=cut.network(frame.net)) for frame in frames]
        known = cut.points(known)
        box = window.around(
            frames[-1].net, known, cut.domain, share=0.35 if len(known.X) < 9 else 0.12
        )
        return cls(frames, known, box, cut.caption)

    def show(self, ax: Axes, index: int, largest_marker: float) -> dict[str, Any]:
        """Draw one frame. Gives the legend's entries."""
        frame, box = self.frames[index], self.box
        shapes, values = window.shapes(frame.net, box), self.points.values(frame.net)
        entries = shade(ax, frame.net, box, shapes, colour_bar=False, values=values)
        entries = with_points(ax, frame.net, self.points, entries, largest_marker)
        if frame.number is not None:
            _draw_weights(ax, window.hyperplanes(frame.net), box)
        if index and frame.number == (self.frames[index - 1].number or 0) + 1:
            draw_lines(ax, self.frames[index - 1].net, box, linestyle=":", linewidth=1.2)
        if frame.row is not None and frame.row < len(self.points.X):
            x, y = self.points.X[frame.row]
            ring = ax.scatter(x, y, 5 * largest_marker, "none", ec=RED, lw=2, zorder=4)
            entries["the row that was wrong"] = ring
        return entries


def updates(
    run: Any,
    points: tuple[Any, Any],
    *,
    domain: window.Domain | None = None,
    axes: Sequence[str] | None = None,
    fixed: Fixed | None = None,
    ax: Axes | None = None,
) -> Axes:
    """Plot the boundary over time, a panel for each update or for some of the epochs.

    A perceptron's panel has the update's number, a ring on the row that caused it, the new
    weights as numbers and as an arrow, and the old boundary as a dotted line.

    Parameters
    ----------
    run : fitted MLP, fitted Perceptron(textbook=True), or list or mapping of networks
    points : (X, y)
        The rows that it learned.
    domain, axes, fixed
        As in `limen.draw`.
    ax : Axes, optional
        The panels take its place, and it becomes the first of them.

    Returns
    -------
    Axes

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from limen.learn import Perceptron
    >>> points = [[0, 0], [1, 1]], [0, 1]
    >>> first = updates(Perceptron(textbook=True).fit(*points), points, ax=Figure().add_subplot())
    >>> print(first.figure.axes[1].get_title())
    update 1: row 0
    w = (0, 0), b = −1
    """
    most = _MOST_UPDATES if getattr(run, "textbook", False) else _MOST_EPOCHS
    shown_run = _Run.of(required_frames(run, most), points, domain, axes, fixed)
    frames = shown_run.frames
    down = max(1, round(math.sqrt(len(frames) / _PANELS_WIDE)))
    across = math.ceil(len(frames) / down)
    first, titles = given_or_new(ax), list(map(_title, frames))
    room = _TITLE_SHARE * first.bbox.width * 72 / first.figure.dpi / across  # in points
    longest = max(text_width(line, 1) for title in titles for line in title.splitlines())
    size = min(rcParams["font.size"], room / longest)
    grid, entries = panels(first, down, across), dict[str, Any]()
    for index, (frame, panel) in enumerate(zip(frames, grid)):
        framed(panel, frame.net, shown_run.box, to_scale=False).set_box_aspect(1)
        entries |= shown_run.show(panel, index, 120 / down)
        panel.set_title(titles[index], size=size, **plain())
        panel.locator_params(nbins=3, steps=[1, 2, 5, 10])
        panel.tick_params(labelsize="small")
        if index % across:
            panel.set(ylabel="", yticklabels=[])
        if index // across < down - 1:
            panel.set(xlabel="", xticklabels=[])
    for spare in grid[len(frames) :]:
        spare.remove()
    figure = grid[0].figure
    if len(figure.axes) == len(frames):  # the figure is ours alone
        add_legend(figure, entries)
        figure.supxlabel(shown_run.caption, size="small", color=GREY, **plain())
    return grid[0]


def animation(
    run: Any,
    points: tuple[Any, Any],
    *,
    domain: window.Domain | None = None,
    axes: Sequence[str] | None = None,
    fixed: Fixed | None = None,
    ax: Axes | None = None,
) -> FuncAnimation:
    """Make a film of what `updates` shows, with a frame for each panel and up to 200 of them.

    Parameters
    ----------
    run, points, domain, axes, fixed
        As in `updates`.
    ax : Axes, optional

    Returns
    -------
    matplotlib.animation.FuncAnimation
    """
    shown_run = _Run.of(required_frames(run), points, domain, axes, fixed)
    frames, plot = shown_run.frames, given_or_new(ax)
    framed(plot, frames[0].net, shown_run.box, to_scale=False).set_box_aspect(1)
    add_caption(plot, shown_run.caption)
    lasting = set(plot.get_children())

    def show(index: int) -> list[Any]:
        for artist in set(plot.get_children()) - lasting:
            artist.remove()
        index = min(index, len(frames) - 1)
        shown_run.show(plot, index, 70)
        plot.set_title(_title(frames[index]), **plain())
        return []

    return FuncAnimation(plot.figure, show, len(frames) + _HELD_FRAMES, interval=500)


def _title(frame: Frame) -> str:
    if frame.number is None:
        return shown(frame.caption)
    *weights, bias = map(brief, frame.vector)
    written = ", ".join(weights[:_MOST_WRITTEN] + ["…"] * (len(weights) > _MOST_WRITTEN))
    cause = f"update {frame.number}: row {frame.row}" if frame.number else "at the start"
    return f"{cause}\nw = ({written}), b = {bias}"


def _draw_weights(ax: Axes, planes: Array, box: Array) -> None:
    """An arrow from the boundary into the side that fires, at right angles on a square panel."""
    middle, sizes = box.mean(axis=1), np.ptp(box, axis=1)
    for plane in planes:
        # In the panel's own measure, in which it runs from -1/2 to 1/2.
        normal = plane[:2] * sizes
        heading = normal / np.hypot(*normal)
        distance = (plane[:2] @ middle + plane[2]) / np.hypot(*normal)
        # Where the boundary is far off, the arrow stays in the panel and shows just the way.
        reach = 0.5 / abs(heading).max()
        start = np.clip(-distance, -reach, reach - _ARROW)
        tail, tip = (middle + sizes * heading * along for along in (start, start + _ARROW))
        look = {"arrowstyle": "-|>", "color": INK, "lw": 1.6, "shrinkA": 0, "shrinkB": 0}
        ax.annotate("", tuple(tip), tuple(tail), arrowprops=look, annotation_clip=False, zorder=5)
