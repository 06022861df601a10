"""The staircase with the fewest steps: each goes on for as long as one level will do."""

import math

import numpy as np

from limen.functions.corridor import Corridor
from limen.functions.subnetwork import MOST_UNITS, Subnetwork, TooManyUnits, require_units


def steps(corridor: Corridor, error: float) -> tuple[list[float], list[float]]:
    """Where each step begins, the first apart, and each one's level."""
    lows, highs = (wall.tolist() for wall in corridor.walls(error))
    x, knots, levels = corridor.x.tolist(), [], []
    floor, ceiling = lows[0], highs[0]
    for k in range(1, len(x)):
        while lows[k] > ceiling or highs[k] < floor:
            rising = lows[k] > ceiling
            if corridor.only_at_x or math.nextafter(x[k - 1], math.inf) == x[k]:
                levels.append((floor + ceiling) / 2)
                knots.append(max(x[k - 1] / 2 + x[k] / 2, math.nextafter(x[k - 1], math.inf)))
                floor, ceiling = lows[k], highs[k]
                break
            wall, level = (lows, ceiling) if rising else (highs, floor)
            share = (level - wall[k - 1]) / (wall[k] - wall[k - 1])
            knots.append(x[k - 1] + share * (x[k] - x[k - 1]))
            levels.append(level)
            width = highs[k] - lows[k]
            floor, ceiling = (level, level + width) if rising else (level - width, level)
            if len(knots) > MOST_UNITS:
                require_units(np.abs(np.diff(corridor.top)).sum() / (2 * error))
                raise TooManyUnits(MOST_UNITS, at_least=True)
        floor, ceiling = max(floor, lows[k]), min(ceiling, highs[k])
    return knots, [*levels, (floor + ceiling) / 2]


def staircase(corridor: Corridor, error: float) -> Subnetwork:
    part, (knots, levels) = Subnetwork(1), steps(corridor, error)
    rises = {
        part.add("threshold", {0: 1}, -knot): b - a for knot, a, b in zip(knots, levels, levels[1:])
    }
    part.add("linear", rises, levels[0])
    return part
