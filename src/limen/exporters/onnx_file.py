"""ONNX: `input` (rows, inputs) gives `output`, and with delays `state` gives `next_state`."""

import json
from itertools import groupby
from typing import Any, final

import numpy as np

from limen.exporters.identifiers import plain
from limen.exporters.precision import in_floats
from limen.exporters.product import Export
from limen.exporters.stages import Read, Schedule, Selection, Stage, schedule
from limen.network.activations import BOOLEAN, Activation
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import counted, note
from limen.support.extras import imported
from limen.support.numbers import Array
from limen.transforms.layered import RECTIFIED, layer_widths, layered
from limen.transforms.prune import without_dead_units
from limen.transforms.relu import rectified

_OPSET, _IR_VERSION = 17, 8  # what older runtimes and the verifiers load
_SMALL_CELLS, _MOST_CELLS, _CELLS_A_CONNECTION = 1 << 16, 1 << 25, 16
_COMPARISONS = {"threshold": "GreaterOrEqual", "strict": "Greater"}


def write(
    net: Network, title: str, dtype: Any = None, tolerance: float | None = None
) -> tuple[bytes, Export]:
    onnx = imported("onnx", "ONNX")
    step, kind, given, wanted, caveat = in_floats(without_dead_units(net), dtype, tolerance)
    steps = schedule(step, given, wanted, by_fan_in=True)
    in_blocks = set(step.activations) <= RECTIFIED
    if (
        in_blocks
        and not net.clocked
        and not _is_chain(steps)
        and Activation.RELU in step.activations
    ):
        # Every verifier reads a plain chain of layers, so that is worth some more zeros.
        widths = layer_widths(uniform := rectified(step) if all(step.real_inputs) else step)
        if widths[1:] @ widths[:-1] <= max(_SMALL_CELLS, min(_MOST_CELLS, 2 * steps.block_cells)):
            steps = schedule(step := layered(uniform), given, wanted, by_fan_in=False)
    if in_blocks and steps.block_cells > _MOST_CELLS + _CELLS_A_CONNECTION * len(step.connections):
        in_blocks = False
        note(
            f"full matrices would hold {steps.block_cells:,} numbers, so this file uses Gather, "
            "which runtimes take and verifiers may not"
        )
    graph = _GraphWriter(onnx, kind, steps, in_blocks)
    for stage in steps.stages:
        graph.add_stage(stage, [step.units[unit] for unit in stage.units.tolist()])
    model = graph.model(plain(title))

    facts = {
        "inputs": step.inputs,
        "real_inputs": [bool(real) for real in step.real_inputs],
        "outputs": step.outputs,
        "units": graph.units,
        "fields": (net if net.clocked else step).meaning.stated(),
    }
    if net.clocked:
        facts |= {"inputs": net.inputs, "outputs": net.outputs, "state": step.inputs[given[0] :]}
    onnx.helper.set_model_props(model, {f"limen.{k}": json.dumps(v) for k, v in facts.items()})
    content = model.SerializeToString()
    summary = [f"ONNX in {kind}", counted(len(model.graph.node), "operator")]
    if net.clocked:
        summary.append(f"a state of {given[-1]:,} that starts as zeros")
    if caveat:
        summary.append(caveat)
    return content, Export(", ".join(summary))


def _padded_fan_in(count: int) -> int:
    """Small counts go by themselves, and the others by powers of two."""
    return max(count, 1) if count < 5 else 2 ** count.bit_length()


def _is_chain(steps: Schedule) -> bool:
    readers = [*(stage.reads for stage in steps.stages), steps.results[0].reads]
    return all([read.tensor for read in reads] == [k] for k, reads in enumerate(readers))


