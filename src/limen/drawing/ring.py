"""A network whose units all feed each other with symmetric weights, as Hopfield's do, as a ring."""

import cmath
import math

import numpy as np

from limen.drawing import legend
from limen.drawing.scene import Box, Curve, Group, Point, Scene, Shape, Text, fitted, straight
from limen.drawing.strokes import NEGATIVE, POSITIVE
from limen.drawing.style import GREY, INK, LIT, PAPER, brief, shown, text_width
from limen.network.activations import STEPS
from limen.network.network import Network
from limen.support.errors import counted
from limen.support.numbers import Array

_FEWEST_UNITS, _MOST_UNITS, _MOST_LABELLED = 3, 64, 6
_RADIUS, _PITCH, _SMALLEST_RING, _MARGIN = 19, 50, 190, 20
_LONGEST_NAME = 90  # in pixels


def mutual_weights(net: Network) -> Array | None:
    """(units, units), if there are few, and each weight is matched by its like the other way."""
    if not net.clocked or not _FEWEST_UNITS <= net.n_units <= _MOST_UNITS:
        return None
    links, first = net.connections, len(net.inputs)
    inner = links.sources >= first
    matrix = np.zeros((net.n_units, net.n_units))
    np.add.at(matrix, (links.targets[inner], links.sources[inner] - first), links.weights[inner])
    is_plain = set(net.activations) <= STEPS and net.wiring.longest_delay == 1
    is_mutual = np.array_equal(matrix, matrix.T) and matrix.any() and not matrix.diagonal().any()
    return matrix if is_plain and is_mutual and not links.vetoes.any() else None


def ring(net: Network, weights: Array, values: Array | None = None) -> Scene:
    """One line stands for the two connections between a pair of units."""
    count, first = net.n_units, len(net.inputs)
    radius = max(_SMALLEST_RING, _PITCH * count / math.tau)
    reach = radius + _RADIUS + _MARGIN + 8
    outputs = dict(zip(net.output_signals, net.outputs))
    names = [shown(outputs.get(first + unit, net.units[unit])) for unit in range(count)]
    room = min(_LONGEST_NAME, max(text_width(name, 14) for name in names))
    pairs = np.argwhere(np.triu(weights)).tolist()
    heading = f"{counted(count, 'unit')} in loops: {counted(len(pairs), 'pair')} feed each other"
    middle = complex(max(reach + room, _MARGIN + text_width(heading, 17) / 2), reach + room + 30)
    spokes = [-1j * cmath.rect(1, math.tau * unit / count) for unit in range(count)]
    centres = [middle + radius * spoke for spoke in spokes]

    largest, groups = float(abs(weights).max()), []
    for a, b in sorted(pairs, key=lambda pair: abs(weights[*pair])):
        stroke, share = (
            POSITIVE if weights[a, b] > 0 else NEGATIVE,
            abs(weights[a, b].item()) / largest,
        )
        line = Curve(
            straight(centres[a], centres[b]), stroke.colour, 0.6 + 2 * share, stroke.dashed
        )
        groups.append(Group([line], "pair", opacity=round(0.25 + 0.65 * share, 2)))
    for a, b in pairs if count <= _MOST_LABELLED else ():
        groups.append(_label(0.6 * centres[a] + 0.4 * centres[b], weights[a, b]))
    for unit, (centre, spoke, name) in enumerate(zip(centres, spokes, names)):
        lit = values is not None and values[-1, first + unit] > 0
        fill, line_width = (LIT, 3.2) if lit else (PAPER, 1.8)
        threshold = Text(centre, brief(-net.bias[unit]), 15, role="threshold")
        width = min(room, text_width(name, 14))
        place = centre + spoke * (_RADIUS + 12) + spoke.real * width / 2
        shapes: list[Shape] = [
            Box(centre, 2 * _RADIUS, 2 * _RADIUS, _RADIUS, fill, INK, line_width, "body"),
            fitted(threshold, 1.7 * _RADIUS),
            fitted(Text(place, name, 14, GREY), room),
        ]
        groups.append(Group(shapes, "unit", {"signal": first + unit}))
    left_out = f"not drawn: the connections from {counted(first, 'input')}" * bool(first)
    titles = [
        Text(complex(middle.real, _MARGIN + 4), heading, 17),
        Text(complex(middle.real, _MARGIN + 26), left_out, 13, GREY),
    ]
    height = middle.imag + reach + 14
    scene = Scene(2 * middle.real, height, [*groups, Group(titles)], f"A ring of {heading}.")
    return legend.under_ring(scene)


def _label(place: Point, weight: float) -> Group:
    text, colour = brief(weight), (POSITIVE if weight > 0 else NEGATIVE).colour
    return Group([Box(place, text_width(text, 15) + 6, 17, 6), Text(place, text, 15, colour)])
