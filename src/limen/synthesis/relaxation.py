"""Finding a layered threshold network by relaxing it: gradient descent on tanh units, then steps.

Many networks descend at once from random weights. One counts only when it is right on every row
with steps in place of its tanh units; each unit is then given its least whole weights.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.support import progress
from limen.support.numbers import Array
from limen.synthesis.constraints import Constraints
from limen.synthesis.exact_encoding import CareRows, separated

_WORK = 1 << 29  # rows times units times steps, over all the networks
_CELLS = 1 << 16  # rows times units times networks, in one step
_MOST_NETWORKS = 64
_STEPS, _STEPS_BETWEEN_TRIES = 2_000, 25
_RATE, _MOMENTUM, _MEMORY = 0.1, 0.9, 0.99  # of Adam
_STEEPEST = 4.0  # the units' gain rises to this, so that none lives on its slope


def by_descent(
    rows: CareRows, shape: Sequence[int], constraints: Constraints, effort: float
) -> ThresholdGraph | None:
    """A graph with these units in each layer, in order, if one is found."""
    cells = len(rows.X) * sum(shape)
    networks = min(max(_CELLS // cells, 1), _MOST_NETWORKS)
    left = int(effort * _WORK / max(cells * networks, _CELLS))
    chance = np.random.default_rng(0)
    with progress.task("descending", left) as advance:
        while left > 0:
            descent = _Descent(rows, shape, networks, chance)
            for step in range(1, min(left, _STEPS) + 1):
                descent.step(gain=_STEEPEST ** (step / _STEPS))
                if step % _STEPS_BETWEEN_TRIES == 0:
                    advance(_STEPS_BETWEEN_TRIES)
                    values = descent.right_values()
                    if values is not None:
                        if (graph := _with_whole_weights(values, constraints)) is not None:
                            return graph
                        break  # its weights are out of bounds, so start afresh
            left -= _STEPS
    return None


@final
class _Descent:
    """Values are -1 to 1, in arrays (networks, units, rows)."""

    def __init__(
        self, rows: CareRows, shape: Sequence[int], networks: int, chance: np.random.Generator
    ) -> None:
        self._rows = rows
        self._inputs = np.where(rows.X.T, 1, -1).astype(np.float32)[None]
        self._wanted = np.where(rows.on, 1, -1).astype(np.float32)
        # An output's true rows weigh as much in all as its false ones.
        true, false = rows.on & rows.care, ~rows.on & rows.care
        shares = [side / np.maximum(side.sum(axis=1, keepdims=True), 1) for side in (true, false)]
        self._shares = (shares[0] + shares[1]).astype(np.float32)
        self._layers = [  # the last column is the bias
            chance.normal(size=(networks, units, sources + 1)).astype(np.float32) / 2
            for sources, units in pairwise([rows.X.shape[1], *shape])
        ]
        self._means = [np.zeros_like(layer) for layer in self._layers]
        self._squares = [np.zeros_like(layer) for layer in self._layers]

    def step(self, gain: float) -> None:
        values = [self._inputs]
        for layer in self._layers:
            values.append(np.tanh(gain * _sums(layer, values[-1])))
        slope = (values[-1] - self._wanted) * self._shares
        for index in reversed(range(len(self._layers))):
            layer, read = self._layers[index], values[index]
            gradient = np.concatenate([slope @ read.mT, slope.sum(axis=2, keepdims=True)], axis=2)
            if index:
                slope = layer[..., :-1].mT @ slope * (1 - read * read)
            mean, square = self._means[index], self._squares[index]
            mean += (1 - _MOMENTUM) * (gradient - mean)
            square += (1 - _MEMORY) * (gradient * gradient - square)
            layer -= _RATE / gain * mean / (np.sqrt(square) + 1e-12)

    def right_values(self) -> list[Array] | None:
        """The inputs and each layer as bits (units, rows), of a network that is right as steps."""
        values = [self._inputs]
        for layer in self._layers:
            values.append(np.where(_sums(layer, values[-1]) >= 0, np.float32(1), np.float32(-1)))
        wrong = ((values[-1] != self._wanted) & self._rows.care).any(axis=(1, 2))
        if wrong.all():
            return None
        return [self._rows.X.T, *(layer[wrong.argmin()] > 0 for layer in values[1:])]


def _sums(layer: Array, values: Array) -> Array:
    sums: Array = layer[..., :-1] @ values + layer[..., -1:]
    return sums


def _with_whole_weights(values: list[Array], constraints: Constraints) -> ThresholdGraph | None:
    graph = ThresholdGraph(len(values[0]))
    literals = graph.inputs
    for read, layer in pairwise(values):
        signals = [literal >> 1 for literal in literals]
        units = [separated(read.T, fires, signals)[0] for fires in layer]
        if not all(unit is not None and constraints.allow(unit) for unit in units):
            return None
        literals = [graph.append(unit) for unit in units if unit is not None]
    graph.outputs = literals
    return graph
