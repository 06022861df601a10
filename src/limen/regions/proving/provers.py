"""The provers of a region, in the order in which they are asked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.logic import Logic
from limen.regions.bodies import Solid
from limen.regions.inequalities import Inequalities
from limen.regions.proving.bands import DOUBLE, EPSILON, SINGLE, Band
from limen.regions.proving.cell_comparison import Agreement, CellComparison, first_witness
from limen.regions.proving.sign_tests import NotPiecewiseLinear
from limen.regions.proving.slabs import relative_error, width_of
from limen.regions.proving.subdivision import MOST_DIMENSIONS
from limen.regions.proving.unfolding import Unfolded, Unfolding, require_real
from limen.regions.proving.window import Window
from limen.support import progress
from limen.support.numbers import rounded_up
from limen.verify.coverage import EveryPoint, Proof
from limen.verify.halfspaces import HalfSpace, as_built
from limen.verify.problem import Outcome, Problem, Prover, Undecided, Witness
from limen.verify.ramps import through_ramps

if TYPE_CHECKING:
    from limen.regions.spec import Region

_WORK, _WORK_PER_TEST = 3_000_000, 3_000  # about two microseconds each
_PAIRS, _HALVINGS = 64, 16  # of points on the two sides of the boundary
_FINE = 1e-13  # of the reach: a band that only float64's own rounding has made


def by_sampling(problem: Problem[Region]) -> Witness | None:
    require_real(problem.net)
    solid = _solid(problem)
    return first_witness(problem, solid, solid.samples, problem.shared(_widest_band))


def by_logic(problem: Problem[Region]) -> Outcome:
    """Where each unit has one of the region's planes, as exactly as floats allow."""
    solid, unfolding = _solid(problem), problem.shared(_unfolding)
    if solid.polytopes is None or isinstance(unfolding, Undecided) or unfolding.rectified:
        return None
    (net,), wanted = unfolding, solid.polytopes
    sides = [test for test in wanted.tests if isinstance(test, HalfSpace)]
    literals = _literals(sides)
    if any(test not in literals for test, _ in net.read):
        return None
    graph = ThresholdGraph(len(sides))
    graph.outputs = graph.include(net.logic.graph, [literals.get(t, 0) for t in net.logic.tests])
    circuit = Circuit.over(wanted.graph)
    same = graph.network(circuit.inputs, list(circuit.outputs))
    if not Logic(circuit).verify(same, effort=problem.effort):
        return None
    rounded = (side.plane for side in sides if as_built(side.plane) != side.plane)
    moves = [width_of(plane, relative_error(plane, EPSILON), solid.reach) for plane in rounded]
    width = net.widest_slab(solid.reach) + max(moves, default=0)
    is_fine = width <= _FINE * solid.reach
    if wanted is not solid.logic and not is_fine:  # a polytope leaves only so much room
        return None
    return _proof(problem, problem.shared(_widest_band), width, "by its logic", flats=not is_fine)


def by_cells(problem: Problem[Region]) -> Outcome:
    solid, unfolding = _solid(problem), problem.shared(_unfolding)
    if isinstance(unfolding, Undecided):
        return None
    if len(solid.inputs) > MOST_DIMENSIONS:
        reason = f"past {MOST_DIMENSIONS} inputs, only the region's own planes are followed"
        return Undecided(f"beyond {len(solid.samples):,} random points: {reason}", False)
    budget = problem.effort * (_WORK + _WORK_PER_TEST * len(solid.logic.tests))
    if isinstance(parts := _linear_regions(unfolding, budget), Undecided):
        return parts
    comparison = CellComparison(problem, solid, parts, unfolding.single, budget)
    rounded = comparison.in_floats() if comparison.rounds and not unfolding.rectified else None
    if isinstance(rounded, Witness | Undecided):
        return rounded
    exact = comparison.exactly() if rounded is None or comparison.ties_matter else None
    if rounded is not None and not isinstance(exact, Witness):
        return _proof(problem, rounded.band, 0, "rounding included")
    if not isinstance(exact, Agreement):
        return exact
    width = max(part.widest_slab(solid.extent) for part in parts)
    proof = _proof(problem, exact.band, width, "in exact arithmetic")
    if isinstance(proof, Proof) and (comparison.rounds or unfolding.rectified):
        return proof.adding("rounding may also matter right at a unit's own line")
    return proof


