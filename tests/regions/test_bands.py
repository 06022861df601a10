"""A band is what rounding needs: each proof is held against fractions just outside it."""

import math
from fractions import Fraction

import numpy as np
import pytest
import shapely

import limen
from limen import Network, Region
from limen.network import reference
from limen.regions.proving import subdivision
from limen.regions.proving.slabs import only_compares
from limen.verify.rounding import error_bounds

TRIANGLE = np.array([(0, 0), (1.1, 0.3), (0.2, 0.9)])
NEVER = "o = 0*x + 0*y >= 1"


def real(text, inputs="x, y"):
    return Network.parse(f"real inputs: {inputs}; {text}")


def in_triangle(corners, point):
    """In fractions, for corners that run counter-clockwise."""
    x, y = map(Fraction, point)
    ends = [[Fraction(repr(number)) for number in corner] for corner in corners.tolist()]
    sides = zip(ends, [*ends[1:], ends[0]])
    return all((c - a) * (y - b) >= (d - b) * (x - a) for (a, b), (c, d) in sides)


def just_outside(shape, band, chance, count=300):
    """Points a little more than the band from the boundary, at its corners too."""
    ring = shapely.get_coordinates(shape)
    edges = chance.integers(len(ring) - 1, size=count)
    ways = ring[edges + 1] - ring[edges]
    on = ring[edges] + chance.random((count, 1)).round(1) ** 1.1 * ways
    turns = np.arctan2(ways[:, 1], ways[:, 0]) + chance.choice([-1, 0, 1, 2], count) * math.pi / 2
    X = on + 1.1 * band * np.column_stack([np.cos(turns), np.sin(turns)])
    local = shapely.transform(shape, lambda xy: xy - ring[0])
    return X[shapely.distance(local.boundary, shapely.points(X - ring[0])) > band]


def triangle_network(corners, kind, through_linear):
    normals = (np.roll(corners, -1, axis=0) - corners) @ [[0, 1], [-1, 0]]
    layers = [
        (normals, -(normals * corners).sum(axis=1), "threshold"),
        ([[1] * 3], [-3], "threshold"),
    ]
    if through_linear:
        mix = np.array([[0.6, 0.7], [-0.9, 0.4]])
        layers[:1] = [(mix, [0, 0], "linear"), (normals @ np.linalg.inv(mix), *layers[0][1:])]
    typed = [(np.array(w, kind), np.array(b, kind), name) for w, b, name in layers]
    return Network.from_layers(typed, inputs=["x", "y"])


@pytest.mark.parametrize("through_linear", [False, True])
@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("seed", range(4))
def test_a_triangle_is_right_just_outside_its_band(seed, kind, through_linear, monkeypatch):
    if seed % 2:  # as for a shape with many edges
        monkeypatch.setattr(subdivision, "_FILTER_FROM", 0)
    chance = np.random.default_rng(seed)
    corners = (TRIANGLE + 0.1 * chance.random((3, 2)) + 10.0**seed * chance.normal(size=2)).round(3)
    shape, net = shapely.Polygon(corners), triangle_network(corners, kind, through_linear)
    verdict = limen.check(net, shape)
    assert verdict
    assert 0 < verdict.band < 100 * np.finfo(kind).eps * abs(corners).max()
    X = just_outside(shape, verdict.band, chance)
    assert len(X) > 50
    assert net(X)[:, 0].tolist() == [in_triangle(corners, point) for point in X]


@pytest.mark.parametrize("kind", [np.float64, np.float32])
@pytest.mark.parametrize("width", [2, 9])
def test_a_half_space_is_right_just_outside_its_band(width, kind):
    chance = np.random.default_rng(width)
    weights, names = chance.uniform(0.1, 1, width).round(2), [f"x{k}" for k in range(width)]
    if kind is np.float32 and width > 6:  # there, the planes must be the very same
        weights = (64 * weights).round() / 64
    region = Region(" + ".join(f"{w}*{name}" for w, name in zip(weights, names)) + " >= 700")
    net = Network.from_layers([([weights.astype(kind)], np.array([-700], kind), "threshold")])
    verdict = limen.check(net, region)
    assert 0 < verdict.band < 1e6 * np.finfo(kind).eps
    X = chance.uniform(-1000, 1000, (400, width))
    X -= np.outer(X @ weights - 700, weights / (weights @ weights))
    X += np.outer(chance.choice([-1.2, 1.2], len(X)), verdict.band * weights / math.hypot(*weights))
    exact = [Fraction(str(weight)) for weight in weights]
    wanted = [sum(w * Fraction(x) for w, x in zip(exact, row)) >= 700 for row in X]
    assert net(X)[:, 0].tolist() == wanted


