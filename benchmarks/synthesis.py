"""`limen build` on public circuits: python benchmarks/synthesis.py [PART...] [CIRCUIT...]

The parts are size and depth, against threABC's results; first, for the first build with an empty
cache; margins, for `weight_error`; gates, for the gates that a network is lowered to; and rest,
for the corpus's other circuits. Circuits are named as c880, and are by default all. The networks
go to the folder that NETS names, if any. Seconds are the processor's, summed over the threads.
"""

import csv
import json
import os
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import numpy as np

import limen
from common import CORPUS, LIMEN, header, measure, row

APART = "voter"  # it alone could move a mean by a quarter
ERRORS, COPIES, ROWS = (0.01, 0.05, 0.1), 50, 4096
SCRATCH = tempfile.TemporaryDirectory()
NETS = Path(os.environ.get("NETS", SCRATCH.name))
with open(CORPUS / "logic/threabc.csv", newline="") as file:
    PEER = {Path(entry["file"]).stem: entry for entry in csv.DictReader(file)}
NAMED = [word for word in sys.argv[1:] if word in PEER]


def path_of(name):
    return CORPUS / "logic" / PEER[name]["file"]


def build(path, *options, label=""):
    """The command's report, and its verdict, seconds and megabytes."""
    target, before = NETS / f"{path.stem}{label}.limen", os.times()
    _, megabytes, output = measure([*LIMEN, "build", path, *options, "--json", "-o", target])
    after, report = os.times(), json.loads(output)
    seconds = after.children_user + after.children_system
    seconds -= before.children_user + before.children_system
    return report, [report["status"], f"{seconds:.1f}", f"{megabytes:.0f}"]


def against_peer(ours, theirs, *options):
    header("Circuit", "AIG nodes", "Units", "Depth", "threABC", "Ratio", "Verdict", "s", "MB")
    ratios = {}
    for name in NAMED or PEER:
        entry, (report, cost) = PEER[name], build(path_of(name), *options, label="".join(options))
        ratios[name] = report[ours] / int(entry[theirs])
        sizes = entry["aig_nodes"], report["units"], report["depth"], entry[theirs]
        row(name, *sizes, f"{ratios[name]:.2f}", *cost)
    ratios.pop(APART, None)
    print(
        f"\nGeometric mean {geometric_mean(ratios.values()):.3f}, most {max(ratios.values()):.2f}"
    )


def size():
    against_peer("units", "fewest_units")


def depth():
    against_peer("depth", "least_depth", "--optimize=depth")


def first():
    """It leaves its cache in use, for the parts that follow."""
    os.environ["NUMBA_CACHE_DIR"] = str(Path(SCRATCH.name, "cache"))
    header("c432", "Verdict", "s", "MB")
    for label in ("with an empty cache", "again"):
        row(label, *build(path_of("c432"))[1])


def copies_that_stay_right(net, error):
    """In each copy, every weight and threshold is off by the whole error, up or down at random."""
    chance, first_unit = np.random.default_rng(0), len(net.inputs)
    X = chance.random((ROWS, first_unit)) < 0.5
    wanted, right = net(X).T, 0
    for _ in range(COPIES):
        weights, bias = (
            numbers * chance.choice([1 - error, 1 + error], numbers.shape)
            for numbers in (net.weights.toarray(), net.bias)
        )
        values = np.vstack([X.T, np.zeros((net.n_units, ROWS))])
        for unit, own in enumerate(weights):
            read = np.flatnonzero(own)
            values[first_unit + unit] = own[read] @ values[read] + bias[unit] >= 0
        right += np.array_equal(values[list(net.output_signals)], wanted)
    return right


def margins():
    """Each cell has the units, and in brackets the perturbed copies that stay right."""
    header("Circuit", f"No margin, off by {ERRORS[0]:.0%}", *(f"{each:.0%}" for each in ERRORS))
    for name in NAMED or ("parity", "my_adder", "ctrl", "int2float", "c432"):
        cells = []
        for error in (0, *ERRORS):
            net = limen.build(limen.read(path_of(name)), weight_error=error)
            assert net.verdict
            cells.append(f"{net.n_units} ({copies_that_stay_right(net, error or ERRORS[0])})")
        row(name, *cells)


def gates():
    """AND and XOR gates of two inputs, as the engines and the prover take them."""
    from limen.engines.boolean import gates_of

    header("Circuit", "AIG nodes", "Gates", "Ratio")
    for name in NAMED or PEER:
        if not (saved := NETS / f"{name}.limen").exists():
            build(path_of(name))
        net, nodes = limen.load(saved), int(PEER[name]["aig_nodes"])
        lowered, outputs = gates_of(net, range(len(net.inputs))).lowered
        count = sum(node >= lowered.first_gate for node in lowered.cone(outputs))
        row(name, nodes, count, f"{count / nodes:.1f}")


def rest():
    header("Circuit", "Units", "Depth", "Verdict", "s", "MB")
    for path in sorted(set(CORPUS.glob("logic/*/*.*")) - set(map(path_of, PEER))):
        report, cost = build(path)
        row(f"{path.parent.name}/{path.name}", report["units"], report["depth"], *cost)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (first, size, depth, margins, gates, rest)}
    for word in [word for word in sys.argv[1:] if word not in PEER] or parts:
        parts[word]()
