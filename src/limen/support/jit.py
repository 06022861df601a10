"""The ways that a function becomes a kernel. Numba is loaded only when one is compiled."""

import hashlib
import inspect
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])

_parts: list[Callable[..., Any]] = []
_reordered: set[Callable[..., Any]] = set()
_registered: set[Callable[..., Any]] = set()


def kernel(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile on first use, without the GIL, and keep the result wherever Numba can write."""
    from numba import njit

    options |= {"nogil": True, "error_model": "numpy"}
    try:
        return njit(cache=True, **options)(function)
    except RuntimeError:  # neither the install folder nor the user's cache is writable
        return njit(**options)(function)


def compilable(function: Function) -> Function:
    """Leave a function as plain Python, but let `compiled` code call it. It may not allocate."""
    _parts.append(function)
    return function


def reorderable(function: Function) -> Function:
    """`compilable`, where sums may be taken in any order, and so as vectors."""
    _reordered.add(function)
    return compilable(function)


def prefetch(array: Any, index: int) -> None:
    """In compiled code, ask for the memory at this place in a flat array, without waiting."""


@cache
def _teach_prefetch() -> None:
    from llvmlite import ir
    from numba import types
    from numba.extending import lower_builtin, type_callable

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        place = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
        call = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
        builder.call(call, [place, word(0), word(2), word(1)])  # to read, into the second cache
        return context.get_dummy_value()

    type_callable(prefetch)(lambda context: lambda array, index: types.none)
    lower_builtin(prefetch, types.Array, types.Integer)(generate)


@cache
def compiled(entry: Any) -> Callable[..., Any]:
    """The kernel of a `compilable` function, with all those that it calls."""
    from numba.extending import register_jitable

    _teach_prefetch()
    options = {"_nrt": False, "no_cfunc_wrapper": True}
    folder = Path(inspect.getfile(entry)).parent
    for part in set(_parts) - _registered:
        if Path(inspect.getfile(part)).parent != folder:
            continue
        freedom = {"fastmath": {"reassoc", "contract"}} if part in _reordered else {}
        register_jitable(error_model="numpy", **options, **freedom)(part)
        _registered.add(part)
    # Numba's cache watches only the entry's own file, so its neighbours go into its name.
    sources = sorted(folder.glob("*.py"))
    digest = hashlib.sha256(b"".join(path.read_bytes() for path in sources)).hexdigest()
    named = FunctionType(entry.__code__, entry.__globals__)
    named.__qualname__ = f"{entry.__name__}_{digest[:12]}"
    return kernel(named, **options)
