"""The broken line with the fewest corners, by Imai and Iri's windows; and such lines as ReLUs."""

from collections import deque
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from limen.functions.corridor import Corridor
from limen.functions.subnetwork import Subnetwork
from limen.support.numbers import Array, rounding_bound

Point = tuple[float, float]
Line = tuple[Point, Point]  # through two points, the left one first

_TIGHTENING_WORK, _TIGHTENINGS = 150_000, 10


def corners(corridor: Corridor, error: float) -> list[Point]:
    """A path through the corridor from end to end.

    Each line goes as far as any can. The next must cross it between the last wall that it
    touches and the wall that stops it.
    """
    x, walls = corridor.x.tolist(), [wall.tolist() for wall in corridor.walls(error)]
    # Side 0 is the floor and side 1 the ceiling. Each has the hull of its points so far, and the
    # line that leans hardest towards it, which rests on the other side first.
    hulls = [deque([(x[0], wall[0])]) for wall in walls]
    leaning: list[Line | None] = [None, None]
    lines: list[Line] = []
    windows: list[tuple[float, float]] = []
    for k in range(1, len(x)):
        for side, sign in ((0, -1), (1, 1)):
            line, wall = leaning[side], walls[1 - side]
            if line is not None and (short := sign * (wall[k] - _at(line, x[k]))) > 0:
                room = max(0, sign * (_at(line, x[k - 1]) - wall[k - 1]))
                stop = min(x[k - 1] + (x[k] - x[k - 1]) * room / (room + short), _before(x[k]))
                end = (stop, _at(line, stop))
                hulls[side] = deque(point for point in hulls[side] if point[0] >= line[1][0])
                hulls[1 - side], leaning[1 - side], leaning[side] = deque([end]), line, None
                lines.append(line)
                windows.append((line[1][0], stop))
                break
        points = [(x[k], wall[k]) for wall in walls]
        for side, sign in ((0, -1), (1, 1)):
            line, point, other = leaning[side], points[side], hulls[1 - side]
            if line is None or sign * (_at(line, x[k]) - point[1]) > 0:
                while len(other) > 1 and sign * _turn(other[0], other[1], point) <= 0:
                    other.popleft()
                leaning[side] = (other[0], point)
        for hull, point, sign in zip(hulls, points, (-1, 1)):
            while len(hull) > 1 and sign * _turn(hull[-2], hull[-1], point) <= 0:
                hull.pop()
            hull.append(point)
    start = windows[-1][0] if windows else x[0]
    a, b = ((at, sum(_at(line, at) for line in leaning if line) / 2) for at in (start, x[-1]))
    lines.append((a, b))
    path = [(x[0], _at(lines[0], x[0]))]
    for (old, new), (first, last) in zip(pairwise(lines), windows):
        gaps = [_at(new, at) - _at(old, at) for at in (first, last)]
        share = gaps[0] / (gaps[0] - gaps[1]) if gaps[0] != gaps[1] else 0
        if (at := first + min(max(share, 0), 1) * (last - first)) > path[-1][0]:
            path.append((at, _at(old, at)))
    return [*path, b]


def tightest(corridor: Corridor, error: float) -> list[Point]:
    """With as few corners, and the least error that so many allow."""
    best, low, high = corners(corridor, error), corridor.least_error, error
    for number in range(min(_TIGHTENINGS, _TIGHTENING_WORK // len(corridor.x))):
        middle = low + (high - low) * (0.5 if number else 0.001)  # a broken line is met at once
        if len(path := corners(corridor, middle)) <= len(best):
            best, high = path, middle
        else:
            low = middle
    return best


def _at(line: Line, x: float) -> float:
    (x0, y0), (x1, y1) = line
    return y1 + (y1 - y0) / (x1 - x0) * (x - x1)


def _turn(a: Point, b: Point, c: Point) -> float:
    return (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])


def _before(x: float) -> float:
    return float(np.nextafter(x, -np.inf))


def add_spline(
    part: Subnetwork, source: int, path: list[Point], note: str = "", layered: bool = False
) -> int:
    """A ReLU for each corner. They face away from the flattest piece, so that little cancels.

    That piece's slope skips them, unless `layered`: then all face right, with one at the start.
    """
    x, y = np.array(path).T
    slopes = np.diff(y) / np.diff(x)
    flattest = -1 if layered else int(abs(slopes).argmin())
    terms = {} if layered else {source: float(slopes[flattest])}
    for k, (knot, bend) in enumerate(zip(x.tolist(), np.diff(slopes, prepend=0).tolist())):
        if bend and (k or layered):
            sign = 1 if k > flattest else -1
            terms[part.add("relu", {source: sign}, -sign * knot)] = bend
    bias = y[0] if layered else y[flattest] - slopes[flattest] * x[flattest]
    return part.add("linear", terms, float(bias), note)


class Spline(NamedTuple):
    """Piece k, which ends at knot k, is slopes[k] * x + intercepts[k]."""

    knots: Array
    slopes: Array
    intercepts: Array
    terms: Array  # (3, terms): the w, b and c of each c * relu(w * x + b) in the sum

    @classmethod
    def of(cls, part: Subnetwork, signal: int, source: int) -> Spline | None:
        """From the weights, if this signal is a sum of a source and of ReLUs of it alone."""
        activation, weights, bias, _ = part.unit(signal)
        others = [each for each in weights if each != source]
        if activation != "linear" or min(others, default=signal) < part.n_inputs:
            return None
        units = [part.unit(each) for each in others]
        if any(unit.activation != "relu" or unit.weights.keys() != {source} for unit in units):
            return None
        rows = [
            (unit.weights[source], unit.bias, weights[each]) for each, unit in zip(others, units)
        ]
        w, b, c = np.array(sorted(rows, key=lambda row: -row[1] / row[0]), float).reshape(-1, 3).T

        def running(first: float, terms: Array) -> Array:
            """Each piece adds up only the units that are on there."""
            rising, falling = np.where(w > 0, terms, 0), np.where(w < 0, terms, 0)
            return first + np.cumsum([0, *rising]) + np.cumsum([0, *falling[::-1]])[::-1]

        skip = weights.get(source, 0)
        terms = np.hstack([[w, b, c], [[1, -1], [0, 0], [skip, -skip]], [[0], [1], [bias]]])
        return cls(-b / w, running(skip, c * w), running(bias, c * b), terms)

    def rounding(self, low: float, high: float) -> float:
        """For the network's sums and for these, at inputs in this range."""
        w, b, c = self.terms
        ends = [np.where(w * x + b >= 0, abs(w * x), 0) for x in (low, high)]
        size = abs(c) @ (np.max([*ends, abs(b)], axis=0) + abs(b))
        return 3 * float(rounding_bound(size, np.array(len(c) + 2)))
