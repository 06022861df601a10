"""Turning what users pass as input into arrays, and refusing values that an input cannot take."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from limen.network.encoding import Encoding, RawTable
from limen.network.encoding.raw import column_keys
from limen.support import limits
from limen.support.errors import InputError, NetworkError, counted, excerpt, listed
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

# As people type them.
BITS = {"0": 0, "f": 0, "false": 0, "no": 0, "1": 1, "t": 1, "true": 1, "yes": 1}


def as_inputs(net: Network, X: Any, named: Mapping[str, Any]) -> tuple[Array, bool]:
    """As `as_table`, for a network. One that has an encoding also takes raw rows."""
    encoding = net.meaning.encoding
    if encoding is None or (X is not None and named):
        return as_table(net.inputs, X, named)
    given = named if X is None else X
    if isinstance(given, RawTable):
        return encoding.encode(given), False
    if _is_encoded(net.inputs, encoding, given):
        return as_table(net.inputs, X, named)
    if unknown := named.keys() - set(encoding.names):
        raise InputError(
            f"no column is named {listed(sorted(unknown))}; there are {listed(encoding.names)}"
        )
    if (keys := column_keys(given)) is not None:
        one_row = not hasattr(given, "columns") and not any(np.ndim(given[key]) for key in keys)
        return encoding.encode(given), one_row
    rows = given if isinstance(given, np.ndarray) else np.array(given, object)
    return encoding.encode(np.atleast_2d(rows)), rows.ndim < 2


def _is_encoded(inputs: Sequence[str], encoding: Encoding, given: Any) -> bool:
    """Whether these are values for the inputs themselves, and not raw rows."""
    if (keys := column_keys(given)) is not None and keys != list(range(len(keys))):
        names = set(map(str, keys))
        return names >= set(inputs) and not names >= set(encoding.names)
    if hasattr(given, "nnz"):
        return True
    try:
        table = np.asarray(given)
    except ValueError:
        return True  # for its error
    if table.dtype.kind not in "biuf":
        return False
    if table.ndim and table.shape[-1] != len(inputs):
        return table.shape[-1] not in (encoding.width, len(encoding.columns))
    return not (encoding.has_gaps and np.isnan(table).any())


def as_table(inputs: Sequence[str], X: Any, named: Mapping[str, Any]) -> tuple[Array, bool]:
    """A numeric array of shape (rows, inputs), and whether it was given as one row."""
    if X is None:
        if unknown := named.keys() - set(inputs):
            raise InputError(
                f"no input is named {listed(sorted(unknown))}; there are {listed(inputs)}"
            )
        X = named
    elif named:
        raise InputError("give the inputs as an array or by name, not both")
    table = _numeric(inputs, X)
    if table.ndim == 0 and len(inputs) == 1:
        table = table[None]
    if table.ndim not in (1, 2) or table.shape[-1] != len(inputs):
        raise InputError(
            f"expected a row of {counted(len(inputs), 'value')} ({listed(inputs)}) or an array "
            f"of shape (rows, {len(inputs)}), not shape {table.shape}"
        )
    return (table[None], True) if table.ndim == 1 else (table, False)


def as_points(inputs: Sequence[str], X: Any, named: Mapping[str, Any]) -> tuple[Array, bool]:
    """As `as_table`, in finite float64."""
    table, one_row = as_table(inputs, X, named)
    require_finite(inputs, table)
    return table.astype(float), one_row


def as_ticks(net: Network, X: Any) -> tuple[Array, bool]:
    """Checked input of shape (sequences, ticks, inputs), and whether it was given as a batch."""
    ticks, width = _numeric(net.inputs, X), len(net.inputs)
    if ticks.ndim == 1 and (width == 1 or not ticks.size):
        ticks = ticks.reshape(len(ticks), width)
    if ticks.ndim not in (2, 3) or ticks.shape[-1] != width:
        raise InputError(
            f"expected shape (ticks, {width}) or (sequences, ticks, {width}), not {ticks.shape}"
        )
    if ticks.dtype != bool and ticks.size:
        flat = ticks.reshape(-1, width)
        for start in range(0, len(flat), 1 << 16):
            require_valid(net, flat[start : start + (1 << 16)], start)
    return (ticks, True) if ticks.ndim == 3 else (ticks[None], False)


def as_floats(net: Network, table: Array) -> Array:
    require_valid(net, table)
    return table.astype(np.float64)


def as_bits(names: Sequence[str], table: Array, first_row: int = 0) -> Array:
    """The table as bools. Anything but 0 and 1 is an error."""
    if table.dtype == bool:
        return table
    bits = table == 1
    if table.dtype.kind == "f":
        valid = np.count_nonzero(table != 0) == np.count_nonzero(bits)
    else:
        valid = table.view(table.dtype.str.replace("i", "u")).max(initial=0) <= 1
    if not valid:
        _refuse(names, table, bits != table, first_row, "is Boolean, so it takes 0 or 1")
    return bits


def require_valid(net: Network, table: Array, first_row: int = 0) -> None:
    """Refuse what is not finite, and on Boolean inputs what is not 0 or 1."""
    if not all(net.real_inputs):
        columns = np.flatnonzero(net.boolean[: len(net.inputs)])
        as_bits([net.inputs[column] for column in columns], table[:, columns], first_row)
    require_finite(net.inputs, table, first_row)


def require_finite(names: Sequence[str], table: Array, first_row: int = 0) -> None:
    if table.dtype.kind == "f" and not np.isfinite(table).all():
        _refuse(names, table, ~np.isfinite(table), first_row, "takes a finite number")


def real_table(X: Any) -> tuple[Array, list[str]]:
    """Finite float64 (rows, columns), and the columns' names: a frame's own, else x0, x1, ..."""
    labels = list(getattr(X, "columns", ()))
    names = labels if labels and all(isinstance(label, str) for label in labels) else []
    table = _numeric(names, X if names or not labels else np.asarray(X))
    if table.ndim != 2 or not table.size or len(set(names)) < len(names):
        raise InputError(f"expected shape (rows, inputs) and distinct names, not {table.shape}")
    names = names or [f"x{column}" for column in range(table.shape[1])]
    require_finite(names, table)
    return table.astype(np.float64), names


def as_words(words: ArrayLike, count: int | None = None) -> Array:
    packed = np.asarray(words)
    if packed.dtype != np.uint64 or packed.ndim != 2 or count not in (None, len(packed)):
        raise InputError(
            f"packed rows are a uint64 array of shape ({'signals' if count is None else count}, "
            f"words), not {packed.dtype} {packed.shape}; see limen.pack"
        )
    return np.ascontiguousarray(packed)


def takes_bits(net: Network) -> bool:
    """Whether each input is Boolean, or was only ever 0 or 1 in the table that was learned."""
    encoding = net.meaning.encoding
    return not any(net.real_inputs) or (encoding is not None and encoding.only_bits)


def table_length(net: Network) -> int:
    """The number of rows in a network's truth table."""
    if not takes_bits(net):
        raise NetworkError("a network with real inputs has no truth table; give it rows to run")
    limits.require(len(net.inputs), limits.TABULATED_BITS, "inputs for a truth table")
    return 1 << len(net.inputs)


