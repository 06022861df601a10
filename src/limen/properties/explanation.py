"""Abductive explanation: a minimal set of columns whose values alone settle a row's label.

Columns are set free in turn, the least telling first. One stays free if the label is proved to
hold whatever the free columns are.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, final, overload

import numpy as np

from limen.logic import one_unit
from limen.network.network import Network
from limen.network.verdict import Verdict, assignments
from limen.properties.columns import ColumnSpace
from limen.properties.distillation import formula_of
from limen.properties.domains import box_of
from limen.properties.labelling import Labelling, one_row
from limen.support import progress
from limen.support.errors import OptionError, counted
from limen.support.numbers import Array
from limen.transforms.relu import on_corners
from limen.verify.bounding.branch_and_bound import Finding
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.prover import Question, arithmetic_of, checked_allowance
from limen.verify.coverage import Proof, WholeDomain
from limen.verify.problem import Domain

_HARD_COLUMNS = 16  # as many are expected to be hard: one may take this share of what is left


@final
@dataclass(frozen=True, eq=False)
class Explanation(Mapping[str, Any]):
    """The columns that settle a label. As a mapping, it gives the row's value in each.

    Attributes
    ----------
    label
        What the network answers for the row.
    verdict : Verdict
        The proof that the label holds whatever the other columns are.
    minimal : bool
        Whether each column was shown to be needed. False only if the effort ran out.
    witnesses : dict
        For each column that was shown to be needed, a row that agrees with the other columns of
        the explanation and has another label.
    """

    label: Any
    verdict: Verdict
    witnesses: dict[str, dict[str, Any]]
    settings: dict[str, Any]

    @property
    def columns(self) -> tuple[str, ...]:
        """Their names, in the network's order."""
        return tuple(self.settings)

    @property
    def minimal(self) -> bool:
        """Whether each column was shown to be needed."""
        return len(self.witnesses) == len(self.settings)

    def __getitem__(self, column: str) -> Any:
        return self.settings[column]

    def __iter__(self) -> Iterator[str]:
        return iter(self.settings)

    def __len__(self) -> int:
        return len(self.settings)

    def __str__(self) -> str:
        shown = {name: "missing" if value is None else value for name, value in self.items()}
        reason = f"because {assignments(shown)}" if shown else "whatever the row is"
        doubts = len(self) - len(self.witnesses)
        size = f"\nthe effort ran out on {counted(doubts, 'column')}, which may not be needed"
        return f"{self.label}, {reason}\n{self.verdict}{size if doubts else ''}"


@overload
def explain(net: Network, unit: str) -> str: ...
@overload
def explain(
    net: Network,
    *,
    row: Any,
    domain: Domain | None = None,
    effort: float | None = None,
    time_limit: float | None = None,
) -> Explanation: ...
def explain(
    net: Network,
    unit: str | None = None,
    *,
    row: Any = None,
    domain: Domain | None = None,
    effort: float | None = None,
    time_limit: float | None = None,
) -> str | Explanation:
    """Say what a unit computes, or why a row has its label.

    Parameters
    ----------
    net : Network
    unit : str, optional
        A threshold unit over Boolean signals, or an output of any network over Boolean inputs.
        A network's only output is the default.
    row : array, mapping or row of a data frame, optional
        One row, as `net.predict` takes it.
    domain : mapping or array, optional
        With `row`: `(low, high)` for each input. By default the range of the data that the
        network learned from, or its own domain.
    effort : float, optional
        With `row`: the work allowed, as a multiple of the default.
    time_limit : float, optional
        With `row`: seconds allowed, in place of the default effort.

    Returns
    -------
    str or Explanation
        For a unit, a formula. For a row, a minimal set of columns that alone settle its label,
        whatever the others are.

    Raises
    ------
    NetworkError
        If the unit has no formula, or the network gives no labels.
    OptionError
        If an input has no range.

    Examples
    --------
    >>> net = Network.parse("y = 2*a + b - c >= 2")
    >>> explain(net, "y")
    'a & b | a & ~c'
    >>> dict(explain(net, row=[1, 1, 1]))
    {'a': 1, 'b': 1}
    """
    if row is not None and unit is None:
        allowance = checked_allowance(1 if effort is None else effort, time_limit)
        return _explain_row(net, one_row(net, row), domain, allowance)
    if unit is None and len(net.outputs) == 1:
        unit = net.outputs[0]
    if unit is None or any(option is not None for option in (row, domain, effort, time_limit)):
        raise OptionError("explain takes a unit's name, or else row= and its options")
    index, corners = net.signal_named(unit) - len(net.inputs), on_corners(net)
    if unit in net.outputs and index >= 0 and not corners.logical[index]:
        return formula_of(corners, unit)
    return one_unit.explain(corners, unit)


def _explain_row(
    net: Network, row: Array, domain: Domain | None, allowance: Allowance
) -> Explanation:
    labelling, (box, range_name, boolean) = Labelling(net), box_of(net, domain)
    label, space = labelling.at(row), ColumnSpace(net, row, box, boolean)
    claim = labelling.claim(space.query, space.outputs, label)

    def set_free(columns: list[int], share: float) -> Finding:
        question = Question(space.query, claim, *space.box_with_free(columns))
        return question.answer(
            net, lambda point: labelling.at(space.inputs_at(point)) != label, allowance.part(share)
        )

    waiting, step = np.argsort(space.influences(), kind="stable").tolist(), 1
    free: list[int] = []
    witnesses: dict[int, Array] = {}
    with progress.task("explaining", len(waiting)) as advance:
        while waiting and allowance.used < 1:
            # After a success twice as many are tried at once, since most columns do not matter.
            tried = waiting[:step]
            finding = set_free(free + tried, 1 / min(len(waiting), _HARD_COLUMNS))
            if finding.status == "proved":
                free, step = free + tried, 2 * step
            elif len(tried) > 1:
                step = 1
                continue
            else:
                step = 1
                if finding.point is not None:
                    witnesses[tried[0]] = space.inputs_at(finding.point)
            waiting = waiting[len(tried) :]
            advance(len(tried))

    others = "all values of the other " + ("column" if len(free) == 1 else f"{len(free):,} columns")
    within = "" if range_name == "all inputs" else f" in {range_name}"
    if free:
        proof = Proof(WholeDomain(name=others + within), "by branch and bound")
        proof = proof.adding(arithmetic_of(net))
    else:
        proof = Proof(WholeDomain(name="this row alone"), "it was run")
    cells, names = space.cells(row), space.names
    return Explanation(
        label,
        proof.verdict(),
        {names[k]: space.cells(witnesses[k]) for k in sorted(witnesses)},
        {name: cells[name] for k, name in enumerate(names) if k not in set(free)},
    )
