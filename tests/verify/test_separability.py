"""Over real rows, a "yes" is a unit that works, and a "no" has an exact witness."""

from fractions import Fraction

import numpy as np
import pytest

import limen
from limen.verify import farkas


def assert_confirmed(X, y):
    X, y, answer = np.array(X, float), np.array(y, bool), limen.separable(X, y)
    if answer:
        assert answer.network(X)[:, 0].tolist() == y.tolist()
        return True
    total = 0
    for each in answer.witnesses:
        assert type(each.times) is int and each.times > 0 and each.label == y[each.row]
        row = np.array([Fraction(x if x % 1 == 0 else repr(x)) for x in [*X[each.row].tolist(), 1]])
        total = total + each.times * (1 if each.label else -1) * row
    assert len(total) and not total.any()
    return False


@pytest.mark.parametrize("far", [1e10, 1e15, 1e100])
def test_an_outlier_does_not_hide_the_unit(far):
    assert assert_confirmed([[0], [1], [2], [far]], [0, 0, 1, 1])
    assert assert_confirmed([[-far], [1], [2], [3]], [1, 1, 0, 0])
    assert not assert_confirmed([[0], [1], [2], [far]], [0, 1, 0, 1])


@pytest.mark.parametrize("seed", range(20))
def test_rows_of_very_different_sizes(seed):
    chance = np.random.default_rng(seed)
    width = int(chance.integers(1, 5))
    X = chance.normal(size=(200, width)) * 10.0 ** chance.choice([0, 0, 0, 12], (200, 1))
    y = X @ chance.normal(size=width) > 0.3
    assert assert_confirmed(X, y)
    near = np.flatnonzero(y & (abs(X).max(axis=1) < 100))[:2]
    X = X.round(3)
    inside = np.round(X[near].mean(axis=0), 4)
    assert not assert_confirmed([*X, inside], [*y, False])


def test_a_wide_no_is_exact_too():
    chance = np.random.default_rng(0)
    assert not assert_confirmed(chance.normal(size=(400, 55)).round(1), chance.random(400) < 0.5)


def test_no_is_not_said_without_a_witness(monkeypatch):
    monkeypatch.setattr(farkas, "_WORK", 0)
    with pytest.raises(limen.LimitError, match="exact proof"):
        limen.separable([[0.5], [1], [2]], [0, 1, 0])


@pytest.mark.parametrize("seed", range(60))
def test_each_side_of_the_alternative_is_a_certificate(seed):
    chance = np.random.default_rng(seed)
    rows = chance.integers(-2, 3, (chance.integers(1, 9), chance.integers(1, 5))).astype(object)
    rows = rows * np.array([Fraction(1, int(k)) for k in chance.integers(1, 4, rows.shape[1])])
    times, direction = farkas.alternative(rows.tolist())
    if direction is None:
        assert min(times) >= 0 and any(times) and not (np.array(times, object) @ rows).any()
    else:
        assert (rows @ np.array(direction) > 0).all()
