"""Branch and bound: is there an input, within a box, that meets all of some case's inequalities?

The cases of a box share its bounds. They take turns, so that one hard proof cannot hide another
case's counterexample, and between their turns the shared bounds are tightened.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import final

import numpy as np

from limen.network.verdict import Status
from limen.support import progress
from limen.support.errors import counted
from limen.support.numbers import Array, as_float, survives_float
from limen.verify.bounding.budget import Allowance, BudgetSpent
from limen.verify.bounding.case_search import FEW_INPUTS, CaseSearch, Task, in_turns
from limen.verify.bounding.counterexamples import CounterexampleFound, Replay
from limen.verify.bounding.layers import LayerGraph, in_layers
from limen.verify.bounding.linear_bounds import tighten
from limen.verify.bounding.logic import Cases, Inequality
from limen.verify.bounding.query import Query
from limen.verify.bounding.refinement import most_splits, refine
from limen.verify.bounding.subproblems import Subproblems

_FIRST_TURN = 15_000_000  # nanoseconds of work for each case, before any tightening
_FIRST_SPLITS, _GROWTH = 2, 4  # of the tree of each bound, from one tightening to the next
_WORTHWHILE = 0.9  # tightening paid if it left at most this share of the units' gaps
# The cases' turn, as a multiple of the last tightening's work.
_TURN_IF_IT_PAID, _TURN_IF_NOT = 0.5, 8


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
    boxed = [_boxed(case, low, high, boolean, query.categories) for case in cases]
    boxed = [(rest, least, most) for rest, least, most in boxed if (least <= most).all()]
    conditions = list(dict.fromkeys(each for rest, _, _ in boxed for each in rest))
    if not conditions:
        return Finding("proved", 0)
    layers = in_layers(query.neurons, len(low), [query.condition(each) for each in conditions])
    strict = np.array([each.strict for each in conditions])
    graph = LayerGraph(tuple(layers), strict, boolean, query.categories)
    places = {each: graph.conditions.start + k for k, each in enumerate(conditions)}

    searches: list[CaseSearch] = []
    by_box: dict[bytes, list[CaseSearch]] = {}
    tasks = []
    for rest, least, most in boxed:
        searches.append(
            CaseSearch(graph, [places[k] for k in rest], query.neurons, replay, allowance)
        )
        if (key := least.tobytes() + most.tobytes()) not in by_box:
            tasks.append(_search_box(graph, least, most, by_box.setdefault(key, []), allowance))
        by_box[key].append(searches[-1])

    status: Status = "proved"
    reason, point = "", None
    try:
        with np.errstate(all="ignore"), progress.task("proving", 1) as advance:
            shown = allowance.used
            for _ in in_turns(tasks, allowance):
                used = allowance.used
                advance(used - shown)
                shown = used
        if any(each.is_tied for each in searches):
            status, reason = (
                "unknown",
                "because somewhere it holds or fails by less than a rounding",
            )
    except CounterexampleFound as found:
        status, point = "refuted", found.point
    except BudgetSpent:
        splits = counted(sum(each.splits for each in searches), "split")
        status, reason = "unknown", f"after {splits}, with no counterexample found"
    return Finding(status, sum(each.splits for each in searches), reason, point)


def _search_box(
    graph: LayerGraph, low: Array, high: Array, searches: list[CaseSearch], allowance: Allowance
) -> Task:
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
