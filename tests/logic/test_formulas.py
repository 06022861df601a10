import random

import numpy as np
import pytest

import limen
from limen import Logic
from networks import formula
from oracles import all_rows


def column(text):
    spec = Logic(f"inputs: a, b, c; {text}")
    return spec(all_rows(3))[:, 0].tolist()


@pytest.mark.parametrize(
    ("texts", "meaning"),
    [
        ("a & b; a && b; a AND b; a ∧ b; a*b; And(a, b)", lambda a, b, c: a and b),
        ("a | b; a || b; a or b; a ∨ b", lambda a, b, c: a or b),
        ("a ^ b; a XOR b; a ⊕ b; a != b; a + b == 1", lambda a, b, c: a != b),
        ("~a; !a; not a; NOT(a); ¬a; 1 - a; a == 0", lambda a, b, c: not a),
        ("a nand b; NAND(a, b); not a + b >= 2", lambda a, b, c: not (a and b)),
        ("nor(a, b, c); (a | b) nor c", lambda a, b, c: not (a or b or c)),
        ("a -> b; a → b; a => b; a <= b; ~a + b >= 1", lambda a, b, c: not a or b),
        ("a <-> b; a ↔ b; a xnor b; a == b", lambda a, b, c: a == b),
        ("a -> b -> c", lambda a, b, c: not a or not b or c),
        ("a <-> b <-> c; xor(a, b, c)", lambda a, b, c: (a == b) == c),
        ("a | b & c", lambda a, b, c: a or (b and c)),
        ("a | b ^ c", lambda a, b, c: a or b != c),
        ("a ^ b & c", lambda a, b, c: a != (b and c)),
        ("not a and b", lambda a, b, c: not a and b),
        ("a + b >= 1 & c", lambda a, b, c: (a or b) and c),
        ("a + b + c >= 2; majority(a, b, c); a + b + c > 1.5", lambda a, b, c: a + b + c >= 2),
        ("1 <= a + b + c < 3", lambda a, b, c: 1 <= a + b + c < 3),
        ("0.1*a + 0.7*b >= 0.8; 2*a*b >= 2", lambda a, b, c: a and b),
        ("1; true; a | ~a; a & False | TRUE", lambda a, b, c: True),
    ],
)
def test_spellings_and_precedence(texts, meaning):
    for text in texts.split(";"):
        assert column(text) == [bool(meaning(*row)) for row in all_rows(3).tolist()], text


@pytest.mark.parametrize("seed", range(40))
def test_random_formulas_build_to_what_python_computes(seed):
    text, meaning = formula(random.Random(seed), "abcde", 2 + seed // 3)
    net = limen.build(Logic(text))
    table = net.truth_table()
    assert net.verdict
    assert table.Y[:, 0].tolist() == [meaning(dict(zip(net.inputs, x))) for x in table.X.tolist()]


def test_named_parts_and_the_order_of_names():
    spec = Logic("y = half ^ c\nhalf = b ^ a\ncount = a + b + c\nmany = count >= 2")
    assert (spec.inputs, spec.outputs) == (("c", "b", "a"), ("y", "many"))
    assert Logic("p = a ^ b; q = p & a; outputs: q, p, a").outputs == ("q", "p", "a")
    assert Logic("x & y").outputs == ("out",)
    assert Logic("android | nothing").inputs == ("android", "nothing")


def test_deep_nesting_needs_no_recursion():
    assert column("(" * 5000 + "a" + " ^ b)" * 5000) == column("a")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a + b", r"\+ is never OR"),
        ("a*b + c", r"\+ is never OR"),
        ("y = a\nz = (a + b) & c", r"line 2: .*\+ is never OR"),
        ("a & 2", "is a number"),
        ("a nand b nand c", "not associative"),
        ("a' + b >= 1", "NOT is written"),
        ("y = a = b", "comparison is written =="),
        ("a & b\na | b", "needs a name"),
        ("y = a[t-1]; initially: a = 1", "a defined name"),
        ("y = sin(a)", "not a function"),
        ("real inputs: x; y = x >= 1", "no place here"),
    ],
)
def test_bad_formulas(text, message):
    with pytest.raises(limen.ReadError, match=message):
        Logic(text)


def test_python_functions():
    adder = Logic(lambda a, b, c: {"sum": a ^ b ^ c, "carry": a + b + c >= 2})
    assert limen.check(limen.build(adder), Logic("sum = a ^ b ^ c; carry = a + b + c >= 2"))
    spec = Logic.from_function(lambda a, b: a - b if a >= b else None, {"b": 2, "a": 3})
    assert spec.inputs == ("b[0]", "b[1]", "a[0]", "a[1]", "a[2]")
    X = all_rows(5)
    b, a = X[:, :2] @ [1, 2], X[:, 2:] @ [1, 2, 4]
    net = limen.build(spec)
    assert np.array_equal((net(X) @ [1, 2, 4])[a >= b], (a - b)[a >= b])
    assert "apart from 18 don't-cares" in str(net.verdict)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Logic(lambda a: ~a), "at a=0 the function gave '-1'"),
        (lambda: Logic(lambda a: a / 2), "whole number"),
        (lambda: Logic(lambda *bits: 0), "does not name its inputs"),
        (lambda: Logic.from_function(lambda a: a, {"a": 3}, {"y": 2}), "at a=4"),
        (lambda: Logic.from_function(lambda a: a, {"a": 3}, ["p", "q"]), "each of p, q"),
        (lambda: Logic.from_function(lambda a: a, {"a": 64}), "limit"),
        (lambda: Logic.from_table([[0], [0]], [0, 1]), "row 1 contradicts row 0"),
    ],
)
def test_bad_functions(make, message):
    with pytest.raises(limen.LimenError, match=message):
        make()


@pytest.mark.parametrize("width", range(1, 9))
def test_tables_keep_every_row(width):
    X = all_rows(width)
    Y = np.random.default_rng(width).random((len(X), 6)) < [0, 0.1, 0.5, 0.5, 0.9, 1]
    assert np.array_equal(Logic.from_table(X[::-1], Y[::-1])(X), Y)
