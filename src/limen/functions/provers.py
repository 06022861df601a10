"""The provers of a function: is a network within an error of it, over the whole domain?"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from limen.functions.output_check import OutputCheck
from limen.functions.targets import FormulaTarget, SampledTarget
from limen.support.errors import NetworkError, OptionError
from limen.verify.coverage import GivenRows, Proof, WholeDomain
from limen.verify.problem import Outcome, Problem, Prover, Undecided, Witness

if TYPE_CHECKING:
    from limen.functions.spec import Function

_NEARLY_ALL = 0.995
_FINE = 1e-4  # of the function's range


def output_checks(problem: Problem[Function]) -> list[OutputCheck]:
    net, spec = problem.net, problem.spec
    if net.clocked or not all(net.real_inputs):
        raise NetworkError("a function's network has no delays, and begins with `real inputs: x`")
    if (error := spec.error or net.error) is None:
        raise OptionError("give the error that you accept; this network states none")
    pairs = zip(problem.outputs, spec.targets)
    return [OutputCheck(net, problem.inputs, output, target, error) for output, target in pairs]


def by_sampling(problem: Problem[Function]) -> Witness | Undecided | None:
    checks = problem.shared(output_checks)
    for check in checks:
        if (point := check.worst_sample()) is not None:
            return problem.witness(point)
    if not isinstance(checks[0].target, SampledTarget):
        return None
    return Undecided(
        f"beyond {len(checks[0].misses):,} sampled points, where the largest error is "
        f"{_largest_miss(checks):.3g}: a callable can only be sampled",
        more_effort=False,
    )


def by_rows(problem: Problem[Function]) -> Proof | None:
    checks = problem.shared(output_checks)
    target, allowed, error = checks[0].target, checks[0].error, _largest_miss(checks)
    if isinstance(target, SampledTarget) and target.is_table and error <= allowed:
        return Proof(GivenRows(len(checks[0].misses), "row", allowed, error), "each was tried")
    return None


def by_intervals(problem: Problem[Function]) -> Outcome:
    checks, found = problem.shared(output_checks), []
    for check in checks:
        if not isinstance(check.target, FormulaTarget):
            return None
        found.append(check.bounded(check.target, problem.effort))
        if found[-1].witness is not None:
            return problem.witness(found[-1].witness)
    if unsettled := max(each.unsettled for each in found):
        share = f"{100 * unsettled:.2g}%" if unsettled < _NEARLY_ALL else "all"
        return Undecided(
            f"on {share} of the domain; the largest error at {len(checks[0].misses):,} points "
            f"is {_largest_miss(checks):.3g}"
        )
    scope = WholeDomain(checks[0].error, float(max(each.bound for each in found)))
    return Proof(scope, "by interval arithmetic, rounding included")


def by_linear_bounds(problem: Problem[Function]) -> Outcome:
    from limen.functions import piecewise_linear  # the verifier is seldom needed

    return piecewise_linear.by_linear_bounds(problem)


def by_linear_bounds_if_fine(problem: Problem[Function]) -> Outcome:
    """With several inputs, boxes would take too long to reach a very small error."""
    check = problem.shared(output_checks)[0]
    is_fine = check.error < _FINE * np.ptp(check.target.known[1])
    return by_linear_bounds(problem) if is_fine and len(problem.inputs) > 1 else None


PROVERS: Sequence[Prover] = (
    by_sampling,
    by_rows,
    by_linear_bounds_if_fine,
    by_intervals,
    by_linear_bounds,
)


def _largest_miss(checks: Sequence[OutputCheck]) -> float:
    return max(float(check.misses.max()) for check in checks)
