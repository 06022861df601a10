"""From what users give, a domain and a formula, callable or table, to targets."""

import inspect
import math
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from limen.functions.formulas import read_constant, read_formulas
from limen.functions.targets import FormulaTarget, SampledTarget, Target, place
from limen.support.errors import InputError, OptionError, excerpt, listed
from limen.support.files import FilePath
from limen.support.numbers import Array

_NEIGHBOURS = 48


class Targets(NamedTuple):
    inputs: tuple[str, ...]
    targets: dict[str, Target]


def from_formulas(text: str, domain: Any) -> Targets:
    inputs, box = _domain(domain, ["x"])
    tape, outputs = read_formulas(text, inputs)
    targets = {
        name: FormulaTarget(tape, step, range(len(inputs)), box) for name, step in outputs.items()
    }
    for target in targets.values():
        target.require_defined(inputs)
    return Targets(inputs, dict(targets))


def from_callable(function: Callable[..., Any], domain: Any) -> Targets:
    """It is called with a float for each input, and gives a number, a sequence or a mapping."""
    try:
        parameters = inspect.signature(function).parameters.values()
        names = [
            p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD and p.default is p.empty
        ]
    except ValueError:
        names = []
    inputs, box = _domain(domain, names or ["x"])
    order = [inputs.index(name) for name in names] if set(names) == set(inputs) else slice(None)

    def values(key: Any, X: Array) -> Array:
        results = np.empty(len(X))
        for row, arguments in enumerate(X[:, order].tolist()):
            try:
                result = function(*arguments)
                results[row] = result if key is None else result[key]
            except (ArithmeticError, ValueError, TypeError, LookupError) as error:
                raise InputError(
                    f"the function fails at {place(inputs, X[row])}: {error}"
                ) from error
        for row in np.flatnonzero(~np.isfinite(results))[:1]:
            raise InputError(f"the function gives {results[row]} at {place(inputs, X[row])}")
        return results

    try:
        sample = function(*box[0][order].tolist())
    except ArithmeticError, ValueError, TypeError:
        sample = 0  # `values` names the place
    keys: dict[str, Any] = {"out" if "y" in inputs else "y": None}
    if isinstance(sample, Mapping):
        keys = {str(key): key for key in sample}
    elif np.ndim(sample):
        keys = {f"y{index}": index for index in range(len(sample))}
    return Targets(
        inputs, {name: SampledTarget(partial(values, key), box) for name, key in keys.items()}
    )


def from_table(X: Array, Y: Array, inputs: Sequence[str], outputs: Sequence[str]) -> Targets:
    box = np.array([X.min(axis=0), X.max(axis=0)])
    for name in np.array(inputs)[box[0] == box[1]]:
        raise InputError(f"the input {excerpt(name)} has only one value, so it spans no domain")
    targets = {
        name: SampledTarget(_interpolation(X, y, box), box, (X, y)) for name, y in zip(outputs, Y.T)
    }
    return Targets(tuple(inputs), dict(targets))


def from_file(path: FilePath, outputs: str | Sequence[str] | None) -> Targets:
    from limen import tables

    with tables.opened(path) as table:
        sheet = table.whole()
        first, last = sheet.parted(outputs)
        if not first:
            raise OptionError("every column is an output, which leaves no input")
        with tables.hinting("" if outputs else "; the output is the last column, unless --outputs"):
            X, Y = sheet.matrix(first), sheet.matrix(last)
        return from_table(X, Y, sheet.names(first), sheet.names(last))


def _interpolation(X: Array, y: Array, box: Array) -> Callable[[Array], Array]:
    points, places = np.unique(X, axis=0, return_inverse=True)
    means = np.bincount(places.ravel(), y) / np.bincount(places.ravel())
    if X.shape[1] == 1:
        return lambda at: np.interp(at[:, 0], points[:, 0], means)
    from scipy.interpolate import RBFInterpolator

    scale, near = box[1] - box[0], _NEIGHBOURS if len(points) > 20 * _NEIGHBOURS else None
    smooth = RBFInterpolator(points / scale, means, neighbors=near, kernel="linear", degree=0)
    return lambda at: smooth(at / scale)


def _domain(given: Any, usual: Sequence[str]) -> tuple[tuple[str, ...], Array]:
    """A mapping from names to ends, or for one input just its ends. An end may be a formula."""
    example = 'as in domain={"x": (0, 1)}, or --domain x=0:1'
    if isinstance(given, tuple | list) and len(usual) == 1:
        given = {usual[0]: given}
    if (
        not isinstance(given, Mapping)
        or not given
        or not all(isinstance(n, str) and n for n in given)
    ):
        raise OptionError(f"give each input's domain, {example}")
    ends = []
    for name, pair in given.items():
        if np.shape(pair) != (2,) or not all(isinstance(end, str | Real) for end in pair):
            raise OptionError(f"the domain of {name} is its two ends, {example}")
        low, high = (read_constant(end) if isinstance(end, str) else float(end) for end in pair)
        if not (low < high and math.isfinite(high - low)):
            raise OptionError(
                f"the domain of {name} must be finite, lowest first; not {listed(pair)}"
            )
        ends.append((low, high))
    return tuple(given), np.array(ends).T
