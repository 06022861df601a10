"""Checks of the options that many calls share."""

import math
from numbers import Real

from limen.support.errors import OptionError, excerpt


def checked_effort(effort: object) -> float:
    if not isinstance(effort, Real) or not 0 <= float(effort) < math.inf:
        raise OptionError(f"effort is a number from 0, and 1 is the default; not {excerpt(effort)}")
    return float(effort)


def checked_size(name: str, size: object) -> float | None:
    if size is not None and not (isinstance(size, Real) and 0 < float(size) < math.inf):
        raise OptionError(f"{name} is a number above 0, not {excerpt(size)}")
    return None if size is None else float(size)
