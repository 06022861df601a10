"""Joining a column's blocks in little memory."""

from typing import Any, final

import numpy as np

from limen.network.encoding.encoding import FLOAT32_SPREADS
from limen.network.encoding.raw import Texts, Values, as_texts
from limen.support.numbers import Array


@final
class Collector:
    """One column, which grows in place. It holds numbers until a block brings text."""

    def __init__(self) -> None:
        self._bytes = bytearray()  # it grows without a copy, which a list of blocks would need
        self._type: Any = None
        self._places: dict[str, int] | None = None  # of the different texts, once there are any
        self._categorical = False
        self._was_tried = False  # whether the earlier blocks were offered float32

    @property
    def distinct_texts(self) -> int:
        """How many different texts it holds."""
        return len(self._places or ())

    def add(self, values: Values, compact: bool = False) -> None:
        """Append a block. With `compact`, numbers are kept in float32 if their digits survive."""
        if isinstance(values, Texts) and self._places is None:
            earlier = as_texts(self._array())
            self._bytes, self._type, self._places = bytearray(), None, {}
            self._categorical = values.categorical
            self._add_texts(earlier, self._places)
        if self._places is not None:
            self._add_texts(as_texts(values), self._places)
            return
        assert not isinstance(values, Texts)
        if values.dtype != bool:
            values = values.astype(np.float32 if compact and _survives_float32(values) else float)
        if compact and self._type == np.float64 and values.dtype == np.float32:
            self._shrink_once()
        self._append(values)

    def values(self) -> Values:
        """The column so far. While the result is in use, nothing can be added."""
        if self._places is None:
            return self._array()
        return Texts(list(self._places), self._array(), self._categorical)

    def _add_texts(self, texts: Texts, places: dict[str, int]) -> None:
        codes = [places.setdefault(text, len(places)) for text in texts.distinct]
        self._append(np.array(codes, np.min_scalar_type(len(places)))[texts.codes])

    def _append(self, values: Array) -> None:
        wider = values.dtype if self._type is None else np.promote_types(self._type, values.dtype)
        self._convert(wider)
        self._bytes += values.astype(wider, copy=False).tobytes()

    def _shrink_once(self) -> None:
        if not self._was_tried:
            self._was_tried = True
            if _survives_float32(self._array()):
                self._convert(np.dtype(np.float32))

    def _convert(self, dtype: Any) -> None:
        if self._type is None or dtype != self._type:
            self._bytes, self._type = bytearray(self._array().astype(dtype)), dtype

    def _array(self) -> Array:
        return np.frombuffer(self._bytes, self._type)


def _survives_float32(values: Array) -> bool:
    present = values[np.isfinite(values)].astype(float)
    largest = abs(present).max(initial=0)
    if not largest:
        return True
    if not 1e-30 < largest < 1e30:
        return False
    is_exact = (present.astype(np.float32) == present).all()
    return bool(is_exact or largest <= FLOAT32_SPREADS * present.std())
