"""How far a threshold unit's numbers can be off, and the threshold at which they can be furthest.

Let a row switch on positive weights that total P, and negative ones that total -N. If each weight
and the threshold T may be off by a share e of itself, then P - N - T moves by up to
e * (P + N + |T|). The unit tolerates any e below the least |P - N - T| / (P + N + |T|).
Every combination of the unit's sources counts, whether or not the network can reach it.
"""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from limen.network.activations import Activation
from limen.network.edits import edited
from limen.network.network import Network
from limen.support.numbers import Array, Exact, whole_multiples

MOST_ERROR = 0.9  # an inverter or an OR tolerates this much, with its threshold at _NEAREST
_NEAREST = Fraction(1, 20)  # a threshold stays this share of the gap away from a sum of 0
_DECIMALS = 4
_MOST_SUMS = 1 << 18  # that are listed for one sign of one unit


class _Border(NamedTuple):
    """The rows nearest to a unit's threshold, as their P - N and their P + N."""

    true_sums: Array
    true_sizes: Array
    false_sums: Array
    false_sizes: Array


def tolerated_error(net: Network) -> Fraction:
    """A Boolean network computes the same while each number is off by less than this share.

    >>> tolerated_error(Network.parse("y = a + b >= 1.5"))
    Fraction(1, 7)
    """
    least = Fraction(1)
    for unit in range(net.n_units):
        *weights, bias = net.exact_numbers(unit)
        whole, scale = whole_multiples(weights)
        strict = net.activations[unit] == Activation.STRICT
        least = min(least, _tolerance(tuple(sorted(whole)), -bias * scale, strict))
        if not least:
            break
    return least


def with_safest_thresholds(net: Network) -> Network:
    """A network of whole weights and thresholds, with each threshold where it tolerates most.

    >>> print(with_safest_thresholds(Network.parse("y = a + b >= 2")).bias)
    [-1.4142]
    """
    biases, typed = net.bias.copy(), dict(net.wiring.typed)
    for unit in range(net.n_units):
        *weights, bias = map(int, net.exact_numbers(unit))
        threshold = _safest(tuple(sorted(weights)), -bias)
        biases[unit] = -threshold
        if unit in typed:
            typed[unit] = (*weights, -threshold)
    return edited(net, wiring=replace(net.wiring, bias=biases, typed=typed))


@lru_cache(maxsize=1 << 14)
def _tolerance(weights: tuple[int, ...], threshold: Exact, strict: bool) -> Fraction:
    need = math.floor(threshold) + 1 if strict else math.ceil(threshold)
    border = _border(weights, need)
    least = Fraction(1)
    for sums, sizes in (border[:2], border[2:]):
        for total, size in zip(sums.tolist(), sizes.tolist()):
            if size or threshold:  # else nothing is there to be off
                least = min(least, Fraction(abs(total - threshold)) / (size + abs(threshold)))
    return least


@lru_cache(maxsize=1 << 14)
def _safest(weights: tuple[int, ...], need: int) -> Fraction:
    border = _border(weights, need)
    if not len(border.true_sums) or not len(border.false_sums):  # a constant
        far = (1 + sum(map(abs, weights))) / _NEAREST if weights else Fraction(1, 2)
        return -far if len(border.true_sums) else far
    highest, lowest = int(border.true_sums.min()), int(border.false_sums.max())
    clear = _NEAREST * (highest - lowest)
    low, high = float(lowest or clear), float(highest or -clear)
    # As the threshold rises, the false rows tolerate more and the true rows less.
    while high - low > max(0.1**_DECIMALS / 4, 4 * math.ulp(high)):
        middle = (low + high) / 2
        true = (border.true_sums - middle) / (border.true_sizes + abs(middle))
        false = (middle - border.false_sums) / (border.false_sizes + abs(middle))
        low, high = (middle, high) if false.min() < true.min() else (low, middle)
    rounded = round(Fraction(high), _DECIMALS)
    return rounded if lowest < rounded <= highest else Fraction(highest)


def _border(weights: Sequence[int], need: int) -> _Border:
    """For a unit that fires from a sum of `need`."""
    positive = _subset_sums([weight for weight in weights if weight > 0])
    negative = _subset_sums([-weight for weight in weights if weight < 0])
    if positive is None or negative is None:  # take the worst that could be among them
        size = np.array([sum(map(abs, weights))], object)
        return _Border(np.array([need], object), size, np.array([need - 1], object), size)
    if abs(need) >= 1 << 60 or object in (positive.dtype, negative.dtype):
        positive, negative = positive.astype(object), negative.astype(object)
    # For each N, the least P that fires the unit and the greatest that does not.
    places = np.searchsorted(positive, negative + need)
    can_fire, can_rest = places < len(positive), places > 0
    P, N = positive[places[can_fire]], negative[can_fire]
    p, n = positive[places[can_rest] - 1], negative[can_rest]
    return _Border(P - N, P + N, p - n, p + n)


def _subset_sums(sizes: Sequence[int]) -> Array | None:
    """In order; None if they are too many."""
    kind = np.int64 if sum(sizes) < 1 << 60 else object
    sums = np.zeros(1, kind)
    for size, count in sorted(Counter(sizes).items()):
        if len(sums) * (count + 1) > _MOST_SUMS:
            return None
        sums = np.unique(np.add.outer(sums, np.arange(count + 1).astype(kind) * size))
    return sums
