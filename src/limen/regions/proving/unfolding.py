"""A piecewise-linear network, on each of its linear regions, as logic over half-spaces."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, final

import numpy as np

from limen.circuits.threshold_graph import ThresholdGraph
from limen.network.activations import Activation
from limen.network.graph import cone
from limen.network.network import Network
from limen.regions.proving.linear_regions import LinearRegion, LinearRegions, Signs
from limen.regions.proving.sign_tests import (
    NotPiecewiseLinear,
    SignTest,
    sign_tests,
    with_boolean_outputs,
)
from limen.regions.proving.slabs import Slab, width_of
from limen.regions.region_logic import RegionLogic
from limen.support.errors import NetworkError, excerpt
from limen.support.numbers import Exact, whole_multiples
from limen.verify.cells import Cell
from limen.verify.halfspaces import HalfSpace, plane_of

_MOST_SUMS = 256  # that the Boolean part of a unit with real inputs may take
_PRODUCTS_A_WORK, _TEST_WORK = 10, 30  # in the units of `Subdivision.work`


class Unfolded(NamedTuple):
    """A network on one linear region."""

    logic: RegionLogic
    slabs: Sequence[Slab | None]  # for each test; None where floats decide it exactly
    cell: tuple[Signs, Cell] | None  # None for all of space

    @property
    def read(self) -> list[tuple[HalfSpace, Slab | None]]:
        """The tests that matter."""
        pairs = ((self.logic.tests[s - 1], self.slabs[s - 1]) for s in self.logic.read_tests())
        return [(test, slab) for test, slab in pairs if isinstance(test, HalfSpace)]

    def widest_slab(self, reach: float) -> float:
        widths = (width_of(test.plane, slab.error, reach) for test, slab in self.read if slab)
        return max(widths, default=0)


class _Level(NamedTuple):
    """A sum that does not vary with the inputs. Within `error` of a tie, floats may be wrong."""

    constant: Exact
    error: Exact
    faithful: int  # the literal of a test that stands for: floats agree with exact arithmetic


class _Sloping(NamedTuple):
    """A sum that does. It has a half-space for each amount that its Boolean part may give."""

    cases: Sequence[tuple[Exact, int]]  # the amount, and the literal of the test


def require_real(net: Network) -> None:
    if net.clocked or not all(net.real_inputs):
        raise NetworkError("a region's network has no delays, and begins with `real inputs: x, y`")


@final
class Unfolding:
    """`axes` has each input's place, and `outputs` the places of the outputs that are wanted.

    The rounding of a level sum is bounded for coordinates up to `reach`. Without that, it is not.
    """

    def __init__(
        self, net: Network, axes: Sequence[int], outputs: Sequence[int], reach: float | None = None
    ) -> None:
        require_real(net)
        self._net, self._reach, self._first = with_boolean_outputs(net), reach, len(net.inputs)
        self._outputs = [net.output_signals[place] for place in outputs]
        self._units = np.flatnonzero(cone(self._net, self._outputs)[self._first :]).tolist()
        summing = [unit for unit in self._units if not self._net.logical[unit]]
        self._sign_tests = list(sign_tests(self._net, net, summing, axes))
        for place, signal in zip(outputs, self._outputs):
            if not self._net.boolean[signal]:
                raise NotPiecewiseLinear(f"the output {excerpt(net.outputs[place])} is not 0 or 1")
        self._regions, self._tests_made = LinearRegions(self._net, summing, axes), 0
        self.single = bool(net.wiring.single[summing].any())
        self.rectified = any(net.activations[unit] == Activation.RELU for unit in summing)

    @property
    def work(self) -> float:
        return self._regions.work / _PRODUCTS_A_WORK + _TEST_WORK * self._tests_made

    def __iter__(self) -> Iterator[Unfolded]:
        return map(self._unfolded, self._regions)

    def _unfolded(self, region: LinearRegion) -> Unfolded:
        tests: dict[tuple[HalfSpace, Slab | None], int] = {}
        sums = {
            (each.signal, each.rival): (each, self._sum(each, region, tests))
            for each in self._sign_tests
        }
        self._tests_made += len(sums)
        net, graph = self._net, _Graph(len(tests))
        decided: dict[tuple[int, int | None], int] = {}

        def literal(a: int, b: int | None) -> int:
            if (a, b) not in decided:
                decided[a, b] = graph.reaching_zero(*sums[a, b])
            return decided[a, b]

        rivals = {unit: group for group in net.groups for unit in group}
        for unit in self._units:
            signal = self._first + unit
            if net.logical[unit]:
                *weights, bias = net.exact_numbers(unit)
                terms = dict(zip(net.wiring.terms_of(unit)[0].tolist(), weights))
                strict = net.activations[unit] == Activation.STRICT
                graph.literals[signal] = graph.reaches(terms, -bias, strict)
            elif unit in rivals:  # it beats each earlier unit, and no later unit beats it
                others = [self._first + other for other in rivals[unit] if other != unit]
                wins = [
                    literal(o, signal) ^ 1 if o < signal else literal(signal, o) for o in others
                ]
                graph.literals[signal] = graph.all_of(wins)
            elif net.boolean[signal]:
                graph.literals[signal] = literal(signal, None)
        logic = RegionLogic([test for test, _ in tests], graph.giving(self._outputs))
        return Unfolded(logic, [slab for _, slab in tests], region.cell)

    def _sum(
        self, test: SignTest, region: LinearRegion, tests: dict[tuple[HalfSpace, Slab | None], int]
    ) -> _Level | _Sloping:
        """The half-spaces that it needs are added to `tests`."""

        def form(signal: int) -> list[Fraction]:
            return [Fraction(n, self._regions.scales[signal]) for n in region.sums[signal]]

        def literal(numbers: Sequence[Exact], strict: bool, slab: Slab | None) -> int:
            return 2 * tests.setdefault(
                (HalfSpace(plane_of(numbers), strict), slab), len(tests) + 1
            )

        *normal, constant = form(test.signal)
        if test.rival is not None:
            *normal, constant = (a - b for a, b in zip(form(test.signal), form(test.rival)))
        if not any(normal):
            if self._reach is None or test.sources <= region.idle or not test.error.any():
                return _Level(constant, 0, 1)
            most = Fraction(self._reach * test.error[:-1].sum() + test.error[-1])
            anywhere = Slab(("level", test.signal, test.rival), (*[0.0] * len(normal), 1.0))
            return _Level(constant, most, literal([0] * len(test.error), False, anywhere))
        error, cases = _scaled(test, max(map(abs, normal))), []
        for amount in _subset_sums(test.logical.terms, self._net.signals[test.signal]):
            key: Hashable = (test.key, test.sign * amount)
            slab = None if test.key is None else Slab(key, error)
            cases.append((amount, literal([*normal, constant + amount], test.strict, slab)))
        return _Sloping(cases)


@final
class _Graph:
    """A threshold graph over the tests, with the literal of each Boolean signal so far."""

    def __init__(self, n_tests: int) -> None:
        self._graph = ThresholdGraph(n_tests)
        self.literals: dict[int, int] = {}

    def reaches(self, weights: Mapping[int, Exact], need: Exact, strict: bool = False) -> int:
        *sizes, whole = whole_multiples([*weights.values(), need])[0]
        return self._graph.add(zip(map(self.literals.__getitem__, weights), sizes), whole + strict)

    def all_of(self, literals: Sequence[int]) -> int:
        return self._graph.add([(literal, 1) for literal in literals], len(literals))

    def any_of(self, literals: Sequence[int]) -> int:
        return self._graph.add([(literal, 1) for literal in literals], 1)

    def reaching_zero(self, test: SignTest, total: _Level | _Sloping) -> int:
        weights = test.logical.terms
        if isinstance(total, _Sloping) and not weights:
            return total.cases[0][1]
        if isinstance(total, _Sloping):
            # The more that the Boolean part gives, the wider the half-space that fires the unit.
            options = [[self.reaches(weights, amount), side] for amount, side in total.cases]
            return self.any_of([self.all_of(option) for option in options])
        exact = self.reaches(weights, -total.constant, test.strict)
        if not total.error:
            return exact
        surely = self.reaches(weights, total.error - total.constant, strict=True)
        perhaps = self.reaches(weights, -total.error - total.constant)
        if surely == perhaps:
            return exact
        right = self.all_of([total.faithful, exact])
        wrong = self.all_of([total.faithful ^ 1, exact ^ 1, perhaps])
        return self.any_of([surely, right, wrong])

    def giving(self, signals: Sequence[int]) -> ThresholdGraph:
        self._graph.outputs = [self.literals[signal] for signal in signals]
        return self._graph.pruned()


def _scaled(test: SignTest, largest_weight: Fraction) -> tuple[float, ...]:
    if not 1e-300 < largest_weight < 1e300:
        raise NotPiecewiseLinear("its sums are too large or too small for float64")
    scaled = np.nextafter(test.error / float(largest_weight), np.inf)
    return tuple(np.where(test.error > 0, scaled, 0).tolist())


def _subset_sums(weights: Mapping[int, Exact], name: str) -> list[Exact]:
    sums: set[Exact] = {0}
    for weight in weights.values():
        sums |= {each + weight for each in sums}
        if len(sums) > _MOST_SUMS:
            raise NotPiecewiseLinear(
                f"{excerpt(name)} mixes real inputs with too many Boolean signals"
            )
    return sorted(sums)
