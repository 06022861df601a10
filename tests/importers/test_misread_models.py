"""Models whose results are not what their stored weights suggest."""

import numpy as np
import pytest
import torch
from sklearn import linear_model, neural_network
from torch import nn
from torch.nn.utils import parametrizations, prune

import limen

X = np.random.default_rng(0).normal(size=(40, 4)).astype(np.float32)
pytestmark = pytest.mark.filterwarnings(
    "ignore::FutureWarning", "ignore::sklearn.exceptions.ConvergenceWarning"
)


def module_with(*middle):
    torch.manual_seed(0)
    return nn.Sequential(nn.Linear(4, 5), *middle, nn.Linear(5, 2))


def assert_same(module):
    net = limen.from_torch(module)
    np.testing.assert_allclose(net(X), module.eval()(torch.tensor(X)).detach(), 0, 1e-5)


@pytest.mark.parametrize(
    "wrap",
    [
        lambda layer: prune.l1_unstructured(layer, "weight", 0.5),
        nn.utils.weight_norm,
        nn.utils.spectral_norm,
        parametrizations.weight_norm,
        parametrizations.spectral_norm,
    ],
)
def test_weights_that_are_made_anew_after_a_step(wrap):
    wrap((module := module_with(nn.Tanh()))[0])
    module(torch.tensor(X)).sum().backward()
    torch.optim.SGD(module.parameters(), 0.1).step()
    assert_same(module)


@pytest.mark.parametrize(
    "layer", [nn.LeakyReLU(0.3), nn.PReLU(5), nn.ReLU6(), nn.Hardtanh(), nn.LogSoftmax(1)]
)
def test_layers(layer):
    assert_same(module_with(layer))


def test_reading_leaves_a_module_in_training():
    limen.from_torch(module := module_with(nn.BatchNorm1d(5)))
    assert module[1].training
    assert module[1].num_batches_tracked == 0


def test_what_changes_a_modules_results_is_refused():
    (hooked := module_with(nn.ReLU())).register_forward_hook(lambda *given: given[2].clamp(max=99))
    (patched := module_with(nn.ReLU()))[1].forward = torch.abs
    early = nn.Sequential(nn.Softmax(-1), nn.Flatten(), nn.Linear(4, 2))
    merged = nn.Sequential(nn.Linear(4, 2), nn.Flatten(0), nn.Softmax(-1))
    for module, cause in ((hooked, "hook"), (patched, "lacks"), (early, "shape"), (merged, "rows")):
        with pytest.raises(limen.NetworkError, match=cause):
            limen.from_torch(module)


@pytest.mark.parametrize(
    "model", [neural_network.MLPClassifier(8, max_iter=50), linear_model.RidgeClassifier()]
)
def test_several_labels_a_row(model, tmp_path):
    limen.from_sklearn(model.fit(X, X[:, :3] > 0)).save(tmp_path / "net.net")
    assert np.array_equal(limen.load(tmp_path / "net.net").predict(X), model.predict(X))


@pytest.mark.parametrize("kind", [np.float32, np.float64])
@pytest.mark.parametrize("bias", [0, -1, -300])
def test_a_sum_of_zero_is_the_first_class(bias, kind):
    rows = np.array([[-bias - 1], [-bias], [-bias + 1]], kind)
    linear = linear_model.LogisticRegression().fit(rows, ["no", "no", "yes"])
    linear.coef_, linear.intercept_ = np.ones((1, 1), kind), np.full(1, bias, kind)
    mlp = neural_network.MLPClassifier((), max_iter=1).fit(rows, ["no", "no", "yes"])
    mlp.coefs_, mlp.intercepts_ = [linear.coef_], [linear.intercept_]
    for model in (linear, mlp):
        assert [*limen.from_sklearn(model).predict(rows)] == [*model.predict(rows)]


def test_a_subclass_that_predicts_otherwise_is_refused():
    class Shifted(linear_model.Ridge):
        def predict(self, X):
            return super().predict(X) + 1

    with pytest.raises(limen.NetworkError, match="predicts other"):
        limen.from_sklearn(Shifted().fit(X, X[:, 0]))


def test_deep_logic_as_relu_is_not_taken_for_a_misread_model(tmp_path):
    chance, builder = np.random.default_rng(0), limen.Builder()
    layer = [builder.input(f"x{k}") for k in range(20)]
    for _ in range(150):
        sources = (chance.choice(layer, 3, replace=False).tolist() for _ in layer)
        layer = [builder.threshold(dict(zip(each, (1, 1, -1))), 1) for each in sources]
    for signal in layer:
        builder.output(signal)
    net, X = builder.build(), chance.integers(2, size=(50, 20))
    limen.export(net.to_relu(), tmp_path / "deep.onnx")
    assert np.array_equal(limen.load(tmp_path / "deep.onnx")(X), net(X))
