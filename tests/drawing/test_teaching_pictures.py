"""Loops, updates, steps, Karnaugh groups, slices and weights: each says what is true."""

import csv
import re
import runpy
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import shapely
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from PIL import Image
from test_drawing import SQUARE, faults, groups, machine, texts

import limen
from limen.drawing import plots
from limen.drawing.descent import step_scene
from limen.drawing.karnaugh import karnaugh_map
from limen.drawing.loops import loop_levels
from limen.drawing.scene import Box, Curve
from limen.drawing.slices import Slice
from limen.drawing.truth import CELL
from limen.drawing.window import showing
from limen.learn import MLPClassifier, Perceptron, step
from networks import mixed_network

ROOT = Path(__file__).parents[2]
FRUIT = ROOT / "examples" / "files" / "fruit.csv"


@pytest.fixture
def ax():
    return Figure(layout="constrained").add_subplot()


def relu_network(seed, sizes, last="softmax"):
    random = np.random.default_rng(seed)
    kinds = [*["relu"] * (len(sizes) - 2), last]
    layers = [
        (random.normal(size=(units, sources)), random.normal(size=units), kind)
        for sources, units, kind in zip(sizes, sizes[1:], kinds)
    ]
    return limen.Network.from_layers(layers)


def painted(ax):
    """The shapes on a plot, as paths."""
    return [each.get_path() for each in ax.get_children() if isinstance(each, PathPatch)]


# Loops


def test_hopfield_is_a_ring_or_one_layer():
    net = machine("hopfield")
    ring = limen.draw(net).svg
    assert (len(groups(ring, "unit")), len(groups(ring, "pair"))) == (25, 300)
    words = texts(limen.draw(net, view="summary").svg)
    assert "600 in loops" in words
    assert [word for word in words if word.startswith("layer")] == ["layer 1"]


def test_a_loop_lies_in_one_layer_and_what_reads_it_in_the_next():
    net = limen.Network.parse("p = x + q[t-1] >= 1; q = p >= 1; y = q >= 1")
    assert dict(zip(net.signals, loop_levels(net)[0].tolist())) == {"x": 0, "p": 1, "q": 1, "y": 2}


# Learning


def test_each_update_has_its_number_row_and_weights(ax):
    labels, weights, expected = [1, 1, 1, 0], np.zeros(3, int), []
    for row in list(range(4)) * 10:  # the rule, as books give it
        x = np.array([*SQUARE[row], 1])
        if error := labels[row] - int(weights @ x >= 0):
            weights = weights + error * x
            expected.append((row, weights))
    plots.updates(Perceptron(textbook=True).fit(SQUARE, labels), (SQUARE, labels), ax=ax)
    assert len(ax.figure.axes) == len(expected) + 1
    for number, (panel, (row, (a, b, bias))) in enumerate(zip(ax.figure.axes[1:], expected), 1):
        title = f"update {number}: row {row}\nw = ({a}, {b}), b = {bias}"
        assert panel.get_title() == title.replace("-", "−")
        assert panel.collections[-1].get_offsets().tolist() == [SQUARE[row]]
        (arrow,) = panel.texts
        heading = np.subtract(arrow.xy, arrow.xyann)
        assert heading / np.hypot(*heading) == pytest.approx(np.array([a, b]) / np.hypot(a, b))
        assert panel.get_xlim()[0] - 1e-9 <= min(*arrow.xy, *arrow.xyann)


def test_an_mlps_run_is_a_panel_an_epoch(ax):
    X = np.random.default_rng(0).normal(size=(40, 2))
    model = MLPClassifier(4, max_iter=30, random_state=0).fit(X, y := X[:, 0] > X[:, 1])
    plots.updates(model, (X, y), ax=ax)
    epochs = [int(panel.get_title().removeprefix("epoch ")) for panel in ax.figure.axes]
    assert (len(epochs), epochs[0], epochs[-1]) == (8, 0, model.n_iter_)
    for epoch, panel in zip(epochs, ax.figure.axes):
        assert not panel.lines
        assert (painted(panel)[1].contains_points(X) == model.networks_[epoch].predict(X)).all()


