"""Starting the real server, and working its page as a user does."""

import subprocess
import sys
import tempfile
from contextlib import contextmanager

LAPTOP = {"viewport": {"width": 1280, "height": 800}}
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
PATIENCE = 120  # seconds to wait for anything, on a machine that is busy
HOSTILE = "</script><img src=x onerror=alert(1)>"

_DROP = """(element, [name, bytes]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([new Uint8Array(bytes)], name));
    element.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


@contextmanager
def served(*arguments, port=0):
    """The process of `limen open`, with its `address`."""
    command = [sys.executable, "-m", "limen", "open", "--no-browser", "--port", port, *arguments]
    with tempfile.TemporaryFile("w+") as log:
        pipes = {"stdout": subprocess.PIPE, "stderr": log}
        with subprocess.Popen(list(map(str, command)), text=True, **pipes) as server:
            try:
                server.address = server.stdout.readline().strip()
                yield server
            finally:
                server.terminate()
        log.seek(0)
        complaints = log.read()
    assert "Traceback" not in complaints, complaints


class Bench:
    """A page of the workbench. On a phone every press is a touch."""

    def __init__(self, page, touch=False):
        self.page, self.touch = page, touch

    def __getattr__(self, name):
        return getattr(self.page, name)

    def hit(self, target, **place):
        target = self.page.locator(target) if isinstance(target, str) else target
        (target.tap if self.touch else target.click)(**place)

    def press(self, *names):
        for name in names:
            self.hit(self.page.get_by_role("button", name=name, exact=True))

    def choose(self, name, option):
        self.page.get_by_role("combobox", name=name).select_option(label=option)

    def box(self, name):
        return self.page.get_by_role("textbox", name=name, exact=True)

    def poke(self, area, *shares):
        """Press at places in a chart, given as shares of its width and height from the top left."""
        size = self.page.locator(area).bounding_box()
        for x, y in shares:
            self.hit(area, position={"x": x * size["width"], "y": y * size["height"]})

    def says(self, selector, words):
        self.page.locator(selector).filter(has_text=words).first.wait_for()

    def verdict(self, status, words=""):
        self.says(f".stage .status.{status}", words)

    def drop(self, path):
        """As if it were dragged onto the page."""
        self.page.locator("#workbench header").evaluate(_DROP, [path.name, list(path.read_bytes())])

    def downloaded(self, name, folder):
        with self.page.expect_download() as download:
            self.press(name)
        download.value.save_as(path := folder / download.value.suggested_filename)
        return path
