"""A network as the page's evaluator takes it: its units, its text form and its classes."""

import colorsys
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

import numpy as np

from limen.drawing.diagram import output_names, unit_scales
from limen.drawing.style import SERIES, shown
from limen.network.activations import Activation
from limen.network.edits import unit_parts
from limen.network.encoding import CategoryColumn
from limen.network.labels import midpoint
from limen.network.network import Network
from limen.support.names import quoted
from limen.support.numbers import written
from limen.syntax.text_writer import head_lines, tail_lines

_CLEAR_COLOURS = 8  # of the series, which show on a light page and on a dark one
_GOLDEN_TURN = 0.381966


def describe(net: Network, on_bits: bool = False, in_time: bool = False) -> dict[str, Any]:
    """The network, with its numbers as exact text, and its text form's other lines.

    With `on_bits`, real inputs too are set by switches. With `in_time`, it runs in ticks even
    if it has no delays. A unit's sources, delays and weights are places in `lists`, since a
    layer's units have the same sources, and unrolled steps the same weights.
    """
    links, units = net.connections, []
    spans = {unit: span for span in net.spans for unit in span}
    lists: list[list[Any]] = []
    places: dict[Hashable, int] = {}

    def shared(key: Hashable, make: Callable[[], list[Any]]) -> int:
        if key not in places:
            places[key] = len(lists)
            lists.append(make())
        return places[key]

    for unit, scale in enumerate(unit_scales(net)):
        part, typed = links.of(unit), net.wiring.typed.get(unit)
        sources, delays = links.sources[part], links.delays[part]
        same_weights = typed, links.weights[part].tobytes(), links.vetoes[part].tobytes()
        units.append(
            {
                "kind": net.activations[unit],
                "sources": shared(sources.tobytes(), sources.tolist),
                "delays": shared(("delays", delays.tobytes()), delays.tolist),
                "weights": shared(same_weights, partial(_weights, net, unit)),
                "bias": written(typed[-1] if typed else net.wiring.bias[unit].item()),
                "single": bool(net.wiring.single[unit]),
                "initial": net.initial[unit],
                "start": spans[unit].start,
                "end": spans[unit].stop,
                "note": net.notes[unit],
                "scale": scale,
            }
        )
    return {
        "names": list(map(shown, net.signals)),
        "quoted": list(map(quoted, net.signals)),
        "boolean": net.boolean.astype(int).tolist(),
        "switches": [on_bits or not real for real in net.real_inputs],
        "clocked": net.clocked or in_time,
        "units": units,
        "quotedOutputs": list(map(quoted, net.outputs)),
        "outputs": [*zip(output_names(net), net.output_signals)],
        "lists": lists,
        "head": list(head_lines(net)),
        "tail": list(tail_lines(net)),
    }


def _weights(net: Network, unit: int) -> list[str | None]:
    """None stands for a veto."""
    links, numbers = net.connections, map(written, unit_parts(net, unit)[0].values())
    return [None if veto else next(numbers) for veto in links.vetoes[links.of(unit)]]


def labels(net: Network) -> dict[str, Any] | None:
    """How outputs become a class. A lone sigmoid decides too, though its classes have no names."""
    units = np.array(net.output_signals) - len(net.inputs)
    kinds = {net.activations[unit] if unit >= 0 else None for unit in units.tolist()}
    decides = kinds == {Activation.SIGMOID} and len(units) == 1 and net.error is None
    if net.classes is None and not decides:
        return None
    return {
        "names": list(map(shown, net.classes or (0, 1))),
        "named": net.classes is not None,
        "boolean": net.output_type is bool,
        "chances": decides or kinds == {Activation.SOFTMAX},
        "midpoint": midpoint(net),
    }


def categories(net: Network) -> list[dict[str, Any]]:
    """The columns of text, each with the inputs of which at most one is on."""
    if (encoding := net.meaning.encoding) is None:
        return []
    return [
        {
            "name": shown(column.name),
            "inputs": list(span[: len(column.categories)]),
            "categories": list(map(shown, column.categories)),
        }
        for column, span in zip(encoding.columns, encoding.spans)
        if isinstance(column, CategoryColumn)
    ]


def colours(count: int) -> list[str]:
    """At least so many colours, no two the same.

    >>> len(set(colours(16)))
    16
    """
    found = list(SERIES[:_CLEAR_COLOURS])
    for k in range(len(found), count):
        red, green, blue = colorsys.hls_to_rgb(k * _GOLDEN_TURN % 1, (0.38, 0.68)[k % 2], 0.75)
        found.append(f"#{round(255 * red):02x}{round(255 * green):02x}{round(255 * blue):02x}")
    return found
