"""Local robustness: does every input near a row get that row's label?"""

import math
from collections.abc import Mapping, Sequence
from itertools import combinations, islice
from numbers import Real
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.encoding import CategoryColumn
from limen.network.network import Network
from limen.network.rows import takes_bits
from limen.network.verdict import Verdict
from limen.properties.domains import query_over
from limen.properties.labelling import Labelling, one_row
from limen.support import progress
from limen.support.errors import OptionError, counted, excerpt, listed
from limen.support.numbers import Array, Exact, exact
from limen.syntax.linear import Linear
from limen.verify.bounding.logic import ALWAYS
from limen.verify.bounding.prover import Question, by_bounds
from limen.verify.coverage import Proof, WholeDomain
from limen.verify.problem import Mismatch, Outcome, Problem, Prover, Witness
from limen.verify.spec import Spec

Radius = float | Mapping[str, float] | ArrayLike

_MOST_TRIED_CELLS = 1 << 29  # rows times signals, up to which every flip is simply run
_CELLS_AT_ONCE = 1 << 22


def robust(
    net: Network,
    x: Any,
    radius: Radius,
    *,
    effort: float | None = None,
    time_limit: float | None = None,
) -> Verdict:
    """Decide whether every input near a row has the same label as that row.

    Parameters
    ----------
    net : Network
        A classifier, or any network whose largest output is its answer.
    x : array, mapping or row of a data frame
        One row, as `net.predict` takes it.
    radius : float, mapping or array
        How far each number may move, in its column's own units: one radius for all, or one for
        each column, by name or in order. Columns that a mapping leaves out, categories, yes-or-no
        columns and gaps are held fixed. If every input is Boolean, or was only ever 0 or 1 in the
        data, a whole number is how many may be flipped.
    effort : float, optional
        The work allowed, as a multiple of the default.
    time_limit : float, optional
        Seconds allowed, in place of the default effort.

    Returns
    -------
    Verdict
        If it is "refuted", its counterexample is a near point with another label.

    Raises
    ------
    NetworkError
        If the network gives no labels, or has delays.
    OptionError
        If a radius is negative, or names no column of numbers.

    Examples
    --------
    >>> net = Network.parse("real inputs: a, b; y = a + b >= 1")
    >>> robust(net, [0.2, 0.2], 0.25).status, robust(net, [0.2, 0.2], {"a": 0.7}).status
    ('proved', 'refuted')
    >>> print(robust(Network.parse("y = a + b + c >= 2"), [1, 1, 1], 1))
    proved over all inputs within 1 flip (each was tried)
    """
    return Robustness(net, one_row(net, x), radius).verify(
        net, effort=effort, time_limit=time_limit
    )


