"""Finding a circuit's XORs and full adders, however its gates spell them."""

from collections.abc import Collection
from functools import lru_cache
from itertools import combinations, product
from typing import NamedTuple

from limen.circuits.threshold_graph import ThresholdGraph

_CUTS = 10  # kept for each signal
_WIDEST_GATE = 8  # a sum of products over three signals has no more
_LEAVES = (0xAA, 0xCC, 0xF0)  # the truth tables of a cut's first, second and third signal
_XOR2, _XOR3 = 0x66, 0x96

Cuts = dict[tuple[int, ...], int]  # up to three signals -> the truth table over them
_Choice = tuple[tuple[tuple[int, ...], int], ...]  # a cut and its table for each source
Parity = tuple[frozenset[int], int]  # the XOR of these signals and this bit


class AdderPart(NamedTuple):
    """The carry of three signals, each perhaps negated, or their sum's low bit."""

    signals: tuple[int, ...]
    negated: tuple[int, ...]
    is_sum: bool
    flip: int


def small_cuts(graph: ThresholdGraph) -> dict[int, Cuts]:
    """Cut enumeration: each signal's function over a few small sets of signals below it."""
    cuts: dict[int, Cuts] = {s: {(s,): _LEAVES[0]} for s in range(1, graph.n_inputs + 1)}
    for signal, (weights, threshold) in graph.units.items():
        own: Cuts = {}
        if 0 < len(weights) <= _WIDEST_GATE:
            choices = _joined([cuts[source] for source in weights])
            for joined in _undominated(choices)[:_CUTS]:
                parts = [(table, *map(joined.index, leaves)) for leaves, table in choices[joined]]
                own[joined] = _table(tuple(weights.values()), threshold, *parts)
        # A copy or an inverter is seen through.
        cuts[signal] = own if len(weights) == 1 else {(signal,): _LEAVES[0]} | own
    return cuts


def _joined(of_sources: list[Cuts]) -> dict[tuple[int, ...], _Choice]:
    """The cuts that one cut of each source make together, and a way to make each."""
    choices: dict[tuple[int, ...], _Choice] = {(): ()}
    for cuts in of_sources:
        longer: dict[tuple[int, ...], _Choice] = {}
        for (leaves, choice), cut in product(choices.items(), cuts.items()):
            if len(found := {*leaves, *cut[0]}) <= 3:
                longer.setdefault(tuple(sorted(found)), (*choice, cut))
        choices = longer
    return choices


def _undominated(cuts: Collection[tuple[int, ...]]) -> list[tuple[int, ...]]:
    """Smallest first, and without the cuts that only add a signal to another."""
    return [
        cut
        for cut in sorted(cuts, key=len)
        if len(cut) < 3 or not any(pair in cuts for pair in combinations(cut, 2))
    ]


def parities(graph: ThresholdGraph, cuts: dict[int, Cuts]) -> dict[int, Parity]:
    """The units that are XORs, copies or inverters."""
    found: dict[int, Parity] = {}
    for signal, unit in graph.units.items():
        for leaves, table in cuts[signal].items():
            upright = table ^ 0xFF * (table & 1)
            if upright == _XOR2 and len(leaves) == 2:
                found.setdefault(signal, (frozenset(leaves), table & 1))
            elif upright == _LEAVES[0] and len(leaves) == len(unit.weights) == 1:
                found[signal] = (frozenset(leaves), table & 1)
    return found


def adders(cuts: dict[int, Cuts]) -> dict[int, AdderPart]:
    """The sums and carries of the full adders that have both."""
    carries = {_majority(negated): negated for negated in product((0, 1), repeat=3)}
    signs = {
        leaves: carries[t] for own in cuts.values() for leaves, t in own.items() if t in carries
    }
    whole = {
        leaves for own in cuts.values() for leaves, t in own.items() if t in (_XOR3, _XOR3 ^ 0xFF)
    }
    found = {}
    for signal, own in cuts.items():
        for leaves, table in own.items():
            if leaves in whole and (negated := signs.get(leaves)):
                if table in carries:
                    found[signal] = AdderPart(leaves, carries[table], False, 0)
                elif table in (_XOR3, _XOR3 ^ 0xFF):
                    found[signal] = AdderPart(leaves, negated, True, table + sum(negated) & 1)
    return found


def _majority(negated: tuple[int, ...]) -> int:
    a, b, c = (leaf ^ 0xFF * flip for leaf, flip in zip(_LEAVES, negated))
    return a & b | a & c | b & c


@lru_cache(maxsize=1 << 16)
def _table(weights: tuple[int, ...], threshold: int, *parts: tuple[int, ...]) -> int:
    """Each part is a source's table, and where its leaves are among those of the result."""
    result = 0
    for row in range(8):
        total = -threshold
        for weight, (table, *places) in zip(weights, parts):
            total += weight * (table >> sum((row >> p & 1) << i for i, p in enumerate(places)) & 1)
        result |= (total >= 0) << row
    return result
