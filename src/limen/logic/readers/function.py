"""A Python function over bits or small integers, tabulated."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.truth_tables import as_integer
from limen.support import limits, progress
from limen.support.errors import OptionError, ReadError, excerpt, listed

Widths = Mapping[str, int] | Sequence[str] | str

_MOST_OUTPUT_BITS = 1024


def tabulate(
    function: Callable[..., Any], inputs: Widths | None, outputs: Widths | None
) -> Circuit:
    """Call the function on every input. An integer of n bits is name[0] (lowest) to name[n - 1]."""
    given = _widths(_parameters(function) if inputs is None else inputs)
    limits.require(sum(given.values()), limits.TABULATED_BITS, "input bits to tabulate")
    # Rows count with the first input as the highest bit, so each integer runs bit-reversed.
    ranges = [[int(f"{n:0{bits}b}"[::-1], 2) for n in range(1 << bits)] for bits in given.values()]
    by_name = inputs is not None and set(given) == set(_parameters(function, required=False))
    results = []
    with progress.task("tabulating", 1 << sum(given.values())) as advance:
        for arguments in product(*ranges):
            results.append(
                function(**dict(zip(given, arguments))) if by_name else function(*arguments)
            )
            if not len(results) % 4096:
                advance(4096)

    wanted = None if outputs is None else _widths(outputs)
    names = _output_names(results) if wanted is None else list(wanted)

    def refuse(row: int, expected: str) -> ReadError:
        place = np.unravel_index(row, [len(each) for each in ranges]) if ranges else ()
        where = ", ".join(f"{name}={each[i]}" for name, each, i in zip(given, ranges, place))
        return ReadError(f"at {where} the function gave {excerpt(results[row])}, not {expected}")

    rows = [_as_row(result, names) for result in results]
    for row, values in enumerate(rows):
        if len(values) != len(names):
            raise refuse(row, f"a value for each of {listed(names)}")
    circuit = Circuit(_bit_names(given))
    for name, column in zip(names, zip(*rows)):
        most = wanted[name] if isinstance(outputs, Mapping) and wanted else _MOST_OUTPUT_BITS
        for row, value in enumerate(column):
            whole = isinstance(value, int | np.integer | np.bool_) and 0 <= int(value) < 1 << most
            if not whole and value is not None:
                raise refuse(row, f"a whole number from 0 that fits {name} (for NOT, use `not`)")
        numbers = np.array([int(value or 0) for value in column], np.int64 if most < 64 else object)
        bits = most if isinstance(outputs, Mapping) else max(1, int(numbers.max()).bit_length())
        free = as_integer(np.array([value is None for value in column]))
        *signals, unspecified = circuit.table(
            [*(as_integer(numbers >> b & 1 == 1) for b in range(bits)), free]
        )
        for bit_name, signal in zip(_bit_names({name: bits}), signals):
            circuit.outputs[bit_name] = signal
            if free:
                circuit.dont_cares[bit_name] = unspecified
    return circuit


def _parameters(function: Callable[..., Any], required: bool = True) -> list[str]:
    try:
        parameters = list(inspect.signature(function).parameters.values())
    except ValueError:
        parameters = None
    if required and (parameters is None or any(p.kind == p.VAR_POSITIONAL for p in parameters)):
        raise OptionError(
            "this function does not name its inputs; use Logic.from_function(f, inputs)"
        )
    kinds = [inspect.Parameter.POSITIONAL_OR_KEYWORD]
    kinds += [inspect.Parameter.POSITIONAL_ONLY] if required else []  # type: ignore[list-item]
    return [p.name for p in parameters or () if p.kind in kinds and p.default is p.empty]


def _widths(given: Widths) -> dict[str, int]:
    names = [given] if isinstance(given, str) else given
    widths = dict(names) if isinstance(names, Mapping) else dict.fromkeys(names, 1)
    sized = all(isinstance(bits, int) and 0 < bits <= _MOST_OUTPUT_BITS for bits in widths.values())
    if not sized or len(widths) != len(names) or not all(isinstance(n, str) and n for n in widths):
        raise OptionError('give distinct names, or names with their bits, as in {"a": 4, "b": 4}')
    return widths


def _bit_names(widths: Mapping[str, int]) -> list[str]:
    return [
        name if bits == 1 else f"{name}[{bit}]"
        for name, bits in widths.items()
        for bit in range(bits)
    ]


def _output_names(results: Sequence[Any]) -> list[str]:
    sample = next((result for result in results if result is not None), 0)
    if isinstance(sample, Mapping) and sample:
        return list(_widths(list(sample)))
    if isinstance(sample, tuple | list | np.ndarray) and len(sample):
        return list(getattr(sample, "_fields", [f"y{index}" for index in range(len(sample))]))
    return ["y"]


def _as_row(result: Any, names: Sequence[str]) -> Sequence[Any]:
    if result is None:
        return [None] * len(names)
    if isinstance(result, Mapping):
        return [result[name] for name in names if name in result]
    return list(result) if isinstance(result, tuple | list | np.ndarray) else [result]
