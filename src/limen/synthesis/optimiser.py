"""The smallest or shallowest graph that the effort finds: race several starts, then search on."""

from collections.abc import Callable, Iterable
from typing import final

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import ThresholdGraph
from limen.support import progress
from limen.synthesis.collapse import fused
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.counting import Shape
from limen.synthesis.flattening import flattened
from limen.synthesis.initial import Starts, merged
from limen.synthesis.layering import layered
from limen.synthesis.options import Options
from limen.synthesis.partition import Rounds
from limen.synthesis.quick_proofs import QuickProofs
from limen.synthesis.resubstitution import WIDEST_GUARDED, Aim

# Work is counted by the search itself, in steps of about a nanosecond when compiled.
_WORK, _WORK_PER_GATE, _MOST_WORK = 1_000_000_000, 5_000_000, 100_000_000_000
# Jobs this small run interpreted, and so never wait for a compile.
_TEXTBOOK_GATES, _TEXTBOOK_UNITS, _TEXTBOOK_WORK = 64, 8, 1_500_000
_LARGE_GATES = 20_000
_ROUNDS, _PATIENCE = 12, 5
_CHECKED_ROUNDS = (1, 5)
# Wide units leave the search no room to move, so they are allowed only in the last rounds.
_NARROW_FAN_IN, _NARROW_GROWTH, _NARROW_SHARE = 12, 4, 2 / 3
_TWINNED_UNITS = 2_000  # a smaller graph is one piece, so two searches of it race instead
_PRODUCTS = (4, 16, 64, 256)
_MOST_PRODUCTS = 20_000


def optimise(
    circuit: Circuit, options: Options, provable: Callable[[ThresholdGraph], bool] | None = None
) -> ThresholdGraph:
    """A graph that `provable` turns down is given up for a larger one that it accepts.

    If none is found within `max_depth`, the result is the shallowest: the caller says so.
    """
    constraints, for_depth, effort = options.constraints, options.for_depth, options.effort
    gates, outputs, _ = circuit.lowered
    size = len(gates.cone(outputs)) - len(circuit.inputs)
    optimiser = _Optimiser(circuit, constraints, provable or QuickProofs(circuit))
    shallow = for_depth or constraints.layered or constraints.max_depth != UNBOUNDED
    graphs = optimiser.first_graphs(shallow)
    fewest = min(len(graph.units) for graph in graphs)
    interpreted = (size <= _TEXTBOOK_GATES or fewest <= _TEXTBOOK_UNITS) and effort <= 1
    usual = _TEXTBOOK_WORK if interpreted else min(_WORK + _WORK_PER_GATE * size, _MOST_WORK)
    if interpreted and fewest <= 2 and not shallow:  # there is little left to find
        usual //= 6
    # The largest circuits get less, since all that surrounds the search grows with them.
    large = size > _LARGE_GATES
    work = int(effort * usual * (_LARGE_GATES / size / 2 if large else 1))
    with progress.task("optimising", work) as advance:
        optimiser.rounds = Rounds(_cares(circuit), interpreted, advance)
        if shallow:
            work //= 2
            graphs = optimiser.shallow_graphs(graphs, for_depth, work)
            if graphs[0].depth > constraints.max_depth:
                return graphs[0]
        return optimiser.smallest(graphs, work, 2 if interpreted else 4 if large else _ROUNDS)


def _cares(circuit: Circuit) -> dict[int, int]:
    if not circuit.dont_cares:
        return {}
    named = enumerate(zip(circuit.outputs, tabulate(circuit, WIDEST_GUARDED, whole=True)))
    return {i: table.care for i, (name, table) in named if table and name in circuit.dont_cares}


