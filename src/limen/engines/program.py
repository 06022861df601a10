"""From gates to a program of three-input steps, over as few registers as possible."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.circuits.xag import FALSE, Gates
from limen.support.numbers import Array

AND_OR, XOR = 0, 1  # the kinds of step: (a & b) | c, and a ^ b ^ c


class RegisterProgram(NamedTuple):
    """Register 0 is false, registers 1 to n start as the inputs, and the outputs end in a row.

    A step is (2 * target + kind, a, b, c). An operand is 2 * register, plus 1 if it is negated.
    """

    steps: Array  # (steps, 4) int64
    n_inputs: int
    first_output: int
    n_outputs: int

    @property
    def n_registers(self) -> int:
        return self.first_output + self.n_outputs


class _Step(NamedTuple):
    literal: int  # that it computes
    kind: int
    operands: tuple[int, int, int]  # literals


def assemble(gates: Gates, results: Sequence[int]) -> RegisterProgram:
    """Linear-scan register allocation: a register is free again after its last reader."""
    steps = _fuse(gates, results)
    last_use = {each >> 1: index for index, step in enumerate(steps) for each in step.operands}
    last_use |= {literal >> 1: len(steps) for literal in (FALSE, *results)}
    operand_of = {node: 2 * node for node in range(gates.first_gate)}

    def operand(literal: int) -> int:
        return operand_of[literal >> 1] ^ (literal & 1)

    free: list[int] = []
    n_registers, code = gates.first_gate, []
    for index, (literal, kind, literals) in enumerate(steps):
        operands = [operand(each) for each in literals]
        for node in {each >> 1 for each in literals}:
            if last_use[node] == index:
                free.append(operand_of[node] >> 1)
        if not free:
            free.append(n_registers)
            n_registers += 1
        target = free.pop()  # the most recently used is the likeliest to be in the cache
        operand_of[literal >> 1] = 2 * target + (literal & 1)
        code.append([2 * target + kind, *operands])
    for target, literal in enumerate(results, n_registers):
        code.append([2 * target + XOR, operand(literal), FALSE, FALSE])
    table = np.array(code, np.int64).reshape(-1, 4)
    return RegisterProgram(table, gates.n_inputs, n_registers, len(results))


def _fuse(gates: Gates, results: Sequence[int]) -> list[_Step]:
    """A step for each gate, but a gate with one reader joins that reader's step if it can."""
    nodes = gates.nodes
    live = [node for node in gates.cone(results) if node >= gates.first_gate]
    readers = Counter(literal >> 1 for node in live for literal in nodes[node][1:])
    readers.update(literal >> 1 for literal in results)
    steps, absorbed = [], set()
    for node in reversed(live):
        if node in absorbed:
            continue
        is_xor, a, b = nodes[node]
        step = _Step(2 * node, XOR if is_xor else AND_OR, (a, b, FALSE))
        for inner, other in ((b, a), (a, b)):
            inner_is_xor, x, y = nodes[inner >> 1]
            if inner >> 1 < gates.first_gate or readers[inner >> 1] > 1 or inner_is_xor != is_xor:
                continue
            if is_xor:
                step = _Step(2 * node, XOR, (x, y, other))
            elif inner & 1:  # ~(x & y) & other is the negation of (x & y) | ~other
                step = _Step(2 * node + 1, AND_OR, (x, y, other ^ 1))
            else:
                continue
            absorbed.add(inner >> 1)
            break
        steps.append(step)
    return steps[::-1]
