"""Asking a SAT solver about gates, within a budget of conflicts."""

import math
import signal
from collections.abc import Iterable, Sequence
from typing import Any, Self, final

import pysolvers
from pysat.solvers import Cadical195, Glucose4

from limen.circuits.xag import Gates
from limen.verify import deadline

_SLICE = 2_000  # conflicts between two looks at Ctrl-C and the clock; it doubles each time
_LONGEST_TIMED_SLICE = 8_000


class OutOfWork(Exception):
    """The budget ran out before an answer."""


def solve_within(
    solver: Any, assumptions: Sequence[int], conflicts: int
) -> tuple[bool | None, int]:
    """A python-sat solver's answer, None if the budget ran out, and the conflicts that it took."""
    before = solver.accum_stats()["conflicts"]
    answer, allowed = None, _SLICE
    while answer is None and conflicts > 0:
        deadline.check()
        solver.conf_budget(min(conflicts, allowed))
        try:
            answer = solver.solve_limited(assumptions)
        except pysolvers.error:  # how python-sat reports Ctrl-C
            _restore_interrupts()
            raise KeyboardInterrupt from None
        conflicts, allowed = conflicts - allowed, 2 * allowed
        if deadline.seconds_left() < math.inf:
            allowed = min(allowed, _LONGEST_TIMED_SLICE)
    return answer, solver.accum_stats()["conflicts"] - before


def _restore_interrupts() -> None:
    """python-sat jumps out of its handler, which it leaves in place with the signal blocked."""
    signal.signal(signal.SIGINT, signal.getsignal(signal.SIGINT))
    if hasattr(signal, "pthread_sigmask"):  # Windows has no masks
        signal.pthread_sigmask(signal.SIG_UNBLOCK, {signal.SIGINT})


@final
class Solver:
    """Gates are loaded as questions need them. With a `window`, all other nodes are free."""

    def __init__(
        self, gates: Gates, window: Iterable[int] | None = None, *, quick: bool = False
    ) -> None:
        self._gates = gates
        self._window = None if window is None else set(window)
        # Glucose starts and answers easy questions faster; CaDiCaL is far better at hard ones.
        self._solver = Glucose4() if quick else Cadical195()
        self._variables = {0: 1}
        self._solver.add_clause([-1])
        self.work = 0  # conflicts and loaded gates so far

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        self._solver.delete()

    def __len__(self) -> int:
        return len(self._variables)

    def satisfiable(self, literals: Sequence[int], conflicts: int) -> bool | None:
        """Whether all the literals can be true at once; None if the budget ran out."""
        assumptions = [self._load(literal) for literal in literals]
        answer, spent = solve_within(self._solver, assumptions, conflicts)
        self.work += spent
        return answer

    def equal(self, a: int, b: int, conflicts: int) -> bool | None:
        """Whether two literals always agree. If not, `row` has an input where they differ."""
        for literals in ([a, b ^ 1], [a ^ 1, b]):
            if (found := self.satisfiable(literals, conflicts)) is not False:
                return None if found is None else False
        return True

    def row(self) -> list[bool]:
        """The inputs of the last satisfying assignment."""
        model = self._solver.get_model()
        places = (self._variables.get(node, 1) for node in range(1, self._gates.first_gate))
        return [place <= len(model) and model[place - 1] > 0 for place in places]

    def _load(self, literal: int) -> int:
        variables, nodes, add = self._variables, self._gates.nodes, self._solver.add_clause
        waiting: list[int] = []

        def signed(literal: int) -> int:
            node = literal >> 1
            if node not in variables:
                variables[node] = len(variables) + 1
                if node >= self._gates.first_gate and (
                    self._window is None or node in self._window
                ):
                    waiting.append(node)
            return -variables[node] if literal & 1 else variables[node]

        result = signed(literal)
        while waiting:
            node = waiting.pop()
            is_xor, left, right = nodes[node]
            y, a, b = variables[node], signed(left), signed(right)
            if is_xor:
                for clause in ([-y, a, b], [-y, -a, -b], [y, -a, b], [y, a, -b]):
                    add(clause)
            else:
                add([-y, a])
                add([-y, b])
                add([y, -a, -b])
            self.work += 1
        return result
