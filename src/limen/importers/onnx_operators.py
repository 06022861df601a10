"""What each ONNX operator makes of one row of input. A ValueError says why it cannot."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple, final

import numpy as np

from limen.importers.sums import Assembly, Sums
from limen.support.numbers import Array


class Choice(NamedTuple):
    """The place of the largest score, or the label for that place."""

    scores: Sums
    labels: tuple[Any, ...] | None = None


Value = Any  # Sums, a constant array, or a Choice
FLOAT_TYPES = {1, 10, 11, 16}  # ONNX's codes
_BOOL, _INTEGER_TYPES = 9, {2, 3, 4, 5, 6, 7, 12, 13}


@final
class Operators:
    """`table` has a function for each operator, of its inputs and then its attributes."""

    def __init__(self, assembly: Assembly, opset: int) -> None:
        self._assembly, self._opset = assembly, opset
        self.batch = 1  # the rows that the model was fixed to
        self.names: Sequence[str] | None = None  # for the units of the node at hand
        self.table: dict[str, Callable[..., Value]] = {
            "Add": self._add,
            "Sum": lambda *terms: terms[0] if len(terms) == 1 else self._add(*terms),
            "Sub": lambda a, b, **old: self._add(a, self._multiply(b, np.array(-1))),
            "Neg": lambda a: self._multiply(a, np.array(-1)),
            "Mul": self._multiply,
            "Div": self._divide,
            "MatMul": self._matmul,
            "Gemm": self._gemm,
            "BatchNormalization": self._normalise,
            "ReduceSum": self._reduce_sum,
            "Relu": partial(self._activate, "relu"),
            "Sigmoid": partial(self._activate, "sigmoid"),
            "Tanh": partial(self._activate, "tanh"),
            "Softmax": self._softmax,
            "GreaterOrEqual": partial(self._compare, "threshold", 1),
            "Greater": partial(self._compare, "strict", 1),
            "LessOrEqual": partial(self._compare, "threshold", -1),
            "Less": partial(self._compare, "strict", -1),
            "ArgMax": self._argmax,
            "Equal": self._equal,
            "Identity": lambda x: x,
            "Dropout": self._dropout,
            "Cast": self._cast,
            "Constant": _constant,
            "Shape": lambda x, start=0, end=None: np.array(x.shape[start:end], np.int64),
            "Flatten": lambda x, axis=1: self._reshape(x, [math.prod(x.shape[:axis]), -1]),
            "Reshape": self._reshape,
            "Squeeze": partial(self._on_axes, np.squeeze),
            "Unsqueeze": partial(self._on_axes, np.expand_dims),
            "Transpose": lambda x, perm=None: self._moved(x, lambda own: own.transpose(perm)),
            "Slice": self._slice,
            "Gather": self._gather,
            "Concat": self._concat,
            "Scaler": self._scale,
            "LinearRegressor": self._regress,
            "LinearClassifier": self._classify,
            "Normalizer": self._share,
            "ArrayFeatureExtractor": self._extract,
            "ZipMap": lambda x, **labels: x,
        }
        self._choice: Choice | None = None  # of the last LinearClassifier

    # Arithmetic

    def _both(self, work: Callable[[Array, Array], Array], a: Array, b: Array) -> Array:
        self._assembly.spend(math.prod(np.broadcast_shapes(a.shape, b.shape)))
        return np.asarray(work(a, b))

    def _affine(self, x: Sums, factors: Any, offsets: Any) -> Sums:
        shape = np.broadcast_shapes(x.shape, np.shape(factors), np.shape(offsets))
        return self._assembly.spread(x, shape).scaled(factors, offsets)

    def _add(self, a: Value, b: Value, *more: Value, **old: Any) -> Value:
        for term in (b, *more):
            if isinstance(a, Sums) and isinstance(term, Sums):
                a = self._assembly.added(a, term)
            elif isinstance(a, Sums) or isinstance(term, Sums):
                x, constant = (a, term) if isinstance(a, Sums) else (term, a)
                a = self._affine(x, 1, _fixed(constant))
            else:
                a = self._both(np.add, _fixed(a), _fixed(term))
        return a

    def _multiply(self, a: Value, b: Value, **old: Any) -> Value:
        x, constant = (b, a) if isinstance(b, Sums) else (a, b)
        if isinstance(x, Sums):
            return self._affine(x, _fixed(constant), 0)
        return self._both(np.multiply, _fixed(x), _fixed(constant))

    def _divide(self, a: Value, b: Value, **old: Any) -> Value:
        if _fixed(b).dtype.kind != "f":
            return self._both(np.floor_divide, _fixed(a), b)
        return self._multiply(a, np.asarray(1 / b.astype(float)))

    def _matmul(self, a: Value, b: Value) -> Value:
        if isinstance(b, Sums):
            turned = self._matmul(self._turned(b), _fixed(a).T)
            return self._turned(turned) if a.ndim > 1 and len(b.shape) > 1 else turned
        matrix = _fixed(b).astype(float)
        result = self._assembly.product(_sums(a), matrix[:, None] if matrix.ndim == 1 else matrix)
        return result._replace(shape=result.shape[:-1]) if matrix.ndim == 1 else result

    def _gemm(self, a: Value, b: Value, c: Value = None, **given: Any) -> Value:
        if len(a.shape) > 2:  # as old converters wrote it
            a = self._reshape(a, [1, -1])
        a, b = (self._turned(x) if given.get(f"trans{k}") else x for k, x in zip("AB", (a, b)))
        result = self._matmul(a, b)
        if (alpha := given.get("alpha", 1)) != 1:
            result = result.scaled(alpha)
        if c is None:
            return result
        return self._add(result, self._multiply(c, np.array(float(given.get("beta", 1)))))

    def _normalise(self, x: Sums, *numbers: Array, epsilon: float = 1e-5, **given: Any) -> Sums:
        if given.get("training_mode"):
            raise ValueError("it is in training mode")
        shape = (-1, *[1] * (len(x.shape) - 2))
        scale, bias, mean, variance = (_fixed(n).astype(float).reshape(shape) for n in numbers)
        gain = scale / np.sqrt(variance + epsilon)
        return self._affine(x, gain, bias - self._both(np.multiply, gain, mean))

    def _reduce_sum(self, x: Sums, axes: Any, keepdims: int = 1, **given: Any) -> Sums:
        (axis,) = np.ravel(axes).tolist()
        result = self._moved(_sums(x), lambda own: np.moveaxis(own, axis, -1)).summed()
        return self._on_axes(np.expand_dims, result, [axis]) if keepdims else result

    # Units

    def _activate(self, kind: str, x: Value) -> Sums:
        fits = self.names is not None and len(self.names) == _sums(x).size
        return self._assembly.units(_sums(x), kind, self.names if fits else None)

    def _softmax(self, x: Sums, axis: int | None = None) -> Sums:
        axis = (1 if self._opset < 13 else -1) if axis is None else axis
        spanned = math.prod(x.shape[axis:]) if self._opset < 13 else x.shape[axis]
        if spanned != x.size:
            raise ValueError("it must span a whole row")
        return self._activate("softmax", x)

    def _compare(self, kind: str, sign: int, a: Value, b: Value) -> Sums:
        signed = (self._multiply(x, np.array(own)) for x, own in ((a, sign), (b, -sign)))
        return self._activate(kind, self._add(*signed))

    def _argmax(self, x: Sums, axis: int = 0, select_last_index: int = 0, **shape: Any) -> Choice:
        if select_last_index or _sums(x).shape[axis] != x.size:
            raise ValueError("it must pick the first of the largest in a whole row")
        return Choice(x)

    def _equal(self, a: Value, b: Value) -> Sums:
        is_choice = isinstance(a, Choice) and a.labels is None
        if not is_choice or not np.array_equal(_fixed(b).ravel(), np.arange(a.scores.size)):
            raise ValueError("limen reads it only between an ArgMax and each of its places")
        return self._activate("winner", a.scores)

    def _cast(self, x: Value, to: int, **rounding: Any) -> Value:
        if isinstance(x, Sums) and to not in (1, 11) and not self._assembly.are_bits(x):
            raise ValueError("it rounds a real value")
        if isinstance(x, np.ndarray) and to in {_BOOL, *FLOAT_TYPES, *_INTEGER_TYPES}:
            self._assembly.spend(x.size)
            kind = {1: np.float32, 10: np.float16, _BOOL: bool}.get(to)
            return x.astype(kind or (float if to in FLOAT_TYPES else np.int64))
        return x

    def _dropout(self, x: Value, ratio: Any = None, training: Any = None, **old: Any) -> Value:
        if training is not None and _fixed(training).any():
            raise ValueError("it is in training mode")
        return x

    # Shapes

    def _moved(self, x: Value, move: Callable[[Array], Array]) -> Value:
        if isinstance(x, Choice):
            return x
        self._assembly.spend(x.size)
        if isinstance(x, Sums):
            return self._assembly.taken(x, np.asarray(move(x.places())))
        return np.asarray(move(x))

    def _turned(self, x: Value) -> Value:
        return self._moved(x, lambda own: own.swapaxes(-1, -2) if own.ndim > 1 else own)

    def _reshape(self, x: Value, shape: Any, allowzero: int = 0) -> Value:
        if isinstance(x, Choice):
            return x
        sizes = [x.shape[k] if n == 0 and not allowzero else n for k, n in enumerate(_whole(shape))]
        if isinstance(x, Sums) and sizes[:1] == [self.batch] and x.shape[:1] == (1,):
            sizes[0] = 1
        return self._moved(x, lambda own: own.reshape(sizes))

    def _on_axes(self, move: Callable[..., Array], x: Value, axes: Any = None) -> Value:
        return self._moved(x, lambda own: move(own, None if axes is None else (*_whole(axes),)))

    def _slice(
        self, x: Value, starts: Any, ends: Any, axes: Any = None, steps: Any = None
    ) -> Value:
        cuts, count = [slice(None)] * len(x.shape), len(starts)
        axes, steps = (
            range(count) if axes is None else axes,
            [1] * count if steps is None else steps,
        )
        for axis, *own in zip(*map(_whole, (axes, starts, ends, steps))):
            cuts[axis] = slice(*own)
        return self._moved(x, lambda own: own[tuple(cuts)])

    def _gather(self, x: Value, places: Value, axis: int = 0) -> Value:
        if isinstance(places, Choice):
            return self._extract(x, places)
        self._assembly.spend(_fixed(places).size * (x.size // x.shape[axis]))
        if isinstance(x, Sums) and axis == 0 and len(x.shape) == 2:  # without listing every place
            width, rows = x.shape[1], np.where(places < 0, places + x.shape[0], places)
            if rows.min() < 0:
                raise IndexError
            return self._assembly.taken(x, rows[..., None].astype(int) * width + np.arange(width))
        return self._moved(x, lambda own: own.take(places, axis))

    def _concat(self, *parts: Value, axis: int) -> Value:
        if any(isinstance(part, Sums) for part in parts):
            self._assembly.spend(sum(part.size for part in parts))
            return self._assembly.joined([*map(_sums, parts)], axis)
        self._assembly.spend(sum(_fixed(part).size for part in parts))
        return np.concatenate(parts, axis)

    # The operators of ai.onnx.ml, which scikit-learn's converter writes

    def _scale(self, x: Sums, offset: Any = 0.0, scale: Any = 1.0) -> Sums:
        return self._affine(x, np.array(scale), -np.array(offset) * scale)

    def _linear(self, x: Sums, coefficients: Any, intercepts: Any) -> Sums:
        matrix = np.reshape(coefficients, (-1, x.shape[-1])).T
        return self._affine(self._assembly.product(x, matrix), 1, np.array(intercepts))

    def _regress(self, x: Sums, coefficients: Any, intercepts: Any = 0.0, **given: Any) -> Sums:
        if given.get("post_transform", "NONE") != "NONE":
            raise ValueError(f"limen lacks its transform {given['post_transform']}")
        return self._linear(x, coefficients, intercepts)

    def _classify(
        self, x: Sums, coefficients: Any, intercepts: Any = 0.0, **given: Any
    ) -> tuple[Choice, Sums]:
        labels = given.get("classlabels_strings") or given["classlabels_ints"]
        scores, kind = (
            self._linear(x, coefficients, intercepts),
            given.get("post_transform", "NONE"),
        )
        if kind == "SOFTMAX":
            scores = self._softmax(scores, -1)
        elif kind == "LOGISTIC":
            scores = self._activate("sigmoid", scores)
        elif kind != "NONE":
            raise ValueError(f"limen lacks its transform {kind}")
        if scores.size != len(labels):
            raise ValueError("it needs a score for each class")
        self._choice = Choice(scores, tuple(labels))
        return self._choice, scores

    def _share(self, x: Sums, norm: str = "MAX") -> Choice:
        """After a classifier it changes no label, and the network keeps the scores before it."""
        if self._choice is None or x is not self._choice.scores:
            raise ValueError("limen reads it only after a LinearClassifier")
        return self._choice

    def _extract(self, x: Value, places: Value) -> Value:
        if isinstance(places, Choice):
            return places._replace(labels=tuple(_fixed(x).ravel().tolist()))
        return self._gather(x, _fixed(places).ravel(), -1)


def _constant(**given: Any) -> Array:
    (value,) = given.values()
    return np.asarray(value)


def _fixed(value: Value) -> Array:
    if not isinstance(value, np.ndarray):
        raise ValueError("one of its operands must be a constant, as in a plain MLP")
    return value


def _sums(value: Value) -> Sums:
    if isinstance(value, Choice):
        raise ValueError("it computes with a class label")
    return value if isinstance(value, Sums) else Sums.constant(value)


def _whole(values: Any) -> list[int]:
    if isinstance(values, Sums | Choice) or np.size(values) > 64:
        raise ValueError("its sizes and axes must be a few constants")
    return [int(value) for value in np.ravel(values)]
