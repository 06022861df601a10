"""Function: a real function, with the error that is accepted or the units that may be spent."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.network import Network
from limen.network.rows import as_points, real_table
from limen.network.verdict import Verdict
from limen.support.errors import InputError, LimitError, NetworkError, OptionError, excerpt
from limen.support.numbers import Array, rounded_up
from limen.support.options import checked_effort, checked_size
from limen.verify.spec import Spec

if TYPE_CHECKING:
    from limen.functions.sources import Source


@final
class Function(Spec):
    """Formulas or a callable over a domain. Give an `error`, or a number of hidden `units`.

    >>> square = Function("x^2", domain={"x": (0, 1)}, error=0.01)
    >>> square.inputs, square.outputs, square(x=0.5).tolist()
    (('x',), ('y',), [0.25])
    """

    build_options = ("method", "activation", "layered", "effort")
    check_options = ("effort",)

    def __init__(
        self,
        source: "str | Callable[..., Any] | Source",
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
        if isinstance(source, str):
            source = sources.from_formulas(source, domain)
        elif callable(source):
            source = sources.from_callable(source, domain)
        elif not isinstance(source, sources.Source):
            raise OptionError(
                "Function takes text or a callable; Function.from_table takes samples"
            )
        self.inputs, self.outputs = source.inputs, tuple(source.targets)
        self._targets = list(source.targets.values())
        self.domain = dict(zip(self.inputs, map(tuple, self._targets[0].box.T.tolist())))

    @classmethod
    def from_table(
        cls, X: ArrayLike, Y: ArrayLike, error: float | None = None, units: int | None = None
    ) -> "Function":
        """From samples. The error is met at each row, and the domain is the rows' bounding box."""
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
        """Its values, in the shapes of `Network.__call__`. A table is interpolated."""
        table, one_row = as_points(self.inputs, X, named)
        result = np.column_stack([target.values(table) for target in self._targets])
        return result[0] if one_row else result

    def construct(self, **options: Any) -> Network:
        from limen.functions.building import Recipe, within_units
        from limen.functions.parts import Part, assemble, require_units

        recipe, error = Recipe.of(len(self.inputs), **options), self.error

        def make(error: float) -> Sequence[Part]:
            return [recipe.part(target, error) for target in self._targets]

        if error is not None:
            parts = make(error)
        elif self.units is not None:
            largest = max(np.ptp(target.known[1]) for target in self._targets) or 1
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

    def verify(self, net: Network, **options: Any) -> Verdict:
        from limen.functions.proof import Claim

        if net.clocked or not all(net.real_inputs):
            raise NetworkError(
                "a function's network has no delays, and begins with `real inputs: x`"
            )
        effort, error = checked_effort(options.get("effort", 1)), self.error or net.error
        if error is None:
            raise OptionError("give the error that you accept; this network states none")
        axes, outputs = self.match(net)
        verdicts = []
        for output, name, target in zip(outputs, self.outputs, self._targets):
            verdicts.append(
                Claim(net, self.inputs, axes, output, name, target, error).decide(effort)
            )
            if verdicts[-1].status == "refuted":
                return verdicts[-1]
        worst = max(verdicts, key=lambda each: (not each, each.error or 0))
        return replace(worst, detail=f"within {error:g} {worst.detail}") if worst else worst
