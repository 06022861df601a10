"""Forward error analysis: how far each float sum of a network can be from the exact one.

A bound is a vector b, and stands for b @ (|x0|, |x1|, ..., 1). It holds in whatever order a sum is
taken, and ReLU units pass it on unchanged. Boolean signals are taken to be right.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from limen.network.network import Network
from limen.support.numbers import Array

_SAFETY = 1.01  # covers products of errors, and the rounding of the bounds themselves
_OTHER_ROUNDINGS = 3  # besides the additions: of the source, of the weight, and of their product


def error_bounds(net: Network, units: Iterable[int], axes: Sequence[int]) -> dict[int, Array]:
    """The bound for each of these units' sums, by signal. `axes` has each input's place."""
    first = len(net.inputs)
    sizes, errors = np.zeros((2, len(net.signals), first + 1))
    sizes[np.arange(first), axes] = 1
    sizes[net.boolean, -1] = 1
    bounds = {}
    for unit in units:
        sources, _, weights = net.wiring.terms_of(unit)
        info = np.finfo(np.float32 if net.wiring.single[unit] else np.float64)
        count, weights = len(sources) + _OTHER_ROUNDINGS, abs(weights)
        with np.errstate(all="ignore"):
            size, inherited = weights @ sizes[sources], weights @ errors[sources]
            size[-1] += abs(net.bias[unit])
            error = _SAFETY * (inherited + count * float(info.eps) / 2 * (size + inherited))
            underflow = count * float(info.smallest_subnormal)
            error += underflow * (sizes[sources].sum(axis=0) > 0)
            error[-1] += underflow * (1 + weights.sum())
        if _sums_whole_numbers(net, unit, errors[sources], size, 2**info.nmant):
            error[:] = 0
        bounds[first + unit] = error
        if not net.boolean[first + unit]:
            sizes[first + unit], errors[first + unit] = size, error
    return bounds


def _sums_whole_numbers(net: Network, unit: int, errors: Array, size: Array, most: int) -> bool:
    """Whether its terms are small whole numbers, which floats add exactly."""
    if errors.any() or size[:-1].any() or size[-1] > most:
        return False
    return all(number.denominator == 1 for number in net.exact_numbers(unit))
