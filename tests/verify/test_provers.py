"""Each prover alone against brute force, since in a whole check one may hide another's fault."""

import itertools
import random

import numpy as np
import pytest

import limen
from limen import Logic, Network
from limen.circuits.lowering import lower_threshold
from limen.circuits.xag import Gates
from limen.verify import cec, driver, reachability, sat_sweeping, sec, simulation
from limen.verify.bdd import Diagrams, TooLarge
from limen.verify.cut_sweeping import CutSweeper
from limen.verify.equivalence import verify_quickly
from limen.verify.sat import OutOfWork, Solver
from limen.verify.sat_sweeping import Sweeper
from oracles import all_rows

SEEDS = pytest.mark.parametrize("seed", range(10))


def grow(gates, chance, count):
    """Add random gates. Gives each new literal with its operands."""
    for _ in range(count):
        a, b = (chance.randrange(2, 2 * len(gates)) for _ in range(2))
        yield gates.gate(chance.random() < 0.2, a, b), (a, b)


def table(gates, literal):
    columns = [np.zeros(1 << gates.n_inputs, bool), *all_rows(gates.n_inputs).T]
    for is_xor, a, b in gates.nodes[gates.first_gate : (literal >> 1) + 1]:
        left, right = columns[a >> 1] ^ bool(a & 1), columns[b >> 1] ^ bool(b & 1)
        columns.append(left ^ right if is_xor else left & right)
    return (columns[literal >> 1] ^ bool(literal & 1)).tolist()


@SEEDS
def test_sat_and_diagrams_agree_with_truth_tables(seed):
    chance, gates = random.Random(seed), Gates(3)
    literals = [literal ^ chance.randrange(2) for literal, _ in grow(gates, chance, 25)]
    tables = {literal: table(gates, literal) for literal in literals}
    diagrams = Diagrams(10**6)
    edges = dict(zip(literals, diagrams.of(gates, literals)))
    assert [8 * share for share in diagrams.shares([*edges.values()])] == [
        *map(sum, tables.values())
    ]
    with Solver(gates) as solver:
        for a, b in itertools.combinations(tables, 2):
            assert solver.equal(a, b, 1000) == (edges[a] == edges[b]) == (tables[a] == tables[b])
        assert solver.equal(2, 4, 0) is None


@SEEDS
def test_a_diagram_of_a_wide_unit_counts_its_rows(seed):
    chance, gates = random.Random(seed), Gates(12)
    weights, threshold = [chance.randint(-9, 9) for _ in range(12)], chance.randint(-5, 5)
    literal, diagrams = lower_threshold(gates, gates.inputs, weights, threshold), Diagrams(10**6)
    (share,) = diagrams.shares(diagrams.of(gates, [literal]))
    assert share * 4096 == (all_rows(12) @ weights >= threshold).sum()


def too_large(*arguments):
    raise TooLarge


@SEEDS
@pytest.mark.parametrize("way", ["cuts", "windows", "whole", "with no answer"])
def test_sweeping_merges_only_equal_gates(seed, way, monkeypatch):
    """Simulation is made blind, so that every gate looks like every other."""
    monkeypatch.setattr(sat_sweeping, "random_rows", lambda width, rows, chance: [0] * width)
    if way != "cuts":
        monkeypatch.setattr(CutSweeper, "twin", lambda *arguments: None)
    if way == "whole":
        monkeypatch.setattr(sat_sweeping, "_WINDOWS", ())
    if way == "with no answer":
        monkeypatch.setattr(Diagrams, "of", too_large)
    chance, gates = random.Random(seed), Gates(3)
    list(grow(gates, chance, 30))
    merged = 0
    with Sweeper(gates, 10**9, 0 if way == "with no answer" else 1000) as sweeper:
        for literal, _ in grow(gates, chance, 40):
            twin = sweeper.merge(literal, gates.inputs)
            assert table(gates, twin) == table(gates, literal)
            merged += twin != literal
    assert merged or way == "with no answer"


@pytest.mark.parametrize("high", list(itertools.product([0, 1], repeat=3)))
def test_every_row_is_tried_in_every_block(high):
    bits = [*high, *[0, 1] * 8]
    names = [f"x{k}" for k in range(len(bits))]
    one_row = " & ".join(name if bit else f"~{name}" for name, bit in zip(names, bits))
    never = Network.parse(f"inputs: {', '.join(names)}; y = 0*x0 >= 1")
    assert [*limen.check(never, Logic(one_row)).counterexample.inputs.values()] == bits


