"""One output of what is to be approximated: a formula, or something known only at points."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import NamedTuple, final

import numpy as np

from limen.functions import boxes
from limen.functions.tape import Fault, Tape
from limen.support.errors import InputError
from limen.support.numbers import Array, rounding_bound
from limen.verify.intervals import Interval

SAMPLES = 20_000
_SUSPECTS = 2_000  # boxes that are followed towards a pole or an undefined value
_FIRST_BOXES = 256
_PROBES = (0.29, 0.5, 0.83)  # uneven places along a chord, so that no wave hides between them
_POINTLIKE = 2.0**-64  # of the domain's width


class AffineForm(NamedTuple):
    """Over each box, a value is within `rest` of centre + swings @ d, for d in [-1, 1]^inputs."""

    centre: Array  # (boxes,)
    swings: Array  # (boxes, inputs)
    rest: Array  # (boxes,)

    @property
    def reach(self) -> Array:
        return np.abs(self.swings).sum(axis=1) + self.rest


class Target(ABC):
    box: Array  # (2, inputs)

    @abstractmethod
    def values(self, X: Array) -> Array: ...

    @abstractmethod
    def bend(self, low: Array, high: Array) -> Array:
        """How far it strays, in each box, from any interpolation between the box's corners."""

    @abstractmethod
    def spread(self, walls: Sequence[Array]) -> Interval:
        """Its least and its greatest value in each cell of a grid."""

    @cached_property
    def known(self) -> tuple[Array, Array]:
        """Some points, and its values there."""
        points = boxes.samples(self.box, SAMPLES)
        return points, self.values(points)


@final
class FormulaTarget(Target):
    """A step of a tape as a function of some earlier steps."""

    def __init__(self, tape: Tape, result: int, variables: Sequence[int], box: Array) -> None:
        self.tape, self.result, self.variables, self.box = tape, result, variables, box

    def values(self, X: Array) -> Array:
        return self.tape.values(self.result, self.variables, X)

    def at(self, X: Array) -> Interval:
        return self.tape.enclose(self.result, self.variables, X, X, slopes=False)[0].value

    def enclose(self, low: Array, high: Array) -> tuple[Interval, AffineForm]:
        """Its range over each box, and its mean-value form, which is closer on small boxes."""
        whole, swings, rest = self._slopes(low, high)
        centre = self.at(Interval(low, high).middle)
        with np.errstate(invalid="ignore", over="ignore"):
            rest = rest + centre.radius
            form = AffineForm(centre.middle, swings, np.where(np.isnan(rest), np.inf, rest))
            reach = form.reach + rounding_bound(
                abs(form.centre) + form.reach, np.array(low.shape[1])
            )
            ends = np.fmax(whole.low, form.centre - reach), np.fmin(whole.high, form.centre + reach)
        return Interval(*ends), form

    def bend(self, low: Array, high: Array) -> Array:
        whole, _, rest = self._slopes(low, high)
        return np.minimum(rest, 2 * whole.radius)

    def spread(self, walls: Sequence[Array]) -> Interval:
        return self.enclose(*boxes.between(walls))[0]

    def _slopes(self, low: Array, high: Array) -> tuple[Interval, Array, Array]:
        """The range; each middle slope times the box's radius; and what the slopes' doubt adds."""
        (whole, slopes), _ = self.tape.enclose(self.result, self.variables, low, high)
        radii, swings, rest = Interval(low, high).radius, np.zeros(low.shape), np.zeros(len(low))
        with np.errstate(invalid="ignore", over="ignore"):
            for axis, slope in slopes.items():
                swings[:, axis] = np.nan_to_num(slope.middle * radii[:, axis], posinf=0, neginf=0)
                rest += np.where(radii[:, axis] > 0, slope.radius * radii[:, axis], 0)
        return whole, swings, rest

    def require_defined(self, names: Sequence[str]) -> None:
        """Follow the boxes in which a step may have no value, until it is clear whether it has."""

        def refuse(X: Array, bad: Array, what: str) -> None:
            for point in X[bad][:1]:
                raise InputError(f"the function {what} {place(names, point)}")

        scale = self.box[1] - self.box[0]
        low, high = boxes.between(boxes.about(self.box, _FIRST_BOXES))
        while len(low):
            for X in (low, high):
                faults = self.tape.enclose(self.result, self.variables, X, X, slopes=False)[1]
                values = self.values(X)
                refuse(X, (faults & Fault.UNDEFINED > 0) | np.isnan(values), "has no value at")
                refuse(X, np.isinf(values), "is infinite at")
            (whole, _), faults = self.tape.enclose(self.result, self.variables, low, high, False)
            small = ((high - low) / scale).max(axis=1) < _POINTLIKE
            small |= ~boxes.can_halve(low, high, scale)
            refuse(low.round(15), small & ~np.isfinite(whole.size), "has a pole, or no value, at")
            kept = np.flatnonzero((faults > 0) & ~small)
            sizes, poles = abs(self.values(low[kept])), faults[kept] & Fault.POLE
            worst = np.lexsort([-sizes, -poles])[:_SUSPECTS]
            low, high = boxes.halved(low[kept[worst]], high[kept[worst]], scale)


@final
class SampledTarget(Target):
    """A callable, or the interpolation of a table whose `rows` are (points, values)."""

    def __init__(
        self,
        function: Callable[[Array], Array],
        box: Array,
        rows: tuple[Array, Array] | None = None,
    ) -> None:
        self._function, self.box, self.is_table = function, box, rows is not None
        if rows is not None:
            self.known = rows

    def values(self, X: Array) -> Array:
        return self._function(X)

    def bend(self, low: Array, high: Array) -> Array:
        first, last = self.values(low), self.values(high)
        strays = [
            abs(self.values(low + share * (high - low)) - first - share * (last - first))
            for share in _PROBES
        ]
        return 2 * np.max(strays, axis=0)

    def spread(self, walls: Sequence[Array]) -> Interval:
        low = high = self.values(boxes.lattice(walls)).reshape([len(axis) for axis in walls])
        for axis in range(len(walls)):
            ends = np.s_[:-1], np.s_[1:]
            low = np.minimum(*(low[(*[slice(None)] * axis, end)] for end in ends))
            high = np.maximum(*(high[(*[slice(None)] * axis, end)] for end in ends))
        points, values = self.known
        cells = tuple(np.searchsorted(axis[1:-1], x, "right") for axis, x in zip(walls, points.T))
        np.minimum.at(low, cells, values)
        np.maximum.at(high, cells, values)
        return Interval(low.ravel(), high.ravel())


def place(names: Sequence[str], point: Array) -> str:
    return " ".join(f"{name}={value + 0.0:.12g}" for name, value in zip(names, point.tolist()))
