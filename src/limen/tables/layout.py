"""What a table's first lines show: its separator, and which lines are titles, names or rows."""

import re
import statistics
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import final

from limen.network.encoding.words import GAPS_AMONG_NUMBERS, TRUTHS, number_in
from limen.tables.cells import Line, is_number, is_value

_PREFERRED = ";\t|, "  # a comma may be a decimal one, and a space may only pad
_CLEAN_WEIGHT, _NUMBER_WEIGHT = 0.5, 0.1  # beside the share of lines that are cut alike
_TARGET_NAMES = {"class", "label", "target", "kind", "type", "species", "category", "outcome"}
_TARGET_NAMES |= {"result", "group", "name", "id", "country", "region", "y"}
_UNIT = re.compile(
    r"(?i)[(\[].*[)\]]|[%°$€£].?|[kcmµn]?(m|g|l|s|v|w|j|n|pa|hz|mol)[²³23]?|\w+/\w+[²³]?"
    r"|(inch|metre|meter|gram|year|month|day|hour|minute|second|degree|percent|unit)e?s?"
    r"|in|ft|lbs?|oz|h|min|deg|ppm|usd|eur"
)
_FAR = 3  # ranges of a column, past which a number is hardly one of its values
_SAMPLE_CELLS = 2000
_JUDGED_CELLS, _FEWEST_JUDGED_ROWS = 10_000, 4  # so that a wide table costs no more


def best_cut(head: Sequence[Line]) -> list[Line]:
    """The lines as cut at the separator that parts them best. None may, in one column."""
    cuts = [[line for line in head if line.separator == each] for each in _PREFERRED]
    count = len({line.number for line in head if not line.comment}) or 1

    def merit(lines: list[Line]) -> float:
        rows = [line for line in lines if len(line.cells) > 1 and not line.comment]
        if not rows:
            return 0
        width = statistics.mode(len(line.cells) for line in reversed(rows))
        alike = [line for line in rows if len(line.cells) in (width, width - line.quoted)]
        cells = [cell for line in alike for cell in line.cells if cell][-_SAMPLE_CELLS:]
        numbers = [is_number(cell) for cell in cells]
        clean = [flag or not re.search("[,;\t|]", cell) for cell, flag in zip(cells, numbers)]
        return (
            len(alike) / count
            + _CLEAN_WEIGHT * statistics.fmean(clean)
            + _NUMBER_WEIGHT * statistics.fmean(numbers)
        )

    best = max(cuts, key=merit)
    return best if merit(best) else [line for line in head if line.separator == ","]


