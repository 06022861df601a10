"""The report's numbers, against scikit-learn's own tools."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn import datasets, metrics
from sklearn.dummy import DummyClassifier
from sklearn.model_selection import KFold, StratifiedKFold, cross_val_predict, cross_val_score

from limen.learn import MLPRegressor, Perceptron
from limen.learn.evaluation import evaluate
from limen.learn.evaluation.fitted import FittedModel


def test_classes_are_scored_as_scikit_learn_scores_them():
    X, y = datasets.load_iris(return_X_y=True)
    X, y, model = X[20:], y[20:], Perceptron(max_iter=3)
    folds = StratifiedKFold(5, shuffle=True, random_state=4)
    report, answers = evaluate(model, X, y, seed=4), cross_val_predict(model, X, y, cv=folds)
    assert report.scores == pytest.approx(cross_val_score(model, X, y, cv=folds))
    assert report.baseline == pytest.approx(
        cross_val_score(DummyClassifier(), X, y, cv=folds).mean()
    )
    assert np.array_equal(report.confusion, metrics.confusion_matrix(y, answers))
    assert [*report.recall.values()] == metrics.recall_score(y, answers, average=None).tolist()
    assert [miss.row for miss in report.misses] == np.flatnonzero(answers != y).tolist()
    assert np.array_equal(report.network.predict(X), model.fit(X, y).predict(X))
    assert report.training_score == model.score(X, y)


def test_a_regression_and_the_columns_that_matter():
    chance = np.random.default_rng(0)
    X = pd.DataFrame({"noise": chance.normal(size=300), "x": chance.normal(size=300)})
    X["town"] = chance.choice(["Ely", "Rye"], 300)
    y, model = 2 * X.x + 2 * (X.town == "Rye"), MLPRegressor(16)
    report = evaluate(model, X, y)
    folds = KFold(5, shuffle=True, random_state=0)
    assert report.scores == pytest.approx(cross_val_score(model, X, y, cv=folds))
    # Shuffling a term costs twice its share of the variance: here 4 and 1 of 5.
    assert report.importance == pytest.approx({"x": 1.6, "town": 0.4, "noise": 0}, abs=0.15)
    assert json.loads(json.dumps(report.to_json(), allow_nan=False))["residuals"]["mean"] < 0.1
    assert "<circle" in report._repr_html_()


def test_the_encoding_sees_no_held_out_row(monkeypatch):
    trials, fit = [], FittedModel.of
    monkeypatch.setattr(FittedModel, "of", lambda *given: trials.append(fit(*given)) or trials[-1])
    table = {"x": [1000, *range(29)], "town": ["Ely", *["Rye"] * 29]}
    evaluate(Perceptron(max_iter=2), table, [0, 1] * 15)
    seen = [(x.encoding.columns[0].high == 1000, "town=Ely" in x.encoding.inputs) for x in trials]
    assert (seen.count((True, True)), seen.count((False, False))) == (5, 1)


@pytest.mark.parametrize("classes", [True, False])
def test_only_columns_that_give_the_answer_away_are_named(classes):
    chance = np.random.default_rng(0)
    y = np.sort(chance.integers(0, 3, 200))
    table = {
        "fine": y + chance.normal(size=200) / 2,
        "noise": chance.normal(size=200),
        "constant": np.ones(200),
        "coin": chance.choice(["a", "b"], 200),
        "word": np.array(["low", "mid", "top"])[y],
        "grade": 10 * y + chance.random(200),
    }
    report = evaluate(Perceptron(max_iter=20) if classes else MLPRegressor(8), table, y)
    assert report.leaks == ("word", "grade")
    assert report.baseline < report.score_without_leaks < 0.85 < report.score


def test_rows_without_a_label_and_a_class_of_one_row():
    y = pd.Series(["a"] * 24 + ["b", None], name="kind")
    report = evaluate(Perceptron(max_iter=2), {"x": range(26)}, y)
    assert (report.target, report.rows, report.unlabelled, report.recall["b"]) == ("kind", 25, 1, 0)
