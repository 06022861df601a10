"""Files that declare their columns' names and types: Parquet, ARFF, libsvm and NumPy's."""

import io
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, BinaryIO, final

import numpy as np
import pyarrow as pa

from limen.support import files, limits, progress
from limen.support.errors import ReadError
from limen.support.numbers import Array
from limen.tables.arrays import as_arrow, matching
from limen.tables.blocks import Block, Unreadable
from limen.tables.cells import Line, composed
from limen.tables.headers import Header
from limen.tables.table import Table

_BLOCK_CELLS = 1 << 19
_FIRST_ROW = 2  # rows are numbered as if the names stood on line 1
_SPARSE_ROW = rb"[ \t]*[-+]?[\d.]+(e[-+]?\d+)?([ \t]+\d+:[-+\d.e]+)+[ \t]*(#.*)?"
_OTHER_TYPE = re.compile(
    r"""(?i)(@attribute (?:'[^']*'|"[^"]*"|\S++)\s++)(?:(?P<date>date)\b.*|integer)"""
)


@final
class ParquetTable(Table):
    """An index that pandas saved comes first, as it does in CSV."""

    def __init__(self, file: BinaryIO) -> None:
        from pyarrow.parquet import ParquetFile

        with _damage_as_error():
            self._file = ParquetFile(file)
            schema = self._file.schema_arrow
            index = (schema.pandas_metadata or {}).get("index_columns", [])
            self._order = sorted(range(len(schema)), key=lambda k: schema.names[k] not in index)
        names = [schema.names[place] for place in self._order]
        self.index = frozenset(place for place, name in enumerate(names) if name in index)
        self.head = _declared(["" if name.startswith("__index_level_") else name for name in names])

    def _rows(self, header: Header) -> Iterator[tuple[Block, Array]]:
        line, total = _FIRST_ROW, self._file.metadata.num_rows
        batches = self._file.iter_batches(_block_rows(len(self._order)))
        with progress.task("reading", total) as advance:
            while True:
                with _damage_as_error():
                    if (batch := next(batches, None)) is None:
                        return
                    columns = [_plain_column(batch.column(place)) for place in self._order]
                # Text is text, unless fractions were written in it.
                categorical = frozenset(
                    place
                    for place, cells in enumerate(columns)
                    if isinstance(cells, pa.Array) and not matching(cells, r"^-?\d+[.-]\d").any()
                )
                lines = np.arange(line, line := line + batch.num_rows)
                yield Block(columns, header.line, lines, ".", categorical, literal=True), lines[:0]
                advance(len(lines))


@final
class ColumnsTable(Table):
    """Named columns that a library has read whole, and the line of each row."""

    def __init__(
        self,
        names: Sequence[str],
        columns: Sequence[Any],
        lines: Array,
        categorical: frozenset[int] = frozenset(),
    ) -> None:
        self.head, self._columns, self._categorical = _declared(names), columns, categorical
        self._lines = lines

    def _rows(self, header: Header) -> Iterator[tuple[Block, Array]]:
        lines = self._lines
        yield Block(self._columns, header.line, lines, ".", self._categorical), lines[:0]


@final
class LibsvmTable(Table):
    """The feature with index 3 is the column x3, and the label comes last."""

    def __init__(self, file: BinaryIO) -> None:
        from sklearn.datasets import load_svmlight_file

        text = files.as_text(files.read_rest(file))
        try:
            self._X, self._labels = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)
        except (ValueError, OverflowError) as error:
            raise ReadError(f"this is not a libsvm file: {error}") from None
        self._first = 0 if 0 in self._X.indices else 1
        self.expect([])

    def expect(self, names: Sequence[str]) -> None:
        """A feature that no row lists is 0."""
        wanted = [int(name[1:]) for name in names if re.fullmatch(r"x\d{1,9}", name)]
        rows, width = self._X.shape[0], max([self._X.shape[1], *(index + 1 for index in wanted)])
        limits.require(width, limits.SPARSE_COLUMNS, "columns")
        limits.require(rows * width, limits.CELLS, "cells")
        self._first = min([self._first, *wanted])
        self._X.resize(rows, width)
        self.head = _declared([*(f"x{index}" for index in range(self._first, width)), "label"])

    def _rows(self, header: Header) -> Iterator[tuple[Block, Array]]:
        step = _block_rows(self._X.shape[1])
        for start in range(0, len(self._labels), step):
            features = self._X[start : start + step].toarray(order="F").T[self._first :]
            lines = start + 1 + np.arange(features.shape[1])
            columns = [*features, self._labels[start : start + step]]
            yield Block(columns, header.line, lines), lines[:0]


