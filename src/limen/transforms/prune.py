"""Dropping the units that no output depends on."""

from limen.network.edits import add_like, with_inputs, with_outputs
from limen.network.graph import cone
from limen.network.network import Network
from limen.transforms.checking import same_function


def pruned(net: Network) -> Network:
    return same_function(net, without_dead_units(net))


def without_dead_units(net: Network) -> Network:
    live = cone(net, net.output_signals)[len(net.inputs) :]
    if live.all():
        return net
    builder = with_inputs(net)
    for span in net.spans:
        if live[span.start]:
            add_like(builder, net, span)
    return with_outputs(builder, net)
