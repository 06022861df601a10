"""The options of `build` for threshold logic, checked."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Integral
from typing import final

from limen.support.errors import OptionError, excerpt, listed
from limen.support.options import checked_effort
from limen.synthesis.constraints import UNBOUNDED, Constraints


@final
@dataclass(frozen=True)
class Options:
    method: str | None
    for_depth: bool
    constraints: Constraints
    effort: float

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
    ) -> "Options":
        if method not in (None, *methods):
            raise OptionError(
                f"{excerpt(method)} is not a method for {kind}; use {listed(methods)}"
            )
        if optimize not in (None, "size", "depth"):
            raise OptionError(f"optimize is size or depth, not {excerpt(optimize)}")
        if method and optimize and (method, optimize) != ("exact", "size"):
            raise OptionError(
                f"optimize does not apply to the method {method}; "
                "these do: max_weight, max_fan_in, max_depth, layered, effort"
            )
        shaped = optimize or max_weight or layered or min(max_fan_in, max_depth) != UNBOUNDED
        if method == "mcculloch-pitts" and shaped:
            raise OptionError("a bound on its shape does not apply to this method; effort does")
        if max_weight is None:  # a unit for each operator keeps the weights that were typed
            max_weight = UNBOUNDED if method == "textbook" else Constraints().max_weight
        limits = {"max_weight": max_weight, "max_fan_in": max_fan_in, "max_depth": max_depth}
        for name, limit in limits.items():
            if not isinstance(limit, Integral) or limit < 1:
                raise OptionError(f"{name} is a whole number from 1, not {excerpt(limit)}")
        constraints = Constraints(int(max_weight), int(max_fan_in), int(max_depth), bool(layered))
        return cls(method, optimize == "depth", constraints, checked_effort(effort))

    def below_a_layer(self) -> "Options":
        """For logic whose inputs are themselves units."""
        depth = self.constraints.max_depth
        return replace(
            self, constraints=self.constraints._replace(max_depth=depth - (1 < depth < UNBOUNDED))
        )

    def unmet(self, needs: Mapping[str, int]) -> list[str]:
        return [name for name, need in needs.items() if need > getattr(self.constraints, name)]

    def require(self, needs: Mapping[str, int]) -> None:
        what = f"the method {self.method}" if self.method else "the best network found"
        for name in self.unmet(needs):
            bound = getattr(self.constraints, name)
            raise OptionError(f"{name}={bound} cannot be met: {what} needs {needs[name]}")
