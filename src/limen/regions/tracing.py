"""From a threshold network over two inputs back to polygons."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from typing import Any

import shapely

from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.network import Network
from limen.regions.formula import Formula
from limen.regions.subdivision import Subdivision
from limen.regions.unfolding import unfold
from limen.support.errors import NetworkError, OptionError, listed
from limen.verify.cells import Cell, Corner, clipped
from limen.verify.halfspaces import Plane, plane_of, unsigned


def traced(net: Network, output: str | None, bounds: Sequence[float] | None) -> Any:
    if len(net.inputs) != 2:
        raise NetworkError(f"a shape needs two real inputs, and this network has {len(net.inputs)}")
    if output not in net.outputs and (output is not None or len(net.outputs) > 1):
        raise OptionError(f"name one of the outputs: {listed(net.outputs)}")
    formula = unfold(net, (0, 1), [0 if output is None else net.outputs.index(output)]).formula
    nowhere = Formula([], ThresholdGraph(0))
    nowhere.draft.outputs = [0]
    pieces = Subdivision(formula, nowhere, 2).differences()
    cells = [piece.cell for piece in pieces if piece.cell.dimension == 2]
    if bounds is not None:
        cells = [part for cell in cells if (part := clipped(cell, [bounds[:2], bounds[2:]]))]
    elif not all(cell.bounded for cell in cells):
        raise OptionError("this region has no end; give bounds=(left, bottom, right, top)")
    # Sides cancel exactly, so the cells leave no seams, as a union in floats would.
    lines = shapely.node(shapely.MultiLineString(list(_boundary(cells))))
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(lines)))
    if not len(faces):
        return shapely.Polygon()
    X = shapely.get_coordinates(shapely.point_on_surface(faces))
    return shapely.union_all(faces[formula.contains(X)[:, 0]])


def _boundary(cells: Sequence[Cell]) -> Iterator[list[tuple[float, float]]]:
    """The stretches that have a cell on just one side."""
    ends: dict[Plane, Counter[tuple[Fraction, Fraction]]] = defaultdict(Counter)
    for cell in cells:
        for (a, own), (b, other) in combinations(zip(cell.corners, cell.walls), 2):
            if own & other:
                ends[_through(a, b)].update((Fraction(x, w), Fraction(y, w)) for x, y, w in (a, b))
    for counts in ends.values():
        changes = sorted(point for point, count in counts.items() if count % 2)
        for stretch in zip(changes[::2], changes[1::2]):
            yield [(float(x), float(y)) for x, y in stretch]


def _through(a: Corner, b: Corner) -> Plane:
    return unsigned(plane_of([a[j] * b[k] - a[k] * b[j] for j, k in ((1, 2), (2, 0), (0, 1))]))
