"""Lagrangian bounds, and projected gradient ascent on their multipliers (alpha-beta-CROWN).

Put any price on each equation `sum = weights . values + bias`. The problem then falls apart into
one small minimum for each unit, and their total is a bound. `certify` works that out with its
rounding covered, so prices may come from anywhere: from `ascend`, in float32, or from a solver.
"""

from typing import NamedTuple, final

import numpy as np

from limen.support.numbers import Array
from limen.verify.bounding.budget import Allowance
from limen.verify.bounding.layers import LayerGraph
from limen.verify.bounding.linear_bounds import rounding_slack
from limen.verify.bounding.subproblems import Subproblems

_SLOPE_RATE, _MULTIPLIER_RATE, _CONDITION_RATE = 0.5, 0.1, 0.1  # Adam's first steps
_LAST_RATE = 0.1  # the last step, as a share of the first
_MOMENTUM, _MEMORY = 0.7, 0.95
_SMALL = 1e-30


class Certificate(NamedTuple):
    """objective >= constant + gains[inputs] . input >= bound, throughout each subproblem.

    With no objective that is 0, so a bound above 0 shows that the subproblem is empty.
    """

    bound: Array
    constant: Array
    gains: Array  # (subproblems, signals): the coefficient on each signal's value
    corner: Array  # the input at which the bound is met


class Ascent(NamedTuple):
    """The best prices that were found, and about what bound and gains they give."""

    prices: Array
    bound: Array
    gains: Array


def certify(
    graph: LayerGraph, nodes: Subproblems, prices: Array, objective: Array | None = None
) -> Certificate:
    """The bound that any prices give on objective . sums. Both are (subproblems, signals)."""
    prices = prices.astype(float)
    gains: dict[int, Array] = {}
    for layer, span in zip(graph.layers[1:], graph.spans[1:]):
        layer.pass_back(prices[:, span], gains)
    net_prices = prices if objective is None else prices - objective
    all_gains, constant = np.zeros_like(prices), np.zeros(len(nodes))
    sizes: list[Array] = []
    for index, (layer, span) in enumerate(zip(graph.layers, graph.spans)):
        low, high = nodes.low[:, span].copy(), nodes.high[:, span].copy()
        gain = all_gains[:, span] = gains.get(index, np.zeros_like(low))
        if index:
            constant += layer.relaxation.least(gain, net_prices[:, span], low, high).sum(axis=1)
            constant += prices[:, span] @ layer.bias
            slack = rounding_slack(graph, layer.magnitudes(sizes) + np.maximum(-low, high))
            constant -= np.vecdot(abs(prices[:, span]) + abs(net_prices[:, span]), slack)
        least, most = layer.relaxation.values_between(low, high)
        sizes.append(np.maximum(-least, most))
    gain = all_gains[:, graph.inputs]
    corner = graph.corner(gain, nodes.low[:, graph.inputs], nodes.high[:, graph.inputs])
    bound = np.fmax(constant + np.vecdot(gain, corner), -np.inf)
    return Certificate(bound, constant, all_gains, corner)


def ascend(
    graph: LayerGraph,
    nodes: Subproblems,
    steps: int,
    allowance: Allowance,
    objective: Array | None = None,
) -> Ascent:
    """Improve `nodes.duals` by Adam, in float32.

    With no objective the aim is a bound above 0, and the conditions' multipliers add up to 1.
    """
    allowance.spend((steps + 2) * graph.work(len(nodes)))
    dual = _Lagrangian(graph.in_float32, nodes, objective)
    units = slice(graph.inputs.stop, None)
    duals = np.minimum(nodes.duals[:, units], dual.ceiling)
    best, best_prices = np.full(len(nodes), -np.inf), np.zeros(nodes.low.shape, np.float32)
    best_gains = np.zeros_like(best_prices)
    mean, square = np.zeros_like(duals), np.zeros_like(duals)
    for step in range(steps + 1):
        if objective is None:
            shares = duals[:, dual.conditions] + 1e-6
            duals[:, dual.conditions] = shares / shares.sum(axis=1, keepdims=True)
        value, gradient = dual.evaluate(duals)
        better = value > best
        best[better], best_prices[better, units] = value[better], dual.prices[better]
        nodes.duals[better, units], best_gains[better, units] = duals[better], dual.gains[better]
        if step == steps or (objective is None and best.min() > 0):
            break
        if step == 0:
            rates = dual.rates()
        if objective is None:
            pull = gradient[:, dual.conditions]
            pull -= pull.mean(axis=1, keepdims=True)
        mean *= _MOMENTUM
        mean += gradient
        square *= _MEMORY
        square += gradient * gradient
        unbiased = (1 - _MOMENTUM) / (1 - _MOMENTUM ** (step + 1))
        unbiased *= ((1 - _MEMORY ** (step + 1)) / (1 - _MEMORY)) ** 0.5
        move = mean / np.sqrt(square + _SMALL)
        move *= rates
        move *= unbiased * _LAST_RATE ** (step / steps)
        duals += move
        np.minimum(np.maximum(duals, 0, out=duals), dual.ceiling, out=duals)
    return Ascent(best_prices, best, best_gains)


