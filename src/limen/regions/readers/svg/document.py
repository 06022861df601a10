"""An SVG document as the list of figures that a browser would paint, first to last."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple, final
from xml.etree.ElementTree import Element

import numpy as np
from fontTools.misc.transform import Identity, Transform

from limen.regions.readers.svg import coordinates, paths
from limen.regions.readers.svg.coordinates import Rectangle
from limen.regions.readers.svg.styles import Cascade, Colour, Style, colour_of
from limen.support import limits
from limen.support.errors import ReadError, excerpt

MOST_ELEMENTS = 200_000  # with each copy that a <use> makes
_SVG = "{http://www.w3.org/2000/svg}"
_NOT_SHAPES = {"text": "text", "image": "pictures", "foreignObject": "embedded HTML"}
_CONTAINERS = ("g", "a", "svg", "switch", "use")
_DRAWN = (*paths.PATH_DATA, *_NOT_SHAPES, *_CONTAINERS)
_URL = re.compile(r"""(?is)url\(\s*["']?([^"')]*+)["']?\s*\)(.*)""")
_UNIT_SQUARE = Rectangle(0, 0, 1, 1)
_BOX_SHARE = 1e-5  # of its size, within which a bounding box follows curves
BLACK, CLEAR = Colour(0, 1), Colour(0, 0)


class Figure(NamedTuple):
    """A filled path."""

    data: str
    transform: Transform
    even_odd: bool = False
    colour: Colour = BLACK
    stencils: tuple[Stencil, ...] = ()  # it shows only within all of these


class Stencil(NamedTuple):
    """A clip path, a mask or a viewport."""

    figures: Sequence[Figure]
    kind: str = "clip"  # or the mask's type: alpha or luminance


class Context(NamedTuple):
    """What an element takes from those around it."""

    style: Style
    viewport: Rectangle
    transform: Transform = Identity
    opacity: float = 1
    stencils: tuple[Stencil, ...] = ()
    ancestors: tuple[Element, ...] = ()
    clipping: bool = False  # whether it is part of a clip path


@final
class Document:
    """`left_out` gathers the kinds of visible thing that are not filled shapes."""

    def __init__(self, root: Element) -> None:
        self._root, self._cascade = root, Cascade(root)
        self._by_id = {f"#{each.get('id')}": each for each in reversed([*root.iter()])}
        self._parents = {child: parent for parent in root.iter() for child in parent}
        self._visits = 0
        self.style = self._cascade.style(root, {})
        self.left_out: set[str] = set()

    def figures(self, viewport: Rectangle) -> list[Figure]:
        if self.style.get("display") == "none":
            return []
        context = Context(self.style, viewport, opacity=_share(self.style, "opacity"))
        return list(self._children(self._root, context))

    def _children(self, element: Element, context: Context) -> Iterator[Figure]:
        for child in element:
            if tag_of(child) in _DRAWN and _conditions_hold(child):
                yield from self._drawn(child, context, {})
                if tag_of(element) == "switch":
                    return

    def _drawn(self, element: Element, outer: Context, resized: Style) -> Iterator[Figure]:
        """`resized` has the width and height that a <use> gives it."""
        style = {**self._cascade.style(element, outer.style), **resized}
        opacity = 1 if outer.clipping else outer.opacity * _share(style, "opacity")
        if style.get("display", "").lower() == "none":
            return
        own = self._entered(element, outer)._replace(style=style, opacity=opacity)
        if "transform" in style:
            in_own_box = style.get("transform-box", "view-box") != "view-box"
            box = self._box(element, own) if in_own_box else own.viewport._replace(x=0, y=0)
            turned = own.transform.transform(coordinates.transform_of(style, box))
            own = own._replace(transform=turned)
        if style.get("filter", "none") != "none":
            self.left_out.add("filters")
        stencils = (*own.stencils, *self._stencils(element, own, style))
        yield from self._content(element, own._replace(stencils=stencils))

    def _content(self, element: Element, own: Context) -> Iterator[Figure]:
        tag, style = tag_of(element), own.style
        shown = style.get("visibility", "visible").lower() == "visible" and own.opacity > 0
        if tag in _NOT_SHAPES:
            self.left_out.update([_NOT_SHAPES[tag]] if shown else [])
        elif tag in paths.PATH_DATA:
            colour = BLACK if own.clipping else self._paint(style, "fill", "black")
            if shown and not own.clipping and self._is_stroked(style):
                self.left_out.add("strokes")
            yield Figure(
                paths.PATH_DATA[tag](style, own.viewport),
                own.transform,
                style.get("clip-rule" if own.clipping else "fill-rule", "").lower() == "evenodd",
                colour._replace(opacity=colour.opacity * own.opacity if shown else 0),
                own.stencils,
            )
        elif tag == "use":
            yield from self._copy(own)
        else:
            yield from self._children(element, _inside(own) if tag in ("svg", "symbol") else own)

    def _copy(self, use: Context) -> Iterator[Figure]:
        target = self._linked(use.style.get("href", ""))
        if target is not None and tag_of(target) in (*_DRAWN, "symbol"):
            x, y, _, _ = coordinates.frame_of(use.style, use.viewport)
            sizes = ("width", "height") if tag_of(target) in ("svg", "symbol") else ()
            resized = {name: use.style[name] for name in sizes if name in use.style}
            moved = use._replace(transform=use.transform.translate(x, y))
            yield from self._drawn(target, moved, resized)

    def _stencils(self, element: Element, own: Context, asking: Style) -> Iterator[Stencil]:
        """The clip path and the mask that a style asks for, laid over an element."""
        for name, tag in (("clip-path", "clipPath"), ("mask", "mask")):
            if (value := asking.get(name, "none")).lower() == "none":
                continue
            if not (link := _URL.match(value)):
                raise ReadError(f"the {name} {excerpt(value)} cannot be read; use a <{tag}>")
            source = self._linked(link[1])
            if source is not None and tag_of(source) == tag:
                yield from self._stencil(source, element, own)

    def _stencil(self, source: Element, element: Element, own: Context) -> Iterator[Stencil]:
        style, clipping = self._style_in_place(source), tag_of(source) == "clipPath"
        own = self._entered(source, own)
        yield from self._stencils(element, own, style)
        if tag_of(element) == "use":
            x, y, _, _ = coordinates.frame_of(own.style, own.viewport)
            own = own._replace(transform=own.transform.translate(x, y))
            own = own._replace(style={**own.style, "x": "0", "y": "0"})
        transform = own.transform
        if clipping and "transform" in style:
            transform = transform.transform(coordinates.transform_of(style, own.viewport))
        if style.get("clipPathUnits" if clipping else "maskContentUnits") == "objectBoundingBox":
            transform = transform.transform(self._box(element, own).from_unit_square)
        inner = Context(style, own.viewport, transform, ancestors=own.ancestors, clipping=clipping)
        kind = "clip" if clipping else style.get("mask-type", "luminance")
        yield Stencil(list(self._children(source, inner)), kind)
        if not clipping and style.get("maskUnits") == "userSpaceOnUse":
            yield _window(coordinates.frame_of(style, own.viewport, "120%", "-10%"), own.transform)
        elif not clipping:
            in_box = own.transform.transform(self._box(element, own).from_unit_square)
            yield _window(coordinates.frame_of(style, _UNIT_SQUARE, "120%", "-10%"), in_box)

    def _box(self, element: Element, own: Context) -> Rectangle:
        """The bounding box of an element, in its own coordinates."""
        alone = Context(own.style, own.viewport, ancestors=own.ancestors[-1:])
        figures = list(self._content(element, alone))
        rough = extent(figures, math.inf)
        return extent(figures, _BOX_SHARE * max(rough.width, rough.height) or 1)

    def _paint(self, style: Style, name: str, usual: str) -> Colour:
        """A gradient counts as its most visible stop, and a pattern as black."""
        text, colour = style.get(name, usual), None
        if link := _URL.match(text):
            text, server = link[2], self._linked(link[1])
            colour = None if server is None else self._server_colour(server)
        lightness, opacity = colour or colour_of(text, style) or CLEAR
        return Colour(lightness, opacity * _share(style, f"{name}-opacity"))

    def _server_colour(self, server: Element) -> Colour:
        stops = map(self._style_in_place, server.iterfind("{*}stop"))
        colours = [
            colour._replace(opacity=colour.opacity * _share(stop, "stop-opacity"))
            for stop in stops
            if (colour := colour_of(stop.get("stop-color", "black"), stop))
        ]
        return max(colours, key=lambda c: (c.opacity * (1 - c.lightness), c.opacity), default=BLACK)

    def _is_stroked(self, style: Style) -> bool:
        widths = coordinates.numbers_in(style.get("stroke-width", "1"))
        return any(widths) and self._paint(style, "stroke", "none").opacity > 0

    def _style_in_place(self, element: Element) -> Style:
        """For what inherits from where it is defined, and not from where it is used."""
        parent = self._parents.get(element)
        return self._cascade.style(element, {} if parent is None else self._style_in_place(parent))

    def _linked(self, link: str) -> Element | None:
        if link and not link.startswith("#"):
            self.left_out.add("links to other files")
        return self._by_id.get(link)

    def _entered(self, element: Element, outer: Context) -> Context:
        self._visits += 1
        limits.require(self._visits, MOST_ELEMENTS, "elements")
        if element in outer.ancestors:
            raise ReadError(f"a cycle: a <{tag_of(element)}> uses, masks or clips itself")
        if len(outer.ancestors) > limits.RECURSION:
            raise limits.too_deep(limits.RECURSION)
        return outer._replace(ancestors=(*outer.ancestors, element))


def tag_of(element: Element) -> str:
    """An editor's own elements keep their namespace, and so match nothing."""
    return element.tag.removeprefix(_SVG)


