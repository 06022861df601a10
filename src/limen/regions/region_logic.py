"""The form that regions and their networks share: threshold logic over tests of a point."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from operator import mul
from typing import Any, final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.threshold_graph import ThresholdGraph
from limen.engines.sliced import SlicedEngine
from limen.network.builder import Builder
from limen.network.network import Network
from limen.regions.balls import Ball
from limen.support.numbers import Array, exact, rounding_bound
from limen.synthesis.optimiser import optimise
from limen.synthesis.options import Options
from limen.verify.halfspaces import HalfSpace, float_weights

Test = HalfSpace | Ball

_BLOCK_CELLS, _FEWEST_ROWS = 1 << 22, 2048


@final
@dataclass(frozen=True)
class RegionLogic:
    """Signal k of the graph is `tests[k - 1]`."""

    tests: Sequence[Test]
    graph: ThresholdGraph
    notes: Mapping[int, str] = field(default_factory=dict)

    def with_graph(self, graph: ThresholdGraph) -> RegionLogic:
        return RegionLogic(self.tests, graph, self.notes)

    def read_tests(self) -> list[int]:
        """The signals of the tests that matter."""
        read = {source for unit in self.graph.units.values() for source in unit.weights}
        read.update(output >> 1 for output in self.graph.outputs)
        return sorted(signal for signal in read if 0 < signal <= len(self.tests))

    @property
    def n_units(self) -> int:
        return len(self.read_tests()) + self.graph.n_units

    @property
    def depth(self) -> int:
        return 1 + self.graph.depth

    def needs(self) -> dict[str, int]:
        needs, sides = self.graph.needs(), (t for t in self.tests if isinstance(t, HalfSpace))
        widest = max((sum(map(bool, side.plane[:-1])) for side in sides), default=0)
        return needs | {"max_depth": self.depth, "max_fan_in": max(needs["max_fan_in"], widest)}

    def optimised(self, options: Options) -> RegionLogic:
        """With the smallest logic found, for whatever values the tests may have."""
        return self.with_graph(optimise(Circuit.over(self.graph), options))

    def contains(self, X: Array) -> Array:
        """(rows, outputs), exactly. A float stands for the decimal that it prints as."""
        result = np.empty((len(X), len(self.graph.outputs)), bool)
        step = max(_FEWEST_ROWS, _BLOCK_CELLS // (1 + len(self.tests)))
        for start in range(0, len(X), step):
            block = X[start : start + step]
            bits = np.array([_passes(test, block) for test in self.tests], bool)
            self._engine.run(bits.reshape(-1, len(block)).T, result[start : start + step])
        return result

    @cached_property
    def _engine(self) -> SlicedEngine:
        gates, outputs, _ = Circuit.over(self.graph).lowered
        return SlicedEngine(gates, outputs)

    def network(self, inputs: Sequence[str], outputs: Sequence[str], **meaning: Any) -> Network:
        """A threshold unit for each half-space, and then the graph's."""
        builder, graph = Builder(), self.graph.upright()
        for name in inputs:
            builder.input(name, real=True)
        tests = dict(enumerate(self.tests, 1))
        if graph.depth == 1:  # the opposite half-space takes the place of an inverter
            for signal, (sources, threshold) in list(graph.units.items()):
                if len(sources) == 1 and not threshold:
                    (inverted,) = (tests[source] for source in sources)
                    assert isinstance(inverted, HalfSpace)
                    tests[signal] = inverted.negated()
                    del graph.units[signal]
        read = {s for unit in graph.units.values() for s in unit.weights}
        read.update(output >> 1 for output in graph.outputs)
        first = [signal for signal in tests if signal in read]
        called = graph.naming({}, [*first, *graph.units], inputs, outputs)
        for signal in first:
            test = tests[signal]
            assert isinstance(test, HalfSpace)
            *weights, bias = float_weights(test.plane)
            note = self.notes.get(signal, "")
            terms = dict(zip(inputs, weights))
            builder.threshold(terms, -bias, name=called[signal], strict=test.strict, note=note)
        graph.add_to(builder, called, outputs)
        return builder.build(**meaning)


def _passes(test: Test, X: Array) -> Array:
    """In floats where those leave no doubt, else in fractions.

    Against a bound on one input, the nearest float stands for the bound: 1/3 is at least 1/3.
    """
    with np.errstate(all="ignore"):
        if isinstance(test, Ball):
            own, centre = X[:, list(test.axes)], np.array(test.centre, float)
            totals = float(test.squared_radius) - ((own - centre) ** 2).sum(axis=1)
            sizes = 4 * (float(test.squared_radius) + ((abs(own) + abs(centre)) ** 2).sum(axis=1))
        else:
            *weights, bias = np.array(float_weights(test.plane), float)
            totals = X @ weights + bias
            if sum(map(bool, test.plane[:-1])) == 1:
                return totals > 0 if test.strict else totals >= 0
            sizes = abs(X) @ np.abs(weights) + abs(bias)
        result: Array = totals > 0
        doubtful = ~(abs(totals) > rounding_bound(sizes, np.array(X.shape[1] + 1)))
    for row in np.flatnonzero(doubtful):
        point = [*map(exact, X[row].tolist()), 1]
        if isinstance(test, Ball):
            squares = ((point[axis] - middle) ** 2 for axis, middle in zip(test.axes, test.centre))
            total = test.squared_radius - sum(squares)
        else:
            total = sum(map(mul, test.plane, point))
        result[row] = total > 0 if test.strict else total >= 0
    return result
