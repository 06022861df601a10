"""How near transcriptions are to the right ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np


class Scores(NamedTuple):
    word_errors: float  # words changed, added or dropped, as a share of the right words
    sentences_right: float

    @classmethod
    def of(cls, found: Sequence[str], right: Sequence[str]) -> Scores:
        """
        >>> Scores.of(["a b", "a c"], ["a b", "a b c"])
        Scores(word_errors=0.2, sentences_right=0.5)
        """
        errors = [edit_distance(a.split(), b.split()) for a, b in zip(found, right, strict=True)]
        words = sum(len(text.split()) for text in right)
        return cls(sum(errors) / max(1, words), errors.count(0) / len(errors))


def edit_distance(a: Sequence[str], b: Sequence[str]) -> int:
    """Levenshtein's: the fewest changes, insertions and deletions that make one into the other."""
    if a == b:
        return 0
    others, places = np.array(list(b), object), np.arange(len(b) + 1)
    costs = places
    for word in a:
        changed = costs[:-1] + (others != word)
        best = np.append(costs[0] + 1, np.minimum(changed, costs[1:] + 1))
        costs = np.minimum.accumulate(best - places) + places  # then any number of insertions
    return int(costs[-1])
