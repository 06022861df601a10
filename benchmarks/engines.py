"""Running networks, against their peers: python benchmarks/engines.py [PART...] [NET.limen...]

The parts are bools, packed, one-row, mlp, ties and first-call; by default all. The first two take
the networks that are named, or else build the ISCAS-85 circuits. Everything runs on one thread.
"""

import ctypes
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import onnxruntime
from threadpoolctl import threadpool_limits

import limen
from common import CORPUS, best_time, header, measure, row
from limen.network import reference
from peers import as_c, in_onnxruntime, in_scipy

ROWS, PACKED_ROWS = 1 << 17, 1 << 22
ISCAS = ["c432", "c499", "c880", "c1355", "c1908", "c2670", "c3540", "c5315", "c6288", "c7552"]
SCRATCH = tempfile.TemporaryDirectory()
FOLDER = Path(SCRATCH.name)

chance = np.random.default_rng(0)


def bools(nets):
    header("Network", "SciPy, ms", "onnxruntime", "limen", "Ratio", "One row, µs: limen / ORT")
    ratios = []
    for name, net in nets.items():
        X = chance.random((ROWS, len(net.inputs))) < 0.5
        answer, peers = net(X), []
        for peer in (in_scipy, in_onnxruntime):
            runs = [peer(net, block) for block in (256, 1024, 4096)]
            fastest = min(runs, key=lambda run: best_time(partial(run, X[:8192]), 0, 2))
            assert np.array_equal(fastest(X), answer)
            peers.append(best_time(partial(fastest, X), 0, 2))
        best_time(partial(net, X), 0.3)  # in which the planner moves on to straight-line code
        ours = best_time(partial(net, X), 0.2)
        one_row = [best_time(partial(run, X[:1]), 0.2) * 1e6 for run in (net, runs[0])]
        ratios.append(min(peers) / ours)
        times = [f"{seconds * 1e3:.3g}" for seconds in (*peers, ours)]
        row(name, *times, f"{ratios[-1]:.0f}x", "{:.0f} / {:.0f}".format(*one_row))
    print(f"\nGeometric mean {geometric_mean(ratios):.0f}x, least {min(ratios):.0f}x")


