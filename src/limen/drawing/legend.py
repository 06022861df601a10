"""The key under a diagram."""

from collections.abc import Callable, Collection
from functools import partial

from limen.drawing.scene import Box, Curve, Group, Point, Scene, Shape, Text, straight
from limen.drawing.strokes import NEGATIVE, POSITIVE, VETO, Stroke, delay_tag
from limen.drawing.style import GREY, INK, PAPER, text_width
from limen.network.activations import STEPS
from limen.network.network import Network

_SIZE, _SIGN, _LINE, _MARGIN = 13, 36, 26, 18
_FIRES = "fires when its sum reaches θ"

_Entry = tuple[str, Callable[[Point], list[Shape]]]  # the words, and what draws their sign


def under(scene: Scene, net: Network, strokes: Collection[Stroke]) -> Scene:
    """The scene with a key to just the marks that it uses."""
    entries: list[_Entry] = []
    if not STEPS.isdisjoint(net.activations):
        entries.append((_FIRES, _unit))
    if len(used := [each for each in (POSITIVE, NEGATIVE, VETO) if each in strokes]) > 1:
        entries += [(each.meaning, partial(_line, each)) for each in used]
    if net.clocked:
        entries.append(("a tick earlier", lambda centre: delay_tag(centre, 1)))
    return _with_key(scene, entries)


def under_ring(scene: Scene) -> Scene:
    """The same for a ring, whose lines have no tips since they run both ways."""
    entries: list[_Entry] = [(_FIRES, _unit)]
    entries += [(each.meaning, partial(_both_ways, each)) for each in (POSITIVE, NEGATIVE)]
    return _with_key(scene, entries)


def _with_key(scene: Scene, entries: list[_Entry]) -> Scene:
    shapes: list[Shape] = []
    x, y, widest = float(_MARGIN), scene.height + 4, scene.width
    for words, sign in entries:
        width = _SIGN + 6 + text_width(words, _SIZE)
        if x > _MARGIN and x + width > scene.width - _MARGIN:
            x, y = _MARGIN, y + _LINE
        shapes += sign(complex(x + _SIGN / 2, y))
        shapes.append(Text(complex(x + _SIGN + 6, y), words, _SIZE, GREY, "start"))
        x, widest = x + width + 14, max(widest, x + width + _MARGIN)
    if not entries:
        return scene
    return Scene(widest, y + _LINE, [*scene.groups, Group(shapes, "legend")], scene.description)


def _unit(centre: Point) -> list[Shape]:
    return [Box(centre + 6, 21, 21, 10.5, PAPER, INK, 1.3), Text(centre + 6, "θ", _SIZE)]


def _line(stroke: Stroke, centre: Point) -> list[Shape]:
    return stroke.shapes(straight(centre - _SIGN / 2, centre + _SIGN / 2))


def _both_ways(stroke: Stroke, centre: Point) -> list[Shape]:
    path = straight(centre - _SIGN / 2, centre + _SIGN / 2)
    return [Curve(path, stroke.colour, dashed=stroke.dashed)]
