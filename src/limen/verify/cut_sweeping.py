"""Finding a gate's twin without SAT, among the gates that read the same few signals."""

from collections.abc import Sequence
from typing import final

from limen.circuits.truth_tables import all_rows, input_tables
from limen.circuits.xag import Gates

_MOST_OPERANDS, _MOST_NODES, _MOST_READERS = 12, 200, 24


@final
class Lookalikes:
    def __init__(self, gates: Gates) -> None:
        self._gates = gates
        self._readers: list[list[int]] = [[] for _ in range(len(gates))]
        for node in range(gates.first_gate, len(gates)):
            for literal in gates.nodes[node][1:]:
                self._readers[literal >> 1].append(node)
        self._pairs: dict[tuple[int, int], list[int]] = {}  # the readers of two busy nodes
        for node in range(gates.first_gate, len(gates)):
            a, b = (literal >> 1 for literal in gates.nodes[node][1:])
            if min(len(self._readers[a]), len(self._readers[b])) > _MOST_READERS:
                self._pairs[b, a] = self._pairs.setdefault((a, b), [])
                self._pairs[a, b].append(node)

    def twin(self, node: int, operands: Sequence[int]) -> int | None:
        """An original literal that equals a newer node for all values of these operands."""
        leaves = sorted({literal >> 1 for literal in operands} - {0})
        if len(leaves) > _MOST_OPERANDS:
            return None
        nodes, ones, tables = self._gates.nodes, all_rows(len(leaves)), {0: 0}

        def table(node: int) -> int:
            is_xor, a, b = nodes[node]
            left, right = tables[a >> 1] ^ ones * (a & 1), tables[b >> 1] ^ ones * (b & 1)
            return left ^ right if is_xor else left & right

        busy: list[int] = []  # nodes with too many readers to go through
        lacking: dict[int, list[int]] = {}  # for a node, the readers that wait only for it
        for leaf, column in zip(leaves, input_tables(len(leaves))):
            found = [] if leaf in tables else [leaf]  # it may follow from earlier ones
            tables.setdefault(leaf, column)
            for each in found:
                readers = self._readers[each] if each < len(self._readers) else []
                if len(readers) > _MOST_READERS:
                    readers = [n for other in busy for n in self._pairs.get((each, other), ())]
                    readers += lacking.get(each, ())
                    busy.append(each)
                for reader in readers:
                    _, a, b = nodes[reader]
                    if (other := a >> 1 ^ b >> 1 ^ each) not in tables:
                        lacking.setdefault(other, []).append(reader)
                    elif reader not in tables and len(tables) < _MOST_NODES:
                        tables[reader] = table(reader)
                        found.append(reader)
        older = {value: 2 * each for each, value in tables.items() if each < len(self._readers)}
        waiting = [node]
        while waiting:
            if (top := waiting[-1]) in tables:
                waiting.pop()
            elif top < self._gates.first_gate or len(waiting) > _MOST_NODES:
                return None  # it reads more than its operands
            elif unknown := [a >> 1 for a in nodes[top][1:] if a >> 1 not in tables]:
                waiting += unknown
            else:
                tables[top] = table(top)
        if tables[node] in older:
            return older[tables[node]]
        return older[tables[node] ^ ones] ^ 1 if tables[node] ^ ones in older else None
