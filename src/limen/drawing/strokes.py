"""How each kind of connection looks. Line and tip tell them apart without colour."""

from collections.abc import Sequence
from typing import NamedTuple

from limen.drawing.scene import Box, Curve, Point, Shape, Text, arrowhead
from limen.drawing.style import BLUE, FAINT, GREY, INK, PAPER, RED, text_width

DELAY_SIZE = 12
_RING = 11


class Stroke(NamedTuple):
    meaning: str
    colour: str
    dashed: bool

    def shapes(self, path: Sequence[Point]) -> list[Shape]:
        tip, heading = path[-1], (path[-1] - path[-2]) / abs(path[-1] - path[-2])
        line = Curve([*path[:-1], tip - 7 * heading], self.colour, dashed=self.dashed)
        if self is VETO:  # McCulloch and Pitts' ring
            ring = Box(tip - heading * _RING / 2, _RING, _RING, _RING / 2, PAPER, self.colour, 2)
            return [line, ring]
        return [line, arrowhead(tip, heading, self.colour)]


POSITIVE = Stroke("positive weight", BLUE, False)
NEGATIVE = Stroke("negative weight", RED, True)
VETO = Stroke("veto: turns the unit off", "#8e1b6b", True)


def stroke_of(weight: float, veto: bool) -> Stroke:
    return VETO if veto else POSITIVE if weight > 0 else NEGATIVE


def delay_tag(centre: Point, delay: int) -> list[Shape]:
    text = f"t−{delay}"
    box = Box(centre, text_width(text, DELAY_SIZE) + 6, 17, 2, FAINT, GREY, 1, "plate")
    return [box, Text(centre, text, DELAY_SIZE, INK)]
