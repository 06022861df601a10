"""Machine code made at run time, by LLVM through llvmlite, which loads far sooner than Numba.

A `Code` records what is done with its `Value`s as LLVM's text. So a kernel reads as Python, but
runs only once, to write the function. Addresses are plain 64-bit integers. Vectors may be of any
length: LLVM fits them to the machine. Floats are never reordered.
"""

import ctypes
import itertools
import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache, partialmethod
from typing import Any, NamedTuple, final

import numpy as np

from limen.support.jit import debt_of
from limen.support.numbers import Array

LLVM = debt_of("LLVM", 0.03)  # to load it
CACHE_LINE = 64  # bytes


class Type(NamedTuple):
    """A number of one of LLVM's types, or a vector of them."""

    element: str
    lanes: int = 1

    def __str__(self) -> str:
        return self.element if self.lanes == 1 else f"<{self.lanes} x {self.element}>"

    @property
    def is_float(self) -> bool:
        return not self.element.startswith("i")

    @property
    def size(self) -> int:
        """In bytes."""
        bits = {"float": 32, "double": 64}.get(self.element) or int(self.element[1:])
        return bits * self.lanes // 8


WHOLE, DOUBLE = Type("i64"), Type("double")

# Python's operators, as LLVM's instructions for whole numbers and for floats
_ARITHMETIC = {"+": ("add", "fadd"), "-": ("sub", "fsub"), "*": ("mul", "fmul")}
_ARITHMETIC |= {"/": ("udiv", "fdiv"), "&": ("and", ""), "|": ("or", ""), "^": ("xor", "")}
_ARITHMETIC |= {">>": ("lshr", "")}
_COMPARISONS = {">": ("icmp sgt", "fcmp ogt"), ">=": ("icmp sge", "fcmp oge")}
_COMPARISONS |= {"<": ("icmp slt", "fcmp olt"), "==": ("icmp eq", "fcmp oeq")}
_COMPARISONS |= {"!=": ("icmp ne", "fcmp une")}
_INSTRUCTIONS = _ARITHMETIC | _COMPARISONS


@final
class Value:
    """A number or a vector in the function that is being written."""

    def __init__(self, code: Code, kind: Type, name: str) -> None:
        self.code, self.type, self.name = code, kind, name

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def _apply(self, sign: str, other: Value | float) -> Value:
        instruction = _INSTRUCTIONS[sign][self.type.is_float]
        if self.code.may_fuse and instruction in ("fadd", "fmul"):
            instruction += " contract"
        kind = Type("i1", self.type.lanes) if sign in _COMPARISONS else self.type
        return self.code.emit(kind, f"{instruction} {self}, {self.code.of(self.type, other).name}")

    __add__ = __radd__ = partialmethod(_apply, "+")
    __sub__ = partialmethod(_apply, "-")
    __mul__ = __rmul__ = partialmethod(_apply, "*")
    __truediv__ = partialmethod(_apply, "/")
    __and__ = partialmethod(_apply, "&")
    __or__ = partialmethod(_apply, "|")
    __xor__ = partialmethod(_apply, "^")
    __rshift__ = partialmethod(_apply, ">>")
    __gt__ = partialmethod(_apply, ">")
    __ge__ = partialmethod(_apply, ">=")
    __lt__ = partialmethod(_apply, "<")
    equals = partialmethod(_apply, "==")
    differs = partialmethod(_apply, "!=")

    def __invert__(self) -> Value:
        return self._apply("^", -1)

    def at_least(self, least: float) -> Value:
        """The larger of the two. A NaN stays one."""
        bound = self.code.of(self.type, least)
        return self.code.select(bound > self, bound, self)

    def at_most(self, most: float) -> Value:
        """The smaller of the two. A NaN stays one."""
        bound = self.code.of(self.type, most)
        return self.code.select(bound < self, bound, self)

    def any(self) -> Value:
        """Whether a condition holds in some lane."""
        whole = Type(f"i{self.type.lanes}")
        return self.code.emit(whole, f"bitcast {self} to {whole}").differs(0)

    def to(self, element: str) -> Value:
        """As a float of another width, or a whole number without a sign as a wider one."""
        kind = Type(element, self.type.lanes)
        if kind == self.type:
            return self
        how = "zext" if not kind.is_float else "fpext" if element == "double" else "fptrunc"
        return self.code.emit(kind, f"{how} {self} to {kind}")

    def bits_as(self, element: str) -> Value:
        """The same bits, as numbers of another type and the same size."""
        kind = Type(element, self.type.lanes)
        return self.code.emit(kind, f"bitcast {self} to {kind}")


