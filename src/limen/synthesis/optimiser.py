"""The smallest or shallowest graph that the effort finds: race several starts, then search on."""

from collections.abc import Callable
from typing import NamedTuple

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import ThresholdGraph
from limen.support import progress
from limen.synthesis import depth_reduction
from limen.synthesis.block_adders import in_blocks
from limen.synthesis.candidates import (
    collapsed,
    distinct,
    fully_collapsed,
    height,
    narrow,
    settled,
    size,
)
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.counting import Shape
from limen.synthesis.initial import Starts, merged
from limen.synthesis.margins import with_margins
from limen.synthesis.options import Options
from limen.synthesis.partition import Rounds
from limen.synthesis.quick_proofs import QuickProofs
from limen.synthesis.resubstitution.search import WIDEST_GUARDED, Aim, compile_search

# Work is counted by the search itself, in steps of about a nanosecond when compiled.
_WORK, _WORK_PER_GATE = 1_000_000_000, 5_000_000
_LARGE_GATES = 20_000  # beyond, the work falls, since all that surrounds the search grows
# Jobs this small run interpreted, and so never wait for a compile.
_TEXTBOOK_GATES, _TEXTBOOK_UNITS, _TEXTBOOK_WORK = 64, 8, 1_500_000
_TRIVIAL_UNITS, _TRIVIAL_WORK = 2, 250_000
_ROUNDS, _LARGE_ROUNDS, _TEXTBOOK_ROUNDS = 12, 4, 2
_PATIENCE = 5  # rounds without a gain
_CHECKED_ROUNDS = (1, 5)  # after which the best graph must still have an easy proof
_NARROW_SHARE, _RACING_SHARE, _POLISHING_SHARE = 1 / 2, 1 / 6, 1 / 12
_RACERS, _HANDICAP = 4, 2.5  # a start of more times the best one's units does not race
_TWINNED_UNITS = 2_000  # a smaller graph is one piece, so two searches of it race instead
_MOST_PRODUCTS = 20_000
_SECOND_SEED_UNITS = 200

Provable = Callable[[ThresholdGraph], bool]


class _Allowance(NamedTuple):
    work: int
    rounds: int
    interpreted: bool


def optimise(
    circuit: Circuit, options: Options, provable: Provable | None = None
) -> ThresholdGraph:
    """A graph that `provable` turns down is given up for a larger one that it accepts.

    If none is found within `max_depth`, the result is the shallowest: the caller says so.
    """
    constraints = options.constraints
    provable = provable or QuickProofs(circuit, constraints)
    depth_counts = options.for_depth or constraints.layered or constraints.max_depth != UNBOUNDED
    seeds, graphs = _starts(circuit, constraints, depth_counts)
    work, n_rounds, interpreted = _allowance(circuit, graphs, options.effort, depth_counts)
    if work and not interpreted:
        compile_search()  # outside the task below, so that a first wait shows under its own name
    with progress.task("optimising", work) as advance:
        rounds = Rounds(_cares(circuit), interpreted, advance)
        if depth_counts:
            work //= 2
            graphs = _shallow(seeds, graphs, options, rounds, work, provable)
            if graphs[0].depth > constraints.max_depth:
                return graphs[0]
            if options.for_depth:
                constraints = constraints._replace(max_depth=max(graphs[0].depth, 1))
            graphs = [graph for graph in graphs if graph.depth <= constraints.max_depth]
        best, safe = _shrunk(graphs, constraints, rounds, work, n_rounds, provable)
        polished = _polished(best, constraints, rounds, work)
    if provable(polished):
        return polished
    return best if best is not safe and provable(best) else safe


def _starts(
    circuit: Circuit, constraints: Constraints, depth_counts: bool
) -> tuple[list[ThresholdGraph], list[ThresholdGraph]]:
    """The graphs to multiply out for depth, and all the graphs to start from."""
    starts, shapes = Starts(circuit, constraints), [Shape.SMALL]
    if depth_counts:
        shapes.insert(0, Shape.LAYERED if constraints.layered else Shape.SHALLOW)
    mapped = distinct(graph for shape in shapes for graph in starts.from_gates(shape))
    plain = [merged(graph) for graph in mapped]
    blocks = [] if constraints.layered else [in_blocks(graph, constraints) for graph in plain]
    graphs = [collapsed(graph, constraints) for graph in distinct(plain + blocks)]

    def twice_the_best() -> int:
        return 2 * min(len(graph.units) for graph in graphs)

    most = _MOST_PRODUCTS if depth_counts else twice_the_best() + _TEXTBOOK_UNITS
    sums = list(starts.from_tables(plain[0], most))
    graphs += [collapsed(graph, constraints) for graph in sums]
    graphs += [collapsed(graph, constraints) for graph in starts.from_diagrams(twice_the_best())]
    if constraints.layered:  # which pays for the connections that collapsing makes skip
        graphs += [with_margins(graph, constraints) for graph in plain + sums]
    # Whole adders are shallower than their gates, but make longer sums of products.
    seeds = [min(plain, key=height), *(g for g in plain[:1] if len(g.units) <= _SECOND_SEED_UNITS)]
    return distinct(seeds), distinct(graphs)


