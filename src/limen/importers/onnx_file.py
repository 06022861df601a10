"""An ONNX file that holds a plain MLP, or any network that limen exported."""

import json
import math
from collections import Counter
from pathlib import Path
from typing import Any, final

import numpy as np

from limen.importers.onnx_operators import Choice, Operators, Value
from limen.importers.sums import Assembly, Sums
from limen.network.labels import class_names
from limen.network.network import Network
from limen.support import files, limits
from limen.support.errors import ReadError, excerpt, listed, located, note
from limen.support.extras import imported
from limen.support.numbers import Array
from limen.transforms.prune import without_dead_units

# A file may ask for this many numbers, and so many more for each of its bytes.
_NUMBERS, _NUMBERS_A_BYTE = 1 << 24, 12
_DOMAINS = ("", "ai.onnx", "ai.onnx.ml")
_DAMAGE = (ValueError, TypeError, LookupError, ArithmeticError, AttributeError, RecursionError)
_DOUBLE, _STRING = 11, 8


def load(path: files.FilePath) -> Network:
    onnx = imported("onnx", "ONNX")
    broken = imported("google.protobuf.message", "ONNX").DecodeError

    with located(path), np.errstate(all="ignore"):
        data = files.read_bytes(path)
        try:
            model = onnx.ModelProto.FromString(data)
            if not model.graph.output:
                raise ValueError
            return _Reader(onnx, model, Path(path).parent, len(data)).network()
        except (broken, *_DAMAGE):
            raise ReadError("this is not an ONNX model, or it is damaged") from None


