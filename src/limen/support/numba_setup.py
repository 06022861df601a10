"""All that limen asks of Numba. `jit.compiled` loads this file, and with it Numba."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cache
from types import SimpleNamespace
from typing import Any, final

from llvmlite import ir
from numba import njit, types
from numba.core import event
from numba.core.caching import FunctionCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.extending import lower_builtin, register_jitable, type_callable

from limen.support import numba_records, progress
from limen.support.jit import call_address, prefetch

# Nothing allocates, so no references are counted. A division by zero gives inf, as in NumPy.
_OPTIONS = {"_nrt": False, "no_cfunc_wrapper": True, "error_model": "numpy"}

_kernels: list[Any] = []


@cache
def register(part: Callable[..., Any], may_reorder: bool) -> None:
    """Let kernels call this function."""
    register_jitable(pipeline_class=_PartCompiler, **_options(may_reorder))(part)


def kernel(function: Callable[..., Any], may_reorder: bool) -> Callable[..., Any]:
    """Compile at the first call, and keep the result on disk if some folder is writable."""
    dispatcher = njit(nogil=True, **_options(may_reorder))(function)
    with suppress(RuntimeError, OSError):
        dispatcher._cache = _ForgivingCache(function)
    _kernels.append(dispatcher)
    return dispatcher


def _options(may_reorder: bool) -> dict[str, Any]:
    return _OPTIONS | ({"fastmath": {"reassoc", "contract"}} if may_reorder else {})


@final
class _PartLibrary(JITCodeLibrary):  # type: ignore[misc]
    """The code of a function that only kernels call, which stays as LLVM's text.

    Numba would optimise each function, with all that it calls, and make machine code of it, only
    for its caller to do that again. Here it is done once, for the kernel.
    """

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0

    @property
    def codegen(self) -> Any:
        """Once the code is whole, Numba would write into its memory, of which there is none."""
        return SimpleNamespace(set_env=lambda *_: None) if self._finalized else self._codegen


@final
class _PartCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _PartLibrary(self.state.targetctx.codegen(), function.__qualname__)
        return super().compile_extra(function)


@final
class _ForgivingCache(FunctionCache):  # type: ignore[misc]
    """A cache only saves time, so whatever is wrong with it, the job goes on."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # a damaged pickle can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)


@final
class _CompileProgress(event.Listener):  # type: ignore[misc]
    """Reports a kernel's compiling as a task. Numba compiles on one thread at a time."""

    def __init__(self) -> None:
        self._task = ExitStack()
        self._advance: progress.Advance | None = None

    def on_start(self, started: Any) -> None:
        if started.data["dispatcher"] in _kernels:
            label = "compiling, for the first run only"
            self._advance = self._task.enter_context(progress.task(label, 0))
        elif self._advance:
            self._advance(1)

    def on_end(self, ended: Any) -> None:
        if self._advance:
            self._advance(1)
        if ended.data["dispatcher"] in _kernels:
            self._advance = None
            self._task.close()


def _lower_prefetch(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
    kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
    place = builder.bitcast(builder.gep(data, [arguments[1]]), byte)
    call = builder.module.declare_intrinsic("llvm.prefetch", [byte], kind)
    builder.call(call, [place, word(0), word(2), word(1)])  # to read, into the second cache
    return context.get_dummy_value()


def _lower_call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 3)
    builder.call(builder.inttoptr(arguments[0], kind.as_pointer()), arguments[1:])
    return context.get_dummy_value()


type_callable(call_address)(lambda context: lambda address, first, second, third: types.none)
lower_builtin(call_address, *[types.int64] * 4)(_lower_call)
type_callable(prefetch)(lambda context: lambda array, index: types.none)
lower_builtin(prefetch, types.Array, types.Integer)(_lower_prefetch)
numba_records.register()
event.register("numba:compile", _CompileProgress())
