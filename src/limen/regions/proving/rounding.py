"""Forward error analysis: how far each float sum of a network can be from the exact one.

A bound is a vector b, and stands for b @ (|x0|, |x1|, ..., 1). It holds in whatever order a sum is
taken, and ReLU units pass it on unchanged.
"""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from limen.network.network import Network
from limen.support.numbers import Array, survives_float
from limen.verify.halfspaces import Plane, unit_scaled

_SAFETY = 1.01  # covers products of errors, and the rounding of the bounds themselves
_OTHER_ROUNDINGS = 3  # besides the additions: of the source, of the weight, and of their product


class Slab(NamedTuple):
    """The points around a test's plane at which its float sum may have any sign."""

    key: Hashable  # tests with one key have the same float sum, or its negation
    error: tuple[float, ...]  # a bound, for the plane scaled to a largest weight of 1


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


def only_compares(net: Network, unit: int) -> bool:
    """Whether a unit's float sum always has the sign of the exact one."""
    sources = net.wiring.terms_of(unit)[0]
    if net.wiring.single[unit] or not len(sources) or sources.max() >= len(net.inputs):
        return False
    *weights, bias = net.exact_numbers(unit)
    sizes = [max(weight, -weight) for weight in weights]
    if len(sizes) == 2:
        return not bias and sizes == [1, 1]
    if len(sizes) > 2 or sizes[0] < 1:  # a product with a small weight may underflow
        return False
    is_power_of_two = sizes[0].denominator == 1 and sizes[0].numerator.bit_count() == 1
    return not bias or (is_power_of_two and survives_float(bias))


def width_of(plane: Plane, error: Sequence[float], reach: float) -> float:
    """How far a slab extends from its plane, where no coordinate is past `reach`."""
    (row,) = unit_scaled([plane], len(plane) - 1)
    if not (normal := row[:-1]).any():
        return 0
    limits = np.full(len(normal), reach)
    if np.count_nonzero(normal) == 1:  # then that coordinate is known, all along the plane
        limits[normal != 0] = _SAFETY * abs(row[-1])
    return float((limits @ error[:-1] + error[-1]) / np.linalg.norm(normal))


def relative_error(plane: Plane, share: float) -> list[float]:
    """The bound for a plane each of whose numbers may be off by this share of itself."""
    return (share * abs(unit_scaled([plane], len(plane) - 1)[0])).tolist()
