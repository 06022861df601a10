import csv
import itertools

import numpy as np
import pytest
from milp_oracle import greatest, network_of, random_layers

import limen
from conftest import CORPUS, absent
from limen import Network, Property, check
from limen.network import reference
from limen.properties.ranges import bounds
from limen.support import limits
from limen.verify.bounding import case_search, duals, linear_program, splitting

SHAPES = [
    ((2, 8, 8, 1), ("relu",)),
    ((5, 10, 10, 2), ("relu",)),
    ((12, 8, 6, 1), ("relu",)),
    ((40, 6, 5, 1), ("relu",)),
    ((3, 6, 4, 1), ("threshold",)),
    ((10, 6, 5, 2), ("threshold", "relu")),
]
LARGER = Network.parse("real inputs: x, y; h = relu(x - y); out = h + y")
ALSO_LARGER = Network.parse("real inputs: x, y; h = relu(y - x); out = h + x")
SQUARE = {"x": (-5, 5), "y": (-5, 5)}


def cube_maximum(layers, sign=1):
    ones = np.ones(layers[0][0].shape[1])
    return float(greatest(layers, sign * np.eye(len(layers[-1][1]))[0], -ones, ones))


@pytest.mark.parametrize(("sizes", "kinds"), SHAPES)
@pytest.mark.parametrize("seed", range(2))
def test_a_millionth_either_side_of_the_true_maximum(sizes, kinds, seed):
    layers = random_layers(seed, sizes, kinds)
    net, top = network_of(layers), cube_maximum(layers)
    assert check(net, Property(f"y0 <= {top + 1e-6}", (-1, 1))).status == "proved"
    example = check(net, Property(f"y0 <= {top - 1e-6}", (-1, 1))).counterexample
    assert net(example.inputs)[0] > top - 1e-6
    assert max(map(abs, example.inputs.values())) <= 1


@pytest.mark.parametrize(("sizes", "kinds"), [SHAPES[0], SHAPES[2], SHAPES[4]])
def test_bounds_closely_enclose_the_true_range(sizes, kinds):
    layers = random_layers(3, sizes, kinds)
    (low,), (high,) = bounds(network_of(layers), (-1, 1))
    assert -1e-9 <= high - cube_maximum(layers) < 1e-5
    assert -1e-9 <= -low - cube_maximum(layers, -1) < 1e-5


def test_a_solver_that_lies_cannot_give_a_proof(monkeypatch):
    layers, chance = random_layers(0, (12, 5, 4, 1)), np.random.default_rng(0)

    def any_prices(self, nodes, allowance):
        return chance.normal(size=nodes.low.shape), nodes.low[:, :12]

    def boastful(graph, nodes, *rest):
        return duals.ascend(graph, nodes, *rest)._replace(bound=np.ones(len(nodes)))

    monkeypatch.setattr(linear_program.RelaxedProgram, "solve", any_prices)
    monkeypatch.setattr(splitting, "ascend", boastful)
    monkeypatch.setattr(case_search.Falsifier, "submit", lambda self, point: None)
    spec = Property(f"y0 <= {cube_maximum(layers) - 1e-3}", (-1, 1))
    assert check(network_of(layers), spec, effort=0.02).status == "unknown"


@pytest.mark.parametrize("last", ["sigmoid", "tanh", "softmax", "logsoftmax"])
def test_smooth_networks_are_decided_on_either_side_of_a_fine_grid(last):
    *hidden, (weights, bias, _) = random_layers(4, (2, 6, 5, 3), ("tanh", "sigmoid"))
    net = network_of([*hidden, (3 * weights, bias, last)])
    grid = np.array(list(itertools.product(np.linspace(-2, 2, 201), repeat=2)))
    top = reference.outputs(net, grid[:, None])[:, 1].max()
    assert check(net, Property(f"y1 <= {top + 1e-3}", (-2, 2))).status == "proved"
    assert check(net, Property(f"y1 <= {top - 1e-6}", (-2, 2))).status == "refuted"


@pytest.mark.parametrize("seed", range(3))
def test_boolean_inputs_take_only_their_corners(seed):
    net = network_of(random_layers(seed, (10, 8, 6, 1), ("relu", "tanh")), real=False)
    top = net.truth_table().Y.max()
    assert check(net, Property(f"y0 <= {top + 1e-6}")).status == "proved"
    assert check(net, Property(f"y0 <= {top - 1e-6}")).status == "refuted"


