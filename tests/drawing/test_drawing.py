"""Diagrams and plots."""

import subprocess
import sys
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
import shapely
from matplotlib.figure import Figure
from matplotlib.patches import PathPatch
from PIL import Image

import limen
from limen import gallery
from limen.drawing import plots
from limen.drawing.diagram import Diagram
from limen.drawing.karnaugh import karnaugh_map
from limen.drawing.overview import is_readable
from limen.drawing.scene import Box, Curve, Text
from limen.drawing.wires import RADIUS, along
from limen.learn import RBM, Hebb, Hopfield, MLPClassifier, Perceptron, Sanger
from networks import boolean_network, mixed_network

ODD = '</script><b>&"$x_1$'
SQUARE = [[0, 0], [0, 1], [1, 0], [1, 1]]
SMALL = [name for name in gallery.names(learned=False) if name != "bump"]


def machine(name):
    return gallery.get(name).network


def texts(svg):
    return ["".join(each.itertext()) for each in ElementTree.fromstring(svg).findall(".//{*}text")]


def groups(svg, role):
    return ElementTree.fromstring(svg).findall(f".//{{*}}g[@class='{role}']")


@pytest.fixture
def ax():
    return Figure().add_subplot()


def faults(scene):
    """Labels that touch each other or a unit, wires through a unit, and what is off the page."""
    shapes = [(group, shape) for group in scene.groups for shape in group.shapes]
    boxes = [(g, s) for g, s in shapes if isinstance(s, Box) and s.role in ("plate", "body")]
    for (one, a), (other, b) in combinations(boxes, 2):
        apart = a.centre - b.centre
        gap = max(
            2 * abs(apart.real) - a.width - b.width, 2 * abs(apart.imag) - a.height - b.height
        )
        if one is not other and gap < 0:
            yield a, b
    centres = np.array([box.centre for group, box in boxes if group.role == "unit"])
    for group, shape in shapes:
        if isinstance(shape, Curve) and group.role != "legend":
            points = along([shape.points], np.linspace(0, 1, 60))[0]
            inside = (points.real > 0) & (points.imag > 0) & (points.imag < scene.height)
            if not inside.all() or (abs(points[:, None] - centres) < RADIUS - 1).any():
                yield shape


@pytest.mark.parametrize("name", SMALL)
def test_nothing_overlaps_in_the_gallery(name):
    assert is_readable(machine(name))
    assert not list(faults(Diagram(machine(name)).scene()))


@pytest.mark.parametrize("seed", range(12))
def test_nothing_overlaps_in_random_networks(seed):
    for net in (boolean_network(seed), mixed_network(seed, clocked=True)):
        if is_readable(net):
            assert not list(faults(Diagram(net).scene()))


def test_an_overlap_would_be_seen():
    scene = Diagram(machine("xor")).scene()
    twin = next(group for group in scene.groups if group.role == "label")._replace()
    assert list(faults(scene._replace(groups=[*scene.groups, twin])))


def test_labels_fit_their_plates_in_a_browser(browser):
    page = browser.new_page()
    page.set_content(limen.draw(machine("two-pentagons")).svg)
    spare = page.evaluate(
        """[...document.querySelectorAll(".label, .unit")].map((g) =>
        g.querySelector("rect").getBBox().width - g.querySelector("text").getBBox().width)"""
    )
    assert len(spare) == 43
    assert min(spare) > 0


def test_a_diagram_has_every_number_and_mark():
    svg = limen.draw(machine("xor-2")).svg
    assert sorted("".join(each.itertext()) for each in groups(svg, "label")) == [*"1111", "−2"]
    assert ["".join(each.itertext()) for each in groups(svg, "unit")] == ["2h", "1"]
    assert ["stroke-dasharray" in each[0].attrib for each in groups(svg, "link")].count(True) == 1
    words = texts(limen.draw(machine("heat-cold")).svg)
    assert (words.count("veto"), words.count("t−1")) == (1, 7 + 1)


def test_huge_weights_show_their_scale():
    words = texts(limen.draw(limen.Network.parse("real inputs: x; y = 3e11*x >= 1.5e11")).svg)
    assert {"3", "1.5", "×10¹¹"} <= set(words)


