"""Folding a unit into those that read it, by arithmetic alone and at any fan-in."""

from collections import Counter

from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.synthesis.constraints import UNBOUNDED, Constraints

_LARGEST_TOTAL = 1 << 16  # of the weights whose subset sums are listed
_MOST_READERS = 8
_WIDEST = 1024  # each fusion copies its reader, so a longer chain would cost its square
_MOST_REFUSALS = 64  # by one reader


def fused(
    graph: ThresholdGraph, constraints: Constraints, growth: int = UNBOUNDED
) -> ThresholdGraph:
    """A copy without the units that all their readers can take in.

    Each may add at most `growth` connections.
    """
    widest = min(constraints.max_fan_in, _WIDEST)
    while True:
        refusals = Counter[int]()
        graph = graph.tidied()
        units, before = graph.units, len(graph.units)
        readers = {signal: set(found) for signal, found in graph.readers().items()}
        outputs = {output >> 1 for output in graph.outputs}
        for most in (1, _MOST_READERS):
            for signal in list(units):
                if signal in outputs or len(readers[signal]) > most:
                    continue
                if (len(readers[signal]) - 1) * (len(units[signal].weights) - 1) > growth:
                    continue
                merged = {}
                for reader in readers[signal]:
                    outer, inner = units[reader], units[signal]
                    if refusals[reader] > _MOST_REFUSALS or len(outer.weights) > widest:
                        break
                    if len(outer.weights.keys() | inner.weights.keys()) - 1 > widest:
                        break
                    unit = _fuse(outer, signal, inner)
                    if unit is None or not constraints.allow(unit):
                        refusals[reader] += 1
                        break
                    merged[reader] = unit
                else:
                    for source in units.pop(signal).weights:
                        readers[source].discard(signal)
                    for reader, unit in merged.items():
                        for source in units[reader].weights.keys() - unit.weights.keys():
                            readers[source].discard(reader)
                        for source in unit.weights:
                            readers[source].add(reader)
                        units[reader] = unit
        if 50 * (before - len(units)) <= before:
            return graph.tidied()


def _fuse(outer: ThresholdGate, signal: int, inner: ThresholdGate) -> ThresholdGate | None:
    """One unit for `outer` with `inner` in the place of `signal`, where a rule gives one."""
    if outer.weights[signal] < 0:
        inner = inner.negated()
    if (unit := _fuse_or(outer, signal, inner)) is not None:
        return unit
    if (unit := _fuse_or(outer.negated(), signal, inner.negated())) is not None:
        return unit.negated()
    rest, need = outer.positive()
    weight = rest.pop(2 * signal + (outer.weights[signal] < 0))
    if sum(rest.values()) > _LARGEST_TOTAL:
        return None
    # If the rest leaves the decision to the inner unit at only one of its sums, then the inner
    # sum can break that tie, as a lower digit does.
    sums = 1
    for size in rest.values():
        sums |= sums << size
    lowest = max(0, need - weight)
    ties = sums >> lowest & (1 << max(0, need - lowest)) - 1
    if ties.bit_count() != 1:
        return None
    tie = lowest + ties.bit_length() - 1
    terms, inner_need = inner.positive()
    higher, lower = sums >> tie + 1, sums & (1 << tie) - 1
    scale = 1
    if higher:
        scale = max(scale, -(-inner_need // (higher & -higher).bit_length()))
    if lower:
        spare = sum(terms.values()) - inner_need + 1
        scale = max(scale, -(-spare // (tie + 1 - lower.bit_length())))
    scaled = [(literal, scale * size) for literal, size in rest.items()]
    return ThresholdGate.of([*scaled, *terms.items()], scale * tie + inner_need)


def _fuse_or(outer: ThresholdGate, signal: int, inner: ThresholdGate) -> ThresholdGate | None:
    """Where the inner unit is an OR that fires the outer one alone, so does each of its inputs."""
    terms, inner_need = inner.positive()
    if not terms or inner_need != 1:
        return None
    rest, need = outer.positive()
    if rest.pop(2 * signal + (outer.weights[signal] < 0)) < need:
        return None
    return ThresholdGate.of([*rest.items(), *((literal, need) for literal in terms)], need)
