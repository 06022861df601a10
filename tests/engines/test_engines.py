"""Every engine that the planner can pick against the reference, and that against the manual."""

import random
import re
import subprocess
import sys
import tracemalloc
from collections import Counter

import numpy as np
import pytest
import shapely

import limen
from limen import Network
from limen.circuits.lowering import lower_threshold
from limen.circuits.truth_tables import as_column, input_tables
from limen.circuits.xag import FALSE, TRUE, Gates
from limen.engines import dfa, executors
from limen.engines.grid import GridIndex
from limen.engines.planner import Planner
from limen.network import reference
from limen.network.activations import Activation
from networks import (
    boolean_network,
    mixed_network,
    recurrent_network,
    region_network,
    rows_for,
    tied_network,
)
from oracles import all_rows, by_definition, by_weights

ORDERED = {"reference", "ordered", "ordered vectors"}
SLICED = {"integers", "interpreter", "straight line"}


def each_engine(net, job):
    """Gives each engine's name while the network can use no other for this kind of job."""
    runner = net._runner
    planner = getattr(runner, job)
    for offer in planner.offers:
        if offer.make() is not None:
            setattr(runner, job, Planner([offer]))
            yield offer.name
    setattr(runner, job, planner)


def assert_agrees(net, name, found, expected, signals):
    """What fires is always the same. So is every bit, unless BLAS or fusing rounds otherwise."""
    fires = net.boolean[list(signals)]
    np.testing.assert_array_equal(found[..., fires], expected[..., fires], name)
    close = (
        0
        if "BLAS" not in name and "fused" not in name
        else 1e-3
        if net.wiring.single.any()
        else 1e-11
    )
    np.testing.assert_allclose(found * 1.0, expected, close, close, err_msg=name)


def engines_agree(net, X):
    expected, names = reference.outputs(net, X[:, None]), []
    for name in each_engine(net, "for_rows"):
        assert net(X).dtype == net.output_type
        assert_agrees(net, name, net(X), expected, net.output_signals)
        assert_agrees(net, name, net(X[-1]), expected[-1], net.output_signals)
        names.append(name)
    return names


def tenths(net, *shape):
    """Rows with one decimal, where the second half of a row repeats the first every other time."""
    X = np.random.default_rng(0).integers(-3, 4, (*shape, len(net.inputs))) / 10
    half = len(net.inputs) // 2
    X[::2, ..., half : 2 * half] = X[::2, ..., :half]
    return X


def test_the_reference_is_what_the_manual_defines():
    nets = [mixed_network(seed, clocked=True) for seed in range(40)]
    for net in [*nets, *map(boolean_network, range(20)), tied_network(5, clocked=True)]:
        X = rows_for(net, 8)
        assert np.array_equal(reference.evaluate(net, X[None])[1][0], by_definition(net, X))


def test_boolean_networks():
    names = Counter()
    for net in map(boolean_network, range(40)):
        names.update(engines_agree(net, X := all_rows(6)))
        expected = reference.outputs(net, X[:, None])
        for name in each_engine(net, "for_words"):
            assert np.array_equal(limen.unpack(net.packed(limen.pack(X))), expected), name
    assert names.keys() == ORDERED | SLICED | {"BLAS"}
    assert 0 < names["ordered"] < 40  # weights near 2**60 need more digits than floats have


def test_mixed_networks():
    nets = map(mixed_network, range(80))
    names = Counter(name for net in nets for name in engines_agree(net, rows_for(net, 150)))
    assert all(names[name] > 40 for name in ORDERED | {"BLAS"})


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("activation", ["sigmoid", "tanh", "softmax"])
def test_exp_of_whole_vectors_is_right_to_a_few_last_places(activation, kind):
    sizes = np.concatenate([np.geomspace(1e-30, 1e30, 500), np.linspace(0, 800, 4001)])
    X = np.concatenate([sizes, -sizes]).astype(kind)[:, None]
    net = Network.from_layers([(np.array([[1], [0.5]], kind), 0, activation)])
    found = net._runner._ordered.fused().make()(X)
    expected, numbers = reference.outputs(net, X[:, None]), np.finfo(kind)
    np.testing.assert_allclose(found, expected, rtol=4 * numbers.eps, atol=numbers.tiny)


def test_regions_with_points_on_their_lines():
    for net in map(region_network, range(6)):
        assert "half-spaces, straight line" in engines_agree(net, tenths(net, 4200))


