"""One pool of threads for kernels that release the GIL. It is safe across threads and forks."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from functools import cache

from limen.support.errors import OptionError

_chosen: int | None = None


def set_threads(count: int | None) -> None:
    """Use this many threads from now on.

    Parameters
    ----------
    count : int or None
        At least 1. None restores the default of `get_threads`.

    Examples
    --------
    >>> set_threads(1)
    >>> get_threads()
    1
    >>> set_threads(None)
    """
    global _chosen
    if count is not None and count < 1:
        raise OptionError(f"the number of threads must be at least 1, not {count}")
    _chosen = count


def get_threads() -> int:
    """Give the number of threads that large jobs use.

    Returns
    -------
    int
        What `set_threads` chose. Otherwise the first that is set of LIMEN_THREADS,
        NUMBA_NUM_THREADS and OMP_NUM_THREADS, or else the number of cores.

    Examples
    --------
    >>> get_threads() >= 1
    True
    """
    if _chosen is not None:
        return _chosen
    for variable in ("LIMEN_THREADS", "NUMBA_NUM_THREADS", "OMP_NUM_THREADS"):
        if (value := os.environ.get(variable, "")).isdecimal() and int(value) > 0:
            return int(value)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def _pool(workers: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers, thread_name_prefix="limen")


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_pool.cache_clear)


def for_each[T](work: Callable[[T], object], pieces: Sequence[T]) -> None:
    """Do all the pieces, on every thread. An error or Ctrl-C drops those not yet begun."""
    waiting = iter(pieces)

    def drain(queue: Iterator[T] = waiting) -> None:
        try:
            for piece in queue:
                work(piece)
        finally:
            for _ in queue:
                pass

    others = get_threads() - 1 if len(pieces) > 1 else 0
    helpers = []
    with suppress(RuntimeError):  # a pool takes no work once the main thread has ended
        for _ in range(min(others, len(pieces) - 1)):
            helpers.append(_pool(others).submit(copy_context().run, drain))
    drain()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
