"""An ONNX file that holds a feed-forward model, or any network that limen exported."""

import json
import math
from pathlib import Path
from typing import Any, final

import numpy as np

from limen.importers.assembly import Assembly
from limen.importers.onnx_operators import OPERATORS
from limen.importers.onnx_operators.values import Choice, Reading, Value, same
from limen.importers.onnx_source import Port, require_agreement
from limen.importers.onnx_tensors import NUMBERS_A_BYTE, Tensors
from limen.importers.sums import Sums, below_ties
from limen.network.labels import class_names
from limen.network.network import Network
from limen.support import files, limits
from limen.support.errors import ReadError, excerpt, listed, located, note
from limen.support.extras import imported
from limen.transforms.prune import without_dead_units

_NUMBERS = 1 << 24  # that a file may make limen work through, beside those for its bytes
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_RISING = ("softmax", "logsoftmax", "sigmoid")
_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)


def load(path: files.FilePath, boolean_inputs: bool = False) -> Network:
    imported("onnx", "ONNX")
    with located(path):
        return from_bytes(files.read_bytes(path), boolean_inputs, Path(path).parent)


def from_bytes(data: bytes, boolean_inputs: bool = False, folder: Path | None = None) -> Network:
    """`folder` is where the model may keep weights, in files of their own."""
    onnx = imported("onnx", "ONNX")
    broken = imported("google.protobuf.message", "ONNX").DecodeError
    try:
        model = onnx.ModelProto.FromString(data)
        if not model.graph.output:
            raise ValueError
        with np.errstate(all="ignore"):
            return _ModelReader(onnx, model, folder, len(data)).network(boolean_inputs)
    except (broken, *_DAMAGE):
        raise ReadError("this is not an ONNX model, or it is damaged") from None


