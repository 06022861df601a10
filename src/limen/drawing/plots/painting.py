"""A scene on matplotlib axes."""

from typing import Any, final

import numpy as np
from matplotlib import text as words
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import BoxStyle
from matplotlib.path import Path

from limen.drawing.overview import network_scene
from limen.drawing.plots.axes import given_or_new, plain
from limen.drawing.runs import network_of
from limen.drawing.scene import BASELINE, DASHES, Box, Curve, Polygon, Scene, Shape, Text

_ALIGNMENTS: dict[str, Any] = {"start": "left", "middle": "center", "end": "right"}


def diagram(net: Any, inputs: Any = None, *, ax: Axes | None = None) -> Axes:
    """The network's diagram, or its summary if it is large. Given inputs, firing units light up.

    Parameters
    ----------
    net : Network or fitted estimator
    inputs : array_like or mapping, optional
        A row to light up, or a row for each tick.
    ax : matplotlib Axes, optional

    Returns
    -------
    matplotlib Axes
    """
    return paint(network_scene(network_of(net), inputs), ax)


def paint(scene: Scene, ax: Axes | None) -> Axes:
    axes = given_or_new(ax)
    axes.set(xlim=(0, scene.width), ylim=(scene.height, 0), aspect="equal")
    axes.set_axis_off()
    axes.add_artist(_Painting(scene))
    return axes


@final
class _Painting(Artist):
    """Lines and letters grow with the axes, whose size is known only when they are drawn."""

    def __init__(self, scene: Scene) -> None:
        super().__init__()
        self._scene = scene

    def draw(self, renderer: Any) -> None:
        transform: Any = self.get_transform().frozen()
        points = transform.get_matrix()[0, 0] / renderer.points_to_pixels(1)
        letters = words.Text(transform=transform, **plain())
        letters.set_figure(self.figure)
        for group in self._scene.groups:
            for shape in group.shapes:
                if isinstance(shape, Text):
                    letters.set_position(
                        (shape.place.real, shape.place.imag + BASELINE * shape.size)
                    )
                    letters.set_text(shape.text)
                    letters.set_fontsize(shape.size * points)
                    letters.set_color(shape.colour)
                    letters.set_horizontalalignment(_ALIGNMENTS[shape.anchor])
                    letters.draw(renderer)
                    continue
                path, fill, colour, width = _outline(shape)
                pen = renderer.new_gc()
                pen.set_foreground(to_rgba(colour, group.opacity), isRGBA=True)
                pen.set_linewidth(width * points)
                pen.set_snap(False)
                if isinstance(shape, Curve) and shape.dashed:
                    pen.set_dashes(0, [length * points for length in DASHES])
                inside = None if fill == "none" else to_rgba(fill, group.opacity)
                renderer.draw_path(pen, path, transform, inside)
                pen.restore()


def _outline(shape: Shape) -> tuple[Path, str, str, float]:
    """A shape's path, its fill, and its line's colour and width."""
    if isinstance(shape, Box):
        corner = shape.centre - complex(shape.width, shape.height) / 2
        if 2 * shape.rounding == shape.width == shape.height:
            path = Path.circle((shape.centre.real, shape.centre.imag), shape.rounding)
        else:
            style = BoxStyle.Round(pad=0, rounding_size=shape.rounding)
            path = style(corner.real, corner.imag, shape.width, shape.height, 1)
        return path, shape.fill, shape.colour, shape.line * (shape.colour != "none")
    assert not isinstance(shape, Text)
    corners = np.array(shape.points, complex).view(float).reshape(-1, 2)
    if isinstance(shape, Polygon):
        return Path(corners), shape.fill, "none", 0
    codes = [Path.MOVETO, *[Path.CURVE4] * (len(corners) - 1)]
    return Path(corners, codes), "none", shape.colour, shape.width
