"""Each transform keeps the function."""

import random

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import limen
from limen import Network
from limen.transforms import layered, relu
from limen.transforms.recover_thresholds import hardened
from networks import boolean_network, mixed_network, rows_for
from oracles import all_rows

SEEDS = st.integers(0, 10**6)
STAIRCASES = {"pulse", "curve", "bump", "die"}
SMOOTH = {"sigmoid", "tanh", "softmax"}


def machine(name):
    return limen.gallery.get(name).network


def ticks_for(net, seed=0):
    return rows_for(net, 60, seed).reshape(6, 10, len(net.inputs))


def is_strict(net):
    return net.layered and {net.levels[signal] for signal in net.output_signals} == {net.depth}


@settings(max_examples=40)
@given(SEEDS)
def test_boolean_networks_keep_their_function(seed):
    net, X = boolean_network(seed), all_rows(6)
    expected = net(X)
    layered, relu = net.to_layered(), net.to_relu()
    assert is_strict(layered) and layered.is_boolean
    assert (layered(X) == expected).all()
    assert set(relu.activations) == {"relu"} and relu.verdict.band == 0.25
    for shift in (0, np.random.default_rng(seed).choice([-0.25, -0.1, 0.2, 0.25], X.shape)):
        assert (relu(X + shift) == expected).all()
    both = relu.to_layered()
    assert is_strict(both) and set(both.activations) == {"relu"} and (both(X) == expected).all()
    assert limen.check(both, net)
    assert np.array_equal(relu.truth_table().Y, expected)


@settings(max_examples=30)
@given(SEEDS, st.booleans())
def test_any_network_is_layered_pruned_and_unrolled(seed, clocked):
    net = mixed_network(seed, clocked)
    X = ticks_for(net)
    expected = net.run(X)
    assert is_strict(net.to_layered())
    for result in (net.to_layered(), net.pruned()):
        assert (result.inputs, result.outputs) == (net.inputs, net.outputs)
        np.testing.assert_allclose(result.run(X), expected, 1e-4, 1e-4)
    flat = net.unroll(10)
    assert not flat.clocked
    np.testing.assert_allclose(flat(X.reshape(6, -1)), expected.reshape(6, -1), 1e-4, 1e-4)


@pytest.mark.parametrize("name", limen.gallery.names())
def test_the_gallery_in_each_form(name):
    net = machine(name)
    X = ticks_for(net)
    expected = net.run(X)
    rounding = 1e-4 if net.wiring.single.any() else 0  # each engine adds in its own order
    np.testing.assert_allclose(net.to_layered().run(X), expected, 1e-6, 1e-9 + rounding)
    if name in STAIRCASES or SMOOTH & set(net.activations):
        with pytest.raises(limen.NetworkError, match=r'activation="relu"|no exact ReLU') as error:
            net.to_relu()
        assert ("staircase" in str(error.value)) == (name in STAIRCASES)
    else:
        np.testing.assert_allclose(net.to_relu().run(X), expected, 0, 1e-12 + rounding)
    if name not in ("hopfield", "boltzmann"):
        np.testing.assert_allclose(net.to_sigmoid().run(X), expected, 0, 1e-4 + rounding)


def test_a_fault_in_a_transform_comes_to_light(monkeypatch):
    wrong = Network.parse("inputs: x, y; h = x + y >= 1; outputs: out = h")
    monkeypatch.setattr(layered, "layered", lambda net: wrong)
    monkeypatch.setattr(relu, "rectified", lambda net, band: wrong)
    for transform in (Network.to_layered, Network.to_relu):
        with pytest.raises(RuntimeError, match="a fault in limen"):
            transform(machine("xor-2"))


def test_a_relu_function_is_layered_in_relus_and_still_proved():
    spec = limen.Function("sin(x)", {"x": (-3, 3)}, error=0.01)
    net = limen.build(spec, activation="relu")
    layered = net.to_layered()
    assert not net.layered and net.to_relu() is net
    assert set(layered.activations[:-1]) == {"relu"} and limen.check(layered, spec)
    product = limen.build(limen.Function("x*y", {"x": (-1, 1), "y": (-1, 1)}, error=0.05))
    X = rows_for(product, 50)
    assert product.to_relu().activations.count("linear") == 1
    np.testing.assert_allclose(product.to_relu()(X), product(X), 0, 1e-12)