@final
class _Lagrangian:
    """The bound as a function of the slopes and multipliers. Arrays have a column for each unit."""

    def __init__(self, graph: LayerGraph, nodes: Subproblems, objective: Array | None) -> None:
        first = graph.inputs.stop
        self.graph = graph
        self.spans = [slice(span.start - first, span.stop - first) for span in graph.spans]
        self.conditions = self.spans[-1]
        self.box = [ends[:, :first].astype(np.float32) for ends in (nodes.low, nodes.high)]
        self.objective = None if objective is None else objective[:, first:].astype(np.float32)
        low, high = nodes.low[:, first:], nodes.high[:, first:]
        self.widths = high - low
        self.side = nodes.side[:, first:].astype(np.float32)
        self.imposed = np.where(self.side > 0, low, high).astype(np.float32)
        self.ceiling = abs(self.side) * np.float32(1e30) + 1
        self.reach = np.zeros_like(self.side)
        # Each layer's upper line, and how the lower line differs from it when its slope is least.
        self.lines: dict[int, list[Array]] = {}
        for index in range(1, len(graph.layers) - 1):
            relaxation, span = graph.layers[index].relaxation, self.spans[index]
            ends = low[:, span].copy(), high[:, span].copy()
            lines, reach = relaxation.envelope(*ends), relaxation.reach(*ends)
            self.reach[:, span] = reach
            turn = lines.lower_slope * (reach == 0) - lines.upper_slope
            drop = lines.lower_offset - lines.upper_offset
            parts = lines.upper_slope, lines.upper_offset, turn, drop
            self.lines[index] = [part.astype(np.float32) for part in parts]
        self.prices = self.gains = self.side

    def evaluate(self, duals: Array) -> tuple[Array, Array]:
        """The bound and its gradient, by a pass back to the inputs and one forward again."""
        layers = self.graph.layers
        tilts, prices = duals * self.reach, -duals * self.side
        if self.objective is not None:
            prices += self.objective
        own_prices = prices.copy()
        self.prices, self.gains = prices, np.zeros_like(prices)
        gains: dict[int, Array] = {}
        layers[-1].pass_back(prices[:, self.conditions], gains)
        chosen = {}
        for index in range(len(layers) - 2, 0, -1):
            (slope, offset, turn, drop), span = self.lines[index], self.spans[index]
            gain = gains.pop(index) if index in gains else np.zeros_like(slope)
            self.gains[:, span] = gain
            rising = (gain > 0).astype(np.float32)
            chosen[index] = slope + rising * (turn + tilts[:, span]), offset + rising * drop
            price = prices[:, span] = gain * chosen[index][0] + prices[:, span]
            layers[index].pass_back(price, gains)
        values = [self.graph.corner(gains[0], *self.box) if gains else self.box[0]]
        sums = np.empty_like(prices)
        for index in range(1, len(layers)):
            own = sums[:, self.spans[index]] = layers[index].sums(values)
            if index in chosen:
                values.append(chosen[index][0] * own + chosen[index][1])
        excess = self.side * (self.imposed - sums)
        value = np.vecdot(own_prices, sums) + np.vecdot(duals * self.side, self.imposed)
        return value, excess + np.maximum(self.gains, 0) * self.reach * sums

    def rates(self) -> Array:
        """The size of each dual's first step. A multiplier's follows the gains in its layer."""
        rates = np.empty_like(self.side)
        for span in self.spans[1:]:
            gains = abs(self.gains[:, span])
            rates[:, span] = _MULTIPLIER_RATE * gains.max(axis=1, keepdims=True)
        if self.objective is None:
            rates[:, self.conditions] = _CONDITION_RATE
        else:
            spread = np.vecdot(abs(self.objective), self.widths)[:, None]
            rates = np.where(rates > 0, rates, _CONDITION_RATE * spread / (self.widths + _SMALL))
        return np.where(self.side == 0, _SLOPE_RATE, rates).astype(np.float32)
