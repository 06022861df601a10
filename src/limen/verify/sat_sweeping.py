"""SAT sweeping: prove that new gates equal old ones, so that later questions stay local."""

import heapq
import random
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Self, final

from limen.circuits.xag import FALSE, Gates
from limen.verify.bdd import Diagrams, TooLarge
from limen.verify.cut_sweeping import CutSweeper
from limen.verify.sat import Solver
from limen.verify.stimuli import random_rows

_ROWS = 2048
_NEIGHBOURS = 32  # rows simulated for each counterexample
_WINDOWS = (0, 40, 400)  # how many shared gates each local attempt takes in
_SMALL_WINDOW, _LARGEST_WINDOW = 600, 5_000  # a large one is tried only after the whole circuit
_CONFLICTS = 1_000
_CANDIDATES, _NEARBY = 4, 1024
_NODE_ANCESTORS, _TWIN_ANCESTORS, _CLOSEST = 64, 32, 16  # compared, to choose the likeliest twins
_DIAGRAM_STEPS_A_CONFLICT, _MOST_DIAGRAM_STEPS, _WINDOW_STEPS_A_CONFLICT = 10, 300_000, 100
# How many of each cheaper step cost as much as one conflict.
_LOCAL_CONFLICTS, _WALKED, _COMPARED, _SIMULATED = 4, 16, 64, 128


