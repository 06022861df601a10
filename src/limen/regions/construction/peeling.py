"""Sequential covering: half-spaces that each cut off points of one class, until one is left."""

from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from limen.support import progress
from limen.support.numbers import Array, rounding_bound

_RANDOM_DIRECTIONS, _RANDOM_DIMENSIONS = 256, 4
_SEPARATING_PENALTY, _STEADY_PENALTY = 1e-9, 1e-3  # on the weights
_EMPHASES = (1, 10, 100, 1e4)  # on the other classes' points
_NEWTON_STEPS, _REFIT = 40, 16  # where classes mingle, fits are made for one cut in so many
_MINGLED = 0.01  # of the points that are left: a cut that takes fewer shows that classes mingle


class Cut(NamedTuple):
    """Of the points that earlier cuts left, those with weights @ x >= threshold have this class."""

    weights: Array
    threshold: float
    label: int


def peel(X: Array, y: Array, most: int, work: float) -> tuple[list[Cut], int] | None:
    """The cuts, and the class of what remains. None if that takes more cuts or work than given."""
    cuts: list[Cut] = []
    chance, taken = np.random.default_rng(0), len(X)
    with progress.task("separating", len(y)) as advance, threadpool_limits(1):
        while len(labels := np.unique(y)) > 1:
            work -= len(labels) * X.shape[1] ** 2 * (len(X) + X.shape[1]) + 300 * X.size
            if len(cuts) >= most or work < 0:
                return None
            middle, spread = X.mean(axis=0), X.std(axis=0)
            spread[spread == 0] = np.inf
            scaled = np.column_stack([(X - middle) / spread, np.ones(len(X))])
            # Where classes mingle, fits find no more than chance does, and cost far more.
            mingled = X.shape[1] <= _RANDOM_DIMENSIONS and taken < _MINGLED * len(X)
            fitted = () if mingled and len(cuts) % _REFIT else labels
            found = [way[:-1] for label in fitted for way in _directions(scaled, y == label)]
            found.append(scaled[np.square(scaled).sum(axis=1).argmax(), :-1])  # always cuts one off
            if X.shape[1] <= _RANDOM_DIMENSIONS:
                found += list(chance.normal(size=(_RANDOM_DIRECTIONS, X.shape[1])))
            if (cut := _best_cut(X, y, np.array(found) / spread)) is None:
                return None
            cuts.append(cut)
            left = X @ cut.weights < cut.threshold
            X, y = X[left], y[left]
            advance(taken := len(left) - len(y))
    return cuts, int(y[0])


def _directions(X: Array, own: Array) -> list[Array]:
    """Planes that keep the other classes out, while giving up the own points that they must."""
    signs, found = np.where(own, 1.0, -1.0), []
    weights = _fit(X, signs, np.ones(len(X)), _SEPARATING_PENALTY, np.zeros(X.shape[1]))
    if (signs * (X @ weights) > 0).all():
        return [weights]
    kept = np.ones(len(X), bool)
    for emphasis in _EMPHASES:
        weights = _fit(X, signs, np.where(own, kept, emphasis), _STEADY_PENALTY, weights)
        sums = X @ weights
        kept = sums >= min(np.quantile(sums[own], 0.7), -0.5)
        found.append(weights)
    pure = ~own | (sums > min(sums[~own].max() - 0.25, np.quantile(sums[own], 0.9)))
    return [*found, _fit(X, signs, pure * 1.0, _SEPARATING_PENALTY, weights)]


def _fit(X: Array, signs: Array, shares: Array, penalty: float, weights: Array) -> Array:
    """Newton's method on the squared hinge loss."""

    def loss(weights: Array) -> float:
        return float(
            shares @ np.maximum(1 - signs * (X @ weights), 0) ** 2 + penalty * weights @ weights
        )

    current = loss(weights)
    for _ in range(_NEWTON_STEPS):
        active = (signs * (X @ weights) < 1) & (shares > 0)
        weighted = X[active].T * shares[active]
        normal = weighted @ X[active] + penalty * np.eye(len(weights))
        step = np.linalg.solve(normal, weighted @ signs[active]) - weights
        for size in 0.5 ** np.arange(24):
            if (lower := loss(weights + size * step)) < current * (1 - 1e-6):
                weights, current = weights + size * step, lower
                break
        else:
            break
    return weights


def _best_cut(X: Array, y: Array, directions: Array) -> Cut | None:
    """Along these directions, the cut that takes most of one class, clear of rounding."""
    sizes = np.abs(directions).max(axis=1, keepdims=True)
    directions = (directions / np.where(sizes > 0, sizes, 1)).round(12)
    best, most, counts = None, 0.0, np.bincount(y)
    hopes = np.concatenate(
        [_hopes(X, y, part) for part in np.array_split(directions, 8) if len(part)]
    )
    for index in np.argsort(-hopes, kind="stable"):
        if hopes[index] <= most:
            break
        weights = directions[index]
        sums = X @ weights
        label = int(y[sums.argmax()])
        others = sums[y != label].max()
        gap = 8 * rounding_bound((np.abs(X) @ np.abs(weights)).max(), np.array(len(weights)))
        taken = sums[sums > others + gap]
        # Finishing a class is worth more than its points.
        score = len(taken) * (1 + (len(taken) == counts[label]))
        near = sums[(sums > others) & (sums <= others + gap)].max(initial=others)
        if score > most and taken.min() - near > gap / 2:
            best, most = Cut(weights, float(near + taken.min()) / 2, label), score
    return best


def _hopes(X: Array, y: Array, directions: Array) -> Array:
    """What each direction would score, if rounding took nothing from it."""
    sums = directions @ X.T
    labels = y[sums.argmax(axis=1)]
    others = np.where(y == labels[:, None], -np.inf, sums).max(axis=1)
    taken = np.count_nonzero(sums > others[:, None], axis=1)
    return taken * (1 + (taken == np.bincount(y)[labels]))
