"""Exports, run by the tools that they are for."""

import json
import random
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

import limen
from conftest import absent
from limen import Network
from limen.exporters import onnx_file
from limen.network import reference
from networks import boolean_network, mixed_network, rows_for
from oracles import all_rows

SEEDS = st.integers(0, 10**6)
ISCAS = [
    "c17",
    "c432",
    "c499",
    "c880",
    "c1355",
    "c1908",
    "c2670",
    "c3540",
    "c5315",
    "c6288",
    "c7552",
]
NAMES = ["module", "1", "a[3]", "a b", "a_b", "é", "e", "clk", "$true", "#", "a\\", "`x*/", "g20"]
NOTE = '*/ synopsys translate_off `include "x" \\N &amp; <b> \\'


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("exports")


def machine(name):
    return limen.gallery.get(name).network


def tool(*command, cwd):
    if not shutil.which(command[0]):
        absent(f"needs {command[0]}")
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout + done.stderr


def by_onnxruntime(path, X):
    """For X (sequences, ticks, inputs)."""
    onnx.checker.check_model(path, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    ports, results = session.get_inputs(), []
    kind = np.float32 if ports[0].type == "tensor(float)" else np.float64
    assert ports[0].shape == ["rows", X.shape[2]]
    state = [np.zeros((len(X), port.shape[1]), kind) for port in ports[1:]]
    for tick in X.transpose(1, 0, 2).astype(kind):
        output, *state = session.run(None, dict(zip(("input", "state"), (tick, *state))))
        results.append(output)
    return np.stack(results, axis=1)


def by_torch(net, X):
    module, state, results = limen.to_torch(net), None, []
    for tick in torch.tensor(X).transpose(0, 1):
        output, state = module(tick, state) if net.clocked else (module(tick), None)
        results.append(output.detach().numpy())
    return np.stack(results, axis=1)


def assert_both_agree(net, X, folder, within=0):
    expected = reference.evaluate(net, X.astype(float))[1][..., list(net.output_signals)]
    limen.export(net, folder / "net.onnx")
    for actual in (by_onnxruntime(folder / "net.onnx", X), by_torch(net, X)):
        np.testing.assert_allclose(actual, expected, within, within)


def operators(path):
    return {node.op_type for node in onnx.load(path).graph.node}


def ticks_for(net, ticks=8):
    X = rows_for(net, 16 * ticks).reshape(16, ticks, len(net.inputs))
    box = np.array(net.meaning.domain or ()).T
    return np.random.default_rng(0).uniform(*box, X.shape) if box.size else X


def sparse_network(units, seed=0):
    chance, builder = random.Random(seed), limen.Builder()
    signals = [builder.input(f"x{index}") for index in range(100)]
    for _ in range(units):
        sources = chance.sample(signals, chance.choice([0, 1, 2, 3, 3, 3, 6, 11]))
        signals.append(builder.threshold({s: chance.choice([-2, -1, 1, 2]) for s in sources}, 1))
    for signal in chance.sample(signals, units // 2):
        builder.output(signal)
    return builder.build()


def clocked_network(seed):
    chance, builder = random.Random(seed), limen.Builder()
    signals, later = [builder.input(name) for name in "abc"], [f"u{k}" for k in range(8)]
    for name in later:
        weights = {source: chance.randint(-3, 3) for source in chance.sample(signals, 3)}
        weights |= {(chance.choice(signals + later), chance.randint(1, 3)): w for w in (2, -1)}
        signals.append(builder.threshold(weights, 1, name=name, initial=chance.randint(0, 1)))
    for signal in signals[2:]:
        builder.output(signal, f"y_{signal}")
    return builder.build()


def odd_network():
    builder = limen.Builder()
    inputs = [builder.input(name) for name in NAMES[:7]]
    for index, name in enumerate(NAMES[7:]):
        weights = {source: (index + place) % 4 - 1 for place, source in enumerate(inputs)}
        inputs.append(builder.threshold(weights, 2, name=name, note=NOTE))
    # Every name is an output too: some for their own signal, and the rest for another.
    for index, name in enumerate(NAMES):
        builder.output(NAMES[index - index % 2], name)
    return builder.build()


# ONNX and PyTorch


@pytest.mark.parametrize("name", limen.gallery.names())
def test_the_gallery_runs_alike(name, folder):
    net = machine(name)
    within = 0 if net.output_type is bool else 1e-5 if net.wiring.single.any() else 1e-12
    assert_both_agree(net, ticks_for(net), folder, within)


@settings(max_examples=20)
@given(SEEDS)
def test_boolean_networks_run_exactly(folder, seed):
    net, X = boolean_network(seed), all_rows(6)[:, None]
    assert_both_agree(net, X, folder)
    for form, options in ((net, {"dtype": "float32"}), (net.to_relu(), {})):
        limen.export(form, folder / "net.onnx", **options)
        assert (by_onnxruntime(folder / "net.onnx", X)[:, 0] == net(X[:, 0])).all()
    assert operators(folder / "net.onnx") <= {"Gemm", "MatMul", "Add", "Relu"}


@settings(max_examples=40)
@given(SEEDS, st.booleans())
def test_mixed_networks_run_alike(folder, seed, clocked):
    net = mixed_network(seed, clocked)
    assert_both_agree(net, ticks_for(net, 4), folder, 1e-4 if net.wiring.single.any() else 1e-9)


def test_sparse_and_clocked_networks_run_exactly(folder):
    sparse, clocked = sparse_network(1500), clocked_network(1)
    assert_both_agree(sparse, ticks_for(sparse, 2), folder)
    for net in (clocked, clocked.to_relu()):
        assert_both_agree(net, ticks_for(clocked), folder)
    assert operators(folder / "net.onnx") <= {"Gemm", "MatMul", "Add", "Relu"}


@pytest.mark.parametrize("top", [2**24, 2**53, 10**40])
def test_a_threshold_that_floats_would_round(top, folder):
    net = Network.parse(f"y = {top}*a + b + 2*c - 3*d >= {top + 1}")
    X = all_rows(4)[:, None]
    assert net([[1, 0, 0, 0], [1, 1, 0, 0]]).tolist() == [[False], [True]]
    for form in (net, net.to_relu()):
        assert_both_agree(form, X, folder)
    limen.export(net, folder / "net.onnx", dtype="float32")
    assert (by_onnxruntime(folder / "net.onnx", X)[:, 0] == net(X[:, 0])).all()
    with pytest.raises(limen.OptionError, match="float32 cannot hold"):
        limen.export(net.to_relu(), folder / "net.onnx", dtype="float32")


def test_regions_are_right_outside_the_band(folder):
    figure = limen.gallery.get("figure")
    corners = np.array(figure.spec.geometry.exterior.coords)
    X = (corners + np.random.default_rng(0).normal(0, 0.02, (40, *corners.shape))).reshape(-1, 1, 2)
    for form in (figure.network, figure.network.to_relu()):
        limen.export(form, folder / "net.onnx")
        for actual in (by_onnxruntime(folder / "net.onnx", X), by_torch(form, X)):
            assert (actual[:, 0] == figure.spec(X[:, 0])).all()
    assert operators(folder / "net.onnx") == {"Gemm", "Relu"}


@pytest.mark.parametrize("activation", ["relu", "threshold"])
def test_a_square_root_stays_within_its_proved_error(activation, folder):
    net = limen.build(limen.Function("sqrt(x)", (0, 1), error=1e-4), activation=activation)
    X = np.concatenate([np.linspace(0, 1, 500), np.logspace(-14, 0, 500)]).reshape(-1, 1, 1)
    limen.export(net, folder / "net.onnx")
    for actual in (by_onnxruntime(folder / "net.onnx", X), by_torch(net, X)):
        assert abs(actual - np.sqrt(X)).max() <= 1e-4
    with pytest.raises(limen.OptionError, match="proved error"):
        limen.export(net, folder / "net.onnx", dtype="float32")


def test_a_narrower_type_is_checked_again(folder):
    net = limen.build(limen.Function("sin(x)", (0, 3), error=0.01), activation="relu")
    limen.export(net, folder / "net.onnx", dtype=np.float32, tolerance=1e-4)
    X = np.linspace(0, 3, 2000).reshape(-1, 1, 1)
    stated = limen.load(folder / "net.onnx").error
    assert abs(by_onnxruntime(folder / "net.onnx", X) - np.sin(X)).max() <= stated <= 0.0101
    assert (
        "random inputs"
        in limen.export(machine("hexagon"), folder / "net.onnx", dtype="float32").summary
    )
    far = limen.build(limen.Region("x >= 1e7 & x <= 1e7 + 0.5"))
    with pytest.raises(limen.OptionError, match="changes this network's answers"):
        limen.export(far, folder / "net.onnx", dtype="float32")


def test_size_grows_with_the_connections(folder):
    for units in (500, 4000):
        net = sparse_network(units)
        limen.export(net, folder / "net.onnx")
        assert (folder / "net.onnx").stat().st_size < 80 * len(net.connections)
        weights = sum(each.numel() for each in limen.to_torch(net).parameters())
        assert weights < 3 * len(net.connections)


def test_a_relu_form_too_large_for_matrices_says_so(folder, monkeypatch):
    monkeypatch.setattr(onnx_file, "_MOST_CELLS", 1000)
    net = sparse_network(600)
    with pytest.warns(limen.NoteWarning, match="Gather"):
        assert_both_agree(net.to_relu(), ticks_for(net, 1), folder)


def test_a_module_learns_and_comes_back():
    torch.manual_seed(0)
    X = torch.rand(300, 2) * 2 - 1
    y = (X[:, :1] + X[:, 1:] > 0.5).double()
    module = limen.to_torch(Network.parse("real inputs: p, q; y = 3*p - q >= 0"))
    optimiser = torch.optim.Adam(module.parameters(), 0.2)
    for _ in range(100):
        optimiser.zero_grad()
        (module(X) - y).square().mean().backward()
        optimiser.step()
    net = limen.from_torch(module)
    assert net.inputs == ("p", "q") and (net(X.numpy()) == y.numpy()).mean() > 0.95
    sparse = sparse_network(400)
    rows = rows_for(sparse, 20)
    assert (limen.to_torch(sparse).to_network()(rows) == sparse(rows)).all()


@pytest.mark.parametrize("package", ["onnx", "torch"])
def test_a_missing_extra_gives_its_command(package, monkeypatch, folder):
    monkeypatch.setitem(sys.modules, package, None)
    monkeypatch.delitem(sys.modules, "limen.exporters.pytorch", raising=False)
    works = [lambda: limen.export(machine("and"), folder / "a.onnx"), lambda: limen.load("a.onnx")]
    for work in works if package == "onnx" else [lambda: limen.to_torch(machine("and"))]:
        with pytest.raises(limen.LimenError, match=f"pip install {package}$"):
            work()


# Netlists


def textbook(path):
    return limen.build(limen.read(path), method="textbook")


@pytest.mark.parametrize("name", ISCAS)
def test_abc_proves_the_blif(name, corpus, abc, folder):
    path = corpus / "iscas85" / f"{name}.bench"
    net = limen.build(limen.read(path), effort=0.1) if name == "c432" else textbook(path)
    limen.export(net, folder / "net.blif")
    assert "are equivalent" in tool(abc, "-q", f"cec {path} net.blif", cwd=folder)
    if name == "c17":
        limen.export(net.with_weight(0, 0, 5), folder / "net.blif")
        assert "NOT EQUIVALENT" in tool(abc, "-q", f"cec {path} net.blif", cwd=folder)


def test_clocked_blif(corpus, abc, folder):
    path = corpus / "iscas89/s298.bench"
    limen.export(textbook(path), folder / "net.blif")
    command = f"read {path}; init -z; write start.blif; dsec start.blif net.blif"
    assert "are equivalent" in tool(abc, "-q", command, cwd=folder)
    for net in (clocked_network(3), machine("a-type"), machine("heat-cold")):
        limen.export(net, folder / "net.blif")
        assert limen.check(net, limen.read(folder / "net.blif"))
        tool("yosys", "-q", "-p", "read_blif net.blif; check -assert", cwd=folder)


@settings(max_examples=25)
@given(SEEDS)
def test_blif_reads_back(folder, seed):
    net = boolean_network(seed)
    limen.export(net, folder / "net.blif")
    assert (limen.read(folder / "net.blif")(all_rows(6)) == net(all_rows(6))).all()


def by_icarus(net, X, folder):
    """Ports go by place, so two that were merged would not compile."""
    limen.export(net, folder / "net.v")
    width, outputs = len(net.inputs), len(net.outputs)
    ports = ["clock"] * net.clocked + [f"x[{k}]" for k in range(width)]
    ports += [f"y[{k}]" for k in range(outputs)]
    steps = "".join(
        f'x = \'b{"".join(str(int(bit)) for bit in row)}0; #1 $display("%b", y); '
        "clock = 1; #1 clock = 0;\n"
        for row in X
    )
    (folder / "bench.v").write_text(
        f"module bench; reg clock = 0; reg [0:{width}] x; wire [0:{outputs - 1}] y;\n"
        f"net unit({', '.join(ports)}); initial begin\n{steps}end endmodule\n"
    )
    assert not tool("iverilog", "-g2012", "-Wall", "-o", "bench", "bench.v", "net.v", cwd=folder)
    return np.array([[*map(int, row)] for row in tool("vvp", "bench", cwd=folder).split()])


@pytest.mark.parametrize(
    "make",
    [
        *(lambda seed=seed: boolean_network(seed) for seed in range(6)),
        *(lambda seed=seed: clocked_network(seed) for seed in range(3)),
        *(lambda name=name: machine(name) for name in ("heat-cold", "tape", "a-type")),
        odd_network,
    ],
)
def test_icarus_simulates_and_yosys_reads_the_verilog(make, folder):
    net = make()
    X = rows_for(net, 100)
    assert (by_icarus(net, X, folder) == net.run(X)).all()
    assert not tool("yosys", "-q", "-p", "read_verilog net.v; proc; check -assert", cwd=folder)


def test_a_name_that_verilog_reserves_by_its_beginning(folder):
    net = limen.Network.parse('y = "PATHPULSE$a" + "PATHPULSE$" >= 2')
    assert np.array_equal(by_icarus(net, all_rows(2), folder), all_rows(2).all(1, keepdims=True))


def test_logsoftmax_goes_out_and_comes_back(folder):
    net = limen.Network.parse("real inputs: x; p, q = logsoftmax(x, 1 - 2*x)")
    assert_both_agree(net, np.array([[[0.0], [3.0], [-400.0]]]), folder, 1e-12)
    np.testing.assert_allclose(net([1 / 3]), np.log([0.5, 0.5]))


def test_an_edited_network_states_no_error_in_its_export(folder):
    sine = limen.build(limen.Function("sin(x)", {"x": (0, 6)}, 0.01))
    limen.export(sine.with_weight("x", sine.units[0], 9), folder / "edited.onnx")
    assert (sine.error, limen.load(folder / "edited.onnx").error) == (0.01, None)


def test_a_majority_of_1001(abc, folder):
    builder = limen.Builder()
    builder.output(builder.threshold({builder.input(f"x{k}"): 1 for k in range(1001)}, 501))
    net, chance = builder.build(), np.random.default_rng(0)
    X = np.array([chance.permutation(1001) < 499 + row % 4 for row in range(12)])
    limen.export(net, folder / "net.blif")
    assert (folder / "net.blif").stat().st_size < 200 * 1001
    assert (limen.read(folder / "net.blif")(X)[:, 0] == (X.sum(axis=1) > 500)).all()
    assert "1001/" in tool(abc, "-q", "read net.blif; print_stats", cwd=folder)
    assert (by_icarus(net, X, folder)[:, 0] == (X.sum(axis=1) > 500)).all()


def test_odd_names_stay_apart(abc, folder):
    net, X = odd_network(), all_rows(7)
    limen.export(net, folder / "net.blif")
    limen.export(net, folder / "net.onnx")
    read, back = limen.read(folder / "net.blif"), limen.load(folder / "net.onnx")
    assert read.inputs == ("module", "1", "a[3]", "a_b_2", "a_b", "é", "e")
    assert (read(X) == net(X)).all() and (back(X) == net(X)).all()
    assert (back.inputs, back.outputs) == (net.inputs, net.outputs)
    assert re.search(r"7/ *13", tool(abc, "-q", "read net.blif; print_stats", cwd=folder))
    tool("yosys", "-q", "-p", "read_blif net.blif; check -assert", cwd=folder)

    limen.export(net, folder / "net.dot")
    picture = ElementTree.fromstring(tool("dot", "-Tsvg", "net.dot", cwd=folder))
    texts = [each.text for each in picture.findall(".//{*}text")]
    assert all(texts.count(name) >= 2 for name in NAMES)
    edges = [each for each in picture.findall(".//{*}g") if each.get("class") == "edge"]
    assert len(edges) == len(net.connections) + len(net.outputs)


def test_a_yosys_circuit_becomes_a_relu_model(cli, write, tmp_path):
    write("add.v", "module add(input [2:0] a, b, output [3:0] s); assign s = a + b; endmodule")
    script = "read_verilog add.v; synth; write_blif add.blif; aigmap; write_aiger -symbols add.aig"
    tool("yosys", "-q", "-p", script, cwd=tmp_path)
    saved, model, X = tmp_path / "add.limen", tmp_path / "add.onnx", all_rows(6)
    for source in (tmp_path / "add.blif", tmp_path / "add.aig"):
        assert cli("build", source, "-o", saved, "--method", "textbook")[0] == 0
        status, out, _ = cli("export", saved, "-o", model, "--as", "relu")
        assert status == 0 and "float32" in out and "within 0.25 of every 0/1 corner" in out
        assert operators(model) <= {"Gemm", "MatMul", "Relu"}
        places = [2 ** int(name[2]) for name in limen.load(model).inputs]
        assert (by_onnxruntime(model, X[:, None])[:, 0] @ [1, 2, 4, 8] == X @ places).all()
        assert cli("check", model, "--spec", source)[0] == 0


# Properties


def read_property(path):
    text = re.sub(";.*", "", path.read_text())
    ends = [re.findall(rf"\(assert \({sign} X_\d+ (\S+)\)\)", text) for sign in (">=", "<=")]
    tests = re.findall(r"\(([<>])= Y_(\d+) (\S+?)\)", text)

    def holds(Y):
        return np.any([(Y[:, int(k)] >= float(v)) == (sign == ">") for sign, k, v in tests], axis=0)

    return *np.array(ends, float), holds


@pytest.mark.parametrize("text", ["s = a ^ b ^ c; k = a + b + c >= 2", "a & b & c", "a | b & c"])
def test_a_property_has_its_stated_answer(text, folder):
    net, path = limen.build(limen.Logic(text)), folder / "p.vnnlib"
    limen.export(net.to_relu(), folder / "net.onnx")
    assert limen.export(net, path, corner=[0, 0, 0]).answer == "unsat"
    low, high, holds = read_property(path)
    X = np.vstack(
        [np.where(all_rows(3), low, high), np.random.default_rng(0).uniform(low, high, (99, 3))]
    )
    assert not holds(by_onnxruntime(folder / "net.onnx", X[:, None])[:, 0]).any()

    witness = limen.export(net.to_relu(), path, corner=[0, 0, 0], answer="sat").witness
    low, high, holds = read_property(path)
    assert (low <= witness).all() and (witness <= high).all()
    assert holds(by_onnxruntime(folder / "net.onnx", np.array([[witness]]))[:, 0]).all()
    assert f"; witness: {' '.join(map(str, witness))}" in path.read_text()


# The command


def test_the_command(cli, tmp_path):
    for form in ("layered", "relu", "sigmoid"):
        assert cli("export", "xor-2", "-o", tmp_path / "a.onnx", "--as", form)[0] == 0
        assert cli("check", tmp_path / "a.onnx", "--logic", "x ^ y")[0] == 0
    assert cli("export", "latch", "-o", tmp_path / "a.net", "--ticks", 3)[0] == 0
    assert len(limen.load(tmp_path / "a.net").inputs) == 6
    arguments = "--corner", "x=1,y=1", "--answer", "sat", "--json"
    report = json.loads(cli("export", "and", "-o", tmp_path / "a.vnnlib", *arguments)[1])
    assert report["witness"] == [0, 1]
    assert (
        cli("export", "parity", "-o", tmp_path / "a.onnx", "--as", "sigmoid", "--gain", 0.1)[0] == 1
    )


@pytest.mark.parametrize(
    "arguments, message",
    [
        ("xor a.txt", "ends in one of"),
        ("curve a.onnx --as relu", 'activation="relu"'),
        ("pentagon a.v", "Boolean inputs"),
        ("xor a.blif --dtype float32", "does not apply"),
        ("xor a.onnx --dtype int8", "float32 or float64"),
        ("xor a.onnx --as cubic", "--as takes"),
        ("xor a.onnx --gain 2", "only with --as sigmoid"),
        ("xor a.vnnlib --corner 101", "a row of 2 values"),
        ("xor a.vnnlib --corner yes", "a corner is like"),
        ("latch a.vnnlib", "no delays"),
    ],
)
def test_a_refusal_leaves_the_file_whole(arguments, message, cli, write):
    name, file, *rest = arguments.split()
    path = write(file, "old")
    status, out, err = cli("export", name, "-o", path, *rest)
    assert (status, out, err.count("\n"), path.read_text()) == (2, "", 1, "old")
    assert message in err


@pytest.mark.parametrize("units", ["", "h = b >= 1;"])
def test_a_real_input_that_is_an_output_keeps_its_digits(units, folder):
    net = limen.Network.parse(f"real inputs: x; inputs: b; {units} outputs: y = x")
    assert_both_agree(net, np.array([[[0.1, 1]]]), folder)
