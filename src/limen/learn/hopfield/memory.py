"""Hopfield's memory: three rules that store patterns in weights, and the network that recalls."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.learn.errors import DataError
from limen.network.builder import Builder, fresh_names
from limen.network.network import Network
from limen.support import limits
from limen.support.numbers import Array

_LARGEST_FIELD = 1 << 23  # weights are whole numbers, whose sums float32 then holds exactly
_NEGLIGIBLE = 1e-10  # of the largest singular value


def hebb(patterns: Array) -> Array:
    """The weights that store rows of +-1: each is how often its two units agree."""
    return patterns.T @ patterns


def pseudo_inverse(patterns: Array) -> Array:
    """The projection onto the patterns' span, in which even correlated ones are at rest."""
    _, strengths, axes = np.linalg.svd(patterns.astype(float), full_matrices=False)
    span = axes[strengths > _NEGLIGIBLE * strengths[0]] * np.sqrt(patterns.shape[1])
    return hebb(span.astype(patterns.dtype))


def storkey(patterns: Array) -> Array:
    """Hebb's rule, less what the patterns so far already make of each new one."""
    weights = np.zeros((patterns.shape[1],) * 2)
    for s in patterns:
        local = (weights @ s)[:, None] - weights * s  # unit i's field, without unit j
        weights += np.outer(s, s) - (s[:, None] * local.T + local * s) / len(s)
        np.fill_diagonal(weights, 0)
    return (weights + weights.T) / 2


RULES = {"pseudo-inverse": pseudo_inverse, "hebb": hebb, "storkey": storkey}


@final
@dataclass(frozen=True, eq=False)
class Memory:
    """Stored patterns. The weights are whole numbers, so every engine settles alike."""

    weights: Array  # (units, units) float32, symmetric, with a diagonal of 0
    unit: float  # what a weight of 1 stands for
    off: Any  # the patterns' two values
    on: Any
    stable: float  # the share of the patterns that are at rest

    @classmethod
    def of(cls, patterns: Array, rule: str = "pseudo-inverse") -> Memory:
        """From rows that are made of two values."""
        limits.require(patterns.shape[1] ** 2, limits.CELLS, "weights")
        off, on = _two_values(patterns)
        signs = np.where(patterns == on, np.float32(1), np.float32(-1))
        weights = RULES[rule](signs)
        np.fill_diagonal(weights, 0)
        largest_field = 1 + max(abs(row).sum() for row in weights)
        scale = 2.0 ** int(np.log2(_LARGEST_FIELD / largest_field))
        weights *= scale
        weights = weights.round(out=weights).astype(np.float32, copy=False)
        divisor = math.gcd(*(np.gcd.reduce(row.astype(int)) for row in weights)) or 1
        weights /= divisor
        is_stable = ((signs @ weights >= 0) == (signs > 0)).all(axis=1)
        return cls(weights, divisor / (scale * len(weights)), off, on, float(is_stable.mean()))

    def network(self, names: Sequence[str], synchronous: bool = False) -> Network:
        """A tick is one sweep. Give a cue with `load` on for a tick, and then silence."""
        builder, load = Builder(), "load"
        while load in names:
            load += "_"
        for name in (*names, load):
            builder.input(name)
        # Over values of 0 and 1, a field of +-1 states is twice their sum less all the weights.
        # So the threshold is half of all the weights.
        units = []
        for cue, name, row in zip(names, fresh_names({*names, load}), self.weights):
            force = int(abs(row).sum()) + 1  # more than any field
            terms = {cue: 2 * force, load: -force}
            units.append(builder.threshold(terms, math.ceil(row.sum() / 2), name=name))
            builder.output(name, cue)
        if synchronous:
            builder.connect(units, units, self.weights, delay=1)
        else:  # the units before each one have had their turn
            builder.connect(units, units, np.tril(self.weights))
            builder.connect(units, units, np.triu(self.weights), delay=1)
        return builder.build()


def _two_values(patterns: Array) -> tuple[Any, Any]:
    """What stands for off, and for on."""
    low, high = float(patterns.min()), float(patterns.max())
    if low == high:
        low, high = (0, high) if high > 0 else (low, 1)
    if not ((patterns == low) | (patterns == high)).all():
        raise DataError("patterns are made of two values, such as 0 and 1, or -1 and 1")
    return (int(low), int(high)) if low % 1 == high % 1 == 0 else (low, high)
