"""Each bound that a function's proof rests on, against fractions and dense samples."""

from fractions import Fraction

import numpy as np
import pytest

import limen
from limen import Function, Network
from limen.functions.affine_arithmetic import Enclosures
from limen.network import reference
from limen.network.activations import Activation
from limen.verify import intervals
from limen.verify.intervals import Interval


@pytest.mark.parametrize("scale", [1, 1e-160, 1e-200])
def test_interval_arithmetic_holds_the_exact_result(scale):
    a, b = scale * np.random.default_rng(0).normal(size=(2, 200))
    for operation, exactly in (
        (intervals.add, Fraction.__add__),
        (intervals.multiply, Fraction.__mul__),
    ):
        for x, y, low, high in zip(a, b, *operation(Interval(a, a), Interval(b, b))):
            assert Fraction(low) <= exactly(Fraction(x), Fraction(y)) <= Fraction(high)


def test_the_radius_reaches_both_ends_where_the_middle_rounds():
    ends = Interval(np.array([1.0, 1.0]), 1 + np.array([1, 3]) * np.finfo(float).eps)
    assert (ends.radius >= np.maximum(ends.high - ends.middle, ends.middle - ends.low)).all()


def test_a_wave_reaches_its_peak_inside_an_interval():
    assert intervals.sine(Interval(np.array([1.5]), np.array([1.6]))).high == 1
    assert intervals.cosine(Interval(np.array([3.1]), np.array([3.2]))).low == -1


def test_nothing_is_known_across_a_pole():
    (target,) = Function("0*tan(x)", (0, 1)).targets
    whole, form = target.enclose(np.array([[0.0], [1.5]]), np.array([[1.0], [1.6]]))
    assert np.isfinite([whole.size, form.reach]).tolist() == [[True, False]] * 2


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("activation", list(Activation))
@pytest.mark.parametrize("width", [1, 0.1, 0])
def test_every_activation_stays_within_its_enclosure(activation, kind, width):
    chance, sizes = np.random.default_rng(0), [2, 3, 1]
    layers = [
        (chance.normal(size=(b, a)).astype(kind), chance.normal(size=b).astype(kind), name)
        for a, b, name in zip(sizes, sizes[1:], [activation, "linear"])
    ]
    net, low = Network.from_layers(layers), chance.normal(size=(200, 2))
    form = Enclosures(net, net.output_signals[0], [0, 1])(low, low + width, None)
    for shares in ([0, 0], [1, 1], [0, 1], [1, 0], *chance.random((6, 2))):
        values = reference.outputs(net, (low + width * np.array(shares))[:, None])[:, 0]
        line = form.centre + form.swings @ (2 * np.array(shares) - 1)
        assert (abs(values - line) <= form.rest).all()


@pytest.mark.parametrize(
    "text",
    [
        "a = relu(x + 1e12); y = a - 1e12",
        "h = x + 1e12; y = h - 1e12",
    ],
)
def test_a_networks_own_rounding_counts(text):
    """In exact arithmetic each is x, and in floats it is off by up to 6e-5."""
    net = Network.parse(f"real inputs: x; {text}")
    verdict = limen.check(net, Function("x", (0, 1), 0.1))
    x = np.linspace(0, 1, 9999)
    assert verdict.error >= abs(net(x[:, None])[:, 0] - x).max() > 5e-5


def test_an_error_inside_a_composition_is_carried_out():
    spec = Function("exp(3*(x^2 + y))", {"x": (-1, 1), "y": (0, 0.1)}, 0.01)
    net, X = limen.build(spec), np.random.default_rng(0).uniform([-1, 0], [1, 0.1], (20_000, 2))
    assert abs(net(X)[:, 0] - np.exp(3 * (X[:, 0] ** 2 + X[:, 1]))).max() <= net.verdict.error


def test_a_callable_is_never_proved():
    net = Network.parse("real inputs: x; y = 2*x")
    assert limen.check(net, Function(lambda x: 2 * x, (0, 1), 0.1)).status == "unknown"


def test_a_kink_that_both_share_is_proved_closely():
    net, box = (
        Network.parse("real inputs: x, y; h = relu(x - y); z = h + y"),
        {"y": (0, 2), "x": (-1, 1)},
    )
    assert limen.check(net, Function("max(x, y)", box, 1e-9))
    assert limen.check(net, Function("(x + y + abs(y - x))/2", box, 1e-9))
    spike = "max(x, y) + relu(1e-6 - abs(x - 0.3) - abs(y - 1.7))"
    example = limen.check(net, Function(spike, box, 1e-9)).counterexample
    assert example.inputs == pytest.approx({"x": 0.3, "y": 1.7}, abs=1e-6)
    noisy = Network.parse("real inputs: x, y; h = relu(x - y); g = h + 1e6; z = g + y - 1e6")
    assert not limen.check(noisy, Function("max(x, y)", box, 1e-10), effort=0.01)
