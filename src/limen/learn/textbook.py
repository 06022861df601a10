"""The bare rule in exact arithmetic, as it is worked by hand."""

from collections.abc import Sequence
from operator import mul
from typing import NamedTuple

from limen.support.numbers import Exact, written

Vector = tuple[Exact, ...]


class Update(NamedTuple):
    """A mistake, and the weights after it. Epochs and rows count from 0."""

    epoch: int
    row: int
    weights: Vector
    bias: Exact

    def __str__(self) -> str:
        weights = ", ".join(map(written, self.weights))
        return f"epoch {self.epoch}, row {self.row}: w = ({weights}), b = {written(self.bias)}"


def by_hand(
    rows: Sequence[Vector],
    wanted: Sequence[int],
    rates: Sequence[Exact],
    start: Vector,
    epochs: int,
) -> tuple[list[Update], list[int], str]:
    """The updates, each epoch's mistakes, and how it ended. The bias input is each row's last."""
    w, seen = start, set()
    updates: list[Update] = []
    mistakes: list[int] = []
    for epoch in range(epochs):
        if w in seen:
            return updates, mistakes, "cycling"
        seen.add(w)
        before = len(updates)
        for row, (x, d, rate) in enumerate(zip(rows, wanted, rates)):
            y = int(sum(map(mul, w, x)) >= 0)
            if y != d and rate:
                w = tuple(weight + rate * (d - y) * value for weight, value in zip(w, x))
                updates.append(Update(epoch, row, w[:-1], w[-1]))
        mistakes.append(len(updates) - before)
        if not mistakes[-1]:
            return updates, mistakes, "separated"
    return updates, mistakes, "plain"
