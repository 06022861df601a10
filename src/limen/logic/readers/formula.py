"""Formulas as people write them: `sum = a ^ b ^ c; carry = a + b + c >= 2`."""

from collections.abc import Mapping
from functools import partial, reduce
from itertools import groupby

from limen.circuits.circuit import OPERATORS, Circuit, Tap
from limen.support import limits
from limen.support.errors import ReadError, excerpt, listed, located
from limen.support.numbers import whole_multiples
from limen.syntax import grammar, textbook_notation
from limen.syntax.linear import ARITHMETIC, Linear, calculate
from limen.syntax.outline import Outline, outline
from limen.syntax.trees import (
    Apply,
    Declaration,
    Definition,
    Expression,
    Literal,
    Name,
    fold,
    names_in,
)

# Every part of a formula is a sum of signals; a truth value is a sum that is only ever 0 or 1.
Value = Linear[int]

_KEYS = ("inputs", "outputs", "initially")


def read_formulas(text: str) -> Circuit:
    """A text is in the textbook's notation only if it shows that, and has no usual meaning."""
    if textbook_notation.OVERLINE not in text or not textbook_notation.shows_notation(text):
        try:
            statements = grammar.parse(text)
            circuit = circuit_of(outline(statements, _KEYS))
        except ReadError:
            if not textbook_notation.shows_notation(text):
                raise
        else:
            if all(isinstance(each, Definition) and _is_bare_sum(each) for each in statements):
                textbook_notation.check_not_products(circuit.given, statements[0].line)
            return circuit
    statements, dont_cares = textbook_notation.parse(text)
    return circuit_of(outline(statements, _KEYS), dont_cares)


def _is_bare_sum(definition: Definition) -> bool:
    """Whether it is an OR of names and their negations, with no AND in sight."""

    def is_literal(node: Expression) -> bool:
        return isinstance(node, Name) or (
            isinstance(node, Apply) and node.form == "prefix" and isinstance(node.operands[0], Name)
        )

    tree = definition.values[0]
    is_sum = isinstance(tree, Apply) and tree.form == "chain" and set(tree.operators) == {"or"}
    return is_sum and isinstance(tree, Apply) and all(map(is_literal, tree.operands))


def circuit_of(frame: Outline, dont_cares: Mapping[str, Expression] | None = None) -> Circuit:
    trees = [tree for each in frame.definitions for tree in each.values]
    lagged = list(dict.fromkeys(name for name in names_in(*trees) if name.lag))
    circuit = Circuit([*frame.inputs, *(f"{name}[t-{lag}]" for name, lag in lagged)])
    values: dict[Name, Value] = {}
    for signal, name in zip(circuit.graph.inputs, [*map(Name, frame.inputs), *lagged]):
        limits.require(name.lag, limits.DELAY, "ticks of delay")
        values[name] = Linear({signal: 1})
    wanted = {*frame.outputs.values(), *(name.text for name in lagged)}
    for definition in frame.definitions:
        with located(line=definition.line):
            own, tree = definition.formula()
            value = fold(tree, partial(_evaluate, circuit, values))
            if own in wanted or (value.terms and _is_truth(value)):
                circuit.name(signal := _signal(circuit, value), own)
                value = Linear({signal: 1})
            values[Name(own)] = value
    circuit.outputs = {
        name: _signal(circuit, values[Name(part)]) for name, part in frame.outputs.items()
    }
    for own, tree in (dont_cares or {}).items():
        if own in circuit.outputs:
            free = fold(tree, partial(_evaluate, circuit, values))
            circuit.dont_cares[own] = _signal(circuit, free)
    initial = _initial_values(frame)
    circuit.taps = [
        Tap(_signal(circuit, values[Name(n)]), lag, initial.get(n, 0)) for n, lag in lagged
    ]
    return circuit


