"""A case's bounds on single inputs, as a box of floats."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from limen.support.numbers import Array, as_float, survives_float
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.logic import Cases, Inequality

_NANOSECONDS_PER_INEQUALITY = 300


class BoxedCase(NamedTuple):
    """A case lies within `outer`. Throughout `inner`, only `rest` is left to be met.

    They differ by a rounding, at the `edges`: bounds, such as x <= 1/3, that no float holds.
    """

    outer: Array  # (2, inputs)
    inner: Array
    edges: list[Inequality]
    rest: list[Inequality]


class _End(NamedTuple):
    side: int  # 0 for an input's lowest value, and 1 for its highest
    place: int
    outer: float
    inner: float


def in_boxes(
    cases: Cases, box: Array, boolean: Array, categories: Sequence[Array], allowance: Allowance
) -> list[BoxedCase]:
    """The cases that leave something of the box."""
    known: dict[int, _End | None] = {}  # by identity: cases share them, and fractions hash slowly
    boxed = []
    for case in cases:
        ends: list[_End] = []
        edges, rest = [], []
        for each in case:
            if id(each) not in known:
                known[id(each)] = _end_of(each, len(boolean))
            if (end := known[id(each)]) is not None:
                ends.append(end)
            if end is None or each.strict:
                rest.append(each)
            elif end.outer != end.inner:
                edges.append(each)
        outer, inner = (_narrowed(box, ends, which, boolean) for which in ("outer", "inner"))
        for members in categories:
            outer[1, members] *= outer[0, members].sum() <= outer[0, members]
        if (outer[0] <= outer[1]).all():
            allowance.spend(_NANOSECONDS_PER_INEQUALITY * len(case))
            boxed.append(BoxedCase(outer, inner, edges, rest or [Inequality((), 1, strict=False)]))
    return boxed


def whole_where_boolean(box: Array, boolean: Array) -> Array:
    """The box, narrowed to the 0s and 1s that it holds of each Boolean input."""
    return np.where(boolean, [np.ceil(box[0].clip(0)), np.floor(box[1].clip(max=1))], box)


def _end_of(inequality: Inequality, n_inputs: int) -> _End | None:
    """None unless the inequality reads just one input."""
    if len(inequality.terms) != 1 or inequality.terms[0][0] >= n_inputs:
        return None
    ((place, weight),), constant = inequality.terms, inequality.constant
    level = -constant * weight if abs(weight) == 1 else -Fraction(constant) / weight
    side, end = int(weight < 0), as_float(level)
    if survives_float(level):
        return _End(side, place, end, end)
    outward = np.inf if side else -np.inf
    return _End(side, place, np.nextafter(end, outward), np.nextafter(end, -outward))


def _narrowed(box: Array, ends: list[_End], which: str, boolean: Array) -> Array:
    box = box.astype(float)
    for side, tighter in enumerate((np.maximum, np.minimum)):
        own = [end for end in ends if end.side == side]
        places = np.array([end.place for end in own], int)
        tighter.at(box[side], places, [getattr(end, which) for end in own])
    return whole_where_boolean(box, boolean)
