"""Regions as people save them."""

import io
import json
import math
import warnings

import numpy as np
import pytest
import shapely
from PIL import Image
from test_regions import assert_is

import limen
from conftest import CORPUS, ROOT

FILES = [p for p in sorted(CORPUS.glob("shapes/*/*.*")) if "LICENSE" not in p.name]
CASES = ROOT / "tests" / "cases" / "shapes"
NO_AREA = {"louisiana.wkt": "outline", "poly_in_ring.wkt": "outline", "arcs.svg": "filled"}
KITE = shapely.Polygon([(0, 0), (2.5, 1), (0, 4), (-1, 1)])


@pytest.mark.parametrize("path", FILES or [None], ids=lambda path: path and path.name)
def test_the_corpus(path, corpus):
    if path.name in NO_AREA:
        with pytest.raises(limen.ReadError, match=f"no area.*{NO_AREA[path.name]}"):
            limen.read(path)
        return
    with warnings.catch_warnings(action="ignore", category=limen.NoteWarning):
        region = limen.read(path)
    assert_is(limen.build(region), region.geometry)


def test_the_horse_is_right_at_every_pixel(corpus):
    path = corpus.parent / "shapes/horse.png"
    with Image.open(path) as picture:
        dark = np.asarray(picture.convert("L"))[::-1] < 128
    X = np.mgrid[: dark.shape[0], : dark.shape[1]].reshape(2, -1).T[:, ::-1] + 0.5
    exact, rough = limen.read(path), limen.read(path, tolerance=2)
    net, small = limen.build(exact), limen.build(rough)
    assert np.array_equal(net(X)[:, 0], dark.ravel())
    assert small.n_units < net.n_units / 4
    assert limen.check(small, exact, tolerance=2.01)
    assert not limen.check(small, exact, tolerance=0.5)


@pytest.mark.parametrize("mode", ["1", "L", "RGB", "P", "I;16", "ink", "pale"])
def test_pictures_of_any_mode(mode, write):
    figure = np.array([[1, 0, 0], [1, 1, 0]], bool)
    if mode in ("ink", "pale"):  # on a transparent ground
        shade = np.full(figure.shape, 255 * (mode == "pale"))
        picture = Image.fromarray(np.dstack([shade, 255 * figure]).astype(np.uint8))
    elif mode == "I;16":
        picture = Image.fromarray(np.where(figure, 900, 65535).astype(np.uint16))
    else:
        picture = Image.fromarray(~figure).convert(mode)
    picture.save(data := io.BytesIO(), "png")
    wanted = shapely.box(0, 0, 2, 1) | shapely.box(0, 1, 1, 2)
    assert limen.read(write("a.PNG", data.getvalue())).geometry.equals(wanted)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.wkt", "\ufeffSRID=4326;polygon z ((0 0 1, 2.5 1 1,\r\n 0 4 1, -1 1 1, 0 0 1))\r\n"),
        ("a.wkt", "POLYGON ((0 0, 0 4, -1 1))\nPOLYGON ((0 0, 2.5 1, 0 4, 0 0))"),
        ("a.json", "[[0, 0], [-1, 1], [-1, 1], [0, 4], [1.25, 2.5], [2.5, 1]]"),
        ("a.csv", "x,y\n0,0\n2.5,1\n0,4\n-1,1\n"),
        ("a.csv", "0,0\n2.5,1\n\n0,4\n-1,1\n0,0\n"),
        ("a.csv", "A kite\n\nLat;Lon;name\n0;0;a\n1;2,5;b\n4;0;c\n1;-1;d\n"),
        ("a.csv", "id,x,y\n1,0,0\n2,2.5,1\n3,0,4\n4,-1,1\n"),
        ("a.csv", ",x,y\n0,0,0\n1,2.5,1\n2,0,4\n3,-1,1\n"),
        ("a.txt", "0 0\n2.5  1\n0 4\n-1 1\n"),
    ],
)
def test_one_shape_in_many_spellings(name, text, write):
    kind = "vertices" if name[-3:] in ("csv", "txt") else None
    assert limen.read(write(name, text), kind=kind).geometry.equals(KITE)


