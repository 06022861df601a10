"""Dropping the units that no output depends on."""

from limen.network.edits import add_like, with_inputs, with_outputs
from limen.network.network import Network
from limen.transforms.checking import same_function


def pruned(net: Network) -> Network:
    return same_function(net, without_dead_units(net))


def without_dead_units(net: Network) -> Network:
    first, links = len(net.inputs), net.connections
    starts, span_of = links.starts.tolist(), [span for span in net.spans for _ in span]
    live: set[range] = set()
    waiting = list(net.output_signals)
    while waiting:
        if (unit := waiting.pop() - first) >= 0 and (span := span_of[unit]) not in live:
            live.add(span)
            waiting += links.sources[starts[span.start] : starts[span.stop]].tolist()
    if len(live) == len(net.spans):
        return net
    builder = with_inputs(net)
    for span in net.spans:
        if span in live:
            add_like(builder, net, span)
    return with_outputs(builder, net)
