"""A network's shape at a glance: a dot for each signal, and a line for each connection."""

import numpy as np

from limen.network.network import Network

_WIDTH, _HEIGHT, _MARGIN, _LARGEST_DOT = 160, 90, 6, 3.5


def sketch(net: Network) -> str:
    """As SVG, with the levels from left to right."""
    levels, links = np.array(net.levels), net.connections
    x = _MARGIN + (_WIDTH - 2 * _MARGIN) * levels / max(net.depth, 1)
    y, radii = np.zeros((2, len(levels)))
    for level in np.unique(levels):
        count = np.count_nonzero(own := levels == level)
        # A lone unit stands off the middle, where a connection that skips it would hide.
        y[own] = _HEIGHT * (np.arange(count) + 0.5) / count if count > 1 else _lone(level, net)
        radii[own] = min(_LARGEST_DOT, 0.45 * _HEIGHT / count)
    lines = "".join(
        f"M{x[source]:.1f} {y[source]:.1f}L{x[signal]:.1f} {y[signal]:.1f}"
        for unit, signal in enumerate(range(len(net.inputs), len(levels)))
        for source in links.sources[links.of(unit)]
    )
    dots = "".join(map('<circle cx="{:.1f}" cy="{:.1f}" r="{:.1f}"/>'.format, x, y, radii))
    return (
        f'<svg class="sketch" viewBox="0 0 {_WIDTH} {_HEIGHT}" aria-hidden="true">'
        f'<path d="{lines}"/>{dots}</svg>'
    )


def _lone(level: int, net: Network) -> float:
    if level in (0, net.depth):
        return _HEIGHT / 2
    return _HEIGHT * (0.2 if level % 2 else 0.8)
