"""Approximations against NumPy and known counts, and their proof against planted faults."""

import math

import flint
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limen
from limen import Function, Network
from limen.functions.elementary import ELEMENTARY
from limen.functions.formulas import read_formulas
from limen.network import reference

CURVES = {  # the meaning, the domain, and near-optimal counts of steps and of ReLUs
    "sin(x)": (np.sin, (0, math.tau), (200, 2000, 20029), (13, 39, 121)),
    "1/(1 + 25*x^2)": (lambda x: 1 / (1 + 25 * x * x), (-1, 1), (96, 960, 9626), (10, 32, 100)),
    "sqrt(x)": (np.sqrt, (0, 1), (50, 500, 5002), (5, 16, 50)),
    "exp(x)": (np.exp, (0, 1), (85, 859, 8596), (4, 11, 33)),
}
UNIT = {"x": (0, 1)}
SQUARE = {"x": (-1, 1), "y": (0, 2)}


def largest_error(net, meaning, count=20_000):
    low, high = np.transpose([*net.domain.values()])
    X = np.vstack([low, high, np.random.default_rng(1).uniform(low, high, (count, len(low)))])
    if len(low) == 1:  # the worst places are at and just before the knots
        knots = -net.bias[: net.n_hidden, None]
        X = np.vstack([X, knots, np.nextafter(knots, -np.inf)]).clip(low, high)
    return np.abs(net(X) - np.reshape(np.transpose(meaning(*X.T)), (len(X), -1))).max()


def proved(spec, meaning, **options):
    net = limen.build(spec, **options)
    assert net.verdict
    assert largest_error(net, meaning) <= net.verdict.error <= net.error
    return net


@pytest.mark.parametrize("digits", [2, 3, 4])
@pytest.mark.parametrize("text", CURVES)
def test_near_optimal_counts(text, digits):
    meaning, domain, steps, relus = CURVES[text]
    spec = Function(text, {"x": domain}, 10.0**-digits)
    assert proved(spec, meaning).n_hidden <= 1.05 * steps[digits - 2] + 1
    assert proved(spec, meaning, activation="relu").n_hidden <= 1.05 * relus[digits - 2] + 1


@pytest.mark.parametrize(("text", "units"), list(zip(CURVES, (630, 650, 5000, 272))))
def test_equal_pulses_and_sigmoids(text, units):
    meaning, domain, _, relus = CURVES[text]
    spec = Function(text, {"x": domain}, 0.01)
    net = proved(spec, meaning, method="textbook")
    assert net.n_hidden == pytest.approx(units, rel=0.01)
    assert not net([[domain[0] - 0.001], [domain[1] + 0.001]]).any()
    assert proved(spec, meaning, activation="sigmoid").n_hidden <= relus[0]
    assert proved(spec, meaning, activation="relu", layered=True).layered


def test_a_staircase_runs_as_the_reference_does():
    for method in (None, "textbook"):
        net = limen.build(Function("s = sin(x); c = cos(x)", {"x": (0, 6)}, 0.1), method=method)
        X = np.vstack([np.linspace(-1, 7, 99)[:, None], -net.bias[:, None]])
        assert np.array_equal(net(X), reference.outputs(net, X[:, None]))


@pytest.mark.parametrize("activation", ["threshold", "relu", "sigmoid"])
def test_a_spike_that_sampling_misses(activation):
    spec = Function("x + exp(-((x - 0.123456789)/1e-6)^2)", UNIT, 0.01)
    net = limen.build(spec, activation=activation)
    assert net.verdict
    assert net(x=0.123456789)[0] == pytest.approx(1.123456789, abs=0.01)
    blind = limen.build(Function("x", UNIT, 0.001), activation=activation)
    assert limen.check(blind, spec).counterexample.inputs["x"] == pytest.approx(0.1234568, abs=3e-6)


