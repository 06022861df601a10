"""Finding a circuit's XORs and full adders, however its gates spell them."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

from limen.circuits.circuit import Circuit, Gate

_CUTS = 10  # kept for each signal
_LEAVES = (0xAA, 0xCC, 0xF0)  # the truth tables of a cut's first, second and third signal
_XOR2, _XOR3 = 0x66, 0x96

Cuts = dict[tuple[int, ...], int]  # up to three signals -> the truth table over them
Parity = tuple[frozenset[int], int]  # the XOR of these signals and this bit


class AdderPart(NamedTuple):
    """The carry of three signals, each perhaps negated, or their sum's low bit."""

    signals: tuple[int, ...]
    negated: tuple[int, ...]
    is_sum: bool
    flip: int


def small_cuts(circuit: Circuit) -> list[Cuts]:
    """For each signal, its function over a few small sets of signals below it."""
    cuts: list[Cuts] = [{(signal,): _LEAVES[0]} for signal in range(len(circuit.inputs))]
    for signal, gate in enumerate(circuit.gates, len(cuts)):
        own: Cuts = {}
        narrow, shape = 0 < len(gate.sources) <= 3, gate._replace(sources=())
        for choice in product(*(cuts[source].items() for source in gate.sources)) if narrow else ():
            found = {leaf for leaves, _ in choice for leaf in leaves}
            if len(found) <= 3 and (joined := tuple(sorted(found))) not in own:
                parts = [(table, *map(joined.index, leaves)) for leaves, table in choice]
                own[joined] = _table(shape, *parts)
        kept = dict(sorted(own.items(), key=lambda cut: len(cut[0]))[:_CUTS])
        cuts.append(kept if len(gate.sources) == 1 else {(signal,): _LEAVES[0]} | kept)
    return cuts


def parities(circuit: Circuit, cuts: list[Cuts]) -> dict[int, Parity]:
    """The gates that are XORs, copies or inverters."""
    found: dict[int, Parity] = {}
    for signal, gate in enumerate(circuit.gates, len(circuit.inputs)):
        if gate.parity:
            odd, flip = frozenset[int](), gate.threshold & 1
            for source in gate.sources:
                copied = source in found and len(found[source][0]) == 1
                inner, bit = found[source] if copied else (frozenset([source]), 0)
                odd, flip = odd ^ inner, flip ^ bit
            found[signal] = (odd, flip)
        for leaves, table in cuts[signal].items():
            upright = table ^ 0xFF * (table & 1)
            if upright == _XOR2 and len(leaves) == 2:
                found.setdefault(signal, (frozenset(leaves), table & 1))
            elif upright == _LEAVES[0] and len(leaves) == len(gate.sources) == 1:
                found[signal] = (frozenset(leaves), table & 1)
    return found


def adders(cuts: list[Cuts]) -> dict[int, AdderPart]:
    """The sums and carries of the full adders that have both."""
    carries = {_majority(negated): negated for negated in product((0, 1), repeat=3)}
    signs = {leaves: carries[t] for own in cuts for leaves, t in own.items() if t in carries}
    whole = {leaves for own in cuts for leaves, t in own.items() if t in (_XOR3, _XOR3 ^ 0xFF)}
    found = {}
    for signal, own in enumerate(cuts):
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
def _table(gate: Gate, *parts: tuple[int, ...]) -> int:
    """Each part is a source's table, and where its leaves are among those of the result."""
    result = 0
    for row in range(8):
        total = -gate.threshold
        for weight, (table, *places) in zip(gate.weights, parts):
            total += weight * (table >> sum((row >> p & 1) << i for i, p in enumerate(places)) & 1)
        result |= (total & 1 if gate.parity else total >= 0) << row
    return result
