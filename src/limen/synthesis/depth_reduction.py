"""Fewer levels: cones are multiplied out, and then the search moves units to lower levels."""

from collections.abc import Callable

from limen.circuits.threshold_graph import ThresholdGraph
from limen.synthesis.candidates import collapsed, distinct, fully_collapsed, height, size
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.flattening import flattened
from limen.synthesis.partition import Rounds
from limen.synthesis.resubstitution.search import Aim

_PRODUCTS = (4, 16, 64, 256)  # in one sum, at each attempt
_MOST_PRODUCTS_IN_ALL = 100_000
_BLOAT, _BLOAT_ALLOWANCE = 4, 500  # past so many times the units, and so many more, attempts stop
_ROUNDS, _RACERS = 3, 3


def flatter_forms(seed: ThresholdGraph, constraints: Constraints) -> list[ThresholdGraph]:
    """Graphs with ever longer sums of products, until one is flat or too large."""
    graphs = []
    for most in _PRODUCTS:
        graph = collapsed(flattened(seed, most, constraints), constraints)
        graphs.append(graph)
        bloated = len(graph.units) > _BLOAT * len(seed.units) + _BLOAT_ALLOWANCE
        if graph.depth <= 2 or bloated or most * len(seed.units) > _MOST_PRODUCTS_IN_ALL:
            break
    return graphs


def lowered_forms(
    graphs: list[ThresholdGraph],
    constraints: Constraints,
    rounds: Rounds,
    work: int,
    provable: Callable[[ThresholdGraph], bool],
) -> list[ThresholdGraph]:
    """What the search makes of the shallowest graphs, and of the smallest."""
    free = constraints._replace(layered=False, max_depth=UNBOUNDED)
    racing = distinct([*sorted(graphs, key=height)[:_RACERS], min(graphs, key=size)])
    found: list[ThresholdGraph] = []
    for _ in range(_ROUNDS):
        lowered = rounds.run(racing, Aim.LOWERING, work // _ROUNDS // len(racing), free)
        racing = sorted((collapsed(graph, constraints) for graph in lowered), key=height)
        found += racing
        racing = racing[: _RACERS - 1]
    if rounds.careful or provable(racing[0]):
        return found
    rounds.careful = True
    return lowered_forms(graphs, constraints, rounds, work // 2, provable)


def shallowest_first(
    graphs: list[ThresholdGraph], constraints: Constraints
) -> list[ThresholdGraph]:
    """The graphs, and the shallowest few with wide units allowed, in order of depth."""
    graphs = sorted(distinct(graphs), key=height)
    graphs += [fully_collapsed(graph, constraints) for graph in graphs[:_RACERS]]
    return sorted(distinct(graphs), key=height)
