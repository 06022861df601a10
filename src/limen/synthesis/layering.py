"""A threshold graph with its paths balanced."""

import numpy as np

from limen.circuits.path_balancing import PathBalancing
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.support import limits


def layered(graph: ThresholdGraph) -> ThresholdGraph:
    """A strict multi-layer form: each unit reads the layer before, and outputs are in the last."""
    levels = graph.levels()
    signals = list(levels)
    place = {signal: index for index, signal in enumerate(signals)}
    # A negated input needs a layer to hold its inverter.
    depth = max(max(levels[output >> 1], output & 1) for output in graph.outputs)
    plan = PathBalancing.of(
        np.array(list(levels.values())),
        [place[source] for unit in graph.units.values() for source in unit.weights],
        [place[signal] for signal, unit in graph.units.items() for _ in unit.weights],
        [place[output >> 1] for output in graph.outputs if output > 1],
        depth,
    )
    limits.require(int(plan.widths().sum()), limits.SIGNALS, "units in the layered form")

    result = ThresholdGraph(graph.n_inputs)
    held = {signal: signal for signal in range(graph.n_inputs + 1)}  # its copy in the latest layer
    for _, own, carried in plan.layers():
        for signal in map(signals.__getitem__, own):
            weights, threshold = graph.units[signal]
            read = {held[source]: weight for source, weight in weights.items()}
            held[signal] = result.append(ThresholdGate(read, threshold)) >> 1
        for signal in map(signals.__getitem__, carried):
            held[signal] = result.append(ThresholdGate({held[signal]: 1}, 1)) >> 1
    result.outputs = [2 * held[output >> 1] + (output & 1) for output in graph.outputs]
    return result
