"""Convolution and pooling. Each place of the sliding window becomes a sparse unit of its own."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from limen.importers import piecewise
from limen.importers.onnx_operators.arithmetic import mean, reduced
from limen.importers.onnx_operators.shapes import padded
from limen.importers.onnx_operators.values import Operators, Reading, Value, fixed, whole
from limen.importers.sums import Sums
from limen.support import limits
from limen.support.numbers import Array

_NUMBERS_A_CONNECTION = 32  # that the assembly works through


def _windows(
    reading: Reading,
    x: Sums,
    readers: int,
    kernel_shape: Sequence[int],
    strides: Any = None,
    dilations: Any = None,
    pads: Any = None,
    auto_pad: str = "NOTSET",
    ceil_mode: int = 0,
    storage_order: int = 0,
) -> Array:
    """The places in x, as (batch, channels, *positions, window). Padding is -1."""
    sizes = np.array(x.shape[2:])
    strides, dilations = (np.array(whole(n or [1] * len(sizes))) for n in (strides, dilations))
    reach = (np.array(whole(kernel_shape)) - 1) * dilations + 1
    if auto_pad.startswith("SAME"):
        total = np.maximum((-(-sizes // strides) - 1) * strides + reach - sizes, 0)
        before = total // 2 if auto_pad == "SAME_UPPER" else total - total // 2
        after = total - before
    else:
        before, after = np.reshape(whole(pads or [0] * 2 * len(sizes)), (2, -1))
    if ceil_mode:  # one more window, if it starts before the padding does
        extra = -(sizes + before + after - reach) % strides
        after = after + np.where(sizes + before + after + extra - reach < sizes + before, extra, 0)
    reading.assembly.spend(math.prod([*x.shape[:2], *(sizes + before + after).tolist()]))
    places = np.pad(x.places(), [(0, 0), (0, 0), *zip(before, after)], constant_values=-1)
    view = sliding_window_view(places, reach.tolist(), tuple(range(2, places.ndim)))
    cuts: Any = (..., *(slice(None, None, step) for step in [*strides, *dilations]))
    view = view[cuts]

    reading.connections += view.size * readers
    limits.require(reading.connections, limits.WINDOW_CONNECTIONS, "connections in convolutions")
    reading.assembly.allow(_NUMBERS_A_CONNECTION * view.size * readers)
    return view.reshape(*view.shape[: places.ndim], -1)


def _convolve(
    reading: Reading, x: Sums, kernel: Value, bias: Value = None, group: int = 1, **window: Any
) -> Sums:
    assembly, kernels = reading.assembly, np.split(fixed(kernel).astype(float), group)
    x = assembly.shortened(x)
    places = _windows(reading, x, len(kernels[0]), **{"kernel_shape": kernel.shape[2:]} | window)
    parts = []
    for own_places, own_kernel in zip(np.split(places, group, axis=1), kernels):
        patches = np.moveaxis(own_places, 1, -2)  # (batch, *positions, channels, window)
        read = padded(reading, x, patches.reshape(*patches.shape[:-2], -1))
        parts.append(assembly.product(read, own_kernel.reshape(len(own_kernel), -1).T))
    sums = assembly.joined(parts, -1).scaled(1, 0 if bias is None else fixed(bias))
    return assembly.taken(sums, np.moveaxis(sums.places(), -1, 1))


def _max_pool(reading: Reading, x: Sums, **window: Any) -> Sums:
    x = reading.assembly.shortened(x)
    places = _windows(reading, x, 4, **window)
    inside = places.max(axis=-1, keepdims=True)  # stands in for padding, and changes no maximum
    if inside.min() < 0:
        raise ValueError("a window holds nothing but padding")
    read = reading.assembly.taken(x, np.where(places < 0, inside, places))
    return piecewise.largest(reading.assembly, read)


def _average_pool(reading: Reading, x: Sums, count_include_pad: int = 0, **window: Any) -> Sums:
    if count_include_pad and window.get("ceil_mode"):
        raise ValueError("limen lacks count_include_pad together with ceil_mode")
    x = reading.assembly.shortened(x)
    places = _windows(reading, x, 1, **window)
    counts = places.shape[-1] if count_include_pad else (places >= 0).sum(axis=-1)
    return padded(reading, x, places).summed().scaled(1 / counts)


def _global_pool(work: Callable[..., Sums], reading: Reading, x: Sums) -> Sums:
    return reduced(work, reading, x, range(2, len(x.shape)))


OPERATORS: Operators = {
    "AveragePool": _average_pool,
    "Conv": _convolve,
    "GlobalAveragePool": partial(_global_pool, mean),
    "GlobalMaxPool": partial(_global_pool, piecewise.largest),
    "MaxPool": _max_pool,
}
