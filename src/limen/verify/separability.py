"""Whether one threshold unit can part two sets of rows: its weights, or the proof that none can.

HiGHS finds both answers, and each is confirmed apart from it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, final

import numpy as np

from limen.network.builder import Builder
from limen.network.network import Network
from limen.network.reports import aligned
from limen.support.errors import LimitError, NetworkError
from limen.support.numbers import Array, exact, rounding_bound, whole_multiples
from limen.syntax.text_writer import write_units
from limen.verify.margins import margin_and_bound

_BATCH = 128  # rows brought into the program at a time
_EXACT_ROWS = 48  # in a proof over real inputs; more are left as the solver gave them
_NODES = 20_000
_TOO_FINE = "the weights that this needs are too large for the solver to find exactly"


@final
@dataclass(frozen=True)
class Witness:
    """One row of a proof that no unit will do."""

    row: int
    values: tuple[float, ...]
    label: bool
    times: float  # a whole number, where the proof is exact


@final
@dataclass(frozen=True)
class Separation:
    """True if one unit does it. For bits, `weights` are then integers with the least sum of sizes.

    If not, the true rows of `witnesses` add up to the same as its false rows, each taken so
    many `times`. A unit's sums over the two would be equal, yet must lie either side of its
    threshold.
    """

    inputs: tuple[str, ...]
    output: str
    weights: tuple[float, ...] | None = None
    threshold: float | None = None
    minimal: bool | None = None  # False if the search for smaller weights was cut short
    witnesses: tuple[Witness, ...] = ()
    margin: float | None = None  # the widest found, with the bias as a weight on an input of 1
    bound: float | None = None  # Novikoff's, on the bare rule's mistakes from zero weights
    real: bool = False  # whether the inputs are

    def __bool__(self) -> bool:
        return self.weights is not None

    @property
    def rows(self) -> tuple[int, ...]:
        return tuple(witness.row for witness in self.witnesses)

    @property
    def network(self) -> Network:
        if self.weights is None or self.threshold is None:
            raise NetworkError("no single unit computes this function")
        builder = Builder()
        weights = {
            builder.input(name, real=self.real): weight
            for name, weight in zip(self.inputs, self.weights)
        }
        name = None if self.output in self.inputs else self.output
        builder.output(builder.threshold(weights, self.threshold, name=name), self.output)
        return builder.build()

    def __str__(self) -> str:
        if self:
            return f"one unit: {write_units(self.network, range(1))}"
        rows = [
            [*each.values, "|", int(each.label), f"{each.times} times" * (each.times != 1)]
            for each in self.witnesses
        ]
        return (
            f"no single unit computes {self.output}: of these rows, the true ones add up to "
            f"the same as the false ones\n{aligned([[*self.inputs, '|', self.output, ''], *rows])}"
        )


def separate(
    X: Array, y: Array, inputs: Sequence[str], output: str, cares: Array | None = None
) -> Separation:
    """X is bool or float (rows, inputs), and y bool. Rows where `cares` is false are free."""
    names, width, real = (tuple(inputs), output), X.shape[1], X.dtype != bool
    numbers = np.arange(len(X)) if cares is None else np.flatnonzero(cares)
    if len(numbers) < len(X):
        X, y = X[numbers], y[numbers]
    if y.all() or not y.any():
        return Separation(*names, (0,) * width, int(not y.all()), True, real=real)
    given = X
    if real:  # the solver's tolerances are absolute
        centre, scale = X.mean(axis=0), np.where(np.ptp(X, axis=0) > 0, np.ptp(X, axis=0), 1)
        X = (X - centre) / scale
    chosen = np.unique([*np.linspace(0, len(X) - 1, _BATCH).astype(int), y.argmax(), y.argmin()])
    whole = False
    while True:
        signed = np.where(y[chosen, None], 1, -1) * np.column_stack(
            [X[chosen], np.ones(len(chosen), int)]
        )
        result = _cheapest(signed, ~y[chosen], whole)
        if result.x is None and not whole:
            found = [
                (int(chosen[index]), times)
                for index, times in _cancelling(signed, given[chosen], y[chosen])
            ]
            rows = (
                Witness(int(numbers[r]), tuple((given[r] + 0).tolist()), bool(y[r]), times)
                for r, times in found
            )
            return Separation(
                *names, witnesses=tuple(sorted(rows, key=lambda each: not each.label))
            )
        if result.x is None or np.abs(result.x).max() > 2**40:
            raise LimitError(_TOO_FINE)
        weights = result.x[:width] - result.x[width:-1]
        sums = _sums(X, weights) + result.x[-1]
        shortfall = np.where(y, -sums, sums + 1)
        shortfall[chosen] = 0
        if (wrong := np.flatnonzero(shortfall > 1e-6)).size:
            chosen = np.union1d(
                chosen, wrong[np.argsort(-shortfall[wrong], kind="stable")[:_BATCH]]
            )
            continue
        if real:
            return _between(names, given, y, weights / scale)
        rounded = weights.round().astype(np.int64)
        sums = _sums(X, rounded)
        if np.allclose(weights, rounded, rtol=0, atol=1e-5) and sums[y].min() > sums[~y].max():
            minimal = result.status == 0
            widest = margin_and_bound(X, y, np.append(rounded, 0.5 - sums[y].min()))
            return Separation(
                *names, tuple(rounded.tolist()), int(sums[y].min()), minimal, (), *widest
            )
        if whole:
            raise LimitError(_TOO_FINE)
        whole = True


def _between(names: tuple[tuple[str, ...], str], X: Array, y: Array, weights: Array) -> Separation:
    """The unit whose threshold lies midway between the two sets' sums, clear of rounding."""
    sums, doubt = X @ weights, rounding_bound(abs(X) @ abs(weights), np.array(len(weights)))
    least, most = (sums - 2 * doubt)[y].min(), (sums + 2 * doubt)[~y].max()
    if least <= most:
        raise LimitError(_TOO_FINE)
    threshold = float(least + most) / 2
    widest = margin_and_bound(X, y, np.append(weights, -threshold))
    return Separation(*names, tuple(weights.tolist()), threshold, None, (), *widest, real=True)