@pytest.mark.parametrize("scale, shift", [(1, 0), (1e-6, 0), (1, 1e6)])
def test_a_region_is_right_outside_its_band(scale, shift):
    corners = np.array([(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (0, 3)]) * scale + shift
    shape = shapely.Polygon(corners)
    region = limen.Region(shape)
    relu = limen.build(region).to_relu()
    band = relu.verdict.band
    assert 0 < band <= 1e-5 * scale
    near = corners[:, None] + np.random.default_rng(0).uniform(-9, 9, (6, 200, 2)) * band
    X = np.vstack([near.reshape(-1, 2), rows_for(relu, 500) * 1e9, rows_for(relu, 500) + shift])
    X = X[shapely.distance(shape.boundary, shapely.points(X)) > 1.5 * band]
    assert (relu(X)[:, 0] == shapely.contains_xy(shape, *X.T)).all()
    assert relu(corners).all()
    assert limen.check(relu, region).band <= 2 * band
    assert limen.check(relu, limen.Region(shape.buffer(scale / 4, 1))).status == "refuted"


def test_a_wide_band_is_proved_only_within_a_tolerance():
    hexagon = limen.gallery.get("hexagon")
    wide = hexagon.network.to_relu(band=0.1)
    assert limen.check(wide, hexagon.spec).status == "refuted"
    assert limen.check(wide, hexagon.spec, tolerance=0.1).band <= 0.1


def test_classes_are_kept():
    for net in (machine("perceptron"), machine("rosenblatt")):
        X = rows_for(net, 40)
        assert (net.to_sigmoid().predict(X) == net.predict(X)).all()
        relu = net.to_relu()
        assert (relu.predict(X) == net.predict(X)).all()
    assert relu.classes == net.classes


def test_wide_relu_and_sigmoid_forms_are_proved_from_their_weights(corpus):
    spec = limen.read(corpus / "iscas85/c432.bench")
    net = limen.build(spec, method="textbook")
    for form in (net.to_relu(), net.to_relu().to_layered(), net.to_sigmoid(40)):
        assert "2^36" in limen.check(form, spec).detail and limen.check(form, spec)
    relu = net.to_relu()
    broken = relu.with_weight(relu.inputs[0], f"{relu.inputs[0]}_low", 0)
    assert limen.check(broken, spec).status == "refuted"
    assert limen.check(net, relu)


@settings(max_examples=60)
@given(SEEDS)
def test_steps_are_found_only_where_they_are(seed):
    chance = random.Random(seed)
    net = boolean_network(seed, weights=range(-3, 4))
    form = net.to_relu() if seed % 2 else net.to_sigmoid(chance.choice([2, 8, 30]))
    links = form.connections
    if len(links):
        link = chance.randrange(len(links))
        weight = links.weights[link] * chance.choice([2, -1, 0.5, 3, 1])
        form = form.with_weight(int(links.sources[link]), int(links.targets[link]), weight)
    if found := hardened(form):
        values = form(all_rows(6))
        assert (found.net(all_rows(6)) == (values if seed % 2 else values >= 0.5)).all()


def test_forms_in_time_are_proved():
    counter = limen.gallery.get("counter")
    for form in (counter.network.to_relu(), counter.network.to_sigmoid(30)):
        assert limen.check(form, counter.spec)


def test_a_sigmoid_form_states_its_gain_and_error():
    net, X = machine("parity"), all_rows(6)
    soft = net.to_sigmoid(12)
    assert "gain of 12" in soft.verdict.detail
    assert soft.verdict.error / 3 < abs(soft(X) - net(X)).max() <= soft.verdict.error
    assert "fires from 0.5" in limen.check(soft, net).detail
    assert net.to_sigmoid(0.5).verdict.status == "refuted"
    assert limen.check(net.to_sigmoid(0.5), net).status == "refuted"
    line = Network.parse("real inputs: x; y = 2*x >= 1").to_sigmoid(3)
    assert line([[0.5], [1]])[:, 0] == pytest.approx([0.5, 1 / (1 + np.exp(-3))])


def test_a_winner_is_softened_whatever_its_scale():
    net = Network.parse("real inputs: x, y; a, b, c = winner(1e-9*x, 1e-9*y, 0)")
    np.testing.assert_allclose(net.to_sigmoid()(rows_for(net, 50)), net(rows_for(net, 50)), 0, 1e-6)


def test_unrolling_names_each_tick():
    flat = Network.parse("q = q[t-1] - a >= 1; initially: q = 1; outputs: q").unroll(2)
    assert (flat.inputs, flat.outputs) == (("a[0]", "a[1]"), ("q[0]", "q[1]"))
    assert flat.truth_table().Y.tolist() == [[1, 1], [1, 0], [0, 0], [0, 0]]


def test_joining():
    half = limen.build(limen.Logic("s = a ^ b; c = a & b"))
    either = Network.parse("inputs: c, s; y = 2*c + s >= 2")
    assert limen.check(half.then(either), limen.Logic("a & b"))
    assert limen.check(half.then(machine("or")), limen.Logic("a | b"))
    both = half.beside(limen.build(limen.Logic("s = b | d")))
    assert limen.check(both, limen.Logic("s = a ^ b; c = a & b; s_2 = b | d"))
    on = Network.parse("q = q[t-1] + a >= 1; initially: q = 1; outputs: q")
    assert on.then(machine("mp-delay")).run([0, 0]).tolist() == [[False], [True]]
    rounds = Network.parse("real inputs: p, q; y = 0.1*p + 0.7*q >= 0.8")
    assert not Network.parse("p = a >= 1; q = a >= 1").then(rounds)([1])[0]


def test_pruning():
    net = Network.parse("dead = a + b >= 1; q = q[t-1] + a >= 1; y = q[t-1] >= 1; outputs: y")
    assert (net.pruned().units, net.pruned().inputs) == (("q", "y"), ("a", "b"))


@pytest.mark.parametrize(
    "work, message",
    [
        (lambda net: net.unroll(0), "whole number from 1"),
        (lambda net: net.unroll(10**9), "limit"),
        (lambda net: net.to_sigmoid(-1), "above 0"),
        (lambda net: net.to_relu(band=0.1), "applies only"),
        (lambda net: net.then(net), "cannot feed"),
        (lambda net: net.beside(3), "another network"),
        (lambda net: machine("sigmoid").then(machine("not")), "only 0 or 1"),
    ],
)
def test_refusals(work, message):
    with pytest.raises(limen.LimenError, match=message):
        work(machine("xor"))
