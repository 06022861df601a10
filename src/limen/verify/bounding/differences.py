"""Differential verification: bounds on how far a network strays from a near copy (ReluDiff).

Relaxed apart, two copies of a unit may differ by all that their relaxations lose. So each unit of
the second network is written as its twin in the first, plus a change. That change is the change in
the sum times some slope of the activation, and is as small as the weights' differences are.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, final

import numpy as np

from limen.support import progress
from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph, Matrix, UnitLayer, matrix_of
from limen.verify.bounding.linear_bounds import Dependence, tighten
from limen.verify.bounding.relaxations import HINGE, IDENTITY, TINY, Envelope, Jump, Relaxation
from limen.verify.bounding.splitting import blame_inputs, halved
from limen.verify.bounding.subproblems import Subproblems

_SAMPLES = 64  # random points, at which units are paired by their sums
_NEAR = 0.25  # the share of a layer's sums that its twins may leave unexplained
_MOST_PAIRS = 1 << 25  # of units in two layers
_MOST_INPUTS = 32  # up to which boxes are split
_BATCH_CELLS = 1 << 14  # boxes times signals
_ROUNDING = 2.0**-44  # of the sums' ends, and of a smooth unit's slope


class _Twins(NamedTuple):
    """For each unit of a layer: its sum is about `scales` times that of one of `signals`."""

    relaxation: Relaxation
    signals: Array
    scales: Array


@final
@dataclass(frozen=True, eq=False)
class _Change(Relaxation):
    """value(twin + change) - value(twin), as a relation to the change. It has bounds only.

    The bounds on the twins' sums are read from `nodes`, where they are narrowed first.
    """

    twins: _Twins
    nodes: Subproblems

    def values_between(self, low: Array, high: Array) -> tuple[Array, Array]:
        flattest, steepest = self._slopes(low, high)
        least = np.minimum(flattest * low, steepest * low)
        return least, np.maximum(flattest * high, steepest * high)

    def envelope(self, low: Array, high: Array) -> Envelope:
        (flattest, steepest), chord = self._slopes(low, high), HINGE.envelope(low, high)
        turn, offset = ((steepest - flattest) * own for own in chord[2:])
        return Envelope(steepest - turn, -offset, flattest + turn, offset)

    def gap(self, low: Array, high: Array) -> Array:
        return np.ones_like(low)  # intervals do not see the two sums cancel

    def value(self, sums: Array) -> Array:
        raise NotImplementedError

    def slope(self, sums: Array, widths: Array) -> Array:
        raise NotImplementedError

    def least(self, gain: Array, price: Array, low: Array, high: Array) -> Array:
        raise NotImplementedError

    def _slopes(self, low: Array, high: Array) -> tuple[Array, Array]:
        """The least and the greatest, wherever either twin's sum can be."""
        relaxation, signals, scales = self.twins
        start, stop = scales * self.nodes.low[:, signals], scales * self.nodes.high[:, signals]
        margin = _ROUNDING * (abs(start) + abs(stop) + abs(low) + abs(high))
        start, stop = start + np.minimum(low, 0) - margin, stop + np.maximum(high, 0) + margin
        places = np.array([start, np.clip(0, start, stop), stop])
        slopes, error = relaxation.slope(places, places), _ROUNDING * relaxation.is_smooth
        known = np.isfinite(margin)
        flattest = np.where(known, np.maximum(slopes.min(axis=0) - error, 0), 0)
        return flattest, np.where(known, slopes.max(axis=0) + error, 1)


def stay_within(
    first: LayerGraph, second: LayerGraph, box: Array, tolerance: float, allowance: Allowance
) -> bool:
    """Whether two graphs' last sums could be proved this close. Raises `BudgetSpent`."""
    if (joined := _joined(first, second, box)) is None:
        return False
    graph, changes = joined
    waiting, size = (
        [Subproblems.of_boxes(graph, *box[:, None])],
        _BATCH_CELLS // graph.n_signals + 1,
    )
    with progress.task("proving", 1) as advance:
        while waiting:
            nodes, used = waiting.pop(), allowance.used
            if len(nodes) > size:
                waiting.append(nodes[:-size])
                nodes = nodes[-size:]
            layers = list(graph.layers)
            for index, twins in changes.items():
                layers[index] = replace(layers[index], relaxation=_Change(twins, nodes))
            dependences: list[Dependence] = []
            tighten(replace(graph, layers=tuple(layers)), nodes, allowance, dependences=dependences)
            reach = np.maximum(-nodes.low, nodes.high)[:, graph.conditions].max(axis=1)
            if (is_open := ~(reach < tolerance)).any():
                low, high = nodes.low[:, graph.inputs], nodes.high[:, graph.inputs]
                # Only another search can refute, so this one ends as soon as that looks possible.
                centres = np.where(graph.boolean, low, low / 2 + high / 2)
                apart = abs(first.sums(centres)[-1] - second.sums(centres)[-1]).max()
                free = np.count_nonzero(low < high, axis=1)[is_open]
                if not apart < tolerance or free.min() == 0 or free.max() > _MOST_INPUTS:
                    return False
                blame = blame_inputs(graph.gaps(nodes.low, nodes.high), dependences, high - low)
                waiting.append(halved(graph, nodes[is_open], blame[is_open].argmax(axis=1)))
            advance(allowance.used - used)
    return True