@pytest.mark.parametrize(
    ("text", "status"),
    [
        ("abs(out - max(x, y)) <= 1e-9", "proved"),
        ("out == max(x, y)", "proved"),
        ("out == -min(-x, -y, 100)", "proved"),
        ("out <= 5", "proved"),
        ("out < 5", "refuted"),
        ("3*out <= 15 & out >= -5", "proved"),
        ("x > y -> out == x", "proved"),
        ("x >= 1/3 -> 3*out >= 1", "proved"),
        ("gap = out - x; gap >= 0; gap <= 10", "proved"),
        ("gap = out - x\ngap >= 0\ngap <= 9.999", "refuted"),
        ("(out > 1) <-> (x > 1 | y > 1)", "proved"),
        ("(out > 1) ^ (x > 1) ^ (y > 1) ^ (x > 1 & y > 1)", "refuted"),
        ("(x > 1) + (y > 1) >= 1 -> OUT > 1", "proved"),
        ("-5 <= y0 <= 5 and not x0 > 5", "proved"),
        ("relu(out) > 0 | x + y > -10", "refuted"),
    ],
)
def test_logic_and_ties(text, status):
    assert check(LARGER, Property(text, SQUARE)).status == status


def test_logic_too_large_to_multiply_out_is_done_by_units():
    steps = [f"(x >= {k} & y >= {-k} & out >= {abs(k)})" for k in np.arange(-4, 4.1, 0.5)]
    assert check(LARGER, Property(f"x + y >= 0.6 -> {' | '.join(steps)}", (-4, 4)))
    assert check(LARGER, Property(f"x + y >= 0.4 -> {' | '.join(steps)}", (-4, 4))).counterexample


def test_an_activations_own_range_is_known_exactly():
    net = network_of(random_layers(0, (50, 40, 3)))
    for kind, text in [("relu", "y0 >= 0"), ("sigmoid", "0 < y0 < 1"), ("softmax", "y2 <= 1")]:
        last = Network.from_layers([(np.eye(3), 0, kind)], outputs=net.outputs)
        assert check(net.then(last), Property(text))


def test_a_weight_that_underflows_gives_no_proof():
    net = Network.parse("real inputs: a, b; y = a + b")
    assert not check(net, Property("1e-200*1e-200*(a + b) <= 1e-120", (0, 1e300)))


def test_two_networks():
    assert "within 1e-09" in check(LARGER, ALSO_LARGER, domain=SQUARE, tolerance=1e-9).detail
    assert check(LARGER, ALSO_LARGER, domain=SQUARE) and check(LARGER, ALSO_LARGER)
    shifted = LARGER.with_weight("y", "out", 1.001)
    assert check(shifted, ALSO_LARGER, domain=SQUARE, tolerance=0.00501)
    example = check(shifted, ALSO_LARGER, domain=SQUARE, tolerance=0.00499).counterexample
    assert abs(example.expected["out"] - example.actual["out"]) > 0.00499


def test_what_two_large_networks_share_costs_nothing():
    layers = random_layers(0, (100, 80, 80, 80, 2), ("relu", "tanh"))
    weights, bias, kind = layers[-1]
    net, other = network_of(layers), network_of([*layers[:-1], (weights + 1e-6, bias, kind)])
    assert check(net, network_of(layers), effort=0)
    assert check(net, other, domain=(-1, 1), tolerance=1e-3, effort=0.01)


def test_effort_and_time_bound_a_hard_check():
    net = network_of(random_layers(0, (784, 100, 100, 1), ("threshold",)))
    spec = Property("y0 <= 2.5", (0, 1))
    assert "more effort" in str(check(net, spec, effort=0.005))
    assert "time limit" in str(check(net, spec, time_limit=0.2))


def test_the_verdict_is_the_same_on_any_number_of_threads():
    layers = random_layers(1, (4, 20, 20, 20, 1))
    verdicts = []
    for count in (1, 3):
        limen.set_threads(count)
        try:
            verdicts.append(
                [each.tolist() for each in bounds(network_of(layers), (-1, 1), effort=0.02)]
            )
        finally:
            limen.set_threads(None)
    assert verdicts[0] == verdicts[1]


