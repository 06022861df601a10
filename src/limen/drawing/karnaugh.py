"""Karnaugh maps, on which a two-level network's hidden units are the groups."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from limen.drawing.scene import Box, Curve, Group, Point, Scene, Shape, Text, straight
from limen.drawing.style import GREY, INK, SERIES, brief, shown, text_width
from limen.drawing.truth import CELL, Columns, cell
from limen.logic import Logic
from limen.network.activations import Activation
from limen.network.network import Network
from limen.support.numbers import Array
from limen.verify.spec import Spec

_MOST_INPUTS, _MOST_GROUPS = 8, 16
_MARGIN, _KEY_LINE, _KEY_SIZE = 16, 26, 15
_INSETS = 4, 8, 12, 16  # groups that share a cell take turns at these, to stay apart
_LINE, _ROUNDING = 2.4, 0.85
_COLOURS = tuple(SERIES[k] for k in (0, 2, 4, 7, 3, 9, 6, 5))  # those that show on yellow


class _Term(NamedTuple):
    """A hidden unit: the rows on which it fires, and whether it counts against the output."""

    words: str
    fires: Array
    against: bool


def karnaugh_map(
    subject: Network | Logic, spec: Spec | None = None, output: str | None = None
) -> Scene:
    table = Columns.of(subject, spec, _MOST_INPUTS)
    name, values = table.one(output)
    wrong, down = table.wrong.get(name, np.zeros(len(values), bool)), len(table.inputs) // 2
    across = len(table.inputs) - down
    side, head = (
        ", ".join(map(shown, part)) for part in (table.inputs[:down], table.inputs[down:])
    )
    width = max(CELL << across, text_width(head, 17), text_width(table.title(name), 19))
    corner = complex(_MARGIN + text_width(side, 17) + 12 * down + 22, _MARGIN + 84)
    shapes: list[Shape] = [
        Text(complex(_MARGIN, _MARGIN + 8), table.title(name), 19, anchor="start"),
        Text(corner + width / 2 - 42j, head, 17),
        Text(complex(_MARGIN, corner.imag + (CELL << down) / 2), side, 17, anchor="start"),
    ]
    rows = np.array([[int(f"0{high}{low}", 2) for low in _gray(across)] for high in _gray(down)])
    for row, high in enumerate(_gray(down)):
        shapes.append(Text(corner + complex(-8, CELL * (row + 0.5)), high, 15, GREY, "end"))
        for column, low in enumerate(_gray(across)):
            centre, index = corner + CELL * complex(column + 0.5, row + 0.5), rows[row, column]
            if not row:
                shapes.append(Text(centre - (CELL / 2 + 14) * 1j, low, 15, GREY))
            shapes += cell(centre, CELL, CELL, values[index], values[index] > 0, wrong[index])
            shapes.append(Box(centre, CELL, CELL, 0, "none", INK, 1))
    groups, size = [Group(shapes)], corner + complex(width, CELL << down)

    if isinstance(subject, Network) and (terms := _terms(subject, table, name)):
        key = corner + complex(width + 28, _KEY_LINE / 2)
        for index, (term, inset) in enumerate(zip(terms, _insets(terms))):
            colour, place = _COLOURS[index % len(_COLOURS)], key + 1j * _KEY_LINE * index
            paths = [*_outline(term.fires[rows], corner, inset), straight(place, place + 28)]
            lines = [Curve(path, colour, _LINE, term.against) for path in paths]
            words = Text(place + 38, term.words, _KEY_SIZE, anchor="start")
            groups.append(Group([*lines, words], "term"))
        last = key + 38 + 1j * _KEY_LINE * (len(terms) + 0.4)
        rule = _rule(subject, subject.signal_named(name), name)
        groups.append(Group([Text(last, rule, _KEY_SIZE, anchor="start")]))
        longest = max(text_width(words, _KEY_SIZE) for words in (rule, *(t.words for t in terms)))
        size = complex(last.real + longest, max(size.imag, last.imag + _KEY_LINE / 2))
    description = f"A Karnaugh map of {shown(name)}."
    return Scene(size.real + _MARGIN, size.imag + _MARGIN, groups, description)


def _gray(bits: int) -> list[str]:
    return [f"{code ^ code >> 1 | 1 << bits:b}"[1:] for code in range(1 << bits)]


def _terms(net: Network, table: Columns, name: str) -> list[_Term]:
    """The units that this output reads, if all are threshold units of the first layer."""
    signal, first = net.signal_named(name), len(net.inputs)
    if net.levels[signal] != 2 or not net.boolean[signal]:
        return []
    sources, _, weights = net.wiring.terms_of(signal - first)
    hidden = sources >= first
    if hidden.sum() > _MOST_GROUPS or not net.boolean[sources[hidden]].all():
        return []
    fires, terms = net.trace(table.X).values > 0, []
    for source, weight in zip(sources[hidden].tolist(), weights[hidden].tolist()):
        own, unit = fires[:, source - first], net.signals[source]
        product_term = _product(table.inputs, table.X[own])
        words = f"{shown(unit)} = {product_term}" if product_term else _rule(net, source, unit)
        terms.append(_Term(words, own, weight < 0))
    return terms


def _product(inputs: tuple[str, ...], rows: Array) -> str:
    """The AND of literals that is true on just these rows, if there is one."""
    if not len(rows):
        return ""
    settled = (rows == rows[0]).all(axis=0)
    if len(rows) != 1 << np.count_nonzero(~settled):
        return ""
    literals = zip(inputs, rows[0], settled)
    return " & ".join("~" * (not bit) + shown(name) for name, bit, kept in literals if kept)


def _rule(net: Network, signal: int, name: str) -> str:
    """A threshold unit, as in y = a − 2 b ≥ 1."""
    unit = signal - len(net.inputs)
    sources, _, weights = net.wiring.terms_of(unit)
    text = ""
    for source, weight in zip(sources.tolist(), weights.tolist()):
        sign = (" + ", " − ") if text else ("", "−")
        factor = "" if abs(weight) == 1 else f"{brief(abs(weight))} "
        text += sign[weight < 0] + factor + shown(net.signals[source])
    if net.activations[unit] == Activation.WINNER:
        return f"{shown(name)} wins with {text or 0} + {brief(net.bias[unit])}"
    relation = ">" if net.activations[unit] == Activation.STRICT else "≥"
    return f"{shown(name)} = {text or 0} {relation} {brief(-net.bias[unit])}"


def _insets(terms: list[_Term]) -> list[int]:
    """For each group, the least inset that the fewest earlier groups in its cells have."""
    chosen: list[int] = []
    for term in terms:
        taken = [inset for inset, other in zip(chosen, terms) if (other.fires & term.fires).any()]
        chosen.append(min(_INSETS, key=taken.count))
    return chosen


def _outline(cells: Array, corner: Point, inset: float) -> Iterator[list[Point]]:
    """The line around some cells, a quarter of a cell at a time. It is open where it wraps."""
    height, width = cells.shape

    def joins(row: int, column: int, down: int, across: int) -> bool:
        # A group that spans the map is closed at its edges, as books draw it.
        if not 0 <= row + down < height and cells[:, column].all():
            return False
        if not 0 <= column + across < width and cells[row].all():
            return False
        return bool(cells[(row + down) % height, (column + across) % width])

    half, near = CELL / 2, CELL / 2 - inset
    for (row, column), down, across in product(np.argwhere(cells).tolist(), (-1, 1), (-1, 1)):
        beside, over = joins(row, column, 0, across), joins(row, column, down, 0)
        if not beside and not over:
            bend = near * _ROUNDING
            path = [near + 0j, complex(near, bend), complex(bend, near), near * 1j]
        elif not over:
            path = straight(near * 1j, complex(half, near))
        elif not beside:
            path = straight(near + 0j, complex(near, half))
        elif not joins(row, column, down, across):
            path = [complex(near, half), *[complex(near, near)] * 2, complex(half, near)]
        else:
            continue
        centre = corner + CELL * complex(column + 0.5, row + 0.5)
        yield [centre + complex(across * point.real, down * point.imag) for point in path]
