"""Truth tables and Karnaugh maps."""

from typing import NamedTuple

import numpy as np

from limen.drawing.activity import signal_values
from limen.drawing.scene import Box, Curve, Group, Scene, Shape, Text, straight
from limen.drawing.style import GREY, INK, LIT, PAPER, RED, brief, shown, text_width
from limen.logic import Logic
from limen.network import rows
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import NetworkError, OptionError, listed
from limen.support.numbers import Array
from limen.transforms.relu import on_corners
from limen.verify.spec import Spec

_TABLE_INPUTS, _MAP_INPUTS, _HIDDEN_COLUMNS = 6, 8, 10
_MARGIN, _ROW, _CELL = 16, 30, 52


class Columns(NamedTuple):
    """Every row of a Boolean network or specification."""

    inputs: tuple[str, ...]
    X: Array
    hidden: dict[str, Array]
    outputs: dict[str, Array]  # NaN is a don't-care
    wrong: dict[str, Array]

    @classmethod
    def of(cls, subject: Network | Logic, spec: Spec | None, most: int) -> Columns:
        subject = on_corners(subject) if isinstance(subject, Network) else subject
        if isinstance(subject, Network) and (subject.clocked or any(subject.real_inputs)):
            raise NetworkError("this figure needs Boolean inputs, and no delays")
        limits.require(len(subject.inputs), most, "inputs for this figure")
        X = rows.counting(len(subject.inputs), 0, 1 << len(subject.inputs))
        if isinstance(subject, Logic):
            Y = np.where(subject.cares(X), subject(X), np.nan)
            return cls(subject.inputs, X, {}, dict(zip(subject.outputs, Y.T)), {})
        values = signal_values(subject, X.astype(float))
        Y = values[:, list(subject.output_signals)]
        inner = set(range(len(subject.inputs), len(subject.signals))) - {*subject.output_signals}
        hidden = {subject.signals[signal]: values[:, signal] for signal in sorted(inner)}
        wrong = {} if spec is None else dict(zip(subject.outputs, mistakes(subject, spec, X, Y).T))
        return cls(subject.inputs, X, hidden, dict(zip(subject.outputs, Y.T)), wrong)

    def one(self, name: str | None) -> tuple[str, Array]:
        known = self.hidden | self.outputs
        if name is None and len(self.outputs) == 1:
            (name,) = self.outputs
        if name not in known:
            raise OptionError(f"name one of the outputs: {listed(self.outputs)}")
        return name, known[name]


def wanted(net: Network, spec: Spec, X: Array) -> Array:
    """What a specification asks of the network's outputs on its rows. NaN is a don't-care."""
    if not callable(spec):
        raise OptionError("this figure cannot be compared with a specification in time")
    inputs, outputs = spec.match(net)
    own = X[:, np.argsort(inputs)]
    values = np.asarray(spec(own), float)
    if isinstance(spec, Logic):
        values[~spec.cares(own)] = np.nan
    return values[:, np.argsort(outputs)]


def mistakes(net: Network, spec: Spec, X: Array, Y: Array) -> Array:
    return abs(wanted(net, spec, X) - Y) >= 0.5  # a smooth output counts by its nearer side


def truth_table(subject: Network | Logic, spec: Spec | None = None) -> Scene:
    table = Columns.of(subject, spec, _TABLE_INPUTS)
    hidden = table.hidden if len(table.hidden) <= _HIDDEN_COLUMNS else {}
    parts = [(dict(zip(table.inputs, table.X.T)), INK), (hidden, GREY), (table.outputs, INK)]
    shapes: list[Shape] = []
    x, bottom = float(_MARGIN), _MARGIN + _ROW * (len(table.X) + 1)
    for part, colour in parts:
        if part and x > _MARGIN:
            shapes.append(Curve(straight(complex(x, _MARGIN), complex(x, bottom)), GREY, 1))
        for name, values in part.items():
            width = max(_CELL, text_width(shown(name), 17) + 20)
            top = complex(x + width / 2, _MARGIN + _ROW / 2)
            shapes.append(Text(top, shown(name), 17, colour))
            wrong = table.wrong.get(name, ()) if part is table.outputs else ()
            for row, value in enumerate(values.tolist()):
                centre, lit = top + 1j * _ROW * (row + 1), part is table.outputs and value > 0
                shapes += _cell(centre, width - 8, _ROW - 4, value, lit, any(wrong[row : row + 1]))
            x += width
    shapes.append(
        Curve(straight(complex(_MARGIN, _MARGIN + _ROW), complex(x, _MARGIN + _ROW)), INK)
    )
    return Scene(x + _MARGIN, bottom + _MARGIN, [Group(shapes)], "A truth table.")


def karnaugh_map(
    subject: Network | Logic, spec: Spec | None = None, output: str | None = None
) -> Scene:
    table = Columns.of(subject, spec, _MAP_INPUTS)
    name, values = table.one(output)
    wrong, down = table.wrong.get(name, np.zeros(len(values), bool)), len(table.inputs) // 2
    across = len(table.inputs) - down
    side, head = (
        ", ".join(map(shown, part)) for part in (table.inputs[:down], table.inputs[down:])
    )
    width = max(_CELL << across, text_width(head, 17), text_width(shown(name), 19))
    corner = complex(_MARGIN + text_width(side, 17) + 12 * down + 22, _MARGIN + 84)
    middle = corner + complex(_CELL << across, _CELL << down) / 2
    shapes: list[Shape] = [
        Text(complex(_MARGIN, _MARGIN + 8), shown(name), 19, anchor="start"),
        Text(corner + width / 2 - 42j, head, 17),
        Text(complex(_MARGIN, middle.imag), side, 17, anchor="start"),
    ]
    for row, high in enumerate(_gray(down)):
        shapes.append(Text(corner + complex(-8, _CELL * (row + 0.5)), high, 15, GREY, "end"))
        for column, low in enumerate(_gray(across)):
            centre, index = (
                corner + _CELL * complex(column + 0.5, row + 0.5),
                int(f"0{high}{low}", 2),
            )
            if not row:
                shapes.append(Text(centre - (_CELL / 2 + 14) * 1j, low, 15, GREY))
            shapes += _cell(centre, _CELL, _CELL, values[index], values[index] > 0, wrong[index])
            shapes.append(Box(centre, _CELL, _CELL, 0, "none", INK, 1))
    size = corner + complex(width + _MARGIN, (_CELL << down) + _MARGIN)
    return Scene(size.real, size.imag, [Group(shapes)], f"A Karnaugh map of {shown(name)}.")


def _gray(bits: int) -> list[str]:
    return [f"{code ^ code >> 1 | 1 << bits:b}"[1:] for code in range(1 << bits)]


def _cell(
    centre: complex, width: float, height: float, value: float, lit: bool, wrong: bool
) -> list[Shape]:
    text = "–" if np.isnan(value) else brief(value) + " ✗" * bool(wrong)
    box = Box(centre, width, height, 0, LIT if lit else PAPER, RED if wrong else "none", 2)
    return [box, Text(centre, text, 17, RED if wrong else INK)]
