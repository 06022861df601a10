"""Holding a network against the ONNX model that it was read from, by ONNX's own evaluator.

The reader follows one row. A batch of several shows whether the model mixes its rows.
"""

import math
import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from limen.importers import agreement
from limen.network.activations import Activation
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import ReadError
from limen.support.numbers import Array


class Port(NamedTuple):
    """One of a model's input tensors."""

    name: str
    dtype: Any
    shape: tuple[int, ...]  # for one row
    batch_axis: int | None

    def fed(self, rows: Array) -> Array:
        if self.batch_axis is None:
            return rows.reshape(self.shape).astype(self.dtype)
        stacked = rows.reshape(len(rows), *self.shape).astype(self.dtype)
        return np.concatenate(list(stacked), self.batch_axis)


def require_agreement(
    net: Network, model: Any, ports: Sequence[Port], batch: int | None, results: dict[str, Any]
) -> None:
    """Refuse a network that differs from its model.

    `batch` is the number of rows that the model was fixed to. `results` has, for each of the
    model's outputs to compare, its shape for one row, or None for a class label.
    """
    width = len(net.inputs)
    limits.require((batch or 1) * width, limits.PORTS * agreement.ROWS, "numbers in a batch")
    X = agreement.trial_rows(net, math.ceil(agreement.ROWS / (batch or 1)) * (batch or 1))
    X = X.round() if any(np.dtype(port.dtype).kind != "f" for port in ports) else X
    for size in (batch,) if batch else (len(X), 1):  # some take one row, though they claim any
        try:
            theirs = _run(model, ports, X.reshape(-1, size, width), results)
        except Exception:  # the evaluator lacks some old operators, and words that in many ways
            continue
        ours = net.predict(X) if None in results.values() else net(X)
        if not agreement.agree(ours, theirs):
            raise ReadError(
                "a network takes each row alone, and that does not give this model's results: "
                "it mixes the rows of a batch, or treats them differently"
            )
        return


def _run(model: Any, ports: Sequence[Port], batches: Array, results: dict[str, Any]) -> Array:
    from onnx.reference import ReferenceEvaluator

    if any(a.name == "broadcast" for node in model.graph.node for a in node.attribute):
        raise NotImplementedError
    evaluator = ReferenceEvaluator(model, new_ops=_overrides(model))
    ends = np.cumsum([math.prod(port.shape) for port in ports])[:-1]
    found = []
    for X in batches:
        feeds = {port.name: port.fed(part) for port, part in zip(ports, np.split(X, ends, 1))}
        with warnings.catch_warnings(action="ignore"):
            outputs: Any = evaluator.run(list(results), feeds)
        found.append(np.hstack([_by_row(*each, len(X)) for each in zip(outputs, results.values())]))
    return np.vstack(found)


def _by_row(output: Array, shape: tuple[int, ...] | None, rows: int) -> Array:
    """The batch's axis is the one that is longer than it is for one row."""
    output = np.asarray(output)
    if output.size % rows:
        return np.zeros((rows, 0))
    if shape is not None and output.ndim == len(shape) > 0:
        output = np.moveaxis(output, int(np.argmax(np.not_equal(output.shape, shape))), 0)
    return output.reshape(rows, -1)


def _overrides(model: Any) -> list[Any]:
    """The evaluator lacks ZipMap, and gets the older softmax and batch normalisation wrong."""
    from onnx.reference.op_run import OpRun

    def operator(name: str, domain: str, run: Any) -> type:
        return type(name, (OpRun,), {"op_domain": domain, "_run": run})

    def flattened(kind: Activation) -> type:
        def run(self: Any, x: Array, **defaults: Any) -> tuple[Array]:
            axis = next((each.i for each in self.onnx_node.attribute if each.name == "axis"), 1)
            rows = x.reshape(math.prod(x.shape[:axis]), -1)
            return (kind.record.value(rows.T).T.reshape(x.shape),)

        return operator(kind.record.operator or "", "", run)

    def normalise(
        self: Any, x: Array, *numbers: Array, epsilon: float, **rest: Any
    ) -> tuple[Array]:
        scale, bias, mean, variance = (n.reshape(-1, *[1] * (x.ndim - 2)) for n in numbers)
        return (((x - mean) / np.sqrt(variance + epsilon) * scale + bias).astype(x.dtype),)

    overrides = [
        operator("ZipMap", "ai.onnx.ml", lambda self, x, **labels: (x,)),
        operator("BatchNormalization", "", normalise),
    ]
    if any(not own.domain and own.version < 13 for own in model.opset_import):
        overrides += [flattened(Activation.SOFTMAX), flattened(Activation.LOGSOFTMAX)]
    return overrides
