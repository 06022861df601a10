"""A learning run as a series of networks."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from limen.network import edits
from limen.network.network import Network
from limen.support.errors import OptionError, excerpt
from limen.support.numbers import Exact

_MOST_FRAMES = 200


class Frame(NamedTuple):
    net: Network
    caption: str
    row: int | None = None  # the mistake that led to it
    number: int | None = None  # of a perceptron's update; 0 is the start
    vector: Sequence[Exact] = ()  # a perceptron's exact weights, and then its bias


def network_of(subject: Any) -> Network:
    """A network, a fitted estimator's, or the last of several."""
    if isinstance(subject, Mapping):
        subject = list(subject.values())
    if isinstance(subject, list | tuple) and subject:
        subject = subject[-1]
    net = subject if isinstance(subject, Network) else getattr(subject, "network_", None)
    if not isinstance(net, Network):
        raise OptionError(f"{excerpt(subject)} is neither a network nor a fitted estimator")
    return net


def frames_of(subject: Any, most: int = _MOST_FRAMES) -> list[Frame]:
    """From a textbook perceptron, a list of networks or a mapping from epochs to them; else none.

    A long run is thinned.
    """
    if isinstance(subject, list | tuple):
        return _series({f"step {step}": net for step, net in enumerate(subject)}, most)
    if isinstance(subject, Mapping):
        return _series({f"epoch {epoch}": net for epoch, net in subject.items()}, most)
    if not getattr(subject, "textbook", False):
        return []
    last, updates, start = network_of(subject), subject.history_, subject.start_
    frames = [Frame(_with_numbers(last, start), "before learning", None, 0, start)]
    for index in _thinned(len(updates), most - 1):
        epoch, row, weights, bias = updates[index]
        caption = f"update {index + 1} of {len(updates)}: epoch {epoch}, row {row}"
        vector = (*weights, bias)
        frames.append(Frame(_with_numbers(last, vector), caption, row, index + 1, vector))
    return frames


def required_frames(subject: Any, most: int = _MOST_FRAMES) -> list[Frame]:
    """As `frames_of`, and from an MLP too."""
    if frames := frames_of(getattr(subject, "networks_", subject), most):
        return frames
    raise OptionError(
        "only an MLP and the textbook perceptron keep their updates; else give a list of networks"
    )


def _series(steps: Mapping[str, Any], most: int) -> list[Frame]:
    frames = [Frame(network_of(each), caption) for caption, each in steps.items()]
    if len({(net.signals, net.outputs, net.real_inputs) for net, *_ in frames}) > 1:
        raise OptionError("the networks of a run must have the same inputs, units and outputs")
    return [frames[step] for step in _thinned(len(frames), most)]


def _thinned(count: int, most: int) -> list[int]:
    return np.linspace(0, count - 1, min(count, most)).round().astype(int).tolist()


def _with_numbers(net: Network, numbers: Sequence[Any]) -> Network:
    builder, weights = edits.with_inputs(net), dict(zip(net.inputs, numbers))
    builder.output(builder.threshold(weights, -numbers[-1], name=net.units[0]), net.outputs[0])
    return builder.build(classes=net.classes, encoding=net.encoding)
