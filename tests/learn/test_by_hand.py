"""One step of descent, against the worked example and PyTorch's gradients."""

import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch

import limen
from limen import Network
from limen.learn import MLPClassifier, MLPRegressor, step

X, TARGET = [0.05, 0.10], [0.01, 0.99]
IN_TORCH = {
    "linear": lambda sums: sums,
    "relu": torch.relu,
    "tanh": torch.tanh,
    "sigmoid": torch.sigmoid,
    "softmax": lambda sums: torch.softmax(sums, 0),
}


def new_weights(done):
    return {(each.unit, each.source): each.new for each in done.weights}


def test_the_worked_example_to_nine_digits():
    net = limen.gallery.get("backpropagation").network
    done = step(net, X, TARGET, rate=0.5)
    new = new_weights(done)
    found = [*done.values[2:], done.loss, new["o1", "h1"], new["h1", "i1"]]
    published = ["0.751365070", "0.772928465", "0.298371109", "0.358916480", "0.149780716"]
    assert [f"{number:.9f}" for number in found] == published
    for number in published:
        assert number in str(done) and number in done._repr_html_()
    assert done.network.weights[2, 2] == new["o1", "h1"]
    assert done.new_loss == pytest.approx(np.square(done.network(X) - TARGET).sum() / 2)
    assert step(net, X, TARGET, biases=False).network.bias.tolist() == [0.35, 0.35, 0.6, 0.6]


def test_one_linear_unit_is_the_delta_rule_from_zero_too():
    net = Network.parse("real inputs: a, b; y = 0*a + 0.5*b")
    done = step(net, {"b": 2, "a": 1}, 3, rate=0.25)
    assert new_weights(done) == {("y", "a"): 0.5, ("y", "b"): 1.5, ("y", None): 0.5}
    assert done.network([10, 100]).tolist() == [155.5]


@pytest.mark.parametrize("seed", range(20))
def test_any_wiring_against_pytorch(seed):
    chance, builder = np.random.default_rng(seed), limen.Builder()
    x, leaves = chance.normal(size=3), {}
    values = {builder.input(f"x{k}", real=True): torch.tensor(x[k]) for k in range(3)}
    for kind in chance.choice(list(IN_TORCH), 6):
        sums = []
        for _ in range(3 if kind == "softmax" else 1):
            sources = chance.choice(list(values), 3, replace=False).tolist()
            sums.append((dict(zip(sources, chance.normal(size=3))), chance.normal()))
        units, totals = builder.group(sums, kind), []
        for unit, (weights, bias) in zip(units, sums):
            for source, number in {**weights, None: bias}.items():
                leaves[unit, source] = torch.tensor(number, dtype=float, requires_grad=True)
            totals.append(leaves[unit, None] + sum(leaves[unit, s] * values[s] for s in weights))
        values |= zip(units, IN_TORCH[kind](torch.stack(totals)))
    outputs = list(values)[:-7:-2]  # hidden units feed others too
    for name in outputs:
        builder.output(name)
    target = chance.normal(size=3)
    loss = sum((values[name] - wanted) ** 2 for name, wanted in zip(outputs, target)) / 2
    loss.backward()
    done = step(builder.build(), x, target, rate=0.1)
    wanted = {key: 0 if leaf.grad is None else leaf.grad.item() for key, leaf in leaves.items()}
    assert done.loss == pytest.approx(loss.item())
    assert {(w.unit, w.source): w.gradient for w in done.weights} == pytest.approx(wanted)
    assert [w.new for w in done.weights] == pytest.approx(
        [w.old - 0.1 * w.gradient for w in done.weights]
    )


