"""What the driver does for every kind of specification: labels, names, timing and limits."""

import re
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest

import limen
from limen import Logic, Network, Pattern, Region
from limen.gallery.logic import parity_by_digits
from limen.verify import deadline, driver
from limen.verify.coverage import EveryRow, Proof
from limen.verify.problem import Undecided

AND, NAND = "y = a + b >= 2", "y = -a - b >= -1"


def status(text, spec, **options):
    return limen.check(Network.parse(text), spec, **options).status


@pytest.mark.parametrize("classes", ["[1, 0]", "[true, false]", '["1", "0"]', "[1.0, -1.0]"])
def test_classes_in_the_other_order_reach_the_verdict_for_logic(classes):
    spec = Logic("a & b")
    assert status(f"{AND}; classes: {classes}", spec) == "refuted"
    right = Network.parse(f"{NAND}; classes: {classes}")
    assert float(right.predict(a=1, b=1)) == 1
    assert "class labels" in limen.check(right, spec).detail and limen.check(right, spec)


def test_other_labels_fire_for_the_second():
    assert status(f'{AND}; classes: ["off", "on"]', Logic("a & b")) == "proved"


def test_a_smooth_classifier_is_checked_by_its_labels():
    for unit in ("sigmoid(3 - 2*a - 2*b)", "1 - a - b"):  # the second ties at its midpoint
        net = Network.parse(f"y = {unit}; classes: [1, 0]")
        assert net.predict([[0, 0], [0, 1], [1, 1]]).tolist() == [0, 0, 1]
        assert limen.check(net, Logic("a & b"))


def test_several_outputs_are_matched_by_label():
    units, spec = "p = a >= 1; q = -a >= 0", Logic("p = a; q = ~a")
    assert status(f'{units}; classes: ["p", "q"]', spec) == "proved"
    assert status(f'{units}; classes: ["q", "p"]', spec) == "refuted"


def test_two_networks_are_compared_by_label():
    other = Network.parse(f'{AND}; classes: ["a", "A"]')
    assert status(f'{AND}; classes: ["A", "a"]', other) == "refuted"
    assert status(f'{NAND}; classes: ["A", "a"]', other) == "proved"
    assert limen.build(other).classes == ("a", "A")
    with pytest.raises(limen.NetworkError, match="classes do not match"):
        status(f'{AND}; classes: ["cat", "dog"]', other)
    assert status(f'{AND}; classes: ["cat", "dog"]', other, by_position=True) == "proved"


def test_an_output_of_zero_that_picks_the_second_class_is_not_proved():
    net = Network.parse("h = relu(a + b - 1); y = h; classes: [0, 1]")
    assert net.predict(a=0, b=0) == 1
    assert limen.check(net, Logic("a & b")).status == "refuted"


def test_labelled_points_are_compared_by_label():
    spec = Region.from_points([[1], [2], [8], [9]], ["apple", "apple", "pear", "pear"])
    head = "real inputs: x0; "
    assert status(head + 'apple = x0 >= 5; classes: ["pear", "apple"]', spec) == "refuted"
    assert status(head + "apple = x0 >= 5", spec) == "refuted"
    assert status(head + 'apple = -x0 >= -5; classes: ["pear", "apple"]', spec) == "proved"
    assert status(head + 'pear = x0 >= 5; classes: ["apple", "pear"]', spec) == "proved"


def test_letter_case_counts_only_where_it_must():
    assert status("inputs: B, A; Y = A - B >= 1", Logic("a & ~b")) == "proved"
    assert status("inputs: a, A; y = A - a >= 1", Logic("a & ~A")) == "refuted"
    with pytest.raises(limen.NetworkError, match="do not match"):
        status("inputs: Ab, aB; y = Ab - aB >= 1", Logic("ab & ~AB"))


def test_by_position_takes_other_names_and_reports_the_networks_own():
    spec = Logic("inputs: a, b, c; y = a & ~b & c")
    assert status("inputs: p, q, r; y = p - q + r >= 2", spec, by_position=True) == "proved"
    assert status("inputs: c, a, b; y = a - b + c >= 2", spec, by_position=True) == "proved"
    net = Network.parse("inputs: p, q, r; y = q - p + r >= 2")
    example = limen.check(net, spec, by_position=True).counterexample
    assert net(example.inputs).tolist() == [example.actual["y"]]
    with pytest.raises(limen.NetworkError, match="has 2 inputs, and the specification has 3"):
        status("y = p + q >= 1", spec, by_position=True)


@pytest.mark.parametrize("text", ["y = a ^ b", "q = (s | q[t-1]) & ~r", "y = ~a & b[t-2]"])
def test_a_late_network_is_a_specification_with_its_timing(text):
    spec = Logic(text)
    late, prompt = limen.build(spec, method="mcculloch-pitts"), limen.build(spec)
    assert late.latency and limen.check(late, late)
    assert limen.check(prompt, late) and limen.check(late, prompt)
    again = limen.build(late)
    assert (again.latency, again.period) == (late.latency, late.period)
    assert limen.check(again, spec)
    twice = limen.build(late, method="mcculloch-pitts")
    assert limen.check(twice, spec)
    wrong = limen.build(Logic(text.replace("^", "|").replace("& ", "| ")))
    for net, other in ((wrong, late), (late, wrong)):
        example = limen.check(net, other).counterexample
        assert net.run(example.inputs)[example.tick].tolist() == [*example.actual.values()]


