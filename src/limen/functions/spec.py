"""Function: a real function, with the error that is accepted or the units that may be spent."""

from __future__ import annotations  # or inspect.signature would fail on names for typing only

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.network import Network
from limen.network.rows import as_points, real_table
from limen.support.errors import InputError, LimitError, OptionError, excerpt
from limen.support.numbers import Array, rounded_up
from limen.support.options import checked_size
from limen.verify.problem import Mismatch, Problem, Prover, Witness
from limen.verify.spec import Spec

if TYPE_CHECKING:
    from limen.functions.sources import Targets


@final
class Function(Spec):
    """A real function over a box, for a network to approximate.

    Parameters
    ----------
    source : str or callable
        Formulas such as ``"s = sin(x); c = cos(x)"``, which can be proved. Or a Python function
        of floats that gives a number, a sequence or a mapping, which can only be sampled.
    domain : mapping or pair
        The two ends of each input, by name; for one input, just its ends. An end may be a
        formula, such as ``"2*pi"``.
    error : float, optional
        The largest error that is accepted.
    units : int, optional
        In place of `error`: the hidden units that may be spent, on the least error found.

    Raises
    ------
    ReadError
        If a formula cannot be read.
    InputError
        If the function has a pole or no value somewhere in the domain.
    OptionError
        If the domain is missing or empty, or both `error` and `units` are given.

    Examples
    --------
    >>> square = Function("x^2", domain={"x": (0, 1)}, error=0.01)
    >>> square.inputs, square.outputs, square(x=0.5).tolist()
    (('x',), ('y',), [0.25])
    """

    build_options = ("method", "activation", "layered", "effort")
    decides = False

    def __init__(
        self,
        source: str | Callable[..., Any] | Targets,
        domain: Mapping[str, Sequence[float | str]] | Sequence[float] | None = None,
        error: float | None = None,
        units: int | None = None,
    ) -> None:
        from limen.functions import sources

        self.error, self.units = checked_size("error", error), units
        if units is not None and (not isinstance(units, Integral) or units < 0):
            raise OptionError(f"units is a whole number, not {excerpt(units)}")
        if error is not None and units is not None:
            raise OptionError("give an error or a number of units, not both")
        self._text = source if isinstance(source, str) else ""
        if isinstance(source, str):
            source = sources.from_formulas(source, domain)
        elif callable(source):
            source = sources.from_callable(source, domain)
        elif not isinstance(source, sources.Targets):
            raise OptionError(
                "Function takes text or a callable; Function.from_table takes samples"
            )
        self.inputs, self.outputs = source.inputs, tuple(source.targets)
        self.targets = list(source.targets.values())
        self.domain = dict(zip(self.inputs, map(tuple, self.targets[0].box.T.tolist())))

    def _facts(self) -> dict[str, str]:
        ranges = (f"{name} from {low:g} to {high:g}" for name, (low, high) in self.domain.items())
        return super()._facts() | {
            "formula": self._text,
            "domain": ", ".join(ranges),
            "error": "" if self.error is None else f"{self.error:g}",
            "units": "" if self.units is None else f"{self.units:,}",
        }

    @classmethod
    def from_table(
        cls, X: ArrayLike, Y: ArrayLike, error: float | None = None, units: int | None = None
    ) -> Function:
        """A function that is known only at some rows. Its domain is their bounding box.

        Parameters
        ----------
        X, Y : array-like or DataFrame
            The inputs and the outputs, a row for each sample. One column may be flat.
        error, units : optional
            As for `Function`. The error is met at each row.

        Returns
        -------
        Function

        Raises
        ------
        InputError
            If the numbers of rows differ, or an input has only one value.

        Examples
        --------
        >>> Function.from_table([0, 1, 2], [0, 1, 4], error=0.1).domain
        {'x': (0.0, 2.0)}
        """
        from limen.functions.sources import from_table

        tables = [
            real_table(np.reshape(each, (-1, 1)) if np.ndim(each) == 1 else each) for each in (X, Y)
        ]
        (given, inputs), (wanted, outputs) = tables
        if len(given) != len(wanted):
            raise InputError(f"X has {len(given):,} rows, and Y has {len(wanted):,}")
        if not hasattr(Y, "columns"):
            outputs = ["y"] if len(outputs) == 1 else [f"y{k}" for k in range(len(outputs))]
        return cls(
            from_table(given, wanted, ["x"] if np.ndim(X) == 1 else inputs, outputs),
            None,
            error,
            units,
        )

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """The function's values. A table is interpolated between its rows.

        Parameters
        ----------
        X : array-like, mapping or DataFrame, optional
            One row of inputs, or many.
        **named
            Or else each input by its name.

        Returns
        -------
        ndarray
            Of shape (outputs,) for one row, and (rows, outputs) for many.

        Raises
        ------
        InputError
            If an input is missing or is not a finite number.

        Examples
        --------
        >>> Function("2*x", (0, 1))([[0.25], [1]]).tolist()
        [[0.5], [2.0]]
        """
        table, one_row = as_points(self.inputs, X, named)
        result = np.column_stack([target.values(table) for target in self.targets])
        return result[0] if one_row else result

    def construct(  # type: ignore[override]
        self,
        method: str | None = None,
        activation: str | None = None,
        layered: bool = False,
        effort: float = 1,
    ) -> Network:
        from limen.functions.building import Construction, within_units
        from limen.functions.subnetwork import Subnetwork, assemble, require_units

        recipe, error = (
            Construction.of(len(self.inputs), method, activation, layered, effort),
            self.error,
        )

        def make(error: float) -> Sequence[Subnetwork]:
            return [recipe.part(target, error) for target in self.targets]

        if error is not None:
            parts = make(error)
        elif self.units is not None:
            largest = max(np.ptp(target.known[1]) for target in self.targets) or 1
            parts, error = within_units(make, self.units, 2 * float(largest))
            error = rounded_up(error, 4)
        else:
            raise OptionError("give the error that you accept, or a number of units")
        require_units(sum(part.n_hidden for part in parts))
        net = assemble(
            parts, self.inputs, self.outputs, domain=[*self.domain.values()], error=error
        )
        verdict = self.verify(net, effort=max(recipe.effort, 1))
        if verdict.status == "refuted":
            raise LimitError(
                f"an error of {error:g} is too fine for this function in float64: "
                f"{verdict.counterexample}"
            )
        return replace(net, verdict=verdict)

    def provers(self) -> Sequence[Prover]:
        from limen.functions.provers import PROVERS

        return PROVERS

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        from limen.functions.provers import output_checks

        point = witness.inputs[np.argsort(problem.inputs)]
        for name, check in zip(self.outputs, problem.shared(output_checks)):
            actual = float(values[check.output])
            if (wanted := check.wanted(point, actual)) is not None:
                return Mismatch({name: wanted}, {name: actual})
        return None