@pytest.mark.parametrize(
    ("kind", "scale"), [(np.float64, 1), (np.float64, 1e-160), (np.float32, 1), (np.float32, 1e-22)]
)
def test_error_bounds_hold_and_are_close(kind, scale):
    chance = np.random.default_rng(0)
    layers = [
        (
            (scale * chance.random((b, a))).astype(kind),
            (scale**n * chance.random(b)).astype(kind),
            name,
        )
        for n, (a, b, name) in enumerate([(2, 1, "linear"), (1, 1, "relu"), (1, 2, "linear")], 1)
    ]
    net, X = Network.from_layers(layers), chance.normal(size=(300, 2)) * [[1, 100]]
    bounds, sums = error_bounds(net, range(net.n_units), [0, 1]), net.trace(X).sums
    worst = 0
    for row, found in zip(X, sums):
        values, exact = [*map(Fraction, row)], []
        for weights, bias, name in layers:
            own = [
                sum(Fraction(float(w)) * v for w, v in zip(each, values)) + Fraction(float(b))
                for each, b in zip(weights, bias)
            ]
            exact, values = exact + own, [max(s, 0) if name == "relu" else s for s in own]
        for signal, (wanted, actual) in enumerate(zip(exact, found), 2):
            allowed = bounds[signal] @ [*abs(row), 1]
            worst = max(worst, abs(Fraction(actual) - wanted) / Fraction(allowed))
    assert 0.02 < worst <= 1


@pytest.mark.parametrize(
    ("text", "compares"),
    [
        ("x >= 0.1", True),
        ("-4*x > 0.7", True),
        ("3*x >= 0", True),
        ("x >= y", True),
        ("3*x >= 1", False),
        ("0.5*x > 0", False),  # the smallest float underflows
        ("x + y >= 1", False),
        ("x >= 3*y", False),
    ],
)
def test_the_band_is_0_just_where_nothing_rounds(text, compares):
    net = real(f"o = {text}")
    assert only_compares(net, 0) == compares
    verdict = limen.check(net, Region(f"inputs: x, y; {text}"))
    assert verdict
    assert (verdict.band == 0) == compares
    assert verdict.band < 1e-12


@pytest.mark.parametrize(
    ("text", "region", "point"),
    [
        ("x > 3", "x >= 3", 3),
        ("x >= 3", "x > 3", 3),
        ("x >= 0.30000000000000004", "x >= 0.3", 0.3),
        ("3*x > 3", "x >= 1", 1),
        ("x > 9", "x == 2 | x > 9", 2),
    ],
)
def test_a_tie_is_refuted(text, region, point):
    assert limen.check(real(text, "x"), Region(region)).counterexample.inputs == {"x": point}


def test_one_missing_corner_is_refuted():
    net = real("a = x >= 0; b = y >= 0; c = x + y > 0; a + b + c >= 3")
    assert limen.check(net, Region("x >= 0 & y >= 0")).counterexample.inputs == {"x": 0, "y": 0}


@pytest.mark.parametrize("bound", ["1/3", "2/3", "-1/7", "10/9"])
@pytest.mark.parametrize("sign", [">=", ">", "<="])
def test_all_agree_at_the_float_of_a_fraction(bound, sign):
    number = Fraction(bound)
    region = Region(f"{number.denominator}*x {sign} {number.numerator}")
    X = np.array([[np.nextafter(float(number), way)] for way in (-9, float(number), 9)])
    for net in (real(f"x {sign} {bound}", "x"), limen.build(region)):
        verdict = limen.check(net, region)
        assert abs(Fraction(float(number)) - number) <= verdict.band < 1e-14
        assert np.array_equal(net(X), region(X))


SQUARE = shapely.box(1e10, 1e10, 1e10 + 1, 1e10 + 1)


@pytest.mark.parametrize(
    "region",
    [
        "x == y",
        "x + 3*y == 1",
        "0 <= x - 2*y <= 1e-20",
        SQUARE,
        shapely.affinity.rotate(SQUARE, 30),
    ],
    ids=range(5),
)
def test_a_network_that_never_fires_is_refuted(region):
    assert limen.check(real(NEVER), Region(region)).status == "refuted"


def test_a_missing_line_is_refuted():
    net = real("x + 2*y > 9")
    assert limen.check(net, Region("x + 3*y == 1 | x + 2*y > 9")).status == "refuted"
    assert limen.check(real("o = 0*x + 0*y >= 0"), Region("x != 3*y")).status == "refuted"


@pytest.mark.parametrize(
    ("region", "tolerance"),
    [
        (shapely.Polygon(TRIANGLE + 1e14), None),
        (shapely.box(0, 0, 1, 1), 0.6),
        ("x^2 + y^2 <= 1", 1.5),
        ("0 <= x + y <= 0.001", 0.01),
        ("x == y", 0.01),
    ],
    ids=range(5),
)
def test_a_band_never_swallows_the_region(region, tolerance):
    verdict = limen.check(real(NEVER), Region(region), tolerance=tolerance)
    assert (verdict.status, "swallows" in verdict.detail) == ("unknown", True)


