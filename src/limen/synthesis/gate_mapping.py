"""A first network for a circuit: a unit for each gate, with parities and adders built whole."""

from collections import Counter
from collections.abc import Collection
from typing import final

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import Bounds, Draft
from limen.synthesis import adder_extraction
from limen.synthesis.adder_extraction import AdderPart, Parity
from limen.synthesis.counting import Shape, parity, threshold

_WIDEST_SHARED = 255


@final
class Translator:
    def __init__(self, circuit: Circuit, bounds: Bounds) -> None:
        cuts = adder_extraction.small_cuts(circuit)
        self._circuit, self._bounds = circuit, bounds
        self._parities = adder_extraction.parities(circuit, cuts)
        self.adders = adder_extraction.adders(cuts)

    def draft(self, shape: Shape, unshare: bool = False, adders: bool = False) -> Draft:
        """With `unshare`, a parity takes in even those smaller parities that others read too."""
        circuit, first = self._circuit, len(self._circuit.inputs)
        parts = self.adders if adders else {}
        parities = {signal: each for signal, each in self._parities.items() if signal not in parts}
        reads: dict[int, Collection[int]]
        reads = {signal: gate.sources for signal, gate in enumerate(circuit.gates, first)}
        reads |= {signal: each[0] for signal, each in (parities | parts).items()}
        whole = _joined(parities, self._uses(reads), unshare)
        needed = self._uses(reads | {signal: leaves for signal, (leaves, _) in whole.items()})

        draft = Draft(first)
        literals = dict(enumerate(draft.inputs))
        for signal, gate in enumerate(circuit.gates, first):
            if signal not in needed:
                continue
            if signal in parts:
                literals[signal] = self._add_part(draft, parts[signal], literals)
            elif signal in whole:
                leaves = [literals[leaf] for leaf in sorted(whole[signal][0])]
                literals[signal] = parity(draft, leaves, shape, self._bounds) ^ whole[signal][1]
            else:
                terms = [(literals[source], w) for source, w in zip(gate.sources, gate.weights)]
                literals[signal] = threshold(draft, terms, gate.threshold, self._bounds)
        draft.outputs = [literals[signal] for signal in circuit.outputs.values()]
        return draft.tidied()

    def _uses(self, reads: dict[int, Collection[int]]) -> Counter[int]:
        uses = Counter(self._circuit.outputs.values())
        for signal, sources in reversed(reads.items()):
            if signal in uses:
                uses.update(sources)
        return uses

    def _add_part(self, draft: Draft, part: AdderPart, literals: dict[int, int]) -> int:
        terms = [(literals[signal] ^ flip, 1) for signal, flip in zip(part.signals, part.negated)]
        result = threshold(draft, terms, 2, self._bounds)
        if part.is_sum:
            result = threshold(draft, [*terms, (result, -2)], 1, self._bounds)
        return result ^ part.flip


def _joined(parities: dict[int, Parity], uses: Counter[int], unshare: bool) -> dict[int, Parity]:
    """Each parity with the parities that it reads taken in."""
    whole: dict[int, Parity] = {}
    for signal, (sources, odd) in parities.items():
        leaves: frozenset[int] = frozenset()
        for source in sources if signal in uses else ():
            inner, flip = whole.get(source, (frozenset([source]), 0))
            if len(inner) > _WIDEST_SHARED or not (uses[source] == 1 or unshare):
                inner, flip = frozenset([source]), 0
            leaves, odd = leaves ^ inner, odd ^ flip
        whole[signal] = (leaves, odd)
    return whole