def test_running_tries_the_last_row_and_claims_nothing_from_a_sample(monkeypatch):
    names = [f"x{k}" for k in range(13)]
    net = Network.parse(f"h = tanh({' + '.join(names)}); y = h >= 2")
    assert limen.check(net, Logic(" & ".join(names))).status == "refuted"
    monkeypatch.setattr(simulation.limits, "TABULATED_BITS", 12)
    monkeypatch.setattr(simulation, "_WIDE_SAMPLE_ROWS", simulation.SAMPLE_ROWS)
    problem = driver.pose(net, Logic(" & ".join([*names, "false"])))
    assert simulation.by_running(problem) is None


def test_a_quick_proof_that_falls_behind_is_unknown(monkeypatch):
    monkeypatch.setattr(cec, "_HEAD_START", -(10**6))
    monkeypatch.setattr(cec, "_QUICK_WORK", 0)
    total = " + ".join(f"x{k}" for k in range(60))
    rare = " & ".join(f"{'~' * (k % 2)}x{k}" for k in range(60))
    spec = Logic(f"y = {total} >= 31 | {rare}")
    assert verify_quickly(Network.parse(f"y = {total} >= 31"), spec.circuit).status == "unknown"


def random_machine(chance):
    """Four units with one input, which all read each other's last values."""
    return [
        ([chance.randint(-2, 2) for _ in range(5)], chance.randint(-1, 2), chance.randint(0, 1))
        for _ in range(4)
    ]


def as_network(machine):
    lines = ["inputs: a", "outputs: q0"]
    for unit, (weights, threshold, initial) in enumerate(machine):
        terms = " + ".join(f"{w}*q{k}[t-1]" for k, w in enumerate(weights[1:]))
        lines += [f"q{unit} = {weights[0]}*a + {terms} >= {threshold}"]
        lines += [f"initially: q{unit} = {initial}"]
    return Network.parse("\n".join(lines))


def first_difference(*machines):
    """The first tick at which they can differ, by a search of all pairs of states."""

    def after(machine, state, bit):
        return tuple(int(np.dot(own, (bit, *state)) >= need) for own, need, _ in machine)

    frontier = seen = {tuple(tuple(unit[2] for unit in machine) for machine in machines)}
    for tick in itertools.count():
        reached = {
            tuple(after(machine, state, bit) for machine, state in zip(machines, pair))
            for pair in frontier
            for bit in (0, 1)
        }
        if any(left[0] != right[0] for left, right in reached):
            return tick
        frontier, seen = reached - seen, reached | seen
        if not frontier:
            break
    return None


def out_of_work(*arguments):
    raise OutOfWork


@pytest.mark.parametrize("way", ["induction", "reachability"])
def test_each_prover_in_time_finds_the_first_difference(way, monkeypatch):
    if way == "induction":
        monkeypatch.setattr(sec._Search, "_simulate", lambda *arguments: None)
        monkeypatch.setattr(reachability, "MOST_INPUTS", -1)
    else:
        monkeypatch.setattr(sec._Search, "_by_named_latches", out_of_work)
        monkeypatch.setattr(sec._Search, "_by_induction", out_of_work)
    ticks = set()
    for seed in range(120):
        chance = random.Random(seed)
        machine = random_machine(chance)
        other = [(list(weights), *rest) for weights, *rest in machine]
        other[chance.randrange(1, 4)][0][chance.randrange(5)] += chance.choice([-1, 1])
        verdict = limen.check(as_network(other), as_network(machine), effort=0.02)
        ticks.add(tick := first_difference(machine, other))
        if verdict.status != "unknown" or tick is not None:
            assert (None if verdict else verdict.counterexample.tick) == tick
    assert {None, 1, 2, 3} <= ticks


def test_a_prover_in_time_that_gets_no_answer_claims_nothing(monkeypatch):
    monkeypatch.setattr(sec._Search, "_simulate", lambda *arguments: None)
    monkeypatch.setattr(Sweeper, "example", lambda *arguments: None)
    monkeypatch.setattr(sec, "_STATE_ROWS", 1)
    assert limen.check(Network.parse("y = a[t-1] >= 1"), Logic("a[t-2]")).status == "unknown"