def packed(nets):
    """The peer is the exported gates as straight-line C, on 256-bit words."""
    header("Network", "gcc -O2 -march=native, ms", "limen", "Times as fast")
    for name, net in nets.items():
        limen.export(net, blif := FOLDER / f"{name}.blif")
        (source := blif.with_suffix(".c")).write_text(as_c(blif.read_text()))
        library = source.with_suffix(".so")
        flags = ["-O2", "-march=native", "-shared", "-fPIC"]
        subprocess.run(["gcc", *flags, "-o", library, source], check=True)
        function = ctypes.CDLL(str(library)).run
        function.argtypes = ctypes.c_void_p, ctypes.c_void_p, ctypes.c_long
        # A length that is no power of two, which would crowd the signals into a few cache sets
        X = chance.integers(0, 2**64, (len(net.inputs), PACKED_ROWS // 64 + 40), np.uint64)

        def in_c(X=X, net=net, function=function):
            Y = np.empty((len(net.outputs), X.shape[1]), np.uint64)
            function(X.ctypes.data, Y.ctypes.data, X.shape[1] // 4)
            return Y

        assert np.array_equal(in_c(), net.packed(X))
        theirs, ours = best_time(in_c, 0.3), best_time(partial(net.packed, X), 0.3)
        row(name, f"{theirs * 1e3:.3g}", f"{ours * 1e3:.3g}", f"{theirs / ours:.2f}")


def random_mlp(widths, hidden="relu", last="linear", kind=np.float32):
    shapes = list(zip(widths[1:], widths))
    activations = [hidden] * (len(shapes) - 1) + [last]
    return limen.Network.from_layers(
        [
            (chance.normal(0, shape[1] ** -0.5, shape).astype(kind), chance.random(shape[0]), name)
            for shape, name in zip(shapes, activations)
        ]
    )


def against_onnxruntime(name, net, rows):
    """On the exported model, in the type that it takes."""
    limen.export(net, path := FOLDER / "net.onnx")
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    (port,) = session.get_inputs()
    X = chance.random((rows, len(net.inputs)))
    X = X if any(net.real_inputs) else X.round()
    X = X.astype({"tensor(float)": "f4", "tensor(bool)": bool}.get(port.type, float))
    theirs = partial(session.run, None, {port.name: X})
    assert np.allclose(net(X), theirs()[0], atol=1e-4)
    best_time(partial(net, X), 0.2)  # in which the planner moves on to machine code
    ours, theirs = best_time(partial(net, X), 0.3), best_time(theirs, 0.3)
    row(name, f"{rows:,}", f"{theirs * 1e6:,.1f}", f"{ours * 1e6:,.1f}", f"{theirs / ours:.2f}")


def one_row():
    header("Network", "Rows", "onnxruntime, µs", "limen", "Times as fast")
    for name in ("xor", "pentagon", "backpropagation"):
        against_onnxruntime(name, limen.gallery.get(name).network, 1)
    against_onnxruntime("8-4-4-10", random_mlp([8, 4, 4, 10]), 1)
    against_onnxruntime("4-16-3, softmax", random_mlp([4, 16, 3], "tanh", "softmax"), 1)
    against_onnxruntime("30-100-2", random_mlp([30, 100, 2]), 1)
    against_onnxruntime("5-50-50-50-5", random_mlp([5, 50, 50, 50, 5]), 1)


def mlp():
    header("Network", "Rows", "onnxruntime, µs", "limen", "Times as fast")
    for widths, rows, *activations in [
        ([2, 16, 16, 1], 100_000),
        ([4, 16, 3], 100_000, "tanh", "softmax"),
        ([30, 32, 32, 2], 100_000),
        ([5, 50, 50, 50, 5], 100_000),
        ([200, 100, 100, 10], 2_000),
        ([784, 256, 10], 20_000),
    ]:
        name = ", ".join(["-".join(map(str, widths)), *activations])
        against_onnxruntime(name, random_mlp(widths, *activations), rows)


def ties():
    """What it costs that the same units fire in any batch: against bare products in NumPy."""
    header("Network", "Bare products, ms", "Rows that they get wrong", "limen", "Times as long")
    tenths = chance.integers(-9, 10, (20_020, 20)) / 10
    on_ties = limen.Network.from_layers([(tenths[:20], 0, "threshold")])
    images = chance.random((20_000, 784), np.float32)
    for name, net, X in [
        ("20 thresholds, one-decimal numbers", on_ties, tenths[20:]),
        ("784-256-10 winner, float64", random_mlp([784, 256, 10], "relu", "winner", float), images),
        ("784-256-10 winner, float32", random_mlp([784, 256, 10], last="winner"), images),
        ("784-256-256-10 winner, float32", random_mlp([784, 256, 256, 10], last="winner"), images),
    ]:

        def bare(net=net, X=X):
            values = X.T
            for block in net.wiring.dense:
                sums = block.weights @ values
                sums += net.bias[block.units, None].astype(sums.dtype)
                values = net.activations[block.first_unit].record.value(sums)
            return values.T

        assert np.array_equal(net(X)[:200], reference.outputs(net, X[:200, None]))
        theirs, ours = best_time(bare, 0), best_time(partial(net, X), 0)
        wrong = np.count_nonzero((bare() != net(X)).any(axis=1))
        row(name, f"{theirs * 1e3:.3g}", wrong, f"{ours * 1e3:.3g}", f"{ours / theirs:.2f}")


def first_call():
    header("In a new process", "Seconds")
    for name, rows in (("xor", 4), ("parity", 1_000_000), ("figure", 1_000_000)):
        limen.gallery.get(name).network.save(path := FOLDER / "net.limen")
        program = f"import limen, numpy; n = limen.load({str(path)!r}); "
        program += f"n(numpy.ones(({rows}, len(n.inputs)), bool))"
        seconds, _, _ = measure([sys.executable, "-c", program])
        row(f"{name}, {rows:,} rows", f"{seconds:.2f}")


if __name__ == "__main__":
    parts = {"bools": bools, "packed": packed, "one-row": one_row, "mlp": mlp, "ties": ties}
    parts["first-call"] = first_call
    chosen = [parts[word] for word in sys.argv[1:] if word in parts] or list(parts.values())
    nets = {Path(word).stem: limen.load(word) for word in sys.argv[1:] if word not in parts}
    if not nets and {bools, packed} & set(chosen):
        paths = [CORPUS / f"logic/iscas85/{name}.bench" for name in ISCAS]
        nets = {path.stem: limen.build(limen.read(path)) for path in paths}
    limen.set_threads(1)
    with threadpool_limits(1):
        for part in chosen:
            part(nets) if part in (bools, packed) else part()
