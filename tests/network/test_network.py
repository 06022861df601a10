import pickle
from fractions import Fraction

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import limen
from limen import Network
from networks import HEAT_COLD, XOR

ONLY_A = Network.parse("y = a - b >= 1")


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("y = 0.1*a + 0.7*b >= 0.8", [0, 0, 0, 1]),
        ("y = 0.1*a + 0.2*b > 0.3", [0, 0, 0, 0]),
        ("y = a/3 + 2*b/3 >= 1", [0, 0, 0, 1]),
        ("y = 9007199254740993*a - 9007199254740992*b >= 1", [0, 0, 1, 1]),
        ("y = 1e300*a + 1e-300*b > 1e300", [0, 0, 0, 1]),
        ("y = a + b > 1", [0, 0, 0, 1]),
        ("y = a + b < 1", [1, 0, 0, 0]),
        ("y = a <= b", [1, 1, 0, 1]),
        ("y = 100*a >= -5 unless b", [1, 0, 1, 0]),
    ],
)
def test_threshold_units_are_decided_as_on_paper(text, column):
    net = Network.parse(text)
    assert net.truth_table().Y[:, 0].tolist() == column
    assert net.trace(net.truth_table().X).values[:, 0].tolist() == column


def test_activations():
    net = Network.parse(
        """real inputs: x, z
        r = relu(0.5*x - 1); s = sigmoid(x); t = tanh(z); l = 2*r + 1
        p, q = softmax(x, z); u, v = winner(x, z)
        outputs: r, s, t, l, p, q, u, v"""
    )
    e = np.e
    expected = [1, 1 / (1 + e**-4), np.tanh(3), 3, e / (e + 1), 1 / (e + 1), 1, 0]
    assert net(x=4, z=3) == pytest.approx(expected)
    assert net(x=-1e4, z=-1e4).tolist() == [0, 0, -1, 1, 0.5, 0.5, 1, 0]


def test_heat_and_cold_give_the_published_traces():
    net = Network.parse(HEAT_COLD)
    touch, hold = np.zeros((2, 10, 2))
    touch[0, 1] = hold[:5, 1] = 1
    fired = [[np.flatnonzero(c).tolist() for c in each.T] for each in net.run([touch, hold])]
    assert fired == [[[3], []], [[7], [2, 3, 4, 5]]]
    assert (net.depth, net.weights.nnz, net.weights_at(1).nnz) == (1, 0, 7)
    with pytest.raises(limen.LimenError, match=r"net\.run"):
        net(touch)


def test_initial_values_hold_for_all_time_before_the_start():
    net = Network.parse("inputs: x; q = q[t-2] + x[t-1] >= 2; y = q[t-2] >= 1; initially: q = 1")
    assert net.run(np.ones((4, 1)))[:, 0].tolist() == [1, 1, 0, 1]


def test_counting_and_structure():
    net = Network.parse(
        "inputs: a, b; one = 0 >= 0; h = a + b >= 2; y = h + a; outputs: y, same = a"
    )
    assert (net.n_units, net.n_hidden, net.depth, net.layered) == (3, 2, 2, False)
    assert net.signals == ("a", "b", "one", "h", "y")
    assert net.output_signals == (4, 0)
    assert net.activations == ("threshold", "threshold", "linear")
    assert net.weights.toarray().tolist() == [[0] * 5, [1, 1, 0, 0, 0], [1, 0, 0, 1, 0]]
    assert net.bias.tolist() == [0, -2, 0]
    assert net([1, 1]).tolist() == [2.0, 1.0]
    assert limen.gallery.get("xor").network.layered


def test_a_network_cannot_be_changed():
    for array in (XOR.bias, XOR.weights.data):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 5
    with pytest.raises(AttributeError):
        XOR.inputs = ()


def test_with_weight_copies_and_keeps_a_veto_dominant():
    net = Network.parse("y = a >= 1 unless b  # a note")
    assert str(net.with_weight("a", "y", 50)).splitlines()[1] == "y = 50*a >= 1 unless b  # a note"
    assert not net.with_weight("a", "y", 50)(a=1, b=1)
    assert net.with_weight("b", "y", 0)(a=1, b=1)
    assert not net(a=1, b=1)
    with pytest.raises(limen.LimenError, match="not an earlier signal"):
        XOR.with_weight("y", "h", 1)


def test_dense_layers_keep_their_type_and_a_copy_of_their_weights():
    weights = np.ones((3, 2), np.float32)
    net = Network.from_layers([(weights, [0, -1, -5], "relu"), ([[1, 1, 1]], 0.5, "linear")])
    weights[:] = 0
    assert net([1, 2]).tolist() == [5.5]
    assert net.with_weight("x0", "h1_0", 3)([1, 2]).tolist() == [7.5]
    assert [layer.weights.dtype for layer in net.wiring.dense] == [np.float32, np.float64]
    with pytest.raises(limen.LimenError, match=r"shape \(units, 3\)"):
        Network.from_layers([(weights, 0, "relu"), (weights, 0, "relu")])


