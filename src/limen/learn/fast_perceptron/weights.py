"""A perceptron's weights over scaled features, held so that rows are never scaled or copied."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from limen.learn.fast_perceptron.kernel import TOGETHER, learn
from limen.learn.scaling import Scaling
from limen.support.jit import LOAD_SECONDS, compiled
from limen.support.numbers import Array

_PYTHON_SECONDS, _ROW_OVERHEAD = 1e-6, 8  # for a multiplication; and as so many more for a row
_PIECE_CELLS = 1 << 26  # between two looks at Ctrl-C


class ScaledWeights(NamedTuple):
    """An update by z = (x - centre) / scale splits into a part in x and a part in the centre.

    The first goes into `raw`, and stays sparse. The second is a running total times a fixed
    vector, which is `raw`'s row after the outputs. `timed` has the updates times the clock, from
    which their average follows.
    """

    outputs: int
    raw: Array
    timed: Array
    totals: Array  # for each output: of the rates, of those times the overlap, and times the clock
    gains: Array  # one over the scale squared
    offset: float  # the bias input squared, and the centre's overlap with itself
    clock: Array  # the rows seen so far
    sums: Array  # room for the kernel, which may not allocate
    factors: Array  # the same, for two numbers in the weights' type
    zero: Any  # in that type
    first_biases: Array  # over centred rows

    @classmethod
    def start(
        cls, weights: Array, biases: Array, scaling: Scaling, intercept: bool, dtype: Any
    ) -> ScaledWeights:
        """From (outputs, features) of weights over raw rows, and their biases."""
        outputs, features = weights.shape
        raw = np.zeros((math.ceil((outputs + 1) / TOGETHER) * TOGETHER, features), dtype)
        raw[:outputs], raw[outputs] = weights, scaling.centre / scaling.scale**2
        totals = np.zeros((3, outputs))
        totals[1] = -biases
        return cls(
            outputs=outputs,
            raw=raw,
            timed=np.zeros_like(raw[:outputs]),
            totals=totals,
            gains=(scaling.scale**-2.0).astype(dtype),
            offset=intercept + float(raw[outputs] @ scaling.centre),
            clock=np.zeros(1),
            sums=np.zeros(len(raw)),
            factors=np.zeros(2, dtype),
            zero=dtype(0),
            first_biases=biases + weights @ scaling.centre,
        )

    def epoch(self, X: Any, order: Array, labels: Array, rates: Array, margin: float) -> int:
        """The mistakes in one pass, or -1 if a row is not finite."""
        if sparse.issparse(X):
            unsigned = f"u{X.indices.itemsize}"  # spares the kernel a test for negative indexes
            rows = X.data, X.indptr, X.indices.view(unsigned)
        else:
            rows = X.reshape(-1), np.arange(len(X) + 1) * X.shape[1], None
        width, mistakes = 1 + len(rows[0]) // X.shape[0], 0
        products = (self.clock[0] + len(order)) * (width + _ROW_OVERHEAD) * len(self.raw)
        # The kernel adds in another order, so the job alone chooses, and a fit repeats.
        run = compiled(learn) if products * _PYTHON_SECONDS > LOAD_SECONDS else learn
        for piece in np.array_split(order, 1 + len(order) * width // _PIECE_CELLS):
            with np.errstate(invalid="ignore"):
                if (found := run(rows, piece, labels, rates, margin, self)) < 0:
                    return -1
            mistakes += found
        return mistakes

    def unscaled(self, scaling: Scaling, intercept: bool, averaged: bool) -> tuple[Array, Array]:
        """(outputs, features) of weights over raw rows, and the biases."""
        raw, totals = self.raw[: self.outputs].astype(float), self.totals[0]
        if averaged and self.clock[0]:
            raw, totals = raw - self.timed / self.clock[0], totals - self.totals[2] / self.clock[0]
        weights = raw - totals[:, None] * self.raw[self.outputs]
        return weights, self.first_biases + totals * intercept - weights @ scaling.centre
