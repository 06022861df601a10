"""Where the threshold units that read real signals change their answer."""

import numpy as np

from limen.network.activations import STEPS
from limen.network.network import Network
from limen.support.numbers import Array, rounding_bound

FAR_AWAY = "far from where those lines meet, rounding widens that"

_FITTED_INPUTS = 16
_ONE_POINT = 1e-12  # lines that pass this near one point, beside its distance from 0, meet in it


def slopes(net: Network) -> Array:
    """For each threshold unit, how fast its sum changes across its line; 0 for other units."""
    links = net.connections
    real = np.abs(links.weights) * ~net.boolean[links.sources]
    largest = np.full(net.n_units, np.finfo(float).tiny)  # squares alone could overflow
    np.maximum.at(largest, links.targets, real)
    lengths = largest * np.sqrt(links.total(np.square(real / largest[links.targets])))
    return lengths * np.array([kind in STEPS for kind in net.activations], bool)


def extent(net: Network) -> tuple[Array, float]:
    """The point nearest to all the lines over the inputs, and how far they lie from it."""
    links, width, lengths = net.connections, len(net.inputs), slopes(net)
    lines = (lengths > 0) & (links.total((links.sources >= width) | (links.delays > 0)) == 0)
    if not lines.any() or width > _FITTED_INPUTS:
        return np.zeros(width), 1.0
    chosen, normals = lines[links.targets], np.zeros((net.n_units, width))
    normals[links.targets[chosen], links.sources[chosen]] = links.weights[chosen]
    normals, offsets = normals[lines] / lengths[lines, None], -net.bias[lines] / lengths[lines]
    centre = np.linalg.lstsq(normals, offsets)[0]
    reach, far = np.abs(normals @ centre - offsets).max(), np.abs(offsets).max()
    return centre, float(reach if reach > _ONE_POINT * far else far or 1)


def blur(net: Network, sizes: Array | None = None) -> Array:
    """For each threshold unit over real inputs, the distance by which rounding can move its line.

    That grows with the inputs: `sizes` bounds them, and by default they stay around the lines.
    """
    if sizes is None:
        centre, reach = extent(net)
        sizes = np.abs(centre) + 2 * reach
    links, lengths = net.connections, slopes(net)
    largest = np.append(np.where(net.real_inputs, sizes, 1), np.ones(net.n_units))
    magnitude = links.total(np.abs(links.weights) * largest[links.sources]) + np.abs(net.bias)
    single, double = (rounding_bound(magnitude, links.fan_in, kind) for kind in ("f4", "f8"))
    error = np.where(net.wiring.single, single, double)
    return np.divide(error, lengths, out=np.zeros(net.n_units), where=lengths > 0)


def clear_of_lines(net: Network, sums: Array, band: float) -> Array:
    """For sums (sequences, ticks, units), the sequences that stay further than the band."""
    return np.asarray(~(np.abs(sums) < band * slopes(net)).any(axis=(1, 2)))
