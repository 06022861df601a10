"""Two networks within a tolerance of each other, throughout a box."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, final

import numpy as np

from limen.network import reference
from limen.network.network import Network
from limen.properties.domains import box_of, query_over
from limen.support.errors import OptionError
from limen.support.numbers import Array, exact
from limen.syntax.linear import Linear, total
from limen.verify.bounding.boxes import whole_where_boolean
from limen.verify.bounding.budget import BudgetSpent
from limen.verify.bounding.differences import stay_within
from limen.verify.bounding.output_bounds import graph_to
from limen.verify.bounding.prover import Question, allowance_of, arithmetic_of, by_bounds
from limen.verify.bounding.query import NoBounds, constant
from limen.verify.coverage import Proof, WholeDomain
from limen.verify.problem import Mismatch, Outcome, Problem, Prover, Witness
from limen.verify.spec import CHECK_OPTIONS, Spec

_SHARE_FOR_DIFFERENCES = 1 / 3  # of the effort or the time


@final
class Closeness(Spec):
    """A network as a specification: another's outputs must be within a tolerance of its own.

    Units that the two share are matched first, so they cost nothing and need no domain.
    """

    build_options = ()
    check_options = (*CHECK_OPTIONS, "domain", "tolerance")
    decides = False

    def __init__(self, network: Network) -> None:
        self.network = network
        self.inputs, self.outputs, self.classes = network.inputs, network.outputs, network.classes

    def construct(self, **options: Any) -> Network:
        if self.network.is_boolean:
            raise OptionError("this network has too many long weights to be built again")
        raise OptionError(
            "only a network of threshold units, or one over Boolean inputs, can be built again"
        )

    def provers(self) -> Sequence[Prover]:
        return _by_differences, _by_bounds

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        row = witness.inputs[np.argsort(problem.inputs)]
        (expected,) = reference.outputs(self.network, row[None, None])
        actual = values[list(problem.outputs)]
        wrong = np.flatnonzero(abs(actual - expected) > (problem.tolerance or 0)).tolist()
        if not wrong:
            return None
        wanted, got = (
            {self.outputs[k]: own[k].item() for k in wrong} for own in (expected, actual)
        )
        return Mismatch(wanted, got)


@final
class _Pair:
    """Both networks in one query, with their outputs side by side."""

    def __init__(self, problem: Problem[Closeness]) -> None:
        net, other = problem.net, problem.spec.network
        self.box, name, boolean = box_of(net, problem.domain)
        order = np.argsort(problem.inputs).tolist()
        if not (boolean[order] | other.real_inputs).all():
            raise OptionError("an input is real in the network, and Boolean in the specification")
        self.scope = WholeDomain(problem.tolerance or None, name=name)
        self._problem, self._order = problem, order
        self.query = query_over(net, boolean)

    @cached_property
    def outputs(self) -> tuple[list[int], list[int]]:
        problem, query = self._problem, self.query
        own = query.network(problem.net, query.inputs)
        return [own[k] for k in problem.outputs], query.network(problem.spec.network, self._order)


def _by_differences(problem: Problem[Closeness]) -> Outcome:
    """For a near copy, such as one whose weights were rounded."""
    pair = problem.shared(_Pair)
    if not problem.tolerance or not np.isfinite(pair.box).all():
        return None
    with suppress(NoBounds, BudgetSpent), np.errstate(all="ignore"):
        if pair.outputs[0] != pair.outputs[1]:
            own, other = (graph_to(pair.query, signals) for signals in pair.outputs)
            box = whole_where_boolean(pair.box, own.boolean)
            allowance = allowance_of(problem).part(_SHARE_FOR_DIFFERENCES)
            if stay_within(own, other, box, problem.tolerance, allowance):
                proof = Proof(pair.scope, "by bounds on each unit's change")
                return proof.adding(arithmetic_of(problem.net))
    return None


def _by_bounds(problem: Problem[Closeness]) -> Outcome:
    pair, tolerance = problem.shared(_Pair), constant(exact(problem.tolerance or 0))

    def ask() -> Question:
        limits = [
            pair.query.positive(total([Linear({own: sign}), Linear({other: -sign}), tolerance]))
            for own, other in zip(*pair.outputs)
            for sign in (1, -1)
        ]
        return Question(pair.query, pair.query.all_of(limits), *pair.box)

    return by_bounds(problem, ask, pair.scope)
