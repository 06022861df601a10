"""Where a diagram's units stand: in columns, ordered so that few connections cross.

This is Sugiyama's method. A connection that passes a column takes a lane in it, so it never runs
through a unit, and all the connections from one signal share their lanes.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from operator import add, sub
from typing import NamedTuple

import numpy as np

from limen.network.network import Network

_SWEEPS = 9


class Slot(NamedTuple):
    """A place in a column."""

    kind: str  # "signal", "output", "lane", or "return" for a lane that runs backwards
    number: int  # of the signal, or of the output
    column: int


class Layout(NamedTuple):
    columns: list[list[Slot]]
    signals: list[Slot]
    routes: list[list[Slot]]  # for each connection and then each output, the slots that it joins
    heights: dict[Slot, float]


def arrange(net: Network, room: Callable[[Slot], tuple[float, float]]) -> Layout:
    """`room` is what a slot needs above and below its centre."""
    links, first = net.connections, len(net.inputs)
    signals = [Slot("signal", signal, column) for signal, column in enumerate(_columns(net))]
    last = max(slot.column for slot in signals) + 1
    ends = [signals[first + unit] for unit in links.targets.tolist()]
    ends += [Slot("output", index, last) for index in range(len(net.outputs))]
    starts = [signals[source] for source in (*links.sources.tolist(), *net.output_signals)]
    routes = list(map(_route, starts, ends))

    columns: list[list[Slot]] = [[] for _ in range(last + 1)]
    for slot in dict.fromkeys([*signals, *(slot for route in routes for slot in route)]):
        columns[slot.column].append(slot)
    steps = list(dict.fromkeys(step for route in routes for step in pairwise(route)))
    neighbours: dict[Slot, list[Slot]] = defaultdict(list)
    for a, b in steps:
        neighbours[a].append(b)
        neighbours[b].append(a)
    columns = _untangled(columns, neighbours, steps)
    return Layout(columns, signals, routes, _heights(columns, neighbours, room))


def _columns(net: Network) -> list[int]:
    """A delayed connection points forwards too, unless it closes a loop."""
    if not net.clocked:
        return list(net.levels)
    links, first, count = net.connections, len(net.inputs), len(net.signals)
    sources, targets = links.sources.tolist(), (links.targets + first).tolist()
    reaches = np.eye(count, dtype=bool)
    read: list[list[int]] = [[] for _ in range(count)]
    for link in np.lexsort([links.sources >= links.targets + first, links.delays > 0]).tolist():
        source, target = sources[link], targets[link]
        if not reaches[target, source]:
            reaches[reaches[:, source]] |= reaches[target]
            read[target].append(source)
    columns = [0] * count
    for signal in np.argsort(reaches.sum(axis=0)).tolist():
        if signal >= first:
            columns[signal] = 1 + max((columns[source] for source in read[signal]), default=0)
    return columns


def _route(start: Slot, end: Slot) -> list[Slot]:
    if start == end:
        return [start]
    if start.column < end.column:
        kind, passed = "lane", range(start.column + 1, end.column)
    else:
        kind, passed = "return", range(start.column, end.column - 1, -1)
    return [start, *(Slot(kind, start.number, column) for column in passed), end]


def _untangled(
    columns: list[list[Slot]], neighbours: dict[Slot, list[Slot]], steps: list[tuple[Slot, Slot]]
) -> list[list[Slot]]:
    """Sort each column by where its slots' neighbours are. The inputs keep their order."""
    place = {slot: (k + 0.5) / len(column) for column in columns for k, slot in enumerate(column)}
    gaps: dict[int, list[tuple[Slot, Slot]]] = defaultdict(list)
    for a, b in steps:
        if a.column != b.column:
            gaps[min(a.column, b.column)].append((a, b) if a.column < b.column else (b, a))

    def crossings() -> int:
        total = 0
        for gap in gaps.values():
            left, right = np.array([[place[a], place[b]] for a, b in gap]).T
            total += int(np.count_nonzero((left[:, None] < left) & (right[:, None] > right)))
        return total

    def pull(ignored: int, slot: Slot) -> float:
        near = [each for each in neighbours[slot] if (each.column - slot.column) * ignored <= 0]
        return sum(place[each] for each in near) / len(near) if near else place[slot]

    best, fewest = list(columns), crossings()
    for sweep in range(_SWEEPS):
        # Sweeps look left, then right, then both ways.
        ignored = (1, -1, 0)[sweep % 3]
        for index in range(1, len(columns))[:: ignored or 1]:
            columns[index] = column = sorted(columns[index], key=partial(pull, ignored))
            place |= {slot: (k + 0.5) / len(column) for k, slot in enumerate(column)}
        if (count := crossings()) < fewest:
            best, fewest = list(columns), count
    return best


def _heights(
    columns: list[list[Slot]],
    neighbours: dict[Slot, list[Slot]],
    room: Callable[[Slot], tuple[float, float]],
) -> dict[Slot, float]:
    """Draw each slot towards its neighbours, as far as the room of those beside it allows."""
    offsets = []
    for column in columns:
        above, below = np.reshape(list(map(room, column)), (-1, 2)).T
        offsets.append(np.cumsum(above + below) - below)
    if len(columns[0]) > 1:  # a few inputs spread out before a tall layer, to part their fans
        tallest = max(np.ptp(each) for each in offsets if len(each))
        offsets[0] = offsets[0] * max(1, 0.45 * tallest / np.ptp(offsets[0]))
    slots = [slot for column in columns for slot in column]
    numbers = {slot: number for number, slot in enumerate(slots)}
    heights = [y for own in offsets if len(own) for y in (own - own.mean()).tolist()]

    def pulls(slot: Slot) -> list[tuple[int, float]]:
        """Lanes pull each other hardest, to run straight; outputs only follow."""
        near = [each for each in neighbours[slot] if each.kind != "output"] or [slot]
        shares = [1 if "signal" in (slot.kind, each.kind) else 4 for each in near]
        return [(numbers[each], share / sum(shares)) for each, share in zip(near, shares)]

    sweep = [
        (numbers[column[0]], list(map(pulls, column)), own.tolist())
        for column, own in zip(columns, offsets)
        if column
    ]
    for start, forces, own in (sweep[::-1] + sweep) * _SWEEPS:
        wanted = (sum([heights[k] * share for k, share in each]) for each in forces)
        shifts = _rising(list(map(sub, wanted, own)))
        heights[start : start + len(own)] = map(add, own, shifts)
    top = min(height - room(slot)[0] for slot, height in zip(slots, heights))
    return {slot: height - top for slot, height in zip(slots, heights)}


def _rising(values: Sequence[float]) -> list[float]:
    """The nearest sequence that never falls, by pooling adjacent violators."""
    pools: list[tuple[float, int]] = []
    for total in values:
        count = 1
        while pools and pools[-1][0] * count > total * pools[-1][1]:
            before, more = pools.pop()
            total, count = total + before, count + more
        pools.append((total, count))
    return [total / count for total, count in pools for _ in range(count)]
