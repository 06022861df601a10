"""All that the explorer's script is told about a network, as plain data."""

import hashlib
import json
from contextlib import suppress
from typing import Any

import numpy as np

from limen import api
from limen.drawing import window
from limen.drawing.activity import as_rows
from limen.drawing.diagram import Diagram
from limen.drawing.explorer import description
from limen.drawing.explorer.faces import cues, face_of, white_value
from limen.drawing.explorer.passages import MOST_TICKS, passages
from limen.drawing.explorer.probes import ProbeGrid, slice_box, table_rows
from limen.drawing.explorer.standard import is_in_time, labelled_points, standard, verdict_data
from limen.drawing.overview import is_readable, outline
from limen.drawing.ring import mutual_weights
from limen.drawing.runs import Frame, frames_of, network_of
from limen.drawing.scene import as_svg
from limen.drawing.style import shown
from limen.functions import Function
from limen.network.encoding import CategoryColumn, NumberColumn, YesNoColumn
from limen.network.network import Network
from limen.network.rows import takes_bits
from limen.regions import Region
from limen.support import limits
from limen.support.numbers import Array
from limen.transforms.relu import on_corners
from limen.verify.spec import Spec

_MOST_SIGNALS, _MOST_CONNECTIONS = 50_000, 1_000_000
_MOST_POINTS = 2_000
_TALLEST_COMPACT = 18  # units in a column of a diagram


def contents(
    subject: Any,
    name: str,
    *,
    inputs: Any = None,
    spec: Spec | None = None,
    points: tuple[Any, Any] | None = None,
    domain: window.Domain | None = None,
    compact: bool = False,
    live: bool = False,
) -> dict[str, Any]:
    """The data of one figure. `limen.explore` describes the first options.

    A `compact` figure folds its editor away. A `live` one gets its verdicts from a server, so
    nothing is checked here.
    """
    net = network_of(subject)
    frames = frames_of(subject) or [Frame(net, "")]
    limits.require(len(net.signals), _MOST_SIGNALS, "signals for the explorer")
    connections = sum(frame.net.wiring.n_connections for frame in frames)
    limits.require(connections, _MOST_CONNECTIONS, "connections for the explorer")
    verdict = verdict_data(net, net.verdict if spec is None or live else api.check(net, spec))
    in_time = net.clocked or net.alphabet is not None or is_in_time(spec)
    if points is None and isinstance(spec, Region):
        points = labelled_points(net, spec)
    known = None if points is None else window.Points.of(net, points)
    # A network that only ever saw 0 and 1 has a table, unless it is asked about the plane.
    planar = any(net.real_inputs) and (points is not None or domain is not None)
    switched = takes_bits(on_corners(net)) and not planar
    face = face_of(net)
    # A plane through two pixels of a picture says nothing.
    plotted = not switched and not (face and len(net.inputs) > 2 and domain is None)
    grid, shapes = _plot(net, spec, known, domain) if plotted else (None, None)

    start: dict[str, Any]
    if net.meaning.vocabulary is not None:
        start = {"rows": [[0] * len(net.inputs)], "start": 0, "passages": passages(net, inputs)}
    else:
        if face and face["name"] == "memory":
            inputs = cues(net, getattr(subject, "patterns_", None) if inputs is None else inputs)
        start = _start(net, inputs, verdict and verdict["witness"], grid, shapes)
    limits.require(len(start["rows"]), MOST_TICKS, "rows of inputs for the explorer")
    labels = None if isinstance(spec, Function) else description.labels(net)
    data: dict[str, Any] = start | {
        "name": name,
        "compact": compact,
        "live": live,
        "face": face and face | {"full": white_value(net, start["rows"])},
        "verdict": verdict,
        "standard": standard(net, spec, grid and grid.rows),
        "labels": labels,
        "categories": description.categories(net),
        "points": known and _points(net, known, labels is not None),
        "colours": description.colours(
            max(len(net.outputs) + 1, len(known.classes) if known else 0)
        ),
        "firstColour": len(net.classes or net.outputs) - len(net.outputs),
        "latency": net.latency,
        "period": net.period,
        "noise": _noise(net),
        "frames": [
            {
                "network": description.describe(frame.net, switched, in_time),
                **_diagram(on_corners(frame.net) if switched else frame.net, compact),
                "caption": frame.caption,
                "row": frame.row,
                "outlines": _outlines(frame.net, grid, shapes, frame.net is net),
            }
            for frame in frames
        ],
    }
    if grid is not None:
        data |= grid.as_data()
    elif switched and not in_time:
        data["table"] = table_rows(len(net.inputs), np.array(start["rows"]))
    # Edits are kept under this key, so that they never land on another network.
    networks = json.dumps([name, *(frame["network"] for frame in data["frames"])])
    return data | {"key": None if live else hashlib.sha256(networks.encode()).hexdigest()[:24]}


