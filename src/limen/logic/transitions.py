"""A small network's states: where each leads, and where they end up."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.sequential import System
from limen.engines.sliced import SlicedEngine
from limen.network import rows
from limen.network.network import Network
from limen.network.reports import aligned
from limen.support import limits
from limen.support.numbers import Array
from limen.verify.reachability import successors

_MOST_BITS = 20


@final
@dataclass(frozen=True, eq=False)
class Transitions:
    """A state is what delayed connections remember: a string with a digit for each of `bits`."""

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    bits: tuple[str, ...]
    start: str
    following: Array  # (states, inputs' rows): the next state's number; both count in binary
    Y: Array  # (states, inputs' rows, outputs)

    def name(self, state: int) -> str:
        return f"{state:0{len(self.bits)}b}"

    def cycles(self, X: Any = None, /, **named: Any) -> list[tuple[str, ...]]:
        """Every cycle, fixed points too, under one steady input: all 0 unless it is given."""
        given: Mapping[str, Any] = named or dict.fromkeys(self.inputs * (X is None), 0)
        (row,) = rows.as_bits(self.inputs, rows.as_table(self.inputs, X, given)[0])
        following = far = self.following[:, sum(1 << k for k, bit in enumerate(row[::-1]) if bit)]
        for _ in self.bits:
            far = far[far]
        cycles, left = [], set(far.tolist())
        for state in sorted(left):
            cycle = []
            while state in left:
                left.remove(state)
                cycle.append(self.name(state))
                state = int(following[state])
            cycles += [tuple(cycle)] * bool(cycle)
        return cycles

    def fixed_points(self, X: Any = None, /, **named: Any) -> list[str]:
        return [cycle[0] for cycle in self.cycles(X, **named) if len(cycle) == 1]

    def table(self) -> list[list[str]]:
        """A header and the rows, with the start first: a state table, as `limen.read` takes."""
        first, width = int(self.start, 2), len(self.inputs)
        given = rows.counting(width, 0, 1 << width).astype(int).astype(str).tolist()
        lines = [["state", *self.inputs, "next", *self.outputs]]
        for state in sorted(range(len(self.Y)), key=first.__ne__):
            own = zip(
                given,
                self.following[state].tolist(),
                self.Y[state].astype(int).astype(str).tolist(),
            )
            lines += [
                [f"s{self.name(state)}", *x, f"s{self.name(after)}", *y] for x, after, y in own
            ]
        return lines

    def __str__(self) -> str:
        return aligned(self.table())


def transitions(net: Network) -> Transitions:
    """The state-transition table of a Boolean network with up to 20 bits of state and input.

    >>> latch = transitions(Network.parse("q = 2*s + q[t-1] >= 1 unless r"))
    >>> latch.bits, latch.fixed_points(), latch.fixed_points(s=1, r=0)
    (('q[t-1]',), ['0', '1'], ['1'])
    """
    system = System.of(Circuit.of(net))
    count = len(system.latches)
    limits.require(count + len(net.inputs), _MOST_BITS, "bits of state and input for a table")
    literals = [
        *(each.next for each in system.latches.values()),
        *system.outputs[: len(net.outputs)],
    ]
    states = rows.counting(count, 0, 1 << count)
    results = successors(system, SlicedEngine(system.gates, literals), states, len(literals))
    results = results.reshape(len(states), -1, len(literals))
    return Transitions(
        net.inputs,
        net.outputs,
        tuple(system.names.values()),
        "".join(str(each.initial) for each in system.latches.values()) or "0",
        results[..., :count] @ (1 << np.arange(count)[::-1]),
        results[..., count:],
    )
