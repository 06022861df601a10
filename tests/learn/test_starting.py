"""Construct, then train."""

import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

import limen
from conftest import ROOT
from limen import Network
from limen.learn import MLPClassifier, MLPRegressor
from oracles import all_rows

X = np.random.default_rng(0).uniform(-2, 2, (300, 2))
UNMOVED = {"max_iter": 1, "learning_rate_init": 1e-20}


def test_data_improves_a_rule():
    found = runpy.run_path(str(ROOT / "examples" / "improve_a_rule.py"))
    assert found["before"] < 0.92 and found["after"] > 0.97
    assert found["model"].network_.inputs == ("heat", "damp")


def test_learning_starts_at_the_network():
    parity, rows = limen.gallery.get("parity").network, all_rows(6)
    for init in (parity, parity.to_relu(), parity.to_layered().to_sigmoid(10)):
        model = clone(MLPClassifier(init=init, **UNMOVED)).fit(rows, parity(rows)[:, 0])
        assert model.score(rows, parity(rows)[:, 0]) == 1
    hexagon = limen.gallery.get("hexagon").network
    y = np.where(hexagon(X)[:, 0], "yes", "no")
    assert MLPClassifier(init=hexagon, **UNMOVED).fit(X, y).score(X, y) > 0.97


def test_features_and_classes_go_by_name():
    rule = Network.parse(
        'real inputs: p, q; a, b, c = winner(p, q - 1, -p); classes: ["z", "x", "y"]'
    )
    frame, y = pd.DataFrame({"q": X[:, 1], "p": X[:, 0]}), rule.predict(X)
    assert MLPClassifier(init=rule, **UNMOVED).fit(frame, y).score(frame, y) == 1
    sides = Network.parse('real inputs: p, q; r = p >= 1; l = p <= -1; classes: ["none", "r", "l"]')
    y = sides.predict(X)
    assert MLPClassifier(init=sides, **UNMOVED).partial_fit(X, y, y).score(X, y) == 1


def test_a_regressor_is_no_worse_than_its_start():
    init = limen.build(limen.Function("sin(x)", (-2, 2), error=1e-3), activation="relu")
    x = X[:, :1]
    same = MLPRegressor(init=init, max_iter=5).fit(x, np.sin(x[:, 0]))
    assert abs(same.network_(x) - np.sin(x)).max() <= 1.001e-3
    y = np.sin(x[:, 0]) + 0.3 * x[:, 0] ** 2
    assert MLPRegressor(init=init).fit(x, y).score(x, y) > 0.999


@pytest.mark.parametrize(
    "init, message",
    [
        ("xor", "takes a Network"),
        (limen.gallery.get("latch").network, "no delays"),
        (limen.gallery.get("majority").network, "X has 2 features"),
        (Network.parse("real inputs: p, q; a = p >= 0; y = a + q >= 1"), "of one kind"),
        (Network.parse('real inputs: p, q; y = p >= q; classes: ["u", "v"]'), "the classes are"),
    ],
    ids=range(5),
)
def test_a_start_that_does_not_fit(init, message):
    with pytest.raises(limen.LimenError, match=message):
        MLPClassifier(init=init).fit(X, X[:, 0] > 0)
