"""Shapes against Shapely, and the region proof against planted faults."""

import json
import math
import warnings

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st

import limen
from conftest import ROOT
from limen import Network, Region
from limen.network import reference

SQUARE = shapely.box(0, 0, 4, 4)
METHODS = [{}, {"max_depth": 3}, {"method": "textbook"}]


def edges_of(geometry):
    rings = map(shapely.get_coordinates, shapely.get_rings(shapely.get_parts(geometry)))
    return np.concatenate([np.stack([ring[:-1], ring[1:]], axis=1) for ring in rings])


def awkward_points(geometry):
    """Random points, points on edges' extensions, and points on every possible cut."""
    chance, edges = np.random.default_rng(0), edges_of(geometry)
    low, high = np.reshape(geometry.bounds, (2, 2))
    a, b = edges[chance.integers(len(edges), size=4000)].transpose(1, 0, 2)
    parts = shapely.constrained_delaunay_triangles(geometry)
    cuts = edges_of(parts)
    c, d = cuts[chance.integers(len(cuts), size=4000)].transpose(1, 0, 2)
    along = chance.uniform(-20, 20, (4000, 1)), chance.random((4000, 1))
    anywhere = chance.uniform(2 * low - high, 2 * high - low, (4000, 2))
    return np.vstack([anywhere, a + along[0] * (b - a), c + along[1] * (d - c)])


def assert_is(net, geometry):
    X = awkward_points(geometry)
    wrong = X[net(X)[:, 0] != shapely.intersects_xy(geometry, *X.T)]
    assert net.verdict
    assert net.verdict.band < 1e-9 * np.abs(geometry.bounds).max()
    assert (shapely.distance(geometry.boundary, shapely.points(wrong)) <= net.verdict.band).all()


def star(corners, seed, centre=(0, 0), size=1):
    chance = np.random.default_rng(seed)
    turns = (np.arange(corners) + chance.random(corners)) * math.tau / corners
    radii = size * chance.uniform(0.3, 1, (corners, 1))
    return shapely.Polygon(centre + radii * np.column_stack([np.cos(turns), np.sin(turns)]))


def blocks(seed):
    """Pixels and diamonds on a small lattice: many collinear edges, and rings that touch."""
    chance = np.random.default_rng(seed)
    x, y = 2 * np.array(np.nonzero(chance.random((6, 6)) < 0.6))
    parts = [*shapely.box(x, y, x + 2, y + 2)]
    for a, b in 2 * chance.integers(6, size=(3, 2)):
        parts.append(shapely.Polygon([(a - 2, b), (a, b - 2), (a + 2, b), (a, b + 2)]))
    return shapely.union_all(parts)


@pytest.mark.parametrize("options", METHODS, ids=str)
@pytest.mark.parametrize("sides", [3, 4, 7, 60])
def test_a_convex_polygon_takes_a_unit_more_than_its_sides(sides, options):
    turns = np.arange(sides) * math.tau / sides
    polygon = shapely.Polygon(np.column_stack([np.cos(turns), np.sin(turns)]))
    net = limen.build(Region(polygon), **options)
    assert (net.n_units, net.depth) == (sides + 1, 2)
    assert_is(net, polygon)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.sampled_from(METHODS))
def test_lattice_shapes_are_exact_at_every_lattice_point(seed, options):
    shape = blocks(seed)
    net = limen.build(Region(shape), **options)
    X = np.mgrid[-4:15:0.5, -4:15:0.5].reshape(2, -1).T
    assert np.array_equal(net(X)[:, 0], shapely.intersects_xy(shape, *X.T))
    assert not (net.weights.data % 1).any()
    assert net.depth <= 3 or not options
    assert limen.check(net, shape)
    assert Region.of(net).equals(shape)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.sampled_from(METHODS))
def test_turned_lattice_shapes_have_no_cracks(seed, options):
    shape = shapely.make_valid(shapely.affinity.rotate(blocks(seed), seed), method="structure")
    assert_is(limen.build(Region(shape), **options), shape)


@pytest.mark.parametrize("options", METHODS, ids=str)
def test_a_hundred_metres_in_los_angeles(options):
    shape = star(40, 1, (-118.24, 34.05), 0.0005)
    assert_is(limen.build(Region(shape), **options), shape)


@pytest.mark.parametrize("options", METHODS, ids=str)
@pytest.mark.parametrize("width", [1e-3, 1e-6, 1e-9, 1e-12, 1e-15])
def test_a_needle_does_not_overshoot(width, options):
    needle = [(0, 0), (1, 0.1), (1.01, 0.5), (7.3, 3.1), (1.01, 0.5 + width), (0.9, 1)]
    assert_is(limen.build(Region(needle), **options), shapely.Polygon(needle))


