"""Numbers as people write them: with a decimal comma, groups of thousands, or a currency."""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa

from limen.network.encoding.words import GAPS_AMONG_NUMBERS, number_in
from limen.support.numbers import Array
from limen.tables.arrays import as_numpy, filtered, matching, replaced

GROUPED = r"^[+-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 and 1.234 may each be either

_PROBED = 3
_GAP = "(?i)^(" + "|".join(map(re.escape, sorted(GAPS_AMONG_NUMBERS))) + ")$"
_NUMBER = r"^[+-]?(\d+[.,]?\d*|[.,]\d+)([eE][+-]?\d+)?$"
_PADDING = r"^[\s\x{a0}\"']+|[\s\x{a0}\"']+$"
_CURRENCY = r"^([+-]?)[$€£][\s\x{a0}]?|[\s\x{a0}]?[%€£$]$"
_DOLLARS = r"^[+-]?[$£]\d"  # or pounds: where the sign stands first, a comma groups thousands
_NEGATIVE = r"^\(([\d.,]+)\)$|^([\d.,]+)-$"  # as accountants write it
_SPACE = r"[ '’\x{a0}\x{202f}]"


class Numbers(NamedTuple):
    """What a column of text holds as numbers."""

    values: Array  # NaN at a gap, and infinite where a cell is no number
    doubtful: Array | None = None  # the cells whose mark could be decimal or group thousands
    mark: str = ""  # that mark's name


def decimal_mark(cells: Iterable[str]) -> str:
    """The one mark that these cells show to be decimal, or "" if they show both or neither."""
    marks = {
        found[1]
        for cell in cells
        if (found := re.fullmatch(r"[-+−]?\d+([.,])\d+", cell)) and not re.match(GROUPED, cell)
    }
    return marks.pop() if len(marks) == 1 else ""


def plain_numbers(cells: Any, mark: str) -> Array | None:
    """The quick way, for a column with nothing but gaps and numbers as programs write them."""
    # Arrow is slow to fail on a column of words, which its first cells nearly always show.
    if mark == "," or any(number_in(cell) is None for cell in cells[:_PROBED].to_pylist()):
        return None
    try:
        return _floats(cells)
    except pa.ArrowInvalid:
        present = ~matching(cells, _GAP)
    values = np.full(len(cells), np.nan)
    try:
        values[present] = _floats(filtered(cells, present))
    except pa.ArrowInvalid:
        return None
    return values


def typed_numbers(cells: Any, mark: str, separator: str) -> Numbers:
    """Any column of text. `mark` is the decimal mark that the table's first rows show, if any."""
    cells = replaced(replaced(cells, _PADDING, ""), "−", "-")
    gaps, percent = matching(cells, _GAP), matching(cells, "%$")
    cells = replaced(cells, _NEGATIVE, r"-\1\2")
    cells = replaced(replaced(cells, "(?i)^true$", "1"), "(?i)^false$", "0")
    are_dollars = mark != "," and bool(matching(cells, _DOLLARS).any())
    cells = replaced(cells, _CURRENCY, r"\1")
    cells, mark = _without_thousands(cells, mark, separator, are_dollars)
    numbers = matching(cells, _NUMBER)
    values = np.where(gaps, np.nan, np.inf)
    values[numbers] = _floats(replaced(filtered(cells, numbers), ",", "."))
    values[percent] /= 100

    commas, points = (matching(cells, each) & numbers for each in (",", r"\."))
    grouped = matching(cells, GROUPED)
    usual = (mark == "," and separator != ",") or (mark == "" and separator == ";")
    if commas.any() and (points.any() or (not usual and grouped[commas].all())):
        return Numbers(values, commas, "comma")
    if mark == "," and points.any() and grouped[points].all():
        return Numbers(values, points, "point")
    return Numbers(values)


def _without_thousands(cells: Any, mark: str, separator: str, are_dollars: bool) -> tuple[Any, str]:
    """The cells without marks that can only group thousands, and the decimal mark after that."""
    for group, decimal in ((_SPACE, "[.,]"), (",", r"\."), (r"\.", ",")):
        start, fraction = rf"^[+-]?[1-9]\d{{0,2}}({group}\d{{3}})", rf"{decimal}\d+"
        holds_mark = matching(cells, rf"\d{group}\d")
        if not holds_mark.any():
            continue
        well_grouped = matching(cells, rf"{start}+({fraction})?$")
        beyond_doubt = matching(cells, rf"{start}{{2,}}$|{start}+{fraction}$")
        commas_group = are_dollars or (separator == "," and mark == ".")
        implied = group == _SPACE or (group == "," and commas_group)
        if well_grouped[holds_mark].all() and (implied or beyond_doubt.any()):
            return replaced(cells, group, ""), mark if group == _SPACE else decimal[-1]
    return cells, mark


def _floats(cells: Any) -> Array:
    return as_numpy(cells, pa.float64())
