"""Units for thresholds, parities and other functions of a count, within the bounds."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from limen.circuits.lowering import lower_threshold
from limen.circuits.threshold_graph import Bounds, Draft, Unit
from limen.circuits.xag import Gates


class Shape(Enum):
    """What a function of a count is built for."""

    SMALL = auto()
    SHALLOW = auto()  # two levels
    LAYERED = auto()  # two levels, with no connection that skips one


def threshold(draft: Draft, terms: Sequence[tuple[int, int]], need: int, bounds: Bounds) -> int:
    """One unit if the bounds allow it, else several."""
    unit = Unit.of(terms, need)
    sizes, need = unit.positive()
    if bounds.allow(unit) or len(sizes) <= 2:
        return draft.add(sizes.items(), need)
    if need in (1, len(sizes)) and set(sizes.values()) == {1}:
        flip, step = need > 1, max(2, bounds.max_fan_in)
        literals = [literal ^ flip for literal in sizes]
        while len(literals) > 1:
            groups = (literals[start : start + step] for start in range(0, len(literals), step))
            literals = [draft.add(((each, 1) for each in group), 1) for group in groups]
        return literals[0] ^ flip
    gates = Gates(len(sizes))
    result = lower_threshold(gates, gates.inputs, list(sizes.values()), need)
    literals = [0, *sizes]
    for is_xor, *operands in gates.nodes[gates.first_gate :]:
        a, b = (literals[each >> 1] ^ (each & 1) for each in operands)
        literals.append(parity(draft, [a, b], Shape.SMALL, bounds) if is_xor else _and(draft, a, b))
    return literals[result >> 1] ^ (result & 1)


def parity(draft: Draft, literals: Sequence[int], shape: Shape, bounds: Bounds) -> int:
    """The XOR of the literals, in as few groups as the bounds allow."""
    if len(literals) < 2:
        return sum(literals)
    most = len(literals)
    while most > 1 and not _parity_fits(most, shape, bounds):
        most = min(most - 1, bounds.max_fan_in)
    step = max(most, 2)
    if step < len(literals):
        groups = [literals[start : start + step] for start in range(0, len(literals), step)]
        return parity(
            draft, [parity(draft, group, shape, bounds) for group in groups], shape, bounds
        )
    if most < 2:
        a, b = literals
        return _and(draft, _and(draft, a, b) ^ 1, _and(draft, a ^ 1, b ^ 1) ^ 1)
    if shape is not Shape.SMALL:
        return of_count(draft, literals, [count % 2 for count in range(most + 1)], shape, bounds)
    rest = [(literal, 1) for literal in literals]
    for place in reversed(range(1, most.bit_length())):  # the count's digits, highest first
        rest.append((draft.add(rest, 1 << place), -1 << place))
    return draft.add(rest, 1)


def _parity_fits(count: int, shape: Shape, bounds: Bounds) -> bool:
    digits = count.bit_length() - 1
    fan_in, weight = {
        Shape.SMALL: (count + digits, 1 << digits),
        Shape.SHALLOW: (count + count // 2, 2),
        Shape.LAYERED: (count, 1),
    }[shape]
    return fan_in <= bounds.max_fan_in and weight <= bounds.max_weight and count <= 1024


def of_count(
    draft: Draft, literals: Sequence[int], values: Sequence[int], shape: Shape, bounds: Bounds
) -> int:
    """The function that is values[k] when k of the literals are true, in two levels."""
    if values[0]:
        return of_count(draft, literals, [1 - value for value in values], shape, bounds) ^ 1
    count = [(literal, 1) for literal in literals]
    changes = [k for k, pair in enumerate(pairwise(values), 1) if pair[0] != pair[1]]
    if shape is Shape.LAYERED or not changes:
        steps = [(threshold(draft, count, k, bounds), 2 * values[k] - 1) for k in changes]
        return threshold(draft, steps, 1, bounds)
    # Minnick's circuit: at the end of each run of ones, a unit moves the threshold to the next.
    starts, ends = [*changes[::2], len(values)], changes[1::2]
    moves = [
        (threshold(draft, count, end, bounds), a - b) for end, a, b in zip(ends, starts, starts[1:])
    ]
    return threshold(draft, count + moves, starts[0], bounds)


def _and(draft: Draft, a: int, b: int) -> int:
    return draft.add([(a, 1), (b, 1)], 2)
