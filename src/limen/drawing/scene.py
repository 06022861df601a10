"""A picture as a few plain shapes, and its SVG. The y axis runs down."""

from collections.abc import Iterator, Mapping, Sequence
from html import escape
from typing import NamedTuple

from limen.drawing.style import INK, PAPER, text_width

Point = complex  # x + iy, so that directions turn by multiplication

DASHES = (7, 4)
BASELINE = 0.35  # of the font's size, below the middle of a digit


class Curve(NamedTuple):
    points: Sequence[Point]  # a start, and then three for each cubic Bézier piece
    colour: str
    width: float = 1.6
    dashed: bool = False


class Polygon(NamedTuple):
    points: Sequence[Point]
    fill: str


class Box(NamedTuple):
    centre: Point
    width: float
    height: float
    rounding: float
    fill: str = PAPER
    colour: str = "none"
    line: float = 1.6
    role: str = ""


class Text(NamedTuple):
    place: Point
    text: str
    size: float = 15
    colour: str = INK
    anchor: str = "middle"  # or "start" or "end"
    role: str = ""


Shape = Curve | Polygon | Box | Text


class Group(NamedTuple):
    """Shapes that stand for one thing. The explorer finds it by its role and its `data`."""

    shapes: Sequence[Shape]
    role: str = ""
    data: Mapping[str, int] = {}
    opacity: float = 1


class Scene(NamedTuple):
    width: float
    height: float
    groups: Sequence[Group]
    description: str


def straight(start: Point, end: Point) -> list[Point]:
    return [start + (end - start) * third / 3 for third in range(4)]


def arrowhead(tip: Point, direction: Point, colour: str, size: float = 10) -> Polygon:
    back = -direction / abs(direction) * size
    return Polygon([tip, tip + back * (1 + 0.38j), tip + back * (1 - 0.38j)], colour)


def fitted(text: Text, room: float) -> Text:
    """The text, made smaller if it needs more room than this."""
    return text._replace(size=min(text.size, room / max(text_width(text.text, 1), 1)))


def as_svg(scene: Scene) -> str:
    width, height = round(scene.width), round(scene.height)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="DejaVu Sans, Verdana, sans-serif" '
            f'role="img" aria-label="{escape(scene.description)}">',
            f'<rect width="{width}" height="{height}" fill="{PAPER}"/>',
            *("".join(_group(group)) for group in scene.groups),
            "</svg>",
        ]
    )


def _group(group: Group) -> Iterator[str]:
    marks = "".join(f' data-{key}="{value}"' for key, value in group.data.items())
    opacity = f' opacity="{group.opacity}"' if group.opacity < 1 else ""
    yield f"<g{_class(group.role)}{marks}{opacity}>"
    yield from map(_element, group.shapes)
    yield "</g>"


def _element(shape: Shape) -> str:
    match shape:
        case Curve(points, colour, width, dashed):
            dashes = ' stroke-dasharray="{} {}"'.format(*DASHES) * dashed
            return (
                f'<path d="M{_pairs(points[:1])}C{_pairs(points[1:])}" fill="none" '
                f'stroke="{colour}" stroke-width="{width:.1f}"{dashes}/>'
            )
        case Polygon(points, fill):
            return f'<polygon points="{_pairs(points)}" fill="{fill}"/>'
        case Box(centre, width, height, rounding, fill, colour, line, role):
            return (
                f'<rect{_class(role)} x="{centre.real - width / 2:.1f}" '
                f'y="{centre.imag - height / 2:.1f}" width="{width:.1f}" height="{height:.1f}" '
                f'rx="{rounding:g}" fill="{fill}" stroke="{colour}" stroke-width="{line:g}"/>'
            )
        case Text(place, text, size, colour, anchor, role):
            return (
                f'<text{_class(role)} x="{place.real:.1f}" y="{place.imag + BASELINE * size:.1f}" '
                f'font-size="{size:.1f}" fill="{colour}" text-anchor="{anchor}">'
                f"{escape(text)}</text>"
            )


def _class(role: str) -> str:
    return f' class="{role}"' * bool(role)


def _pairs(points: Sequence[Point]) -> str:
    return " ".join(f"{point.real:.1f},{point.imag:.1f}" for point in points)
