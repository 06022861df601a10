"""Proved ranges of a network's outputs over boxes."""

from collections.abc import Sequence
from typing import final

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph, in_layers
from limen.verify.bounding.linear_bounds import tighten
from limen.verify.bounding.query import Query, signal
from limen.verify.bounding.relaxations import IDENTITY
from limen.verify.bounding.subproblems import Subproblems

_CELLS_AT_ONCE = 1 << 18  # boxes times signals


def graph_to(query: Query, signals: Sequence[int]) -> LayerGraph:
    """The units that these signals depend on, and then a layer whose sums are their values."""
    count = len(query.inputs)
    copies = [query.unit(IDENTITY, signal(each)) for each in signals]
    layers = tuple(in_layers(query.neurons, count, copies))
    boolean = np.array(query.boolean[:count], bool)
    return LayerGraph(layers, np.zeros(len(copies), bool), boolean, query.categories)


@final
class OutputBounds:
    """Linear bounds on some signals of a query, in exact arithmetic, with no branching.

    >>> from limen import Network
    >>> query = Query(boolean=[False])
    >>> net = Network.parse("real inputs: x; h = relu(x); y = x - h")
    >>> outputs = OutputBounds(query, query.network(net, query.inputs))
    >>> [ends.round(9).tolist() for ends in outputs.over(np.array([[-2.0]]), np.array([[3.0]]))]
    [[[-2.0]], [[0.0]]]
    """

    def __init__(self, query: Query, signals: Sequence[int]) -> None:
        self._graph = graph_to(query, signals)
        self._is_bit = np.array([query.boolean[each] for each in signals], bool)
        self._ranges = np.array([query.neurons[each].relaxation.range for each in signals]).T

    def at(self, points: Array) -> Array:
        """The signals' values in float64, of shape (points, signals)."""
        with np.errstate(all="ignore"):
            return self._graph.sums(points)[-1]

    def over(self, low: Array, high: Array) -> tuple[Array, Array]:
        """For boxes of shape (boxes, inputs), the least and greatest values as (boxes, signals)."""
        graph, step = self._graph, max(1, _CELLS_AT_ONCE // self._graph.n_signals)
        ends = np.empty((2, len(low), len(self._is_bit)))
        for start in range(0, len(low), step):
            part = slice(start, start + step)
            nodes = Subproblems.of_boxes(graph, low[part], high[part])
            with np.errstate(all="ignore"):
                tighten(graph, nodes, Allowance(effort=np.inf))
            ends[:, part] = nodes.low[:, graph.conditions], nodes.high[:, graph.conditions]
        least, most = ends.clip(*self._ranges)
        least, most = np.where(self._is_bit, [np.ceil(least), np.floor(most)], [least, most])
        return least + 0.0, most + 0.0
