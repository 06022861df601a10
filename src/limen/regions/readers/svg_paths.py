"""An SVG shape's outlines, with its curves followed within a tolerance."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from picosvg.arc_to_cubic import EllipticalArc
from picosvg.geometric_types import Point

from limen.regions.shapes import MOST_EDGES
from limen.support import limits
from limen.support.errors import ReadError
from limen.support.numbers import Array

Commands = list[tuple[str, Any]]


def commands_of(shape: Any) -> Commands:
    path = shape.as_path().explicit_lines().expand_shorthand(inplace=True)
    return list(path.absolute(inplace=True))


def outlines_of(commands: Commands, transform: Any, tolerance: float) -> Iterator[Array]:
    matrix = np.array(transform or (1, 0, 0, 1, 0, 0), float).reshape(3, 2)
    tolerance /= np.linalg.norm(matrix[:2], 2) or 1
    outlines: list[list[Any]] = []
    for kind, numbers in commands:
        if kind == "M":
            outlines.append([numbers])
        elif kind == "Z":
            outlines.append([outlines[-1][0]])
        else:
            start = outlines[-1][-1]
            if kind == "A":
                outlines[-1] += _arc(start, numbers, tolerance)
            elif kind != "L":
                outlines[-1] += _bezier(np.reshape([*start, *numbers], (-1, 2)), tolerance)
            outlines[-1].append(numbers[-2:])
            limits.require(len(outlines[-1]), MOST_EDGES, "vertices")
    for outline in outlines:
        if not np.isfinite(points := np.array(outline, float) @ matrix[:2] + matrix[2]).all():
            raise ReadError("coordinates must be finite numbers")
        yield points


def _between(bend: float, tolerance: float) -> Array:
    """Even steps inside (0, 1). A chord strays by its step squared times the bend, over 8."""
    count = max(2, math.ceil(math.sqrt(bend / (8 * tolerance))))
    limits.require(count, MOST_EDGES, "vertices")
    return np.arange(1, count)[:, None] / count


def _bezier(controls: Array, tolerance: float) -> list[Any]:
    degree = len(controls) - 1
    t = _between(degree * (degree - 1) * np.hypot(*np.diff(controls, 2, axis=0).T).max(), tolerance)
    terms = (
        math.comb(degree, k) * t**k * (1 - t) ** (degree - k) * p for k, p in enumerate(controls)
    )
    return list(np.sum(list(terms), axis=0))


def _arc(start: Any, numbers: Any, tolerance: float) -> list[Any]:
    rx, ry, degrees, large, sweep, *end = numbers
    arc = EllipticalArc(Point(*start), abs(rx), abs(ry), degrees, large, sweep, Point(*end))
    if arc.is_straight_line() or arc.is_zero_length():
        return []
    arc = arc.correct_out_of_range_radii()
    first, turn, centre = arc.end_to_center_parametrization()
    angles = first + turn * _between(max(arc.rx, arc.ry) * turn**2, tolerance)[:, 0]
    points = (arc.rx * np.cos(angles) + 1j * arc.ry * np.sin(angles)) * np.exp(
        1j * math.radians(degrees)
    )
    return list(np.column_stack([points.real, points.imag]) + centre)
