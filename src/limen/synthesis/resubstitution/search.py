"""A local search for smaller or shallower networks, on one piece of a graph at a time."""

import random
from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGate
from limen.circuits.truth_tables import as_column, input_tables
from limen.support.jit import compiled
from limen.synthesis.constraints import Constraints
from limen.synthesis.resubstitution import resubstitute, state
from limen.verify.stimuli import random_rows

HEAVIEST = 4096  # so that no sum overflows 32 bits
NO_DEADLINE = 1 << 28
_LISTED_INPUTS, _SAMPLE_ROWS = 12, 4096
WIDEST_GUARDED = 16  # don't-cares of outputs are used only where every row can be listed


class Aim(IntEnum):
    SHRINKING = resubstitute.SHRINKING
    LOWERING = resubstitute.LOWERING
    POLISHING = resubstitute.POLISHING


class Mode(NamedTuple):
    seed: int
    interpreted: bool
    careful: bool  # no new units, and no use of rows on which a unit goes unnoticed


def capacity(width: int) -> int:
    """How many signals a search can hold if it lists every row of this many inputs."""
    slots = min(state.SLOTS, state.VALUES // (max(1 << width, 4096) + 64))
    return slots - state.SPARE - state.SCRATCH


def compile_search() -> None:
    """Get the compiled search ready now, by running it on an empty network."""
    compiled(resubstitute.search)(state.new_state(False, 0), resubstitute.SHRINKING, 0)


@final
class Search:
    """`units` in order, over `inputs` (signal -> level), keeping `roots` (signal -> deadline).

    `cares` gives, for some roots, the truth table of the rows on which they matter.
    """

    def __init__(
        self,
        inputs: Mapping[int, int],
        units: Mapping[int, ThresholdGate],
        roots: Mapping[int, int],
        cares: Mapping[int, int],
        constraints: Constraints,
        layers: Mapping[int, int] | None,
        mode: Mode,
    ) -> None:
        seed, interpreted, careful = mode
        width, guards = len(inputs), list(dict.fromkeys(cares.values()))
        self._signals: list[int | None] = [
            *inputs,
            *[None] * len(guards),
            *units,
            *[None] * state.SPARE,
        ]
        size = len(self._signals)
        s = self._state = state.new_state(interpreted, size + state.SCRATCH)
        self._search = resubstitute.search if interpreted else compiled(resubstitute.search)
        s.n_inputs, s.size, s.seed = width + len(guards), size, 1 + seed * 7919 % 2147483646
        s.complete = bool(guards) or width <= (6 if interpreted else _LISTED_INPUTS)
        s.rows = 1 << width if s.complete else 64 if interpreted else _SAMPLE_ROWS
        s.stride, s.cursor = s.rows + 64, s.rows // 4
        s.max_weight = min(constraints.max_weight, HEAVIEST)
        s.max_fan_in = min(constraints.max_fan_in, state.FAN_IN)
        s.weight_error = constraints.weight_error
        s.layered, s.careful = layers is not None, careful
        chance, rows = random.Random(seed), int(s.rows)
        tables = input_tables(width) if s.complete else random_rows(width, rows, chance)
        shuffled = np.random.default_rng(seed).permutation(
            rows
        )  # so that each chunk is a fair sample
        values = np.asarray(s.values)
        for slot, table in enumerate([*tables, *guards]):
            values[slot * s.stride :][:rows] = as_column(table, rows)[shuffled]
        slots = {signal: slot for slot, signal in enumerate(self._signals) if signal is not None}
        np.asarray(s.root)[:size] = state.NO_ROOT
        for signal, level in inputs.items():
            s.level[slots[signal]] = level
        for signal, deadline in roots.items():
            guard = width + guards.index(cares[signal]) if signal in cares else state.UNGUARDED
            s.root[slots[signal]], s.deadline[slots[signal]] = guard, deadline
        for signal, slot in slots.items() if layers else ():
            s.layer[slot] = (layers or {})[signal]
        fan_in, thresholds, all_sources, all_weights = s.fan_in, s.threshold, s.sources, s.weights
        for signal, unit in units.items():
            slot, terms = (
                slots[signal],
                sorted(unit.weights.items(), key=lambda term: -abs(term[1])),
            )
            fan_in[slot], thresholds[slot] = len(terms), unit.threshold
            sources, weights = all_sources[slot], all_weights[slot]
            for place, (source, weight) in enumerate(terms):
                sources[place], weights[place] = slots[source], weight
        self._search(s, resubstitute.SHRINKING, 0)

    @staticmethod
    def takes(unit: ThresholdGate) -> bool:
        return Constraints(HEAVIEST, state.FAN_IN).allow(unit)

    @property
    def work(self) -> int:
        return int(self._state.work)

    def run(self, aim: Aim, work: int) -> bool:
        """Do about this much work. True if more would be in vain."""
        return bool(self._search(self._state, aim.value, self.work + work))

    def units(self, spare: Sequence[int]) -> dict[int, ThresholdGate]:
        """The units as they now stand, in order. `spare` has signals for the spare slots."""
        s, unused = self._state, iter(spare)
        signals = self._signals[: -state.SPARE] + [next(unused) for _ in range(state.SPARE)]
        fan_in, thresholds, sources, weights = s.fan_in, s.threshold, s.sources, s.weights
        result = {}
        for slot in s.order[: s.n_order].tolist():
            read = [signals[source] for source in sources[slot][: fan_in[slot]].tolist()]
            result[signals[slot]] = ThresholdGate(
                dict(zip(read, weights[slot].tolist())), int(thresholds[slot])
            )
        return result
