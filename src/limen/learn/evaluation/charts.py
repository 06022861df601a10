"""The report's two small charts, as SVG that takes its ink from the page around it."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.ticker import MaxNLocator

from limen.support.numbers import Array

_WIDTH, _HEIGHT = 560, 280
_LEFT, _RIGHT, _TOP, _BOTTOM = 72, 536, 16, 236  # of the plot within the picture
_COLOURS = "#0072b2", "#d55e00"
_MOST_POINTS = 2000


def lines(series: Mapping[str, Sequence[float]], across: str, up: str) -> str:
    """Each series against 1, 2, 3 and so on."""
    longest = max(map(len, series.values()))
    xs = _ticks(0, longest, whole=True)
    ys = _ticks(0, max(map(max, series.values())))
    marks = []
    for index, ((name, values), colour) in enumerate(zip(series.items(), _COLOURS)):
        places = _places(np.arange(1, len(values) + 1), np.array(values), xs, ys)
        points = " ".join(f"{x:.1f},{y:.1f}" for x, y in [*places, places[-1]])
        marks.append(
            f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="2" '
            'stroke-linecap="round" stroke-linejoin="round"/>'
        )
        if len(series) > 1:
            marks.append(_text(_RIGHT, _TOP + 16 * (index + 1), name, "end", colour))
    return _framed(marks, xs, ys, across, up)


def scatter(x: Array, y: Array, across: str, up: str) -> str:
    """A point for each pair, or for evenly spaced ones if they are many."""
    xs, ys = _ticks(x.min(), x.max()), _ticks(min(y.min(), 0), max(y.max(), 0))
    step = len(x) // _MOST_POINTS + 1
    marks = [
        f'<circle cx="{a:.1f}" cy="{b:.1f}" r="2.5" fill="{_COLOURS[0]}" opacity="0.5"/>'
        for a, b in _places(x[::step], y[::step], xs, ys)
    ]
    return _framed(marks, xs, ys, across, up)


def _ticks(low: float, high: float, whole: bool = False) -> Array:
    """Round numbers that reach past both ends."""
    return np.asarray(MaxNLocator(6, steps=[1, 2, 5, 10], integer=whole).tick_values(low, high))


def _places(x: Array, y: Array, xs: Array, ys: Array) -> list[tuple[float, float]]:
    across = np.interp(x, xs[[0, -1]], [_LEFT, _RIGHT])
    return list(zip(across.tolist(), np.interp(y, ys[[0, -1]], [_BOTTOM, _TOP]).tolist()))


def _framed(marks: Sequence[str], xs: Array, ys: Array, across: str, up: str) -> str:
    axes = []
    for value, (x, _) in zip(xs, _places(xs, xs, xs, ys)):
        axes.append(_text(x, _BOTTOM + 18, f"{value:g}"))
    for value, (_, y) in zip(ys, _places(ys, ys, xs, ys)):
        axes.append(_text(_LEFT - 8, y + 4, f"{value:g}", "end"))
        axes.append(
            f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}" stroke="currentColor" '
            f'opacity="{0.15 if value else 0.6}"/>'
        )
    axes.append(_text((_LEFT + _RIGHT) / 2, _HEIGHT - 6, across))
    axes.append(f'<g transform="rotate(-90)">{_text(-(_TOP + _BOTTOM) / 2, 12, up)}</g>')
    return (
        f'<svg viewBox="0 0 {_WIDTH} {_HEIGHT}" width="{_WIDTH}" role="img" '
        f'aria-label="{up} against {across}">{"".join([*axes, *marks])}</svg>'
    )


def _text(x: float, y: float, text: str, anchor: str = "middle", ink: str = "currentColor") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{ink}">{text}</text>'