def extent(figures: Sequence[Figure], tolerance: float) -> Rectangle:
    outlines = [
        outline
        for figure in figures
        for outline in paths.outlines_of(figure.data, figure.transform, tolerance)
    ]
    points = np.vstack(outlines or [np.zeros((1, 2))])
    return Rectangle(*points.min(axis=0).tolist(), *np.ptp(points, axis=0).tolist())


def _inside(own: Context) -> Context:
    """The context within a nested <svg> or a <symbol>."""
    frame, box = coordinates.frame_of(own.style, own.viewport), coordinates.view_box(own.style)
    if own.style.get("overflow") not in ("visible", "auto"):
        own = own._replace(stencils=(*own.stencils, _window(frame, own.transform)))
    box = box or frame._replace(x=0, y=0)
    fit = coordinates.fitted(box, frame, own.style) if box.width * box.height else Identity
    return own._replace(viewport=box, transform=own.transform.transform(fit))


def _window(frame: Rectangle, transform: Transform) -> Stencil:
    return Stencil([Figure(paths.rectangle(frame), transform)])


def _conditions_hold(element: Element) -> bool:
    """As for a browser in English, with no extensions."""
    languages = re.findall(r"(?:^|,)\s*(\w+)", element.get("systemLanguage", "en"))
    return "en" in languages and "requiredExtensions" not in element.attrib


def _share(style: Style, name: str) -> float:
    text = style.get(name, "1")
    return min(max(coordinates.length(text, 1, {}), 0), 1) if coordinates.is_length(text) else 1
