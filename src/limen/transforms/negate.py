"""A two-class network whose lone output fires for the other class."""

from limen.network.activations import Activation
from limen.network.builder import Names
from limen.network.edits import add_like, with_inputs, with_outputs
from limen.network.labels import midpoint
from limen.network.network import Network


def negated(net: Network) -> Network:
    """Every row keeps its label: the output is negated, and the classes change places."""
    (signal,) = net.output_signals
    builder, output = with_inputs(net), net.signals[signal]
    for span in net.spans:
        add_like(builder, net, span)
    name = Names(net.signals).fresh(f"not_{output}")
    initial = float(net.signal_initial[signal] < midpoint(net))
    builder.unit({output: -1}, midpoint(net), Activation.STRICT, name=name, initial=initial)
    classes = None if net.classes is None else net.classes[::-1]
    return with_outputs(builder, net, {output: name}, classes=classes, error=None)
