"""A graph of two-input AND and XOR gates: what threshold units become for engines and provers."""

from collections.abc import Iterable, Sequence
from typing import final

FALSE, TRUE = 0, 1


@final
class Gates:
    """Node 0 is false and nodes 1 to n are the inputs. A literal is 2 * node, plus 1 if negated.

    Equal gates are shared, and trivial ones are never made.

    >>> gates = Gates(2)
    >>> a, b = gates.inputs
    >>> gates.evaluate([0b0011, 0b0101], 0b1111, [gates.either(a, b)]) == [0b0111]
    True
    """

    def __init__(self, n_inputs: int) -> None:
        self.n_inputs = n_inputs
        self.inputs = list(range(2, 2 * n_inputs + 2, 2))
        self.first_gate = n_inputs + 1
        # (is XOR, left literal, right literal) for each node; the leading nodes hold a filler.
        self.nodes: list[tuple[bool, int, int]] = [(False, 0, 0)] * self.first_gate
        # node -> (literal, operands, positive weights, threshold), where it stands for a wide unit
        self.units: dict[int, tuple[int, Sequence[int], Sequence[int], int]] = {}
        self._known: dict[tuple[bool, int, int], int] = {}

    def __len__(self) -> int:
        return len(self.nodes)

    def both(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        if a == FALSE or a ^ b == 1:
            return FALSE
        if a in (TRUE, b):
            return b
        if a & b & 1 and a >> 1 >= self.first_gate:
            # Neither x & y nor ~x & ~y is how other forms spell x ^ y.
            is_xor, x, y = self.nodes[a >> 1]
            if not is_xor and self.nodes[b >> 1] == (False, x ^ 1, y ^ 1):
                return self.differ(x, y)
        return self._gate((False, a, b))

    def either(self, a: int, b: int) -> int:
        return self.both(a ^ 1, b ^ 1) ^ 1

    def differ(self, a: int, b: int) -> int:
        negated = (a ^ b) & 1
        a, b = min(a, b) & ~1, max(a, b) & ~1
        if a == b:
            return negated
        return (b if a == FALSE else self._gate((True, a, b))) ^ negated

    def gate(self, is_xor: bool, a: int, b: int) -> int:
        return self.differ(a, b) if is_xor else self.both(a, b)

    def _gate(self, key: tuple[bool, int, int]) -> int:
        literal = self._known.get(key)
        if literal is None:
            literal = self._known[key] = 2 * len(self.nodes)
            self.nodes.append(key)
        return literal

    def cone(self, literals: Iterable[int]) -> list[int]:
        """The nodes that these literals depend on, inputs included, in order."""
        seen = {literal >> 1 for literal in literals}
        waiting = list(seen)
        while waiting:
            node = waiting.pop()
            if node >= self.first_gate:
                _, a, b = self.nodes[node]
                for source in (a >> 1, b >> 1):
                    if source not in seen:
                        seen.add(source)
                        waiting.append(source)
        return sorted(seen)

    def simulate(self, patterns: Sequence[int], ones: int) -> list[int]:
        """Every node's values, as integers with a bit for each row; `ones` has them all set."""
        return self.extend([0, *patterns], ones)

    def extend(self, values: list[int], ones: int) -> list[int]:
        """Bring a simulation up to date with the gates added since."""
        append = values.append
        for is_xor, a, b in self.nodes[len(values) :]:
            left, right = values[a >> 1], values[b >> 1]
            if is_xor:
                append(left ^ right)
            else:
                append((left ^ ones if a & 1 else left) & (right ^ ones if b & 1 else right))
        return values

    def evaluate(self, patterns: Sequence[int], ones: int, literals: Iterable[int]) -> list[int]:
        values = self.simulate(patterns, ones)
        return [values[each >> 1] ^ ones if each & 1 else values[each >> 1] for each in literals]
