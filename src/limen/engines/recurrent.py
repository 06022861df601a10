"""A network in time through matrix products, for wide layers with delays.

Only the stages in a loop go tick by tick. Those before and after it, and what the loop reads from
before it, take one product for all the ticks.
"""

from collections.abc import Sequence
from typing import final

import numpy as np

from limen.engines.stages import Product, ProductStage, stages_of, value_type
from limen.network.network import Network
from limen.support.numbers import Array

_MOST_STAGES = 1 << 13
_MOST_HISTORY = 1 << 22  # ticks of delay times signals
_MANY_SEQUENCES = 16  # from which a signal's sequences lie together, and not a sequence's signals


@final
class RecurrentEngine:
    def __init__(self, net: Network, stages: list[ProductStage]) -> None:
        self._net = net
        reads_inputs = min(net.output_signals) < len(net.inputs)
        self._type = np.float64 if reads_inputs else value_type(stages)
        self._before, self._loop, self._after = _around_the_loop(stages)
        in_loop = np.zeros(net.n_units, bool)
        for stage in self._loop:
            in_loop[stage.units] = True
        self._feedback = [
            [each for each in stage.products if not each.of_inputs and in_loop[each.sources].any()]
            for stage in self._loop
        ]

    @classmethod
    def of(cls, net: Network) -> RecurrentEngine | None:
        """None if rounding can reach a threshold or a winner: in a loop, errors have no bound."""
        if net.wiring.longest_delay * len(net.signals) > _MOST_HISTORY:
            return None
        stages = stages_of(net)
        is_safe = all(s.is_exact and not s.activation.roundings for s in stages if s.decides)
        return cls(net, stages) if is_safe and len(stages) <= _MOST_STAGES else None

    def __call__(self, X: Array, past: Array) -> tuple[Array, Array]:
        """As `reference.evaluate`. Inside, there is a column for each sequence of each tick."""
        (sequences, ticks, first), longest = X.shape, self._net.wiring.longest_delay
        history = past[:, np.arange(past.shape[1] - longest, past.shape[1]).clip(0)]
        start, stop = longest * sequences, (longest + ticks) * sequences
        shape = len(self._net.signals), stop
        values = np.empty(shape, self._type, "C" if sequences >= _MANY_SEQUENCES else "F")
        values[:, :start] = history.T.reshape(len(values), start)
        values[:first, start:] = X.T.reshape(first, stop - start)
        inputs, units = values[:first], values[first:]
        sums: Array = np.empty_like(
            units[:, start:], float if self._net.logical.any() else self._type
        )

        def add(total: Array, products: Sequence[Product], begin: int, end: int) -> Array:
            for product in products:
                back = product.delay * sequences
                total += product.matrix @ product.read(
                    inputs, units, slice(begin - back, end - back)
                )
            return total

        def all_ticks(stage: ProductStage, products: Sequence[Product]) -> Array:
            return add(stage.bias.repeat(stop - start, axis=1), products, start, stop)

        def run_whole(stages: Sequence[ProductStage]) -> None:
            for stage in stages:
                sums[stage.units] = total = all_ticks(stage, stage.products)
                units[stage.units, start:] = stage.activate(total)

        run_whole(self._before)
        loop = []
        for stage, feedback in zip(self._loop, self._feedback):
            ahead = [each for each in stage.products if not any(each is own for own in feedback)]
            total = np.empty_like(units[: len(stage.bias), start:], stage.bias.dtype)
            total[:] = all_ticks(stage, ahead)
            loop.append((stage, feedback, total))
        for now in range(start, stop, sequences):
            own = slice(now - start, now - start + sequences)
            for stage, feedback, total in loop:
                found = stage.activation.value(add(total[:, own], feedback, now, now + sequences))
                units[stage.units, now : now + sequences] = found
        for stage, _, total in loop:
            sums[stage.units] = total
        run_whole(self._after)
        by_tick = (
            each.reshape(len(each), ticks, sequences).T for each in (sums, values[:, start:])
        )
        return next(by_tick), next(by_tick)


def _around_the_loop(stages: list[ProductStage]) -> tuple[list[ProductStage], ...]:
    """The stages that depend on no loop, those in or between loops, and the rest; each in order."""
    reads = np.zeros((len(stages), len(stages)), bool)
    for number, stage in enumerate(stages):
        reads[number, stage.reads] = True
    left = np.ones(len(stages), bool)
    before, after = _peel(reads, left), _peel(reads.T, left)[::-1]
    return tuple([stages[k] for k in part] for part in (before, np.flatnonzero(left), after))


def _peel(needs: Array, left: Array) -> list[int]:
    """Kahn's algorithm: take from `left`, again and again, those that need none that is left."""
    waiting, order = needs.sum(axis=1, where=left), []
    while len(ready := np.flatnonzero(left & (waiting == 0))):
        order += ready.tolist()
        left[ready] = False
        waiting -= needs[:, ready].sum(axis=1)
    return order