def test_a_staircase():
    net = Network.parse("real inputs: a; p = a >= 0.2; q = a > 0.7; y = 0.1*p - q/3 + 0.7")
    assert "staircase" in engines_agree(net, np.array([[0.1], [0.2], [0.7], [0.71]]))
    falling = Network.parse("real inputs: a; p = a >= 0.7; q = a > 0.2; y = 0.1*p - q/3")
    assert "staircase" not in engines_agree(falling, np.array([[0.1], [0.5], [0.8]]))
    steps = np.ones((2, 1), "f4"), np.array([-0.2, -0.7], "f4"), "threshold"
    single = Network.from_layers([steps, (np.array([[0.1, 0.3]], "f4"), 0, "linear")])
    assert "staircase" not in engines_agree(single, np.array([[0.1], [0.2], [0.7]]))


@pytest.mark.parametrize("seed", range(42))
def test_the_same_units_fire_in_any_batch(seed):
    net = tied_network(seed)
    assert "BLAS" in engines_agree(net, tenths(net, 400))


@pytest.mark.parametrize("scale", [1e-30, 1e-22, 1e19, 1e-170, 1e160])
def test_ties_among_very_small_and_very_large_numbers(scale):
    for net in map(tied_network, (0, 1, 7, 8, 14, 15)):
        if 1e-35 < scale < 1e35 or not net.wiring.single.any():
            engines_agree(net, tenths(net, 200) * scale)


def test_blas_alone_would_fire_other_units():
    weights, X = np.random.default_rng(1).integers(-9, 10, (2, 2000, 20)) / 10
    net = Network.from_layers([(weights[:20], 0, "threshold")])
    assert not np.array_equal(X @ weights[:20].T >= 0, reference.outputs(net, X[:, None]))
    engines_agree(net, X)


@pytest.mark.parametrize(("hidden", "scale"), [("relu", 1), ("relu", 1e-6), ("tanh", 0.1)])
def test_few_rows_are_run_again(hidden, scale, monkeypatch):
    chance = np.random.default_rng(0)
    first, second = (chance.normal(size=shape).astype("f4") for shape in ((50, 30), (10, 50)))
    net, again = Network.from_layers([(first, 0, hidden), (second, 0, "winner")]), []
    monkeypatch.setattr(net._runner._in_order, "choose", lambda rows: again.append(rows) or len)
    for name in each_engine(net, "for_rows"):
        if name == "BLAS":
            net(scale * chance.normal(size=(20_000, 30)))
    assert 0 < sum(again) < 200


@pytest.mark.parametrize("rows", [0, 1, 63, 65, 2047, 2048, 2049, 9000])
def test_every_length_and_layout(rows, monkeypatch):
    monkeypatch.setattr(executors, "_PART_STEPS", 40)
    monkeypatch.setattr("limen.engines.sliced._INTEGER_BITS", 1 << 21)
    net = boolean_network(rows, inputs=37, units=30, fan_in=8, weights=range(-9, 9))
    if rows % 2:  # more outputs than a tile has columns
        net = Network.parse(re.sub("outputs:.*", "outputs: " + ", ".join(net.units), str(net)))
    X = rows_for(net, rows).astype(bool)
    expected = by_weights(net, X)
    wide = np.asfortranarray(np.repeat(X, 2, axis=1))
    for name in each_engine(net, "for_rows"):
        for layout in (X, np.asfortranarray(X), wide[:, ::2], X.repeat(2, axis=0)[::2], X * 1.0):
            assert np.array_equal(net(layout), expected), name
        assert np.array_equal(net(X[::-1]), expected[::-1]), name
    for name in each_engine(net, "for_words"):
        assert np.array_equal(limen.unpack(net.packed(limen.pack(X)), rows), expected), name


@pytest.mark.parametrize(
    ("net", "bad"),
    [
        (boolean_network(3, weights=range(-3, 4)), [2, 0.5, -1, np.nan]),
        (region_network(0), [np.inf, np.nan]),
        (tied_network(0), [-np.inf, np.nan]),
    ],
    ids=["Boolean", "region", "dense"],
)
def test_every_engine_names_the_row_of_a_bad_value(net, bad):
    X = np.zeros((12_000, len(net.inputs)))
    for _ in each_engine(net, "for_rows"):
        for X[11_000, 1] in bad:
            with pytest.raises(limen.InputError, match="row 11000"):
                net(X)


