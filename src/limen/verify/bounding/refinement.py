"""Optimisation-based bound tightening: each loose unit's sum gets a small tree of its own.

The tree splits the earlier units that matter most to that sum, worst leaf first, and its worst
leaf is the new bound. Tighter bounds give tighter relaxations for every later layer.
"""

from collections.abc import Iterator
from typing import final

import numpy as np

from limen.support.numbers import Array
from limen.support.threads import for_each
from limen.verify.bounding.branching import estimated_losses, split_best
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.duals import ascend, certify
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.linear_bounds import tighten
from limen.verify.bounding.subproblems import Subproblems

_ROOT_STEPS, _STEPS = 20, 8  # of dual ascent
_MOST_TREES = 32  # that one thread grows at once
_MOST_CELLS = 1 << 22  # their leaves times signals
_FORESTS = 4  # between two yields, for threads to share
_GROWTH = 4  # a tree splits one in so many of its leaves at a time
_ROWS = 128  # leaves that are bounded at once


def most_splits(graph: LayerGraph) -> int:
    """Of one tree, for it to fit the memory that a forest may take."""
    return _MOST_CELLS // graph.n_signals


def refine(
    graph: LayerGraph, root: Subproblems, splits: int, allowance: Allowance
) -> Iterator[None]:
    """Narrow a box's loose units, layer by layer, with at most this many splits for a bound."""
    for index in range(2, len(graph.layers) - 1):
        relaxation, span = graph.layers[index].relaxation, graph.spans[index]
        low, high = root.low[0, span], root.high[0, span]
        for sign in (-1, 1):
            loose = np.flatnonzero(relaxation.gap(low, high) > 0)
            # A relaxation depends most on the end that is nearer to the kink.
            other_end = high if sign > 0 else -low
            shares = np.clip(other_end[loose] / (high - low)[loose], 0.1, 0.9)
            budgets = (splits * shares**2).astype(int)
            trees = min(_MOST_TREES, most_splits(graph) // (splits + 1), len(loose) // 2) or 1
            for start in range(0, len(loose), trees * _FORESTS):
                part = slice(start, start + trees * _FORESTS)
                signals = span.start + loose[part]
                _narrow(graph, root, index, sign, signals, budgets[part], trees, allowance)
                yield
        tighten(graph, root, allowance)


def _narrow(
    graph: LayerGraph,
    root: Subproblems,
    index: int,
    sign: int,
    signals: Array,
    budgets: Array,
    trees: int,
    allowance: Allowance,
) -> None:
    """Raise the lower bounds of sign * sum, for some units of one layer."""
    bounds, front, live = np.empty(len(signals)), graph.up_to(index), graph.live(root.high[0])

    def work(start: int) -> None:
        part = slice(start, start + trees)
        wanted = live[: front.n_signals].copy()
        wanted[front.conditions], wanted[signals[part]] = False, True
        own, kept = front.restricted(wanted)
        with np.errstate(all="ignore"):
            forest = _Forest(own, root.only(np.flatnonzero(kept)), sign, budgets[part], allowance)
            bounds[part] = forest.grow()

    for_each(work, range(0, len(signals), trees))
    if sign > 0:
        root.low[0, signals] = np.maximum(root.low[0, signals], bounds)
    else:
        root.high[0, signals] = np.minimum(root.high[0, signals], -bounds)


@final
class _Forest:
    """A tree for each unit of the last layer. A child takes its parent's row."""

    def __init__(
        self, graph: LayerGraph, root: Subproblems, sign: int, budgets: Array, allowance: Allowance
    ) -> None:
        self._graph, self._sign, self._allowance = graph, sign, allowance
        self._splits_left, self._used = budgets.copy(), len(budgets)
        size = len(budgets) + int(budgets.sum())
        root.duals[:] = root.high > -root.low
        self._leaves = root[np.zeros(size, int)]
        self._trees, self._bounds = np.arange(size), np.zeros(size)
        self._prices, self._losses = np.zeros((2, size, graph.n_signals), np.float32)

    def grow(self) -> Array:
        """Each tree's proved lower bound on sign * sum."""
        roots = np.arange(self._used)
        self._bound(roots, self._leaves[roots], _ROOT_STEPS)
        while worst := [leaf for tree in roots.tolist() for leaf in self._worst_leaves(tree)]:
            for start in range(0, len(worst), _ROWS // 2):
                self._split(np.array(worst[start : start + _ROWS // 2]))
        least = np.full(len(roots), np.inf)
        for start in range(0, self._used, _ROWS):
            rows = slice(start, min(start + _ROWS, self._used))
            aims = self._objective(self._trees[rows])
            proof = certify(self._graph, self._leaves[rows], self._prices[rows], aims)
            np.minimum.at(least, self._trees[rows], proof.bound)
        return least

    def _worst_leaves(self, tree: int) -> list[int]:
        """Those to split next. A tree is done once its sum cannot cross 0."""
        own = np.flatnonzero(self._trees[: self._used] == tree)
        own = own[np.argsort(self._bounds[own])]
        own = own[: min(len(own) // _GROWTH + 1, self._splits_left[tree])]
        is_open = (self._bounds[own] <= 0) & self._losses[own].any(axis=1)
        own = own[is_open & is_open[:1].all()]
        self._splits_left[tree] -= len(own)
        return own.tolist()

    def _split(self, parents: Array) -> None:
        trees = self._trees[parents]
        nodes, losses, aims = self._leaves[parents], self._losses[parents], self._objective(trees)
        children = split_best(self._graph, nodes, losses, self._allowance, aims)
        rows = np.column_stack([parents, self._used + np.arange(len(parents))]).ravel()
        self._trees[rows] = np.repeat(trees, 2)
        self._used += len(parents)
        self._bound(rows, children, _STEPS)

    def _bound(self, rows: Array, nodes: Subproblems, steps: int) -> None:
        graph = self._graph
        found = ascend(graph, nodes, steps, self._allowance, self._objective(self._trees[rows]))
        self._leaves[rows], self._bounds[rows], self._prices[rows] = (
            nodes,
            found.bound,
            found.prices,
        )
        self._losses[rows] = estimated_losses(found.gains, graph.gaps(nodes.low, nodes.high))

    def _objective(self, trees: Array) -> Array:
        objective = np.zeros((len(trees), self._graph.n_signals), np.float32)
        objective[np.arange(len(trees)), self._graph.conditions.start + trees] = self._sign
        return objective
