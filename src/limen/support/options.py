"""Checks of the options that many calls share, and their names in messages."""

import math
from collections.abc import Iterable, Mapping
from contextvars import ContextVar
from numbers import Real

from limen.support.errors import OptionError, excerpt, listed

# While a command runs, its flag for each parameter of the library that it can set.
flags: ContextVar[Mapping[str, str] | None] = ContextVar("flags", default=None)


def spelled(name: str, value: object = None) -> str:
    """An option as its user would type it: max_depth=3 in Python, and else --max-depth 3."""
    flag = (flags.get() or {}).get(name)
    if value is None:
        return flag or name
    if flag is None:
        return f"{name}={value}"
    return f"{flag} {','.join(map(str, value)) if isinstance(value, tuple) else value}"


def not_applicable(given: Iterable[str], known: Iterable[str], where: str = "here") -> OptionError:
    """The error for options that mean nothing here. It advises only those that the user has."""
    names, own = [*map(spelled, given)], flags.get()
    offered = [spelled(name) for name in known if own is None or name in own]
    rest = f"; these do: {listed(offered, 20)}" if offered else ""
    return OptionError(f"{listed(names)} {'do' if names[1:] else 'does'} not apply {where}{rest}")


def checked_effort(effort: object) -> float:
    if not isinstance(effort, Real) or not 0 <= float(effort) < math.inf:
        raise OptionError(f"effort is a number from 0, and 1 is the default; not {excerpt(effort)}")
    return float(effort)


def checked_size(name: str, size: object) -> float | None:
    if size is not None and not (isinstance(size, Real) and 0 < float(size) < math.inf):
        raise OptionError(f"{spelled(name)} is a number above 0, not {excerpt(size)}")
    return None if size is None else float(size)
