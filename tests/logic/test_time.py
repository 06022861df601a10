"""Networks in time: against the reference, against ABC's simulator, and with planted faults."""

import random
import subprocess
import warnings

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import limen
from conftest import CORPUS
from limen import Logic, Network

HEAT_COLD = limen.gallery.get("heat-cold")
FILES = sorted(CORPUS.glob("logic/iscas89/*.bench"))
FILES += [path for path in sorted(CORPUS.glob("logic/*/*.blif")) if b".latch" in path.read_bytes()]


def by_matrices(net, X):
    """A threshold network in time, from its public matrices alone."""
    longest, first = int(net.connections.delays.max(initial=0)), len(net.inputs)
    matrices = [net.weights_at(delay).toarray() for delay in range(longest + 1)]
    past = [np.array([0] * first + list(net.initial))] * longest
    for row in X:
        sums = net.bias + sum(matrices[d] @ past[-d] for d in range(1, longest + 1))
        past.append(np.concatenate([row, np.zeros(net.n_units)]))
        for unit in range(net.n_units):
            past[-1][first + unit] = sums[unit] + matrices[0][unit] @ past[-1] >= 0
    return np.array(past[longest:])[:, list(net.output_signals)] > 0


def in_steps(net, X):
    """A McCulloch-Pitts net's answers: each input is held for a step, and answered late."""
    held = np.vstack([X.repeat(net.period, axis=0), np.zeros((net.latency, X.shape[1]), bool)])
    return net.run(held)[net.latency :: net.period][: len(X)]


def random_net(seed, units=6, inputs=2):
    chance, builder = random.Random(seed), limen.Builder()
    names = [builder.input(f"x{k}") for k in range(inputs)] + [f"u{k}" for k in range(units)]
    for k in range(units):
        picks = [chance.randrange(len(names)) for _ in range(chance.randint(1, 4))]
        delays = [chance.choice([0, 0, 1, 2, 5][2 * (p >= inputs + k) :]) for p in picks]
        weights = {(names[p], d): chance.choice([1, 2, -1]) for p, d in zip(picks, delays)}
        builder.threshold(weights, chance.randint(0, 2), name=f"u{k}", initial=chance.randrange(2))
    for name in chance.sample(names, 3):
        builder.output(name, f"out {name}")
    return builder.build()


def bits(*shape, seed=0):
    return np.random.default_rng(seed).random(shape) < 0.5


@pytest.mark.parametrize("sequences", [1, 3, 65, 300, 2100])
def test_every_way_of_running_agrees(sequences):
    for seed in range(8):
        net, X = random_net(seed), bits(sequences, 700 if sequences == 1 else 30, 2, seed=seed)
        Y, stepper = net.run(X), net.stepper()
        assert np.array_equal(Y[-1], by_matrices(net, X[-1]))
        assert np.array_equal(Y, net.stepper(traced=True).run(X))
        parts = [stepper.run(X[:, :7]), stepper(X[:, 7])[:, None], stepper.run(X[:, 8:])]
        assert np.array_equal(Y, np.concatenate(parts, axis=1))


def test_initial_states_and_real_units():
    latch = limen.gallery.get("latch").network
    assert latch.run(np.zeros((2, 3, 2)), initial={"q": [0, 1]})[:, -1, 0].tolist() == [False, True]
    with pytest.raises(limen.InputError, match="cannot start"):
        latch.run([[0, 0]], initial={"q": 2})
    total = Network.parse("real inputs: x; y = x + 0.5*y[t-2]; initially: y = 4").stepper()
    assert [total(x=1).item() for _ in range(5)] == [3, 3, 2.5, 2.5, 2.25]
    assert total.tick == 5


