"""The threshold network that ReLU or sigmoid units stand for, found from their weights alone."""

import math
from collections import Counter
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from limen.network.activations import Activation
from limen.network.builder import Builder, Names
from limen.network.edits import Link, unit_parts, with_outputs
from limen.network.network import Network
from limen.support.numbers import (
    FLOAT_INTEGERS,
    SINGLE_INTEGERS,
    Exact,
    Number,
    exact,
    whole_multiples,
)
from limen.transforms.layered import RECTIFIED
from limen.transforms.relu import on_corners
from limen.transforms.sigmoid import firing_errors


class Hardened(NamedTuple):
    net: Network
    band: float = 0  # from the lines over real inputs, within which the two may differ


class _Unlike(Exception):
    pass


class _Sum(NamedTuple):
    """A constant plus multiples of threshold units' signals, or of real inputs."""

    terms: dict[Link, Exact]
    constant: Exact
    rectified: bool = False  # whether the value is relu of that
    real: bool = False

    def span(self) -> tuple[Exact, Exact]:
        high = self.constant + sum(max(weight, 0) for weight in self.terms.values())
        return high - sum(max(weight, -weight) for weight in self.terms.values()), high

    def nearest(self) -> tuple[Exact, Exact]:
        """Over Boolean signals, how near to 0 the sum can come: at or below it, and above it."""
        (*weights, constant), scale = whole_multiples([*self.terms.values(), self.constant])
        step = math.gcd(*weights) or 2 * abs(constant) or 1
        above = (constant - 1) % step + 1
        return exact(Fraction(above - step, scale)), exact(Fraction(above, scale))


def hardened(net: Network, corners: bool = True) -> Hardened | None:
    """With `corners`, inputs are 0 or 1. A sigmoid output counts as firing from 1/2."""
    builder = Builder()
    for name, real in zip(net.inputs, net.real_inputs):
        builder.input(name, real=real and not corners)
    kinds = set(net.activations)
    try:
        if Activation.RELU in kinds and kinds <= RECTIFIED:
            return _from_relus(builder, net, corners)
        if kinds == {Activation.SIGMOID} and corners and set(net.initial) <= {0, 1}:
            return _from_sigmoids(builder, net)
    except _Unlike:
        pass
    return None


def boolean_source(net: Network) -> Network:
    """For the ReLU form of a Boolean network, a threshold network again. Any other is kept."""
    return found.net if on_corners(net) is not net and (found := hardened(net)) else net


def _from_sigmoids(builder: Builder, net: Network) -> Hardened:
    margins = []
    for unit, name in enumerate(net.units):
        weights, bias, _ = unit_parts(net, unit)
        below, above = _Sum({k: exact(w) for k, w in weights.items()}, exact(bias)).nearest()
        margins.append(float(min(-below, above)))
        _require(margins[-1] > 0.01)
        builder.threshold(weights, -bias, name=name, initial=net.initial[unit])
    _require(firing_errors(net, np.array(margins)) is not None)
    return Hardened(with_outputs(builder, net))


def _from_relus(builder: Builder, net: Network, corners: bool) -> Hardened:
    links, names, band = net.connections, Names(net.signals), 0.0
    values = {
        name: _Sum({(name, 0): 1}, 0, real=real and not corners)
        for name, real in zip(net.inputs, net.real_inputs)
    }
    # These keep their names, and so must be 0 or 1: outputs, and what is read in a later tick.
    kept = {net.signals[s] for s in {*net.output_signals, *links.sources[links.delays > 0]}}
    _require(not any(values[name].real for name in kept & values.keys()))

    def fires(weights: dict[Link, Exact], bias: Exact, kind: str, height: Exact) -> _Sum:
        bit = builder.unit(weights, bias, kind, name=names.fresh("h"))
        return _Sum({(bit, 0): height}, 0)

    for unit, name in enumerate(net.units):
        given, bias, _ = unit_parts(net, unit)
        read = [_Sum({link: 1}, 0) if link[1] else values[link[0]] for link in given]
        weights, is_relu = [*map(exact, given.values())], net.activations[unit] == Activation.RELU
        if any(each.rectified for each in read):  # only a ramp may read it: relu(1 - gain * it)
            _require(is_relu and len(read) == 1 and weights[0] < 0 and bias == 1)
            if (inner := read[0]).real:
                band = max(band, -1 / weights[0] / math.hypot(*inner.terms.values()))
            else:
                _require(-weights[0] * inner.nearest()[1] >= 1)
            negated = {link: -weight for link, weight in inner.terms.items()}
            value = fires(negated, -inner.constant, "threshold", 1)
        elif any(each.real for each in read):
            _require(is_relu and all(each.real for each in read))
            value = _Sum(dict(zip(given, weights)), exact(bias), rectified=True, real=True)
        else:
            value = _exact_total(read, weights, bias, net.wiring.single[unit])
            low, high = value.span()
            if is_relu and high <= 0:
                value = _Sum({}, 0)
            elif len(value.terms) > 1 or (is_relu and low < 0):
                _require(is_relu)
                if high == value.nearest()[1]:  # its one value above 0
                    value = fires(value.terms, value.constant, "strict", high)
                else:
                    value = value._replace(rectified=True)
        values[name] = value
        if name in kept:
            _require(not value.rectified and {*value.span(), net.initial[unit]} <= {0, 1})
            builder.threshold(value.terms, 1 - value.constant, name=name, initial=net.initial[unit])
    return Hardened(with_outputs(builder, net), band)


def _exact_total(read: list[_Sum], weights: list[Exact], bias: Number, single: bool) -> _Sum:
    """A weighted sum, if floats take it with no rounding: all is in quarters, and small enough."""
    terms: Counter[Link] = Counter()
    constant, grain = exact(bias), exact(bias).denominator
    above, below = max(constant, 0), max(-constant, 0)
    for value, weight in zip(read, weights):
        _require(weight.denominator == 1)
        ends = [weight * end for end in value.span()]
        above, below = above + max(*ends, 0), below - min(*ends, 0)
        grain = math.lcm(grain, *(end.denominator for end in ends))
        constant += weight * value.constant
        terms.update({link: weight * own for link, own in value.terms.items()})
    limit = SINGLE_INTEGERS if single else FLOAT_INTEGERS
    _require(4 % grain == 0 and grain * max(above, below) <= limit)
    return _Sum({link: exact(weight) for link, weight in terms.items() if weight}, exact(constant))


def _require(condition: object) -> None:
    if not condition:
        raise _Unlike
