"""Optimisation-based bound tightening: each loose unit's sum gets a small tree of its own.

The tree splits the earlier units that matter most to that sum, worst leaf first, and its worst
leaf is the new bound. Tighter bounds give tighter relaxations for every later layer.
"""

from collections.abc import Iterator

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
_TREES = 32  # that one thread grows at once
_GROUPS = 4  # of trees, between two yields
_GROWTH = 4  # a tree splits one in so many of its leaves at a time
_ROWS = 128  # leaves that are bounded at once


def refine(graph: LayerGraph, root: Subproblems, splits: int, allowance: Allowance) -> Iterator[None]:
    """Narrow a subproblem's loose units, in order, with at most this many splits for each bound."""
    for index in range(2, len(graph.layers) - 1):
        span = graph.spans[index]
        low, high = root.low[0, span], root.high[0, span]
        loose = np.flatnonzero(graph.layers[index].relaxation.gap(low, high) > 0)
        # A relaxation depends most on the end that is nearer to the kink.
        upper_share = np.clip(-low[loose] / (high - low)[loose], 0.1, 0.9)
        for sign, share in ((-1, upper_share), (1, 1 - upper_share)):
            still = graph.layers[index].relaxation.gap(low, high)[loose] > 0
            signals, budgets = span.start + loose[still], (splits * share[still] ** 2).astype(int)
            for start in range(0, len(signals), _TREES * _GROUPS):
                part = slice(start, start + _TREES * _GROUPS)
                _narrow(graph, root, index, signals[part], sign, budgets[part], allowance)
                yield
        tighten(graph, root, allowance)


def _narrow(
    graph: LayerGraph,
    root: Subproblems,
    index: int,
    signals: Array,
    sign: int,
    budgets: Array,
    allowance: Allowance,
) -> None:
    """Raise the lower bounds of sign * sum, for some units of one layer."""
    bounds, front, live = np.empty(len(signals)), graph.up_to(index), graph.live(root.high[0])

    def work(start: int) -> None:
        part = slice(start, start + _TREES)
        wanted = live[: front.n_signals].copy()
        wanted[front.conditions], wanted[signals[part]] = False, True
        own, kept = front.restricted(wanted)
        with np.errstate(all="ignore"):
            forest = _Forest(own, root.only(np.flatnonzero(kept)), sign, allowance)
            bounds[part] = forest.grow(budgets[part])

    for_each(work, range(0, len(signals), _TREES))
    if sign > 0:
        root.low[0, signals] = np.maximum(root.low[0, signals], bounds)
    else:
        root.high[0, signals] = np.minimum(root.high[0, signals], -bounds)


class _Forest:
    """A tree for each unit of the last layer. Only the leaves are kept."""

    def __init__(self, graph: LayerGraph, root: Subproblems, sign: int, allowance: Allowance):
        self.graph, self.sign, self.allowance = graph, sign, allowance
        self.count = len(graph.layers[-1].bias)
        self.root = root

    def objective(self, trees: Array) -> Array:
        objective = np.zeros((len(trees), self.graph.n_signals), np.float32)
        objective[np.arange(len(trees)), self.graph.conditions.start + trees] = self.sign
        return objective

    def grow(self, budgets: Array) -> Array:
        graph = self.graph
        size = self.count + int(budgets.sum())
        first = graph.inputs.stop
        leaves = self.root[np.zeros(size, int)]
        trees, bounds = np.zeros(size, int), np.zeros(size)
        prices, losses = np.zeros((2, size, graph.n_signals), np.float32)
        used = self.count
        trees[:used] = np.arange(used)

        def bound(places: Array, nodes: Subproblems, steps: int) -> None:
            found = ascend(graph, nodes, steps, self.allowance, self.objective(trees[places]))
            leaves[places] = nodes
            gaps = graph.gaps(nodes.low, nodes.high)
            gaps[:, graph.conditions] = 0
            bounds[places], prices[places] = found.bound, found.prices
            losses[places] = estimated_losses(found.gains, gaps)

        start = leaves[np.arange(used)]
        start.duals[:] = start.high > -start.low
        bound(np.arange(used), start, _ROOT_STEPS)
        left = budgets.copy()
        while True:
            chosen = []
            for tree in np.flatnonzero(left):
                own = np.flatnonzero(trees[:used] == tree)
                own = own[np.argsort(bounds[own])[: min(len(own) // _GROWTH + 1, left[tree])]]
                if bounds[own[0]] > 0 or not losses[own[0]].any():
                    left[tree] = 0
                    continue
                own = own[(bounds[own] <= 0) & losses[own].any(axis=1)]
                left[tree] -= len(own)
                chosen += own.tolist()
            if not chosen:
                break
            for at in range(0, len(chosen), _ROWS // 2):
                parents = np.array(chosen[at : at + _ROWS // 2])
                aims = self.objective(trees[parents])
                children = split_best(graph, leaves[parents], losses[parents], self.allowance, aims)
                places = np.column_stack([parents, used + np.arange(len(parents))]).ravel()
                trees[places] = np.repeat(trees[parents], 2)
                used += len(parents)
                bound(places, children, _STEPS)
        least = np.full(self.count, np.inf)
        for at in range(0, used, _ROWS):
            part = slice(at, min(at + _ROWS, used))
            proof = certify(graph, leaves[part], prices[part], self.objective(trees[part]))
            np.minimum.at(least, trees[part], proof.bound)
        return least
