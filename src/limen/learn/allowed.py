"""What an estimator's parameters may be. Each estimator has a table of these."""

import math
from collections.abc import Callable, Mapping
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np

from limen.learn.errors import ParameterError
from limen.support.errors import excerpt


class Allowed(NamedTuple):
    """A test of a value, and the words for the values that pass it."""

    test: Callable[[Any], bool]
    words: str

    def __or__(self, other: Allowed) -> Allowed:
        return Allowed(
            lambda value: self.test(value) or other.test(value), f"{self.words} or {other.words}"
        )


def require(name: str, value: Any, allowed: Allowed) -> None:
    """Refuse a value that is not allowed."""
    if not allowed.test(value):
        shown = value if isinstance(value, Real) or value is None else excerpt(value)
        raise ParameterError(f"{name} takes {allowed.words}, not {shown}")


def one_of(*choices: str) -> Allowed:
    words = ", ".join(map(repr, choices))
    return Allowed(lambda value: isinstance(value, str) and value in choices, words)


def whole(least: int) -> Allowed:
    return Allowed(
        lambda value: _is_number(value) and isinstance(value, Integral) and int(value) >= least,
        f"a whole number from {least}",
    )


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _number(test: Callable[[Any], bool], words: str) -> Allowed:
    return Allowed(lambda value: _is_number(value) and test(value), f"a number {words}")


def _are_sizes(value: Any) -> bool:
    is_list = isinstance(value, list | tuple | range | np.ndarray)
    return all(map(COUNT.test, value if is_list else [value]))


def _are_class_weights(value: Any) -> bool:
    return isinstance(value, Mapping) and all(map(FROM_ZERO.test, value.values()))


NONE = Allowed(lambda value: value is None, "None")
AUTO = one_of("auto")
FLAG = Allowed(lambda value: isinstance(value, bool | np.bool_), "True or False")
COUNT = whole(1)
SIZES = Allowed(_are_sizes, "a whole number from 1 for each layer")
SHAPE = Allowed(lambda value: _are_sizes(value) and np.size(value) in (2, 3), "(height, width)")
FROM_ZERO = _number(lambda value: 0 <= value < math.inf, "from 0")
ABOVE_ZERO = _number(lambda value: 0 < value < math.inf, "above 0")
UP_TO_ONE = _number(lambda value: 0 <= value <= 1, "from 0 to 1")
BELOW_ONE = _number(lambda value: 0 <= value < 1, "from 0 and below 1")
SEED = (
    whole(0) | NONE | Allowed(lambda value: type(value) is np.random.RandomState, "a RandomState")
)
CLASS_WEIGHT = (
    NONE | one_of("balanced") | Allowed(_are_class_weights, "a number from 0 for each class")
)