@final
class Robustness(Spec):
    """That the inputs near one row all have its label."""

    build_options = ()
    decides = False

    def __init__(self, net: Network, row: Array, radius: Radius) -> None:
        self.inputs, self.outputs = net.inputs, net.outputs
        self._labelling, self._row = Labelling(net), row
        self.label = self._labelling.at(row)
        self._flips: int | None = None
        held = _held_fixed(net, row)
        if not _is_in_flips(net, row, radius):
            radii = [*map(exact, (_radii(net, radius) * ~held).tolist())]
            centre = [*map(exact, row.tolist())]
            # In decimals, so that 0.1 + 0.7 reaches 0.8.
            self._box = np.array(
                [[float(c + s * r) for c, r in zip(centre, radii)] for s in (-1, 1)]
            )
            near = f"{radius:g}" if isinstance(radius, Real) else "each column's radius"
        else:
            if not isinstance(radius, Real) or not (float(radius) >= 0 and radius % 1 == 0):
                raise OptionError(
                    "the inputs are Boolean, so the radius is a whole number of flips"
                )
            self._flips = min(int(float(radius)), len(row))
            self._box = np.where(held, row, [[0.0], [1.0]])
            near = counted(self._flips, "flip")
        but = ", with categories and gaps held fixed" if held.any() else ""
        self._scope = WholeDomain(name=f"all inputs within {near}{but}")

    def construct(self, **options: Any) -> Network:
        raise OptionError("robustness is checked, not built")

    def match(self, net: Network, by_position: bool = False) -> tuple[list[int], list[int]]:
        return list(range(len(net.inputs))), list(range(len(net.outputs)))

    def provers(self) -> Sequence[Prover]:
        return self._by_every_flip, self._by_bounds

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        label = self._labelling.of(values)
        too_far = self._flips is not None and (witness.inputs != self._row).sum() > self._flips
        if label == self.label or too_far:
            return None
        if isinstance(label, tuple):
            return Mismatch(dict(zip(self.outputs, self.label)), dict(zip(self.outputs, label)))
        return Mismatch({"label": self.label}, {"label": "none" if label is None else label})

    def _by_every_flip(self, problem: Problem[Any]) -> Outcome:
        if self._flips is None:
            return None
        net, free = problem.net, np.flatnonzero(self._box[0] < self._box[1]).tolist()
        step = max(1, _CELLS_AT_ONCE // len(net.signals))
        room = _MOST_TRIED_CELLS * problem.effort / len(net.signals)
        for count in range(1, self._flips + 1):
            rows = math.comb(len(free), count)
            if (room := room - rows) < 0:
                return None
            choices = combinations(free, count)
            with progress.task("proving", rows) as advance:
                while flipped := list(islice(choices, step)):
                    X = np.tile(self._row == 1, (len(flipped), 1))
                    X[np.arange(len(X))[:, None], flipped] ^= True
                    summaries = self._labelling.summary(net(X))
                    _, firsts = np.unique(summaries, return_index=True, axis=0)
                    for row in X[firsts].astype(float):
                        if self._labelling.at(row) != self.label:
                            return Witness(row)
                    advance(len(X))
        return Proof(self._scope, "each was tried")

    def _by_bounds(self, problem: Problem[Any]) -> Outcome:
        def ask() -> Question:
            boolean = None if self._flips is None else np.ones(len(self._row), bool)
            query = query_over(problem.net, boolean)
            outputs = query.network(problem.net, query.inputs)
            near = ALWAYS
            if self._flips is not None:
                kept: dict[int, Exact] = {k: 1 if bit else -1 for k, bit in enumerate(self._row)}
                near = query.positive(Linear(kept, self._flips - int(self._row.sum())))
            claim = query.any_of([~near, self._labelling.claim(query, outputs, self.label)])
            return Question(query, claim, *self._box)

        return by_bounds(problem, ask, self._scope)


def _is_in_flips(net: Network, row: Array, radius: Radius) -> bool:
    """A network that was learned from 0s and 1s takes other numbers too, and so other radii."""
    if not any(net.real_inputs):
        return True
    is_whole = isinstance(radius, Real) and radius % 1 == 0
    return is_whole and takes_bits(net) and bool(np.isin(row, (0, 1)).all())


def _held_fixed(net: Network, row: Array) -> Array:
    """The inputs that stand for a category or a gap, and those that a gap has filled."""
    held, encoding = np.zeros(len(net.inputs), bool), net.meaning.encoding
    for column, span in zip(encoding.columns, encoding.spans) if encoding else ():
        held[span] = True
        held[span.start] = isinstance(column, CategoryColumn) or (column.flag and row[span[-1]])
    return held


def _radii(net: Network, radius: Radius) -> Array:
    """How far each input may move."""
    encoding = net.meaning.encoding
    places = {name: place for place, name in enumerate(net.inputs)}
    if encoding is not None:
        places = {name: span.start for name, span in zip(encoding.names, encoding.spans)}
    numbers = [name for name, place in places.items() if net.real_inputs[place]]
    given: Any = radius
    if hasattr(given, "keys"):
        given = {str(name): given[name] for name in given.keys()}  # noqa: SIM118 - or a Series
        if others := [name for name in given if name not in numbers]:
            known = listed(numbers)
            raise OptionError(f"{excerpt(others[0])} is not a column of numbers; those are {known}")
    elif np.ndim(given) == 0:
        given = dict.fromkeys(numbers, given)
    elif np.shape(given) in ((len(places),), (len(numbers),)):
        given = dict(zip(places if len(given) == len(places) else numbers, given))
    else:
        raise OptionError(f"give one radius, or one for each of the {len(places):,} columns")
    radii = np.zeros(len(net.inputs))
    for name, size in given.items():
        if not isinstance(size, Real) or not 0 <= float(size) < math.inf:
            raise OptionError(f"a radius is a number from 0, not {excerpt(size)}")
        radii[places[name]] = size
    return radii * net.real_inputs
