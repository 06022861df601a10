"""The workbench as its user feels it, in Chromium: python benchmarks/workbench.py

Every time is taken inside the page, and ends when the browser is about to draw the answer.
"""

import shutil
import subprocess
from statistics import median

from playwright.sync_api import sync_playwright

from common import LIMEN, header, row

RUNS, EDITS = 5, 20
LEARNED = 95  # percent of the held-out points that are right
LONGEST_RUN = 20  # seconds
ADDER = "sum = a ^ b ^ c\ncarry = a + b + c >= 2"

TRAIN = """([learned, longest]) => new Promise((resolve) => {
    const play = document.querySelector(".play"), start = performance.now();
    let frames = 0;
    const watcher = new MutationObserver(() => {  // the epoch is written as each frame is drawn
        const seconds = (performance.now() - start) / 1000;
        const right = parseFloat(document.querySelector(".test strong").textContent);
        frames++;
        if (right < learned && seconds < longest) return;
        watcher.disconnect();
        play.click();
        resolve([frames / seconds, seconds, right, document.querySelector(".epoch").textContent]);
    });
    watcher.observe(document.querySelector(".epoch"), { childList: true });
    play.click();
})"""

EDIT = """(control, [text, status]) => new Promise((resolve) => {
    const stage = document.querySelector(".stage"), start = performance.now();
    const watcher = new MutationObserver(() => {
        if (!stage.querySelector(`.status.${status}`)) return;
        watcher.disconnect();
        requestAnimationFrame(() => resolve(performance.now() - start));
    });
    watcher.observe(stage, { subtree: true, childList: true });
    if (text === null) return control.click();
    control.value = text;
    control.dispatchEvent(new Event("input"));
})"""


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def box(page, name):
    return page.get_by_role("textbox", name=name, exact=True)


def edits(page):
    """Each edit breaks a full adder, or mends it."""
    box(page, "Formula").fill(ADDER)
    button(page, "Build it").click()
    page.locator(".status.proved").wait_for()
    button(page, "Wire").click()
    weight, text = box(page, "weight from carry"), box(page, "Text form")
    right = text.input_value()
    kinds = {
        "a weight": [(weight, "-1"), (weight, "-2")],
        "the text form": [(text, right.replace(">= 2", ">= 3")), (text, right)],
        "a cut, and Undo": [(button(page, "Cut carry"), None), (button(page, "Undo"), None)],
    }
    header("An edit to", "Median to its verdict, ms", "Slowest")
    for kind, pair in kinds.items():
        times = [
            control.evaluate(EDIT, [typed, status])
            for _ in range(EDITS // 2)
            for (control, typed), status in zip(pair, ("refuted", "proved"))
        ]
        row(kind, f"{median(times):.0f}", f"{max(times):.0f}")


def spiral(page):
    """With the settings that the screen opens with. Reset takes the next seed."""
    button(page, "Learn").click()
    header("Seed", "Frames a second", f"Seconds to {LEARNED}%", "Held-out points right", "At")
    for seed in range(RUNS):
        page.locator(".epoch").filter(has_text="epoch 0").wait_for()
        rate, seconds, right, epoch = page.evaluate(TRAIN, [LEARNED, LONGEST_RUN])
        row(seed, f"{rate:.0f}", f"{seconds:.1f}", f"{right}%", epoch)
        button(page, "Reset").click()


if __name__ == "__main__":
    command = [*LIMEN, "open", "--no-browser", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            with sync_playwright() as playwright:
                browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
                page = browser.new_page(viewport={"width": 1280, "height": 800})
                page.goto(server.stdout.readline().strip())
                edits(page)
                spiral(page)
        finally:
            server.terminate()
