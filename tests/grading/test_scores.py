"""Scores, against shares that are counted by hand."""

import numpy as np
import pytest

import limen
from limen import Logic, Network, Pattern
from limen.grading.scores import score


def score_of(net, spec, **options):
    net = Network.parse(net) if isinstance(net, str) else net
    return score(net, spec, limen.check(net, spec, **options), **options)


def names(count):
    return [f"x{k}" for k in range(count)]


def test_the_mean_of_the_shares_on_true_and_false_rows():
    assert score_of("y = a + b >= 1", Logic("a ^ b")) == 75
    assert score_of("y = a + b >= 2", Logic("a & b")) == 100
    assert score_of("y = -a - b >= -1", Logic("a & b")) == 0
    assert score_of("y = a + b + c >= 2", Logic("a & b & c")) == round(50 + 50 * 4 / 7, 1)
    assert score_of("y = p + q >= 1", Logic("a ^ b"), by_position=True) == 75
    assert score_of("y = -a - b >= 0; classes: [1, 0]", Logic("a ^ b")) == 75


@pytest.mark.parametrize("width", [2, 8, 24, 60])
@pytest.mark.parametrize("values", [(0, 0), (0, 1), (1, 0)])
def test_a_constant_gets_half(width, values):
    rare = " & ".join(f"{'~' * (k % 2)}{name}" for k, name in enumerate(names(width)))
    head = f"inputs: {', '.join(names(width))}; "
    units = f"p = 0*x0 >= {1 - values[0]}; q = 0*x0 >= {1 - values[1]}"
    assert score_of(head + units, Logic(f"p = {rare}; q = {' | '.join(names(width))}")) == 50


def test_one_wrong_row_in_a_billion_is_not_full_marks():
    total = " + ".join(names(30))
    assert score_of(f"y = {total} >= 15", Logic(f"y = {total} >= 15 & {total} < 30")) >= 99
    assert score_of(f"y = {total} >= 15", Logic(f"y = {total} >= 15 & {total} < 30")) < 100


def test_dont_cares_do_not_count():
    spec = Logic.from_table([[0, 0], [0, 1], [1, 0]], [0, 1, 1], missing="dont-care")
    assert score_of("inputs: x0, x1; y = x0 >= 1", spec) == 75


def test_in_time():
    spec = Logic("y = a & a[t-1] & a[t-2]")
    assert score_of("inputs: a; y = 0*a >= 1", spec) == 50
    assert 80 < score_of("y = a + a[t-1] >= 2", spec) < 100
    late = limen.build(Logic("y = a & a[t-1]"), method="mcculloch-pitts")
    assert abs(score_of(late, spec) - score_of("y = a + a[t-1] >= 2", spec)) < 3


def test_patterns():
    spec = Pattern("(ab|cd)+ef")
    assert score_of(limen.build(Pattern("zz")), spec) == 50
    assert 55 < score_of(limen.build(Pattern("(ab|cd)ef")), spec) < 95
    assert np.mean(limen.build(spec).matches([text[:4] for text in spec.near_matches(99, 8)])) > 0.1


def test_a_shape_gets_its_intersection_over_the_union():
    square = limen.Region([(0, 0), (2, 0), (2, 2), (0, 2)])
    shifted = limen.build(limen.Region([(1, 0), (3, 0), (3, 2), (1, 2)]))
    assert score_of(shifted, square) == 33.3
    assert score_of("real inputs: x, y; inside = 0*x >= 1", square) == 0


def test_a_function_gets_the_share_of_its_domain():
    spec = limen.Function("x", {"x": (0, 1)}, error=0.1)
    assert score_of("real inputs: x; y = 0.8*x", spec) == pytest.approx(50, abs=3)
