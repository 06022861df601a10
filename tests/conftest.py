import os
import shutil
from pathlib import Path

import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

from limen.cli import main

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=100
)
settings.load_profile("seeded")
# Hypothesis also draws constants from the modules loaded so far, which depend on the tests' order.
providers._get_local_constants = lambda: providers._local_constants

ROOT = Path(__file__).parents[1]
CORPUS = Path(os.environ.get("LIMEN_CORPUS", ROOT.parent / "shared" / "corpus"))


def absent(reason):
    """Skip, unless this run promised to provide everything."""
    (pytest.fail if os.environ.get("LIMEN_NO_SKIP") else pytest.skip)(reason)


@pytest.fixture(scope="session")
def corpus():
    if not (CORPUS / "logic").is_dir():
        absent("needs the public test data; set LIMEN_CORPUS to its folder")
    return CORPUS / "logic"


@pytest.fixture(scope="session")
def abc():
    return shutil.which("berkeley-abc") or shutil.which("abc") or absent("needs berkeley-abc")


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    program = shutil.which("chromium") or absent("needs chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def visit(browser):
    """Opens a file. Any message in the console, and any request but for the file, is a fault."""
    faults, contexts = [], []

    def open_page(path, script=None, **settings):
        contexts.append(browser.new_context(**settings))
        page, own = contexts[-1].new_page(), (path.as_uri(), "data:", "blob:")
        page.set_default_timeout(60_000)
        page.on("console", lambda message: faults.append(message.text))
        page.on("pageerror", faults.append)
        page.on("request", lambda sent: sent.url.startswith(own) or faults.append(sent.url))
        if script:  # which runs before the page's own
            page.add_init_script(script)
        page.goto(path.as_uri())
        return page

    open_page.faults = faults
    yield open_page
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file


@pytest.fixture
def cli(capfd):
    def run(*arguments):
        with pytest.raises(SystemExit) as stop:
            main([str(each) for each in arguments])
        return (stop.value.code, *capfd.readouterr())

    return run