@pytest.mark.parametrize(
    ("name", "inputs", "lit"),
    [("xor", {"x": 1, "y": 1}, [1, 0, 0]), ("heat-cold", [[0, 1], [0, 0], [0, 0]], [0, 1, 0, 0])],
)
def test_firing_units_light_up(name, inputs, lit):
    units = groups(limen.draw(machine(name), inputs=inputs).svg, "unit")
    assert [unit[0].get("fill") != "#ffffff" for unit in units] == lit


def test_a_wrong_network_lights_up_at_its_counterexample():
    svg = limen.draw(machine("or"), spec=limen.Logic("x ^ y")).svg
    assert {"x = 1", "y = 1", "out = 1"} <= set(texts(svg))


def test_a_relu_form_has_its_truth_table():
    table = limen.draw(machine("xor").to_relu(), view="karnaugh", spec=limen.Logic("x | y")).svg
    assert [text for text in texts(table) if "✗" in text] == ["0 ✗"]


def test_a_large_network_is_summarised():
    sizes = [(300, 784), (10, 300)]
    net = limen.Network.from_layers([(np.ones(size), np.zeros(size[0]), "relu") for size in sizes])
    assert {"784 inputs", "300 units", "235,200", "3,000"} <= set(texts(net._repr_svg_()))
    deep = limen.Network.parse("; ".join(f"h{k + 1} = h{k} + h0 >= 1" for k in range(1, 500)))
    assert len(limen.draw(deep).svg) < 10_000
    with pytest.raises(limen.LimitError):
        limen.draw(net, view="diagram")


def test_a_region_is_exact_and_has_each_cells_sum(ax):
    plots.region(machine("figure"), ax=ax)
    (patch,) = [each for each in ax.get_children() if isinstance(each, PathPatch)]
    outer, hole = patch.get_path().to_polygons()
    assert shapely.Polygon(outer, [hole]).equals(gallery.get("figure").spec.geometry)
    ax.clear()
    plots.region(net := machine("hexagon"), ax=ax)
    assert len(ax.lines) == 6
    assert sorted(text.get_text() for text in ax.texts) == [*"4444445555556"]
    for text in ax.texts:
        assert net.trace(text.get_position()).values[:6].sum() == int(text.get_text())


def test_a_curve_has_its_pulses_and_stays_in_its_band(ax):
    plots.curve(machine("curve"), spec=gallery.get("curve").spec, ax=ax)
    (x, target), (_, steps) = (line.get_data() for line in ax.lines[:2])
    assert np.allclose(target, np.sin(x))
    assert abs(steps - target).max() <= 0.2
    assert [bar.get_width() for bar in ax.patches] == pytest.approx([np.pi / 8] * 16)


def test_the_square_says_whether_one_line_will_do(ax):
    for subject, title, lines in (
        (limen.Logic("a & ~b"), "one line is enough", 1),
        (limen.Logic("a ^ b"), "no one line", 2),
        (machine("xor"), "no one line", 4),
        (limen.Network.parse("y = a >= 1 unless b"), "one line is enough", 1),
    ):
        ax.clear()
        assert title in plots.square(subject, ax=ax).get_title()
        assert len(ax.lines) == lines


def test_a_karnaugh_map_is_in_gray_order():
    (group,) = karnaugh_map(limen.Logic("a & b | c & ~d")).groups
    cells = [s.text for s in group.shapes if isinstance(s, Text) and s.text in ("0", "1")]
    assert "".join(cells) == "0001" + "0001" + "1111" + "0001"
    table = limen.draw(machine("xor"), view="table", spec=limen.Logic("x | y")).svg
    assert [text for text in texts(table) if "✗" in text] == ["0 ✗"]


def test_the_raster_of_a_touch_of_cold(ax):
    plots.raster(machine("heat-cold"), [[0, 1], [0, 0], [0, 0], [0, 0]], ax=ax)
    marks = [each.mean(axis=0).round().tolist() for each in ax.collections[0].get_segments()]
    assert marks == [[0, 1], [1, 2], [2, 3], [3, 4]]


def test_learning_is_drawn(ax, tmp_path):
    model, points = Perceptron(textbook=True).fit(SQUARE, [0, 0, 0, 1]), (SQUARE, [0, 0, 0, 1])
    assert plots.learning(model, ax=ax).lines[0].get_ydata().tolist() == model.mistakes_
    limen.draw(model, tmp_path / "run.gif", points=points)
    with Image.open(tmp_path / "run.gif") as film:
        assert film.n_frames == len(model.history_) + 1
    others = [MLPClassifier(4, max_iter=3).fit(*points), Hebb(), Sanger(1), Hopfield(), RBM(2)]
    for other in others:
        ax.clear()
        plots.learning(other if other is others[0] else other.fit(SQUARE[1:3]), ax=ax)
        assert len(ax.lines[0].get_ydata())


