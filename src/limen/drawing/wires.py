"""The paths of a diagram's connections, and a clear place on each for its label."""

import cmath
import math
from collections import Counter
from collections.abc import Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple, final

import numpy as np

from limen.drawing.layout import Layout, Slot
from limen.drawing.scene import Point, straight
from limen.support.numbers import Array

RADIUS = 25
LABEL_HEIGHT = 20
LOOP_HEIGHT = 32

# From a line's slope to its slope at a unit: a steep one bends, to clear the units beside it.
_BENDS = np.radians([[-90, -38, 38, 90], [-52, -38, 38, 52]])
_HEADINGS = {"lane": 1, "return": -1, "output": 1}
_CELL, _BERTH = 4, 14  # a label that is nearer to another wire might be taken for its label
_PLACES, _SAMPLES = np.linspace(0.1, 0.9, 41), 200

Path = list[Point]


class Wire(NamedTuple):
    """A route's last piece, which is its own, and the pieces before it, which it may share."""

    last: Path
    shared: dict[tuple[Slot, Slot], Path]
    loop: bool = False


@final
class Board:
    """A layout with a width for each gap between its columns."""

    def __init__(self, layout: Layout, gaps: Sequence[float], origin: Point) -> None:
        self._layout, self._origin = layout, origin
        self.xs = origin.real + np.concatenate([[0], np.cumsum(gaps)])

    def centre(self, slot: Slot) -> Point:
        return complex(self.xs[slot.column], self._origin.imag + self._layout.heights[slot])

    def wires(self) -> list[Wire]:
        """Connections with the same ends, but other delays, bow apart."""
        ends = [(route[0], route[-1]) for route in self._layout.routes]
        twins, seen = Counter(ends), Counter[tuple[Slot, Slot]]()
        wires, onwards = [], cache(self._onwards)  # many routes take each lane
        for route, pair in zip(self._layout.routes, ends):
            if len(route) == 1:
                wires.append(Wire(self._loop(route[0], seen[pair]), {}, loop=True))
            else:
                bow = (2 * seen[pair] + 1 - twins[pair]) / max(twins[pair], 4)
                shared = {step: onwards(*step) for step in pairwise(route[:-1])}
                wires.append(Wire(self._step(route[-2], route[-1], bow), shared))
            seen[pair] += 1
        return wires

    def _loop(self, slot: Slot, inner: int) -> Path:
        centre, turn = self.centre(slot), cmath.rect(1, 0.62)
        reach = RADIUS + (LOOP_HEIGHT * (inner + 1) + 6) * 1.65
        spokes = RADIUS * turn, reach * turn, reach / turn, RADIUS / turn
        return [centre - 1j * spoke for spoke in spokes]

    def _onwards(self, start: Slot, lane: Slot) -> Path:
        """To a lane, and along it."""
        path = self._step(start, lane, 0)
        return path + straight(path[-1], 2 * self.centre(lane) - path[-1])[1:]

    def _step(self, start: Slot, end: Slot, bow: float) -> Path:
        a, b = self.centre(start), self.centre(end)
        run, rise = abs(b.real - a.real), b.imag - a.imag
        angle = float(np.interp(math.atan2(rise, run), *_BENDS))
        reach = run / 3 - RADIUS / 2
        if not run:  # it turns round, into a return lane or out of one
            side = start.column + (start.kind == "signal")
            gap = self.xs[side] - self.xs[side - 1]
            angle, reach = angle / 2, gap * (0.2 + min(abs(rise) / 800, 0.3) + bow / 4)
        out = _HEADINGS.get(start.kind) or cmath.rect(1, angle * (end.kind != "output") + bow)
        into = _HEADINGS.get(end.kind) or cmath.rect(1, angle - bow)
        a, b = a + out * RADIUS, b - into * RADIUS
        return [a, a + out * reach, b - into * reach, b]


def along(paths: Sequence[Path] | Array, places: Array) -> Array:
    """(paths, places): points on each path's first piece."""
    rest = 1 - places
    shares = [rest**3, 3 * rest**2 * places, 3 * rest * places**2, places**3]
    return np.reshape([path[:4] for path in paths], (-1, 4)) @ np.array(shares)


def place_labels(
    wires: Sequence[Wire],
    widths: Sequence[float],
    taken: Sequence[tuple[Point, float, float]],
    corner: Point,
    height: float = LABEL_HEIGHT,
) -> list[Point | None]:
    """For each width, the least crossed place on its wire that is clear of all else, if any.

    `taken` has the centres and sizes of what stands there already.
    """
    shape = int(corner.imag / _CELL) + 3, int(corner.real / _CELL) + 3

    def cells(points: Array) -> tuple[Array, Array]:
        rows, columns = points.imag / _CELL, points.real / _CELL
        return rows.clip(0, shape[0] - 2).astype(int), columns.clip(0, shape[1] - 2).astype(int)

    def spans(points: Array, sizes: Array) -> Array:
        (top, left), (bottom, right) = cells(points - sizes / 2), cells(points + sizes / 2)
        return np.array([top, bottom + 1, left, right + 1])

    shared = {step: path for wire in wires for step, path in wire.shared.items()}
    paths = np.array([path[:4] for path in (*(wire.last for wire in wires), *shared.values())])
    lengths = abs(np.diff(paths)).sum(axis=1)
    # Each wire leaves as much ink as it is long.
    rows, columns = cells(along(paths, np.linspace(0, 1, _SAMPLES)))
    ink = np.zeros((shape[0] + 1, shape[1] + 1))
    np.add.at(ink, (rows + 1, columns + 1), lengths[:, None] / _SAMPLES)
    ink = ink.cumsum(axis=0).cumsum(axis=1)

    points = along(paths[: len(widths)], _PLACES)
    sizes = np.array(widths)[:, None] + 1j * height
    top, bottom, left, right = spans(points, sizes + _BERTH * (1 + 1j))
    crowd = ink[bottom, right] - ink[top, right] - ink[bottom, left] + ink[top, left]
    loops = np.array([wire.loop for wire in wires[: len(widths)]], bool)
    choices = np.argsort(crowd + np.where(loops, 4000, 40)[:, None] * abs(_PLACES - 0.5))

    busy, areas = np.zeros(shape, bool), spans(points, sizes).transpose(1, 2, 0)
    centres, across, down = np.transpose(taken)
    for top, bottom, left, right in spans(centres, across + 1j * down).T.tolist():
        busy[top:bottom, left:right] = True
    found: list[Point | None] = [None] * len(widths)
    # Loops and other short wires have the fewest places, so they choose first.
    for index in np.argsort(lengths[: len(widths)] * ~loops, kind="stable").tolist():
        for place in choices[index].tolist():
            top, bottom, left, right = areas[index, place].tolist()
            if not (area := busy[top:bottom, left:right]).any():
                area[:], found[index] = True, complex(points[index, place])
                break
    return found
