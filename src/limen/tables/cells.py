"""What a cell or one of the first lines holds."""

import csv
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from limen.support.errors import ReadError, excerpt, listed

_FORMULA = re.compile(r"'*[=+\-@\t\r]")  # what a spreadsheet would run
_COMMENT = re.compile(r"# +(?!of )[^\s,;|]")  # as NumPy writes a header; "# of rooms" is a name
_NUMBER = re.compile(
    r"(?i)[-+−]?[$€£]?(\d[\d.,]*(?<!,)|[.,]\d+|inf)(e[-+]?\d+)?(\s?[%€])?"
    r"|\(\d+\.\d+\)|\d[\d.,]*-|\d{1,3}([\xa0\u202f'’]\d{3})+([.,]\d+)?"
)
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(?i)(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2}|\d\d?:\d\d(:\d\d)?"
    rf"|\d\d?\.?[- ]{_MONTH},?[- ]\d{{2,4}}|{_MONTH} \d\d?(st|nd|rd|th)?,? \d{{4}})($|[ T,])"
)


class Line(NamedTuple):
    """One of a file's first lines, cut at one of the possible separators."""

    number: int
    separator: str
    cells: list[str]
    declared: bool = False  # the names of a typed file, which are its header whatever they are
    quoted: bool = False  # it starts with a quote
    comment: bool = False  # it started with "# ", which its first cell has lost

    @property
    def width(self) -> int:
        """The number of cells that are not empty."""
        return sum(map(bool, self.cells))

    @property
    def filled(self) -> list[int]:
        """The places of the cells that are not empty."""
        return [place for place, cell in enumerate(self.cells) if cell]

    def titled(self, names: Mapping[int, str]) -> Line:
        """A header for a table that has none, with these names at these places."""
        return self._replace(cells=[names.get(place, "") for place in range(len(self.cells))])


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
    """Refuse two of these columns with one name."""
    names = [header.cells[column] for column in columns]
    columns_of(header._replace(cells=names), names)


def trim(cell: str) -> str:
    """A cell without the spaces and the pair of quotes around it."""
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "\"'"
    return cell[1:-1].strip() if is_quoted else cell


def cleaned(cell: str) -> str:
    """The text that a cell of a text file stands for."""
    return composed(unguarded(trim(cell)))


def guarded(text: str) -> str:
    """Text that a spreadsheet will not run."""
    return "'" + text if _FORMULA.match(text) else text


def unguarded(cell: str) -> str:
    """The inverse of `guarded`."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def printable(text: str) -> str:
    """Text with no character that a terminal would obey."""
    return "".join(each if each.isprintable() else repr(each)[1:-1] for each in text)


def composed(text: str) -> str:
    """With each accent joined to its letter, which macOS keeps apart."""
    return unicodedata.normalize("NFC", text)


def folded(name: str) -> str:
    """A name without its letter case and spacing."""
    return " ".join(composed(name).casefold().split())


def is_value(cell: str) -> bool:
    """Whether it is a number, a date, true or false, and so hardly a name."""
    return is_number(cell) or is_date(cell) or cell.lower() in ("true", "false")


def is_number(cell: str) -> bool:
    """Whether it is a number, with any decimal mark, sign of currency or percent."""
    return bool(_NUMBER.fullmatch(cell))


def is_date(cell: str) -> bool:
    """Whether it starts with a date or a time of day, in any of the usual spellings."""
    return bool(_DATE.match(cell))


def is_rule(line: str) -> bool:
    """A line of dashes, as under the header of a typed or Markdown table."""
    return not line.strip("-=~+|:,; \t") and any(mark in line for mark in ("--", "==", "~~"))


def cut_line(number: int, line: str, separator: str) -> Line | None:
    """The line's cells, or None if it has none or lacks this separator."""
    comment = bool(_COMMENT.match(line))
    line = line[1:].lstrip() if comment else line
    if separator == " ":
        line = line.replace("\t", " ").replace("|", " | ").strip()
    if separator not in line and separator != ",":
        return None
    try:
        raw = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
    except csv.Error:
        return None
    cells = [" ".join(cleaned(cell).splitlines()) for cell in raw]
    if separator == " ":  # a bar often stands between the inputs and the outputs
        cells = [cell if cell != "|" else "" for cell in cells]
    if not any(cells):
        return None
    return Line(number, separator, cells, quoted=line.startswith('"'), comment=comment)
