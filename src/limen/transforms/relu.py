"""The ReLU form. A step is relu(1 - gain * relu(-sum)), which no rounding moves from 0 or 1."""

import math
from collections.abc import Mapping
from dataclasses import replace
from typing import final

import numpy as np

from limen.network.activations import BOOLEAN, STEPS, Activation
from limen.network.builder import Builder, Names
from limen.network.edits import (
    Link,
    add_like,
    edited,
    rewired,
    with_outputs,
)
from limen.network.network import Network
from limen.network.rows import takes_bits
from limen.network.verdict import Verdict
from limen.support.errors import NetworkError, OptionError, excerpt
from limen.support.numbers import FLOAT_INTEGERS, Array, Number, rounded_up
from limen.support.options import checked_size
from limen.transforms import checking
from limen.transforms.integer_sums import by_digits, whole_sum
from limen.transforms.layered import RECTIFIED
from limen.transforms.lines import FAR_AWAY, blur, clear_of_lines, extent, slopes
from limen.transforms.prune import without_dead_units
from limen.transforms.winners import without_winners

DISTANCE = 0.25  # from 0 or 1, within which an input counts as that
_WIDEST = 1e300  # of a ramp, as a sum


USUAL_BAND = 1e-6  # as a share of the extent of the lines


def to_relu(net: Network, band: float | None = None) -> Network:
    source = without_dead_units(net)
    _require_possible(source)
    source = without_winners(source)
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
    first = len(net.inputs)
    read = np.bincount(net.connections.sources, minlength=len(net.signals)) > 0
    hidden = {kind for kind, is_read in zip(net.activations, read[first:]) if is_read}
    if all(net.real_inputs) and set(net.activations) <= RECTIFIED and "linear" not in hidden:
        return net
    return _Rectifier(net, band, read).network()


@final
class _Rectifier:
    """`read` says for each signal whether a unit reads it."""

    def __init__(self, net: Network, band: float, read: Array) -> None:
        self._net, self._read, self._widths = net, read, band * slopes(net)
        self._builder, self._names = Builder(), Names(net.signals)
        self._outputs = set(net.output_signals)
        self._bits: dict[str, str] = {}  # for a Boolean input, the unit that rounds it
        self._halves: dict[str, dict[str, int]] = {}  # a linear unit is relu(x) - relu(-x)

    def network(self) -> Network:
        net = self._net
        for name in net.inputs:
            self._builder.input(name, real=True)
        for signal, name in enumerate(net.inputs):
            if not net.real_inputs[signal] and (self._read[signal] or signal in self._outputs):
                self._round_input(name)
        for name, kind, is_read in zip(net.units, net.activations, self._read[len(net.inputs) :]):
            if kind == Activation.LINEAR and is_read:
                plus, minus = self._names.fresh(f"{name}_plus"), self._names.fresh(f"{name}_minus")
                self._halves[name] = {plus: 1, minus: -1}
        for unit, kind in enumerate(net.activations):
            if net.logical[unit]:
                self._add_logic(unit)
            elif kind in STEPS:
                self._add_ramp(unit)
            else:
                self._add_piecewise_linear(unit)
        return with_outputs(self._builder, net, self._bits)

    def _round_input(self, name: str) -> None:
        low = self._relu({(name, 0): -1}, 1 - DISTANCE, f"{name}_low")
        bit = self._bits[name] = self._names.fresh(f"{name}_bit")
        self._builder.unit({low: -2}, 1, "relu", name=bit, note=f"{name} as 0 or 1")

    def _add_logic(self, unit: int) -> None:
        name = self._net.units[unit]
        weights, bias = whole_sum(self._net, unit)
        weights = {(self._bits.get(own, own), delay): w for (own, delay), w in weights.items()}
        highest = bias + sum(max(weight, 0) for weight in weights.values())
        if highest <= 0:  # an AND, which needs no ceiling
            signs = {link: 1 if weight > 0 else -1 for link, weight in weights.items()}
            self._finish(unit, signs, highest + 1 - [*signs.values()].count(1))
            return
        weights, bias = by_digits(self._builder, self._names, name, (weights, bias), FLOAT_INTEGERS)
        short = self._relu(
            {link: -weight for link, weight in weights.items()}, -bias, f"{name}_short"
        )
        self._finish(unit, {(short, 0): -1}, 1)

    def _add_ramp(self, unit: int) -> None:
        name, gain = self._net.units[unit], _gain(self._widths[unit])
        if self._net.activations[unit] == Activation.THRESHOLD:
            short = self._signed_part(unit, -1, self._names.fresh(f"{name}_short"))
            self._finish(unit, {(short, 0): -gain}, 1)
        else:  # as the negation of its opposite, so that it is right on its own line
            over = self._signed_part(unit, 1, self._names.fresh(f"{name}_over"))
            off = self._relu({(over, 0): -gain}, 1, f"{name}_off")
            self._finish(unit, {(off, 0): -1}, 1)

    def _add_piecewise_linear(self, unit: int) -> None:
        net, span = self._net, range(unit, unit + 1)
        halves = self._halves.get(net.units[unit], {})
        for half, sign in halves.items():
            self._signed_part(unit, sign, half, max(0, sign * net.initial[unit]))
        if not halves or len(net.inputs) + unit in self._outputs:
            add_like(self._builder, net, span, rewired(net, span, self._stands_for))

    def _signed_part(self, unit: int, sign: int, name: str, initial: float = 0) -> str:
        """relu(sign * sum), in the unit's own precision."""
        ((weights, bias, _),) = rewired(self._net, range(unit, unit + 1), self._stands_for)
        signed = {link: sign * weight for link, weight in weights.items()}
        single = self._net.wiring.single[unit]
        return self._builder.unit(
            signed, sign * bias, "relu", name=name, initial=initial, float32=single
        )

    def _stands_for(self, link: Link) -> dict[Link, int]:
        source, delay = link
        parts = self._halves.get(source) or {self._bits.get(source, source): 1}
        return {(name, delay): sign for name, sign in parts.items()}

    def _relu(self, weights: Mapping[Link, Number], bias: Number, stem: str) -> str:
        return self._builder.unit(weights, bias, "relu", name=self._names.fresh(stem))

    def _finish(self, unit: int, weights: Mapping[Link, Number], bias: Number) -> None:
        """The last of a unit's ReLUs takes its name."""
        name, note, initial = self._net.units[unit], self._net.notes[unit], self._net.initial[unit]
        self._builder.unit(weights, bias, "relu", name=name, note=note, initial=initial)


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
    if not 1 / _WIDEST < width < _WIDEST:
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
