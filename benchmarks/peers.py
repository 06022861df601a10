"""A threshold network evaluated layer by layer in SciPy and in onnxruntime, as well as they can."""

import itertools
import re

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper


def layers_of(net):
    """The signals' order by level, and each level's weights and thresholds in that order."""
    levels, first = np.array(net.levels), len(net.inputs)
    order = np.argsort(levels, kind="stable")
    weights = net.weights[:, order].astype(np.float32)
    groups = [np.flatnonzero(levels[first:] == level) for level in range(1, net.depth + 1)]
    layers = [(weights[units], -net.bias[units].astype(np.float32)) for units in groups]
    return np.argsort(order)[list(net.output_signals)], layers


def in_scipy(net, block):
    outputs, layers = layers_of(net)

    def run(X):
        result = np.empty((len(X), len(outputs)), bool)
        values = np.empty((len(net.signals), min(block, len(X))), np.float32)
        for start in range(0, len(X), block):
            end = len(net.inputs)
            values[:end] = X[start : start + block].T
            for weights, thresholds in layers:
                np.greater_equal(
                    weights @ values, thresholds[:, None], out=values[end : end + len(thresholds)]
                )
                end += len(thresholds)
            result[start : start + block] = values[outputs].T
        return result

    return run


def in_onnxruntime(net, block):
    """Each layer multiplies only the signals that it reads."""
    outputs, layers = layers_of(net)
    nodes, constants = [], []

    def node(kind, *inputs, **attributes):
        for index, each in enumerate(inputs):
            if not isinstance(each, str):
                constants.append(numpy_helper.from_array(each, f"c{len(constants)}"))
                inputs = (*inputs[:index], constants[-1].name, *inputs[index + 1 :])
        nodes.append(helper.make_node(kind, inputs, [f"n{len(nodes)}"], **attributes))
        return nodes[-1].output[0]

    parts, ends = [node("Cast", node("Transpose", "X"), to=TensorProto.FLOAT)], [0, len(net.inputs)]

    def gather(signals):
        chosen = [
            signals[(low <= signals) & (signals < high)] - low
            for low, high in itertools.pairwise(ends)
        ]
        return node(
            "Concat", *(node("Gather", p, c) for p, c in zip(parts, chosen) if len(c)), axis=0
        )

    for weights, thresholds in layers:
        read = np.union1d(weights.indices, [0]).astype(np.int64)
        sums = node("MatMul", weights[:, read].toarray(), gather(read))
        parts.append(
            node("Cast", node("GreaterOrEqual", sums, thresholds[:, None]), to=TensorProto.FLOAT)
        )
        ends.append(ends[-1] + len(thresholds))
    wanted, places = np.unique(outputs, return_inverse=True)
    last = node(
        "Transpose", node("Gather", node("Cast", gather(wanted), to=TensorProto.BOOL), places)
    )
    ports = [
        [helper.make_tensor_value_info(name, TensorProto.BOOL, [None, None])]
        for name in ("X", last)
    ]
    run_block = session(helper.make_graph(nodes, "net", *ports, constants))
    return lambda X: (
        run_block(X)
        if len(X) <= block
        else np.vstack([run_block(X[i : i + block]) for i in range(0, len(X), block)])
    )


def session(graph):
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    runner = onnxruntime.InferenceSession(model.SerializeToString(), options)
    return lambda X: runner.run(None, {graph.input[0].name: X})[0]


def as_c(blif):
    """Flat BLIF, with its covers in order, as run(X, Y, n) over n 256-bit words a signal."""
    text = blif.replace("\\\n", " ")
    inputs, outputs = (
        " ".join(re.findall(rf"(?m)^\.{key} (.*)", text)).split() for key in ("inputs", "outputs")
    )
    names = {name: f"X[{k} * n + i]" for k, name in enumerate(inputs)}
    lines = []
    for head, body in re.findall(r"\.names (.*)\n([^.]*)", text):
        *sources, name = head.split()
        cubes = [line.split() for line in body.strip().splitlines()]
        products = [
            " & ".join(
                ("~" if mark == "0" else "") + names[source]
                for mark, source in zip(cube[0], sources)
                if mark != "-"
            )
            or "~zero"
            for cube in cubes
        ]
        value = " | ".join(f"({each})" for each in products) or "zero"
        names[name] = f"g{len(lines)}"
        sign = "~" if cubes and cubes[0][-1] == "0" else ""
        lines.append(f"word {names[name]} = {sign}({value});")
    lines += [f"Y[{k} * n + i] = {names[name]};" for k, name in enumerate(outputs)]
    return "\n".join(
        [
            "typedef unsigned long word __attribute__((vector_size(32), aligned(8)));",
            "void run(const word *restrict X, word *restrict Y, long n) {",
            "const word zero = {0};",
            "for (long i = 0; i < n; i++) {",
            *lines,
            "}}",
        ]
    )


def tanh_loop(net, X):
    """A network of tanh and linear units with delays of a tick, a unit at a time."""
    first, now, before = len(net.inputs), *(net.weights_at(k).toarray() for k in (0, 1))
    values, result = np.zeros(len(net.signals)), np.empty((len(X), len(net.outputs)))
    smooth, outputs = [kind == "tanh" for kind in net.activations], list(net.output_signals)
    for tick, given in enumerate(X):
        sums = before @ values + net.bias
        values[:first] = given
        for unit, bends in enumerate(smooth):
            total = sums[unit] + now[unit] @ values
            values[first + unit] = np.tanh(total) if bends else total
        result[tick] = values[outputs]
    return result
