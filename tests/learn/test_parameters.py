"""A parameter with scikit-learn's name has its meaning, and one that is given holds."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn import datasets, linear_model, neural_network

import limen
from limen import Network
from limen.learn import (
    RBM,
    Generator,
    Hebb,
    Hopfield,
    MLPClassifier,
    MLPRegressor,
    Perceptron,
    Rosenblatt,
    Sanger,
)
from limen.learn.descent.optimisers import SGD, Adam
from limen.learn.descent.parameters import Parameters

X, LABELS = datasets.make_classification(300, 4, flip_y=0.2, weights=[0.9], random_state=0)
VALUES = 1000 * (X[:, 0] * X[:, 1] + 3)


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_a_step_from_a_given_network_is_as_worked_by_hand(method):
    start = Network.parse("real inputs: x; y = 0.5*x")
    model = MLPRegressor(
        init=start, solver="sgd", momentum=0, alpha=0, learning_rate_init=0.1, max_iter=1
    )
    net = getattr(model, method)([[2]], [3]).network_
    assert (net.weights[0, 0], net.bias[0], model.loss_) == pytest.approx((0.9, 0.2, 2))


@pytest.mark.parametrize(
    "solver",
    [{"solver": "adam"}, {"solver": "sgd"}, {"solver": "sgd", "nesterovs_momentum": False}],
    ids=str,
)
@pytest.mark.parametrize("kind", ["MLPClassifier", "MLPRegressor"])
def test_from_the_same_weights_it_follows_scikit_learn(kind, solver):
    y, first = (LABELS, {"classes": [0, 1]}) if kind == "MLPClassifier" else (X[:, :2] ** 2, {})
    options = solver | {
        "alpha": 0.5,
        "batch_size": 100,
        "shuffle": False,
        "learning_rate_init": 0.01,
    }
    theirs = getattr(neural_network, kind)(
        hidden_layer_sizes=5, activation="tanh", random_state=0, **options
    )
    theirs.partial_fit(X, y, **first)
    ours = getattr(limen.learn, kind)(init=limen.from_sklearn(theirs), **options)
    del theirs._optimizer  # so that both start without momentum
    for _ in range(3):
        theirs.partial_fit(X, y, **first)
        ours.partial_fit(X, y, **first)
    for own, wanted in zip(ours.coefs_ + ours.intercepts_, theirs.coefs_ + theirs.intercepts_):
        assert np.allclose(own, wanted)
    assert ours.loss_ == pytest.approx(theirs.loss_, rel=2e-3)


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("kind", [Adam, SGD])
def test_decay_and_clipping_against_pytorch(kind, compiled):
    chance, parameters = np.random.default_rng(0), Parameters([(3, 2)], [(2,)], float)
    parameters.values[:] = chance.normal(size=8)
    weights, biases = (torch.tensor(each[0]) for each in (parameters.weights, parameters.biases))
    groups = [{"params": [weights], "weight_decay": 0.3}, {"params": [biases], "weight_decay": 0}]
    theirs = (torch.optim.AdamW if kind is Adam else torch.optim.SGD)(groups, lr=0.1)
    ours = copy.deepcopy(kind(parameters))  # a copy's views are views still
    ours.compiled, parameters = compiled, ours.parameters
    for _ in range(5):
        parameters.gradient[:] = chance.normal(size=8)
        weights.grad = torch.tensor(parameters.weight_gradients[0])
        biases.grad = torch.tensor(parameters.bias_gradients[0])
        torch.nn.utils.clip_grad_norm_([weights, biases], 2)
        theirs.step()
        parameters.clip_gradient(2)
        ours.step(0.1, decay=0.3)
    assert np.allclose(parameters.weights[0], weights, atol=1e-5)
    assert np.allclose(parameters.biases[0], biases, atol=1e-5)


def test_given_limits_hold():
    assert Perceptron(n_iter_no_change=2).fit(X, LABELS).n_iter_ < 20
    for textbook in (False, True):
        model = Perceptron(tol=None, max_iter=50, textbook=textbook).fit([[0], [1]], [0, 1])
        assert (model.n_iter_, model.outcome_) == (50, "separated")
    assert MLPClassifier(4, tol=10, n_iter_no_change=2).fit(X, LABELS).n_iter_ == 4
    assert MLPClassifier(4, tol=None, max_iter=600).fit([[0], [1]], [0, 1]).n_iter_ == 600
    assert MLPClassifier(4, max_iter=10**6).fit(X, LABELS).n_iter_ < 5000


def test_a_regressors_loss_and_tol_are_in_the_targets_units():
    model = MLPRegressor(early_stopping=False, alpha=0).fit(X, VALUES)
    assert model.loss_ == pytest.approx(np.square(model.predict(X) - VALUES).mean() / 2, rel=0.1)
    coarse = MLPRegressor(8, early_stopping=False, tol=1e8, n_iter_no_change=1).fit(X, VALUES)
    fine = MLPRegressor(8, early_stopping=False, tol=10, n_iter_no_change=1).fit(X, VALUES)
    assert (coarse.n_iter_, fine.n_iter_ > 10) == (3, True)


def test_early_stopping_keeps_the_best_score():
    model = MLPClassifier(8, early_stopping=True, validation_fraction=0.2).fit(X, LABELS)
    assert len(model.validation_scores_) == len(model.validation_losses_) == model.n_iter_
    assert model.best_validation_score_ == max(model.validation_scores_)
    assert np.allclose(np.round(scores := 60 * np.array(model.validation_scores_)), scores)


def test_a_perceptron_starts_from_given_weights_as_scikit_learns_does():
    start = {"coef_init": np.array([[1.0, -2, 3, 0.5]]), "intercept_init": np.array([0.7])}
    options = {"max_iter": 3, "tol": None, "shuffle": False, "eta0": 0.1}
    ours = Perceptron(form="plain", scale=False, **options).fit(X, LABELS, **start)
    theirs = linear_model.Perceptron(**options).fit(X, LABELS, **copy.deepcopy(start))
    assert np.allclose(ours.decision_function(X), theirs.decision_function(X))
    unmoved = Perceptron(eta0=1e-12, max_iter=1).fit(X + 1e3, LABELS, **start)
    assert np.allclose([*unmoved.coef_[0], *unmoved.intercept_], [1, -2, 3, 0.5, 0.7], atol=1e-4)


@pytest.mark.parametrize("model", [Perceptron(), MLPClassifier(4)], ids=str)
def test_balancing_finds_more_of_the_rare_class(model):
    plain = model.fit(X, LABELS).predict(X)
    balanced = model.set_params(class_weight="balanced").fit(X, LABELS).predict(X)
    assert balanced[LABELS == 1].mean() > plain[LABELS == 1].mean()
    with pytest.raises(limen.OptionError, match="classes are 0, 1"):
        model.set_params(class_weight={"rare": 5}).fit(X, LABELS)


def test_rows_count_by_their_weights():
    same, y = np.zeros((300, 1)), np.tile([0, 1, 2], 100)
    weights = np.array([1, 3, 0])[y]
    chances = MLPClassifier(2).fit(same, y, weights).predict_proba([[0]])
    assert chances[0] == pytest.approx([0.25, 0.75, 0], abs=0.02)
    model = MLPRegressor(2, early_stopping=False).fit(same, np.array([0, 4, 1e9])[y], weights)
    assert model.predict([[0]]) == pytest.approx(3, abs=0.05)


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (MLPClassifier(momentum=5), "momentum"),
        (MLPClassifier(max_iter=2.5), "max_iter"),
        (MLPClassifier((4, 0)), "hidden_layer_sizes"),
        (MLPClassifier("4,3"), "hidden_layer_sizes"),
        (MLPRegressor(batch_size=1.5), "batch_size"),
        (MLPRegressor(validation_fraction=1), "validation_fraction"),
        (MLPRegressor(early_stopping="no"), "early_stopping"),
        (Perceptron(max_iter=True), "max_iter"),
        (Perceptron(eta0=np.nan), "eta0"),
        (Perceptron(random_state=-1), "random_state"),
        (Rosenblatt(2.5), "n_units"),
        (RBM(n_iter=2.5), "n_iter"),
        (Sanger(1.5), "n_components"),
        (Hebb(lag=0.5), "lag"),
        (Hopfield(max_iter=2.5), "max_iter"),
        (Generator(steps=0), "steps"),
    ],
    ids=lambda value: value if isinstance(value, str) else type(value).__name__,
)
def test_a_bad_value_is_refused_by_name(model, name):
    with pytest.raises(limen.OptionError, match=f"^{name} takes "):
        model.fit(X, LABELS)


def test_a_stream_goes_on_after_a_pickle_and_takes_a_new_rate():
    model = MLPClassifier(4).partial_fit(X, LABELS, [0, 1])
    twin = pickle.loads(pickle.dumps(model)).partial_fit(X, LABELS)
    before = model.partial_fit(X, LABELS).coefs_[0]
    assert np.array_equal(twin.coefs_[0], before)
    model.set_params(learning_rate_init=1e-20).partial_fit(X, LABELS)
    assert np.allclose(model.coefs_[0], before)


def test_the_networks_of_a_run():
    model = MLPClassifier(4).fit(X, X[:, 0] > 0)
    epochs, nets = zip(*model.networks_.items())
    assert (epochs[:3], epochs[-1], nets[-1]) == ((0, 1, 2), model.n_iter_, model.network_)
    first, last = ((net.predict(X) == (X[:, 0] > 0)).mean() for net in (nets[0], nets[-1]))
    assert first < 0.9 < last


def weather(rows=120):
    chance = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "sky": chance.choice(["clear", "rain", "snow", None], rows),
            "windy": chance.choice(["yes", "no"], rows),
            "heat": np.where(chance.random(rows) < 0.2, np.nan, chance.normal(20, 5, rows)),
        }
    )
    return frame, np.where((frame.sky == "clear") | frame.heat.isna(), "out", "in")


@pytest.mark.parametrize("model", [Perceptron(), Rosenblatt(300), MLPClassifier(16)], ids=str)
def test_text_and_gaps_through_a_saved_file(model, tmp_path):
    frame, y = weather()
    assert model.fit(frame, y).score(frame, y) > 0.97
    assert (model.n_features_in_, [*model.feature_names_in_]) == (3, ["sky", "windy", "heat"])
    model.network_.save(tmp_path / "a.limen")
    net = limen.load(tmp_path / "a.limen")
    assert "sky=clear" in net.inputs
    assert np.array_equal(net.predict(frame[["heat", "sky", "windy"]]), model.predict(frame))
    with pytest.warns(limen.NoteWarning, match="unseen"):
        assert model.predict([["fog", "no", 3.0]]).tolist() == ["in"]
    with pytest.raises(ValueError, match="'heat' takes a number"):
        model.predict(frame.assign(heat="warm"))


def test_a_network_from_a_table_goes_on_with_fewer_categories():
    frame, y = weather()
    start = MLPClassifier(16).fit(frame, y).network_
    some = (frame.sky != "snow").to_numpy()
    model = MLPClassifier(init=start, max_iter=2).fit(frame[some], y[some])
    assert (model.network_.inputs, model.score(frame, y) > 0.97) == (start.inputs, True)


def test_a_network_from_a_truth_table_has_one():
    rows = [[0, 0], [0, 1], [1, 0], [1, 1]]
    table = Perceptron().fit(rows, [0, 0, 0, 1]).network_.truth_table()
    assert table.Y.ravel().tolist() == [0, 0, 0, 1]
