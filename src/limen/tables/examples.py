"""Reading a table to learn from: its features in little memory, and its target."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import final

import numpy as np
import pyarrow as pa

from limen.network.encoding import RawTable, Texts
from limen.network.encoding.encoding import LARGE_CELLS
from limen.network.encoding.raw import Values
from limen.support import limits
from limen.support.errors import OptionError, ReadError, excerpt, note
from limen.tables.blocks import Block, Unreadable
from limen.tables.cells import Line, chosen_columns, require_distinct
from limen.tables.collecting import Collector
from limen.tables.headers import over_data
from limen.tables.screening import SCREENED_ROWS, left_out_in_words, reason_to_leave_out
from limen.tables.storage import stored
from limen.tables.table import Table
from limen.tables.targets import TargetColumn

_LIKELY_TARGETS = {"label", "class", "target"}  # many tables of pixels have their label first


@final
@dataclass(frozen=True)
class Choices:
    """What a user says about a table's columns.

    Attributes
    ----------
    target : str, optional
        By default the last column.
    ignored, kept : sequence of str
        Columns to leave out, and columns not to leave out. Each text may name several, with commas.
    header : int, optional
        The header's line, or 0 if there is none. By default it is found.
    """

    target: str | None = None
    ignored: Sequence[str] = ()
    kept: Sequence[str] = ()
    header: int | None = None


@final
@dataclass(frozen=True)
class TableLayout:
    """Where the features stood in their table, and which columns were left out, and why."""

    positions: Sequence[int]
    width: int
    target: int | None = None
    left_out: dict[str, str] = field(default_factory=dict)


def read_examples(
    table: Table, choices: Choices, has_target: bool
) -> tuple[RawTable, TargetColumn | None, TableLayout]:
    """Every row's features, its target if the table has one, and the table's layout."""
    header = over_data(table.head, choices.target, choices.header)
    line, blocks = header.line, table.blocks(header)
    first = _first_blocks(blocks)
    if not first:
        raise ReadError("the table has no rows", line.number)
    places = [k for k, name in enumerate(line.cells) if name or _holds_anything(first, k)]
    reasons = _unusable(table, line, places, first[0], choices)
    candidates = [place for place in places if place not in reasons]
    target = _target(line, candidates, choices.target) if has_target else None
    if target is not None:
        reasons.pop(target.place, None)
        candidates = [place for place in candidates if place != target.place]
    kept = _chosen(line, choices.kept)
    for place in (place for place in candidates if place not in kept):
        may_count = header.is_made_up and place == places[0] and len(candidates) > 1
        if reason := reason_to_leave_out(line.cells[place], _joined(first, place), may_count):
            reasons[place] = reason
    left_out = {line.cells[k] or f"column {k + 1}": reasons[k] for k in sorted(reasons)}
    if not (features := [place for place in candidates if place not in reasons]):
        advice = f"; left out: {left_out_in_words(left_out)}; see --keep" if left_out else ""
        raise OptionError(f"learning needs a feature{' and a target' * has_target}{advice}")
    require_distinct(line, features)

    position = {place: index for index, place in enumerate(places)}
    target_position = None if target is None else position[target.place]
    layout = TableLayout([position[k] for k in features], len(places), target_position, left_out)
    rows = stored(_collected(_consumed(first, blocks), line, features, target))
    pa.default_memory_pool().release_unused()  # Arrow would keep it, though only NumPy works on
    return rows, target, layout


def _first_blocks(blocks: Iterable[Block]) -> list[Block]:
    first, rows = [], 0
    for block in blocks:
        first.append(block)
        if (rows := rows + len(block)) >= SCREENED_ROWS or rows * len(block.columns) > LARGE_CELLS:
            break
    return first


def _consumed(first: list[Block], rest: Iterable[Block]) -> Iterable[Block]:
    """All the blocks, each freed once it has been used."""
    while first:
        yield first.pop(0)
    yield from rest


def _holds_anything(blocks: Sequence[Block], place: int) -> bool:
    if isinstance(blocks[0].columns[place], Unreadable):
        return True
    return any(set(block.distinct(place).distinct) - {"", "|"} for block in blocks)


def _unusable(
    table: Table, line: Line, places: Sequence[int], block: Block, choices: Choices
) -> dict[int, str]:
    """The columns that are left out whatever they hold, each with the reason."""
    reasons = dict.fromkeys(table.index - _chosen(line, choices.kept), "the table's index")
    for place in places:
        if isinstance(cells := block.columns[place], Unreadable) and cells.line is None:
            reasons[place] = "no plain values"
        if not line.cells[place]:
            reasons[place] = "no name"
    return reasons | dict.fromkeys(_chosen(line, choices.ignored), "as asked")


def _chosen(line: Line, options: Sequence[str]) -> set[int]:
    return {place for names in options for place in chosen_columns(line, names)}


def _target(line: Line, candidates: Sequence[int], name: str | None) -> TargetColumn:
    if name is None and not candidates:
        raise OptionError("learning needs a feature and a target")
    place = candidates[-1] if name is None else chosen_columns(line, [name])[0]
    likely = [k for k in candidates if line.cells[k].lower() in _LIKELY_TARGETS]
    if name is None and likely and place not in likely:
        last, other = excerpt(line.cells[place]), line.cells[likely[0]]
        note(f"the target is the last column, {last}; you may want --target {other}")
    return TargetColumn(line.cells[place], place)


def _joined(blocks: Sequence[Block], place: int) -> Values:
    collector = Collector()
    for block in blocks:
        collector.add(block.raw(place))
    return collector.values()


def _collected(
    blocks: Iterable[Block], line: Line, features: Sequence[int], target: TargetColumn | None
) -> RawTable:
    collectors, lines, rows = [Collector() for _ in features], [], 0
    for block in blocks:
        rows += len(block)
        limits.require(rows * len(features), limits.CELLS, "cells")
        for place, collector in zip(features, collectors):
            values = block.raw(place)
            if isinstance(values, Texts):
                longest = max(map(len, values.distinct))
                what = f"characters in a category of {excerpt(line.cells[place])}"
                limits.require(longest, limits.LABEL_CHARACTERS, what)
            collector.add(values, compact=rows * len(features) >= LARGE_CELLS // 4)
        if target is not None:
            target.add(block)
        lines.append(block.lines.astype(np.int32))
    names = [line.cells[place] for place in features]
    return RawTable(names, [each.values() for each in collectors], np.concatenate(lines))
