"""Backpropagation through any differentiable network as it is written, a unit at a time."""

from typing import Any, NamedTuple

import numpy as np

from limen.learn import allowed
from limen.learn.by_hand.record import Step
from limen.learn.by_hand.targets import output_errors, wanted_outputs
from limen.network import edits, rows
from limen.network.network import Network
from limen.network.wiring import DenseBlock
from limen.support.errors import InputError, NetworkError, excerpt
from limen.support.numbers import Array


class _Terms(NamedTuple):
    """What one unit adds up."""

    sources: Array
    weights: Array


def _backpropagate(
    net: Network, terms: list[_Terms], values: Array, by_values: Array, deltas: Array
) -> None:
    """From the last unit to the first, add to `deltas` the loss's derivative by each unit's sum.

    `by_values` is its derivative by each signal's value, and at first has only the outputs' own.
    """
    for span in reversed(net.spans):
        signals = len(net.inputs) + np.array(span)
        activation = net.activations[span.start].record
        deltas[span] += activation.backward(values[signals], by_values[signals])
        for unit in span:
            np.add.at(by_values, terms[unit].sources, deltas[unit] * terms[unit].weights)


def step(
    net: Network,
    x: Any,
    target: Any,
    rate: float = 0.5,
    *,
    loss: str = "squared",
    biases: bool = True,
) -> Step:
    """Take one step of gradient descent on one row, with no scaling, and show every number.

    Each weight becomes weight - rate * delta * (its source's value). With one linear unit, that
    is the delta rule.

    Parameters
    ----------
    net : Network
        With no delays, and no threshold or winner units. It is not changed.
    x : sequence or mapping
        One row, as `net(x)` takes it.
    target : number, sequence, mapping or class
        What the outputs should be: in order, by name, or as one of the network's classes.
    rate : float
        The learning rate.
    loss : {"squared", "cross-entropy"}
        Half the sum of squared errors; or the loss by which classifiers learn, for outputs that
        are sigmoids or one softmax.
    biases : bool
        Whether the biases move too. Some worked examples hold them still.

    Returns
    -------
    Step
        It has `loss` and the new `network`, and prints as a table.

    Raises
    ------
    NetworkError
        If a unit has no derivative, or a connection has a delay.
    InputError, OptionError
        If the row, the target or an option does not suit the network.

    Examples
    --------
    >>> from limen import Network
    >>> done = step(Network.parse("real inputs: x; y = 0.5*x"), [2], 3, rate=0.1)
    >>> done.loss, done.weights[0].gradient, done.weights[0].new
    (2.0, -4.0, 0.9)
    """
    allowed.require("rate", rate, allowed.FROM_ZERO)
    allowed.require("loss", loss, allowed.one_of("squared", "cross-entropy"))
    _require_differentiable(net)
    table, _ = rows.as_inputs(net, x, {})
    if len(table) != 1:
        raise InputError(f"a step takes one row, not {len(table):,}")
    wanted = wanted_outputs(net, target)
    terms = [_terms_of(net, unit) for unit in range(net.n_units)]
    with np.errstate(over="ignore", invalid="ignore"):
        trace = net.trace(table[0])
        values = np.concatenate([table[0], trace.values], dtype=float)
        total, by_values, deltas = output_errors(net, trace.sums, values, wanted, loss)
        _backpropagate(net, terms, values, by_values, deltas)
        moved = [
            _Terms(sources, weights - float(rate) * delta * values[sources])
            for (sources, weights), delta in zip(terms, deltas)
        ]
        new_biases = net.bias - float(rate) * deltas if biases else net.bias
    if not all(np.isfinite(each).all() for each in (total, new_biases, *(w for _, w in moved))):
        raise InputError("the step's numbers are too large for floats")
    network = _with_numbers(net, moved, new_biases)
    after = network.trace(table[0])
    values_after = np.concatenate([table[0], after.values], dtype=float)
    return Step(
        before=net,
        network=network,
        rate=float(rate),
        loss_name=loss,
        loss=total,
        new_loss=output_errors(network, after.sums, values_after, wanted, loss)[0],
        x=values[: len(net.inputs)],
        target=wanted,
        sums=trace.sums,
        values=values[len(net.inputs) :],
        deltas=deltas,
        terms=tuple((old.sources, old.weights, new.weights) for old, new in zip(terms, moved)),
    )


def _require_differentiable(net: Network) -> None:
    if net.clocked:
        raise NetworkError("a step needs a network with no delays; unroll this one first")
    for name, activation in zip(net.units, net.activations):
        if activation.record.derivative is None:
            raise NetworkError(
                f"{excerpt(name)} is a {activation} unit, which has no gradient; "
                "make it a sigmoid, by net.to_sigmoid(gain) or `limen export NET --as sigmoid`"
            )


def _terms_of(net: Network, unit: int) -> _Terms:
    """A full layer's zeros are weights too, and so are those of a lone unit.

    The text form keeps no weight of 0, which is where the delta rule usually starts.
    """
    links = net.wiring.sparse
    sources, weights = [links.sources[links.of(unit)]], [links.weights[links.of(unit)]]
    for block in net.wiring.blocks_of[unit]:
        sources.append(np.arange(block.sources.start, block.sources.stop))
        weights.append(block.weights[unit - block.first_unit])
    written = _Terms(np.concatenate(sources), np.concatenate(weights, dtype=float))
    if net.n_units > 1 or net.wiring.dense:
        return written
    return _Terms(np.arange(len(net.inputs)), np.bincount(*written, len(net.inputs)))


def _with_numbers(net: Network, terms: list[_Terms], biases: Array) -> Network:
    """The same units with other weights, in the order of `_terms_of`."""
    builder = edits.with_inputs(net)
    matrices: dict[DenseBlock, list[Array]] = {block: [] for block in net.wiring.dense}
    for span in net.spans:
        parts: list[edits.Parts] = []
        for unit in span:
            (sources, weights), blocks = terms[unit], net.wiring.blocks_of[unit]
            for block in reversed(blocks):
                weights, row = np.split(weights, [-block.weights.shape[1]])
                matrices[block].append(row)
            links = [(net.signals[source], 0) for source in sources[: len(weights)]]
            parts.append((dict(zip(links, weights.tolist())), biases[unit].item(), []))
        edits.add_like(builder, net, span, parts)
    for block in net.wiring.dense:
        matrix = np.array(matrices[block], block.weights.dtype)
        builder.connect(net.units[block.units], net.signals[block.sources], matrix)
    return edits.edited(edits.with_outputs(builder, net))