def test_the_countries(corpus):
    text = (corpus.parent / "shapes/ne_110m_admin_0_countries.geojson").read_text("utf-8")
    units, edges = [], []
    for feature in json.loads(text)["features"]:
        with warnings.catch_warnings(action="ignore", category=limen.NoteWarning):
            region = Region(feature)
        net = limen.build(region)
        assert_is(net, region.geometry)
        units.append(net.n_units)
        edges.append(len(edges_of(region.geometry)))
    assert len(units) == 177
    assert max(np.mean(np.divide(units, edges)), sum(units) / sum(edges)) <= 1.25


def test_bounds_hold():
    shape = star(30, 2)
    assert limen.build(Region(shape), layered=True).layered
    assert limen.build(Region(shape), optimize="depth").depth == 3
    assert np.diff(limen.build(Region(shape), max_fan_in=3).weights.indptr).max() == 3
    with pytest.raises(limen.OptionError, match="max_depth=2 cannot be met"):
        limen.build(Region(shape), max_depth=2)


def square(left="x >= 0", last="a + b + c + d >= 4"):
    return Network.parse(
        f"real inputs: x, y; a = {left}; b = x <= 4; c = y >= 0; d = y <= 4; {last}"
    )


@pytest.mark.parametrize(
    "net",
    [
        square("x > 0"),
        square("x >= 0.000001"),
        square("x + 0.0000001*y >= 0"),
        square(last="a + b + c + d >= 3"),
        square(last="e = x + y >= 3; f = x + y <= 3; g = e + f <= 1; a + b + c + d + g >= 5"),
        square(last="e = x >= 1e12; 4*e + a + b + c + d >= 4"),
    ],
)
def test_a_planted_fault_is_refuted_at_a_point_that_shows_it(net):
    point = limen.check(net, SQUARE).counterexample.inputs
    assert net(point)[0] != shapely.intersects_xy(SQUARE, point["x"], point["y"])


def test_each_wrong_weight_is_refuted():
    shape = star(12, 3)
    net = limen.build(Region(shape))
    for unit in range(12):
        wrong = net.with_weight("x", unit, net.weights[unit, 0] + 1e-6)
        assert limen.check(wrong, shape).status == "refuted"


def test_hand_written_forms():
    assert limen.check(square(), SQUARE).band == 0
    mixed = "real inputs: x, y; s = 2*x; a = s >= 0; b = y >= 0; out = x + 4*a + 4*b >= 9"
    assert limen.check(Network.parse(mixed), Region("x >= 5 & y < 0 | x >= 1 & y >= 0"))
    assert not limen.check(Network.parse(mixed), Region("x >= 5 & y < 0 | x > 1 & y >= 0"))
    hinged = Network.parse("real inputs: x, y; h = relu(x); out = h > 0")
    assert limen.check(hinged, Region("inputs: x, y; x > 0"))
    smooth = Network.parse("real inputs: x, y; h = tanh(x); out = h > 0")
    assert limen.check(smooth, Region("inputs: x, y; x > 0")).status == "unknown"
    with pytest.raises(limen.NetworkError, match="real inputs"):
        limen.check(Network.parse("out = x + y >= 1"), SQUARE)


def test_a_hexagon_typed_with_three_digits_needs_a_tolerance(cli, write):
    sides = [f"{a}*x + {b}*y" for a, b in ((1, 0), (0.5, 0.866), (-0.5, 0.866))]
    lines = [f"a{k} = {s} <= 0.866; b{k} = {s} >= -0.866" for k, s in enumerate(sides)]
    text = "\n".join(["real inputs: x, y", *lines, "a0 + a1 + a2 + b0 + b1 + b2 >= 6"])
    path = write("hexagon.net", text)
    assert cli("check", path, "--spec", "hexagon")[0] == 1
    assert cli("check", path, "--spec", "hexagon", "--tolerance", "1e-6")[0] == 1
    assert cli("check", path, "--spec", "hexagon", "--tolerance", "1e-3")[0] == 0


def test_a_check_that_runs_out_says_how_far_it_got():
    shape = star(200, 4)
    verdict = limen.check(limen.build(Region(shape)), shape, effort=0.005)
    assert verdict.status == "unknown"
    assert "% of the bounding box" in verdict.detail


def test_the_region_of_a_network():
    shape = star(30, 5) - star(8, 6, size=0.2)
    traced = Region.of(limen.build(Region(shape)))
    assert (traced.geom_type, len(traced.interiors)) == ("Polygon", 1)
    assert shapely.hausdorff_distance(traced, shape) < 1e-12
    half = limen.gallery.get("half-plane").network
    assert Region.of(half, bounds=(0, 0, 2, 2)).area == 3
    with pytest.raises(limen.OptionError, match="bounds"):
        Region.of(half)


