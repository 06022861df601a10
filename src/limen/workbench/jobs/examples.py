"""What the Learn screen learns from: a classic set, painted points, or the user's table."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated, Any, Literal, final

import numpy as np
from msgspec import Meta

from limen.learn.datasets import read_dataset
from limen.learn.evaluation.leaks import leaking_columns
from limen.learn.evaluation.splits import FEWEST_ROWS
from limen.network.encoding import Encoding, fit_encoding
from limen.support.errors import InputError, counted, excerpt, note
from limen.support.limits import require
from limen.support.numbers import Array
from limen.tables.examples import Choices
from limen.workbench import limits
from limen.workbench.jobs.arguments import Seed, called, misunderstood
from limen.workbench.jobs.tasks import Coordinate, Request
from limen.workbench.uploads import Upload, Uploads

REACH = 6.0  # points lie within this of 0, on each axis
CLASSES = ("A", "B", "C")
FEATURES: dict[str, Callable[[Array, Array], Array]] = {
    "x": lambda x, y: x,
    "y": lambda x, y: y,
    "xx": lambda x, y: x * x,
    "yy": lambda x, y: y * y,
    "xy": lambda x, y: x * y,
    "sin_x": lambda x, y: np.sin(x),
    "sin_y": lambda x, y: np.sin(y),
}
_Point = tuple[Coordinate, Coordinate, Literal["A", "B", "C"] | Coordinate]
_SEARCHED_ROWS = 5_000  # for a column that gives the target away
_SET_SIZE, _SPIRAL_TURNS = 400, 1.75


@final
@dataclass(frozen=True, eq=False)
class LearningRows:
    X: Array  # as the network's inputs
    y: Array  # labels, or floats to regress
    encoding: Encoding
    target: str
    places: Array | None = None  # of painted points, on the plane

    @cached_property
    def classes(self) -> Array | None:
        return None if self.y.dtype.kind == "f" else np.unique(self.y)


def examples_of(uploads: Uploads, data: Request) -> LearningRows:
    return _read(uploads, json.dumps(data, sort_keys=True))


@lru_cache(maxsize=2)
def _read(uploads: Uploads, text: str) -> LearningRows:
    data = json.loads(text)
    examples = called(_table, data, uploads) if "file" in data else called(_painted, data)
    require(len(examples.encoding.inputs), limits.LEARNED_INPUTS, "inputs to learn live")
    if examples.classes is not None and len(examples.classes) < 2:
        raise InputError("learning needs points of two classes")
    return examples


def _painted(points: list[_Point], features: list[str]) -> LearningRows:
    """Each point is x, y and then a class or a number."""
    require(len(points), limits.POINTS, "points")
    if not points:
        raise InputError("paint some points of two classes, or pick a set")
    xs, ys, labels = zip(*points)
    if not features or len(FEATURES.keys() & features) < len(features):
        raise misunderstood("those are not the features of a point")
    if len(set(map(type, labels))) > 1:
        raise misunderstood("points have classes or numbers, and not both")
    places = np.column_stack([xs, ys]).astype(float)
    X = features_of(places, features)
    y = np.array(labels, str if isinstance(labels[0], str) else float)
    target = "class" if y.dtype.kind == "U" else "value"
    return LearningRows(X, y, fit_encoding(X).renamed(features), target, places)


def features_of(places: Array, features: Any) -> Array:
    return np.column_stack([FEATURES[name](*places.T) for name in features])


def _table(
    uploads: Uploads, file: Upload, target: str | None, ignored: tuple[str, ...] = ()
) -> LearningRows:
    data = read_dataset(uploads.path(file), Choices(target, ignored))
    encoding = data.encoding()
    left_out = {name: why for name, why in data.layout.left_out.items() if name not in ignored}
    require(len(encoding.inputs), limits.LEARNED_INPUTS, "inputs to learn live")
    if left_out:
        note("left out: " + ", ".join(f"{name} ({why})" for name, why in left_out.items()))
    if data.unlabelled:
        note(f"left out, for having no {data.target}: {counted(data.unlabelled, 'row')}")
    rows = LearningRows(data.encode(encoding), data.y, encoding, data.target)
    if len(encoding.columns) > 1 and len(data) >= FEWEST_ROWS:
        y = rows.y if rows.classes is None else np.searchsorted(rows.classes, rows.y)
        for name in leaking_columns(encoding, rows.X[:_SEARCHED_ROWS], y[:_SEARCHED_ROWS]):
            note(f"{name} alone gives nearly every answer; ignore it if it repeats {data.target}")
    return rows


def classic_set(
    uploads: Uploads, name: str, noise: Annotated[float, Meta(ge=0, le=REACH)], seed: Seed
) -> list[list[Any]]:
    """Points as `_painted` takes them. `noise` is the spread by which each is then moved."""
    if name not in _SETS:
        raise misunderstood(f"{excerpt(name)} is not a classic set")
    chance = np.random.default_rng(seed)
    places, targets = _SETS[name](chance, np.arange(_SET_SIZE) % 2)
    places = (places + noise * chance.normal(size=places.shape)).clip(-REACH, REACH).round(2)
    labels = targets.round(3) if targets.dtype.kind == "f" else np.array(CLASSES)[targets * 1]
    return [[*place, label] for place, label in zip(places.tolist(), labels.tolist())]


def _polar(radius: Array, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _blobs(chance: np.random.Generator, side: Array) -> tuple[Array, Array]:
    return chance.normal((4.4 * side - 2.2)[:, None], 0.9, (len(side), 2)), side


def _xor(chance: np.random.Generator, side: Array) -> tuple[Array, Array]:
    places = chance.uniform(0.3, 5.3, (len(side), 2)) * chance.choice([-1, 1], (len(side), 2))
    return places, places.prod(axis=1) < 0


def _ring(chance: np.random.Generator, side: Array) -> tuple[Array, Array]:
    share, turn = chance.random((2, len(side)))
    return _polar(np.where(side, 3.6 + 1.6 * share, 2.4 * np.sqrt(share)), 2 * np.pi * turn), side


def _spiral(chance: np.random.Generator, side: Array) -> tuple[Array, Array]:
    along = np.linspace(0.08, 1, len(side))
    return _polar(5.4 * along, 2 * np.pi * _SPIRAL_TURNS * along + np.pi * side), side


def _waves(chance: np.random.Generator, side: Array) -> tuple[Array, Array]:
    places = chance.uniform(-5.7, 5.7, (len(side), 2))
    return places, np.sin(places[:, 0] / 1.5) * np.cos(places[:, 1] / 2.5)


_SETS = {"blobs": _blobs, "xor": _xor, "ring": _ring, "spiral": _spiral, "waves": _waves}
