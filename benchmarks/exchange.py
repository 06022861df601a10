"""Transforms, export and import: their time, the files' sizes, and onnxruntime's speed on them."""

import random
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np
import onnxruntime

import limen
from common import CORPUS, best_time, header, row, timed

ROWS = 1024


def sparse_network(units):
    """Each unit reads three of the 5,000 signals before it, and what none reads is an output."""
    chance, builder = random.Random(0), limen.Builder()
    signals = [builder.input(f"x{index}") for index in range(1000)]
    read = set()
    for _ in range(units):
        places = chance.sample(range(max(0, len(signals) - 5000), len(signals)), 3)
        read.update(places)
        signals.append(builder.threshold(dict(zip((signals[k] for k in places), (1, 1, -1))), 1))
    for place, signal in enumerate(signals):
        if place not in read:
            builder.output(signal)
    return builder.build()


def dense_network():
    chance = np.random.default_rng(0)
    shapes = ((512, 784), "relu"), ((512, 512), "relu"), ((10, 512), "softmax")
    return limen.Network.from_layers(
        [(chance.normal(0, 0.05, shape).astype(np.float32), 0.1, kind) for shape, kind in shapes]
    )


def majority(width):
    builder = limen.Builder()
    inputs = [builder.input(f"x{index}") for index in range(width)]
    builder.output(builder.threshold(dict.fromkeys(inputs, 1), width // 2 + 1))
    return builder.build()


def size(path):
    return f"{path.stat().st_size / 1e6:.2f} MB"


def onnx_row(name, net, path):
    _, writing = timed(partial(limen.export, net, path))
    back, reading = timed(partial(limen.load, path))
    session, opening = timed(partial(onnxruntime.InferenceSession, path))
    kind = np.float32 if session.get_inputs()[0].type == "tensor(float)" else np.float64
    X = np.random.default_rng(0).integers(0, 2, (ROWS, len(net.inputs))).astype(kind)
    for result in (session.run(None, {"input": X})[0][:16], back(X[:16])):
        np.testing.assert_allclose(result, net(X[:16]), 0, 1e-5)
    speed = ROWS / best_time(partial(session.run, None, {"input": X}))
    counts = f"{net.n_units:,}", f"{len(net.connections):,}"
    seconds = (f"{each:.2f} s" for each in (writing, reading, opening))
    row(name, *counts, size(path), *seconds, f"{speed:,.0f}")


def main(folder):
    warnings.simplefilter("ignore", limen.NoteWarning)
    circuits = {
        name: limen.build(limen.read(CORPUS / f"logic/iscas85/{name}.bench"), method="textbook")
        for name in ("c6288", "c7552")
    }
    boolean = {"majority of 1,001": majority(1001), **circuits, "random": sparse_network(100_000)}
    limen.export(majority(3), folder / "warm.onnx")

    header("Network", "to_relu", "to_sigmoid", "Verilog", "BLIF", "DOT")
    forms = {"784-512-512-10": dense_network()}
    for name, net in boolean.items():
        relu, rectifying = timed(net.to_relu)
        forms |= {name: net, f"{name}, as ReLU": relu}
        cells = [f"{rectifying:.2f} s", f"{timed(net.to_sigmoid)[1]:.2f} s"]
        for path in (folder / f"net.{ending}" for ending in ("v", "blif", "dot")):
            cells.append(f"{timed(partial(limen.export, net, path))[1]:.2f} s, {size(path)}")
        row(name, *cells)

    header("Network", "Units", "Connections", "ONNX", "Export", "Load", "Session", "Rows a second")
    for name, net in forms.items():
        onnx_row(name, net, folder / "net.onnx")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