def test_thin_regions_are_still_built():
    for text in ("x == y", "x + 3*y == 1", "0 <= x + y <= 1e-9", "x^2 + y^2 <= 1 & x > 0.9"):
        assert limen.build(Region(text)).verdict
    assert limen.build(Region(shapely.box(0, 0, 0.3, 1) | shapely.box(0, 1, 0.1 + 0.2, 2))).verdict


def test_a_small_shift_is_no_rounding():
    net = triangle_network(np.add(TRIANGLE, [1e-12, 0]), np.float64, False)
    assert limen.check(net, shapely.Polygon(TRIANGLE)).status == "refuted"
    assert (
        limen.check(real("x + 2*y >= 1.000000000001"), Region("x + 2*y >= 1")).status == "refuted"
    )


def test_rounding_that_decides_a_whole_area_is_seen():
    """In fractions 0.1 + 0.7 reaches 0.8, and in floats it does not."""
    start = "a = x >= 5; b = x <= 5.000001; s = {}*a + {}*b; o = s >= 0.8"
    region = Region("5 <= x <= 5.000001")
    assert limen.check(real(start.format(0.1, 0.7), "x"), region).status == "refuted"
    assert limen.check(real(start.format(0.2, 0.7), "x"), region)
    tied = real("a = relu(x - 0.1); b = relu(x - 0.3); a - b >= 0.2", "x")
    assert not limen.check(tied, Region("x >= 0.3"))


def test_cancellation_is_not_excused():
    net = real("h = x + 1e15; g = h - 1e15; a = g >= 0.51; b = x <= 900; a + b >= 2", "x")
    verdict = limen.check(net, Region("0.51 <= x <= 900"))
    assert reference.outputs(net, np.array([[[0.55]]])) == 0
    assert not verdict or verdict.band > 0.04


def test_unused_units_widen_no_band():
    unused = "u = relu(x - 1e7); v = relu(1 - u); "
    for gain in (1, 1000):
        net = real(f"{unused}g = relu(-x); y = relu(1 - {gain}*g); outputs: y", "x")
        assert -1 / gain < limen.check(net, Region("x >= 0")).counterexample.inputs["x"] < 0
    net = real("u = x + y >= 1e15; o = x >= 1; outputs: o")
    assert limen.check(net, Region("inputs: x, y; x >= 1")).band == 0


def test_a_relu_form_in_float32(tmp_path):
    corners = TRIANGLE + 1000
    shape = shapely.Polygon(corners)
    limen.export(limen.build(Region(shape)).to_relu(), tmp_path / "a.onnx", dtype="float32")
    net = limen.load(tmp_path / "a.onnx")
    verdict = limen.check(net, shape)
    assert 7.7e-5 < verdict.band < 0.01
    X = just_outside(shape, verdict.band, np.random.default_rng(0))
    assert net(X)[:, 0].tolist() == [in_triangle(corners, point) for point in X]


def test_class_labels_count():
    points = Region.from_points([[1], [2], [8], [9]], ["apple", "apple", "pear", "pear"])
    text = 'apple = x0 {} 5; classes: ["pear", "apple"]'
    assert limen.check(real(text.format(">="), "x0"), points).status == "refuted"
    assert limen.check(real(text.format("<="), "x0"), points)
    assert (
        limen.check(real("o = x >= 1; classes: [1, 0]", "x"), Region("x >= 1")).status == "refuted"
    )


def test_errors_add_up_along_a_chain():
    lines = [f"h{k + 1} = h{k} + 0.1" for k in range(400)]
    net = real("; ".join(lines), "h0")
    error = abs(Fraction(net([1000.0])[0]) - 1040)
    assert error <= error_bounds(net, range(400), [0])[400] @ [1000, 1]


def test_whole_numbers_too_can_round():
    text = f"a = x >= 5; b = x <= 5.000001; s = {2**60}*a + b; o = s - {2**60}*a + a >= 2"
    assert limen.check(real(text, "x"), Region("5 <= x <= 5.000001")).status == "refuted"


def test_in_float32_even_a_comparison_rounds():
    net = Network.from_layers([(np.float32([[1]]), np.float32([-0.5]), "threshold")])
    assert net([0.5 - 1e-9])[0]
    assert 1e-9 < limen.check(net, Region("x0 >= 0.5")).band < 1e-6


