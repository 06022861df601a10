"""Columns that a network should not learn from: identifiers, dates and free text."""

import re
from collections.abc import Mapping

import numpy as np

from limen.network.encoding.fitting import holds_numbers, merged_spellings
from limen.network.encoding.raw import Texts, Values
from limen.support.errors import listed
from limen.support.numbers import Array
from limen.tables.cells import is_date, printable

SCREENED_ROWS = 5000  # a column is judged by this many of its first rows

_IDENTIFIER = re.compile(
    r"(?i:(.*[\W_])?(uu|gu)?id|id[\W_].*|unnamed:? ?\d+|row[\W_]?names?)|.*[a-z]I[Dd]"
)
# These may name a measurement too, so the column must also count the rows.
_MAYBE_IDENTIFIER = re.compile(
    r"(?i)(index|idx|row|no|nr|obs|serial|#)([\W_]?(no|number))?\.?|.*id"
)
# A spreadsheet may save a date as the number of its day, and a program as that of its second.
_DATED, _LEAST_DAY_NUMBER = re.compile(r"(?i)(^|[\W_])(date|datetime|timestamp)($|[\W_])"), 20_000
_MOST_NAMED = 30
_MOST = 0.9  # of a column's cells
_FEW_TEXTS, _FEWEST_NAMES, _FEWEST_COUNTED = 10, 5, 3


def reason_to_leave_out(name: str, values: Values, may_count_rows: bool) -> str | None:
    """What the column is, as in "an identifier", if a network would only memorise it.

    A column of numbers is judged by its name, since years and doses count up too. Only one
    that `may_count_rows`, the first of a table with no header, is judged by its values alone.
    """
    if _IDENTIFIER.fullmatch(name):
        return "an identifier"
    if not isinstance(values, Texts):
        if _DATED.search(name) and not (values < _LEAST_DAY_NUMBER).any():
            return "dates"
        is_suspect = may_count_rows or _MAYBE_IDENTIFIER.fullmatch(name)
        return "the row's number" if is_suspect and _counts_rows(values) else None
    if holds_numbers(values):
        return None
    counts = merged_spellings(values.counts())
    present = sum(counts.values())
    if present and sum(n for text, n in counts.items() if is_date(text)) >= _MOST * present:
        return "dates"
    is_varied = len(counts) > max(_FEW_TEXTS, present / 2)
    if is_varied or len(counts) == present >= _FEWEST_NAMES:
        has_words = 2 * sum(" " in text for text in counts) > len(counts)
        return "free text" if has_words else "an identifier"
    return None


def left_out_in_words(reasons: Mapping[str, str]) -> str:
    """The columns that were left out, each with its reason."""
    return printable(listed((f"{name} ({why})" for name, why in reasons.items()), _MOST_NAMED))


def _counts_rows(values: Array) -> bool:
    if len(values) < _FEWEST_COUNTED or values.dtype == bool:
        return False
    steps = np.diff(values)
    # A few rows may have been deleted.
    return bool((steps >= 1).all() and (steps == 1).mean() >= _MOST and values[0] in (0, 1))
