"""The demo and its tour, in a real browser."""

import shlex
from dataclasses import replace

import pytest

import limen
from limen import gallery
from limen.gallery.tour import CHAPTERS
from limen.gallery.trials import TRIALS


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
