"""`bounds`: how low and how high each output can be."""

import numpy as np

from limen.network.network import Network
from limen.properties.domains import box_of, query_over
from limen.support import progress
from limen.support.numbers import Array, exact
from limen.syntax.linear import Linear
from limen.verify.bounding.boxes import whole_where_boolean
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.output_bounds import OutputBounds
from limen.verify.bounding.prover import Question, checked_allowance, endless_error
from limen.verify.problem import Domain

_CLOSE = 1e-7  # to the true range, as a share of its width, at which a bound is good enough
_FIRST_SHARE = 1 / 4  # of the gap between the best value and the bound, that a first try leaves
_SLOW_SHARE = 3 / 4  # and a try after one that ran out of effort
_EFFORT_SHARE = 1 / 3  # of a check's default effort: bounds are useful however far they got


def bounds(
    net: Network,
    domain: Domain | None = None,
    *,
    effort: float | None = None,
    time_limit: float | None = None,
) -> tuple[Array, Array]:
    """Prove a range for each output of a network, over a box of inputs.

    The ranges hold in exact arithmetic. They narrow until they are within a ten-millionth of the
    true ones, or until the effort runs out.

    Parameters
    ----------
    net : Network
        Any network without delays.
    domain : mapping or array, optional
        `(low, high)` for each input, as for `Property`.
    effort : float, optional
        The work allowed, as a multiple of the default.
    time_limit : float, optional
        Seconds allowed, in place of the default effort.

    Returns
    -------
    low, high : arrays of shape (outputs,)

    Raises
    ------
    OptionError
        If an input has no finite range.

    Examples
    --------
    >>> net = Network.parse("real inputs: x; a = relu(x); b = relu(-x); y = a + b")
    >>> [ends.round(5).tolist() for ends in bounds(net, {"x": (-2, 1)})]
    [[-0.0], [2.0]]
    """
    allowance = checked_allowance((1 if effort is None else effort), time_limit)
    if time_limit is None:
        allowance = allowance.part(_EFFORT_SHARE)
    box, _, boolean = box_of(net, domain)
    low, high = whole_where_boolean(box, boolean)
    query = query_over(net, boolean)
    if len(endless := np.flatnonzero(~np.isfinite(high - low))):
        raise endless_error(net, endless.tolist())
    signals = query.network(net, query.inputs)
    outputs = OutputBounds(query, signals)
    least, most = outputs.over(low[None], high[None])
    # For the lowest and the highest side: the best value seen and the bound, both to be raised.
    signs = np.array([[-1], [1]])
    seen, proved = signs * outputs.at(low[None]), signs * np.vstack([least, most])

    def narrow(side: int, place: int, own: Allowance) -> None:
        share, sign = _FIRST_SHARE, int(signs[side, 0])
        while own.used < 1 and np.isfinite(gap := proved[side, place] - seen[side, place]):
            enough = _CLOSE * max(seen[:, place].sum(), 1e-3 * abs(seen[side, place]), 1e-9)
            if gap <= enough:
                return
            level = seen[side, place] + max(share * gap, enough / 2)
            claim = query.positive(Linear({signals[place]: -sign}, exact(level)))

            def exceeds(point: Array, level: float = level) -> bool:
                return bool(sign * outputs.at(point[None])[0, place] > level)

            finding = Question(query, claim, low, high).answer(net, exceeds, own.part(1 / 2))
            if finding.point is not None:
                np.maximum(seen, signs * outputs.at(finding.point[None]), out=seen)
            elif finding.status == "proved":
                proved[side, place] = seen[side, place] if query.boolean[signals[place]] else level
                share *= min(share, _FIRST_SHARE)
            elif share == _SLOW_SHARE:
                return
            else:
                share = _SLOW_SHARE

    with progress.task("bounding", seen.size) as advance:
        for done, (side, place) in enumerate(np.ndindex(seen.shape)):
            narrow(side, place, allowance.part(1 / (seen.size - done)))
            advance(1)
    return 0.0 - proved[0], proved[1]
