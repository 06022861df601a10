"""Progress bars on standard error, for work that has already taken a while."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from limen.support.progress import Advance, display

_PATIENCE = 0.5  # seconds


@contextmanager
def bar(label: str, total: float) -> Iterator[Advance]:
    start, done = time.monotonic(), 0.0
    shown: Any = None

    def advance(amount: float) -> None:
        nonlocal done, shown
        done += amount
        if shown is None and time.monotonic() - start > _PATIENCE:
            from rich.console import Console
            from rich.progress import Progress

            shown = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            stack.enter_context(shown).add_task(label, total=total or None)
        if shown is not None:
            shown.update(0, completed=done)

    @contextmanager
    def inner(label: str, total: float) -> Iterator[Advance]:
        """One bar at a time. Work inside only makes it show."""
        yield lambda amount: advance(0)

    with ExitStack() as stack:
        stack.callback(display.reset, display.set(inner))
        yield advance
