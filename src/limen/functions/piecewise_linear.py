"""A ReLU network against a formula of sums, max, min and abs, which is one more such network.

Boxes never close on a kink that both share. The verifier's linear bounds split on units, and do.
"""

from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from limen.functions.decomposition import fits_floats
from limen.functions.provers import output_checks
from limen.functions.targets import FormulaTarget
from limen.network.activations import Curvature
from limen.support.numbers import exact
from limen.syntax.linear import total
from limen.verify.bounding.prover import Question, by_bounds
from limen.verify.bounding.query import Amount, Query, constant, signal
from limen.verify.coverage import Proof, WholeDomain
from limen.verify.problem import Outcome, Problem
from limen.verify.rounding import error_bounds

if TYPE_CHECKING:
    from limen.functions.spec import Function


def by_linear_bounds(problem: Problem[Function]) -> Outcome:
    net, checks = problem.net, problem.shared(output_checks)
    curvatures = {kind.record.curvature for kind in net.activations}
    if not curvatures <= {Curvature.STRAIGHT, Curvature.HINGE}:
        return None
    box, allowed = checks[0].target.box[:, problem.inputs], checks[0].error
    errors = error_bounds(net, range(net.n_units), range(len(net.inputs)))
    sizes, query = np.append(abs(box).max(axis=0), 1), Query([False] * len(net.inputs))
    inputs, outputs = np.argsort(problem.inputs).tolist(), query.network(net, query.inputs)
    limits = []
    for check in checks:
        rounding = errors.get(net.output_signals[check.output], 0 * sizes) @ sizes
        if not isinstance(check.target, FormulaTarget) or not rounding < allowed:
            return None
        if (wanted := _amount(query, check.target, inputs)) is None:
            return None
        room = constant(exact(allowed) - Fraction(rounding))
        miss = wanted.minus(signal(outputs[check.output]))
        limits += [query.positive(room.minus(miss.times(sign))) for sign in (1, -1)]
    question = Question(query, query.all_of(limits), *box)
    outcome = by_bounds(problem, lambda: question, WholeDomain(allowed, allowed))
    if isinstance(outcome, Proof):
        return Proof(outcome.scope, f"{outcome.method}, rounding included")
    return outcome


def _amount(query: Query, target: FormulaTarget, inputs: list[int]) -> Amount | None:
    """The formula as a sum of the query's signals. None if it is not piecewise linear."""
    amounts = dict(zip(target.variables, map(signal, inputs)))
    for index in target.tape.cone(target.result, target.variables):
        step = target.tape.steps[index]
        match step.kind, [amounts[operand] for operand in step.operands]:
            case "number", []:
                amounts[index] = constant(step.number)
            case "add", operands:
                amounts[index] = total(operands)
            case "negate", [a]:
                amounts[index] = a.times(-1)
            case "multiply", [a, b] if not (a.terms and b.terms):
                amounts[index] = a.times(b.constant) if a.terms else b.times(a.constant)
            case "max", [a, b]:
                amounts[index] = query.larger(a, b)
            case "abs", [a]:
                amounts[index] = query.larger(a, a.times(-1))
            case _:
                return None
        if not fits_floats(amounts[index]):
            return None
    return amounts[target.result]
