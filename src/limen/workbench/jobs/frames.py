"""One frame of the Learn screen: the boundary, a map for each unit, the weights and the losses."""

import base64
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, final

import numpy as np

from limen.drawing.explorer.description import colours
from limen.drawing.style import shown
from limen.learn.descent.losses import LOSSES
from limen.network.activations import Activation, activate
from limen.network.encoding import NumberColumn
from limen.network.graph import stages
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.regions.linear_pieces import linear_pieces
from limen.support.errors import LimenError
from limen.support.numbers import Array
from limen.workbench.jobs.arguments import misunderstood
from limen.workbench.jobs.examples import CLASSES, REACH, LearningRows, features_of

_SIDE, _COARSE_SIDE, _MAP_STRIDE = 120, 60, 3  # probes along the plane; every third is a map's
_FINE_CONNECTIONS = 600
_DRAWN_UNITS = 8  # of a layer
_MOST_ROWS = 1_000  # that are scored, or shown
_SAMPLED_ROWS, _MANY_VALUES = 200, 10
_MOST_PIECES = 2_000
_MARGIN = 0.08


@final
@dataclass(frozen=True, eq=False)
class Plane:
    """What is shown: the plane of painted points, or a slice through two of a table's inputs."""

    examples: LearningRows
    chosen: tuple[int, ...] | None

    def __post_init__(self) -> None:
        if max(self.axes) >= self.examples.X.shape[1]:
            raise misunderstood("an axis is not one of the inputs")

    @cached_property
    def axes(self) -> tuple[int, ...]:
        """By default the first two inputs that take many values, so that the points spread out."""
        ordered = np.sort(self.examples.X[:_SAMPLED_ROWS], axis=0)
        steps = np.minimum(np.count_nonzero(np.diff(ordered, axis=0), axis=0), _MANY_VALUES)
        return self.chosen or tuple(np.resize(np.argsort(-steps, kind="stable"), 2).tolist())

    @cached_property
    def places(self) -> Array:
        examples = self.examples
        return examples.X[:, self.axes] if examples.places is None else examples.places

    @cached_property
    def box(self) -> Array:
        if self.examples.places is not None:
            return np.array([[-REACH, REACH]] * 2)
        low, high = self.places.min(axis=0), self.places.max(axis=0)
        pad = np.where(high > low, _MARGIN * (high - low), 1)
        return np.column_stack([low - pad, high + pad]).astype(float)

    @cached_property
    def held_values(self) -> Array:
        """The inputs of the row that is nearest to the middle of the table."""
        X = self.examples.X[:_MOST_ROWS]
        return X[np.square((X - X.mean(axis=0)) / _spreads(self.examples)).sum(axis=1).argmin()]

    def probes(self, side: int) -> Array:
        """(side * side, inputs), from the bottom left."""
        lines = (low + (np.arange(side) + 0.5) / side * (high - low) for low, high in self.box)
        places = np.column_stack([each.ravel() for each in np.meshgrid(*lines)])
        if self.examples.places is not None:
            return features_of(places, self.examples.encoding.inputs)
        rows = np.tile(self.held_values, (len(places), 1))
        rows[:, self.axes] = places
        return rows

    def as_data(self, held: Array) -> dict[str, Any]:
        """What changes only with the data: the axes, the classes and the points."""
        examples, classes = self.examples, self.examples.classes
        names = list(map(shown, examples.encoding.inputs))
        data: dict[str, Any] = {"box": self.box.tolist(), "target": shown(examples.target)}
        if classes is None:
            data["range"] = [float(examples.y.min()), float(examples.y.max())]
        else:
            data["classes"] = list(map(shown, classes.tolist()))
        count = 0 if classes is None else len(classes)
        data["colours"] = colours(count)
        if examples.places is not None:
            if classes is not None:  # a class keeps the colour that it was painted in
                data["colours"] = [data["colours"][CLASSES.index(each)] for each in classes]
            return data | {"names": ["x", "y"], "held": held.tolist()}
        rows = _some(np.arange(len(examples.y)))
        targets = (
            examples.y[rows] if classes is None else np.searchsorted(classes, examples.y[rows])
        )
        return data | {
            "names": [names[axis] for axis in self.axes],
            "inputs": names,
            "axes": self.axes,
            "chosen": examples.target,
            "rows": len(examples.y),
            "points": np.column_stack([self.places[rows], targets]).tolist(),
            "held": np.flatnonzero(np.isin(rows, held)).tolist(),
        }


