"""The operators of the domain ai.onnx.ml, which scikit-learn's converter writes."""

from typing import Any

import numpy as np

from limen.importers.onnx_operators.arithmetic import affine
from limen.importers.onnx_operators.shapes import gather
from limen.importers.onnx_operators.values import Choice, Operators, Reading, Value, fixed
from limen.importers.sums import Sums
from limen.support.errors import note

_TRANSFORMS = {"SOFTMAX": "softmax", "LOGISTIC": "sigmoid"}


def _scale(reading: Reading, x: Sums, offset: Any = 0.0, scale: Any = 1.0) -> Sums:
    return affine(reading, x, np.array(scale), -np.array(offset) * scale)


def _regress(
    reading: Reading,
    x: Sums,
    coefficients: Any,
    intercepts: Any = 0.0,
    post_transform: str = "NONE",
    **sizes: Any,
) -> Sums:
    matrix = np.reshape(coefficients, (-1, x.shape[-1])).T
    sums = affine(reading, reading.assembly.product(x, matrix), 1, np.array(intercepts))
    if post_transform == "NONE":
        return sums
    if post_transform not in _TRANSFORMS:
        raise ValueError(f"limen lacks its transform {post_transform}")
    return reading.activate(_TRANSFORMS[post_transform], sums)


def _classify(reading: Reading, x: Sums, **given: Any) -> tuple[Choice, Sums]:
    labels = given.get("classlabels_strings") or given["classlabels_ints"]
    scores = _regress(reading, x, **given)
    if scores.size != len(labels):
        raise ValueError("it needs a score for each class")
    return Choice(scores, tuple(labels)), scores


def _normalise(reading: Reading, x: Sums, norm: str = "MAX") -> Sums:
    """No unit divides. Probabilities add up to 1 already, or else keep their order."""
    if norm != "L1" or reading.sums_of(x, ["softmax", "sigmoid"]) is None:
        raise ValueError("limen reads it only on a classifier's probabilities")
    if x.size > 2 and reading.sums_of(x, ["softmax"]) is None:
        note("the outputs are each class's own probability, not divided by their total")
    return x


def _extract(reading: Reading, x: Value, places: Value) -> Value:
    return gather(reading, x, places if isinstance(places, Choice) else fixed(places).ravel(), -1)


OPERATORS: Operators = {
    "ArrayFeatureExtractor": _extract,
    "LinearClassifier": _classify,
    "LinearRegressor": _regress,
    "Normalizer": _normalise,
    "Scaler": _scale,
    "ZipMap": lambda reading, x, **labels: x,
}
