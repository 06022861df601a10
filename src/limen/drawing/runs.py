"""A learning run as a series of networks."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from limen.network.builder import Builder
from limen.network.network import Network
from limen.support.errors import OptionError, excerpt

_MOST_FRAMES = 200


class Frame(NamedTuple):
    net: Network
    caption: str
    row: int | None = None  # the mistake that led to it


def network_of(subject: Any) -> Network:
    """A network, a fitted estimator's, or the last of several."""
    if isinstance(subject, list | tuple) and subject:
        subject = subject[-1]
    net = subject if isinstance(subject, Network) else getattr(subject, "network_", None)
    if not isinstance(net, Network):
        raise OptionError(f"{excerpt(subject)} is neither a network nor a fitted estimator")
    return net


def frames_of(subject: Any) -> list[Frame]:
    """From a textbook perceptron or a list of networks; else none. A long run is thinned."""
    if isinstance(subject, list | tuple):
        nets = list(map(network_of, subject))
        if len({(net.signals, net.outputs, net.real_inputs) for net in nets}) > 1:
            raise OptionError("the networks of a run must have the same inputs, units and outputs")
        return [Frame(nets[step], f"step {step}") for step in _thinned(len(nets))]
    if not getattr(subject, "textbook", False):
        return []
    last, updates = network_of(subject), subject.history_
    frames = [Frame(_with_numbers(last, subject.start_), "before learning")]
    for index in _thinned(len(updates)):
        epoch, row, weights, bias = updates[index]
        caption = f"update {index + 1} of {len(updates)}: epoch {epoch}, row {row}"
        frames.append(Frame(_with_numbers(last, (*weights, bias)), caption, row))
    return frames


def required_frames(subject: Any) -> list[Frame]:
    if frames := frames_of(subject):
        return frames
    raise OptionError("updates are drawn from Perceptron(textbook=True), or a list of networks")


def _thinned(count: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, _MOST_FRAMES)).round().astype(int).tolist()


def _with_numbers(net: Network, numbers: Sequence[Any]) -> Network:
    builder = Builder()
    weights = {builder.input(name, real=True): w for name, w in zip(net.inputs, numbers)}
    builder.output(builder.threshold(weights, -numbers[-1], name=net.units[0]), net.outputs[0])
    return builder.build(classes=net.classes)
