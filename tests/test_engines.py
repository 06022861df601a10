import random
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest

import limen
from limen.core.engines.sliced import SlicedEngine
from limen.core.gates import Gates
from limen.core.lowering import decision_diagram, lower_threshold
from limen.logic.truth import as_column, input_tables
from networks import boolean_network, mixed_network, rows_for
from oracles import all_rows, by_weights


@pytest.fixture(params=["integers", "kernels"])
def engine(request, monkeypatch):
    monkeypatch.setattr(SlicedEngine, "_wants_kernels", lambda *_: request.param == "kernels")


@pytest.mark.parametrize("seed", range(60))
def test_boolean_networks_match_the_reference(seed, engine):
    net, X = boolean_network(seed), all_rows(6)
    expected = net.run(X[:, None])[:, 0]
    assert np.array_equal(net(X), expected)
    assert np.array_equal(net(X[seed]), expected[seed])
    assert np.array_equal(limen.unpack(net.packed(limen.pack(X))), expected)


@pytest.mark.parametrize("rows", [0, 1, 63, 64, 65, 2047, 2048, 2049, 9000])
def test_every_length_and_layout(rows, engine):
    net = boolean_network(rows, inputs=37, units=80, fan_in=30, weights=range(-99, 99))
    X = rows_for(net, rows).astype(bool)
    expected = by_weights(net, X)
    wide = np.asfortranarray(np.repeat(X, 2, axis=1))
    for layout in (X, np.asfortranarray(X), wide[:, ::2], np.repeat(X, 2, axis=0)[::2], X * 1.0):
        assert np.array_equal(net(layout), expected)
    assert np.array_equal(net(X[::-1]), expected[::-1])
    assert np.array_equal(limen.unpack(net.packed(limen.pack(X)), rows), expected)


def test_a_network_without_inputs(engine):
    net = limen.Network.parse("one = 0 >= 0; zero = 0 > 0")
    assert net(np.empty((3, 0))).tolist() == [[True, False]] * 3
    assert net().tolist() == [True, False]


@pytest.mark.parametrize("seed", range(80))
def test_mixed_networks_match_the_reference(seed):
    net = mixed_network(seed)
    X = rows_for(net, 300)
    tolerance = 1e-3 if net.wiring.single.any() else 1e-11
    assert net(X) * 1.0 == pytest.approx(
        net.run(X[:, None])[:, 0] * 1.0, rel=tolerance, abs=tolerance
    )


def test_small_real_sums_are_taken_in_the_order_written():
    net = limen.Network.parse("real inputs: x, y, z; s = 0.1*z + 0.7*x + 0.3*y - 0.8")
    X = rows_for(net, 1000)
    assert net(X)[:, 0].tolist() == [0.1 * z + 0.7 * x + 0.3 * y - 0.8 for x, y, z in X.tolist()]


def test_dense_threshold_layers_are_exact_on_ties():
    tenths = np.random.default_rng(0).integers(-9, 10, (90, 60))
    net = limen.Network.from_layers([(tenths / 10, -0.3, "threshold")], real=False)
    X = rows_for(net, 3000).astype(bool)
    exact = X @ tenths.T >= 3
    assert not np.array_equal(X @ (tenths / 10).T - 0.3 >= 0, exact)
    assert np.array_equal(net(X), exact)
    assert np.array_equal(limen.unpack(net.packed(limen.pack(X)), 3000), exact)


def test_lowering_by_diagram_and_by_adders():
    chance, X, kinds = random.Random(0), all_rows(16), set()
    for _ in range(60):
        top = chance.choice([2, 20, 10**6])
        weights = [chance.randint(-top, top) for _ in range(16)]
        threshold, gates = sum(chance.sample(weights, 8)), Gates(16)
        literal = lower_threshold(gates, gates.inputs, weights, threshold)
        (table,) = gates.evaluate(input_tables(16), (1 << len(X)) - 1, [literal])
        assert np.array_equal(as_column(table, len(X)), X @ weights >= threshold)
        kinds.add(any(is_xor for is_xor, _, _ in gates.nodes))
    assert kinds == {False, True}
    assert len(decision_diagram((1,) * 5, 3)[0]) == 9


def test_a_majority_of_1001():
    net = limen.Network.from_layers([(np.ones((1, 1001)), -501, "threshold")], real=False)
    X = rows_for(net, 500)
    assert np.array_equal(net(X)[:, 0], X.sum(axis=1) >= 501)


@pytest.mark.parametrize(
    "net", [boolean_network(1, units=300), mixed_network(3)], ids=["Boolean", "real"]
)
def test_memory_does_not_grow_with_the_rows(net):
    def extra_memory(rows):
        X = rows_for(net, rows)
        tracemalloc.start()
        result = net(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - result.nbytes

    extra_memory(100_000)
    assert extra_memory(2_000_000) < extra_memory(200_000) + 4e6


def test_textbook_work_loads_nothing_heavy():
    program = """if True:
        import sys, limen, limen.cli
        net = limen.build(limen.Logic("s = a ^ b ^ c; carry = a + b + c >= 2"))
        for _ in range(2000): net([1, 0, 1])
        net.truth_table(), net.trace([1, 0, 1]), limen.check(net, net)
        print(*{"numba", "scipy", "pyarrow", "matplotlib"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
