"""Features and a target from users' files."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from limen import tables
from limen.support.errors import OptionError, ReadError, excerpt, located
from limen.support.files import FilePath
from limen.support.numbers import Array


class Dataset(NamedTuple):
    X: Array
    y: Array
    features: list[str]
    target: str


def read_dataset(
    path: FilePath, target: str | None, ignored: Sequence[str], numeric: bool
) -> Dataset:
    """`target` is a column, else the last; for IDX images it is their labels' file."""
    if tables.is_idx(path):
        return _from_idx(Path(path), target)
    with tables.opened(path) as table:
        sheet = table.whole()
        kept = _kept(sheet, ignored)
        if len(kept) < 2:
            raise OptionError("learning needs a feature and a target")
        last = kept[-1] if target is None else sheet.column(target)
        features = [column for column in kept if column != last]
        X = _numbers(sheet, features)
        y = sheet.numbers(last) if numeric else sheet.labels(last)
        (name,) = sheet.names([last])
        if y.dtype.kind == "U" and _are_fractions(set(y)):
            raise ReadError(
                f"{excerpt(name)} holds fractions, not classes; use --rule mlp-regressor"
            )
        return Dataset(X, y, sheet.names(features), name)


def read_features(path: FilePath, ignored: Sequence[str]) -> tuple[Array, list[str]]:
    """Every column, for a rule that takes no target."""
    if tables.is_idx(path):
        X = tables.read_idx_rows(path)
        return X, [f"x{index}" for index in range(X.shape[1])]
    with tables.opened(path) as table:
        sheet = table.whole()
        if not (kept := _kept(sheet, ignored)):
            raise OptionError("learning needs a feature")
        return _numbers(sheet, kept), sheet.names(kept)


def _kept(sheet: tables.Sheet, ignored: Sequence[str]) -> list[int]:
    """Each of `ignored` is a name, or several with commas between them."""
    skipped = {column for names in ignored for column in tables.chosen_columns(sheet.header, names)}
    return [column for column in sheet.columns if column not in skipped]


def _numbers(sheet: tables.Sheet, columns: Sequence[int]) -> Array:
    with tables.hinting("; mend it, or see --ignore and --target"):
        return sheet.matrix(columns)


def _are_fractions(labels: set[str]) -> bool:
    numbers = all(re.fullmatch(r"[-+−]?[\d.,]*\d([eE][-+]?\d+)?", label) for label in labels)
    return numbers and any(re.search("[.,eE]", label) for label in labels)


def _from_idx(path: Path, target: str | None) -> Dataset:
    beside = path.with_name(path.name.replace("images", "labels").replace("idx3", "idx1"))
    if target is None and beside == path:
        raise OptionError("name the labels' IDX file with --target")
    (X, features), labels = read_features(path, ()), tables.read_idx(target or beside)
    with located(target or beside):
        if labels.shape != X.shape[:1]:
            raise ReadError(f"expected {len(X):,} labels, not shape {labels.shape}")
    return Dataset(X, labels, features, "label")
