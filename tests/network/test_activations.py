"""Each activation's record, against PyTorch and against sampled values."""

import numpy as np
import pytest
import torch

from limen.network.activations import Activation

SMOOTH = [kind for kind in Activation if kind.record.operator]
SUMS = np.random.default_rng(0).normal(0, 3, (4, 200))


@pytest.mark.parametrize("kind", SMOOTH)
def test_value_and_gradient_are_pytorchs(kind):
    sums = torch.tensor(SUMS, requires_grad=True)
    layer = getattr(torch.nn, kind.record.operator.replace("Relu", "ReLU"))
    values = (layer(0) if kind.record.grouped else layer())(sums)
    values.backward(torch.tensor(np.cos(SUMS)))
    ours = kind.record.value(SUMS)
    assert np.allclose(ours, values.detach().numpy(), rtol=0, atol=1e-14)
    assert np.allclose(kind.record.backward(ours, np.cos(SUMS)), sums.grad.numpy(), atol=1e-14)


@pytest.mark.parametrize("kind", Activation)
def test_bounds_hold_and_are_reached(kind):
    chance = np.random.default_rng(1)
    low, high = SUMS, SUMS + chance.exponential(1, SUMS.shape)
    least, greatest = kind.record.bounds(low, high)
    shares = [*np.indices((2,) * 4).reshape(4, -1, 1).swapaxes(0, 1), *chance.random((20, 4, 1))]
    values = np.array([kind.record.value(low * (1 - s) + high * s) for s in shares], float)
    assert (least <= values).all()
    assert (values <= greatest).all()
    assert np.allclose([least, greatest], [values.min(axis=0), values.max(axis=0)], atol=1e-12)
