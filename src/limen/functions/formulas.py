"""Reading functions as people write them: `exp(-x^2) * sin(2*pi*x)`."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import partial, reduce

import numpy as np

from limen.functions.elementary import ELEMENTARY
from limen.functions.tape import Tape
from limen.support.errors import OptionError, ReadError, excerpt, listed, located
from limen.syntax import grammar
from limen.syntax.linear import ARITHMETIC, Linear, calculate
from limen.syntax.outline import outline
from limen.syntax.trees import Expression, Literal, Name, fold

CONSTANTS = ("pi", "π", "e")
_ALIASES = {"ln": "log"} | {f"arc{name[1:]}": name for name in ELEMENTARY if name[0] == "a"}
_OTHERS = ("min", "max", "relu", "sigmoid")


def read_formulas(text: str, inputs: Sequence[str]) -> tuple[Tape, dict[str, int]]:
    """The tape, and the step of each output."""
    statements = grammar.parse(grammar.plain_powers(text), powers=True)
    frame = outline(statements, ("outputs",), reserved=inputs)
    tape = Tape(len(inputs))
    steps = {name: axis for axis, name in enumerate(inputs)}
    if unknown := [
        name for name in frame.inputs if name not in steps and name.lower() not in CONSTANTS
    ]:
        raise OptionError(f"give a domain for {listed(unknown)}, as in {unknown[0]}=0:1")
    for definition in frame.definitions:
        with located(line=definition.line):
            name, tree = definition.formula()
            if name in inputs:
                raise ReadError(f"{excerpt(name)} is an input, so it cannot be defined")
            steps[name] = fold(tree, partial(_step, tape, steps))
    return tape, {name: steps[signal] for name, signal in frame.outputs.items()}


def read_constant(text: str) -> float:
    """
    >>> read_constant("2^3 - 1/2")
    7.5
    """
    tape, outputs = read_formulas(text, ())
    return float(tape.values(list(outputs.values())[-1], (), np.empty((1, 0)))[0])


def _step(tape: Tape, steps: Mapping[str, int], node: Expression, given: list[int]) -> int:
    if isinstance(node, Literal):
        return tape.number(node.value)
    if isinstance(node, Name):
        if node.lag:
            raise ReadError("a function cannot have a lag")
        if node.text in steps:
            return steps[node.text]
        return tape.add("exp", tape.number(1)) if node.text.lower() == "e" else tape.add("pi")
    if node.form == "call":
        return _call(tape, _ALIASES.get(node.operators[0], node.operators[0]), given)
    if node.operators[0] not in ARITHMETIC:
        raise ReadError(
            f"{excerpt(node.operators[0])} has no place in a function; use abs, min or max"
        )
    known = [tape.steps[each] for each in given]
    whole = node.operators[0] != "**" or known[1].number.denominator == 1
    if whole and all(each.kind == "number" for each in known):
        return tape.number(calculate(node, [Linear({}, each.number) for each in known]).constant)
    if node.form == "prefix":
        return tape.add("negate", given[0]) if node.operators[0] == "-" else given[0]
    result = given[0]
    for operator, operand in zip(node.operators, given[1:]):
        result = _binary(tape, operator, result, operand)
    return result


def _binary(tape: Tape, operator: str, a: int, b: int) -> int:
    known = tape.steps[b] if tape.steps[b].kind == "number" else None
    if operator in "+-":
        return tape.add("add", a, b if operator == "+" else tape.add("negate", b))
    if operator == "/" and known and known.number:
        b = tape.number(1 / Fraction(known.number))
    elif operator == "/":
        b = tape.add("power", b, number=-1)
    if operator != "**":
        return tape.add("multiply", a, b)
    if known:
        return tape.add("power", a, number=known.number)
    return tape.add("exp", tape.add("multiply", b, tape.add("log", a)))


def _call(tape: Tape, name: str, given: list[int]) -> int:
    if name not in ELEMENTARY and name not in _OTHERS:
        known = listed([*ELEMENTARY, *_OTHERS], 40)
        raise ReadError(
            f"{excerpt(name)} is not a function (a product is written 2*a); there are {known}"
        )
    negated = partial(tape.add, "negate")
    if name == "max":
        return reduce(partial(tape.add, "max"), given)
    if name == "min":
        return negated(_call(tape, "max", [*map(negated, given)]))
    if len(given) != 1:
        raise ReadError(f"{name} takes one argument")
    if name == "relu":
        return tape.add("max", given[0], tape.number(0))
    if name == "sigmoid":
        half = tape.number(Fraction(1, 2))
        wave = tape.add("tanh", tape.add("multiply", half, given[0]))
        return tape.add("add", half, tape.add("multiply", half, wave))
    return tape.add(name, given[0])
