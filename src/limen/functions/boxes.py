"""Arrays of boxes: (rows, inputs) of lowest corners, and of highest ones."""

import math
from collections.abc import Sequence

import numpy as np

from limen.support.numbers import Array

_NARROWEST = 2.0**-200  # of the domain's width, so that halving towards 0 ends


def lattice(axes: Sequence[Array]) -> Array:
    """Every combination of these coordinates, the last changing fastest."""
    count = run = math.prod(map(len, axes))
    points = np.empty((count, len(axes)))
    for column, axis in zip(points.T, axes):  # meshgrid stops at 32 inputs
        run //= len(axis)
        column.reshape(-1, len(axis), run)[:] = np.reshape(axis, (-1, 1))
    return points


def between(axes: Sequence[Array]) -> tuple[Array, Array]:
    """The cells of the grid that has these walls."""
    return lattice([axis[:-1] for axis in axes]), lattice([axis[1:] for axis in axes])


def even_walls(box: Array, shape: Sequence[int]) -> list[Array]:
    return [np.linspace(low, high, count + 1) for low, high, count in zip(*box, shape)]


def about(box: Array, cells: int) -> list[Array]:
    """The walls of a grid with at most this many cells."""
    width = box.shape[1]
    return even_walls(box, [max(1, int(cells ** (1 / width) + 1e-9))] * width)


def halved(low: Array, high: Array, scale: Array) -> tuple[Array, Array]:
    """Each box cut across its longest side, measured against `scale`. First halves come first."""
    rows, axes = np.arange(len(low)), ((high - low) / scale).argmax(axis=1)
    lower, upper = high.copy(), low.copy()
    lower[rows, axes] = upper[rows, axes] = low[rows, axes] / 2 + high[rows, axes] / 2
    return np.vstack([low, upper]), np.vstack([lower, high])


def can_halve(low: Array, high: Array, scale: Array) -> Array:
    rows, axes = np.arange(len(low)), ((high - low) / scale).argmax(axis=1)
    a, b = low[rows, axes], high[rows, axes]
    return (a < a / 2 + b / 2) & (a / 2 + b / 2 < b) & (b - a > _NARROWEST * scale[axes])


def samples(box: Array, count: int) -> Array:
    """The same points each time: a grid with the corners, and as many at random."""
    random = np.random.default_rng(0).uniform(box[0], box[1], (count // 2, box.shape[1]))
    if 2 ** box.shape[1] > count:
        return random
    cells = count // 2 // 2 ** (box.shape[1] // 2)  # with more inputs, a cell has more corners
    return np.vstack([lattice(about(box, max(1, cells))), random])
