"""The paths of a diagram's connections, and a clear place on each for its label."""

import cmath
import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple, final

import numpy as np

from limen.core.numbers import Array
from limen.drawing.layout import Layout, Slot
from limen.drawing.scene import Point, straight

RADIUS = 25
LABEL_HEIGHT = 20
LOOP_HEIGHT = 32

# From a line's slope to its slope at a unit: a steep one bends, to clear the units beside it.
_BENDS = np.radians([[-90, -38, 38, 90], [-52, -38, 38, 52]])
_HEADINGS = {"lane": 1, "return": -1, "output": 1}
_CELL, _BERTH = 4, 14  # a label that is nearer to another wire might be taken for its label
_PLACES = np.linspace(0.1, 0.9, 41)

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
        wires = []
        for route, pair in zip(self._layout.routes, ends):
            if len(route) == 1:
                wires.append(Wire(self._loop(route[0], seen[pair]), {}, loop=True))
            else:
                bow = (2 * seen[pair] + 1 - twins[pair]) / max(twins[pair], 4)
                shared = {step: self._onwards(*step) for step in pairwise(route[:-1])}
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


def along(path: Path, places: Array) -> Array:
    """Points on a path's first piece."""
    a, b, c, d = path[:4]
    rest = 1 - places
    return rest**3 * a + 3 * rest * places * (rest * b + places * c) + places**3 * d


def place_labels(
    wires: Sequence[Wire],
    widths: Sequence[float],
    taken: Sequence[tuple[Point, float, float]],
    corner: Point,
) -> list[Point | None]:
    """For each width, the least crossed place on its wire that is clear of all else, if any.

    `taken` has the centres and sizes of what stands there already.
    """
    shape = int(corner.imag / _CELL) + 3, int(corner.real / _CELL) + 3
    crossed, busy = np.zeros(shape, np.int32), np.zeros(shape, bool)

    def cells(points: Array, offset: Point = 0) -> tuple[Array, Array]:
        moved = (points + offset) / _CELL
        rows, columns = moved.imag.clip(0, shape[0] - 2), moved.real.clip(0, shape[1] - 2)
        return rows.astype(int), columns.astype(int)

    def spans(points: Array, width: float, height: float) -> tuple[Array, ...]:
        half = complex(width, height) / 2
        (top, left), (bottom, right) = cells(points, -half), cells(points, half)
        return top, bottom + 1, left, right + 1

    shared = {step: path for wire in wires for step, path in wire.shared.items()}
    traces = [
        cells(along(path, np.linspace(0, 1, 30 + int(abs(path[3] - path[0]) / 3))))
        for path in (*(wire.last for wire in wires), *shared.values())
    ]
    for trace in traces:
        crossed[trace] += 1
    totals = np.pad(crossed.cumsum(axis=0, dtype=np.int32).cumsum(axis=1, dtype=np.int32), (1, 0))
    for centre, width, height in taken:
        top, bottom, left, right = spans(np.array(centre), width, height)
        busy[top:bottom, left:right] = True

    found: list[Point | None] = [None] * len(widths)
    # Loops and other short wires have the fewest places, so they choose first.
    for index in sorted(range(len(widths)), key=lambda k: len(traces[k][0]) * (not wires[k].loop)):
        wire, width, trace = wires[index], widths[index], traces[index]
        points = along(wire.last, _PLACES)
        top, bottom, left, right = spans(points, width + _BERTH, LABEL_HEIGHT + _BERTH)
        crowd = (
            totals[bottom, right] - totals[top, right] - totals[bottom, left] + totals[top, left]
        )
        rows, columns = np.divmod(np.unique(trace[0] * shape[1] + trace[1])[:, None], shape[1])
        own = ((top <= rows) & (rows < bottom) & (left <= columns) & (columns < right)).sum(axis=0)
        top, bottom, left, right = spans(points, width, LABEL_HEIGHT)
        for k in np.argsort(crowd - own + (1000 if wire.loop else 8) * abs(_PLACES - 0.5)).tolist():
            if not (area := busy[top[k] : bottom[k], left[k] : right[k]]).any():
                area[:], found[index] = True, points[k]
                break
    return found
