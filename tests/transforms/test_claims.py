"""Every "proved", after every transform and export, held against an oracle in fractions."""

import itertools
import random
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import shapely

import limen
from limen import Logic, Network
from limen.transforms.recover_thresholds import hardened
from oracles import all_rows

WEIGHTS = [
    range(-3, 4),
    [0.1, 0.2, 0.3, 0.7, -0.1, -0.4],
    [Fraction(1, 3), -1, 10**17 + 1, -(10**17), 3],
]
STEPS = {"threshold": lambda total: total >= 0, "strict": lambda total: total > 0}


def in_fractions(net, ticks):
    """A threshold network's outputs at each tick, with no rounding and none of limen's engines."""
    links, history = net.connections, []
    for row in ticks:
        history.append(values := [Fraction(x) for x in np.asarray(row, float).tolist()])
        for unit, kind in enumerate(net.activations):
            *weights, total = net.exact_numbers(unit)
            own = links.of(unit)
            for weight, source, delay in zip(weights, links.sources[own], links.delays[own]):
                past = history[-1 - delay] if delay < len(history) else net.signal_initial
                total += weight * Fraction(past[source])
            values.append(int(STEPS[kind](total)))
    return np.array([[values[signal] for signal in net.output_signals] for values in history], int)


def random_logic(chance, clocked, **meaning):
    """One output. Each threshold is a sum of weights, so that there are ties."""
    builder, weights = limen.Builder(), chance.choice(WEIGHTS)
    signals = [builder.input(name) for name in ("a", "b", "c")[: 3 - clocked]]
    for _ in range(4):
        links = [(name, chance.randint(0, clocked)) for name in signals[-1:] + signals]
        own = {link: chance.choice(weights) for link in [links[0], *chance.sample(links, 3)]}
        tie = sum(Fraction(str(weight)) for weight in own.values() if chance.random() < 0.5)
        start = chance.randint(0, clocked)
        signals.append(builder.threshold(own, tie, strict=chance.random() < 0.3, initial=start))
    builder.output(signals[-1], "y")
    return builder.build(**meaning)


def reloaded(net, path, **options):
    if path.suffix == ".onnx":
        limen.export(net, path, **options)
    else:
        net.save(path)
    return limen.load(path)


def forms(net, folder):
    relu = net.to_relu()
    yield from (net, net.pruned(), net.to_layered(), relu, relu.to_layered())
    yield reloaded(relu, folder / "form.net")
    yield reloaded(net.to_layered(), folder / "form.limen")
    if abs(net.connections.weights).max(initial=0) < 1e6:
        yield net.to_sigmoid()
    if not net.clocked:
        yield reloaded(relu, folder / "form.onnx")
        yield reloaded(net, folder / "form.onnx")


@pytest.mark.parametrize("seed", range(24))
def test_logic_is_proved_exactly_when_its_labels_are_right(seed, tmp_path):
    chance = random.Random(seed)
    classes = chance.choice([(0, 1), (1, 0), (True, False)])
    net = random_logic(chance, False, classes=classes)
    labels = np.array(classes, int)[in_fractions(net, all_rows(3))[:, 0]]
    right = Logic.from_table(all_rows(3), labels, inputs=net.inputs)
    row = chance.randrange(8)
    wrong = Logic.from_table(all_rows(3), labels ^ (np.arange(8) == row), inputs=net.inputs)
    for form in forms(net, tmp_path):
        if form.classes is not None:
            assert limen.check(form, right)
            assert [*limen.check(form, wrong).counterexample.inputs.values()] == [*all_rows(3)[row]]


@pytest.mark.parametrize("seed", range(24))
def test_late_networks_are_proved_exactly_when_their_answers_agree(seed, tmp_path):
    chance = random.Random(seed)
    net = random_logic(chance, True, latency=chance.randint(0, 2))
    other = net.with_weight("a", chance.randrange(4), chance.choice([-1, 1]))
    other = replace(other, meaning=replace(net.meaning, latency=chance.choice([net.latency, 1])))
    runs = np.random.default_rng(seed).integers(0, 2, (12, 12, 2))

    def answers(each, ticks, count):
        return in_fractions(each, ticks)[each.latency :][:count].tolist()

    agree = all(answers(net, ticks, 10) == answers(other, ticks, 10) for ticks in runs)
    for form in forms(net, tmp_path):
        assert limen.check(form, net)
        if verdict := limen.check(form, other):
            assert agree
        else:
            example = verdict.counterexample
            ticks, count = list(zip(*example.inputs.values())), example.tick - net.latency + 1
            assert answers(net, ticks, count)[-1] != answers(other, ticks, count)[-1]


