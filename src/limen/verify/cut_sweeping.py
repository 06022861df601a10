"""Cut sweeping: a gate's twin is found without SAT, by truth tables over a few signals."""

from collections.abc import Sequence
from typing import final

from limen.circuits.truth_tables import all_rows, input_tables
from limen.circuits.xag import Gates

_MOST_OPERANDS, _MOST_NODES, _MOST_READERS = 12, 200, 24


@final
class CutSweeper:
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
        ones, tables = all_rows(len(leaves)), self._tables_over(leaves)
        originals = (each for each in tables if each < len(self._readers))
        literal_of = {tables[each]: 2 * each for each in originals}
        if (table := self._table_of(node, tables, ones)) is None:
            return None
        if table in literal_of:
            return literal_of[table]
        return literal_of[table ^ ones] ^ 1 if table ^ ones in literal_of else None

    def _tables_over(self, leaves: Sequence[int]) -> dict[int, int]:
        """The truth tables of the leaves, and of the original nodes that read nothing else."""
        ones, tables = all_rows(len(leaves)), {0: 0}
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
                    _, a, b = self._gates.nodes[reader]
                    other = b >> 1 if a >> 1 == each else a >> 1
                    if other not in tables:
                        lacking.setdefault(other, []).append(reader)
                    elif reader not in tables and len(tables) < _MOST_NODES:
                        tables[reader] = self._evaluate(reader, tables, ones)
                        found.append(reader)
        return tables

    def _table_of(self, node: int, tables: dict[int, int], ones: int) -> int | None:
        """None if the node reads more than these tables tell."""
        waiting = [node]
        while waiting:
            if (top := waiting[-1]) in tables:
                waiting.pop()
            elif top < self._gates.first_gate or len(waiting) > _MOST_NODES:
                return None
            elif unknown := [a >> 1 for a in self._gates.nodes[top][1:] if a >> 1 not in tables]:
                waiting += unknown
            else:
                tables[top] = self._evaluate(top, tables, ones)
        return tables[node]

    def _evaluate(self, node: int, tables: dict[int, int], ones: int) -> int:
        is_xor, a, b = self._gates.nodes[node]
        left = tables[a >> 1] ^ (ones if a & 1 else 0)
        right = tables[b >> 1] ^ (ones if b & 1 else 0)
        return left ^ right if is_xor else left & right
