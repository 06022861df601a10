"""Two networks as one: in series, or side by side."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from limen.network.builder import Builder, Names
from limen.network.edits import add_like, rewired, with_inputs
from limen.network.network import Network
from limen.support.errors import NetworkError, OptionError, counted, excerpt, listed
from limen.transforms import checking


def in_series(front: Network, back: Network) -> Network:
    _require_joinable(front, back)
    places = _feeding(front, back)
    builder, names, fed = with_inputs(front), Names(front.signals), {}
    _include(builder, front, dict(zip(front.signals, front.signals)))
    links = back.connections
    # Over Boolean signals a threshold is decided exactly, which could move a tie of the back's.
    rounds = back.boolean.any() and ((links.weights % 1).any() or (back.bias % 1).any())
    for index, (name, place) in enumerate(zip(back.inputs, places)):
        signal = front.output_signals[place]
        fed[name], is_bit = front.signals[signal], front.boolean[signal]
        if not is_bit and not back.real_inputs[index]:
            raise NetworkError(
                f"the output {excerpt(front.outputs[place])} is real, "
                f"and the input {excerpt(name)} takes only 0 or 1"
            )
        starts_on = back.clocked and front.signal_initial[signal]
        if back.real_inputs[index] and (starts_on or (is_bit and rounds)):
            fed[name] = builder.unit({fed[name]: 1}, name=names.fresh(name))
        elif starts_on:  # an input is 0 before tick 0
            fed[name] = builder.threshold({fed[name]: 1}, 1, name=names.fresh(name))
    moved = fed | {name: names.fresh(name) for name in back.units}
    _include(builder, back, moved)
    for name, signal in zip(back.outputs, back.output_signals):
        builder.output(moved[back.signals[signal]], name)
    result = builder.build(
        classes=back.classes,
        alphabet=front.alphabet,
        domain=front.meaning.domain,
        encoding=front.meaning.encoding,
        latency=front.latency + back.latency,
        period=max(front.period, back.period),
    )
    X = checking.samples(result)
    expected = checking.run(back, checking.run(front, X)[1][..., places])[1]
    checking.require_alike(expected, checking.run(result, X)[1])
    return checking.with_true_classes(back, result)


def side_by_side(left: Network, right: Network) -> Network:
    _require_joinable(left, right)
    if left.latency != right.latency:
        raise NetworkError(f"their latencies differ: {left.latency} and {right.latency} ticks")
    builder, kinds = with_inputs(left), dict(zip(left.inputs, left.real_inputs))
    for name, real in zip(right.inputs, right.real_inputs):
        if name not in kinds:
            kinds[builder.input(name, real=real)] = real
        elif kinds[name] != real:
            raise NetworkError(
                f"the input {excerpt(name)} is real in one, and Boolean in the other"
            )
    names, outputs = Names(kinds), Names()
    for net in (left, right):
        moved = dict(zip(net.signals, [*net.inputs, *map(names.fresh, net.units)]))
        _include(builder, net, moved)
        for name, signal in zip(net.outputs, net.output_signals):
            builder.output(moved[net.signals[signal]], outputs.fresh(name))
    boxes = [net.domain for net in (left, right) if net.domain is not None]
    fields: dict[str, Any] = {}
    if len(boxes) == 2 and all(boxes[0].get(name, ends) == ends for name, ends in boxes[1].items()):
        errors = left.error, right.error
        error = None if None in errors else max(each or 0 for each in errors)
        fields = {"domain": [*(boxes[0] | boxes[1]).values()], "error": error}
    for shared in ("alphabet", "encoding"):  # which go with the inputs by position
        own, other = getattr(left.meaning, shared), getattr(right.meaning, shared)
        if left.inputs == right.inputs and own == other:
            fields[shared] = own
    result = builder.build(
        latency=left.latency,
        period=max(left.period, right.period),
        **fields,
    )
    X, place = checking.samples(result), {name: index for index, name in enumerate(kinds)}
    own = [checking.run(net, X[..., [place[n] for n in net.inputs]])[1] for net in (left, right)]
    checking.require_alike(np.concatenate(own, axis=2), checking.run(result, X)[1])
    return result


def _include(builder: Builder, net: Network, moved: Mapping[str, str]) -> None:
    for span in net.spans:
        parts = rewired(net, span, lambda link: {(moved[link[0]], link[1]): 1})
        add_like(builder, net, span, parts, [moved[net.units[unit]] for unit in span])


def _require_joinable(one: Network, other: object) -> None:
    if not isinstance(other, Network):
        raise OptionError(f"a network joins another network, not {excerpt(other)}")
    if one.clocked and other.clocked and one.period != other.period:
        raise NetworkError(f"their steps differ: {one.period} and {other.period} ticks")


def _feeding(front: Network, back: Network) -> list[int]:
    """For each of the back's inputs, its place among the front's outputs."""
    place = {name: index for index, name in enumerate(front.outputs)}
    if all(name in place for name in back.inputs):
        return [place[name] for name in back.inputs]
    in_order = all(place.get(name, index) == index for index, name in enumerate(back.inputs))
    if len(place) != len(back.inputs) or not in_order:
        raise NetworkError(
            f"{counted(len(place), 'output')} ({listed(place)}) cannot feed "
            f"{counted(len(back.inputs), 'input')} ({listed(back.inputs)}), by name or in order"
        )
    return list(range(len(place)))
