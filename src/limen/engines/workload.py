"""The few numbers about a network from which engines estimate their time."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from limen.network.network import Network

_MOST_LOWERED_WEIGHTS = 4096  # in a dense block. Past this, a matrix product beats gates.
_FRACTION_BITS = 20  # a guess at the digits of a weight that is not whole


class Workload(NamedTuple):
    connections: int
    smooth_units: int  # that take an exp or a tanh
    is_single: bool  # every unit rounds to float32
    suits_gates: bool  # its threshold units are narrow enough to lower

    @classmethod
    def of(cls, net: Network) -> "Workload":
        counts = Counter(net.activations)
        return cls(
            net.wiring.n_connections,
            sum(count for kind, count in counts.items() if kind.record.roundings),
            bool(net.wiring.single.all() and not net.logical.any()),
            all(block.weights.size <= _MOST_LOWERED_WEIGHTS for block in net.wiring.dense),
        )


def guess_gates(net: Network) -> int:
    """About how many gates the exactly decided units are lowered to."""
    links = net.connections
    weights = abs(links.weights[net.logical[links.targets]])
    bits = np.where(weights % 1, _FRACTION_BITS, np.log2(np.maximum(weights, 1)))
    return 1 + int(1.5 * (len(weights) + bits.sum()))