@pytest.mark.parametrize(
    ("text", "domain", "complaint"),
    [
        ("1/x", (-1, 1), "x=0$"),
        ("1/(x - 0.3)", (0, 1), "x=0.3$"),
        ("1/(x^2 - 2)", (0, 2), "x=1.414213"),
        ("tan(x)", (0, 2), "pole.*x=1.570796"),
        ("0*tan(x)", (0, 3), "pole.*x=1.570796"),
        ("1e-9*atan(1/(x-0.3123))", (0, 3), "pole.*x=0.3123"),
        ("tanh(log(abs(x^2 - 2)))", (0, 3), "pole.*x=1.414213"),
        ("min(1, (x - 1/3)^-2) + 1/(1 + exp(999*x))", (0, 3), "pole.*x=0.33333"),
        ("log(x)", (0, 1), "x=0$"),
        ("sqrt(x)", (-1, 1), "no value at x=-1$"),
        ("sqrt(abs(x - 0.3) - 1e-9)", (0, 1), "no value at x=0.(3|29999)"),
        ("sin(x)/x", (-1, 2), "x=0$"),
        ("exp(x)", (0, 1000), "infinite"),
        ("sin(t)", (0, 1), "domain for t"),
        ("2x", (0, 1), "2\\*a"),
        ("foo(x)", (0, 1), "not a function"),
        ("x > 0", (0, 1), "no place"),
        ("x", (1, 0), "lowest first"),
    ],
)
def test_what_has_no_value_is_an_error_with_its_place(text, domain, complaint):
    with pytest.raises(limen.LimenError, match=complaint):
        Function(text, {"x": domain}, 0.01)


@pytest.mark.parametrize(
    ("text", "domain", "meaning"),
    [
        ("sqrt(1 - x^2)", (-1, 1), lambda x: np.sqrt(1 - x * x)),
        ("-x**2 + 2^x", (-2, 2), lambda x: -x * x + 2**x),
        (
            "max(x, 0.2, -x) + min(e, 3*x)",
            (-1, 1),
            lambda x: np.maximum(abs(x), 0.2) + np.minimum(math.e, 3 * x),
        ),
        ("x^(1/3) + ARCSIN(x)", (0, 1), lambda x: np.cbrt(x) + np.arcsin(x)),
        ("sigmoid(x) * pi", (-30, 30), lambda x: np.pi / (1 + np.exp(-x))),
        ("1/(1 + exp(-x))", (-999, 999), lambda x: 0.5 + np.tanh(x / 2) / 2),
        ("ln(x)", (1e-9, 1e3), np.log),
        ("sin(x)", (1e6, 1e6 + 5), np.sin),
        ("3", (0, 1), lambda x: 3 + 0 * x),
    ],
)
@pytest.mark.parametrize("activation", ["threshold", "relu"])
def test_awkward_formulas(text, domain, meaning, activation):
    proved(Function(text, {"x": domain}, 0.01), meaning, activation=activation)


def test_a_broken_line_needs_only_its_own_corners():
    net = proved(Function("abs(x - 0.25)", UNIT, 0.01), lambda x: abs(x - 0.25), activation="relu")
    assert net.n_hidden == 1
    assert largest_error(net, lambda x: abs(x - 0.25)) < 1e-4


@pytest.mark.parametrize("options", [{}, {"method": "textbook"}, {"activation": "relu"}], ids=str)
def test_too_many_units_are_refused_with_an_estimate(options):
    with pytest.raises(limen.LimitError, match=r"about [\d,]+ units"):
        limen.build(Function("sin(100*x)", {"x": (0, 100)}, 1e-8), **options)


@pytest.mark.parametrize(
    ("activation", "units", "error"), [("relu", 38, 0.001), ("threshold", 201, 0.01)]
)
def test_units_in_place_of_an_error(activation, units, error, tmp_path):
    spec = Function("sin(x)", {"x": (0, "2*pi")}, units=units)
    net = proved(spec, np.sin, activation=activation)
    assert net.n_hidden <= units
    assert 0.9 * error < net.error <= error
    net.save(tmp_path / "a.net")
    assert limen.check(limen.load(tmp_path / "a.net"), spec)


def test_the_gaussian_in_three_dimensions(tmp_path):
    spec = Function("exp(-(x^2 + y^2 + z^2))", dict.fromkeys("xyz", (-1, 1)), 1e-3)
    net = proved(spec, lambda x, y, z: np.exp(-x * x - y * y - z * z), activation="relu")
    assert net.n_hidden <= 200
    net.save(tmp_path / "a.limen")
    assert limen.check(limen.load(tmp_path / "a.limen"), spec)
    for source, unit in ((3 + 5, net.activations.index("linear")), (-3, net.n_units - 1)):
        source %= len(net.signals)
        assert not limen.check(net.with_weight(source, unit, net.weights[unit, source] + 0.2), spec)


