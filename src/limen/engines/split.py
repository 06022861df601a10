"""Splitting a network into its real front and its Boolean rest."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from limen.network import graph
from limen.network.activations import STEPS, Activation
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

# Past these, a matrix product beats gates, whose number grows with the digits of the weights.
_DENSE_WEIGHTS = 4096
_FRACTIONAL_FAN_IN = 16
_PLANE_FAN_IN, _PLANE_INPUTS = 16, 256


class Split(NamedTuple):
    front: list[int]  # units that need arithmetic, and all the units that they read
    rest: list[int]  # threshold units over Boolean signals, read by no unit of the front
    handed: list[int]  # the inputs and front signals that the rest reads


def split(net: "Network") -> Split:
    first, wiring = len(net.inputs), net.wiring
    links = wiring.sparse
    in_front = np.zeros(len(net.signals), bool)
    fractional = links.total(links.weights % 1 != 0) > _FRACTIONAL_FAN_IN
    in_front[first:] = ~net.logical | fractional
    for block in wiring.dense:
        in_front[first:][block.units] |= block.weights.size > _DENSE_WEIGHTS
    in_front = graph.cone(net, np.flatnonzero(in_front).tolist())
    front, rest = np.flatnonzero(in_front[first:]), np.flatnonzero(~in_front[first:])
    read = np.zeros(len(net.signals), bool)
    if rest.size:
        links = net.connections
        read[links.sources[~in_front[first + links.targets]]] = True
        read[first + rest] = False
    return Split(front.tolist(), rest.tolist(), np.flatnonzero(read).tolist())


def half_spaces(net: "Network", front: list[int]) -> tuple[Array, Array, Array, Array] | None:
    """(starts, sources, weights, thresholds), if the front is only narrow half-spaces."""
    first, kinds = len(net.inputs), [net.activations[unit] for unit in front]
    if not front or first > _PLANE_INPUTS or not all(net.real_inputs) or set(kinds) - {*STEPS}:
        return None
    links = net.connections
    chosen = np.isin(links.targets, front)
    fan_in, sources = links.fan_in[front], links.sources[chosen].astype(np.int64)
    if net.wiring.single.any() or min(net.output_signals) < first or fan_in.min() == 0:
        return None
    if sources.max() >= first or fan_in.mean() > _PLANE_FAN_IN:
        return None
    # A float sum plus the bias is at least 0 exactly when that sum is at least minus the bias.
    thresholds = -net.wiring.bias[front]
    strict = np.array([kind == Activation.STRICT for kind in kinds])
    thresholds[strict] = np.nextafter(thresholds[strict], np.inf)
    return np.concatenate([[0], fan_in.cumsum()]), sources, links.weights[chosen], thresholds
