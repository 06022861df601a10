"""Sizes that theory gives, bounds, methods and repeatability."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import limen
from limen import Logic
from oracles import all_rows, by_weights


def from_gates(lines, inputs, outputs, write):
    ports = [f"INPUT({name})" for name in inputs] + [f"OUTPUT({name})" for name in outputs]
    return limen.read(write("gates.bench", "\n".join([*ports, *lines])))


def nand_xor(y, a, b):
    return [
        f"{y}n = NAND({a}, {b})",
        f"{y}l = NAND({a}, {y}n)",
        f"{y}r = NAND({b}, {y}n)",
        f"{y} = NAND({y}l, {y}r)",
    ]


def table_of(function, width):
    X = all_rows(width)
    return Logic.from_table(X, function(X))


def number(bits):
    return bits @ (1 << np.arange(bits.shape[1]))


def built(spec, **options):
    """The network, after an evaluator that shares no code with the builder has agreed."""
    net, width = limen.build(spec, **options), len(spec.inputs)
    X = all_rows(width) if width <= 12 else np.random.default_rng(0).random((4096, width)) < 0.5
    assert net.verdict
    assert np.array_equal(by_weights(net, X)[spec.cares(X)], spec(X)[spec.cares(X)])
    return net


def fan_in(net):
    return np.diff(net.weights.indptr).max(initial=0)


def heaviest(net):
    return np.abs(net.weights.data).max(initial=0)


@pytest.mark.parametrize("n", [2, 3, 4, 5, 7, 8, 11, 16, 33, 64])
def test_parity(n, write):
    lines = [line for i in range(1, n) for line in nand_xor(f"p{i}", f"p{i - 1}", f"x{i}")]
    specs = [from_gates(lines, ["p0", *(f"x{i}" for i in range(1, n))], [f"p{n - 1}"], write)]
    specs += [table_of(lambda X: X.sum(axis=1) % 2, n)] if n <= 11 else []
    for spec in specs:
        assert built(spec, effort=0.05).n_units <= n.bit_length()
        shallow = built(spec, max_depth=2, effort=0.05)
        assert shallow.n_units <= n // 2 + 1
        assert shallow.depth == 2
        layered = built(spec, max_depth=2, layered=True, effort=0.05)
        assert layered.n_units <= n + 1
        assert (layered.depth, layered.layered) == (2, True)


@pytest.mark.parametrize("n", [1, 2, 3, 4, 8, 32])
@pytest.mark.parametrize("style", ["xor", "nand"])
def test_an_adder_from_gates_takes_a_unit_a_bit_and_a_carry_for_seven(n, style, write):
    lines = []
    for i in range(n):
        if style == "xor":
            lines += [f"p{i} = XOR(a{i}, b{i})", f"s{i} = XOR(p{i}, c{i})"]
            lines += [f"g{i} = AND(a{i}, b{i})", f"t{i} = AND(p{i}, c{i})"]
            lines += [f"c{i + 1} = OR(g{i}, t{i})"]
        else:
            lines += nand_xor(f"p{i}", f"a{i}", f"b{i}") + nand_xor(f"s{i}", f"p{i}", f"c{i}")
            lines += [f"c{i + 1} = NAND(p{i}n, s{i}n)"]
    inputs = ["c0", *(f"{side}{i}" for side in "ab" for i in range(n))]
    spec = from_gates(lines, inputs, [*(f"s{i}" for i in range(n)), f"c{n}"], write)
    assert built(spec, effort=0).n_units <= n + -(-n // 7)


@pytest.mark.parametrize("seed", range(12))
def test_adders_and_counters_in_any_polarity_and_within_bounds(seed):
    chance, lines = np.random.default_rng(seed), []
    for i in range(6):
        a, b, c = (chance.choice(["", "~"]) + name for name in (f"a{i}", f"b{i}", f"c{i}"))
        b = b if chance.random() < 0.6 else chance.choice(["0", "1"])  # a half adder
        lines += [f"s{i} = {a} ^ {b} ^ {c}", f"c{i + 1} = {a} & {b} | {c} & ({a} | {b})"]
    spec = Logic("\n".join(lines))
    assert built(spec, effort=0).n_units == 7
    assert heaviest(built(spec, effort=0, max_weight=4)) <= 4
    assert fan_in(built(spec, effort=0, max_fan_in=7)) <= 7


@pytest.mark.parametrize("n", [1, 2, 3, 4, 6])
def test_an_adder_from_its_table_takes_two_units_a_bit(n):
    spec = Logic.from_function(lambda a, b: a + b, {"a": n, "b": n}, {"sum": n + 1})
    assert built(spec).n_units <= 2 * n


def test_majority_and_comparison_are_one_unit_each(write):
    assert built(table_of(lambda X: X.sum(axis=1) >= 8, 15)).n_units == 1
    assert built(table_of(lambda X: number(X[:, :7]) > number(X[:, 7:]), 14)).n_units == 1
    lines = ["g0 = AND(a0, n0)", *(f"n{i} = NOT(b{i})" for i in range(7))]
    for i in range(1, 7):
        lines += [f"e{i} = XNOR(a{i}, b{i})", f"k{i} = AND(e{i}, g{i - 1})"]
        lines += [f"w{i} = AND(a{i}, n{i})", f"g{i} = OR(w{i}, k{i})"]
    inputs = [f"{side}{i}" for side in "ab" for i in range(7)]
    assert built(from_gates(lines, inputs, ["g6"], write)).n_units == 1

    wires, lines = [f"x{i}" for i in range(15)], []
    for turn in range(15):  # a sorting network, whose middle wire is the majority
        for i in range(turn % 2, 14, 2):
            pair = f"({wires[i]}, {wires[i + 1]})"
            wires[i : i + 2] = f"l{turn}_{i}", f"h{turn}_{i}"
            lines += [f"{wires[i]} = AND{pair}", f"{wires[i + 1]} = OR{pair}"]
    spec = from_gates(lines, [f"x{i}" for i in range(15)], [wires[7]], write)
    assert built(spec).n_units == 1


def test_dont_cares_are_used():
    rows = [[0, 0], [0, 1], [1, 0]]
    assert built(Logic.from_table(rows, [0, 1, 1], missing="dont-care")).n_units == 1
    assert built(Logic.from_table(rows, [0, 1, 1], missing=0)).n_units == 2


@st.composite
def tables(draw):
    width, outputs = draw(st.integers(1, 5)), draw(st.integers(1, 3))
    chance = np.random.default_rng(draw(st.integers(0, 10**6)))
    X = all_rows(width)
    X = X[(chance.random(len(X)) < draw(st.sampled_from([0.6, 1]))) | ~X.any(axis=1)]
    Y = chance.random((len(X), outputs)) < draw(st.sampled_from([0.1, 0.5]))
    return Logic.from_table(X, Y, missing="dont-care")


@settings(max_examples=60)
@given(
    tables(),
    st.sampled_from([None, 1, 2]),
    st.sampled_from([None, 2, 3]),
    st.booleans(),
    st.sampled_from(["size", "depth"]),
)
def test_bounds_hold(spec, max_weight, max_fan_in, layered, optimize):
    bounds = {"max_weight": max_weight, "max_fan_in": max_fan_in, "layered": layered}
    net = built(spec, optimize=optimize, effort=0.2, **bounds)
    assert heaviest(net) <= (max_weight or 255)
    assert fan_in(net) <= (max_fan_in or 1000)
    assert net.layered or not layered


@settings(max_examples=30)
@given(tables(), st.booleans())
def test_any_table_fits_two_levels(spec, layered):
    assert built(spec, max_depth=2, layered=layered, effort=0.2).depth <= 2


@settings(max_examples=30)
@given(tables(), st.sampled_from(["textbook", "minterms", "two-level"]), st.booleans())
def test_every_method_is_right(spec, method, layered):
    net = built(spec, method=method, layered=layered)
    assert net.layered or not layered
    assert net.depth <= 2 or method == "textbook"


@pytest.mark.parametrize(
    "bounds",
    [
        {"max_fan_in": 3},
        {"max_weight": 1},
        {"max_depth": 5},
        {"layered": True},
        {"max_fan_in": 4, "max_weight": 2, "optimize": "depth"},
    ],
    ids=str,
)
def test_bounds_hold_on_a_real_circuit(bounds, corpus):
    net = built(limen.read(corpus / "iscas85/c880.bench"), effort=0.05, **bounds)
    assert heaviest(net) <= bounds.get("max_weight", 255)
    assert fan_in(net) <= bounds.get("max_fan_in", 1000)
    assert net.depth <= bounds.get("max_depth", 1000)
    assert net.layered or "layered" not in bounds


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"max_depth": 1}, "max_depth=1"),
        ({"max_fan_in": 1}, "max_fan_in=1"),
        ({"method": "minterms", "max_fan_in": 2}, "max_fan_in=2 cannot be met"),
        ({"method": "textbook", "optimize": "depth"}, "does not apply"),
        ({"method": "best"}, "textbook, minterms"),
        ({"optimize": "speed"}, "size or depth"),
        ({"max_weight": 0}, "whole number from 1"),
        ({"activation": "relu"}, "these do: method"),
    ],
    ids=str,
)
def test_what_cannot_be_met_is_an_error(options, complaint):
    with pytest.raises(limen.OptionError, match=complaint):
        limen.build(Logic("a ^ b ^ c"), **options)


def test_a_typed_weight_above_the_bound_is_split():
    spec = Logic(" + ".join(f"{1 << i}*a{i} - {1 << i}*b{i}" for i in range(12)) + " > 0")
    assert heaviest(built(spec)) <= 255
    assert built(spec, max_weight=2048).n_units == 1


def test_the_textbook_methods_have_the_textbook_sizes():
    assert built(Logic("a ^ b"), method="textbook").n_units == 3
    assert built(Logic("a & ~b | c"), method="textbook").n_units == 3
    assert built(Logic("a ^ b ^ c ^ d"), method="textbook").n_units == 3 * 3
    assert built(Logic("a ^ b ^ c ^ d"), method="minterms").n_hidden == 8
    assert built(Logic("a + b + c >= 2"), method="minterms").n_hidden == 4
    assert built(Logic("a + b + c >= 2"), method="two-level").n_hidden == 3
    # Not all equal: six primes, and irredundant covers of four and of three.
    assert built(Logic("(a | b | c) & ~(a & b & c)"), method="two-level").n_hidden == 3


@pytest.mark.parametrize(
    ("formula", "options", "units"),
    [
        ("a & b", {}, 1),
        ("a ^ b", {}, 2),
        ("a ^ b", {"layered": True}, 3),
        ("a ^ b ^ c", {"layered": True}, 4),
        ("a ^ b ^ c ^ d", {}, 3),
        ("s = a ^ b ^ c; carry = a + b + c >= 2", {}, 2),
        ("a & b | c & d", {}, 2),
        ("a & b | c & d", {"layered": True}, 3),
    ],
    ids=str,
)
def test_the_exact_method_proves_its_minimum(formula, options, units):
    net = built(Logic(formula), method="exact", **options)
    assert (net.n_units, net.verdict.minimal) == (units, True)


def test_the_exact_method_admits_when_it_gave_up():
    X = all_rows(5)
    hard = Logic.from_table(X, np.random.default_rng(1).random((32, 2)) < 0.5)
    assert built(hard, method="exact", effort=0.001).verdict.minimal is False


@pytest.mark.parametrize("name", ["c432", "c7552"])
def test_threads_do_not_change_the_result(name, corpus):
    spec, nets = limen.read(corpus / f"iscas85/{name}.bench"), []
    try:
        for threads in (1, 3):
            limen.set_threads(threads)
            nets.append(limen.build(spec, effort=0.02))
    finally:
        limen.set_threads(None)
    assert nets[0] == nets[1]


def test_effort_buys_size_and_the_depth_aim_buys_depth(corpus):
    spec = limen.read(corpus / "iscas85/c880.bench")
    quick, usual = built(spec, effort=0), built(spec, effort=0.1)
    assert usual.n_units < min(quick.n_units, 127)  # 127 and 6 are threABC's best
    assert built(spec, optimize="depth", effort=0.1).depth < min(usual.depth, 6)
