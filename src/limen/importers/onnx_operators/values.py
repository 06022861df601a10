"""What a tensor can be while a model is read, and what the operators share."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, final

import numpy as np

from limen.importers.assembly import Assembly
from limen.importers.sums import Sums
from limen.support.numbers import Array


class Choice(NamedTuple):
    """The place of the largest score, or the label for that place."""

    scores: Sums
    labels: tuple[Any, ...] | None = None


Value = Any  # Sums, a constant array, or a Choice
Operators = dict[str, Callable[..., Value]]


@final
@dataclass
class Reading:
    """The state of the reading of one model."""

    assembly: Assembly
    opset: int
    batch: int = 1  # the rows that the model was fixed to
    names: Sequence[str] | None = None  # for the units of the node at hand
    connections: int = 0  # that sliding windows have made
    made_from: dict[int, Sums] = field(default_factory=dict)  # by a layer's first signal

    def activate(self, kind: str, x: Value) -> Sums:
        sums = as_sums(x)
        fits = self.names is not None and len(self.names) == sums.size
        units = self.assembly.units(sums, kind, self.names if fits else None)
        self.made_from[int(units.sources[0])] = sums
        return units

    def sums_of(self, units: Sums, kinds: Sequence[str]) -> Sums | None:
        """The sums of a whole layer, if this is one, with one of these activations."""
        if not units.is_signals or self.assembly.activation_of(units.sources[0]) not in kinds:
            return None
        sums = self.made_from.get(int(units.sources[0]))
        in_order = (np.diff(units.sources) == 1).all()
        return sums if sums is not None and sums.size == units.size and in_order else None


def fixed(value: Value) -> Array:
    if not isinstance(value, np.ndarray):
        raise ValueError("one of its operands must be a constant")
    return value


def as_sums(value: Value) -> Sums:
    if isinstance(value, Choice):
        raise ValueError("it computes with a class label")
    return value if isinstance(value, Sums) else Sums.constant(value)


def whole(values: Any) -> list[int]:
    if isinstance(values, Sums | Choice) or np.size(values) > 64:
        raise ValueError("its sizes and axes must be a few constants")
    return [int(value) for value in np.ravel(values)]


def same(a: Sums, b: Sums) -> bool:
    """Whether two tensors hold the same sums, whatever their shapes."""
    return all(map(np.array_equal, a[1:], b[1:]))
