"""Graphviz DOT: a node for each signal and output, and an edge for each connection."""

from limen.exporters.product import Export, as_file
from limen.network.activations import STEPS, Activation
from limen.network.edits import unit_parts
from limen.network.network import Network
from limen.support.errors import counted
from limen.support.numbers import Number, written

_LONGEST = 1000  # dot refuses a string of 16,384 bytes


def write(net: Network, title: str) -> tuple[bytes, Export]:
    place = {name: index for index, name in enumerate(net.signals)}
    lines = [f"digraph {_quoted(title)} {{", "  rankdir=LR;"]
    lines += [f"  n{place[name]} [label={_quoted(name)}, shape=box];" for name in net.inputs]
    for unit, (name, kind, note) in enumerate(zip(net.units, net.activations, net.notes)):
        weights, bias, vetoes = unit_parts(net, unit)
        rule = [f"{kind}, bias {_shown(bias)}"]
        if kind in STEPS:
            rule = [f"{'>' if kind == Activation.STRICT else '>='} {_shown(-bias)}"]
        rule += [f"starts at {_shown(net.initial[unit])}"] * bool(net.initial[unit])
        tip = f", tooltip={_quoted(note)}" if note else ""
        lines.append(f"  n{place[name]} [label={_quoted(name, *rule)}{tip}];")
        edges = [(link, _shown(weight), "") for link, weight in weights.items()]
        edges += [(link, "veto", ", arrowhead=odot") for link in vetoes]
        for (source, delay), label, style in edges:
            if delay:
                label, style = f"{label} [t-{delay}]", f"{style}, style=dashed, constraint=false"
            lines.append(f'  n{place[source]} -> n{place[name]} [label="{label}"{style}];')
    for index, (name, signal) in enumerate(zip(net.outputs, net.output_signals)):
        lines.append(f"  out{index} [label={_quoted(name)}, shape=plaintext];")
        lines.append(f"  n{signal} -> out{index};")
    summary = f"DOT, {counted(net.n_units, 'unit')}, {counted(len(net.connections), 'connection')}"
    return as_file([*lines, "}"]), Export(summary)


def _shown(number: Number) -> str:
    text = written(number)
    return text if len(text) < 10 or number == int(number) else f"{float(number):.4g}"


def _quoted(*lines: str) -> str:
    """A label takes backslashes as commands, and & as the start of an entity."""
    escapes = {"\\": "\\\\", '"': '\\"', "&": "&amp;"}
    safe = (
        "".join(escapes.get(c, c) if c.isprintable() else "\ufffd" for c in line[:_LONGEST])
        for line in lines
    )
    return '"' + "\\n".join(safe) + '"'
