"""A `torch.nn.Sequential` of linear layers and activations, as it runs after `eval()`."""

import sys
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from limen.importers.naming import given_names, input_names
from limen.importers.sums import Assembly
from limen.network.network import Network
from limen.support.errors import NetworkError, OptionError, excerpt, listed
from limen.support.numbers import Array

_ACTIVATIONS = {"ReLU": "relu", "Sigmoid": "sigmoid", "Tanh": "tanh", "Softmax": "softmax"}
_PASSIVE = ("Identity", "Flatten", "Dropout", "AlphaDropout")
_KNOWN = ("Linear", "BatchNorm1d", *_ACTIVATIONS, *_PASSIVE)


def from_torch(
    module: Any, inputs: Sequence[str] | None = None, outputs: Sequence[str] | None = None
) -> Network:
    """A network from a `torch.nn.Sequential`, or from one `Linear` layer."""
    nn = getattr(sys.modules.get("torch"), "nn", None)  # whoever has a module has imported it
    if nn is None or not isinstance(module, nn.Module):
        raise OptionError(f"from_torch takes a torch.nn.Sequential, not {excerpt(module)}")
    if hasattr(module, "to_network") and inputs is None and outputs is None:
        return module.to_network()
    layers = list(_layers(nn, module))
    width = next((layer.in_features for kind, layer in layers if kind == "Linear"), 0)
    if not width:
        raise NetworkError("this module has no Linear layer with weights")
    assembly = Assembly()
    assembly.single = all(each.element_size() <= 4 for each in module.parameters())
    sums = assembly.inputs(input_names(inputs, width), [True] * width, (width,))
    for place, (kind, layer) in enumerate(layers):
        try:
            if kind == "Linear":
                sums = assembly.product(sums, _array(layer.weight).T)
                sums = sums.scaled(1, _array(layer.bias))
            elif kind == "BatchNorm1d" and layer.running_var is not None:
                gain = _array(layer.weight, 1) / np.sqrt(_array(layer.running_var) + layer.eps)
                sums = sums.scaled(gain, _array(layer.bias) - gain * _array(layer.running_mean))
            elif kind == "BatchNorm1d" or getattr(layer, "dim", None) not in (None, 1, -1):
                raise ValueError("it mixes the rows of a batch")
            elif kind in _ACTIVATIONS:
                sums = assembly.units(sums, _ACTIVATIONS[kind])
        except ValueError as error:
            raise NetworkError(f"layer {place}, a {kind}: {error}") from None
    return assembly.network(sums, given_names("output", outputs, sums.size))


def _layers(nn: Any, module: Any) -> Iterator[tuple[str, Any]]:
    """A subclass counts as its parent only while it keeps the parent's `forward`."""
    kinds = [
        kind
        for kind in ("Sequential", *_KNOWN)
        if isinstance(module, base := getattr(nn, kind)) and type(module).forward is base.forward
    ]
    if not kinds:
        raise NetworkError(
            f"limen lacks the layer {type(module).__name__}; it reads a Sequential of "
            f"{listed(_KNOWN, 20)}, and other plain MLPs through ONNX"
        )
    if kinds == ["Sequential"]:
        for child in module:
            yield from _layers(nn, child)
    else:
        yield kinds[0], module


def _array(tensor: Any, absent: float = 0) -> Array:
    return np.array(absent) if tensor is None else tensor.detach().cpu().double().numpy()
