"""A network as the page's evaluator takes it: its units, its text form and its classes."""

import colorsys
from itertools import groupby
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

_CLEAR_COLOURS = 8  # of the series, which show on a light page and on a dark one
_GOLDEN_TURN = 0.381966


def describe(net: Network, on_bits: bool = False, in_time: bool = False) -> dict[str, Any]:
    """The network, with its numbers as exact text, and its text form's other lines.

    With `on_bits`, real inputs too are set by switches. With `in_time`, it runs in ticks even
    if it has no delays.
    """
    links, lines, units = net.connections, str(net).split("\n"), []
    spans = {unit: span for span in net.spans for unit in span}
    for unit, scale in enumerate(unit_scales(net)):
        weights, bias, _ = unit_parts(net, unit)
        part, numbers = links.of(unit), map(written, weights.values())
        units.append(
            {
                "kind": net.activations[unit],
                "sources": links.sources[part].tolist(),
                "delays": links.delays[part].tolist(),
                "weights": [None if veto else next(numbers) for veto in links.vetoes[part]],
                "bias": written(bias),
                "single": bool(net.wiring.single[unit]),
                "initial": net.initial[unit],
                "start": spans[unit].start,
                "end": spans[unit].stop,
                "note": net.notes[unit],
                "scale": scale,
            }
        )
    heads = len([*groupby(net.real_inputs)])
    return {
        "names": list(map(shown, net.signals)),
        "quoted": list(map(quoted, net.signals)),
        "boolean": net.boolean.astype(int).tolist(),
        "switches": [on_bits or not real for real in net.real_inputs],
        "clocked": net.clocked or in_time,
        "units": units,
        "quotedOutputs": list(map(quoted, net.outputs)),
        "outputs": [*zip(output_names(net), net.output_signals)],
        "head": lines[:heads],
        "tail": lines[heads + len(net.spans) :],
    }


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
