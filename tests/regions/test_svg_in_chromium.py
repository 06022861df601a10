"""The region of an SVG file is what Chromium fills."""

import base64
import io
import warnings

import numpy as np
import pytest
import shapely
from PIL import Image

import limen
from conftest import ROOT

CASES = ROOT / "tests" / "cases" / "shapes"
SCALE = 4  # pixels to a unit
BOX = '<rect x="10" y="10" width="30" height="20" {}/>'
DOT = '<circle cx="80" cy="80" r="8" style="fill: black !important"/>'
BODIES = [
    "<style>:root{--ink:none}rect{fill:var(--ink,red)}</style>" + BOX.format(""),
    "<style>rect{fill:var(--absent,red)}</style><g fill='none'>" + BOX.format("") + "</g>",
    "<style>#a{fill:red}g .b{fill:none}</style><g>" + BOX.format('id="a" class="b"') + "</g>",
    "<style>[x='10']{fill:none!important}</style>" + BOX.format('style="fill:red"'),
    "<style>@media screen{rect{visibility:hidden}}</style>" + BOX.format(""),
    "<style>rect{width:60px;transform:translate(10%,5px) rotate(.05turn)}</style>" + BOX.format(""),
    '<g fill="none">' + BOX.format('fill="nonsense"') + "</g>",
    '<g visibility="hidden">' + BOX.format('visibility="visible"') + "</g>",
    '<g color="transparent">' + BOX.format('fill="currentColor"') + "</g>",
    BOX.format('fill="#0000"'),
    BOX.format('fill-opacity="0%"'),
    BOX.format('fill="url(#absent)"'),
    BOX.format('fill="url(#absent) blue"'),
    BOX.format("") + '<circle cx="20" cy="20" r="6" fill="hsl(0 0% 100%)"/>',
    BOX.format('style="transform-box:fill-box;transform-origin:center;transform:rotate(60deg)"'),
    BOX.format('transform="skewY(20)scale(1.5,.8)" transform-origin="top right"'),
    '<rect x="3mm" y="10%" width="0.5in" height="2em" font-size="12" rx="20%"/>',
    '<ellipse cx="40" cy="40" rx="25"/><circle cx="20" cy="80" r="10%"/>',
    '<path d="M010 010h040v30z m50 0q20 0 20 20t10 20z"/>',
    '<path d="M20 50a5 3 40 1 0 30 10zM60 20A20 12 -30 1 1 70 40zM10 10a0 5 0 0 0 20 0v9z"/>',
    '<polyline points="10,10 60,10 10,60 60,60 99"/>',
    '<svg x="10" y="10" width="50" height="30" viewBox="0 0 9 9"><circle r="9"/></svg>',
    '<svg width="50" height="30" viewBox="0 0 9 9" preserveAspectRatio="xMaxYMid slice">'
    '<circle r="9"/></svg>',
    '<symbol id="s" viewBox="0 0 2 2"><circle cx="1" cy="1" r="1.2"/></symbol>'
    '<use href="#s" x="10" y="5" width="40" height="60"/>',
    '<defs><rect id="r" width="20" height="9"/></defs><use href="#r" fill="none"/>'
    '<use href="#r" y="30"/><use href="#absent"/>',
    '<clipPath id="c" clipPathUnits="objectBoundingBox"><circle cx=".5" cy=".5" r=".5"/></clipPath>'
    '<g clip-path="url(#c)" transform="rotate(9)">'
    + BOX.format("")
    + '<path d="M9 40h40v20z"/></g>',
    '<clipPath id="a"><circle r="35"/></clipPath><clipPath id="b" clip-path="url(#a)" '
    'transform="translate(5)"><rect x="12" width="40" height="25"/></clipPath>'
    + BOX.format('clip-path="url(#b)"'),
    '<clipPath id="c"><circle r="20"/></clipPath><defs><rect id="r" width="30" height="30"/></defs>'
    '<use href="#r" x="20" y="20" clip-path="url(#c)"/>',
    '<clipPath id="c"/>' + BOX.format('clip-path="url(#c)"'),
    '<switch><circle r="50" systemLanguage="xx"/>' + BOX.format("") + '<circle r="60"/></switch>',
]


