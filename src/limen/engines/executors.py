"""Two ways to execute a register program in machine code: interpreted, or as straight-line code.

Both are called as execute(steps, end of steps, registers). A register holds one signal for a
block of rows, a bit each.
"""

from functools import cache

from limen.engines.machine_code import Code, Kernel, Type, Value
from limen.engines.program import AND_OR, XOR, RegisterProgram
from limen.support import progress

REGISTER_BYTES = 256
REGISTER_WORDS = REGISTER_BYTES // 8
BLOCK_ROWS = 8 * REGISTER_BYTES
REGISTER = Type("i64", REGISTER_WORDS)

_STEP_BYTES = 32
_SLICE = Type("i64", 8)  # straight-line code takes a register a slice at a time
_PART_STEPS = 256  # in one function: LLVM's time grows faster than a function's length


def _compute(kind: int, a: Value, b: Value, c: Value) -> Value:
    return a ^ b ^ c if kind == XOR else (a & b) | c


@cache
def interpreter() -> Kernel:
    """One kernel for all programs."""
    code = Code(3)
    steps, end, registers = code.arguments

    def place(operand: Value) -> Value:
        return registers + (operand >> 1) * REGISTER_BYTES

    def read(operand: Value) -> Value:
        return code.load(REGISTER, place(operand)) ^ (operand & 1) * -1

    for step in code.range(steps, end, _STEP_BYTES):
        target, *operands = code.record(step, 4)
        for kind in (AND_OR, XOR):
            with code.when((target & 1).equals(kind)):
                code.store(place(target), _compute(kind, *map(read, operands)))
    return code.compile()


def straight_line(program: RegisterProgram) -> Kernel:
    """A kernel for this program alone, which calls its parts in turn.

    Values stay in the processor's own registers, and negations cost nothing on most processors.
    """
    steps, parts = program.steps.tolist(), []
    needed = set(range(program.first_output, program.n_registers))
    with progress.task("compiling the network", len(steps)) as advance:
        for start in reversed(range(0, len(steps), _PART_STEPS)):
            own = steps[start : start + _PART_STEPS]
            parts.append(_part(own, needed))
            for target, *operands in reversed(own):
                needed.discard(target >> 1)
                needed.update(operand >> 1 for operand in operands)
            advance(len(own))
    code = Code(3)
    for offset in code.range(0, REGISTER_BYTES, _SLICE.size):
        for part in reversed(parts):
            code.call(code.of(offset.type, part.address), code.arguments[2] + offset)
    return code.compile(callees=parts)


def _part(steps: list[list[int]], needed: set[int]) -> Kernel:
    """Some steps on one slice. Only the registers that are `needed` afterwards are stored."""
    code = Code(1)
    (registers,) = code.arguments
    held = {0: code.of(_SLICE, 0)}
    last_write = {step[0] >> 1: index for index, step in enumerate(steps)}

    def read(operand: int) -> Value:
        if (register := operand >> 1) not in held:
            held[register] = code.load(_SLICE, registers + register * REGISTER_BYTES)
        return ~held[register] if operand & 1 else held[register]

    for index, (target, *operands) in enumerate(steps):
        register = target >> 1
        held[register] = _compute(target & 1, *map(read, operands))
        if register in needed and last_write[register] == index:
            code.store(registers + register * REGISTER_BYTES, held[register])
    return code.compile()
