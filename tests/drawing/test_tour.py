"""The demo and its tour, in a real browser."""

import shlex
import subprocess
import sys
from dataclasses import replace

import pytest
from axe_playwright_python.sync_playwright import Axe

import limen
from limen import gallery
from limen.gallery.tour.chapters import CHAPTERS, TITLE
from limen.gallery.trials import TRIALS

TOURED = [name for chapter in CHAPTERS for name in chapter.names.split()]
BUILT = [name for name in gallery.names() if gallery.get(name).build_options is not None]
CLASSICS = """and or not xor xor-2 formula majority parity bain-groupings bain-intensity
mp-delay mp-or mp-and mp-and-not heat-cold latch counter tape a-type
half-plane sigmoid pentagon hexagon two-pentagons circle figure pulse curve bump
pavlov lightning hebb sanger perceptron rosenblatt digit-two hopfield boltzmann generator
tic-tac-toe backpropagation speech translation caption self-play imagine"""
MINE = "out = x + y >= 7  # my own\n"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """A run over an earlier release's tour, and over a network that the user has edited."""
    folder = tmp_path_factory.mktemp("demo")
    (folder / "index.html").write_text(f"<!doctype html>\n<title>limen: {TITLE}</title>")
    (folder / "and.net").write_text(MINE)
    gallery.get("or").network.save(folder / "or.net")
    command = [sys.executable, "-m", "limen", "demo", "-o", folder]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    done.folder = folder
    return done


def opened(visit, demo, width, height, **settings):
    size = {"width": width, "height": height}
    page = visit(demo.folder / "index.html", viewport=size, **settings)
    page.wait_for_function("() => !document.querySelector('.explorer > script')", timeout=120_000)
    return page


def test_every_classic_is_in_the_gallery_and_in_the_tour():
    assert set(CLASSICS.split()) <= set(gallery.names())
    assert sorted(TOURED) == sorted(gallery.names())
    assert "imagine" in CHAPTERS[-1].names


def test_the_demo_reports_and_saves_each_machine(demo):
    assert "13 x 11 = 143" in demo.stdout
    rows = {line.split("  ")[0]: line for line in demo.stdout.splitlines()}
    assert all(" proved " in rows[name] or " tried: " in rows[name] for name in gallery.names())
    assert "262,144 inputs, wherever an output is specified" in rows["tic-tac-toe"]
    assert limen.load(demo.folder / "parity-tree-of-xors.net").n_units == 15
    assert len(limen.load(demo.folder / "imagine.limen").outputs) == 28 * 28


def test_the_demo_keeps_an_edited_network(demo):
    assert (demo.folder / "and.net").read_text() == MINE
    (line,) = demo.stderr.splitlines()
    assert "and.net differs" in line


@pytest.mark.parametrize("page", [b"<title>My site</title>", b"", b"\xff\xfe\0"])
def test_the_demo_refuses_a_page_that_is_no_tour(cli, write, tmp_path, page):
    path = write("index.html", page)
    status, out, err = cli("demo", "-o", tmp_path)
    assert (status, out) == (2, "")
    assert "index.html exists and is not a tour" in err
    assert (path.read_bytes(), [*tmp_path.iterdir()]) == (page, [path])


def test_the_tour_on_a_laptop(visit, demo):
    page = opened(visit, demo, 1280, 800)
    assert page.locator("section .diagram svg:visible").count() == len(TOURED)
    for name in TOURED[:3]:
        first = page.locator(f"#{name} .diagram .input").first
        before = first.text_content()
        first.click()
        assert {before[-1], first.text_content()[-1]} == {"0", "1"}

    page.locator("nav").get_by_text("Parity, four ways").click()
    ways = page.locator("#parity .ways button")
    sizes = [text.split()[0] for text in ways.locator("small").all_inner_texts()]
    assert sizes == ["33", "15", "7", "3"]
    ways.nth(1).click()
    assert page.locator("#parity .diagram .unit:visible").count() == 15
    page.locator("#parity").get_by_role("button", name="x4 = 0").click()
    assert page.inner_text("#parity .answer:visible") == "odd = 1"
    assert page.inner_text("nav [aria-current]") == "Parity, four ways"
    assert page.locator("nav").bounding_box()["y"] == 0


def test_the_tour_on_a_phone(visit, demo):
    page = opened(visit, demo, 360, 700, has_touch=True, is_mobile=True, color_scheme="dark")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    for name in ("hopfield", "tic-tac-toe"):
        page.locator("nav summary").tap()
        page.locator(f'nav [href="#{name}"]').tap()
        page.locator("nav summary", has_text=gallery.get(name).title).wait_for()
        assert page.locator("nav").bounding_box()["y"] == 0
        assert 0 < page.locator(f"#{name} .face").bounding_box()["y"] < 400
    # The usual panels are checked in the workbench, and here they would take most of the time.
    usual = page.locator(".picture, .inspector, .controls > :not(.face)")
    usual.evaluate_all("(all) => all.forEach((panel) => panel.remove())")
    found = Axe().run(page, options={"resultTypes": ["violations"]})
    assert not found.violations_count, found.generate_report()


@pytest.mark.parametrize("name", [*BUILT, "xor", "parity", "hopfield"])
def test_a_machines_command_makes_it(cli, name):
    _, out, _ = cli(*shlex.split(gallery.get(name).command)[1:])
    assert limen.Network.parse(out) == gallery.get(name).network


@pytest.mark.parametrize("name", ["pulse", "sanger", "hopfield", "boltzmann", "die", "digit-two"])
def test_a_trial_fails_a_spoiled_machine(name):
    net = gallery.get(name).network
    assert not TRIALS[name](replace(net, output_signals=(0,) * len(net.outputs))).passed
