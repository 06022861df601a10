"""Networks that compare one input with ascending numbers, and add up the steps: a table look-up."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from limen.engines.ordered import Run
from limen.engines.planner import Offer
from limen.network.activations import STEPS, Activation
from limen.network.network import Network
from limen.network.rows import require_valid
from limen.support.numbers import Array

_BLOCK_ROWS = 1 << 16


def offers(net: Network) -> Iterator[Offer[Run]]:
    if found := staircases(net):
        count = len(net.outputs)
        run = partial(_look_up, net, found)
        yield Offer("staircase", lambda: run, call=5e-6 * count, row=3e-8 * count)


def _look_up(net: Network, found: list[tuple[Array, Array]], table: Array) -> Array:
    result = np.empty((len(table), len(found)))
    for start in range(0, len(table), _BLOCK_ROWS):
        require_valid(net, block := table[start : start + _BLOCK_ROWS], start)
        for column, (knots, levels) in enumerate(found):
            places = np.searchsorted(knots, block[:, 0], "right")
            result[start : start + _BLOCK_ROWS, column] = levels[places]
    return result


def staircases(net: Network) -> list[tuple[Array, Array]] | None:
    """For each output its knots and its levels, which are summed in the reference's order."""
    if net.real_inputs != (True,) or net.wiring.single.any() or not min(net.output_signals):
        return None
    if not STEPS & set(net.activations):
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
