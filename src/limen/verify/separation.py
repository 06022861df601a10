"""The answer to whether one unit is enough: its weights, or the rows that rule it out."""

from dataclasses import dataclass
from typing import final

from limen.network.builder import Builder
from limen.network.network import Network
from limen.network.reports import aligned
from limen.support.errors import NetworkError
from limen.support.notebook import html_table
from limen.syntax.text_writer import write_units


@final
@dataclass(frozen=True)
class CancellingRow:
    """One row of a proof that no unit will do."""

    row: int
    values: tuple[float, ...]
    label: bool
    times: int


@final
@dataclass(frozen=True)
class Separation:
    """The result of `limen.separable`. It is true if one unit computes the function.

    Attributes
    ----------
    inputs : tuple of str
    output : str
    weights : tuple or None
        The unit's weights. For bits they are the integers with the least sum of sizes.
    threshold : float or None
    minimal : bool or None
        False if the search for smaller weights was cut short.
    witnesses : tuple
        If no unit will do, rows that prove it, each with its `row`, `values`, `label` and `times`.
        The true rows add up to exactly the same as the false rows, each taken so many times. A
        unit's sums over the two would be equal, yet must lie on either side of its threshold.
    margin : float or None
        The widest margin found, with the bias as a weight on an input of 1.
    bound : float or None
        Novikoff's bound on the mistakes of the bare perceptron rule, from zero weights.
    real : bool
        Whether the inputs are real numbers.

    Examples
    --------
    >>> import limen
    >>> answer = limen.separable(limen.Logic("a & b"))
    >>> bool(answer), answer.weights, answer.threshold
    (True, (1, 1), 2)
    """

    inputs: tuple[str, ...]
    output: str
    weights: tuple[float, ...] | None = None
    threshold: float | None = None
    minimal: bool | None = None
    witnesses: tuple[CancellingRow, ...] = ()
    margin: float | None = None
    bound: float | None = None
    real: bool = False

    def __bool__(self) -> bool:
        return self.weights is not None

    @property
    def rows(self) -> tuple[int, ...]:
        """The numbers of the witnesses' rows."""
        return tuple(witness.row for witness in self.witnesses)

    @property
    def network(self) -> Network:
        """The unit as a network. It raises `NetworkError` if there is none."""
        if self.weights is None or self.threshold is None:
            raise NetworkError("no single unit computes this function")
        builder = Builder()
        weights = {
            builder.input(name, real=self.real): weight
            for name, weight in zip(self.inputs, self.weights)
        }
        name = None if self.output in self.inputs else self.output
        builder.output(builder.threshold(weights, self.threshold, name=name), self.output)
        return builder.build()

    def __str__(self) -> str:
        if self:
            return self._headline()
        rows = [[*self.inputs, "|", self.output, ""]]
        for each in self.witnesses:
            times = "" if each.times == 1 else f"{each.times} times"
            rows.append([*map(str, each.values), "|", str(int(each.label)), times])
        return f"{self._headline()}\n{aligned(rows)}"

    def _repr_html_(self) -> str:
        """Jupyter shows the weights, or the rows that rule a unit out."""
        if self.weights is not None:
            weights = [[*self.weights, self.threshold]]
            return html_table([*self.inputs, "threshold"], weights, self._headline())
        rows = [[*each.values, int(each.label), each.times] for each in self.witnesses]
        return html_table([*self.inputs, self.output, "times"], rows, self._headline())

    def _headline(self) -> str:
        if self:
            return f"one unit: {write_units(self.network, range(1))}"
        return (
            f"no single unit computes {self.output}: of these rows, the true ones add up to "
            "the same as the false ones"
        )
