"""Branch and bound: is there an input, within a box, that meets all of some case's inequalities?

Every case is searched on its own, and they take turns, so that one hard proof cannot hide
another case's counterexample.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import final

import numpy as np

from limen.network.verdict import Status
from limen.support import progress
from limen.support.errors import counted
from limen.support.numbers import Array, as_float, survives_float
from limen.support.threads import for_each
from limen.verify.bounding.budget import Allowance, BudgetSpent
from limen.verify.bounding.counterexamples import CounterexampleFound, Falsifier, Replay
from limen.verify.bounding.duals import ascend, certify
from limen.verify.bounding.exact import PieceEnumeration, is_exactly_solvable
from limen.verify.bounding.layers import LayerGraph, in_layers
from limen.verify.bounding.linear_bounds import tighten
from limen.verify.bounding.logic import Cases, Inequality
from limen.verify.bounding.query import Query
from limen.verify.bounding.refinement import refine
from limen.verify.bounding.relaxations import HINGE
from limen.verify.bounding.splitting import Offspring, Splitter
from limen.verify.bounding.subproblems import Subproblems

_TIE = "because somewhere it holds or fails by less than a rounding"
_FEW_INPUTS, _SOME_INPUTS = 8, 32  # up to which boxes are split first, and at all
_FEW_UNITS = 60  # with a gap, up to which splitting units is as good a bet as splitting boxes
_HEAD_START = 50_000_000  # nanoseconds of work, before the second way of splitting joins in
_SIDE_BET = 8  # how many times less work the less likely way gets
_ATTACK_SHARE = 16  # and the search for counterexamples
_BATCH_WORK = 600_000  # nanoseconds for one pass over a batch of subproblems
_LARGEST_BATCH = 256
_BATCHES = 4  # in a round, for threads to share; it is fixed, so that results do not vary
_ROOT_STEPS = 20


class EndlessDomain(Exception):
    """The search needs a range for these inputs."""

    def __init__(self, inputs: list[int]) -> None:
        self.inputs = inputs


@final
@dataclass(frozen=True)
class Finding:
    """ "proved" if no input meets any case, and "refuted" if the replay accepted one."""

    status: Status
    splits: int
    reason: str = ""  # follows the word "unknown"
    point: Array | None = None  # the counterexample


def search(
    query: Query, cases: Cases, low: Array, high: Array, replay: Replay, allowance: Allowance
) -> Finding:
    """Look for an input from `low` to `high` that meets one of the cases, or show there is none.

    Raises
    ------
    EndlessDomain
        If an input has no range, and the network is too large or too smooth to do without.
    """
    return _Hunt(query, replay, allowance).run(cases, low, high)


@final
class _Hunt:
    def __init__(self, query: Query, replay: Replay, allowance: Allowance) -> None:
        self.query, self.replay, self.allowance = query, replay, allowance
        self.splits, self.tied = 0, False

    def run(self, cases: Cases, low: Array, high: Array) -> Finding:
        try:
            with np.errstate(all="ignore"), progress.task("proving", 1) as advance:
                tasks = [(1.0, self._decide(*each)) for each in self._roots(cases, low, high)]
                shown = self.allowance.used
                for _ in self._in_turns(tasks, until_all_end=True):
                    used = self.allowance.used
                    advance(used - shown)
                    shown = used
        except CounterexampleFound as found:
            return Finding("refuted", self.splits, point=found.point)
        except BudgetSpent:
            reason = f"after {counted(self.splits, 'split')}, with no counterexample found"
            return Finding("unknown", self.splits, reason)
        return (
            Finding("unknown", self.splits, _TIE) if self.tied else Finding("proved", self.splits)
        )

    def _roots(
        self, cases: Cases, low: Array, high: Array
    ) -> Iterator[tuple[LayerGraph, Subproblems]]:
        """For each case that first bounds leave open: its part of the network, and those bounds."""
        query, count = self.query, len(self.query.inputs)
        boolean = np.array(query.boolean[:count], bool)
        boxed = [_boxed(case, low, high, boolean, query.categories) for case in cases]
        boxed = [each for each in boxed if (each[1] <= each[2]).all()]
        conditions = list(dict.fromkeys(each for rest, _, _ in boxed for each in rest))
        if not conditions:
            return
        layers = in_layers(query.neurons, count, [query.condition(each) for each in conditions])
        strict = np.array([each.strict for each in conditions])
        graph = LayerGraph(tuple(layers), strict, boolean, query.categories)
        places = {each: graph.conditions.start + k for k, each in enumerate(conditions)}
        known: dict[bytes, Subproblems] = {}
        for rest, least, most in boxed:
            if (key := least.tobytes() + most.tobytes()) not in known:
                known[key] = Subproblems.of_boxes(graph, least[None], most[None])
                if np.isfinite(most - least).all():
                    tighten(graph, known[key], self.allowance)
            root, own = known[key], [places[each] for each in rest]
            if (root.high[0, own] < 0).any():
                continue
            wanted = np.ones(graph.n_signals, bool)
            for layer, span in zip(graph.layers, graph.spans):
                wanted[span] = (root.high[0, span] > 0) | (layer.relaxation is not HINGE)
            wanted[graph.conditions], wanted[own] = False, True
            part, kept = graph.restricted(wanted)
            yield part, root.only(kept)

    def _in_turns(
        self, tasks: Sequence[tuple[float, Iterator[None]]], until_all_end: bool
    ) -> Iterator[None]:
        """Advance whichever task has had the least work, times its weight."""
        queue = [(0.0, place) for place in range(len(tasks))]
        while queue:
            had, place = heapq.heappop(queue)
            weight, task = tasks[place]
            before = self.allowance.work
            try:
                next(task)
                heapq.heappush(queue, (had + weight * (self.allowance.work - before), place))
            except StopIteration:
                if not until_all_end:
                    return
            yield

    def _decide(self, graph: LayerGraph, root: Subproblems) -> Iterator[None]:
        """Search one case. It ends when the case is empty, apart from any ties."""
        widths = (root.high - root.low)[0, graph.inputs]
        falsifier = Falsifier(graph, root, self.replay, self.allowance)
        if not np.isfinite(widths).all():
            if not is_exactly_solvable(graph, root.low[0], root.high[0]):
                raise EndlessDomain(np.flatnonzero(~np.isfinite(widths)).tolist())
            self._settle_exactly(graph, root, falsifier)
            return
        root.duals[:] = root.high > -root.low
        root.low[:, graph.conditions] = np.maximum(root.low[:, graph.conditions], 0)
        root.side[:, graph.conditions] = root.duals[:, graph.conditions] = 1
        if certify(graph, root, ascend(graph, root, _ROOT_STEPS, self.allowance)[0]).bound > 0:
            return
        splitter = Splitter(graph, falsifier, self.allowance)

        def attacks() -> Iterator[None]:
            while True:
                falsifier.attack()
                yield

        def by_boxes() -> Iterator[None]:
            yield from self._explore(graph, falsifier, splitter, [root[[0]]], [])

        def by_units(delay: int) -> Iterator[None]:
            start = self.allowance.work
            while self.allowance.work < start + delay:
                self.allowance.spend(delay / _SIDE_BET**2)
                yield
            own = root[[0]]
            yield from refine(graph, own, self.allowance)
            yield from self._explore(graph, falsifier, splitter, [], [own])

        free, loose = np.count_nonzero(widths), np.count_nonzero(graph.gaps(root.low, root.high))
        tasks: list[tuple[float, Iterator[None]]] = [(_ATTACK_SHARE, attacks())]
        if free <= _FEW_INPUTS:
            weight = 1 if loose <= _FEW_UNITS else _SIDE_BET**2
            tasks += [(1, by_boxes()), (weight, by_units(_HEAD_START))]
        else:
            tasks += [(1, by_units(0))]
            if free <= _SOME_INPUTS:
                tasks += [(_SIDE_BET if loose <= _FEW_UNITS else 1, by_boxes())]
        yield from self._in_turns(tasks, until_all_end=False)

    def _explore(
        self,
        graph: LayerGraph,
        falsifier: Falsifier,
        splitter: Splitter,
        boxes: list[Subproblems],
        units: list[Subproblems],
    ) -> Iterator[None]:
        """Work through two stacks of subproblems, depth first, so that memory stays small."""
        size = min(int(_BATCH_WORK / (graph.work(1) - graph.work(0))) + 1, _LARGEST_BATCH)
        while boxes or units:
            if units and (not boxes or sum(map(len, units)) >= size):
                results = _on_threads(splitter.split_units, _popped(units, size // 4 + 1))
            else:
                results = _on_threads(splitter.split_boxes, _popped(boxes, size))
            for left in results[::-1]:
                falsifier.consider(left.points, left.margins)
                boxes += filter(len, left.boxes)
                units += filter(len, left.units)
                self.splits += left.splits
                for ties in left.ties:
                    for row in range(len(ties)):
                        self._settle_exactly(graph, ties[[row]], falsifier)
            if boxes or units:
                yield

    def _settle_exactly(self, graph: LayerGraph, node: Subproblems, falsifier: Falsifier) -> None:
        low, high = node.low[0], node.high[0]
        if not is_exactly_solvable(graph, low, high):
            self.tied = True
            return
        for point in PieceEnumeration(
            graph, self.query.neurons, low, high, self.allowance
        ).points():
            falsifier.submit(point)
            self.tied = True


def _boxed(
    case: Sequence[Inequality], low: Array, high: Array, boolean: Array, categories: Sequence[Array]
) -> tuple[list[Inequality], Array, Array]:
    """The box that a case's bounds on single inputs leave, and the case's other inequalities."""
    low, high, rest = low.astype(float), high.astype(float), []
    for each in case:
        if len(each.terms) != 1 or each.terms[0][0] >= len(low):
            rest.append(each)
            continue
        ((place, weight),) = each.terms
        level = -each.constant * weight if abs(weight) == 1 else -Fraction(each.constant) / weight
        end, precise = as_float(level), survives_float(level)
        if not precise:
            end = np.nextafter(end, -np.inf if weight > 0 else np.inf)
        if each.strict or not precise:
            rest.append(each)
        if weight > 0:
            low[place] = max(low[place], end)
        else:
            high[place] = min(high[place], end)
    low[boolean], high[boolean] = np.ceil(low[boolean].clip(0)), np.floor(high[boolean].clip(max=1))
    for members in categories:
        high[members] *= low[members].sum() <= low[members]
    return rest or [Inequality((), 1, strict=False)], low, high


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
