"""One unit or not, against the published counts; and units back to formulas."""

import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import limen
from limen import Logic, Network
from oracles import all_rows


def assert_certified(answer, X, y):
    if answer:
        assert np.array_equal(X @ np.array(answer.weights) >= answer.threshold, y)
        return
    rows = list(answer.rows)
    times = np.array([each.times for each in answer.witnesses]) * np.where(y[rows], 1, -1)
    assert rows
    assert times.sum() == 0
    assert not (times @ X[rows]).any()


def monotone_tables(width):
    tables = [(0,), (1,)]
    for _ in range(width):
        pairs = itertools.product(tables, repeat=2)
        tables = [low + high for low, high in pairs if all(map(int.__le__, low, high))]
    return np.array(tables, bool)


def monotone_classes(width):
    """A monotone table for each class under permuted inputs, and the unate ones it stands for.

    A function that is not unate cannot be one unit.
    """
    tables = monotone_tables(width)
    grids = tables.reshape(-1, *(2,) * width)
    worth = 1 << np.arange(1 << width)
    keys = [
        grids.transpose(0, *order).reshape(len(tables), -1) @ worth
        for order in itertools.permutations(range(1, width + 1))
    ]
    _, firsts, counts = np.unique(np.min(keys, axis=0), return_index=True, return_counts=True)
    for first, count in zip(firsts, counts):
        read = sum((grids[first] != np.flip(grids[first], axis)).any() for axis in range(width))
        yield tables[first], int(count << read)


@pytest.mark.parametrize(
    ("width", "functions", "weight"),
    [(1, 4, 1), (2, 14, 1), (3, 104, 2), (4, 1882, 3), (5, 94572, 5)],
)
def test_the_published_counts(width, functions, weight):
    X, total, largest = all_rows(width), 0, 0
    for y, count in monotone_classes(width):
        flipped = X ^ (np.arange(width) % 2 == 0)
        answer = limen.separable(flipped, y)
        net = limen.build(Logic.from_table(flipped, y), effort=1 if answer else 0)
        assert_certified(answer, flipped, y)
        assert (net.n_units <= 1) == bool(answer)
        if answer:
            total, largest = total + count, max(largest, *map(abs, answer.weights))
            assert np.abs(net.weights.data).sum() <= sum(map(abs, answer.weights))
    assert (total, largest) == (functions, weight)


def test_every_function_of_three_inputs():
    X, found = all_rows(3), 0
    for y in all_rows(8):
        assert_certified(answer := limen.separable(X, y), X, y)
        found += bool(answer)
    assert found == 104


def test_xor_is_refused_by_its_four_rows():
    answer = limen.separable(Logic("a ^ b"))
    assert sorted(answer.rows) == [0, 1, 2, 3]
    with pytest.raises(limen.NetworkError, match="no single unit"):
        _ = answer.network


def test_a_dont_care_makes_xor_one_unit():
    spec = Logic.from_table([[0, 0], [0, 1], [1, 0]], [0, 1, 1], missing="dont-care")
    assert limen.check(limen.separable(spec).network, spec)


def test_weights_are_least():
    answer = limen.separable(Logic("100*a + 51*b + 50*c + 3*d >= 101"))
    assert (answer.weights, answer.threshold, answer.minimal) == ((3, 2, 2, 1), 4, True)


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=9), st.integers(-12, 20))
def test_an_explanation_is_the_unit(weights, threshold):
    names = [f"x{index}" for index in range(len(weights))]
    head = f"inputs: {', '.join(names)}\n"
    total = " + ".join(f"{weight}*{name}" for weight, name in zip(weights, names))
    net = Network.parse(f"{head}y = {total} >= {threshold}")
    X = all_rows(len(weights))
    assert np.array_equal(Logic(head + limen.explain(net, "y"))(X)[:, 0], X @ weights >= threshold)


def test_a_wide_majority_is_explained_as_a_count():
    total = " + ".join(f"x{index}" for index in range(15))
    assert limen.explain(Network.parse(f"y = {total} >= 8"), "y") == f"{total} >= 8"


def test_the_commands(cli):
    assert cli("separable", "--logic", "a & b")[:2] == (0, "one unit: y = a + b >= 2\n")
    status, out, _ = cli("separable", "--logic", "s = a ^ b; c = a & b")
    assert status == 1
    assert "no single unit computes s" in out
    assert cli("explain", "xor-2")[1].count("\n") == 2
    assert cli("explain", "xor", "nothing")[0] == 2
