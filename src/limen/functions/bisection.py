"""Interval branch and bound: halve boxes until a network's error is bounded on each."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from limen.functions import boxes
from limen.functions.splines import Spline
from limen.functions.targets import AffineForm, FormulaTarget
from limen.support import progress
from limen.support.numbers import Array, rounding_bound
from limen.verify.intervals import Interval

Encloser = Callable[
    [Array, Array, Array], AffineForm
]  # from boxes, and the pieces that they lie in

_BATCH = 1 << 14
_BATCH_COST = 100  # in boxes, however few it has
_SUSPECTS = 8  # points that are tried as witnesses in each batch
_CLOSENESS, _FLOOR = 1.004, 1e-9  # times the largest error seen, and the largest value


class Bisection(NamedTuple):
    bound: float  # over the boxes that were settled
    unsettled: float  # the share of the domain that was not
    witness: Array | None = None


def bisect(
    target: FormulaTarget,
    low: Array,
    high: Array,
    enclose: Encloser,
    budget: float,
    allowed: Callable[[float], float],
    refutes: Callable[[Array], Array | None] = lambda X: None,
) -> Bisection:
    """`allowed` gives the bound to reach from the largest error seen. `budget` counts boxes."""
    scale, waiting = target.box[1] - target.box[0], [(low, high, np.arange(len(low)))]
    bound = seen = 0.0
    stuck: list[float] = []
    with progress.task("proving", 1) as advance:
        while waiting and budget > 0:
            low, high, pieces = waiting.pop(0)
            if len(low) > _BATCH:
                waiting[:0] = [
                    (low[own], high[own], pieces[own])
                    for own in np.array_split(np.arange(len(low)), len(low) // _BATCH + 1)
                ]
                continue
            budget -= len(low) + _BATCH_COST
            distances, middles = _distances(target, low, high, enclose(low, high, pieces))
            seen = max(seen, middles.max())
            open_ = ~(distances <= allowed(seen))
            bound = max(bound, distances[~open_].max(initial=0))
            volumes = ((high - low) / scale).prod(axis=1)
            advance(volumes[~open_].sum())
            last = open_ & ~boxes.can_halve(low, high, scale)
            worst = np.argsort(-middles)[:_SUSPECTS]
            suspects = Interval(low, high).middle[worst[middles[worst] > allowed(seen)]]
            if (
                len(
                    suspects := np.vstack([suspects, low[last][:_SUSPECTS], high[last][:_SUSPECTS]])
                )
                and (witness := refutes(suspects)) is not None
            ):
                return Bisection(bound, 1, witness)
            stuck += volumes[last].tolist()
            if (open_ := open_ & ~last).any():
                waiting.append(
                    (*boxes.halved(low[open_], high[open_], scale), np.tile(pieces[open_], 2))
                )
    stuck += [((high - low) / scale).prod(axis=1).sum() for low, high, _ in waiting]
    return Bisection(bound, max(sum(stuck), 1e-300) if stuck else 0)


def largest_error(
    target: FormulaTarget, low: Array, high: Array, enclose: Encloser, budget: float
) -> float:
    """A bound that is close above the largest error, or infinity if the budget ran out."""
    floor = _FLOOR * float(abs(target.known[1]).max())
    outcome = bisect(target, low, high, enclose, budget, lambda seen: max(_CLOSENESS * seen, floor))
    return np.inf if outcome.unsettled else outcome.bound


def spline_pieces(spline: Spline, box: Array) -> tuple[Array, Array, Encloser]:
    walls = np.unique([*box[:, 0], *spline.knots.clip(*box[:, 0])])
    own = np.searchsorted(spline.knots, walls[:-1], "right")
    slopes, intercepts, rounding = (
        spline.slopes[own],
        spline.intercepts[own],
        spline.rounding(*box[:, 0]),
    )

    def enclose(low: Array, high: Array, pieces: Array) -> AffineForm:
        span = Interval(low, high)
        centres = slopes[pieces] * span.middle[:, 0] + intercepts[pieces]
        return AffineForm(centres, slopes[pieces, None] * span.radius, np.full(len(low), rounding))

    return *boxes.between([walls]), enclose


def _distances(
    target: FormulaTarget, low: Array, high: Array, net: AffineForm
) -> tuple[Array, Array]:
    """A bound on the error over each box, and about what it is at the middle."""
    whole, form = target.enclose(low, high)
    with np.errstate(invalid="ignore", over="ignore"):
        middles = abs(form.centre - net.centre)
        close = middles + abs(form.swings - net.swings).sum(axis=1) + form.rest + net.rest
        rough = np.maximum(whole.high - net.centre, net.centre - whole.low) + net.reach
        bound = np.fmin(close, rough)
        rounding = rounding_bound(abs(net.centre) + net.reach + bound, np.array(low.shape[1] + 4))
        return bound + rounding, np.nan_to_num(middles)