def drawing(body, size='viewBox="0 0 100 100"'):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {size}>{body}</svg>'


def quietly(path, **options):
    with warnings.catch_warnings(action="ignore", category=limen.NoteWarning):
        return limen.read(path, **options).geometry


@pytest.fixture(scope="module")
def inked(browser):
    """The pixels that Chromium does not leave white, bottom row first."""
    page = browser.new_page()

    def render(data):
        script = """async ([source, size]) => {
            const image = new Image(); image.src = source; await image.decode();
            const canvas = document.createElement("canvas"); canvas.width = canvas.height = size;
            const pen = canvas.getContext("2d");
            pen.fillStyle = "white"; pen.fillRect(0, 0, size, size);
            pen.drawImage(image, 0, 0, size, size);
            return canvas.toDataURL();
        }"""
        source = "data:image/svg+xml;base64," + base64.b64encode(data).decode()
        png = base64.b64decode(page.evaluate(script, [source, 100 * SCALE]).partition(",")[2])
        return np.asarray(Image.open(io.BytesIO(png)).convert("RGB")).min(axis=2)[::-1] < 240

    yield render
    page.close()


def assert_as_rendered(path, inked):
    shape, pixels = quietly(path, tolerance=0.02), inked(path.read_bytes())
    y, x = (np.indices(pixels.shape) + 0.5) / SCALE
    wrong = shapely.contains_xy(shape, x, y) != pixels
    assert pixels.any()
    points = shapely.points(x[wrong], y[wrong])
    assert not points[~shapely.dwithin(shape.boundary, points, 1.5 / SCALE)].tolist()


@pytest.mark.parametrize("path", sorted(CASES.glob("*.svg")), ids=lambda path: path.stem)
def test_files(path, inked):
    assert_as_rendered(path, inked)


@pytest.mark.parametrize("body", BODIES, ids=range(len(BODIES)))
def test_constructs(body, inked, write):
    assert_as_rendered(write("a.svg", drawing(body + DOT)), inked)


def test_a_plain_polygon_keeps_its_own_edges(write):
    body = '<path d="m0.1,0.7 h0.2 l12.3456789,50.1z" transform="translate(0.2)"/>'
    corners = shapely.get_coordinates(limen.read(write("a.svg", drawing(body))).geometry)
    assert {*map(tuple, corners.tolist())} == {(0.3, 99.3), (0.5, 99.3), (12.8456789, 49.2)}


def test_a_page_wider_than_its_view_box_shows_more(write):
    text = drawing(
        '<rect x="-90" width="400" height="9"/>', 'width="2" height="1" viewBox="0 0 9 9"'
    )
    assert quietly(write("a.svg", text)).bounds == (-4.5, 0, 13.5, 9)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ('<line x2="90" y2="90" stroke="black" stroke-width="9px"/>', "strokes"),
        ("<text>A</text>", "text"),
        ('<image href="other.png"/>', "pictures"),
        ('<use href="other.svg#a"/>', "other files"),
        ('<style>@import "other.css";</style>', "not loaded"),
        ('<rect x="-50" width="9" height="9"/>', "off the page"),
    ],
)
def test_what_is_left_out_is_said(body, said, write):
    write("other.svg", drawing('<rect id="a" width="99" height="99"/>'))
    write("other.css", "rect {fill: none}")
    with pytest.warns(limen.NoteWarning, match=said):
        assert limen.read(write("a.svg", drawing(body + BOX.format("")))).geometry.area == 600


def test_an_entity_from_another_file_is_not_loaded(write):
    other = write("other.xml", BOX.format(""))
    text = f'<!DOCTYPE svg [<!ENTITY e SYSTEM "{other.as_uri()}">]>{drawing("&e;")}'
    with pytest.raises(limen.ReadError, match="entity"):
        limen.read(write("a.svg", text))
