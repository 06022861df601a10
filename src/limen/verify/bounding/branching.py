"""Which unit to split: filtered smart branching. An estimate picks a few, and a trial picks one."""

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.duals import ascend
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.subproblems import Subproblems

_TRIED_SPLITS = 4
_TRIAL_STEPS = 2  # of dual ascent
_LOWER_SHARE = 0.25  # of a gap that a lower line loses, since it can be tilted


def estimated_losses(gains: Array, gaps: Array) -> Array:
    """About how much of the bound each unit's relaxation costs. It is above 0 wherever a gap is."""
    weights = np.maximum(-gains, gains * _LOWER_SHARE).astype(float)
    weights += 1e-6 * weights.max(axis=1, keepdims=True)
    return np.where(gaps != 0, np.fmax(weights * gaps, 1e-30), 0)


def split_best(
    graph: LayerGraph,
    nodes: Subproblems,
    losses: Array,
    allowance: Allowance,
    objective: Array | None = None,
) -> Subproblems:
    """Two children for each subproblem, side by side. Each must have a unit with a loss."""
    first = graph.inputs.stop
    tried = first + np.argsort(-losses[:, first:], axis=1)[:, :_TRIED_SPLITS]
    tried = np.where(np.take_along_axis(losses, tried, axis=1) > 0, tried, tried[:, :1])
    owners, signals = np.repeat(np.arange(len(nodes)), tried.shape[1]), tried.ravel()
    low, high = nodes.low[owners, signals], nodes.high[owners, signals]
    below, above = np.empty((2, len(signals)))
    for layer, span in zip(graph.layers, graph.spans):
        own = (signals >= span.start) & (signals < span.stop)
        below[own], above[own] = layer.relaxation.cut(low[own], high[own])
    children = nodes[owners].split(signals, below, above, imposed=True)
    if tried.shape[1] == 1:
        return children
    aims = None if objective is None else objective[np.repeat(owners, 2)]
    bounds = ascend(graph, children, _TRIAL_STEPS, allowance, aims).bound.reshape(*tried.shape, 2)
    if objective is None:
        bounds = np.minimum(bounds, 0)
    best = 2 * (np.arange(len(nodes)) * tried.shape[1] + bounds.sum(axis=2).argmax(axis=1))
    return children[np.column_stack([best, best + 1]).ravel()]