@final
class _Reader:
    def __init__(self, onnx: Any, model: Any, folder: Path, size: int) -> None:
        self._onnx, self._graph, self._folder = onnx, model.graph, folder
        self._assembly = Assembly(_NUMBERS + _NUMBERS_A_BYTE * size)
        self._beside: set[Path] = set()
        self._external_bytes = 0
        versions = [own.version for own in model.opset_import if own.domain in _DOMAINS[:2]]
        self._operators = Operators(self._assembly, max(versions, default=17))
        self._facts = {
            entry.key.removeprefix("limen."): json.loads(entry.value)
            for entry in model.metadata_props
            if entry.key.startswith("limen.")
        }

    def network(self) -> Network:
        graph, table = self._graph, self._operators.table
        lacking = [
            node.op_type if node.domain in _DOMAINS else f"{node.domain}.{node.op_type}"
            for node in graph.node
            if node.op_type not in table or node.domain not in _DOMAINS
        ]
        if lacking:
            names = [name if name.isidentifier() else excerpt(name) for name in Counter(lacking)]
            plural = "s" * (len(names) > 1)
            raise ReadError(
                f"limen reads plain MLPs, and lacks the operator{plural} {listed(names)}"
            )
        if graph.sparse_initializer:
            raise ReadError("limen lacks ONNX's sparse initializers")
        values: dict[str, Value] = {each.name: self._array(each) for each in graph.initializer}
        self._add_inputs([port for port in graph.input if port.name not in values], values)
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
        return self._finish([values[port.name] for port in graph.output])

    def _apply(self, node: Any, values: dict[str, Value]) -> tuple[Value, ...]:
        operands = [values[name] if name else None for name in node.input]
        names = self._operators.names = self._facts.get("units", {}).get(node.output[0])
        attributes = {each.name: self._attribute(each) for each in node.attribute}
        attributes.pop("consumed_inputs", None)
        result = self._operators.table[node.op_type](*operands, **attributes)
        if node.op_type in ("Gemm", "Add") and names and len(names) == result.size:
            result = self._assembly.units(result, "linear", names)
        return result if type(result) is tuple else (result,)

    def _add_inputs(self, ports: list[Any], values: dict[str, Value]) -> None:
        shapes = [self._row_shape(port) for port in ports]
        total = sum(map(math.prod, shapes))
        limits.require(total, limits.PORTS, "inputs")
        self._assembly.single = all(port.type.tensor_type.elem_type != _DOUBLE for port in ports)
        names = [
            f"x{k}" if len(ports) == 1 else port.name + f"[{k}]" * (size > 1)
            for port, size in zip(ports, map(math.prod, shapes))
            for k in range(size)
        ]
        names = _fitting([*self._facts.get("inputs", ()), *self._facts.get("state", ())], names)
        real = [*map(bool, _fitting(self._facts.get("real_inputs"), [True] * total))]
        start = 0
        for port, shape in zip(ports, shapes):
            own = slice(start, start := start + math.prod(shape))
            values[port.name] = self._assembly.inputs(names[own], real[own], shape)

    def _row_shape(self, port: Any) -> list[int]:
        """The input's shape for one row. An open size is the batch; else the first is."""
        sizes = [
            dim.dim_value if dim.HasField("dim_value") and dim.dim_value >= 0 else None
            for dim in port.type.tensor_type.shape.dim
        ]
        if sizes[:1] == [0]:
            sizes[0] = None
        if len(sizes) > 1 and None not in sizes:
            self._operators.batch, sizes[0] = sizes[0] or 1, None
        if not sizes or sizes.count(None) > 1 or len(sizes) > 8:
            raise ReadError(f"the input {excerpt(port.name)} has no fixed width")
        return [1 if size is None else size for size in sizes]

    def _finish(self, results: list[Value]) -> Network:
        assembly, fields = self._assembly, self._facts.get("fields", {})
        names = self._facts.get("outputs")
        if "state" in self._facts:
            note("this model is one tick of a network in time: its state is read as more inputs")
            names, fields = [*(names or ()), *(f"next {name}" for name in self._facts["state"])], {}
        if choices := [each for each in results if isinstance(each, Choice)]:
            result, classes = self._classifier(choices[0])
            names, fields = class_names(classes, result.size), {"classes": classes}
        elif all(isinstance(each, Sums) for each in results):
            result = assembly.joined([each._replace(shape=(each.size,)) for each in results], 0)
        else:
            raise ReadError("an output of this model does not depend on its input")
        fitting = names if names is not None and len(names) == result.size else None
        net = assembly.network(result, fitting, **fields)
        return without_dead_units(net) if choices else net

    def _classifier(self, choice: Choice) -> tuple[Sums, list[Any]]:
        """Two classes have one output, where the first score is 1 minus the second."""
        scores, labels = choice.scores, choice.labels or range(choice.scores.size)
        classes = [label.decode() if isinstance(label, bytes) else label for label in labels]
        if scores.size == 2 and len(classes) == 2:
            second = self._assembly.taken(scores, np.array([1]))
            first = self._assembly.taken(scores, np.array([0])).scaled(-1, 1)
            if first.is_signals and second.is_signals and first.sources == second.sources:
                is_sigmoid = self._assembly.activation_of(int(second.sources[0])) == "sigmoid"
                return second if is_sigmoid else scores, classes
        return scores, classes

    def _attribute(self, attribute: Any) -> Any:
        if attribute.type == attribute.TENSOR:
            return self._array(attribute.t)
        value = self._onnx.helper.get_attribute_value(attribute)
        return value.decode() if isinstance(value, bytes) else value

    def _array(self, tensor: Any) -> Array:
        if tensor.data_location == tensor.EXTERNAL:
            tensor.raw_data, tensor.data_location = self._external(tensor), tensor.DEFAULT
            del tensor.external_data[:]
        if min(tensor.dims, default=0) < 0 or math.prod(tensor.dims) > 4 * tensor.ByteSize():
            raise ReadError(f"the tensor {excerpt(tensor.name)} is smaller than its shape says")
        if tensor.data_type == _STRING:  # NumPy would pad each to the longest
            return np.array(list(tensor.string_data), object).reshape(tensor.dims)
        array = self._onnx.numpy_helper.to_array(tensor)
        if array.dtype.kind == "c":
            raise ReadError(f"the tensor {excerpt(tensor.name)} is complex")
        return array if array.dtype.kind in "biuf" else array.astype(np.float32)

    def _external(self, tensor: Any) -> bytes:
        """Weights in a file beside the model, as PyTorch writes them, and nowhere else."""
        entries = {entry.key: entry.value for entry in tensor.external_data}
        name, folder = entries["location"], self._folder.resolve()
        path = folder / name
        try:
            is_beside = path.name == name and not path.is_symlink() and path.is_file()
        except OSError:
            is_beside = False
        if not is_beside:
            raise ReadError(f"its weights are in {excerpt(name)}, which is not a file beside it")
        size, offset = path.stat().st_size, int(entries.get("offset", 0))
        length = int(entries.get("length", size - offset))
        if not 0 <= offset <= offset + length <= size:
            raise ReadError(f"its weights lie past the end of {excerpt(name)}")
        self._external_bytes += length
        limits.require(self._external_bytes, limits.FILE_BYTES, "bytes of weights")
        if path not in self._beside:
            self._beside.add(path)
            self._assembly.allow(_NUMBERS_A_BYTE * size)
        self._assembly.spend(4 * length)
        with files.opened(path) as file:
            file.seek(offset)
            return file.read(length)


def _fitting(given: Any, usual: list[Any]) -> list[Any]:
    """What the metadata says, unless the graph has since been changed to another size."""
    return given if isinstance(given, list) and len(given) == len(usual) else usual
