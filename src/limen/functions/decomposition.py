"""A formula of several inputs as sums and functions of one argument.

A product is a difference of two squares, and a maximum is half a sum and a distance.
"""

from fractions import Fraction
from typing import NamedTuple, final

import numpy as np

from limen.functions import boxes
from limen.functions.targets import FormulaTarget
from limen.support.numbers import Array, exact
from limen.syntax.linear import Linear, total

_RANGE_CELLS = 4096
_MOST_STEPS = 400
_LARGEST_WEIGHT = 1e150  # so that no weight overflows or underflows
_CONSTANT_DOUBT = 2.0**-42  # the share of itself by which a constant may be uncertain


@final
class NotDecomposable(Exception):
    """The formula is too long, or a part of it has no finite range."""


def fits_floats(amount: Linear[int]) -> bool:
    numbers = (*amount.terms.values(), amount.constant)
    return all(1 / _LARGEST_WEIGHT < max(n, -n) < _LARGEST_WEIGHT for n in numbers if n)


class CurveOfSum(NamedTuple):
    """A link of the decomposition. Signals are the inputs, and then the links."""

    argument: Linear[int]
    curve: FormulaTarget  # over every value that the argument can truly have


@final
class Decomposition:
    def __init__(self, target: FormulaTarget) -> None:
        self._target, self._tape = target, target.tape
        self.inputs = target.variables
        cone = self._tape.cone(target.result, target.variables)
        if len(cone) > _MOST_STEPS:
            raise NotDecomposable
        self._bases: dict[int, int | None] = {step: step for step in target.variables}
        self._sums = {step: Linear({axis: 1}) for axis, step in enumerate(target.variables)}
        self._flat = set(target.variables)  # each is a multiple of its base, plus a number
        self.links: list[CurveOfSum] = []
        for step in cone:
            self._place(step)
        self.result = self._sum(target.result)
        if not all(map(fits_floats, [self.result, *(link.argument for link in self.links)])):
            raise NotDecomposable

    def _place(self, index: int) -> int:
        """Note the earliest step of which this one is a function alone. None for a constant."""
        step = self._tape.steps[index]
        varying = [each for each in step.operands if self._bases[each] is not None]
        bases = {self._bases[each] for each in varying}
        self._bases[index] = index if len(bases) > 1 else next(iter(bases), None)
        linear = step.kind in ("add", "negate") or (step.kind == "multiply" and len(varying) == 1)
        if len(bases) > 1 or (linear and self._flat.issuperset(varying)):
            self._flat.add(index)
        return index

    def _new(self, kind: str, *operands: int, number: Fraction | int = 0) -> int:
        return self._place(self._tape.add(kind, *operands, number=number))

    def _sum(self, index: int) -> Linear[int]:
        if index not in self._sums:
            self._sums[index] = self._made(index)
        return self._sums[index]

    def _made(self, index: int) -> Linear[int]:
        step, base = self._tape.steps[index], self._bases[index]
        if base is None:
            low, high = self._range(index)
            if high - low > _CONSTANT_DOUBT * abs(high):
                raise NotDecomposable
            return Linear({}, step.number if step.kind == "number" else exact((low + high) / 2))
        varying = [each for each in step.operands if self._bases[each] is not None]
        rescales = len(varying) == 1 and step.kind in ("add", "negate", "multiply")
        if index not in self._flat and not rescales:
            argument, curve = self._sum(base), self._range(base)
            self.links.append(
                CurveOfSum(argument, FormulaTarget(self._tape, index, [base], curve[:, None]))
            )
            return Linear({len(self._target.variables) + len(self.links) - 1: 1})
        if step.kind == "multiply" and not rescales:
            return self._product(*step.operands)
        sums = [self._sum(each) for each in step.operands]
        if step.kind in ("add", "negate"):
            return total(sums).times(1 if step.kind == "add" else -1)
        if step.kind == "max":
            gap = self._new("add", step.operands[0], self._new("negate", step.operands[1]))
            return total([*sums, self._sum(self._new("abs", gap))]).times(Fraction(1, 2))
        a, b = sums
        return a.times(b.constant) if a.terms else b.times(a.constant)

    def _product(self, *factors: int) -> Linear[int]:
        """Factors are first brought to one size, so that neither drowns the other."""
        a, b = (Fraction(f"{np.ptp(self._range(each)):.1g}") for each in factors)
        if not a * b:
            raise NotDecomposable
        scaled = self._new("multiply", factors[1], self._new("number", number=a / b))
        pairs = (
            self._new("add", factors[0], each) for each in (scaled, self._new("negate", scaled))
        )
        plus, minus = (self._sum(self._new("power", each, number=2)) for each in pairs)
        return plus.minus(minus).times(b / a / 4)

    def _range(self, index: int) -> Array:
        box = self._target.box
        spread = FormulaTarget(self._tape, index, self._target.variables, box).spread(
            boxes.about(box, _RANGE_CELLS)
        )
        ends = np.array([spread.low.min(), spread.high.max()])
        if not np.isfinite(ends).all() or (self._bases[index] is not None and ends[0] == ends[1]):
            raise NotDecomposable
        return ends
