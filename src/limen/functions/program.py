"""A formula as a list of steps, run on numbers or on intervals with their gradients."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, final

import numpy as np

from limen.functions.elementary import ELEMENTARY, Elementary, near, raised
from limen.support.numbers import Array, Exact, as_float
from limen.verify.intervals import Interval, add, clipped, multiply, negate

_ZERO = Interval(0.0, 0.0)


class Step(NamedTuple):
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
class Program:
    """Equal steps are shared. Step k is input k, for each input."""

    def __init__(self, n_inputs: int) -> None:
        self.steps = [Step("input", (), axis) for axis in range(n_inputs)]
        self._known = {step: index for index, step in enumerate(self.steps)}

    def add(self, kind: str, *operands: int, number: Exact = 0) -> int:
        if kind == "multiply" and operands[0] == operands[1]:  # as a square it is never negative
            return self.add("power", operands[0], number=2)
        step = Step(kind, tuple(sorted(operands)), number)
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
        """Over boxes. Also each box's fault: 1 if a step may be undefined, more if it is."""
        known = {
            step: Enclosure(
                Interval(low[:, k], high[:, k]), {k: Interval(1.0, 1.0)} if slopes else {}
            )
            for k, step in enumerate(variables)
        }
        faults = np.zeros(len(low), np.int8)
        with np.errstate(all="ignore"):
            for index in self.cone(result, variables):
                step = self.steps[index]
                given = [known[each] for each in step.operands]
                known[index] = _enclose(step, given)
                if given and step.kind not in _PLAIN:
                    (first, last), a = step.elementary.domain, given[0].value
                    faults |= (a.low < first) | (a.high > last)
                    faults |= np.int8(2) * ((a.high < first) | (a.low > last))
                faults |= ~np.isfinite(known[index].value.size)
        value = Interval(*(np.broadcast_to(end, len(low)) for end in known[result].value))
        return known[result]._replace(value=value), faults


_PLAIN = {"add": np.add, "negate": np.negative, "multiply": np.multiply, "max": np.maximum}


def _enclose(step: Step, given: Sequence[Enclosure]) -> Enclosure:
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
