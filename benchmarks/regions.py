"""Region networks against Shapely, their size, and the way back to polygons.

python benchmarks/regions.py [shapes] [large] [countries] [pieces] [width]
"""

import json
import sys
import warnings
from functools import partial

import numpy as np
import shapely

import limen
from common import CORPUS, best_time, header, row, timed
from limen.regions.linear_pieces import linear_pieces

POINTS = 1_000_000
COLUMNS = "Shape", "Edges", "Units", "Verdict", "Build, s", "Shapely, ms", "limen, ms", "Ratio"


def n_edges(geometry):
    return len(shapely.get_coordinates(geometry)) - len(
        shapely.get_rings(shapely.get_parts(geometry))
    )


def coast(edges):
    """An island whose shore is rough at every scale."""
    chance, waves = np.random.default_rng(edges), np.arange(1, edges // 2 + 1)
    spectrum = np.exp(2j * np.pi * chance.random(len(waves))) / waves**1.2
    shore = np.fft.irfft([0, *spectrum], edges)
    points = np.exp(0.5 * shore / np.abs(shore).max() + 2j * np.pi * np.arange(edges) / edges)
    return shapely.Polygon(np.column_stack([points.real, points.imag]))


def timed_build(region):
    return timed(lambda: limen.build(region))


def against_shapely(name, geometry):
    net, seconds = timed_build(limen.Region(geometry))
    X = np.random.default_rng(0).uniform(*np.reshape(geometry.bounds, (2, 2)), (POINTS, 2))
    x, y = np.ascontiguousarray(X.T)
    shapely.prepare(geometry)
    assert np.array_equal(net(X)[:, 0], shapely.contains_xy(geometry, x, y))
    ours, theirs = best_time(lambda: net(X)), best_time(lambda: shapely.contains_xy(geometry, x, y))
    times = f"{seconds:.1f}", f"{theirs * 1e3:.0f}", f"{ours * 1e3:.1f}", f"{theirs / ours:.1f}x"
    row(name, n_edges(geometry), net.n_units, net.verdict.status, *times)


def each_country():
    text = (CORPUS / "shapes/ne_110m_admin_0_countries.geojson").read_bytes()
    return {each["properties"]["NAME"]: limen.Region(each) for each in json.loads(text)["features"]}


def shapes():
    regions = each_country()
    header(*COLUMNS)
    for name in ("Switzerland", "Italy", "Brazil", "Russia", "Canada"):
        against_shapely(name, regions[name].geometry)
    for edges in (200, 800):
        against_shapely("a rough island", coast(edges))


def large():
    header(*COLUMNS)
    against_shapely("a rough island", coast(10_000))


def countries():
    regions = each_country().values()
    nets, seconds = zip(*map(timed_build, regions))
    shares = [net.n_units / n_edges(region.geometry) for net, region in zip(nets, regions)]
    print(
        f"\n{len(nets)} countries: {np.mean(shares):.3f} units an edge, "
        f"{sum(bool(net.verdict) for net in nets)} proved, the widest band "
        f"{max(net.verdict.band for net in nets):.1g}, {sum(seconds):.0f} s in all"
    )


def pieces():
    """Of random ReLU classifiers, beside running them on the pixels of a picture."""
    window, pixels = (-2, -2, 2, 2), np.mgrid[-2:2:500j, -2:2:500j].reshape(2, -1).T
    header("Layers", "Pieces", "linear_pieces, ms", "Region.of, ms", "500 x 500 pixels, ms")
    for sizes in ((2, 16, 3), (2, 100, 3), (2, 64, 64, 3), (2, 128, 128, 128, 3)):
        chance, kinds = np.random.default_rng(0), [*["relu"] * (len(sizes) - 2), "softmax"]
        layers = [
            (chance.normal(size=(b, a)) / a**0.5, chance.normal(size=b) / 2, kind)
            for a, b, kind in zip(sizes, sizes[1:], kinds)
        ]
        net = limen.Network.from_layers(layers, classes=["a", "b", "c"])
        jobs = (
            partial(linear_pieces, net, window),
            partial(limen.Region.of, net, "a", window),
            partial(net, pixels),
        )
        times = (f"{best_time(job) * 1e3:.0f}" for job in jobs)
        row("-".join(map(str, sizes)), len(jobs[0]()), *times)


def width():
    """One hidden layer for the gallery's figure."""
    region = limen.gallery.get("figure").spec
    header("Hidden units", "Wrong area", "Seconds")
    for units in (4, 10, 30, 100):
        net, seconds = timed(partial(limen.build, region, hidden=(units,)))
        row(units, f"{net.verdict.wrong_area:.1%}", f"{seconds:.1f}")


PARTS = {part.__name__: part for part in (shapes, large, countries, pieces, width)}

if __name__ == "__main__":
    warnings.simplefilter("ignore")
    limen.set_threads(1)
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
