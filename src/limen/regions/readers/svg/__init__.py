"""What a browser fills in an SVG file, in the file's own units, turned so that y runs up."""

import io
import math
import re
from collections.abc import Sequence
from typing import Any, final
from xml.etree import ElementTree

import numpy as np
import shapely

from limen.regions.readers.filling import filled
from limen.regions.readers.svg import coordinates, paths
from limen.regions.readers.svg.coordinates import Rectangle
from limen.regions.readers.svg.document import Document, Figure, Stencil, extent, tag_of
from limen.regions.readers.svg.styles import Style
from limen.regions.shapes import MOST_EDGES, Shapes
from limen.support import limits
from limen.support.errors import ReadError, listed, note
from limen.support.numbers import Array

_USUAL_SHARE = 0.001  # of the drawing's size, when no tolerance is given
_FAINT = 0.04  # a colour that differs from white paper by less than this is not seen
_USUAL_VIEWPORT = Rectangle(0, 0, 300, 150)  # what a browser gives a drawing that states no size
_TYPED_DIGITS, _NOISE = 12, 2.0**-48


def read_svg(text: str, tolerance: float | None) -> Shapes:
    try:
        return _shapes(Document(_root_of(text)), tolerance)
    except ElementTree.ParseError as error:
        raise ReadError(f"this is not SVG: {error.msg.split(':')[0]}", error.position[0]) from None
    except RecursionError:
        raise limits.too_deep(limits.RECURSION) from None
    except (ValueError, LookupError, ArithmeticError) as error:
        raise ReadError(f"this SVG cannot be read: {str(error)[:200]}") from None


def _root_of(text: str) -> ElementTree.Element:
    """The standard parser loads no external entity, and bounds the growth of internal ones."""
    depth = 0
    for event, element in ElementTree.iterparse(io.StringIO(text.lstrip()), ("start", "end")):
        if not depth and tag_of(element) != "svg":
            raise ReadError("this is not SVG: its first element is not <svg>")
        depth += 1 if event == "start" else -1
        if depth > limits.RECURSION:
            raise limits.too_deep(limits.RECURSION)
    return element


def _shapes(document: Document, tolerance: float | None) -> Shapes:
    page = _page(document.style)
    viewport = coordinates.view_box(document.style) or page or _USUAL_VIEWPORT
    figures = [each for each in document.figures(viewport) if each.colour.opacity > _FAINT]
    whole = extent(figures, math.inf)
    size = min(max(frame.width, frame.height) for frame in (whole, page or whole))
    tolerance = tolerance or float(f"{_USUAL_SHARE * size:.1g}") or 1
    area = _Painter(tolerance).drawing(figures)
    if page is not None:
        paper = shapely.box(page.x, page.y, page.x + page.width, page.y + page.height)
        if not area.is_empty and not paper.covers(area):
            document.left_out.add("what lies off the page")
            area = _within(area, paper)
    if area.is_empty:
        raise ReadError("there is no area here: no shape is filled, and strokes are not read")
    if document.left_out:
        note(f"only filled shapes are read; left out: {listed(sorted(document.left_out))}")
    upright = coordinates.view_box(document.style) or page
    ends = area.bounds[3] if upright is None else 2 * upright.y + upright.height
    area = shapely.transform(area, lambda xy: _as_typed(xy * [1, -1] + [0, ends], abs(ends)))
    curved = any(re.search("(?i)[acqst]", figure.data) for figure in figures)
    return Shapes(
        {None: [area]}, "xy", f"curves are followed within {tolerance:g}" if curved else ""
    )


def _page(style: Style) -> Rectangle | None:
    """The part of the drawing that shows. None if the file leaves that to the window."""
    box = coordinates.view_box(style)
    sizes = [style.get(name, "") for name in ("width", "height")]
    if not all(coordinates.is_length(size) and "%" not in size for size in sizes):
        return box
    window = Rectangle(0, 0, *(coordinates.length(size, 0, style) for size in sizes))
    if box is None or math.isclose(
        window.width * box.height, window.height * box.width, rel_tol=1e-4
    ):
        return box or window
    back = coordinates.fitted(box, window, style).inverse()
    return Rectangle(back.dx, back.dy, back.xx * window.width, back.yy * window.height)


@final
class _Painter:
    """Turns figures into areas, each laid over those before it."""

    def __init__(self, tolerance: float) -> None:
        self._tolerance, self._vertices = tolerance, 0
        self._stencils: dict[int, Any] = {}  # by id, as a group's figures share theirs

    def drawing(self, figures: Sequence[Figure]) -> Any:
        """White is paper, unless all is white."""
        inked = [(1 - each.colour.lightness) * each.colour.opacity > _FAINT for each in figures]
        if all(inked) or not any(inked):
            return shapely.union_all([self._area(figure) for figure in figures])
        note("white shapes are taken as paper: they erase what lies under them")
        return self._layered(figures, inked, 1 - _FAINT)

    def _layered(self, figures: Sequence[Figure], inked: Sequence[bool], opaque: float) -> Any:
        """What later figures without ink, if they are this opaque, leave of those with it."""
        areas = [self._area(figure) for figure in figures]
        erasing = [not ink and each.colour.opacity >= opaque for each, ink in zip(figures, inked)]
        erasers = shapely.STRtree([area if own else None for area, own in zip(areas, erasing)])
        parts = []
        for layer in np.flatnonzero(inked).tolist():
            over = [areas[other] for other in erasers.query(areas[layer]) if other > layer]
            parts.append(areas[layer] - shapely.union_all(over) if over else areas[layer])
        return shapely.union_all(parts)

    def _area(self, figure: Figure) -> Any:
        outlines = paths.outlines_of(figure.data, figure.transform, self._tolerance)
        self._vertices += sum(map(len, outlines))
        limits.require(self._vertices, MOST_EDGES, "vertices")
        area = filled([_as_typed(outline) for outline in outlines], figure.even_odd)
        for stencil in figure.stencils:
            if id(stencil) not in self._stencils:
                self._stencils[id(stencil)] = self._opening(stencil)
            area = _within(area, self._stencils[id(stencil)])
        return area

    def _opening(self, stencil: Stencil) -> Any:
        """Where a stencil lets at least half through."""
        if stencil.kind == "luminance":
            light = [each.colour.lightness * each.colour.opacity >= 0.5 for each in stencil.figures]
            return self._layered(stencil.figures, light, 0.5)
        shown = [each for each in stencil.figures if each.colour.opacity >= 0.5]
        return shapely.union_all([self._area(figure) for figure in shown])


def _within(area: Any, opening: Any) -> Any:
    parts = shapely.get_parts(area & opening)
    return shapely.union_all(parts[shapely.area(parts) > 0])


def _as_typed(points: Array, offset: float = 0) -> Array:
    """Undo the rounding of sums such as 0.1 + 0.2, so that edges lie where they were written."""
    size = max(float(abs(points).max(initial=0)), offset)
    if not 1e-9 < size < 1e9:
        return points
    short = points.round(_TYPED_DIGITS - math.ceil(math.log10(size)))
    return np.where(abs(short - points) <= _NOISE * size, short, points)
