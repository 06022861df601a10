"""Running error analysis: the rows in which BLAS's order of adding might fire other units.

For each row, a stage's sums get a margin, within which they lie of the reference's. It has two
parts: the rounding of both, by Cauchy and Schwarz's bound on the size of the terms; and the error
that the stage's sources bring along. A unit whose sum is further from a tie fires as it should.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple, final

import numpy as np

from limen.engines.stages import ProductStage
from limen.support.numbers import Array, rounding_bound

_MOST_DRIFT = 0.1  # terms times the unit of rounding. The bound holds only while that is small.


class StageNorms(NamedTuple):
    """The largest among a stage's units."""

    lengths: list[float]  # the Euclidean length of its weights in each product
    gain: float  # the sum of its weights, without their signs
    bias: float
    n_terms: int

    @classmethod
    def of(cls, stage: ProductStage) -> StageNorms:
        lengths, gains, n_terms = [], np.zeros(len(stage.bias)), 0
        for product in stage.products:
            sizes: Any = abs(product.matrix).astype(float)
            with np.errstate(over="ignore"):
                lengths.append(float(_root((sizes * sizes).sum(axis=1), sizes.shape[1]).max()))
                gains += sizes.sum(axis=1)
            n_terms += sizes.shape[1]
        return cls(lengths, float(gains.max()), float(abs(stage.bias).max()), n_terms)


@final
class TieWatch:
    """Follows one block of rows through the stages that decide."""

    def __init__(self, rows: int) -> None:
        self.doubtful = np.zeros(rows, bool)
        self._errors: dict[int, Array] = {}  # for a stage with real values, each row's largest

    def see(
        self,
        number: int,
        stage: ProductStage,
        norms: StageNorms,
        read: Sequence[Array],
        sums: Array,
    ) -> None:
        """A stage's sums, and the values that each of its products read."""
        activation = stage.activation
        with np.errstate(all="ignore"):  # an overflow ends as a doubt
            margin = 0 if stage.is_exact else self._margin(stage, norms, read)
            if not activation.boolean:
                units = len(sums) if activation.grouped else 0
                own = 2 * (activation.roundings + units) * np.finfo(sums.dtype).eps
                if own and not np.isfinite(activation.range).all():
                    own = own * (1 + units + 2 * abs(sums).max(axis=0))
                self._errors[number] = activation.slope * margin + own
            elif stage.is_exact:
                pass
            elif activation.grouped:
                near = sums >= sums.max(axis=0) - 2 * margin
                self.doubtful |= (np.count_nonzero(near, axis=0) != 1) | ~np.isfinite(margin)
            else:
                self.doubtful |= ~(abs(sums).min(axis=0) > margin)

    def _margin(self, stage: ProductStage, norms: StageNorms, read: Sequence[Array]) -> Any:
        kind = stage.bias.dtype
        size = np.full(len(self.doubtful), norms.bias)
        for length, values in zip(norms.lengths, read):
            size += length * _root(np.einsum("ij,ij->j", values, values), len(values))
        margin = rounding_bound(size, np.array(norms.n_terms), kind)
        errors = [self._errors[each] for each in stage.reads.tolist() if each in self._errors]
        if errors:
            margin += norms.gain * np.max(np.broadcast_arrays(*errors), axis=0)
        drift = (norms.n_terms + 2) * float(np.finfo(kind).eps)
        holds = (size + margin < float(np.finfo(kind).max) / 2) & (drift < _MOST_DRIFT)
        return np.where(holds, margin * (1 + 4 * drift), np.inf)


def _root(squares: Array, count: int) -> Array:
    """At least the root of a sum of so many squares, of which any may have underflowed."""
    return np.sqrt(squares.astype(float) + count * float(np.finfo(squares.dtype).tiny))