@pytest.mark.parametrize("options", [{}, {"method": "textbook"}, {"max_depth": 3}], ids=str)
@pytest.mark.parametrize(
    ("text", "meaning"),
    [
        ("x + y <= 1 & x >= 0 | z > 2", lambda x, y, z: (x + y <= 1) & (x >= 0) | (z > 2)),
        ("0 < y <= x < 2", lambda x, y: (y > 0) & (y <= x) & (x < 2)),
        ("x > 0 ^ y > 0", lambda x, y: (x > 0) ^ (y > 0)),
        (
            "s = x + y; (s > 0) + (x > 1) + (y > 1) >= 2",
            lambda x, y: (x + y > 0) * 1 + (x > 1) + (y > 1) >= 2,
        ),
        ("not x/3 >= y", lambda x, y: x < 3 * y),
        ("x == y | x > 2", lambda x, y: (x == y) | (x > 2)),
    ],
    ids=range(6),
)
def test_inequalities(text, meaning, options):
    region = Region(text)
    X = np.random.default_rng(0).integers(-8, 9, (4000, len(region.inputs))) / 2
    net = limen.build(region, **options)
    assert net.verdict
    assert np.array_equal(net(X)[:, 0], meaning(*X.T))
    assert np.array_equal(region(X)[:, 0], meaning(*X.T))


def test_many_dimensions():
    names = [f"x{k}" for k in range(12)]
    simplex = Region(" & ".join(f"{name} >= 0" for name in names) + f" & {' + '.join(names)} <= 1")
    net = limen.build(simplex)
    assert (net.n_units, net.verdict.status, net.inputs) == (14, "proved", tuple(names))
    assert not limen.check(net.with_weight("x3", 12, -1.001), simplex)
    assert limen.build(Region("x + y < 1")).n_units == 1


@pytest.mark.parametrize(
    ("dimension", "tolerance"), [(1, 0.1), (2, 0.001), (3, 0.02), (4, 0.2), (7, 0.9)]
)
def test_a_ball_is_met_within_its_tolerance(dimension, tolerance):
    centre = np.arange(dimension) - 1.5
    net = limen.build(Region.ball(centre, 2, tolerance))
    ways = np.random.default_rng(0).normal(size=(2000, dimension))
    ways /= np.linalg.norm(ways, axis=1)[:, None]
    assert net.verdict
    assert net(centre + (2 - tolerance) * ways).all()
    assert not net(centre + (2 + tolerance) * ways).any()


def test_a_hand_written_polygon_against_a_circle():
    hexagon, circle = limen.gallery.get("hexagon").network, Region("x^2 + y^2 <= 1")
    assert limen.check(hexagon, circle, tolerance=0.14)  # its sides are 0.134 inside
    assert limen.check(hexagon, circle, tolerance=0.13).status == "refuted"


@pytest.mark.parametrize(
    "text", ["x*y > 1", "sin(x) > 0", "x + y", "x & y > 0", "x**2 + 2*y**2 < 1"]
)
def test_what_is_no_region_is_an_error(text):
    with pytest.raises(limen.ReadError):
        Region(text)


def tables():
    from sklearn import datasets

    chance = np.random.default_rng(0)
    yield datasets.make_moons(300, noise=0.2, random_state=0), 40
    yield datasets.load_wine(return_X_y=True), 5
    yield datasets.load_breast_cancer(return_X_y=True), 1
    yield (chance.random((80, 2)), chance.choice(["a", "b", "c"], 80)), 80
    yield (1 + np.arange(6)[:, None] * 2.0**-52, [0, 1, 0, 1, 1, 0]), 8
    yield (np.eye(3), ["same"] * 3), 1


@pytest.mark.parametrize(("table", "most"), list(tables()))
def test_labelled_points(table, most):
    region = Region.from_points(*table)
    net = limen.build(region)
    assert np.array_equal(net.predict(table[0]), table[1])
    assert net.verdict
    assert net.n_units <= most


def test_labelled_points_refute_and_must_be_consistent():
    region = Region.from_points([[0, 0], [1, 1]], [0, 1])
    assert limen.check(Network.parse("real inputs: x0, x1; x0 >= 0"), region).status == "refuted"
    with pytest.raises(limen.InputError, match="rows 0 and 2"):
        Region.from_points([[0, 0], [1, 1], [0, 0]], ["a", "b", "c"])


