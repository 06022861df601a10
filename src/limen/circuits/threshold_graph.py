"""A threshold logic network in its working form: mutable, with whole weights and no names.

Specifications are read into it, constructions make it, and the optimiser rewrites it.
"""

import copy
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, final

from limen.circuits.lowering import lower_threshold
from limen.circuits.xag import FALSE, TRUE, Gates
from limen.network.builder import Builder, fresh_names
from limen.network.network import Network


class ThresholdGate(NamedTuple):
    """Fires when the weighted sum of its signals is at least the threshold."""

    weights: dict[int, int]
    threshold: int

    @classmethod
    def summed(cls, terms: Iterable[tuple[int, int]], threshold: int) -> ThresholdGate:
        """From (literal, weight) pairs. Negations and constants go into the threshold."""
        weights: dict[int, int] = {}
        for literal, weight in terms:
            if literal & 1:
                threshold, weight = threshold - weight, -weight
            if literal > 1:
                weights[literal >> 1] = weights.get(literal >> 1, 0) + weight
        if 0 in weights.values():
            weights = {signal: weight for signal, weight in weights.items() if weight}
        return cls(weights, threshold)

    @classmethod
    def of(cls, terms: Iterable[tuple[int, int]], threshold: int) -> ThresholdGate:
        """`summed`, with the weights cut to what matters."""
        weights, threshold = cls.summed(terms, threshold)
        while True:
            sizes = [*map(abs, weights.values())]
            total = sum(sizes)
            need = threshold + (total - sum(weights.values())) // 2  # over positive literals
            if not 0 < need <= total:
                return cls({}, int(need > 0))
            # No weight need exceed what fires the unit alone, or what silences it alone.
            spare = total - need + 1
            if max(sizes) <= (most := min(need, spare)):
                break
            weights = {signal: max(-most, min(weight, most)) for signal, weight in weights.items()}
            total = sum(map(abs, weights.values()))
            need = need if need <= spare else total - spare + 1
            threshold = need - (total - sum(weights.values())) // 2
        if (common := math.gcd(*sizes)) > 1:
            weights = {signal: weight // common for signal, weight in weights.items()}
        return cls(weights, -(-threshold // common))

    def literal(self) -> int:
        """What a unit from `of` with fewer than two weights comes down to."""
        return next(iter(self.positive()[0]), 1 - self.threshold)

    def negated(self) -> ThresholdGate:
        return ThresholdGate(
            {signal: -weight for signal, weight in self.weights.items()}, 1 - self.threshold
        )

    def positive(self) -> tuple[dict[int, int], int]:
        """The same unit as positive weights on literals, and its threshold over those."""
        terms = {2 * signal + (weight < 0): abs(weight) for signal, weight in self.weights.items()}
        return terms, self.threshold - sum(weight for weight in self.weights.values() if weight < 0)


@final
class ThresholdGraph:
    """Signal 0 is false and signals 1 to n are the inputs. Literals are as in `Gates`."""

    def __init__(self, n_inputs: int) -> None:
        self.n_inputs = n_inputs
        self.inputs = list(range(2, 2 * n_inputs + 2, 2))
        self.units: dict[int, ThresholdGate] = {}  # each after those that it reads
        self.outputs: list[int] = []
        self._next = n_inputs + 1
        self._known: dict[tuple[object, ...], int] = {}

    def fresh_signals(self, count: int) -> range:
        self._next += count
        return range(self._next - count, self._next)

    def append(self, unit: ThresholdGate) -> int:
        """Add a unit just as it is. Gives its literal."""
        (signal,) = self.fresh_signals(1)
        self.units[signal] = unit
        return 2 * signal

    def add(self, terms: Iterable[tuple[int, int]], threshold: int) -> int:
        """The literal of a threshold over literals. No constant, copy or inverter is made."""
        unit = ThresholdGate.of(terms, threshold)
        if len(unit.weights) < 2:
            return unit.literal()
        flip = unit.weights[min(unit.weights)] < 0
        upright = unit.negated() if flip else unit
        key = (upright.threshold, *sorted(upright.weights.items()))
        if key not in self._known:
            self._known[key] = self.append(unit) ^ flip
        return self._known[key] ^ flip

    def include(self, other: ThresholdGraph, inputs: Sequence[int]) -> list[int]:
        """Add another graph's units, over these literals. Gives the literals of its outputs."""
        literals = dict(enumerate([0, *inputs]))
        for signal in other.living():
            weights, threshold = other.units[signal]
            literals[signal] = self.add(((literals[s], w) for s, w in weights.items()), threshold)
        return [literals[output >> 1] ^ (output & 1) for output in other.outputs]

    def with_units(self, units: Mapping[int, ThresholdGate]) -> ThresholdGraph:
        graph = ThresholdGraph(self.n_inputs)
        graph.units, graph.outputs, graph._next = dict(units), list(self.outputs), self._next
        return graph

    def with_outputs(self, outputs: Iterable[int]) -> ThresholdGraph:
        """A view of the same units, which is not to be added to."""
        graph = copy.copy(self)
        graph.outputs = list(outputs)
        return graph

    def lower(self, gates: Gates, inputs: Sequence[int]) -> dict[int, int]:
        """Add the units to `gates`, over these of its literals. Maps our literals to its."""
        lowered = {FALSE: FALSE, TRUE: TRUE}
        for own, literal in zip(self.inputs, inputs):
            lowered[own], lowered[own + 1] = literal, literal ^ 1
        for signal, (weights, threshold) in self.units.items():
            operands = [lowered[2 * source] for source in weights]
            literal = lower_threshold(gates, operands, list(weights.values()), threshold)
            lowered[2 * signal], lowered[2 * signal + 1] = literal, literal ^ 1
        return lowered

    def living(self) -> list[int]:
        """The units that an output depends on, each cone after the other and sources first."""
        done: dict[int, None] = {}
        for output in self.outputs:
            waiting = [(output >> 1, False)]
            while waiting:
                signal, ready = waiting.pop()
                if ready:
                    done[signal] = None
                elif signal in self.units and signal not in done:
                    waiting.append((signal, True))
                    waiting += [(source, False) for source in reversed(self.units[signal].weights)]
        return list(done)

    def pruned(self) -> ThresholdGraph:
        return self.with_units({signal: self.units[signal] for signal in self.living()})

    def tidied(self) -> ThresholdGraph:
        """A copy without dead units, constants, copies, inverters or units that are there twice."""
        graph = ThresholdGraph(self.n_inputs)
        graph.outputs = graph.include(self, graph.inputs)
        return graph.pruned()

    def levels(self) -> dict[int, int]:
        levels = dict.fromkeys(range(self.n_inputs + 1), 0)
        for signal, unit in self.units.items():
            levels[signal] = 1 + max(map(levels.__getitem__, unit.weights), default=0)
        return levels

    @property
    def n_units(self) -> int:
        """With those that `upright` adds."""
        outputs = set(self.outputs)
        negated = (o for o in outputs if o & 1 and (o ^ 1 in outputs or o >> 1 not in self.units))
        return len(self.units) + len([*negated]) + (0 in outputs)

    @property
    def n_hidden(self) -> int:
        return len(self.units.keys() - {output >> 1 for output in self.outputs})

    @property
    def depth(self) -> int:
        return max(self.levels().values())

    def needs(self) -> dict[str, int]:
        """The least value of each bound that would allow it."""
        rows = [unit.weights.values() for unit in self.units.values()]
        return {
            "max_weight": max((abs(weight) for row in rows for weight in row), default=0),
            "max_fan_in": max(map(len, rows), default=0),
            "max_depth": self.depth,
        }

    def readers(self) -> dict[int, list[int]]:
        readers: dict[int, list[int]] = {s: [] for s in (*range(self.n_inputs + 1), *self.units)}
        for signal, unit in self.units.items():
            for source in unit.weights:
                readers[source].append(signal)
        return readers

    def upright(self, excitatory: bool = False) -> ThresholdGraph:
        """A copy in which every output is a signal itself, not its negation or a bare constant.

        With `excitatory`, hidden units are turned to have mostly positive weights, as people write.
        """
        plain = {output >> 1 for output in self.outputs if not output & 1}
        turned = {output >> 1 for output in self.outputs} - plain & self.units.keys()
        free = self.units.keys() - plain - turned if excitatory else ()
        graph = self.with_units({})
        for signal, (weights, threshold) in self.units.items():
            threshold -= sum(weight for source, weight in weights.items() if source in turned)
            unit = ThresholdGate(
                {s: -w if s in turned else w for s, w in weights.items()}, threshold
            )
            if signal in free and sum(unit.weights.values()) < 0:
                turned.add(signal)
            graph.units[signal] = unit.negated() if signal in turned else unit
        made = {2 * signal + 1: 2 * signal for signal in turned}
        for output in self.outputs:
            if output not in made and (output & 1 or output < 2):
                source = graph.units.get(output >> 1, ThresholdGate({output >> 1: 1}, 1))
                made[output] = graph.append(
                    source.negated() if output > 1 else ThresholdGate({}, 1 - output)
                )
        graph.outputs = [made.get(output, output) for output in self.outputs]
        return graph

    def network(
        self, inputs: Sequence[str], outputs: Sequence[str], names: Mapping[int, str] | None = None
    ) -> Network:
        """With these names for its ports. `names` are wishes for those of hidden units."""
        graph, builder = self.upright(), Builder()
        called = {signal: builder.input(name) for signal, name in enumerate(inputs, 1)}
        called |= graph.naming(names or {}, list(graph.units), inputs, outputs)
        graph.add_to(builder, called, outputs)
        return builder.build()

    def naming(
        self,
        wishes: Mapping[int, str],
        signals: Sequence[int],
        inputs: Sequence[str],
        outputs: Sequence[str],
    ) -> dict[int, str]:
        """A name for each of these signals: that of its output, else its wish, else h1, h2, ..."""
        called: dict[int, str] = {}
        taken, unnamed = set(inputs), set(signals)
        for offers in (zip((output >> 1 for output in self.outputs), outputs), wishes.items()):
            for signal, name in offers:
                if signal in unnamed and name not in taken:
                    unnamed.remove(signal)
                    taken.add(called.setdefault(signal, name))
            taken.update(outputs)
        numbered = fresh_names(taken)
        return {signal: called.get(signal) or next(numbered) for signal in signals}

    def add_to(self, builder: Builder, called: Mapping[int, str], outputs: Sequence[str]) -> None:
        """Add an upright graph's units and outputs. `called` has every signal's name, in order."""
        place = {signal: index for index, signal in enumerate(called)}
        for signal, (weights, threshold) in self.units.items():
            terms = {called[s]: weights[s] for s in sorted(weights, key=place.__getitem__)}
            builder.threshold(terms, threshold, name=called[signal])
        for output, name in zip(self.outputs, outputs):
            builder.output(called[output >> 1], name)