@final
class _GraphWriter:
    """With `in_blocks`, every choice of columns is a matrix product, as verifiers need."""

    def __init__(self, onnx: Any, dtype: str, steps: Schedule, in_blocks: bool) -> None:
        self._onnx, self._dtype, self._schedule, self._in_blocks = onnx, dtype, steps, in_blocks
        self._type = onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype))
        self._model = onnx.helper.make_model(
            onnx.GraphProto(),
            producer_name="limen",
            opset_imports=[onnx.helper.make_opsetid("", _OPSET)],
            ir_version=_IR_VERSION,
        )
        self._graph, self._bytes, self._zero = self._model.graph, 0, ""
        self._ports = ["input", "state"][: len(steps.results)]
        self.units: dict[str, list[str]] = {}  # for each tensor of units, their names
        # Gather is far faster when a signal's rows lie together, so then tensors are transposed.
        picks = not all(steps.is_whole(read) for stage in steps.stages for read in stage.reads)
        turned = not in_blocks and (picks or not all(stage.is_dense for stage in steps.stages))
        self._axis = 0 if turned else 1
        self._tensors = [self._turned(name) for name in self._ports]

    def add_stage(self, stage: Stage, names: list[str]) -> None:
        if not stage.reads and not self._in_blocks:  # constants get their rows from any signal
            tensor = self._narrowest()
            stage = stage._replace(
                reads=[Read(tensor, np.arange(min(1, self._schedule.widths[tensor])))]
            )
        if self._in_blocks:
            sums = self._by_blocks(stage.reads, stage.matrix(), stage.bias)
        elif stage.is_dense or not len(stage.weights):
            sums = self._product(self._gathered(stage.reads), stage.matrix(), stage.bias)
        else:
            sums = self._by_fan_in(stage)
        made = self._activated(sums, stage.activation, len(names))
        self.units[made] = names
        is_bool = stage.activation in BOOLEAN
        self._tensors.append(self._node("Cast", made, to=self._type) if is_bool else made)

    def model(self, title: str) -> Any:
        graph, describe = self._graph, self._onnx.helper.make_tensor_value_info
        for port, width in zip(self._ports, self._schedule.widths):
            graph.input.append(describe(port, self._type, ["rows", width]))
        for port, result in zip(("output", "next_state"), self._schedule.results):
            tensor = self._selected(result)
            is_read = len(self._ports) > 1 and tensor in self._tensors
            if is_read or not graph.node or graph.node[-1].output[0] != tensor:
                tensor = self._node("Identity", tensor)
            graph.node[-1].output[0] = port
            if tensor in self.units:
                self.units[port] = self.units.pop(tensor)
            graph.output.append(describe(port, self._type, ["rows", len(result.order)]))
        graph.name = title
        return self._model

    def _selected(self, result: Selection) -> str:
        reads, order = result
        in_order = np.array_equal(order, np.arange(len(order)))
        is_last = reads[0].tensor == len(self._tensors) - 1 > 0 and len(self._ports) == 1
        if self._in_blocks and not (in_order and is_last and self._schedule.is_whole(reads[0])):
            return self._by_blocks(reads, order[:, None] == np.arange(order.max() + 1), None)
        tensor = self._gathered(reads)
        return self._turned(tensor if in_order else self._picked(tensor, order))

    def _by_blocks(self, reads: list[Read], matrix: Array, bias: Array | None) -> str:
        """A product for each tensor that is read. Constants read the narrowest, with zeros."""
        widths, total = self._schedule.widths, ""
        for tensor, columns in reads or [Read(self._narrowest(), np.arange(0))]:
            block = np.zeros((len(matrix), widths[tensor]), self._dtype)
            block[:, columns], matrix = matrix[:, : len(columns)], matrix[:, len(columns) :]
            part = self._product(self._tensors[tensor], block, None if total else bias)
            total = self._node("Add", total, part) if total else part
        return total

    def _narrowest(self) -> int:
        widths = self._schedule.widths[: len(self._tensors)]
        return min(range(len(widths)), key=lambda tensor: widths[tensor] or np.inf)

    def _product(self, tensor: str, matrix: Array, bias: Array | None) -> str:
        if self._axis == 0:
            assert bias is not None
            return self._node("Gemm", self._numbers(matrix), tensor, self._numbers(bias[:, None]))
        if bias is None:
            return self._node("MatMul", tensor, self._numbers(matrix.T))
        return self._node("Gemm", tensor, self._numbers(matrix), self._numbers(bias), transB=1)

    def _by_fan_in(self, stage: Stage) -> str:
        """Units of about one fan-in take their sums together, as (fan-in, units, rows)."""
        source, parts, unit = self._gathered(stage.reads), [], 0
        counts = np.bincount(stage.targets, minlength=len(stage.units))
        starts = np.append(0, counts.cumsum())
        for _, run in groupby(counts.tolist(), _padded_fan_in):
            units = np.arange(unit, unit + len(list(run)))
            unit += len(units)
            own = np.arange(starts[units[0]], starts[unit])
            places = own - starts[stage.targets[own]], stage.targets[own] - units[0]
            sources, weights = np.zeros((2, int(counts[units].max(initial=1)), len(units)))
            sources[places], weights[places] = stage.sources[own], stage.weights[own]
            terms = self._node(
                "Mul", self._picked(source, sources), self._numbers(weights[..., None])
            )
            parts.append(self._node("ReduceSum", terms, self._constant(np.array([0])), keepdims=0))
        return self._node("Add", self._joined(parts), self._numbers(stage.bias[:, None]))

    def _activated(self, sums: str, kind: Activation, count: int) -> str:
        if kind in _COMPARISONS:
            self._zero = self._zero or self._numbers(np.array(0))
            return self._node(_COMPARISONS[kind], sums, self._zero)
        if kind == Activation.WINNER:
            places = self._constant(np.expand_dims(np.arange(count), 1 - self._axis))
            return self._node("Equal", self._node("ArgMax", sums, axis=self._axis), places)
        if kind == Activation.LINEAR:
            return sums
        assert kind.record.operator is not None
        axis = {"axis": self._axis} if kind.record.grouped else {}
        return self._node(kind.record.operator, sums, **axis)

    def _gathered(self, reads: list[Read]) -> str:
        return self._joined(
            [
                self._tensors[read.tensor]
                if self._schedule.is_whole(read)
                else self._picked(self._tensors[read.tensor], read.columns)
                for read in reads
            ]
        )

    def _picked(self, tensor: str, places: Array) -> str:
        return self._node(
            "Gather", tensor, self._constant(places.astype(np.int32)), axis=self._axis
        )

    def _joined(self, tensors: list[str]) -> str:
        return self._node("Concat", *tensors, axis=self._axis) if len(tensors) > 1 else tensors[0]

    def _turned(self, tensor: str) -> str:
        return tensor if self._axis else self._node("Transpose", tensor, perm=[1, 0])

    def _numbers(self, values: Array) -> str:
        return self._constant(values.astype(self._dtype, copy=False))

    def _constant(self, values: Array) -> str:
        self._bytes += values.nbytes
        limits.require(self._bytes, limits.FILE_BYTES, "bytes of weights")
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(self._onnx.numpy_helper.from_array(values, name))
        return name

    def _node(self, operator: str, *inputs: str, **attributes: Any) -> str:
        name = f"t{len(self._graph.node)}"
        self._graph.node.append(self._onnx.helper.make_node(operator, inputs, [name], **attributes))
        return name
