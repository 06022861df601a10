"""How near transcriptions are to the right ones."""

from collections.abc import Sequence
from typing import NamedTuple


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
    costs = list(range(len(b) + 1))
    for word in a:
        before, costs = costs, [costs[0] + 1]
        for place, other in enumerate(b):
            costs.append(min(before[place] + (word != other), before[place + 1] + 1, costs[-1] + 1))
    return costs[-1]
