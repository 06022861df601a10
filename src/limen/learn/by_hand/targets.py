"""What a network's outputs should be on one row, and how far they are from that."""

from typing import Any

import numpy as np

from limen.learn.descent.losses import binary_cross_entropy, cross_entropy, squared_error
from limen.network.activations import Activation
from limen.network.network import Network
from limen.network.rows import as_points
from limen.support.errors import InputError, OptionError, counted, excerpt, listed
from limen.support.numbers import Array


def wanted_outputs(net: Network, target: Any) -> Array:
    """A value for each output, from numbers or from a class."""
    classes = net.classes or ()
    if np.isscalar(target) and target in classes:
        # With a class more than there are outputs, the first is the one where none fires.
        return np.eye(len(classes))[classes.index(target), -len(net.outputs) :]
    try:
        (wanted,) = as_points(net.outputs, target, {})[0]
    except InputError, ValueError:
        numbers = f"{counted(len(net.outputs), 'number')} (for {listed(net.outputs)})"
        a_class = f", or one of the classes {listed(classes)}" if classes else ""
        raise InputError(f"the target must be {numbers}{a_class}; not {excerpt(target)}") from None
    return wanted


def output_errors(
    net: Network, sums: Array, values: Array, wanted: Array, loss: str
) -> tuple[float, Array, Array]:
    """The loss, and its direct derivatives by each signal's value and by each unit's sum."""
    by_values, by_sums = np.zeros(len(values)), np.zeros(net.n_units)
    signals = np.array(net.output_signals)
    if loss == "squared":
        losses, errors = squared_error(values[signals], wanted)
        np.add.at(by_values, signals, errors)
    else:
        units = signals - len(net.inputs)
        losses, errors = _cross_entropy(net, units, sums, wanted)
        np.add.at(by_sums, units, errors.ravel())
    return float(losses.sum()), by_values, by_sums


def _cross_entropy(net: Network, units: Array, sums: Array, wanted: Array) -> tuple[Array, Array]:
    kinds = {net.activations[unit] if unit >= 0 else None for unit in units}
    if kinds == {Activation.SIGMOID}:
        if not ((wanted >= 0) & (wanted <= 1)).all():
            raise InputError("cross-entropy takes targets from 0 to 1")
        return binary_cross_entropy(sums[units], wanted)
    if kinds == {Activation.SOFTMAX} and sorted(units) in map(list, net.groups):
        if not np.array_equal(wanted, np.eye(len(wanted))[wanted.argmax()]):
            raise InputError("cross-entropy over a softmax takes one class as its target")
        return cross_entropy(sums[units, None], np.array([[wanted.argmax()]]))
    raise OptionError("cross-entropy needs outputs that are sigmoids, or one whole softmax")
