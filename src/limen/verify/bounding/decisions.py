"""What a classifier decides, as truths in a query. It follows `limen.network.labels`."""

from collections.abc import Sequence

from limen.network.labels import midpoint
from limen.network.network import Network
from limen.support.numbers import exact
from limen.verify.bounding.logic import Truth
from limen.verify.bounding.query import Query, constant, signal


def fires(query: Query, net: Network, output: int) -> Truth:
    """Whether an output's signal has reached the value from which it counts as firing."""
    return query.positive(signal(output).minus(constant(exact(midpoint(net)))))


def chosen(query: Query, net: Network, outputs: Sequence[int], place: int) -> Truth:
    """Whether this output is the first of the largest, and fires if it has to."""
    wins = query.wins([*map(signal, outputs)], place)
    if net.output_type is bool or len(net.classes or ()) > len(outputs):
        return query.all_of([wins, fires(query, net, outputs[place])])
    return wins


def on_and_off(
    query: Query, net: Network, outputs: Sequence[int], place: int
) -> tuple[Truth, Truth]:
    """Where an output decides for 1, and where for 0. Without classes it must be that number."""
    if net.classes is not None and net.output_type is not bool:
        on = chosen(query, net, outputs, place)
        return on, ~on
    on, off = (query.zero(signal(outputs[place]).minus(constant(bit))) for bit in (1, 0))
    return on, off
