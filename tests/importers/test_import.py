"""Other tools' models, read and then compared with those tools."""

import random
import warnings

import numpy as np
import onnx
import pandas as pd
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from onnx import numpy_helper
from sklearn import linear_model, neural_network, preprocessing, svm, tree
from sklearn.datasets import load_iris
from sklearn.pipeline import make_pipeline
from torch import nn

import limen
from limen.learn import Perceptron
from networks import boolean_network, mixed_network, rows_for
from onnx_models import NUMBERS, WEIGHTS, by_onnxruntime, loaded, model_of

X, CLASSES = load_iris(return_X_y=True)
LABELS = np.array(["setosa", "versicolor", "virginica"])[CLASSES]


TAIL = "r = Relu h; y = Gemm r w2 b2"
SCALED = {"transB": 1, "alpha": 0.5, "beta": 2.0}
STYLES = {
    "Gemm": model_of(f"h = Gemm x w1t b1; {TAIL}", h=SCALED),
    "Keras": model_of("m = MatMul x w1; h = Add m b1; r = Tanh h; s = MatMul r w2; y = Softmax s"),
    "ACAS Xu": model_of(
        f"c = Sub x mean; f = Flatten c; m = MatMul f w1; h = Add b1 m; {TAIL}",
        (1, 1, 1, 4),
        8,
        True,
    ),
    "normalised": model_of(
        "k = Constant; c = Sub x mean; d = Div c std; e = Mul k d; f = Reshape e row; "
        f"h = Gemm f w1 b1; {TAIL}",
        (1, 4),
        k={"value": numpy_helper.from_array(np.float32([3]))},
    ),
    "view": model_of(
        "s = Shape x; n = Gather s zero; u = Unsqueeze n first; t = Concat u rest; "
        f"f = Reshape x t; i = Identity f; c = Cast i; h = Gemm c w1 b1; {TAIL}",
        ("n", 2, 2),
        t={"axis": 0},
        c={"to": 1},
    ),
    "a batch of five": model_of(f"f = Reshape x rows; h = Gemm f w1 b1; {TAIL}", (5, 2, 2)),
    "a vector": model_of("m = MatMul w1t x; h = Add m b1; y = Sigmoid h", (4,)),
    "a column": model_of("m = MatMul w1t x; y = Relu m", (1, 4, 1)),
    "two products": model_of("m = MatMul x w1; s = MatMul m w2; y = Sub b2 s"),
    "residual": model_of("m = MatMul x w1; r = Relu m; s = MatMul r w1t; y = Add s x"),
    "batch norm": model_of(
        f"g = Gemm x w1 b1; n = BatchNormalization g b1 b1 v v; h = Dropout n; {TAIL}"
    ),
    "regressor": model_of(
        "s = ml.Scaler x; y = ml.LinearRegressor s",
        s={"offset": [1.0, 2.0, 3.0, 4.0], "scale": [2.0] * 4},
        y={"coefficients": [*map(float, range(8))], "intercepts": [1.0, 2.0], "targets": 2},
    ),
}


@pytest.mark.parametrize("style", STYLES)
def test_onnx_as_converters_write_it(style, tmp_path):
    net, rows = loaded(STYLES[style], tmp_path), X[::15] - 3
    np.testing.assert_allclose(net(rows), by_onnxruntime(STYLES[style], rows), 1e-4, 1e-4)


def test_normalising_adds_no_units(tmp_path):
    assert loaded(STYLES["normalised"], tmp_path).n_units == 9


LABELLED = "a = ArgMax p; y = ml.ArrayFeatureExtractor labels a"


@pytest.mark.parametrize(
    "text, labels, outputs",
    [
        (f"h = Gemm x w1; s = MatMul h w2; p = Softmax s; {LABELLED}", ["a", "b", "c"], 3),
        (f"s = MatMul x u; q = Sigmoid s; n = Sub one q; p = Concat n q; {LABELLED}", [7, 9], 1),
        ("y,p = ml.LinearClassifier x", [4, 5, 6], 3),
    ],
)
def test_a_classifier_keeps_its_labels(text, labels, outputs, tmp_path):
    linear = {"coefficients": WEIGHTS["w1t"][:3].ravel().tolist(), "intercepts": [0.0] * 3}
    model = model_of(
        text,
        constants={"labels": np.array(labels), "u": WEIGHTS["w1"][:, :1]},
        a={"axis": 1},
        p={"axis": 1},
        **{"y,p": linear | {"classlabels_ints": labels}},
    )
    net, rows = loaded(model, tmp_path), NUMBERS.normal(size=(20, 4))
    assert (net.predict(rows) == by_onnxruntime(model, rows)[:, 0]).all()
    assert len(net.outputs) == outputs


