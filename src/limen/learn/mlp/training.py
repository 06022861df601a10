"""Minibatch descent for an MLP: the epochs, when they stop, and which weights are kept."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import final

import numpy as np

from limen.learn.backpropagation import Layers
from limen.learn.descent.losses import LOSSES
from limen.learn.descent.optimisers import Optimiser
from limen.learn.descent.schedule import LinearSchedule
from limen.learn.errors import ParameterError
from limen.learn.mlp.examples import Examples, Scaler
from limen.network.activations import Activation
from limen.support import progress
from limen.support.numbers import Array

BLOCK_ROWS = 4096
_COOLING_SHARE = 0.1  # of the epochs so far, in which the rate falls to 0 if a run ends early
_SNAPSHOT_WEIGHTS = 10_000  # a larger network keeps no snapshots
_SNAPSHOT_GROWTH = 1.25  # from one snapshot's epoch to the next


@final
@dataclass(frozen=True)
class Recipe:
    """The settings of one call, with nothing left to "auto"."""

    epochs: int
    batch_size: int
    rate: float
    scheduled: bool  # the rate is the peak of a LinearSchedule, and not constant
    alpha: float
    l1_alpha: float
    weight_decay: float
    shuffle: bool
    tol: float
    tol_is_scaled: bool  # it applies to the loss on scaled targets
    patience: int
    cools: bool  # where learning stalls, the schedule is cut short and not broken off


@final
class Training:
    """An MLP as it learns, over scaled features and targets, with the record of its epochs."""

    def __init__(
        self,
        layers: Layers,
        optimiser: Optimiser,
        scaler: Scaler,
        loss_units: Array,
        chance: np.random.RandomState,
    ) -> None:
        self.layers, self._optimiser, self._scaler, self.chance = layers, optimiser, scaler, chance
        self._loss_units = loss_units  # what each term of the loss is in the targets' own units
        self.losses: list[float] = []
        self.held_losses: list[float] = []
        self.held_scores: list[float] = []
        self.snapshots: dict[int, Array] = {}  # the parameters after some numbers of epochs

    def run(self, examples: Examples, order: Array, held: Array, recipe: Recipe) -> None:
        """Learn from the rows in `order`. If any are `held`, keep the weights best on those."""
        values, batches = self.layers.parameters.values, math.ceil(len(order) / recipe.batch_size)
        self._optimiser.expect(recipe.epochs * batches)
        self._scaler.expect(recipe.epochs * len(order))
        rates = _rates(recipe, recipe.epochs * batches)
        best, kept, idle, left = (-np.inf, -np.inf), None, 0, recipe.epochs
        self._take_snapshot()
        with progress.task("learning", recipe.epochs * batches) as advance:
            while left > 0:
                merit = self._epoch(examples, order, rates, recipe, advance)
                if len(held):
                    merit = self._validate(examples, held)
                    kept = values.copy() if merit > best else kept
                idle = idle + 1 if merit[0] < best[0] + recipe.tol else 0
                best, left = max(best, merit), left - 1
                if idle > recipe.patience and left:
                    if not recipe.cools:
                        break
                    if (cooling := math.ceil(_COOLING_SHARE * (recipe.epochs - left))) < left:
                        schedule = LinearSchedule(next(rates), cooling * batches, warm_share=0)
                        rates, left = map(schedule.rate, range(schedule.steps)), cooling
        if kept is not None:
            values[:] = kept

    def _epoch(
        self,
        examples: Examples,
        order: Array,
        rates: Iterator[float],
        recipe: Recipe,
        advance: Callable[[float], None],
    ) -> tuple[float, float]:
        """One pass. Gives its merit: minus the loss, in the units that `tol` has, twice."""
        if recipe.shuffle:
            self.chance.shuffle(order)
        parameters, total = self.layers.parameters, np.zeros(len(self._loss_units))
        weights = examples.weights[order].astype(parameters.values.dtype)
        mean_weight, links = float(weights.mean()), parameters.values[: parameters.n_weights]
        with np.errstate(over="ignore", invalid="ignore"):
            for start in range(0, len(order), recipe.batch_size):
                rows = order[start : start + recipe.batch_size]
                batch_weight = mean_weight * len(rows)
                shares = weights[start : start + recipe.batch_size] / batch_weight
                X, targets = self._scaler(examples.X, rows), examples.targets[:, rows]
                total += len(rows) * self.layers.find_gradient(X, targets, shares)
                if recipe.l1_alpha:
                    pull = recipe.l1_alpha / batch_weight * np.sign(links)
                    parameters.gradient[: len(links)] += pull
                penalty = recipe.alpha / batch_weight
                self._optimiser.step(next(rates), penalty=penalty, decay=recipe.weight_decay)
                advance(1)
            squares, sizes = float(np.square(links).sum()), float(abs(links).sum())
        if not np.isfinite(total.sum() + squares):
            raise ParameterError("learning diverged; try a smaller learning rate")
        batches = math.ceil(len(order) / recipe.batch_size)
        penalties = recipe.alpha * squares / 2 + recipe.l1_alpha * sizes
        terms = (total + batches * penalties / mean_weight) / len(order)
        self.losses.append(float(np.mean(terms * self._loss_units)))
        self._take_snapshot()
        merit = -float(terms.mean()) if recipe.tol_is_scaled else -self.losses[-1]
        return merit, merit

    def keep_better(self, start: Array, examples: Examples, rows: Array) -> None:
        """Go back to the parameters of the start, unless the loss on these rows has fallen."""
        values = self.layers.parameters.values
        learned, loss = values.copy(), self._evaluate(examples, rows)[1]
        values[:] = start
        if loss < self._evaluate(examples, rows)[1]:
            values[:] = learned

    def _validate(self, examples: Examples, held: Array) -> tuple[float, float]:
        """The merit on held-out rows: their score, and then, for ties, minus their loss."""
        score, loss = self._evaluate(examples, held)
        self.held_scores.append(score)
        self.held_losses.append(loss)
        return score, -loss

    def _evaluate(self, examples: Examples, rows: Array) -> tuple[float, float]:
        """The score (accuracy, or R²) and the mean loss on these rows."""
        blocks = np.array_split(rows, math.ceil(len(rows) / BLOCK_ROWS))
        sums = np.hstack([self.layers.sums(self._scaler(examples.X, each)) for each in blocks])
        targets, shares = examples.targets[:, rows], examples.weights[rows]
        shares = shares / shares.sum()
        terms = LOSSES[self.layers.last](sums, targets)[0] @ shares
        if self.layers.last == Activation.LINEAR:
            variances = np.square(targets - (targets @ shares)[:, None]) @ shares
            score = 1 - np.mean(2 * terms / np.where(variances > 0, variances, 1))
        else:
            found = sums[0] > 0 if len(sums) == 1 else sums.argmax(axis=0)
            score = (found == targets[0]) @ shares
        return float(score), float(np.mean(terms * self._loss_units))

    def _take_snapshot(self) -> None:
        values, epoch = self.layers.parameters.values, len(self.losses)
        is_due = epoch >= _SNAPSHOT_GROWTH * max(self.snapshots, default=0)
        if is_due and len(values) <= _SNAPSHOT_WEIGHTS:
            self.snapshots[epoch] = values.copy()


def _rates(recipe: Recipe, steps: int) -> Iterator[float]:
    schedule = LinearSchedule(recipe.rate, steps)
    return (schedule.rate(step) if recipe.scheduled else recipe.rate for step in range(steps))
