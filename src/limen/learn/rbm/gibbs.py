"""Gibbs sampling of a restricted Boltzmann machine as a network with loops: a step a tick.

A well-learned machine mixes slowly, and a chain from a blank state may never leave it. So the
first tick's noise picks one of many starting states that are already drawn from the machine.
"""

from collections.abc import Sequence

import numpy as np

from limen.network.builder import Builder, fresh_names
from limen.network.encoding import Encoding
from limen.network.network import Network
from limen.support.numbers import Array


def gibbs_network(
    weights: Array, starts: Array, encoding: Encoding, off: float, on: float
) -> Network:
    """`weights` is (hidden + 1, visible + 1), biases last. `starts` are visible states, of bits."""
    builder, (hidden, visible) = Builder(), (size - 1 for size in weights.shape)
    noise = [builder.input(f"noise{k}", real=True) for k in range(hidden + visible + 1)]
    names = fresh_names(set(encoding.inputs))

    def fresh(count: int) -> list[str]:
        return [next(names) for _ in range(count)]

    def drawn(chances: Sequence[str], noise: Sequence[str]) -> list[str]:
        return [
            builder.threshold({chance: 1, uniform: -1}, 0, strict=True, name=next(names))
            for chance, uniform in zip(chances, noise)
        ]

    # A staircase over one noise: each step that is on turns one starting state into the next.
    states, counts = np.unique(starts.astype(float), axis=0, return_counts=True)
    begun = builder.threshold({}, 0, name=next(names), note="on from the first tick")
    steps = [
        builder.threshold({noise[-1]: 1, (begun, 1): -2}, edge, name=next(names))
        for edge in ((counts.cumsum() - counts) / len(starts)).tolist()
    ]
    start = builder.layer(steps, np.diff(states, axis=0, prepend=0).T, names=fresh(visible))
    between = weights[:-1, :-1].astype(float)
    up = builder.layer(start, between, weights[:-1, -1], "sigmoid", names=fresh(hidden))
    H = drawn(up, noise[:hidden])
    down = builder.layer(H, between.T, weights[-1, :-1], "sigmoid", names=fresh(visible))
    V = drawn(down, noise[hidden:])
    builder.connect(up, V, between, delay=1)
    for unit, name in zip(V, encoding.inputs):
        if (off, on) != (0, 1):
            unit = builder.unit({unit: on - off}, off, name=next(names))
        builder.output(unit, name)
    return builder.build(domain=[(0, 1)] * len(noise), picture=encoding.picture)
