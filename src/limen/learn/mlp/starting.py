"""A built network as the first weights of an MLP."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from limen.learn.errors import DataError, ParameterError
from limen.learn.rows import dense
from limen.network.activations import BOOLEAN, Activation, activate
from limen.network.network import Network
from limen.support.errors import listed
from limen.support.numbers import Array
from limen.transforms.layered import layer_widths, layered
from limen.transforms.recover_thresholds import boolean_source
from limen.transforms.sigmoid import logic_gain, softened

_MOST_WEIGHTS = 50_000_000
_SAMPLE_ROWS = 2048
# Steep enough to decide nearly as the steps do, and gentle enough to leave a gradient.
_LOGIC_ERROR, _SPREAD = 0.05, 12


class Start(NamedTuple):
    """Full layers that compute what `net` does."""

    layers: list[tuple[Array, Array]]  # weights (sources, units) over raw features, and biases
    hidden: Activation
    last: Activation
    net: Network

    def for_classes(self, classes: Sequence[Any]) -> Start:
        """With a sum for each of these classes, or one for the second of two."""
        net, (weights, biases) = self.net, self.layers[-1]
        if self.last in (Activation.RELU, Activation.TANH):
            raise ParameterError(f"init ends in {self.last} units, which give no probabilities")
        if len(biases) == 1 or len(biases) < len(net.classes or ()):  # a class where none fires
            weights, biases = np.pad(weights, ((0, 0), (1, 0))), np.pad(biases, (1, 0))
        own: list[Any] = [*(net.classes or ())]
        wanted = list(classes)
        if net.classes is None:
            by_name = sorted(net.outputs) == sorted(map(str, wanted))
            own, wanted = ([*net.outputs], [*map(str, wanted)]) if by_name else (wanted, wanted)
        if len(biases) != len(wanted) or set(own) != set(wanted):
            known = net.classes or net.outputs
            raise DataError(f"init gives {listed(known)}, but the classes are {listed(classes)}")
        order = [own.index(label) for label in wanted]
        weights, biases = weights[:, order], biases[order]
        if len(order) == 2:
            weights, biases = np.diff(weights), np.diff(biases)
        return self._replace(layers=[*self.layers[:-1], (weights, biases)])

    def for_targets(self, names: Sequence[str]) -> Start:
        """With a sum for each of these targets."""
        outputs, (weights, biases) = self.net.outputs, self.layers[-1]
        if self.last != Activation.LINEAR:
            raise ParameterError("a regressor's init must end in linear units")
        if len(outputs) != len(names):
            raise DataError(f"init gives {listed(outputs)}, but the targets are {listed(names)}")
        order = _places(outputs, names)
        return self._replace(layers=[*self.layers[:-1], (weights[:, order], biases[order])])


def start_from(net: Network, X: Any, features: Sequence[str] | None) -> Start:
    """Layers that compute what the network does, with sigmoids for its steps."""
    if net.clocked or not net.n_units:
        raise ParameterError("init takes a Network with units and no delays")
    if X.shape[1] != len(net.inputs):
        raise DataError(f"X has {X.shape[1]} features, and init takes {listed(net.inputs)}")
    if features is not None and set(features) & set(net.inputs) not in (set(), set(features)):
        raise DataError(f"X has {listed(features)}, and init takes {listed(net.inputs)}")
    columns = _places(net.inputs, net.inputs if features is None else features)
    widths = layer_widths(net := boolean_source(net))
    if widths[1:] @ widths[:-1] > _MOST_WEIGHTS:
        raise ParameterError(f"in full layers, init would have over {_MOST_WEIGHTS:,} weights")
    net = layered(net)
    sample = dense(X[:: 1 + X.shape[0] // _SAMPLE_ROWS])[:, np.argsort(columns)]
    soft = softened(net, _gains(net, sample.astype(float)))
    first, levels, weights = len(net.inputs), np.array(soft.levels), soft.weights
    members = [np.array(columns), *(np.flatnonzero(levels == k) for k in range(1, soft.depth))]
    members.append(np.array(soft.output_signals))
    kinds = [{soft.activations[unit] for unit in own - first} for own in members[1:]]
    hidden = set().union(*kinds[:-1]) or {Activation.RELU}
    if len(hidden) > 1 or len(kinds[-1]) > 1 or Activation.SOFTMAX in hidden:
        mixed = sorted(hidden if len(kinds[-1]) == 1 else kinds[-1])
        raise ParameterError(
            f"init must have hidden units of one kind and outputs of one kind; in layers it has "
            f"{listed(mixed)}"
        )
    layers = [
        (weights[units - first][:, sources].toarray().T, soft.bias[units - first])
        for sources, units in pairwise(members)
    ]
    return Start(layers, hidden.pop(), kinds[-1].pop(), net)


def _places(own: Sequence[str], wanted: Sequence[str]) -> list[int]:
    """By name where the names agree, and else in order."""
    place = {name: index for index, name in enumerate(own)}
    return [place[name] for name in wanted] if {*wanted} == {*own} else [*range(len(own))]


def _gains(net: Network, X: Array) -> Array:
    """A step over real signals gets the gain that gives its sums a set spread on the data."""
    first, levels, weights = len(net.inputs), np.array(net.levels), net.weights
    gains, values = np.full(net.n_units, logic_gain(net, _LOGIC_ERROR)), X.T
    if not any(kind in BOOLEAN for kind in net.activations):
        return gains
    for level in range(1, net.depth + 1):
        units = np.flatnonzero(levels == level) - first
        sums = weights[units][:, np.flatnonzero(levels == level - 1)] @ values
        sums += net.bias[units, None]
        spreads = np.where(sums.std(axis=1) > 0, sums.std(axis=1), np.abs(sums).max(axis=1))
        gains[units] = np.where(
            net.logical[units], gains[units], _SPREAD / (spreads + (spreads == 0))
        )
        values = np.array([activate(net.activations[u], own) for u, own in zip(units, sums)], float)
    for group in net.groups:  # one gain, or another unit might win
        gains[group.start : group.stop] = gains[group.start : group.stop].min()
    return gains
