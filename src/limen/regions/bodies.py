"""The kinds of thing that a Region can hold."""

import math
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from limen.network.metadata import Label
from limen.regions.proving.bands import Band, Leeway, NoBand
from limen.regions.region_logic import RegionLogic
from limen.support.errors import NetworkError
from limen.support.numbers import Array
from limen.synthesis.options import Options
from limen.verify.halfspaces import HalfSpace, Plane, is_comparison
from limen.verify.problem import Prover

_SAMPLES, _MARGIN = 2_000, 1 / 8  # of the box, on each side of it
_SAMPLE_DIGITS = 3  # below the margin's first, so that a counterexample is short


class Body(ABC):
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    classes: tuple[Label, ...] | None = None

    @abstractmethod
    def contains(self, X: Array) -> Array:
        """(rows, outputs) of bools, for float64 (rows, inputs)."""

    @abstractmethod
    def constructions(self, options: Options) -> Sequence[RegionLogic]:
        """Ways to build it, the best first."""

    @abstractmethod
    def provers(self) -> Sequence[Prover]: ...

    @property
    def geometry(self) -> Any:
        raise NetworkError("only a region that was given as a shape has a geometry")


class Solid(Body):
    """A body that says of every point whether it is inside."""

    closed = False  # whether it is known to hold its boundary
    tolerance = 0.0  # within which it is built
    caveat = ""  # for a verdict

    @property
    @abstractmethod
    def logic(self) -> RegionLogic:
        """Exactly what it is."""

    @property
    @abstractmethod
    def polytopes(self) -> RegionLogic | None:
        """`logic` with a polytope for each ball, if logic alone may show a network to be that."""

    @property
    @abstractmethod
    def box(self) -> Array:
        """(2, inputs): where its features are."""

    @abstractmethod
    def swallowed_by(self, width: float, flats: bool = True) -> bool:
        """Whether a band of this width leaves nothing of some output's inside, or of its outside.

        With `flats`, any band swallows what has no interior, such as a line.
        """

    @abstractmethod
    def _band(self, tolerance: float, allowance: Leeway, own: Collection[Plane] | None) -> Band:
        """As `band`, where there is one."""

    def band(
        self, tolerance: float, allowance: Leeway, own: Collection[Plane] | None, rounds: bool
    ) -> Band:
        """For a network that has these planes, if they are known, and whose sums may round."""
        tests = self.logic.tests
        compares = all(isinstance(test, HalfSpace) and is_comparison(test.plane) for test in tests)
        if compares and not rounds and not tolerance:
            return NoBand()
        return self._band(tolerance, allowance, own)

    def contains(self, X: Array) -> Array:
        return self.logic.contains(X)

    def provers(self) -> Sequence[Prover]:
        from limen.regions.proving.provers import PROVERS

        return PROVERS

    @cached_property
    def extent(self) -> float:
        """The largest coordinate in the box."""
        return float(abs(self.box).max())

    @cached_property
    def reach(self) -> float:
        """A round number well beyond the box, up to which rounding is accounted for."""
        return 10.0 ** math.ceil(math.log10(4 * self.extent))

    @cached_property
    def samples(self) -> Array:
        """The same random points each time, in and around the box."""
        margin = _MARGIN * np.ptp(self.box, axis=0)
        low, high = self.box[0] - margin, self.box[1] + margin
        points = np.random.default_rng(0).uniform(low, high, (_SAMPLES, len(margin)))
        return points.round(min(300, _SAMPLE_DIGITS - math.floor(math.log10(margin.min() or 1))))
