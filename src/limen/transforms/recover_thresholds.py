"""The threshold network that ReLU or sigmoid units stand for, found from their weights alone.

This is abstract interpretation: each ReLU unit's value is followed as an exact sum of steps, and
the search gives up at the first unit that is no such sum.
"""

import math
from collections import Counter
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple, final

import numpy as np

from limen.network.activations import Activation
from limen.network.builder import Builder, Names
from limen.network.edits import Link, unit_parts, with_outputs
from limen.network.labels import midpoint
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
from limen.transforms.prune import without_dead_units
from limen.transforms.relu import has_input_ramps
from limen.transforms.sigmoid import firing_errors

_LEAST_MARGIN = 0.01  # of a sigmoid's sum from 0
_GRAIN = 4  # sums are followed in quarters
_MOST_STEPS = 4096  # for one unit that clamps a sum


class Hardened(NamedTuple):
    """The two networks are equal, except on the ramps that stand for steps over real inputs."""

    net: Network
    ramps: Mapping[str, float] = {}  # for each such step, its ramp's width as a distance


class _Unlike(Exception):
    pass


class _Sum(NamedTuple):
    """A constant plus multiples of threshold units' signals, or of real inputs."""

    terms: dict[Link, Exact]
    constant: Exact
    rectified: bool = False  # whether the value is relu of that
    real: bool = False
    single: bool = False  # whether a sum of real inputs is taken in float32

    def span(self) -> tuple[Exact, Exact]:
        low = self.constant + sum(min(weight, 0) for weight in self.terms.values())
        high = self.constant + sum(max(weight, 0) for weight in self.terms.values())
        return low, high

    def nearest(self) -> tuple[Exact, Exact]:
        """Over Boolean signals, how near to 0 the sum can come: at or below it, and above it."""
        (*weights, constant), scale = whole_multiples([*self.terms.values(), self.constant])
        step = math.gcd(*weights) or 2 * abs(constant) or 1
        above = (constant - 1) % step + 1
        return exact(Fraction(above - step, scale)), exact(Fraction(above, scale))


def hardened(net: Network, corners: bool = True) -> Hardened | None:
    """With `corners`, inputs are 0 or 1. A sigmoid output counts as firing from 1/2."""
    if not {Activation.RELU, Activation.SIGMOID} & set(net.activations):
        return None
    if net.classes is not None and len(net.classes) > len(net.outputs) and midpoint(net) != 0.5:
        return None  # an output of 0 already counts as firing
    net = without_dead_units(net)
    builder, kinds = Builder(), set(net.activations)
    for name, real in zip(net.inputs, net.real_inputs):
        builder.input(name, real=real and not corners)
    try:
        if Activation.RELU in kinds and kinds <= RECTIFIED:
            return _StepFinder(builder, net, corners).hardened()
        if kinds == {Activation.SIGMOID} and corners:
            return _from_sigmoids(builder, net)
    except _Unlike:
        pass
    return None


def boolean_source(net: Network) -> Network:
    """For the ReLU form of a Boolean network, a threshold network again. Any other is kept."""
    found = hardened(net) if has_input_ramps(net) else None
    return net if found is None else found.net


def _from_sigmoids(builder: Builder, net: Network) -> Hardened:
    # Among several classes the largest output counts, and steps would not say which that is.
    _require(net.classes is None or len(net.outputs) == 1)
    _require(set(net.initial) <= {0, 1})
    margins = []
    for unit, name in enumerate(net.units):
        weights, bias, _ = unit_parts(net, unit)
        below, above = _Sum({k: exact(w) for k, w in weights.items()}, exact(bias)).nearest()
        margins.append(float(min(-below, above)))
        _require(margins[-1] > _LEAST_MARGIN)
        builder.threshold(weights, -bias, name=name, initial=net.initial[unit])
    _require(firing_errors(net, np.array(margins)) is not None)
    return Hardened(with_outputs(builder, net))


