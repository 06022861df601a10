"""The explorer and the tour, in a real browser."""

import shlex
import shutil
import subprocess
from dataclasses import replace
from itertools import product

import numpy as np
import pytest

import limen
from conftest import ROOT, absent
from limen import gallery
from limen.drawing.explorer.contents import describe
from limen.drawing.explorer.page import script
from limen.gallery.tour import CHAPTERS
from limen.gallery.trials import TRIALS
from limen.learn import Perceptron
from limen.network import reference
from networks import boolean_network, mixed_network, rows_for

ODD = '</script><b>&"$x_1$'


@pytest.fixture
def explore(visit, tmp_path):
    def draw_and_open(net, settings=None, **options):
        net = gallery.get(net).network if isinstance(net, str) else net
        limen.draw(net, tmp_path / "net.html", **options)
        return visit(tmp_path / "net.html", **settings or {})

    return draw_and_open


def shown_values(page):
    return [
        float(text.replace("−", "-")) for text in page.locator(".units .result").all_inner_texts()
    ]


def shown_row(page):
    return [float(field.input_value()) for field in page.locator(".inputs input").all()]


def saved(page):
    with page.expect_download() as download:
        page.get_by_text("Save as .net").click()
    assert download.value.suggested_filename == "net.net"
    return limen.Network.parse(download.value.path().read_text("utf-8"))


def test_clicking_through_xor(explore):
    net, page, row = gallery.get("xor").network, explore("xor"), [0, 0]
    for signal in (0, 1, 0, 1):
        page.click(f'.diagram .input[data-signal="{signal}"]')
        row[signal] ^= 1
        assert shown_values(page) == net.trace(row).values.tolist()
        assert page.inner_text(".answer") == f"out = {row[0] ^ row[1]}"
        assert page.locator(".diagram .unit.on").count() == net.trace(row).values.sum()
    page.hover('.diagram .unit[data-signal="3"]')
    assert page.inner_text(".remark") == "not_both (NAND): 0 ≥ −1"
    assert page.locator(".truth .pointed").all_inner_texts() == ["not_both", "1", "1", "1", "0"]


def test_the_keyboard_does_all(explore):
    page = explore("and")
    for key in ("Tab", "Space", "Tab", "Enter"):
        page.keyboard.press(key)
    assert page.inner_text(".answer") == "out = 1"
    page = explore("pentagon")
    page.focus(".plot")
    assert page.inner_text(".answer") == "inside = 1"
    for _ in range(5):
        page.keyboard.press("Shift+ArrowRight")
    assert shown_row(page)[0] > 1
    assert page.inner_text(".answer") == "inside = 0"


def test_dragging_over_the_pentagon(explore):
    net, page, answers = gallery.get("pentagon").network, explore("pentagon"), set()
    area = page.locator(".area").bounding_box()
    page.mouse.move(area["x"] + 3, area["y"] + 3)
    page.mouse.down()
    for share in np.linspace(0.05, 0.95, 9):
        page.mouse.move(area["x"] + share * area["width"], area["y"] + share * area["height"])
        assert shown_values(page) == net.trace(shown_row(page)).values.tolist()
        answers.add(page.inner_text(".answer"))
    page.mouse.up()
    assert answers == {"inside = 0", "inside = 1"}
    assert shown_row(page)[0] > 1 > -1 > shown_row(page)[1]
    page.hover('.diagram .unit[data-signal="2"]')
    assert "left of edge 1" in page.inner_text(".remark")
    assert page.locator(".plot .pointed path").get_attribute("d").count("L") >= 2


def test_touching_the_curve_on_a_phone(explore):
    phone = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
    machine = gallery.get("curve")
    page = explore("curve", phone, spec=machine.spec)
    page.locator(".area").tap(position={"x": 60, "y": 40})
    (x,) = shown_row(page)
    assert 1 < x < 2
    assert page.inner_text(".answer") == f"y = {machine.network([x])[0]:.3g}"
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_stepping_heat_cold(explore):
    net, page = gallery.get("heat-cold").network, explore("heat-cold")
    cold = [1, 0, 0, 0, 1, 1, 1, 0, 0, 0]
    expected = net.trace([[0, each] for each in cold]).values
    for tick, (before, now) in enumerate(zip([0, *cold], cold)):
        if before != now:
            page.get_by_role("button", name="cold =").click()
        assert shown_values(page) == expected[tick].tolist()
        page.get_by_role("button", name="Step").click()
    hot = page.locator(".raster tr", has_text="hot").locator("td").all_inner_texts()
    assert [tick for tick, mark in enumerate(hot) if mark] == [3, 9]


def test_typing_a_text(explore):
    page = explore(limen.build(limen.Pattern("(a|b)*abb")))
    for text, matches in (("babb", 1), ("abba", 0)):
        page.get_by_label("text", exact=True).fill(text)
        assert page.inner_text(".answer").endswith(f"= {matches}")


def test_editing_a_weight_shows_the_wrong_rows_and_saves(explore):
    net, page = gallery.get("xor").network, explore("xor")
    edited = net.with_weight("x", "not_both", 0.5)
    page.click('.diagram .label[data-link="2"]')
    page.keyboard.type("0.5")
    assert page.locator(".truth tr:has(.wrong) .given").all_inner_texts() == ["1", "1"]
    assert "1 of 4 rows" in page.inner_text(".status")
    assert saved(page) == edited
    page.fill('.editor [data-k="0"]', "half")
    assert page.get_attribute('.editor [data-k="0"]', "aria-invalid") == "true"
    page.get_by_text("Undo all edits").click()
    assert not page.locator(".wrong").count()
    assert saved(page) == net