def test_a_band_holds_all_along_a_plane_through_the_origin():
    net = real("0.1*x >= 0.7*y")
    band, y = limen.check(net, Region("0.1*x >= 0.7*y")).band, np.linspace(-1, 1, 999).round(9)
    X = np.vstack([np.column_stack([7 * y, y + side * 1.1 * band]) for side in (-1, 1)])
    assert net(X)[:, 0].tolist() == [Fraction(x) >= 7 * Fraction(y) for x, y in X]


BOX = "a = x >= 0; b = x <= 4; c = y >= 0; d = y <= 4; "


def test_two_halves_meet_without_a_crack_only_if_one_has_the_line():
    halves = BOX + "e = x + 3*y {} 5; f = x + 3*y < 5; 2*a + 2*b + 2*c + 2*d + e + f >= 9"
    assert (
        "rounding included"
        in limen.check(real(halves.format(">=")), shapely.box(0, 0, 4, 4)).detail
    )
    assert limen.check(real(halves.format(">")), shapely.box(0, 0, 4, 4)).status == "refuted"


def test_a_hair_that_starts_in_the_band_is_refuted():
    hair = "e = y >= 1; f = y <= 1.000001; g = x > 4; h = e + f + g >= 3; 4*h + a + b + c + d >= 4"
    assert (
        limen.check(real(BOX + hair), shapely.box(0, 0, 4, 4), tolerance=1e-3).status == "refuted"
    )
    disc = Region("x^2 + y^2 <= 1", tolerance=0.05)
    *lines, last = str(limen.build(disc)).split("\noutputs")[0].split("\n")
    for where in ("x >= 0.8", "x >= -2"):
        slit = f"e = y >= 0.1; f = y <= 0.100001; g = {where}; slit = e + f + g >= 3"
        cut = Network.parse("\n".join([*lines, slit, last.replace(" >=", " - slit >=")]))
        assert limen.check(cut, disc).status == "refuted"


def random_logic(chance, tests):
    weights = chance.integers(-2, 3, len(tests))
    terms = " + ".join(f"{weight}*t{k}" for k, weight in enumerate(weights))
    return [f"t{k} = {test}" for k, test in enumerate(tests)] + [f"o = {terms} >= 1"]


@pytest.mark.parametrize("seed", range(40))
def test_random_ties_against_a_lattice(seed):
    """With such small numbers, every cell and corner holds a point of the lattice of twelfths."""
    chance = np.random.default_rng(seed)
    sums = chance.choice(["x", "y", "x + y", "x - y", "2*x + y"], 4)
    signs, bounds = chance.choice([">=", ">", "<=", "<"], 4), chance.integers(-1, 2, 4)
    tests = [f"{total} {sign} {bound}" for total, sign, bound in zip(sums, signs, bounds)]
    wanted = random_logic(chance, tests)
    actual, changed = list(wanted), chance.integers(4)
    actual[changed] = actual[changed].replace(signs[changed], signs[changed][0] + "=" * (seed % 2))
    if seed % 3 == 0:
        actual = ["p = relu(x)", "n = relu(-x)", *(line.replace("x", "(p - n)") for line in actual)]

    def on_lattice(lines):
        x, y = np.mgrid[-60:61, -60:61].reshape(2, -1)
        compare = {">=": np.greater_equal, ">": np.greater, "<=": np.less_equal, "<": np.less}
        forms = {"x": x, "y": y, "x + y": x + y, "x - y": x - y, "2*x + y": 2 * x + y}
        own = [line.split()[-2] for line in lines[-5:-1]]
        bits = [compare[s](forms[total], 12 * bound) for total, s, bound in zip(sums, own, bounds)]
        return np.array([int(term.split("*")[0]) for term in lines[-1].split()[2:-2:2]]) @ bits >= 1

    region = Region("; ".join(["inputs: x, y", *wanted, "outputs: o"]))
    verdict = limen.check(real("; ".join([*actual, "outputs: o"])), region)
    same = np.array_equal(on_lattice(wanted), on_lattice(actual))
    assert verdict.status == ("proved" if same else "refuted")


def test_a_crack_that_holds_no_float_is_not_proved_away():
    verdict = limen.check(real("x > 0.3", "x"), Region("x >= 0.30000000000000004"))
    assert (verdict.status, "crack" in verdict.detail) == ("unknown", True)


def test_a_relu_networks_rounding_of_a_level_sum_is_seen():
    text = "h = relu(x); a = h >= 5; b = h <= 5.000001; s = 0.1*a + 0.7*b; o = s >= 0.8"
    assert limen.check(real(text, "x"), Region("5 <= x <= 5.000001")).status == "refuted"


def test_a_balls_band_lies_around_its_own_centre():
    ball, mirrored = Region.ball([5, 5], 1, 0.1), Region.ball([-5, -5], 1, 0.1)
    net = limen.build(ball)
    assert net.verdict
    assert limen.check(net, mirrored).status == "refuted"
