"""A quick, safe test of whether a unit with whole weights can be given a margin.

It takes the worst rows that any weights with these totals could have: see `weight_tolerance`.
"""

from limen.support.jit import compilable

_ROUNDING = 1.001  # room to write the threshold with a few decimals


@compilable
def has_margin(positive: int, negative: int, need: int, error: float) -> bool:
    """For a unit that fires from a sum of `need`, given the totals of its weights of each sign."""
    if need > positive or need <= -negative:
        return True
    error *= _ROUNDING
    least_true = need - error * (need + 2 * min(negative, positive - need))
    most_false = need - 1 + error * (need - 1 + 2 * min(negative, positive - need + 1))
    if need > 0:
        return least_true / (1 + error) > most_false / (1 - error)
    return least_true / (1 - error) > most_false / (1 + error)
