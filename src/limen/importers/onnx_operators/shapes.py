"""The operators that move entries about, and compute nothing."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from limen.importers.onnx_operators.values import (
    Choice,
    Operators,
    Reading,
    Value,
    as_sums,
    fixed,
    whole,
)
from limen.importers.sums import Sums
from limen.support.numbers import Array

# ONNX's codes for types.
_FLOAT32, _FLOAT64, _BOOL = 1, 11, 9
_TYPES: dict[int, Any] = {
    _FLOAT32: np.float32,
    _FLOAT64: float,
    10: np.float16,
    16: float,
    _BOOL: bool,
}
_TYPES |= dict.fromkeys((2, 3, 4, 5, 6, 7, 12, 13), np.int64)


def moved(reading: Reading, x: Value, move: Callable[[Array], Array]) -> Value:
    """What `move` does to an array, done to any tensor."""
    if isinstance(x, Choice):
        return x
    reading.assembly.spend(x.size)
    if isinstance(x, Sums):
        return reading.assembly.taken(x, np.asarray(move(x.places())))
    return np.asarray(move(x))


def reshape(reading: Reading, x: Value, shape: Any, allowzero: int = 0) -> Value:
    if isinstance(x, Choice):
        return x
    sizes = [x.shape[k] if n == 0 and not allowzero else n for k, n in enumerate(whole(shape))]
    if isinstance(x, Sums) and sizes[:1] == [reading.batch] and x.shape[:1] == (1,):
        sizes[0] = 1
    return moved(reading, x, lambda own: own.reshape(sizes))


def gather(reading: Reading, x: Value, places: Value, axis: int = 0) -> Value:
    if isinstance(places, Choice):
        labels = fixed(x).ravel()
        chosen = labels if places.labels is None else labels[list(places.labels)]
        return places._replace(labels=tuple(chosen.tolist()))
    reading.assembly.spend(fixed(places).size * (x.size // x.shape[axis]))
    if isinstance(x, Sums) and axis == 0 and len(x.shape) == 2:  # without listing every place
        width, rows = x.shape[1], np.where(places < 0, places + x.shape[0], places)
        if rows.min() < 0:
            raise IndexError
        return reading.assembly.taken(x, rows[..., None].astype(int) * width + np.arange(width))
    return moved(reading, x, lambda own: own.take(places, axis))


def padded(reading: Reading, x: Sums, places: Array, value: float = 0) -> Sums:
    """These entries, with the value where a place is -1."""
    parts = [x.reshaped(x.size), Sums.constant(np.array([value]))]
    return reading.assembly.taken(reading.assembly.joined(parts, 0), places % (x.size + 1))


def _pad(
    reading: Reading,
    x: Sums,
    pads: Any,
    value: Any = None,
    axes: Any = None,
    mode: str = "constant",
) -> Sums:
    widths = np.zeros((len(x.shape), 2), int)
    widths[slice(None) if axes is None else whole(axes)] = np.reshape(whole(pads), (2, -1)).T
    reading.assembly.spend(math.prod((widths.sum(axis=1) + x.shape).tolist()))
    filling: dict[str, Any] = {"constant_values": -1} if mode == "constant" else {}
    places = np.pad(x.places(), widths, **filling, mode=mode)  # type: ignore[call-overload]
    return padded(reading, x, places, 0 if value is None else np.ravel(value).item())


def _flatten(reading: Reading, x: Value, axis: int = 1) -> Value:
    return x if isinstance(x, Choice) else reshape(reading, x, [math.prod(x.shape[:axis]), -1])


def _on_axes(move: Callable[..., Array], reading: Reading, x: Value, axes: Any = None) -> Value:
    return moved(reading, x, lambda own: move(own, None if axes is None else (*whole(axes),)))


def _transpose(reading: Reading, x: Value, perm: Any = None) -> Value:
    return moved(reading, x, lambda own: own.transpose(perm))


def _slice(
    reading: Reading, x: Value, starts: Any, ends: Any, axes: Any = None, steps: Any = None
) -> Value:
    axes = range(len(starts)) if axes is None else axes
    steps = [1] * len(starts) if steps is None else steps
    cuts = [slice(None)] * len(x.shape)
    for axis, start, end, step in zip(*map(whole, (axes, starts, ends, steps))):
        cuts[axis] = slice(start, end, step)
    return moved(reading, x, lambda own: own[tuple(cuts)])


def _concat(reading: Reading, *parts: Value, axis: int) -> Value:
    reading.assembly.spend(sum(part.size for part in parts))
    if any(isinstance(part, Sums) for part in parts):
        return reading.assembly.joined([as_sums(part) for part in parts], axis)
    return np.concatenate(parts, axis)


def _cast(reading: Reading, x: Value, to: int, saturate: int = 1) -> Value:
    if isinstance(x, Sums) and to not in (_FLOAT32, _FLOAT64) and not reading.assembly.are_bits(x):
        raise ValueError("it rounds a real value")
    if isinstance(x, Choice) and to == _BOOL:
        return x._replace(labels=tuple(map(bool, x.labels or range(x.scores.size))))
    if isinstance(x, np.ndarray):
        reading.assembly.spend(x.size)
        return x.astype(_TYPES[to])
    return x


def _dropout(
    reading: Reading, x: Value, ratio: Any = None, training: Any = None, **old: Any
) -> Value:
    if training is not None and fixed(training).any():
        raise ValueError("it is in training mode")
    return x


def _constant(reading: Reading, **given: Any) -> Array:
    (value,) = given.values()
    return np.asarray(value)


OPERATORS: Operators = {
    "Cast": _cast,
    "Concat": _concat,
    "Constant": _constant,
    "Dropout": _dropout,
    "Flatten": _flatten,
    "Gather": gather,
    "Identity": lambda reading, x: x,
    "Pad": _pad,
    "Reshape": reshape,
    "Shape": lambda reading, x, start=0, end=None: np.array(x.shape[start:end], np.int64),
    "Slice": _slice,
    "Squeeze": partial(_on_axes, np.squeeze),
    "Transpose": _transpose,
    "Unsqueeze": partial(_on_axes, np.expand_dims),
}
