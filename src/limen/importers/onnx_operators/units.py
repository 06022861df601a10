"""The operators that make units: activations, comparisons, and what is made of them."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from limen.importers import piecewise
from limen.importers.onnx_operators.arithmetic import add, of_constants, subtract
from limen.importers.onnx_operators.values import Choice, Operators, Reading, Value, as_sums, fixed
from limen.importers.sums import Sums
from limen.network.activations import STEPS, Activation

_PER_AXIS_OPSET = 13  # before it, a softmax spans its axis and all that follow


def _activate(kind: Activation, reading: Reading, x: Value) -> Sums:
    return reading.activate(kind, x)


def _over_group(kind: Activation, reading: Reading, x: Sums, axis: int | None = None) -> Sums:
    if reading.opset < _PER_AXIS_OPSET:
        spanned = math.prod(x.shape[1 if axis is None else axis :])
    else:
        spanned = x.shape[-1 if axis is None else axis]
    if spanned != x.size:
        raise ValueError("it must span a whole row")
    return reading.activate(kind, x)


def _above(kind: str, reading: Reading, a: Value, b: Value) -> Sums:
    return reading.activate(kind, subtract(reading, a, b))


def _argmax(
    reading: Reading, x: Sums, axis: int = 0, keepdims: int = 1, select_last_index: int = 0
) -> Choice:
    if select_last_index or as_sums(x).shape[axis] != x.size:
        raise ValueError("it must pick the first of the largest in a whole row")
    return Choice(x)


def _equal(reading: Reading, a: Value, b: Value) -> Sums:
    is_choice = isinstance(a, Choice) and a.labels is None
    if not is_choice or not np.array_equal(fixed(b).ravel(), np.arange(a.scores.size)):
        raise ValueError("limen reads it only between an ArgMax and each of its places")
    return reading.activate("winner", a.scores)


def _at_least(count: int, reading: Reading, a: Value, b: Value) -> Sums:
    return reading.activate("threshold", as_sums(add(reading, a, b)).scaled(1, -count))


def _leaky(reading: Reading, x: Value, alpha: Any = 0.01) -> Sums:
    return piecewise.leaky_relu(reading.assembly, as_sums(x), np.asarray(alpha, float))


def _clip(reading: Reading, x: Value, low: Any = None, high: Any = None, **old: float) -> Sums:
    low = old.get("min", -math.inf) if low is None else fixed(low).item()
    high = old.get("max", math.inf) if high is None else fixed(high).item()
    return piecewise.clip(reading.assembly, as_sums(x), low, high)


def _extreme(
    of_sums: Callable[..., Sums], of_numbers: Any, reading: Reading, *values: Value
) -> Value:
    def of_two(a: Value, b: Value) -> Value:
        if not isinstance(a, Sums) and not isinstance(b, Sums):
            return of_constants(reading, of_numbers, a, b)
        a, b = (a, b) if isinstance(a, Sums) else (b, a)  # so that max(x, 0) is one plain ReLU
        return of_sums(reading.assembly, a, as_sums(b))

    return reduce(of_two, values)


def _where(reading: Reading, condition: Value, a: Value, b: Value) -> Value:
    """b + condition * (a - b)"""
    assembly, gap = reading.assembly, as_sums(subtract(reading, a, b))
    shape = np.broadcast_shapes(condition.shape, gap.shape)
    gap = assembly.spread(gap, shape)
    if not isinstance(condition, Sums):
        return add(reading, b, gap.scaled(fixed(condition)))
    tested = reading.sums_of(condition, [*STEPS])
    tested = None if tested is None else assembly.spread(tested.reshaped(*condition.shape), shape)
    return add(
        reading, b, piecewise.gated(assembly, assembly.spread(condition, shape), tested, gap)
    )


OPERATORS: Operators = {
    kind.record.operator: partial(_over_group if kind.record.grouped else _activate, kind)
    for kind in Activation
    if kind.record.operator
}
OPERATORS |= {
    "Abs": partial(_leaky, alpha=-1),
    "And": partial(_at_least, 2),
    "ArgMax": _argmax,
    "Clip": _clip,
    "Equal": _equal,
    "Greater": partial(_above, "strict"),
    "GreaterOrEqual": partial(_above, "threshold"),
    "LeakyRelu": _leaky,
    "Less": lambda reading, a, b: _above("strict", reading, b, a),
    "LessOrEqual": lambda reading, a, b: _above("threshold", reading, b, a),
    "Max": partial(_extreme, piecewise.maximum, np.maximum),
    "Min": partial(_extreme, piecewise.minimum, np.minimum),
    "Not": lambda reading, x: reading.activate("threshold", as_sums(x).scaled(-1)),
    "Or": partial(_at_least, 1),
    "PRelu": lambda reading, x, slope: _leaky(reading, x, fixed(slope)),
    "Sign": lambda reading, x: piecewise.sign(reading.assembly, as_sums(x)),
    "Where": _where,
}
