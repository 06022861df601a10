"""A specification and a network side by side, stepping together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from limen.circuits.sequential import Latch, System, Unrolling
from limen.circuits.xag import Gates
from limen.support import limits

# From the product's own inputs to those of the specification and of the network.
Feed = Callable[[Gates, Sequence[int]], tuple[Sequence[int], Sequence[int]]]

_MOST_TICKS = 10_000  # a proof lays out the gates for each


class Product(NamedTuple):
    system: System  # it has only the latches that can reach an output
    triples: list[tuple[int, int, int]]  # for each output: wanted, actual, and whether it counts
    own_latches: int  # the nodes from here on are the network's latches


def product(
    spec: System,
    net: System,
    places: Sequence[int],
    n_inputs: int,
    feed: Feed,
    period: int,
    latency: int,
) -> Product:
    """A step is `period` ticks of the network, whose answers come `latency` ticks late."""
    limits.require(max(latency, period), _MOST_TICKS, "ticks of latency or period to check")
    late, tick = divmod(latency, period)
    gates = Gates(n_inputs + len(spec.latches) + 2 * late * len(places) + len(net.latches))
    system, free = System(gates, n_inputs), iter(gates.inputs[n_inputs:])

    def include(
        part: System, given: Sequence[int], literals: Sequence[int], ticks: int, at: int
    ) -> list[int]:
        found: dict[int, int] = {}
        waiting: list[int] = []

        def start(node: int) -> int:
            found[node] = next(free)
            waiting.append(node)
            if node in part.names:
                system.names[found[node] >> 1] = part.names[node]
            return found[node]

        def note(literal: int, operands: Sequence[int]) -> int:
            system.units.setdefault(literal >> 1, operands)
            return literal

        unrolling = Unrolling(part, gates, lambda step, index: given[index], start)
        unrolling.merge = note
        results = [unrolling.at(literal, at) for literal in literals]
        for node in waiting:
            following = unrolling.at(2 * node, ticks)
            system.latches[found[node] >> 1] = Latch(following, part.latches[node].initial)
        return results

    spec_inputs, net_inputs = feed(gates, gates.inputs[:n_inputs])
    wanted = include(spec, spec_inputs, spec.outputs, 1, 0)
    wanted[len(places) :] = [literal ^ 1 for literal in wanted[len(places) :]]
    for _ in range(late):
        delayed = {literal: next(free) for literal in dict.fromkeys(wanted)}
        system.latches |= {own >> 1: Latch(literal, 0) for literal, own in delayed.items()}
        wanted = [delayed[literal] for literal in wanted]
    own_latches = n_inputs + len(system.latches) + 1
    actual = include(net, net_inputs, [net.outputs[place] for place in places], period, tick)
    return Product(system, list(zip(wanted, actual, wanted[len(places) :])), own_latches)
