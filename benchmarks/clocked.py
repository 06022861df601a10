"""net.run against NumPy and SciPy loops: python benchmarks/clocked.py [logic] [texts] [dense]"""

import dataclasses
import sys
import time
import tracemalloc
from functools import partial

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

import limen
from common import CORPUS, best_time, header, row, timed
from limen.network.activations import Activation

TICKS, SEQUENCES, BATCH_TICKS = 20_000, 4096, 256


def step_loop(net, dense):
    """A product for each level of each tick, over the signals now and some ticks ago."""
    first, longest = len(net.inputs), int(net.connections.delays.max())
    levels, size = np.array(net.levels[first:]), len(net.signals)
    whole = sparse.hstack([net.weights_at(delay) for delay in range(longest + 1)]).tocsr()
    groups = [np.flatnonzero(levels == level) for level in np.unique(levels)]
    layers = [
        (first + units, whole[units].astype(np.float32), -net.bias[units, None].astype(np.float32))
        for units in groups
    ]
    layers = [(own, matrix.toarray() if dense else matrix, need) for own, matrix, need in layers]
    outputs = list(net.output_signals)

    def run(X):
        start = np.array([0] * first + list(net.initial), np.float32)
        values = np.tile(start[:, None], (longest + 1, len(X)))
        result = np.empty((X.shape[1], len(outputs), len(X)), bool)
        for tick, given in enumerate(X.transpose(1, 2, 0)):
            values[size:] = values[:-size]
            values[:first] = given
            for own, matrix, need in layers:
                values[own] = matrix @ values >= need
            result[tick] = values[outputs]
        return result.transpose(2, 0, 1)

    return run


def compare(name, net):
    chance, cells = np.random.default_rng(0), []
    for shape, forms in (((1, TICKS), (True, False)), ((SEQUENCES, BATCH_TICKS), (False,))):
        X = chance.random((*shape, len(net.inputs))) < 0.5
        peers = [step_loop(net, dense) for dense in forms]
        peer = min(peers, key=lambda run, X=X: best_time(partial(run, X[:, :20]), 0))
        assert np.array_equal(peer(X), net.run(X))
        ours, theirs = (best_time(partial(run, X)) for run in (net.run, peer))
        cells += [f"{ours / shape[1] * 1e6:.3g}", f"{theirs / ours:.0f}x"]
    row(name, net.n_units, *cells)


def logic():
    header("Network", "Units", "One sequence, µs a tick", "Ratio", "4,096 sequences", "Ratio")
    compare("heat-cold", limen.gallery.get("heat-cold").network)
    compare("a pattern", limen.build(limen.Pattern("(a|b)*a(a|b){10}")))
    for name in ("s27", "s298", "s1423", "s5378"):
        compare(name, limen.build(limen.read(CORPUS / f"logic/iscas89/{name}.bench")))


def texts():
    net = limen.build(limen.Pattern("(a+)+b"))
    header("(a+)+b on this many a's", "Seconds", "Peak MB beyond the text")
    for text in ("a" * 10**digits for digits in (6, 7, 8)):
        tracemalloc.start()
        start = time.perf_counter()
        assert not net.matches(text)
        seconds, peak = time.perf_counter() - start, tracemalloc.get_traced_memory()[1]
        row(f"{len(text):,}", f"{seconds:.2f}", f"{peak / 1e6:.0f}")
        tracemalloc.stop()


def recurrent(last, chance):
    """Five ticks of 40 inputs feed 128 ReLUs, 128 tanh units that read themselves, and 30 more."""
    shapes = [(128, 40)] * 5 + [(128, 128), (128, 128), (30, 128)]
    *window, forward, back, top = (chance.normal(0, 0.07, each).astype("f4") for each in shapes)
    builder = limen.Builder()
    inputs = [builder.input(f"x{k}", real=True) for k in range(40)]
    hidden = builder.layer(inputs, window[0], 0, "relu")
    for delay in range(1, 5):
        builder.connect(hidden, inputs, window[delay], delay=delay)
    state = builder.layer(hidden, forward, 0, "tanh")
    builder.connect(state, state, back, delay=1)
    for unit in builder.layer(state, top, 0, last):
        builder.output(unit)

    def in_numpy(X):
        padded, ticks = np.pad(X, ((0, 0), (4, 0), (0, 0))), X.shape[1]
        sums = sum(padded[:, 4 - k :][:, :ticks] @ each.T for k, each in enumerate(window))
        states, now = np.maximum(sums, 0) @ forward.T, np.zeros((len(X), 128), np.float32)
        for tick in range(ticks):
            states[:, tick] = now = np.tanh(states[:, tick] + now @ back.T)
        return Activation(last).record.value((states @ top.T).T).T

    return builder.build(), in_numpy


def hopfield(size, chance):
    weights = np.triu(chance.integers(-9, 10, (size, size)), 1).astype(np.float32)
    builder = limen.Builder()
    units = [builder.threshold({builder.input(f"x{k}"): 99}, 1) for k in range(size)]
    builder.connect(units, units, weights.T)
    builder.connect(units, units, weights, delay=1)
    for unit in units:
        builder.output(unit)
    both = weights + weights.T

    def in_numpy(X):
        result, state = np.empty(X.shape, bool), np.zeros(size, np.float32)
        for tick, cue in enumerate(X[0]):
            for unit in range(size):
                state[unit] = both[unit] @ state + 99 * cue[unit] >= 1
            result[0, tick] = state
        return result

    return builder.build(), in_numpy


def dense():
    chance = np.random.default_rng(0)
    header("Network", "Sequences × ticks", "A NumPy loop, s", "limen, at first", "again", "Peak MB")
    for name, (net, in_numpy), X in [
        ("recurrent, softmax", recurrent("softmax", chance), chance.random((1, 60_000, 40), "f4")),
        ("recurrent, softmax", recurrent("softmax", chance), chance.random((256, 200, 40), "f4")),
        ("recurrent, winner", recurrent("winner", chance), chance.random((1, 60_000, 40), "f4")),
        ("Hopfield of 2,000", hopfield(2000, chance), chance.random((1, 20, 2000)) < 0.5),
    ]:
        expected, theirs = timed(partial(in_numpy, X))
        (found, first), (_, again) = (timed(partial(net.run, X)) for _ in range(2))
        assert np.isclose(found, expected, atol=1e-4).mean() > 0.9999
        tracemalloc.start()
        dataclasses.replace(net).run(X)
        peak = tracemalloc.get_traced_memory()[1] - found.nbytes
        tracemalloc.stop()
        times = [f"{seconds:.2f}" for seconds in (theirs, first, again)]
        row(name, "{:,} × {:,}".format(*X.shape), *times, f"{peak / 1e6:.0f}")


if __name__ == "__main__":
    limen.set_threads(1)
    threadpool_limits(1)
    for part in (logic, texts, dense):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
