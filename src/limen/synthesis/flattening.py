"""Fewer levels at the price of more units: whole cones multiplied out into sums of products."""

import heapq
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress

from limen.circuits.lowering import decision_diagram
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import threshold
from limen.synthesis.sop import EMPTY, Cover, TooMany, absorbed, add_cover, product

_LONGEST_CUBE = 1024


def flattened(graph: ThresholdGraph, most: int, constraints: Constraints) -> ThresholdGraph:
    """A copy of least depth, given that a sum of up to `most` products takes two levels."""
    levels, shortcuts = _earliest(graph, most)
    depth = max(levels[output >> 1] for output in graph.outputs)
    deadlines = {output >> 1: depth for output in graph.outputs}
    for signal in reversed(graph.units):
        if signal in deadlines:
            sources, steps = set(graph.units[signal].weights), 1
            if all(levels[source] < deadlines[signal] for source in sources):
                shortcuts.pop(signal, None)
            else:
                cover = shortcuts[signal][0]
                sources, steps = (
                    {literal >> 1 for cube in cover for literal in cube},
                    _levels_of(cover),
                )
            for source in sources:
                deadlines[source] = min(deadlines.get(source, depth), deadlines[signal] - steps)

    flat = ThresholdGraph(graph.n_inputs)
    literals = dict(enumerate([0, *flat.inputs]))
    for signal, (weights, need) in graph.units.items():
        if signal in deadlines and signal in shortcuts:
            cover, negated = shortcuts[signal]
            renamed = [
                frozenset(literals[each >> 1] ^ (each & 1) for each in cube) for cube in cover
            ]
            literals[signal] = add_cover(flat, renamed, constraints) ^ negated
        elif signal in deadlines:
            literals[signal] = threshold(
                flat, [(literals[s], w) for s, w in weights.items()], need, constraints
            )
    flat.outputs = [literals[output >> 1] ^ (output & 1) for output in graph.outputs]
    return flat.pruned()


def output_covers(graph: ThresholdGraph, most: int) -> list[Cover | None]:
    """Each output as a sum of at most `most` products of the inputs, where that is found."""
    covers = {literal: [frozenset([literal])] for literal in range(2, 2 * graph.n_inputs + 2)}
    covers |= {0: [], 1: [EMPTY]}
    needed = set(graph.outputs)
    for signal, unit in reversed(graph.units.items()):
        for negated in (0, 1):
            if 2 * signal + negated in needed:
                needed.update(literal ^ negated for literal in unit.positive()[0])
    for signal, unit in graph.units.items():
        for literal, form in ((2 * signal, unit), (2 * signal + 1, unit.negated())):
            with suppress(TooMany):
                if literal in needed:
                    covers[literal] = _multiplied_out(form, covers, most)
    return [covers.get(output) for output in graph.outputs]


def _levels_of(cover: Cover) -> int:
    return 1 if len(cover) < 2 or max(map(len, cover)) < 2 else 2


def _earliest(
    graph: ThresholdGraph, most: int
) -> tuple[dict[int, int], dict[int, tuple[Cover, int]]]:
    """Each signal's lowest level, and the sum (perhaps of its negation) that gets it there."""
    readers = graph.readers()
    place = {signal: index for index, signal in enumerate(graph.units)}
    levels = dict.fromkeys(range(graph.n_inputs + 1), 0)
    shortcuts: dict[int, tuple[Cover, int]] = {}
    reached = defaultdict(list, {0: list(levels)})
    covers: dict[int, Cover] = {}  # over the signals at or below `base`, which stand for themselves
    frontier: set[int] = set()  # the units that read only such signals
    base = 0
    while reached:
        for signal in reached.pop(base, ()):
            if levels[signal] == base:
                covers |= {
                    literal: [frozenset([literal])] for literal in (2 * signal, 2 * signal + 1)
                }
                frontier.update(readers[signal])
        frontier = {signal for signal in frontier if levels.get(signal, base + 1) > base}
        ready = [
            s for s in frontier if all(2 * source in covers for source in graph.units[s].weights)
        ]
        frontier, waiting, tried = set(ready), sorted((place[s], s) for s in ready), set(ready)
        above = []
        while waiting:
            signal = heapq.heappop(waiting)[1]
            unit, options = graph.units[signal], []
            if signal in frontier:
                options.append((base + 1, -1, 0))
            for negated, form in enumerate((unit, unit.negated())):
                with suppress(TooMany):
                    cover = covers[2 * signal + negated] = _multiplied_out(form, covers, most)
                    above.append(2 * signal + negated)
                    options.append((base + _levels_of(cover), len(cover), negated))
            if not options:
                continue
            level, size, negated = min(options)
            known = len(shortcuts[signal][0]) if signal in shortcuts else -1
            if signal not in levels or (level, size) < (levels[signal], known):
                levels[signal] = level
                reached[level].append(signal)
                shortcuts.pop(signal, None)
                if size >= 0:
                    shortcuts[signal] = (covers[2 * signal + negated], negated)
            for reader in readers[signal]:
                if reader not in tried and levels.get(reader, base + 1) > base:
                    tried.add(reader)
                    heapq.heappush(waiting, (place[reader], reader))
        for literal in above:
            del covers[literal]
        base += 1
    return levels, shortcuts


def _multiplied_out(unit: ThresholdGate, covers: Mapping[int, Cover], most: int) -> Cover:
    sizes, need = unit.positive()
    literals = sorted(sizes, key=lambda literal: -sizes[literal])
    if not all(literal in covers for literal in literals):
        raise TooMany
    if need == 1:
        return absorbed((cube for literal in literals for cube in covers[literal]), most)
    diagram = decision_diagram(tuple(sizes[literal] for literal in literals), need)
    if diagram is None:
        raise TooMany
    slots: list[Cover] = [[], [EMPTY]]
    for index, high, low in diagram[0]:
        cubes = product(covers[literals[index]], slots[high], most)
        slots.append(absorbed(cubes + slots[low], most) if low else cubes)
    if max(map(len, slots[diagram[1]]), default=0) > max(_LONGEST_CUBE, len(literals)):
        raise TooMany
    return slots[diagram[1]]
