"""Reading a network from the text form."""

import gc
from dataclasses import fields
from typing import Any, cast

from limen.network.activations import BOOLEAN, GROUPED, RECORDS, Activation
from limen.network.builder import Builder
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.support.errors import LimenError, ReadError, excerpt, listed, located
from limen.support.numbers import as_float, exact
from limen.syntax import grammar
from limen.syntax.linear import ARITHMETIC, Linear, calculate
from limen.syntax.outline import outline
from limen.syntax.trees import (
    Apply,
    Definition,
    Expression,
    Field,
    Literal,
    Name,
    WeightedSum,
    fold,
    names_in,
)

_KEYS = (
    "inputs",
    "real inputs",
    "outputs",
    "initially",
    "float32",
    *(f.name for f in fields(Meaning)),
)
_COMPARISONS = {">=": "threshold", ">": "strict", "<=": "threshold", "<": "strict"}


def parse_network(text: str) -> Network:
    # A large text makes millions of tuples and no cycle, and the collector would go over them all.
    was_collecting = gc.isenabled()
    gc.disable()
    try:
        return _network(text)
    finally:
        if was_collecting:
            gc.enable()


def _network(text: str) -> Network:
    frame = outline(grammar.parse(text, sums=True), _KEYS)
    lines = {name: each.line for each in frame.definitions for name in each.names}
    meaning: dict[str, Any] = {}
    initial: dict[str, float] = {}
    single: set[str] = set()
    for setting in frame.settings:
        with located(line=setting.line):
            if isinstance(setting, Field):
                meaning[setting.key] = setting.value
                field = Meaning.of({setting.key: setting.value})
                field.require_fit(len(frame.inputs), len(frame.outputs))
                continue
            for name, value in setting.entries:
                if name not in lines:
                    raise ReadError(f"{excerpt(name)} is not a unit")
                if setting.key == "float32":
                    single.add(name)
                elif isinstance(value, Literal):
                    initial[name] = as_float(value.value)
                else:
                    raise ReadError(f"give {excerpt(name)} a number, as in initially: q = 1")

    builder = Builder()
    for name, real in frame.inputs.items():
        builder.input(name, real=real)
    for definition in frame.definitions:
        starts = [initial.get(name, 0) for name in definition.names]
        try:  # which costs nothing on each of many lines, unlike `located`
            _add(builder, definition, starts, definition.names[0] in single)
        except LimenError as error:
            error.line = error.line or definition.line
            raise
    for name, signal in frame.outputs.items():
        builder.output(signal, name)
    try:
        return builder.build(**meaning)
    except LimenError as error:
        error.line = lines.get(builder.faulty or "")
        raise


def _add(builder: Builder, definition: Definition, initial: list[float], single: bool) -> None:
    names, note = definition.names, definition.note
    if len(definition.values) > 1:
        raise ReadError(
            "a line holds one unit, or one softmax(...) or winner(...); write 0,5 as 0.5"
        )
    kind, sums = _activation_and_sums(definition.values[0])
    if len(sums) != len(names) or (len(sums) > 1 and kind not in GROUPED):
        raise ReadError("softmax and winner take a sum for each name; other units take one of each")
    vetoes = definition.vetoes
    if vetoes and (kind in GROUPED or not all(isinstance(veto, Name) for veto in vetoes)):
        raise ReadError("unless follows a threshold and lists signals, as in a >= 1 unless b, c")
    if any(initial) and kind in BOOLEAN and not set(initial) <= {0, 1}:
        raise ReadError("a unit that fires or not starts at 0 or 1")
    if kind in GROUPED:
        builder.group(sums, kind, names=names, note=note, initial=initial, float32=single)
    else:
        builder.unit(
            *sums[0],
            kind,
            name=names[0],
            unless=names_in(*vetoes) if vetoes else (),
            note=note,
            initial=initial[0],
            float32=single,
        )


def _activation_and_sums(tree: Expression) -> tuple[str, list[WeightedSum]]:
    if isinstance(tree, Apply):
        operator = tree.operators[0]
        if tree.form == "call" and operator in RECORDS:
            return operator, [_sum(each) for each in tree.operands]
        if operator in _COMPARISONS and len(tree.operands) == 2:
            greater, less = tree.operands if ">" in operator else reversed(tree.operands)
            return _COMPARISONS[operator], [_difference(greater, less)]
    return Activation.LINEAR, [_sum(tree)]


def _difference(a: Expression | WeightedSum, b: Expression) -> WeightedSum:
    if isinstance(a, WeightedSum) and not a.constant and isinstance(b, Literal):
        return WeightedSum(a.weights, -b.value)
    return _sum(Apply("chain", ("-",), (cast(Expression, a), b)))


def _sum(tree: Expression | WeightedSum) -> WeightedSum:
    if isinstance(tree, WeightedSum):
        return tree
    found = fold(tree, _linear)
    return WeightedSum(dict(found.terms.items()), found.constant)


def _linear(node: Expression | WeightedSum, operands: list[Linear[Name]]) -> Linear[Name]:
    if isinstance(node, WeightedSum):
        terms = {Name(*key): exact(weight) for key, weight in node.weights.items() if weight}
        return Linear(terms, exact(node.constant))
    if isinstance(node, Literal):
        return Linear({}, node.value)
    if isinstance(node, Name):
        return Linear({node: 1})
    operator = node.operators[0]
    if operator in ARITHMETIC:
        return calculate(node, operands)
    if node.form == "call" and operator not in RECORDS:
        if any(name.text == "t" for name in names_in(node)):
            raise ReadError(f"{excerpt(operator)} is not an activation; a lag is written a[t-1]")
        raise ReadError(f"{excerpt(operator)} is not an activation; use {listed(Activation)}")
    if operator == "implies":
        raise ReadError("=> and -> mean 'implies', which no unit holds; 'at least' is written >=")
    raise ReadError(
        f"{excerpt(operator)} cannot stand here: a line is one unit, such as "
        "y = a + b >= 2 or h = relu(0.5*x - 1)"
    )
