"""All that the explorer's script is told about a network, as plain data."""

import math
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np

from limen import api
from limen.drawing import window
from limen.drawing.activity import as_rows, failing_inputs
from limen.drawing.diagram import Diagram, output_names, unit_scales
from limen.drawing.runs import Frame, frames_of, network_of
from limen.drawing.scene import as_svg
from limen.drawing.style import SERIES, shown
from limen.drawing.summary import summarise
from limen.drawing.truth import wanted
from limen.drawing.views import is_readable
from limen.network import rows
from limen.network.edits import unit_parts
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.regions import Region
from limen.support import limits
from limen.support.errors import InputError, OptionError
from limen.support.names import quoted
from limen.support.numbers import Array, written
from limen.transforms.relu import on_corners
from limen.verify.spec import Spec

_MOST_SIGNALS, _MOST_CONNECTIONS, _MOST_ROWS = 50_000, 1_000_000, 10_000
_TABLE_INPUTS, _SAMPLED_ROWS, _CURVE_POINTS = 10, 256, 800
_WORK = 6e7  # terms times probes: what a browser sums in a few tenths of a second


def contents(
    subject: Any,
    name: str,
    inputs: Any = None,
    spec: Spec | None = None,
    points: tuple[Any, Any] | None = None,
    domain: window.Domain | None = None,
    compact: bool = False,
) -> dict[str, Any]:
    net = on_corners(network_of(subject))
    frames = frames_of(subject) or [Frame(net, "")]
    limits.require(len(net.signals), _MOST_SIGNALS, "signals for the explorer")
    connections = sum(len(frame.net.connections) for frame in frames)
    limits.require(connections, _MOST_CONNECTIONS, "connections for the explorer")
    verdict = net.verdict if spec is None else api.check(net, spec)
    known = None if points is None else window.Points.of(net, points)
    plotted = not net.clocked and net.real_inputs in ((True,), (True, True))
    box, shapes = window.frame(net, spec, known, domain) if plotted else (None, None)
    X, start = _first_rows(net, inputs, verdict, box, shapes)
    limits.require(len(X), _MOST_ROWS, "rows of inputs for the explorer")

    probes, data = None, dict[str, Any]()
    if box is not None:
        side = int(
            np.clip(math.sqrt(_WORK / (len(net.connections) + 2 * len(net.signals))), 24, 240)
        )
        counts = [_CURVE_POINTS] if len(box) == 1 else [side, side]
        axes = [
            low + (np.arange(n) + 0.5) / n * (high - low) for n, (low, high) in zip(counts, box)
        ]
        probes = np.column_stack([each.ravel() for each in np.meshgrid(*axes)])
        data |= {"box": box.tolist(), "counts": counts, "square": window.true_to_scale(box)}
    elif not net.clocked and not any(net.real_inputs):
        probes = _table_rows(net, X)
        data["table"] = ["".join(map(str, row)) for row in probes.astype(int).tolist()]
    # A proved region is its own best standard, since it may differ within the proof's band.
    if spec is not None and probes is not None and not (verdict and isinstance(spec, Region)):
        # Some specifications say nothing of these probes: labelled points, or logic on a plane.
        with suppress(InputError, OptionError):
            targets = wanted(net, spec, probes)
            data["wanted"] = [_compact(value) for value in targets.ravel().tolist()]
    if known is not None:
        labels = list(map(shown, known.classes))
        chosen = slice(_MOST_ROWS)
        data["points"] = {
            "rows": known.X[chosen].tolist(),
            "kinds": known.kinds[chosen].tolist(),
            "colours": SERIES,
            "labels": labels,
        }
    noise = net.meaning.domain if net.clocked and net.domain else ()
    return data | {
        "name": name,
        "compact": compact,
        "verdict": "" if verdict is None else str(verdict),
        # Against logic, a smooth output counts by its nearer side.
        "error": getattr(spec, "error", None)
        or net.error
        or 0.499 * ("table" in data and "wanted" in data),
        "classes": net.classes and list(map(shown, net.classes)),
        "alphabet": net.alphabet,
        "noise": noise if np.isfinite(noise or 0).all() else (),
        "rows": X.tolist(),
        "start": start,
        "colours": window.output_colours(net) if len(net.outputs) > 1 else SERIES,
        "frames": [
            _frame(
                frame,
                compact,
                shapes if frame.net is net or not shapes else window.shapes(frame.net, box),
            )
            for frame in frames
        ],
    }


def describe(net: Network) -> dict[str, Any]:
    """The network, with its numbers as exact text, and its text form's other lines."""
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
        "units": units,
        "outputs": [*zip(output_names(net), net.output_signals)],
        "head": lines[:heads],
        "tail": lines[heads + len(net.spans) :],
    }


def _first_rows(
    net: Network, inputs: Any, verdict: Verdict | None, box: Array | None, shapes: Any
) -> tuple[Array, int]:
    """The rows or ticks that the page opens with, and the one that it shows."""
    if inputs is not None:
        return as_rows(net, inputs), 0
    if (failing := failing_inputs(verdict)) is not None and len(failing):
        X = as_rows(net, failing)
        return X, len(X) - 1
    if shapes and shapes[0]:
        row = np.array(shapes[0].point_on_surface().coords[0])
    else:
        row = np.zeros(len(net.inputs)) if box is None else box @ (0.4, 0.6)
    if box is not None:
        row = row.round(2 - int(np.floor(np.log10(np.ptp(box, axis=1).min()))))
    return row[None], 0


def _table_rows(net: Network, given: Array) -> Array:
    """Every row, or else those that were given and some others."""
    if (width := len(net.inputs)) <= _TABLE_INPUTS:
        return rows.counting(width, 0, 1 << width)
    others = np.random.default_rng(0).random((_SAMPLED_ROWS * (len(given) == 1), width)) < 0.5
    return np.vstack([given[:_SAMPLED_ROWS] > 0, others])


def _diagram(net: Network, compact: bool) -> str:
    if not is_readable(net) or (compact and np.bincount(net.levels).max() > 18):
        return as_svg(summarise(net))
    return as_svg(Diagram(net, np.ones((1, len(net.signals)))).scene())


def _frame(frame: Frame, compact: bool, shapes: list[Any] | None) -> dict[str, Any]:
    outlines = shapes and [[ring.tolist() for ring in window.rings(shape)] for shape in shapes]
    return {
        "network": describe(frame.net),
        "svg": _diagram(frame.net, compact),
        "caption": frame.caption,
        "row": frame.row,
        "outlines": outlines,
    }


def _compact(value: float) -> float | None:
    return None if not math.isfinite(value) else int(value) if value in (0, 1) else value
