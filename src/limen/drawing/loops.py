"""A network's loops: its strongly connected components, and the layers that they make."""

from graphlib import TopologicalSorter

import numpy as np

from limen.network.network import Network
from limen.support.numbers import Array


def loop_levels(net: Network) -> tuple[Array, Array]:
    """For each signal: its layer, where a whole loop lies in one; and its component."""
    if not net.clocked:
        return np.array(net.levels), np.arange(len(net.signals))
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links, first, size = net.connections, len(net.inputs), len(net.signals)
    # A group's units stand together, so each points to the next, and the last to the first.
    around = [(a, b) for group in net.groups for a, b in zip(group, [*group[1:], group[0]])]
    joined = np.reshape(around, (-1, 2)).astype(int).T + first
    ends = np.hstack([[links.sources, links.targets + first], joined])
    graph = coo_array((np.ones(ends.shape[1], bool), tuple(ends)), (size, size))
    count, components = connected_components(graph, connection="strong")
    sources, targets = components[ends].astype(np.int64)
    reads: dict[int, list[int]] = {part: [] for part in components[first:].tolist()}
    for pair in np.unique((sources * count + targets)[sources != targets]).tolist():
        reads[pair % count].append(pair // count)
    levels = [0] * count
    for part in TopologicalSorter(reads).static_order():
        if part in reads:
            levels[part] = 1 + max((levels[source] for source in reads[part]), default=0)
    return np.array(levels)[components], components
