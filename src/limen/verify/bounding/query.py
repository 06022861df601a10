"""Collecting the units that a question is about, from networks and from formulas.

Equal units are kept once (structural hashing), so what two networks share cancels exactly.
"""

import math
import sys
from collections.abc import Sequence
from fractions import Fraction
from typing import final

import numpy as np

from limen.network.activations import Activation
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import NetworkError
from limen.support.numbers import FLOAT_INTEGERS, Exact, as_float, exact, whole_multiples
from limen.syntax.linear import Linear, total
from limen.verify.bounding.layers import Neuron
from limen.verify.bounding.logic import ALWAYS, NEVER, Cases, Inequality, Truth, every, some
from limen.verify.bounding.relaxations import (
    HINGE,
    IDENTITY,
    SOFTPLUS,
    Jump,
    Relaxation,
    Smooth,
    relaxation_of,
)

Amount = Linear[int]  # a constant plus a weighted sum of signals

_MOST_CASES = 256  # that a conjunction may multiply out to; past it, units do the logic
_MOST_XOR_CASES = 4
_MOST_UNFOLDINGS = 50  # of a comparison into one on an earlier unit
# By which a condition on a count is met. A relaxation may use all of it, so it is small.
_CONDITION_CLEARANCE = Fraction(1, 256)


class NoBounds(NetworkError):
    """No relaxation is known for an activation, or no float stands for a weight."""


def signal(number: int) -> Amount:
    """One signal alone."""
    return Linear({number: 1})


def constant(number: Exact) -> Amount:
    """One number alone."""
    return Linear({}, number)


