"""Layers whose weights lie in one array, their gradient, and a step of Adam or of SGD."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, final

import numpy as np

from limen.network.activations import Activation, activate
from limen.support.jit import compilable, compiled, prefetch
from limen.support.numbers import Array

_COMPILED_WEIGHTS = 20_000


@compilable
def adam(weight: Any, slope: Any, mean: Any, square: Any, k: Any) -> tuple[Any, Any, Any]:
    """For one weight, or an array of them. Moments are flushed before they turn denormal."""
    mean, square = k[0] * mean + k[1] * slope, k[2] * square + k[3] * slope * slope + k[6]
    mean = mean * (abs(mean) > k[6])
    return weight - k[4] * mean / (np.sqrt(square) + k[5]), mean, square


@compilable
def _adam_in_place(
    weights: Array, slopes: Array, means: Array, squares: Array, given: Array
) -> None:
    k = (given[0], given[1], given[2], given[3], given[4], given[5], given[6], given[7])
    for i in range(len(weights)):
        slope = slopes[i] + k[7] * weights[i]
        weights[i], means[i], squares[i] = adam(weights[i], slope, means[i], squares[i], k)


@compilable
def gather_scaled(X: Array, rows: Array, centre: Array, gain: Array, batch: Array) -> None:
    width = len(centre)
    for place, row in enumerate(rows):
        ahead = X[rows[min(place + 2, len(rows) - 1)]]
        for column in range(0, width, 16):
            prefetch(ahead, column)
        source, target = X[row], batch[place]
        for column in range(width):
            target[column] = (source[column] - centre[column]) * gain[column]


@final
class Layers:
    def __init__(
        self, sizes: Sequence[int], hidden: Activation, last: Activation, kind: Any, chance: Any
    ) -> None:
        self.hidden, self.last, self._sizes, self.steps = hidden, last, sizes, 0
        self._memory = np.zeros((4, sum((a + 1) * b for a, b in pairwise(sizes))), kind)
        self._views: dict[int, list[tuple[Array, Array]]] = {}
        for weights, biases in self.parts():
            # Glorot's range. A sigmoid is a quarter as steep as the others, so it gets more.
            reach = np.sqrt(6 / sum(weights.shape)) * (3 if hidden == Activation.SIGMOID else 1)
            weights[:], biases[:] = (
                chance.uniform(-reach, reach, x.shape) for x in (weights, biases)
            )

    @property
    def is_large(self) -> bool:
        """Whether compiled code is worth its loading."""
        return len(self.weights) >= _COMPILED_WEIGHTS

    @property
    def weights(self) -> Array:
        return self._memory[0]

    def parts(self, row: int = 0) -> list[tuple[Array, Array]]:
        """Each layer's (sources, units) and (units,), of the weights or else of their slopes."""
        if row in self._views and self._views[row][0][1].base is self._memory:  # not after a copy
            return self._views[row]
        parts, rest = self._views.setdefault(row, []), self._memory[row]
        parts.clear()
        for a, b in pairwise(self._sizes):
            parts.append((rest[: a * b].reshape(a, b), rest[a * b : (a + 1) * b]))
            rest = rest[(a + 1) * b :]
        return parts

    def loss(self, X: Array, Y: Array, learn: bool = False) -> float:
        """The total over these rows. With `learn`, its mean's gradient is kept for a step."""
        parts, values = self.parts(), [X]
        fused = self.is_large and self.hidden == Activation.RELU
        for weights, biases in parts[:-1]:
            sums = values[-1] @ weights
            if fused:
                compiled(_rectify)(sums, biases)
            values.append(sums if fused else activate(self.hidden, sums + biases))
        # With a row for each output, the sums over a softmax's units run along memory.
        sums = np.add((values[-1] @ parts[-1][0]).T, parts[-1][1][:, None], order="C")
        outputs = activate(self.last, sums).T
        errors = outputs - Y
        if self.last == Activation.LINEAR:
            loss = np.square(errors).sum() / 2
        else:
            chances = (
                1 - abs(errors)
                if self.last == Activation.SIGMOID
                else np.einsum("ij,ij->i", outputs, Y)
            )
            loss = -np.log(chances + 1e-12).sum()
        errors, ones = errors / len(X), np.ones(len(X), X.dtype)
        errors[abs(errors) < 1e-15] = 0  # denormal numbers would slow every product
        for (weights, _), (slopes, bias_slopes) in zip(parts[::-1], self.parts(1)[::-1] * learn):
            np.matmul((read := values.pop()).T, errors, out=slopes)
            np.matmul(ones, errors, out=bias_slopes)
            if values:
                errors = np.matmul(errors, weights.T, order="C")
                if fused:
                    compiled(_silence)(errors.reshape(-1), read.reshape(-1))
                else:
                    errors *= _slope(self.hidden, read)
        return float(loss)

    def adam(self, rate: float, decay: float, first: float = 0.9, second: float = 0.999) -> None:
        self.steps += 1
        rate *= np.sqrt(1 - second**self.steps) / (1 - first**self.steps)
        k = np.array(
            [first, 1 - first, second, 1 - second, rate, 1e-8, 1e-25, decay], self._memory.dtype
        )
        weights, slopes, means, squares = self._memory
        if self.is_large:
            compiled(_adam_in_place)(weights, slopes, means, squares, k)
        else:
            weights[:], means[:], squares[:] = adam(
                weights, slopes + k[7] * weights, means, squares, k
            )

    def descend(self, rate: float, decay: float, momentum: float) -> None:
        self.steps += 1
        weights, slopes, speeds, _ = self._memory
        speeds *= momentum
        speeds -= rate * (slopes + decay * weights)
        weights += speeds


@compilable
def _rectify(sums: Array, biases: Array) -> None:
    for row in sums:
        for unit in range(len(biases)):
            total = row[unit] + biases[unit]
            row[unit] = total if total > 0 else 0


@compilable
def _silence(errors: Array, values: Array) -> None:
    for i in range(len(errors)):
        errors[i] = errors[i] if values[i] > 0 else 0


def _slope(activation: Activation, values: Array) -> Array:
    if activation == Activation.RELU:
        return values > 0
    return values * (1 - values) if activation == Activation.SIGMOID else 1 - values * values
