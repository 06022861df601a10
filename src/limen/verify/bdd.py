"""Binary decision diagrams of gates. They settle what SAT finds hard, such as wide parities."""

from collections.abc import Container, Sequence
from fractions import Fraction
from typing import Any, final

from limen.circuits.xag import Gates

_LOW, _HIGH = 1, 2  # the places of a node's two edges
_TERMS_A_STEP = 8
_MOST_VARIABLES = 400  # each is two levels of Python's stack


class TooLarge(Exception):
    """The diagram outgrew its budget."""


@final
class Diagrams:
    """Reduced ordered diagrams. An edge is 2 * node, plus 1 if negated; edge 0 is false."""

    def __init__(self, budget: int) -> None:
        # Variables are numbered -1, -2, ... as they are met, and the least is tested first.
        self._nodes = [(_MOST_VARIABLES, 0, 0)]  # (variable, low, high), with low never negated
        self._unique: dict[tuple[int, int, int], int] = {}
        self._done: dict[tuple[bool, int, int], int] = {}
        self._variables: list[int] = []
        self._budget = budget
        self.work = 0

    def of(
        self,
        gates: Gates,
        literals: Sequence[int],
        window: Container[int] | None = None,
        order: Sequence[int] = (),
    ) -> list[int]:
        """The literals' edges. Nodes outside the window are variables.

        Those in `order` come lowest, the last at the bottom. The rest go on top as they are
        met, which keeps chains linear.
        """
        edges = {0: 0} | {node: self._variable(node) for node in reversed(order)}
        waiting = [literal >> 1 for literal in reversed(literals)]
        while waiting:
            node = waiting[-1]
            is_xor, a, b = gates.nodes[node]
            if node in edges:
                waiting.pop()
            elif node < gates.first_gate or (window is not None and node not in window):
                edges[node] = self._variable(node)
            elif node in gates.units:
                literal, operands, weights, threshold = gates.units[node]
                if unready := [each >> 1 for each in operands if each >> 1 not in edges]:
                    waiting += unready
                else:
                    terms = [
                        (edges[each >> 1] ^ (each & 1), w) for each, w in zip(operands, weights)
                    ]
                    edges[node] = self._threshold(terms, threshold, {}) ^ (literal & 1)
            elif a >> 1 in edges and b >> 1 in edges:
                edges[node] = self._apply(is_xor, edges[a >> 1] ^ (a & 1), edges[b >> 1] ^ (b & 1))
            else:
                waiting += (a >> 1, b >> 1)
        return [edges[literal >> 1] ^ (literal & 1) for literal in literals]

    def shares(self, edges: Sequence[int]) -> list[Fraction]:
        """For each edge, the share of all assignments for which it is true."""
        shares = [Fraction(0)]

        def of(edge: int) -> Fraction:
            return 1 - shares[edge >> 1] if edge & 1 else shares[edge >> 1]

        for _, low, high in self._nodes[1:]:
            shares.append((of(low) + of(high)) / 2)
        return [of(edge) for edge in edges]

    def choices(self, edges: Sequence[int]) -> dict[int, tuple[int, int, int]]:
        """For each node under these edges, bottom first: (the gates' node tested, low, high)."""
        reached = {edge >> 1 for edge in edges}
        for node in reversed(range(len(self._nodes))):
            if node in reached:
                reached.update(edge >> 1 for edge in self._nodes[node][1:])
        nodes = ((node, self._nodes[node]) for node in sorted(reached - {0}))
        return {node: (self._variables[-top - 1], low, high) for node, (top, low, high) in nodes}

    def _variable(self, node: int) -> int:
        self._variables.append(node)
        if len(self._variables) >= _MOST_VARIABLES:
            raise TooLarge
        return self._node(-len(self._variables), 0, 1)

    def _node(self, variable: int, low: int, high: int) -> int:
        if low == high:
            return low
        key = (variable, low & ~1, high ^ (low & 1))
        edge = self._unique.get(key)
        if edge is None:
            edge = self._unique[key] = 2 * len(self._nodes)
            self._nodes.append(key)
        return edge ^ (low & 1)

    def _threshold(self, terms: list[tuple[int, int]], need: int, done: dict[Any, int]) -> int:
        """A whole unit at once, from (edge, weight) pairs. Its gates' diagrams are far larger."""
        need -= sum(weight for edge, weight in terms if edge == 1)
        terms = [term for term in terms if term[0] > 1]
        if not 0 < need <= sum(weight for _, weight in terms):
            return int(need <= 0)
        key = (need, *terms)
        if key not in done:
            self._spend(1 + len(terms) // _TERMS_A_STEP)
            top = min(self._nodes[edge >> 1][0] for edge, _ in terms)
            low, high = (
                self._threshold([(self._branch(e, top, side), w) for e, w in terms], need, done)
                for side in (_LOW, _HIGH)
            )
            done[key] = self._node(top, low, high)
        return done[key]

    def _branch(self, edge: int, variable: int, side: int) -> int:
        node = self._nodes[edge >> 1]
        return node[side] ^ (edge & 1) if node[0] == variable else edge

    def _spend(self, steps: int) -> None:
        self.work += steps
        if self.work > self._budget:
            raise TooLarge

    def _apply(self, is_xor: bool, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a <= 1 or a >> 1 == b >> 1:  # a constant, or one node twice
            if is_xor:
                return a ^ b
            return 0 if a == 0 or a ^ b == 1 else b
        key = (is_xor, a, b)
        result = self._done.get(key)
        if result is None:
            self._spend(1)
            top = min(self._nodes[a >> 1][0], self._nodes[b >> 1][0])
            low = self._apply(is_xor, self._branch(a, top, _LOW), self._branch(b, top, _LOW))
            high = self._apply(is_xor, self._branch(a, top, _HIGH), self._branch(b, top, _HIGH))
            result = self._done[key] = self._node(top, low, high)
        return result
