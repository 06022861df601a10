"""What a unit does with its sum: one record for each activation.

Engines, learners, provers and exporters read the record, and do not list activations themselves.
Arrays have a row for each unit, and the units of a group come together.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import partial
from typing import final

import numpy as np

from limen.support.numbers import Array


class Activation(StrEnum):
    """The name of an activation, as the text form and the file spell it."""

    THRESHOLD = "threshold"  # fires at sum >= 0
    STRICT = "strict"  # fires at sum > 0
    LINEAR = "linear"
    RELU = "relu"
    SIGMOID = "sigmoid"
    TANH = "tanh"
    SOFTMAX = "softmax"
    WINNER = "winner"  # the first unit of its group with the largest sum fires
    LOGSOFTMAX = "logsoftmax"

    @property
    def record(self) -> ActivationRecord:
        """Its value, derivative and bounds."""
        return RECORDS[self]


class Curvature(Enum):
    """The shape of an activation's graph, from which a prover draws lines above and below it."""

    STEP = auto()  # 0 below a sum of 0, and 1 above
    STRAIGHT = auto()
    HINGE = auto()  # 0 below a sum of 0, and the sum above
    S_SHAPED = auto()  # smooth and rising: convex below a sum of 0, and concave above
    GROUP = auto()  # rises with the unit's own sum, and falls with the others'


@final
@dataclass(frozen=True)
class ActivationRecord:
    """All that limen knows of an activation. No field has a default, so none can be forgotten."""

    value: Callable[[Array], Array]  # from sums
    derivative: Callable[[Array], Array] | None  # by the unit's own sum, from *values*
    # From values and a loss's gradient by them, its gradient by the sums. Only a group needs it.
    coupled_gradient: Callable[[Array, Array], Array] | None
    range: tuple[float, float]
    slope: float  # the most that a value moves when no sum moves by more than 1
    curvature: Curvature
    boolean: bool  # its value is only ever 0 or 1
    roundings: int  # how many units in the last place a float value, or else 1, may be off
    operator: str | None  # its name in ONNX, and in torch.nn but for letter case

    @property
    def grouped(self) -> bool:
        """Whether a unit's value depends on the other sums of its group."""
        return self.curvature is Curvature.GROUP

    def backward(self, values: Array, gradient: Array) -> Array:
        """From a loss's gradient by the values, its gradient by the sums."""
        if self.derivative is None:
            raise ValueError("a step has no derivative")
        if self.coupled_gradient is not None:
            return self.coupled_gradient(values, gradient)
        return gradient * self.derivative(values)

    def bounds(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The least and greatest values for sums from `low` to `high`, rounding included."""
        if self.grouped:
            least, greatest = self._own_against(low, high), self._own_against(high, low)
        else:
            least, greatest = self.value(low), self.value(high)
        if self.roundings:
            share = self.roundings * float(np.finfo(np.result_type(low, np.float32)).eps)
            least = least - share * np.maximum(1, abs(least))
            greatest = greatest + share * np.maximum(1, abs(greatest))
        return np.clip(least + 0.0, *self.range), np.clip(greatest + 0.0, *self.range)

    def _own_against(self, own: Array, others: Array) -> Array:
        """Each unit's value with its own sum from one array, and its group's from another."""
        values = np.empty(own.shape)
        for unit in range(len(own)):
            sums = others.copy()
            sums[unit] = own[unit]
            values[unit] = self.value(sums)[unit]
        return values


def _sigmoid(sums: Array) -> Array:
    with np.errstate(over="ignore"):
        return 1 / (1 + np.exp(-sums))


def _softmax(sums: Array) -> Array:
    powers = np.exp(sums - sums.max(axis=0))
    return powers / powers.sum(axis=0)


def _log_softmax(sums: Array) -> Array:
    shifted = sums - sums.max(axis=0)
    return shifted - np.log(np.exp(shifted).sum(axis=0))


def _winner(sums: Array) -> Array:
    return np.equal.outer(np.arange(len(sums)), sums.argmax(axis=0))


_exact_bit = partial(
    ActivationRecord,
    derivative=None,
    coupled_gradient=None,
    range=(0, 1),
    slope=math.inf,
    boolean=True,
    roundings=0,
)
_LIBRARY_ROUNDINGS = 8  # allowed to the C library's exp and tanh, and the division after them

RECORDS = {
    Activation.THRESHOLD: _exact_bit(
        value=lambda sums: sums >= 0, curvature=Curvature.STEP, operator=None
    ),
    Activation.STRICT: _exact_bit(
        value=lambda sums: sums > 0, curvature=Curvature.STEP, operator=None
    ),
    Activation.WINNER: _exact_bit(value=_winner, curvature=Curvature.GROUP, operator=None),
    Activation.LINEAR: ActivationRecord(
        value=lambda sums: sums,
        derivative=np.ones_like,
        coupled_gradient=None,
        range=(-math.inf, math.inf),
        slope=1,
        curvature=Curvature.STRAIGHT,
        boolean=False,
        roundings=0,
        operator=None,
    ),
    Activation.RELU: ActivationRecord(
        value=lambda sums: np.maximum(sums, 0),
        derivative=lambda values: values > 0,
        coupled_gradient=None,
        range=(0, math.inf),
        slope=1,
        curvature=Curvature.HINGE,
        boolean=False,
        roundings=0,
        operator="Relu",
    ),
    Activation.SIGMOID: ActivationRecord(
        value=_sigmoid,
        derivative=lambda values: values * (1 - values),
        coupled_gradient=None,
        range=(0, 1),
        slope=0.25,
        curvature=Curvature.S_SHAPED,
        boolean=False,
        roundings=_LIBRARY_ROUNDINGS,
        operator="Sigmoid",
    ),
    Activation.TANH: ActivationRecord(
        value=np.tanh,
        derivative=lambda values: 1 - values * values,
        coupled_gradient=None,
        range=(-1, 1),
        slope=1,
        curvature=Curvature.S_SHAPED,
        boolean=False,
        roundings=_LIBRARY_ROUNDINGS,
        operator="Tanh",
    ),
    Activation.SOFTMAX: ActivationRecord(
        value=_softmax,
        derivative=lambda values: values * (1 - values),
        coupled_gradient=lambda values, by: values * (by - (values * by).sum(axis=0)),
        range=(0, 1),
        slope=0.5,
        curvature=Curvature.GROUP,
        boolean=False,
        roundings=8 * _LIBRARY_ROUNDINGS,  # each of the group's powers adds its own
        operator="Softmax",
    ),
    Activation.LOGSOFTMAX: ActivationRecord(
        value=_log_softmax,
        derivative=lambda values: 1 - np.exp(values),
        coupled_gradient=lambda values, by: by - np.exp(values) * by.sum(axis=0),
        range=(-math.inf, 0),
        slope=2,
        curvature=Curvature.GROUP,
        boolean=False,
        roundings=8 * _LIBRARY_ROUNDINGS,
        operator="LogSoftmax",
    ),
}

STEPS = frozenset(kind for kind in Activation if kind.record.curvature is Curvature.STEP)
GROUPED = frozenset(kind for kind in Activation if kind.record.grouped)
BOOLEAN = frozenset(kind for kind in Activation if kind.record.boolean)


def activate(activation: Activation, sums: Array) -> Array:
    """The values for sums of shape (units, rows)."""
    return RECORDS[activation].value(sums)