def counting(width: int, start: int, stop: int) -> Array:
    """The binary numbers from start to stop as rows of bools, highest bit first."""
    octets = np.arange(start, stop, dtype=">u4").view(np.uint8).reshape(-1, 4)
    return np.ascontiguousarray(np.unpackbits(octets, axis=1)[:, 32 - width :]).view(bool)


def _numeric(inputs: Sequence[str], X: Any) -> Array:
    try:
        if not isinstance(X, np.ndarray | list | tuple):
            X = _by_name(inputs, X)
        if isinstance(X, np.ma.MaskedArray):
            X = np.ma.filled(X.astype(np.float64), np.nan)
        table = np.asarray(X)
        if table.dtype.kind == "O":
            table = table.astype(np.float64)
    except TypeError, ValueError, OverflowError:
        raise InputError(
            "the inputs must be numbers, none missing, in rows of one length"
        ) from None
    if table.dtype.kind not in "biuf":
        raise InputError(f"the inputs must be numbers or Booleans, not {table.dtype.name}")
    return table


def _by_name(inputs: Sequence[str], X: Any) -> Any:
    """The columns of a mapping or of any kind of data frame, in the order of the inputs."""
    if hasattr(X, "toarray") and hasattr(X, "nnz"):
        return X.toarray()
    if (keys := column_keys(X)) is None:
        return X
    labels = {str(key): key for key in keys}
    if missing := [name for name in inputs if name not in labels]:
        if keys == list(range(len(inputs))) and not isinstance(X, Mapping):
            return X  # a frame whose columns were never named
        raise InputError(f"no value is given for {listed(missing)}")
    if len(labels) < len(keys) and (twice := [n for n in inputs if keys.count(labels[n]) > 1]):
        raise InputError(f"two columns are named {listed(twice)}")
    columns = [np.asarray(X[labels[name]]) for name in inputs]
    if len({column.shape for column in columns}) > 1:
        columns = list(np.broadcast_arrays(*columns))
    return np.moveaxis(np.array(columns), 0, -1)


def _refuse(names: Sequence[str], table: Array, bad: Array, first_row: int, rule: str) -> None:
    row, column = np.argwhere(bad)[0]
    place = f"row {first_row + row}: " if len(table) + first_row > 1 else ""
    raise InputError(f"{place}input {excerpt(names[column])} {rule}, not {table[row, column]}")