@pytest.mark.parametrize("name", ["wine", "breast_cancer"])
def test_a_decision_tree_even_at_its_thresholds(name):
    from sklearn import datasets, tree

    X, y = getattr(datasets, f"load_{name}")(return_X_y=True)
    model = tree.DecisionTreeClassifier(random_state=0).fit(X, y)
    net, rows = limen.build(Region(model)), [X]
    for feature, threshold in zip(model.tree_.feature, model.tree_.threshold):
        for nudge in np.linspace(-2e-7, 2e-7, 17) if feature >= 0 else ():
            rows.append(X.copy())
            rows[-1][:, feature] = threshold * (1 + nudge)
    assert net.verdict
    assert np.array_equal(net.predict(np.vstack(rows)), model.predict(np.vstack(rows)))


def test_the_gallery():
    sizes = {"pentagon": 6, "hexagon": 7, "two-pentagons": 13, "half-plane": 1}
    assert {name: limen.gallery.get(name).network.n_units for name in sizes} == sizes
    assert len(limen.gallery.get("figure").spec.geometry.interiors) == 1


@pytest.mark.parametrize("kind", [np.float64, np.float32, np.int32])
def test_the_kernel_for_points_agrees_with_the_reference(kind):
    net = limen.build(Region("x/3 + y <= 1 & x > 0 | z > 2 | 0.1*x - 0.7*y + 0.3*z < -0.8"))
    X = (np.random.default_rng(0).integers(-9, 10, (70_001, 3)) / [1, 3, 1]).astype(kind)
    assert np.array_equal(net(X)[-3000:], reference.outputs(net, X[-3000:, None]))
    with pytest.raises(limen.InputError, match="row 70001"):
        net(np.vstack([X, [[np.nan] * 3]]))


def test_a_depth_that_cannot_be_met_is_said_in_the_users_numbers(cli):
    text = "(x>=1)^(x>=2)^(x>=3)^(y>=1)^(y>=2)^(y>=3)"
    assert (
        "--max-depth 2 cannot be met: the best network found needs 3"
        in (cli("build", "--region", text, "--max-depth", "2")[2])
    )


def test_one_hidden_layer_approximates_with_its_measured_wrong_area(tmp_path):
    shape, shares = star(14, 2), []
    for width in (4, 24):
        with pytest.warns(limen.UnprovedWarning, match="wrong on an area"):
            net = limen.build(Region(shape), hidden=(width,))
        assert (net.n_hidden, net.depth, net.layered) == (width, 2, True)
        point = net.verdict.counterexample.inputs
        assert net(point)[0] != shapely.intersects_xy(shape, point["x"], point["y"])
        low, high = np.reshape(shape.bounds, (2, 2))
        X = np.random.default_rng(0).uniform(1.5 * low - high / 2, 1.5 * high - low / 2, (10**5, 2))
        wrong = (net(X)[:, 0] != shapely.contains_xy(shape, *X.T)).mean() * 4 * (high - low).prod()
        assert net.verdict.wrong_area == pytest.approx(wrong / shape.area, rel=0.1)
        shares.append(net.verdict.wrong_area)
    assert shares[1] < min(0.15, shares[0] / 2)


def test_one_hidden_layer_is_exact_where_it_can_be():
    net = limen.build(Region(SQUARE), hidden=(6,))
    assert (net.n_hidden, net.verdict.status) == (6, "proved")
    assert limen.check(net, SQUARE)
    net = limen.build(Region("x > 0"), hidden=(3,))
    assert (net.n_hidden, net.depth, limen.check(net, Region("x > 0")).band) == (3, 2, 0)


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"weight_error": 0.01}, "only to logic"),
        ({"hidden": (3, 3)}, "one layer"),
        ({"hidden": (3,), "max_fan_in": 2}, "max_fan_in does not apply"),
    ],
)
def test_options_that_do_not_apply(options, complaint):
    with pytest.raises(limen.OptionError, match=complaint):
        limen.build(Region(SQUARE), **options)


def test_overlap_is_the_intersection_over_the_union():
    assert Region(SQUARE).overlap(square("x >= 1")) == 0.75
    assert Region(SQUARE).overlap(square("x >= -1")) == 0.8
    text = "0 <= x <= 4 & 0 <= y <= 4"
    assert Region(text).overlap(square("x >= 1")) == pytest.approx(0.75, abs=0.005)
    points = Region.from_points([[0], [1], [2], [9]], [0, 0, 0, 1])
    assert points.overlap(Network.parse("real inputs: x0; x0 >= 99")) == 0.5


def test_points_come_as_latitude_and_longitude(cli, tmp_path):
    cases, path = ROOT / "tests" / "cases" / "shapes", tmp_path / "a.limen"
    assert cli("build", cases / "latlon_shape.csv", "--kind", "vertices", "-o", path)[0] == 0
    lines = cli("run", path, cases / "latlon_points.csv")[1].split()
    assert [line[-1] for line in lines[1:]] == ["1", "0"]
