"""The kinds of thing that a Region can hold."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any

from limen.network.metadata import Label
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.regions.formula import Formula
from limen.support.errors import NetworkError
from limen.support.numbers import Array
from limen.synthesis.options import Options

Places = tuple[Sequence[int], Sequence[int]]  # as `Spec.match` gives them


class Body(ABC):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    classes: tuple[Label, ...] | None = None

    @abstractmethod
    def contains(self, X: Array) -> Array:
        """(rows, outputs) of bools, for float64 (rows, inputs)."""

    @abstractmethod
    def formulas(self, options: Options) -> Sequence[Formula]:
        """Ways to build it, the best first."""

    @abstractmethod
    def verify(self, net: Network, places: Places, tolerance: float, effort: float) -> Verdict: ...

    @property
    def geometry(self) -> Any:
        raise NetworkError("only a region that was given as a shape has a geometry")
