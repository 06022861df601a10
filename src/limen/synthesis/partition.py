"""One round of the search over whole graphs: cut into pieces, search those side by side, join."""

import random
from collections.abc import Callable, Mapping, Sequence
from typing import final

from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.support import progress, threads
from limen.synthesis.constraints import Constraints
from limen.synthesis.resubstitution import state
from limen.synthesis.resubstitution.search import NO_DEADLINE, Aim, Mode, Search, capacity

_PIECE_UNITS = 1800
_PIECE_CONNECTIONS = state.CONNECTIONS // 3
_SLICE = 100_000_000  # work between two looks at Ctrl-C

Job = Callable[[Callable[[], bool]], None]  # is given a way to ask whether to stop


@final
class Rounds:
    """`cares` has, for some outputs' places, the table of the rows on which they matter."""

    def __init__(
        self, cares: Mapping[int, int], interpreted: bool, advance: progress.Advance
    ) -> None:
        self._cares, self._interpreted, self._advance = cares, interpreted, advance
        self._chance = random.Random(0)
        self.careful = False  # if so, units keep their functions, which keeps the proof easy

    def run(
        self, graphs: Sequence[ThresholdGraph], aim: Aim, work: int, constraints: Constraints
    ) -> list[ThresholdGraph]:
        """Spend this much work on each graph. Threads change the time taken, never the result."""
        results = [graph.with_units(graph.units) for graph in graphs]
        jobs = [job for graph in results for job in self._jobs(graph, aim, work, constraints)]
        stopped = False

        def do(job: Job) -> None:
            nonlocal stopped
            try:
                job(lambda: stopped)
            except BaseException:
                stopped = True
                raise

        try:
            for batch in [[job] for job in jobs] if self._interpreted else [jobs]:
                threads.for_each(do, batch)
        finally:
            stopped = True
        return [graph.pruned() for graph in results]

    def _jobs(
        self, graph: ThresholdGraph, aim: Aim, work: int, constraints: Constraints
    ) -> list[Job]:
        levels, readers = graph.levels(), graph.readers()
        places: dict[int, list[int]] = {}
        for place, output in enumerate(graph.outputs):
            places.setdefault(output >> 1, []).append(place)
        limit = (
            max(levels.values()) if aim is Aim.LOWERING else min(constraints.max_depth, NO_DEADLINE)
        )

        def job(piece: dict[int, ThresholdGate]) -> Job:
            read = {source for unit in piece.values() for source in unit.weights} - piece.keys()
            roots, cares = {}, {}
            for signal in piece:
                if any(reader not in piece for reader in readers[signal]):
                    # Other pieces count on this level staying as it is.
                    roots[signal] = NO_DEADLINE if limit == NO_DEADLINE else levels[signal]
                elif signal in places:
                    roots[signal] = limit
                    tables = {self._cares.get(place) for place in places[signal]}
                    if len(tables) == 1 and (table := tables.pop()) is not None:
                        cares[signal] = table
            everything = range(1, graph.n_inputs + 1)
            fits = len(piece) + 2 * len(cares) + graph.n_inputs <= capacity(graph.n_inputs)
            cares = cares if fits and read <= set(everything) else {}
            inputs = {signal: levels[signal] for signal in (everything if cares else sorted(read))}
            layers = levels if constraints.layered else None
            seed, spare = self._chance.getrandbits(30), graph.fresh_signals(state.SPARE)
            share = work * len(piece) // len(graph.units)

            def search_piece(stopped: Callable[[], bool]) -> None:
                mode = Mode(seed, self._interpreted, self.careful)
                search = Search(inputs, piece, roots, cares, constraints, layers, mode)
                while search.work < share and not stopped():
                    before = search.work
                    settled = search.run(aim, min(_SLICE, share - before))
                    self._advance(search.work - before)
                    if settled:
                        break
                graph.units.update(search.units(spare))

            return search_piece

        return [job(piece) for piece in self._pieces(graph)]

    def _pieces(self, graph: ThresholdGraph) -> list[dict[int, ThresholdGate]]:
        """Runs of an order in which sources come first, so that no change can make a loop."""
        shuffled = graph.with_units(graph.units)
        turn = self._chance.randrange(len(graph.outputs))
        shuffled.outputs = (graph.outputs[turn:] + graph.outputs[:turn])[
            :: self._chance.choice((1, -1))
        ]
        order = shuffled.living()
        most = -(-len(order) // max(1, -(-len(order) // _PIECE_UNITS)))
        pieces: list[dict[int, ThresholdGate]] = [{}]
        signals: set[int] = set()
        connections = 0
        for signal in order:
            unit = graph.units[signal]
            wide = not Search.takes(unit)
            full = len(signals) + state.FAN_IN >= capacity(0) or connections > _PIECE_CONNECTIONS
            if wide or full or len(pieces[-1]) >= most:
                pieces.append({})
                signals, connections = set(), 0
            if not wide:
                pieces[-1][signal] = unit
                signals.update(unit.weights, [signal])
                connections += len(unit.weights)
        return [piece for piece in pieces if piece]
