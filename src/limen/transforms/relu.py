"""The ReLU form. A step is relu(1 - gain * relu(-sum)), which no rounding moves from 0 or 1."""

import math
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np

from limen.network.activations import BOOLEAN, STEPS, Activation
from limen.network.builder import Builder, Names
from limen.network.edits import (
    Link,
    add_like,
    edited,
    rewired,
    unit_parts,
    with_inputs,
    with_outputs,
)
from limen.network.network import Network
from limen.network.rows import takes_bits
from limen.network.verdict import Verdict
from limen.support import limits
from limen.support.errors import NetworkError, OptionError, excerpt
from limen.support.numbers import FLOAT_INTEGERS, Array, rounded_up
from limen.support.options import checked_size
from limen.transforms import checking
from limen.transforms.integer_sums import by_digits, whole_sum
from limen.transforms.layered import RECTIFIED
from limen.transforms.lines import FAR_AWAY, blur, clear_of_lines, extent, slopes
from limen.transforms.prune import without_dead_units

DISTANCE = 0.25  # from 0 or 1, within which an input counts as that


USUAL_BAND = 1e-6  # as a share of the extent of the lines


def to_relu(net: Network, band: float | None = None) -> Network:
    source = without_dead_units(net)
    _require_possible(source)
    source = _without_winners(source)
    has_lines = slopes(source).any()
    if band is not None and not has_lines:
        raise OptionError("band applies only to threshold units that read real signals")
    band = checked_size("band", band) or rounded_up(USUAL_BAND * extent(source)[1], 1)
    # The ramps are narrow enough to leave room for rounding, and the band grows if it must.
    rounding = blur(source).max(initial=0)
    band = max(band, rounded_up(2 * rounding, 1))
    result = rectified(source, band - rounding)
    if result is net:
        return net

    X = checking.samples(source)
    sums, expected = checking.run(source, X)
    nearby = X + np.random.default_rng(0).uniform(-DISTANCE, DISTANCE, X.shape)
    actual = checking.run(result, np.where(net.real_inputs, X, nearby))[1]
    clear = clear_of_lines(source, sums, band)
    checking.require_alike(expected[clear], actual[clear])
    result = checking.with_true_classes(net, result)
    places = []
    if not all(net.real_inputs):
        places.append(f"within {DISTANCE} of every 0/1 corner")
    if has_lines:
        places.append(f"more than {band:g} from the lines of its threshold units")
    if not places:
        return checking.with_verdict_of(net, result)
    detail = f"equal to its source {', and '.join(places)} (unit by unit)"
    verdict = Verdict("proved", detail, band=band if has_lines else DISTANCE)
    return replace(edited(result), verdict=verdict.adding(FAR_AWAY) if has_lines else verdict)


def rectified(net: Network, band: float = 1) -> Network:
    """For threshold, ReLU and linear units. Only an output that no unit reads stays linear."""
    first, lengths = len(net.inputs), slopes(net)
    read = np.bincount(net.connections.sources, minlength=len(net.signals)) > 0
    hidden = {kind for kind, is_read in zip(net.activations, read[first:]) if is_read}
    if all(net.real_inputs) and set(net.activations) <= RECTIFIED and "linear" not in hidden:
        return net
    builder, names, outputs = Builder(), Names(net.signals), set(net.output_signals)
    for name in net.inputs:
        builder.input(name, real=True)
    moved: dict[str, str] = {}
    for signal, name in enumerate(net.inputs):
        if not net.real_inputs[signal] and (read[signal] or signal in outputs):
            low = builder.unit({name: -1}, 1 - DISTANCE, "relu", name=names.fresh(f"{name}_low"))
            moved[name] = names.fresh(f"{name}_bit")
            builder.unit({low: -2}, 1, "relu", name=moved[name], note=f"{name} as 0 or 1")
    halves = {
        name: {names.fresh(f"{name}_plus"): 1, names.fresh(f"{name}_minus"): -1}
        for name, kind, is_read in zip(net.units, net.activations, read[first:])
        if kind == Activation.LINEAR and is_read
    }

    def stands_for(link: Link) -> dict[Link, int]:
        own = halves.get(link[0]) or {moved.get(link[0], link[0]): 1}
        return {(name, link[1]): sign for name, sign in own.items()}

    def add_signed(span: range, sign: int, name: str, initial: float = 0) -> str:
        ((weights, bias, _),) = rewired(net, span, stands_for)
        signed = {link: sign * weight for link, weight in weights.items()}
        single = net.wiring.single[span.start]
        return builder.unit(signed, sign * bias, "relu", name=name, initial=initial, float32=single)

    for span in net.spans:
        unit = span.start
        name, kind = net.units[unit], net.activations[unit]
        kept: dict[str, Any] = {"name": name, "note": net.notes[unit], "initial": net.initial[unit]}
        if net.logical[unit]:
            weights, bias = whole_sum(net, unit)
            weights = {(moved.get(own, own), delay): w for (own, delay), w in weights.items()}
            highest = bias + sum(max(weight, 0) for weight in weights.values())
            if highest <= 0:  # an AND, which needs no ceiling
                signs = {link: 1 if weight > 0 else -1 for link, weight in weights.items()}
                builder.unit(signs, highest + 1 - [*signs.values()].count(1), "relu", **kept)
            else:
                weights, bias = by_digits(builder, names, name, (weights, bias), FLOAT_INTEGERS)
                negated = {link: -weight for link, weight in weights.items()}
                short = builder.unit(negated, -bias, "relu", name=names.fresh(f"{name}_short"))
                builder.unit({short: -1}, 1, "relu", **kept)
        elif kind == Activation.THRESHOLD:
            short = add_signed(span, -1, names.fresh(f"{name}_short"))
            builder.unit({short: -_gain(band * lengths[unit])}, 1, "relu", **kept)
        elif kind == Activation.STRICT:  # as its opposite, so that it is right on its own line
            over, gain = (
                add_signed(span, 1, names.fresh(f"{name}_over")),
                _gain(band * lengths[unit]),
            )
            off = builder.unit({over: -gain}, 1, "relu", name=names.fresh(f"{name}_off"))
            builder.unit({off: -1}, 1, "relu", **kept)
        else:
            for half, sign in halves.get(name, {}).items():
                add_signed(span, sign, half, max(0, sign * net.initial[unit]))
            if name not in halves or first + unit in outputs:
                add_like(builder, net, span, rewired(net, span, stands_for))
    return with_outputs(builder, net, moved)


