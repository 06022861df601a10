"""Every state that a product can reach, breadth first."""

import numpy as np

from limen.circuits.sequential import Rows, System
from limen.engines.sliced import SlicedEngine
from limen.network.rows import counting
from limen.support.numbers import Array
from limen.verify import deadline

MOST_INPUTS = 16
_BLOCK_ROWS = 1 << 16
_CALL_ROWS = 100  # a call costs as much as this many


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
    while len(frontier):
        budget -= (
            _CALL_ROWS
            + len(system.gates) // 4
            + (len(frontier) << width) * (1 + system.gates.n_inputs // 64)
        )
        if budget < 0:
            return None, len(trails)
        fresh, trail, step = [], [], max(1, (_BLOCK_ROWS >> width) // (1 + len(literals) // 256))
        for start in range(0, len(frontier), step):
            deadline.check()
            results = successors(system, engine, frontier[start : start + step], len(literals))
            if results[:, 0].any():
                rows = [(start << width) + int(results[:, 0].argmax())]
                for earlier in reversed(trails):
                    rows.append(earlier[rows[-1] >> width])
                return [
                    [bool(row >> k & 1) for k in reversed(range(width))] for row in rows[::-1]
                ], 0
            keys = np.packbits(results, axis=1)
            distinct, firsts = np.unique(keys.view(f"V{keys.shape[1]}").ravel(), return_index=True)
            new = [row for key, row in zip(distinct.tolist(), firsts.tolist()) if key not in seen]
            seen.update(distinct.tolist())
            fresh.append(results[new, 1:])
            trail += [(start << width) + row for row in new]
        frontier = np.concatenate(fresh)
        trails.append(trail)
    return None, None
