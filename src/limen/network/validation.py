"""What makes a network well formed. Engines index memory by it, so every Network passes here."""

from collections import Counter
from typing import TYPE_CHECKING

import numpy as np

from limen.network.activations import GROUPED
from limen.support import limits
from limen.support.errors import NetworkError, excerpt

if TYPE_CHECKING:
    from limen.network.network import Network


def validate(net: Network) -> None:
    limits.require(len(net.signals), limits.SIGNALS, "signals")
    _check_names(net)
    _check_shapes(net)
    _check_repeats(net)
    _check_order(net)
    _check_numbers(net)
    net.meaning.require_fit(len(net.inputs), len(net.outputs))


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise NetworkError(fault)


def _check_names(net: Network) -> None:
    _require(net.outputs, "a network needs at least one output")
    for kind, names in (("signals", net.signals), ("outputs", net.outputs)):
        _require(all(isinstance(name, str) and name for name in names), "a name must be some text")
        if len(set(names)) != len(names):
            raise NetworkError(
                f"two {kind} are named {excerpt(Counter(names).most_common(1)[0][0])}"
            )
    lines = all(isinstance(note, str) and note == " ".join(note.split()) for note in net.notes)
    _require(lines, "a note must be one line of text")


def _check_shapes(net: Network) -> None:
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
    fed = slice(0, 0)
    for block in wiring.dense:
        _require(
            block.weights.ndim == 2
            and block.weights.size
            and (block.units == fed or fed.stop <= block.first_unit)
            and block.units.stop <= count
            and 0 <= block.first_source < block.sources.stop <= len(net.signals),
            "a dense block is out of place",
        )
        _require(0 <= block.delay <= limits.DELAY, "a delay is out of range")
        fed = block.units


def _check_repeats(net: Network) -> None:
    """A dense block may not hold a connection that its units have already."""
    wiring = net.wiring
    for unit, blocks in enumerate(wiring.blocks_of if wiring.dense else ()):
        if blocks and (len(blocks) > 1 or wiring.sparse.fan_in[unit]):
            sources, delays, _ = wiring.terms_of(unit)
            links = np.sort(delays.astype(np.int64) * len(net.signals) + sources)
            if (links[1:] == links[:-1]).any():
                raise NetworkError(f"{excerpt(net.units[unit])} is connected to a signal twice")


def _check_order(net: Network) -> None:
    links = net.wiring.sparse
    first_unready = np.arange(net.n_units) + len(net.inputs)
    for group in net.groups:
        first_unready[group.start : group.stop] = first_unready[group.start]
    late = np.flatnonzero((links.delays == 0) & (links.sources >= first_unready[links.targets]))
    if late.size:
        raise _read_too_soon(net, links.targets[late[0]], links.sources[late[0]])
    for block in net.wiring.dense:
        if not block.delay and block.sources.stop > first_unready[block.first_unit]:
            signals = np.arange(block.sources.start, block.sources.stop)
            early = (block.weights != 0) & (signals >= first_unready[block.units, None])
            if early.any():
                row, column = np.argwhere(early)[0]
                raise _read_too_soon(net, block.first_unit + row, signals[column])


def _read_too_soon(net: Network, unit: int, source: int) -> NetworkError:
    return NetworkError(
        f"{excerpt(net.units[unit])} reads {excerpt(net.signals[source])}, which is not an "
        "earlier signal; only a delayed connection can do that"
    )


def _check_numbers(net: Network) -> None:
    wiring, links = net.wiring, net.wiring.sparse
    initial = np.array(net.initial, float)
    arrays = [links.weights, wiring.bias, initial, *(block.weights for block in wiring.dense)]
    _require(all(np.isfinite(array).all() for array in arrays), "a weight or a bias is not finite")
    _require(links.weights.all(), "a connection has no weight")
    bits = initial[net.boolean[len(net.inputs) :]]
    _require(((bits == 0) | (bits == 1)).all(), "a unit that fires or not starts at 0 or 1")
    for unit, numbers in wiring.typed.items():
        _require(0 <= unit < net.n_units and net.logical[unit], "exact weights are out of place")
        floats = [*wiring.terms_of(unit)[2].tolist(), wiring.bias[unit]]
        _require(list(map(float, numbers)) == floats, "exact weights differ from their floats")
    for unit in np.unique(links.targets[links.vetoes]).tolist():
        *weights, bias = net.exact_numbers(unit)
        vetoes = [weight for weight, mark in zip(weights, links.vetoes[links.of(unit)]) if mark]
        highest = bias + sum(weight for weight in weights if weight > 0)
        _require(net.logical[unit] and max(vetoes) < min(0, -highest), "a veto does not dominate")
