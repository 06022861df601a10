"""Logic over inequalities, as in `x + y <= 1 & x >= 0 | (x - 2)**2 + y**2 < 1`."""

import re
from dataclasses import replace
from fractions import Fraction
from functools import reduce
from typing import final

from limen.logic.readers.formula import circuit_of
from limen.regions.balls import Ball
from limen.regions.inequalities import Inequalities
from limen.regions.region_logic import RegionLogic, Test
from limen.support import limits
from limen.support.errors import ReadError, excerpt, located
from limen.support.numbers import as_float
from limen.syntax import grammar
from limen.syntax.linear import ARITHMETIC, Linear, calculate, total
from limen.syntax.outline import outline
from limen.syntax.trees import Apply, Declaration, Expression, Literal, Name, fold, in_usual_order
from limen.synthesis.textbook import gate_by_gate
from limen.verify.halfspaces import HalfSpace, plane_of

Polynomial = Linear[tuple[int, ...]]  # over products of one or two axes
Value = Polynomial | Expression  # a real number, or else logic over the tests

_SQUARE = re.compile(r"((?:\b[^\W\d]\w*+|[)\]])\s*+)\^(?=\s*2(?![\w.*]))")  # else ^ is XOR
_MOST_PRODUCTS = 10_000  # those of a ball have one term each, so more cannot be meant
_NOT_FLAT = "a region is made of linear inequalities and balls, such as x**2 + y**2 <= 1"


def read_inequalities(text: str, tolerance: float | None) -> Inequalities:
    statements = grammar.parse(_SQUARE.sub(r"\1**", grammar.plain_powers(text)))
    frame = outline(statements, ("inputs", "real inputs", "outputs"))
    if not any(isinstance(each, Declaration) and "inputs" in each.key for each in statements):
        frame = replace(frame, inputs=dict.fromkeys(in_usual_order(frame.inputs), True))
    if not frame.inputs:
        raise ReadError("a region needs an input, as in x >= 0")
    reader, definitions = _Reader(list(frame.inputs)), []
    for definition in frame.definitions:
        with located(line=definition.line):
            name, tree = definition.formula()
            value = fold(tree, reader.visit)
            if isinstance(value, Linear) and name not in frame.outputs.values():
                reader.values[name] = value
            else:
                definitions.append(definition._replace(values=(_logic(value),)))
    if plain := frame.inputs.keys() & frame.outputs.values():
        raise ReadError(f"{excerpt(plain.pop())} is a number; compare it, as in x >= 0")
    tests = {name.text: False for name in reader.tests.values()}
    graph = gate_by_gate(circuit_of(replace(frame, inputs=tests, definitions=definitions)))[0]
    return Inequalities(
        RegionLogic(list(reader.tests), graph), list(frame.inputs), list(frame.outputs), tolerance
    )


@final
class _Reader:
    def __init__(self, inputs: list[str]) -> None:
        self.dimension = len(inputs)
        self.values: dict[str, Polynomial] = {n: Linear({(k,): 1}) for k, n in enumerate(inputs)}
        self.tests: dict[Test, Name] = {}

    def visit(self, node: Expression, operands: list[Value]) -> Value:
        if isinstance(node, Literal):
            return Linear({}, node.value)
        if isinstance(node, Name):
            if node.lag:
                raise ReadError("a region cannot have a lag")
            return self.values.get(node.text, node)
        real = [each for each in operands if isinstance(each, Linear)]
        if len(real) == len(operands) and node.operators[0] in ARITHMETIC:
            return _calculate(node, real)
        if len(real) == len(operands) and node.operators[0][0] in "<>=!":
            pairs = zip(node.operators, real, real[1:])
            return Apply("call", ("and",), tuple(self._compare(s, a.minus(b)) for s, a, b in pairs))
        if any(each.terms for each in real) and node.form == "call":
            raise ReadError(f"{excerpt(node.operators[0])} cannot be used: {_NOT_FLAT}")
        return node._replace(operands=tuple(map(_logic, operands)))

    def _compare(self, sign: str, difference: Polynomial) -> Expression:
        if sign in ("==", "!="):
            both = self._compare(">=", difference), self._compare("<=", difference)
            return Apply("call", ("and" if sign == "==" else "nand",), both)
        amount, strict = difference if ">" in sign else difference.times(-1), "=" not in sign
        slopes = [amount.terms.get((axis,), 0) for axis in range(self.dimension)]
        squares = {key: weight for key, weight in amount.terms.items() if len(key) == 2}
        if not amount.terms:
            return Literal(int(amount.constant > 0 if strict else amount.constant >= 0))
        if not squares:
            plane = plane_of([*slopes, amount.constant])
            if abs(plane[-1]) >= max(map(abs, plane[:-1])) * int(limits.COORDINATE):
                raise ReadError(f"a boundary must lie within {limits.COORDINATE:g} of the origin")
            return self._test(HalfSpace(plane, strict))
        axes, (size, *others) = (
            sorted({axis for key in amount.terms for axis in key}),
            {*squares.values()},
        )
        if others or squares.keys() != {(axis, axis) for axis in axes}:
            raise ReadError(_NOT_FLAT)
        centre = [Fraction(slopes[axis]) / (-2 * size) for axis in axes]
        squared = sum(place**2 for place in centre) - Fraction(amount.constant) / size
        if squared <= 0:
            raise ReadError("a ball needs a radius above 0")
        as_float(squared + sum(place**2 for place in centre))
        inside = self._test(Ball(tuple(axes), tuple(centre), squared, strict == (size < 0)))
        return inside if size < 0 else Apply("prefix", ("not",), (inside,))

    def _test(self, test: Test) -> Name:
        return self.tests.setdefault(test, Name(f"\0{len(self.tests)}"))


def _calculate(node: Apply, operands: list[Polynomial]) -> Polynomial:
    if node.operators == ("**",) and operands[1] == Linear({}, 2):
        return _product(operands[0], operands[0])
    if set(node.operators) == {"*"}:
        return reduce(_product, operands)
    return calculate(node, operands)


def _product(a: Polynomial, b: Polynomial) -> Polynomial:
    degree = max(map(len, a.terms), default=0) + max(map(len, b.terms), default=0)
    if degree > 2 or len(a.terms) * len(b.terms) > _MOST_PRODUCTS:
        raise ReadError(_NOT_FLAT)
    pairs = ((tuple(sorted(j + k)), v * w) for j, v in a.terms.items() for k, w in b.terms.items())
    parts: list[Polynomial] = [Linear({key: weight}) for key, weight in pairs]
    return total([*parts, a.times(b.constant), Linear(b.terms).times(a.constant)])


def _logic(value: Value) -> Expression:
    if isinstance(value, Linear) and value.terms:
        raise ReadError("a real input is a number, not true or false; compare it, as in x >= 0")
    return Literal(value.constant) if isinstance(value, Linear) else value
