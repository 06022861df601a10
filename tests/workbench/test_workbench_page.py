"""Each kind of work, in a real browser against the real server."""

import re
import shlex
import shutil
from urllib.parse import urlsplit

import numpy as np
import pytest
from axe_playwright_python.sync_playwright import Axe
from benches import HOSTILE, LAPTOP, PATIENCE, PHONE, Bench, served
from firefox import firefox

import limen
from conftest import ROOT, absent

FILES = ROOT / "examples" / "files"
XOR = "both = a + b >= 2\ny = a + b - 2*both >= 1"


@pytest.fixture(scope="module")
def address():
    with served() as server:
        yield server.address


@pytest.fixture
def open_bench(browser):
    """Any error in the page, and any request to another place, is a fault."""
    faults, contexts = [], []

    def open_page(address, settings=LAPTOP, context=None):
        contexts.append(context or browser.new_context(**settings))
        page, own = contexts[-1].new_page(), (address.split("?")[0], "data:", "blob:")
        page.set_default_timeout(1000 * PATIENCE)
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        page.goto(address)
        return Bench(page, settings is PHONE)

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def bench(open_bench, address):
    return open_bench(address)


def saved_network(bench, folder):
    bench.press("Save")
    return limen.load(bench.downloaded("Text (.net)", folder))


def require_accessible(bench):
    but_the_points = {"exclude": [".dot"]}  # hundreds of shapes inside one labelled plot
    found = Axe().run(bench.page, but_the_points, {"resultTypes": ["violations"]})
    assert not found.violations_count, found.generate_report()
    assert bench.evaluate("document.documentElement.scrollWidth <= innerWidth + 1")
    assert bench.evaluate("innerWidth") == bench.viewport_size["width"]


def train(bench, until, epochs=1):
    """Train for so many epochs, and until the training rows are so many percent right."""
    bench.press("Train")
    # The page itself pauses, so that a busy machine does not train on for long.
    bench.wait_for_function(
        """([least, epochs]) => {
            const done = document.querySelector(".epoch").textContent.split(" ")[1] >= epochs
                && parseFloat(document.querySelector(".training strong").textContent) >= least;
            if (done) document.querySelector(".play").click();
            return done;
        }""",
        arg=[until, epochs],
        polling=50,
    )
    bench.locator(".epoch[aria-busy=false]").wait_for()  # the last frame has come


# Build


