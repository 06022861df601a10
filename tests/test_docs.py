"""The examples in the manual run, and print what it says."""

import doctest
import re
import runpy
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from conftest import absent

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(text):
    """Each command in a block, with the output that the block shows after it, if any."""
    for kind, block in re.findall(r"(?ms)^```(\w*)\n(.*?)^```", text):
        if kind == "console":
            yield from re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)
        elif not kind:
            yield from ((line, "") for line in re.findall(r"(?m)^(?:limen|yosys) .*", block))


def differences(text, cli):
    for command, expected in commands(text):
        program, *arguments = shlex.split(command, comments=True)
        if program == "limen":
            status, out, err = cli(*arguments)
        else:
            tool = shutil.which(program) or absent(f"needs {program}")
            done = subprocess.run([tool, *arguments], capture_output=True, text=True)
            status, out, err = done.returncode, done.stdout, done.stderr
        same = doctest.OutputChecker().check_output(expected, out + err, doctest.ELLIPSIS)
        if not same if expected else status:
            yield f"$ {command}\n{out}{err}"


@pytest.fixture
def in_a_clone(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # `limen open` would serve until it is stopped. tests/workbench tries the server.
    monkeypatch.setattr("limen.workbench.server.serve", lambda file, *_: file and file.stat())


@each_page
def test_examples(page, cli, in_a_clone):
    text = page.read_text("utf-8")
    assert not "".join(differences(text, cli))
    example = doctest.DocTestParser().get_doctest(text.replace("```", ""), {}, page.name, "", 0)
    assert doctest.DocTestRunner().run(example).failed == 0


def test_a_wrong_example_would_be_seen(cli):
    text = "```console\n$ limen run and x=1 y=1\nout\n0\n```\n```\nlimen run absent\n```\n"
    assert len(list(differences(text, cli))) == 2


def exists(target, anchor):
    if not anchor or not target.exists():
        return target.exists()
    titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8"))
    return anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]


@each_page
def test_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8"))
    assert not [link for link in links if not exists(page.parent / (link[0] or page.name), link[1])]


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    assert not [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme]


def test_the_front_page_picture_is_made_by_its_example(in_a_clone, monkeypatch):
    monkeypatch.setattr(sys, "argv", ["front_page.py"])
    runpy.run_path("examples/front_page.py")
    assert Path("limen.png").stat().st_size > 10_000