def test_heat_and_cold():
    net = HEAT_COLD.network

    def ticks(cold):
        return [np.flatnonzero(column).tolist() for column in net.run({"heat": 0, "cold": cold}).T]

    assert ticks([1] + [0] * 9) == [[3], []]
    assert ticks([1] * 5 + [0] * 5) == [[7], [2, 3, 4, 5]]
    assert net.trace(heat=0, cold=[1, 0, 0, 0])["b"][1].tolist() == [0, 0, 1, 0]
    assert limen.check(net, HEAT_COLD.spec)
    verdict = limen.check(Network.parse(str(net).replace(" unless cold[t-1]", "")), HEAT_COLD.spec)
    assert (verdict.counterexample.tick, verdict.counterexample.inputs["cold"][:2]) == (3, [1, 1])
    assert "shortest" in verdict.detail


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.sampled_from([None, "textbook", "mcculloch-pitts"]))
def test_any_clocked_network_is_rebuilt(seed, method):
    original, X = random_net(seed), bits(40, 2)
    net = limen.build(original, method=method, effort=0.1)
    assert net.verdict
    assert np.array_equal(in_steps(net, X), by_matrices(original, X))


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_a_verdict_agrees_with_trying_every_sequence(seed):
    net, X = random_net(seed, inputs=1), (np.arange(4096)[:, None] >> np.arange(12) & 1)[..., None]
    other = net.with_weight(seed % 7, seed // 7 % 6, 1, delay=1)
    differ = np.flatnonzero((net.run(X) != other.run(X)).any(axis=(0, 2)))
    verdict = limen.check(other, net)
    assert verdict.status != "unknown"
    if len(differ):
        assert verdict.counterexample.tick == differ[0]
    elif not verdict:
        assert verdict.counterexample.tick >= 12


def counter(width, last):
    lines = ["c0 = go"]
    for k in range(width):
        lines += [f"q{k} = q{k}[t-1] ^ c{k}", f"c{k + 1} = q{k}[t-1] & c{k}"]
    return Logic("; ".join([*lines, f"full = {last}", "outputs: full"]))


def test_a_deep_fault_is_found_and_a_deeper_one_is_unknown():
    never = limen.build(Logic("inputs: go; full = false"))
    assert limen.check(never, counter(10, "c10")).counterexample.tick == 1023
    verdict = limen.check(never, counter(40, "c40"), effort=0.01)
    assert verdict.status == "unknown"
    assert "ticks, up to which" in verdict.detail


def assert_strict(net):
    links = net.connections
    assert (net.bias == -2).all()
    assert (links.delays == 1).all()
    assert set(links.weights[~links.vetoes]) <= {1, 2, 3, 4}
    assert sum(net.initial) <= 1


@pytest.mark.parametrize(
    ("formula", "latency", "period"),
    [
        ("a & ~b", 1, 1),
        ("~a", 1, 1),
        ("a ^ b", 2, 1),
        ("s = a ^ b ^ c; k = a + b + c >= 2", 4, 1),
        ("hot = heat[t-1] | cold[t-3] & ~cold[t-2]", 0, 1),
        ("n = ~a; y = n[t-2] | b", None, None),
        ("q = q[t-1] ^ a; initially: q = 1", None, None),
    ],
)
def test_the_form_of_1943(formula, latency, period):
    spec = Logic(formula)
    net, X = limen.build(spec, method="mcculloch-pitts"), bits(50, len(spec.inputs))
    assert_strict(net)
    assert latency is None or (net.latency, net.period) == (latency, period)
    assert np.array_equal(in_steps(net, X), limen.build(spec).run(X))
    assert limen.check(Network.parse(str(net)), spec)
    if net.latency:
        assert not limen.check(Network.parse(str(net).partition("\nlatency")[0]), spec)


def by_abc(abc, path, X, folder):
    np.savetxt(folder / "rows.txt", X, "%d", delimiter="")
    command = f"read {path}; strash; zero; &get; &sim -I rows.txt"
    subprocess.run([abc, "-q", command], cwd=folder, check=True, capture_output=True)
    return np.array(
        [[*map(int, row)] for row in (folder / "rows_out.txt").read_text().split()], bool
    )


@pytest.mark.parametrize("path", FILES or [None], ids=lambda path: path and path.name)
@pytest.mark.filterwarnings("ignore::limen.NoteWarning")
def test_the_corpus_against_abc(path, corpus, abc, tmp_path):
    spec = limen.read(path)
    X = bits(10_000, len(spec.inputs))
    net, strict = limen.build(spec, effort=0.02), limen.build(spec, method="mcculloch-pitts")
    assert net.verdict
    assert strict.verdict
    assert_strict(strict)
    assert np.array_equal(net.run(X), expected := by_abc(abc, path, X, tmp_path))
    assert np.array_equal(in_steps(strict, X), expected)
    subprocess.run(
        [abc, "-q", f"read {path}; strash; write_aiger -s a.aig"], cwd=tmp_path, check=True
    )
    with warnings.catch_warnings(action="ignore", category=limen.NoteWarning):
        assert limen.check(net, limen.read(tmp_path / "a.aig"))


TOGGLE = ".model t\n.inputs a\n.outputs q\n.latch d q {}\n.names a q d\n10 1\n01 1\n"


@pytest.mark.parametrize(
    ("name", "text", "start"),
    [
        ("a.bench", "INPUT(a)\nOUTPUT(q)\nq = DFF(d)\nd = XOR(a, q)", 0),
        ("a.blif", TOGGLE.format("1"), 1),
        ("a.blif", TOGGLE.format("re clk 0"), 0),
        ("a.blif", TOGGLE.format(""), None),
        ("a.blif", TOGGLE.format("2"), None),
        *(
            ("a.aag", f"aag 5 1 1 1 3\n2\n4 10{reset}\n4\n6 2 4\n8 3 5\n10 7 9\nl0 q\n", start)
            for reset, start in (("", 0), (" 1", 1), (" 4", None))
        ),
        (
            "a.csv",
            "Parity\nState;a;Next state;q\neven;0;even;0\neven;1;odd;0\n\n"
            "odd;0;odd;1\nodd;1;even;1\n",
            0,
        ),
    ],
)
def test_each_format_has_its_own_start(name, text, start, write):
    with warnings.catch_warnings(record=True, action="always") as notes:
        net = limen.build(limen.read(write(name, text)))
    assert len(notes) == (start is None)
    assert (net.run([1, 0, 1, 1])[:, 0] ^ bool(start)).tolist() == [0, 1, 1, 0]


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.blif", TOGGLE.format("ah clk 0"), "line 4: only a latch that takes a clock's edge"),
        ("a.blif", TOGGLE.format("re d 0"), "gated"),
        ("a.blif", TOGGLE.format("re c1 0\n.latch d r re c2 0"), "second clock"),
        ("a.bench", "INPUT(a)\nOUTPUT(q)\nq = DFF(d)", "line 3: 'd' is never defined"),
        ("a.csv", "state,a,next\nA,0,A\nA,1,B\n", "line 3: the state 'B' has no row"),
        ("a.csv", "state,a,next\nA,0,A\n", "no row for a=1"),
        ("a.csv", "state,a,next\nA,-,A\nB,-,B\nA,1,B\n", "line 4"),
    ],
)
def test_bad_files(name, text, complaint, write):
    with pytest.raises(limen.ReadError, match=complaint):
        limen.read(write(name, text))


