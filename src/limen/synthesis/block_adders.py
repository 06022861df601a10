"""Ripple-carry adders as blocks: a unit for each digit of the sum, and one carry for a block.

A block adds up all its operands at once. Its carry is a threshold of that total, and each digit,
from the highest down, is a threshold of what those above it leave. The carries inside are not
needed. The search seldom finds this, because all the block's units must change together.
"""

from collections.abc import Iterator
from typing import NamedTuple

from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.circuits.xag import FALSE, TRUE
from limen.synthesis.constraints import Constraints
from limen.synthesis.resubstitution.search import Search


class _BinarySum(NamedTuple):
    """The terms add up to the binary number that the digits spell. All are literals."""

    terms: list[tuple[int, int]]
    digits: list[int]  # the lowest first, and the carry last

    def negated(self) -> _BinarySum:
        """Adding is self-dual: negated operands give negated digits."""
        terms = [(literal ^ 1, weight) for literal, weight in self.terms]
        return _BinarySum(terms, [digit ^ 1 for digit in self.digits])

    def below(self, adder: _BinarySum) -> _BinarySum:
        """With one more full adder on top, which reads this block's carry in either polarity."""
        *digits, carry = self.digits
        if (carry, 1) not in adder.terms:
            adder = adder.negated()
        terms = [(literal, 1 << len(digits)) for literal, _ in adder.terms if literal != carry]
        return _BinarySum(self.terms + terms, digits + adder.digits)

    def units(self) -> dict[int, ThresholdGate]:
        units, rest = {}, list(self.terms)
        for place, digit in reversed(list(enumerate(self.digits))):
            unit = ThresholdGate.of(rest, 1 << place)
            units[digit >> 1] = unit.negated() if digit & 1 else unit
            rest.append((digit, -1 << place))
        return units


def in_blocks(graph: ThresholdGraph, constraints: Constraints) -> ThresholdGraph:
    """A copy in which chains of adders are blocks, as long as the constraints allow.

    Only digits that no unit reads are taken, so no loop can arise.
    """
    readers, outputs = graph.readers(), {output >> 1 for output in graph.outputs}
    changed: dict[int, ThresholdGate] = {}
    ending_in: dict[int, _BinarySum] = {}  # by the signal of their carry
    for adder in _adders(graph, readers):
        block = adder
        for source in (literal >> 1 for literal, _ in adder.terms):
            # Its own digit reads a carry, and so do the next digit and the next carry.
            if source in ending_in and source not in outputs and len(readers[source]) == 3:
                longer = ending_in[source].below(adder)
                units = longer.units()
                if all(constraints.allow(unit) and Search.takes(unit) for unit in units.values()):
                    block = longer
                    changed |= units
                    break
        ending_in[block.digits[-1] >> 1] = block
    return graph.with_units(graph.units | changed).tidied() if changed else graph


def _adders(graph: ThresholdGraph, readers: dict[int, list[int]]) -> Iterator[_BinarySum]:
    """The full and half adders whose digit no unit reads, in order."""
    for signal, unit in graph.units.items():
        sizes, need = unit.positive()
        if set(sizes.values()) != {1} or (len(sizes), need) not in ((3, 2), (2, 2), (2, 1)):
            continue
        terms = list(sizes.items())
        if len(terms) == 2:
            terms.append((FALSE if need == 2 else TRUE, 1))
        digit = ThresholdGate.of([*terms, (2 * signal, -2)], 1)
        for reader in readers[signal]:
            if not readers[reader] and graph.units[reader] in (digit, digit.negated()):
                yield _BinarySum(terms, [2 * reader + (graph.units[reader] != digit), 2 * signal])
                break
