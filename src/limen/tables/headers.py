"""Which of a table's first lines is its header, and where its rows begin."""

from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from limen.network.rows import BITS
from limen.support.errors import InputError, OptionError, ReadError, counted, listed, note
from limen.tables.cells import Line, as_word, columns_of, folded, is_value
from limen.tables.layout import Rows, best_cut, names_rows, without_titles

# What else a map's two coordinates are called.
AXES = {
    "x": ("lon", "lng", "long", "longitude", "easting"),
    "y": ("lat", "latitude", "northing"),
}


class Header(NamedTuple):
    """A table's names, and the number of the line on which its rows begin."""

    line: Line  # made up, if the table has none
    first_row: int

    @classmethod
    def at(cls, line: Line) -> Header:
        """This line, with the rows right under it."""
        return cls(line, line.number + 1)

    @property
    def is_made_up(self) -> bool:
        """Whether the file has no names of its own."""
        return self.first_row == self.line.number or not self.line.number


def over_data(head: Sequence[Line], named: str | None = None, line: int | None = None) -> Header:
    """For a table of numbers and words. Without a header, its columns are x0, x1 and so on.

    `named` is the name of a column, which tells the header from other lines of words. `line`
    says outright which line the header is on, with 0 for none.
    """
    if head[0].declared:
        return Header.at(head[0])
    lines = best_cut(head)
    if line:
        if not (rest := [each for each in lines if each.number >= line]) or rest[0].number != line:
            raise OptionError(f"line {line} holds no names of columns")
        return _above(rest[0], rest[1:])
    first, *rows = without_titles(lines)
    if line == 0:
        return _made_up([first, *rows])
    if named is not None and not is_value(named):
        for index, each in enumerate([first, *rows[:1]]):
            is_sure = index == 0 or not any(map(is_value, first.cells + each.cells))
            if is_sure and folded(named) in map(folded, each.cells):
                return _above(each, rows[index:])
    if not names_rows(first, rows) and Rows(rows).is_row(first):
        return _made_up([first, *rows])
    if first.cells[0] and all(map(is_value, first.cells[:-1] or first.cells)):
        note(f"line {first.number} is taken as the header, though it holds numbers")
    return _above(first, rows)


def by_names(
    head: Sequence[Line],
    names: Sequence[str],
    positions: Callable[[int], list[int]] | None = None,
) -> tuple[Header, list[int]]:
    """The header with these columns, and their places.

    In a table without a header, `positions` gives them from the number of columns. By default
    the table must have just these columns, in order.
    """
    names = _as_on_a_map(head, names)
    wanted = {folded(name) for name in names}
    best = max(head, key=lambda line: len(wanted & set(map(folded, line.cells))))
    above = [x for x in head if x.separator == best.separator and x.number < best.number]
    full = [x for x in above if x.width >= best.width > 1 and not x.comment]
    if any(map(is_value, best.cells)) and any(is_value(c) for x in full for c in x.cells):
        best = head[0]  # a row that happens to hold the names is no header
    present = set(map(folded, best.cells))
    if not (absent := [name for name in names if folded(name) not in present]):
        below = [x for x in head if x.separator == best.separator and x.number > best.number]
        header = _above(best, below)
        columns = columns_of(header.line, names)
        if len(set(columns)) == len(columns):
            return header, columns
        absent = [name for name in names if name not in best.cells]  # names that differ in case
    if (header_less := _without_header(head, has_words=positions is not None)) is None:
        raise ReadError(f"no column is named {listed(absent)}", best.number)
    return _titled(header_less, names, positions)


def _titled(
    header: Header, names: Sequence[str], positions: Callable[[int], list[int]] | None
) -> tuple[Header, list[int]]:
    """A made-up header with these names in their places, and those places."""
    columns = _by_position(header.line, names, positions)
    # The other columns keep their made-up names, unless an input has taken one.
    kept = {place: cell for place, cell in enumerate(header.line.cells) if cell not in names}
    return header._replace(line=header.line.titled(kept | dict(zip(columns, names)))), columns


