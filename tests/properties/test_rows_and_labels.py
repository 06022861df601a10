"""Robustness, explanations and distilled logic, against trying every row."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from milp_oracle import greatest, network_of, random_layers

import limen
from limen import Logic, Network, check
from limen.learn import MLPClassifier
from limen.properties.distillation import logic_of
from limen.properties.explanation import explain
from limen.properties.robustness import Robustness, robust

BITS = np.array(list(itertools.product((0, 1), repeat=8)))


def bit_classifier(seed, last):
    *hidden, (weights, bias, _) = random_layers(seed, (8, 10, 3), ("relu",))
    return network_of([*hidden, (weights, bias / 5, last)], real=False, classes=["a", "b", "c"])


@pytest.fixture(scope="module")
def loans():
    """A table with numbers, categories, yes or no, and gaps; and a network learned from it."""
    chance, count = np.random.default_rng(0), 300
    frame = pd.DataFrame(
        {
            "income": chance.uniform(10, 90, count).round(1),
            "debt": chance.uniform(0, 40, count).round(1),
            "home": chance.choice(["own", "rent", "shared"], count),
            "car": chance.choice(["yes", "no"], count),
        }
    )
    frame.loc[::7, "debt"] = np.nan
    score = frame.income - frame.debt.fillna(35) + 25 * (frame.home == "own")
    frame["loan"] = np.where(score > 40, "granted", "refused")
    model = MLPClassifier((8,), random_state=0).fit(frame.iloc[:, :-1], frame.loan)
    return frame, model.network_


def test_the_radius_at_which_a_label_first_changes():
    layers = random_layers(2, (4, 8, 8, 2))
    net, x = network_of(layers), np.array([0.3, -0.2, 0.1, 0.5])
    rival = np.array([-1, 1]) * (1 if net(x).argmax() == 0 else -1)
    for radius in (0.05, 0.3, 1, 2, 4):
        changes = greatest(layers, rival, x - radius, x + radius) > 0
        verdict = robust(net, x, radius)
        assert verdict.status == ("refuted" if changes else "proved")
        if changes:
            point = np.array(list(verdict.counterexample.inputs.values()))
            assert abs(point - x).max() <= radius + 1e-12 and net.predict(point) != net.predict(x)
    assert changes


def test_a_radius_reaches_as_far_as_its_decimals_say():
    net = Network.parse("real inputs: x; y = x >= 0.8")
    assert robust(net, [0.1], 0.7).status == "refuted"
    assert robust(net, [0.9], 0.1).status == "proved"


@pytest.mark.parametrize("last", ["softmax", "winner", "linear"])
@pytest.mark.parametrize("by_bounds", [False, True])
def test_flips(last, by_bounds, monkeypatch):
    if by_bounds:
        monkeypatch.setattr(Robustness, "_by_every_flip", lambda self, problem: None)
    net = bit_classifier(1, last)
    labels, seen = net.predict(BITS), set()
    for row, flips in zip(range(0, 256, 29), itertools.cycle((1, 2))):
        near = (BITS[row] != BITS).sum(axis=1) <= flips
        expected = "proved" if len(set(labels[near])) == 1 else "refuted"
        assert robust(net, BITS[row], flips).status == expected
        seen.add(expected)
    assert len(seen) == 2


def test_raw_rows_keep_their_categories_and_gaps(loans):
    _, net = loans
    row = {"income": 45, "debt": 20, "home": "own", "car": "no"}
    assert net.predict(row) == "granted" != net.predict(row | {"home": "rent"})
    assert robust(net, row, 1) and robust(net, row, {"debt": 2}) and robust(net, row, [1, 1, 0, 0])
    example = robust(net, row, {"income": 30}).counterexample
    assert (example.inputs["debt"], example.inputs["home=own"]) == (20, 1)
    assert example.actual == {"label": "refused"}
    assert robust(net, row | {"debt": None, "income": 90}, {"debt": 1000})
    with pytest.raises(limen.OptionError, match="'home' is not a column of numbers"):
        robust(net, row, {"home": 1})
    with pytest.raises(limen.OptionError, match="from 0"):
        robust(net, row, -1)


def test_at_most_one_input_of_a_category_is_on(loans):
    assert check(loans[1], limen.Property('"home=own" + "home=rent" + "home=shared" <= 1'))


@pytest.mark.parametrize("last", ["softmax", "winner"])
def test_an_explanation_over_bits_is_enough_and_minimal(last):
    net = bit_classifier(1, last)
    labels = net.predict(BITS)

    def settle(row, names):
        places = [net.inputs.index(name) for name in names]
        return len(set(labels[(BITS[:, places] == row[places]).all(axis=1)])) == 1

    for row in BITS[::50]:
        found = explain(net, row=row)
        assert found.verdict and found.minimal and found.label == net.predict(row)
        assert settle(row, found)
        assert not any(settle(row, set(found) - {name}) for name in found)


def test_an_explanation_speaks_of_columns(loans):
    frame, net = loans
    frame = frame.iloc[:, :-1]
    for place in range(8):
        row = frame.iloc[place]
        found = explain(net, row=row)
        assert found.minimal and 0 < len(found) < 4
        assert set(net.predict(frame.assign(**row[list(found)]))) == {found.label}
        for name, witness in found.witnesses.items():
            assert net.predict(witness) != found.label
            assert all(witness[other] == found[other] for other in found if other != name)


def test_a_learned_network_as_logic():
    X = BITS[:16, 4:]
    y = np.where((X[:, 0] ^ X[:, 1]) & X[:, 2], "yes", "no")
    net = MLPClassifier((16,), random_state=0).fit(np.tile(X, (20, 1)), np.tile(y, 20)).network_
    assert net.predict(X).tolist() == y.tolist()
    assert explain(net) == "x0 & ~x1 & x2 | ~x0 & x1 & x2"
    small = limen.build(logic_of(net))
    assert small.is_boolean and small.n_units <= 2 and small.predict(X).tolist() == y.tolist()


def test_columns_of_0s_and_1s_are_boolean_until_a_range_is_given():
    X = BITS[:16, 4:]
    net = MLPClassifier((16,), random_state=0).fit(np.tile(X, (20, 1)), np.tile(X.sum(1) >= 2, 20))
    net = net.network_
    assert "within 2 flips" in str(robust(net, [1, 1, 1, 1], 2)) and robust(net, [1, 1, 1, 1], 2)
    assert sum(robust(net, [1, 1, 1, 1], 3).counterexample.inputs.values()) == 1
    assert "within 0.1 " in robust(net, [1, 1, 1, 1], 0.1).detail
    assert check(net, limen.Property('x0 & x1 -> "True" > 0.5'))
    assert check(net, limen.Property("x0 == 0 | x0 == 1"))
    assert not check(net, limen.Property("x0 == 0 | x0 == 1", {"x0": (0, 1)}))


def test_a_wide_learned_network_against_a_formula():
    from limen.verify import driver
    from limen.verify.bounding.circuits import against_circuit

    names = [f"x{k}" for k in range(30)]
    weights = 1 + np.random.default_rng(0).uniform(0, 0.01, (1, 30))
    layers = [(weights, [-10], "relu"), ([[2.0]], [-9.6], "sigmoid")]
    net = Network.from_layers(layers, inputs=names, real=False, classes=[0, 1])
    for count, status in ((15, "proved"), (16, "refuted")):
        spec = Logic(f"{' + '.join(names)} >= {count}")
        assert driver.verify(net, spec, [against_circuit]).status == status


def test_the_commands(loans, cli, tmp_path):
    frame, net = loans
    net.save(saved := tmp_path / "loans.limen")
    frame[:12].to_csv(table := tmp_path / "loans.csv", index=False)
    verdicts = [robust(net, frame.iloc[k, :-1], 8).status for k in range(12)]
    right = net.predict(frame[:12]) == frame.loan[:12]

    status, out, err = cli("robust", saved, table, "--radius", "8")
    assert status == 1 and out.startswith("row,label,right,verdict,")
    assert [line.split(",")[3] for line in out.splitlines()[1:]] == verdicts
    share = (right & (np.array(verdicts) == "proved")).mean()
    assert f"proved accuracy {share:.1%}" in err
    report = json.loads(cli("robust", saved, table, "--radius", "income=8,debt=8", "--json")[1])
    assert report["proved_accuracy"] == share
    assert cli("robust", saved, table, "--radius", "wide")[0] == 2

    found = explain(net, row=frame.iloc[2, :-1])
    (report,) = json.loads(cli("explain", saved, table, "--row", "3", "--json")[1])
    assert (report["columns"], report["status"]) == (dict(found), "proved")
    out = cli("explain", saved, "income=90", "debt=0", "home=own", "car=no")[1]
    assert out.startswith("row 1: granted, because ")
    assert "there is no row 13" in cli("explain", saved, table, "--row", "13")[2]


@pytest.mark.parametrize("command", [("robust", "--radius", 1), ("explain",)])
def test_a_regressor_has_no_label_to_keep(command, cli, write):
    net, table = write("line.net", "real inputs: x; y = 2*x"), write("rows.csv", "x\n1\n")
    status, _, error = cli(command[0], net, table, *command[1:])
    assert status == 2 and "line.net: this network gives a number" in error and "y <= 1" in error