def test_huge_integer_layers_stay_exact():
    net = Network.from_layers([([[2**53 + 1, -(2**53)]], [-1], "threshold")], real=False)
    assert net([1, 1])


@pytest.mark.parametrize(
    "X",
    [
        [[1, 0], [0, 1]],
        np.array([[1.0, -0.0], [0, 1]], np.float32),
        np.array([[255, 0], [0, 255]], np.uint8).view(bool),
        np.array([[1, 0], [0, 1]], ">i4"),
        pd.DataFrame({"b": [0, 1], "other": ["x", "y"], "a": [True, False]}),
        pd.DataFrame([[1, 0], [0, 1]]),
        pa.table({"b": [0, 1], "a": [1, 0]}),
        {"b": [0, 1], "a": [1, 0]},
    ],
)
def test_ways_to_give_rows(X):
    assert ONLY_A(X).tolist() == [[True], [False]]


def test_ways_to_give_one_row():
    for row in (ONLY_A([1, 0]), ONLY_A(b=0, a=1), ONLY_A(pd.Series({"b": 0, "a": 1}))):
        assert (row.shape, row.dtype, row[0]) == ((1,), bool, True)
    assert ONLY_A(np.empty((0, 2))).shape == (0, 1)


@pytest.mark.parametrize("bad", [2, -1, 0.5, np.nan, np.inf, 256, None])
@pytest.mark.parametrize("rows", [1, 3, 100_000])
def test_a_boolean_input_never_guesses(bad, rows):
    X = np.zeros((rows, 2), np.array(bad).dtype)
    X[:], X[-1, 1] = 0, bad
    with pytest.raises(
        limen.InputError, match=rf"{f'row {rows - 1}: ' * (rows > 1)}input 'b' is Boolean"
    ):
        XOR(X)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: XOR([1, 0, 1]), "shape"),
        (lambda: XOR(a=1), "no value is given for b"),
        (lambda: XOR(a=1, b=0, c=1), "no input is named c"),
        (lambda: XOR(["1", "0"]), "numbers"),
        (lambda: XOR([[1, 0], [1]]), "one length"),
        (lambda: XOR(np.ma.array([1, 0], mask=[0, 1])), "not nan"),
        (lambda: XOR(pd.DataFrame({"a": [1], "B": [0]})), "no value is given for b"),
        (lambda: Network.parse("real inputs: x; y = x >= 0")([np.nan]), "finite"),
        (lambda: Network.parse("real inputs: x; y = x >= 0").truth_table(), "real inputs"),
    ],
)
def test_bad_calls(call, message):
    with pytest.raises(limen.LimenError, match=message):
        call()


def test_trace_and_truth_table():
    trace = XOR.trace([1, 1])
    assert (trace.sums.tolist(), trace.values.tolist(), trace["h"]) == ([0, -1], [1, 0], (0, 1))
    assert str(trace) == "unit  sum  value\nh     0    1\ny     -1   0"
    assert np.array(XOR.truth_table()).tolist() == [[0, 0, 0], [0, 1, 1], [1, 0, 1], [1, 1, 0]]
    assert str(XOR.truth_table()).splitlines()[:2] == ["a  b  |  y", "0  0  |  0"]


def test_predict():
    two = Network.from_layers([([[1]], 0, "sigmoid")], classes=np.array(["no", "yes"]))
    assert two.predict([[-1], [0], [1]]).tolist() == ["no", "yes", "yes"]
    three = Network.from_layers([([[1], [0], [-1]], 0, "softmax")], classes=[7, "b", 9.5])
    assert three.predict([[1], [0], [-1]]).tolist() == [7, 7, 9.5]
    assert XOR.predict(a=1, b=0) == 1
    groups = limen.gallery.get("bain-groupings").network
    assert groups.predict(A=0, B=1, C=1) == "Y"
    with pytest.raises(limen.LimenError, match="no output fires"):
        groups.predict(A=0, B=0, C=1)


def test_a_used_network_travels_to_other_processes():
    net = limen.build(limen.Logic("a ^ b"))
    net([0, 1])
    copy = pickle.loads(pickle.dumps(net))
    assert (copy, copy.verdict) == (net, net.verdict)
    assert not copy.bias.flags.writeable


@pytest.mark.parametrize(
    ("add", "message"),
    [
        (lambda b: b.input("x"), "two signals"),
        (lambda b: b.threshold({"nobody": 1}, 1), "never defined"),
        (lambda b: b.threshold({"x": np.nan}, 1), "float64 can hold"),
        (lambda b: b.threshold({"x": Fraction(1, 10**400)}, 1), "too small"),
        (lambda b: b.threshold({("x", -1): 1}, 1), "delay"),
        (lambda b: b.threshold({"r": 1}, 1, unless="x"), "veto"),
        (lambda b: b.threshold({"x": 1}, 1, initial=0.5), "0 or 1"),
        (lambda b: b.unit({"x": 1}, 0, "gelu"), "not an activation"),
    ],
)
def test_builder_refuses(add, message):
    builder = limen.Builder()
    builder.output(builder.input("x"))
    builder.input("r", real=True)
    with pytest.raises(limen.NetworkError, match=message):
        add(builder)
        builder.build()