def test_each_kind_of_task_is_built_as_its_command_builds_it(bench, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    steps = {
        "Formula": (["adder"], "for all 8 inputs"),
        "Table": (["y at 000", "y at 111", "Build it"], "1 output"),
        "Pattern": (["ends in abb"], "every length"),
        "Region": (["triangle"], "every point"),
        "Function": (["bell"], "within 0.05"),
    }
    for kind, (presses, words) in steps.items():
        bench.press("Build", kind, *presses)
        bench.verdict("proved", words)
        net = saved_network(bench, tmp_path)
        if kind == "Table":
            assert net.truth_table().Y[:7, 0].tolist() == [1, 0, 0, 1, 0, 1, 1]
            bench.downloaded("table.csv", tmp_path)
        (tmp_path / "network.net").unlink()
        assert cli(*shlex.split(bench.inner_text(".command code"))[1:])[0] == 0
        assert limen.load("network.net") == net


def test_an_error_points_at_its_place(bench):
    bench.box("Formula").fill("y = a ^ b\nz = a & & b")
    bench.press("Build it")
    bench.says(".error", "line 2")
    quoted = bench.locator(".error pre").evaluate(
        "(e) => [...e.childNodes].map((n) => n.textContent)"
    )
    assert quoted == ["z = a & ", "&", " b"]


def test_dropped_files_are_built_opened_or_refused(bench, write):
    bench.drop(FILES / "house.wkt")
    bench.verdict("proved", "every point")
    with bench.expect_file_chooser() as chooser:
        bench.press("Open…")
    chooser.value.set_files(FILES / "hexagon.net")
    bench.says(".stage .status", "no task")
    assert bench.box("Text form").input_value() == (FILES / "hexagon.net").read_text()
    bench.drop(write("broken.blif", ".model m\n.names a b\n2 1\n"))
    bench.says(".notice", "broken.blif, line")
    assert "limen-" not in bench.inner_text(".notice.wrong")


# Wire by hand


def test_wiring_xor_on_the_diagram(bench, tmp_path):
    bench.get_by_role("button", name="Wire XOR yourself").click()
    bench.verdict("refuted", "50 of 100")
    assert bench.locator(".truth .current .wrong").count() == 1
    bench.press("Add a unit")
    bench.says(".editor legend", "h1")

    def drag(source, target, line):
        signal = ".diagram :is(.input, .unit)"
        start, end = (
            bench.locator(signal, has_text=re.compile(rf"{n}\b")) for n in (source, target)
        )
        start.drag_to(end)
        bench.wait_for_function(
            "(line) => document.querySelector('.code').value.includes(line)", arg=line
        )
        bench.verdict("refuted")

    drag("a", "h1", "h1 = a >=")
    drag("b", "h1", "h1 = a + b >=")
    bench.fill('.editor [data-k="-1"]', "2")
    drag("a", "y", "y = a >=")
    drag("b", "y", "y = a + b >=")
    drag("h1", "y", "y = a + b + h1 >=")
    bench.box("weight from h1").fill("-2")
    bench.verdict("proved")
    bench.press("Cut h1")
    bench.verdict("refuted", "a=1 b=1")
    bench.press("Undo")
    bench.verdict("proved")
    assert limen.check(saved_network(bench, tmp_path), limen.Logic("a ^ b"))


def test_a_task_is_set_for_a_network_that_is_already_wired(bench):
    bench.press("Wire")
    bench.box("Text form").fill(XOR)
    bench.says(".stage .status", "2 units")
    bench.press("Set a task", "Check my network against it")
    bench.verdict("proved")
    assert bench.box("Text form").input_value() == XOR


def test_a_text_that_cannot_be_read_is_kept(bench):
    bench.press("Wire it myself")
    bench.box("Text form").fill(XOR)
    bench.verdict("proved")
    bench.box("Text form").fill(broken := XOR.replace("2*both", "2**"))
    for _ in range(2):
        bench.says(".error", "line 2")
        bench.verdict("unchecked", "last text that could be read")
        assert bench.box("Text form").input_value() == broken
        bench.reload()


def test_homework_marks_itself_and_outlives_the_server(open_bench, tmp_path):
    with served(FILES / "task.logic") as server:
        bench = open_bench(server.address)
        bench.verdict("refuted")
        assert "exactly one" in bench.inner_text(".task")
        bench.drop(FILES / "homework" / "ben.net")
        bench.verdict("refuted", "a=1 b=1 c=1")
        bench.reload()
        bench.verdict("refuted", "a=1 b=1 c=1")
    bench.box("weight from two").fill("-3")
    bench.says(".banner", "The server has stopped")
    right = limen.load(FILES / "homework" / "ada.net")
    assert limen.load(bench.downloaded("Save the network", tmp_path)) == right
    with served(port=urlsplit(server.address).port) as server:
        open_bench(server.address, context=bench.context).verdict("proved")


def test_a_long_job_shows_and_is_cancelled(bench):
    bench.press("Function")
    bench.box("Function").fill("sin(40*x)*cos(x^2)")
    bench.box("within").fill("1e-7")
    bench.choose("Network", "ReLU units")
    bench.press("Build it")
    bench.locator(".notice progress").wait_for()
    bench.press("Cancel", "Formula", "XOR")
    bench.verdict("proved", "for all 4 inputs")


# Learn and ask


def test_learning_the_spiral_stepping_and_going_on(bench, tmp_path):
    bench.press("Learn")
    bench.says(".epoch", "epoch 0")
    assert bench.locator(".node canvas").count() == 2 + 8 + 8 + 1
    bench.choose("Speed", "fast")
    train(bench, 96)
    net = saved_network(bench, tmp_path)
    table = np.genfromtxt(bench.downloaded("points.csv", tmp_path), str, delimiter=",")[1:]
    assert np.mean(net.predict(table[:, :2].astype(float)) == table[:, 2]) > 0.9

    bench.press("Learn", "Step")
    bench.says(".step", "ringed row")
    cells = bench.locator(".step table").last.locator("td").all_inner_texts()
    old, gradient, new = (float(text.replace("−", "-")) for text in cells[-3:])
    rate = float(re.search(r"at rate (\S+),", bench.inner_text(".step"))[1].replace("−", "-"))
    assert old == pytest.approx(net.bias[-1], rel=0.01)
    assert new - old == pytest.approx(-rate * gradient, rel=0.51)  # as they are rounded
    before = bench.inner_text(".epoch")
    bench.reload()
    bench.says(".epoch", before)
    assert float(bench.inner_text(".training strong").split("%")[0]) > 80

    bench.press("Map of B")
    bench.box("bias").fill("500")  # now everything is B
    bench.says(".training", re.compile(r"(4|5)\d(\.\d)?% right"))
    assert saved_network(bench, tmp_path).bias[-1] == 500


def test_the_older_rules(bench):
    bench.press("Learn")
    bench.says(".epoch", "epoch 0")
    bench.press("Blobs")
    for rule, units in {"perceptron": 1, "Rosenblatt, 1958": 9}.items():
        bench.choose("Rule", rule)
        bench.locator(".epoch[aria-busy=false]").wait_for()
        assert bench.locator(".node").count() == 2 + units
        train(bench, 97, 0.1)


def test_a_table_with_text_is_learned_and_questioned(bench, write):
    chance = np.random.default_rng(0)
    rows = [
        f"{size:.2f},{mass:.0f},{sea},{'big' if size > 5 else HOSTILE}"
        for size, mass, sea in zip(
            chance.choice([1, 2, 3, 7, 8, 9], 90) + chance.random(90),
            chance.uniform(3000, 5000, 90),
            chance.choice(["north", "south"], 90),
        )
    ]
    bench.drop(write("whales.csv", "\n".join([f"size,{HOSTILE},sea,kind", *rows])))
    bench.says(".panel", "whales.csv, 90 rows")
    bench.choose("Hidden layers", "1")
    bench.choose("Activation", "relu")
    bench.get_by_label("exact linear pieces").check()
    bench.says(".boundary .key", "exact linear pieces")
    train(bench, 100, 60)
    assert HOSTILE in bench.inner_text(".boundary .key")
    assert HOSTILE in bench.text_content(".boundary .plot")

    bench.press("Ask about it")
    bench.box("size").fill("9")
    bench.says(".answer", "big")
    bench.press("Explain")
    bench.says(".reply", "It is big, because size=9")
    bench.press("Measure")
    bench.says(".reply", f"is {HOSTILE}")
    bench.box("Property").fill("size >= 9 -> big >= 0.5")
    bench.press("Prove it")
    bench.says(".reply >> nth=2", "proved")
    assert not bench.locator("img").count()


def test_a_real_table_whose_last_column_is_no_target(bench, corpus):
    bench.drop(corpus.parent / "tables" / "mpg.csv")
    bench.says(".learning .error", "too many for classes")
    bench.choose("Target", "mpg")
    bench.says(".layers", "origin=")
    bench.choose("Ignore", "origin")
    bench.locator(".layers", has_text="origin").wait_for(state="detached")
    bench.press("Train")
    bench.says(".test", re.compile(r"R² 0\.[89]"))
    bench.press("Ask about it")
    bench.box("Property").fill("mpg <= 1000")
    bench.press("Prove it")
    bench.says(".reply", "proved")
    assert not bench.get_by_role("button", name="Measure").count()


def test_the_answers_are_those_of_geometry(bench):
    bench.press("Wire")
    bench.box("Text form").fill("real inputs: x, y\nout = x + y >= 4\ndomain: [[0, 5], [0, 5]]")
    bench.locator(".stage .chart").wait_for()
    bench.press("Ask")
    for name in "xy":
        bench.box(name).fill("0.5")
    bench.press("Measure")
    bench.says(".reply", "No point within")
    safe, unsafe = map(float, re.findall(r"\d+\.?\d*", bench.inner_text(".reply"))[:2])
    assert 1.45 < safe < 1.5 <= unsafe < 1.55
    assert bench.locator(".plot .safe").count() == 1
    bench.box("x").fill("4.5")
    assert not bench.locator(".reply .status, .plot .safe").count()
    bench.press("Explain")
    bench.says(".reply", "because x=4.5.")
    bench.box("Property").fill("x <= 3 -> out <= 0")
    bench.press("Prove it")
    bench.says(".reply", "refuted")
    assert bench.inner_text(".answer") == "out = 1"
    assert float(bench.box("x").input_value()) <= 3


# Save


def test_saving_each_form_as_its_command_does(bench, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    bench.press("XOR")
    bench.verdict("proved")
    net = saved_network(bench, tmp_path)
    bench.choose("View", "truth table")
    for name in ("Verilog", "BLIF", "Graphviz", "SVG", "Offline page", "ONNX", "Compact (.limen)"):
        path = bench.downloaded(name, tmp_path)
        content = path.read_bytes()
        path.unlink()
        assert cli(*shlex.split(bench.locator(".command code").last.inner_text())[1:])[0] == 0
        if path.suffix != ".limen":
            assert path.read_bytes() == content
    path.write_bytes(content)
    assert limen.load(path) == net


def test_a_hostile_name_stays_text(bench, tmp_path):
    bench.press("Wire")
    bench.box("Name").fill(HOSTILE)
    bench.keyboard.press("Enter")
    for place in (".editor legend", ".diagram", ".truth", ".answer", ".units"):
        bench.says(place, HOSTILE)
    assert saved_network(bench, tmp_path).outputs == (HOSTILE,)
    assert not bench.locator("img").count()


# Other hands, and other browsers


def test_every_screen_by_touch_on_a_phone(open_bench, address):
    bench = open_bench(address, PHONE)
    bench.press("Shape")
    bench.poke(".sketch .area", (0.2, 0.8), (0.8, 0.8), (0.5, 0.2))
    bench.press("Build it")
    bench.verdict("proved", "4 units")
    require_accessible(bench)

    bench.press("Formula")
    bench.box("Formula").fill("y = a")
    bench.press("Wire it myself")
    bench.verdict("refuted")
    bench.press("Join")
    bench.hit(".diagram .input")
    bench.hit(".diagram .unit")
    bench.verdict("proved")
    require_accessible(bench)

    bench.press("Learn")
    bench.says(".epoch", "epoch 0")
    bench.press("Blank page")
    bench.says(".learning .error", "paint some points")
    bench.choose("Held out", "none")
    bench.poke(".boundary .area", (0.2, 0.2), (0.8, 0.8))
    bench.press("B")
    bench.poke(".boundary .area", (0.2, 0.8), (0.8, 0.2))
    bench.says(".epoch", "epoch 0")
    train(bench, 100, 30)
    require_accessible(bench)

    bench.press("Ask about it")
    bench.poke(".stage .area", (0.15, 0.85))
    bench.says(".answer", "B")
    bench.press("Measure")
    bench.says(".reply", "is A")
    require_accessible(bench)


def test_every_screen_by_the_keyboard_alone_in_the_dark(open_bench, address):
    bench = open_bench(address, LAPTOP | {"color_scheme": "dark"})

    def reach(target, *keys):
        element = target.element_handle()
        for _ in range(150):
            if element.evaluate("(element) => element === document.activeElement"):
                break
            bench.keyboard.press("Tab")
        else:
            pytest.fail(f"Tab never reaches {target}")
        for key in keys:
            bench.keyboard.press(key)

    def push(name):
        reach(bench.get_by_role("button", name=name, exact=True), "Enter")

    reach(bench.box("Formula"), "Control+a", *"y=a|b", "Enter")
    bench.verdict("proved")
    push("Wire it myself")
    bench.verdict("refuted")
    push("Connect")
    bench.box("weight from a").wait_for()
    bench.keyboard.press("Enter")  # the focus stays, and the next source is offered
    bench.verdict("proved")
    require_accessible(bench)
    push("Ask")
    push("Measure")
    bench.says(".reply", "It takes 1 flip")
    push("Learn")
    bench.says(".epoch", "epoch 0")
    reach(bench.locator(".boundary .plot"), "ArrowLeft", "Enter")
    assert bench.locator(".boundary .dot").count() == 401
    push("Map of h1")
    reach(bench.box("bias"), "Control+a", "2")
    push("Step")
    bench.says(".step", "gradient")
    require_accessible(bench)
    push("Save")
    require_accessible(bench)
    with bench.expect_download():
        push("Text (.net)")


def test_one_pass_in_firefox(address, tmp_path):
    program = shutil.which("firefox-esr") or shutil.which("firefox") or absent("needs Firefox")
    with firefox(program, tmp_path) as page:
        page.call("Navigate", url=address)
        page.press("Wire it myself")
        page.says("status", "refuted")
        page.fill("Text form", XOR)
        page.says("status", "proved")
        page.call("Refresh")
        page.says("status", "proved")
        page.press("Learn")
        page.says("epoch", "epoch 0")
        page.press("Blobs", "Train")
        page.says("training", "100% right")
        page.press("Pause", "Ask about it")
        page.says("answer", "sure")
        page.press("Explain")
        page.says("reply", "proved")
