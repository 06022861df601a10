"""Reading a network from the text form."""

from dataclasses import fields
from typing import Any

from limen.network.activations import BOOLEAN, GROUPED, Activation
from limen.network.builder import Builder
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.support.errors import LimenError, ReadError, excerpt, listed, located
from limen.support.numbers import as_float
from limen.syntax import grammar
from limen.syntax.grammar import Apply, Definition, Expression, Field, Literal, Name
from limen.syntax.linear import ARITHMETIC, Linear, calculate
from limen.syntax.outline import outline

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
    frame = outline(grammar.parse(text), _KEYS)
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
        with located(line=definition.line):
            starts = [initial.get(name, 0) for name in definition.names]
            _add(builder, definition, starts, definition.names[0] in single)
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
    if not all(isinstance(veto, Name) for veto in definition.vetoes) or (
        definition.vetoes and kind in GROUPED
    ):
        raise ReadError("unless follows a threshold and lists signals, as in a >= 1 unless b, c")
    if kind in BOOLEAN and not set(initial) <= {0, 1}:
        raise ReadError("a unit that fires or not starts at 0 or 1")
    parts = [(each.terms, each.constant) for each in sums]
    if kind in GROUPED:
        builder.group(parts, kind, names=names, note=note, initial=initial, float32=single)
    else:
        vetoes = grammar.names_in(*definition.vetoes)
        builder.unit(
            *parts[0],
            kind,
            name=names[0],
            unless=vetoes,
            note=note,
            initial=initial[0],
            float32=single,
        )


def _activation_and_sums(tree: Expression) -> tuple[str, list[Linear[Name]]]:
    if isinstance(tree, Apply):
        operator = tree.operators[0]
        if tree.form == "call" and operator in list(Activation):
            return operator, [grammar.fold(each, _linear) for each in tree.operands]
        if operator in _COMPARISONS and len(tree.operands) == 2:
            left, right = (grammar.fold(each, _linear) for each in tree.operands)
            return _COMPARISONS[operator], [
                left.minus(right) if ">" in operator else right.minus(left)
            ]
    return Activation.LINEAR, [grammar.fold(tree, _linear)]


def _linear(node: Expression, operands: list[Linear[Name]]) -> Linear[Name]:
    if isinstance(node, Literal):
        return Linear({}, node.value)
    if isinstance(node, Name):
        return Linear({node: 1})
    operator = node.operators[0]
    if operator in ARITHMETIC:
        return calculate(node, operands)
    if node.form == "call" and operator not in list(Activation):
        if any(name.text == "t" for name in grammar.names_in(node)):
            raise ReadError(f"{excerpt(operator)} is not an activation; a lag is written a[t-1]")
        raise ReadError(f"{excerpt(operator)} is not an activation; use {listed(Activation)}")
    if operator == "implies":
        raise ReadError("=> and -> mean 'implies', which no unit holds; 'at least' is written >=")
    raise ReadError(
        f"{excerpt(operator)} cannot stand here: a line is one unit, such as "
        "y = a + b >= 2 or h = relu(0.5*x - 1)"
    )
