"""A formula as a tape of steps, run on numbers, or on intervals with their gradients.

The second is forward-mode automatic differentiation in interval arithmetic.
"""

from collections.abc import Mapping, Sequence
from enum import IntFlag
from typing import Any, NamedTuple, final

import numpy as np

from limen.functions.elementary import ELEMENTARY, Elementary, near, raised
from limen.support.numbers import Array, Exact, as_float
from limen.verify.intervals import Interval, add, clipped, multiply, negate, unbounded_where

_ZERO = Interval(0.0, 0.0)


class Fault(IntFlag):
    """What may be wrong with some step, over a box."""

    DOUBTFUL = 1  # its argument may be outside its domain, or its value may overflow
    UNDEFINED = 2  # its argument is outside its domain
    POLE = 4  # it may have a pole


class Operation(NamedTuple):
    kind: str  # input, number, pi, add, negate, multiply, max, power, or one of ELEMENTARY
    operands: tuple[int, ...] = ()
    number: Exact = 0  # an input's axis, a number's value, or a power's exponent

    @property
    def elementary(self) -> Elementary:
        if self.kind == "power":
            return raised(float(self.number), float(self.number) == self.number)
        return ELEMENTARY[self.kind]


class Enclosure(NamedTuple):
    value: Interval
    slopes: Mapping[int, Interval]  # by axis; one that is absent is 0


@final
class Tape:
    """Equal steps are shared. Operation k is input k, for each input."""

    def __init__(self, n_inputs: int) -> None:
        self.steps = [Operation("input", (), axis) for axis in range(n_inputs)]
        self._known = {step: index for index, step in enumerate(self.steps)}

    def add(self, kind: str, *operands: int, number: Exact = 0) -> int:
        if kind == "multiply" and operands[0] == operands[1]:  # as a square it is never negative
            return self.add("power", operands[0], number=2)
        step = Operation(kind, tuple(sorted(operands)), number)
        if step not in self._known:
            as_float(number)
            self._known[step] = len(self.steps)
            self.steps.append(step)
        return self._known[step]

    def number(self, number: Exact) -> int:
        return self.add("number", number=number)

    def cone(self, result: int, variables: Sequence[int]) -> list[int]:
        """The steps between the variables and the result, in order."""
        seen, waiting = set(variables), [result]
        while waiting:
            if (index := waiting.pop()) not in seen:
                seen.add(index)
                waiting += self.steps[index].operands
        return sorted(seen - set(variables))

    def values(self, result: int, variables: Sequence[int], X: Array) -> Array:
        """An argument just outside a function's domain, as rounding may leave it, is moved in."""
        known: dict[int, Any] = dict(zip(variables, X.T))
        with np.errstate(all="ignore"):
            for index in self.cone(result, variables):
                step = self.steps[index]
                given = [known[each] for each in step.operands]
                if not given:
                    known[index] = np.float64(np.pi if step.kind == "pi" else step.number)
                elif step.kind in _PLAIN:
                    known[index] = _PLAIN[step.kind](*given)
                else:
                    known[index] = step.elementary.value(np.clip(given[0], *step.elementary.domain))
        return np.broadcast_to(known[result], len(X))

    def enclose(
        self, result: int, variables: Sequence[int], low: Array, high: Array, slopes: bool = True
    ) -> tuple[Enclosure, Array]:
        """Over boxes, with each box's `Fault`. Where a step may have a pole, nothing is known."""
        known = {
            step: Enclosure(
                Interval(low[:, k], high[:, k]), {k: Interval(1.0, 1.0)} if slopes else {}
            )
            for k, step in enumerate(variables)
        }
        faults = np.zeros(len(low), int)
        with np.errstate(all="ignore"):
            for index in self.cone(result, variables):
                step = self.steps[index]
                given = [known[each] for each in step.operands]
                known[index] = _enclose(step, given)
                unbounded = ~np.isfinite(known[index].value.size)
                faults |= Fault.DOUBTFUL * unbounded
                if given and step.kind not in _PLAIN:
                    faults |= _faults(step.elementary, given[0].value, unbounded)
        poles = (faults & Fault.POLE) > 0
        value, gradient = known[result]
        gradient = {axis: unbounded_where(poles, slope) for axis, slope in gradient.items()}
        return Enclosure(unbounded_where(poles, value), gradient), faults


_PLAIN = {"add": np.add, "negate": np.negative, "multiply": np.multiply, "max": np.maximum}


def _faults(function: Elementary, argument: Interval, unbounded: Array) -> Array:
    first, last = function.domain
    return (
        Fault.DOUBTFUL * ((argument.low < first) | (argument.high > last))
        | Fault.UNDEFINED * ((argument.high < first) | (argument.low > last))
        | Fault.POLE * (function.has_poles & unbounded & np.isfinite(argument.size))
    )


def _enclose(step: Operation, given: Sequence[Enclosure]) -> Enclosure:
    if not given:
        number = np.pi if step.kind == "pi" else float(step.number)
        return Enclosure(Interval(number, number) if number == step.number else near(number), {})
    a, b = given[0], given[-1]
    pairs = {k: (a.slopes.get(k, _ZERO), b.slopes.get(k, _ZERO)) for k in {*a.slopes, *b.slopes}}
    if step.kind == "add":
        return Enclosure(add(a.value, b.value), {k: add(*pair) for k, pair in pairs.items()})
    if step.kind == "negate":
        return Enclosure(negate(a.value), {k: negate(p) for k, p in a.slopes.items()})
    if step.kind == "multiply":
        slopes = {k: add(multiply(p, b.value), multiply(q, a.value)) for k, (p, q) in pairs.items()}
        return Enclosure(multiply(a.value, b.value), slopes)
    if step.kind == "max":
        only = [a.value.low > b.value.high, b.value.low > a.value.high]
        slopes = {
            k: Interval(
                np.select(only, [p.low, q.low], np.minimum(p.low, q.low)),
                np.select(only, [p.high, q.high], np.maximum(p.high, q.high)),
            )
            for k, (p, q) in pairs.items()
        }
        return Enclosure(Interval(*map(np.maximum, a.value, b.value)), slopes)
    function, slopes = step.elementary, {}
    if a.slopes:
        outer = function.slope(clipped(a.value, *function.domain))
        slopes = {k: multiply(outer, inner) for k, inner in a.slopes.items()}
    return Enclosure(function.of(a.value), slopes)