def sequential():
    torch.manual_seed(0)
    inner = nn.Sequential(nn.Linear(8, 5, bias=False), nn.Tanh(), nn.Dropout())
    first = nn.Flatten(), nn.Linear(4, 8), nn.BatchNorm1d(8), nn.ReLU()
    module = nn.Sequential(*first, inner, nn.Linear(5, 3), nn.Softmax(1))
    module(torch.tensor(X).float())  # gives the batch norm its statistics
    return module.eval()


def test_pytorch_directly_and_through_its_exporter(tmp_path, cli):
    module, rows, path = sequential(), torch.tensor(X).float(), tmp_path / "torch.onnx"
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(module, (rows[:1],), path, dynamo=False)
    for net in (limen.from_torch(module, list("abcd")), limen.load(path)):
        np.testing.assert_allclose(net(X), module(rows).detach(), 0, 1e-5)
        assert (net.n_units, net.layered) == (16, True)
    assert cli("run", path, "x0=1", "x1=2", "x2=3", "x3=4")[0] == cli("info", path)[0] == 0


@pytest.mark.parametrize(
    "model",
    [
        neural_network.MLPClassifier((5,), max_iter=30, random_state=0),
        neural_network.MLPClassifier((4, 3), "logistic", max_iter=5, random_state=0),
        make_pipeline(preprocessing.StandardScaler(), linear_model.LogisticRegression()),
        make_pipeline(preprocessing.MinMaxScaler(), "passthrough", linear_model.Perceptron()),
        make_pipeline(preprocessing.RobustScaler(), svm.LinearSVC()),
        linear_model.RidgeClassifier(),
        make_pipeline(preprocessing.MaxAbsScaler(), Perceptron()),
    ],
    ids=lambda model: type(model).__name__,
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_classifiers(model):
    frame = pd.DataFrame(X, columns=["a", "b c", "d", "e"])
    for y in (LABELS, CLASSES == 1):
        net = limen.from_sklearn(model.fit(frame, y))
        assert (net.predict(frame[frame.columns[::-1]]) == model.predict(frame)).all()
        if hasattr(model, "predict_proba"):
            np.testing.assert_allclose(net(X), model.predict_proba(frame)[:, -len(net.outputs) :])


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_scikit_learn_regressors():
    for model, y in (
        (
            neural_network.MLPRegressor(hidden_layer_sizes=(5,), max_iter=5, random_state=0),
            X[:, :2],
        ),
        (linear_model.Ridge(), X[:, :2]),
        (linear_model.Lasso(100), X[:, 0]),
        (svm.SVR(kernel="linear"), X[:, 0]),
    ):
        expected = model.fit(X, y).predict(X).reshape(len(X), -1)
        np.testing.assert_allclose(limen.from_sklearn(model)(X), expected, 1e-9, 1e-9)


@pytest.mark.parametrize(
    "work, message",
    [
        (lambda: limen.from_torch(nn.Sequential(nn.Linear(2, 2), nn.GELU())), "layer GELU"),
        (lambda: limen.from_torch(nn.Sequential(nn.Linear(2, 2), nn.Linear(3, 1))), "layer 1"),
        (lambda: limen.from_torch(nn.Linear(2, 2), ["a"]), "2 inputs"),
        (lambda: limen.from_torch("model.pt"), "takes a torch"),
        (lambda: limen.from_sklearn(linear_model.Ridge()), "not fitted"),
        (
            lambda: limen.from_sklearn(tree.DecisionTreeRegressor().fit(X, CLASSES)),
            "lacks Decision",
        ),
        (lambda: limen.from_sklearn(linear_model.PoissonRegressor().fit(X, CLASSES)), "lacks Poi"),
        (lambda: limen.from_sklearn(svm.SVC(kernel="linear").fit(X, CLASSES)), "lacks SVC"),
    ],
)
def test_what_is_lacking_is_named(work, message):
    with pytest.raises(limen.LimenError, match=message):
        work()


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.sampled_from([boolean_network, mixed_network]))
def test_an_export_loads_back(tmp_path_factory, seed, make):
    net, path = make(seed), tmp_path_factory.getbasetemp() / "own.onnx"
    limen.export(net, path)
    back, rows = limen.load(path), rows_for(net, 50)
    assert (back.inputs, back.real_inputs, back.outputs) == (
        net.inputs,
        net.real_inputs,
        net.outputs,
    )
    assert set(net.pruned().units) <= set(back.units)
    np.testing.assert_allclose(back(rows), net(rows), 1e-4, 1e-4)


