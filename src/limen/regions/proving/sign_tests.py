"""The places where a network turns real sums into Booleans: thresholds and winners."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple, final

import numpy as np

from limen.network.activations import Activation, Curvature
from limen.network.network import Network
from limen.regions.proving.slabs import only_compares
from limen.support.errors import NetworkError, excerpt
from limen.support.numbers import Array
from limen.syntax.linear import Linear, total
from limen.verify.rounding import error_bounds

_BY_SIGN = (Activation.LINEAR, Activation.SIGMOID, Activation.TANH)  # a lone output, that is


@final
class NotPiecewiseLinear(NetworkError):
    """The network's decisions are not logic over half-spaces, or not in a form that is known."""


class SignTest(NamedTuple):
    """Whether a unit's sum reaches 0, or in a winner-take-all whether it reaches its rival's."""

    signal: int
    rival: int | None
    strict: bool
    logical: Linear[int]  # what the sum takes from Boolean signals
    sources: frozenset[int]
    error: Array  # as in `verify.rounding`
    key: Hashable  # None if floats decide it exactly
    sign: int = 1  # tests with one key have the same float sum, times this


def with_boolean_outputs(net: Network) -> Network:
    """A classifier's smooth outputs as the thresholds or the winner that give the same labels."""
    first, kinds = len(net.inputs), list(net.activations)
    units = [signal - first for signal in net.output_signals]
    span = range(units[0], units[0] + len(units))
    is_read = np.isin(net.output_signals, net.connections.sources).any()
    if net.classes is None or net.output_type is bool or is_read or min(units) < 0:
        return net
    if len(units) == 1 and len(net.classes) == 2 and kinds[units[0]] in _BY_SIGN:
        kinds[units[0]] = Activation.THRESHOLD
        return replace(net, activations=tuple(kinds))
    in_order = span in net.groups or {kinds[unit] for unit in units} == {Activation.LINEAR}
    if units != list(span) or not in_order or len(net.classes) != len(units):
        return net
    kinds[span.start : span.stop] = [Activation.WINNER] * len(span)
    groups = sorted({*net.groups, span}, key=lambda group: group.start)
    return replace(net, activations=tuple(kinds), groups=tuple(groups))


def sign_tests(
    net: Network, source: Network, units: Sequence[int], axes: Sequence[int]
) -> Iterator[SignTest]:
    """Among these units of `net`, which is `source` with Boolean outputs."""
    first, logical = len(net.inputs), _logical_parts(net, units)
    errors = error_bounds(net, units, axes)
    if not all(np.isfinite(error).all() for error in errors.values()):
        raise NotPiecewiseLinear("its sums are too large for float64")
    sources = {first + unit: net.wiring.terms_of(unit)[0].tolist() for unit in units}
    for unit in units:
        signal, kind, single = first + unit, net.activations[unit], net.wiring.single[unit]
        roundings = source.activations[unit].record.roundings  # sigmoid(-1e-17) rounds to 1/2
        errors[signal][-1] += roundings * np.finfo(np.float32 if single else float).eps
        if kind.record.curvature is Curvature.STEP:
            numbers, read = net.exact_numbers(unit), sources[signal]
            sign = 1 if numbers[0] > 0 else -1
            key = (single, roundings, *read, *(sign * number for number in numbers))
            yield SignTest(
                signal,
                None,
                kind == Activation.STRICT,
                logical[signal],
                frozenset(read),
                errors[signal],
                key if roundings or not only_compares(net, unit) else None,
                sign,
            )
    for group in net.groups:
        for a, b in combinations([first + unit for unit in group if first + unit in sources], 2):
            both, difference = frozenset(sources[a] + sources[b]), logical[a].minus(logical[b])
            yield SignTest(a, b, False, difference, both, errors[a] + errors[b], (a, b))


def _logical_parts(net: Network, units: Sequence[int]) -> dict[int, Linear[int]]:
    """For each unit's sum, the weights of the Boolean signals that reach it."""
    first, parts = len(net.inputs), dict[int, Linear[int]]()
    for unit in units:
        kind, name = net.activations[unit], excerpt(net.units[unit])
        curvature = kind.record.curvature
        if not kind.record.boolean and curvature not in (Curvature.STRAIGHT, Curvature.HINGE):
            raise NotPiecewiseLinear(f"{name} is a {kind} unit, which is not piecewise linear")
        terms = zip(net.wiring.terms_of(unit)[0].tolist(), net.exact_numbers(unit))
        parts[first + unit] = total(
            Linear({source: weight}) if net.boolean[source] else parts[source].times(weight)
            for source, weight in terms
            if source >= first
        )
        if parts[first + unit].terms and curvature is Curvature.HINGE:
            raise NotPiecewiseLinear(f"{name} is a ReLU that reads threshold units")
    return parts
