"""What a search may spend: counted work, or else time on the clock."""

import math
import threading
import time
from typing import final

# Work is counted in nanoseconds of a usual core, from sizes alone, so that verdicts repeat.
DEFAULT_WORK = 30 * 10**9


class BudgetSpent(Exception):
    """The effort or the time has run out."""


@final
class Allowance:
    """Counts work against `effort` times the default, or against a time limit in seconds."""

    def __init__(
        self, effort: float = 1, time_limit: float | None = None, within: Allowance | None = None
    ) -> None:
        self.work = 0
        self._effort, self._time_limit, self._within = effort, time_limit, within
        self._start = time.monotonic()
        self._lock = threading.Lock()

    @property
    def used(self) -> float:
        """The share that is gone, which is 1 or more at the end."""
        if self._time_limit is None:
            spent, allowed = float(self.work), self._effort * DEFAULT_WORK
        else:
            spent, allowed = time.monotonic() - self._start, self._time_limit
        return spent / allowed if allowed else math.inf

    @property
    def seconds_left(self) -> float:
        """For a solver that keeps its own time."""
        whole = self._effort * DEFAULT_WORK / 1e9 if self._time_limit is None else self._time_limit
        return whole * (1 - min(self.used, 1))

    def part(self, share: float) -> Allowance:
        """A share of what is left. What it spends counts here too."""
        share *= 1 - min(self.used, 1)
        seconds = None if self._time_limit is None else self._time_limit * share
        return Allowance(self._effort * share, seconds, self)

    def spend(self, work: float) -> None:
        """Call before a piece of work. Raises `BudgetSpent` if nothing is left for it."""
        if self.used >= 1:
            raise BudgetSpent
        if self._within is not None:
            self._within.spend(work)
        with self._lock:
            self.work += int(work)
