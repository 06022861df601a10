"""Piecewise-linear operators and convolutions against onnxruntime, and models that mix rows."""

import numpy as np
import onnx
import onnxruntime
import pytest

import limen
from conftest import CORPUS, ROOT
from limen.importers import onnx_file
from limen.importers.onnx_operators import OPERATORS
from onnx_models import by_onnxruntime, loaded, model_of

CASES = ROOT / "tests" / "cases" / "onnx"
CHANCE = np.random.default_rng(1)
CONSTANTS = {
    "k": CHANCE.normal(size=(4, 2, 3, 2)).astype(np.float32),
    "half": CHANCE.normal(size=(4, 1, 2, 2)).astype(np.float32),
    "line": CHANCE.normal(size=(3, 2, 2)).astype(np.float32),
    "nil": np.float32(0),
    "low": np.float32(-0.5),
    "margins": np.array([0, 0, 1, 0, 0, 0, 2, 1]),
    "mask": np.array([True, False, False, True, True, False]),
}
LAYER, PICTURE = "h = Gemm x w1 b1", ("n", 2, 5, 6)


def picture(text, **attributes):
    return model_of(text, PICTURE, 17, constants=CONSTANTS, y=attributes)


def between_layers(text, opset=17, **attributes):
    lines = f"{LAYER}; {text}; y = Gemm r w2 b2"
    return model_of(lines, opset=opset, constants=CONSTANTS, r=attributes, f={"to": 1})


MODELS = {
    "LeakyRelu": between_layers("r = LeakyRelu h", alpha=0.2),
    "PRelu": between_layers("r = PRelu h v"),
    "Clip": between_layers("r = Clip h low one"),
    "Clip below": between_layers("r = Clip h low"),
    "old Clip above": between_layers("r = Clip h", 10, max=0.5),
    "Abs": between_layers("r = Abs h"),
    "Sign": between_layers("r = Sign h"),
    "Max": between_layers("n = Neg h; r = Max b1 h n"),
    "Min": between_layers("t = Tanh h; r = Min h t"),
    "LogSoftmax": between_layers("r = LogSoftmax h"),
    "Where of constants": between_layers("c = Less h v; r = Where c b1 one"),
    "Where as a ReLU": between_layers("c = Greater h low; s = Mul h v; r = Where c h s"),
    "Where by a mask": between_layers("t = Tanh h; r = Where mask h t"),
    "logic": between_layers(
        "a = Less h v; b = Less h nil; n = Not b; o = Or a n; d = And o n; f = Cast d; r = Neg f"
    ),
    "Conv": picture("y = Conv x k mean", strides=[2, 1], pads=[1, 0, 2, 1], dilations=[1, 2]),
    "Conv in groups": picture("y = Conv x half", group=2, auto_pad="SAME_LOWER"),
    "Conv on a line": model_of("y = Conv x line", ("n", 2, 7), constants=CONSTANTS),
    "MaxPool": picture("y = MaxPool x", kernel_shape=[3, 3], strides=[2, 2], pads=[1, 1, 1, 1]),
    "MaxPool to the end": picture(
        "c = Conv x k; y = MaxPool c", kernel_shape=[2, 2], strides=[2, 2], ceil_mode=1
    ),
    "AveragePool": picture("y = AveragePool x", kernel_shape=[2, 3], auto_pad="SAME_UPPER"),
    "AveragePool with padding": picture(
        "y = AveragePool x", kernel_shape=[2, 2], pads=[1, 1, 0, 0], count_include_pad=1
    ),
    "GlobalAveragePool": picture("y = GlobalAveragePool x"),
    "GlobalMaxPool": picture("y = GlobalMaxPool x"),
    "ReduceMean": picture("y = ReduceMean x", axes=[1, -1], keepdims=0),
    "ReduceMax": picture("y = ReduceMax x", axes=[2]),
    "Pad": picture("y = Pad x margins one"),
    "Pad by reflection": picture("y = Pad x margins", mode="reflect"),
    "old Softmax": model_of("y = Softmax x", ("n", 2, 2), 11),
}