@final
class Query:
    """Inputs, and the units and truths that are made from them.

    >>> query = Query(boolean=[False])
    >>> net = Network.parse("real inputs: x; y = relu(2*x - 1)")
    >>> query.network(net, query.inputs) == query.network(net, query.inputs)
    True
    """

    def __init__(self, boolean: Sequence[bool], categories: Sequence[Sequence[int]] = ()) -> None:
        self.inputs = list(range(len(boolean)))
        self.boolean = [*map(bool, boolean)]  # for each signal
        self.categories = tuple(np.array(members) for members in categories if len(members) > 1)
        self.neurons = [Neuron(IDENTITY, np.zeros(0, int), np.zeros(0), 0.0)] * len(boolean)
        self._known: dict[tuple[object, ...], int] = {}
        self._truths: dict[int, Truth] = {}  # of the signals that were made from one
        self._logits: dict[int, tuple[tuple[int, ...], int]] = {}  # a softmax's, and a unit's own

    # Numbers

    def network(self, net: Network, inputs: Sequence[int]) -> list[int]:
        """Add a network that reads these signals, and give the signals of its outputs."""
        if net.clocked:
            raise NetworkError("this network has delays; unroll it for some ticks first")
        groupings = {
            "softmax": self._softmax,
            "logsoftmax": self._log_softmax,
            "winner": self._winners,
        }
        links, first = net.connections, len(inputs)
        signals = np.array([*inputs, *[0] * net.n_units], int)
        for span in net.spans:
            activation = net.activations[span.start]
            grouping = groupings.get(activation)
            relaxation = IDENTITY if grouping else relaxation_of(activation)
            if relaxation is None:
                raise NoBounds(f"no bounds are known for {activation} units")
            made = []
            for unit in span:
                sources, weights = (
                    signals[links.sources[links.of(unit)]],
                    links.weights[links.of(unit)],
                )
                order = np.argsort(sources)
                if net.logical[unit] or not np.diff(sources[order]).all():
                    *numbers, bias = net.exact_numbers(unit)
                    terms = [Linear({s: w}) for s, w in zip(sources.tolist(), numbers)]
                    made.append(self.unit(relaxation, total([*terms, constant(bias)])))
                else:
                    own = sources[order], weights[order], float(net.wiring.bias[unit])
                    made.append(self._kept(Neuron(relaxation, *own)))
            signals[first + span.start : first + span.stop] = grouping(made) if grouping else made
        return signals[list(net.output_signals)].tolist()

    def unit(self, relaxation: Relaxation, amount: Amount) -> int:
        """The signal of a unit with this sum."""
        if isinstance(relaxation, Jump) and (
            whole := self._clear_of_zero(amount, relaxation.strict, Fraction(1, 2))
        ):
            relaxation, amount = Jump(strict=False), whole
        sources = sorted(amount.terms)
        numbers = (*(amount.terms[source] for source in sources), amount.constant)
        *weights, bias = floats = [as_float(number) for number in numbers]
        if any(own and abs(near) < sys.float_info.min for own, near in zip(numbers, weights)):
            raise NoBounds("a weight is too small for float64")
        typed = None if tuple(map(exact, floats)) == numbers else numbers
        return self._kept(
            Neuron(relaxation, np.array(sources, int), np.array(weights), bias, typed)
        )

    def larger(self, first: Amount, second: Amount) -> Amount:
        """max(first, second)"""
        excess = first.minus(second)
        if not excess.terms:
            return first if excess.constant > 0 else second
        return total([second, signal(self.unit(HINGE, excess))])

    def score(self, number: int) -> int:
        """A signal that rises with this one, and does not level off as it may."""
        if number in self._logits:
            return self._logits[number][1]
        (own,) = self._sum_of(number).terms if number >= len(self.inputs) else [number]
        return own

    def condition(self, inequality: Inequality) -> int:
        """A linear unit whose sum stands to 0 as the inequality's does."""
        amount = inequality.amount
        whole = self._clear_of_zero(amount, inequality.strict, _CONDITION_CLEARANCE)
        return self.unit(IDENTITY, whole or amount)

    def _kept(self, neuron: Neuron) -> int:
        relaxation, sources, weights, bias, typed = neuron
        key = relaxation, sources.tobytes(), weights.tobytes(), bias, typed
        if key not in self._known:
            self._known[key] = len(self.neurons)
            self.neurons.append(neuron)
            self.boolean.append(isinstance(relaxation, Jump))
        return self._known[key]

    def _clear_of_zero(self, amount: Amount, strict: bool, clearance: Fraction) -> Amount | None:
        """For a sum of Boolean signals, one with the same answer: a whole number plus this."""
        if not all(self.boolean[source] for source in amount.terms):
            return None
        weights, scale = whole_multiples(list(amount.terms.values()))
        if sum(map(abs, weights)) > FLOAT_INTEGERS:
            return None
        shift = amount.constant * scale
        whole = math.ceil(shift) - 1 if strict else math.floor(shift)
        return Linear(dict(zip(amount.terms, weights)), whole + clearance)

    def _sum_of(self, number: int) -> Amount:
        return signal(self._kept(self.neurons[number]._replace(relaxation=IDENTITY)))

    def _winners(self, sums: list[int]) -> list[int]:
        return [self.bit(self.wins([*map(signal, sums)], own)) for own in range(len(sums))]

    def _softmax(self, sums: list[int]) -> list[int]:
        sigmoid = relaxation_of(Activation.SIGMOID)
        assert sigmoid is not None
        if len(sums) == 1:
            return [self.unit(IDENTITY, constant(1))]
        return self._in_order_of(sums, [self.unit(sigmoid, odds) for odds in self._log_odds(sums)])

    def _log_softmax(self, sums: list[int]) -> list[int]:
        if len(sums) == 1:
            return [self.unit(IDENTITY, constant(0))]
        losses = [self.unit(SOFTPLUS, odds.times(-1)) for odds in self._log_odds(sums)]
        return self._in_order_of(sums, [self.unit(IDENTITY, Linear({k: -1})) for k in losses])

    def _in_order_of(self, sums: list[int], outputs: list[int]) -> list[int]:
        group = (*sums, *outputs)
        self._logits |= {output: (group, own) for output, own in zip(outputs, sums)}
        return outputs

    def _log_odds(self, sums: list[int], outside: Amount | None = None) -> list[Amount]:
        """Each sum, less the log of the others' powers. A tree of softplus units shares them."""
        half = len(sums) // 2
        if not half and outside is not None:
            return [signal(sums[0]).minus(outside)]
        odds = []
        for own, rest in ((sums[:half], sums[half:]), (sums[half:], sums[:half])):
            beside = self._log_of_powers(rest)
            odds += self._log_odds(
                own, beside if outside is None else self._log_add(outside, beside)
            )
        return odds

    def _log_of_powers(self, sums: list[int]) -> Amount:
        half = len(sums) // 2
        if not half:
            return signal(sums[0])
        return self._log_add(self._log_of_powers(sums[:half]), self._log_of_powers(sums[half:]))

    def _log_add(self, first: Amount, second: Amount) -> Amount:
        return total([second, signal(self.unit(SOFTPLUS, first.minus(second)))])

    # Truths

    def positive(self, amount: Amount, strict: bool = False) -> Truth:
        """amount >= 0, or amount > 0 if `strict`."""
        for _ in range(_MOST_UNFOLDINGS):
            if (settled := self._by_ranges(amount, strict)) is not None:
                return settled
            if len(amount.terms) == 1 and (only := next(iter(amount.terms))) in self._truths:
                return self._truths[only] if amount.terms[only] > 0 else ~self._truths[only]
            if (earlier := self._unfolded(amount, strict)) is None:
                break
            amount, strict = earlier
        holds, fails = Inequality.of(amount, strict), Inequality.of(amount.times(-1), not strict)
        return Truth(((holds,),), ((fails,),))

    def zero(self, amount: Amount) -> Truth:
        """amount == 0"""
        return self.all_of([self.positive(amount), self.positive(amount.times(-1))])

    def wins(self, scores: Sequence[Amount], own: int) -> Truth:
        """Whether this score is the first of the largest."""
        rivals = (rival for rival in range(len(scores)) if rival != own)
        return self.all_of([self.positive(scores[own].minus(scores[k]), k < own) for k in rivals])

    def all_of(self, truths: Sequence[Truth]) -> Truth:
        holds = [truth.holds for truth in truths]
        if math.prod(map(len, holds)) > _MOST_CASES and sum(len(each) > 1 for each in holds) > 1:
            holds = [cases if len(cases) == 1 else self._as_one_case(cases) for cases in holds]
        fails = [truth.fails for truth in truths]
        branches = sum(len(cases) for cases in fails if len(cases) > 1)  # a large box has none
        limits.require(branches, limits.PROPERTY_CASES, "cases in a property")
        return Truth(every(holds), some(fails))

    def any_of(self, truths: Sequence[Truth]) -> Truth:
        return ~self.all_of([~truth for truth in truths])

    def differ(self, first: Truth, second: Truth) -> Truth:
        """Exclusive or. A chain of them would double its cases at each step, so units take over."""
        first, second = (
            Truth(*map(self._as_one_case, (each.holds, each.fails)))
            if min(len(each.holds), len(each.fails)) > _MOST_XOR_CASES
            else each
            for each in (first, second)
        )
        holds = self.any_of([self.all_of([first, ~second]), self.all_of([~first, second])]).holds
        fails = self.any_of([self.all_of([first, second]), self.all_of([~first, ~second])]).holds
        return Truth(holds, fails)

    def bit(self, truth: Truth) -> int:
        """A signal that is 1 where the truth holds, and else 0."""
        number = self._threshold_units(truth.holds)
        self._truths[number] = truth
        return number

    def amount(self, truth: Truth) -> Amount:
        """As `bit`, but a plain number if the truth never varies."""
        if truth.holds and truth.fails:
            return signal(self.bit(truth))
        return constant(int(bool(truth.holds)))

    def _as_one_case(self, cases: Cases) -> Cases:
        fires = Linear({self._threshold_units(cases): 1}, -1)
        return ((Inequality.of(fires, strict=False),),)

    def _threshold_units(self, cases: Cases) -> int:
        def at_least(count: int, sources: list[int]) -> int:
            if len(sources) == 1:
                return sources[0]
            return self.unit(Jump(strict=False), total([*map(signal, sources), constant(-count)]))

        tests = ([self.unit(Jump(each.strict), each.amount) for each in case] for case in cases)
        return at_least(1, [at_least(len(case), case) for case in tests])

    def _by_ranges(self, amount: Amount, strict: bool) -> Truth | None:
        """The answer, if the activations' ranges alone give it."""
        ends: list[Exact | None] = [amount.constant, amount.constant]
        reached = True  # a smooth unit only ever nears the ends of its range
        for source, weight in amount.terms.items():
            relaxation = self.neurons[source].relaxation
            reached &= not isinstance(relaxation, Smooth)
            own = (0, 1) if self.boolean[source] else relaxation.range
            ends = [
                None if end is None or math.isinf(limit) else end + weight * exact(limit)
                for end, limit in zip(ends, own if weight > 0 else own[::-1])
            ]
        least, most = ends
        if least is not None and (least > 0 or (least == 0 and not (strict and reached))):
            return ALWAYS
        if most is not None and (most < 0 or (most == 0 and (strict or not reached))):
            return NEVER
        return None

    def _unfolded(self, amount: Amount, strict: bool) -> tuple[Amount, bool] | None:
        """The same comparison on the sums of the units that it reads, which is easier to bound."""
        if len(amount.terms) == 2 and not amount.constant and not sum(amount.terms.values()):
            first, second = (self._logits.get(source) for source in amount.terms)
            if first and second and first[0] == second[0]:
                return Linear(dict(zip((first[1], second[1]), amount.terms.values()))), strict
        if len(amount.terms) != 1:
            return None
        ((source, weight),) = amount.terms.items()
        relaxation, level = self.neurons[source].relaxation, Fraction(-amount.constant) / weight
        if isinstance(relaxation, Jump):
            return self._sum_of(source).times(weight), relaxation.strict == (weight > 0)
        if relaxation is HINGE:
            return total([self._sum_of(source).times(weight), constant(amount.constant)]), strict
        if isinstance(relaxation, Smooth) and level == _at_zero(relaxation):
            return self._sum_of(source).times(weight), strict
        return None


def _at_zero(relaxation: Smooth) -> float | None:
    """An S-shaped curve's value at its inflection, which a float holds exactly."""
    return relaxation.value(np.zeros(1)).item() if relaxation.inflection == 0 else None