def input_ramps(net: Network) -> Array | None:
    """The units that turn real inputs into 0 or 1, if nothing else reads a real input."""
    first, links = len(net.inputs), net.connections
    alone = (links.fan_in == 1) & np.array([kind == "relu" for kind in net.activations], bool)
    ramps = np.zeros(net.n_units, bool)
    signals = np.append(net.real_inputs, ramps).astype(bool)
    for weight, bias in ((-1, 1 - DISTANCE), (-2, 1)):
        reading = signals[links.sources]
        units = links.targets[reading]
        fits = (links.weights[reading] == weight) & (links.delays[reading] == 0)
        if signals[list(net.output_signals)].any() or not (
            fits.all() and alone[units].all() and (net.bias[units] == bias).all()
        ):
            return None
        signals[:] = False
        signals[first + units] = ramps[units] = True
    return ramps


def on_corners(net: Network) -> Network:
    """A network that is meant for inputs of 0 and 1, with Boolean inputs. Any other is kept.

    It is the ReLU form of a Boolean network, or was learned from a table of bits.
    """
    if any(net.real_inputs) and (takes_bits(net) or has_input_ramps(net)):
        return replace(net, real_inputs=(False,) * len(net.inputs))
    return net


def has_input_ramps(net: Network) -> bool:
    rectifies = any(net.real_inputs) and set(net.activations) <= RECTIFIED
    return rectifies and input_ramps(net) is not None


def _gain(width: float) -> float:
    """The least power of two that takes a sum of this size to 1."""
    if not 1e-300 < width < 1e300:
        raise OptionError("this band is too narrow or too wide for float64")
    return 2.0 ** math.ceil(-math.log2(width))


def _require_possible(net: Network) -> None:
    for name, kind in zip(net.units, net.activations):
        if kind not in BOOLEAN | RECTIFIED:
            raise NetworkError(f"{excerpt(name)} is a {kind} unit, which has no exact ReLU form")
    first, links = len(net.inputs), net.connections
    jumps = np.zeros(len(net.signals), bool)
    jumps[first:] = net.boolean[first:] & ~net.logical
    if any(net.real_inputs) and jumps.any():
        for unit in range(net.n_units):
            jumps[first + unit] |= jumps[links.sources[links.of(unit)]].any()
        if (jumps & ~net.boolean)[list(net.output_signals)].any():
            raise NetworkError(
                "a staircase jumps, and ReLU units cannot: "
                'build the function with activation="relu" (--activation relu)'
            )


def _without_winners(net: Network) -> Network:
    """A unit wins if it beats each earlier unit, and no later unit beats it."""
    if not net.groups:
        return net
    pairs = sum(math.comb(len(group), 2) for group in net.groups)
    limits.require(2 * pairs, limits.PORTS, "units to compare the sums of a winner-take-all")
    builder, names = with_inputs(net), Names(net.signals)
    for span in net.spans:
        if net.activations[span.start] in STEPS | RECTIFIED:
            add_like(builder, net, span)
            continue
        sums = {unit: names.fresh(f"{net.units[unit]}_sum") for unit in span}
        for unit, name in sums.items():
            builder.unit(*unit_parts(net, unit)[:2], name=name, float32=net.wiring.single[unit])
        votes: dict[int, dict[str, int]] = {unit: {} for unit in span}
        for a, b in combinations(span, 2):
            name = names.fresh(f"{net.units[a]}_beats_{net.units[b]}")
            builder.threshold({sums[a]: 1, sums[b]: -1}, 0, name=name)
            votes[a][name], votes[b][name] = 1, -1
        for unit, own in votes.items():
            name, initial = net.units[unit], net.initial[unit]
            builder.threshold(own, span.stop - 1 - unit, name=name, initial=initial)
    return with_outputs(builder, net)
