"""Truth tables."""

from typing import NamedTuple

import numpy as np

from limen.drawing.activity import signal_values
from limen.drawing.diagram import output_names
from limen.drawing.scene import Box, Curve, Group, Scene, Shape, Text, straight
from limen.drawing.style import GREY, INK, LIT, PAPER, RED, brief, shown, text_width
from limen.logic import Logic
from limen.network import rows
from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import NetworkError, OptionError, listed
from limen.support.numbers import Array
from limen.support.options import spelled
from limen.transforms.relu import on_corners
from limen.verify.spec import Spec

CELL = 52

_TABLE_INPUTS, _HIDDEN_COLUMNS = 6, 10
_MARGIN, _ROW = 16, 30


class Columns(NamedTuple):
    """Every row of a Boolean network or specification."""

    inputs: tuple[str, ...]
    X: Array
    hidden: dict[str, Array]
    outputs: dict[str, Array]  # NaN is a don't-care
    wrong: dict[str, Array]
    titles: dict[str, str]  # of the outputs that are classes

    @classmethod
    def of(cls, subject: Network | Logic, spec: Spec | None, most: int) -> Columns:
        subject = on_corners(subject) if isinstance(subject, Network) else subject
        if isinstance(subject, Network) and (subject.clocked or any(subject.real_inputs)):
            raise NetworkError("this figure needs Boolean inputs, and no delays")
        limits.require(len(subject.inputs), most, "inputs for this figure")
        X = rows.counting(len(subject.inputs), 0, 1 << len(subject.inputs))
        if isinstance(subject, Logic):
            Y = np.where(subject.cares(X), subject(X), np.nan)
            return cls(subject.inputs, X, {}, dict(zip(subject.outputs, Y.T)), {}, {})
        values = signal_values(subject, X.astype(float))
        Y = as_decisions(subject, values[:, list(subject.output_signals)]).astype(float)
        inner = set(range(len(subject.inputs), len(subject.signals))) - {*subject.output_signals}
        hidden = {subject.signals[signal]: values[:, signal] for signal in sorted(inner)}
        wrong = {} if spec is None else dict(zip(subject.outputs, mistakes(subject, spec, X, Y).T))
        titles = dict(zip(subject.outputs, output_names(subject)))
        return cls(subject.inputs, X, hidden, dict(zip(subject.outputs, Y.T)), wrong, titles)

    def title(self, name: str) -> str:
        return self.titles.get(name, shown(name))

    def one(self, name: str | None) -> tuple[str, Array]:
        known = self.hidden | self.outputs
        if name is None and len(self.outputs) == 1:
            (name,) = self.outputs
        if name not in known:
            raise OptionError(
                f"name one of the outputs with {spelled('output')}: {listed(self.outputs)}"
            )
        return name, known[name]


def wanted(net: Network, spec: Spec, X: Array) -> Array:
    """What a specification asks of the network's outputs on its rows. NaN is a don't-care."""
    if not callable(spec):
        raise OptionError("this view needs a specification that gives an answer for each row")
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
            width = max(CELL, text_width(table.title(name), 17) + 20)
            top = complex(x + width / 2, _MARGIN + _ROW / 2)
            shapes.append(Text(top, table.title(name), 17, colour))
            wrong = table.wrong.get(name, ()) if part is table.outputs else ()
            for row, value in enumerate(values.tolist()):
                centre, lit = top + 1j * _ROW * (row + 1), part is table.outputs and value > 0
                shapes += cell(centre, width - 8, _ROW - 4, value, lit, any(wrong[row : row + 1]))
            x += width
    shapes.append(
        Curve(straight(complex(_MARGIN, _MARGIN + _ROW), complex(x, _MARGIN + _ROW)), INK)
    )
    return Scene(x + _MARGIN, bottom + _MARGIN, [Group(shapes)], "A truth table.")


def cell(
    centre: complex, width: float, height: float, value: float, lit: bool, wrong: bool
) -> list[Shape]:
    text = "–" if np.isnan(value) else brief(value) + " ✗" * bool(wrong)
    box = Box(centre, width, height, 0, LIT if lit else PAPER, RED if wrong else "none", 2)
    return [box, Text(centre, text, 17, RED if wrong else INK)]