def near_the_boundary(problem: Problem[Region]) -> Outcome:
    """For a network that cannot be unfolded: bisect between points inside and points outside."""
    solid, unfolding = _solid(problem), problem.shared(_unfolding)
    if not isinstance(unfolding, Undecided):
        return None
    sides = solid.contains(solid.samples)
    a, b, tried = solid.samples[:-1], solid.samples[1:], []
    apart = np.flatnonzero((sides[:-1] != sides[1:]).any(axis=1))[:_PAIRS]
    a, b = a[apart], b[apart]
    for _ in range(_HALVINGS if len(apart) else 0):
        tried.append(middle := a / 2 + b / 2)
        as_a = (solid.contains(middle) == sides[apart]).all(axis=1, keepdims=True)
        a, b = np.where(as_a, middle, a), np.where(as_a, b, middle)
    X = np.vstack(tried or [a])
    return first_witness(problem, solid, X, problem.shared(_widest_band)) or unfolding


def by_linear_bounds(problem: Problem[Region]) -> Outcome:
    """Within a domain, the verifier takes smooth units and any number of inputs."""
    solid = _solid(problem)
    if problem.domain is None or not isinstance(solid, Inequalities):
        return None
    from limen.regions.proving.clear_sides import compare  # which a build does not need

    band = problem.shared(_widest_band)
    outcome = compare(problem, solid.logic, band)
    if not isinstance(outcome, Proof):
        return outcome
    proof = _proof(problem, band, 0, outcome.method)
    return replace(proof, caveats=outcome.caveats) if isinstance(proof, Proof) else proof


PROVERS: Sequence[Prover] = (
    through_ramps,
    by_sampling,
    by_logic,
    by_cells,
    near_the_boundary,
    by_linear_bounds,
)


def _solid(problem: Problem[Region]) -> Solid:
    assert isinstance(problem.spec.body, Solid)
    return problem.spec.body


def _widest_band(problem: Problem[Region]) -> Band:
    """For when it is not known which planes the network has, or whether it rounds."""
    allowance = SINGLE if problem.net.wiring.single.any() else DOUBLE
    return _solid(problem).band(problem.tolerance or 0, allowance, None, rounds=True)


def _unfolding(problem: Problem[Region]) -> Unfolding | Undecided:
    solid = _solid(problem)
    try:
        return Unfolding(problem.net, problem.inputs, problem.outputs, solid.reach)
    except NotPiecewiseLinear as error:
        return Undecided(f"beyond {len(solid.samples):,} random points: {error}", False)


def _linear_regions(unfolding: Unfolding, budget: float) -> list[Unfolded] | Undecided:
    parts, done = list[Unfolded](), 0.0
    with progress.task("finding linear pieces", budget) as advance:
        for part in unfolding:
            if parts and unfolding.work > budget:
                return Undecided(f"with more than {len(parts):,} linear pieces")
            parts.append(part)
            advance(unfolding.work - done)
            done = unfolding.work
    return parts


def _literals(sides: Sequence[HalfSpace]) -> dict[object, int]:
    """For each side, and for the one that a unit built for it has, and for their opposites."""
    literals: dict[object, int] = {}
    for built in (True, False):
        for signal, side in enumerate(sides, 1):
            own = side._replace(plane=as_built(side.plane)) if built else side
            literals |= {own: 2 * signal, own.negated(): 2 * signal + 1}
    return literals


def _proof(
    problem: Problem[Region], band: Band, least: float, method: str, flats: bool = True
) -> Proof | Undecided:
    """`least` is a width that rounding needs. `flats` is as in `Solid.swallowed_by`."""
    solid, width = _solid(problem), max(band.width, least)
    given = (problem.tolerance, solid.tolerance)
    if width not in given:
        width = rounded_up(width, 2)
    if width and solid.swallowed_by(width, flats):
        reason = f"because the band of {width:.2g} in which nothing is claimed swallows the region"
        return Undecided(reason, more_effort=False)
    scope = EveryPoint(width, band.around, problem.shared(Window.of).name)
    proof = Proof(scope, method).adding(solid.caveat)
    if width and width not in given and "planes" in band.around:
        return proof.adding(f"past coordinates of {solid.reach:g}, rounding widens that")
    return proof
