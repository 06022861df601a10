"""Polygons from half-planes: as a constructive solid geometry formula, or by winding number."""

from collections.abc import Callable, Sequence
from typing import final

from limen.circuits.threshold_graph import ThresholdGraph
from limen.circuits.xag import TRUE
from limen.regions.region_logic import RegionLogic, Test
from limen.regions.rings import Point, Ring, cross, dot
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import threshold

Polygon = Sequence[Ring]
Chain = tuple[int, int]  # the first and the last of a run of sides


@final
class PolygonLogic:
    """A graph over the sides of some polygons. Each output is the union of a list of them.

    With `share`, edges on one line and facing one way have one test.
    """

    def __init__(
        self, outputs: Sequence[Sequence[Polygon]], constraints: Constraints, share: bool = True
    ) -> None:
        self._outputs, self._bounds = outputs, constraints
        self._tests: list[Test] = []
        self._sides: dict[int, list[int]] = {}  # each ring's literals, by its id
        known: dict[Test, int] = {}
        for ring in (ring for each in outputs for part in each for ring in part):
            for side in ring.sides:
                if side not in known or not share:
                    self._tests.append(side)
                    known[side] = 2 * len(self._tests)
            self._sides[id(ring)] = [known[side] for side in ring.sides]
        self._graph = ThresholdGraph(len(self._tests))

    def nested(self) -> RegionLogic:
        """ANDs and ORs that use each side once, and cut nothing inside."""

        def polygon(rings: Polygon) -> int:
            return self._gate([*self._split(rings[0]), *map(self._hole, rings[1:])], 1)

        return self._logic(lambda parts: self._gate([polygon(part) for part in parts], -1))

    def signed_sum(self) -> RegionLogic:
        """Two levels: the winding number, as a sum over corners less a sum over sides."""

        def union(parts: Sequence[Polygon]) -> int:
            terms: list[tuple[int, int]] = []
            laps = 0
            for ring in (ring for part in parts for ring in part):
                sides, own = self._sides[id(ring)], ring.laps
                if set(ring.turns) == {own}:  # convex
                    terms += [(self._gate(sides, own), 1), (TRUE, -1 if own < 0 else 0)]
                    continue
                laps += own
                for first, last, turn in _runs(ring):
                    run = [sides[k % len(sides)] for k in range(first, last + 1)]
                    terms += [(self._gate(run, turn), 1), (run[-1], -1)]
            return threshold(self._graph, terms, 1 - laps, self._bounds)

        return self._logic(union)

    def _logic(self, union: Callable[[Sequence[Polygon]], int]) -> RegionLogic:
        self._graph.outputs = [union(parts) for parts in self._outputs]
        notes = {signal: f"left of edge {signal}" for signal in range(1, len(self._tests) + 1)}
        return RegionLogic(self._tests, self._graph.pruned(), notes)

    def _gate(self, literals: list[int], turn: int) -> int:
        """Where sides turn left, the polygon is left of them all; else, left of any."""
        need = len(literals) if turn > 0 else 1
        return threshold(self._graph, [(each, 1) for each in literals], need, self._bounds)

    def _hole(self, ring: Ring) -> int:
        return self._gate(self._split(ring), -1)

    def _split(self, ring: Ring) -> list[int]:
        """The operands of a ring's own gate, after Dobkin, Guibas, Hershberger and Snoeyink.

        A chain of sides, with its ends drawn out to infinity, is cut at a corner of its hull.
        The two halves then meet only there, so that one gate joins them.
        """
        count = len(ring.points)
        points, ways, turns = ring.points * 2, ring.directions * 2, ring.turns * 2
        low, high = sorted(ring.points.index(end(ring.points)) for end in (min, max))
        # Each open gate has its turn, its chains still to do, and its operands so far.
        gates: list[tuple[int, list[Chain], list[int]]]
        gates = [(turns[low], [(high, low + count - 1), (low, high - 1)], [])]
        while True:
            turn, chains, operands = gates[-1]
            if not chains:
                gates.pop()
                if not gates:
                    return operands
                gates[-1][2].append(self._gate(operands, turn))
                continue
            first, last = chains.pop()
            if first == last:
                operands.append(self._sides[id(ring)][first % count])
                continue
            cut = first + 1 + _hull_corner(points[first + 1 : last + 1], ways[first], ways[last])
            halves = [(cut, last), (first, cut - 1)]
            if turns[cut] == turn:
                chains += halves
            else:
                gates.append((turns[cut], halves, []))


def _hull_corner(points: list[Point], arriving: Point, leaving: Point) -> int:
    """The place of a point that is extreme in a direction which both ends lead away from."""
    bend = cross(arriving, leaving)
    if bend:
        sign = 1 if bend > 0 else -1
        x, y = sign * (arriving[1] + leaving[1]), -sign * (arriving[0] + leaving[0])
        tie = (-y, x)
    elif dot(arriving, leaving) < 0:
        (x, y), tie = arriving, (arriving[1], -arriving[0])
    else:
        x, y = arriving[1], -arriving[0]
        ends = [dot((x, y), points[0]), dot((x, y), points[-1])]
        if min(ends) == max(a * x + b * y for a, b in points):  # no corner on that side
            x, y = -x, -y
        tie = arriving if ends[0] >= ends[1] else (-arriving[0], -arriving[1])
    heights = [a * x + b * y for a, b in points]
    top = max(heights)
    tied = [k for k, height in enumerate(heights) if height == top]
    return max(tied, key=lambda k: dot(tie, points[k]))


def _runs(ring: Ring) -> list[tuple[int, int, int]]:
    """(first, last, turn) for sides that bend one way by less than a half turn. Ends are shared."""
    count, ways, turns = len(ring.points), ring.directions * 2, ring.turns * 2
    start = next((k for k in range(count) if turns[k] != turns[k + 1]), 0)
    runs, first = [], start
    for last in range(start + 1, start + count + 1):
        turn, after = turns[last % count], (last + 1) % count
        if (
            last == start + count
            or turns[after] != turn
            or turn * cross(ways[first % count], ways[after]) <= 0
        ):
            runs.append((first, last, turn))
            first = last
    return runs
