"""Permutation importance: how far the score falls when one column is shuffled among the rows."""

from collections.abc import Callable

import numpy as np

from limen.network.encoding import Encoding
from limen.support.numbers import Array

MOST_COLUMNS = 200  # past this, no one column matters much, and trying each takes long
_REPEATS = 3
_CELLS = 1 << 23  # of inputs that are run in all, which sets the rows for a wide table
_FEWEST_ROWS, _MOST_ROWS = 50, 2000


def rows_to_try(encoding: Encoding) -> int:
    """How many rows are worth shuffling."""
    affordable = _CELLS // (_REPEATS * len(encoding.columns) * len(encoding.inputs))
    return min(max(affordable, _FEWEST_ROWS), _MOST_ROWS)


def score_drops(
    score: Callable[[Array], float], encoding: Encoding, X: Array, seed: int
) -> dict[str, float]:
    """For each column, the fall in `score(X)`. A column's inputs are shuffled together."""
    chance, whole, shuffled = np.random.default_rng(seed), score(X), X.copy()
    drops = {}
    for name, span in zip(encoding.names, encoding.spans):
        inputs, scores = slice(span.start, span.stop), []
        for _ in range(_REPEATS):
            shuffled[:, inputs] = chance.permutation(X[:, inputs])
            scores.append(score(shuffled))
        shuffled[:, inputs] = X[:, inputs]
        drops[name] = float(np.mean(whole - np.array(scores)))
    return drops
