"""Compiling just in time: the one rule for when to do it, and how a function becomes a kernel.

The rule is that of ski rental: go without the compiled code until that has cost as much time as
getting it would. A small job then never waits, and a long one loses at most that much.
Numba is loaded only when a kernel is asked for.
"""

import hashlib
import inspect
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, final

LOAD_SECONDS = 0.4  # to load Numba and a kernel from its cache

_PACKAGE = __name__.partition(".")[0]
_may_reorder: dict[Callable[..., Any], bool] = {}  # for each compilable function


@final
class Debt:
    """The seconds that a preparation takes, less those that were lost by going without it.

    >>> debt = Debt(0.5)
    >>> debt.pay(0.25), debt.owed, debt.pay(1.0), debt.owed
    (0.0, 0.25, 0.75, 0.0)
    """

    def __init__(self, seconds: float) -> None:
        self.owed = seconds

    def pay(self, seconds: float) -> float:
        """Count this much lost time. Gives what was left over."""
        paid = min(self.owed, seconds)
        self.owed = max(0.0, self.owed - paid)
        return seconds - paid


@cache
def debt_of(kernel: object, seconds: float = LOAD_SECONDS) -> Debt:
    """A kernel is loaded once in a process, so all the jobs that want it share one debt."""
    return Debt(seconds)


def repays(entry: Callable[..., Any], seconds: float) -> bool:
    """Whether to use `compiled(entry)` for a job that takes this much longer without it."""
    debt = debt_of(entry)
    debt.pay(seconds)
    return not debt.owed


def fastest[Function: Callable[..., Any]](entry: Function, seconds: float) -> Callable[..., Any]:
    """A `compilable` function for a job that takes Python this long: compiled, if that repays."""
    return compiled(entry) if repays(entry, seconds) else entry


def compilable[Function: Callable[..., Any]](function: Function) -> Function:
    """Leave a function as plain Python, but let `compiled` code call it. It may not allocate."""
    _may_reorder[function] = False
    return function


def reorderable[Function: Callable[..., Any]](function: Function) -> Function:
    """`compilable`, where sums may be taken in any order, and so as vectors."""
    _may_reorder[function] = True
    return function


def prefetch(array: Any, index: int) -> None:
    """In compiled code, ask for the memory at this place in a flat array, without waiting."""


def unchecked(record: Any) -> Any:
    """The record. In compiled code its arrays have no length, and no index counts from the end."""
    return record


def call_address(address: int, first: int, second: int, third: int) -> None:
    """In compiled code, call the machine code at this address, which takes three integers."""
    raise NotImplementedError


@cache
def compiled(entry: Any) -> Callable[..., Any]:
    """The kernel of a `compilable` function, with all those that it calls. It frees the GIL."""
    from limen.support import numba_setup

    parts, digest = _ingredients(entry)
    for part in parts:
        numba_setup.register(part, _may_reorder[part])
    # Numba's cache watches only the entry's own file, so the rest goes into the kernel's name.
    named = FunctionType(entry.__code__, entry.__globals__)
    named.__qualname__ = f"{entry.__name__}_{digest[:12]}"
    return numba_setup.kernel(named, _may_reorder.get(entry, False))


def _ingredients(entry: Callable[..., Any]) -> tuple[list[Callable[..., Any]], str]:
    """The compilable functions that an entry reaches, and a digest of all that its code holds."""
    parts, constants = [entry], []
    files = {__file__, *map(str, Path(__file__).parent.glob("numba_*.py"))}
    for part in parts:  # which grows meanwhile
        files.add(inspect.getfile(part))
        classes = [each for each in part.__globals__.values() if isinstance(each, type)]
        files |= {inspect.getfile(each) for each in classes if _is_ours(each)}
        for value in _globals_read(part):
            if isinstance(value, int | float | str | tuple):
                constants.append(repr(value))
            elif isinstance(value, FunctionType) and value in _may_reorder and value not in parts:
                parts.append(value)
    sources = [Path(path).read_bytes() for path in sorted(files)]
    digest = hashlib.sha256(b"".join([*sources, *map(str.encode, constants)])).hexdigest()
    return [part for part in parts if part in _may_reorder], digest


def _globals_read(function: Callable[..., Any]) -> Iterator[Any]:
    """What a function's names stand for, in its own module and in ours that it names."""
    names = sorted(set(_names_in(function.__code__)))
    for name in names:
        value = function.__globals__.get(name)
        yield value
        if isinstance(value, ModuleType | type) and _is_ours(value):
            yield from (vars(value).get(attribute) for attribute in names)


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            yield from _names_in(inner)


def _is_ours(value: ModuleType | type) -> bool:
    name = value.__name__ if isinstance(value, ModuleType) else value.__module__
    return name.partition(".")[0] == _PACKAGE
