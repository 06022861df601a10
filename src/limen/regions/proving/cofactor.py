"""Shannon cofactors of a miter: what is left to compare once some tests are known."""

from collections.abc import Sequence
from typing import NamedTuple

from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph

_LISTED_TOTAL = 1 << 16  # of the weights whose subset sums are listed


class Cofactor(NamedTuple):
    """Pairs of literals that are meant to be equal, and only what those still depend on."""

    tests: list[int]
    units: Sequence[tuple[int, ThresholdGate]]  # in order
    pairs: Sequence[tuple[int, int]]

    @classmethod
    def of_miter(cls, first: ThresholdGraph, second: ThresholdGraph) -> Cofactor:
        """The two side by side, over the first's inputs and then the second's."""
        both = ThresholdGraph(first.n_inputs + second.n_inputs)
        actual = both.include(first, both.inputs[: first.n_inputs])
        wanted = both.include(second, both.inputs[first.n_inputs :])
        tests = list(range(1, both.n_inputs + 1))
        return cls(tests, list(both.units.items()), list(zip(actual, wanted))).given({})

    @property
    def differs(self) -> bool:
        """Whether some pair is unequal, whatever the open tests give."""
        return any(a ^ b == 1 for a, b in self.pairs)

    def given(self, known: dict[int, int]) -> Cofactor:
        """`known` maps signals to literals, and is extended by the units that follow from them."""
        units = []
        for signal, unit in self.units:
            if not known.keys().isdisjoint(unit.weights):
                if isinstance(left := _substituted(unit, known), int):
                    known[signal] = left
                    continue
                unit = left
            units.append((signal, unit))
        pairs = [
            (known.get(a >> 1, a & ~1) ^ (a & 1), known.get(b >> 1, b & ~1) ^ (b & 1))
            for a, b in self.pairs
        ]
        pairs = [(a, b) for a, b in pairs if a != b]
        needed = {literal >> 1 for pair in pairs for literal in pair}
        kept = []
        for signal, unit in reversed(units):
            if signal in needed:
                needed.update(unit.weights)
                kept.append((signal, unit))
        return Cofactor([test for test in self.tests if test in needed], kept[::-1], pairs)


def _substituted(unit: ThresholdGate, known: dict[int, int]) -> ThresholdGate | int:
    """A literal, where that is all that is left. This is the proof's inner loop."""
    weights: dict[int, int] = {}
    threshold = unit.threshold
    for source, weight in unit.weights.items():
        literal = known.get(source, 2 * source)
        if literal & 1:
            threshold, weight = threshold - weight, -weight
        if literal > 1:
            weights[literal >> 1] = weights.get(literal >> 1, 0) + weight
    lowest = highest = 0
    for weight in weights.values():
        if weight < 0:
            lowest += weight
        else:
            highest += weight
    if not lowest < threshold <= highest:
        return int(threshold <= lowest)
    if len(weights) == 1:
        return 2 * next(iter(weights)) + (lowest < 0)
    if highest - lowest == len(weights) and 0 not in weights.values():  # each is 1 or -1
        return ThresholdGate(weights, threshold)
    unit = _without_light_weights(
        ThresholdGate.of(((2 * s, w) for s, w in weights.items()), threshold)
    )
    return unit if len(unit.weights) > 1 else unit.literal()


def _without_light_weights(unit: ThresholdGate) -> ThresholdGate:
    sizes = [abs(weight) for weight in unit.weights.values()]
    if len(sizes) < 3 or max(sizes) == 1 or (rest := sum(sizes)) > _LISTED_TOTAL:
        return unit
    # Light connections do not matter if no sum of the heavier ones leaves the decision to them.
    literals, need = unit.positive()
    ordered, sums = sorted(literals.items(), key=lambda term: -term[1]), 1
    for count, (_, size) in enumerate(ordered[:-1], 1):
        sums |= sums << size  # bit k says that the heavier ones can add up to k
        rest -= size
        lowest = max(0, need - rest)
        undecided = (1 << need) - (1 << lowest)  # a bit for each sum from `lowest` up to `need`
        if not sums & undecided:
            return ThresholdGate.of(ordered[:count], need)
    return unit