def test_the_relu_form_of_a_clocked_unit_with_huge_weights_is_proved():
    big = 10**17
    net = Network.parse(f"q = {big + 1}*a + {big}*q[t-1] - {big + 2}*b + 3*c >= {big}; outputs: q")
    assert limen.check(net.to_relu(), net)
    assert limen.check(net.to_relu(), net.with_weight("c", "q", 0)).status == "refuted"


def random_line(chance):
    """One unit over real inputs, perhaps in float32, and points on its line, far from 0."""
    offset, single = chance.choice([0, 1e3, 1e6, 1e12]), chance.random() < 0.5
    builder, normal = limen.Builder(), np.round(chance.uniform(0.1, 1, 2), 1)
    names = [builder.input(name, real=True) for name in "xy"]
    lines = [normal, normal * [1, -1], normal * [-1, 0.5]]
    for line in lines:
        bias = float(np.round(chance.uniform(0.5, 1) - offset * line.sum(), 1))
        kind = chance.choice(["threshold", "strict"])
        builder.output(builder.unit(dict(zip(names, line.tolist())), bias, kind, float32=single))
    return builder.build(), offset


def just_outside(net, offset, band, chance):
    """Points that are further than the band from each line, and hardly so from one."""
    weights, count = net.weights.toarray()[:, :2], 150
    normals = weights / np.linalg.norm(weights, axis=1, keepdims=True)
    X = offset + chance.uniform(-1, 1, (count, 2)) * max(1, 5 * band)
    line = chance.integers(0, 3, count)
    distance = ((X * weights[line]).sum(axis=1) + net.bias[line]) / np.hypot(*weights[line].T)
    X += normals[line] * (chance.choice([-1.01, 1.01], count) * band - distance)[:, None]

    def is_clear(point):
        for unit in range(3):
            a, b, c = net.exact_numbers(unit)
            total = a * Fraction(point[0]) + b * Fraction(point[1]) + c
            if total**2 <= Fraction(band) ** 2 * (a * a + b * b):
                return False
        return True

    return X[[is_clear(point) for point in X.tolist()]]


@pytest.mark.parametrize("seed", range(30))
def test_a_form_equals_its_source_just_outside_its_band(seed):
    chance = np.random.default_rng(seed)
    net, offset = random_line(chance)
    for form in (net.to_relu(), net.to_relu(band=2**-10), net.to_sigmoid(), net.to_sigmoid(1e6)):
        if form.verdict:
            X = just_outside(net, offset, form.verdict.band, chance)
            assert len(X) > 10
            for expected in (in_fractions(net, X), net(X)):
                assert abs(form(X) - expected).max() <= (form.verdict.error or 0)


@pytest.mark.parametrize("offset, dtype", [*itertools.product([0, 1e3], ["float32", "float64"])])
def test_an_exported_region_is_right_just_outside_its_band(offset, dtype, tmp_path):
    shape = shapely.Polygon(np.array([(0, 0), (7, 1), (2, 9)]) + offset)
    region = limen.Region(shape)
    options = {"tolerance": 0.1} if dtype == "float32" else {}
    net = reloaded(limen.build(region).to_relu(), tmp_path / "a.onnx", dtype=dtype, **options)
    verdict = limen.check(net, region)
    assert verdict and verdict.band < (5e-3 if offset and dtype == "float32" else 1e-4)
    for side in (-1, 1):
        ring = shape.buffer(side * 1.01 * verdict.band, join_style="mitre").exterior
        places = np.random.default_rng(0).random(3000)
        X = shapely.get_coordinates(shapely.line_interpolate_point(ring, places, normalized=True))
        assert (net(X)[:, 0] == (side < 0)).all()


@pytest.mark.parametrize("read", ["", " + 0.0000001*far"])
def test_far_units_do_not_widen_the_band(read):
    far = "h = relu(x - 10000000); far = relu(1 - h)"
    text = f"real inputs: x; {far}; g = relu(-x); y = relu(1 - g); outputs: y"
    if read:
        text = text.replace("outputs: y", "k = relu(far - y); z = relu(1 - k); outputs: z")
    verdict = limen.check(Network.parse(text), limen.Region("x >= 0"))
    assert verdict.status == "refuted" and -1 < verdict.counterexample.inputs["x"] < 0


def test_a_ramp_wider_than_the_region_is_not_proved_whatever_the_tolerance():
    region = limen.Region("x >= 0 & x <= 1")
    assert not limen.check(limen.build(region).to_relu(band=50), region, tolerance=100)