@pytest.mark.parametrize("name", ["digit-two", "rosenblatt", "xor", "pentagon", "curve"])
def test_a_machine_loads_back_whole(name, tmp_path):
    machine = limen.gallery.get(name)
    limen.export(net := machine.network, tmp_path / "own.onnx")
    back, rows = limen.load(tmp_path / "own.onnx"), rows_for(net, 50)
    assert (set(back.units), back.meaning) == (set(net.pruned().units), net.meaning)
    np.testing.assert_allclose(back(rows), net(rows), 0, 1e-5)
    assert machine.spec is None or limen.check(back, machine.spec)


def test_a_clocked_export_loads_as_one_tick(tmp_path):
    limen.export(limen.gallery.get("mp-delay").network, tmp_path / "own.onnx")
    with pytest.warns(limen.NoteWarning, match="one tick"):
        assert limen.load(tmp_path / "own.onnx")([1, 0]).tolist() == [False, True]


def external(location, **entries):
    model = model_of("y = MatMul x w1")
    (tensor,) = model.graph.initializer
    tensor.ClearField("raw_data")
    tensor.data_location = tensor.EXTERNAL
    for key, value in {"location": location, **entries}.items():
        tensor.external_data.add(key=key, value=str(value))
    return model


def test_weights_come_only_from_a_file_beside_the_model(tmp_path):
    (folder := tmp_path / "inner").mkdir()
    for path in (tmp_path / "outside", folder / "model.data"):
        path.write_bytes(WEIGHTS["w1"].tobytes())
    (folder / "link").symlink_to(tmp_path / "outside")
    net = loaded(external("model.data"), folder)
    np.testing.assert_allclose(net(X), X @ WEIGHTS["w1"], 1e-4, 1e-4)
    for location in ("../outside", tmp_path / "outside", "link", "absent", ".."):
        with pytest.raises(limen.ReadError, match="not a file beside it"):
            loaded(external(location), folder)
    with pytest.raises(limen.ReadError, match="past the end"):
        loaded(external("model.data", length=1 << 40), folder)


def claiming_too_much():
    model = model_of("y = MatMul x w1")
    model.graph.initializer[0].dims[:] = [1 << 20, 1 << 20]
    return model


DOUBLING = "; ".join(f"t{k + 1} = Add t{k} t{k}" for k in range(60))
TALL = {"tall": np.ones((100_000, 1), np.int8), "wide": np.ones((1, 100_000), np.int8)}


@pytest.mark.parametrize(
    "model, message",
    [
        (model_of("c = Erf x; y = Elu c"), "lacks the operators Erf, Elu"),
        (model_of("y = Mul x x"), r"node 0 \(Mul\).*must be a constant"),
        (model_of("y = MatMul x w2"), "do not multiply"),
        (model_of("y = Relu z"), "reads 'z'"),
        (model_of("y = Cast x", y={"to": 7}), "rounds a real value"),
        (model_of("y = Softmax x", ("n", 2, 2)), "a whole row"),
        (model_of("y = Identity b1"), "does not depend"),
        (model_of("y = Div x z", constants={"z": np.float32(0)}), "finite|can hold"),
        (model_of("y = Relu x", ("n", "m")), "no fixed width"),
        (model_of("y = Relu x", (1, 1 << 40)), "too many inputs"),
        (model_of("y = Add tall wide", constants=TALL), "too many numbers"),
        (model_of("y = Add tall x", (1, 100_000), constants=TALL), "too many numbers"),
        (model_of(f"t0 = Identity x; {DOUBLING}"), "too many numbers"),
        (claiming_too_much(), "smaller than its shape"),
        (onnx.ModelProto(), "not an ONNX model"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_model_gets_one_error(model, message, tmp_path):
    with pytest.raises(limen.LimenError, match=f"model.onnx: .*({message})"):
        loaded(model, tmp_path)


def test_damage_is_refused_or_harmless(tmp_path):
    limen.export(mixed_network(5), path := tmp_path / "own.onnx")
    files, chance = [path.read_bytes(), STYLES["view"].SerializeToString()], random.Random(0)
    refused = 0
    for _ in range(400):
        data = bytearray(chance.choice(files))
        for _ in range(chance.randint(1, 3)):
            data[chance.randrange(len(data))] = chance.randrange(256)
        path.write_bytes(data)
        try:
            limen.load(path)
        except limen.LimenError:
            refused += 1
    assert 100 < refused < 400
