"""A corridor of straight pieces around a curve, any path through which is within the error."""

from typing import NamedTuple

import numpy as np

from limen.functions import boxes
from limen.functions.subnetwork import MOST_UNITS, TooManyUnits
from limen.functions.targets import SampledTarget, Target
from limen.support.errors import OptionError
from limen.support.numbers import Array

_SHARE = 1 / 256  # of the error, that following the curve by chords may take
_MOST_CHORDS = 4 * MOST_UNITS


class Corridor(NamedTuple):
    x: Array
    top: Array  # the highest value at each x, which differs from the lowest only in a table
    bottom: Array
    stray: float  # how far the curve may be from the chords
    only_at_x: bool = False

    def walls(self, error: float) -> tuple[Array, Array]:
        return self.top - (error - self.stray), self.bottom + (error - self.stray)

    @property
    def least_error(self) -> float:
        return self.stray + float((self.top - self.bottom).max()) / 2


def corridor_around(target: Target, error: float, share: float = _SHARE) -> Corridor:
    """Chords are halved until each is close enough. For a formula that misses nothing."""
    if isinstance(target, SampledTarget) and target.is_table:
        return _through_rows(target, error)
    if isinstance(target, SampledTarget):
        walls = np.unique(target.known[0])
    else:
        (walls,) = boxes.about(target.box, 16)
    found, (low, high), scale = [walls], boxes.between([walls]), target.box[1] - target.box[0]
    while len(low):
        kept = ~(target.bend(low, high) <= share * error) & boxes.can_halve(low, high, scale)
        low, high = boxes.halved(low[kept], high[kept], scale)
        found.append(high[: kept.sum(), 0])
        if sum(map(len, found)) > _MOST_CHORDS:
            if share > _SHARE:
                raise TooManyUnits(MOST_UNITS, at_least=True)
            return corridor_around(target, error, 16 * share)
    x = np.sort(np.concatenate(found))
    y = target.values(x[:, None])
    return Corridor(x, y, y, share * error)


def _through_rows(target: SampledTarget, error: float) -> Corridor:
    points, values = target.known
    x, places = np.unique(points[:, 0], return_inverse=True)
    top, bottom = np.full(len(x), -np.inf), np.full(len(x), np.inf)
    np.maximum.at(top, places, values)
    np.minimum.at(bottom, places, values)
    corridor = Corridor(x, top, bottom, 0, only_at_x=True)
    if corridor.least_error >= error:
        where = x[(top - bottom).argmax()]
        raise OptionError(
            f"the table's values at {where:g} are too far apart: "
            f"the error must be above {corridor.least_error:g}"
        )
    return corridor