def without_titles(lines: Sequence[Line]) -> list[Line]:
    """From the first line that is the header or a row."""
    last_half = [line for line in lines[len(lines) // 2 :] if not line.comment] or lines
    width = statistics.median_high(line.width for line in last_half)
    length = statistics.median_high(line.filled[-1] + 1 for line in last_half)

    def is_title(index: int) -> bool:
        line, below = lines[index], Rows(lines[index + 1 :])
        following = lines[index + 1]
        if line.comment:  # NumPy writes its header so, right above the rows
            named = len(line.cells) == len(following.cells) and not any(map(is_value, line.cells))
            return following.comment or not named or below.starts_with_names()
        if len(line.cells) < length:  # R writes no name above its rows' names
            is_short_row = line.width > 1 and is_number(line.cells[0])
            is_other = not (is_short_row or names_rows(line, below.lines))
            return is_other or below.starts_with_names()
        first = line.cells[line.filled[0]]
        if first.endswith(":") and line.width <= 2:
            return True
        if line.width < width and line.filled[-1] < 2 and not is_number(first):
            return below.starts_with_names() or (line.width == 1 and not below.is_row(line))
        # A wide title has an empty line under it, and a row of groups has fewer cells than names.
        is_apart = following.number > line.number + 1 or line.width < following.width - 1
        return is_apart and not below.is_row(line) and below.starts_with_names(surely=True)

    start = next((index for index in range(len(lines) - 1) if not is_title(index)), len(lines) - 1)
    return list(lines[start:])


def names_rows(header: Line, rows: Sequence[Line]) -> bool:
    """Whether each row starts with its own name, above which R writes nothing."""
    return (
        bool(rows)
        and (header.quoted or (header.separator != "," and len(rows) > 1))
        and all(len(row.cells) == len(header.cells) + 1 for row in rows)
        and any(row.cells[-1] for row in rows)
        and len({row.cells[0] for row in rows}) == len(rows)
        and header.width == len(header.cells)
    )


@final
class Rows:
    """Lines that are taken for rows, against which a line above them is judged."""

    def __init__(self, lines: Sequence[Line]) -> None:
        width = len(lines[-1].cells) if lines else 1
        self.lines = lines[: max(_FEWEST_JUDGED_ROWS, _JUDGED_CELLS // width)]

    @cached_property
    def _columns(self) -> list[Counter[str]]:
        """How often each cell occurs in each column, gaps apart."""
        columns: list[Counter[str]] = [Counter() for _ in range(self._length)]
        for line in self.lines:
            for column, cell in zip(columns, line.cells):
                if not _is_gap(cell):
                    column[cell] += 1
        return columns

    @property
    def _length(self) -> int:
        return max((len(line.cells) for line in self.lines), default=0)

    @cached_property
    def _value_shares(self) -> list[float]:
        """For each column, the share of its cells that are numbers, dates, true or false."""
        return [
            sum(count for cell, count in column.items() if is_value(cell)) / (column.total() or 1)
            for column in self._columns
        ]

    def starts_with_names(self, surely: bool = False) -> bool:
        """Whether the first of these lines is a header itself, so that those above are titles."""
        first, rest = self.lines[0], Rows(self.lines[1:])
        if not rest.lines or first.width < rest.lines[0].width - 1 or rest.is_units(first, False):
            return False
        if names_rows(first, rest.lines):
            return True
        return not rest.is_row(first) and (not surely or rest.words_over_values(first) > 0)

    def words_over_values(self, line: Line) -> int:
        """How many of the line's words stand over a column of values."""
        pairs = zip(line.cells, self._value_shares)
        return sum(share >= 0.5 and not (is_value(cell) or _is_gap(cell)) for cell, share in pairs)

    def is_row(self, line: Line) -> bool:
        """Whether the line is one more row, and not a header."""
        if not self.lines:
            return any(is_value(cell) or cell.lower() in ("yes", "no") for cell in line.cells)
        values = sum(map(is_value, line.cells))
        words = self.words_over_values(line)
        if values:
            return not self.names_by_number(line)
        if words:  # in a column of numbers and words, such as 2, 3 and "more", a word recurs
            return self._recurring(line, among_values=True) > 0
        if any(share >= 0.5 for share in self._value_shares[1:] or self._value_shares):
            return True  # it has only gaps over the values
        return self._is_row_of_words(line)

    def _is_row_of_words(self, line: Line) -> bool:
        cells = [cell for cell in line.cells if cell]
        repeating = sum(column.total() > len(column) for column in self._columns)
        answers = all(cell.lower() in TRUTHS and len(cell) > 1 for cell in cells)
        recurring = self._recurring(line, among_values=False)
        return answers or (2 * recurring > repeating and (recurring > 1 or cells[-1] != "y"))

    def _recurring(self, line: Line, among_values: bool) -> int:
        """How many of the line's cells occur again in their columns."""
        return sum(
            cell in column
            for cell, column, share in zip(line.cells, self._columns, self._value_shares)
            if (share >= 0.5) == among_values
        )

    def is_units(self, line: Line, under_header: bool = True) -> bool:
        """Whether it gives units. Unless it is right under a header, they must look like units."""
        if set(line.cells) <= {"", "-"}:
            return under_header and len(line.cells) > 2
        pairs = [pair for pair in zip(line.cells, self._value_shares) if pair[1] >= 0.5]
        words = [cell for cell, _ in pairs if not _is_gap(cell)]
        if all(word.lower() in TRUTHS for word in words) or any(map(is_value, line.cells)):
            return False
        if self._recurring(line, among_values=True):
            return False
        if all(map(_UNIT.fullmatch, words)):
            return True
        # A lone word among numbers, or a row whose label recurs, is a row with a slip in it.
        return under_header and len(words) > 1 and not self._recurring(line, among_values=False)

    def names_by_number(self, line: Line) -> bool:
        """Whether it is a header with numbers in it, such as `0,1,2` or `2021,2020,kind`."""
        cells = list(zip(line.cells, self._columns, self._value_shares))
        numbers = [(cell, column) for cell, column, _ in cells if is_value(cell)]
        words = [each for each in cells if not (is_value(each[0]) or _is_gap(each[0]))]
        filled = [cell for cell in line.cells if cell]
        if len(set(filled)) < len(filled) or self._recurring(line, False):
            return False
        unlike = all(_is_unlike(cell, column) for cell, column in numbers)
        counting = [cell for cell, _ in numbers] == [*map(str, range(len(numbers)))]
        if counting and len(numbers) > 1:  # as pandas names columns that have no names
            indexed = not line.cells[0] and self._value_shares[0] == 1
            fractions = any(_is_unlike(cell, column) for cell, column in numbers)
            if indexed or len(numbers) > 4 or (fractions and len(filled) > 2):
                return True
        if not words or any(not cell for cell in line.cells[1:]):
            return False
        if any(cell.lower() in _TARGET_NAMES and len(cell) > 1 for cell, _, _ in words):
            return True
        whole = not any(re.fullmatch(r"[-+−]?\d*[.,]\d+", cell) for cell, _ in numbers)
        years = all(re.fullmatch(r"(19|20)\d\d", cell) for cell, _ in numbers)
        over_values = sum(share == 1 for _, _, share in words)
        if over_values:
            return over_values > len(numbers) or (unlike and whole) or years
        few_labels = all(column.total() >= 2 * len(column) for _, column, _ in words)
        return unlike and whole and (few_labels or years) and len(numbers) > 1


def _is_unlike(cell: str, column: Counter[str]) -> bool:
    """Whether a number is hardly one of this column's: whole among fractions, or far from all."""
    values = [x for text in column if (x := number_in(text.replace(",", "."))) is not None]
    if (value := number_in(cell)) is None or not values:
        return value is None or bool(column)
    if not re.search("[.,]", cell) and all(re.search("[.,]", text) for text in column):
        return True
    low, high = min(values), max(values)
    return max(low - value, value - high) > _FAR * (high - low + 1)


def _is_gap(cell: str) -> bool:
    return cell.lower() in GAPS_AMONG_NUMBERS