@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x*y", lambda x, y: x * y),
        ("sin(3*x)*cos(y) + x", lambda x, y: np.sin(3 * x) * np.cos(y) + x),
        ("max(x, y/2) - 2*x", lambda x, y: np.maximum(x, y / 2) - 2 * x),
        ("sqrt(x^2 + y^2)", np.hypot),
        ("x/(1 + y)", lambda x, y: x / (1 + y)),
        ("pi*x - y", lambda x, y: np.pi * x - y),
        ("a = y^2; b = x", lambda x, y: (y * y, x)),
    ],
)
@pytest.mark.parametrize("options", [{}, {"method": "grid"}, {"method": "textbook"}], ids=str)
def test_two_inputs(text, meaning, options):
    proved(Function(text, SQUARE, 0.15 if options else 0.01), meaning, **options)


def test_six_inputs():
    spec = Function("sin(a + b*c) + d*exp(f - g)", dict.fromkeys("abcdfg", (0, 1)), 1e-3)
    proved(spec, lambda a, b, c, d, f, g: np.sin(a + b * c) + d * np.exp(f - g))


def test_sigmoids_for_a_curve_with_many_turns():
    spec = Function("sin(20*x)", {"x": (0, 6)}, 0.01)
    assert proved(spec, lambda x: np.sin(20 * x), activation="sigmoid").n_hidden < 200


def test_a_grid_in_four_dimensions_and_a_fault_in_it():
    spec = Function("a*b + sin(c)*d", dict.fromkeys("abcd", (0, 1)), 0.05)
    net = proved(spec, lambda a, b, c, d: a * b + np.sin(c) * d, method="grid")
    source = net.weights[[-1]].indices[-1]
    wrong = net.with_weight(source, net.n_units - 1, net.weights[-1, source] + 0.2)
    assert limen.check(wrong, spec).status == "refuted"


@pytest.mark.parametrize(
    ("function", "domain"),
    [
        (np.sin, (0, 3)),
        (lambda t: (t * t, np.cos(t)), (0, 1)),
        (lambda y, x: np.sin(x * y) + y, {"y": (0, 2), "x": (0, 1)}),
    ],
)
@pytest.mark.parametrize("activation", ["threshold", "relu"])
def test_a_callable_is_only_sampled(function, domain, activation):
    with pytest.warns(limen.UnprovedWarning, match="sampled"):
        net = limen.build(Function(function, domain, 0.05), activation=activation)
    assert largest_error(net, function) <= 0.05


def test_a_callable_may_jump_but_not_fail():
    with pytest.warns(limen.UnprovedWarning):
        assert limen.build(Function(math.floor, (0.5, 3.5), 0.01)).n_hidden == 3
    with pytest.raises(limen.InputError, match="fails at x=0"):
        limen.build(Function(math.log, (0, 1), 0.01))


@pytest.mark.parametrize(
    "options",
    [{}, {"activation": "relu"}, {"activation": "sigmoid"}, {"method": "textbook"}],
    ids=str,
)
def test_a_table_is_proved_at_its_rows(options):
    chance = np.random.default_rng(0)
    x = chance.random(200).round(2)
    y = np.sin(6 * x) + chance.uniform(-0.02, 0.02, 200)
    net = limen.build(Function.from_table(x, y, 0.05), **options)
    assert net.verdict
    assert np.abs(net(x[:, None])[:, 0] - y).max() <= 0.05
    assert limen.check(net, Function.from_table(x, y + 0.1 * (x == x[0]), 0.05)).status == "refuted"


def test_tables_of_two_inputs():
    grid = np.mgrid[0:1:6j, 0:1:9j].reshape(2, -1).T
    for X in (grid, np.random.default_rng(0).random((100, 2))):
        y = np.sin(3 * X[:, 0]) * X[:, 1]
        net = limen.build(Function.from_table(X, y, 0.02))
        assert net.verdict
        assert np.abs(net(X)[:, 0] - y).max() <= 0.02
    with pytest.raises(limen.OptionError, match=r"above 0\.5"):
        limen.build(Function.from_table([0, 0, 1], [0, 1, 0], 0.1))


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("activation", ["relu", "tanh", "sigmoid"])
def test_any_network_is_bounded_closely(activation, kind):
    chance, sizes = np.random.default_rng(0), [1, 12, 12, 1]
    layers = [
        (chance.normal(size=(b, a)).astype(kind), chance.normal(size=b).astype(kind), name)
        for a, b, name in zip(sizes, sizes[1:], [activation, activation, "linear"])
    ]
    net, x = Network.from_layers(layers, inputs=["x"]), np.linspace(-2, 2, 200_001)
    worst = np.abs(net(x[:, None])[:, 0] - np.sin(x)).max()
    assert limen.check(net, Function("sin(x)", {"x": (-2, 2)}, 1.001 * worst))
    example = limen.check(net, Function("sin(x)", {"x": (-2, 2)}, 0.9999 * worst)).counterexample
    assert abs(net(example.inputs)[0] - math.sin(example.inputs["x"])) > 0.9999 * worst


