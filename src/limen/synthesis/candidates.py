"""How the optimiser compares graphs, and the form in which it keeps them between rounds."""

from collections.abc import Iterable

from limen.circuits.threshold_graph import ThresholdGraph
from limen.synthesis.collapse import fused
from limen.synthesis.constraints import Constraints
from limen.synthesis.layering import layered
from limen.synthesis.margins import with_margins

# Wide units leave the search no room to move, so they are allowed only in the last rounds.
_NARROW_FAN_IN = 12
_NARROW_GROWTH = 4  # the connections that collapsing one unit may add


def size(graph: ThresholdGraph) -> tuple[int, int]:
    """Its units, and then its total weight."""
    weight = sum(sum(map(abs, unit.weights.values())) for unit in graph.units.values())
    return graph.n_units, weight


def height(graph: ThresholdGraph) -> tuple[int, int]:
    return graph.depth, len(graph.units)


def distinct(graphs: Iterable[ThresholdGraph]) -> list[ThresholdGraph]:
    """Without those that measure the same as an earlier one."""
    kept: dict[object, ThresholdGraph] = {}
    for graph in graphs:
        kept.setdefault((size(graph), graph.depth), graph)
    return list(kept.values())


def narrow(constraints: Constraints) -> Constraints:
    return constraints._replace(max_fan_in=min(constraints.max_fan_in, _NARROW_FAN_IN))


def collapsed(graph: ThresholdGraph, constraints: Constraints) -> ThresholdGraph:
    """With units folded into their readers, as far as keeps those narrow."""
    return _best_form(fused(graph, narrow(constraints), _NARROW_GROWTH), graph, constraints)


def fully_collapsed(graph: ThresholdGraph, constraints: Constraints) -> ThresholdGraph:
    return _best_form(fused(graph, constraints), graph, constraints)


def settled(graph: ThresholdGraph, constraints: Constraints) -> ThresholdGraph:
    """Ready to be the result. A layered graph is not collapsed, which would make it skip."""
    if constraints.layered:
        return layered(_best_form(graph.tidied(), graph, constraints))
    return collapsed(graph, constraints)


def _best_form(
    tidy: ThresholdGraph, original: ThresholdGraph, constraints: Constraints
) -> ThresholdGraph:
    """Tidying takes out inverters, on which a margin may rest."""
    if not constraints.weight_error:
        return tidy
    forms = [with_margins(graph, constraints).pruned() for graph in (tidy, original)]
    return min(forms, key=lambda graph: (graph.depth > constraints.max_depth, size(graph)))
