"""A rule that corrects one unit's mistakes, in exact arithmetic, as it is worked by hand."""

from collections.abc import Callable, Sequence
from typing import NamedTuple, final

import numpy as np

from limen.support.numbers import FLOAT_INTEGERS, Array, Exact, whole_multiples, written

Vector = tuple[Exact, ...]  # the bias, or its input, comes last
Rule = Callable[[Vector, Vector, int, Exact], Vector]  # weights, row, wanted output, rate


class Update(NamedTuple):
    """A mistake, and the weights after it. Epochs and rows count from 0."""

    epoch: int
    row: int
    weights: Vector
    bias: Exact

    def __str__(self) -> str:
        weights = ", ".join(map(written, self.weights))
        return f"epoch {self.epoch}, row {self.row}: w = ({weights}), b = {written(self.bias)}"


@final
class TextbookRun:
    """Every update of a run, and how it ended: "separated", "cycling" or else "plain"."""

    def __init__(self, rule: Rule, start: Vector) -> None:
        self._rule = rule
        self.start = self.w = start
        self.updates: list[Update] = []
        self.mistakes: list[int] = []  # in each epoch
        self.outcome = "plain"

    def learn(
        self,
        rows: Sequence[Vector],
        wanted: Sequence[int],
        rates: Sequence[Exact],
        epochs: int,
        stop: bool,
    ) -> None:
        """Pass over the rows in order. With `stop`, only until the outcome is known."""
        seen = set()
        for _ in range(epochs):
            seen.add(self.w)
            self._epoch(rows, wanted, rates)
            if not self.mistakes[-1]:
                self.outcome = "separated"
            else:
                self.outcome = "cycling" if self.w in seen else "plain"
            if stop and self.outcome != "plain":
                return

    def _epoch(self, rows: Sequence[Vector], wanted: Sequence[int], rates: Sequence[Exact]) -> None:
        epoch, before = len(self.mistakes), len(self.updates)
        for row, (x, d, rate) in enumerate(zip(rows, wanted, rates)):
            if (w := self._rule(self.w, x, d, rate)) is not self.w and rate:
                self.w = w
                self.updates.append(Update(epoch, row, w[:-1], w[-1]))
        self.mistakes.append(len(self.updates) - before)

    @property
    def weights(self) -> Array:
        return np.array([self.w[:-1]], float)

    @property
    def biases(self) -> Array:
        return np.array(self.w[-1:], float)

    def whole_numbers(self) -> tuple[Array, Array]:
        """The weights and the bias as whole multiples, which keep ties exact, if floats can."""
        whole = whole_multiples(self.w)[0]
        if sum(map(abs, whole)) >= FLOAT_INTEGERS:
            return self.weights, self.biases
        return np.array([whole[:-1]], float), np.array(whole[-1:], float)
