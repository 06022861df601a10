"""Networks made from arrays, or from another network with a change."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from limen.network.activations import GROUPED
from limen.network.builder import Builder
from limen.network.network import Network
from limen.network.wiring import DenseBlock
from limen.support.errors import NetworkError, excerpt
from limen.support.numbers import Number, as_float, exact, survives_float

Link = tuple[str, int]  # a signal and a delay
Parts = tuple[dict[Link, Number], Number, list[Link]]  # weights, bias and vetoes


def stack_layers(
    layers: Sequence[tuple[ArrayLike, ArrayLike, str]],
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    real: bool,
    meaning: Mapping[str, Any],
) -> Network:
    try:
        shapes = [np.shape(weights) for weights, _, _ in layers]
        widths = [shapes[0][1], *(units for units, _ in shapes)]
    except TypeError, ValueError, IndexError:
        raise NetworkError(
            "each layer is (weights, bias, activation), with weights of shape (units, sources)"
        ) from None
    builder = Builder()
    names = [f"x{i}" for i in range(widths[0])] if inputs is None else inputs
    signals = [builder.input(name, real=real) for name in names]
    taken = set(signals)
    for depth, layer in enumerate(layers, 1):
        stem = "y" if depth == len(layers) else f"h{depth}_"
        names = (
            ["y"]
            if (stem, widths[depth]) == ("y", 1)
            else [f"{stem}{i}" for i in range(widths[depth])]
        )
        while not taken.isdisjoint(names):
            names = [name + "_" for name in names]
        signals = builder.layer(signals, *layer, names=names)
    if outputs is not None and len(outputs) != len(signals):
        raise NetworkError(f"{len(outputs)} output names do not fit a last layer of {len(signals)}")
    for signal, name in zip(signals, signals if outputs is None else outputs):
        builder.output(signal, name)
    return builder.build(**meaning)


def unit_parts(net: Network, unit: int) -> Parts:
    """A unit's weights, bias and vetoes, as the Builder takes them."""
    links = net.connections
    part = links.of(unit)
    numbers: Sequence[Number] = net.wiring.typed.get(unit) or [
        *links.weights[part].tolist(),
        net.wiring.bias[unit].item(),
    ]
    weights: dict[Link, Number] = {}
    vetoes: list[Link] = []
    for source, delay, veto, weight in zip(
        links.sources[part].tolist(), links.delays[part].tolist(), links.vetoes[part], numbers
    ):
        if veto:
            vetoes.append((net.signals[source], delay))
        else:
            weights[net.signals[source], delay] = weight
    return weights, numbers[-1], vetoes


def change_weight(
    net: Network, source: str | int, unit: str | int, value: Number, delay: int
) -> Network:
    signal = net.signal_index(source) if isinstance(source, str) else source
    target = net.signal_index(unit) - len(net.inputs) if isinstance(unit, str) else unit
    if not (0 <= target < net.n_units and 0 <= signal < len(net.signals)):
        raise NetworkError(f"no weight can lead from {excerpt(source)} to {excerpt(unit)}")
    for block in net.wiring.blocks_of[target]:
        row, column = target - block.first_unit, signal - block.first_source
        inside = block.delay == delay and 0 <= column < block.weights.shape[1]
        if inside and block.weights[row, column] and _fits(value, block, net.wiring.single[target]):
            matrix = block.weights.copy()
            matrix[row, column] = as_float(value)
            changed_block = replace(block, weights=matrix)
            dense = tuple(changed_block if each is block else each for each in net.wiring.dense)
            return edited(net, wiring=replace(net.wiring, dense=dense))

    key, changed = (net.signals[signal], delay), unit_parts(net, target)
    changed[0][key] = value
    if key in changed[2]:
        changed[2].remove(key)
    builder = with_inputs(net)
    for span in net.spans:
        parts = [changed if each == target else unit_parts(net, each) for each in span]
        add_like(builder, net, span, parts)
    return edited(with_outputs(builder, net))


def _fits(value: Number, block: DenseBlock, single: bool) -> bool:
    """Whether a block can hold a weight, to the precision in which its unit sums."""
    with np.errstate(over="ignore"):
        held = float(block.weights.dtype.type(as_float(value)))
    return survives_float(value) and (held == value or (single and np.isfinite(held)))


def edited(net: Network, **changes: Any) -> Network:
    """A copy with these fields changed, and without what was proved about the original.

    Every change that can alter what a network computes goes through here.
    """
    meaning = replace(changes.pop("meaning", net.meaning), error=None)
    return replace(net, **changes, meaning=meaning, verdict=None)


def with_inputs(net: Network) -> Builder:
    """A builder that has this network's inputs."""
    builder = Builder()
    for name, real in zip(net.inputs, net.real_inputs):
        builder.input(name, real=real)
    return builder


def with_outputs(
    builder: Builder, net: Network, moved: Mapping[str, str] | None = None, **fields: Any
) -> Network:
    """Finish with this network's outputs and fields. `moved` has the signals with new names."""
    for name, index in zip(net.outputs, net.output_signals):
        builder.output((moved or {}).get(net.signals[index], net.signals[index]), name)
    return builder.build(**net.meaning.stated() | fields)


def add_like(
    builder: Builder,
    net: Network,
    span: range,
    parts: Sequence[Parts] | None = None,
    names: Sequence[str] | None = None,
) -> None:
    """Add a unit or a group of the network, as it is or with other connections and names."""
    first, own = span.start, slice(span.start, span.stop)
    parts, names = parts or [unit_parts(net, unit) for unit in span], names or net.units[own]
    kind = net.activations[first]
    shared: dict[str, Any] = {"note": net.notes[first], "float32": net.wiring.single[first]}
    if kind in GROUPED:
        sums = [part[:2] for part in parts]
        builder.group(sums, kind, names=names, initial=net.initial[own], **shared)
    else:
        (weights, bias, vetoes), initial = parts[0], net.initial[first]
        builder.unit(weights, bias, kind, name=names[0], unless=vetoes, initial=initial, **shared)


def rewired(net: Network, span: range, read: Callable[[Link], Mapping[Link, int]]) -> list[Parts]:
    """These units' parts, where `read` gives the signed sum that now stands for each source."""
    parts = []
    for unit in span:
        weights, bias, vetoes = unit_parts(net, unit)
        own: dict[Link, Number] = {}
        for link, weight in weights.items():
            for new, sign in read(link).items():
                own[new] = exact(own[new]) + exact(sign * weight) if new in own else sign * weight
        parts.append((own, bias, [new for link in vetoes for new in read(link)]))
    return parts
