"""Writing a network in the text form."""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby

from limen.network.activations import STEPS, Activation
from limen.network.edits import Link, unit_parts
from limen.network.network import Network
from limen.support.names import quoted
from limen.support.numbers import Number, written


def write_network(net: Network) -> str:
    return "\n".join([*head_lines(net), *_unit_lines(net), *tail_lines(net)])


def head_lines(net: Network) -> Iterator[str]:
    """Those before the units."""
    for real, run in groupby(zip(net.inputs, net.real_inputs), key=lambda pair: pair[1]):
        yield f"{'real ' * real}inputs: {', '.join(quoted(name) for name, _ in run)}"


def _unit_lines(net: Network) -> Iterator[str]:
    for span in net.spans:
        note = net.notes[span.start]
        yield write_units(net, span) + (f"  # {note}" if note else "")


def tail_lines(net: Network) -> Iterator[str]:
    """Those after the units."""
    yield "outputs: " + ", ".join(
        quoted(name) + ("" if net.signals[signal] == name else f" = {quoted(net.signals[signal])}")
        for name, signal in zip(net.outputs, net.output_signals)
    )
    if starts := [f"{quoted(n)} = {written(v)}" for n, v in zip(net.units, net.initial) if v]:
        yield "initially: " + ", ".join(starts)
    if single := [quoted(name) for name, flag in zip(net.units, net.wiring.single) if flag]:
        yield "float32: " + ", ".join(single)
    for key, value in net.meaning.stated().items():
        text = json.dumps(value, ensure_ascii=False)
        yield f"{key}: {text if text.isprintable() else json.dumps(value)}"


def write_units(net: Network, span: range) -> str:
    """The line of one unit, or of one group."""
    names = ", ".join(quoted(net.units[unit]) for unit in span)
    kind = net.activations[span.start]
    parts = [unit_parts(net, unit) for unit in span]
    if kind in STEPS:
        weights, bias, vetoes = parts[0]
        sign = ">" if kind == Activation.STRICT else ">="
        line = f"{names} = {_sum(weights, 0)} {sign} {written(-bias)}"
        return line + (f" unless {', '.join(map(_source, vetoes))}" if vetoes else "")
    sums = ", ".join(_sum(weights, bias) for weights, bias, _ in parts)
    return f"{names} = {sums}" if kind == Activation.LINEAR else f"{names} = {kind}({sums})"


def _sum(weights: Mapping[Link, Number], bias: Number) -> str:
    terms = [
        (
            weight,
            ("" if abs(weight) == 1 else f"{written(max(weight, -weight))}*") + _source(source),
        )
        for source, weight in weights.items()
    ]
    if bias or not terms:
        terms.append((bias, written(max(bias, -bias))))
    text = " ".join(f"{'-' if weight < 0 else '+'} {term}" for weight, term in terms)
    return text[2:] if text[0] == "+" else "-" + text[2:]


def _source(source: Link) -> str:
    name, delay = source
    return quoted(name) + (f"[t-{delay}]" if delay else "")