def test_states_cycles_and_back(cli, tmp_path):
    net = limen.gallery.get("counter").network
    states = limen.transitions(net)
    assert (len(states.fixed_points()), [*map(len, states.cycles(pulse=1))]) == (4, [4])
    (tmp_path / "a.csv").write_text(cli("states", "counter")[1])
    assert limen.check(net, limen.read(tmp_path / "a.csv"))
    assert "->" in cli("states", "counter", "--cycles")[1]


def test_turings_machines():
    assert limen.gallery.run_tape(limen.gallery.get("tape").network) == (107, 13)
    net = limen.gallery.get("a-type").network
    rows, periods = net.run(np.empty((600, 0))), {*map(len, limen.transitions(net).cycles())}
    assert any(np.array_equal(rows[300:-period], rows[300 + period :]) for period in periods)


def test_the_command_reads_a_row_a_tick(cli, write):
    table = write("a.csv", "cold,heat\n1,0\n0,0\n0,0\n0,0\n")
    assert cli("run", "heat-cold", table)[1] == "hot,chilly\n0,0\n0,0\n0,0\n1,0\n"
    assert cli("run", "heat-cold", table, "--trace")[1].splitlines()[-1].startswith("1,0,-2,0")
    assert len(cli("run", "a-type", "--ticks", "5")[1].splitlines()) == 6
    assert "--ticks" in cli("run", "latch")[2]
