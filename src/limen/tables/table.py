"""An open table of any format: its first lines, and then a stream of its rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence

import numpy as np

from limen.network.encoding import Encoding, RawTable
from limen.support.errors import ReadError
from limen.support.numbers import Array
from limen.tables import headers
from limen.tables.blocks import Block
from limen.tables.cells import Line
from limen.tables.headers import Header
from limen.tables.sheet import Sheet
from limen.tables.totals import without_totals

HEAD_LINES = 100  # a header is looked for among this many

EmptyRowHandler = Callable[[int], None]  # takes the row's number


class Table(ABC):
    """Choose its header among `head`, and then stream its `blocks`, once.

    Attributes
    ----------
    head : list of Line
        The first lines that are not empty, each cut at every separator that it holds.
    index : frozenset of int
        The columns that the file declares to name its rows.
    """

    head: list[Line]
    index: frozenset[int] = frozenset()

    @abstractmethod
    def _rows(self, header: Header) -> Iterator[tuple[Block, Array]]:
        """Rows that are not empty, and the numbers of rows whose cells are there but all empty."""

    def blocks(self, header: Header, on_empty: EmptyRowHandler | None = None) -> Iterator[Block]:
        """The rows under a header. Empty ones are skipped, and so is a last row of totals.

        `on_empty` is told of the first row of empty cells that stands before a row with values.
        Such a row may be a spreadsheet's spacing, or a row whose values are all missing.
        """
        first_empty, last = None, None
        for block, empty in self._rows(header):
            if first_empty is None and len(empty):
                first_empty = int(empty[0])
            if len(block):
                if on_empty and first_empty is not None and first_empty < block.lines[-1]:
                    on_empty(first_empty)
                    on_empty = None
                if last is not None:
                    yield last
                last = block
        if last is not None:
            yield without_totals(last)

    def whole(self, header: Header | None = None) -> Sheet:
        """All the rows. Unless a header is given, it is that of a table of numbers and labels."""
        if header is None:
            header = headers.over_data(self.head)
            headers.require_names(header, self.head)
        return Sheet(header.line, list(self.blocks(header)))

    def values(
        self, names: Sequence[str], real: Sequence[bool], on_empty: EmptyRowHandler | None = None
    ) -> Iterator[Array]:
        """Blocks (rows, names) of the named columns: numbers where `real`, else bits."""
        self.expect(names)
        header, columns = headers.by_names(self.head, names)
        for block in self.blocks(header, on_empty):
            read = [(block.numbers if flag else block.bits)(c) for c, flag in zip(columns, real)]
            yield np.array(read).reshape(len(names), len(block)).T

    def raw_rows(
        self, encoding: Encoding, on_empty: EmptyRowHandler | None = None
    ) -> Iterator[RawTable]:
        """Blocks of the columns that an encoding reads."""
        self.expect(encoding.names)
        header, places = headers.by_names(self.head, encoding.names, encoding.positions)
        return (block.for_encoding(encoding, places) for block in self.blocks(header, on_empty))

    def expect(self, names: Sequence[str]) -> None:  # noqa: B027 - most formats have no need
        """Say which columns are wanted, for a sparse format that does not list them all."""

    def _require_rows(self) -> None:
        if not self.head:
            raise ReadError("the table is empty")
