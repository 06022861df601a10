"""A large network layer by layer: a box for each, and the number of connections between them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from limen.drawing.loops import loop_levels
from limen.drawing.scene import (
    Box,
    Curve,
    Group,
    Point,
    Scene,
    Shape,
    Text,
    arrowhead,
    fitted,
    straight,
)
from limen.drawing.style import BLUE, FAINT, GREEN, GREY, INK, LIT, PAPER, shown, text_width
from limen.network.network import Network
from limen.support.errors import counted
from limen.support.numbers import Array

_MOST_BOXES = 6
_WIDTH, _PITCH, _MARGIN, _LINE = 128, 208, 24, 19
_TALLEST, _LEAST, _LOOP_HEIGHT = 230, 104, 64


def summarise(net: Network, values: Array | None = None) -> Scene:
    first = len(net.inputs)
    levels, loops = loop_levels(net)
    tops = _band_tops(int(levels.max()))
    bands = np.searchsorted(tops, levels)
    sizes = np.bincount(bands, minlength=len(tops))
    flows, delayed, looped = _flows(net, bands, loops, len(tops))
    skips = np.triu(flows, 2).sum(axis=0)
    heights = _LEAST + (_TALLEST - _LEAST) * np.log1p(sizes) / np.log1p(sizes.max())
    rise = max((26 + 14 * (len(tops) - 2)) * skips.any(), _LOOP_HEIGHT * looped.any())
    middle = _MARGIN + 40 + rise + _TALLEST / 2
    centres = [complex(_MARGIN + _WIDTH / 2 + _PITCH * band, middle) for band in range(len(tops))]
    kinds = np.array(
        ["real" if real else "Boolean" for real in net.real_inputs] + list(net.activations)
    )

    shapes: list[Shape] = []
    for source, target in np.argwhere(np.triu(flows, 2)).tolist():
        start = centres[source] + 12 + 5 * (len(tops) - target) - 1j * heights[source] / 2
        end = centres[target] - 12 - 7 * source - 1j * heights[target] / 2
        top = 1j * (middle - _TALLEST / 2 - 8 - 19 * (target - source))
        path = [start, start.real + 30 + top, end.real - 30 + top, end]
        shapes.append(Curve(path, GREEN, _thickness(flows[source, target])))
        shapes.append(arrowhead(end, end - path[2], GREEN, 11))
    for band, centre in enumerate(centres):
        chosen = bands == band
        low = tops[band - 1] + 1 if band else 0
        title = f"layers {low:,}–{tops[band]:,}" if low < tops[band] else f"layer {low:,}"
        lines = [name for name, _ in Counter(kinds[chosen].tolist()).most_common(3)]
        if values is not None:
            lines.append(f"{np.count_nonzero(values[-1, chosen] > 0):,} on")
        fill = FAINT if values is None or not band else LIT
        shapes.append(Box(centre, _WIDTH, heights[band], 12, fill if band else PAPER, INK))
        top = centre - 1j * _LINE * len(lines) / 2
        shapes.append(_fitted(top, counted(int(sizes[band]), "unit" if band else "input"), 18, INK))
        shapes += _lines(top + 1j * (_LINE + 2), lines)
        foot = centre + 1j * (_TALLEST / 2 + 18)
        shapes.append(_fitted(foot, title if band else "inputs", 15, INK))
        counts = {"skip in": skips[band], "within": flows[band, band], "delayed": delayed[band]}
        notes = [f"{count:,} {words}" for words, count in counts.items() if count]
        shapes += _lines(foot + 1j * _LINE, notes)
        if looped[band]:
            shapes += _loop(centre - 1j * heights[band] / 2, looped[band])
        if band and (count := flows[band - 1, band]):
            start, end = centres[band - 1] + _WIDTH / 2, centre - _WIDTH / 2
            shapes.append(Curve(straight(start, end - 10), BLUE, _thickness(count)))
            shapes.append(arrowhead(end, 1, BLUE, 16))
            shapes.append(_fitted((start + end) / 2 - 17j, f"{count:,}", 14, BLUE, 72))

    total = counted(net.wiring.n_connections, "connection")
    depth = "with loops" if looped.any() else f"depth {net.depth:,}"
    outputs = shown(net.outputs[0]) if len(net.outputs) == 1 else ""
    heading = (
        f"{counted(first, 'input')}, {counted(net.n_units, 'unit')}, {total}, {depth}, "
        f"{f'output {outputs}' if outputs else counted(len(net.outputs), 'output')}"
    )
    shapes.append(Text(complex(_MARGIN, _MARGIN + 6), heading, 17, anchor="start"))
    width = max(centres[-1].real + _WIDTH / 2, _MARGIN + text_width(heading, 17)) + _MARGIN
    return Scene(width, middle + _TALLEST / 2 + 4 * _LINE + _MARGIN, [Group(shapes)], heading)


def _band_tops(depth: int) -> Array:
    """The last level of each box. In a deep network the middle levels share boxes."""
    if depth < _MOST_BOXES:
        return np.arange(depth + 1)
    return np.array([0, *np.linspace(1, depth - 1, _MOST_BOXES - 2).round().astype(int), depth])


def _flows(net: Network, bands: Array, loops: Array, count: int) -> tuple[Array, Array, Array]:
    """Connections: from each band to each, into each with a delay, and in each one's loops."""
    first = len(net.inputs)
    links = net.connections if net.clocked else net.wiring.sparse
    into, looping = (
        bands[first + links.targets],
        loops[links.sources] == loops[first + links.targets],
    )
    pairs = (bands[links.sources] * count + into)[~looping]
    flows = np.bincount(pairs, minlength=count * count).reshape(count, count)
    for layer in () if net.clocked else net.wiring.dense:
        for band in np.unique(own := bands[first:][layer.units]):
            read = np.count_nonzero(layer.weights[own == band], axis=0)
            flows[:, band] += np.bincount(bands[layer.sources], read, count).astype(int)
    delayed, looped = (np.bincount(into[x], minlength=count) for x in (links.delays > 0, looping))
    return flows, delayed, looped


def _loop(top: Point, count: int) -> list[Shape]:
    """An arrow from a box's top back into it."""
    path = [top + 26, top + complex(66, -_LOOP_HEIGHT), top - complex(66, _LOOP_HEIGHT), top - 26]
    heading = (path[3] - path[2]) / abs(path[3] - path[2])
    return [
        Curve([*path[:3], path[3] - 10 * heading], BLUE, _thickness(count)),
        arrowhead(path[3], heading, BLUE, 16),
        _fitted(top - 1j * (_LOOP_HEIGHT - 4), f"{count:,} in loops", 14, BLUE),
    ]


def _thickness(count: int) -> float:
    return 1 + 0.8 * float(np.log10(count))


def _fitted(place: Point, text: str, size: float, colour: str, room: float = _WIDTH - 10) -> Text:
    return fitted(Text(place, text, size, colour), room)


def _lines(top: Point, lines: list[str]) -> Iterator[Text]:
    return (_fitted(top + 1j * _LINE * k, line, 14, GREY) for k, line in enumerate(lines))