def assert_same(net, model):
    rows = np.random.default_rng(2).normal(size=(20, len(net.inputs))).astype(np.float32)
    np.testing.assert_allclose(net(rows), by_onnxruntime(model, rows), 1e-4, 1e-4)


@pytest.mark.parametrize("name", MODELS)
def test_an_operator_gives_what_onnxruntime_gives(name, tmp_path):
    assert_same(loaded(MODELS[name], tmp_path), MODELS[name])


@pytest.mark.parametrize("name", ["dense_as_conv", "leaky", "logsoftmax", "reducesum2"])
def test_small_files(name):
    assert_same(limen.load(CASES / f"{name}.onnx"), onnx.load(CASES / f"{name}.onnx"))


def test_public_models(corpus):
    paths = sorted((CORPUS / "verification" / "onnx").glob("*.onnx"))
    assert len(paths) == 5
    for path in paths:
        assert_same(limen.load(path), onnx.load(path))


def test_old_broadcasting_and_whole_division():
    assert limen.load(CASES / "legacy_add_axis.onnx")([0] * 4).tolist() == [10, 10, 20, 20]
    assert limen.load(CASES / "intdiv_const.onnx")([0] * 3).tolist() == [-3] * 3


def test_the_outputs_beside_a_label_are_kept():
    path, rows = CASES / "argmax_plus_scores.onnx", CHANCE.normal(size=(9, 3)).astype(np.float32)
    expected = np.hstack(onnxruntime.InferenceSession(path).run(None, {"x": rows}))
    np.testing.assert_allclose(limen.load(path)(rows), expected, 1e-5, 1e-6)


@pytest.mark.parametrize("name", ["softmax_axis0_11", "reducesum_batch", "fixed_bias_rows"])
def test_a_file_that_mixes_rows_is_refused(name):
    with pytest.raises(limen.ReadError, match="mixes the rows"):
        limen.load(CASES / f"{name}.onnx")


@pytest.mark.parametrize(
    "model",
    [
        model_of("m = ReduceMean x; y = Sub x m", m={"axes": [0]}),
        model_of("y = ReduceSum x"),
        model_of("y = Gather x first"),
        model_of("y = Concat x x", y={"axis": 0}),
        model_of("y = ReduceMax x", (3, 4), y={"axes": [0]}),
    ],
)
def test_other_ways_to_mix_rows_are_refused(model, tmp_path):
    with pytest.raises(limen.ReadError, match="mixes the rows"):
        loaded(model, tmp_path)


def test_a_misread_operator_would_be_seen(monkeypatch, tmp_path):
    monkeypatch.setitem(OPERATORS, "Abs", OPERATORS["Relu"])
    with pytest.raises(limen.ReadError, match="does not give this model's results"):
        loaded(MODELS["Abs"], tmp_path)


def test_a_product_of_signals_is_refused(tmp_path):
    with pytest.raises(limen.ReadError, match="no unit multiplies"):
        loaded(between_layers("c = Less h v; t = Tanh h; r = Where c t h"), tmp_path)


def test_a_huge_convolution_is_refused(tmp_path):
    wide = {"k": np.ones((64, 1, 9, 9), np.float32)}
    with pytest.raises(limen.LimitError, match="connections in convolutions"):
        loaded(model_of("y = Conv x k", (1, 1, 200, 200), constants=wide), tmp_path)


def test_inputs_can_be_boolean(tmp_path):
    constants = {"w": np.float32([[1], [1]]), "two": np.float32(2)}
    model = model_of("s = MatMul x w; y = GreaterOrEqual s two", ("n", 2), constants=constants)
    onnx.save(model, path := tmp_path / "and.onnx")
    net = onnx_file.load(path, boolean_inputs=True)
    assert net.is_boolean
    assert net.truth_table().Y.ravel().tolist() == [0, 0, 0, 1]
