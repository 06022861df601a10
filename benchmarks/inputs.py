"""Fresh inputs for the benchmarks. Each is written to the current folder, at a size n."""

from pathlib import Path

import numpy as np

import limen

chance = np.random.default_rng()


def table(names, *columns, form="%.6g"):
    np.savetxt("rows.csv", np.column_stack(columns), form, ",", header=",".join(names), comments="")


def circuit(units, layer=None):
    """Layers of threshold units, each of which reads three signals of the two layers before."""
    layer, builder = layer or max(3, int(units**0.5)), limen.Builder()
    layers = [[], [builder.input(f"x{index}") for index in range(layer)]]
    for _ in range(units // layer):
        near = layers[-2][: layer // 3] + layers[-1]
        weights = chance.choice([-2, -1, 1, 2, 3], (layer, 3)).tolist()
        reads = ([near[k] for k in chance.choice(len(near), 3, replace=False)] for _ in weights)
        layers.append([builder.threshold(dict(zip(*pair)), 1) for pair in zip(reads, weights)])
    for signal in layers[-1]:
        builder.output(signal)
    return builder.build()


def logic(units):
    net = circuit(units)
    net.save("net.limen")
    net.save("net.net")


def logic_rows(rows):
    net = circuit(3 if rows < 100 else 400)
    net.save("net.limen")
    np.save("X.npy", X := chance.random((rows, len(net.inputs))) < 0.5)
    table(net.inputs, X, form="%d")


def adder(bits):
    """In random operators, so that no two runs have the same gates."""
    lines = ["c0 = cin"]
    for k in range(bits):
        a, b, c = chance.permutation([f"a{k}", f"b{k}", f"c{k}"])
        carry = chance.choice(
            [f"{a} & {b} | {c} & ({a} ^ {b})", f"({a} | {b}) & ({c} | {a} & {b})"]
        )
        lines += [f"s{k} = {a} ^ {b} ^ {c}", f"c{k + 1} = {carry}"]
    Path("spec.logic").write_text("\n".join(lines))


def adder_and_networks(bits):
    adder(bits)
    spec = limen.read("spec.logic")
    limen.build(spec, effort=0).save("net.limen")
    limen.export(limen.load("net.limen"), "net.blif")
    limen.export(limen.build(spec, method="textbook"), "spec.blif")


def truth_table(rows):
    """Two thresholds of random sums, joined by XOR."""
    width = int(np.log2(rows))
    X = np.arange(2**width)[:, None] >> np.arange(width) & 1
    a, b = ((2 * X - 1) @ chance.integers(-4, 5, (width, 2)) > 0).T
    table([*(f"x{k}" for k in range(width)), "y"], X, a ^ b, form="%d")


def one_unit(rows):
    width = int(np.log2(rows))
    terms = " + ".join(f"{w}*x{k}" for k, w in enumerate(chance.integers(1, 30, width)))
    Path("spec.logic").write_text(f"y = {terms} >= {7 * width}")


def words(letters):
    """A pattern of about so many letters, and a text."""
    options = ("".join(chance.choice(list("abcd"), 4)) for _ in range(letters // 4))
    Path("pattern.txt").write_text(f"[a-d]*({'|'.join(options)})")


def text(length):
    words(24)
    limen.build(limen.Pattern(Path("pattern.txt").read_text())).save("net.limen")
    Path("lines.txt").write_text("".join(chance.choice(list("abcd"), length)))


def ticks(count, real=False):
    loop = "real inputs: u; h = tanh(0.5*h[t-1] + u - 0.3*y[t-1]); y = 2*h - h[t-1]; outputs: y"
    net = limen.Network.parse(loop) if real else limen.gallery.get("heat-cold").network
    net.save("net.limen")
    np.save("X.npy", X := chance.random((count, len(net.inputs))).round(3 * real))
    table(net.inputs, X)


def counter(bits):
    lines = ["carry0 = pulse"]
    lines += [
        f"q{k} = q{k}[t-1] ^ carry{k}; carry{k + 1} = q{k}[t-1] & carry{k}" for k in range(bits)
    ]
    Path("spec.logic").write_text("\n".join(lines))
    limen.build(limen.read("spec.logic"), effort=0).save("net.limen")


def island(edges):
    turns = (np.arange(edges) + chance.uniform(0, 0.8, edges)) * 2 * np.pi / edges
    waves = np.arange(1, edges // 2 + 1)
    spectrum = np.exp(2j * np.pi * chance.random(len(waves))) * waves**-1.3
    heights = np.fft.irfft([0, *spectrum], edges)
    radii = 1 + 0.5 * heights / abs(heights).max()
    ring = [f"{r * np.cos(t):.7f} {r * np.sin(t):.7f}" for r, t in zip(radii, turns)]
    Path("shape.wkt").write_text(f"POLYGON (({', '.join([*ring, ring[0]])}))")


def island_network(edges):
    island(edges)
    limen.build(limen.read("shape.wkt")).save("net.limen")
    np.save("X.npy", X := chance.uniform(-1.5, 1.5, (10 if edges < 10 else 1_000_000, 2)))
    table("xy", X)


def labelled(rows, features=None, classes=None):
    """Overlapping clouds."""
    features, classes = features or (2 if rows < 100 else 64), classes or (2 if rows < 100 else 10)
    y = np.arange(rows) % classes
    X = 2 * np.linalg.qr(chance.normal(size=(features, classes)))[0].T[y]
    X = (X + chance.normal(size=X.shape)).astype(np.float32)
    np.savez("data.npz", X=X, y=y)
    table([*(f"x{k}" for k in range(features)), "y"], X, y)


def bits(rows, width=64):
    np.savez(
        "data.npz", X=(X := (chance.random((rows, width)) < 0.3).astype(np.float32)), y=X[:, 0]
    )
    table([f"x{k}" for k in range(width)], X)


def mlp(width):
    sizes = [(width, 2 * width), (width, width), (10, width)]
    layers = [
        (
            chance.normal(0, columns**-0.5, (rows, columns)).astype(np.float32),
            np.zeros(rows),
            "relu",
        )
        for rows, columns in sizes
    ]
    (net := limen.Network.from_layers(layers)).save("net.limen")
    limen.export(net, "net.onnx")
    np.save("X.npy", X := chance.random((4 if width < 10 else 2000, 2 * width), np.float32))
    table(net.inputs, X, form="%.3f")


def mixed(rows):
    """A table as people keep them: numbers with gaps, categories, and a label in words."""
    X, colours = chance.normal(size=(rows, 4)), chance.choice(["red", "green", "blue"], rows)
    kinds = np.where(X[:, 0] + X[:, 1] * (colours == "red") > 0, "large", "small")
    cells = np.where(chance.random(X.shape) < 0.03, "NA", X.round(3).astype(str))
    table([*"abcd", "colour", "kind"], cells, colours, kinds, form="%s")


def learned(rows, features=8):
    """A default MLP for three overlapping classes, with some rows to ask it about."""
    from limen.learn import MLPClassifier

    labelled(1000, features, 3)
    X, y = np.load("data.npz").values()
    (net := MLPClassifier().fit(X, y).network_).save("net.limen")
    np.save("X.npy", X[:rows])
    table(net.inputs, X[:rows])


def bounded(width):
    """Two ReLU layers over five inputs, and a bound a tenth of its range above the output's."""
    sizes = [(width, 5, "relu"), (width, width, "relu"), (1, width, "linear")]
    layers = [(chance.normal(0, n**-0.5, (m, n)), chance.normal(0, 0.1, m), f) for m, n, f in sizes]
    (net := limen.Network.from_layers(layers)).save("net.limen")
    y = net(chance.uniform(-1.2, 1.2, (200_000, 5)).clip(-1, 1))
    box = [f"(assert (>= X_{k} -1)) (assert (<= X_{k} 1))" for k in range(5)]
    names = [f"(declare-const {name} Real)" for name in [*(f"X_{k}" for k in range(5)), "Y_0"]]
    unsafe = f"(assert (>= Y_0 {y.max() + np.ptp(y) / 10}))"
    Path("spec.vnnlib").write_text("\n".join([*names, *box, unsafe]))


def spelled_digits(rows):
    """Texts of up to six digits, and each digit's name."""
    names = np.array(["zero", "one", "two", "three", "four", "five", "six", "seven"])
    digits = [chance.integers(len(names), size=chance.integers(1, 7)) for _ in range(rows)]
    texts = [(" ".join(map(str, each)), " ".join(names[each])) for each in digits]
    table(["digits", "words"], texts, form="%s")