@pytest.mark.parametrize("last", ["linear", "sigmoid", "softmax"])
@pytest.mark.parametrize("hidden", ["relu", "tanh", "sigmoid"])
def test_pytorch_a_step_and_an_mlp_agree(hidden, last):
    chance, outputs = np.random.default_rng(1), 1 if last == "sigmoid" else 3
    numbers = [chance.normal(size=shape) for shape in ((4, 2), 4, (outputs, 4), outputs)]
    numbers[0][0, 0] = 0  # a weight of a full layer, like any other
    x, classes = chance.normal(size=2), ["a", "b", "c"][: max(2, outputs)]
    fields = {} if last == "linear" else {"classes": classes}
    net = Network.from_layers([(*numbers[:2], hidden), (*numbers[2:], last)], **fields)
    leaves = [torch.tensor(each, requires_grad=True) for each in numbers]
    y = IN_TORCH[last](
        leaves[2] @ IN_TORCH[hidden](leaves[0] @ torch.tensor(x) + leaves[1]) + leaves[3]
    )
    options = {"init": net, "solver": "sgd", "momentum": 0, "alpha": 0, "learning_rate_init": 0.3}
    if last == "linear":
        ((y - 1) ** 2 / 2).sum().backward()
        done = step(net, x, [1, 1, 1], 0.3)
        model = MLPRegressor(**options).partial_fit([x], [[1, 1, 1]])
    else:
        (-y[min(1, outputs - 1)].log()).backward()
        done = step(net, x, "b", 0.3, loss="cross-entropy")
        model = MLPClassifier(**options).partial_fit([x], ["b"], classes)
    W, b, V, c = ((leaf - 0.3 * leaf.grad).detach().numpy() for leaf in leaves)
    wanted, rows = Network.from_layers([(W, b, hidden), (V, c, last)]), chance.normal(size=(5, 2))
    assert np.allclose(done.network(rows), wanted(rows))
    assert np.allclose(model.network_(rows), wanted(rows))


def test_a_learned_network_takes_a_raw_row_and_keeps_its_meaning():
    frame = pd.DataFrame({"sky": ["<b>", "rain"] * 4, "wind": range(8)})
    net = MLPClassifier(300, max_iter=1).fit(frame, ["in", "out"] * 4).network_
    done = step(net, {"sky": "<b>", "wind": 1}, "out", rate=0.001)
    assert done.new_loss < done.loss
    assert done.network.predict(frame).shape == (8,)
    assert "<b>" not in done._repr_html_() and "&lt;b&gt;" in done._repr_html_()
    assert "more" in str(done) and len(done.weights) == 4 * 300 + 301


@pytest.mark.parametrize(
    ("text", "arguments", "message"),
    [
        ("y = a + b >= 1", ([0, 1], 1), "'y' is a threshold unit"),
        ("real inputs: a; y = 0.5*a[t-1]", ([1], 1), "no delays"),
        ("real inputs: a; y = 2*a", ([1], [1, 2]), "must be 1 number"),
        ("real inputs: a; y = 2*a", ([1], np.nan), "must be 1 number"),
        ("real inputs: a; y = 2*a", ([[1], [2]], 1), "one row"),
        ("real inputs: a; y = 2*a", ([1], 1, -1), "rate takes"),
        ("real inputs: a; y = 2*a", ([1e300], 1), "too large"),
    ],
)
def test_what_cannot_be_stepped(text, arguments, message):
    with pytest.raises(limen.LimenError, match=message):
        step(Network.parse(text), *arguments)


def test_the_command(cli, write, tmp_path):
    table, saved = write("row.csv", "i2;i1\n0,10;0,05\n"), tmp_path / "after.net"
    for row in (["i1=0.05", "i2=0.1"], ["0.05,0.1"], [table]):
        status, out, _ = cli("step", "backpropagation", *row, "--target", "0.01,0.99", "-o", saved)
        assert (status, "0.358916480" in out) == (0, True)
    assert "0.35891647" in saved.read_text()
    report = json.loads(cli("step", saved, table, "--target", "o2=0.99,o1=0.01", "--json")[1])
    assert report["loss"] == pytest.approx(0.280471447)
    assert (len(report["units"]), len(report["weights"])) == (4, 12)
    assert "must be 2 numbers" in cli("step", saved, table, "--target", "high")[2]
    assert cli("step", "xor", "x=0", "y=1", "--target", "1")[0] == 2


def test_a_step_loads_nothing_heavy():
    code = (
        "import sys, limen; from limen.learn import step;"
        "step(limen.Network.parse('y = sigmoid(a)'), [1], 0);"
        "print({'sklearn', 'numba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
