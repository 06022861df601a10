"""Exact synthesis: the fewest units for a small function, by asking for one fewer until none."""

from collections.abc import Iterator
from itertools import combinations, pairwise

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.support import limits, progress
from limen.support.errors import OptionError
from limen.synthesis.constraints import UNBOUNDED, Constraints
from limen.synthesis.exact_encoding import USUAL_WORK, Budget, CareRows, realise
from limen.synthesis.optimiser import optimise
from limen.synthesis.options import Options
from limen.verify.sat import OutOfWork

MOST_INPUTS = 8
_MOST_UNITS = 10


def fewest_units(circuit: Circuit, options: Options) -> tuple[ThresholdGraph, bool]:
    """The smallest graph found, and whether none is smaller."""
    limits.require(len(circuit.inputs), MOST_INPUTS, "inputs for the exact method")
    first = optimise(circuit, options, lambda graph: True)
    best = None if options.unmet(first.needs()) else first
    size = _MOST_UNITS + 1 if best is None else best.n_units
    rows, work = CareRows.of(circuit), int(options.effort * USUAL_WORK)
    with progress.task("searching", work) as advance:
        budget = Budget(work, advance)
        try:
            while size > 0:
                smaller = _at_most(min(size - 1, _MOST_UNITS), rows, options.constraints, budget)
                if smaller is None:
                    break
                best, size = smaller, smaller.n_units
            minimal = size <= _MOST_UNITS + 1 and not budget.passed_over
        except OutOfWork:
            minimal = False
    if best is None:
        raise OptionError("no network within these bounds was found")
    return best, minimal


def _at_most(
    units: int, rows: CareRows, constraints: Constraints, budget: Budget
) -> ThresholdGraph | None:
    """A shape with idle units covers the smaller sizes."""
    for layers in _shapes(units, len(rows.on), constraints):
        if (graph := realise(rows, layers, constraints, budget)) is not None:
            return graph.pruned()
    return None


def _shapes(units: int, n_outputs: int, constraints: Constraints) -> Iterator[tuple[int, ...]]:
    """The number of units at each level."""
    deepest = min(units, constraints.max_depth)
    if not units or (constraints.max_depth == UNBOUNDED and not constraints.layered):
        yield (1,) * units
        return
    for depth in range(1 if constraints.layered else deepest, deepest + 1):
        for cuts in combinations(range(1, units), depth - 1):
            layers = tuple(end - start for start, end in pairwise([0, *cuts, units]))
            if layers[-1] <= n_outputs or depth == 1:
                yield layers
    if constraints.layered:  # there, an idle unit has no place
        yield from _shapes(units - 1, n_outputs, constraints)
