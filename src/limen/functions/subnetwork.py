"""The units that one output depends on, in a light form that is easy to make and to read."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, final

import numpy as np

from limen.network.builder import Builder, fresh_names
from limen.network.graph import cone
from limen.network.network import Network
from limen.support.errors import LimitError

MOST_UNITS = 1_000_000


@final
class TooManyUnits(LimitError):
    def __init__(self, estimate: float, at_least: bool = False) -> None:
        about = f"{'more than' if at_least else 'about'} {float(f'{estimate:.2g}'):,.0f}"
        super().__init__(
            f"this needs {about} units, where the limit is {MOST_UNITS:,}; allow a larger error"
        )


def require_units(estimate: float) -> None:
    if estimate > MOST_UNITS:
        raise TooManyUnits(estimate)


class RealUnit(NamedTuple):
    activation: str
    weights: Mapping[int, float]
    bias: float
    note: str = ""


@final
class Subnetwork:
    """Signals are the inputs and then the units. The last unit is the output."""

    def __init__(self, n_inputs: int) -> None:
        self.n_inputs = n_inputs
        self.units: list[RealUnit] = []

    @classmethod
    def of(cls, net: Network, signal: int, axes: Sequence[int]) -> Subnetwork:
        """`axes` has the place of each of the network's inputs."""
        first, links = len(net.inputs), net.connections
        starts, sources = links.starts.tolist(), links.sources.tolist()
        weights, biases = links.weights.tolist(), net.bias.tolist()
        part, places = cls(first), dict(enumerate(axes))
        for unit in np.flatnonzero(cone(net, [signal])[first:]).tolist():
            own = slice(starts[unit], starts[unit + 1])
            terms = dict(zip(map(places.__getitem__, sources[own]), weights[own]))
            places[first + unit] = part.add(net.activations[unit], terms, biases[unit])
        if signal < first:
            part.add("linear", {places[signal]: 1.0}, 0)
        return part

    @property
    def n_hidden(self) -> int:
        return len(self.units) - 1

    def add(
        self, activation: str, weights: Mapping[int, float], bias: float, note: str = ""
    ) -> int:
        self.units.append(RealUnit(activation, {s: w for s, w in weights.items() if w}, bias, note))
        return self.n_inputs + len(self.units) - 1

    def unit(self, signal: int) -> RealUnit:
        return self.units[signal - self.n_inputs]


def assemble(
    parts: Sequence[Subnetwork], inputs: Sequence[str], outputs: Sequence[str], **meaning: Any
) -> Network:
    builder, taken = Builder(), {*inputs, *outputs}
    numbered = fresh_names(taken)
    for name in inputs:
        builder.input(name, real=True)
    for part, output in zip(parts, outputs):
        names = list(inputs)
        for activation, weights, bias, note in part.units:
            is_last = len(names) == len(inputs) + part.n_hidden and output not in inputs
            terms = {names[source]: weight for source, weight in weights.items()}
            name = output if is_last else next(numbered)
            names.append(builder.unit(terms, bias, activation, name=name, note=note))
        builder.output(names[-1], output)
    return builder.build(**meaning)
