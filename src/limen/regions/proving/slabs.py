"""Where rounding can decide a threshold unit: nowhere, or within a slab around its plane."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from limen.network.network import Network
from limen.support.numbers import survives_float
from limen.verify.halfspaces import Plane, unit_scaled


class Slab(NamedTuple):
    """The points around a test's plane at which its float sum may have any sign."""

    key: Hashable  # tests with one key have the same float sum, or its negation
    error: tuple[float, ...]  # as in `verify.rounding`, for a largest weight of 1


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
        limits[normal != 0] = 1.01 * abs(row[-1])
    return float((limits @ error[:-1] + error[-1]) / np.linalg.norm(normal))


def relative_error(plane: Plane, share: float) -> list[float]:
    """The bound for a plane each of whose numbers may be off by this share of itself."""
    return (share * abs(unit_scaled([plane], len(plane) - 1)[0])).tolist()
