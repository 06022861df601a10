"""The one way to prove: match the signals, ask each prover in turn, and replay any witness.

A specification lists its provers, the cheapest first, and those that only falsify before the rest.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from limen.network import reference
from limen.network.network import Network
from limen.network.verdict import Counterexample, Verdict
from limen.support.options import checked_effort, checked_size
from limen.verify import deadline
from limen.verify.coverage import Proof
from limen.verify.matching import with_labels_aligned
from limen.verify.problem import Domain, Outcome, Problem, Prover, Undecided, Witness

if TYPE_CHECKING:
    from limen.verify.spec import Spec

_EFFORT_GROWTH = 4  # from one round to the next, under a time limit
_MOST_ROUNDS = 16


def verify(
    net: Network,
    spec: Spec,
    provers: Sequence[Prover],
    *,
    effort: float | None = None,
    time_limit: float | None = None,
    tolerance: float | None = None,
    domain: Domain | None = None,
    by_position: bool = False,
) -> Verdict:
    """The verdict of these provers. `limen.check` describes the options."""
    time_limit = checked_size("time_limit", time_limit)
    problem = replace(
        pose(net, spec, by_position),
        effort=1 if effort is None else checked_effort(effort),
        tolerance=0.0 if tolerance == 0 else checked_size("tolerance", tolerance),
        domain=domain,
    )
    if time_limit is None:
        outcome = search(problem, provers)
    else:
        rounds = _MOST_ROUNDS if effort is None else 1
        outcome = _search_in_time(problem, provers, time_limit, rounds)
    if isinstance(outcome, Proof):
        if problem.net is not net:
            outcome = outcome.adding("by its class labels, which are in the other order")
        return outcome.verdict()
    if isinstance(outcome, Witness):
        if (example := replay(problem, outcome)) is None:
            raise RuntimeError("a fault in limen: a counterexample did not replay")
        return Verdict("refuted", outcome.method, example)
    advice = "; more effort may decide it" if outcome.more_effort else ""
    return Verdict("unknown", outcome.detail + advice)


def pose(net: Network, spec: Spec, by_position: bool = False) -> Problem[Any]:
    """The problem, with classes matched by label and signals by name."""
    aligned = with_labels_aligned(net, spec, by_position)
    return Problem(aligned, spec, *spec.match(aligned, by_position))


def search(problem: Problem[Any], provers: Sequence[Prover]) -> Proof | Witness | Undecided:
    """The first proof or witness; failing that, what the last prover that applied had to say."""
    undecided = Undecided("because no prover applies to such a network", more_effort=False)
    for prover in provers:
        deadline.check()
        outcome: Outcome = prover(problem)
        if isinstance(outcome, Proof | Witness):
            return outcome
        if outcome is not None:
            undecided = replace(outcome, more_effort=outcome.more_effort or undecided.more_effort)
    return undecided


def replay(problem: Problem[Any], witness: Witness) -> Counterexample | None:
    """Run a witness through the reference evaluator. None if the network is right there."""
    net, spec = problem.net, problem.spec
    ticks = witness.inputs[None] if witness.tick is None else witness.inputs[: witness.tick + 1]
    if len(ticks):
        with np.errstate(all="ignore"):
            (values,) = reference.outputs(net, ticks[None])
    else:  # the empty text, which a network takes or not by its initial values
        values = np.array(net.signal_initial, float)[list(net.output_signals)]
    if (mismatch := spec.mismatch(problem, witness, values)) is None:
        return None
    inputs = {}
    for own in np.argsort(problem.inputs, kind="stable").tolist():
        column = witness.inputs[..., own] + 0.0  # which also turns -0.0 into 0.0
        is_real = net.real_inputs[own] and not spec.boolean_inputs
        inputs[net.inputs[own]] = (column if is_real else column.astype(int)).tolist()
    return Counterexample(
        inputs, mismatch.expected, mismatch.actual, witness.tick, witness.text, mismatch.condition
    )


def _search_in_time(
    problem: Problem[Any], provers: Sequence[Prover], seconds: float, rounds: int
) -> Proof | Witness | Undecided:
    """Iterative deepening of the effort, so that no prover takes all the time from the others."""
    reached = ""
    with suppress(deadline.OutOfTime), deadline.after(seconds):
        for _ in range(rounds):
            outcome = search(problem, provers)
            if not isinstance(outcome, Undecided) or not outcome.more_effort:
                return outcome
            reached = f"{outcome.detail}; "
            deadline.check()
            problem = replace(problem, effort=problem.effort * _EFFORT_GROWTH)
        return outcome
    ran_out = f"the time limit of {seconds:g} s ran out"
    return Undecided(f"{reached}{ran_out}" if reached else f"because {ran_out}", more_effort=False)
