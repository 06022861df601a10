"""Property: conditions on a network's inputs and outputs that must hold throughout a box."""

from collections.abc import Mapping, Sequence
from typing import Any, final

import numpy as np

from limen.network.network import Network
from limen.properties.domains import box_of, checked_range, endless_box, query_over
from limen.properties.readers.text import read_conditions
from limen.properties.statement import Conditions
from limen.support.errors import OptionError, excerpt
from limen.support.numbers import Array, exact
from limen.verify.bounding.prover import Question, by_bounds
from limen.verify.bounding.query import Query, constant, signal
from limen.verify.coverage import WholeDomain
from limen.verify.problem import Domain, Mismatch, Outcome, Problem, Prover, Witness
from limen.verify.spec import Spec


@final
class Property(Spec):
    """Logic over linear conditions on a network's inputs and outputs.

    Parameters
    ----------
    text : str
        Conditions that must all hold, one a line or between semicolons. They may use sums of
        signals, comparisons, ``& | ~ ^ -> <->``, and max, min, abs and relu. A line such as
        ``gap = y0 - y1`` names a value. `limen.read` takes a VNN-LIB file.
    domain : mapping or array, optional
        `(low, high)` for each input, by name or in order; or one pair for all. An input that is
        left out keeps to the network's own domain, or to the range of the data that it learned
        from, if it has either.

    Raises
    ------
    ReadError
        If the text cannot be understood.

    Examples
    --------
    >>> from limen import Network, check
    >>> net = Network.parse("real inputs: a, b; h = relu(a - b); y = h + b")
    >>> check(net, Property("y <= 1.5", domain={"a": (0, 1), "b": (0, 1)})).status
    'proved'
    >>> print(check(net, Property("y < 1 | a > 0", domain={"a": (0, 1), "b": (0, 1)})))
    refuted at a=0 b=1: y < 1 | a > 0 fails, with y=1
    """

    build_options = ()
    check_options = ("effort", "time_limit", "domain")
    decides = False

    def __init__(self, text: str | Conditions, domain: Domain | None = None) -> None:
        if not isinstance(text, str | Conditions):
            raise OptionError(f"Property takes text, not {excerpt(text)}; limen.read takes a file")
        self.conditions = read_conditions(text) if isinstance(text, str) else text
        if isinstance(domain, Mapping):
            domain = {name: checked_range(name, ends) for name, ends in domain.items()}
        self.domain = domain
        # Typed names are told apart only by a network.
        n_inputs, n_outputs = self.conditions.counts or (0, 0)
        self.inputs = tuple(f"X_{k}" for k in range(n_inputs))
        self.outputs = tuple(f"Y_{k}" for k in range(n_outputs))

    def __repr__(self) -> str:
        return super().__repr__() if self.inputs else f"<Property: {self.conditions.title}>"

    def _facts(self) -> dict[str, str]:
        domain = "" if self.domain is None else str(self.domain)
        return super()._facts() | {"must hold": self.conditions.title, "domain": domain}

    def construct(self, **options: Any) -> Network:
        raise OptionError("a property is checked, not built: it does not say what the outputs are")

    def match(self, net: Network, by_position: bool = False) -> tuple[list[int], list[int]]:
        return list(range(len(net.inputs))), list(range(len(net.outputs)))

    def provers(self) -> Sequence[Prover]:
        return (self._by_bounds,)

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        numbers, places = (
            [*witness.inputs.tolist(), *values.tolist()],
            self.conditions.places(problem.net),
        )
        if not np.isfinite(numbers).all():
            return None
        if self.conditions.truth(Query([]), lambda n: constant(exact(numbers[places(n)]))).holds:
            return None
        return Mismatch({}, dict(zip(problem.net.outputs, values.tolist())), self.conditions.title)

    def _by_bounds(self, problem: Problem[Any]) -> Outcome:
        net, places = problem.net, self.conditions.places(problem.net)
        domain = self.domain if problem.domain is None else problem.domain
        if self.inputs and domain is None:  # a VNN-LIB file bounds its inputs itself
            box, name, boolean = endless_box(net), "the whole domain", None
        else:
            box, name, boolean = box_of(net, domain, by_position=bool(self.inputs))

        def ask() -> Question:
            query = query_over(net, boolean)
            signals = query.inputs + query.network(net, query.inputs)
            return Question(
                query, self.conditions.truth(query, lambda n: signal(signals[places(n)])), *box
            )

        return by_bounds(problem, ask, WholeDomain(name=name))
