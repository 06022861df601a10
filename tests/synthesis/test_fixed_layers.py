"""Hidden layers of given widths: what fits, what provably does not, and which of the two it is."""

import json
from collections import Counter
from itertools import product

import numpy as np
import pytest

import limen
from limen import Logic
from oracles import all_rows, by_weights

ADDER = "s = a ^ b ^ c; carry = a + b + c >= 2"


def parity(width):
    return " ^ ".join(f"x{index}" for index in range(width))


def assert_fits(spec, hidden, **options):
    net = limen.build(spec, hidden=hidden, **options)
    widths = Counter(net.levels[len(net.inputs) :])
    assert [widths[level] for level in range(1, net.depth + 1)] == [*hidden, len(spec.outputs)]
    assert net.layered
    assert {net.levels[signal] for signal in net.output_signals} == {len(hidden) + 1}
    X = all_rows(len(spec.inputs))
    assert np.array_equal(by_weights(net, X)[spec.cares(X)], spec(X)[spec.cares(X)])
    assert net.verdict
    return net


@pytest.mark.parametrize(
    ("formula", "hidden"),
    [
        ("a ^ b", (2,)),
        ("a ^ b", (5,)),
        ("a ^ b", (2, 1, 3)),
        (parity(3), (3,)),
        (parity(3), (3, 2)),
        (parity(10), (10,)),
        (ADDER, (3,)),
        ("(a == j) & (b == i) & (c == h) & (d == g) & (e == f)", (2,)),  # mirror symmetry
        ("a & ~b", ()),
        ("a & b", (1, 1)),
        ("y = a; z = ~a; w = a; v = a | ~a; u = b & ~b", (1,)),
        ("y = a; z = ~a; v = a | ~a", ()),
    ],
    ids=str,
)
def test_what_fits(formula, hidden):
    assert_fits(Logic(formula), hidden)


@pytest.mark.parametrize(
    ("formula", "hidden"),
    [
        ("a ^ b", ()),
        ("a ^ b", (1,)),
        ("a ^ b", (1, 4)),
        (parity(3), (2,)),
        (parity(3), (2, 2)),
        (parity(30), (2,)),
        (ADDER, (4, 1)),
    ],
    ids=str,
)
def test_what_cannot_exist(formula, hidden):
    with pytest.raises(limen.OptionError, match="none can exist"):
        limen.build(Logic(formula), hidden=hidden)


def test_running_out_of_effort_is_no_proof():
    with pytest.raises(limen.OptionError, match=r"effort ran out.*hidden=7 is enough") as caught:
        limen.build(Logic(parity(7)), hidden=(6,), effort=0.005)
    assert "exist" not in str(caught.value)


def test_a_bound_on_the_weights_is_no_proof():
    with pytest.raises(limen.OptionError, match="within these bounds"):
        limen.build(Logic("a & (b | c)"), hidden=(), max_weight=1)


def test_the_encoder_problem():
    identity = np.eye(8, dtype=bool)
    spec = Logic.from_table(identity, identity, missing="dont-care")
    assert_fits(spec, (3,))
    with pytest.raises(limen.OptionError, match=r"none can exist.*8 patterns"):
        limen.build(spec, hidden=(2,))


def test_two_hidden_units_against_a_list_of_all_such_networks():
    X = all_rows(3)
    units = {
        tuple(X @ weights >= threshold)
        for weights in product(range(-2, 3), repeat=3)
        for threshold in range(-6, 8)
    }
    assert len(units) == 104
    # Every threshold function of two inputs is an AND or an OR, but for negations.
    pairs = [(np.array(a), np.array(b)) for a, b in product(units, repeat=2)]
    possible = {tuple(result) for a, b in pairs for result in (a & b, a | b)}
    others = sorted(set(product((False, True), repeat=8)) - possible)
    for column in sorted(possible - units)[::16]:
        assert_fits(Logic.from_table(X, column), (2,), effort=0.1)
    for column in others:
        with pytest.raises(limen.OptionError, match="none can exist"):
            limen.build(Logic.from_table(X, column), hidden=(2,), effort=0.1)


@pytest.mark.parametrize("hidden", [(0,), (2.5,), "2", (True,), (10**9,)], ids=str)
def test_bad_widths(hidden):
    with pytest.raises(limen.LimenError, match="hidden"):
        limen.build(Logic("a ^ b"), hidden=hidden)


def test_through_the_command(cli, tmp_path):
    path = tmp_path / "xor.limen"
    assert cli("build", "--logic", "a ^ b", "--hidden", "4,3", "-o", path)[0] == 0
    report = json.loads(cli("info", path, "--json")[1])
    assert (report["hidden"], report["depth"], report["layered"]) == (7, 3, True)
    for widths, words in (("1", "none can exist"), ("0", "none can exist"), ("4,-3", "or 4,3")):
        status, _, complaint = cli("build", "--logic", "a ^ b", "--hidden", widths)
        assert (status, words in complaint) == (2, True)
