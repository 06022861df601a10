"""Each output of a circuit as a truth table over the inputs that it reads."""

from collections.abc import Iterable
from typing import NamedTuple

from limen.circuits.circuit import Circuit
from limen.circuits.truth_tables import all_rows, input_tables
from limen.circuits.xag import Gates

_BLOCK_INPUTS = 16


class OutputTable(NamedTuple):
    inputs: tuple[int, ...]  # places among the circuit's inputs
    on: int
    care: int


def tabulate(
    circuit: Circuit, widest: int, work: float = float("inf"), whole: bool = False
) -> list[OutputTable | None]:
    """None for an output that reads too many inputs, or once `work` (gates times rows) is spent.

    With `whole`, every table is over all the inputs.
    """
    gates, values, free = circuit.lowered
    everything = frozenset(range(gates.n_inputs))
    reads: list[frozenset[int] | None] = [frozenset(), *(frozenset([i]) for i in everything)]
    for _, a, b in gates.nodes[gates.first_gate :]:
        reads.append(_joined(reads[a >> 1], reads[b >> 1], widest))
    groups: dict[frozenset[int] | None, list[int]] = {}
    for output, (value, spare) in enumerate(zip(values, free)):
        support = everything if whole else _joined(reads[value >> 1], reads[spare >> 1], widest)
        groups.setdefault(support, []).append(output)
    tables: list[OutputTable | None] = [None] * len(values)
    for support, outputs in groups.items():
        if support is None or len(support) > widest or work <= 0:
            continue
        literals = [literal for output in outputs for literal in (values[output], free[output] ^ 1)]
        part, literals = _extract(gates, sorted(support), literals)
        cost = len(part) << max(len(support), 12)
        if cost <= work:
            columns = _columns(part, literals)
            for output, on, care in zip(outputs, columns[::2], columns[1::2]):
                tables[output] = OutputTable(tuple(sorted(support)), on & care, care)
        work -= cost if cost <= work else len(part) << 12
    return tables


def _joined(
    a: frozenset[int] | None, b: frozenset[int] | None, widest: int
) -> frozenset[int] | None:
    if a is None or b is None:
        return None
    both = a if b <= a else b if a <= b else a | b
    return both if len(both) <= widest else None


def _extract(gates: Gates, inputs: list[int], literals: list[int]) -> tuple[Gates, list[int]]:
    part = Gates(len(inputs))
    copies = {0: 0} | {place + 1: literal for place, literal in zip(inputs, part.inputs)}

    def copied(originals: Iterable[int]) -> list[int]:
        return [copies[each >> 1] ^ (each & 1) for each in originals]

    for node in gates.cone(literals):
        if node >= gates.first_gate:
            is_xor, *operands = gates.nodes[node]
            copies[node] = part.gate(is_xor, *copied(operands))
    return part, copied(literals)


def _columns(gates: Gates, literals: list[int]) -> list[int]:
    """In blocks, so that memory holds whole columns only for the results."""
    inner = min(gates.n_inputs, _BLOCK_INPUTS)
    outer, ones = gates.n_inputs - inner, all_rows(inner)
    columns = [0] * len(literals)
    for block in reversed(range(1 << outer)):
        fixed = [ones * (block >> place & 1) for place in reversed(range(outer))]
        parts = gates.evaluate([*fixed, *input_tables(inner)], ones, literals)
        columns = [column << (1 << inner) | part for column, part in zip(columns, parts)]
    return columns
