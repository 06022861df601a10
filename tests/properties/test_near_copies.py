import numpy as np
import pytest
from milp_oracle import greatest, network_of, random_layers
from scipy.linalg import block_diag

import limen
from limen import Logic, Network, check
from limen.properties import closeness
from limen.verify import driver, miter


def shaken(layers, size):
    noise = np.random.default_rng(1).normal
    return [(w + noise(0, size, w.shape), b + noise(0, size, b.shape), k) for w, b, k in layers]


def by_differences(net, other, tolerance, domain=(-1, 1)):
    options = {"domain": domain, "tolerance": tolerance, "effort": 0.005}
    spec = closeness.Closeness(other)
    return bool(driver.verify(net, spec, [closeness._by_differences], **options))


@pytest.mark.parametrize("sizes", [(1, 6, 1), (2, 6, 5, 1), (4, 5, 4, 1)])
@pytest.mark.parametrize("size", [1e-2, 1e-4])
def test_against_the_true_difference(sizes, size):
    first = random_layers(0, sizes)
    second = shaken(first, size)
    both = [
        (block_diag(a[0], b[0]) if k else np.vstack([a[0], b[0]]), np.r_[a[1], b[1]], a[2])
        for k, (a, b) in enumerate(zip(first, second))
    ]
    ones = np.ones(sizes[0])
    most = max(greatest(both, np.array([sign, -sign]), -ones, ones) for sign in (1, -1))
    assert by_differences(network_of(first), network_of(second), 3 * most)
    assert not by_differences(network_of(first), network_of(second), 0.98 * most)
    verdict = check(network_of(first), network_of(second), domain=(-1, 1), tolerance=0.98 * most)
    assert verdict.status == "refuted"


@pytest.mark.parametrize("kind", ["relu", "tanh", "sigmoid"])
@pytest.mark.parametrize("seed", range(3))
def test_no_point_is_further_apart_than_is_proved(kind, seed):
    *hidden, (weights, bias, _) = random_layers(seed, (2, 8, 8, 3), (kind,))
    first = [*hidden, (4 * weights, bias, "softmax")]
    net, other = network_of(first), network_of(shaken(first, 1e-3))
    X = np.random.default_rng(0).uniform(-3, 3, (5_000, 2))
    most = abs(net(X) - other(X)).max()
    assert by_differences(net, other, 10 * most, (-3, 3))
    assert not by_differences(net, other, most, (-3, 3))


def test_units_in_another_order_and_scale():
    (w, b, _), (v, c, _) = layers = random_layers(0, (20, 32, 2))
    other = network_of([(3 * w[::-1], 3 * b[::-1], "relu"), (v[:, ::-1] / 3, c, "linear")])
    assert check(network_of(layers), other, domain=(-1, 1), tolerance=1e-9, effort=0.01)


def test_a_network_and_its_float32_export(tmp_path):
    net = network_of(random_layers(0, (10, 64, 64, 2)))
    limen.export(net, tmp_path / "net.onnx", dtype="float32")
    verdict = check(limen.load(tmp_path / "net.onnx"), net, domain=(-1, 1), tolerance=1e-4)
    assert "each unit's change" in verdict.detail and "float32" in verdict.detail


def test_a_wide_threshold_network_is_not_made_into_gates(monkeypatch):
    monkeypatch.setattr(miter, "add_network", None)
    weights = 1 + np.random.default_rng(0).uniform(0, 1e-3, (6, 784))
    layers = [(weights, np.full(6, -391.5), "threshold"), (np.ones((1, 6)), [-3], "threshold")]
    net = Network.from_layers(layers, real=False)
    assert check(net, net)
    assert check(net, Logic(" + ".join(net.inputs) + " >= 400")).status == "refuted"


def test_twins_are_found_behind_units_that_are_rarely_on():
    (w, b, _), *rest = random_layers(0, (40, 8, 8, 1))
    layers = [(w, b - 0.8 * abs(w).sum(axis=1), "relu"), *rest]
    assert by_differences(network_of(layers), network_of(shaken(layers, 1e-6)), 1e-3)