@pytest.mark.parametrize("seed", range(10))
def test_layers_keep_every_tie_over_real_inputs(seed):
    chance, builder = np.random.default_rng(seed), limen.Builder()
    signals = [builder.input(f"x{k}", real=True) for k in range(6)]
    for kind in ("linear", "relu", "linear", "threshold", "threshold"):
        weights = chance.integers(-9, 10, (20, len(signals))) / 10
        weights = weights.astype(chance.choice(["f4", "f8"]))
        signals += (last := builder.layer(signals, weights, np.zeros(20), kind))[:2]
    for name in last + signals[-4:-2]:
        builder.output(name)
    net, X = builder.build(), chance.integers(-2, 3, (300, 6)) / 10
    for form in (net.to_layered(), net.pruned()):
        for name in net.outputs:
            carrier = form.signals[form.output_signals[form.outputs.index(name)]]
            assert (form.trace(X)[carrier][1] == net.trace(X)[name][1]).all()


def test_transforms_drop_the_claims_that_they_could_break():
    net = Network.parse("h = a + b >= 2; y = a + b - 2*h >= 1")
    claim = limen.Verdict("proved", "for this test", minimal=True, weight_error=0.1)
    assert "off by 10%" in str(claim)
    assert str(replace(net, verdict=claim).to_layered().verdict) == "proved for this test"
    stated = Network.from_layers([([[1]], [-1], "threshold")], domain=[[0, 2]], error=0.1)
    for form in (stated.to_relu(), stated.to_sigmoid(), stated.unroll(2), stated.then(stated)):
        assert form.error is None


def test_a_layered_pattern_still_takes_the_empty_text():
    text = "inputs: a; m = a >= 1; h = a + m[t-1] >= 1; k = h >= 1; y = k[t-1] + a >= 2"
    net = Network.parse(f"{text}; outputs: y; initially: y = 1; alphabet: [[[97, 97]]]")
    assert net.matches("") and net.to_layered().matches("")


@pytest.mark.parametrize(
    "text",
    [
        "s = relu(a + b - 1); t = relu(3*a + 3*b - s - 1); y = relu(1 - 0.9*t)",  # a shallow ramp
        "s = relu(3*a + 2*b - 2); y = relu(1 - 0.9*s)",
        "s = relu(3*a + 2*b - 2); y = relu(2 - s)",  # it reaches 2
        "s = relu(3*a + 2*b - 2); y = relu(1 + s)",
        "y = relu(9007199254740992*a + b - 9007199254740992)",  # b is lost in rounding
        "y = relu(a + b)",
        "h = sigmoid(2*a - 1); y = sigmoid(100*h - 20)",  # h is far from 0 where it is off
    ],
)
def test_units_that_are_nearly_steps_are_not_taken_for_them(text):
    assert hardened(Network.parse(text)) is None


@pytest.mark.parametrize(
    "units, text",
    [
        ("float32", "y = relu(16777216*a + b - 16777216)"),
        ("", "h = 0.1*a; y = relu(10*h + b - 1)"),
        ("", "h = a + 0.1; y = relu(10*h + b - 11)"),
        ("", "s = relu(3*a + 2*b - 2); t = relu(2 - 2*s); y = relu(t - 1)"),
        ("", "s = relu(3*a + 2*b - 2); t = relu(2 - 0.5*s); y = relu(t - 1)"),
        ("", "y = sigmoid(100000000000000000*a + b - 100000000000000000*c - 0.5)"),
    ],
)
def test_steps_that_are_found_are_those_of_the_float_network(units, text):
    net = Network.parse(text)
    if units == "float32":
        net = replace(net, wiring=replace(net.wiring, single=np.ones(net.n_units, bool)))
    X = all_rows(len(net.inputs))
    values = net.trace(X)["y"][1]
    if found := hardened(net):
        assert (found.net(X)[:, 0] == (values >= 0.5 if "sigmoid" in text else values)).all()


@pytest.mark.parametrize("gain", [8, 12, 20, 200])
def test_a_sigmoid_forms_error_covers_its_sources_errors_and_rounding(gain):
    chain = "; ".join(f"h{k + 1} = 3*h{k} + 2*a - 2*b >= 3" for k in range(4))
    net = Network.parse(f"h0 = a + c >= 1; {chain}")
    soft, X = net.to_sigmoid(gain), all_rows(3)
    if soft.verdict:
        assert abs(soft(X) - net(X)).max() <= soft.verdict.error
        assert soft.verdict.error >= np.finfo(float).eps / 2  # no float near 1 does better


@pytest.mark.parametrize("seed", range(8))
def test_huge_weights_are_summed_exactly_digit_by_digit(seed):
    chance = random.Random(seed)
    big = 2 ** chance.choice([54, 56, 100])
    weights = [chance.choice([-1, 1]) * (big - chance.randint(1, 9)) for _ in range(7)] + [1]
    builder, X = limen.Builder(), all_rows(8)
    terms = {builder.input(f"x{k}"): weight for k, weight in enumerate(weights)}
    tie = sum(weights[::2])
    builder.output(builder.threshold(terms, tie))
    assert (builder.build().to_relu()(X)[:, 0] == (X @ np.array(weights, object) >= tie)).all()
