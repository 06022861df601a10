"""A winner-take-all as threshold units that compare its sums in pairs."""

import math
from itertools import combinations

from limen.network.activations import Activation
from limen.network.builder import Names
from limen.network.edits import add_like, unit_parts, with_inputs, with_outputs
from limen.network.network import Network
from limen.support import limits


def without_winners(net: Network) -> Network:
    """A unit wins if it beats each earlier unit, and no later unit beats it."""
    if not net.groups:
        return net
    pairs = sum(math.comb(len(group), 2) for group in net.groups)
    limits.require(2 * pairs, limits.PORTS, "units to compare the sums of a winner-take-all")
    builder, names = with_inputs(net), Names(net.signals)
    for span in net.spans:
        if net.activations[span.start] != Activation.WINNER:
            add_like(builder, net, span)
            continue
        sums = {unit: names.fresh(f"{net.units[unit]}_sum") for unit in span}
        for unit, name in sums.items():
            builder.unit(*unit_parts(net, unit)[:2], name=name, float32=net.wiring.single[unit])
        votes: dict[int, dict[str, int]] = {unit: {} for unit in span}
        for a, b in combinations(span, 2):
            name = names.fresh(f"{net.units[a]}_beats_{net.units[b]}")
            builder.threshold({sums[a]: 1, sums[b]: -1}, 0, name=name)
            votes[a][name], votes[b][name] = 1, -1
        for unit, own in votes.items():
            name, initial = net.units[unit], net.initial[unit]
            builder.threshold(own, span.stop - 1 - unit, name=name, initial=initial)
    return with_outputs(builder, net)
