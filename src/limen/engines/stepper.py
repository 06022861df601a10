"""A network that runs in time and keeps its state between calls."""

from __future__ import annotations  # or inspect.signature would fail on names for typing only

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, final

import numpy as np

from limen.network import rows
from limen.network.reports import Trace
from limen.support.errors import InputError, excerpt
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.engines.runner import Runner

_BLOCK_CELLS = 1 << 20  # signals of all sequences and ticks that are held at once


@final
class Stepper:
    """A run in time that can be continued. `Network.stepper` makes one.

    Call it with one tick's inputs, or `run` it on many ticks. It runs one sequence, or as many
    side by side as its first call gives it.

    Attributes
    ----------
    tick : int
        The number of ticks that have been run.

    Examples
    --------
    >>> from limen import Network
    >>> stepper = Network.parse("real inputs: x; total = x + total[t-1]").stepper()
    >>> stepper(x=2).item(), stepper(x=3).item(), stepper.tick
    (2.0, 5.0, 2)
    """

    _past: Array  # rings of bits, or (sequences, the last ticks, signals)

    def __init__(self, runner: Runner, initial: Mapping[str, Any], traced: bool) -> None:
        self._runner, self._net, self._initial = runner, runner.net, initial
        self._in_bits = runner.runs_in_bits and not traced
        self.reset()

    def reset(self) -> None:
        """Go back to before tick 0."""
        self.tick, self._sequences = 0, 0

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """Run one tick.

        Parameters
        ----------
        X, **named
            As for calling a network: one row, or a row for each sequence.

        Returns
        -------
        ndarray of shape (outputs,) or (sequences, outputs)
        """
        table, one_row = rows.as_table(self._net.inputs, X, named)
        result = self.run(table[:, None])[:, 0]
        return result[0] if one_row else result

    def run(self, X: Any) -> Array:
        """Run the next ticks.

        Parameters
        ----------
        X : array_like of shape (ticks, inputs) or (sequences, ticks, inputs)

        Returns
        -------
        ndarray of shape (ticks, outputs) or (sequences, ticks, outputs)

        Raises
        ------
        InputError
            If an input has a value that it cannot take, or the number of sequences has changed.
        """
        net, (ticks, batched) = self._net, rows.as_ticks(self._net, X)
        sequences, count, _ = ticks.shape
        result: Array = np.empty((sequences, count, len(net.outputs)), net.output_type)
        if not result.size:
            return result if batched else result[0]
        self._begin(sequences)
        if self._in_bits:
            run_bits = self._runner.for_bits.choose(sequences, count)
            run_bits(ticks.astype(bool, copy=False), self._past, self.tick, result)
            self.tick += count
        else:
            evaluate = self._runner.for_ticks.choose(sequences, count)
            step = max(1, _BLOCK_CELLS // sequences // len(net.signals))
            for start in range(0, count, step):
                _, values = evaluate(ticks[:, start : start + step].astype(float), self._past)
                result[:, start : start + step] = values[..., list(net.output_signals)]
                self._remember(values)
        return result if batched else result[0]

    def trace(self, X: Any) -> Trace:
        """Run the next ticks, and give every unit's sum and value.

        Parameters
        ----------
        X : array_like of shape (ticks, inputs) or (sequences, ticks, inputs)

        Returns
        -------
        Trace

        Raises
        ------
        InputError
            If a Boolean network's stepper was not made with `traced=True`.
        """
        if self._in_bits:
            raise InputError("to trace, make the stepper with net.stepper(traced=True)")
        ticks, batched = rows.as_ticks(self._net, X)
        self._begin(len(ticks))
        evaluate = self._runner.for_ticks.choose(*ticks.shape[:2])
        sums, values = evaluate(ticks.astype(float), self._past)
        self._remember(values)
        found = sums, values[..., len(self._net.inputs) :]
        sums, values = (np.asarray(each if batched else each[0], float) for each in found)
        return Trace(self._net.units, sums, values)

    def _remember(self, values: Array) -> None:
        longest = max(1, self._net.wiring.longest_delay)
        self._past = np.concatenate([self._past, values[:, -longest:]], axis=1)[:, -longest:]
        self.tick += values.shape[1]

    def _begin(self, sequences: int) -> None:
        if self._sequences not in (0, sequences):
            raise InputError(f"this stepper runs {self._sequences:,} sequences, not {sequences:,}")
        if self._sequences:
            return
        start = np.array(self._net.signal_initial, bool if self._in_bits else float)
        values = np.tile(start, (sequences, 1))
        for name, given in self._initial.items():
            signal, value = self._net.signal_index(name), np.asarray(given)
            fits = value.dtype.kind in "biuf" and value.shape in ((), (sequences,))
            is_boolean = self._net.boolean[signal]
            if not fits or not (np.isin(value, (0, 1)) if is_boolean else np.isfinite(value)).all():
                raise InputError(f"{excerpt(name)} cannot start at {excerpt(given)}")
            values[:, signal] = value
        self._past = self._runner.clocked.past(values) if self._in_bits else values[:, None]
        self._sequences = sequences
