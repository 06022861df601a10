"""SVG's lengths, transforms and viewports."""

import math
import re
from typing import NamedTuple

from fontTools.misc.transform import Identity, Transform

from limen.regions.readers.svg.styles import Style
from limen.support.errors import ReadError, excerpt

_QUANTITY = re.compile(r"([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)([a-z%]*)")
_USUAL_FONT = 16.0
_PIXELS = {"": 1, "px": 1, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4, "pt": 4 / 3, "pc": 16}
_RADIANS = {"": math.pi / 180, "deg": math.pi / 180, "grad": math.pi / 200, "rad": 1}
_RADIANS["turn"] = math.tau
_PLACES = {"left": "0%", "top": "0%", "center": "50%", "right": "100%", "bottom": "100%"}
_ALIGNMENTS = {"Min": 0, "Mid": 0.5, "Max": 1}


class Rectangle(NamedTuple):
    """An upright rectangle: a viewport, a viewBox or a bounding box."""

    x: float
    y: float
    width: float
    height: float

    @property
    def from_unit_square(self) -> Transform:
        return Transform(self.width, 0, 0, self.height, self.x, self.y)


def numbers_in(text: str) -> list[float]:
    return [float(number) for number, _ in _QUANTITY.findall(text.lower())]


def is_length(text: str) -> bool:
    return bool(_QUANTITY.fullmatch(text.lower()))


def length(text: str, whole: float, style: Style) -> float:
    """In user units. `whole` is what 100% stands for.

    >>> length("0.5in", 0, {}), length("25%", 200, {}), length("2em", 0, {"font-size": "10px"})
    (48.0, 50.0, 20.0)
    """
    found = _QUANTITY.fullmatch(text.lower())
    if found and found[2] in _PIXELS:
        return float(found[1]) * _PIXELS[found[2]]
    if found and found[2] == "%":
        return float(found[1]) * whole / 100
    if found and found[2] in ("em", "ex", "rem"):
        size = style.get("font-size", "") if found[2] != "rem" else ""
        font = length(size, _USUAL_FONT, {}) if is_length(size) else _USUAL_FONT
        return float(found[1]) * (font / 2 if found[2] == "ex" else font)
    raise ReadError(f"{excerpt(text)} is not a length that can be read")


def frame_of(style: Style, outer: Rectangle, usual: str = "100%", start: str = "0") -> Rectangle:
    """From x, y, width and height, or else from `start` and `usual`."""
    given = {name: value for name, value in style.items() if value != "auto"}
    return Rectangle(
        length(given.get("x", start), outer.width, style),
        length(given.get("y", start), outer.height, style),
        length(given.get("width", usual), outer.width, style),
        length(given.get("height", usual), outer.height, style),
    )


def view_box(style: Style) -> Rectangle | None:
    numbers = numbers_in(style.get("viewBox", ""))
    return Rectangle(*numbers) if len(numbers) == 4 and min(numbers[2:]) > 0 else None


def fitted(box: Rectangle, viewport: Rectangle, style: Style) -> Transform:
    """What puts a viewBox in its viewport."""
    rule = style.get("preserveAspectRatio", "")
    across, down = viewport.width / box.width, viewport.height / box.height
    if "none" not in rule:
        across = down = max(across, down) if "slice" in rule else min(across, down)
    words = re.search("x(Min|Mid|Max)Y(Min|Mid|Max)", rule)
    x_share, y_share = (_ALIGNMENTS[word] for word in (words.groups() if words else ["Mid"] * 2))
    x = viewport.x + x_share * (viewport.width - across * box.width)
    y = viewport.y + y_share * (viewport.height - down * box.height)
    return Identity.translate(x, y).scale(across, down).translate(-box.x, -box.y)


def transform_of(style: Style, box: Rectangle) -> Transform:
    """An element's own transform, about its origin. Percentages are shares of the box."""
    words = style.get("transform-origin", "0 0").lower().split()[:2]
    words += ["center"] * (2 - len(words))
    if words[0] in ("top", "bottom") or words[1] in ("left", "right"):
        words.reverse()
    x = box.x + length(_PLACES.get(words[0], words[0]), box.width, style)
    y = box.y + length(_PLACES.get(words[1], words[1]), box.height, style)
    result = Identity.translate(x, y)
    for name, given in re.findall(r"\b(\w++)\s*+\(([^()]*+)\)", style["transform"].lower()):
        result = result.transform(_operation(name, _QUANTITY.findall(given), box, style))
    return result.translate(-x, -y)


def _operation(name: str, given: list[tuple[str, str]], box: Rectangle, style: Style) -> Transform:
    def size(index: int, whole: float) -> float:
        return length("".join(given[index]), whole, style)

    def angle(index: int) -> float:
        return float(given[index][0]) * _RADIANS[given[index][1]]

    match name, len(given):
        case "matrix", 6:
            return Transform(*(size(index, 1) for index in range(6)))
        case "translate" | "translatex", 1:
            return Identity.translate(size(0, box.width), 0)
        case "translatey", 1:
            return Identity.translate(0, size(0, box.height))
        case ("translate", 2) | ("translate3d", 3):
            return Identity.translate(size(0, box.width), size(1, box.height))
        case "scale", 1 | 2:
            return Identity.scale(size(0, 1), size(-1, 1))
        case "scalex", 1:
            return Identity.scale(size(0, 1), 1)
        case "scaley", 1:
            return Identity.scale(1, size(0, 1))
        case "rotate" | "rotatez", 1:
            return Identity.rotate(angle(0))
        case "rotate", 3:
            x, y = size(1, box.width), size(2, box.height)
            return Identity.translate(x, y).rotate(angle(0)).translate(-x, -y)
        case "skewx" | "skew", 1:
            return Identity.skew(angle(0), 0)
        case "skewy", 1:
            return Identity.skew(0, angle(0))
        case "skew", 2:
            return Identity.skew(angle(0), angle(1))
    raise ReadError(f"the transform {excerpt(name)}, with {len(given)} numbers, cannot be read")
