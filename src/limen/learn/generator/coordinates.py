"""Coordinates in which a table is easy to learn, and the units that turn them back into rows."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, final

import numpy as np
from scipy.special import ndtr, ndtri

from limen.network.builder import Builder
from limen.support.numbers import Array

_KNOTS = 17
_FEW_VALUES, _BLUR, _LEAST_SPREAD = 12, 0.1, 0.25
_FARTHEST_SCORE = 3.5
_MOST_COMPONENTS, _KEPT_VARIANCE = 48, 0.99
_WIDEST_WHOLE = 2.0**48  # the range of a column that floats can still round


class BrokenLine(NamedTuple):
    """A broken line through knots that never fall, which is flat past both ends."""

    xs: Array
    ys: Array

    def inverse(self, y: Array, chance: np.random.Generator) -> Array:
        """Where the line is flat, any place along that piece."""
        right = np.interp(y, self.ys, self.xs)
        left = np.interp(-y, -self.ys[::-1], self.xs[::-1])
        return left + chance.random(len(y)) * (right - left)


def add_curves(
    builder: Builder, signals: Sequence[str], curves: Sequence[BrokenLine], names: Iterator[str]
) -> list[str]:
    """Put each signal through its curve, with a ReLU at each knot. The results are consecutive."""
    sums = []
    for signal, (xs, ys) in zip(signals, curves):
        bends = np.diff(np.diff(ys) / np.diff(xs), prepend=0, append=0)
        terms = {
            builder.unit({signal: 1}, -x, "relu", name=next(names)): bend
            for x, bend in zip(xs.tolist(), bends.tolist())
            if bend
        }
        sums.append((terms, ys[0].item()))
    return builder.group(sums, "linear", names=[next(names) for _ in sums])


def _normal_scores(farthest: float) -> Array:
    return np.linspace(-farthest, farthest, _KNOTS)


UNIFORM_TO_NORMAL = BrokenLine(
    ndtr(_normal_scores(_FARTHEST_SCORE)), _normal_scores(_FARTHEST_SCORE)
)


@final
@dataclass(frozen=True, eq=False)
class Coordinates:
    """From a point to a row: back from the principal `axes`, if any, then each column's curve."""

    curves: Sequence[BrokenLine]
    low: Array
    high: Array
    whole: Array  # for each column, whether it holds whole numbers
    centre: Array | None = None
    axes: Array | None = None  # (components, columns)

    def add(self, builder: Builder, point: Sequence[str], names: Iterator[str]) -> list[str]:
        """Gives a signal for each column, which stays in the range that the data had."""
        if self.axes is not None and self.centre is not None:
            own = [next(names) for _ in self.centre]
            point = builder.layer(point, self.axes.T.astype(np.float32), self.centre, names=own)
        signals = []
        for column, signal in enumerate(add_curves(builder, point, self.curves, names)):
            low, high = self.low[column].item(), self.high[column].item()
            finish = _add_rounding if self.whole[column] else _add_limits
            signals.append(finish(builder, signal, low, high, names))
        return signals


def of_table(X: Array, pool: int, chance: np.random.Generator) -> tuple[Coordinates, Array]:
    """A scale of about unit size for each column, and at least `pool` rows on those scales.

    A flow cannot reach single values, so each copy of a whole number gets some noise.
    """
    low, high, whole = _facts(X)
    copies = math.ceil(pool / len(X))
    farthest = min(_FARTHEST_SCORE, ndtri(1 - 0.5 / len(X)))
    curves, points = [], np.empty((copies * len(X), X.shape[1]), np.float32)
    for column in range(X.shape[1]):
        values = np.tile(X[:, column].astype(float), copies)
        if whole[column] and high[column] - low[column] < _FEW_VALUES:
            # Peaks with room between them keep a rule such as "b is on when a > 3".
            values += chance.normal(0, _BLUR, len(values))
            ends = np.array([low[column] - 0.5, high[column] + 0.5])
            curve = BrokenLine((ends - values.mean()) / max(values.std(), _LEAST_SPREAD), ends)
        else:
            if whole[column]:
                values += chance.uniform(-0.5, 0.5, len(values))
            curve = _from_normal_scores(values, farthest)
        curves.append(curve)
        points[:, column] = curve.inverse(values, chance)
    return Coordinates(curves, low, high, whole), points


def _from_normal_scores(values: Array, farthest: float) -> BrokenLine:
    """Through the quantiles, which tames a skewed column."""
    scores = _normal_scores(farthest)
    return BrokenLine(scores, np.quantile(values, [0, *ndtr(scores[1:-1]), 1]))


def of_pictures(X: Array) -> tuple[Coordinates, Array]:
    """The leading principal components, of unit spread on average, and the rows in those."""
    low, high, whole = _facts(X)
    least, span = low.min(), high.max() - low.min() or 1
    greys = ((X - least) / span).astype(np.float32)
    centre = greys.mean(axis=0)
    greys -= centre
    variances, axes = np.linalg.eigh(greys.T @ greys / len(X))
    variances, axes = np.maximum(variances[::-1], np.finfo(np.float32).eps), axes.T[::-1]
    enough = 1 + variances.cumsum().searchsorted(_KEPT_VARIANCE * variances.sum())
    count = min(enough, _MOST_COMPONENTS)
    # They keep their proportions, so that the flow settles the outline before the detail.
    spread, axes = np.sqrt(variances[:count].mean()), axes[:count]
    curves = [BrokenLine(np.array([0.0, 1.0]), least + np.array([0, span]))] * len(low)
    return Coordinates(curves, low, high, whole, centre, axes * spread), greys @ (axes / spread).T


def _facts(X: Array) -> tuple[Array, Array, Array]:
    low, high = X.min(axis=0).astype(float), X.max(axis=0).astype(float)
    return low, high, (np.round(X) == X).all(axis=0) & (high - low < _WIDEST_WHOLE)


def _add_limits(builder: Builder, value: str, low: float, high: float, names: Iterator[str]) -> str:
    """Rounding in the curve's sum could leave a value just outside, such as -1e-17."""
    under = builder.unit({value: -1}, high, "relu", name=next(names))
    over = builder.unit({under: -1}, high - low, "relu", name=next(names))
    return builder.unit({over: 1}, low, name=next(names))


def _add_rounding(
    builder: Builder, value: str, low: float, high: float, names: Iterator[str]
) -> str:
    """The nearest whole number from low to high: a threshold unit for each halving of the range."""
    taken: dict[str, float] = {}
    left = int(high - low)
    while left:
        size = (left + 1) // 2
        rest = {value: 1, **{bit: -worth for bit, worth in taken.items()}}
        taken[builder.threshold(rest, low + size - 0.5, name=next(names))] = size
        left -= size
    return builder.unit(taken, low, name=next(names))
