"""k-induction and bounded model checking: SAT over several steps of a product machine.

From its start, that finds the shortest fault. From any state at all, it shows that k right steps
lead to another. Latches that are proved always equal (latch correspondence) narrow "any state".
"""

import random
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple, final

from limen.circuits.sequential import Rows, Unrolling
from limen.circuits.xag import FALSE, TRUE, Gates
from limen.verify import deadline
from limen.verify.product_machine import ProductMachine
from limen.verify.sat import OutOfWork
from limen.verify.sat_sweeping import Sweeper
from limen.verify.stimuli import random_rows

_ROWS, _SPARE_COLUMNS = 1024, 16
_ONES = (1 << _ROWS) - 1
# How many of each cheaper step cost as much as one conflict.
_LATCHES_SPLIT, _GATES_SIMULATED, _GATES_COPIED = 5, 50, 4


class _Frames(NamedTuple):
    """Some steps of the product, as gates with no latches."""

    gates: Gates
    at: Callable[[int, int], int]  # the copy of a literal at a step
    example: Callable[[int], list[bool] | None]  # inputs that make a literal true


@final
class Induction:
    """`same` maps each latch to the literal of an earlier one, or a constant, that it equals."""

    def __init__(self, product: ProductMachine, budget: float) -> None:
        self._product, self._system, self.left = product, product.system, budget
        self.same = {node: latch.initial for node, latch in self._system.latches.items()}

    def pair_by_name(self) -> bool:
        """Guess that latches of one name are equal, and no others. False if one has no partner."""
        system, firsts = self._system, dict[object, int]()
        for node, latch in sorted(system.latches.items()):
            literal = firsts.setdefault(system.names.get(node, node), 2 * node ^ latch.initial)
            self.same[node] = latch.initial if latch.next == 2 * node else literal ^ latch.initial
        return all(a >> 1 < self._product.own_latches for a in self.same.values())

    def split(self, state: dict[int, int], ones: int) -> bool:
        """Keep only the equalities that hold in these states. Says whether any went."""
        groups: dict[tuple[int, int], int] = {(0, 0): FALSE}
        same, latches = {}, self._system.latches
        for node in sorted(latches):
            flip = latches[node].initial
            key = (self.same[node] >> 1, state[node] ^ (ones if flip else 0))
            same[node] = groups.setdefault(key, 2 * node ^ flip) ^ flip
        changed, self.same = same != self.same, same
        self.spend(len(latches) // _LATCHES_SPLIT)
        return changed

    def settle(self, most: int = sys.maxsize) -> bool:
        """Drop equalities until those that are left keep each other true (after van Eijk).

        False if that takes more than `most` rounds.
        """
        system, chance = self._system, random.Random(0)
        # A counter parts its latches one a round, so the rows are dealt anew but made only once.
        pool = random_rows(system.gates.n_inputs + _SPARE_COLUMNS, _ROWS, chance)
        patterns, ones = pool[: system.gates.n_inputs], _ONES
        for _ in range(most + 1):
            columns = [0, *patterns]
            state = {
                node: columns[a >> 1] ^ (ones if a & 1 else 0) for node, a in self.same.items()
            }
            values = system.step(patterns[: system.n_inputs], state, ones)
            self.spend(len(system.gates) // _GATES_SIMULATED)
            if self.split(system.after(values, ones), ones):
                patterns, ones = chance.sample(pool, system.gates.n_inputs), _ONES
                continue
            pairs = [(a, 2 * node) for node, a in self.same.items() if a != 2 * node]
            early = [(2 * node, 1) for node in self.same if node < self._product.own_latches]
            with self._unrolled(1, False, early) as (gates, at, example):
                rows = [example(gates.differ(at(a, 1), at(b, 1))) for a, b in pairs]
            if not (found := [row for row in rows if row is not None]):
                return True
            patterns = [sum(bit << k for k, bit in enumerate(column)) for column in zip(*found)]
            ones = (1 << len(found)) - 1
        return False

    def first_fault(self, first: int, last: int) -> Rows | None:
        """The shortest failing sequence that ends at one of these steps."""
        steps = range(first, last + 1)
        with self._unrolled(last + 1, True, self._wanted(steps)) as frames:
            for step in steps:
                if (row := frames.example(self._fault(frames, step))) is not None:
                    width = self._system.n_inputs
                    return [row[k * width : (k + 1) * width] for k in range(step + 1)]
        return None

    def is_inductive(self, steps: int) -> bool:
        """Whether, from any state with the equalities, so many right steps lead to another."""
        if self._holds_after(steps, assumed=range(0)):  # which is cheaper, and often enough
            return True
        return steps > 0 and self._holds_after(steps, assumed=range(steps))

    def _holds_after(self, steps: int, assumed: range) -> bool:
        with self._unrolled(steps + 1, False, self._wanted([*assumed, steps])) as frames:
            rights = [self._fault(frames, step) ^ 1 for step in assumed]
            first_fault = reduce(frames.gates.both, rights, self._fault(frames, steps))
            return frames.example(first_fault) is None

    def spend(self, work: int) -> None:
        deadline.check()
        self.left -= work + 1
        if self.left <= 0:
            raise OutOfWork

    def _wanted(self, steps: Sequence[int]) -> list[tuple[int, int]]:
        return [(wanted, step) for step in steps for wanted, _, _ in self._product.triples]

    def _fault(self, frames: _Frames, step: int) -> int:
        gates, fault = frames.gates, FALSE
        for wanted, actual, counts in self._product.triples:
            if (matters := frames.at(counts, step)) != FALSE:
                wrong = gates.differ(frames.at(wanted, step), frames.at(actual, step))
                fault = gates.either(fault, gates.both(wrong, matters))
        return fault

    @contextmanager
    def _unrolled(
        self, steps: int, from_start: bool, early: Sequence[tuple[int, int]]
    ) -> Iterator[_Frames]:
        """`early` is the specification's part, to which the network's units are then matched."""
        system, width = self._system, self._system.n_inputs
        shift = 2 * width * (steps - 1)  # the latches come after every step's inputs
        gates = Gates(width * steps + (0 if from_start else system.gates.n_inputs - width))

        def start(node: int) -> int:
            if from_start:
                return system.latches[node].initial
            return self.same[node] if self.same[node] in (FALSE, TRUE) else self.same[node] + shift

        unrolling = Unrolling(system, gates, lambda step, k: gates.inputs[step * width + k], start)

        def at(literal: int, step: int) -> int:
            before, result = len(unrolling), unrolling.at(literal, step)
            self.spend((len(unrolling) - before) // _GATES_COPIED)
            return result

        for literal, step in early:
            at(literal, step)
        self.spend(len(gates) // _GATES_COPIED)
        with Sweeper(gates, budget := int(self.left)) as sweeper:

            def example(literal: int) -> list[bool] | None:
                found = sweeper.example(literal, max(1, sweeper.left))
                if found is None or sweeper.left <= 0:
                    raise OutOfWork
                return found if isinstance(found, list) else None

            unrolling.merge = sweeper.merge
            yield _Frames(gates, at, example)
            self.left -= budget - sweeper.left
