"""From a threshold unit to gates: its decision diagram when that is small, else an adder tree."""

import math
from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import TYPE_CHECKING

from limen.circuits.xag import FALSE, TRUE, Gates
from limen.network.activations import Activation
from limen.support import limits
from limen.support.numbers import whole_multiples

if TYPE_CHECKING:
    from limen.network.network import Network

# Steps (input, high, low), each meaning (input & high) | low. Slots 0 and 1 are false and true,
# and step k fills slot k + 2. Then comes the slot of the result.
Diagram = tuple[tuple[tuple[int, int, int], ...], int]

_WIDE = 32  # sources of a unit
_MOST_EXTRA_BITS = 100_000  # ones in wide units' weights, past each one's first; 5 gates apiece


def whole_unit(net: Network, unit: int) -> tuple[list[int], list[int], int]:
    """The sources, integer weights and integer threshold of a unit that is decided exactly."""
    *weights, bias = whole_multiples(net.exact_numbers(unit))[0]
    sources = net.connections.sources[net.connections.of(unit)].tolist()
    return sources, weights, -bias + (net.activations[unit] == Activation.STRICT)


def is_too_wide_for_gates(net: Network, effort: float = 1) -> bool:
    """Whether its wide units have so many digits, as learned ones do, that adders would be vast.

    With few inputs they are still the quickest way to try every row.
    """
    if len(net.inputs) <= limits.TABULATED_BITS:
        return False
    room = _MOST_EXTRA_BITS * max(effort, 1)
    for unit in (net.connections.fan_in >= _WIDE).nonzero()[0].tolist():
        room -= sum(weight.bit_count() - 1 for weight in whole_unit(net, unit)[1])
        if room < 0:
            return True
    return False


def lower_units(
    gates: Gates, net: Network, units: Iterable[int], literals: dict[int, int], fewest: bool = False
) -> None:
    """Add these units to the gates, and their signals' literals to `literals`."""
    for unit in units:
        sources, weights, threshold = whole_unit(net, unit)
        operands = [literals[source] for source in sources]
        literal = lower_threshold(gates, operands, weights, threshold, fewest)
        literals[len(net.inputs) + unit] = literal


def lower_threshold(
    gates: Gates,
    literals: Sequence[int],
    weights: Sequence[int],
    threshold: int,
    fewest: bool = False,
) -> int:
    """The literal of: the weighted sum of `literals` is at least `threshold`.

    Provers reason better about a diagram, so it is kept unless adders are clearly smaller. With
    `fewest`, only the number of gates counts.
    """
    merged: dict[int, int] = defaultdict(int)
    for literal, weight in zip(literals, weights):
        if literal & 1:
            threshold -= weight
            weight = -weight
        if literal > TRUE:
            merged[literal & ~1] += weight
    threshold -= sum(weight for weight in merged.values() if weight < 0)
    if threshold <= 0:
        return TRUE
    # Heaviest first keeps the diagram small; among equals the newest, which keeps it shallow.
    terms = sorted(
        ((min(abs(w), threshold), literal ^ (w < 0)) for literal, w in merged.items() if w),
        reverse=True,
    )
    if sum(weight for weight, _ in terms) < threshold:
        return FALSE
    common = math.gcd(*(weight for weight, _ in terms))
    sizes = tuple(weight // common for weight, _ in terms)
    operands = [literal for _, literal in terms]
    threshold = -(-threshold // common)
    diagram = decision_diagram(sizes, threshold, fewest)
    before = len(gates)
    if diagram is None:
        result = _adder_tree(gates, operands, sizes, threshold)
    else:
        slots = [FALSE, TRUE]
        for index, high, low in diagram[0]:
            slots.append(gates.either(gates.both(operands[index], slots[high]), slots[low]))
        result = slots[diagram[1]]
    if result >> 1 >= before and len(operands) > 6 and 1 < threshold < sum(sizes):
        gates.units[result >> 1] = (result, operands, sizes, threshold)
    return result


@lru_cache(maxsize=1 << 14)
def decision_diagram(
    weights: tuple[int, ...], threshold: int, fewest: bool = False
) -> Diagram | None:
    """The reduced diagram for positive weights, or None if an adder tree is better.

    Each node serves a whole interval of remaining thresholds (Abío and others, 2012), so the
    work is in proportion to the result.
    """
    # A step is two gates. A bit of a weight is five, which units with the same terms share.
    bits = sum(weight.bit_count() for weight in weights)
    most = 2 * bits if fewest else 16 + 4 * bits
    rest = [*reversed(list(accumulate(reversed(weights)))), 0]
    # For each input, (highest, lowest, slot) of the intervals found so far, in order.
    known = [[(0, -math.inf, 1), (math.inf, total + 1, 0)] for total in rest]

    def find(index: int, need: int) -> tuple[float, float, int] | None:
        entry = known[index][bisect_left(known[index], (need,))]
        return entry if entry[1] <= need else None

    steps: list[tuple[int, int, int]] = []
    waiting = [(0, threshold)]
    while waiting:
        index, need = waiting[-1]
        weight = weights[index]
        high, low = find(index + 1, need - weight), find(index + 1, need)
        if high is None or low is None:
            waiting.append((index + 1, need if low is None else need - weight))
            continue
        waiting.pop()
        slot = low[2]
        if high[2] != slot:
            steps.append((index, high[2], slot))
            slot = len(steps) + 1
            if len(steps) > most:
                return None
        top = low[0] if high[0] == math.inf else min(high[0] + weight, low[0])
        bottom = low[1] if high[1] == -math.inf else max(high[1] + weight, low[1])
        known[index].insert(bisect_left(known[index], (top,)), (top, bottom, slot))
    return tuple(steps), slot


def _adder_tree(
    gates: Gates, literals: Sequence[int], weights: Sequence[int], threshold: int
) -> int:
    columns: dict[int, deque[int]] = defaultdict(deque)
    for literal, weight in zip(literals, weights):
        for place in range(weight.bit_length()):
            if weight >> place & 1:
                columns[place].append(literal)
    enough, place = TRUE, 0  # whether the digits so far reach the threshold's digits so far
    while columns or threshold >> place:
        column = columns.pop(place, None) or deque([FALSE])
        while len(column) > 1:
            a, b = column.popleft(), column.popleft()
            c = column.popleft() if column else FALSE
            half = gates.differ(a, b)
            column.append(gates.differ(half, c))
            columns[place + 1].append(gates.either(gates.both(a, b), gates.both(half, c)))
        enough = (gates.both if threshold >> place & 1 else gates.either)(column[0], enough)
        place += 1
    return enough
