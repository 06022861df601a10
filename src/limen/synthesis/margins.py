"""Giving every unit a margin against errors in its weights: phase assignment, then decomposition.

Only the weights of sources that are on can be off, so polarity matters: a wide AND has little
margin, while a NOR of the negated signals has nearly all.
"""

from collections.abc import Mapping

from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import threshold

_PASSES = 3
_WIDEST_TURNED = 200  # each trial copies the reader, so a wider one would cost its square


def with_margins(graph: ThresholdGraph, constraints: Constraints) -> ThresholdGraph:
    """An upright graph in which every unit tolerates the error, and keeps its signal."""
    if not constraints.weight_error:
        return graph
    graph = graph.upright()
    if all(map(constraints.leave_margin, graph.units.values())):
        return graph
    _assign_phases(graph, constraints)
    result = graph.with_units({})
    shared: dict[tuple[int, ...], int] = {}
    for signal, unit in graph.units.items():
        result.units[signal] = _decomposed(result, unit, constraints, shared)
    return result


def _assign_phases(graph: ThresholdGraph, constraints: Constraints) -> None:
    """Negate hidden units wherever that brings their readers nearer to a margin."""
    units, readers = graph.units, graph.readers()
    hidden = units.keys() - {output >> 1 for output in graph.outputs}

    def shortfall(unit: ThresholdGate) -> float:
        return 0 if constraints.leave_margin(unit) else 1 + _load(unit) * constraints.weight_error

    for _ in range(_PASSES):
        changed = False
        lacking = [unit for unit in units.values() if not constraints.leave_margin(unit)]
        for signal in sorted(hidden & {source for unit in lacking for source in unit.weights}):
            if any(len(units[reader].weights) > _WIDEST_TURNED for reader in readers[signal]):
                continue
            turned = {reader: _reading_negated(units[reader], signal) for reader in readers[signal]}
            if sum(map(shortfall, turned.values())) < sum(shortfall(units[r]) for r in turned):
                units |= turned | {signal: units[signal].negated()}
                changed = True
        if not changed:
            return


def _load(unit: ThresholdGate) -> int:
    """About how much weight can be off when the unit is at its threshold."""
    positive = sum(weight for weight in unit.weights.values() if weight > 0)
    negative = positive - sum(unit.weights.values())
    return unit.threshold + 2 * min(negative, positive - unit.threshold) + abs(unit.threshold)


def _reading_negated(unit: ThresholdGate, signal: int) -> ThresholdGate:
    weight = unit.weights[signal]
    return ThresholdGate(unit.weights | {signal: -weight}, unit.threshold - weight)


def _decomposed(
    graph: ThresholdGraph,
    unit: ThresholdGate,
    constraints: Constraints,
    shared: dict[tuple[int, ...], int],
) -> ThresholdGate:
    """The same function with a margin, over helpers that are added to the graph."""
    if constraints.leave_margin(unit):
        return unit

    def add(helper: ThresholdGate) -> int:
        key = (helper.threshold, *helper.weights, *helper.weights.values())
        if key not in shared:
            shared[key] = graph.append(_decomposed(graph, helper, constraints, shared)) >> 1
        return shared[key]

    unit = ThresholdGate.of([(2 * s, w) for s, w in unit.weights.items()], unit.threshold)
    if constraints.leave_margin(unit):
        return unit
    for form, negated in ((unit, False), (unit.negated(), True)):
        literals, need = form.positive()
        if need == 1:  # an OR: only its negated sources cost margin, so NANDs take those in
            weights = {literal >> 1: 1 for literal in literals if not literal & 1}
            inverted = sorted(literal >> 1 for literal in literals if literal & 1)
            step = _widest_nand(len(inverted), constraints)
            for start in range(0, len(inverted), step):
                weights[add(_nand(inverted[start : start + step]))] = 1
            root = ThresholdGate(weights, 1)
            return root.negated() if negated else root

    part = ThresholdGraph(len(unit.weights))
    terms = list(zip(part.inputs, unit.weights.values()))
    part.outputs = [threshold(part, terms, unit.threshold, constraints)]
    part = part.pruned().upright()
    signals = dict(enumerate(unit.weights, 1))
    last = part.outputs[0] >> 1
    for signal, helper in part.units.items():
        if signal != last:
            signals[signal] = add(_renamed(helper, signals))
    root = part.units.get(last, ThresholdGate({last: 1}, 1))
    return _decomposed(graph, _renamed(root, signals), constraints, shared)


def _renamed(unit: ThresholdGate, signals: Mapping[int, int]) -> ThresholdGate:
    terms = [(2 * signals[source], weight) for source, weight in unit.weights.items()]
    return ThresholdGate.summed(terms, unit.threshold)


def _nand(signals: list[int]) -> ThresholdGate:
    return ThresholdGate(dict.fromkeys(signals, -1), 1 - len(signals))


def _widest_nand(most: int, constraints: Constraints) -> int:
    width = 1
    while width < most and constraints.leave_margin(_nand(list(range(width + 1)))):
        width += 1
    return width
