"""What makes a network well formed. Engines index memory by it, so every Network passes here."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from limen.network.activations import GROUPED
from limen.support import limits
from limen.support.errors import NetworkError, excerpt

if TYPE_CHECKING:
    from limen.network.network import Network


def validate(net: "Network") -> None:
    limits.require(len(net.signals), limits.SIGNALS, "signals")
    _check_names(net)
    _check_shapes(net)
    _check_order(net)
    _check_numbers(net)
    net.meaning.require_fit(len(net.inputs), len(net.outputs))


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise NetworkError(fault)


def _check_names(net: "Network") -> None:
    _require(net.outputs, "a network needs at least one output")
    for kind, names in (("signals", net.signals), ("outputs", net.outputs)):
        _require(all(isinstance(name, str) and name for name in names), "a name must be some text")
        if len(set(names)) != len(names):
            raise NetworkError(
                f"two {kind} are named {excerpt(Counter(names).most_common(1)[0][0])}"
            )
    lines = all(isinstance(note, str) and note == " ".join(note.split()) for note in net.notes)
    _require(lines, "a note must be one line of text")


def _check_shapes(net: "Network") -> None:
    wiring, links, count = net.wiring, net.wiring.sparse, net.n_units
    per_unit = net.activations, net.notes, net.initial, wiring.bias, wiring.single, links.fan_in
    _require(
        all(len(values) == count for values in per_unit)
        and len(net.real_inputs) == len(net.inputs)
        and len(net.output_signals) == len(net.outputs)
        and len(links.weights) == len(links.delays) == len(links.vetoes) == len(links)
        and links.starts[:1].tolist() == [0]
        and links.starts[-1] == len(links)
        and (links.fan_in >= 0).all(),
        "the network's arrays differ in length",
    )
    indexes = np.concatenate([links.sources, net.output_signals])
    _require(0 <= indexes.min() <= indexes.max() < len(net.signals), "a signal does not exist")
    _require(
        ((links.delays >= 0) & (links.delays <= limits.DELAY)).all(), "a delay is out of range"
    )
    grouped = [unit for unit, kind in enumerate(net.activations) if kind in GROUPED]
    _require(
        sum(map(len, net.groups)) == len(grouped)
        and [unit for group in net.groups for unit in group] == grouped
        and all(len({net.activations[unit] for unit in group}) == 1 for group in net.groups),
        "the groups do not match the activations",
    )
    end = 0
    for layer in wiring.dense:
        _require(
            layer.weights.ndim == 2
            and layer.weights.size
            and end <= layer.first_unit < layer.units.stop <= count
            and layer.first_source >= 0
            and not links.fan_in[layer.units].any(),
            "a dense layer is out of place",
        )
        end = layer.units.stop


def _check_order(net: "Network") -> None:
    links = net.wiring.sparse
    first_unready = np.arange(net.n_units) + len(net.inputs)
    for group in net.groups:
        first_unready[group.start : group.stop] = first_unready[group.start]
    late = np.flatnonzero((links.delays == 0) & (links.sources >= first_unready[links.targets]))
    if late.size:
        unit, source = net.units[links.targets[late[0]]], net.signals[links.sources[late[0]]]
        raise NetworkError(
            f"{excerpt(unit)} reads {excerpt(source)}, which is not an earlier signal; "
            "only a delayed connection can do that"
        )
    for layer in net.wiring.dense:
        ready = layer.sources.stop <= first_unready[layer.first_unit]
        _require(ready, "a dense layer reads a signal that is not earlier")


def _check_numbers(net: "Network") -> None:
    wiring, links = net.wiring, net.wiring.sparse
    initial = np.array(net.initial, float)
    arrays = [links.weights, wiring.bias, initial, *(layer.weights for layer in wiring.dense)]
    _require(all(np.isfinite(array).all() for array in arrays), "a weight or a bias is not finite")
    _require(links.weights.all(), "a connection has no weight")
    bits = initial[net.boolean[len(net.inputs) :]]
    _require(((bits == 0) | (bits == 1)).all(), "a unit that fires or not starts at 0 or 1")
    for unit, numbers in wiring.typed.items():
        _require(0 <= unit < net.n_units and net.logical[unit], "exact weights are out of place")
        floats = [*net.connections.weights[net.connections.of(unit)].tolist(), wiring.bias[unit]]
        _require(list(map(float, numbers)) == floats, "exact weights differ from their floats")
    for unit in np.unique(links.targets[links.vetoes]).tolist():
        *weights, bias = net.exact_numbers(unit)
        vetoes = [weight for weight, mark in zip(weights, links.vetoes[links.of(unit)]) if mark]
        highest = bias + sum(weight for weight in weights if weight > 0)
        _require(net.logical[unit] and max(vetoes) < min(0, -highest), "a veto does not dominate")