def test_the_ring_is_on_the_right_row_when_some_are_held_out(cli, write, tmp_path, monkeypatch):
    X = np.random.default_rng(1).integers(-9, 10, (30, 2))
    table = write("t.csv", "a,b,y\n" + "".join(f"{a},{b},{int(a > b)}\n" for a, b in X))
    seen = []
    monkeypatch.setattr(plots, "updates", lambda run, points, ax: seen.append((run, points[0])))
    options = "--textbook", "--hold-out", 0.3, "--history", tmp_path / "h.svg"
    assert cli("learn", table, *options)[0] == 0
    ((model, rows),) = seen
    before = model.start_[:2]
    for update in model.history_:
        assert abs(np.subtract(update.weights, before)).tolist() == abs(rows[update.row]).tolist()
        before = update.weights


def test_the_curve_and_the_history_from_the_command(cli, tmp_path):
    curve, history = tmp_path / "curve.svg", tmp_path / "history.svg"
    options = "--hidden", 4, "--epochs", 3, "--hold-out", 0, "--curve", curve, "--history", history
    assert cli("learn", FRUIT, *options)[0] == 0
    assert {"epoch", "loss"} <= set(texts(curve.read_text("utf-8")))
    assert {"epoch 0", "epoch 3", "width", "pear"} <= set(texts(history.read_text("utf-8")))


def test_a_step_on_the_diagram(cli, tmp_path):
    arguments = "step", "backpropagation", 0.05, 0.10, "--target", "0.01,0.99", "--diagram"
    assert cli(*arguments, tmp_path / "step.svg")[0] == 0
    svg = (tmp_path / "step.svg").read_text("utf-8")
    labels = ["|".join(each.itertext()) for each in groups(svg, "label")]
    assert {"0.4 → 0.3589|gradient 0.08217", "0.15 → 0.1498|gradient 0.0004386"} <= set(labels)
    assert {"o1 = 0.7514", "target 0.01", "δ 0.1385", "h1 = 0.5933"} <= set(texts(svg))
    assert cli(*arguments, tmp_path / "step.html")[0] == 2


@pytest.mark.parametrize("sizes", [(2, 2, 2), (3, 3, 1), (2, 2, 2, 1)])
def test_nothing_overlaps_in_a_step(sizes):
    net = relu_network(0, sizes, "sigmoid")
    assert not list(faults(step_scene(step(net, np.ones(sizes[0]), np.ones(sizes[-1])))))


def test_a_weight_that_starts_at_zero_is_drawn_as_it_moves():
    done = step(limen.Network.parse("real inputs: a, b; y = 0.5*a"), [2, 1], 3, rate=0.1)
    assert {"0.5 → 0.9", "0 → 0.2"} <= set(texts(limen.draw(done).svg))


# Karnaugh maps


@pytest.mark.parametrize("seed", range(6))
def test_each_group_lies_on_the_cells_where_its_unit_fires(seed):
    true = ",".join(map(str, sorted(np.random.default_rng(seed).choice(16, 7, replace=False))))
    net = limen.build(limen.Logic(f"F(A,B,C,D) = Σm({true})"), method="two-level")
    scene, gray = karnaugh_map(net), [0, 1, 3, 2]
    corner = next(s for s in scene.groups[0].shapes if isinstance(s, Box)).centre
    terms = [group.shapes for group in scene.groups if group.role == "term"]
    fires = net.trace(net.truth_table().X)
    assert len(terms) == net.n_units - 1
    for *outline, _, words in terms:
        assert all(isinstance(piece, Curve) for piece in outline)
        places = [(sum(piece.points) / 4 - corner) / CELL for piece in outline]
        rows = {4 * gray[round(place.imag)] + gray[round(place.real)] for place in places}
        unit, formula = words.text.split(" = ")
        assert rows == set(np.flatnonzero(fires[unit][1]).tolist())
        said = limen.Logic(f"inputs: A, B, C, D; y = {formula}")
        assert (said(net.truth_table().X)[:, 0] == fires[unit][1]).all()


def test_a_group_that_counts_against_the_output_is_dashed():
    net = limen.Network.parse("p = a + b >= 1; q = a + b >= 2; y = p - q >= 1")
    svg = limen.draw(net, view="karnaugh").svg
    assert ["stroke-dasharray" in each[0].attrib for each in groups(svg, "term")] == [False, True]
    assert {"p = a + b ≥ 1", "q = a & b", "y = p − q ≥ 1"} <= set(texts(svg))


def test_a_network_learned_from_a_truth_table_has_its_square(cli, write, tmp_path):
    table = write("xor.csv", "a,b,y\n0,0,0\n0,1,1\n1,0,1\n1,1,0\n")
    assert cli("learn", table, "--hidden", 16, "-o", net := tmp_path / "xor.limen")[0] == 0
    assert "class 1: no one line will do" in cli("draw", net, "--view", "square")[1]


