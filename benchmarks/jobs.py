"""Every feature, as a line of Python and as a command, at three sizes.

A job's Python is `setup; ...; work`, of which only the last statement is timed. `n` is the size.
"""

from typing import NamedTuple


class Job(NamedTuple):
    name: str
    sizes: tuple[int, int, int]  # a textbook's, a usual one, and ten times that
    inputs: str  # a call of inputs.py
    python: str
    command: str = ""
    peer_name: str = ""
    peer: str = ""
    may_refute: bool = False  # for any other job, "refuted" is a fault


NET = "net = limen.load('net.limen'); "
ROWS = NET + "X = np.load('X.npy'); "
DATA = "X, y = np.load('data.npz').values(); "
OURS = DATA + "from limen.learn import *; "
THEIRS = DATA + "from sklearn import decomposition, linear_model, neural_network, tree; "
UNITS, LARGE, TABLES = (3, 1_000, 10_000), (3, 10_000, 100_000), (20, 5_000, 50_000)


def function(name, sizes, text, domain, options):
    """The size is one over the error."""
    ends = dict.fromkeys(domain, (0, 3))
    return Job(
        name,
        sizes,
        "",
        f"limen.build(limen.Function({text!r}, {ends}, 1 / n), **{options})",
        f"build --function '{text}' --domain {','.join(domain)}=0:3 --error {{error}} -o out.limen"
        + "".join(f" --{key} {value}" for key, value in options.items()),
    )


def learner(name, inputs, ours, command, peer_name="", peer=""):
    command = f"learn rows.csv {command} -o out.limen"
    return Job(name, TABLES, inputs, OURS + ours, command, peer_name, peer and THEIRS + peer)


