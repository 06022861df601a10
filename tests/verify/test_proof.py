import random

import numpy as np
import pytest

import limen
from limen import Logic, Network
from limen.gallery.logic import (
    parity_by_counting,
    parity_by_digits,
    parity_by_minterms,
    parity_by_tree,
)
from limen.verify import simulation
from networks import boolean_network
from oracles import all_rows, by_weights


def terms(sign, count, stem="x"):
    return f" {sign} ".join(f"{stem}{index}" for index in range(1, count + 1))


@pytest.fixture(params=["by listing", "by SAT"])
def prover(request, monkeypatch):
    if request.param == "by SAT":
        for name in ("_COST_ALWAYS", "_COST_OF_A_SECOND", "_COST_OF_A_MINUTE", "SAMPLE_ROWS"):
            monkeypatch.setattr(simulation, name, 0)


@pytest.mark.parametrize("seed", range(80))
def test_a_changed_weight_is_refuted_exactly_when_it_matters(seed, prover):
    chance, X = random.Random(seed), all_rows(13)
    net = boolean_network(seed, inputs=13, units=14, fan_in=12, weights=range(-9, 10))
    net = Network.parse(str(net).replace(" > ", " >= "))
    unit = chance.randrange(net.n_units)
    source = chance.randrange(13 + unit)
    changed = net.with_weight(source, unit, net.weights[unit, source] + 1)
    verdict = limen.check(changed, net)
    same = np.array_equal(by_weights(net, X), by_weights(changed, X))
    assert (verdict.status, bool(verdict)) == ("proved" if same else "refuted", same)
    if not same:
        example = verdict.counterexample
        for which, values in ((net, example.expected), (changed, example.actual)):
            assert values.items() <= dict(zip(net.outputs, which(example.inputs))).items()


def test_one_wrong_row_among_2_to_the_60_is_found():
    rare = " & ".join(f"{'~' * (index % 2)}x{index}" for index in range(1, 61))
    net = Network.parse(f"y = {terms('+', 60)} >= 31")
    verdict = limen.check(net, Logic(f"y = {terms('+', 60)} >= 31 | {rare}"))
    assert list(verdict.counterexample.inputs.values()) == [0, 1] * 30


@pytest.mark.parametrize("make", [parity_by_counting, parity_by_digits, parity_by_tree])
def test_wide_parities_are_proved(make):
    assert limen.check(make(64), Logic(terms("^", 64)))


@pytest.mark.parametrize("n", range(2, 9))
def test_parity_takes_the_published_numbers_of_units(n):
    nets = [
        make(n)
        for make in (parity_by_minterms, parity_by_tree, parity_by_counting, parity_by_digits)
    ]
    assert [net.n_units for net in nets] == [
        2 ** (n - 1) + 1,
        3 * (n - 1),
        n + 1,
        int(np.log2(n)) + 1,
    ]
    for net in nets:
        assert np.array_equal(net(all_rows(n))[:, 0], all_rows(n).sum(axis=1) % 2)


def test_no_effort_gives_unknown_and_says_what_was_covered():
    verdict = limen.check(parity_by_digits(64), Logic(terms("^", 64)), effort=0)
    assert (verdict.status, bool(verdict)) == ("unknown", False)
    assert "4,096 random inputs" in verdict.detail


def test_signals_are_matched_by_name(prover):
    net = Network.parse("inputs: b, a; q = b - a >= 1; p = a - b >= 1")
    assert limen.check(net, Logic("p = a & ~b; q = b & ~a"))
    assert limen.check(net, Logic("q = a & ~b; p = b & ~a")).status == "refuted"
    assert limen.check(Network.parse("anything = a - b >= 1"), Logic("y = ~b & a"))
    with pytest.raises(
        limen.LimenError, match="only the network has b; only the specification has c"
    ):
        limen.check(net, Logic("p = a; q = c"))
    with pytest.raises(limen.LimenError, match="output names"):
        limen.check(net, Logic("p = a; r = b"))


def test_dont_cares_are_free_and_counted(prover):
    spec = Logic(lambda a, b: None if a and b else a or b)
    for text in ("y = a + b >= 1", "h = a + b >= 2; y = a + b - 2*h >= 1"):
        assert "apart from 1 don't-care " in str(limen.check(Network.parse(text), spec))
    assert limen.check(Network.parse("y = a - b >= 1"), spec).counterexample.inputs == {
        "a": 0,
        "b": 1,
    }


def test_other_activations_are_run_on_every_row():
    assert limen.check(Network.parse("h = relu(a + b - 1); y = a + b - 2*h"), Logic("a ^ b"))
    verdict = limen.check(Network.parse("y = a + b"), Logic("a | b"))
    assert str(verdict) == "refuted at a=1 b=1: expected y=1, got y=2"


def test_options_that_do_not_apply_are_listed():
    with pytest.raises(
        limen.OptionError, match=r"activation does not apply here; these do: .*effort"
    ):
        limen.build(Logic("a"), activation="relu")
    with pytest.raises(limen.OptionError, match="effort is a number"):
        limen.build(Logic("a"), effort=-1)


def test_build_warns_on_unknown_and_never_returns_a_refuted_network(monkeypatch):
    net = Network.parse("y = a >= 1")
    object.__setattr__(net, "verdict", limen.Verdict("unknown", "for this test"))
    monkeypatch.setattr(Logic, "construct", lambda self: net)
    with pytest.warns(limen.UnprovedWarning):
        limen.build(Logic("a"))
    object.__setattr__(net, "verdict", limen.Verdict("refuted"))
    with pytest.raises(RuntimeError):
        limen.build(Logic("a"))


@pytest.mark.parametrize("name", limen.gallery.names())
def test_the_gallery_is_proved(name):
    machine = limen.gallery.get(name)
    assert limen.Network.parse(str(machine.network)) == machine.network
    for net in [machine.network, *machine.others.values()] if machine.spec else []:
        assert limen.check(net, machine.spec)


def test_the_machines_without_a_specification():
    def outputs(name, X):
        return limen.gallery.get(name).network(X).tolist()

    assert outputs("bain-intensity", [[0.2], [0.4], [0.6]]) == [[0, 0], [0, 1], [1, 1]]
    assert outputs("pulse", [[0.5], [1], [1.5], [2]]) == [[0], [1], [1], [0]]
    assert outputs("sigmoid", [0, 1]) == [0.5]