def test_networks_without_inputs_or_units():
    for text in ("one = 0 >= 0; zero = 0 > 0", "inputs: a; outputs: a", "y = relu(2)"):
        net = Network.parse(text)
        engines_agree(net, np.ones((3, len(net.inputs))))
    assert net().tolist() == [2]


def test_small_real_sums_are_taken_in_the_order_written():
    net = Network.parse("real inputs: x, y, z; s = 0.1*z + 0.7*x + 0.3*y - 0.8")
    X = rows_for(net, 1000)
    for _ in each_engine(net, "for_rows"):
        assert net(X)[:, 0].tolist() == [0.1 * z + 0.7 * x + 0.3 * y - 0.8 for x, y, z in X]


def test_dense_threshold_layers_are_exact_on_ties():
    whole = np.random.default_rng(0).integers(-9, 10, (90, 60))
    net = Network.from_layers([(whole / 10, -0.3, "threshold")], real=False)
    X = rows_for(net, 3000).astype(bool)
    exact = X @ whole.T >= 3
    assert not np.array_equal(X @ (whole / 10).T - 0.3 >= 0, exact)
    for name in each_engine(net, "for_rows"):
        assert np.array_equal(net(X), exact), name
    assert np.array_equal(limen.unpack(net.packed(limen.pack(X)), 3000), exact)


@pytest.mark.parametrize("large", [2**24, 2**53])
def test_whole_weights_past_a_float(large):
    net = Network.from_layers([([[large, 1, -large]], -1, "threshold")], real=False)
    assert "BLAS" in engines_agree(net, all_rows(3))
    assert net([1, 1, 1]).item()


@pytest.mark.parametrize("given", [np.float32, np.float64, int])
@pytest.mark.parametrize("wide_vectors", [False, True])
def test_layers_of_every_width(given, wide_vectors, monkeypatch):
    monkeypatch.setattr("limen.engines.ordered.has_wide_vectors", lambda: wide_vectors)
    chance, widths = np.random.default_rng(0), [19, 1, 2, 3, 6, 7, 9, 32, 33, 34, 70]
    shapes = zip(widths[1:], widths)
    net = Network.from_layers([(chance.normal(size=s).astype("f4"), 0.1, "linear") for s in shapes])
    X = (3 * rows_for(net, 600)).astype(given)
    expected = reference.outputs(net, X[:, None])
    for name in each_engine(net, "for_rows"):
        close = 0 if name in ORDERED else 1e-4 * abs(expected).max()
        np.testing.assert_allclose(net(np.asfortranarray(X)), expected, 0, close, err_msg=name)


@pytest.mark.parametrize("activation", list(Activation))
@pytest.mark.parametrize("kind", [np.float32, np.float64])
def test_every_activation_on_small_and_huge_sums(activation, kind):
    weights = np.random.default_rng(0).normal(size=(12, 2)).astype(kind)
    net = Network.from_layers([(weights, 0, activation)])
    X = np.vstack([rows_for(net, 70), [[0, 0], [900, 1], [-900, 1]]])
    assert set(engines_agree(net, X)) >= ORDERED | {"BLAS"}


def test_a_sparse_layer_of_many_units():
    chance = np.random.default_rng(0)
    lines = [
        f"h{k} = tanh({chance.normal()}*x{k} + {chance.normal()}*x{k // 2})" for k in range(200)
    ]
    net = Network.parse(
        "\n".join(["real inputs: " + ", ".join(f"x{k}" for k in range(200)), *lines])
    )
    assert "BLAS" in engines_agree(net, rows_for(net, 50))


@pytest.mark.parametrize("fewest", [False, True])
def test_lowering_by_diagram_and_by_adders(fewest):
    chance, X = random.Random(0), all_rows(14)
    for _ in range(90):
        top = chance.choice([2, 20, 10**6])
        weights = [chance.randint(-top, top) for _ in range(14)]
        threshold, gates = sum(chance.sample(weights, 7)), Gates(14)
        literal = lower_threshold(gates, gates.inputs, weights, threshold, fewest)
        (table,) = gates.evaluate(input_tables(14), (1 << len(X)) - 1, [literal])
        assert np.array_equal(as_column(table, len(X)), X @ weights >= threshold)


