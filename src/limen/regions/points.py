"""Labelled points: a network that gets every row of a consistent table right."""

import warnings
from collections.abc import Sequence
from typing import Any, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.labels import as_decisions
from limen.regions.bodies import Body
from limen.regions.construction.peeling import Cut, peel
from limen.regions.construction.trees import tree_logic
from limen.regions.region_logic import RegionLogic
from limen.support.errors import InputError, OptionError, ReadError, excerpt
from limen.support.numbers import Array, exact
from limen.synthesis.collapse import fused
from limen.synthesis.constraints import Constraints
from limen.synthesis.options import Options
from limen.verify import driver
from limen.verify.coverage import GivenRows, Proof
from limen.verify.halfspaces import HalfSpace, plane_of
from limen.verify.problem import Outcome, Problem, Prover

_FEW_POINTS, _FEW_CUTS = 64, 12
_WORK = 3e9  # multiplications in one step of each fit


def class_outputs(classes: Sequence[Any]) -> tuple[list[int], tuple[str, ...]]:
    """The classes that get an output, and those outputs' names. Two classes need only one."""
    wanted = [1] if len(classes) == 2 else list(range(len(classes)))
    names = tuple(str(classes[index]) for index in wanted)
    if "" in names or len(set(names)) < len(names):
        raise InputError("labels must be distinct and not empty when written as text")
    return wanted, names


def _also_fused(logic: RegionLogic, options: Options) -> list[RegionLogic]:
    return [logic, logic.with_graph(fused(logic.graph, options.constraints))]


@final
class LabelledPoints(Body):
    """`lines` numbers the rows for messages."""

    def __init__(
        self, X: Array, y: Array, inputs: Sequence[str], lines: Array | None = None
    ) -> None:
        classes, self._y = np.unique(y, return_inverse=True)
        self.inputs, self.classes, self.X = tuple(inputs), tuple(classes.tolist()), X + 0.0
        self._wanted, self.outputs = class_outputs(self.classes)
        _, firsts, places = np.unique(self.X, axis=0, return_index=True, return_inverse=True)
        first = firsts[places.ravel()]
        for row in np.flatnonzero(self._y != self._y[first])[:1]:
            labels = " and ".join(excerpt(y[each]) for each in (first[row], row))
            if lines is None:
                raise InputError(f"rows {first[row]} and {row} are one point, labelled {labels}")
            raise ReadError(
                f"this point is also on line {lines[first[row]]}: {labels}", int(lines[row])
            )

    def contains(self, X: Array) -> Array:
        rows = {point: row for row, point in enumerate(map(tuple, self.X.tolist()))}
        try:
            return self.expected[[rows[*point] for point in X.tolist()]]
        except KeyError:
            raise InputError(
                "labelled points say nothing of other points; build a network, and run it"
            ) from None

    def constructions(self, options: Options) -> Sequence[RegionLogic]:
        # On a few points cuts do as well as a tree, whose library takes seconds to load.
        plain = (options.method, options.for_depth, options.constraints) == (
            None,
            False,
            Constraints(),
        )
        few = plain and len(self._y) <= _FEW_POINTS
        if few and (peeled := peel(self.X, self._y, _FEW_CUTS, _WORK)):
            return _also_fused(self._decision_list(*peeled), options)
        tree = self._tree()
        if options.method == "textbook":
            return [tree]
        found = _also_fused(tree, options)
        peeled = peel(self.X, self._y, found[1].n_units, _WORK * options.effort)
        if peeled is not None:
            found += _also_fused(self._decision_list(*peeled), options)
        return found

    def provers(self) -> Sequence[Prover]:
        return [self._by_trying]

    @property
    def labels(self) -> Array:
        return np.array(self.classes)[self._y]

    @property
    def expected(self) -> Array:
        """(rows, outputs) of bools."""
        return self._y[:, None] == self._wanted

    def _by_trying(self, problem: Problem[Any]) -> Outcome:
        if problem.domain is not None:
            raise OptionError("domain does not apply to labelled points, of which each is tried")
        net = problem.net
        actual = as_decisions(net, net(self.X[:, problem.inputs]))[:, problem.outputs]
        for point in self.X[(actual != self.expected).any(axis=1)]:
            if driver.replay(problem, problem.witness(point)):
                return problem.witness(point)
        return Proof(GivenRows(len(self.X)), "each was tried")

    def _tree(self) -> RegionLogic:
        """Grown on ranks, which float32 holds exactly however close two values are."""
        from sklearn.tree import DecisionTreeClassifier

        values, ranks = zip(*(np.unique(column, return_inverse=True) for column in self.X.T))

        def largest_left(feature: int, threshold: float) -> float:
            low, high = values[feature][int(threshold) :][:2].tolist()
            return middle if low <= (middle := low / 2 + high / 2) < high else low

        model = DecisionTreeClassifier(criterion="entropy", random_state=0)
        with warnings.catch_warnings(action="ignore"):  # about classes with few points
            model.fit(np.array(ranks, np.float32).T, self._y)
        return tree_logic(model.tree_, self._wanted, largest_left)

    def _decision_list(self, cuts: list[Cut], otherwise: int) -> RegionLogic:
        """The first cut that holds a point gives its class."""
        planes = [
            plane_of([*map(exact, cut.weights.tolist()), -exact(cut.threshold)]) for cut in cuts
        ]
        graph = ThresholdGraph(len(cuts))
        for wanted in self._wanted:
            rest = int(otherwise == wanted)
            for literal, cut in zip(graph.inputs[::-1], cuts[::-1]):
                own = cut.label == wanted
                rest = graph.add([(literal ^ (not own), 1), (rest, 1)], 1 if own else 2)
            graph.outputs.append(rest)
        return RegionLogic([HalfSpace(plane) for plane in planes], graph.pruned())
