"""A network unit by unit: thresholds in the circles, and weights on the connections."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple, final

import numpy as np

from limen.drawing import legend
from limen.drawing.layout import Slot, arrange
from limen.drawing.scene import Box, Curve, Group, Point, Scene, Shape, Text, arrowhead, fitted
from limen.drawing.strokes import DELAY_SIZE, delay_tag, stroke_of
from limen.drawing.style import FAINT, GREY, INK, LIT, PAPER, brief, power_of_ten, shown, text_width
from limen.drawing.wires import LABEL_HEIGHT, LOOP_HEIGHT, RADIUS, Board, Wire, place_labels
from limen.network.activations import STEPS, Activation
from limen.network.network import Network
from limen.support import limits
from limen.support.numbers import Array

_MARGIN = 18
_NAME_SIZE, _PORT_SIZE, _WEIGHT_SIZE = 13, 18, 15
_SILENT = 0.3  # the opacity of a connection that carries nothing
_UNSCALED_DIGITS = 4
_NOTE_LINE = 16
_MOST_SIGNALS, _MOST_CONNECTIONS = 1_500, 5_000


class Notes(NamedTuple):
    """More to write on a diagram. A part is empty, or has an entry for each of its kind."""

    weights: Sequence[str] = ()  # in place of the numbers
    links: Sequence[Sequence[str]] = ()  # lines under the weights
    units: Sequence[Sequence[str]] = ()  # lines beside the units
    outputs: Sequence[str] = ()
    footer: str = ""
    digits: int = 3  # of the values


class _Label(NamedTuple):
    weight: str
    delay: int
    notes: Sequence[str] = ()

    @property
    def widths(self) -> tuple[float, float]:
        tag = text_width(f"t−{self.delay}", DELAY_SIZE) + 8 if self.delay else 0
        return max(text_width(self.weight, _WEIGHT_SIZE), _widest(self.notes)) + 6, tag


def require_drawable(net: Network) -> None:
    limits.require(len(net.signals), _MOST_SIGNALS, "signals for a diagram")
    limits.require(net.wiring.n_connections, _MOST_CONNECTIONS, "connections for a diagram")


def output_names(net: Network) -> list[str]:
    """An output that is named for a class says so, since such a name may be a bare number."""
    labels = {str(label) for label in net.classes or () if not isinstance(label, str)}
    return ["class " * (name in labels) + shown(name) for name in net.outputs]


def unit_scales(net: Network) -> list[int]:
    """The power of ten that is taken out of each half-space with very large or small weights."""
    largest = np.zeros(net.n_units)
    np.maximum.at(largest, net.connections.targets, abs(net.connections.weights))
    powers = np.floor(np.log10(np.where(largest > 0, largest, 1))).astype(int).tolist()
    return [
        power if kind in STEPS and not logical and abs(power) >= _UNSCALED_DIGITS else 0
        for power, kind, logical in zip(powers, net.activations, net.logical)
    ]


@final
class Diagram:
    """With `values`, as `activity.history` gives them, the units that fire light up."""

    def __init__(
        self, net: Network, values: Array | None = None, notes: Notes | None = None
    ) -> None:
        self._net, self._values, links = net, values, net.connections
        self._notes = notes = notes or Notes()
        self._scales = unit_scales(net)
        weights = links.weights / 10.0 ** np.array(self._scales)[links.targets]
        self._strokes = list(map(stroke_of, weights.tolist(), links.vetoes.tolist()))
        self._labels = [
            _Label("veto" if veto else brief(weight), delay)
            for weight, veto, delay in zip(weights.tolist(), links.vetoes, links.delays.tolist())
        ]
        for link, (weight, lines) in enumerate(zip(notes.weights, notes.links)):
            self._labels[link] = self._labels[link]._replace(weight=weight, notes=lines)
        self._label_height = LABEL_HEIGHT + _NOTE_LINE * max(map(len, notes.links), default=0)
        self._loops = Counter(links.sources[links.sources == links.targets + len(net.inputs)])
        self._read = set(links.sources[links.sources != links.targets + len(net.inputs)].tolist())
        self._captions = list(map(self._caption, range(len(net.signals))))
        self._beside: list[Sequence[str]] = [()] * len(net.signals)
        for signal, lines in enumerate(notes.units, len(net.inputs)):
            self._beside[signal] = list(filter(None, [self._captions[signal], *lines]))
            self._captions[signal] = ""
        # Room for any value, since the explorer writes new ones.
        longest = ["" if values is None else " = −0.000" if r else " = 0" for r in net.real_inputs]
        ports = (text_width(shown(n) + end, _PORT_SIZE) for n, end in zip(net.inputs, longest))
        self._port = max(44, 20 + max(ports, default=0))
        is_narrow = max(Counter(net.levels).values()) <= 4
        self._spare = max(24 * is_narrow, _NOTE_LINE * max(map(len, self._beside)))
        self._layout = arrange(net, self._room)

    def scene(self) -> Scene:
        net, layout = self._net, self._layout
        gaps = self._gaps()
        origin = complex(_MARGIN + self._port - RADIUS + 3 if net.inputs else -60, _MARGIN)
        names = [self._valued(*pair) for pair in zip(output_names(net), net.output_signals)]
        right = max(text_width(name, _PORT_SIZE) for name in names) - RADIUS + 8 + _MARGIN
        right += 60 * (self._values is not None and net.output_type is not bool)
        height = max(y + self._room(slot)[1] for slot, y in layout.heights.items()) + 2 * _MARGIN
        widths = [sum(label.widths) for label in self._labels]
        # A gap in which some label finds no clear place is widened until it does.
        for _ in range(12):
            board = Board(layout, gaps.tolist(), origin)
            corner, wires = complex(board.xs[-1] + right, height), board.wires()
            taken = list(self._taken(board))
            places = place_labels(wires, widths, taken, corner, self._label_height)
            crowded = {r[-1].column - 1 for r, p in zip(layout.routes, places) if p is None}
            if not crowded:
                break
            gaps[list(crowded)] *= 1.3

        groups = [*self._trunks(wires), *map(self._link, range(len(widths)), wires)]
        groups += map(self._label, range(len(widths)), wires, places)
        for index, (name, wire) in enumerate(zip(names, wires[len(widths) :])):
            tip = wire.last[-1]
            shapes = Curve(wire.last, INK), arrowhead(tip + 2, 1, INK)
            label = Text(tip + 8, name, _PORT_SIZE, anchor="start")
            lines = _lines(tip + 8 + 22j, self._notes.outputs[index : index + 1], "start")
            groups.append(Group([*shapes, label, *lines], "output", {"output": index}))
        groups += [self._signal(slot.number, board.centre(slot)) for slot in layout.signals]
        description = f"A diagram of a network. {net.size_in_words}."
        width = corner.real
        if footer := self._notes.footer:
            groups.append(Group([Text(complex(_MARGIN, height), footer, anchor="start")]))
            width, height = max(width, text_width(footer, 15) + 2 * _MARGIN), height + 24
        return legend.under(Scene(width, height, groups, description), net, self._strokes)

    # Sizes

    def _room(self, slot: Slot) -> tuple[float, float]:
        if slot.kind != "signal":
            return 14 + self._spare / 3, 14 + self._spare / 3
        loops = LOOP_HEIGHT * self._loops[slot.number] + 14 * (slot.number in self._loops)
        return RADIUS + 3 + loops + self._spare, RADIUS + 20 + self._spare

    def _gaps(self) -> Array:
        layout = self._layout
        gaps = np.full(len(layout.columns) - 1, 170.0)
        gaps[-1] = 100
        room = 1.6 if self._notes.links else 2.5  # in labels' widths
        for route, label in zip(layout.routes, [*self._labels, *[None] * len(layout.routes)]):
            for a, b in pairwise(route):
                gap = b.column - 1 if a.column < b.column or b.kind == "signal" else b.column
                rise = abs(layout.heights[a] - layout.heights[b])
                own = sum(label.widths) if label else 0
                gaps[gap] = max(gaps[gap], 90 + min(0.55 * rise, 600), room * own + 90)
        for slot in layout.signals[len(self._net.inputs) :]:
            near = slice(slot.column - 1, slot.column + 1)
            words = [self._captions[slot.number], *self._beside[slot.number]]
            gaps[near] = gaps[near].clip(_widest(words) + 30)
        return gaps

    def _taken(self, board: Board) -> Iterator[tuple[Point, float, float]]:
        for slot, caption in zip(self._layout.signals, self._captions):
            yield board.centre(slot), 2 * RADIUS + 14, 2 * RADIUS
            if caption and slot.column:
                yield board.centre(slot) + (RADIUS + 10) * 1j, text_width(caption, _NAME_SIZE), 14
            for line in self._notes_of(slot.number, board.centre(slot)):
                yield line.place, text_width(line.text, line.size), _NOTE_LINE

    # Words

    def _valued(self, name: str, signal: int) -> str:
        if self._values is None:
            return name
        return f"{name} = {brief(self._values[-1, signal], self._notes.digits)}"

    def _notes_of(self, signal: int, centre: Point) -> list[Text]:
        """Under the unit; but over the top one of a column, where no wire comes."""
        lines, slot = self._beside[signal], self._layout.signals[signal]
        column = self._layout.columns[slot.column]
        if len(column) > 1 and column[0] == slot:
            return _lines(centre - (RADIUS - 4 + _NOTE_LINE * len(lines)) * 1j, lines)
        return _lines(centre + (RADIUS + 12) * 1j, lines)

    def _caption(self, signal: int) -> str:
        net, unit = self._net, signal - len(self._net.inputs)
        name = shown(net.signals[signal])
        if unit < 0 or not net.boolean[signal]:
            name = self._valued(name, signal)
        if unit < 0:
            return name
        # An output's arrow bears its name, which will do if nothing else reads the unit.
        is_output = (net.signals[signal], signal) in zip(net.outputs, net.output_signals)
        parts = [
            "" if is_output and signal not in self._read else name,
            f"×{power_of_ten(self._scales[unit])}" * bool(self._scales[unit]),
            f"starts at {brief(net.initial[unit])}" * bool(net.initial[unit]),
        ]
        return ", ".join(filter(None, parts))

    # Shapes

    def _opacity(self, link: int) -> float:
        links = self._net.connections
        if self._values is None:
            return 1
        tick = max(len(self._values) - 1 - links.delays[link], 0)
        return 1 if self._values[tick, links.sources[link]] else _SILENT

    def _trunks(self, wires: list[Wire]) -> Iterator[Group]:
        """A shared lane has the stroke of its connections, if they all have the same."""
        users: dict[tuple[Slot, Slot], list[int]] = defaultdict(list)
        for link, wire in enumerate(wires):
            for step in wire.shared:
                users[step].append(link)
        for step, links in users.items():
            own = [link for link in links if link < len(self._strokes)]
            strokes = {self._strokes[link] if link in own else None for link in links}
            stroke = strokes.pop() if len(strokes) == 1 else None
            path = wires[links[0]].shared[step]
            curve = Curve(path, stroke.colour, dashed=stroke.dashed) if stroke else Curve(path, INK)
            opacity = max(map(self._opacity, own)) if own == links else 1
            yield Group([curve], "trunk", {"link": links[0]} if len(links) == 1 else {}, opacity)

    def _link(self, link: int, wire: Wire) -> Group:
        shapes = self._strokes[link].shapes(wire.last)
        return Group(shapes, "link", {"link": link}, self._opacity(link))

    def _label(self, link: int, wire: Wire, place: Point | None) -> Group:
        label, stroke = self._labels[link], self._strokes[link]
        own, tag = label.widths
        centre = (sum(wire.last) / 4 if place is None else place) - tag / 2
        top = centre - 1j * _NOTE_LINE * len(label.notes) / 2
        shapes: list[Shape] = [
            Box(centre, own, self._label_height - 3, 6, role="plate"),
            Text(top, label.weight, _WEIGHT_SIZE, stroke.colour, role="weight"),
            *_lines(top + 1j * _NOTE_LINE, label.notes),
        ]
        if label.delay:
            shapes += delay_tag(centre + (own + tag) / 2, label.delay)
        return Group(shapes, "label", {"link": link})

    def _signal(self, signal: int, centre: Point) -> Group:
        net, unit, caption = self._net, signal - len(self._net.inputs), self._captions[signal]
        value = None if self._values is None else self._values[-1, signal]
        lit = value is not None and value > 0 and (unit >= 0 or net.boolean[signal])
        lit = lit and not self._notes.units  # a step's numbers say more than a colour
        if unit < 0:
            centre += RADIUS - 3 - self._port / 2
            body = Box(centre, self._port, 44, 14, LIT if lit else FAINT, GREY, 1.4, "body")
            words = fitted(Text(centre, caption, _PORT_SIZE, role="value"), self._port - 10)
            return Group([body, words], "input", {"signal": signal})
        kind, bias = net.activations[unit], net.bias[unit] / 10.0 ** self._scales[unit]
        fill, line = (LIT, 3.2) if lit else (PAPER, 1.8)
        shapes: list[Shape] = [Box(centre, 2 * RADIUS, 2 * RADIUS, RADIUS, fill, INK, line, "body")]
        if kind in STEPS:
            threshold = ">" * (kind == Activation.STRICT) + brief(-bias)
            shapes.append(_fitted(centre, threshold, 19, "threshold"))
        else:
            name = "Σ" if kind == Activation.LINEAR else str(kind)
            shapes.append(_fitted(centre - 7j * bool(bias), name, 18 if len(name) == 1 else 13))
            added = "+" * bool(bias > 0) + brief(bias) if bias else ""
            shapes.append(_fitted(centre + 10j, added, 11, "bias", 36))
        shapes.append(Text(centre + (RADIUS + 10) * 1j, caption, _NAME_SIZE, GREY, role="name"))
        shapes += self._notes_of(signal, centre)
        return Group(shapes, "unit", {"signal": signal})


def _lines(top: Point, lines: Sequence[str], anchor: str = "middle") -> list[Text]:
    return [
        Text(top + 1j * _NOTE_LINE * k, line, _NAME_SIZE, INK, anchor)
        for k, line in enumerate(lines)
    ]


def _widest(lines: Sequence[str]) -> float:
    return max((text_width(line, _NAME_SIZE) for line in lines), default=0)


def _fitted(place: Point, text: str, size: float, role: str = "", width: float = 43) -> Text:
    return fitted(Text(place, text, size, role=role), width)
