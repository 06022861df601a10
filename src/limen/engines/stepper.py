"""A network that runs in time and keeps its state between calls."""

from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, final

import numpy as np

from limen.engines.clocked import ClockedEngine
from limen.network import rows
from limen.network.reports import Trace
from limen.support.errors import InputError, excerpt
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

Evaluate = Callable[[Array, Array], tuple[Array, Array]]  # as `reference.evaluate`, for one network

_BLOCK_CELLS = 1 << 21


@final
class Stepper:
    """Made by `Network.stepper`. Call it with one tick's inputs, or `run` it on many.

    It runs one sequence, or as many side by side as its first call gives it.
    """

    _past: Array

    def __init__(
        self, net: "Network", engine: ClockedEngine | Evaluate, initial: Mapping[str, Any]
    ) -> None:
        self._net, self._engine, self._initial = net, engine, initial
        self.reset()

    def reset(self) -> None:
        """Go back to before tick 0."""
        self.tick, self._sequences = 0, 0

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """One tick: a row gives (outputs,), and (sequences, inputs) gives (sequences, outputs)."""
        table, one_row = rows.as_table(self._net.inputs, X, named)
        result = self.run(table[:, None])[:, 0]
        return result[0] if one_row else result

    def run(self, X: Any) -> Array:
        """(ticks, inputs) gives (ticks, outputs). (sequences, ticks, inputs) too."""
        net, (ticks, batched) = self._net, rows.as_ticks(self._net, X)
        result: Array = np.empty((*ticks.shape[:2], len(net.outputs)), net.output_type)
        if not result.size:
            return result if batched else result[0]
        if isinstance(self._engine, ClockedEngine):
            self._begin(len(ticks))
            self._engine.run(ticks.astype(bool, copy=False), self._past, self.tick, result)
            self.tick += ticks.shape[1]
        else:
            step = max(1, _BLOCK_CELLS // len(ticks) // len(net.signals))
            for start in range(0, ticks.shape[1], step):
                values = self._evaluate(ticks[:, start : start + step])[1]
                result[:, start : start + step] = values[..., list(net.output_signals)]
        return result if batched else result[0]

    def trace(self, X: Any) -> Trace:
        """Like `run`, but gives every unit's sum and value. For a stepper made with `traced`."""
        ticks, batched = rows.as_ticks(self._net, X)
        sums, values = (each if batched else each[0] for each in self._evaluate(ticks))
        return Trace(self._net.units, sums, values[..., len(self._net.inputs) :])

    def _evaluate(self, ticks: Array) -> tuple[Array, Array]:
        if isinstance(self._engine, ClockedEngine):
            raise InputError("to trace, make the stepper with net.stepper(traced=True)")
        self._begin(len(ticks))
        sums, values = self._engine(ticks.astype(float), self._past)
        longest = max(1, self._net.connections.delays.max(initial=0))
        self._past = np.concatenate([self._past, values[:, -longest:]], axis=1)[:, -longest:]
        self.tick += ticks.shape[1]
        return sums, values

    def _begin(self, sequences: int) -> None:
        net = self._net
        if self._sequences not in (0, sequences):
            raise InputError(f"this stepper runs {self._sequences:,} sequences, not {sequences:,}")
        if self._sequences:
            return
        bits = self._engine if isinstance(self._engine, ClockedEngine) else None
        start = np.array(net.signal_initial, bool if bits else float)
        values = np.tile(start, (sequences, 1))
        for name, given in self._initial.items():
            signal, value = net.signal_index(name), np.asarray(given)
            fits = value.dtype.kind in "biuf" and value.shape in ((), (sequences,))
            if (
                not fits
                or not (np.isin(value, (0, 1)) if net.boolean[signal] else np.isfinite(value)).all()
            ):
                raise InputError(f"{excerpt(name)} cannot start at {excerpt(given)}")
            values[:, signal] = value
        self._past = bits.past(values) if bits else values[:, None]
        self._sequences = sequences