def _probed(graph: LayerGraph, box: Array) -> tuple[list[Array], list[Array]]:
    """Each layer's sums and values, where every unit that is not linear gives random values.

    Its true values might all be 0, and would then not tell the units that read it apart.
    """
    random = np.random.default_rng(0)
    points = random.uniform(box[0], box[1], (_SAMPLES, box.shape[1]))
    sums, values = [points], [points]
    for layer in graph.layers[1:]:
        sums.append(own := layer.sums(values))
        sizes = layer.relaxation.value(abs(own).mean(axis=0))
        values.append(own if layer.relaxation is IDENTITY else sizes * random.random(own.shape))
    return sums, values


def _joined(
    first: LayerGraph, second: LayerGraph, box: Array
) -> tuple[LayerGraph, dict[int, _Twins]] | None:
    """One graph whose last sums are the differences, and which of its layers hold changes.

    None unless the two have the same activations in the same order, and like sums.
    """
    kinds = [
        [own for own in each.layers if own.relaxation is not IDENTITY] for each in (first, second)
    ]
    if [own.relaxation for own in kinds[0]] != [own.relaxation for own in kinds[1]]:
        return None
    layers, changes = list(first.layers[:-1]), {}
    places, partners = [0], (first.layers.index(own) for own in kinds[0])

    def add_sums(layer: UnitLayer, less: tuple[Matrix, UnitLayer] | None = None) -> None:
        reads = {places[source]: matrix for source, matrix in layer.reads.items()}
        if less is not None:  # the twins' sums get a layer, so that all rounding is accounted for
            reads[len(layers)] = -less[0]
            layers.append(replace(less[1], relaxation=IDENTITY))
        layers.append(replace(layer, relaxation=IDENTITY, reads=reads))

    sums, values = _probed(first, box)
    own_values = values[:1]
    for layer in second.layers[1:-1]:
        own_sums = layer.sums(own_values)
        if layer.relaxation is IDENTITY:
            add_sums(layer)
            own_values.append(own_sums)
        else:
            index = next(partners)
            if (found := _nearest(layer.relaxation, own_sums, sums[index])) is None:
                return None
            (units, scales), count = found, len(layer.bias)
            own_values.append(scales * values[index][:, units])
            pairing = matrix_of(scales, np.arange(count), units, (count, sums[index].shape[1]))
            add_sums(layer, (pairing, first.layers[index]))
            signals = first.spans[index].start + units
            changes[len(layers) - 1] = _Twins(layer.relaxation, signals, scales)
            reads = {index: pairing, len(layers) - 1: _identity(count)}
            layers.append(UnitLayer(IDENTITY, reads, np.zeros(count), layer.origins))
        places.append(len(layers) - 1)
    last = second.layers[-1]
    add_sums(last, (_identity(len(last.bias)), first.layers[-1]))
    return replace(first, layers=tuple(layers)), changes


def _nearest(relaxation: Relaxation, sums: Array, twins: Array) -> tuple[Array, Array] | None:
    """Each unit's twin and scale. A ReLU's may be any from 0, since it passes through."""
    if isinstance(relaxation, Jump) or sums.shape[1] * twins.shape[1] > _MOST_PAIRS:
        return None
    products, squares = sums.T @ twins, (twins**2).sum(axis=0)
    scales = np.ones_like(products)
    if relaxation is HINGE:
        scales = np.maximum(products, 0) / (squares + TINY)
    units = (scales * (2 * products - scales * squares)).argmax(axis=1)
    scales = scales[np.arange(len(units)), units]
    is_near = np.linalg.norm(sums - scales * twins[:, units]) <= _NEAR * np.linalg.norm(sums)
    return (units, scales) if is_near else None


def _identity(count: int) -> Matrix:
    return matrix_of(np.ones(count), np.arange(count), np.arange(count), (count, count))
