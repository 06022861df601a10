"""The strict multi-layer form: each unit reads the layer before, and the outputs are the last."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from limen.circuits.path_balancing import PathBalancing
from limen.network.activations import Activation
from limen.network.builder import Builder, Names
from limen.network.edits import Link, add_like, rewired, with_inputs, with_outputs
from limen.network.network import Network
from limen.support import limits
from limen.support.numbers import Array
from limen.transforms.checking import same_function
from limen.transforms.prune import without_dead_units

RECTIFIED = frozenset({Activation.RELU, Activation.LINEAR})


class _Layout(NamedTuple):
    plan: PathBalancing
    sizes: Array  # the units in one copy of each signal
    hidden: Activation  # of a real signal's copy in a hidden layer
    last: Activation  # and in the last layer


def to_layered(net: Network) -> Network:
    return same_function(net, layered(net))


def layer_widths(net: Network) -> Array:
    """The inputs and each layer's units in the layered form, without making it."""
    layout = _layout(net)
    return layout.plan.widths(layout.sizes)


def layered(net: Network) -> Network:
    net = without_dead_units(net)
    plan, sizes, hidden, last = _layout(net)
    levels, ends = plan
    if (ends == levels).all():
        return net
    limits.require(int(layer_widths(net).sum()), limits.SIGNALS, "signals in the layered form")
    builder, names, depth = with_inputs(net), Names(net.signals), int(ends.max())
    spans = defaultdict(list)
    for span in net.spans:
        spans[levels[len(net.inputs) + span.start]].append(span)
    # What stands for each signal in the latest layer.
    held: dict[str, dict[Link, int]] = {name: {(name, 0): 1} for name in net.signals}
    for level, _, carried in plan.layers():
        for span in spans[level]:
            parts = rewired(net, span, lambda link: {link: 1} if link[1] else held[link[0]])
            add_like(builder, net, span, parts)
        for signal in carried:
            name, kind = net.signals[signal], last if level == depth else hidden
            in_halves = sizes[signal] == 2 and kind == Activation.RELU
            stems = {1: name, -1: f"{name}_minus"} if in_halves else {1: name}
            copies = {sign: names.fresh(f"{stem}_at{level}") for sign, stem in stems.items()}
            for sign, copy in copies.items():
                _add_copy(builder, net, signal, held[name], sign, kind, copy)
            held[name] = {(copy, 0): sign for sign, copy in copies.items()}
    return with_outputs(builder, net, {name: next(iter(own))[0] for name, own in held.items()})


def _add_copy(
    builder: Builder,
    net: Network,
    signal: int,
    held: dict[Link, int],
    sign: int,
    kind: Activation,
    name: str,
) -> None:
    """It starts as the signal does, since an output's initial value answers for the empty text."""
    weights = {link: sign * weight for link, weight in held.items()}
    bias, start = 0, sign * net.signal_initial[signal]
    if net.boolean[signal]:
        kind, bias = Activation.THRESHOLD, -1
    elif kind == Activation.RELU:
        start = max(start, 0)
    builder.unit(
        weights, bias, kind, name=name, note=f"carries {net.signals[signal]}", initial=start
    )


def _layout(net: Network) -> _Layout:
    first, links, outputs = len(net.inputs), net.connections, list(net.output_signals)
    levels, now = np.array(net.levels), links.delays == 0
    kinds = np.array([""] * first + list(net.activations))
    rectified = Activation.RELU in net.activations and set(net.activations) <= RECTIFIED
    signed = (kinds != Activation.RELU) & ~net.boolean
    depth = levels.max()
    if rectified and signed[outputs].any():  # the last layer is linear, and no other
        final_sums = np.zeros(len(levels), bool)  # linear outputs that no unit reads
        final_sums[outputs] = True
        final_sums[links.sources] = False
        final_sums &= kinds == Activation.LINEAR
        depth = np.where(final_sums, levels, levels + 1).max()
        reads_any = np.append([0] * first, links.total(now)) > 0
        levels[final_sums & reads_any] = depth
    plan = PathBalancing.of(levels, links.sources[now], first + links.targets[now], outputs, depth)
    # A ReLU network stays one: a signal of either sign is carried as relu(x) - relu(-x).
    hidden = Activation.RELU if rectified else Activation.LINEAR
    last = Activation.LINEAR if signed[outputs].any() else hidden
    return _Layout(plan, np.where(signed & rectified, 2, 1), hidden, last)
