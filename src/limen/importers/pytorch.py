"""A `torch.nn.Sequential` of linear layers and activations, as it runs after `eval()`."""

import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np

from limen.importers import agreement, piecewise
from limen.importers.assembly import Assembly
from limen.importers.naming import given_names, input_names
from limen.importers.sums import Sums
from limen.network.network import Network
from limen.support.errors import NetworkError, OptionError, excerpt, listed
from limen.support.numbers import Array


def from_torch(
    module: Any,
    inputs: Sequence[str] | None = None,
    outputs: Sequence[str] | None = None,
    *,
    boolean_inputs: bool = False,
) -> Network:
    """The network of a PyTorch module, as it runs after `eval()`.

    Parameters
    ----------
    module
        A `torch.nn.Sequential` of linear layers and activations, or one `Linear` layer.
    inputs, outputs
        Names. Without them, they are x0, x1, ... and y0, y1, ...
    boolean_inputs
        Whether the inputs are only ever 0 or 1.

    Returns
    -------
    Network

    Raises
    ------
    NetworkError
        If limen lacks a layer, or the two differ on a few trial rows.

    Examples
    --------
    >>> from torch import nn
    >>> from_torch(nn.Sequential(nn.Linear(2, 4), nn.ReLU(), nn.Linear(4, 1)))
    <Network: 2 inputs, 5 units, 1 output, depth 2>
    """
    torch: Any = sys.modules.get("torch")  # whoever has a module has imported it
    if torch is None or not isinstance(module, torch.nn.Module):
        raise OptionError(f"from_torch takes a torch.nn.Sequential, not {excerpt(module)}")
    _require_no_hooks(module)
    if hasattr(module, "to_network") and inputs is None and outputs is None:
        return module.to_network()
    layers = list(_layers(torch.nn, module))
    width = _width(layers)
    modes = {each: each.training for each in module.modules()}
    try:
        module.eval()
        _run(module, np.zeros((2, width)))  # pruning and weight norms make their weights anew
        assembly = Assembly()
        assembly.single = all(each.element_size() <= 4 for each in module.parameters())
        sums = assembly.inputs(input_names(inputs, width), [not boolean_inputs] * width, (width,))
        for place, (kind, layer) in enumerate(layers):
            try:
                sums = _LAYERS[kind](assembly, sums, layer)
            except ValueError as error:
                raise NetworkError(f"layer {place}, a {kind}: {error}") from None
        net = assembly.network(sums, given_names("output", outputs, sums.size))
        X = agreement.trial_rows(net)
        theirs, precision = _run(module, X), torch.finfo(next(module.parameters()).dtype).eps
    finally:
        for each, mode in modes.items():
            each.training = mode
    if theirs is None or not agreement.agree(net(X), theirs, max(2e-3, 16 * precision)):
        raise NetworkError("this module's results are not those of its layers on rows of numbers")
    return net


def _run(module: Any, X: Array) -> Array | None:
    try:
        return _array(module(next(module.parameters()).new_tensor(X)))
    except RuntimeError, IndexError, ValueError:  # the layers' own reading names the cause
        return None


def _require_no_hooks(module: Any) -> None:
    """A hook can change any row's result. Only PyTorch's own, which set weights, are let by."""
    for each in module.modules():
        hooks = [*each._forward_hooks.values(), *each._forward_pre_hooks.values()]
        if any(not type(hook).__module__.startswith("torch.nn.utils.") for hook in hooks):
            raise NetworkError(f"a {type(each).__name__} has a forward hook; remove it first")


def _layers(nn: Any, module: Any) -> Iterator[tuple[str, Any]]:
    """A subclass counts as its parent only while it keeps the parent's `forward`."""
    forward = getattr(module.forward, "__func__", None)
    kinds = [kind for kind in ("Sequential", *_LAYERS) if forward is getattr(nn, kind).forward]
    if not kinds:
        raise NetworkError(
            f"limen lacks the layer {type(module).__name__}; it reads a Sequential of "
            f"{listed(_LAYERS, 20)}, and other models through ONNX"
        )
    if kinds == ["Sequential"]:
        for child in module:
            yield from _layers(nn, child)
    else:
        yield kinds[0], module


def _width(layers: list[tuple[str, Any]]) -> int:
    kinds = [kind for kind, _ in layers]
    if "Linear" not in kinds or not (width := layers[kinds.index("Linear")][1].in_features):
        raise NetworkError("this module has no Linear layer with weights")
    before = kinds[: kinds.index("Flatten")] if "Flatten" in kinds else []
    if shaped := {"Softmax", "LogSoftmax", "BatchNorm1d", "PReLU"}.intersection(before):
        raise NetworkError(
            f"a {min(shaped)} before Flatten depends on the input's shape, which a module does "
            "not state; export it to ONNX"
        )
    return width


def _linear(assembly: Assembly, sums: Sums, layer: Any) -> Sums:
    return assembly.product(sums, _array(layer.weight).T).scaled(1, _array(layer.bias))


def _normalised(assembly: Assembly, sums: Sums, layer: Any) -> Sums:
    if layer.running_var is None:
        raise ValueError("it mixes the rows of a batch")
    gain = _array(layer.weight, 1) / np.sqrt(_array(layer.running_var) + layer.eps)
    return sums.scaled(gain, _array(layer.bias) - gain * _array(layer.running_mean))


def _activated(kind: str, assembly: Assembly, sums: Sums, layer: Any) -> Sums:
    if getattr(layer, "dim", None) not in (None, 1, -1):
        raise ValueError("it mixes the rows of a batch")
    return assembly.units(sums, kind)


def _array(tensor: Any, absent: float = 0) -> Array:
    return np.array(absent) if tensor is None else tensor.detach().cpu().double().numpy()


_LAYERS: dict[str, Callable[[Assembly, Sums, Any], Sums]] = {
    "Linear": _linear,
    "BatchNorm1d": _normalised,
    "LeakyReLU": lambda made, sums, layer: piecewise.leaky_relu(made, sums, layer.negative_slope),
    "PReLU": lambda made, sums, layer: piecewise.leaky_relu(made, sums, _array(layer.weight)),
    "Hardtanh": lambda made, sums, layer: piecewise.clip(made, sums, layer.min_val, layer.max_val),
}
for _name in ("ReLU", "Sigmoid", "Tanh", "Softmax", "LogSoftmax"):
    _LAYERS[_name] = partial(_activated, _name.lower())
for _name in ("Identity", "Flatten", "Dropout", "AlphaDropout"):
    _LAYERS[_name] = lambda assembly, sums, layer: sums