def test_the_empty_text_counts_for_a_pattern():
    assert limen.check(limen.build(Pattern("a+")), Pattern("a*")).counterexample.text == ""


def test_other_units_in_time_are_refuted_or_unknown():
    spec = Logic("y = a & a[t-1]")
    right = "h = tanh(9*a[t-1]); y = a + h >= 1.5"
    assert status(right, spec) == "unknown"
    net = Network.parse(right.replace("t-1", "t-2"))
    example = limen.check(net, spec).counterexample
    assert net.run(example.inputs)[-1].tolist() == [example.actual["y"]]


def test_a_witness_that_does_not_replay_is_a_fault_in_limen():
    with pytest.raises(RuntimeError, match="did not replay"):
        driver.verify(Network.parse(AND), Logic("a & b"), [lambda problem: problem.witness([1, 1])])


def test_a_time_limit_takes_the_place_of_the_default_effort():
    def needs_effort(problem):
        return Proof(EveryRow(2), "at last") if problem.effort > 50 else Undecided("so far")

    net, spec = Network.parse(AND), Logic("a & b")
    assert str(driver.verify(net, spec, [needs_effort])) == (
        "unknown so far; more effort may decide it"
    )
    assert driver.verify(net, spec, [needs_effort], time_limit=60)
    assert not driver.verify(net, spec, [needs_effort], time_limit=60, effort=2)


def test_running_out_of_time_gives_unknown():
    def endless(problem):
        with limen.support.progress.task("proving", 1) as advance:
            while True:
                advance(0)

    verdict = driver.verify(Network.parse(AND), Logic("a & b"), [endless], time_limit=0.01)
    assert str(verdict) == "unknown because the time limit of 0.01 s ran out"
    assert deadline.seconds_left() == np.inf
    wide = Logic(" ^ ".join(f"x{index}" for index in range(1, 65)))
    assert limen.check(parity_by_digits(64), wide, time_limit=1e-9).status == "unknown"
    with pytest.raises(limen.OptionError, match="time_limit is a number above 0"):
        limen.check(parity_by_digits(64), wide, time_limit=-1)


PIGEONS = """
import os, signal, time
from pysat.examples.genhard import PHP
from pysat.solvers import Cadical195
from limen.verify.sat import solve_within
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    solver = Cadical195(PHP(14).clauses)
    print("solving", flush=True)
    solve_within(solver, [], 10**9)
except KeyboardInterrupt:
    try:
        os.kill(os.getpid(), signal.SIGINT)
        time.sleep(20)
    except KeyboardInterrupt:
        print("twice")
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_works_again_after_it_stopped_a_sat_proof():
    with subprocess.Popen([sys.executable, "-c", PIGEONS], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[0], process.returncode) == (b"twice\n", 0)


def test_notebooks_show_tables_with_names_as_text():
    spec = Logic('"<b>" = a ^ "x<y"')
    latch = Network.parse('"<b>" = a + "<b>"[t-1] >= 1; outputs: "<b>"')
    shown = [spec, limen.separable(spec), limen.transitions(latch), Pattern("<b>")]
    shown += [limen.separable(Logic('"<b>" & a')), replace(limen.build(spec).verdict, detail="<b>")]
    for each in shown:
        page = each._repr_html_()
        assert "&lt;b&gt;" in page and "<b>" not in page
    assert len(re.findall("<tr>", spec._repr_html_())) == 5  # its truth table


def test_equal_numbers_with_other_labels_are_not_proved():
    text = "real inputs: x; y = sigmoid(x); classes: "
    with pytest.raises(limen.NetworkError, match="classes do not match"):
        status(text + '["a", "b"]', Network.parse(text + '["b", "a"]'))


def test_a_smooth_network_over_bits_stands_for_its_decisions_unless_there_is_a_tolerance():
    smooth, other = (Network.parse(f"y = sigmoid({k}*a + {k}*b - 4)") for k in (3, 3.5))
    assert limen.check(limen.build(smooth), Logic("a & b")) and limen.check(other, smooth)
    assert limen.check(other, smooth, tolerance=0.01).status == "refuted"
    assert limen.check(other, smooth, tolerance=0.2)
    numbers = Network.parse("y = a + 2*b")
    assert limen.check(numbers, numbers) and status("y = a + 3*b", numbers) == "refuted"


def test_a_wide_smooth_network_is_proved_against_a_formula():
    total = " + ".join(f"x{k}" for k in range(30))
    text = f"h = tanh({total}); y = h >= 0.5"
    assert status(text, Logic(total.replace("+", "|"))) == "proved"


def test_a_sigmoid_fires_at_exactly_a_half():
    net = Network.parse("y = sigmoid(a + b - 2)")
    assert limen.check(net, Logic("y = a & b"))
    assert limen.check(net, Logic("y = a & b & ~a")).counterexample.inputs == {"a": 1, "b": 1}


def test_a_latency_counts_even_where_no_connection_has_a_delay():
    late = Network.parse(f"{AND}; latency: 1")
    assert limen.check(late, Logic("y = a & b")).status == "refuted"
