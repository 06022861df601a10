"""One round of branch and bound: bound some subproblems, drop the empty, and split the rest.

Splitting the box of inputs suits few inputs. Splitting a unit at its kink suits many, and comes
to an end, since a network with every unit settled is linear.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import final

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.branching import estimated_losses, split_best
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.counterexamples import Falsifier
from limen.verify.bounding.duals import Certificate, ascend, certify
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.linear_bounds import Dependence, tighten
from limen.verify.bounding.linear_program import RelaxedProgram
from limen.verify.bounding.subproblems import Subproblems

_BOX_STEPS, _UNIT_STEPS = 4, 15  # of dual ascent
_STALLS_PER_INPUT = 3  # fruitless splits of a box, after which its units are split instead
_FEW_UNITS = 8  # with a gap, from which a linear program is worth its cost
_SMALL_NETWORK = 20_000  # weights, up to which linear bounds are redone after each unit's split


@final
@dataclass(frozen=True)
class Offspring:
    """What is left of some subproblems after a round. The most promising come last."""

    points: Array  # candidate counterexamples
    margins: Array
    splits: int
    boxes: list[Subproblems] = field(default_factory=list)  # to have their inputs split
    units: list[Subproblems] = field(default_factory=list)  # to have their units split
    ties: list[Subproblems] = field(default_factory=list)  # with nothing left to split


@final
class Splitter:
    """Works on the subproblems of one case. Several threads may call it at once."""

    def __init__(self, graph: LayerGraph, falsifier: Falsifier, allowance: Allowance) -> None:
        self._graph, self._falsifier, self._allowance = graph, falsifier, allowance

    @cached_property
    def _program(self) -> RelaxedProgram:
        return RelaxedProgram(self._graph)

    def split_boxes(self, nodes: Subproblems) -> Offspring:
        """Halve each box along the input that carries most of the relaxation's error."""
        graph = self._graph
        dependences: list[Dependence] = []
        tighten(graph, nodes, self._allowance, dependences=dependences)
        proof = certify(graph, nodes, ascend(graph, nodes, _BOX_STEPS, self._allowance).prices)
        self._shrink(nodes, proof)
        gaps = graph.gaps(nodes.low, nodes.high)
        low, high = nodes.low[:, graph.inputs], nodes.high[:, graph.inputs]
        blame = blame_inputs(abs(proof.gains) * gaps, dependences, high - low)
        unsettled = np.count_nonzero(gaps, axis=1)
        smooth = any(layer.relaxation.is_smooth for layer in graph.layers)
        nodes.stalls[:] = (nodes.stalls + 1) * (unsettled >= nodes.unsettled)
        nodes.unsettled[:] = np.minimum(unsettled, nodes.unsettled)

        alive = np.flatnonzero(~nodes.empty & (proof.bound <= 0))
        centres = low[alive] / 2 + high[alive] / 2
        points, margins = self._falsifier.margins(np.vstack([proof.corner[alive], centres]))
        alive = alive[np.argsort(margins.reshape(2, -1).max(axis=0))]
        patience = _STALLS_PER_INPUT * np.count_nonzero(low < high, axis=1) * (20 if smooth else 1)
        stalled = ((nodes.stalls >= patience) | (unsettled == 0))[alive]
        going = alive[~stalled]
        children = halved(graph, nodes[going], blame[going].argmax(axis=1))
        return Offspring(points, margins, len(going), [children], [nodes[alive[stalled]]])

    def split_units(self, nodes: Subproblems) -> Offspring:
        """Split each subproblem at the unit whose children have the best bounds."""
        graph = self._graph
        tighten(graph, nodes, self._allowance, substitute=graph.n_weights <= _SMALL_NETWORK)
        proof = certify(graph, nodes, ascend(graph, nodes, _UNIT_STEPS, self._allowance).prices)
        self._shrink(nodes, proof)
        alive = np.flatnonzero(~nodes.empty & (proof.bound <= 0))
        alive = alive[np.argsort(-proof.bound[alive])]
        nodes, gains, points = nodes[alive], proof.gains[alive], proof.corner[alive]
        gaps = graph.gaps(nodes.low, nodes.high)
        unsettled = np.count_nonzero(gaps, axis=1)

        alive = np.ones(len(nodes), bool)
        if (few := unsettled <= _FEW_UNITS).any():
            prices, points[few] = self._program.solve(nodes[few], self._allowance)
            alive[few] = certify(graph, nodes[few], prices).bound <= 0
        low, high = nodes.low[:, graph.inputs], nodes.high[:, graph.inputs]
        doubts = (0.6 - abs(points - 0.5)) * (graph.boolean & (low < high))
        by_unit = alive & (unsettled > 0)
        by_input = alive & ~by_unit & doubts.any(axis=1)
        children = [
            halved(graph, nodes[by_input], doubts[by_input].argmax(axis=1)),
        ]
        if by_unit.any():
            losses = estimated_losses(gains[by_unit], gaps[by_unit])
            children.append(split_best(graph, nodes[by_unit], losses, self._allowance))
        ties = nodes[alive & ~by_unit & ~by_input]
        splits = int(np.count_nonzero(by_unit | by_input))
        return Offspring(*self._falsifier.margins(points), splits, units=children, ties=[ties])

    def _shrink(self, nodes: Subproblems, proof: Certificate) -> None:
        """Cut from each box the slices in which its linear bound is already above 0."""
        inputs, boolean = self._graph.inputs, self._graph.boolean
        low, high, gains = nodes.low[:, inputs], nodes.high[:, inputs], proof.gains[:, inputs]
        room = -proof.constant - np.minimum(gains * low, gains * high).sum(axis=1)
        reach = room[:, None] / abs(gains) * (1 + 1e-12) + 1e-15 * (abs(low) + abs(high))
        reach[:, boolean] = np.floor(reach[:, boolean])
        top = np.where(gains > 0, np.fmin(high, low + reach), high)
        low[:] = np.where(gains < 0, np.fmax(low, high - reach), low)
        high[:] = top


def halved(graph: LayerGraph, nodes: Subproblems, inputs: Array) -> Subproblems:
    """Two children for each box, cut across its own one of these inputs."""
    rows, boolean = np.arange(len(nodes)), graph.boolean[inputs]
    middle = nodes.low[rows, inputs] / 2 + nodes.high[rows, inputs] / 2
    below, above = np.where(boolean, 0, middle), np.where(boolean, 1, middle)
    children = nodes.split(inputs, below, above, imposed=False)
    for members in graph.categories:
        on = children.low[:, members]
        children.high[:, members] *= on.sum(axis=1, keepdims=True) <= on
    return children


def blame_inputs(errors: Array, dependences: Sequence[Dependence], widths: Array) -> Array:
    """Each unit's error, shared out among the inputs by how far they move its sum."""
    owners, signals, slopes = map(np.concatenate, zip(*dependences))
    moves = slopes * widths[owners]
    own_errors = errors[owners, signals] + 1e-100
    shares = np.nan_to_num(moves * (own_errors / (moves.sum(axis=1) + 1e-100))[:, None])
    places = owners[:, None] * widths.shape[1] + np.arange(widths.shape[1])
    blame = np.bincount(places.ravel(), shares.ravel(), widths.size).reshape(widths.shape)
    return np.where(widths > 0, blame, -1)
