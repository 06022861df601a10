"""Threshold units over Boolean signals, as sums of whole numbers that floats take exactly."""

import math
from collections import Counter

import numpy as np

from limen.circuits.lowering import whole_unit
from limen.network.activations import Activation
from limen.network.builder import Builder, Names
from limen.network.edits import Link, add_like, with_inputs, with_outputs
from limen.network.network import Network

_HEADROOM = 8  # a digit's sum stays under this many times the base times the clamp

WholeSum = tuple[dict[Link, int], int]  # weights and bias; the unit fires from 0


def whole_sum(net: Network, unit: int) -> WholeSum:
    """With no common factor, and a bias no larger than the weights make useful."""
    sources, weights, threshold = whole_unit(net, unit)
    delays = net.connections.delays[net.connections.of(unit)].tolist()
    merged: Counter[Link] = Counter()
    for source, delay, weight in zip(sources, delays, weights):
        merged[net.signals[source], delay] += weight
    common = math.gcd(*merged.values()) or 1
    own = {link: weight // common for link, weight in merged.items() if weight}
    highest = sum(weight for weight in own.values() if weight > 0)
    lowest = sum(own.values()) - highest
    never, always = -highest - 1, -lowest  # the biases from which it is constant
    return own, max(never, min(-threshold // common, always))


def magnitude(whole: WholeSum) -> int:
    """The most that any part of the sum can come to."""
    numbers = [*whole[0].values(), whole[1]]
    above = sum(number for number in numbers if number > 0)
    return max(above, above - sum(numbers))


def by_digits(builder: Builder, names: Names, name: str, whole: WholeSum, limit: int) -> WholeSum:
    """A sum with the same sign that stays within the limit, after any ReLU units that it needs.

    The weights are added a digit at a time, highest first. Once the total passes the number of
    terms, no lower digits can change its sign, so it is clamped there.
    """
    if magnitude(whole) < limit:
        return whole
    weights, bias = whole
    clamp = len(weights) + 1
    bits = max(1, (limit // (_HEADROOM * clamp)).bit_length() - 1)
    base, highest = 1 << bits, max(map(abs, [bias, *weights.values()]))

    def digit(number: int, place: int) -> int:
        return (abs(number) >> (bits * place)) % base * (1 if number > 0 else -1)

    carried: dict[Link, int] = {}
    for place in reversed(range(math.ceil(highest.bit_length() / bits))):
        own = {link: digit(weight, place) for link, weight in weights.items()} | carried
        constant = digit(bias, place) - base * clamp * len(carried)
        if place:
            negated = {link: -weight for link, weight in own.items()}
            short = builder.unit(negated, clamp - constant, "relu", name=names.fresh(f"{name}_gap"))
            total = builder.unit({short: -1}, 2 * clamp, "relu", name=names.fresh(f"{name}_digits"))
            carried = {(total, 0): base}
    return own, constant


def in_whole_numbers(net: Network, limit: int) -> Network:
    """The network for a runtime that has only floats, which hold whole numbers up to `limit`."""
    links, bias = net.connections, net.bias
    with np.errstate(over="ignore"):
        awkward = links.total(np.abs(links.weights)) + np.abs(bias) >= limit
    awkward |= (links.total(links.weights % 1 != 0) > 0) | (bias % 1 != 0)
    awkward[list(net.wiring.typed)] = True
    awkward &= net.logical
    if not awkward.any():
        return net
    builder, names = with_inputs(net), Names(net.signals)
    for span in net.spans:
        if awkward[unit := span.start]:
            name = net.units[unit]
            whole = by_digits(builder, names, name, whole_sum(net, unit), limit)
            builder.unit(*whole, Activation.THRESHOLD, name=name, initial=net.initial[unit])
        else:
            add_like(builder, net, span)
    return with_outputs(builder, net)
