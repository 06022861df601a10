"""Branch and bound: is there an input, within a box, that meets all of some case's inequalities?

The cases of a box share its bounds. They take turns, so that one hard proof cannot hide another
case's counterexample, and between their turns the shared bounds are tightened.
"""

from dataclasses import dataclass
from typing import final

import numpy as np

from limen.network.verdict import Status
from limen.support import progress
from limen.support.errors import counted
from limen.support.numbers import Array
from limen.verify.bounding.boxes import BoxedCase, in_boxes
from limen.verify.bounding.budget import Allowance, BudgetSpent
from limen.verify.bounding.case_search import FEW_INPUTS, CaseSearch, Task, in_turns
from limen.verify.bounding.counterexamples import CounterexampleFound, Replay
from limen.verify.bounding.layers import LayerGraph, in_layers
from limen.verify.bounding.linear_bounds import tighten
from limen.verify.bounding.logic import Cases
from limen.verify.bounding.query import Query
from limen.verify.bounding.refinement import most_splits, refine
from limen.verify.bounding.subproblems import Subproblems

_FIRST_TURN = 15_000_000  # nanoseconds of work for each case, before any tightening
_FIRST_SPLITS, _GROWTH = 2, 4  # of the tree of each bound, from one tightening to the next
_WORTHWHILE = 0.9  # tightening paid if it left at most this share of the units' gaps
# The cases' turn, as a multiple of the last tightening's work.
_TURN_IF_IT_PAID, _TURN_IF_NOT = 0.5, 8


class _AtAnEdge(Exception):
    """The search must start again, with the cases' edges among their conditions."""


@final
@dataclass(frozen=True)
class Finding:
    """The status is "proved" if no input meets any case."""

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
    boolean = np.array(query.boolean[: len(query.inputs)], bool)
    searches: list[CaseSearch] = []

    def attempt(boxed: list[BoxedCase]) -> None:
        graph, conditions = _graph_of(query, boolean, boxed)
        by_box: dict[bytes, list[CaseSearch]] = {}
        tasks = []
        for case, own in zip(boxed, conditions):
            searches.append(CaseSearch(graph, own, query.neurons, _inside(case, replay), allowance))
            if (key := case.outer.tobytes()) not in by_box:
                tasks.append(_search_box(graph, case.outer, by_box.setdefault(key, []), allowance))
            by_box[key].append(searches[-1])
        with np.errstate(all="ignore"), progress.task("proving", 1) as advance:
            shown = allowance.used
            for _ in in_turns(tasks, allowance):
                used = allowance.used
                advance(used - shown)
                shown = used

    def splits() -> int:
        return sum(each.splits for each in searches)

    try:
        boxed = in_boxes(cases, np.array([low, high]), boolean, query.categories, allowance)
        try:
            if boxed:
                attempt(boxed)
        except _AtAnEdge:
            searches.clear()
            attempt([case._replace(edges=[], rest=case.rest + case.edges) for case in boxed])
    except CounterexampleFound as found:
        return Finding("refuted", splits(), point=found.point)
    except BudgetSpent:
        reason = f"after {counted(splits(), 'split')}, with no counterexample found"
        return Finding("unknown", splits(), reason)
    if any(each.is_tied for each in searches):
        reason = "because somewhere it holds or fails by less than a rounding"
        return Finding("unknown", splits(), reason)
    return Finding("proved", splits())


def _graph_of(
    query: Query, boolean: Array, boxed: list[BoxedCase]
) -> tuple[LayerGraph, list[list[int]]]:
    """The units that the cases read, and the signals of each case's conditions."""
    conditions = list(dict.fromkeys(each for case in boxed for each in case.rest))
    last = [query.condition(each) for each in conditions]
    strict = np.array([each.strict for each in conditions])
    layers = tuple(in_layers(query.neurons, len(boolean), last))
    graph = LayerGraph(layers, strict, boolean, query.categories)
    places = {each: graph.conditions.start + k for k, each in enumerate(conditions)}
    return graph, [[places[each] for each in case.rest] for case in boxed]


def _inside(case: BoxedCase, replay: Replay) -> Replay:
    """Edges would slow a search, so they are left out until a point fails just beyond one."""
    if not case.edges:
        return replay

    def replay_inside(point: Array, low: Array, high: Array) -> Array:
        low, high = case.inner
        if (low > high).any() or (accepted := replay(point.clip(low, high), low, high)) is None:
            raise _AtAnEdge
        return accepted

    return replay_inside


def _search_box(
    graph: LayerGraph, box: Array, searches: list[CaseSearch], allowance: Allowance
) -> Task:
    low, high = box
    root = Subproblems.of_boxes(graph, low[None], high[None])
    is_finite = np.isfinite(high - low).all()
    if is_finite:
        tighten(graph, root, allowance)

    def started() -> Task:
        return in_turns([each.run(root[[0]]) for each in searches if each.is_open], allowance)

    def looseness() -> float:
        return graph.gaps(root.low, root.high)[0, graph.spans[1].stop :].sum()

    # With few inputs, splitting the box tightens every unit sooner than trees of their own would.
    can_refine = is_finite and np.count_nonzero(low < high) > FEW_INPUTS
    cases, splits, turn = started(), _FIRST_SPLITS, _FIRST_TURN * len(searches)
    while can_refine and splits <= most_splits(graph) and (before := looseness()) > 0:
        yield from _for_a_while(cases, turn, allowance)
        if not any(each.is_open for each in searches):
            return
        start = allowance.work
        yield from refine(graph, root, splits, allowance)
        if paid := looseness() <= _WORTHWHILE * before:
            cases = started()
        turn = int((allowance.work - start) * (_TURN_IF_IT_PAID if paid else _TURN_IF_NOT))
        splits *= _GROWTH
    yield from cases


def _for_a_while(task: Task, work: int, allowance: Allowance) -> Task:
    end = allowance.work + work
    for _ in task:
        yield
        if allowance.work >= end:
            return
