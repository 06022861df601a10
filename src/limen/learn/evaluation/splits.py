"""Which rows are learned and which are scored: k-fold cross-validation, or a hold-out."""

import warnings
from typing import Literal, NamedTuple

import numpy as np
from sklearn.model_selection import KFold, StratifiedKFold

from limen.support.numbers import Array

Method = Literal["cross-validation", "hold-out", "training"]

FOLDS = 5
FEWEST_ROWS = 20  # a smaller table has none to spare, and is scored on what it learned
MOST_FOLDED_ROWS = 5000  # past this, one hold-out is steady enough, and six times as quick
_USUAL_SHARE = 0.2


class RowSplit(NamedTuple):
    """The indexes of the rows to learn, and of those to score."""

    learned: Array
    scored: Array


def plan(groups: Array, share: float | None, seed: int) -> tuple[Method, list[RowSplit]]:
    """Split the rows so that each part has its share of each group, such as a class.

    `share` is the part to hold out. By default the number of rows chooses the method.
    """
    rows = np.arange(len(groups), dtype=np.int32)
    if share is None and FEWEST_ROWS <= len(rows) <= MOST_FOLDED_ROWS:
        return "cross-validation", _folds(groups, seed)
    if share is None:
        share = _USUAL_SHARE if len(rows) > MOST_FOLDED_ROWS else 0
    if (held := _held_out(groups, share, seed)).any():
        return "hold-out", [RowSplit(rows[~held], rows[held])]
    return "training", [RowSplit(rows, rows)]


def _folds(groups: Array, seed: int) -> list[RowSplit]:
    """The folds that scikit-learn makes from this seed."""
    counts = np.bincount(groups)
    kind = StratifiedKFold if len(counts) > 1 and counts.max() >= FOLDS else KFold
    with warnings.catch_warnings(action="ignore"):  # about classes with fewer rows than folds
        folds = kind(FOLDS, shuffle=True, random_state=seed).split(groups, groups)
        return [RowSplit(*fold) for fold in folds]


def _held_out(groups: Array, share: float, seed: int) -> Array:
    """The same share of each group, which always leaves a row of it."""
    held, chance = np.zeros(len(groups), bool), np.random.default_rng(seed)
    for group in np.unique(groups):
        rows = chance.permutation(np.flatnonzero(groups == group))
        held[rows[: min(round(share * len(rows)), len(rows) - 1)]] = True
    return held
