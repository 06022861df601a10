import numpy as np
import pytest
from milp_oracle import network_of, random_layers

import limen
from limen import Network, check

NET = Network.parse("real inputs: a, b; h = relu(a - b); top = h + b; low = a - h")
HEAD = "".join(f"(declare-const {name} Real)\n" for name in ("X_0", "X_1", "Y_0", "Y_1"))
BOX = "(assert (>= X_0 0))\n(assert (<= X_0 1))\n(assert (<= 0 X_1 2.0))\n"


@pytest.mark.parametrize(
    ("assertions", "status"),
    [
        (BOX + "(assert (>= Y_0 2.1))", "proved"),
        (BOX + "(assert (>= Y_0 2))", "refuted"),
        (BOX + "(assert (> Y_0 2))", "proved"),
        (BOX + "(assert (or (and (<= Y_0 -1e-3)) (and (>= Y_1 0.5) (<= X_1 .6))))", "refuted"),
        (BOX + "(assert (<= (- Y_0 Y_1) (- 0.1)))", "proved"),
        (BOX + "(assert (>= (+ (* 2 Y_0) (* -1.0 X_1) (/ Y_1 2)) 2.6))", "proved"),
        (BOX + "(assert (not (=> (> X_0 X_1) (= Y_0 X_0))))", "proved"),
        (BOX + "(assert (>= X_0 3)) (assert (>= Y_0 0))", "proved"),
        (BOX + "(set-logic QF_LRA)\n; (a comment\n(check-sat)", "refuted"),
        (
            "(assert (or (and (>= X_0 0) (<= X_0 1) (>= X_1 0) (<= X_1 1) (>= Y_0 1.5))\n"
            "(and (>= X_0 5) (<= X_0 6) (>= X_1 0) (<= X_1 1) (<= Y_0 4.5))))",
            "proved",
        ),
    ],
)
def test_what_a_file_asserts_is_a_counterexample(assertions, status, write):
    assert check(NET, limen.read(write("p.vnnlib", HEAD + assertions))).status == status


@pytest.mark.parametrize(("radius", "status"), [(0.001, "proved"), (0.5, "refuted")])
def test_a_box_with_more_digits_than_a_float_has_is_as_easy(radius, status, write):
    net = network_of(random_layers(0, (200, 20, 1)))
    centre = np.random.default_rng(0).random(200)
    lines = [f"(declare-const {name} Real)" for name in ("Y_0", *(f"X_{k}" for k in range(200)))]
    for k, x in enumerate(centre):
        lines.append(f"(assert (<= {x - radius:.25f} X_{k} {x + radius:.25f}))")
    lines.append(f"(assert (>= Y_0 {net(centre)[0] + 3}))")
    assert (
        check(net, limen.read(write("p.vnnlib", "\n".join(lines))), effort=0.002).status == status
    )


def test_a_file_from_windows(write):
    text = (HEAD + BOX + "(assert (>= Y_0 2.1))").replace("\n", "\r\n").replace(" ", "\t")
    assert check(NET, limen.read(write("P.VNNLIB", text.encode("utf-16"))))


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (HEAD, "no .assert"),
        (HEAD + "(assert (>= Y_2 0))", "line 5: 'Y_2' is not declared"),
        (HEAD + "(assert (>= Y_0 0,5))", "line 5: '0,5' is not a number"),
        (HEAD + "(assert (>= Y_0 0)", "line 5: this bracket is never closed"),
        (HEAD + "(assert (>= Y_0 0)))", "line 5: unexpected '\\)'"),
        (HEAD + "(assert (sin Y_0))", "line 5: expected an operator"),
        ("(declare-const X_1 Real) (assert (>= X_1 0))", "X_0 must be declared"),
        ("(declare-const speed Real)", "line 1: a declaration is"),
        ("(vnnlib-version <2.0>)", "VNN-LIB 1.0"),
        (HEAD + BOX + "((assert (>= Y_0 3)))", "line 8: expected .declare-const"),
        (HEAD + BOX + "(check-sat\n(assert (>= Y_0 3)))", "line 8: expected .declare-const"),
        (HEAD + "(assert (>= Y_0 1e999))", "line 5: '1e999' is too large"),
        ("(" * 20_000, "nested more than"),
    ],
    ids=range(13),
)
def test_faults_have_their_place(text, words, write):
    with pytest.raises(limen.LimenError, match=f"p.vnnlib.*{words}"):
        limen.read(write("p.vnnlib", text))


def test_the_sizes_must_be_the_networks(write):
    spec = limen.read(write("p.vnnlib", "(declare-const X_0 Real) (assert (>= X_0 0))"))
    with pytest.raises(limen.NetworkError, match="2 inputs and 2 outputs, and the property has 1"):
        check(NET, spec)


@pytest.mark.parametrize("answer", ["sat", "unsat"])
def test_limen_decides_the_properties_that_it_exports(answer, tmp_path):
    net = limen.build(limen.Logic("sum = a ^ b ^ c; carry = a + b + c >= 2"))
    limen.export(net, tmp_path / "p.vnnlib", answer=answer)
    verdict = check(net.to_relu(), limen.read(tmp_path / "p.vnnlib"))
    assert verdict.status == {"sat": "refuted", "unsat": "proved"}[answer]


def test_a_product_of_signals_is_refused_at_its_line(write):
    spec = limen.read(write("p.vnnlib", HEAD + BOX + "(assert (>= (* X_0 Y_0) 1))"))
    with pytest.raises(limen.ReadError, match=r"p\.vnnlib, line 8: .*not linear"):
        check(NET, spec)