# Regions and slices


@pytest.mark.parametrize("seed", range(3))
def test_a_relu_slice_is_exact_and_its_pieces_tile_it(seed, ax):
    net = relu_network(seed, (4, 6, 5, 3))
    a, b, c, d = net.inputs
    plots.region(net, axes=[d, b], fixed={a: 0.5, c: -1}, domain={d: (-3, 3), b: (-2, 2)}, ax=ax)
    places = np.random.default_rng(seed).uniform((-3, -2), (3, 2), (2000, 2))
    X = np.column_stack([np.full(2000, 0.5), places[:, 1], np.full(2000, -1), places[:, 0]])
    inside = np.column_stack([path.contains_points(places) for path in painted(ax)])
    assert (inside == np.eye(3, dtype=bool)[net(X).argmax(axis=1)]).all()
    (pieces,) = (each for each in ax.collections if isinstance(each, PolyCollection))
    areas = [shapely.Polygon(path.vertices).area for path in pieces.get_paths()]
    assert sum(areas) == pytest.approx(24)
    assert len(areas) >= len(np.unique(net.trace(X).values[:, :11] > 0, axis=0))


@pytest.mark.parametrize("seed", range(20))
def test_a_slice_computes_what_its_network_does(seed):
    net = mixed_network(seed, clocked=False) if seed % 2 else relu_network(seed, (5, 4, 2))
    net = showing(net, net.units[-1])
    real = [name for name, is_real in zip(net.inputs, net.real_inputs) if is_real]
    fixed = dict.fromkeys(set(net.inputs) - {*real[-1:]}, 1)
    if not real:
        with pytest.raises(limen.NetworkError, match="real input"):
            Slice.of(net, 1, None, fixed, None)
        return
    cut, x = Slice.of(net, 1, None, fixed, None), np.random.default_rng(seed).normal(size=(50, 1))
    X = np.where(np.array(net.inputs) == real[-1], x, 1)
    assert np.allclose(cut.network(net)(x), net(X), atol=1e-5)  # some are float32


def test_inputs_that_have_a_domain_are_the_axes(ax):
    net = limen.Network.parse("real inputs: a, b, c; y = 9*a + b + 2*c >= 1")
    plots.region(net, domain={"b": (0, 1), "c": (0, 2)}, ax=ax)
    assert (ax.get_xlabel(), ax.get_ylabel(), ax.get_ylim()) == ("b", "c", (0, 2))
    plots.curve(net, domain={"b": (0, 1), "c": (0, 2)}, ax=(other := Figure().add_subplot()))
    assert other.texts[0].get_text() == "a slice at a=0, b=0.5"


def test_a_slice_with_raw_rows_through_the_command(cli, write, tmp_path):
    lines = [
        f'{k % 7 if k else "NA"},{k % 5},"{("<=a,b", "c")[k % 2]}",{("no", "maybe")[k % 7 > 3]}\n'
        for k in range(40)
    ]
    table, net = write("t.csv", "u,v,kind,y\n" + "".join(lines)), tmp_path / "t.limen"
    assert cli("learn", table, "--rule", "perceptron", "--hold-out", 0, "-o", net)[0] == 0
    options = "--view", "region", "--points", table, "--axes", "v,u", "--fixed", "kind=<=a,b"
    status, out, err = cli("draw", net, *options)
    assert (status, err) == (0, "")
    assert {"u", "v", "no", "maybe"} <= set(texts(out))
    assert "a slice at kind=<=a,b." in " ".join(texts(out))


@pytest.mark.parametrize("keeps_ranges", [True, False])
def test_three_classes_show_without_points(keeps_ranges, ax):
    *X, y = zip(*list(csv.reader(FRUIT.read_text().splitlines()))[1:])
    net = Perceptron().fit(np.array(X, float).T, y).network_
    if not keeps_ranges:  # as release 0.2.0 saved it
        net = limen.Network.from_layers([(net.weights.toarray()[:, :2], net.bias, "winner")])
    plots.region(net, ax=ax)
    areas = [shapely.Polygon(path.vertices).area for path in painted(ax)]
    assert len(areas) == 3
    assert min(areas) > 0.05 * sum(areas) > 0.05


def test_long_numbers_on_an_axis_are_whole_and_apart(ax):
    square = limen.Region(shapely.box(4_500_000, 5_200_000, 4_500_010, 5_200_010))
    plots.region(limen.build(square), ax=ax).figure.draw_without_rendering()
    labels = ax.get_xticklabels()
    assert "4500000" in [label.get_text() for label in labels]
    boxes = [label.get_window_extent() for label in labels]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))


