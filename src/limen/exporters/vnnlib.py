"""A VNN-LIB property with a known answer, for the ReLU form of a Boolean network.

It asks whether any point of a box around a corner changes an output.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from limen.exporters.identifiers import in_comment
from limen.exporters.product import Export, as_file
from limen.logic import Logic
from limen.network import reference
from limen.network.edits import with_inputs
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.network.rows import as_bits, as_table
from limen.support.errors import InputError, NetworkError, OptionError, excerpt
from limen.support.numbers import Array
from limen.transforms.recover_thresholds import boolean_source
from limen.transforms.relu import DISTANCE

_MOST_FLIPS = 1024  # tried at once


def write(
    net: Network, title: str, corner: Any = None, answer: str = "unsat"
) -> tuple[bytes, Export]:
    net = boolean_source(net)
    if not net.is_boolean or net.clocked or not net.inputs:
        raise NetworkError("a property needs threshold units over Boolean inputs, with no delays")
    if answer not in ("sat", "unsat"):
        raise OptionError(f"answer is sat or unsat, not {excerpt(answer)}")
    table, _ = as_table(net.inputs, np.zeros(len(net.inputs)) if corner is None else corner, {})
    if len(table) != 1:
        raise InputError(f"a corner is one row of inputs, not {len(table):,}")
    (start,) = as_bits(net.inputs, table)
    (usual,) = _outputs(net, start[None])
    other = _witness(net, start, usual) if answer == "sat" else start
    witness = tuple(map(int, other)) if answer == "sat" else None

    lines = ["; For the network's ReLU form: does any point of this box change an output?"]
    lines += [f"; answer: {answer}", f"; corner: {' '.join(str(int(bit)) for bit in start)}"]
    if witness is not None:
        lines.append(f"; witness: {' '.join(map(str, witness))}")
    for letter, names in (("X", net.inputs), ("Y", net.outputs)):
        lines.append("")
        for index, name in enumerate(names):
            # Some readers count a line's brackets before they drop its comment.
            shown = in_comment(name).replace("(", r"\u0028").replace(")", r"\u0029")
            lines += [f"; {shown}", f"(declare-const {letter}_{index} Real)"]
    lines.append("")
    for index, ends in enumerate(zip(start.tolist(), other.tolist())):
        lines.append(f"(assert (>= X_{index} {1 - DISTANCE if all(ends) else 0.0}))")
        lines.append(f"(assert (<= X_{index} {1.0 if any(ends) else DISTANCE}))")
    changes = [f"({'<=' if on else '>='} Y_{index} 0.5)" for index, on in enumerate(usual)]
    if len(changes) == 1:
        lines += ["", f"(assert {changes[0]})"]
    else:
        lines += ["", "(assert (or", *(f"  (and {change})" for change in changes), "))"]
    shown = "" if witness is None else f", by the witness {''.join(map(str, witness))}"
    return as_file(lines), Export(f"VNN-LIB, {answer}{shown}", answer, witness)


def _outputs(net: Network, X: Array) -> Array:
    return reference.outputs(net, X[:, None]) == 1


def _witness(net: Network, start: Array, usual: Array) -> Array:
    """A corner with other outputs, of whose changed inputs no single one can be put back."""
    row, wrong = start, _changing(net, start, np.arange(len(start)), usual)
    if wrong is None:
        wrong = _any_other(net, usual)
    while wrong is not None:
        row, wrong = wrong, _changing(net, wrong, np.flatnonzero(wrong != start), usual)
    return row


def _changing(net: Network, row: Array, places: Array, usual: Array) -> Array | None:
    """The row with one of these inputs flipped, if that gives other outputs than the usual."""
    chosen = places[:_MOST_FLIPS]
    rows = row ^ (np.arange(len(row)) == chosen[:, None])
    found = np.flatnonzero((net(rows) != usual).any(axis=1))
    return rows[found[0]] if found.size else None


def _any_other(net: Network, usual: Array) -> Array:
    builder = with_inputs(net)
    for name, on in zip(net.outputs, usual):
        builder.output(builder.threshold({}, 0 if on else 1), name)
    verdict = Logic(builder.build()).verify(replace(net, meaning=Meaning()))
    if verdict.counterexample is None:
        found = "never change" if verdict else "were not found to change"
        raise NetworkError(f"this network's outputs {found}, so no property of it is sat")
    return np.array([verdict.counterexample.inputs[name] for name in net.inputs], bool)
