"""What a proof covers, as data, and the one place that puts it into words."""

from dataclasses import dataclass, replace
from typing import final

from limen.network.verdict import Verdict
from limen.support.errors import counted

_MOST_BITS_IN_DIGITS = 20  # a larger count of rows is written as a power of two


@final
@dataclass(frozen=True)
class EveryRow:
    """All rows of some Boolean inputs."""

    n_inputs: int
    dont_cares: int | None = 0  # pairs of a row and an output; None if they were not counted

    def __str__(self) -> str:
        width = self.n_inputs
        rows = f"{1 << width:,}" if width <= _MOST_BITS_IN_DIGITS else f"2^{width}"
        words = f"for all {rows} inputs" if width else "for its one row"
        if self.dont_cares is None:
            return f"{words}, apart from don't-cares too intricate to count"
        if self.dont_cares >= 1 << width:  # a count past the rows' own would read as nonsense
            return f"{words}, wherever an output is specified"
        if self.dont_cares:
            return f"{words}, apart from " + counted(self.dont_cares, "don't-care")
        return words


@final
@dataclass(frozen=True)
class EverySequence:
    """Boolean inputs over any number of ticks."""

    latency: int = 0
    period: int = 1
    has_dont_cares: bool = False

    def __str__(self) -> str:
        parts = ["for sequences of every length"]
        if self.latency:
            parts.append(f"with a latency of {counted(self.latency, 'tick')}")
        if self.period > 1:
            parts.append(f"at {self.period} ticks a step")
        if self.has_dont_cares:
            parts.append("apart from don't-cares")
        return ", ".join(parts)


@final
@dataclass(frozen=True)
class EveryPoint:
    """All of space, but for the points within `band` of something."""

    band: float = 0.0
    around: str = "the boundary"
    domain: str = ""  # the name of a box, if the claim is only about that

    def __str__(self) -> str:
        points = f"for every point in {self.domain}" if self.domain else "for every point"
        if not self.band:
            return f"{points}, the boundary included"
        return f"{points} more than {self.band:.3g} from {self.around}"


@final
@dataclass(frozen=True)
class GivenRows:
    """Only the rows that the specification lists."""

    count: int
    noun: str = "point"
    within: float | None = None  # the error that was allowed
    error: float | None = None  # the largest that was found

    def __str__(self) -> str:
        rows = f"all {counted(self.count, self.noun)}"
        if self.within is None:
            return f"for {rows}"
        return f"within {self.within:g} at {rows} of the table"


@final
@dataclass(frozen=True)
class WholeDomain:
    """Every point of a box."""

    within: float | None = None  # the error that was allowed
    error: float | None = None  # the bound that was proved
    name: str = "the whole domain"

    def __str__(self) -> str:
        allowed = "" if self.within is None else f"within {self.within:g} "
        return f"{allowed}over {self.name}"


Scope = EveryRow | EverySequence | EveryPoint | GivenRows | WholeDomain


@final
@dataclass(frozen=True)
class Proof:
    """A prover's finding that the network is right on all of `scope`."""

    scope: Scope
    method: str
    caveats: tuple[str, ...] = ()

    def adding(self, caveat: str) -> Proof:
        return replace(self, caveats=(*self.caveats, caveat)) if caveat else self

    def verdict(self) -> Verdict:
        detail = "; ".join([f"{self.scope} ({self.method})", *self.caveats])
        band, error = getattr(self.scope, "band", None), getattr(self.scope, "error", None)
        return Verdict("proved", detail, band=band, error=error)
