"""Networks that compare one input with ascending numbers, and add up the steps: a table look-up."""

from typing import TYPE_CHECKING

import numpy as np

from limen.network.activations import STEPS, Activation
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network


def staircases(net: "Network") -> list[tuple[Array, Array]] | None:
    """For each output its knots and its levels, which are summed in the reference's order."""
    if net.real_inputs != (True,) or net.wiring.single.any() or not min(net.output_signals):
        return None
    links, found = net.connections, []
    steps = np.array([kind in STEPS for kind in net.activations]) & (links.fan_in == 1)
    steps &= links.total((links.sources == 0) & (links.weights == 1)) == 1
    strict = np.array([kind == Activation.STRICT for kind in net.activations])
    knots = np.where(strict, np.nextafter(-net.bias, np.inf), -net.bias)
    for signal in net.output_signals:
        own = links.of(signal - 1)
        read = links.sources[own] - 1
        plain = net.activations[signal - 1] == Activation.LINEAR and (read >= 0).all()
        if not plain or not steps[read].all() or (np.diff(knots[read]) < 0).any():
            return None
        found.append((knots[read], np.cumsum([0, *links.weights[own]]) + net.bias[signal - 1]))
    return found
