"""A table of examples for a transcriber: a column of texts or of file names, and one of words."""

import re
from collections.abc import Sequence
from itertools import compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from limen import tables
from limen.network.framing import Framing
from limen.sequences.frames import kind_of, words_of
from limen.support import files
from limen.support.errors import ReadError, counted, excerpt, listed, note
from limen.support.numbers import Array
from limen.tables.headers import Header

_SAMPLED = 200  # rows, which show what a column holds
_NO_WORDS = re.compile(r"[-+]?[\d.,]*")


class Pairs(NamedTuple):
    sources: list[Any]  # texts, or paths
    texts: list[str]
    lines: list[int]
    source: str  # the two columns' names
    target: str
    left_out: list[str]

    def take(self, chosen: Array) -> Pairs:
        return self._replace(
            sources=list(compress(self.sources, chosen)),
            texts=list(compress(self.texts, chosen)),
            lines=list(compress(self.lines, chosen)),
        )


def read_pairs(
    path: files.FilePath, target: str | None, ignored: Sequence[str] = (), header: int | None = None
) -> Pairs:
    """The words are in the column `target`, or else in the later of two columns of text."""
    with tables.opened(path) as table:
        sheet = table.whole(_header(table.head, header))
        columns = {place: sheet.long_texts(place) for place in sheet.columns}
        for place in tables.chosen_columns(sheet.header, ignored):
            columns.pop(place, None)
        source, words = _two_columns(sheet, columns, target)
        source_name, target_name = sheet.names([source, words])
        left_out = sheet.names([place for place in sheet.columns if place not in (source, words)])
        cells, lines = _as_sources(path, columns[source]), sheet.lines.tolist()
        pairs = Pairs(cells, columns[words], lines, source_name, target_name, left_out)
        is_whole = np.array(
            [bool(a.strip() and b.strip()) for a, b in zip(columns[source], pairs.texts)]
        )
        if not is_whole.any():
            raise ReadError(f"no row has both {pairs.source} and {pairs.target}")
    if not is_whole.all():
        note(f"left out, for an empty cell: {counted(int((~is_whole).sum()), 'row')}")
    return pairs.take(is_whole)


def read_sources(path: files.FilePath, framing: Framing | None) -> tuple[list[Any], list[int]]:
    """The column that a network with this framing reads, and each row's line."""
    known = set(framing.words if framing else ())

    def fit(cells: list[str]) -> float:
        if not known:
            return _names_files(cells)
        words = words_of(" ".join(cells[:_SAMPLED]))
        return sum(word in known for word in words) / max(1, len(words))

    with tables.opened(path) as table:
        sheet = table.whole(_header(table.head, None, known))
        cells = max(map(sheet.long_texts, sheet.columns), key=fit)
    return _as_sources(path, cells), sheet.lines.tolist()


def _two_columns(sheet: Any, columns: dict[int, list[str]], target: str | None) -> tuple[int, int]:
    """The input's place and the words'. Where more columns could serve, it does not guess."""

    def likely(places: list[int], wanted: int) -> list[int]:
        """Row numbers, durations and empty columns count only if nothing else does."""
        worded = [k for k in places if not all(map(_NO_WORDS.fullmatch, columns[k][:_SAMPLED]))]
        return worded if len(worded) >= wanted else places

    named = [place for place, cells in columns.items() if _names_files(cells)]
    others = [place for place in columns if place not in named]
    if len(columns) < 2 or not others:
        raise ReadError("expected a column of texts or of file names, and a column of words")
    if target is None:
        *earlier, words = choices = likely(others, 1 if named else 2)
        if len(earlier) > (0 if named else 1):
            raise ReadError(
                f"the words could be in any of {listed(sheet.names(choices))}; choose with --target"
            )
    elif (words := sheet.column(target)) not in others:
        raise ReadError(f"{excerpt(target)} is left out or names files, so it cannot be the words")
    sources = likely([place for place in named or others if place != words], 1)
    if len(sources) > 1:
        raise ReadError(
            f"the input could be any of {listed(sheet.names(sources))}; leave the others out "
            "with --ignore"
        )
    return sources[0], words


def _header(
    head: list[tables.Line], line: int | None, known: set[str] | None = None
) -> Header | None:
    """Every line here is words, so a first line is a row if it reads as the others do."""
    if line is not None:
        return tables.headers.over_data(head, None, line)
    first, rest = head[0], [each for each in head if each.number > head[0].number]
    seen = (known or set()) | {word for each in rest for word in words_of(" ".join(each.cells))}
    is_row = any(kind_of(cell) != "text" for cell in first.cells) or any(
        words and seen.issuperset(words) and len(words) + len(known or ()) > 1
        for words in map(words_of, first.cells)
    )
    return tables.headers.over_data(head, None, 0) if is_row and not first.declared else None


def _names_files(cells: list[str]) -> bool:
    kinds = [kind_of(cell.strip()) for cell in cells[:_SAMPLED]]
    return 2 * kinds.count("text") < len(kinds)


def _as_sources(path: files.FilePath, cells: list[str]) -> list[Any]:
    """File names are relative to the table, with either kind of slash."""
    if not _names_files(cells):
        return cells
    return [Path(path).parent / cell.strip().replace("\\", "/") for cell in cells]
