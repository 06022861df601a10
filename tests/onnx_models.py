"""Small ONNX models, written in a few words."""

import numpy as np
import onnx
import onnxruntime
from onnx import helper, numpy_helper

import limen

NUMBERS = np.random.default_rng(0)
SHAPES = {"w1": (4, 6), "b1": (6,), "w2": (6, 3), "b2": (3,), "mean": (4,), "w1t": (6, 4)}
WEIGHTS = {name: NUMBERS.normal(size=shape).astype(np.float32) for name, shape in SHAPES.items()}
WEIGHTS |= {"std": np.float32([1, 2, 0.1, 30]), "one": np.float32(1), "v": WEIGHTS["b1"] ** 2}
WHOLE = {"flat": [-1, 4], "row": [1, 4], "rows": [5, -1], "rest": [-1], "zero": 0, "first": [0]}


def model_of(text, shape=("n", 4), opset=13, listed=False, constants=(), **attributes):
    """From lines such as "h = Gemm x w b". `attributes` has a mapping for a line's result."""
    nodes = []
    for line in text.split(";"):
        result, _, operator, *operands = line.split()
        domain = "ai.onnx.ml" if operator.startswith("ml.") else ""
        own = attributes.get(result, {})
        operator = operator.removeprefix("ml.")
        nodes.append(helper.make_node(operator, operands, result.split(","), domain=domain, **own))
    known = WEIGHTS | {name: np.array(value) for name, value in WHOLE.items()} | dict(constants)
    used = [
        numpy_helper.from_array(np.asarray(known[n]), n)
        for n in known
        if n in text.replace(";", " ").split()
    ]
    ports = [helper.make_tensor_value_info("x", 1, shape)]
    ports += [helper.make_tensor_value_info(t.name, t.data_type, t.dims) for t in used] * listed
    outputs = [onnx.ValueInfoProto(name=name) for name in nodes[-1].output]
    versions = [helper.make_opsetid("", opset), helper.make_opsetid("ai.onnx.ml", 1)]
    graph = helper.make_graph(nodes, "model", ports, outputs, used)
    return helper.make_model(graph, opset_imports=versions, ir_version=3 if listed else 8)


def loaded(model, tmp_path):
    (tmp_path / "model.onnx").write_bytes(model.SerializeToString())
    return limen.load(tmp_path / "model.onnx")


def by_onnxruntime(model, rows):
    session = onnxruntime.InferenceSession(model.SerializeToString())
    port = session.get_inputs()[0]
    shape = [size if isinstance(size, int) else 1 for size in port.shape]
    runs = (session.run(None, {port.name: np.resize(np.float32(row), shape)})[0] for row in rows)
    is_batch = len(shape) > 1 and shape[0] > 1
    return np.array([run[0] if is_batch else run for run in runs]).reshape(len(rows), -1)
