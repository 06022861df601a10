"""The time limit of a check. It can only stop a prover, and so only ever gives "unknown"."""

import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from limen.support import progress

_end: ContextVar[float] = ContextVar("end", default=math.inf)


class OutOfTime(Exception):
    """Raised inside a prover, and caught by the driver that set the limit."""


def seconds_left() -> float:
    """Infinite where there is no time limit."""
    return _end.get() - time.monotonic()


def check() -> None:
    if seconds_left() <= 0:
        raise OutOfTime


@contextmanager
def after(seconds: float) -> Iterator[None]:
    """Set a limit. Each report of progress then looks at the clock, so few provers need to."""
    show = progress.display.get()

    @contextmanager
    def show_and_check(label: str, total: float) -> Iterator[progress.Advance]:
        with show(label, total) as advance:

            def advance_and_check(amount: float) -> None:
                advance(amount)
                check()

            yield advance_and_check

    outer_end = _end.set(min(_end.get(), time.monotonic() + seconds))
    outer_display = progress.display.set(show_and_check)
    try:
        yield
    finally:
        progress.display.reset(outer_display)
        _end.reset(outer_end)
