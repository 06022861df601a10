"""The inputs on which the page tries a network: the rows of a table, or a grid over a plot."""

import math
from dataclasses import dataclass
from typing import Any, final

import numpy as np

from limen.drawing import window
from limen.network import rows
from limen.network.encoding import NumberColumn
from limen.network.network import Network
from limen.support.numbers import Array

_TABLE_INPUTS, _SAMPLED_ROWS = 10, 256
_CURVE_POINTS, _LEAST_SIDE, _MOST_SIDE, _STOPS = 1000, 24, 200, 400
_WORK = 3e7  # terms times probes: what a browser sums in about a tenth of a second
_MOST_SLICED = 64  # inputs; past that, a plane through two of them says little


@final
@dataclass(frozen=True)
class ProbeGrid:
    """Each input's ends, its probes and the pointer's stops; None where it has no range."""

    box: list[list[float] | None]
    probes: list[list[float] | None]
    stops: list[list[float] | None]

    @classmethod
    def over(cls, net: Network, box: list[list[float] | None], at_stops: bool) -> ProbeGrid:
        """Probes lie between round numbers, where no boundary runs, unless they are `at_stops`."""
        side = math.sqrt(_WORK / (net.wiring.n_connections + 2 * len(net.signals)))
        count = _CURVE_POINTS if len(box) == 1 else int(np.clip(side, _LEAST_SIDE, _MOST_SIDE))
        stops = [ends and _round_values(ends, count if at_stops else _STOPS) for ends in box]
        return cls(
            box, stops if at_stops else [ends and _middles(ends, count) for ends in box], stops
        )

    @property
    def rows(self) -> Array | None:
        """Every probe, with the first input changing fastest. A slice has no fixed probes."""
        if len(self.probes) > 2:
            return None
        axes = [np.array(each, float) for each in self.probes]
        return np.column_stack([each.ravel() for each in np.meshgrid(*axes)])

    def as_data(self) -> dict[str, Any]:
        square = len(self.box) == 2 and window.true_to_scale(np.array(self.box))
        return {"box": self.box, "grid": self.probes, "stops": self.stops, "square": square}


def slice_box(
    net: Network, points: window.Points | None, domain: window.Domain | None
) -> list[list[float] | None] | None:
    """The known range of each real input of a wider network, if two or more have one."""
    if net.clocked or not 2 < len(net.inputs) <= _MOST_SLICED:
        return None
    known: dict[str, Any] = dict(net.domain or {})
    if (encoding := net.meaning.encoding) is not None:
        for column, span in zip(encoding.columns, encoding.spans):
            if isinstance(column, NumberColumn):
                known[net.inputs[span[0]]] = column.low, column.high
    if points is not None:
        known |= zip(net.inputs, zip(points.X.min(axis=0), points.X.max(axis=0)))
    known |= window.given_ends(net, domain)
    box: list[list[float] | None] = []
    for name, real in zip(net.inputs, net.real_inputs):
        low, high = map(float, known.get(name, (0, 0)))
        box.append([low, high] if real and -math.inf < low < high < math.inf else None)
    return box if len(box) - box.count(None) >= 2 else None


def table_rows(width: int, given: Array) -> list[str]:
    """Every row; or else those that were given, the two plainest, and a sample."""
    if width <= _TABLE_INPUTS:
        table = rows.counting(width, 0, 1 << width)
    else:
        sample = np.random.default_rng(0).random((_SAMPLED_ROWS * (len(given) == 1), width)) < 0.5
        table = np.vstack([given[:_SAMPLED_ROWS] > 0, np.zeros(width), np.ones(width), sample])
    return ["".join(map(str, row)) for row in table.astype(int).tolist()]


def _middles(ends: list[float], count: int) -> list[float]:
    low, high = ends
    return (low + (np.arange(count) + 0.5) / count * (high - low)).tolist()


def _round_values(ends: list[float], most: int) -> list[float]:
    """The multiples of 1, 2 or 5 times a power of ten.

    >>> _round_values([0.05, 0.9], 5)
    [0.2, 0.4, 0.6, 0.8]
    """
    low, high = ends
    power = math.floor(math.log10((high - low) / most))
    times = next(each for each in (1, 2, 5, 10) if (high - low) / (each * 10.0**power) <= most)
    step = times * 10.0**power
    multiples = range(math.floor(low / step), math.ceil(high / step) + 1)
    values = dict.fromkeys(float(f"{k * times}e{power}") for k in multiples)
    return [value for value in values if low <= value <= high]
