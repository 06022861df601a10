"""The options of `build` for threshold logic, checked."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral, Real
from typing import final

from limen.circuits.weight_tolerance import MOST_ERROR
from limen.support import limits
from limen.support.errors import OptionError, excerpt, listed
from limen.support.options import checked_effort, not_applicable, spelled
from limen.synthesis.constraints import UNBOUNDED, USUAL_MAX_WEIGHT, Constraints

_MOST_LAYERS, _MOST_HIDDEN_UNITS = 1_000, 1_000_000


@final
@dataclass(frozen=True)
class Options:
    method: str | None
    for_depth: bool
    constraints: Constraints
    effort: float
    hidden: tuple[int, ...] | None = None  # the width of each hidden layer

    @classmethod
    def of(
        cls,
        kind: str,
        methods: Sequence[str],
        method: str | None = None,
        optimize: str | None = None,
        max_weight: int | None = None,
        max_fan_in: int = UNBOUNDED,
        max_depth: int = UNBOUNDED,
        layered: bool = False,
        effort: float = 1,
        hidden: int | Iterable[int] | None = None,
        weight_error: float = 0,
    ) -> Options:
        """`kind` names the specification in errors, and `methods` are those that it has."""
        if method not in (None, *methods):
            raise OptionError(
                f"{excerpt(method)} is not a method for {kind}; use {listed(methods)}"
            )
        if optimize not in (None, "size", "depth"):
            raise OptionError(f"optimize is size or depth, not {excerpt(optimize)}")
        if method and optimize and (method, optimize) != ("exact", "size"):
            raise not_applicable(["optimize"], (*Constraints._fields, "effort"), "to this method")
        if hidden is not None and (method or optimize or max_depth != UNBOUNDED):
            others = listed(map(spelled, ("method", "optimize", "max_depth")))
            raise OptionError(f"{spelled('hidden')} fixes the shape, so {others} do not apply")

        # A unit for each operator keeps the weights that were typed.
        usual_weight = UNBOUNDED if method == "textbook" else USUAL_MAX_WEIGHT
        constraints = Constraints(
            _whole("max_weight", usual_weight if max_weight is None else max_weight),
            _whole("max_fan_in", max_fan_in),
            _whole("max_depth", max_depth),
            bool(layered) or hidden is not None,
            _share(weight_error),
        )
        if method == "mcculloch-pitts" and (max_weight or constraints != Constraints()):
            raise OptionError("a bound on the network does not apply to this method; effort does")
        widths = None if hidden is None else _widths(hidden)
        return cls(method, optimize == "depth", constraints, checked_effort(effort), widths)

    def below_a_layer(self) -> Options:
        """For logic whose inputs are themselves units."""
        depth = self.constraints.max_depth
        if 1 < depth < UNBOUNDED:
            depth -= 1
        return replace(self, constraints=self.constraints._replace(max_depth=depth))

    def unmet(self, needs: Mapping[str, int]) -> list[str]:
        return [name for name, need in needs.items() if need > getattr(self.constraints, name)]

    def require(self, needs: Mapping[str, int]) -> None:
        what = f"the method {self.method}" if self.method else "the best network found"
        for name in self.unmet(needs):
            bound = getattr(self.constraints, name)
            raise OptionError(f"{spelled(name, bound)} cannot be met: {what} needs {needs[name]}")


def _whole(name: str, value: object) -> int:
    if not isinstance(value, Integral) or isinstance(value, bool) or int(value) < 1:
        raise OptionError(f"{name} is a whole number from 1, not {excerpt(value)}")
    return int(value)


def _share(error: object) -> float:
    if not isinstance(error, Real) or not 0 <= float(error) <= MOST_ERROR:
        raise OptionError(
            f"{spelled('weight_error')} is a share from 0 to {MOST_ERROR}, as 0.01 for 1%; "
            f"not {excerpt(error)}"
        )
    return float(error)


def _widths(hidden: object) -> tuple[int, ...]:
    listed_widths = isinstance(hidden, Iterable) and not isinstance(hidden, str)
    given = list(hidden) if isinstance(hidden, Iterable) and listed_widths else [hidden]
    widths = tuple(_whole("the width of a hidden layer", width) for width in given)
    limits.require(len(widths), _MOST_LAYERS, "hidden layers")
    limits.require(sum(widths), _MOST_HIDDEN_UNITS, "hidden units")
    return widths
