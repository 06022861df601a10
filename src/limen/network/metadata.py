"""What a network's inputs and outputs stand for, beyond its arithmetic."""

import math
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, final

import numpy as np

from limen.network.encoding import Encoding
from limen.network.framing import Framing
from limen.support.errors import NetworkError, listed

Label = str | int | float | bool


@final
@dataclass(frozen=True)
class Meaning:
    """The typed fields that a network carries through every save and load.

    A new field is a line here and a row of `_FIELDS`; the text form, the archive and ONNX's
    metadata then carry it. A field that is a record has `to_json` and `from_json`.
    """

    # A label for each output. With one label more, the first is for rows where no output fires.
    classes: tuple[Label, ...] | None = None
    # For each input, the characters that turn it on, as inclusive ranges of code points.
    alphabet: tuple[tuple[tuple[int, int], ...], ...] | None = None
    latency: int = 0  # ticks from an input to its answer
    period: int = 1  # ticks that one step takes
    domain: tuple[tuple[float, float], ...] | None = None  # (low, high) for each input
    error: float | None = None  # the bound on the error within the domain
    multilabel: bool = False  # each output is a label of its own, which a row has or not
    # The height, the width and the channels, if the outputs are a picture's pixels.
    picture: tuple[int, ...] | None = None
    framing: Framing | None = None  # how a sound, a picture or a text becomes ticks
    # A word for each output but the first, which is silence.
    vocabulary: tuple[str, ...] | None = None
    encoding: Encoding | None = None  # how a table's raw columns become the inputs

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Meaning:
        """From plain values, such as JSON's, each checked for its type."""
        typed = {}
        for name, value in given.items():
            if name not in _FIELDS:
                raise NetworkError(f"{name} is not a field of a network; it has {listed(_FIELDS)}")
            convert, expected = _FIELDS[name]
            try:
                if value is not None:
                    typed[name] = convert(value)
            except TypeError, ValueError, OverflowError:
                raise NetworkError(f"{name} must be {expected}") from None
        return cls(**typed)

    def stated(self) -> dict[str, Any]:
        """The fields that differ from their defaults, as values that JSON can hold."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return {
            field.name: value.to_json() if hasattr(value, "to_json") else value
            for field, value in values
            if value != field.default
        }

    def require_fit(self, inputs: int, outputs: int) -> None:
        """Refuse fields that are meant for other numbers of inputs and outputs."""
        if self.classes is not None and len(self.classes) - outputs not in (0, 1):
            raise NetworkError(f"{len(self.classes)} classes do not fit {outputs} outputs")
        if self.picture is not None and (len(self.picture), math.prod(self.picture)) != (
            3,
            outputs,
        ):
            raise NetworkError(f"picture must be [height, width, channels] of {outputs} outputs")
        if self.vocabulary is not None and len(self.vocabulary) + 1 != outputs:
            raise NetworkError(f"{len(self.vocabulary)} words do not fit {outputs} outputs")
        if self.framing is not None and self.framing.width != inputs:
            raise NetworkError(f"framing gives {self.framing.width} values for {inputs} inputs")
        encoded = None if self.encoding is None else self.encoding.inputs
        for_each_input = {"alphabet": self.alphabet, "domain": self.domain, "encoding": encoded}
        for name, entries in for_each_input.items():
            if entries is not None and len(entries) != inputs:
                raise NetworkError(f"{name} has {len(entries)} entries for {inputs} inputs")


def _each(convert: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, ...]]:
    def convert_all(values: Any) -> tuple[Any, ...]:
        if isinstance(values, str) or not isinstance(values, Sequence | np.ndarray):
            raise TypeError
        return tuple(map(convert, values))

    return convert_all


def _label(value: Any) -> Label:
    plain = value.item() if isinstance(value, np.generic) else value
    if not isinstance(plain, Label) or plain != plain:
        raise TypeError
    return plain


def _word(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError
    return str(value)


def _within(kind: type, low: float, high: float) -> Callable[[Any], Any]:
    def convert(value: Any) -> Any:
        if isinstance(value, str) or kind(value) != value or not low <= value <= high:
            raise ValueError
        return kind(value)

    return convert


def _span(end: Callable[[Any], Any]) -> Callable[[Any], tuple[Any, Any]]:
    def convert(value: Any) -> tuple[Any, Any]:
        low, high = _each(end)(value)
        if low > high:
            raise ValueError
        return low, high

    return convert


# For each field: what checks and converts a plain value, and what an error says it must be.
_FIELDS: dict[str, tuple[Callable[[Any], Any], str]] = {
    "classes": (_each(_label), "a list of strings, numbers or Booleans"),
    "alphabet": (
        _each(_each(_span(_within(int, 0, sys.maxunicode)))),
        "a list of [first, last] code points for each input",
    ),
    "latency": (_within(int, 0, math.inf), "a whole number of ticks"),
    "period": (_within(int, 1, math.inf), "a whole number of ticks, at least 1"),
    "domain": (_each(_span(_within(float, -math.inf, math.inf))), "[low, high] for each input"),
    "error": (_within(float, 0, math.inf), "a number, at least 0"),
    "multilabel": (_within(bool, 0, 1), "true or false"),
    "picture": (_each(_within(int, 1, math.inf)), "[height, width, channels]"),
    "framing": (Framing.from_json, "how a sequence is read, as limen writes it"),
    "vocabulary": (_each(_word), "a list of strings"),
    "encoding": (Encoding.from_json, "a table's width and its columns, as limen writes them"),
}