def test_editing_shows_the_wrong_area_and_voids_an_error_bound(explore):
    page = explore("half-plane", domain={"x": (0, 2), "y": (0, 2)})
    page.fill('.editor [data-k="-1"]', "4")  # the strip between the lines is half of the square
    assert "on 50% of the picture" in page.inner_text(".status")
    page = explore("generator")
    page.fill('.editor [data-k="-1"]', "1/3")
    assert "100% of the line" in page.inner_text(".status")
    assert saved(page).error is None


def test_a_wrong_homework_opens_at_its_counterexample(explore):
    net = limen.Network.parse("inputs: b, a; y = a - b >= 0")
    page = explore(net, spec=limen.Logic("a & ~b"))
    assert page.locator(".truth .wrong").count() == 2
    assert page.locator(".truth .current .wrong").count() == 1


def test_scrubbing_through_a_run(explore):
    X, y = [*product((0, 1), repeat=2)], [0, 0, 0, 1]
    model = Perceptron(textbook=True, eta0=0.5).fit(X, y, coef_init=[1, -1])
    page = explore(model, points=(X, y))
    frames = [((1, -1), 0), *((each.weights, each.bias) for each in model.history_)]
    for place in (0, 1, len(frames) - 1):
        page.fill(".scrubber input", str(place))
        net = saved(page)
        assert (tuple(net.weights.toarray()[0, :2]), net.bias[0]) == frames[place]
    assert page.locator(".dot").count() == 4


def in_the_page(browser, nets, source=None):
    cases = [[describe(net), rows_for(net, 40, 1).tolist()] for net in nets]
    page = browser.new_page()
    found = page.evaluate(
        f"""(cases) => {{ {source or script()}
        return cases.map(([description, rows]) => {{
            const net = new Network(description);
            return [net.run(rows).map((tick) => [...tick.values]), net.text(false)];
        }}); }}""",
        cases,
    )
    page.close()
    for net, (_, rows), (values, text) in zip(nets, cases, found):
        yield np.array(values), reference.evaluate(net, np.array([rows], float))[1][0], text


def test_the_pages_evaluator_is_exact_on_ties(browser):
    nets = [boolean_network(seed) for seed in range(60)]
    nets.append(limen.Network.parse("y = 0.1*a + 0.7*b >= 0.8; z = 1e-320*a - 1e300*b > 0"))
    nets.append(limen.Network.parse("real inputs: x; y = 1/3*x - 1/3*x + 2/7*x; z = y - y >= 0"))
    for net, (values, expected, text) in zip(nets, in_the_page(browser, nets)):
        assert np.array_equal(values, expected)
        assert limen.Network.parse(text) == net
    planted = script().replace("2n ** 53n", "2n ** 99n")
    assert not all(np.array_equal(*pair) for *pair, _ in in_the_page(browser, nets, planted))


@pytest.mark.parametrize("clocked", [False, True])
def test_the_pages_evaluator_on_every_kind_of_unit(browser, clocked):
    nets = [mixed_network(seed, clocked) for seed in range(25)]
    for net, (values, expected, text) in zip(nets, in_the_page(browser, nets)):
        close = 1e-4 if net.wiring.single.any() else 1e-12  # exp and tanh differ in the last digit
        np.testing.assert_allclose(values, expected, rtol=close, atol=close)
        assert limen.Network.parse(text) == net


def test_names_stay_text(explore):
    builder = limen.Builder()
    builder.output(builder.threshold({builder.input("<!--"): 1}, 1, name=ODD, note=ODD))
    page = explore(net := builder.build())
    for place in (".diagram", ".truth", ".answer", ".units button", ".note", ".editor legend"):
        assert ODD in page.text_content(place)
    assert not page.locator("b").count()
    assert saved(page) == net


def test_a_request_or_an_error_would_be_seen(visit, write):
    visit(write("bad.html", '<img src="absent.png"><script>missing()</script>'))
    assert {"absent.png" in str(fault) for fault in visit.faults} == {True, False}
    visit.faults.clear()


def test_the_demo_and_its_tour(cli, visit, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    status, out, _ = cli("demo")
    assert status == 0
    assert "13 x 11 = 143" in out
    rows = {line.split("  ")[0]: line for line in out.splitlines()}
    assert all(" proved " in rows[name] or " tried: " in rows[name] for name in gallery.names())
    assert limen.load("limen-demo/xor.net").n_units == 3
    toured = [name for _, names in CHAPTERS.values() for name in names.split()]
    assert sorted(toured) == sorted(gallery.names())
    page = visit(tmp_path / "limen-demo" / "index.html", viewport={"width": 360, "height": 700})
    assert page.locator("section .diagram svg").count() == len(toured)
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.locator("#hopfield").get_by_role("button", name="Step").click()
    assert page.inner_text("#hopfield .place") == "tick 1"
    for name in toured:
        status, out, _ = cli(*shlex.split(gallery.get(name).command)[1:])
        assert limen.Network.parse(out) == gallery.get(name).network


@pytest.mark.parametrize("name", ["pulse", "sanger", "hopfield", "boltzmann", "die", "digit-two"])
def test_a_trial_fails_a_spoiled_machine(name):
    net = gallery.get(name).network
    assert not TRIALS[name](replace(net, output_signals=(0,) * len(net.outputs))).passed


def test_the_script_is_linted():
    linter = shutil.which("biome") or absent("needs Biome: npm install --global @biomejs/biome")
    result = subprocess.run([linter, "ci"], cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()
