import random
import re
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
import shapely

import limen
from limen.circuits.lowering import decision_diagram, lower_threshold
from limen.circuits.truth_tables import as_column, input_tables
from limen.circuits.xag import Gates
from limen.engines import automaton
from limen.engines.scalar import ScalarEngine
from limen.engines.sliced import SlicedEngine
from limen.network import reference
from networks import boolean_network, mixed_network, rows_for
from oracles import all_rows, by_weights


@pytest.fixture(autouse=True)
def never_by_the_reference(monkeypatch):
    monkeypatch.setattr("limen.engines.planner._BRIEF", 0)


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


def test_the_scalar_engine_matches_the_reference():
    nets = [mixed_network(seed, clocked=True) for seed in range(50)]
    nets += map(boolean_network, range(20))
    fitting = [(net, scalar) for net in nets if (scalar := ScalarEngine(net)).is_exact]
    assert 35 < len(fitting) < len(nets)
    for net, scalar in fitting:
        X = rows_for(net, 24).reshape(2, 12, -1).astype(float)
        past = np.tile([0.0] * len(net.inputs) + list(net.initial), (2, 1, 1))
        close = 0 if net.is_boolean else 1e-3 if net.wiring.single.any() else 1e-11
        for ours, defined in zip(scalar.evaluate(X, past), reference.evaluate(net, X, past)):
            np.testing.assert_allclose(ours, defined, close, close)


def test_a_long_trace_goes_on_where_a_short_one_ends():
    net = limen.Network.parse("real inputs: u; s = 0.5*s[t-3] + u; on = s - s[t-1] >= 0")
    X, stepper = rows_for(net, 20_000), net.stepper(traced=True)
    parts = [stepper.trace(part).values for part in np.split(X, [5, 19_000])]
    assert np.array_equal(np.vstack(parts), reference.evaluate(net, X[None])[1][0, :, 1:])


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_grid_changes_no_answer(offset):
    """On a comb with whole corners, so that many points lie on its edges."""
    chance = np.random.default_rng(0)
    top = [(x, 20 + int(chance.integers(60))) for x in range(330, -1, -1)]
    shape = shapely.Polygon(np.array([(0, 0), (330, 0), *top]) + offset)
    net = limen.build(limen.Region(shape), effort=0)
    X = chance.integers(-40, [1400, 360], (300_000, 2)) / 4 + offset
    X[-1] = 1e300, -1e300
    assert np.array_equal(net(X)[:, 0], shapely.intersects_xy(shape, X))
    assert 0 < len(net._engine._grid.look_up(X, np.empty((len(X), 1), bool))) < 0.6 * len(X)
    X[-2, 0] = np.nan
    with pytest.raises(limen.InputError, match="row 299998"):
        net(X)


@pytest.mark.parametrize("pattern", ["(a|b)*abb", "(ab|é)*", "[^a]*a.?", ".*a.{20}"])
def test_many_letters_match_as_in_re(pattern, monkeypatch):
    monkeypatch.setattr(automaton, "_BLOCK_LETTERS", 1000)
    chance, net = random.Random(0), limen.build(limen.Pattern(pattern))
    texts = ["".join(chance.choices("aabbé", k=chance.randint(0, 6))) for _ in range(45_000)]
    texts += ["ab" * 3000, "ab" * 3000 + "b", ""]
    assert net.matches(texts).tolist() == [bool(re.fullmatch(pattern, text)) for text in texts]
    assert (net._automaton is None) == ("{20}" in pattern)