@final
class Sweeper:
    """Work is counted in conflicts and gates handled; past `budget`, nothing more is tried."""

    def __init__(self, gates: Gates, budget: int, conflicts: int = _CONFLICTS) -> None:
        self._gates, self._budget, self._conflicts = gates, budget, conflicts
        self._chance = random.Random(0)
        self._ones = (1 << _ROWS) - 1
        self._values = [0, *random_rows(gates.n_inputs, _ROWS, self._chance)]
        # Counterexamples are simulated apart, so the classes never need to be rebuilt.
        self._extra, self._extra_ones = [0] * gates.first_gate, 0
        self._classes: dict[int, list[int]] = defaultdict(list)
        self._merged: dict[int, int] = {}
        self._stack, self._work = ExitStack(), 0
        self._solver = self._stack.enter_context(Solver(gates))
        self._cuts = CutSweeper(gates)
        self._simulate()
        self._original = self._seen = len(gates)
        for node in range(len(gates)):
            self._enrol(node)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._stack.close()

    @property
    def left(self) -> int:
        return self._budget - self._work - self._solver.work

    def merge(self, literal: int, operands: Sequence[int]) -> int:
        """An older literal proved equal to this function of the operands, or else itself."""
        node = literal >> 1
        if node >= self._seen and self.left > 0:
            self._simulate()
            self._seen = len(self._gates)
            twin = self._cuts.twin(node, operands)
            if twin is None and (twin := self._find_twin(node)) is None:
                self._enrol(node)
            else:
                self._merged[node] = twin
        return self._merged.get(node, 2 * node) ^ (literal & 1)

    def example(self, literal: int, conflicts: int) -> list[bool] | bool | None:
        """An input that makes the literal true; False if there is none; None if undecided."""
        if literal == FALSE:
            return False
        found = self._solver.satisfiable([literal], min(conflicts, _CONFLICTS))
        steps = min(conflicts * _DIAGRAM_STEPS_A_CONFLICT, _MOST_DIAGRAM_STEPS)
        if found is None and self._same_diagram(literal, FALSE, None, steps):
            return False
        if found is None:
            found = self._solver.satisfiable([literal], conflicts)
        return self._solver.row() if found else found

    def _simulate(self) -> None:
        self._gates.extend(self._values, self._ones)
        self._gates.extend(self._extra, self._extra_ones)

    def _upright(self, node: int) -> tuple[int, int]:
        """The node's literal that is false on the first row, and its values."""
        values = self._values[node]
        return (2 * node + 1, values ^ self._ones) if values & 1 else (2 * node, values)

    def _enrol(self, node: int) -> None:
        literal, values = self._upright(node)
        self._classes[values].append(literal)

    def _find_twin(self, node: int) -> int | None:
        """Among the nodes that simulate alike. Each counterexample rules more of them out."""
        literal, values = self._upright(node)
        members = self._classes.get(values, [])
        if len(members) > 2 * _NEARBY:  # a twin is seldom far from what it reads
            middle = bisect_left(members, 2 * self._newest(self._ancestors(node, _NODE_ANCESTORS)))
            members = members[max(0, middle - _NEARBY // 2) : middle + _NEARBY]
        for _ in range(_CANDIDATES):
            own = self._extra[node] ^ (self._extra_ones if literal & 1 else 0)
            flips = own, own ^ self._extra_ones
            members = [each for each in members if self._extra[each >> 1] == flips[each & 1]]
            if not members:
                return None
            self._work += len(members) // _COMPARED
            nearest = self._nearest(node, members)
            windows = [self._between(node, other >> 1) for other in nearest]
            for other, (window, frontier) in zip(nearest, windows):
                if len(window) < _SMALL_WINDOW and self._equal_in(literal, other, window, frontier):
                    return other ^ (literal & 1)
            self._work += len(self._solver) // _COMPARED
            same = self._solver.equal(literal, nearest[0], self._conflicts)
            if same is None and len(windows[0][0]) >= _SMALL_WINDOW:
                same = self._equal_in(literal, nearest[0], *windows[0]) or None
            if same is not False:
                return nearest[0] ^ (literal & 1) if same else None
            self._learn(self._solver.row())
        return None

    def _nearest(self, node: int, members: list[int]) -> list[int]:
        """The likeliest few. Rarely true signals all look alike, but twins share their fan-in."""
        if len(members) == 1:
            return members
        around = self._ancestors(node, _NODE_ANCESTORS)
        newest = self._newest(around)
        close = heapq.nsmallest(_CLOSEST, members, key=lambda each: abs((each >> 1) - newest))
        shared = {each: around & self._ancestors(each >> 1, _TWIN_ANCESTORS) for each in close}
        return sorted(close, key=lambda each: -len(shared[each]))[:2]

    def _newest(self, nodes: set[int]) -> int:
        return max((each for each in nodes if each < self._original), default=0)

    def _ancestors(self, node: int, most: int) -> set[int]:
        found, queue = {node}, [node]
        for each in queue:
            if each >= self._gates.first_gate and len(found) < most:
                fresh = {literal >> 1 for literal in self._gates.nodes[each][1:]} - found
                found |= fresh
                queue += fresh
        return found

    def _equal_in(self, a: int, b: int, window: set[int], frontier: list[int]) -> bool:
        """Whether two literals are equal even with the nodes outside a growing window free."""
        window, own = set(window), len(window)
        for shared in _WINDOWS if own < _LARGEST_WINDOW else ():
            while frontier and len(window) < own + shared:
                if (node := frontier.pop(0)) >= self._gates.first_gate and node not in window:
                    window.add(node)
                    frontier += [literal >> 1 for literal in self._gates.nodes[node][1:]]
            with Solver(self._gates, window, quick=True) as solver:
                same = solver.equal(a, b, self._conflicts)
                self._work += solver.work // _LOCAL_CONFLICTS
            if same is None:
                return self._same_diagram(a, b, window, _WINDOW_STEPS_A_CONFLICT * self._conflicts)
            if same or not frontier:
                return same
        return False

    def _between(self, a: int, b: int) -> tuple[set[int], list[int]]:
        """The gates that only one of two nodes reads, and the shared nodes just below them."""
        readers = {a: 0b01, b: 0b10}  # a bit for each of the two that reads the node
        heap = sorted([-a, -b])
        window: set[int] = set()
        frontier = []
        while heap and len(window) < _LARGEST_WINDOW:
            node = -heapq.heappop(heap)
            if readers[node] == 0b11 or node < self._gates.first_gate:
                frontier.append(node)
                continue
            window.add(node)
            for literal in self._gates.nodes[node][1:]:
                source = literal >> 1
                if source not in readers:
                    heapq.heappush(heap, -source)
                readers[source] = readers.get(source, 0) | readers[node]
        self._work += len(window) // _WALKED
        return window, frontier

    def _same_diagram(self, a: int, b: int, window: set[int] | None, budget: int) -> bool:
        diagrams = Diagrams(budget)
        try:
            first, second = diagrams.of(self._gates, [b, a], window)
            same = first == second
        except TooLarge:
            same = False
        self._work += diagrams.work // _WALKED
        return same

    def _learn(self, row: list[bool]) -> None:
        """Simulate a counterexample, and rows one bit away from it."""
        every = (1 << _NEIGHBOURS) - 1
        patterns = [every * bit for bit in row]
        for place in range(1, _NEIGHBOURS):
            patterns[self._chance.randrange(len(row))] ^= 1 << place
        self._extra = [
            0,
            *(old << _NEIGHBOURS | new for old, new in zip(self._extra[1:], patterns)),
        ]
        self._extra_ones = self._extra_ones << _NEIGHBOURS | every
        self._simulate()
        self._work += len(self._gates) // _SIMULATED