def _plot(
    net: Network, spec: Spec | None, points: window.Points | None, domain: window.Domain | None
) -> tuple[ProbeGrid | None, list[Any] | None]:
    """The grid of the plot, if there is one, and the exact shapes in it."""
    if not net.clocked and net.real_inputs in ((True,), (True, True)):
        has_domain = net.domain is not None or isinstance(spec, Function)
        ends, shapes = window.frame(net, spec, None if has_domain else points, domain)
        return ProbeGrid.over(net, ends.tolist(), isinstance(spec, Function)), shapes
    box = slice_box(net, points, domain)
    return None if box is None else ProbeGrid.over(net, box, False), None


def _start(
    net: Network, inputs: Any, witness: Any, grid: ProbeGrid | None, shapes: list[Any] | None
) -> dict[str, Any]:
    """The text, the ticks or the rows that the page opens with, and the one that it shows."""
    if net.alphabet is not None and (inputs is None or isinstance(inputs, str)):
        text = inputs or (witness or {}).get("text", "")
        limits.require(len(text), MOST_TICKS, "characters for the explorer")
        return {"alphabet": net.alphabet, "text": text, "rows": [], "start": -1}
    if inputs is not None:
        return {"rows": as_rows(net, inputs).tolist(), "start": 0}
    if witness:
        return {"rows": witness["rows"], "start": len(witness["rows"]) - 1}
    row = _usual_row(net)
    if shapes and shapes[0]:
        row = np.array(shapes[0].point_on_surface().coords[0])
    elif grid is not None and net.meaning.encoding is None:
        row = np.array([0.4 * ends[0] + 0.6 * ends[1] if ends else 0 for ends in grid.box])
    for place, stops in enumerate(grid.stops if grid else ()):
        if stops:
            row[place] = stops[np.argmin(abs(np.array(stops) - row[place]))]
    return {"rows": [row.tolist()], "start": 0}


def _usual_row(net: Network) -> Array:
    """Zeros; or, for a network that was learned from a table, a typical row of that."""
    row, encoding = np.zeros(len(net.inputs)), net.meaning.encoding
    for column, span in zip(encoding.columns, encoding.spans) if encoding else ():
        if isinstance(column, NumberColumn | YesNoColumn):
            row[span[0]] = float(f"{column.fill:.4g}")
        elif isinstance(column, CategoryColumn) and column.categories:
            row[span[0]] = 1
    return row


def _noise(net: Network) -> Any:
    """The ranges from which a generator's inputs are drawn at each tick."""
    ranges = net.meaning.domain if net.clocked and net.meaning.vocabulary is None else None
    return ranges if ranges and np.isfinite(ranges).all() else ()


def _points(net: Network, points: window.Points, decides: bool) -> dict[str, Any]:
    """A point has a class, or for a real output a value. Of very many, some are shown."""
    chosen = slice(None, None, 1 + (len(points.X) - 1) // _MOST_POINTS)
    rows, kinds = points.X[chosen].tolist(), points.kinds[chosen]
    if not decides and net.output_type is not bool:
        with suppress(ValueError):
            return {"rows": rows, "values": np.array(points.classes, float)[kinds].tolist()}
    names = list(map(shown, points.classes))
    return {"rows": rows, "kinds": kinds.tolist(), "values": kinds.tolist(), "labels": names}


def _diagram(net: Network, compact: bool) -> dict[str, Any]:
    """Its SVG, and whether that shows each unit."""
    is_ring = mutual_weights(net) is not None
    is_tall = compact and np.bincount(net.levels).max() > _TALLEST_COMPACT
    if is_ring or is_tall or not is_readable(net):
        return {"svg": as_svg(outline(net)), "detailed": is_ring}
    scene = Diagram(net, np.ones((1, len(net.signals)))).scene()
    return {"svg": as_svg(scene), "detailed": True}


def _outlines(net: Network, grid: ProbeGrid | None, shapes: list[Any] | None, is_last: bool) -> Any:
    """The rings of each output's exact shape. `shapes` are those of a run's last network."""
    if net.output_type is not bool and description.labels(net) is None:
        return None  # plain numbers have no region
    if grid is not None and shapes and not is_last:
        shapes = window.shapes(net, np.array(grid.box))
    return shapes and [[ring.tolist() for ring in window.rings(shape)] for shape in shapes]