@final
class DenseNetwork:
    """A learned network as matrices, for the values of all its units on many rows at once."""

    def __init__(self, net: Network) -> None:
        self.net, first = net, len(net.inputs)
        self._weights = net.weights.toarray().astype(float)
        self._stages = stages(net)
        self._columns = [np.arange(first), *(first + stage for stage in self._stages)]

    def run(self, X: Array, dtype: type[np.floating] = np.float64) -> tuple[Array, Array]:
        """The last layer's sums (outputs, rows), and every signal's values (signals, rows)."""
        values = np.empty((len(self.net.signals), len(X)), dtype)
        weights, bias = self._weights.astype(dtype), self.net.bias.astype(dtype)
        values[: X.shape[1]] = X.T
        for stage, own in zip(self._stages, self._columns[1:]):
            read = np.flatnonzero(weights[stage].any(axis=0))
            sums = weights[np.ix_(stage, read)] @ values[read] + bias[stage, None]
            values[own] = activate(self.net.activations[stage[0]], sums)
        return sums, values

    def decisions(self, values: Array) -> tuple[Array, Array]:
        """Each row's place among the classes, and how sure the network is, from 0 to 1."""
        outputs = values[list(self.net.output_signals)]
        if len(outputs) == 1:
            return outputs[0] >= 0.5, abs(2 * outputs[0] - 1)
        second, best = np.sort(outputs, axis=0)[-2:]
        return outputs.argmax(axis=0), best - second

    def wrong(self, examples: LearningRows, rows: Array) -> Array:
        """Each row's loss. For a rule that has none, that is 1 for a mistake."""
        return self._judged(examples, rows)[0]

    def scores(self, examples: LearningRows, rows: Array) -> dict[str, float] | None:
        if not len(rows):
            return None
        losses, right = self._judged(examples, _some(rows))
        return {"loss": float(losses.mean()), "score": right}

    def _judged(self, examples: LearningRows, rows: Array) -> tuple[Array, float]:
        """The losses, and the share that is right or else R²."""
        (sums, values), y = self.run(examples.X[rows]), examples.y[rows]
        kind = self.net.activations[-1]
        if examples.classes is None:
            losses = LOSSES[kind](sums, y[None])[0][0]
            return losses, float(1 - 2 * losses.mean() / (y.var() or 1))
        places = np.searchsorted(examples.classes, y)
        right = self.decisions(values)[0] == places
        losses = LOSSES[kind](sums, places[None])[0][0] if kind in LOSSES else 1.0 - right
        return losses, float(right.mean())

    def picture(self, plane: Plane) -> dict[str, Any]:
        side = _SIDE if self.net.wiring.n_connections <= _FINE_CONNECTIONS else _COARSE_SIDE
        # float32 is twice as fast, and enough unless inputs lie far from 0, as a table's may.
        dtype = np.float64 if plane.examples.places is None else np.float32
        _, values = self.run(plane.probes(side), dtype)
        y = plane.examples.y
        if plane.examples.classes is None:
            heights = (values[-1] - y.min()) / (np.ptp(y) or 1)
            shades = {"kinds": _packed(heights > 0.5), "sure": _packed(255 * abs(2 * heights - 1))}
        else:
            kinds, sure = self.decisions(values)
            shades = {"kinds": _packed(kinds), "sure": _packed(255 * sure)}
        coarse = values.reshape(-1, side, side)[:, 1::_MAP_STRIDE, 1::_MAP_STRIDE]
        spreads = np.ones(len(values))
        spreads[: len(self.net.inputs)] = _spreads(plane.examples)
        drawn = [column[:_DRAWN_UNITS] for column in self._columns]
        # Of many inputs, those along the axes must be among the ones that are drawn.
        inputs = sorted(self._columns[0], key=lambda signal: signal not in plane.axes)
        drawn[0] = np.sort(inputs[:_DRAWN_UNITS])
        columns = [
            {
                "count": len(column),
                "units": [self._unit(s, coarse[s], sources, spreads) for s in own.tolist()],
            }
            for column, own, sources in zip(self._columns, drawn, [np.arange(0), *drawn])
        ]
        return shades | {"side": side, "mapSide": side // _MAP_STRIDE, "columns": columns}

    def pieces(self, plane: Plane) -> list[Any] | None:
        """The polygons on which the network is linear, unless it has none or too many."""
        inputs = self.net.inputs
        if plane.examples.places is None:
            axes = [inputs[axis] for axis in plane.axes]
            held = {n: v for n, v in zip(inputs, plane.held_values.tolist()) if n not in axes}
        elif inputs == ("x", "y"):
            axes, held = list(inputs), {}
        else:
            return None
        with suppress(LimenError):
            real = replace(self.net, real_inputs=(True,) * len(inputs), meaning=Meaning())
            found = linear_pieces(real, plane.box.T.ravel().tolist(), axes, held, _MOST_PIECES)
            return found.corners.tolist()
        return None

    def _unit(self, signal: int, values: Array, sources: Array, spreads: Array) -> dict[str, Any]:
        """In its map 128 stands for 0, or for the middle of an input's or a sigmoid's range."""
        unit = signal - len(self.net.inputs)
        fixed = float(values.flat[0]) if unit < 0 and not np.ptp(values) else None
        kind = self.net.activations[unit] if unit >= 0 else None
        if kind in (None, Activation.LINEAR):
            values = values - (values.mean() if fixed is None else fixed)
        elif kind not in (Activation.TANH, Activation.RELU):
            values = 2 * values - 1
        if kind in (None, Activation.LINEAR, Activation.RELU):
            values = values / (abs(values).max() or 1)
        weights = self._weights[unit, sources] if unit >= 0 else np.zeros(0)
        outputs = dict(zip(self.net.output_signals, self.net.outputs))
        return {
            "name": shown(outputs.get(signal, self.net.signals[signal])),
            "signal": signal,
            "kind": kind,
            "fixed": fixed,  # the value at which a slice holds this input
            "bias": float(self.net.bias[unit]) if unit >= 0 else None,
            "map": _packed(128 + 127 * values),
            "weights": weights.tolist(),
            "strengths": (weights * spreads[sources]).tolist(),
        }


def _spreads(examples: LearningRows) -> Array:
    spreads, encoding = np.full(examples.X.shape[1], 0.5), examples.encoding
    for column, span in zip(encoding.columns, encoding.spans):
        if isinstance(column, NumberColumn):
            spreads[span[0]] = column.spread or 1
    return spreads


def _some(rows: Array) -> Array:
    return rows[:: 1 + (len(rows) - 1) // _MOST_ROWS]


def _packed(values: Array) -> str:
    return base64.b64encode(np.clip(values, 0, 255).astype(np.uint8).tobytes()).decode()