@final
class _Optimiser:
    rounds: Rounds

    def __init__(
        self, circuit: Circuit, constraints: Constraints, provable: Callable[[ThresholdGraph], bool]
    ) -> None:
        self.constraints, self.provable = constraints, provable
        self.starts = Starts(circuit, constraints)

    def first_graphs(self, shallow: bool) -> list[ThresholdGraph]:
        shapes = [Shape.LAYERED if self.constraints.layered else Shape.SHALLOW] * shallow + [
            Shape.SMALL
        ]
        plain = _distinct(graph for shape in shapes for graph in self.starts.from_gates(shape))
        self.plain = [merged(graph) for graph in plain]
        graphs = [self._fused(graph) for graph in self.plain]
        most = _MOST_PRODUCTS if shallow else 2 * min(len(graph.units) for graph in graphs) + 8
        others = [*self.starts.from_tables(self.plain[0], most)]
        graphs += map(self._fused, others)
        choices = self.starts.from_diagrams(2 * min(len(graph.units) for graph in graphs))
        graphs += map(self._fused, choices)
        # Fusing makes connections that skip layers, which a layered network pays for.
        return _distinct(graphs + (self.plain + others) * self.constraints.layered)

    def shallow_graphs(
        self, graphs: list[ThresholdGraph], for_depth: bool, work: int
    ) -> list[ThresholdGraph]:
        """Drafts within the bound on depth, which becomes the least found if that is the aim."""
        wanted = 2 if for_depth else self.constraints.max_depth
        if min(graph.depth for graph in graphs) > wanted or (self.constraints.layered and work):
            seed = min(self.plain, key=_height)
            for most in _PRODUCTS:
                graphs.append(self._fused(flattened(seed, most, self.constraints)))
                bloated = len(graphs[-1].units) > 4 * len(seed.units) + 500
                if graphs[-1].depth <= 2 or bloated or most * len(seed.units) > 100_000:
                    break
        if for_depth or self.constraints.layered or any(graph.depth > wanted for graph in graphs):
            graphs += self._lowered(_distinct(graphs), work)
        graphs = sorted(_distinct(graphs), key=_height)
        graphs += [fused(graph, self.constraints) for graph in graphs[:3]]
        graphs = sorted(_distinct(graphs), key=_height)
        if graphs[0].depth > self.constraints.max_depth:
            return graphs[:1]
        if for_depth:
            self.constraints = self.constraints._replace(max_depth=max(graphs[0].depth, 1))
        return [graph for graph in graphs if graph.depth <= self.constraints.max_depth]

    def _lowered(self, graphs: list[ThresholdGraph], work: int) -> list[ThresholdGraph]:
        free = self.constraints._replace(layered=False, max_depth=UNBOUNDED)
        racing = _distinct([*sorted(graphs, key=_height)[:3], min(graphs, key=_cost)])
        found: list[ThresholdGraph] = []
        for _ in range(3):
            lowered = self.rounds.run(racing, Aim.LOWERING, work // 3 // len(racing), free)
            racing = sorted(map(self._fused, lowered), key=_height)
            found, racing = found + racing, racing[:2]
        if self.rounds.careful or self.provable(racing[0]):
            return found
        self.rounds.careful = True
        return self._lowered(graphs, work // 2)

    def smallest(self, graphs: list[ThresholdGraph], work: int, rounds: int) -> ThresholdGraph:
        graphs = sorted(map(self._settled, graphs), key=_cost)
        best = safe = graphs[0]
        racing = [graph for graph in graphs[:4] if graph.n_units <= 2.5 * best.n_units]
        idle = 0
        for number in range(rounds if work else 0):
            if idle == _PATIENCE or not best.n_hidden:
                break
            if len(racing) == 1 and len(best.units) < _TWINNED_UNITS and rounds > 2:
                racing *= 2
            constraints = (
                self._narrow() if number < _NARROW_SHARE * rounds - 0.5 else self.constraints
            )
            found = self.rounds.run(
                racing, Aim.SHRINKING, work // rounds // len(racing), constraints
            )
            racing = sorted(map(self._settled, found), key=_cost)[: 1 + (number < rounds // 6)]
            idle = (
                0
                if racing[0].n_units < best.n_units or constraints != self.constraints
                else idle + 1
            )
            best = racing[0] if racing[0].n_units <= best.n_units else best
            if number in _CHECKED_ROUNDS and rounds > 2:
                if self.provable(best):
                    safe = best
                elif self.rounds.careful:
                    return safe
                else:
                    self.rounds.careful, best, racing = True, safe, [safe]
        finished = self._finished(best, work)
        if self.provable(finished):
            return finished
        return best if best is not safe and self.provable(best) else safe

    def _finished(self, graph: ThresholdGraph, work: int) -> ThresholdGraph:
        """With the least weights, and fused at any fan-in."""
        if not self.constraints.layered:
            graph = min(fused(graph, self.constraints), graph, key=_cost)
        if not work:
            return graph
        share = max(work // 12, min(work, _TEXTBOOK_WORK) // 3)
        (polished,) = self.rounds.run([graph], Aim.POLISHING, share, self.constraints)
        return min(self._settled(polished), graph, key=_cost)

    def _narrow(self) -> Constraints:
        return self.constraints._replace(
            max_fan_in=min(self.constraints.max_fan_in, _NARROW_FAN_IN)
        )

    def _fused(self, graph: ThresholdGraph) -> ThresholdGraph:
        return fused(graph, self._narrow(), _NARROW_GROWTH)

    def _settled(self, graph: ThresholdGraph) -> ThresholdGraph:
        return layered(graph.tidied()) if self.constraints.layered else self._fused(graph)


def _cost(graph: ThresholdGraph) -> tuple[int, int]:
    weight = sum(sum(map(abs, unit.weights.values())) for unit in graph.units.values())
    return graph.n_units, weight


def _height(graph: ThresholdGraph) -> tuple[int, int]:
    return graph.depth, len(graph.units)


def _distinct(graphs: Iterable[ThresholdGraph]) -> list[ThresholdGraph]:
    """Without those that measure the same as an earlier one."""
    kept: dict[object, ThresholdGraph] = {}
    for graph in graphs:
        kept.setdefault((_cost(graph), graph.depth), graph)
    return list(kept.values())
