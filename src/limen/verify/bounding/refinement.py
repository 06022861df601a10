"""Optimisation-based bound tightening: each loose unit's sum gets its own dual ascent.

The conditions take part as constraints, so the bounds hold only where a counterexample could be.
Tighter bounds give tighter relaxations, and so each sweep helps the next.
"""

from collections.abc import Iterator

import numpy as np

from limen.support.numbers import Array
from limen.support.threads import for_each
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.duals import ascend, certify
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.subproblems import Subproblems

_STEPS, _FINAL_STEPS = 20, 60
_ROWS = 64  # bounds that one thread works on at once
_WORTHWHILE = 0.9  # another sweep follows if the last left at most this share of the shortfall


def refine(graph: LayerGraph, node: Subproblems, allowance: Allowance) -> Iterator[None]:
    """Sweep over one subproblem's units for as long as that pays, yielding after each layer."""
    shortfall = np.inf
    while True:
        for layer, span in zip(graph.layers[2:-1], graph.spans[2:-1]):
            gaps = layer.relaxation.gap(node.low[0, span], node.high[0, span])
            _narrow(graph, node, span.start + np.flatnonzero(gaps), allowance)
            yield
        before = shortfall
        shortfall = -ascend(graph, node, _FINAL_STEPS, allowance)[1][0]
        if node.empty[0] or not 0 < shortfall < _WORTHWHILE * before:
            return


def _narrow(graph: LayerGraph, node: Subproblems, signals: Array, allowance: Allowance) -> None:
    signals, signs = np.tile(signals, 2), np.repeat([1.0, -1.0], len(signals))
    bounds = np.empty(len(signals))

    def work(start: int) -> None:
        part = slice(start, start + _ROWS)
        copies = node[np.zeros(len(signals[part]), int)]
        copies.duals[:] = (copies.high > -copies.low) & (copies.side == 0)
        objective = np.zeros(copies.low.shape)
        objective[np.arange(len(copies)), signals[part]] = signs[part]
        with np.errstate(all="ignore"):
            prices, _ = ascend(graph, copies, _STEPS, allowance, objective)
            bounds[part] = certify(graph, copies, prices, objective).bound

    for_each(work, range(0, len(signals), _ROWS))
    least, most = bounds.reshape(2, -1)
    own = signals[: len(least)]
    node.low[0, own] = np.maximum(node.low[0, own], least)
    node.high[0, own] = np.minimum(node.high[0, own], -most)