def looks_like_libsvm(start: bytes) -> bool:
    """Such files often have no ending of their own, so their first row tells."""
    return bool(re.match(rb"(?i)(#.*\n)*" + _SPARSE_ROW + rb"(\r?\n|\Z)", start))


def read_arff(file: BinaryIO) -> Table:
    """Weka's format, dense or sparse."""
    import arff

    lines = [line.strip() for line in files.as_text(files.read_rest(file)).split("\n")]
    data = next((k for k, line in enumerate(lines) if line[:5].lower() == "@data"), len(lines))
    rows = [k + 1 for k in range(data + 1, len(lines)) if lines[k][:1] not in ("", "%")]
    attributes = sum(line[:10].lower() == "@attribute" for line in lines[:data])
    limits.require(attributes, limits.SPARSE_COLUMNS, "columns")
    limits.require(attributes * len(rows), limits.ARFF_CELLS, "cells")  # a sparse row is short
    lines[:data] = map(_as_the_library_reads, lines[:data])
    try:
        found = arff.load(lines)
    except arff.ArffException as error:
        cause = re.sub(r",? (at|in) line %d\.?", "", error.message)
        raise ReadError(f"this is not valid ARFF: {cause}", max(error.line, 0)) from None
    except ValueError, LookupError, OverflowError:
        raise ReadError("this is not valid ARFF") from None
    if not found["attributes"]:
        raise ReadError("the table has no columns")
    names, kinds = zip(*found["attributes"])
    columns = [
        np.array(cells, float)
        if kind in ("NUMERIC", "REAL")
        else as_arrow([cell or "" for cell in cells])
        for kind, *cells in zip(kinds, *found["data"])
    ]
    nominal = frozenset(place for place, kind in enumerate(kinds) if isinstance(kind, list))
    return ColumnsTable(names, columns, np.array(rows, int), nominal)


def _as_the_library_reads(line: str) -> str:
    """It takes no tab after a keyword, knows no dates, and would cut an integer's fraction off."""
    line = re.sub(r"^(@\w+)\s+", r"\1 ", line)
    if found := _OTHER_TYPE.fullmatch(line):
        return found[1] + ("string" if found["date"] else "numeric")
    return line


def read_npy(file: BinaryIO) -> Table:
    """An array that `numpy.save` wrote. Its columns are x0, x1 and so on."""
    try:
        array = np.load(io.BytesIO(files.read_rest(file)), allow_pickle=False)
        if array.dtype.kind not in "biuf" or not array.ndim or not array.size:
            raise ValueError
    except ValueError, EOFError, AttributeError, MemoryError, SyntaxError:
        raise ReadError("this is not a NumPy array of numbers, or it is cut short") from None
    columns = list(array.reshape(len(array), -1).T)
    names = [f"x{place}" for place in range(len(columns))]
    table = ColumnsTable(names, columns, _FIRST_ROW + np.arange(len(array)))
    table.head = [table.head[0]._replace(number=0)]
    return table


def _declared(names: Sequence[str]) -> list[Line]:
    if not any(names):
        raise ReadError("the table has no columns")
    return [Line(1, ",", [composed(name.strip()) for name in names], declared=True)]


def _block_rows(width: int) -> int:
    return max(64, _BLOCK_CELLS // width)


def _plain_column(cells: Any) -> Any:
    """An Arrow column as a block keeps it."""
    if pa.types.is_dictionary(cells.type):
        cells = cells.dictionary_decode()
    kind = cells.type
    if pa.types.is_nested(kind):
        return Unreadable("holds lists or records, not plain values")
    if pa.types.is_decimal(kind) or pa.types.is_duration(kind):
        whole = cells.cast(pa.int64()) if pa.types.is_duration(kind) else cells
        cells = whole.cast(pa.float64(), safe=False)
    if pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type):
        return cells.to_numpy(zero_copy_only=False)
    if pa.types.is_boolean(kind) and not cells.null_count:
        return cells.to_numpy(zero_copy_only=False)
    try:
        return cells.cast(pa.string()).fill_null("")
    except pa.ArrowException:
        return Unreadable("holds bytes, not plain values")


@contextmanager
def _damage_as_error() -> Iterator[None]:
    try:
        yield
    except (pa.ArrowException, OSError, ValueError, TypeError, AttributeError) as error:
        raise ReadError(f"this is no Parquet table, or it is damaged: {error}") from None
