"""An SVG shape as a path, and a path as outlines that follow its curves within a tolerance."""

import cmath
import math
import re
from collections.abc import Callable
from typing import Any, final

import numpy as np
from fontTools.misc.transform import Transform
from fontTools.svgLib.path import parse_path

from limen.regions.readers.svg.coordinates import Rectangle, frame_of, length, numbers_in
from limen.regions.readers.svg.styles import Style
from limen.regions.shapes import MOST_EDGES
from limen.support import limits
from limen.support.errors import ReadError
from limen.support.numbers import Array

Point = tuple[float, float]


def rectangle(frame: Rectangle, rx: float = 0, ry: float = 0) -> str:
    """Path data, with corners of these radii."""
    left, top, right, bottom = frame.x, frame.y, frame.x + frame.width, frame.y + frame.height
    if min(frame.width, frame.height) <= 0:
        return ""
    if min(rx, ry) <= 0:
        return f"M{left} {top}H{right}V{bottom}H{left}Z"
    rx, ry = min(rx, frame.width / 2), min(ry, frame.height / 2)
    arc = f"A{rx} {ry} 0 0 1 "
    return (
        f"M{left + rx} {top}H{right - rx}{arc}{right} {top + ry}"
        f"V{bottom - ry}{arc}{right - rx} {bottom}H{left + rx}{arc}{left} {bottom - ry}"
        f"V{top + ry}{arc}{left + rx} {top}Z"
    )


def _radii(style: Style, viewport: Rectangle) -> Point:
    """One that is absent is the other."""
    given = [
        length(style[name], whole, style)
        for name, whole in (("rx", viewport.width), ("ry", viewport.height))
        if style.get(name, "auto") != "auto"
    ]
    return (given[0], given[-1]) if given else (0, 0)


def _rect(style: Style, viewport: Rectangle) -> str:
    return rectangle(frame_of(style, viewport, "0"), *_radii(style, viewport))


def _oval(style: Style, viewport: Rectangle, rx: float, ry: float) -> str:
    x = length(style.get("cx", "0"), viewport.width, style)
    y = length(style.get("cy", "0"), viewport.height, style)
    return rectangle(Rectangle(x - rx, y - ry, 2 * rx, 2 * ry), rx, ry)


def _circle(style: Style, viewport: Rectangle) -> str:
    diagonal = math.hypot(viewport.width, viewport.height) / math.sqrt(2)
    radius = length(style.get("r", "0"), diagonal, style)
    return _oval(style, viewport, radius, radius)


def _polygon(style: Style, viewport: Rectangle) -> str:
    numbers = numbers_in(style.get("points", ""))
    return "".join(
        f"{'L' if index else 'M'}{x} {y}"
        for index, (x, y) in enumerate(zip(numbers[::2], numbers[1::2]))
    )


def _path(style: Style, viewport: Rectangle) -> str:
    def without_leading_zeros(command: re.Match[str]) -> str:  # fontTools reads 010 as 0, 10
        return re.sub(r"(?<![\d.])0+(?=\d)", "", command[0])

    data = re.sub(r"""^none$|^path\(["']|["']\)$""", "", style.get("d", ""))
    return re.sub(r"(?i)[mlhvcsqt][^a]*+", without_leading_zeros, data)


PATH_DATA: dict[str, Callable[[Style, Rectangle], str]] = {
    "circle": _circle,
    "ellipse": lambda style, viewport: _oval(style, viewport, *_radii(style, viewport)),
    "line": lambda style, viewport: "",
    "path": _path,
    "polygon": _polygon,
    "polyline": _polygon,
    "rect": _rect,
}


def outlines_of(data: str, transform: Transform, tolerance: float) -> list[Array]:
    """An array (points, 2) for each subpath. The tolerance holds after the transform."""
    matrix = np.reshape(transform, (3, 2))
    if "inf" in data or "nan" in data or not np.isfinite(matrix).all():
        raise ReadError("coordinates must be finite numbers")
    pen = _Pen(tolerance / (float(np.linalg.norm(matrix[:2], 2)) or 1))
    with np.errstate(all="ignore"):
        parse_path(data, pen)
        outlines = [np.array(each, float) @ matrix[:2] + matrix[2] for each in pen.outlines]
    if not all((abs(each) < limits.COORDINATE).all() for each in outlines):
        raise ReadError(f"coordinates must be finite numbers below {limits.COORDINATE:g}")
    return outlines


@final
class _Pen:
    """Takes what fontTools' parser draws, which fixes the methods' names."""

    def __init__(self, tolerance: float) -> None:
        self.outlines: list[list[Any]] = []
        self._tolerance, self._count = tolerance, 0

    def moveTo(self, point: Point) -> None:
        self.outlines.append([point])

    def lineTo(self, point: Point) -> None:
        self.outlines[-1].append(point)

    def curveTo(self, *points: Point) -> None:
        controls, degree = np.array([self.outlines[-1][-1], *points]), len(points)
        bend = degree * (degree - 1) * np.hypot(*np.diff(controls, 2, axis=0).T).max()
        t = self._steps(bend)[:, None]
        shares = [math.comb(degree, k) * t**k * (1 - t) ** (degree - k) for k in range(degree + 1)]
        self.outlines[-1] += [*(np.hstack(shares) @ controls).tolist(), points[-1]]

    qCurveTo = curveTo

    def arcTo(
        self, rx: float, ry: float, degrees: float, large: bool, sweep: bool, end: Point
    ) -> None:
        """The centre is found where the ellipse is a unit circle."""
        first, last = complex(*self.outlines[-1][-1]), complex(*end)
        if rx and ry and first != last:
            turn = cmath.rect(1, math.radians(degrees))
            half = (first - last) / 2 / turn
            half = complex(half.real / rx, half.imag / ry)
            growth = max(1, abs(half))  # radii that are too short are lengthened
            half, rx, ry = half / growth, rx * growth, ry * growth
            side = -1j if large != sweep else 1j
            centre = side * half / abs(half) * math.sqrt(max(0, 1 - abs(half) ** 2))
            start = cmath.phase(half - centre)
            angle = (cmath.phase(-half - centre) - start) % (math.tau if sweep else -math.tau)
            circle = centre + np.exp(1j * (start + angle * self._steps(max(rx, ry) * angle**2)))
            points = (rx * circle.real + 1j * ry * circle.imag) * turn + (first + last) / 2
            self.outlines[-1] += zip(points.real, points.imag)
        self.lineTo(end)

    def closePath(self) -> None:
        """Filling closes every outline."""

    endPath = closePath

    def _steps(self, bend: float) -> Array:
        """Even steps inside (0, 1). A chord strays by its step squared times the bend, over 8."""
        count = max(2, math.ceil(math.sqrt(bend / (8 * self._tolerance))))
        self._count += count
        limits.require(self._count, MOST_EDGES, "vertices")
        return np.arange(1, count) / count
