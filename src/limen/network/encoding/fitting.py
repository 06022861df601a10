"""Choosing each column's encoding from the values that it holds."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from limen.network.encoding import words
from limen.network.encoding.columns import (
    CategoryColumn,
    Column,
    NumberColumn,
    Reporter,
    YesNoColumn,
    numbers_of,
)
from limen.network.encoding.encoding import Encoding
from limen.network.encoding.raw import RawTable, Texts, as_texts
from limen.support.errors import InputError, counted, excerpt, note
from limen.support.numbers import Array

_EVERY_ROW = slice(None)
# A flag for fewer gaps than both of these would only single out a row or two.
_FLAG_ROWS, _FLAG_SHARE = 5, 0.05
# Of more categories than a few, only the common ones get an input.
_FEW_CATEGORIES, _MOST_CATEGORIES, _COMMON_SHARE = 50, 256, 0.001
# More different numbers than this are measurements, and a few words among them are slips.
_FEW_NUMBERS, _FEW_SLIPS, _SLIP_SHARE = 10, 3, 0.05
# A large matrix is read a block at a time, and its centres and spreads come from a sample.
_BLOCK_CELLS, _FEWEST_SAMPLE_ROWS = 1 << 18, 512
_SPARSE_CELLS = 1 << 21  # that are not zero, in the sample of a sparse matrix


def fit_encoding(data: Any, report: Reporter = note, rows: Any = _EVERY_ROW) -> Encoding:
    """Choose how a table's columns become inputs.

    Numbers stay real, yes and no become one Boolean input, and other text becomes a Boolean
    input for each category. A column with more than a few gaps gets an input that flags them.

    Parameters
    ----------
    data : data frame, mapping, RawTable, rows, or sparse matrix
        Columns without names are called x0, x1 and so on.
    report : callable
        Takes each note, such as that of a column with too many categories. By default it warns.
    rows : slice, mask or indexes
        The rows to go by, such as those of one fold.

    Returns
    -------
    Encoding

    Raises
    ------
    InputError
        If a column of numbers holds a stray word or an infinity, or no column can be used.

    Examples
    --------
    >>> fit_encoding({"age": [30, None, 50], "town": ["Ely", "Rye", "Ely"]}).inputs
    ('age', 'age missing', 'town=Ely', 'town=Rye')
    """
    is_whole = isinstance(rows, slice) and rows == _EVERY_ROW
    if is_whole and (columns := _matrix_columns(data)) is not None:
        return Encoding(tuple(columns), len(columns))
    table = RawTable.of(data)
    if not len(table):
        raise InputError("the table has no rows")
    # A column at a time, so that the rows of all are never copied at once.
    fitted = (_fit_column(table.select([k]).take(rows), report) for k in range(len(table.names)))
    if not (columns := [replace(each, position=k) for k, each in enumerate(fitted) if each]):
        raise InputError("no column holds anything to learn from")
    return Encoding(tuple(columns), len(table.names))


def holds_numbers(texts: Texts) -> bool:
    """Whether a column of text is meant as numbers, though a few of its cells may be slips."""
    if texts.categorical:
        return False
    counts = texts.counts()
    parsed = {text: words.number_in(text) for text in counts}
    slips = [text for text, value in parsed.items() if value is None]
    numbers = {text: x for text, x in parsed.items() if x is not None and not math.isnan(x)}
    if not slips or not numbers:
        return bool(numbers)
    measured = len(numbers) > _FEW_NUMBERS or not all(x.is_integer() for x in numbers.values())
    few = len(slips) <= max(_FEW_SLIPS, _SLIP_SHARE * len(numbers))
    return measured and few and sum(counts[x] for x in numbers) > sum(counts[x] for x in slips)


def merged_spellings(counts: Mapping[str, int]) -> dict[str, int]:
    """The count of each category, under its most common spelling. Gaps are left out."""
    usual: dict[str, str] = {}
    merged: Counter[str] = Counter()
    for text in sorted(counts, key=lambda text: (-counts[text], text)):
        if not words.is_gap(text):
            merged[usual.setdefault(words.category_key(text), text)] += counts[text]
    return merged


def _fit_column(table: RawTable, report: Reporter) -> Column | None:
    """For a table of one column. None if it has no use."""
    values = table.columns[0]
    if isinstance(values, Texts) and not holds_numbers(values):
        counts = values.counts()
        is_dated = all(words.days_in(text) is not None for text in counts)
        if not (is_dated and merged_spellings(counts)) or values.categorical:
            return _fit_words(table, counts, report)
        return _fit_numbers(table, report, dates=True)
    if not isinstance(values, Texts) and values.dtype == bool:
        return _fit_words(table, as_texts(values).counts(), report)
    return _fit_numbers(table, report, dates=False)


def _fit_numbers(table: RawTable, report: Reporter, dates: bool) -> Column | None:
    values = numbers_of(table, 0, dates)
    present = values[~np.isnan(values)]
    if not len(present):
        report(f"{excerpt(table.names[0])} is empty, so it is left out")
        return None
    centre, spread = _centres_and_spreads(present)
    return NumberColumn(
        **_common_fields(table, len(values) - len(present)),
        low=float(present.min()),
        high=float(present.max()),
        centre=float(centre),
        spread=float(spread),
        bits=bool(((present == 0) | (present == 1)).all()),
        dates=dates,
    )


def _fit_words(table: RawTable, counts: Mapping[str, int], report: Reporter) -> Column | None:
    name, counts = excerpt(table.names[0]), merged_spellings(counts)
    present = sum(counts.values())
    common = _common_fields(table, len(table) - present)
    if not counts:
        report(f"{name} is empty, so it is left out")
        return None
    if _are_yes_and_no({text.lower() for text in counts}):
        yes = sum(count for text, count in counts.items() if words.truth_in(text))
        return YesNoColumn(**common, fill=2 * yes > present)
    kept = list(counts)
    if len(kept) > _FEW_CATEGORIES:
        least = max(2, _COMMON_SHARE * present)
        kept = [text for text, n in Counter(counts).most_common(_MOST_CATEGORIES) if n >= least]
    if partial := len(kept) < len(counts):
        outcome = f"only the {len(kept)} most common get an input" if kept else "it is left out"
        report(f"{name} has {counted(len(counts), 'different text')}, so {outcome}")
    return (
        CategoryColumn(**common, categories=tuple(sorted(kept)), partial=partial) if kept else None
    )


def _are_yes_and_no(texts: set[str]) -> bool:
    """A lone letter may be a code for anything, so letters must come as a pair."""
    if texts <= {"no", "yes", "false", "true"}:
        return True
    of_one_pair = texts <= {"no", "yes", "n", "y"} or texts <= {"false", "true", "f", "t"}
    return of_one_pair and {words.TRUTHS[text] for text in texts} == {0, 1}


def _common_fields(table: RawTable, gaps: int) -> dict[str, Any]:
    flag = gaps >= min(_FLAG_ROWS, _FLAG_SHARE * len(table))
    return {"name": table.names[0], "position": 0, "gaps": gaps > 0, "flag": flag}


def _matrix_columns(X: Any) -> Sequence[Column] | None:
    """For a matrix of finite numbers, all its columns at once, which is far quicker."""
    is_sparse = hasattr(X, "nnz")
    if not (is_sparse or type(X) is np.ndarray) or X.dtype.kind not in "iuf":
        return None
    if X.ndim != 2 or 0 in X.shape:
        return None
    low, high, bits = _sparse_ranges(X.tocsc()) if is_sparse else _ranges(X)
    if not (np.isfinite(low).all() and np.isfinite(high).all()):
        if is_sparse:
            raise InputError("a sparse matrix must hold finite numbers")
        return None
    if is_sparse:
        sample = _sample(X.tocsr(), _SPARSE_CELLS * X.shape[0] // max(1, X.nnz)).astype(float)
        centre = _flat(sample.mean(axis=0))
        spread = np.sqrt(np.maximum(_flat(sample.power(2).mean(axis=0)) - centre**2, 0))
    else:
        centre, spread = _centres_and_spreads(_sample(X, _BLOCK_CELLS // X.shape[1]))
    facts = zip(low.tolist(), high.tolist(), centre.tolist(), spread.tolist(), bits.tolist())
    return [
        NumberColumn(name=f"x{k}", position=k, low=a, high=b, centre=mean, spread=sd, bits=binary)
        for k, (a, b, mean, sd, binary) in enumerate(facts)
    ]


def _sample(X: Any, count: int) -> Any:
    rows, count = X.shape[0], max(_FEWEST_SAMPLE_ROWS, count)
    return X[np.random.default_rng(0).choice(rows, count, False)] if rows > count else X


def _ranges(X: Array) -> tuple[Array, Array, Array]:
    """Each column's least and greatest value, and whether it holds only 0 and 1, in one pass."""
    low, high, bits = X[0], X[0], np.ones(X.shape[1], bool)
    step = max(1, _BLOCK_CELLS // X.shape[1])
    for start in range(0, len(X), step):
        block = X[start : start + step]
        low, high = np.minimum(low, block.min(axis=0)), np.maximum(high, block.max(axis=0))
        if bits.any():
            bits &= ((block == 0) | (block == 1)).all(axis=0)
    return low.astype(float), high.astype(float), bits


def _sparse_ranges(X: Any) -> tuple[Array, Array, Array]:
    """As `_ranges`, for a matrix that is stored by columns."""
    low, high, bits = _flat(X.min(axis=0)), _flat(X.max(axis=0)), np.ones(X.shape[1], bool)
    filled = np.flatnonzero(np.diff(X.indptr))
    bits[filled] = np.logical_and.reduceat((X.data == 0) | (X.data == 1), X.indptr[filled])
    return low, high, bits


def _centres_and_spreads(values: Array) -> tuple[Array, Array]:
    """Along the first axis. A power of two is divided out, so that no square overflows."""
    scaled = values.astype(float)
    unit = np.ldexp(1.0, np.frexp(np.maximum(scaled.max(axis=0), -scaled.min(axis=0)))[1] - 1)
    scaled /= unit
    return scaled.mean(axis=0) * unit, scaled.std(axis=0) * unit


def _flat(values: Any) -> Array:
    return np.asarray(values.toarray() if hasattr(values, "toarray") else values, float).ravel()