# fmt: off
JOBS = [
    Job("build formulas, bits", (1, 8, 80), "adder(n)",
        "limen.build(limen.read('spec.logic'))", "build spec.logic -o out.limen"),
    Job("build for depth, bits", (1, 4, 40), "adder(n)",
        "limen.build(limen.read('spec.logic'), optimize='depth')",
        "build spec.logic --optimize depth -o out.limen"),
    Job("build by the textbook, bits", (1, 100, 1_000), "adder(n)",
        "limen.build(limen.read('spec.logic'), method='textbook')",
        "build spec.logic --method textbook -o out.limen"),
    Job("build with a margin, bits", (1, 8, 80), "adder(n)", "",
        "build spec.logic --weight-error 0.05 -o out.limen"),
    Job("build a truth table, rows", (8, 256, 2_048), "truth_table(n)",
        "limen.build(limen.read('rows.csv'))", "build rows.csv -o out.limen"),
    Job("build in time, bits", (2, 8, 80), "counter(n)",
        "limen.build(limen.read('spec.logic'))", "build spec.logic -o out.limen"),
    Job("build a pattern, letters", (4, 200, 2_000), "words(n)",
        "limen.build(limen.Pattern(Path('pattern.txt').read_text()))",
        "build --regex {pattern} -o out.limen"),
    Job("build a shape, edges", (5, 200, 2_000), "island(n)",
        "limen.build(limen.read('shape.wkt'))", "build shape.wkt -o out.limen"),
    Job("build from points, rows", (10, 500, 5_000), "labelled(n, 2, 2)",
        "limen.build(limen.read('rows.csv', kind='points'))",
        "build rows.csv --kind points -o out.limen"),
    function("build a staircase, 1/error", (10, 1_000, 10_000), "x*cos(2*x)", "x", {}),
    function("build ReLUs, 1/error", (10, 10**4, 10**6), "x*cos(2*x)", "x", {"activation": "relu"}),
    function("build sigmoids, 1/error", (10, 1_000, 10_000), "x*cos(2*x)", "x",
             {"activation": "sigmoid"}),
    function("build a surface, 1/error", (5, 100, 1_000), "sin(x)*exp(-y)", "xy", {}),
    Job("check logic, bits", (1, 100, 1_000), "adder_and_networks(n)",
        NET + "limen.check(net, limen.read('spec.blif'))", "check net.limen --spec spec.blif",
        "ABC", "run(['berkeley-abc', '-c', 'cec net.blif spec.blif'], capture_output=True)"),
    Job("check a property, width", (4, 20, 200), "bounded(n)",
        NET + "limen.check(net, limen.read('spec.vnnlib'))", "check net.limen --spec spec.vnnlib",
        may_refute=True),
    Job("robust, rows", (3, 100, 1_000), "learned(n)", "",
        "robust net.limen rows.csv --radius 0.1 -o out.csv", may_refute=True),
    Job("explain a row, columns", (3, 8, 80), "learned(1, n)", "",
        "explain net.limen rows.csv --row 1"),
    Job("check in time, bits", (2, 30, 300), "counter(n)",
        NET + "limen.check(net, limen.read('spec.logic'))", "check net.limen --spec spec.logic"),
    Job("check a shape, edges", (5, 200, 2_000), "island_network(n)",
        NET + "limen.check(net, limen.read('shape.wkt'))", "check net.limen --spec shape.wkt"),
    Job("separable, rows", (8, 4_096, 32_768), "one_unit(n)",
        "limen.separable(limen.read('spec.logic'))", "separable spec.logic"),
    Job("explain, units", UNITS, "logic(n)",
        NET + "[limen.explain(net, unit) for unit in net.units]", "explain net.limen"),
    Job("states, bits", (2, 12, 15), "counter(n)",
        NET + "limen.transitions(net).cycles(pulse=1)", "states net.limen -o out.csv"),
    Job("run logic, rows", (4, 100_000, 1_000_000), "logic_rows(n)", ROWS + "net(X)",
        "run net.limen rows.csv -o out.csv",
        "onnxruntime", ROWS + "import peers; peer = peers.in_onnxruntime(net, 1024); peer(X)"),
    Job("run a shape, edges", (5, 200, 2_000), "island_network(n)", ROWS + "net(X)",
        "run net.limen rows.csv -o out.csv", "Shapely",
        ROWS + "import shapely; shape = limen.read('shape.wkt').geometry; shapely.prepare(shape); "
        "shapely.contains_xy(shape, X)"),
    Job("run an MLP, width", (4, 100, 1_000), "mlp(n)", ROWS + "net(X)",
        "run net.limen rows.csv -o out.csv", "onnxruntime",
        ROWS + "import onnx, peers; peer = peers.session(onnx.load('net.onnx').graph); peer(X)"),
    Job("run in time, ticks", (10, 100_000, 1_000_000), "ticks(n)", ROWS + "net.run(X)",
        "run net.limen rows.csv -o out.csv"),
    Job("run real signals in time, ticks", (10, 10_000, 100_000), "ticks(n, True)",
        ROWS + "net.run(X)", "run net.limen rows.csv -o out.csv",
        "a NumPy loop", ROWS + "import peers; peers.tanh_loop(net, X)"),
    Job("match a text, letters", (10, 1_000_000, 10_000_000), "text(n)",
        NET + "text = Path('lines.txt').read_text(); net.matches(text)",
        "run net.limen lines.txt -o out.csv", "re",
        "import re; pattern = re.compile(Path('pattern.txt').read_text()); "
        "text = Path('lines.txt').read_text(); pattern.fullmatch(text)"),
    Job("trace, rows", (4, 1_000, 10_000), "logic_rows(n)", ROWS + "net.trace(X)",
        "run net.limen rows.csv --trace -o out.csv"),
    Job("trace in time, ticks", (10, 10_000, 100_000), "ticks(n)", ROWS + "net.trace(X)",
        "run net.limen rows.csv --trace -o out.csv"),
    Job("sample, rows", (10, 100_000, 1_000_000), "", "", "sample generator -n {n} -o out.csv"),
    Job("first call, units", LARGE, "logic(n)",
        NET + "limen.load('net.limen')(np.zeros(len(net.inputs)))"),
    Job("load, units", LARGE, "logic(n)", "limen.load('net.limen')", "info net.limen"),
    Job("save, units", LARGE, "logic(n)", NET + "net.save('out.limen')"),
    Job("read text, units", LARGE, "logic(n)", "limen.load('net.net')", "info net.net"),
    Job("write text, units", LARGE, "logic(n)", NET + "str(net)"),
    learner("perceptron, rows", "labelled(n)", "Perceptron(max_iter=5, tol=None).fit(X, y)",
            "--rule perceptron --epochs 5", "scikit-learn",
            "linear_model.Perceptron(max_iter=5, tol=None).fit(X, y)"),
    learner("Rosenblatt, rows", "labelled(n)", "Rosenblatt().fit(X, y)", "--rule rosenblatt"),
    learner("MLP, rows", "labelled(n)", "MLPClassifier((256,), max_iter=5).fit(X, y)",
            "--rule mlp --epochs 5", "scikit-learn",
            "neural_network.MLPClassifier((256,), batch_size=64, max_iter=5).fit(X, y)"),
    learner("Hebb, rows", "bits(n)", "Hebb().fit(X)", "--rule hebb"),
    learner("Sanger, rows", "labelled(n, 64)", "Sanger(2).fit(X)", "--rule sanger --hidden 2",
            "IncrementalPCA", "decomposition.IncrementalPCA(2).fit(X)"),
    learner("RBM, rows", "bits(n)", "RBM(64, n_iter=2, batch_size=10).fit(X)",
            "--rule rbm --hidden 64 --epochs 2", "scikit-learn",
            "neural_network.BernoulliRBM(64, n_iter=2).fit(X)"),
    Job("learn from text and gaps, rows", TABLES, "mixed(n)", "", "learn rows.csv -o out.limen"),
    Job("Generator, rows", TABLES, "labelled(n, 4, 3)", "",
        "learn rows.csv --rule generator -o out.limen"),
    Job("Transcriber, texts", (30, 1_000, 10_000), "spelled_digits(n)", "",
        "learn rows.csv --rule transcriber -o out.limen"),
    Job("one step by hand, width", (2, 30, 300), "mlp(n)",
        ROWS + "from limen.learn import step; step(net, X[0], np.ones(10))"),
    Job("Hopfield, units", (25, 200, 2_000), "bits(n // 10, n)",
        OURS + "Hopfield().fit(X).predict(X)", "learn rows.csv --rule hopfield -o out.limen"),
    Job("diagram, units", (3, 50, 500), "logic(n)",
        NET + "limen.draw(net, 'out.svg', view='diagram')",
        "draw net.limen --view diagram -o out.svg", "Graphviz",
        NET + "limen.export(net, 'net.dot'); run(['dot', '-Tsvg', 'net.dot', '-o', 'out.svg'])"),
    Job("plot a shape, edges", (5, 200, 2_000), "island_network(n)",
        NET + "limen.draw(net, 'out.png', view='region')",
        "draw net.limen --view region -o out.png"),
    Job("explorer, units", UNITS, "logic(n)", NET + "limen.draw(net, 'out.html')",
        "draw net.limen -o out.html"),
    *(Job(f"export {ending}, units", UNITS, "logic(n)", NET + f"limen.export(net, 'out.{ending}')",
          f"export net.limen -o out.{ending}") for ending in ("onnx", "v", "blif")),
    *(Job(f"to {form}, units", UNITS, "logic(n)", NET + f"net.to_{form}()",
          f"export net.limen --as {form} -o out.onnx") for form in ("layered", "relu")),
    Job("unroll, ticks", (3, 300, 3_000), "ticks(1)", NET + "net.unroll(n)"),
    Job("import ONNX, width", (4, 100, 1_000), "mlp(n)", "limen.load('net.onnx')", "info net.onnx",
        "onnxruntime", "import onnxruntime; onnxruntime.InferenceSession('net.onnx')"),
]
# fmt: on
