"""From a network's outputs to class labels."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from limen.network.activations import Activation
from limen.network.metadata import Label
from limen.support.errors import NetworkError
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network


def label_rows(net: Network, outputs: Array) -> Array:
    """The class of the largest output; the first wins a tie.

    Without classes, a lone Boolean output gives 0 or 1, and several outputs give their names.
    A multilabel network gives 0 or 1 for each output.
    """
    if net.meaning.multilabel:
        return (outputs >= midpoint(net)).astype(int)
    classes = net.classes or (net.outputs if len(net.outputs) > 1 else (0, 1))
    if (
        net.classes is None
        and len(net.outputs) == 1
        and not (midpoint(net) or outputs.dtype == bool)
    ):
        raise NetworkError("this network has no classes; net(X) gives its values")
    chosen, best = outputs.argmax(axis=1), outputs.max(axis=1)
    if len(classes) > len(net.outputs):
        chosen = np.where(best >= midpoint(net), chosen + 1, 0)
    elif outputs.dtype == bool and not best.all():
        raise NetworkError(f"no output fires on row {best.argmin()}, so it has no class")
    mixed = len({type(label) for label in classes}) > 1
    return np.array(classes, object if mixed else None)[chosen]


def as_decisions(net: Network, outputs: Array) -> Array:
    """A classifier's smooth outputs as the 0 and 1 that they decide. Others stay as they are."""
    if net.classes is None or net.output_type is bool:
        return outputs
    wins = np.arange(outputs.shape[1]) == outputs.argmax(axis=1)[:, None]
    return wins & (outputs >= midpoint(net)) if len(net.classes) > outputs.shape[1] else wins


def plain_labels(classes: Array) -> list[Label]:
    """An estimator's classes, as a network can keep them."""
    return [each if isinstance(each, Label) else str(each) for each in classes.tolist()]


def class_names(classes: Sequence[Label], outputs: int) -> list[str] | None:
    """Each output is named for its class, where the labels allow."""
    names = [str(label) for label in classes[-outputs:]]
    return names if all(names) and len(set(names)) == outputs else None


def midpoint(net: Network) -> float:
    """The value from which an output counts as firing."""
    signal = net.output_signals[0]
    unit = signal - len(net.inputs)
    kind = net.activations[unit] if unit >= 0 else None
    ramp = kind == Activation.RELU and net.classes is not None  # a step, after `to_relu`
    smooth = ramp or kind in (Activation.SIGMOID, Activation.SOFTMAX)
    return 0.5 if smooth or net.boolean[signal] else 0


_midpoint = midpoint  # until transforms/negate.py has moved
