"""Every public circuit without latches, against ABC or against its own cubes."""

import numpy as np
import pytest

import limen
from conftest import CORPUS
from oracles import abc_says_equal, all_rows, by_covers, by_cubes, by_weights


def names(*patterns):
    paths = sorted(path for pattern in patterns for path in CORPUS.glob(f"logic/{pattern}"))
    return [
        f"{path.parent.name}/{path.name}" for path in paths if b".latch" not in path.read_bytes()
    ] or ["none"]


def built(path):
    """At little effort, which makes the same kinds of move as much does.

    The few largest go gate by gate, since each would take a minute; the benchmarks build them.
    """
    size = path.stat().st_size if path.suffix == ".aig" else 0
    options = {"method": "textbook"} if size > 70_000 else {"effort": 0.01 * (size <= 40_000)}
    net = limen.build(limen.read(path), **options)
    assert net.verdict
    assert np.abs(net.weights.data).max(initial=0) <= 255
    return net


@pytest.mark.parametrize("name", names("iscas85/*", "mcnc_blif/*", "epfl/*.aig"))
def test_circuits_against_abc(name, corpus, abc, tmp_path):
    assert abc_says_equal(abc, corpus / name, built(corpus / name), tmp_path)


@pytest.mark.parametrize("name", names("mcnc_pla*/*"))
def test_plas_against_their_cubes(name, corpus):
    X, expected, cares = by_cubes((corpus / name).read_text(), np.random.default_rng(0))
    assert np.array_equal(limen.read(corpus / name).cares(X), cares)
    assert np.array_equal(by_weights(built(corpus / name), X)[cares], expected[cares])


@pytest.mark.parametrize("name", names("mcnc_blif_exdc/*"))
def test_external_dont_cares_against_their_cubes(name, corpus):
    net = built(corpus / name)
    X = all_rows(len(net.inputs))
    expected, free = (by_covers(part, X) for part in (corpus / name).read_text().split(".exdc"))
    assert np.array_equal(limen.read(corpus / name).cares(X), ~free)
    assert np.array_equal(by_weights(net, X)[~free], expected[~free])


def test_a_wrong_weight_in_the_multiplier_is_refuted(corpus, abc, tmp_path):
    path = corpus / "iscas85/c6288.bench"
    net = built(path)
    unit = net.n_units // 2
    source = net.weights[[unit]].indices[0]
    wrong = net.with_weight(source, unit, -net.weights[unit, source])
    example = limen.check(wrong, limen.read(path)).counterexample
    assert not np.array_equal(wrong(example.inputs), net(example.inputs))
    assert not abc_says_equal(abc, path, wrong, tmp_path)
