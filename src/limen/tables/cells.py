"""What a cell or one of the first lines holds."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from limen.network.rows import BITS
from limen.support.errors import ReadError, excerpt, listed

_FORMULA = re.compile(r"'*[=+\-@\t\r]")  # what a spreadsheet would run


class Line(NamedTuple):
    """One of a file's first lines, cut at one of the possible separators."""

    number: int
    separator: str
    cells: list[str]

    @property
    def width(self) -> int:
        return sum(map(bool, self.cells))

    @property
    def filled(self) -> list[int]:
        """The places of the cells that are not empty."""
        return [place for place, cell in enumerate(self.cells) if cell]

    def titled(self, names: Sequence[str]) -> "Line":
        """A header for a table that has none, with these names over this row's filled cells."""
        titles = dict(zip(self.filled, names))
        return self._replace(cells=[titles.get(place, "") for place in range(len(self.cells))])


def as_word(cell: str) -> str:
    """A cell in lower case, with 1.0 and 0.0E+00 as plain digits."""
    return re.sub(r"(?<=^[01])([.,]0+)?(e[+-]?0+)?$", "", cell.lower())


def columns_of(header: Line, names: Sequence[str]) -> list[int]:
    """The columns with these names. Letter case and spacing count only where they decide."""
    exact, alike = defaultdict(list), defaultdict(list)
    for place, cell in enumerate(header.cells):
        exact[cell].append(place)
        alike[folded(cell)].append(place)
    found = [exact[name] or alike[folded(name)] for name in names]
    for name, columns in zip(names, found):
        if len(columns) > 1:
            raise ReadError(f"two columns are named {excerpt(name)}", header.number)
        if not columns or not name.strip():
            others = listed(filter(None, header.cells))
            raise ReadError(
                f"no column is named {excerpt(name)}; there are {others}", header.number
            )
    return [columns[0] for columns in found]


def chosen_columns(header: Line, names: str | Sequence[str] | None) -> list[int]:
    """Those that an option lists, each once. A text is one column's name, else cut at commas."""
    if isinstance(names, str):
        names = [names] if names in header.cells else names.split(",")
    return list(dict.fromkeys(columns_of(header, [name.strip() for name in names or ()])))


def require_distinct(header: Line, columns: Sequence[int]) -> None:
    names = [header.cells[column] for column in columns]
    columns_of(header._replace(cells=names), names)


def trim(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell


def guarded(text: str) -> str:
    """Text that a spreadsheet will not run."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def composed(text: str) -> str:
    """With each accent joined to its letter, which macOS keeps apart."""
    return unicodedata.normalize("NFC", text)


def folded(name: str) -> str:
    return " ".join(composed(name).casefold().split())


def is_value(cell: str) -> bool:
    return cell.lower() in BITS or is_number(cell)


def is_number(cell: str) -> bool:
    return bool(re.fullmatch(r"(?i)[-+−]?([\d.,]+(e[+-]?\d+)?|nan|inf)", cell))


def is_rule(line: str) -> bool:
    """A line of dashes, as under the header of a typed or Markdown table."""
    return not line.strip("-=+|:,; \t") and ("--" in line or "==" in line)


def cut_line(number: int, line: str, separator: str) -> Line | None:
    if separator == " ":
        line = line.strip()
    if separator not in line and separator != ",":
        return None
    try:
        raw = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return None
    cells = [composed(unguarded(trim(cell))) for cell in raw]
    if separator == " ":  # a bar often stands between the inputs and the outputs
        cells = [cell * (cell != "|") for cell in cells]
    return Line(number, separator, cells) if any(cells) else None