def test_rings_in_a_table(write):
    rows = [
        f"{ring},{x * size},{y * size}"
        for ring, size in ((1, 2), (2, 1))
        for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))
    ]
    assert (
        limen.read(write("a.csv", "\n".join(["ring,x,y", *rows])), kind="vertices").geometry.area
        == 12
    )


def square_rows(mark, low, high):
    return "".join(f"{mark}{x},{y}\n" for x, y in shapely.box(low, low, high, high).exterior.coords)


@pytest.mark.parametrize(
    ("column", "second", "area"),
    [
        ("polygon", (2, 6), 28),
        ("Shape_ID", (1, 2), 16),
        ("ring", (2, 6), 28),
        ("ring", (1, 2), 15),
        ("id", (5, 7), 20),
        ("id", (1, 2), 15),
    ],
)
def test_a_column_parts_polygons_or_rings(column, second, area, write):
    text = f"{column},x,y\n" + square_rows("a,", 0, 4) + square_rows("b,", *second)
    assert limen.read(write("a.csv", text), kind="vertices").geometry.area == area


def test_an_empty_line_parts_rings(write):
    path = write("a.csv", "x,y\n" + square_rows("", 0, 4) + "\n" + square_rows("", 5, 7))
    with pytest.warns(limen.NoteWarning, match="2 rings"):
        assert shapely.area(limen.read(path, kind="vertices").geometry.geoms).sum() == 20


def test_wkt_in_a_column_and_after_an_srid(write):
    assert limen.read(CASES / "wkt_column.csv", kind="vertices").geometry.area == 6
    circle = shapely.Point(0, 0).buffer(1)
    path = write("a.csv", f'use,geom\nlake,"SRID=4326;{circle}"\nwood,"{KITE}"\nwood,\n')
    region = limen.read(path, kind="vertices", label="use")
    assert (region.outputs, region.geometry.geoms[1]) == (("lake", "wood"), KITE)
    assert limen.Region(f"SRID=4326; {KITE}").geometry == KITE
    assert limen.Region("point >= 1").inputs == ("point",)


@pytest.mark.parametrize("name", ["p16grey.png", "p16trns.png"])
def test_sixteen_bits_are_read_as_eight(name):
    with warnings.catch_warnings(action="ignore", category=limen.NoteWarning):
        assert limen.read(CASES / name).geometry.area == 18


def test_a_pale_shape_is_said_to_be_left_out(write):
    levels = np.full((40, 40), 255, np.uint8)
    levels[5:15, 5:15], levels[20:30, 20:30] = 0, 215
    Image.fromarray(levels).save(data := io.BytesIO(), "png")
    with pytest.warns(limen.NoteWarning, match="pale"):
        assert limen.read(write("a.png", data.getvalue())).geometry.area == 100


def test_labels_and_notes_through_the_command(cli, write, tmp_path):
    bow = shapely.Polygon([(5, 0), (7, 2), (7, 0), (5, 2)])
    shapes = [("=lake", KITE), ("wood", bow), ("=lake", shapely.box(10, 0, 11, 1))]
    features = [
        {"type": "Feature", "properties": {"Use": use}, "geometry": shape.__geo_interface__}
        for use, shape in shapes
    ]
    path = write("map.geojson", json.dumps({"type": "FeatureCollection", "features": features}))
    status, out, err = cli("build", path, "--label", "use", "-o", tmp_path / "map.limen")
    assert (status, "proved" in out, err.startswith("note: an invalid polygon")) == (0, True, True)
    net = limen.load(tmp_path / "map.limen")
    labels = net.predict([[0, 1], [5.2, 1], [10.5, 0.5], [6, 0.2]]).tolist()
    assert labels == ["=lake", "wood", "=lake", "none"]
    assert cli("check", tmp_path / "map.limen", "--spec", path, "--label", "use")[0] == 0
    assert "it has Use" in cli("build", path, "--label", "name")[2]


def test_labelled_points_in_a_table(cli, write):
    path = write("a.csv", "kind;w;h\ncat;1,5;2\ndog;3;2\nbird;0,5;0,1\n")
    net = limen.build(limen.read(path, kind="points", label="kind"))
    assert net.predict([[1.5, 2], [3, 2], [0.5, 0.1]]).tolist() == ["cat", "dog", "bird"]
    assert "--kind" in cli("build", path)[2]
    clash = write("b.csv", "x,y,c\n1,2,a\n0,0,a\n1,2,b\n")
    assert "line 4: this point is also on line 2" in cli("build", clash, "--kind", "points")[2]


