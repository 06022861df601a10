"""The few numbers about a network from which engines estimate their time."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from limen.network.network import Network
from limen.network.wiring import DenseBlock

_MOST_LOWERED_WEIGHTS = 4096  # in a dense block. Past this, a matrix product beats gates.
_LAYER_FAN_IN = 16
_FRACTION_BITS = 20  # a guess at the digits of a weight that is not whole


class Workload(NamedTuple):
    connections: int
    tiled_connections: int  # about how many belong to layers, whose units share their sources
    smooth_units: int  # that take an exp or a tanh
    is_single: bool  # every unit rounds to float32
    suits_gates: bool  # its threshold units are narrow enough to lower

    @classmethod
    def of(cls, net: Network) -> Workload:
        counts, wiring, fan_in = Counter(net.activations), net.wiring, net.wiring.sparse.fan_in
        tiled = sum(block.weights.size for block in wiring.dense if _is_layer(block))
        tiled += int(fan_in[1:][(fan_in[1:] == fan_in[:-1]) & (fan_in[1:] >= _LAYER_FAN_IN)].sum())
        return cls(
            wiring.n_connections,
            tiled,
            sum(count for kind, count in counts.items() if kind.record.roundings),
            bool(net.wiring.single.all() and not net.logical.any()),
            all(block.weights.size <= _MOST_LOWERED_WEIGHTS for block in net.wiring.dense),
        )


def _is_layer(block: DenseBlock) -> bool:
    """Whether nearly all its units read all its sources."""
    return bool(block.weights.all(axis=1).mean() > 0.9)


def guess_gates(net: Network) -> int:
    """About how many gates the exactly decided units are lowered to."""
    links = net.connections
    weights = abs(links.weights[net.logical[links.targets]])
    bits = np.where(weights % 1, _FRACTION_BITS, np.log2(np.maximum(weights, 1)))
    return 1 + int(1.5 * (len(weights) + bits.sum()))
