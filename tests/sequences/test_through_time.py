"""CTC and backpropagation through time, against PyTorch and against every path."""

import itertools

import numpy as np
import pytest
import torch

from limen import Builder
from limen.learn.transcriber import ctc
from limen.learn.transcriber.through_time import RecurrentLayers
from limen.sequences.decoding import spoken
from limen.support.jit import compiled
from torch_transcriber import TorchLayers, ctc_loss

OUTPUTS = 4


def batch(chance, ticks):
    """Sequences of different lengths. Words repeat; one text is empty, and one only just fits."""
    targets = [chance.integers(1, OUTPUTS, count) for count in (0, 1, ticks // 3, ticks // 2)]
    lengths = [ticks, 1, ticks, max(1, ctc.ticks_needed(targets[3]))]
    return np.array(lengths), targets


@pytest.mark.parametrize("form", [lambda kernel: kernel, compiled], ids=["plain", "compiled"])
@pytest.mark.parametrize(("ticks", "spread"), [(1, 1), (7, 1), (30, 8), (120, 3)])
def test_ctc_agrees_with_pytorch(ticks, spread, form, monkeypatch):
    monkeypatch.setattr(ctc, "fastest", lambda kernel, _: form(kernel))
    chance = np.random.default_rng(ticks)
    lengths, targets = batch(chance, ticks)
    sums = chance.normal(0, spread, (ticks, len(lengths), OUTPUTS)).astype(np.float32)
    theirs = torch.tensor(sums.astype(float), requires_grad=True)
    expected = ctc_loss(theirs.log_softmax(2), lengths, targets)
    expected.backward()
    loss, gradient = ctc.loss_and_gradient(sums, lengths, targets)
    assert loss == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(gradient, theirs.grad, atol=5e-5)


def test_ctc_adds_up_the_paths_that_decode_to_the_text():
    chances = np.random.default_rng(0).dirichlet([1, 1, 1], size=6)
    total = sum(
        chances[range(6), path].prod()
        for path in itertools.product(range(3), repeat=6)
        if spoken(np.array(path)) == [2, 2, 1]
    )
    loss, _ = ctc.loss_and_gradient(np.log(chances)[:, None], np.array([6]), [np.array([2, 2, 1])])
    assert loss == pytest.approx(-np.log(total), abs=1e-5)


def test_the_guided_loss_has_its_own_gradient():
    chance = np.random.default_rng(0)
    lengths, targets = batch(chance, 20)
    sums, direction = chance.normal(size=(2, 20, len(lengths), OUTPUTS))
    (below, _), (_, gradient), (above, _) = (
        ctc.loss_and_gradient(sums + step * direction, lengths, targets, ctc.Guide(4.0, 3, 8))
        for step in (-0.01, 0, 0.01)
    )
    assert (above - below) / 0.02 == pytest.approx((gradient * direction).sum(), rel=2e-3)


def some_layers(hidden, chance):
    layers = RecurrentLayers(chance.normal(size=3), hidden, OUTPUTS, chance)
    layers.parameters.values += chance.normal(0, 0.1, len(layers.parameters.values))
    return layers


@pytest.mark.parametrize("hidden", [(5,), (6, 5), (7, 6, 6, 5)])
@pytest.mark.parametrize("ticks", [1, 4, 16])
def test_gradients_agree_with_pytorch(hidden, ticks):
    chance = np.random.default_rng(ticks)
    layers, (lengths, targets) = some_layers(hidden, chance), batch(chance, ticks)
    X, theirs = chance.normal(size=(ticks, len(lengths), 3)), TorchLayers(layers)
    expected = ctc_loss(theirs(X), lengths, targets)
    (expected / len(targets)).backward()
    assert layers.learn(X, lengths, targets) == pytest.approx(expected.item(), rel=1e-5)
    np.testing.assert_allclose(layers.parameters.gradient, theirs.gradients(), atol=1e-5)


@pytest.mark.parametrize("hidden", [(5,), (7, 6, 5)])
def test_the_network_is_the_layers_that_learned(hidden):
    chance, builder = np.random.default_rng(0), Builder()
    layers, gain = some_layers(hidden, chance), np.array([0.5, 2, 3])
    for unit in layers.add_units(builder, [builder.input(x, real=True) for x in "abc"], gain):
        builder.output(unit)
    X = chance.normal(size=(20, 1, 3))
    expected = TorchLayers(layers)(X * gain).exp().detach().numpy()
    np.testing.assert_allclose(builder.build().run(X[:, 0]), expected[:, 0], atol=1e-12)