@final
class Variable:
    """A place for a value that changes in a loop or a branch."""

    def __init__(self, code: Code, initial: Value) -> None:
        self._code, self._type, self._place = code, initial.type, code.reserve(initial.type)
        self.value = initial

    @property
    def value(self) -> Value:
        return self._code.emit(self._type, f"load {self._type}, ptr {self._place}")

    @value.setter
    def value(self, new: Value) -> None:
        self._code.lines.append(f"store {new}, ptr {self._place}")


@final
class Code:
    """One function. Its arguments and its result are 64-bit integers.

    With `may_fuse`, a product and a sum may be rounded as one.
    """

    def __init__(self, n_arguments: int, may_fuse: bool = False) -> None:
        self.may_fuse = may_fuse
        self.arguments = [Value(self, WHOLE, f"%argument{k}") for k in range(n_arguments)]
        self.lines: list[str] = []
        self._reserved: list[str] = []
        self._declared: set[str] = set()
        self._numbers = itertools.count()

    def emit(self, kind: Type, instruction: str) -> Value:
        name = f"%v{next(self._numbers)}"
        self.lines.append(f"{name} = {instruction}")
        return Value(self, kind, name)

    def of(self, kind: Type, given: Value | float) -> Value:
        """A constant or a value, repeated in every lane if it is one number."""
        if not isinstance(given, Value):
            given = float(np.float32(given)) if kind.element == "float" else given
            text = "0x" + struct.pack(">d", given).hex() if kind.is_float else str(given)
            return Value(self, kind, text if kind.lanes == 1 else f"splat ({kind.element} {text})")
        if given.type.lanes == kind.lanes:
            return given
        first = self.emit(kind, f"insertelement {kind} poison, {given}, i32 0")
        return self.shuffle(first, first, [0] * kind.lanes)

    def reserve(self, kind: Type) -> str:
        name = f"%place{next(self._numbers)}"
        self._reserved.append(f"{name} = alloca {kind}")
        return name

    def variable(self, kind: Type, initial: Value | float) -> Variable:
        return Variable(self, self.of(kind, initial))

    def load(self, kind: Type, address: Value) -> Value:
        return self.emit(kind, f"load {kind}, {self._pointer(address)}, align 1")

    def store(self, address: Value, value: Value) -> None:
        self.lines.append(f"store {value}, {self._pointer(address)}, align 1")

    def record(self, address: Value, count: int) -> list[Value]:
        """Consecutive 64-bit integers."""
        return [self.load(WHOLE, address + 8 * place) for place in range(count)]

    def prefetch(self, address: Value) -> None:
        """Ask for a cache line, without waiting. The address need not be valid."""
        self._declared.add("declare void @llvm.prefetch.p0(ptr, i32, i32, i32)")
        arguments = f"{self._pointer(address)}, i32 0, i32 2, i32 1"
        self.lines.append(f"call void @llvm.prefetch.p0({arguments})")

    def select(self, condition: Value, yes: Value, no: Value | float) -> Value:
        return self.emit(yes.type, f"select {condition}, {yes}, {self.of(yes.type, no)}")

    def shuffle(self, left: Value, right: Value, lanes: Sequence[int]) -> Value:
        """These lanes of the two vectors, side by side."""
        order = ", ".join(f"i32 {lane}" for lane in lanes)
        instruction = f"shufflevector {left}, {right}, {Type('i32', len(lanes))} <{order}>"
        return self.emit(Type(left.type.element, len(lanes)), instruction)

    def transpose(self, rows: list[Value]) -> list[Value]:
        """A square tile, by perfect shuffles of its rows. Its side is a power of two."""
        side, half = len(rows), len(rows) // 2
        zipped = [lane for k in range(side) for lane in (k, side + k)]
        for _ in range(side.bit_length() - 1):
            rows = [
                self.shuffle(rows[k], rows[half + k], lanes)
                for k in range(half)
                for lanes in (zipped[:side], zipped[side:])
            ]
        return rows

    def call(self, address: Value, *arguments: Value) -> None:
        """Call another function of this kind."""
        self.emit(WHOLE, f"call i64 {self._pointer(address)[4:]}({', '.join(map(str, arguments))})")

    def from_c(self, name: str, argument: Value) -> Value:
        """A function of the C library, of one double."""
        self._declared.add(f"declare double @{name}(double)")
        return self.emit(DOUBLE, f"call double @{name}({argument})")

    def range(self, start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
        """A loop in the function, for use in Python's `for`. The step may be negative."""
        counter = self.variable(WHOLE, start)
        head = self._label()
        self.lines += [f"br label %{head}", f"{head}:"]
        index = counter.value
        with self.when(index < stop if step > 0 else index > stop):
            yield index
            counter.value = index + step
            self.lines += [f"br label %{head}", f"{self._label()}:"]

    @contextmanager
    def when(self, condition: Value) -> Iterator[None]:
        inside, after = self._label(), self._label()
        self.lines += [f"br {condition}, label %{inside}, label %{after}", f"{inside}:"]
        yield
        self.lines += [f"br label %{after}", f"{after}:"]

    def compile(self, result: Value | int = 0, callees: Sequence[Kernel] = ()) -> Kernel:
        head = f"define i64 @kernel({', '.join(map(str, self.arguments))}) nounwind {{"
        body = [*self._reserved, *self.lines, f"ret {self.of(WHOLE, result)}"]
        text = "\n".join([*sorted(self._declared), head, *body, "}"])
        return Kernel(text, len(self.arguments), callees)

    def _pointer(self, address: Value) -> str:
        return str(self.emit(Type("ptr"), f"inttoptr {address} to ptr"))

    def _label(self) -> str:
        return f"block{next(self._numbers)}"


@final
class Kernel:
    """A compiled function. `call` takes integers, bytes or ctypes arrays, and frees the GIL.

    `call` keeps the code alive, and that of the `callees`. A cache would not: of two threads that
    fill one at once, the first loses its entry.
    """

    def __init__(self, text: str, n_arguments: int, callees: Sequence[Kernel]) -> None:
        llvm = _llvm()
        machine = llvm.Target.from_default_triple().create_target_machine(
            cpu=llvm.get_host_cpu_name(), features=_host_features(), opt=1, jit=True
        )
        module = llvm.parse_assembly(text)
        passes = llvm.create_new_module_pass_manager()
        passes.add_sroa_pass()  # which keeps variables in registers
        passes.run(module, llvm.create_pass_builder(machine, llvm.PipelineTuningOptions()))
        owner = llvm.create_mcjit_compiler(module, machine)  # of the code's memory
        owner.finalize_object()
        self.address: int = owner.get_function_address("kernel")
        signature = ctypes.CFUNCTYPE(ctypes.c_int64, *[ctypes.c_void_p] * n_arguments)
        self.call: Callable[..., int] = signature(self.address)
        vars(self.call)["kept"] = owner, callees


@cache
def _llvm() -> Any:
    from llvmlite import binding

    binding.initialize_native_target()
    binding.initialize_native_asmprinter()
    return binding


def has_wide_vectors() -> bool:
    """Whether the processor has AVX-512's 32 registers of 64 bytes."""
    return "+avx512f" in _host_features()


@cache
def _host_features() -> str:
    try:
        return _llvm().get_host_cpu_features().flatten()
    except RuntimeError:  # LLVM cannot ask every kind of processor
        return ""


def address_of(array: Array) -> int:
    """Where an array starts. Keep the array for as long as the address is in use."""
    return array.ctypes.data


def aligned_bytes(size: int) -> tuple[Array, int]:
    """Zeroed memory, and an address in it that starts a cache line and has so many bytes after."""
    space = np.zeros(size + CACHE_LINE, np.uint8)
    address = address_of(space)
    return space, address + -address % CACHE_LINE