def test_every_engine_runs_the_xor_gates_of_an_adder_tree():
    chance = np.random.default_rng(0)
    weights = chance.integers(-255, 256, (2, 40))
    net = Network.from_layers([(weights, -weights.sum(axis=1) // 2, "threshold")])
    net = Network.parse(str(net).replace("real inputs", "inputs"))
    assert any(is_xor for is_xor, _, _ in net._runner._gates.lowered[0].nodes[41:])
    assert set(engines_agree(net, chance.random((300, 40)) < 0.5)) >= SLICED


def test_a_majority_of_1001():
    net = Network.from_layers([(np.ones((1, 1001)), -501, "threshold")], real=False)
    X = rows_for(net, 500)
    assert np.array_equal(net(X)[:, 0], X.sum(axis=1) >= 501)


# In time


def engines_agree_in_time(net, X):
    sums, values = reference.evaluate(net, X)
    first, names = len(net.inputs), []
    for name in each_engine(net, "for_ticks"):
        stepper = net.stepper(traced=True)
        begun, trace = stepper.run(X[:, :2]), stepper.trace(X[:, 2:])
        assert_agrees(net, name, begun, values[:, :2, net.output_signals], net.output_signals)
        assert_agrees(
            net, name, trace.values, values[:, 2:, first:], range(first, len(net.signals))
        )
        close = 1e-3 if "BLAS" in name else 0
        np.testing.assert_allclose(trace.sums, sums[:, 2:], close, close, err_msg=name)
        names.append(name)
    return names


def test_mixed_networks_in_time(monkeypatch):
    monkeypatch.setattr("limen.engines.ordered._PIECE_WORK", 300)
    names = Counter()
    for seed in range(50):
        net, sequences = mixed_network(seed, clocked=True), (1, 3, 40)[seed % 3]
        X = rows_for(net, 9 * sequences).reshape(sequences, 9, -1)
        names.update(engines_agree_in_time(net, X))
    assert all(names[name] > 25 for name in ORDERED)


@pytest.mark.parametrize("seed", range(12))
def test_dense_recurrent_layers(seed, monkeypatch):
    monkeypatch.setattr("limen.engines.stepper._BLOCK_CELLS", 1)
    net, sequences = recurrent_network(seed), (1, 20)[seed // 2 % 2]
    X = rows_for(net, 10 * sequences).reshape(sequences, 10, -1)
    assert "recurrent BLAS" in engines_agree_in_time(net, X)


@pytest.mark.parametrize("seed", range(7))
def test_a_loop_that_rounds_on_the_way_to_a_threshold_keeps_its_order(seed):
    net = tied_network(seed, clocked=True)
    assert set(engines_agree_in_time(net, tenths(net, 4, 12))) <= ORDERED


def clocked_network(seed):
    chance, builder = random.Random(seed), limen.Builder()
    signals, units = [builder.input(name) for name in "ab"], [f"u{k}" for k in range(6)]
    top = chance.choice([2, 2, 2**31])
    for name in units:
        sources = [(each, 0) for each in chance.sample(signals, 2)]
        sources += [(each, chance.choice([1, 2, 3, 5])) for each in chance.sample(["a", *units], 2)]
        weights = {source: chance.choice([-top, -1, 1, top]) for source in sources}
        signals.append(builder.threshold(weights, 1, name=name, initial=chance.randrange(2)))
        builder.output(name)
    return builder.build()


@pytest.mark.parametrize(("sequences", "ticks"), [(1, 400), (3, 30), (65, 30), (2100, 12)])
def test_boolean_networks_in_time(sequences, ticks, monkeypatch):
    monkeypatch.setattr("limen.engines.clocked._PIECE_TICKS", 250)
    names = Counter()
    for net in map(clocked_network, range(6)):
        X = np.random.default_rng(ticks).random((sequences, ticks, 2)) < 0.5
        expected = reference.evaluate(net, X * 1.0)[1][..., 2:]
        stepper, start = net.stepper(), 0
        for name in each_engine(net, "for_bits"):
            assert np.array_equal(net.run(X), expected), name
            part = slice(start, start := start + 2)  # each goes on where another stopped
            assert np.array_equal(stepper.run(X[:, part]), expected[:, part]), name
            names[name] += 1
    assert names.keys() == SLICED | {"sums", "words"}
    assert names["sums"] < 6


@pytest.mark.parametrize("pattern", ["(a|b)*abb", "(ab|é)*", "[^a]*a.?", ".*a.{20}"])
def test_texts_match_as_in_re(pattern, monkeypatch):
    monkeypatch.setattr(dfa, "_BLOCK_LETTERS", 1000)
    chance, net = random.Random(0), limen.build(limen.Pattern(pattern))
    texts = ["".join(chance.choices("aabbé", k=chance.randint(0, 6))) for _ in range(5000)]
    texts += ["ab" * 3000, "ab" * 3000 + "b", ""]
    expected, names = [bool(re.fullmatch(pattern, text)) for text in texts], []
    for name in each_engine(net, "for_texts"):
        for seconds in (0, 1):  # in Python, and compiled
            monkeypatch.setattr(dfa, "_PYTHON_SECONDS", seconds)
            assert net.matches(texts).tolist() == expected
        names.append(name)
    assert ("DFA" in names) == ("{20}" not in pattern)


@pytest.mark.parametrize(("latency", "period"), [(1, 1), (3, 1), (2, 2), (1, 3)])
def test_matches_waits_for_a_late_answer(latency, period, monkeypatch):
    monkeypatch.setattr("limen.engines.texts._BLOCK_CELLS", 20)
    net = Network.parse(f"""inputs: a, b
        ends = a[t-{latency + period}] + b[t-{latency}] >= 2
        alphabet: [[[97, 97]], [[32, 32], [98, 98]]]
        latency: {latency}
        period: {period}""")
    texts = ["", "a", "ab", "ba", "aba", "bbab", "a ", "ab" * 20, "ab" * 20 + "a"]
    assert net.matches(texts).tolist() == [text.endswith(("ab", "a ")) for text in texts]


@pytest.mark.parametrize("offset", [0, 1e9])
def test_the_grid_changes_no_answer(offset):
    """On a comb with whole corners, so that many points lie on its edges."""
    chance = np.random.default_rng(0)
    top = [(x, 20 + int(chance.integers(60))) for x in range(160, -1, -1)]
    shape = shapely.Polygon(np.array([(0, 0), (160, 0), *top]) + offset)
    net = limen.build(limen.Region(shape), effort=0)
    X = chance.integers(-40, [700, 360], (100_000, 2)) / 4 + offset
    X[-1] = 1e300, -1e300
    (engine,) = (offer.make() for offer in net._runner.for_rows.offers if offer.name == "grid")
    assert np.array_equal(engine(X)[:, 0], shapely.intersects_xy(shape, X))
    assert 0 < len(engine.grid.look_up(X, np.empty((len(X), 1), bool))) < 0.6 * len(X)
    X[-2, 0] = np.nan
    with pytest.raises(limen.InputError, match="row 99998"):
        engine(X)


def test_the_grid_settles_an_output_that_never_fires():
    sides = np.array([0, 1]), np.array([0]), np.array([1.0]), np.array([0.5])
    grid = GridIndex(np.array([[0.0, 0], [1, 1]]), sides, Gates(1), [FALSE, TRUE])
    X, found = np.random.default_rng(0).random((100, 2)), np.empty((100, 2), bool)
    assert len(grid.look_up(X, found)) == 0
    assert (found == [False, True]).all()


# What a job costs


@pytest.mark.parametrize(
    "net",
    [boolean_network(1, units=300), mixed_network(3), tied_network(2), recurrent_network(1)],
    ids=["Boolean", "mixed", "dense", "recurrent"],
)
def test_memory_does_not_grow_with_the_rows(net):
    def extra_memory(rows):
        X = rows_for(net, rows)
        tracemalloc.start()
        result = net.run(X)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return peak - result.nbytes

    rows = 25_000 if net.clocked else 70_000
    extra_memory(rows)
    assert extra_memory(4 * rows) < extra_memory(rows) + 4e6


def test_textbook_work_loads_nothing_heavy():
    program = """if True:
        import sys, limen, limen.cli
        net = limen.build(limen.Logic("s = a ^ b ^ c; carry = a + b + c >= 2"))
        for _ in range(2000): net([1, 0, 1])
        net.truth_table(), net.trace([1, 0, 1]), limen.check(net, net)
        limen.Network.parse("real inputs: x; y = tanh(x + y[t-1])").run([1] * 20)
        print(*{"numba", "llvmlite", "scipy", "pyarrow", "matplotlib"} & set(sys.modules))"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == ""