def _sums(X: Array, weights: Array) -> Array:
    return np.concatenate([X[start : start + 65536] @ weights for start in range(0, len(X), 65536)])


def _cheapest(signed: Array, gaps: Array, whole: bool) -> Any:
    """Least sum of |weights| with signed @ (weights, bias) >= gaps, each weight in two parts."""
    from scipy.optimize import milp

    parts = 2 * (signed.shape[1] - 1)
    return milp(
        [1] * parts + [0],
        constraints=(np.hstack([signed[:, :-1], -signed[:, :-1], signed[:, -1:]]), gaps, np.inf),
        bounds=([0] * parts + [-np.inf], np.inf),
        integrality=int(whole),
        options={"node_limit": _NODES, "mip_rel_gap": 0},
    )


def _cancelling(signed: Array, X: Array, y: Array) -> list[tuple[int, float]]:
    """Rows, and positive multiples of them that add up to zero. `signed` may be X scaled."""
    from scipy.optimize import milp

    totals = [0] * signed.shape[1] + [1]
    matrix = np.vstack([signed.T, np.ones(len(signed))])
    shares = milp(np.zeros(len(signed)), constraints=(matrix, totals, totals)).x
    rows = [] if shares is None else np.flatnonzero(shares > 1e-9).tolist()
    if (X.dtype == bool or len(rows) <= _EXACT_ROWS) and (times := _exactly(X[rows], y[rows])):
        return list(zip(rows, times))
    if X.dtype == bool or not rows:
        raise LimitError(_TOO_FINE)
    return list(zip(rows, shares[rows].tolist()))


def _exactly(X: Array, y: Array) -> list[int]:
    """The solver's answer is a vertex, so its rows fix the shares, which elimination gives."""
    signed = [
        [(2 * d - 1) * exact(x) for x in (*row, 1)] for row, d in zip((X + 0).tolist(), y.tolist())
    ]
    system = [[*map(Fraction, line), Fraction(0)] for line in zip(*signed)]
    system.append([Fraction(1)] * (len(X) + 1))
    for column in range(len(X)):
        pivot = next((i for i in range(column, len(system)) if system[i][column]), None)
        if pivot is None:
            return []
        system[column], system[pivot] = system[pivot], system[column]
        lead = [value / system[column][column] for value in system[column]]
        system = [[a - line[column] * b for a, b in zip(line, lead)] for line in system]
        system[column] = lead
    times = whole_multiples([line[-1] for line in system[: len(X)]])[0]
    return (
        times
        if times and min(times) > 0 and not any(np.array(times, object) @ np.array(signed, object))
        else []
    )