def svg(body):
    return f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 100 100">{body}</svg>'


RINGS = 'd="M0 0H40V40H0Z M10 10H30V30H10Z"'


@pytest.mark.parametrize(
    ("body", "area"),
    [
        (f"<path {RINGS}/>", 1600),
        (f'<g fill-rule="evenodd"><path {RINGS}/></g>', 1200),
        (f'<style>.a, .b {{fill-rule: evenodd}}</style><path class="b" {RINGS}/>', 1200),
        (f'<style>.a{{fill:none}}</style><path class="a" {RINGS}/><rect width="2" height="3"/>', 6),
        ('<circle r="10" transform="translate(50 50) skewX(40) scale(2 1)"/>', 200 * math.pi),
        ('<path d="M0 0Q10 30 20 0"/>', 200),
        (
            '<defs><rect id="r" width="2" height="2"/></defs>'
            '<use href="#r"/><use href="#r" x="5"/>',
            8,
        ),
        ('<symbol id="s"><rect width="2" height="2"/></symbol><use href="#s" y="5"/>', 4),
        (
            f'<clipPath id="c"><rect width="5" height="5"/></clipPath>'
            f'<path clip-path="url(#c)" {RINGS}/>',
            25,
        ),
        (
            f'<g style="display:none"><path {RINGS}/></g><rect width="2" height="3"/>',
            6,
        ),
    ],
)
def test_svg(body, area, write):
    shape = limen.read(write("a.svg", svg(body)), tolerance=0.001).geometry
    assert shape.area == pytest.approx(area, abs=0.001 * shape.length)


def test_svg_stands_upright_and_white_is_paper(write):
    body = '<rect width="100" height="100" fill="white"/><rect width="10" height="20"/>'
    with pytest.warns(limen.NoteWarning, match="paper"):
        assert limen.read(write("a.svg", svg(body))).geometry.bounds == (0, 80, 10, 100)


@pytest.mark.parametrize(
    ("name", "text", "complaint"),
    [
        ("a.wkt", "POLYGON ((0 0, 1 NaN, 1 1, 0 0))", "finite"),
        ("a.wkt", "POLYGON ((0 0, 1 1, 2 2, 0 0))", "no area"),
        ("a.wkt", "POLYGON ((0 0, 1", "not WKT"),
        ("a.wkt", "", "no area"),
        ("a.geojson", '{"type": "Polygon", "coordinates": [[[0, 0], [1, NaN], [1, 1]]]}', "finite"),
        ("a.geojson", '{"type": "Point", "coordinates": [0, 0]}', "no area"),
        ("a.geojson", '{"type":\n', "line 2"),
        ("a.json", '{"name": "limen"}', "not GeoJSON"),
        pytest.param("a.json", "[" * 100_000, "nested", id="deep"),
        ("a.png", "text", "not a picture"),
        ("a.svg", "<svg>", "not SVG"),
        ("a.svg", svg('<g id="a"><use href="#a"/></g>'), "cycle"),
    ],
)
def test_bad_files(name, text, complaint, write):
    with pytest.raises(limen.LimenError, match=complaint):
        limen.read(write(name, text))


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("x,y\n,0\n1,0\n1,1\n0,1\n", "line 2.*empty"),
        ("x,y,n\n1,m,\n0,0,a\n1,0,a\n1,1,a\n", "line 2"),
    ],
)
def test_no_row_is_skipped_as_a_title(text, complaint, write):
    with pytest.raises(limen.ReadError, match=complaint):
        limen.read(write("a.csv", text), kind="vertices")


def test_a_label_in_another_case_is_the_same_label(write):
    path = write("a.csv", "x,kind\n1,dog\n2,DOG\n3,dog\n4,a\n5,A\n")
    with pytest.warns(limen.NoteWarning, match="'DOG' is read as 'dog'"):
        assert limen.read(path, kind="points").outputs == ("A", "a", "dog")
