"""Units for thresholds, parities and other functions of a count, within the bounds."""

from collections.abc import Sequence
from enum import Enum, auto
from itertools import pairwise

from limen.circuits.lowering import lower_threshold
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.circuits.xag import Gates
from limen.synthesis.constraints import Constraints
from limen.synthesis.resubstitution.margin import has_margin


class Shape(Enum):
    """What a function of a count is built for."""

    SMALL = auto()
    SHALLOW = auto()  # two levels
    LAYERED = auto()  # two levels, with no connection that skips one


def threshold(
    graph: ThresholdGraph, terms: Sequence[tuple[int, int]], need: int, constraints: Constraints
) -> int:
    """One unit if the bounds allow it, else several."""
    unit = ThresholdGate.of(terms, need)
    sizes, need = unit.positive()
    is_and_or = need in (1, len(sizes)) and set(sizes.values()) == {1}
    if constraints.allow(unit) or len(sizes) < 2:
        return graph.add(sizes.items(), need)
    if is_and_or:
        flip, step = need > 1, max(2, constraints.max_fan_in)
        literals = [literal ^ flip for literal in sizes]
        while len(literals) > 1:
            groups = (literals[start : start + step] for start in range(0, len(literals), step))
            literals = [graph.add(((each, 1) for each in group), 1) for group in groups]
        return literals[0] ^ flip
    gates = Gates(len(sizes))
    result = lower_threshold(gates, gates.inputs, list(sizes.values()), need)
    literals = [0, *sizes]
    for is_xor, *operands in gates.nodes[gates.first_gate :]:
        a, b = (literals[each >> 1] ^ (each & 1) for each in operands)
        literals.append(
            parity(graph, [a, b], Shape.SMALL, constraints) if is_xor else _and(graph, a, b)
        )
    return literals[result >> 1] ^ (result & 1)


def parity(
    graph: ThresholdGraph, literals: Sequence[int], shape: Shape, constraints: Constraints
) -> int:
    """The XOR of the literals, in as few groups as the bounds allow."""
    if len(literals) < 2:
        return sum(literals)
    most = len(literals)
    while most > 1 and not _parity_fits(most, shape, constraints):
        most = min(most - 1, constraints.max_fan_in)
    step = max(most, 2)
    if step < len(literals):
        groups = [literals[start : start + step] for start in range(0, len(literals), step)]
        return parity(
            graph,
            [parity(graph, group, shape, constraints) for group in groups],
            shape,
            constraints,
        )
    if most < 2:
        a, b = literals
        return _and(graph, _and(graph, a, b) ^ 1, _and(graph, a ^ 1, b ^ 1) ^ 1)
    if shape is not Shape.SMALL:
        return of_count(
            graph, literals, [count % 2 for count in range(most + 1)], shape, constraints
        )
    rest = [(literal, 1) for literal in literals]
    for place in reversed(range(1, most.bit_length())):  # the count's digits, highest first
        rest.append((graph.add(rest, 1 << place), -1 << place))
    return graph.add(rest, 1)


def _parity_fits(count: int, shape: Shape, constraints: Constraints) -> bool:
    digits = count.bit_length() - 1
    fan_in, weight = {
        Shape.SMALL: (count + digits, 1 << digits),
        Shape.SHALLOW: (count + count // 2, 2),
        Shape.LAYERED: (count, 1),
    }[shape]
    # The last unit counts the inputs, and takes away about as much.
    if not has_margin(count, count - count % 2, 1, constraints.weight_error):
        return False
    return fan_in <= constraints.max_fan_in and weight <= constraints.max_weight and count <= 1024


def of_count(
    graph: ThresholdGraph,
    literals: Sequence[int],
    values: Sequence[int],
    shape: Shape,
    constraints: Constraints,
) -> int:
    """The function that is values[k] when k of the literals are true, in two levels."""
    if values[0]:
        return of_count(graph, literals, [1 - value for value in values], shape, constraints) ^ 1
    count = [(literal, 1) for literal in literals]
    changes = [k for k, pair in enumerate(pairwise(values), 1) if pair[0] != pair[1]]
    if shape is Shape.LAYERED or not changes:
        steps = [(threshold(graph, count, k, constraints), 2 * values[k] - 1) for k in changes]
        return threshold(graph, steps, 1, constraints)
    # Minnick's circuit: at the end of each run of ones, a unit moves the threshold to the next.
    starts, ends = [*changes[::2], len(values)], changes[1::2]
    moves = [
        (threshold(graph, count, end, constraints), a - b)
        for end, a, b in zip(ends, starts, starts[1:])
    ]
    return threshold(graph, count + moves, starts[0], constraints)


def _and(graph: ThresholdGraph, a: int, b: int) -> int:
    return graph.add([(a, 1), (b, 1)], 2)
