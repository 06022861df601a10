"""The filled shapes of an SVG file, in its own units, turned so that y runs up."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import shapely

from limen.regions.readers.filling import filled
from limen.regions.shapes import Shapes
from limen.support import limits
from limen.support.errors import LimenError, ReadError, excerpt, listed, note
from limen.support.topological import dependency_order

try:
    from lxml import etree
    from picosvg.svg import SVG

    from limen.regions.readers.svg_paths import commands_of, outlines_of
except ImportError:
    raise LimenError("SVG needs one more package: pip install picosvg") from None

_USUAL_SHARE = 0.001  # of the drawing's size, when no tolerance is given
_MOST_ELEMENTS = 200_000
_LINK = "{http://www.w3.org/1999/xlink}href"
_SHAPES = ("path", "rect", "circle", "ellipse", "polygon", "polyline")
_UNDRAWN = re.compile(r"/(defs|clipPath|mask|symbol|pattern|marker)\[")
_WHITE = re.compile(r"white|#fff(fff)?|rgb\((255,255,255|100%,100%,100%)\)")


def read_svg(text: str, tolerance: float | None) -> Shapes:
    try:
        return _read(SVG.fromstring(text.lstrip()), tolerance)
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise limits.too_deep(limits.RECURSION, error.lineno) from None
        raise ReadError(f"this is not SVG: {error.msg}", error.lineno) from None
    except RecursionError:
        raise ReadError("a clip path clips itself, or clip paths nest too deeply") from None
    except (ValueError, LookupError, ArithmeticError, TypeError, AssertionError) as error:
        raise ReadError(f"this SVG cannot be read: {str(error)[:200]}") from None


def _read(svg: Any, tolerance: float | None) -> Shapes:
    _apply_style_sheets(svg)
    _prepare_uses(svg)
    for step in (svg.apply_style_attributes, svg.resolve_nested_svgs, svg.resolve_use):
        step(inplace=True)
    root = svg.toetree()
    drawn = [each for each in SVG(root).depth_first() if not _UNDRAWN.search(each.path)]
    tags = Counter(etree.QName(each.element).localname for each in drawn)
    if any(each.element.get("mask", "none") != "none" for each in drawn):
        raise ReadError("a mask cannot be read; use a clip path, or save the drawing as a picture")
    shapes = [
        (each, each.shape()) for each in drawn if etree.QName(each.element).localname in _SHAPES
    ]
    shapes = [(context, shape) for context, shape in shapes if _is_filled(context, shape)]
    paths = [(commands_of(shape), context.transform) for context, shape in shapes]
    rough = [line for path in paths for line in outlines_of(*path, math.inf)]
    if not rough:
        raise ReadError("there is no area here: no shape is filled, and strokes are not read")
    if others := [tag for tag in ("text", "image") if tags[tag]]:
        note(f"left out, for not being shapes: {listed(others)}")
    points = np.vstack(rough)
    tolerance = tolerance or float(f"{_USUAL_SHARE * np.ptp(points, axis=0).max():.1g}") or 1

    whites = [bool(_WHITE.fullmatch(shape.fill.lower().replace(" ", ""))) for _, shape in shapes]
    layers: list[Any] = []
    for (context, shape), path in zip(shapes, paths):
        area = filled([*outlines_of(*path, tolerance)], shape.fill_rule == "evenodd")
        for clip in context.clips:
            outlines = outlines_of(commands_of(clip), None, tolerance)
            area &= filled([*outlines], clip.clip_rule == "evenodd")
        layers.append(area)
    if any(whites) and not all(whites):
        layers = _unerased(layers, whites)
        note("white shapes are taken as paper: they erase what lies under them")

    ends = _top_plus_bottom(root, points[:, 1].max())
    area = shapely.transform(shapely.union_all(layers), lambda xy: xy * [1, -1] + [0, ends])
    curved = any(kind in "AQC" for commands, _ in paths for kind, _ in commands)
    return Shapes({None: [area]}, "xy", f"curves are followed within {tolerance:g}" * curved)


def _top_plus_bottom(root: Any, lowest: float) -> float:
    """Of the page, or else of the drawing. Taking y from it turns the drawing upright."""
    if box := re.findall(r"[^\s,]+", root.get("viewBox", "")):
        return 2 * float(box[1]) + float(box[3])
    height = re.fullmatch(r"([\d.]+)(px)?", root.get("height", ""))
    return float(height[1]) if height else lowest


def _unerased(areas: Sequence[Any], whites: Sequence[bool]) -> list[Any]:
    """What later white areas leave of each other one."""
    tree = shapely.STRtree([area if white else None for area, white in zip(areas, whites)])
    return [
        area - shapely.union_all([areas[over] for over in tree.query(area) if over > layer])
        for layer, area in enumerate(areas)
        if not whites[layer]
    ]


def _is_filled(context: Any, shape: Any) -> bool:
    chain = [context.element, *context.element.iterancestors()]
    visibility = next(filter(None, (each.get("visibility") for each in chain)), "visible")
    painted = (
        shape.fill.lower() not in ("none", "transparent") and shape.opacity * shape.fill_opacity
    )
    return bool(painted) and shape.display != "none" and visibility == "visible"


def _apply_style_sheets(svg: Any) -> None:
    """picosvg skips <style>, where drawing programs put `fill: none`."""
    sheet = re.sub(r"(?s)/\*.*?(\*/|\Z)", "", " ".join(svg.xpath("//svg:style/text()")))
    rules = [
        (selector.strip(), body)
        for selectors, body in re.findall(r"(?<![^{}])([^{}]++)\{([^{}]*+)\}", sheet)
        for selector in selectors.split(",")
        if re.search("fill|display|opacity|visibility|clip|transform|mask", body)
    ]
    rules.sort(key=lambda rule: ("#" in rule[0], "." in rule[0]))
    marked = defaultdict(list)  # "" for every element, and ".class" or "#id" for those with it
    for element in svg.xpath("//svg:*"):
        classes = [f".{name}" for name in element.get("class", "").split()]
        for mark in ("", f"#{element.get('id', '')}", *classes):
            marked[mark].append(element)
    for selector, body in reversed(rules):  # what comes later in a style wins
        if not (parts := re.fullmatch(r"(\w*|\*)([.#][\w-]+|)", selector)):
            raise ReadError(f"the CSS selector {excerpt(selector)} cannot be read")
        for element in marked[parts[2]]:
            if parts[1] in ("", "*", etree.QName(element).localname):
                element.set("style", f"{body.strip().rstrip(';')};{element.get('style', '')}")


def _prepare_uses(svg: Any) -> None:
    """Give each <use> the link that picosvg follows, and refuse those that would never end."""
    for use in svg.xpath("//svg:use[@href]"):
        use.set(_LINK, use.attrib.pop("href"))
    targets = {f"#{each.get('id')}": each for each in svg.xpath("//svg:*[@id]")}
    used = {use.get(_LINK, "") for use in svg.xpath("//svg:use")} & targets.keys()
    owners = {link: targets[link] for link in sorted(used)} | {"the drawing": svg.svg_root}
    reads = {
        name: [link for use in owner.iter("{*}use") if (link := use.get(_LINK)) in used]
        for name, owner in owners.items()
    }
    sizes: dict[str, int] = {}
    for name in dependency_order(reads, (), dict.fromkeys(owners, 0)):
        sizes[name] = sum(1 for _ in owners[name].iter()) + sum(sizes[each] for each in reads[name])
        limits.require(sizes[name], _MOST_ELEMENTS, "elements")
        if etree.QName(owners[name]).localname == "symbol":
            if "viewBox" in owners[name].attrib:
                raise ReadError("a <symbol> with a viewBox cannot be read; ungroup its copies")
            symbol = owners[name]
            group = etree.SubElement(symbol, symbol.tag.replace("symbol", "g"), symbol.attrib)
            group.extend(symbol[:-1])
            del symbol.attrib["id"]