def _initial_values(frame: Outline) -> dict[str, int]:
    initial, defined = {}, {name for each in frame.definitions for name in each.names}
    for setting in frame.settings:
        for name, value in setting.entries if isinstance(setting, Declaration) else ():
            if name not in defined or value not in (Literal(0), Literal(1)):
                raise ReadError("initially: gives a defined name 0 or 1, as in q = 1", setting.line)
            initial[name] = int(value == Literal(1))
    return initial


def _evaluate(
    circuit: Circuit, values: dict[Name, Value], node: Expression, operands: list[Value]
) -> Value:
    if isinstance(node, Literal):
        return Linear({}, node.value)
    if isinstance(node, Name):
        return values[node]
    if (
        set(node.operators) == {"*"}
        and len(factors := [each for each in operands if each.terms]) > 1
    ):
        if all(map(_is_truth, factors)):  # a product of truth values is their AND
            product = circuit.operator("and", [_signal(circuit, each) for each in factors])
            operands = [Linear({product: 1}), *(each for each in operands if not each.terms)]
        return calculate(node, operands)
    if node.operators[0] in ARITHMETIC:
        return calculate(node, operands)
    if node.operators[0][0] in "<>=!":
        pairs = zip(node.operators, operands, operands[1:])
        tests = [_compare(circuit, sign, left.minus(right)) for sign, left, right in pairs]
        return Linear({circuit.operator("and", tests): 1})
    return Linear({_connect(circuit, node, [_signal(circuit, each) for each in operands]): 1})


def _connect(circuit: Circuit, node: Apply, signals: list[int]) -> int:
    first = node.operators[0]
    if node.form == "prefix":
        return circuit.negation(signals[0])
    if node.form == "call":
        if first not in OPERATORS:
            raise ReadError(f"{excerpt(first)} is not a function; there are {listed(OPERATORS)}")
        return circuit.operator(first, signals)
    if first == "implies":
        return circuit.at_least(zip(signals, (-1, 1)), 0)
    if len(signals) > 2 and (loose := {"nand", "nor"} & set(node.operators)):
        raise ReadError(
            f"{loose.pop()} is not associative: add brackets, or write it as nand(a, b, c)"
        )
    result, rest = signals[0], signals[1:]
    for name, run in groupby(zip(node.operators, rest), key=lambda pair: pair[0]):
        others = [signal for _, signal in run]
        if name in ("iff", "xnor"):
            result = reduce(lambda a, b: circuit.operator("xnor", [a, b]), others, result)
        else:
            result = circuit.operator(name, [result, *others])
    return result


def _compare(circuit: Circuit, sign: str, difference: Value) -> int:
    *weights, constant = whole_multiples([*difference.terms.values(), difference.constant])[0]
    signals = list(difference.terms)
    if sign in ("==", "!="):
        if sorted(weights) == [-1, 1] and not constant:
            return circuit.operator("xnor" if sign == "==" else "xor", signals)
        sides = [_compare(circuit, side, difference) for side in (">=", "<=")]
        return circuit.operator("and" if sign == "==" else "nand", sides)
    if "<" in sign:
        weights, constant = [-weight for weight in weights], -constant
    strict = "=" not in sign
    return circuit.at_least(zip(signals, weights), strict - constant)


def _is_truth(value: Value) -> bool:
    return len(value.terms) <= 1 and {
        value.constant,
        value.constant + sum(value.terms.values()),
    } <= {0, 1}


def _signal(circuit: Circuit, value: Value) -> int:
    if not _is_truth(value):
        raise ReadError(
            "a sum is a number, not true or false: + is never OR without a prime or a head such as "
            "F(a, b) =. Write a | b for OR, or compare the sum, as in a + b >= 1"
            if value.terms
            else f"{excerpt(value.constant)} is a number, not true or false"
        )
    if not value.terms:
        return circuit.constant(bool(value.constant))
    (signal,) = value.terms
    return circuit.negation(signal) if value.constant else signal