def over_words(head: Sequence[Line], words: Collection[str]) -> Header:
    """For a truth table, whose cells are these words. Without a header: x0, x1, ..., y."""
    if head[0].declared:
        return Header.at(head[0])

    def values(cells: Sequence[str]) -> int:
        return sum(as_word(cell) in words for cell in cells)

    def has_number(line: Line) -> bool:
        return any(is_value(cell) or cell.lower() in ("-", "yes", "no") for cell in line.cells)

    if any(values(line.cells) for line in head if not line.comment):
        head = [line for line in head if not (line.comment and values(line.cells) == line.width)]
    fullest = max(head, key=lambda line: values(line.cells))
    width = values(fullest.cells)
    if not width:
        raise ReadError("this is not a truth table: no row holds 0 and 1", head[0].number)
    lines = [line for line in head if line.separator == fullest.separator]
    header, *rows = [
        line
        for index, line in enumerate(lines)
        if line.number >= fullest.number
        or line.width >= width - (not line.cells[0])
        or (len(line.cells) == len(fullest.cells) and "|" in line.cells)
        or names_rows(line, lines[index + 1 :])
    ]
    # T, F and X are likely names too, so only a number shows that the first line is a row.
    if values(header.cells) == header.width and has_number(header):
        names = [*(f"x{k}" for k in range(fullest.width - 1)), "y"]
        return Header(
            fullest.titled(dict(zip(fullest.filled, names)))._replace(number=header.number),
            header.number,
        )
    while rows and not has_number(rows[0]) and 2 * values(rows[0].cells) <= rows[0].width:
        header, *rows = rows  # the line before was a title
    return _above(header, rows if names_rows(header, rows) else [])  # it has no units


def require_names(header: Header, head: Sequence[Line]) -> None:
    """Refuse a column that has values but no name. The first may be an index."""
    line = header.line
    rows = [x for x in head if x.separator == line.separator and x.number >= header.first_row]
    for place in rows[0].filled if rows else ():
        if 0 < place < len(line.cells) and not line.cells[place]:
            raise ReadError(f"column {place + 1} has no name", line.number)


def _as_on_a_map(head: Sequence[Line], names: Sequence[str]) -> Sequence[str]:
    """The names, with x and y as the longitude and the latitude where the table has only those."""
    if AXES.keys() <= set(names):
        for line in head:
            cells = {folded(cell): cell for cell in line.cells}
            if AXES.keys() <= cells.keys():
                break
            found = {axis: cells[x] for axis, others in AXES.items() for x in others if x in cells}
            if found.keys() == AXES.keys():
                return [found.get(name, name) for name in names]
    return names


def _above(line: Line, rows: Sequence[Line]) -> Header:
    """This line as the header of the lines below, of which the first may give units."""
    if line.declared:
        return Header.at(line)
    if names_rows(line, rows):
        line = line._replace(cells=["", *line.cells])
    if len(rows) > 1 and Rows(rows[1:]).is_units(rows[0]):
        note(f"line {rows[0].number} is skipped, since it seems to give the columns' units")
        return Header(line, rows[0].number + 1)
    return Header.at(line)


def _made_up(rows: Sequence[Line]) -> Header:
    used = sorted({place for row in rows for place in row.filled if place < len(rows[0].cells)})
    names = {place: f"x{index}" for index, place in enumerate(used)}
    return Header(rows[0].titled(names), rows[0].number)


def _without_header(head: Sequence[Line], has_words: bool) -> Header | None:
    """A made-up header, if the table's first line is a row."""
    if head[0].declared:  # pandas numbers the columns that have no names
        numbered = head[0].cells == [*map(str, range(len(head[0].cells)))]
        return Header.at(head[0]) if numbered or not head[0].number else None
    first, *rows = without_titles(best_cut(head))
    is_bits = all(as_word(cell) in BITS for cell in first.cells if cell)
    if is_bits or Rows(rows).is_row(first) or (has_words and not rows):
        return _made_up([first, *rows])
    return None


def _by_position(
    line: Line, names: Sequence[str], positions: Callable[[int], list[int]] | None
) -> list[int]:
    if positions is None:
        if line.width == len(names):
            return line.filled
        raise ReadError(
            f"without a header that names them, rows need {counted(len(names), 'value')} "
            f"({listed(names)}), not {line.width}",
            line.number,
        )
    # Between commas, a column may be empty in these rows only.
    padded = line.separator in " |" or not line.cells[-1]
    places = line.filled if padded else list(range(len(line.cells)))
    try:
        return [places[position] for position in positions(len(places))]
    except InputError as error:
        raise ReadError(error.message, line.number) from None
