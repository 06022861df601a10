"""Questions for the verifier. Each answer has a status, a text, and what to draw on the plane."""

from typing import Any

import numpy as np

from limen import api
from limen.drawing.explorer.standard import verdict_data
from limen.network.encoding import NumberColumn
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.properties import Property
from limen.properties.domains import own_box
from limen.properties.explanation import explain
from limen.properties.robustness import robust
from limen.support import progress
from limen.support.errors import counted
from limen.support.numbers import Array
from limen.workbench.jobs.arguments import Place, misunderstood
from limen.workbench.jobs.networks import Held, network_of
from limen.workbench.uploads import Upload, Uploads

_SECONDS, _SECONDS_A_RADIUS = 60, 5
_MOST_RADII, _GROWTH, _CLOSE_ENOUGH = 16, 4, 1.03
_ALIKE = 2  # columns whose spreads differ by less are measured in their own units


def distance(uploads: Uploads, network: Held, row: list[float]) -> dict[str, Any]:
    """Bisect between a radius that is proved safe and one that holds another label."""
    net = network_of(uploads, network)
    centre = _point(net, row)
    if not any(net.real_inputs):
        return _flips(net, centre)
    scales, unit = _scales(net)
    safe, unsafe, other, radius = 0.0, np.inf, None, 1.0
    with progress.task("measuring", _MOST_RADII) as advance:
        for _ in range(_MOST_RADII):
            radii = {name: radius * s for name, s in zip(net.inputs, scales.tolist()) if s}
            verdict = robust(net, centre, radii, time_limit=_SECONDS_A_RADIUS)
            if verdict:
                safe = radius
            else:
                unsafe, other = radius, verdict if verdict.counterexample else other
            if unsafe <= _CLOSE_ENOUGH * safe:
                break
            middle = _GROWTH * safe if unsafe == np.inf else (safe + unsafe) / 2
            radius = float(f"{middle if safe else unsafe / _GROWTH:.3g}")
            advance(1)
    words = [f"No point within {safe:g}{unit} on every axis has another label"] if safe else []
    box = np.column_stack([centre - safe * scales, centre + safe * scales])
    found: dict[str, Any] = {"status": "proved" if safe else "unknown", "box": box.tolist()}
    if other is not None:
        point = _witness_row(net, other)
        gap = (abs(point - centre) / np.where(scales, scales, 1)).max()
        words.append(f"One at {gap:.3g} {_label_in(other)}")
        found["other"] = point.tolist()
    return found | {"text": ". ".join(words) or "No radius was decided in the time allowed"}


def _point(net: Network, row: list[float]) -> Array:
    if len(row) != len(net.inputs):
        raise misunderstood("the point does not have a value for each input")
    return np.array(row)


def _flips(net: Network, row: Array) -> dict[str, Any]:
    for count in range(1, len(row) + 1):
        verdict = robust(net, row, count, time_limit=_SECONDS_A_RADIUS)
        if verdict.counterexample is not None:
            flipped = np.array(net.inputs)[_witness_row(net, verdict) != row]
            text = f"It takes {counted(count, 'flip')}: with {', '.join(flipped)} turned over, it"
            return {"status": "proved", "text": f"{text} {_label_in(verdict)}"}
        if not verdict:
            return {"status": "unknown", "text": f"It takes at least {counted(count, 'flip')}"}
    return {"status": "proved", "text": "No flips change the label"}


def _scales(net: Network) -> tuple[Array, str]:
    """How far each input moves for a radius of 1, and that unit in words."""
    scales, encoding = np.array(net.real_inputs, float), net.meaning.encoding
    spreads = np.zeros(len(scales))
    for column, span in zip(encoding.columns, encoding.spans) if encoding else ():
        spreads[span[0]] = column.spread if isinstance(column, NumberColumn) else 0
    if spreads.any() and spreads.max() > _ALIKE * spreads[spreads > 0].min():
        return spreads, " standard deviations"
    return scales, ""


def _witness_row(net: Network, verdict: Verdict) -> Array:
    assert verdict.counterexample is not None
    return np.array([verdict.counterexample.inputs[name] for name in net.inputs], float)


def _label_in(verdict: Verdict) -> str:
    assert verdict.counterexample is not None
    actual = verdict.counterexample.actual
    return f"is {actual['label']}" if "label" in actual else "has other outputs"


def reason(
    uploads: Uploads,
    network: Held,
    row: list[float],
    shown: list[tuple[float, float] | None] | None = None,
) -> dict[str, Any]:
    """`shown` is the plot's box, which gives a range to an input that has none of its own."""
    net = network_of(uploads, network)
    box = own_box(net).T
    endless = {
        name: ends
        for name, own, ends in zip(net.inputs, box, shown or ())
        if ends and not np.isfinite(own).all()
    }
    found = explain(net, row=_point(net, row), domain=endless or None, time_limit=_SECONDS)
    ranges = [
        [value] * 2 if name in found else endless.get(name, own)
        for name, value, own in zip(net.inputs, row, box.tolist())
    ]
    reasons, _, proof = str(found).partition("\n")
    text = f"It is {reasons}. That holds {proof.removeprefix(found.verdict.status).strip()}"
    drawn = ranges if np.isfinite(ranges).all() else None
    return {"status": found.verdict.status, "text": text.replace("\n", "; "), "box": drawn}


def prove(
    uploads: Uploads,
    network: Held,
    text: str = "",
    domain: list[tuple[Place, str, str]] | None = None,
    file: Upload | None = None,
) -> dict[str, Any] | None:
    """A property, typed or in a file. `domain` has inputs' numbers, each with its typed ends."""
    net = network_of(uploads, network)
    typed = {place: (low, high) for place, low, high in domain or () if low or high}
    ends = {name: typed[place] for place, name in enumerate(net.inputs) if place in typed}
    spec = Property(text, ends) if file is None else api.read(uploads.path(file))
    return verdict_data(net, api.check(net, spec, time_limit=_SECONDS))
