"""A small network's states: where each leads, and where they end up."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.sequential import System
from limen.circuits.truth_tables import as_integer
from limen.engines.sliced import SlicedEngine
from limen.network import rows
from limen.network.network import Network
from limen.network.reports import aligned
from limen.support import limits
from limen.support.notebook import html_table
from limen.support.numbers import Array
from limen.verify.reachability import successors

_MOST_BITS = 20


@final
@dataclass(frozen=True, eq=False)
class Transitions:
    """The result of `limen.transitions`. A state is what the delayed connections remember.

    Attributes
    ----------
    inputs, outputs : tuple of str
    bits : tuple of str
        What each digit of a state's name stands for.
    start : str
        The state before tick 0.
    following : array of shape (states, rows of inputs)
        The number of the next state. States and rows both count in binary.
    Y : array of shape (states, rows of inputs, outputs)

    Examples
    --------
    >>> toggle = transitions(Network.parse("q = -q[t-1] >= 0; outputs: q"))
    >>> toggle.start, toggle.cycles()
    ('0', [('0', '1')])
    """

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    bits: tuple[str, ...]
    start: str
    following: Array
    Y: Array

    def name(self, state: int) -> str:
        """Give a state's digits.

        Parameters
        ----------
        state : int
            As `following` holds it.

        Returns
        -------
        str
        """
        return f"{state:0{len(self.bits)}b}"

    def cycles(self, X: Any = None, /, **named: Any) -> list[tuple[str, ...]]:
        """List the cycles in which the network can end up while its input is held steady.

        Parameters
        ----------
        X, **named
            One row of inputs, as for calling a network. By default all are 0.

        Returns
        -------
        list of tuples of str
            The states of each cycle in order. A fixed point is a cycle of one.
        """
        if X is None and not named:
            named = dict.fromkeys(self.inputs, 0)
        (row,) = rows.as_bits(self.inputs, rows.as_table(self.inputs, X, named)[0])
        following = self.following[:, as_integer(row[::-1])]
        far = following  # where each state is after so many steps that it must be on a cycle
        for _ in self.bits:
            far = far[far]
        cycles, left = [], set(far.tolist())
        for state in sorted(left):
            cycle = []
            while state in left:
                left.remove(state)
                cycle.append(self.name(state))
                state = int(following[state])
            if cycle:
                cycles.append(tuple(cycle))
        return cycles

    def fixed_points(self, X: Any = None, /, **named: Any) -> list[str]:
        """List the states that stay as they are while the input is held steady.

        Parameters
        ----------
        X, **named
            One row of inputs, as for calling a network. By default all are 0.

        Returns
        -------
        list of str
        """
        return [cycle[0] for cycle in self.cycles(X, **named) if len(cycle) == 1]

    def table(self) -> list[list[str]]:
        """A header and the rows, with the start first: a state table, as `limen.read` takes."""
        return [self._header(), *self._rows()]

    def __str__(self) -> str:
        return aligned(self.table())

    def _repr_html_(self) -> str:
        """Jupyter shows the first rows of the state table."""
        caption = f"a state's digits are {', '.join(self.bits) or 'none'}"
        return html_table(self._header(), self._rows(), caption)

    def _header(self) -> list[str]:
        return ["state", *self.inputs, "next", *self.outputs]

    def _rows(self) -> Iterator[list[str]]:
        first, width = int(self.start, 2), len(self.inputs)
        given = _digits(rows.counting(width, 0, 1 << width))
        for state in [first, *range(first), *range(first + 1, len(self.Y))]:
            for x, after, y in zip(given, self.following[state].tolist(), _digits(self.Y[state])):
                yield [f"s{self.name(state)}", *x, f"s{self.name(after)}", *y]


def _digits(bits: Array) -> list[list[str]]:
    digits: list[list[str]] = np.where(bits, "1", "0").tolist()
    return digits


def transitions(net: Network) -> Transitions:
    """List a small network's states, and where each leads under each input.

    Parameters
    ----------
    net : Network
        A Boolean network, with up to 20 bits of state and input together.

    Returns
    -------
    Transitions

    Raises
    ------
    NetworkError
        If the network is not made of threshold units over Boolean inputs.
    LimitError
        If it has more bits than that.

    Examples
    --------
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
