"""The search of one case in one box: trees of subproblems, and attacks between their rounds."""

import heapq
from collections.abc import Callable, Iterator, Sequence
from typing import final

import numpy as np

from limen.support.numbers import Array
from limen.support.threads import for_each
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.counterexamples import Falsifier, Replay
from limen.verify.bounding.duals import ascend, certify
from limen.verify.bounding.exact import PieceEnumeration, is_exactly_solvable
from limen.verify.bounding.layers import LayerGraph, Neuron
from limen.verify.bounding.relaxations import IDENTITY
from limen.verify.bounding.splitting import Offspring, Splitter
from limen.verify.bounding.subproblems import Subproblems

Task = Iterator[None]  # does a piece of its work at each step

FEW_INPUTS = 8  # up to which boxes are split first
_SOME_INPUTS = 32  # and at all
_FEW_UNITS = 60  # with a gap, up to which splitting units is as good a bet as splitting boxes
_SIDE_BET = 8  # how many times less work the less likely way of splitting gets
_ATTACK_BET = 8  # and the search for counterexamples
_HEAD_START = 30_000_000  # nanoseconds of work that the likelier way has to itself
_BATCH_WORK = 600_000  # nanoseconds for one pass over a batch of subproblems
_LARGEST_BATCH = 256
_BATCHES = 4  # in a round, for threads to share; it is fixed, so that results do not vary
_ROOT_STEPS = 20  # of dual ascent
_MOST_KINKS = 64  # units that are not linear, up to which an input may do without a range


class EndlessDomain(Exception):
    """The search needs a range for these inputs."""

    def __init__(self, inputs: list[int]) -> None:
        self.inputs = inputs


def in_turns(
    tasks: Sequence[Task],
    allowance: Allowance,
    weights: Sequence[float] = (),
    head_starts: Sequence[float] = (),
    until_all_end: bool = True,
) -> Task:
    """Advance whichever task has had the least work, times its weight."""
    queue = sorted(zip(head_starts or [0] * len(tasks), range(len(tasks))))
    while queue:
        (had, place), before = heapq.heappop(queue), allowance.work
        try:
            next(tasks[place])
        except StopIteration:
            if not until_all_end:
                return
        else:
            spent = (allowance.work - before) * (weights[place] if weights else 1)
            heapq.heappush(queue, (had + spent, place))
        if queue:
            yield


@final
class CaseSearch:
    """Looks for an input that meets all of some conditions. Finding one raises an exception."""

    def __init__(
        self,
        whole: LayerGraph,
        conditions: list[int],
        neurons: Sequence[Neuron],
        replay: Replay,
        allowance: Allowance,
    ) -> None:
        self._whole, self._conditions, self._neurons = whole, conditions, neurons
        self._replay, self._allowance = replay, allowance
        self._attempts = 0
        self.splits = 0
        self.is_open = True
        self.is_tied = False  # a part could be neither proved empty nor made to fail

    def run(self, bounds: Subproblems) -> Task:
        """From the box's bounds. A search may be dropped, and run again from tighter ones."""
        if not (bounds.high[0, self._conditions] < 0).any():
            wanted = self._whole.live(bounds.high[0])
            wanted[self._whole.conditions], wanted[self._conditions] = False, True
            self._graph, kept = self._whole.restricted(wanted)
            self._attempts += 1
            self.is_tied = False
            yield from self._search(bounds.only(kept))
        self.is_open = False

    def _search(self, root: Subproblems) -> Task:
        graph, allowance = self._graph, self._allowance
        self._falsifier = Falsifier(graph, root, self._replay, allowance, seed=self._attempts)
        widths = (root.high - root.low)[0, graph.inputs]
        if not np.isfinite(widths).all():
            kinked = sum(len(own.bias) for own in graph.layers if own.relaxation is not IDENTITY)
            if kinked > _MOST_KINKS or not is_exactly_solvable(graph, root.low[0], root.high[0]):
                raise EndlessDomain(np.flatnonzero(~np.isfinite(widths)).tolist())
            self._settle_exactly(root.low[0], root.high[0])
            return
        root.duals[:] = root.high > -root.low
        root.low[:, graph.conditions] = np.maximum(root.low[:, graph.conditions], 0)
        root.side[:, graph.conditions] = root.duals[:, graph.conditions] = 1
        proof = certify(graph, root, ascend(graph, root, _ROOT_STEPS, allowance).prices)
        if proof.bound > 0:
            return
        self._falsifier.consider(*self._falsifier.margins(proof.corner))

        by_boxes, by_units = self._explore([root[[0]]], []), self._explore([], [root[[0]]])
        free, loose = np.count_nonzero(widths), np.count_nonzero(graph.gaps(root.low, root.high))
        if free <= FEW_INPUTS:
            ways, weight = [by_boxes, by_units], 1 if loose <= _FEW_UNITS else _SIDE_BET**2
        elif free <= _SOME_INPUTS:
            ways, weight = [by_units, by_boxes], _SIDE_BET if loose <= _FEW_UNITS else 1
        else:
            ways, weight = [by_units], 1
        weights, starts = [_ATTACK_BET, 1, weight], [0, 0, weight * _HEAD_START]
        yield from in_turns(
            [self._attacks(), *ways], allowance, weights, starts, until_all_end=False
        )

    def _attacks(self) -> Task:
        while True:
            self._falsifier.attack()
            yield

    def _explore(self, boxes: list[Subproblems], units: list[Subproblems]) -> Task:
        """Work through two stacks of subproblems, depth first, so that memory stays small."""
        graph = self._graph
        splitter = Splitter(graph, self._falsifier, self._allowance)
        size = min(int(_BATCH_WORK / (graph.work(1) - graph.work(0))) + 1, _LARGEST_BATCH)
        while boxes or units:
            if units and (not boxes or sum(map(len, units)) >= size):
                results = _on_threads(splitter.split_units, _popped(units, size // 4 + 1))
            else:
                results = _on_threads(splitter.split_boxes, _popped(boxes, size))
            for left in results[::-1]:
                self._falsifier.consider(left.points, left.margins)
                boxes += filter(len, left.boxes)
                units += filter(len, left.units)
                self.splits += left.splits
                for ties in left.ties:
                    for low, high in zip(ties.low, ties.high):
                        self._settle_exactly(low, high)
            if boxes or units:
                yield

    def _settle_exactly(self, low: Array, high: Array) -> None:
        if not is_exactly_solvable(self._graph, low, high):
            self.is_tied = True
            return
        pieces = PieceEnumeration(self._graph, self._neurons, low, high, self._allowance)
        for point in pieces.points():
            self._falsifier.submit(point)
            self.is_tied = True


def _popped(stack: list[Subproblems], size: int) -> list[Subproblems]:
    """A round's batches of at most this size, from the top of a stack."""
    taken: list[Subproblems] = []
    room = size * _BATCHES
    while stack and room:
        top = stack.pop()
        if len(top) > room:
            stack.append(top[:-room])
        taken.append(top[-room:])
        room -= len(taken[-1])
    nodes = Subproblems.joined(taken[::-1])
    return [nodes[max(stop - size, 0) : stop] for stop in range(len(nodes), 0, -size)]


def _on_threads(
    step: Callable[[Subproblems], Offspring], batches: list[Subproblems]
) -> list[Offspring]:
    results: dict[int, Offspring] = {}

    def work(place: int) -> None:
        with np.errstate(all="ignore"):
            results[place] = step(batches[place])

    for_each(work, range(len(batches)))
    return [results[place] for place in range(len(batches))]