@final
class _ModelReader:
    def __init__(self, onnx: Any, model: Any, folder: Path | None, size: int) -> None:
        self._onnx, self._model = onnx, model
        self._assembly = Assembly(_NUMBERS + NUMBERS_A_BYTE * size)
        self._tensors = Tensors(onnx, folder, self._assembly)
        versions = [own.version for own in model.opset_import if own.domain in _DOMAINS[:2]]
        self._reading = Reading(self._assembly, max(versions, default=17))
        self._batch: int | None = None
        self._facts = {
            entry.key.removeprefix("limen."): json.loads(entry.value)
            for entry in model.metadata_props
            if entry.key.startswith("limen.")
        }

    def network(self, boolean_inputs: bool) -> Network:
        graph = self._model.graph
        _require_known(graph)
        values: dict[str, Value] = {t.name: self._tensors.array(t) for t in graph.initializer}
        ports = [self._port(each) for each in graph.input if each.name not in values]
        values |= self._inputs(ports, boolean_inputs)
        for place, node in enumerate(graph.node):
            where = f"node {excerpt(node.name) if node.name else place} ({node.op_type})"
            if unknown := [name for name in node.input if name and name not in values]:
                raise ReadError(
                    f"{where} reads {excerpt(unknown[0])}, which nothing before it gives"
                )
            try:
                values |= zip(node.output, self._apply(node, values))
            except _DAMAGE as error:
                plain = type(error) is ValueError and error.args
                reason = str(error)[:200] if plain else "its operands or attributes do not fit it"
                raise ReadError(f"{where} cannot be read: {reason}") from None
        net, compared = self._finish({port.name: values[port.name] for port in graph.output})
        require_agreement(net, self._model, ports, self._batch, compared)
        return net

    def _apply(self, node: Any, values: dict[str, Value]) -> tuple[Value, ...]:
        operands = [values[name] if name else None for name in node.input]
        names = self._reading.names = self._facts.get("units", {}).get(node.output[0])
        attributes = {each.name: self._tensors.attribute(each) for each in node.attribute}
        attributes.pop("consumed_inputs", None)
        result = OPERATORS[node.op_type](self._reading, *operands, **attributes)
        if node.op_type in ("Gemm", "Add") and names and len(names) == result.size:
            result = self._assembly.units(result, "linear", names)
        return result if type(result) is tuple else (result,)

    def _port(self, given: Any) -> Port:
        """An open size is the batch; else the first is, unless it is the only one."""
        tensor = given.type.tensor_type
        sizes = [
            dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None
            for dim in tensor.shape.dim
        ]
        if sizes[:1] == [0]:
            sizes[0] = None
        if None not in sizes:
            self._batch = self._reading.batch = (sizes[0] or 1) if len(sizes) > 1 else 1
            sizes = [None, *sizes[1:]] if len(sizes) > 1 else sizes
        if not sizes or sizes.count(None) > 1 or len(sizes) > 8:
            raise ReadError(f"the input {excerpt(given.name)} has no fixed width")
        dtype = self._onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type)
        shape = tuple(1 if size is None else size for size in sizes)
        return Port(given.name, dtype, shape, sizes.index(None) if None in sizes else None)

    def _inputs(self, ports: list[Port], boolean: bool) -> dict[str, Sums]:
        sizes = [math.prod(port.shape) for port in ports]
        limits.require(sum(sizes), limits.PORTS, "inputs")
        self._assembly.single = all(port.dtype != np.float64 for port in ports)
        names, real = [], []
        for port, size in zip(ports, sizes):
            if len(ports) == 1:
                names += [f"x{k}" for k in range(size)]
            else:
                names += [f"{port.name}[{k}]" for k in range(size)] if size > 1 else [port.name]
            real += [port.dtype != np.bool_] * size
        names = _fitting([*self._facts.get("inputs", ()), *self._facts.get("state", ())], names)
        real = [
            bool(each) and not boolean for each in _fitting(self._facts.get("real_inputs"), real)
        ]
        found, start = {}, 0
        for port, size in zip(ports, sizes):
            own = slice(start, start + size)
            found[port.name] = self._assembly.inputs(names[own], real[own], port.shape)
            start += size
        return found

    def _finish(self, results: dict[str, Value]) -> tuple[Network, dict[str, Any]]:
        """The network, and the results to compare with it, as `require_agreement` takes them."""
        assembly, fields = self._assembly, self._facts.get("fields", {})
        names = self._facts.get("outputs")
        if "state" in self._facts:
            note("this model is one tick of a network in time: its state is read as more inputs")
            names, fields = [*(names or ()), *(f"next {name}" for name in self._facts["state"])], {}
        if not all(isinstance(each, Sums | Choice) for each in results.values()):
            raise ReadError("an output of this model does not depend on its input")
        choices = {name: each for name, each in results.items() if isinstance(each, Choice)}
        others = [each for each in results.values() if isinstance(each, Sums)]
        if len(choices) == 1 and len(others) < 2:
            ((label, choice),) = choices.items()
            if self._rank_alike(scores := others[0] if others else choice.scores, choice.scores):
                return self._classifier(choice._replace(scores=scores)), {label: None}
        parts = [self._as_number(each) for each in results.values()]
        result = assembly.joined([each.reshaped(each.size) for each in parts], 0)
        fitting = names if names is not None and len(names) == result.size else None
        shapes = {name: part.shape for name, part in zip(results, parts)}
        return assembly.network(result, fitting, **fields), shapes

    def _rank_alike(self, a: Sums, b: Sums) -> bool:
        """Whether these are the same scores, or one is a rising function of the other."""
        a_sums, b_sums = (self._reading.sums_of(x, _RISING) or x for x in (a, b))
        return same(a, b) or same(a_sums, b) or same(a, b_sums)

    def _as_number(self, result: Value) -> Sums:
        """A label beside other outputs is an output too: the number of the unit that wins."""
        if isinstance(result, Sums):
            return result
        labels = np.array(result.labels or range(result.scores.size))
        if labels.dtype.kind not in "biuf":
            raise ReadError("a network has either labels in words or other outputs, not both")
        winners = self._assembly.units(result.scores, "winner")
        return winners.reshaped(1, winners.size).scaled(labels).summed()

    def _classifier(self, choice: Choice) -> Network:
        """Two classes have one output, where the first score is 1 minus the second."""
        assembly, scores = self._assembly, choice.scores
        labels = choice.labels or range(scores.size)
        classes = [label.decode() if isinstance(label, bytes) else label for label in labels]
        if scores.size == 2 and len(classes) == 2:
            first, second = (assembly.taken(scores, np.array([k])) for k in (0, 1))
            sums = self._reading.sums_of(second, ["sigmoid"])
            if sums is not None and same(first.scaled(-1, 1), second):
                name = class_names(classes, 1)
                scores = assembly.units(below_ties(sums, assembly.single), "sigmoid", name)
        net = assembly.network(scores, class_names(classes, scores.size), classes=classes)
        return without_dead_units(net)


def _require_known(graph: Any) -> None:
    lacking = [
        node.op_type if node.domain in _DOMAINS else f"{node.domain}.{node.op_type}"
        for node in graph.node
        if node.op_type not in OPERATORS or node.domain not in _DOMAINS
    ]
    if lacking:
        names = [name if name.isidentifier() else excerpt(name) for name in dict.fromkeys(lacking)]
        noun = "operators" if len(names) > 1 else "operator"
        raise ReadError(f"limen lacks the {noun} {listed(names)}")
    if graph.sparse_initializer:
        raise ReadError("limen lacks ONNX's sparse initializers")


def _fitting(given: Any, usual: list[Any]) -> list[Any]:
    """What the metadata says, unless the graph has since been changed to another size."""
    return given if isinstance(given, list) and len(given) == len(usual) else usual
