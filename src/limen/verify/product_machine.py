"""The product machine: a specification and a network side by side, stepping together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from limen.circuits.sequential import Latch, System, Unrolling
from limen.circuits.truth_tables import as_column, as_integer
from limen.circuits.xag import Gates
from limen.support import limits
from limen.support.numbers import Array

# From the product's own inputs to those of the specification and of the network.
Feed = Callable[[Gates, Sequence[int]], tuple[Sequence[int], Sequence[int]]]

_MOST_TICKS = 10_000  # a proof lays out the gates for each


class Side(NamedTuple):
    """One side. A step is `period` ticks, and its answers come `latency` ticks late."""

    system: System
    latency: int = 0
    period: int = 1

    @property
    def steps_late(self) -> int:
        return self.latency // self.period

    def run(self, X: Array) -> tuple[Array, Array]:
        """Its answers, and where it cares, as far as the steps (sequences, steps, inputs) tell."""
        system, count = self.system, len(X)
        ones, outputs = (1 << count) - 1, []
        state = {node: ones * latch.initial for node, latch in system.latches.items()}
        for tick in range(X.shape[1] * self.period):
            given = [as_integer(column) for column in X[:, tick // self.period].T.astype(bool)]
            values = system.step(given, state, ones)
            state = system.after(values, ones)
            bits = (values[each >> 1] ^ (ones if each & 1 else 0) for each in system.outputs)
            outputs.append([as_column(each, count) for each in bits])
        answers: Array = np.array(outputs).transpose(2, 0, 1)[:, self.latency :: self.period]
        wanted, free = np.split(answers, 2, axis=2)
        return wanted, ~free


class ProductMachine(NamedTuple):
    system: System  # it has only the latches that can reach an output
    triples: list[tuple[int, int, int]]  # for each output: wanted, actual, and whether it counts
    own_latches: int  # the nodes from here on are the network's latches
    late: int  # the steps before any output counts


def product(
    spec: Side, net: Side, places: Sequence[int], n_inputs: int, feed: Feed
) -> ProductMachine:
    """The side that answers sooner is delayed, so that both answer for the same step."""
    longest = max(spec.latency, spec.period, net.latency, net.period)
    limits.require(longest, _MOST_TICKS, "ticks of latency or period to check")
    late = max(spec.steps_late, net.steps_late)
    n_latches = len(spec.system.latches) + len(net.system.latches) + 2 * late * len(places)
    gates = Gates(n_inputs + n_latches)
    system, free = System(gates, n_inputs), iter(gates.inputs[n_inputs:])

    def include(machine: Side, given: Sequence[int], literals: Sequence[int]) -> list[int]:
        part = machine.system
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
        results = [unrolling.at(literal, machine.latency % machine.period) for literal in literals]
        for node in waiting:
            following = unrolling.at(2 * node, machine.period)
            system.latches[found[node] >> 1] = Latch(following, part.latches[node].initial)
        return results

    def delayed(literals: list[int], steps: int) -> list[int]:
        for _ in range(steps):
            later = {literal: next(free) for literal in dict.fromkeys(literals)}
            system.latches |= {own >> 1: Latch(literal, 0) for literal, own in later.items()}
            literals = [later[literal] for literal in literals]
        return literals

    spec_inputs, net_inputs = feed(gates, gates.inputs[:n_inputs])
    outputs = include(spec, spec_inputs, spec.system.outputs)
    wanted, dont_cares = outputs[: len(places)], outputs[len(places) :]
    counts = delayed([literal ^ 1 for literal in dont_cares], spec.steps_late)
    outputs = delayed(wanted + counts, late - spec.steps_late)
    wanted, counts = outputs[: len(places)], outputs[len(places) :]
    own_latches = n_inputs + len(system.latches) + 1
    actual = include(net, net_inputs, [net.system.outputs[place] for place in places])
    actual = delayed(actual, late - net.steps_late)
    return ProductMachine(system, list(zip(wanted, actual, counts)), own_latches, late)
