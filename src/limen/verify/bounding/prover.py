"""Branch and bound as a row in a specification's table of provers."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.network.network import Network
from limen.support.errors import OptionError, listed
from limen.support.numbers import Array
from limen.support.options import checked_effort, checked_size
from limen.verify import deadline, driver
from limen.verify.bounding.branch_and_bound import Finding, search
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.case_search import EndlessDomain
from limen.verify.bounding.logic import Truth
from limen.verify.bounding.query import NoBounds, Query
from limen.verify.coverage import Proof, Scope
from limen.verify.problem import Outcome, Problem, Undecided, Witness


@final
@dataclass(frozen=True, eq=False)
class Question:
    """Does the claim hold from `low` to `high`? The query's inputs are the network's, in order."""

    query: Query
    claim: Truth
    low: Array
    high: Array

    def answer(
        self, net: Network, breaks: Callable[[Array], bool], allowance: Allowance
    ) -> Finding:
        """Search for a counterexample, which is any point that `breaks` accepts.

        Raises
        ------
        OptionError
            If an input that needs a range has none.
        """

        def replay(point: Array, low: Array, high: Array) -> Array | None:
            points = [_in_float32(point, low, high)] if net.wiring.single.any() else []
            return next(filter(breaks, [*points, point]), None)

        try:
            return search(self.query, self.claim.fails, self.low, self.high, replay, allowance)
        except EndlessDomain as error:
            raise endless_error(net, error.inputs) from None


def endless_error(net: Network, places: list[int]) -> OptionError:
    """For inputs that need a range."""
    names = [net.inputs[place] for place in places]
    example = f'domain={{"{names[0]}": (0, 1)}}, or --domain {names[0]}=0:1'
    return OptionError(f"give a range for {listed(names)}, as in {example}")


def checked_allowance(effort: object, time_limit: object) -> Allowance:
    """From a user's options."""
    return Allowance(checked_effort(effort), checked_size("time_limit", time_limit))


def allowance_of(problem: Problem[Any]) -> Allowance:
    """The problem's effort, or what is left of its time."""
    seconds = deadline.seconds_left()
    return Allowance(problem.effort, None if math.isinf(seconds) else max(seconds, 0))


def by_bounds(problem: Problem[Any], ask: Callable[[], Question], scope: Scope) -> Outcome:
    """The outcome of a question about the problem's network, within its effort or time."""
    allowance = allowance_of(problem)

    def breaks(point: Array) -> bool:
        return driver.replay(problem, Witness(point)) is not None

    try:
        finding = ask().answer(problem.net, breaks, allowance)
    except NoBounds as error:
        return Undecided(f"because {error}", more_effort=False)
    if finding.point is not None:
        return Witness(finding.point)
    if finding.status == "unknown":
        return Undecided(finding.reason, more_effort=allowance.used >= 1)
    method = "by branch and bound" if finding.splits else "by linear bounds"
    return Proof(scope, method).adding(arithmetic_of(problem.net))


def arithmetic_of(net: Network) -> str:
    """What a proof by bounds says of the network's own rounding. Logic has none."""
    if net.is_boolean:
        return ""
    kind = "float32" if net.wiring.single.any() else "float64"
    return f"in exact arithmetic, without the network's {kind} rounding"


def _in_float32(point: Array, low: Array, high: Array) -> Array:
    """The nearest point of the box that a float32 network takes without rounding it."""
    single = point.astype(np.float32)
    single = np.where(single < low, np.nextafter(single, np.float32(np.inf)), single)
    single = np.where(single > high, np.nextafter(single, np.float32(-np.inf)), single)
    return np.where((low <= single) & (single <= high), single, point)
