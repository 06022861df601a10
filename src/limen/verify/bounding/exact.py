"""Ties and endless domains, settled in rational arithmetic by enumerating linear pieces.

Each unit in turn is put on one side of its kink, for as long as the inequalities so far have a
solution. This is for small networks of ReLU, threshold and linear units.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import final

import numpy as np

from limen.support.numbers import Array, exact
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph, Neuron
from limen.verify.bounding.relaxations import HINGE, IDENTITY, Jump, Relaxation

Form = Array  # of Fractions: a coefficient for each free input, and then a constant
Constraint = tuple[Form, bool]  # form >= 0, and whether strictly

_MOST_INPUTS, _MOST_WEIGHTS = 32, 50_000
_NANOSECONDS_PER_OPERATION = 3_000


def is_exactly_solvable(graph: LayerGraph, low: Array, high: Array) -> bool:
    """Whether the network is piecewise linear and small enough, in this box."""
    kinds = [layer.relaxation for layer in graph.layers]
    flat = all(kind in (IDENTITY, HINGE) or isinstance(kind, Jump) for kind in kinds)
    free = np.count_nonzero(low[graph.inputs] < high[graph.inputs])
    return flat and int(free) <= _MOST_INPUTS and graph.n_weights <= _MOST_WEIGHTS


@final
class PieceEnumeration:
    """The inputs that meet every condition, within bounds on the inputs and on the sums."""

    def __init__(
        self,
        graph: LayerGraph,
        neurons: Sequence[Neuron],
        low: Array,
        high: Array,
        allowance: Allowance,
    ) -> None:
        self._graph, self._neurons, self._allowance = graph, neurons, allowance
        self._low, self._high = low, high
        self._origins = np.concatenate([layer.origins for layer in graph.layers]).tolist()
        self._free = np.flatnonzero((low < high)[graph.inputs] & ~graph.boolean).tolist()
        self._basis = np.eye(len(self._free) + 1, dtype=int).astype(object) * Fraction(1)
        self._one = self._basis[-1]

    def points(self) -> Iterator[Array]:
        """A point of each linear piece that has one, as the nearest floats."""
        graph, values = self._graph, {}
        # A branch is the next signal, the last one's value, the constraints and a point within.
        waiting: list[tuple[int, Form, list[Constraint], Array]] = [(0, self._one, [], self._one)]
        while waiting:
            signal, last, constraints, point = waiting.pop()
            if signal:
                values[self._origins[signal - 1]] = last
            if signal == graph.n_signals:
                inner = [(form, bool(form[:-1].any())) for form, _ in constraints]
                point = point if (found := self._solution(inner)) is None else found
                yield np.array([float(values[k] @ point) for k in range(graph.inputs.stop)])
                continue
            for value, added in self._branches(signal, values):
                known = constraints + added
                inside = all(_holds(each, point) for each in added)
                if (found := point if inside else self._solution(known)) is not None:
                    waiting.append((signal + 1, value, known, found))

    def _branches(
        self, signal: int, values: dict[int, Form]
    ) -> list[tuple[Form, list[Constraint]]]:
        """The values that a signal may take, each with what it requires."""
        graph, low, high, one = self._graph, self._low[signal], self._high[signal], self._one
        if signal in self._free:
            own = self._basis[self._free.index(signal)]
            ends = [(sign, end) for sign, end in ((1, low), (-1, high)) if np.isfinite(end)]
            return [(own, [(sign * (own - exact(end) * one), False) for sign, end in ends])]
        if signal < graph.inputs.stop:
            rivals = (k for members in graph.categories if signal in members for k in members)
            taken = any(values[k][-1] for k in rivals if k < signal)
            return [(exact(end) * one, []) for end in {low, high} if not (taken and end)]
        neuron = self._neurons[self._origins[signal]]
        self._allowance.spend(_NANOSECONDS_PER_OPERATION * (len(neuron.sources) + 4) * len(one))
        *weights, bias = neuron.exact or map(exact, [*neuron.weights.tolist(), neuron.bias])
        read = zip(neuron.sources.tolist(), weights)
        total = sum((values[k] * weight for k, weight in read if k in values), one * bias)
        if signal >= graph.conditions.start:
            return [(total, [(total, bool(graph.strict[signal - graph.conditions.start]))])]
        return _pieces(neuron.relaxation, total, one, low, high)

    def _solution(self, constraints: list[Constraint]) -> Array | None:
        """A point, with 1 after it, that meets them all. Only those that bind are pivoted on."""
        binding: list[Constraint] = []
        point: Array | None = self._one
        while point is not None:
            self._allowance.spend(_NANOSECONDS_PER_OPERATION * len(constraints) * len(point))
            broken = next((each for each in constraints[::-1] if not _holds(each, point)), None)
            if broken is None:
                return point
            binding.append(broken)
            point = self._simplex(binding)
        return None

    def _simplex(self, constraints: list[Constraint]) -> Array | None:
        """The simplex method for feasibility, with Bland's rule.

        The constant's 1 becomes a variable that is at least 1. Every form may then be scaled at
        will, so `form > 0` can be asked as `form >= 1`.
        """
        width = len(self._one)
        tableau = np.array([*self._basis, *(form for form, _ in constraints)])
        floors = [*[None] * (width - 1), 1, *(int(strict) for _, strict in constraints)]
        columns = list(range(width))  # the rows that are not basic, each held at its floor or 0
        while True:
            self._allowance.spend(2 * _NANOSECONDS_PER_OPERATION * tableau.size)
            values = tableau @ np.array([floors[row] or 0 for row in columns], object)
            short = [k for k, floor in enumerate(floors) if floor is not None and values[k] < floor]
            if not short:
                return values[:width] / values[width - 1]
            row = tableau[short[0]].copy()
            able = [
                k for k in range(width) if row[k] > 0 or (row[k] and floors[columns[k]] is None)
            ]
            if not able:
                return None
            pivot = min(able, key=columns.__getitem__)
            factors = tableau[:, pivot] / row[pivot]
            tableau -= np.outer(factors, row)
            tableau[:, pivot], columns[pivot] = factors, short[0]


def _holds(constraint: Constraint, point: Array) -> bool:
    form, strict = constraint
    return bool(form @ point > 0 if strict else form @ point >= 0)


def _pieces(
    relaxation: Relaxation, total: Form, one: Form, low: float, high: float
) -> list[tuple[Form, list[Constraint]]]:
    if relaxation is IDENTITY:
        return [(total, [])]
    if isinstance(relaxation, Jump):
        least, most = relaxation.value(np.array([low, high]))
        off, on = (0 * one, [(-total, not relaxation.strict)]), (one, [(total, relaxation.strict)])
        return [piece for piece, possible in ((off, not least), (on, most)) if possible]
    if low >= 0:
        return [(total, [(total, False)])]
    off = 0 * one, [(-total, False)]
    return [off] if high <= 0 else [off, (total, [(total, True)])]
