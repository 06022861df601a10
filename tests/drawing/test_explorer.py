"""The explorer, in a real browser."""

import json
import shutil
import subprocess
from itertools import product

import numpy as np
import pytest

import limen
from conftest import ROOT, absent
from limen import gallery
from limen.drawing.explorer.bundle import bundle
from limen.drawing.explorer.description import describe
from limen.drawing.explorer.page import SCRIPTS
from limen.learn import Perceptron
from limen.network import reference
from limen.network.activations import Activation
from limen.network.encoding import fit_encoding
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
    assert "may be past its bound" in page.inner_text(".status")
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


def module(name, source=None):
    """An expression for a module's exports."""
    return f"(() => {{ {source or bundle(SCRIPTS / name)}; return main; }})()"


def in_the_page(browser, nets, source=None):
    cases = [[describe(net), rows_for(net, 40, 1).tolist()] for net in nets]
    page = browser.new_page()
    found = page.evaluate(
        f"""(cases) => {{
        const {{ Network }} = {module("evaluator.js", source)};
        const {{ textForm }} = {module("text_form.js")};
        return cases.map(([description, rows]) => {{
            const net = new Network(description);
            return [net.run(rows).map((tick) => [...tick.values]), textForm(net, false)];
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
    planted = bundle(SCRIPTS / "evaluator.js").replace("2n ** 53n", "2n ** 99n")
    assert not all(np.array_equal(*pair) for *pair, _ in in_the_page(browser, nets, planted))


@pytest.mark.parametrize("clocked", [False, True])
def test_the_pages_evaluator_on_every_kind_of_unit(browser, clocked):
    nets = [mixed_network(seed, clocked) for seed in range(25)]
    for net, (values, expected, text) in zip(nets, in_the_page(browser, nets)):
        close = 1e-4 if net.wiring.single.any() else 1e-12  # exp and tanh differ in the last digit
        np.testing.assert_allclose(values, expected, rtol=close, atol=close)
        assert limen.Network.parse(text) == net


def test_the_page_has_every_activation(browser):
    sums, page = np.array([-700, -2.5, 0, 0, 1e-9, 3, 40]), browser.new_page()
    found = page.evaluate(
        f"""(sums) => Object.entries({module("activations.js")}.ACTIVATIONS).map(
            ([name, own]) => [name, own.values?.(sums) ?? sums.map(own.value), "values" in own])""",
        sums.tolist(),
    )
    page.close()
    in_page = {name: rest for name, *rest in found}
    for kind in Activation:
        record, (values, grouped) = kind.record, in_page[kind]
        np.testing.assert_allclose(values, record.value(sums[:, None])[:, 0], rtol=1e-12)
        assert grouped == record.grouped


def test_jupyter_shows_a_live_page(visit, write):
    shown = limen.drawing.explorer.explore(gallery.get("and").network, title=ODD)._repr_html_()
    frame = visit(write("notebook.html", f'<link rel="icon" href="data:,">{shown}')).frame_locator(
        "iframe"
    )
    frame.get_by_role("button", name="x = 0").click()
    frame.locator('.editor [data-k="-1"]').fill("1")
    assert frame.locator(".answer").inner_text() == "out = 1"
    assert frame.locator("h1").inner_text().startswith(ODD)


def test_names_stay_text(explore):
    builder = limen.Builder()
    builder.output(builder.threshold({builder.input("<!--"): 1}, 1, name=ODD, note=ODD))
    page = explore(net := builder.build())
    for place in (".diagram", ".truth", ".answer", ".units button", "td.note", ".editor legend"):
        assert ODD in page.text_content(place)
    assert not page.locator("b").count()
    assert saved(page) == net


def test_a_request_or_an_error_would_be_seen(visit, write):
    visit(write("bad.html", '<img src="absent.png"><script>missing()</script>'))
    assert {"absent.png" in str(fault) for fault in visit.faults} == {True, False}
    visit.faults.clear()


def test_the_script_is_linted():
    linter = shutil.which("biome") or absent("needs Biome: npm install --global @biomejs/biome")
    result = subprocess.run([linter, "ci"], cwd=ROOT, capture_output=True)
    assert result.returncode == 0, result.stderr.decode()


# Marks are against the specification


def edit(page, k, text):
    page.fill(f'.editor [data-k="{k}"]', text)
    return page.inner_text(".status")


def test_ticks_are_marked_against_the_formula(explore):
    net = limen.Network.parse("q = set + q[t-1] - reset >= 1")
    page = explore(net, spec=limen.Logic("q = (set | q[t-1]) & ~reset"))
    assert page.locator(".raster .current.wrong").count() == 1
    assert "No difference" in edit(page, 2, "-2")
    assert not page.locator(".wrong").count()
    assert "Differs from the specification on 1 of 2 ticks" in edit(page, 2, "-0.5")


def test_a_late_answer_is_marked_at_its_own_tick(explore):
    spec = limen.Logic("q = (set | q[t-1]) & ~reset")
    net = limen.build(spec, method="mcculloch-pitts")
    steps = np.repeat([[1, 0], [0, 0], [0, 1], [0, 0], [0, 0], [0, 0]], net.period, axis=0)
    page = explore(net, spec=spec, inputs=steps[:, [spec.inputs.index(n) for n in net.inputs]])
    assert net.latency and not page.locator(".wrong").count()
    page.locator(".units button").get_by_text(
        net.signals[net.output_signals[0]], exact=True
    ).click()
    assert "Differs from the specification on 2 of" in edit(page, -1, "99")


def test_a_pattern_marks_the_text(explore):
    page = explore(limen.build(limen.Pattern("ab+")), spec=limen.Pattern("a[bc]+"))
    assert page.get_by_label("text", exact=True).input_value() == "ac"
    assert page.locator(".raster .wrong").count() == 1
    page.get_by_label("text", exact=True).fill("abb")
    assert not page.locator(".raster .wrong").count()


def test_a_counterexample_stays_among_the_rows(explore):
    names = [f"a{k}" for k in range(12)]
    terms, literals = " + ".join(names[1:]), " & ".join(names[1:])
    net = limen.Network.parse(f"y = {terms} - a0 >= 12")
    page = explore(net, spec=limen.Logic(f"y = {literals} & ~a0"))
    page.get_by_role("button", name="a5 =").click()
    assert "on 1 of" in edit(page, -1, "99")
    assert "no proof" in edit(page, -1, "11")


def test_every_wrong_output_is_marked(explore):
    net = limen.Network.parse("; ".join(f"y{k} = a + b >= {1 + (k == 35)}" for k in range(36)))
    page = explore(net, spec=limen.Logic("; ".join(f"y{k} = a | b" for k in range(36))))
    assert page.locator(".truth .wrong").count() == 2
    assert page.locator(".chip.wrong").all_inner_texts() == ["y35 = 0 ✗"]


def test_a_curve_has_its_target_and_stays_in_view(explore):
    spec = limen.Function("1000 + sin(x)", domain={"x": (0, 6)}, error=0.1)
    net = limen.build(spec)
    page = explore(net, spec=spec, inputs=[1.5], points=([[1], [2]], [1000.8, 1000.9]))
    assert float(page.inner_text(".answer").split("= ")[1]) == pytest.approx(
        net([1.5])[0], abs=0.005
    )
    assert "target 1000.997, error" in page.inner_text(".wanted")
    assert {"1000", "1000.5"} <= set(page.locator(".plot text").all_text_contents())
    assert page.locator(".plot .dot").count() == 2
    assert "Past its bound of 0.1" in edit(page, -1, str(net.bias[-1] + 0.09))
    edit(page, -1, "1020")
    area, trace = (page.locator(each).bounding_box() for each in (".area", ".trace"))
    assert area["y"] <= trace["y"] < trace["y"] + trace["height"] <= area["y"] + area["height"]


CLASSIFIER = """real inputs: x, y
h = tanh(x - y); pear = sigmoid(20*h)
classes: ["apple", "pear"]
domain: [[0, 1], [0, 1]]"""


def test_a_classifier_shows_its_label_and_marks_only_changed_labels(explore):
    page = explore(limen.Network.parse(CLASSIFIER), inputs=[0.1, 0.9])
    assert page.inner_text(".answer") == "apple over 99.9% sure"
    assert page.locator(".key span").all_inner_texts() == ["apple", "pear"]
    assert not page.locator(".diagram .unit.on").count()
    assert "on 0.5% of the picture" in edit(page, -1, "-0.001")  # the probes on the diagonal


def test_a_winner_is_shown_where_it_wins(explore):
    net = limen.Network.parse("real inputs: x, y; a, b = winner(x + 9, y + 9)")
    page = explore(net, domain={"x": (0, 1), "y": (0, 1)})
    page.hover('.diagram .unit[data-signal="2"]')
    share = page.locator("canvas").last.evaluate(
        """(c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data
            .filter((v, k) => k % 4 === 3 && v).length / c.width / c.height"""
    )
    assert share == pytest.approx(0.5, abs=0.01)


# Readouts


def test_a_sum_has_the_digits_that_decide_it(explore):
    page = explore(limen.Network.parse("0.3333*a + 0.3333*b + 0.3333*c >= 1"), inputs=[1, 1, 1])
    assert page.inner_text(".outcome").startswith("0.9999 < 1")
    page = explore(limen.Network.parse("y = a - 1e-30*b >= 1"), inputs=[1, 1])
    assert page.inner_text(".outcome") == "1 − 1e−30 < 1, so y = 0"


def test_the_text_and_the_result_go_together(explore):
    page = explore(limen.build(limen.Pattern("ab")), inputs="ab")
    box = page.get_by_label("text", exact=True)
    page.get_by_role("button", name="Step").click()
    assert page.inner_text(".answer") == "match = 1"
    page.get_by_role("button", name="Back").click()
    assert page.inner_text(".reading") == "So far it has read “a”."
    box.fill("")
    assert page.inner_text(".answer") == "match = 0"
    box.fill("ab")
    page.get_by_role("button", name="Clear").click()
    assert (box.input_value(), page.inner_text(".answer")) == ("", "match = 0")


def test_undone_ticks_do_not_return(explore):
    page = explore("latch", inputs=[[1, 0]])
    for name in ["Step"] * 4 + ["Back"] * 4 + ["set = 1", "Step"]:
        page.get_by_role("button", name=name, exact=True).click()
    assert page.locator('.toggle[aria-pressed="true"]').count() == 0


def test_a_table_is_explored_by_its_own_columns(explore):
    table = {"size": [1.0, 2, 8, 9], "mass": [5.0, 6, 7, 8], "sea": ["north", "south"] * 2}
    builder, encoding = limen.Builder(), fit_encoding(table)
    for name, real in zip(encoding.inputs, encoding.real_inputs):
        builder.input(name, real=real)
    builder.output(builder.threshold({"size": 1, "sea=south": 4}, 6, name="big"))
    page = explore(builder.build(encoding=encoding, classes=["no", "yes"]))
    assert page.inner_text(".answer") == "no"
    page.get_by_role("combobox", name="sea").select_option("south")
    assert page.inner_text(".answer") == "yes"
    page.locator(".area").click(position={"x": 2, "y": 50})
    assert page.inner_text(".answer") == "no"


def test_painting_and_clearing_a_picture(explore):
    names = [f"x{k}" for k in range(16)]
    text = f"real inputs: {', '.join(names)}; y = {' + '.join(names)} >= 4"
    page = explore(limen.Network.parse(text))
    easel, corner = page.locator(".paintable"), {"x": 5, "y": 5}
    across = corner | {"x": easel.bounding_box()["width"] - 5}
    easel.drag_to(easel, source_position=corner, target_position=across)
    assert page.inner_text(".answer") == "y = 1"
    page.get_by_role("button", name="Clear").click()
    assert page.inner_text(".outcome") == "0 < 4, so y = 0"


# Edits and controls


def test_what_is_typed_is_what_is_saved(explore):
    net, page = gallery.get("and").network, explore("and")
    field = page.locator('.editor [data-k="0"]')
    field.clear()
    field.press_sequentially("-2,5")
    assert saved(page) == net.with_weight("x", "out", -2.5)
    field.clear()
    field.press_sequentially("1,000")
    page.get_by_text("Save as .net").click()
    assert "Write 1000 or 1.000" in page.inner_text(".editor")
    assert page.get_by_text("Not saved").is_visible()
    page.reload()
    assert saved(page) == net.with_weight("x", "out", -2.5)


def test_each_step_of_a_run_keeps_its_edits(explore):
    nets = [limen.Network.parse(f"y = {k}*a + b >= 2") for k in (2, 3)]
    page = explore(nets)
    edit(page, 1, "7")
    page.fill(".scrubber input", "0")
    assert saved(page) == nets[0]
    page.fill(".scrubber input", "1")
    assert saved(page) == nets[1].with_weight("b", "y", 7)


def test_finding_an_output_and_following_its_terms(explore):
    chain = "; ".join(f"h{k + 1} = h{k} + b >= 2" for k in range(200))
    page = explore(limen.Network.parse(f"h0 = a >= 1; {chain}; outputs: N866 = h150, h200"))
    page.get_by_label("Find a unit").fill("n866")
    page.keyboard.press("Enter")
    assert page.inner_text(".outcome") == "0 < 2, so h150 = 0"
    page.locator(".terms").get_by_role("button", name="h149").click()
    assert page.inner_text(".editor legend") == "h149"


@pytest.mark.parametrize("size", [(1280, 800), (360, 700)])
def test_a_chosen_unit_has_its_editor_in_view(explore, size):
    page = explore("pentagon", {"viewport": dict(zip(("width", "height"), size))})
    page.click('.diagram .unit[data-signal="7"]')
    box = page.locator(".editor").bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] <= size[1]


def test_a_real_input_that_is_on_or_off_switches(explore):
    page = explore(limen.Network.parse("real inputs: a, b, c; y = a + b + c"))
    page.click('.diagram .input[data-signal="0"]')
    assert shown_row(page) == [1, 0, 0]


@pytest.mark.parametrize("size", [(1280, 800), (360, 700)])
def test_a_chosen_weight_has_its_field_in_view(explore, size):
    page = explore("xor", {"viewport": dict(zip(("width", "height"), size))})
    page.click('.diagram .label[data-link="2"]')
    box = page.locator(".editor input:focus").bounding_box()
    assert 0 <= box["y"] < box["y"] + box["height"] <= size[1]


# Plots and outputs


def shades(page):
    """How many probes of the plot have each colour."""
    return page.locator(".backdrop canvas").first.evaluate(
        """(c) => [...Map.groupBy(
            new Uint32Array(c.getContext("2d").getImageData(0, 0, c.width, c.height).data.buffer),
            (pixel) => pixel).values()].map((own) => own.length / c.width / c.height)"""
    )


def test_a_learned_table_shows_its_regions_without_points(cli, visit, tmp_path):
    net, path = tmp_path / "fruit.limen", tmp_path / "fruit.html"
    cli("learn", ROOT / "examples/files/fruit.csv", "--rule", "perceptron", "-o", net)
    cli("draw", net, "-o", path)
    page = visit(path)
    assert page.locator(".key span").all_inner_texts() == ["apple", "pear", "plum"]
    assert sum(share > 0.1 for share in shades(page)) == 3


def test_sixteen_classes_have_a_key_and_a_label(explore):
    turns = np.arange(16) * np.pi / 8
    sums = ", ".join(f"{np.cos(turn):.3f}*x + {np.sin(turn):.3f}*y" for turn in turns)
    names = [f"c{k}" for k in range(16)]
    text = f"real inputs: x, y; {', '.join(names)} = winner({sums}); classes: {json.dumps(names)}"
    net = limen.Network.parse(text.replace("+ -", "- "))
    page = explore(net, inputs=[0, 1], domain={"x": (-1, 1), "y": (-1, 1)})
    assert page.inner_text(".answer") == "c4"
    assert page.locator(".key span").all_inner_texts() == names
    assert sum(share > 0.03 for share in shades(page)) == 16
    assert not page.locator(".face").count()


def test_a_square_number_of_bits_is_no_picture(explore):
    page = explore(limen.Network.parse("; ".join(f"p{k} = x{k} >= {k % 2}" for k in range(25))))
    assert not page.locator(".face").count()
    assert page.locator(".chips .chip").all_inner_texts()[:3] == ["p0 = 1", "p1 = 0", "p2 = 1"]


def test_plain_numbers_have_no_boundary(explore):
    page = explore(limen.Network.parse("real inputs: x, y; u = x + y; v = x - y"))
    assert not page.locator(".plot .region").count()


def test_long_numbers_on_the_axes_are_whole(explore):
    net = limen.Network.parse("real inputs: x; y = 1000000*x + 0.5")
    page = explore(net, domain={"x": (123456.001, 123456.002)})
    plot, labels = page.locator(".plot").bounding_box(), page.locator(".plot text").all()
    assert "123456001400" in [label.text_content().replace(",", "") for label in labels]
    for box in (label.bounding_box() for label in labels):
        assert plot["x"] <= box["x"] < box["x"] + box["width"] <= plot["x"] + plot["width"]
