"""Photograph the workbench at work: python examples/workbench_pictures.py [FOLDER]

It needs Chromium, and `pip install playwright`.
"""

import io
import shutil
import subprocess
import sys
from pathlib import Path

from PIL import Image
from playwright.sync_api import sync_playwright

FOLDER = Path(sys.argv[1] if len(sys.argv) > 1 else ".")
FILES = Path(__file__).parent / "files"
COMMAND = [sys.executable, "-m", "limen", "open", "--no-browser", "--port", "0"]


def photograph(page, name):
    page.mouse.move(0, 0)
    page.locator(".notice").first.wait_for(state="detached")
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    few_colours = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=3)
    few_colours.save(FOLDER / name, optimize=True)


def work(page):
    def press(name):
        page.get_by_role("button", name=name, exact=True).click()

    def wait(selector, words):
        page.locator(selector).filter(has_text=words).first.wait_for()

    press("Learn")
    wait(".epoch", "epoch 0")
    press("Train")
    wait(".test", "100% right")
    press("Pause")
    photograph(page, "workbench.png")

    press("Ask about it")
    for name, value in {"x": "-5", "y": "3.5"}.items():
        page.get_by_role("textbox", name=name, exact=True).fill(value)
    press("Measure")
    wait(".reply", "proved")
    photograph(page, "workbench-ask.png")

    press("Wire")
    page.locator("header input").set_input_files(FILES / "task.logic")
    wait(".status", "refuted")
    page.locator("header input").set_input_files(FILES / "homework" / "ben.net")
    wait(".status", "a=1 b=1 c=1")
    photograph(page, "workbench-wire.png")


with subprocess.Popen(COMMAND, stdout=subprocess.PIPE, text=True) as server:
    try:
        with sync_playwright() as playwright:
            browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
            page = browser.new_page(viewport={"width": 1280, "height": 716})
            page.set_default_timeout(120_000)
            page.goto(server.stdout.readline().strip())
            work(page)
    finally:
        server.terminate()