def test_rows_become_a_sheet_of_pictures(ax):
    sheet = plots.images(np.arange(12).reshape(2, 6), (2, 3), ax=ax).images[0].get_array()
    assert sheet.filled(-1).tolist() == [[0, 1, 2, -1, 6, 7, 8], [3, 4, 5, -1, 9, 10, 11]]
    with pytest.raises(limen.InputError, match="shape="):
        plots.images(np.ones((2, 6)), ax=ax)


@pytest.mark.parametrize(
    ("view", "width", "real"),
    [
        *((view, 2, False) for view in ("diagram", "summary", "square", "table", "karnaugh")),
        *((view, 2, True) for view in ("region", "surface", "weights", "raster")),
        ("curve", 1, True),
    ],
)
def test_names_stay_text(view, width, real, tmp_path):
    builder = limen.Builder()
    inputs = [builder.input(name, real=real) for name in (f"_{ODD}", "bell\a\n")[:width]]
    builder.output(builder.threshold(dict.fromkeys(inputs, 1), 1, name=ODD))
    picture = limen.draw(builder.build(), view=view)
    assert any(ODD in text for text in texts(picture.svg))
    picture.save(tmp_path / "a.PDF")
    assert (tmp_path / "a.PDF").read_bytes().startswith(b"%PDF")


def test_a_verdict_is_a_table_in_jupyter():
    builder = limen.Builder()
    builder.output(builder.threshold({builder.input(ODD): 1}, 1, name="y"))
    net = builder.build()
    table = ElementTree.fromstring(limen.check(net.with_weight(0, 0, 0), net)._repr_html_())
    cells = {row[0].text: row[1].text for row in table}
    assert (cells["verdict"], cells["expected"], cells["got"]) == ("refuted", "y=1", "y=0")
    assert "</script><b>&" in cells["counterexample"]


def test_the_command(cli, write, tmp_path):
    status, out, _ = cli("draw", "xor", "x=1", "y=0")
    assert (status, "out = 1" in texts(out)) == (0, True)
    assert "hot = 1" in texts(cli("draw", "heat-cold", "cold=1000")[1])
    assert "hot = 1" in texts(cli("draw", "heat-cold", write("t.csv", "cold;heat\n0;1\n0;0\n"))[1])
    assert "target" in texts(cli("draw", "curve", "--view", "curve", "--domain", "x=0:pi")[1])
    gallery.get("curve").network.save(sine := tmp_path / "sine.net")
    assert "target" in texts(cli("draw", sine, "--view", "curve", "--function", "sin(x)")[1])
    dots = write("dots.csv", "kind,y,x\nin,0,0\nout,2,2\n")
    assert {"in", "out"} < set(texts(cli("draw", "pentagon", "--view=region", "--points", dots)[1]))
    assert cli("draw", "xor", "-o", tmp_path / "xor.png")[0] == 0
    with Image.open(tmp_path / "xor.png") as picture:
        assert picture.width > 1000
        assert len(picture.getcolors(1 << 16)) > 10


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("xor --view pie", "is not a view"),
        ("xor --view region", "2 real inputs"),
        ("pentagon --view table", "Boolean inputs"),
        ("pentagon --view region --domain z=0:1", "no input is named"),
        ("pentagon --view region --domain x=1:0", "a higher one"),
        ("bain-groupings --view karnaugh", "name one of the outputs"),
        ("xor --view learning", "limen learn --curve"),
        ("xor --show out", "does not apply"),
        ("xor x=2 y=0", "Boolean"),
        ("latch set=12", "a digit a tick"),
        ("xor --view table --logic a", "do not match"),
    ],
)
def test_a_mistake_is_one_error_and_leaves_the_file(cli, write, arguments, words):
    old = write("old.svg", "old")
    status, _, err = cli("draw", *arguments.split(), "-o", old)
    assert (status, old.read_text()) == (2, "old")
    assert words in err


def test_a_diagram_needs_no_matplotlib():
    code = (
        "import limen, sys; limen.draw(limen.gallery.get('xor').network).svg; print(*sys.modules)"
    )
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "limen.drawing" in loaded
    assert not {"matplotlib", "scipy", "shapely"} & set(loaded.split())
