"""A ReLU spline for each link of a decomposition, and the proof that composes their bounds."""

from collections.abc import Sequence

import numpy as np

from limen.functions import bisection
from limen.functions.corridor import corridor_around
from limen.functions.decomposition import Decomposition, NotDecomposable
from limen.functions.splines import Point, Spline, add_spline, corners
from limen.functions.subnetwork import RealUnit, Subnetwork, require_units
from limen.functions.targets import FormulaTarget
from limen.support.numbers import Array
from limen.syntax.linear import Linear

_ROUNDS, _FEWEST_ROUNDS = 12, 3
_FIRST_SHARE = 1 / 300  # of each curve's range, as its error in the first round
_CAUTION = 0.98  # each round that fails aims further below the error
_SLACK = 0.99  # a spline's bound is proved to within a part of this
_SUM_ROUNDING = 2.0**-40  # generous, to cover the decomposition's irrational constants too


def composed(target: FormulaTarget, error: float) -> Subnetwork:
    """Each spline gets the share of the error that makes their total size least."""
    decomposition = Decomposition(target)
    scales = np.array([np.ptp(link.curve.known[1]) or 1 for link in decomposition.links])
    if not np.isfinite(scales).all():
        raise NotDecomposable
    errors, best = _FIRST_SHARE * scales, None
    for number in range(_ROUNDS):
        paths = [
            corners(corridor_around(k.curve, e), e)
            for k, e in zip(decomposition.links, errors.tolist())
        ]
        gains = _gains(
            decomposition,
            [np.abs(np.diff(y) / np.diff(x)).max() for x, y in map(np.transpose, paths)],
        )
        sizes = np.array([len(path) - 1 for path in paths])
        if gains @ errors <= _SLACK * error and (best is None or sizes.sum() < best[0]):
            best = sizes.sum(), paths
        if best is not None and number + 1 >= _FEWEST_ROUNDS:
            break
        # A spline's size goes as one over the root of its error.
        costs, gains = sizes * np.sqrt(errors), np.maximum(gains, 1e-9 * error / scales)
        errors = (costs / gains) ** (2 / 3)
        aim = _SLACK * error * _CAUTION ** (number * number / 4 + 0.2)
        errors *= aim / (gains @ errors or 1)
        require_units((costs / np.sqrt(errors)).sum())
    if best is None:
        raise NotDecomposable
    return _assembled(decomposition, best[1], len(target.variables))


def composed_bound(part: Subnetwork, target: FormulaTarget, budget: float) -> float | None:
    """A bound on the error, from the weights, if the network follows the decomposition."""
    try:
        decomposition = Decomposition(target)
    except NotDecomposable:
        return None
    waiting = [
        s for s, unit in enumerate(part.units, part.n_inputs) if unit.activation == "linear"
    ][::-1]
    signals, doubts = list(range(part.n_inputs)), [0.0] * part.n_inputs
    sizes = abs(target.box).max(axis=0).tolist()

    def follow(wanted: Linear[int], as_output: bool) -> tuple[int, float] | None:
        """The signal that holds this sum, and how far it may be from the true one."""
        if (alone := _alone(wanted, part.n_inputs if as_output else 0)) is not None:
            return signals[alone], doubts[alone]
        terms = {signals[key]: float(weight) for key, weight in wanted.terms.items()}
        if not waiting or not _has_sum(part.unit(waiting[-1]), terms, float(wanted.constant)):
            return None
        slips = (
            abs(float(w)) * (doubts[k] + _SUM_ROUNDING * sizes[k]) for k, w in wanted.terms.items()
        )
        return waiting.pop(), sum(slips) + _SUM_ROUNDING * abs(float(wanted.constant))

    for argument, curve in decomposition.links:
        if (found := follow(argument, False)) is None or not waiting:
            return None
        if (spline := Spline.of(part, waiting[-1], found[0])) is None:
            return None
        own = bisection.largest_error(curve, *bisection.spline_pieces(spline, curve.box), budget)
        rounding = spline.rounding(curve.box[0, 0] - found[1], curve.box[1, 0] + found[1])
        signals.append(waiting.pop())
        doubts.append(own + float(abs(spline.slopes).max()) * found[1] + rounding)
        sizes.append(float(abs(curve.spread([curve.box[:, 0]]).size).max()) + doubts[-1])
    found = follow(decomposition.result, True)
    return found[1] if found and found[0] == part.n_inputs + part.n_hidden else None


def _gains(decomposition: Decomposition, steepest: Sequence[float]) -> Array:
    """For each link, the most that the result can move for each unit of its error."""
    first = len(decomposition.inputs)
    gains = np.zeros(first + len(decomposition.links))
    sums = [*(link.argument for link in decomposition.links), decomposition.result]
    for index in reversed(range(len(sums))):
        factor = gains[first + index] * steepest[index] if index < len(steepest) else 1
        for key, weight in sums[index].terms.items():
            gains[key] += factor * abs(float(weight))
    return gains[first:]


def _has_sum(unit: RealUnit, weights: dict[int, float], bias: float) -> bool:
    return unit.weights == weights and unit.bias == bias


def _alone(wanted: Linear[int], least: int) -> int | None:
    """The one signal that a sum is, if it is that and needs no unit."""
    plain = [*wanted.terms.values()] == [1] and not wanted.constant and min(wanted.terms) >= least
    return min(wanted.terms) if plain else None


def _assembled(
    decomposition: Decomposition, paths: Sequence[list[Point]], width: int
) -> Subnetwork:
    part, signals = Subnetwork(width), list(range(width))

    def signal_of(wanted: Linear[int], as_output: bool) -> int:
        if (alone := _alone(wanted, width if as_output else 0)) is not None:
            return signals[alone]
        terms = {signals[key]: float(weight) for key, weight in wanted.terms.items()}
        return part.add("linear", terms, float(wanted.constant))

    for (argument, curve), path in zip(decomposition.links, paths):
        note = f"a spline that ends in {curve.tape.steps[curve.result].kind}"
        signals.append(add_spline(part, signal_of(argument, False), path, note))
    if signal_of(decomposition.result, True) != width + part.n_hidden:
        raise NotDecomposable
    return part
