"""A last row of totals, which a spreadsheet's user adds and which is no row of data."""

import re

import numpy as np

from limen.network.encoding.raw import Texts
from limen.support.errors import note
from limen.tables.blocks import Block, Unreadable

_TOTAL = re.compile(r"(?i)(grand )?(totals?|sums?)\s*:?")
_ROUNDING = 1e-3


def without_totals(block: Block) -> Block:
    """A table's last block, less its last row if that gives totals."""
    first = block.columns[0]
    if block.header.declared or isinstance(first, np.ndarray | Unreadable) or len(block) < 2:
        return block
    if not _TOTAL.fullmatch(first[-1].as_py().strip()):
        return block
    others = block.take(np.arange(len(block)) < len(block) - 1)
    if any(map(_TOTAL.fullmatch, others.distinct(0).distinct)):  # it is a category
        return block
    places = [k for k, cells in enumerate(block.columns) if k and not isinstance(cells, Unreadable)]
    if isinstance(others.raw(0), Texts) and not any(_ends_in_a_total(block, k) for k in places):
        return block
    note(f"line {block.lines[-1]} is skipped, since it gives totals")
    return others


def _ends_in_a_total(block: Block, place: int) -> bool:
    """Whether the last cell is the sum of those above, or is empty under words."""
    values = block.raw(place)
    if isinstance(values, Texts):
        return not values.distinct[values.codes[-1]]
    return bool(np.isclose(np.nansum(values[:-1]), values[-1], _ROUNDING))
