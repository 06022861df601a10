"""A row's label, and the claim that other inputs get the same one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.network import reference, rows
from limen.network.labels import label_rows, midpoint
from limen.network.network import Network
from limen.support.errors import InputError, NetworkError
from limen.support.names import quoted
from limen.support.numbers import Array
from limen.verify.bounding.decisions import chosen, fires
from limen.verify.bounding.logic import Truth
from limen.verify.bounding.query import Query


def one_row(net: Network, row: Any) -> Array:
    """The network's inputs, from those or from a raw row of its table."""
    if net.clocked:
        raise NetworkError("this network has delays; unroll it for some ticks first")
    table, _ = rows.as_inputs(net, row, {})
    if len(table) != 1:
        raise InputError(f"give one row, not {len(table):,}")
    return rows.as_floats(net, table)[0]


@final
@dataclass(frozen=True)
class Labelling:
    """How a network's outputs give a label.

    Outputs that each say yes or no on their own, as an adder's do, give a tuple of bits.
    """

    net: Network

    def __post_init__(self) -> None:
        net = self.net
        is_number = net.classes is None and len(net.outputs) == 1 and net.output_type is not bool
        if is_number and not midpoint(net):
            raise NetworkError(
                "this network gives a number and not a label; "
                f"check a property of it, such as {quoted(net.outputs[0])} <= 1"
            )

    @property
    def is_bitwise(self) -> bool:
        net = self.net
        return net.meaning.multilabel or (net.classes is None and net.output_type is bool)

    def at(self, inputs: Array) -> Any:
        """The label of one row of inputs, by the reference evaluator."""
        with np.errstate(all="ignore"):
            return self.of(reference.outputs(self.net, inputs[None, None])[0])

    def of(self, values: Array) -> Any:
        """The label of one row of outputs. It is None where one must fire, and none does."""
        net = self.net
        if self.is_bitwise:
            bits = (values >= midpoint(net)).astype(int).tolist()
            return bits[0] if len(bits) == 1 else tuple(bits)
        if net.output_type is bool and len(net.classes or ()) == len(values) and not values.any():
            return None
        return label_rows(net, values[None]).tolist()[0]

    def summary(self, values: Array) -> Array:
        """For many rows of outputs, a short row each. Rows with the same one have one label."""
        firing = values >= midpoint(self.net)
        if self.is_bitwise:
            return np.packbits(firing, axis=1)
        return np.column_stack([values.argmax(axis=1), firing.any(axis=1)])

    def claim(self, query: Query, outputs: Sequence[int], label: Any) -> Truth:
        """That the network, with these signals as its outputs, gives this label."""
        net = self.net
        firing = [fires(query, net, output) for output in outputs]
        if self.is_bitwise or (net.classes is None and len(outputs) == 1):
            bits = label if isinstance(label, tuple) else [label]
            return query.all_of([on if bit else ~on for on, bit in zip(firing, bits)])
        classes: list[Any] = [*(net.classes or net.outputs)]
        ways = [
            chosen(query, net, outputs, place)
            for place, own in enumerate(classes[-len(outputs) :])
            if own == label
        ]
        if label is None or (len(classes) > len(outputs) and label == classes[0]):
            ways.append(~query.any_of(firing))
        return query.any_of(ways)
