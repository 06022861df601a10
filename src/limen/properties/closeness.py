"""Two networks within a tolerance of each other, throughout a box."""

from collections.abc import Sequence
from typing import Any, final

import numpy as np

from limen.network import reference
from limen.network.network import Network
from limen.properties.domains import box_of, query_over
from limen.support.errors import OptionError
from limen.support.numbers import Array, exact
from limen.syntax.linear import Linear, total
from limen.verify.bounding.prover import Question, by_bounds
from limen.verify.bounding.query import constant
from limen.verify.coverage import WholeDomain
from limen.verify.problem import Mismatch, Outcome, Problem, Prover, Witness
from limen.verify.spec import CHECK_OPTIONS, Spec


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
        raise OptionError(
            "only a network of threshold units, or one over Boolean inputs, can be built again"
        )

    def provers(self) -> Sequence[Prover]:
        return (self._by_bounds,)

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

    def _by_bounds(self, problem: Problem[Any]) -> Outcome:
        net, tolerance = problem.net, problem.tolerance or 0
        box, name, boolean = box_of(net, problem.domain)
        order = np.argsort(problem.inputs).tolist()
        if not (boolean[order] | self.network.real_inputs).all():
            raise OptionError("an input is real in the network, and Boolean in the specification")

        def ask() -> Question:
            query = query_over(net, boolean)
            own, wanted = query.network(net, query.inputs), query.network(self.network, order)
            limits = [
                total([Linear({own[k]: sign}), Linear({other: -sign}), constant(exact(tolerance))])
                for k, other in zip(problem.outputs, wanted)
                for sign in (1, -1)
            ]
            return Question(query, query.all_of([*map(query.positive, limits)]), *box)

        return by_bounds(problem, ask, WholeDomain(tolerance or None, name=name))