def _allowance(
    circuit: Circuit, graphs: list[ThresholdGraph], effort: float, depth_counts: bool
) -> _Allowance:
    gates, outputs, _ = circuit.lowered
    n_gates = len(gates.cone(outputs)) - len(circuit.inputs)
    fewest = min(len(graph.units) for graph in graphs)
    if (n_gates <= _TEXTBOOK_GATES or fewest <= _TEXTBOOK_UNITS) and effort <= 1:
        trivial = fewest <= _TRIVIAL_UNITS and not depth_counts
        work = _TRIVIAL_WORK if trivial else _TEXTBOOK_WORK
        return _Allowance(int(effort * work), _TEXTBOOK_ROUNDS, interpreted=True)
    work = _WORK + _WORK_PER_GATE * min(n_gates, _LARGE_GATES)
    if n_gates <= _LARGE_GATES:
        return _Allowance(int(effort * work), _ROUNDS, interpreted=False)
    share = _LARGE_GATES / n_gates / 2
    return _Allowance(int(effort * work * share), _LARGE_ROUNDS, interpreted=False)


def _cares(circuit: Circuit) -> dict[int, int]:
    """For the places of outputs with don't-cares, the table of the rows on which they matter."""
    if not circuit.dont_cares:
        return {}
    named = enumerate(zip(circuit.outputs, tabulate(circuit, WIDEST_GUARDED, whole=True)))
    return {i: table.care for i, (name, table) in named if table and name in circuit.dont_cares}


def _shallow(
    seeds: list[ThresholdGraph],
    graphs: list[ThresholdGraph],
    options: Options,
    rounds: Rounds,
    work: int,
    provable: Provable,
) -> list[ThresholdGraph]:
    """The starts and shallower forms of them, the shallowest first."""
    constraints = options.constraints
    wanted = 2 if options.for_depth else constraints.max_depth
    if min(graph.depth for graph in graphs) > wanted or (constraints.layered and work):
        for seed in seeds:
            graphs = graphs + depth_reduction.flatter_forms(seed, constraints)
    if options.for_depth or constraints.layered or any(graph.depth > wanted for graph in graphs):
        racers = distinct(graphs)
        graphs = graphs + depth_reduction.lowered_forms(racers, constraints, rounds, work, provable)
    return depth_reduction.shallowest_first(graphs, constraints)


def _shrunk(
    graphs: list[ThresholdGraph],
    constraints: Constraints,
    rounds: Rounds,
    work: int,
    n_rounds: int,
    provable: Provable,
) -> tuple[ThresholdGraph, ThresholdGraph]:
    """The smallest graph found, and the smallest that is known to have an easy proof."""
    graphs = sorted((settled(graph, constraints) for graph in graphs), key=size)
    best = safe = graphs[0]
    racing = [graph for graph in graphs[:_RACERS] if graph.n_units <= _HANDICAP * best.n_units]
    idle, is_long = 0, n_rounds > _TEXTBOOK_ROUNDS
    for number in range(n_rounds if work else 0):
        if idle == _PATIENCE or not best.n_hidden:
            break
        if len(racing) == 1 and len(best.units) < _TWINNED_UNITS and is_long:
            racing *= 2
        is_narrow = number < round(_NARROW_SHARE * n_rounds)
        allowed = narrow(constraints) if is_narrow else constraints
        found = rounds.run(racing, Aim.SHRINKING, work // n_rounds // len(racing), allowed)
        racing = sorted((settled(graph, constraints) for graph in found), key=size)
        racing = racing[: 2 if number < int(_RACING_SHARE * n_rounds) else 1]
        idle = 0 if racing[0].n_units < best.n_units or allowed != constraints else idle + 1
        if racing[0].n_units <= best.n_units:
            best = racing[0]
        if number in _CHECKED_ROUNDS and is_long:
            if provable(best):
                safe = best
            elif rounds.careful:
                return safe, safe
            else:
                rounds.careful, best, racing = True, safe, [safe]
    # The search wanders at equal size. If that gained nothing, the start is the plainer network.
    return min(graphs[0], best, key=size), safe


def _polished(
    graph: ThresholdGraph, constraints: Constraints, rounds: Rounds, work: int
) -> ThresholdGraph:
    """With the least weights, and collapsed at any fan-in."""
    if not constraints.layered:
        graph = min(fully_collapsed(graph, constraints), graph, key=size)
    if not work:
        return graph
    share = max(int(_POLISHING_SHARE * work), min(work, _TEXTBOOK_WORK) // 3)
    (polished,) = rounds.run([graph], Aim.POLISHING, share, constraints)
    return min(settled(polished, constraints), graph, key=size)
