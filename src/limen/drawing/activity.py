"""What every signal of a network does on a given input."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from limen.network import rows
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.support.errors import InputError
from limen.support.numbers import Array


def as_rows(net: Network, inputs: Any) -> Array:
    """Checked float64 (rows, inputs), from one row or many. With delays, the rows are ticks."""
    if isinstance(inputs, str):
        inputs = net.encode(inputs)
    if net.clocked and not isinstance(inputs, Mapping) and np.ndim(inputs) == 1 == len(net.inputs):
        inputs = np.reshape(inputs, (-1, 1))
    named = inputs if isinstance(inputs, dict) else {}
    table = rows.as_inputs(net, None if named else inputs, named)[0]
    if not len(table):
        raise InputError("the inputs have no rows")
    return rows.as_floats(net, table)


def signal_values(net: Network, X: Array) -> Array:
    """(rows, signals)"""
    return np.hstack([X, net.trace(X).values])


def history(net: Network, inputs: Any) -> Array:
    """(ticks, signals), in which the first row stands for all the time before tick 0."""
    X = as_rows(net, inputs)
    if len(X) > 1 and not net.clocked:
        raise InputError(f"a diagram lights up for one row of inputs, not {len(X):,}")
    return np.vstack([net.signal_initial, signal_values(net, X)])


def stimulus(net: Network) -> Array:
    """Ticks in which the first few inputs each come on once, with silence between."""
    X = np.zeros((max(16, 5 * min(len(net.inputs), 8) + 2), len(net.inputs)))
    for column in range(min(len(net.inputs), 8)):
        X[5 * column, column] = 1
    return X


def failing_inputs(verdict: Verdict | None) -> Any:
    """The row, ticks or text that refutes a network, if any does."""
    if verdict is None or (example := verdict.counterexample) is None:
        return None
    if not example.inputs and example.tick is not None:
        return np.zeros((example.tick + 1, 0))
    return example.text or example.inputs
