"""Piecewise-linear functions of sums, made of the ReLU and threshold units that limen has."""

import numpy as np

from limen.importers.assembly import Assembly
from limen.importers.sums import Sums
from limen.support.numbers import Array

_NO_BOUND = 1e30  # converters write the largest float32 for a side that is open


def leaky_relu(assembly: Assembly, x: Sums, slope: Array | float) -> Sums:
    """slope * x + (1 - slope) * relu(x), so that a prover has one hinge to split."""
    x = assembly.shortened(x)
    return assembly.added(x.scaled(slope), assembly.units(x, "relu").scaled(1 - slope))


def maximum(assembly: Assembly, a: Sums, b: Sums) -> Sums:
    """b + relu(a - b)"""
    b = assembly.shortened(b)
    return assembly.added(b, assembly.units(assembly.subtracted(a, b), "relu"))


def minimum(assembly: Assembly, a: Sums, b: Sums) -> Sums:
    return maximum(assembly, a.scaled(-1), b.scaled(-1)).scaled(-1)


def largest(assembly: Assembly, x: Sums) -> Sums:
    """Over the last axis, by a knock-out tournament."""
    while (width := x.shape[-1]) > 1:
        places, half = x.places(), width // 2
        left, right, bye = (assembly.taken(x, p) for p in np.split(places, [half, 2 * half], -1))
        x = assembly.joined([maximum(assembly, left, right), bye], -1)
    return x.reshaped(*x.shape[:-1])


def clip(assembly: Assembly, x: Sums, low: float, high: float) -> Sums:
    """low + relu(x - low) - relu(x - high)"""
    x, low = assembly.shortened(x), min(low, high)
    kept = x if low < -_NO_BOUND else assembly.units(x.scaled(1, -low), "relu").scaled(1, low)
    if high > _NO_BOUND:
        return kept
    return assembly.subtracted(kept, assembly.units(x.scaled(1, -high), "relu"))


def sign(assembly: Assembly, x: Sums) -> Sums:
    """(x > 0) - (x < 0)"""
    return assembly.subtracted(assembly.units(x, "strict"), assembly.units(x.scaled(-1), "strict"))


def gated(assembly: Assembly, fires: Sums, tested: Sums | None, x: Sums) -> Sums:
    """x where a step fires, and else 0. `tested` has the sums that the steps compare with 0.

    Units can only do that where x = gain * tested + rest, for two constants.
    """
    if not x.weights.any():
        return fires.scaled(x.bias.reshape(x.shape))
    if tested is not None:
        # Two sums are in proportion if they are so at a few random values of their signals.
        signals = 1 + max(x.sources.max(), tested.sources.max(initial=0))
        probes = np.random.default_rng(0).normal(size=(4, signals))
        ours, theirs = (_without_bias(each, probes) for each in (x, tested))
        gain = np.nan_to_num((ours * theirs).sum(axis=0) / np.square(theirs).sum(axis=0))
        if (abs(ours - gain * theirs).max(axis=0) <= 1e-12 * abs(ours).max(axis=0)).all():
            rest = (x.bias - gain * tested.bias).reshape(x.shape)
            hinge = assembly.units(tested, "relu").scaled(gain.reshape(x.shape))
            return assembly.added(hinge, fires.scaled(rest))
    raise ValueError(
        "no unit multiplies two signals, so its choices must be constants, "
        "or follow the value that its condition tests"
    )


def _without_bias(x: Sums, probes: Array) -> Array:
    return np.array([np.bincount(x.entries, x.weights * row[x.sources], x.size) for row in probes])
