"""A first network for a circuit: a unit for each gate, with parities and adders built whole."""

from collections import Counter
from collections.abc import Collection
from typing import final

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.synthesis import adder_extraction
from limen.synthesis.adder_extraction import AdderPart, Parity
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import Shape, parity, threshold

_WIDEST_SHARED = 255  # a parity that several read is copied into each, up to this width
_WIDEST_JOINED = 1024


@final
class Translator:
    def __init__(self, circuit: Circuit, constraints: Constraints) -> None:
        cuts = adder_extraction.small_cuts(circuit.graph)
        self._circuit, self._constraints = circuit, constraints
        self._parities = adder_extraction.parities(circuit.graph, cuts)
        self.adders = adder_extraction.adders(cuts)

    def graph(self, shape: Shape, unshare: bool = False, adders: bool = False) -> ThresholdGraph:
        """With `unshare`, a parity takes in even those smaller parities that others read too."""
        source_graph = self._circuit.graph
        parts = self.adders if adders else {}
        parities = {signal: each for signal, each in self._parities.items() if signal not in parts}
        reads: dict[int, Collection[int]]
        reads = {signal: gate.weights for signal, gate in source_graph.units.items()}
        reads |= {signal: each[0] for signal, each in (parities | parts).items()}
        whole = _joined(parities, self._uses(reads), unshare)
        needed = self._uses(reads | {signal: leaves for signal, (leaves, _) in whole.items()})

        graph = ThresholdGraph(source_graph.n_inputs)
        literals = dict(enumerate([0, *graph.inputs]))
        for signal, gate in source_graph.units.items():
            if signal not in needed:
                continue
            if signal in parts:
                literals[signal] = self._add_part(graph, parts[signal], literals)
            elif signal in whole:
                leaves = [literals[leaf] for leaf in sorted(whole[signal][0])]
                literals[signal] = (
                    parity(graph, leaves, shape, self._constraints) ^ whole[signal][1]
                )
            else:
                terms = [(literals[source], w) for source, w in gate.weights.items()]
                literals[signal] = threshold(graph, terms, gate.threshold, self._constraints)
        graph.outputs = [
            literals[each >> 1] ^ (each & 1) for each in self._circuit.outputs.values()
        ]
        return graph.tidied()

    def _uses(self, reads: dict[int, Collection[int]]) -> Counter[int]:
        uses = Counter(output >> 1 for output in self._circuit.outputs.values())
        for signal, sources in reversed(reads.items()):
            if signal in uses:
                uses.update(sources)
        return uses

    def _add_part(self, graph: ThresholdGraph, part: AdderPart, literals: dict[int, int]) -> int:
        terms = [(literals[signal] ^ flip, 1) for signal, flip in zip(part.signals, part.negated)]
        result = threshold(graph, terms, 2, self._constraints)
        if part.is_sum:
            result = threshold(graph, [*terms, (result, -2)], 1, self._constraints)
        return result ^ part.flip


def _joined(parities: dict[int, Parity], uses: Counter[int], unshare: bool) -> dict[int, Parity]:
    """Each parity with the parities that it reads taken in."""
    whole: dict[int, Parity] = {}
    for signal, (sources, odd) in parities.items():
        leaves: frozenset[int] = frozenset()
        for source in sources if signal in uses else ():
            inner, flip = whole.get(source, (frozenset([source]), 0))
            widest = _WIDEST_JOINED if uses[source] == 1 else _WIDEST_SHARED if unshare else 0
            if len(inner) > widest:
                inner, flip = frozenset([source]), 0
            leaves, odd = leaves ^ inner, odd ^ flip
        whole[signal] = (leaves, odd)
    return whole
