"""Adam, and stochastic gradient descent with momentum: how a gradient becomes a step.

Both shrink weights in two ways. A `penalty` joins the gradient, as that of penalty * w**2 / 2 in
the loss. A `decay` is decoupled, as in AdamW: each step takes rate * decay of every weight.
"""

import math
from abc import ABC, abstractmethod
from typing import Any, NamedTuple, final

import numpy as np

from limen.learn.descent.parameters import Parameters
from limen.support.jit import compilable, compiled, repays
from limen.support.numbers import Array

_NUMPY_SECONDS = 2.5e-9  # that NumPy takes longer than the kernel, for one weight and step
_TINY = 1e-25  # moments are kept from falling below this, since denormal numbers are slow


class _AdamConstants(NamedTuple):
    rate: Any  # with the correction for moments that start at 0
    beta_1: Any
    beta_2: Any
    new_1: Any  # 1 - beta_1
    new_2: Any
    epsilon: Any
    penalty: Any
    kept: Any  # the share of a weight that decay leaves
    tiny: Any


@compilable
def _adam(weight: Any, slope: Any, mean: Any, square: Any, k: _AdamConstants) -> Any:
    """The rule, for one weight or an array of them."""
    slope = slope + k.penalty * weight
    mean = k.beta_1 * mean + k.new_1 * slope
    square = k.beta_2 * square + k.new_2 * slope * slope + k.tiny
    weight = k.kept * weight - k.rate * mean / (np.sqrt(square) + k.epsilon)
    return weight, mean * (abs(mean) > k.tiny), square


@compilable
def _adam_in_place(
    weights: Array, slopes: Array, means: Array, squares: Array, given: Array
) -> None:
    rate, beta_1, beta_2, new_1, new_2, epsilon, penalty, kept, tiny = given
    k = _AdamConstants(rate, beta_1, beta_2, new_1, new_2, epsilon, penalty, kept, tiny)
    for i in range(len(weights)):
        weights[i], means[i], squares[i] = _adam(weights[i], slopes[i], means[i], squares[i], k)


class Optimiser(ABC):
    """Moves `parameters.values` against `parameters.gradient`."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters
        self.steps = 0
        self.compiled = False

    def expect(self, steps: int) -> None:
        """Be told that so many steps are coming, and use compiled code if they repay it."""
        seconds = _NUMPY_SECONDS * len(self.parameters.values) * steps
        self.compiled = repays(_adam_in_place, seconds)

    @abstractmethod
    def step(self, rate: float, *, penalty: float = 0, decay: float = 0) -> None:
        """Take one step."""


@final
class Adam(Optimiser):
    """Each weight moves by its gradient's running mean, over its running root mean square."""

    def __init__(
        self,
        parameters: Parameters,
        beta_1: float = 0.9,
        beta_2: float = 0.999,
        epsilon: float = 1e-8,
    ) -> None:
        super().__init__(parameters)
        self._beta_1, self._beta_2, self._epsilon = beta_1, beta_2, epsilon
        self._means = np.zeros_like(parameters.values)
        self._squares = np.zeros_like(parameters.values)

    def step(self, rate: float, *, penalty: float = 0, decay: float = 0) -> None:
        self.steps += 1
        beta_1, beta_2, n_weights = self._beta_1, self._beta_2, self.parameters.n_weights
        corrected = rate * math.sqrt(1 - beta_2**self.steps) / (1 - beta_1**self.steps)
        shared = float(corrected), beta_1, beta_2, 1 - beta_1, 1 - beta_2, self._epsilon
        for_weights = _AdamConstants(*shared, float(penalty), float(1 - rate * decay), _TINY)
        self._move(slice(n_weights), for_weights)
        self._move(slice(n_weights, None), _AdamConstants(*shared, 0.0, 1.0, _TINY))

    def _move(self, part: slice, constants: _AdamConstants) -> None:
        values, slopes = self.parameters.values[part], self.parameters.gradient[part]
        means, squares = self._means[part], self._squares[part]
        if self.compiled:
            typed = np.array(constants, values.dtype)
            compiled(_adam_in_place)(values, slopes, means, squares, typed)
        else:
            values[:], means[:], squares[:] = _adam(values, slopes, means, squares, constants)


@final
class SGD(Optimiser):
    """Without momentum, w -= rate * gradient. Nesterov's form looks one step ahead."""

    def __init__(self, parameters: Parameters, momentum: float = 0, nesterov: bool = True) -> None:
        super().__init__(parameters)
        self._momentum, self._nesterov = momentum, nesterov
        self._velocity = np.zeros_like(parameters.values)

    def step(self, rate: float, *, penalty: float = 0, decay: float = 0) -> None:
        self.steps += 1
        values, weights = self.parameters.values, slice(self.parameters.n_weights)
        push = -rate * self.parameters.gradient
        push[weights] -= rate * penalty * values[weights]
        self._velocity *= self._momentum
        self._velocity += push
        if decay:
            values[weights] *= 1 - rate * decay
        values += self._momentum * self._velocity + push if self._nesterov else self._velocity
