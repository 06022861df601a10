"""A large network layer by layer: a box for each, and the number of connections between them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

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
_TALLEST, _LEAST = 230, 104


def summarise(net: Network, values: Array | None = None) -> Scene:
    levels, first = np.array(net.levels), len(net.inputs)
    tops = _band_tops(net.depth)
    bands = np.searchsorted(tops, levels)
    sizes = np.bincount(bands, minlength=len(tops))
    flows, delayed = _flows(net, bands, len(tops))
    skips = np.triu(flows, 2).sum(axis=0)
    heights = _LEAST + (_TALLEST - _LEAST) * np.log1p(sizes) / np.log1p(sizes.max())
    rise = 26 * int(np.count_nonzero(skips) > 0)
    middle = _MARGIN + 40 + rise + 14 * (len(tops) - 2) * bool(rise) + _TALLEST / 2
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
        if band and (count := flows[band - 1, band]):
            start, end = centres[band - 1] + _WIDTH / 2, centre - _WIDTH / 2
            shapes.append(Curve(straight(start, end - 10), BLUE, _thickness(count)))
            shapes.append(arrowhead(end, 1, BLUE, 16))
            shapes.append(_fitted((start + end) / 2 - 17j, f"{count:,}", 14, BLUE, 72))

    total = counted(int(flows.sum() + delayed.sum()), "connection")
    outputs = shown(net.outputs[0]) if len(net.outputs) == 1 else ""
    heading = (
        f"{counted(first, 'input')}, {counted(net.n_units, 'unit')}, {total}, depth "
        f"{net.depth:,}, {f'output {outputs}' if outputs else counted(len(net.outputs), 'output')}"
    )
    shapes.append(Text(complex(_MARGIN, _MARGIN + 6), heading, 17, anchor="start"))
    width = max(centres[-1].real + _WIDTH / 2, _MARGIN + text_width(heading, 17)) + _MARGIN
    return Scene(width, middle + _TALLEST / 2 + 4 * _LINE + _MARGIN, [Group(shapes)], heading)


def _band_tops(depth: int) -> Array:
    """The last level of each box. In a deep network the middle levels share boxes."""
    if depth < _MOST_BOXES:
        return np.arange(depth + 1)
    return np.array([0, *np.linspace(1, depth - 1, _MOST_BOXES - 2).round().astype(int), depth])


def _flows(net: Network, bands: Array, count: int) -> tuple[Array, Array]:
    """Undelayed connections from each band to each, and delayed ones into each."""
    links, first = net.wiring.sparse, len(net.inputs)
    into, now = bands[first + links.targets], links.delays == 0
    pairs = (bands[links.sources] * count + into)[now]
    flows = np.bincount(pairs, minlength=count * count).reshape(count, count)
    for layer in net.wiring.dense:
        for band in np.unique(own := bands[first:][layer.units]):
            read = np.count_nonzero(layer.weights[own == band], axis=0)
            flows[:, band] += np.bincount(bands[layer.sources], read, count).astype(int)
    return flows, np.bincount(into[~now], minlength=count)


def _thickness(count: int) -> float:
    return 1 + 0.8 * float(np.log10(count))


def _fitted(place: Point, text: str, size: float, colour: str, room: float = _WIDTH - 10) -> Text:
    return fitted(Text(place, text, size, colour), room)


def _lines(top: Point, lines: list[str]) -> Iterator[Text]:
    return (_fitted(top + 1j * _LINE * k, line, 14, GREY) for k, line in enumerate(lines))
