"""A table's target column, as classes or as numbers to regress."""

from typing import final

import numpy as np

from limen.network.encoding import RawTable, Texts
from limen.network.encoding.columns import numbers_of
from limen.network.encoding.fitting import holds_numbers
from limen.network.encoding.words import is_gap
from limen.support import limits
from limen.support.errors import LimitError, ReadError, counted, excerpt
from limen.support.numbers import Array
from limen.tables.blocks import Block
from limen.tables.collecting import Collector
from limen.tables.sheet import labels_for

MOST_CLASSES = 10_000
_FEW_CLASSES = 20  # more whole numbers than this are a measurement, unless they number classes
_UNEVEN = 4  # times smaller than the mean that a numbered class may be
_TEXT_BYTES = 1 << 24  # of an array of labels, past which its rows share their texts


@final
class TargetColumn:
    """Collects a column both as numbers and as text, since only the whole shows which it is.

    Attributes
    ----------
    name : str
    place : int
        The column's place in the table's blocks.
    """

    def __init__(self, name: str, place: int) -> None:
        self.name, self.place = name, place
        self._numbers, self._texts = Collector(), Collector()
        self._doubt: ReadError | None = None  # about a mark that may group thousands
        self._keeps_text = False

    def add(self, block: Block) -> None:
        """Append a block's cells."""
        self._keeps_text = block.literal and self.place in block.categorical
        if self._texts.distinct_texts <= MOST_CLASSES:
            self._texts.add(block.distinct(self.place))
        try:
            self._numbers.add(block.raw(self.place))
        except ReadError as error:
            self._doubt = self._doubt or error

    def read(self, lines: Array, numeric: bool | None) -> tuple[Array, Array]:
        """The rows that have a target, as a mask, and their targets.

        These are floats if they are to be regressed, and else labels. Unless `numeric` says
        which, fractions and numbers that are mostly different are regressed.
        """
        values = self._numbers.values()
        if self._doubt and (numeric or self._texts.distinct_texts > _FEW_CLASSES):
            raise self._doubt
        is_numeric = holds_numbers(values) if isinstance(values, Texts) else values.dtype != bool
        if numeric or (is_numeric and not self._doubt):
            numbers = numbers_of(RawTable([self.name], [values], lines), 0).astype(float)
            present = ~np.isnan(numbers)
            numbers = numbers[present]
            if numeric or (numeric is None and _are_measurements(numbers)):
                return present, numbers
            if (numbers != numbers.round()).any():
                raise ReadError(
                    f"{excerpt(self.name)} holds fractions, not classes; use --rule mlp-regressor"
                )
            return present, self._labels(present)
        return (present := ~self._as_texts().mapped(is_gap, bool)), self._labels(present)

    def _as_texts(self) -> Texts:
        texts = self._texts.values()
        assert isinstance(texts, Texts)
        if len(texts.distinct) > MOST_CLASSES:
            raise LimitError(
                f"{excerpt(self.name)} has too many classes, where the limit is {MOST_CLASSES:,}"
            )
        return texts

    def _labels(self, present: Array) -> Array:
        texts = self._as_texts()[present]
        counts = texts.counts()
        longest = max(map(len, counts), default=0)
        limits.require(longest, limits.LABEL_CHARACTERS, "characters in a label")
        if len(counts) > max(_FEW_CLASSES, len(texts) / 2):
            raise ReadError(
                f"{excerpt(self.name)} has {len(counts):,} different labels in "
                f"{counted(len(texts), 'row')}, too many for classes; name another with --target"
            )
        labels = np.array(labels_for(counts, self._keeps_text))
        if labels.dtype.kind == "U" and labels.itemsize * len(texts) > _TEXT_BYTES:
            labels = labels.astype(object)
        index = {text: place for place, text in enumerate(counts)}
        return labels[texts.mapped(index.__getitem__, np.int32)]


def _are_measurements(numbers: Array) -> bool:
    distinct, counts = np.unique(numbers, return_counts=True)
    if (distinct != distinct.round()).any() or len(distinct) > max(2, len(numbers) / 2):
        return True
    if len(distinct) <= _FEW_CLASSES:
        return False
    is_numbered = distinct[0] in (0, 1) and (np.diff(distinct) == 1).all()
    return not (is_numbered and counts.min() * _UNEVEN >= counts.mean())
