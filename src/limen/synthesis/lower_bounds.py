"""Proofs that some layers are too narrow for a circuit, from a part of its rows."""

from collections.abc import Sequence

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.truth_tables import as_column, as_integer
from limen.network.rows import counting
from limen.support.errors import counted, listed
from limen.support.numbers import Array
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.exact_encoding import Budget, CareRows, realise
from limen.verify.sat import OutOfWork

_LISTED_INPUTS = 12  # with more, as many rows are drawn at random
_COFACTOR_INPUTS = (2, 3, 4, 5)
_COFACTORS = 128  # drawn at each size, of which the one whose outputs change most is tried


def bottleneck(circuit: Circuit, hidden: Sequence[int]) -> str | None:
    """Why a layer has too few states to tell the outputs' patterns apart, if that is so."""
    width, narrowest = len(circuit.inputs), min(hidden, default=UNBOUNDED)
    if narrowest >= min(len(circuit.outputs), _LISTED_INPUTS):
        return None
    if width <= _LISTED_INPUTS:
        X = counting(width, 0, 1 << width)
    else:
        X = np.random.default_rng(0).random((1 << _LISTED_INPUTS, width)) < 0.5
    _, on, care = _evaluated(circuit, X)
    patterns = len(np.unique(on.T[care.all(axis=0)], axis=0))
    if patterns <= 1 << narrowest:
        return None
    return (
        f"the outputs take at least {patterns:,} patterns, "
        f"and a layer of {counted(narrowest, 'unit')} has only {1 << narrowest:,}"
    )


def hard_cofactor(circuit: Circuit, shape: Sequence[int], work: int) -> str | None:
    """Why the layers are not enough even with most inputs held fixed, if such a case is found."""
    width, chance = len(circuit.inputs), np.random.default_rng(0)
    budget = Budget(work, lambda amount: None)
    copied = shape[0] if len(shape) > 1 else 0  # a hidden layer can pass so many inputs on
    for size in _COFACTOR_INPUTS:
        if not copied < size < width:
            continue
        free = np.sort(chance.random((_COFACTORS, width)).argsort(axis=1)[:, :size])
        X = np.repeat(chance.random((_COFACTORS, 1, width)) < 0.5, 1 << size, axis=1)
        corners = counting(size, 0, 1 << size)
        for rows, places in zip(X, free):
            rows[:, places] = corners
        _, on, care = _evaluated(circuit, X.reshape(-1, width))
        on, care = (each.reshape(-1, _COFACTORS, 1 << size) for each in (on, care))
        changes = np.zeros(_COFACTORS, int)
        for bit in range(size):
            across = np.arange(1 << size) ^ (1 << bit)
            changes += ((on != on[..., across]) & care & care[..., across]).sum(axis=(0, 2))
        best = changes.argmax()
        cofactor = CareRows(corners, on[:, best], care[:, best])
        try:
            if realise(cofactor, shape, Constraints(UNBOUNDED, layered=True), budget) is None:
                names = listed(circuit.inputs[place] for place in free[best])
                return f"SAT proves it even for some rows on which only {names} change"
        except OutOfWork:
            return None
    return None


def _evaluated(circuit: Circuit, X: Array) -> CareRows:
    gates, outputs, dont_cares = circuit.lowered
    patterns, ones = [as_integer(column) for column in X.T], (1 << len(X)) - 1
    values = gates.evaluate(patterns, ones, [*outputs, *dont_cares])
    on, free = np.split(np.array([as_column(each, len(X)) for each in values]), 2)
    return CareRows(X, on, ~free)