@final
class _StepFinder:
    def __init__(self, builder: Builder, net: Network, corners: bool) -> None:
        self._builder, self._net, self._names = builder, net, Names(net.signals)
        self._ramps: dict[str, float] = {}
        self._values = {
            name: _Sum({(name, 0): 1}, 0, real=real and not corners)
            for name, real in zip(net.inputs, net.real_inputs)
        }

    def hardened(self) -> Hardened:
        net, links = self._net, self._net.connections
        # These keep their names, and so must be 0 or 1: outputs, and what is read in a later tick.
        kept = {net.signals[s] for s in {*net.output_signals, *links.sources[links.delays > 0]}}
        _require(not any(self._values[name].real for name in kept & self._values.keys()))
        for unit, name in enumerate(net.units):
            value = self._values[name] = self._value_of(unit)
            if name in kept:
                initial = net.initial[unit]
                _require(not value.rectified and len(value.terms) <= 1)
                _require({*value.span(), initial} <= {0, 1})
                self._builder.threshold(value.terms, 1 - value.constant, name=name, initial=initial)
        return Hardened(with_outputs(self._builder, net), self._ramps)

    def _value_of(self, unit: int) -> _Sum:
        given, bias, _ = unit_parts(self._net, unit)
        read = [_Sum({link: 1}, 0) if link[1] else self._values[link[0]] for link in given]
        weights = [*map(exact, given.values())]
        is_relu = self._net.activations[unit] == Activation.RELU
        single = bool(self._net.wiring.single[unit])
        is_copy = weights == [1] and bias == 0 and not single
        if is_copy and (read[0].rectified or (not read[0].real and read[0].span()[0] >= 0)):
            return read[0]
        if any(each.rectified for each in read):  # only relu(bias - gain * it) may read it
            _require(is_relu and len(read) == 1 and weights[0] < 0)
            if bias != 1:
                return self._clamp(read[0], -weights[0], exact(bias))
            gain = float(-weights[0])
            _require(gain < float(np.finfo(np.float32 if single else float).max))
            return self._ramp(read[0], float(np.float32(gain)) if single else gain)
        if any(each.real for each in read):
            _require(is_relu and all(each.real for each in read))
            return _Sum(dict(zip(given, weights)), exact(bias), True, True, single)
        total = _exact_total(read, weights, bias, single)
        low, high = total.span()
        if is_relu and high <= 0:
            return _Sum({}, 0)
        if len(total.terms) <= 1 and (low >= 0 or not is_relu):
            return total
        _require(is_relu)
        if high == total.nearest()[1]:  # it has one value above 0
            step = self._builder.unit(total.terms, total.constant, "strict", name=self._fresh())
            return _Sum({(step, 0): high}, 0)
        return total._replace(rectified=True)

    def _ramp(self, inner: _Sum, gain: float) -> _Sum:
        """relu(1 - gain * relu(inner)) is 1 up to inner = 0, and 0 from 1 / gain."""
        step = self._at_most(inner, 0)
        if inner.real:
            _require(gain > 0 and (slope := math.hypot(*inner.terms.values())) > 0)
            self._ramps[step] = 1 / gain / slope
        else:
            _require(Fraction(gain) * inner.nearest()[1] >= 1)
        return _Sum({(step, 0): 1}, 0)

    def _clamp(self, inner: _Sum, gain: Exact, top: Exact) -> _Sum:
        """For a whole sum, relu(top - relu(inner)) counts the numbers under top that reach it."""
        numbers = [top, inner.constant, *inner.terms.values()]
        _require(not inner.real and all(number.denominator == 1 for number in numbers))
        _require(gain == 1 and 0 < top <= _MOST_STEPS)
        return _Sum({(self._at_most(inner, most), 0): 1 for most in range(int(top))}, 0)

    def _at_most(self, inner: _Sum, most: int) -> str:
        negated = {link: -weight for link, weight in inner.terms.items()}
        bias, name = most - inner.constant, self._fresh()
        return self._builder.unit(negated, bias, "threshold", name=name, float32=inner.single)

    def _fresh(self) -> str:
        return self._names.fresh("h")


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
    _require(_GRAIN % grain == 0 and grain * max(above, below) <= limit)
    return _Sum({link: exact(weight) for link, weight in terms.items() if weight}, exact(constant))


def _require(condition: object) -> None:
    if not condition:
        raise _Unlike
