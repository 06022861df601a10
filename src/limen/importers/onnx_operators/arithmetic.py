"""The operators that make weighted sums."""

import math
from collections.abc import Callable
from functools import partial, reduce
from typing import Any

import numpy as np

from limen.importers import piecewise
from limen.importers.assembly import Assembly
from limen.importers.onnx_operators.shapes import moved, reshape
from limen.importers.onnx_operators.values import Operators, Reading, Value, as_sums, fixed, whole
from limen.importers.sums import Sums
from limen.support.numbers import Array


def affine(reading: Reading, x: Sums, factors: Any, offsets: Any) -> Sums:
    shape = np.broadcast_shapes(x.shape, np.shape(factors), np.shape(offsets))
    return reading.assembly.spread(x, shape).scaled(factors, offsets)


def of_constants(
    reading: Reading, work: Callable[[Array, Array], Array], a: Value, b: Value
) -> Array:
    reading.assembly.spend(math.prod(np.broadcast_shapes(fixed(a).shape, fixed(b).shape)))
    return np.asarray(work(a, b))


def add(reading: Reading, a: Value, b: Value) -> Value:
    if isinstance(a, Sums) and isinstance(b, Sums):
        return reading.assembly.added(a, b)
    x, constant = (b, a) if isinstance(b, Sums) else (a, b)
    if isinstance(x, Sums):
        return affine(reading, x, 1, fixed(constant))
    return of_constants(reading, np.add, a, b)


def subtract(reading: Reading, a: Value, b: Value) -> Value:
    return add(reading, a, _negate(reading, b))


def _negate(reading: Reading, x: Value) -> Value:
    return _multiply(reading, x, np.array(-1))


def _multiply(reading: Reading, a: Value, b: Value) -> Value:
    x, constant = (b, a) if isinstance(b, Sums) else (a, b)
    if isinstance(x, Sums):
        return affine(reading, x, fixed(constant), 0)
    return of_constants(reading, np.multiply, a, b)


def _divide(reading: Reading, a: Value, b: Value) -> Value:
    if fixed(b).dtype.kind == "f":
        return _multiply(reading, a, np.asarray(1 / b.astype(float)))
    return of_constants(reading, lambda a, b: (a - np.fmod(a, b)) // b, a, b)  # towards zero


def _pairwise(
    work: Callable[..., Value],
    reading: Reading,
    a: Value,
    b: Value,
    broadcast: int = 0,
    axis: int | None = None,
) -> Value:
    """Before opset 7, `axis` says where the second shape lies within the first."""
    if axis is not None:
        trailing = len(a.shape) - axis % len(a.shape) - len(b.shape)
        b = moved(reading, b, lambda own: own.reshape(*own.shape, *[1] * trailing))
    return work(reading, a, b)


def _turned(reading: Reading, x: Value) -> Value:
    return moved(reading, x, lambda own: own.swapaxes(-1, -2) if own.ndim > 1 else own)


def _matmul(reading: Reading, a: Value, b: Value) -> Value:
    if isinstance(b, Sums):
        turned = _matmul(reading, _turned(reading, b), fixed(a).T)
        return _turned(reading, turned) if a.ndim > 1 and len(b.shape) > 1 else turned
    matrix = fixed(b).astype(float)
    result = reading.assembly.product(as_sums(a), matrix[:, None] if matrix.ndim == 1 else matrix)
    return result.reshaped(*result.shape[:-1]) if matrix.ndim == 1 else result


def _gemm(reading: Reading, a: Value, b: Value, c: Value = None, **given: Any) -> Value:
    if len(a.shape) > 2:  # as old converters wrote it
        a = reshape(reading, a, [1, -1])
    a = _turned(reading, a) if given.get("transA") else a
    b = _turned(reading, b) if given.get("transB") else b
    result = _matmul(reading, a, b).scaled(given.get("alpha", 1))
    if c is None:
        return result
    return add(reading, result, _multiply(reading, c, np.array(float(given.get("beta", 1)))))


def _normalise(
    reading: Reading, x: Sums, *numbers: Array, epsilon: float = 1e-5, **given: Any
) -> Sums:
    if given.get("training_mode"):
        raise ValueError("it is in training mode")
    shape = (-1, *[1] * (len(x.shape) - 2))
    scale, bias, mean, variance = (fixed(n).astype(float).reshape(shape) for n in numbers)
    gain = scale / np.sqrt(variance + epsilon)
    return affine(reading, x, gain, bias - of_constants(reading, np.multiply, gain, mean))


def mean(assembly: Assembly, x: Sums) -> Sums:
    """Over the last axis."""
    return x.summed().scaled(1 / x.shape[-1])


def reduced(
    work: Callable[[Assembly, Sums], Sums],
    reading: Reading,
    x: Sums,
    axes: Any = None,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Sums:
    """`work` takes the last axis away, and here it does so to any axes."""
    rank, listed = len(x.shape), [] if axes is None else whole(axes)
    if not listed and noop_with_empty_axes:
        return x
    gone = sorted(range(rank)[axis] for axis in listed or range(rank))
    kept = [axis for axis in range(rank) if axis not in gone]
    shape = [x.shape[axis] for axis in kept]
    lined_up = moved(
        reading, as_sums(x), lambda own: own.transpose(kept + gone).reshape(*shape, -1)
    )
    if keepdims:
        shape = [1 if axis in gone else size for axis, size in enumerate(x.shape)]
    return work(reading.assembly, lined_up).reshaped(*shape)


OPERATORS: Operators = {
    "Add": partial(_pairwise, add),
    "BatchNormalization": _normalise,
    "Div": partial(_pairwise, _divide),
    "Gemm": _gemm,
    "MatMul": _matmul,
    "Mul": partial(_pairwise, _multiply),
    "Neg": _negate,
    "ReduceMax": partial(reduced, piecewise.largest),
    "ReduceMean": partial(reduced, mean),
    "ReduceSum": partial(reduced, lambda assembly, x: x.summed()),
    "Sub": partial(_pairwise, subtract),
    "Sum": lambda reading, *terms: reduce(partial(add, reading), terms),
}