@pytest.mark.parametrize("activation", ["threshold", "relu"])
def test_a_narrow_fault_in_the_network_is_found(activation):
    spec = Function("x^2", UNIT, 0.01)
    *lines, last = str(limen.build(spec, activation=activation)).split("\noutputs")[0].split("\n")
    glitch = "a = x >= 0.3; b = x > 0.3", "0.1*a - 0.1*b"
    if activation == "relu":
        glitch = (
            "a = relu(x - 0.3); b = relu(x - 0.3000001); c = relu(x - 0.3000002)",
            "1e6*(a - 2*b + c)",
        )
    wrong = Network.parse("\n".join([*lines, glitch[0], f"{last} + {glitch[1]}"]))
    assert limen.check(wrong, spec).counterexample.inputs["x"] == pytest.approx(0.3, abs=1e-6)


@pytest.mark.parametrize("name", [*ELEMENTARY])
@given(st.floats(-30, 30), st.floats(0, 1), st.integers(-9, 1))
def test_intervals_hold_what_arb_computes(name, start, share, digits):
    first, last = ELEMENTARY[name].domain
    low = min(max(start / (30 if last == 1 else 1), first + 1e-3), last - 1e-3)
    high = min(low + 10.0**digits, last - 1e-4)
    tape, outputs = read_formulas(f"{name}(x)", ["x"])
    (value, slopes), _ = tape.enclose(outputs["y"], [0], np.array([[low]]), np.array([[high]]))

    def exactly(x):
        if name in ("log2", "log10"):
            return x.log() / flint.arb(int(name[3:])).log()
        if name == "cbrt":
            return abs(x).root(3) * x.sgn() if x != 0 else x
        return abs(x) if name == "abs" else getattr(x, name)()

    with flint.ctx.workprec(2000):
        a, b = flint.arb(low), flint.arb(min(high, low + share * (high - low)))
        assert not (exactly(b) < value.low.item() or exactly(b) > value.high.item())
        if b > a and np.isfinite(value.size):
            assert (
                slopes[0].low.item() <= (exactly(b) - exactly(a)) / (b - a) + flint.arb(10) ** -99
            )
            assert (
                slopes[0].high.item() >= (exactly(b) - exactly(a)) / (b - a) - flint.arb(10) ** -99
            )


@pytest.mark.parametrize(
    "text",
    ["x*1e-200*1e-200*1e300*1e100", "(x*1e-200)^2*1e300*1e100", "x*(1e-200*1e-200)*1e300*1e100"],
)
def test_what_underflows_is_not_lost(text):
    zero = Network.parse("real inputs: x; y = 0*x")
    assert not limen.check(zero, Function(text, UNIT, 0.01), effort=0.01)


@pytest.mark.parametrize("width", [33, 70])
def test_many_inputs(width):
    names = [f"x{k}" for k in range(width)]
    spec = Function(" + ".join(names), dict.fromkeys(names, (0, 1)), 0.01)
    net = Network.parse(f"real inputs: {', '.join(names)}; y = relu({' + '.join(names)})")
    assert limen.check(net, spec)
    assert limen.check(net.with_weight("x7", "y", 1.1), spec).status == "refuted"
    assert limen.build(spec).verdict


def test_the_commands(cli, write, tmp_path):
    given, path = ["--function", "sin(x)", "--domain", "x=0:2*pi"], tmp_path / "sin.limen"
    status, out, _ = cli("build", *given, "--error", "1e-3", "--activation", "relu", "-o", path)
    assert (status, "proved within 0.001" in out) == (0, True)
    assert cli("check", path, *given)[0] == 0
    assert cli("check", path, *given, "--error", "1e-4")[0] == 1
    assert float(cli("run", path, "x=1")[1].split()[1]) == pytest.approx(math.sin(1), abs=1e-3)
    assert cli("build", "--function", "x*y", "--domain", "x,y=0:1", "--units", "30")[0] == 0
    table = write("a.csv", "Samples\nt;v\n0;0\n0,5;0,25\n1;1\n")
    assert cli("build", table, "--kind", "function", "--error", "0.01")[0] == 0
    assert "give the error" in cli("build", *given)[2]
    assert (
        "--max-depth does not apply" in cli("build", *given, "--error", "1", "--max-depth", "2")[2]
    )
