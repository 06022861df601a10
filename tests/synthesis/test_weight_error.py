"""Margins, judged by trying the worst errors on every row."""

import json
from fractions import Fraction
from itertools import product

import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import limen
from limen import Logic, Network
from limen.circuits.weight_tolerance import tolerated_error
from limen.synthesis.resubstitution.margin import has_margin
from oracles import all_rows

ADDER = Logic.from_function(lambda a, b: a + b, {"a": 3, "b": 3}, {"sum": 4})


def survives(net, X, error):
    """Whether each unit decides every row alike with all its numbers pushed up, and down."""
    values, weights = list(X.T.astype(float)), net.weights.toarray()
    for row, bias in zip(weights, net.bias):
        total = row[: len(values)] @ values + bias
        reach = error * (abs(row[: len(values)]) @ values + abs(bias))
        if ((total - reach >= 0) != (total + reach >= 0)).any():
            return False
        values.append((total >= 0).astype(float))
    return True


def by_every_row(weights, threshold):
    shares = [Fraction(1)]
    for row in product((0, 1), repeat=len(weights)):
        on = [weight for weight, bit in zip(weights, row) if bit]
        if size := sum(map(abs, on)) + abs(threshold):
            shares.append(abs(sum(on) - threshold) / size)
    return min(shares)


def unit(weights, threshold):
    builder = limen.Builder()
    terms = {builder.input(f"x{index}"): weight for index, weight in enumerate(weights)}
    builder.output(builder.threshold(terms, threshold))
    return builder.build()


@given(st.lists(st.fractions(-9, 9, max_denominator=3), max_size=6), st.fractions(-9, 9))
def test_the_tolerance_of_a_unit(weights, threshold):
    assert tolerated_error(unit(weights, threshold)) == by_every_row(weights, threshold)


@given(st.lists(st.integers(-5, 5), max_size=6), st.integers(-8, 8), st.floats(0.01, 0.5))
def test_the_quick_test_promises_no_more_than_there_is(weights, need, error):
    positive = sum(weight for weight in weights if weight > 0)
    if -(positive - sum(weights)) < need <= positive and has_margin(
        positive, positive - sum(weights), need, error
    ):
        places = (need - Fraction(step, 50) for step in range(1, 50))
        assert max(by_every_row(weights, place) for place in places) > 0.9 * error


def test_an_and_tolerates_most_at_the_square_root_of_two():
    net = limen.build(Logic("a & b"), weight_error=0.17)
    assert (net.n_units, net.bias.tolist()) == (1, [-1.4142])
    assert float(tolerated_error(net)) == pytest.approx(3 - 2 * 2**0.5, abs=1e-4)
    assert limen.build(Logic("a & b"), weight_error=0.18).n_units > 1


@pytest.mark.parametrize("error", [0.01, 0.05, 0.1, 0.3, 0.9])
def test_an_adder_survives_the_worst_errors(error):
    net, X = limen.build(ADDER, weight_error=error, effort=0.2), all_rows(6)
    assert np.array_equal(net(X), ADDER(X))
    assert survives(net, X, error)
    assert net.verdict.weight_error == error
    assert not survives(limen.build(ADDER, effort=0), X, error)


@settings(max_examples=40, phases=[Phase.generate])
@given(
    st.integers(0, 10**6),
    st.sampled_from([0.03, 0.1, 0.25]),
    st.sampled_from(
        [
            {},
            {"layered": True},
            {"max_fan_in": 2},
            {"optimize": "depth"},
            {"method": "textbook"},
            {"method": "two-level", "layered": True},
            {"method": "minterms"},
            {"method": "exact"},
        ]
    ),
)
def test_with_every_other_option(seed, error, options):
    X = all_rows(4)
    Y = np.random.default_rng(seed).random((16, 2)) < 0.4
    net = limen.build(Logic.from_table(X, Y), weight_error=error, effort=0.002, **options)
    assert np.array_equal(net(X), Y)
    assert survives(net, X, error)
    assert net.layered or "layered" not in options


def test_in_given_layers_and_in_time():
    net = limen.build(Logic("a ^ b"), hidden=(3,), weight_error=0.1)
    assert survives(net, all_rows(2), 0.1)
    counter = Logic("p = p[t-1] ^ a; q = q[t-1] ^ (~p[t-1] & a)")
    net = limen.build(counter, weight_error=0.1)
    assert limen.check(net, counter)
    assert tolerated_error(net) > 0.1


def test_a_real_circuit(corpus):
    spec = limen.read(corpus / "iscas85/c432.bench")
    net = limen.build(spec, weight_error=0.05, effort=0.05)
    assert survives(net, np.random.default_rng(0).random((4096, 36)) < 0.5, 0.05)


@pytest.mark.parametrize("error", [-0.1, 1, 5, float("nan"), "1%"])
def test_bad_errors(error):
    with pytest.raises(limen.OptionError, match="a share from 0"):
        limen.build(Logic("a & b"), weight_error=error)


def test_through_the_command(cli, tmp_path):
    path = tmp_path / "majority.net"
    assert cli("build", "--logic", "a + b + c >= 2", "--weight-error", "5%", "-o", path)[0] == 0
    report = json.loads(cli("info", path, "--json")[1])
    assert (report["weight_error"], report["total_weight"]) == (0.1715, 3)
    assert "17.15% tolerated" in cli("info", path)[1]
    assert tolerated_error(Network.parse("y = a + b + c >= 2")) == 0
