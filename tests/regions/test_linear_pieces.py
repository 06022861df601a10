"""Piecewise-linear networks: their pieces, their shapes and their proofs."""

import math

import numpy as np
import pytest
import shapely

import limen
from limen import Network, Region
from limen.network import reference
from limen.regions.linear_pieces import linear_pieces

WINDOW = (-2, -1, 2, 3)
ARMS = "real inputs: x, y; a = relu(x); b = relu(-x); c = relu(y); d = relu(-y); "
DIAMOND = shapely.Polygon([(1, 0), (0, 1), (-1, 0), (0, -1)])


def mlp(sizes, kinds, seed=0, **meaning):
    chance = np.random.default_rng(seed)
    pairs = zip(sizes, sizes[1:], kinds)
    layers = [(chance.normal(size=(b, a)), chance.normal(size=b), kind) for a, b, kind in pairs]
    return Network.from_layers(layers, **meaning)


def scattered(count=3000):
    return np.random.default_rng(1).uniform(WINDOW[:2], WINDOW[2:], (count, 2))


def test_lines_in_general_position_make_the_known_number_of_pieces():
    net = mlp([2, 12, 1], ["relu", "linear"])
    pieces = linear_pieces(net, (-1e4, -1e4, 1e4, 1e4))
    assert len(np.unique(pieces.maps.round(9), axis=0)) == 1 + 12 + math.comb(12, 2)


@pytest.mark.parametrize("kinds", ["relu relu", "threshold relu", "relu winner", "linear strict"])
def test_the_pieces_of_a_slice_tile_it_with_the_networks_values(kinds):
    net, X = mlp([3, 7, 5, 2], [*kinds.split(), "linear"]), scattered()
    pieces = linear_pieces(net, WINDOW, axes=("x2", "x0"), fixed={"x1": 0.4})
    assert shapely.area(pieces.polygons).sum() == pytest.approx(16)
    assert shapely.is_ccw(shapely.get_exterior_ring(pieces.polygons)).all()
    points, places = shapely.STRtree(pieces.polygons).query(shapely.points(X), "within")
    assert points.tolist() == list(range(len(X)))
    values = np.einsum("pok,pk->po", pieces.maps[places], np.column_stack([X, np.ones(len(X))]))
    rows = np.column_stack([X[:, 1], np.full(len(X), 0.4), X[:, 0]])
    assert np.allclose(values, reference.outputs(net, rows[:, None]))


@pytest.mark.parametrize(
    ("sizes", "kinds", "classes"),
    [
        ([2, 9, 9, 3], "relu relu softmax", "abc"),
        ([2, 9, 3], "relu linear", [7, 8, 9]),
        ([2, 9, 1], "relu sigmoid", ["no", "yes"]),
        ([2, 4], "winner", "abcd"),
        ([2, 9, 3], "threshold winner", "abc"),
        ([2, 6, 6, 2], "threshold relu linear", ["none", "a", "b"]),
    ],
)
def test_each_class_has_its_exact_region(sizes, kinds, classes):
    net, X = mlp(sizes, kinds.split(), 6, classes=list(classes)), scattered()
    shapes, pieces = (
        [Region.of(net, label, WINDOW) for label in classes],
        linear_pieces(net, WINDOW),
    )
    assert sum(shape.area for shape in shapes) == pytest.approx(16)
    assert sum(shape.area > 0 for shape in shapes) > 1
    for label, shape in zip(classes, shapes):
        assert np.array_equal(shapely.contains_xy(shape, *X.T), net.predict(X) == label)
        assert shapely.area(pieces.polygons[pieces.labels == label]).sum() == pytest.approx(
            shape.area
        )
        holes = [hole for part in shapely.get_parts(shape) for hole in part.interiors]
        assert all(shapely.Polygon(hole).area > 1e-9 for hole in holes)


def test_the_four_relu_diamond():
    net = Network.parse(ARMS + "a + b + c + d <= 1")
    assert Region.of(net).equals(DIAMOND)
    assert Region.of(net, bounds=WINDOW).equals(DIAMOND)
    verdict = limen.check(net, DIAMOND)
    assert verdict
    assert 0 < verdict.band < 1e-13
    for wrong in (
        "a + b + c + d < 1",
        "a + b + c + 1.000001*d <= 1",
        "e = relu(x - 1e9); a + b + c + d - 2*e <= 1",
    ):
        assert limen.check(Network.parse(ARMS + wrong), DIAMOND).status == "refuted"


@pytest.mark.parametrize("last", ["sigmoid", "softmax", "linear"])
def test_a_classifier_against_a_circle(last):
    """Its boundary is an octagon, whose sides are 0.076 inside the circle."""
    turns = np.arange(8) * math.tau / 8
    ways = np.column_stack([np.cos(turns), np.sin(turns)])
    weights, bias = (
        [[-1.0] * 8],
        [np.maximum(ways @ [math.cos(math.pi / 8), math.sin(math.pi / 8)], 0).sum()],
    )
    names = ["inside"]
    if last != "sigmoid":
        weights, bias, names = [[0.0] * 8, *weights], [0, *bias], ["outside", "inside"]
    layers = [(ways, np.zeros(8), "relu"), (weights, bias, last)]
    net = Network.from_layers(
        layers, inputs=["x", "y"], outputs=names, classes=["outside", "inside"]
    )
    text = "inside = x^2 + y^2 <= 1" + (
        "" if last == "sigmoid" else "; outside = not inside; outputs: outside, inside"
    )
    far = np.hypot(*shapely.get_coordinates(Region.of(net, "inside")).T).max() - 1
    assert limen.check(net, Region(text), tolerance=far + 0.005)
    assert limen.check(net, Region(text), tolerance=far - 0.005).status == "refuted"


def test_a_winner_gives_a_tie_to_the_first():
    net = Network.from_layers(
        [(np.eye(2), [0, 0], "winner")], inputs=["x", "y"], outputs=["a", "b"]
    )
    assert limen.check(net, Region("a = x >= y; b = x < y"))
    assert limen.check(net, Region("a = x > y; b = x <= y")).status == "refuted"


def test_what_has_no_pieces_is_said():
    with pytest.raises(limen.NetworkError, match="tanh unit"):
        Region.of(mlp([2, 3, 1], ["tanh", "sigmoid"]), bounds=WINDOW)
    with pytest.raises(limen.OptionError, match="fixed"):
        linear_pieces(mlp([3, 1], ["relu"]), WINDOW)
    with pytest.raises(limen.OptionError, match="left, bottom"):
        linear_pieces(mlp([2, 1], ["relu"]), (1, 1, 0, 2))
    with pytest.raises(limen.LimitError, match="pieces"):
        linear_pieces(mlp([2, 30, 1], ["relu", "linear"]), WINDOW, most=20)
