import numpy as np
import pytest
import shapely

import limen
from limen import Network, Region, check
from limen.regions.proving import provers
from limen.verify import driver

# Each is right up to 3 from the origin, and wrong somewhere beyond.
HALF = Network.parse("real inputs: y, x; far = relu(x - 3); out = x + y - 9*far >= 0")
SQUARE = Network.parse(
    "real inputs: x, y; a = relu(x); b = relu(-x); c = relu(y); d = relu(-y); far = relu(x - 3)\n"
    "out = a + b + c + d - 9*far <= 1"
)
DIAMOND = [(1, 0), (0, 1), (-1, 0), (0, -1)]


@pytest.mark.parametrize(
    ("net", "region"), [(HALF, Region("x + y >= 0")), (SQUARE, shapely.Polygon(DIAMOND))]
)
def test_only_the_domain_counts(net, region):
    assert check(net, region).status == "refuted"
    verdict = check(net, region, domain={"x": (-9, 3), "y": (-9, 9)})
    assert verdict and "for every point in the whole domain" in verdict.detail
    at = check(net, region, domain={"x": (-9, 3.5), "y": (-9, 9)}).counterexample.inputs
    assert 3 < at["x"] <= 3.5 and abs(at["y"]) <= 9


def test_a_domain_holds_its_own_walls():
    net = Network.parse("real inputs: x; a = x >= 0; b = x >= 2; o = a - b >= 1")
    assert check(net, Region("x >= 0"), domain=(-1, 1.99))
    assert check(net, Region("x >= 0"), domain=(-1, 2)).counterexample.inputs == {"x": 2}


def test_smooth_units_over_many_inputs():
    names = [f"x{k}" for k in range(10)]
    layers = [(np.ones((1, 10)), [-0.1], "tanh"), ([[4.0]], [0], "sigmoid")]
    net = Network.from_layers(layers, inputs=names, classes=[0, 1])
    region, off_by = Region(" + ".join(names) + " >= 0"), 0.1 / 10**0.5
    assert check(net, region, domain=(-1, 1), tolerance=1.001 * off_by).band == 1.001 * off_by
    at = check(net, region, domain=(-1, 1), tolerance=0.999 * off_by).counterexample.inputs
    assert 0.0999 < sum(at.values()) < 0.1


@pytest.mark.parametrize(
    "text",
    [
        "x >= 0 & y >= 0 & x + 2*y < 1",
        "x > 1 | ~(y >= x) & y > -1",
        "(x >= 0) ^ (y >= 0.5)",
        "majority(x >= 0, y >= 0, x + y <= -1)",
    ],
)
def test_the_verifier_measures_a_shift_along_the_planes(text):
    region = Region(text)
    shifted = limen.build(Region(text.replace("x", "(x - 0.1)")))
    for tolerance, status in ((0.101, "proved"), (0.099, "refuted"), (None, "refuted")):
        options = {"domain": (-3, 3), "tolerance": tolerance}
        assert (
            driver.verify(shifted, region, [provers.by_linear_bounds], **options).status == status
        )
        assert check(shifted, region, **options).status == status


def test_the_verifier_against_a_ball():
    disc = Region("x^2 + y^2 <= 1")  # the diamond strays 0.293 from it
    for tolerance, status in ((0.4, "proved"), (0.2, "refuted")):
        options = {"domain": (-3, 3), "tolerance": tolerance}
        found = driver.verify(SQUARE, disc, [provers.by_linear_bounds], **options).status
        assert found == status


def test_the_command(cli, write):
    net = write("half.net", str(HALF))
    assert (
        cli("check", net, "--region", "x + y >= 0", "--domain", "x=-3:3", "--domain", "y=0:1")[0]
        == 0
    )
    with pytest.raises(limen.OptionError, match="labelled points"):
        check(HALF, Region.from_points([[0, 0], [1, 1]], [0, 1]), domain=(0, 1), by_position=True)