def test_a_real_output_has_a_scale(ax):
    plots.region(net := machine("bump"), ax=ax)
    (_, bar) = ax.figure.axes
    assert bar.get_ylabel() == "z"
    assert bar.get_ylim()[0] <= net([2, 2]) < net([0, 0]) <= bar.get_ylim()[1]


# Weights


def test_a_weight_is_shown_times_its_columns_spread(ax):
    random = np.random.default_rng(0)
    table = {"area": random.normal(0, 1000, 200), "noise": random.normal(0, 0.001, 200)}
    net = Perceptron().fit(table, np.where(table["area"] > 0, "big", "small")).network_
    plots.weights(net, ax=ax)
    assert [label.get_text() for label in ax.get_yticklabels()] == ["area", "noise"]
    expected = net.weights.toarray()[0, :2] * [column.std() for column in table.values()]
    assert [bar.get_width() for bar in ax.patches] == pytest.approx(expected, rel=0.01)
    assert ax.get_title().endswith("small")


def test_weights_a_layer_at_a_time(ax):
    net = relu_network(0, (3, 4, 2))
    plots.weights(net, ax=ax)
    first, second = (panel.images[0].get_array() for panel in ax.figure.axes if panel.images)
    whole = net.weights.toarray()
    assert np.array_equal(first, whole[:4, :3].T) and np.array_equal(second, whole[4:, 3:7].T)
    alone = plots.weights(net, layer=2, ax=Figure().add_subplot())
    assert [label.get_text() for label in alone.get_xticklabels()] == list(net.outputs)
    with pytest.raises(limen.OptionError, match="from 1 to 2"):
        plots.weights(net, layer=3, ax=ax)


def test_class_templates_are_labelled(ax):
    model = Perceptron().fit(np.eye(16)[:3].repeat(2, axis=0), np.repeat(["cat", "dog", "hen"], 2))
    assert [text.get_text() for text in plots.weights(model, ax=ax).texts] == ["cat", "dog", "hen"]


# Specifications in the command


def test_a_pattern_lights_the_diagram(cli, tmp_path):
    limen.build(limen.Pattern("a(b|c)*")).save(net := tmp_path / "re.net")
    status, out, err = cli("draw", net, "--regex", "ab*")
    assert (status, "match = 1" in texts(out), "refuted at 'ac'" in err) == (0, True, True)
    assert cli("draw", net, "--regex", "ab*", "-o", page := tmp_path / "re.html")[0] == 0
    assert "refuted" in page.read_text("utf-8")


def test_a_property_and_a_near_network(cli, write):
    net, box = write("n.net", "real inputs: a, b; y = a + b"), ("--domain", "a,b=0:1")
    assert "y = 2" in texts(cli("draw", net, "--property", "y < 2", *box)[1])
    for condition, fails in (("y < 2", True), ("y <= 2", False)):
        out = cli("draw", net, "--property", condition, *box, "--view", "region")[1]
        assert ("the property fails" in texts(out)) == fails
    other = write("o.net", "real inputs: a, b; y = a + 1.25*b")
    for tolerance, verdict in ((0.3, "proved"), (0.2, "refuted")):
        assert verdict in cli("draw", net, "--spec", other, *box, "--tolerance", tolerance)[2]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("pentagon --view region --axes x,x", "the axes are 2 of"),
        ("pentagon --view curve --fixed z=1", "NAME=VALUE"),
        ("pentagon --view curve --fixed y=high", "held at a number"),
        ("pentagon --view curve --fixed y=nan", "'y'"),
        ("pentagon --view updates", "limen learn --history"),
        ("xor --layer 1", "does not apply"),
    ],
)
def test_a_bad_option_is_one_error(cli, arguments, words):
    status, _, err = cli("draw", *arguments.split())
    assert (status, words in err) == (2, True), err


def test_the_manuals_pictures_are_made_by_their_example(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["pictures.py", str(tmp_path)])
    runpy.run_path(str(ROOT / "examples" / "pictures.py"), run_name="__main__")
    pages = ((ROOT / "docs" / name).read_text("utf-8") for name in ("drawing.md", "classroom.md"))
    shown = re.findall(r"\(pictures/(.*?)\)", "".join(pages))
    assert sorted(shown) == sorted(path.name for path in tmp_path.iterdir())
    for name in shown:
        with Image.open(tmp_path / name) as picture:
            assert len(picture.getcolors()) > 10
