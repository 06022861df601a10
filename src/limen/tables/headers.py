"""Which of a table's first lines is its header, and where its rows begin."""

import re
import statistics
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple

from limen.support.errors import ReadError, counted, listed, note
from limen.tables.cells import Line, as_word, columns_of, folded, is_number, is_value

_LABELLED_ROWS = 10  # among this many, a label that occurs only once is suspect


class Header(NamedTuple):
    line: Line  # made up, if the table has none
    first_row: int

    @classmethod
    def at(cls, line: Line) -> "Header":
        return cls(line, line.number + 1)


def by_names(head: Sequence[Line], names: Sequence[str]) -> tuple[Header, list[int]]:
    """The header with these columns, and their places. Without one, all are taken in order."""
    wanted = {folded(name) for name in names}
    best = max(head, key=lambda line: len(wanted & set(map(folded, line.cells))))
    present = set(map(folded, best.cells))
    if not (absent := [name for name in names if folded(name) not in present]):
        columns = columns_of(best, names)
        if len(set(columns)) == len(columns):
            return Header.at(best), columns
        absent = [name for name in names if name not in best.cells]  # names that differ in case
    first = max((line for line in head if line.number == head[0].number), key=lambda x: x.width)
    if not all(is_value(cell) for cell in first.cells if cell):
        raise ReadError(f"no column is named {listed(absent)}", best.number)
    if first.width != len(names):
        raise ReadError(
            f"without a header that names them, rows need {counted(len(names), 'value')} "
            f"({listed(names)}), not {first.width}",
            first.number,
        )
    return Header(first.titled(names), first.number), first.filled


def over_numbers(head: Sequence[Line]) -> Header:
    """For a table of numbers and labels. Without a header, its columns are x0, x1 and so on."""
    rows = {
        separator: [
            line
            for line in head
            if line.separator == separator and line.width > 1 and _holds_number(line)
        ]
        for separator in ";\t|, "  # a comma may be a decimal one, and a space may only pad
    }
    most = max(len(lines) for separator, lines in rows.items() if separator != " ")
    found = next((lines for lines in rows.values() if lines and len(lines) >= 0.8 * most), None)
    if found is None:
        raise ReadError("expected rows of two or more cells, with numbers in them", head[0].number)
    width = statistics.mode(line.width for line in found)
    model = next(line for line in found if line.width == width)
    # Titles are narrower than the rows. The header is the last line before any with a number.
    wide = [
        line
        for line in head
        if line.separator == model.separator and len(line.cells) > model.filled[-1]
    ]
    first = next(line for line in wide if line is model or _holds_number(line))
    above = [
        line
        for line in wide
        if line.number < first.number and line.width >= width - (not line.cells[0])
    ]
    if above:
        _require_names(above[-1], [place for place in model.filled if place])
        return Header.at(above[-1])
    if _names_by_number(first, [line for line in wide if line.number > first.number]):
        note(f"line {first.number} is taken as the header, though it holds numbers")
        return Header.at(first)
    return Header(model.titled([f"x{k}" for k in range(width)]), first.number)


def over_words(head: Sequence[Line], words: Collection[str]) -> Header:
    """For a truth table, whose cells are these words. Without a header: x0, x1, ..., y."""

    def values(cells: Sequence[str]) -> int:
        return sum(as_word(cell) in words for cell in cells)

    def has_number(line: Line) -> bool:
        return any(re.fullmatch(r"[-\d.,]+|true|false", cell.lower()) for cell in line.cells)

    fullest = max(head, key=lambda line: values(line.cells))
    width = values(fullest.cells)
    if not width:
        raise ReadError("this is not a truth table: no row holds 0 and 1", head[0].number)
    header, *rows = [
        line
        for line in head
        if line.separator == fullest.separator
        and (line.number >= fullest.number or line.width >= width - (not line.cells[0]))
    ]
    # T, F and X are likely names too, so only a number shows that the first line is a row.
    if values(header.cells) == header.width and has_number(header):
        names = [*(f"x{k}" for k in range(fullest.width - 1)), "y"]
        return Header(fullest.titled(names)._replace(number=header.number), header.number)
    while rows and not has_number(rows[0]) and 2 * values(rows[0].cells) <= rows[0].width:
        header, *rows = rows  # the line before was a title
    counts_rows = not all(values(row.cells[:1]) for row in rows)
    _require_names(header, [place for place in fullest.filled if place or not counts_rows])
    return Header.at(header)


def _require_names(header: Line, columns: Sequence[int]) -> None:
    for place in columns:
        if place < len(header.cells) and not header.cells[place]:
            raise ReadError(f"column {place + 1} has no name", header.number)


def _holds_number(line: Line) -> bool:
    """Not counting the header that pandas writes for an index and columns without names."""
    if line.cells == ["", *map(str, range(len(line.cells) - 1))] and len(line.cells) > 2:
        return False
    truths = {cell.lower() for cell in line.cells} <= {"true", "false", ""}
    return any(map(is_number, line.cells)) or (truths and line.width > 1)


def _names_by_number(line: Line, rows: Sequence[Line]) -> bool:
    """Whether it is a header like pandas' `0,1,2`, or like `400,410,420,kind`."""
    *names, last = line.cells
    if len(names) < 2 or not rows or not all(re.fullmatch(r"\d{1,9}", name) for name in names):
        return False
    fractions = all(re.search("[.,]", row.cells[0]) for row in rows)
    if line.cells == [*map(str, range(len(line.cells)))]:
        return len(names) > 3 or fractions
    labels = {row.cells[-1] for row in rows}
    foreign = all(map(is_number, labels)) or len(rows) >= max(_LABELLED_ROWS, 2 * len(labels))
    rising = all(int(a) < int(b) for a, b in pairwise(names))
    is_name = bool(last) and last not in labels and not is_value(last)
    return rising and is_name and (foreign or fractions)
