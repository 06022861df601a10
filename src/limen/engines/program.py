"""From gates to the steps that the kernels interpret, over as few registers as possible."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.circuits.xag import FALSE, Gates
from limen.support.numbers import Array


class Program(NamedTuple):
    """Register 0 is false and registers 1 to n start as the inputs.

    An operand is 2 * register, plus 1 if negated. A step (2 * target + kind, a, b, c) computes
    (a & b) | c if its kind is 0, and a ^ b ^ c if it is 1.
    """

    steps: Array  # (steps, 4) int32
    results: Array  # (outputs,) int32 operands
    n_inputs: int
    n_registers: int


def assemble(gates: Gates, results: Sequence[int]) -> Program:
    steps = _fuse(gates, results)
    last_use = {operand >> 1: index for index, step in enumerate(steps) for operand in step[2]}
    last_use |= {literal >> 1: len(steps) for literal in (FALSE, *results)}
    operand_of = {node: 2 * node for node in range(gates.first_gate)}
    free: list[int] = []
    n_registers, code = gates.first_gate, []
    for index, (literal, kind, literals) in enumerate(steps):
        operands = [operand_of[each >> 1] ^ (each & 1) for each in literals]
        free += [
            operand_of[n] >> 1 for n in {each >> 1 for each in literals} if last_use[n] == index
        ]
        if not free:
            free.append(n_registers)
            n_registers += 1
        target = free.pop()  # the most recently used is the likeliest to be in the cache
        operand_of[literal >> 1] = 2 * target + (literal & 1)
        code.append([2 * target + kind, *operands])
    outputs = [operand_of[each >> 1] ^ (each & 1) for each in results]
    return Program(
        np.array(code, np.int32).reshape(-1, 4),
        np.array(outputs, np.int32),
        gates.n_inputs,
        n_registers,
    )


def _fuse(gates: Gates, results: Sequence[int]) -> list[tuple[int, int, tuple[int, int, int]]]:
    """(literal computed, kind, operands) for each step. A gate with one reader joins its step."""
    nodes = gates.nodes
    live = [node for node in gates.cone(results) if node >= gates.first_gate]
    readers = Counter(literal >> 1 for node in live for literal in nodes[node][1:])
    readers.update(literal >> 1 for literal in results)
    steps, absorbed = [], set()
    for node in reversed(live):
        if node in absorbed:
            continue
        is_xor, a, b = nodes[node]
        step = (2 * node, int(is_xor), (a, b, FALSE))
        for inner, other in ((b, a), (a, b)):
            inner_xor, x, y = nodes[inner >> 1]
            alone = inner >> 1 >= gates.first_gate and readers[inner >> 1] == 1
            if alone and inner_xor == is_xor and (is_xor or inner & 1):
                # ~(x & y) & other is the negation of (x & y) | ~other
                step = (
                    (2 * node, 1, (x, y, other)) if is_xor else (2 * node + 1, 0, (x, y, other ^ 1))
                )
                absorbed.add(inner >> 1)
                break
        steps.append(step)
    return steps[::-1]