@pytest.mark.parametrize(
    ("text", "domain", "error", "words"),
    [
        ("z > 0", SQUARE, limen.NetworkError, "no input or output 'z'; it has x, y, out"),
        ("out + 1", SQUARE, limen.ReadError, "compare it"),
        ("out = 1", SQUARE, limen.ReadError, "a comparison is written =="),
        ("x * y > 0", SQUARE, limen.ReadError, "not linear"),
        ("sin(x) > 0", SQUARE, limen.ReadError, "'sin' cannot be used"),
        ("", SQUARE, limen.ReadError, "no condition"),
        ("out > 0", {"x": (1, 0)}, limen.OptionError, "lowest end first"),
        ("out > 0", {"out": (0, 1)}, limen.OptionError, "is an output"),
        ("out > 0", [(0, 1)] * 3, limen.OptionError, "each of the 2 inputs"),
    ],
)
def test_faults_are_named(text, domain, error, words):
    with pytest.raises(error, match=words):
        check(LARGER, Property(text, domain))


def test_a_smooth_network_needs_a_domain():
    net = Network.parse("real inputs: a, b; y = tanh(a + b)")
    with pytest.raises(limen.OptionError, match="give a range for b, as in"):
        check(net, Property("y <= 0.5", {"a": (0, 1)}))


@pytest.mark.parametrize(
    ("folder", "network", "spec"),
    [
        ("acasxu", "ACASXU_run2a_1_1_batch_2000.onnx", "prop_1.vnnlib"),
        ("acasxu", "ACASXU_run2a_1_1_batch_2000.onnx", "prop_5.vnnlib"),
        ("acasxu", "ACASXU_run2a_5_3_batch_2000.onnx", "prop_2.vnnlib"),
        ("acasxu", "ACASXU_run2a_1_9_batch_2000.onnx", "prop_7.vnnlib"),
        ("mnistfc", "mnist-net_256x4.onnx", "prop_5_0.03.vnnlib"),
        ("mnistfc", "mnist-net_256x4.onnx", "prop_1_0.05.vnnlib"),
    ],
)
def test_published_answers_and_counterexamples_in_onnxruntime(folder, network, spec):
    import onnxruntime

    folder = CORPUS / "verification" / folder
    if not folder.is_dir():
        absent("needs the public test data; set LIMEN_CORPUS to its folder")
    with open(folder / "answers.csv", newline="") as file:
        answers = {(row["onnx"], row["vnnlib"]): row["answer"] for row in csv.DictReader(file)}
    verdict = check(limen.load(folder / network), limen.read(folder / spec))
    assert verdict.status == {"sat": "refuted", "unsat": "proved"}[answers[network, spec]]
    if verdict:
        assert "without the network's float32 rounding" in verdict.detail
        return
    session = onnxruntime.InferenceSession(folder / network)
    (port,), point = session.get_inputs(), list(verdict.counterexample.inputs.values())
    assert np.float32(point).tolist() == point
    shape = [size if isinstance(size, int) else 1 for size in port.shape]
    outputs = session.run(None, {port.name: np.float32(point).reshape(shape)})[0].ravel()
    ours = np.array(list(verdict.counterexample.actual.values()))
    assert outputs.argsort().tolist() == ours.argsort().tolist()  # these properties are orderings


@pytest.mark.parametrize(
    ("domain", "status"),
    [("0:pi", 0), ("0:4", 1), ("0:3,0:1", 0), ("0:3,0:4", 1), ("0", 2), ("", 2)],
)
def test_a_commands_ranges_need_no_names(domain, status, cli, write):
    net = write("larger.net", str(LARGER))
    assert cli("check", net, "--property", "out <= 3.5", "--domain", domain)[0] == status


def test_a_large_network_asks_for_a_range_at_once():
    with pytest.raises(limen.OptionError, match="give a range for x0"):
        check(network_of(random_layers(0, (5, 50, 50, 1))), Property("y0 <= 4"))


def test_a_long_chain_of_xors():
    parity = " ^ ".join(f"(out >= {k})" for k in range(40))
    assert check(LARGER, Property(parity, (6.1, 6.9)))
    at = check(LARGER, Property(parity, (6.1, 7.9))).counterexample.inputs
    assert max(at.values()) >= 7


def test_logic_that_multiplies_out_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "PROPERTY_CASES", 500)
    lines = [f"c{k + 1} = c{k} & x > {k} | c{k} & y > {k}" for k in range(60)]
    with pytest.raises(limen.LimitError, match="cases in a property"):
        check(LARGER, Property("; ".join(["c0 = out > 0", *lines, "c60"]), SQUARE))
