"""Explicit-state reachability: every state that a product machine can reach, breadth first."""

import numpy as np

from limen.circuits.sequential import Rows, System
from limen.engines.sliced import SlicedEngine
from limen.network.rows import counting
from limen.support.numbers import Array
from limen.verify import deadline

MOST_INPUTS = 16
_BLOCK_ROWS = 1 << 16
_CALL_ROWS = 100  # a call costs as much as this many
_GATES_A_ROW, _BITS_A_ROW, _RESULTS_A_ROW = 4, 64, 256  # which each cost as much as a row more


def successors(system: System, engine: SlicedEngine, states: Array, n_results: int) -> Array:
    """The engine's results for each state with each input, the inputs changing fastest."""
    inputs = counting(system.n_inputs, 0, 1 << system.n_inputs)
    table = np.zeros((len(states), len(inputs), system.gates.n_inputs), bool)
    table[:, :, : system.n_inputs] = inputs
    table[:, :, [node - 1 for node in system.latches]] = states[:, None]
    results = np.empty((len(states) * len(inputs), n_results), bool)
    engine.run(table.reshape(len(results), system.gates.n_inputs), results)
    return results


def explore(system: System, fault: int, budget: float) -> tuple[Rows | None, int | None]:
    """The shortest failing sequence, if one is found; else the steps covered, or None for all.

    `budget` counts pairs of a state and an input.
    """
    literals = [fault, *(latch.next for latch in system.latches.values())]
    engine, width = SlicedEngine(system.gates, literals), system.n_inputs
    frontier = np.array([[latch.initial for latch in system.latches.values()]], bool)
    seen = {np.packbits([[False, *frontier[0]]]).tobytes()}
    # For each step's states, the rows of the step before that led there.
    trails: list[list[int]] = []
    step = max(1, (_BLOCK_ROWS >> width) // (1 + len(literals) // _RESULTS_A_ROW))
    while len(frontier):
        cost_of_a_row = 1 + system.gates.n_inputs // _BITS_A_ROW
        budget -= _CALL_ROWS + len(system.gates) // _GATES_A_ROW
        budget -= (len(frontier) << width) * cost_of_a_row
        if budget < 0:
            return None, len(trails)
        fresh, trail = [], []
        for start in range(0, len(frontier), step):
            deadline.check()
            results = successors(system, engine, frontier[start : start + step], len(literals))
            if results[:, 0].any():
                last = (start << width) + int(results[:, 0].argmax())
                return _traced_back(trails, last, width), 0
            keys = np.packbits(results, axis=1)
            distinct, firsts = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)
            new = [row for key, row in zip(distinct.tolist(), firsts.tolist()) if key not in seen]
            seen.update(distinct.tolist())
            fresh.append(results[new, 1:])
            trail += [(start << width) + row for row in new]
        frontier = np.concatenate(fresh)
        trails.append(trail)
    return None, None


def _traced_back(trails: list[list[int]], last: int, width: int) -> Rows:
    """A row's number has the state's place in its frontier above the `width` bits of the input."""
    rows = [last]
    for trail in reversed(trails):
        rows.append(trail[rows[-1] >> width])
    return [[bool((row >> bit) & 1) for bit in reversed(range(width))] for row in reversed(rows)]
