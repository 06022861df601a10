"""A network as a trainable PyTorch module. Importing this file imports torch."""

from typing import Any, final

import numpy as np

from limen.exporters.precision import in_floats
from limen.exporters.stages import Read, Schedule, Stage, schedule
from limen.network.activations import BOOLEAN, STEPS, Activation
from limen.network.edits import with_inputs, with_outputs
from limen.network.network import Network
from limen.support.errors import InputError, NetworkError, OptionError
from limen.support.extras import imported
from limen.support.numbers import Array

torch = imported("torch", "to_torch")
Module: Any = torch.nn.Module
_TORCH_LAYERS = {name.lower(): layer for name, layer in vars(torch.nn).items()}


@final
class Perceptrons(Module):  # type: ignore[misc]
    """`module(x)` takes (..., inputs). With delays, `module(x, state)` gives the next state too.

    A threshold unit gives exactly 0 or 1, and passes on the gradient of a sigmoid.
    """

    def __init__(self, net: Network, dtype: Any = None, tolerance: float | None = None) -> None:
        if not isinstance(net, Network):
            raise OptionError("to_torch takes a Network")
        super().__init__()
        self._net, name, self._given, wanted, _ = in_floats(net, dtype, tolerance)
        steps, kind = (
            schedule(self._net, self._given, wanted, by_fan_in=False),
            getattr(torch, name),
        )
        self.inputs, self.outputs = net.inputs, net.outputs
        self.layers = torch.nn.ModuleList(
            _StageModule(steps, stage, kind) for stage in steps.stages
        )
        self.results = torch.nn.ModuleList(_Columns(steps, *each) for each in steps.results)
        self.register_buffer("_like", torch.zeros(0, dtype=kind), persistent=False)

    def forward(self, x: Any, state: Any = None) -> Any:
        x, clocked = torch.as_tensor(x, dtype=self._like.dtype), len(self._given) > 1
        if clocked and state is None:
            state = x.new_zeros((*x.shape[:-1], self._given[1]))
        tensors = [x] if state is None else [x, torch.as_tensor(state, dtype=x.dtype)]
        if [tuple(each.shape[-1:]) for each in tensors] != [(width,) for width in self._given]:
            wanted = " and a state of ".join(f"(rows, {width})" for width in self._given)
            raise InputError(f"expected the shape {wanted}")
        for layer in self.layers:
            tensors.append(layer(tensors))
        results = tuple(result(tensors) for result in self.results)
        return results if clocked else results[0]

    def to_network(self) -> Network:
        """The network with the weights as they now are, and its own names."""
        if len(self._given) > 1:
            raise NetworkError("a module with a state cannot come back; train net.unroll(ticks)")
        net, builder = self._net, with_inputs(self._net)
        tensors = [list(net.inputs)]
        self(torch.zeros(1, len(net.inputs)))  # pruning and weight norms make their weights anew
        for layer in self.layers:
            stage = layer.stage
            read = [tensors[t][column] for t, columns in stage.reads for column in columns.tolist()]
            weights, bias = (x.detach().cpu().double().numpy() for x in (layer.weight, layer.bias))
            tensors.append([net.units[unit] for unit in stage.units.tolist()])
            if stage.is_dense and read:
                builder.layer(read, weights, bias, stage.activation, names=tensors[-1])
                continue
            sums: list[tuple[dict[str, float], float]] = [({}, each) for each in bias.tolist()]
            for unit, source, weight in zip(stage.targets, stage.sources, weights.ravel().tolist()):
                sums[unit][0][read[source]] = sums[unit][0].get(read[source], 0) + weight
            builder.group(sums, stage.activation, names=tensors[-1])
        return with_outputs(builder, net, error=None)


@final
class _Columns(Module):  # type: ignore[misc]
    """Some columns of earlier tensors, side by side, and then in this order."""

    def __init__(self, steps: Schedule, reads: list[Read], order: Array | None = None) -> None:
        super().__init__()
        self._tensors = [read.tensor for read in reads]
        for index, read in enumerate(reads):
            columns = None if steps.is_whole(read) else torch.tensor(read.columns)
            self.register_buffer(f"columns{index}", columns, persistent=False)
        in_order = order is None or np.array_equal(order, np.arange(len(order)))
        self.register_buffer("order", None if in_order else torch.tensor(order), persistent=False)

    def forward(self, tensors: list[Any]) -> Any:
        parts = [
            _picked(tensors[tensor], getattr(self, f"columns{index}"))
            for index, tensor in enumerate(self._tensors)
        ] or [tensors[0][..., :0]]
        return _picked(torch.cat(parts, -1) if len(parts) > 1 else parts[0], self.order)


@final
class _StageModule(Module):  # type: ignore[misc]
    """`weight` is (units, sources) in a dense layer, and else has an entry for each connection."""

    def __init__(self, steps: Schedule, stage: Stage, kind: Any) -> None:
        super().__init__()
        self.stage, self.read = stage, _Columns(steps, stage.reads)
        weights = stage.matrix() if stage.is_dense else stage.weights
        self.weight = torch.nn.Parameter(torch.tensor(weights, dtype=kind))
        self.bias = torch.nn.Parameter(torch.tensor(stage.bias, dtype=kind))
        for name in () if stage.is_dense else ("targets", "sources"):
            self.register_buffer(name, torch.tensor(getattr(stage, name)), persistent=False)

    def extra_repr(self) -> str:
        return f"{self.stage.shape[1]} -> {self.stage.shape[0]}, {self.stage.activation}"

    def forward(self, tensors: list[Any]) -> Any:
        x, kind = self.read(tensors), self.stage.activation
        if self.weight.dim() == 2:
            sums = x @ self.weight.T + self.bias
        else:
            terms = _picked(x, self.sources) * self.weight
            sums = x.new_zeros((*x.shape[:-1], len(self.bias))).index_add(-1, self.targets, terms)
            sums = sums + self.bias
        if kind not in BOOLEAN:
            return _smooth(kind, sums)
        if kind in STEPS:
            fires: Any = kind.record.value(sums)  # a comparison, which serves for tensors too
            smooth = torch.sigmoid(sums)
        else:
            fires = sums.argmax(-1, True) == torch.arange(len(self.bias), device=sums.device)
            smooth = torch.softmax(sums, -1)
        return fires.to(sums.dtype) + (smooth - smooth.detach())


def _smooth(kind: Activation, sums: Any) -> Any:
    if kind == Activation.LINEAR:
        return sums
    layer = _TORCH_LAYERS[str(kind.record.operator).lower()]
    return (layer(-1) if kind.record.grouped else layer())(sums)


def _picked(tensor: Any, columns: Any) -> Any:
    return tensor if columns is None else tensor.index_select(-1, columns)
