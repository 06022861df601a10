"""Truth tables, from CSV or from arrays."""

import re
from collections.abc import Sequence
from itertools import chain, pairwise
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from limen.circuits.circuit import Circuit
from limen.circuits.truth_tables import as_integer
from limen.logic.readers import logisim
from limen.logic.readers.cubes import FREE, OFF, ON, SILENT, WORDS, Cubes, can_be_true
from limen.network.rows import as_bits
from limen.support import limits
from limen.support.errors import InputError, OptionError, ReadError, excerpt, listed
from limen.support.files import FilePath, read_text
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.tables import Line, Table

_MISSING = {"0": OFF, "false": OFF, "1": ON, "true": ON, "dontcare": FREE, "x": FREE, "": FREE}
_OTHER_NUMBER = re.compile(r"-?[01]*+([2-9]|[.,]0*+[1-9])\d*")
_MOST_PAINTED = 1 << 30  # rows that dashes stand for; past it, a table stays a list of products
EXPECTED = "0, 1, T, F, true, false, yes, no, or - or x for a don't-care"
_SAY_WHAT = "say what such rows are with --missing 0, 1 or dont-care (missing= in Python)"


def from_file(
    path: FilePath, outputs: str | Sequence[str] | None, missing: str | int | None
) -> Circuit:
    from limen import tables
    from limen.logic.readers import state_table

    is_text = Path(path).suffix.lower() == ".txt" and Path(path).is_file()
    if is_text and logisim.is_logisim(text := read_text(path)):
        return circuit_of(_with_outputs(logisim.read_logisim(text), outputs), missing)
    with tables.opened(path) as table, tables.hinting(_kind_hint(table.head)):
        if (found := state_table.find_header(table.head)) is not None:
            if missing is not None:
                raise OptionError("missing does not apply to a state table; give every row")
            return state_table.read_states(table, found, outputs)
        cubes = _read_rows(table, outputs)
        assumed = f"; {excerpt(cubes.outputs[0])} is taken as the only output (see --outputs)"
        is_guess = not outputs and len(cubes.outputs) == 1 < len(cubes.inputs)
        with tables.hinting(assumed * is_guess):
            return circuit_of(cubes, missing)


def _with_outputs(cubes: Cubes, outputs: str | Sequence[str] | None) -> Cubes:
    """With only the outputs that are named. The name of a bus stands for all its bits."""
    places: list[int] = []
    for name in map(str.strip, outputs.split(",") if isinstance(outputs, str) else outputs or ()):
        bits = logisim.bits_of(name, 1)
        own = [
            k for k, each in enumerate(cubes.outputs) if each in bits or each.startswith(f"{name}[")
        ]
        if not own:
            raise ReadError(
                f"no output is named {excerpt(name)}; there are {listed(cubes.outputs)}"
            )
        places += own
    places = list(dict.fromkeys(places or range(len(cubes.outputs))))
    return cubes._replace(
        outputs=[cubes.outputs[k] for k in places], wanted=cubes.wanted[:, places]
    )


def _without_bars(cells: Sequence[str]) -> list[str]:
    return ["" if cell == "|" else cell for cell in cells]


def _named_by_bit(line: Line) -> Line:
    """The header with no bar, and with a bus's bits over the unnamed columns that follow it."""
    logisim.require_few_bits(line.cells, line.number)
    cells = _without_bars(line.cells)
    for place, cell in enumerate(line.cells):
        bits = logisim.bits_of(cell, line.number)
        if len(bits) > 1 and not any(line.cells[place + 1 : place + len(bits)]):
            cells[place : place + len(bits)] = bits
    return line._replace(cells=cells)


def _divided(line: Line) -> tuple[list[int], list[int]]:
    """The columns before and after a header's one gap or bar; without one, all come before."""
    gaps = [after for before, after in pairwise(line.filled) if after > before + 1]
    count = line.filled.index(gaps[0]) if len(gaps) == 1 else line.width
    return line.filled[:count], line.filled[count:]


def _read_rows(table: Table, outputs: str | Sequence[str] | None) -> Cubes:
    from limen import tables

    header = tables.headers.over_words(table.head, WORDS)
    line = _named_by_bit(header.line)
    header = header._replace(line=line)
    rows_only = [each._replace(cells=_without_bars(each.cells)) for each in table.head]
    tables.headers.require_names(header, rows_only)
    blocks = table.blocks(header)
    if (first := next(blocks, None)) is None:
        raise ReadError("the table has no rows", line.number)
    left, right = _divided(line)
    right = [] if all(map(first.is_remark, right)) else right
    wanted = tables.chosen_columns(line, outputs) or right or line.filled[-1:]
    given = left if set(wanted) <= set(right) else sorted(set(line.filled) - set(wanted))
    given = first.without_remarks(given) if outputs else given
    tables.require_distinct(line, given)
    tables.require_distinct(line, wanted)
    remarks = not outputs and any(map(first.is_remark, line.filled))
    hint = "; once --outputs names the outputs, columns of text are left out" * remarks
    cells, lines, count = [], [], 0
    for block in chain([first], blocks):
        with tables.hinting(hint):
            rows = np.column_stack([block.codes(k, WORDS, EXPECTED) for k in given + wanted])
        # A row of dashes only is a rule under the header. Taken at its word, it would free all.
        stated = (rows != FREE).any(axis=1) if FREE in rows[:, -1] else slice(None)
        cells.append(rows[stated])
        lines.append(block.lines[stated])
        limits.require(count := count + rows.size, limits.CELLS, "cells")
    inputs, names = ([line.cells[place] for place in group] for group in (given, wanted))
    given_bits, wanted_bits = np.hsplit(np.concatenate(cells), [len(given)])
    return Cubes(inputs, names, given_bits, wanted_bits, np.concatenate(lines))


def _kind_hint(head: Sequence[Line]) -> str:
    numeric = {line.number for line in head if any(map(_OTHER_NUMBER.fullmatch, line.cells))}
    return "; if this is no truth table, say what it holds with --kind" * (len(numeric) > 1)


def from_arrays(
    X: ArrayLike,
    Y: ArrayLike,
    inputs: Sequence[str] | None,
    outputs: Sequence[str] | None,
    missing: str | int | None,
) -> Circuit:
    given, wanted = np.asarray(X), np.asarray(Y)
    wanted = wanted[:, None] if wanted.ndim == 1 else wanted
    numeric = given.dtype.kind in "biuf" and wanted.dtype.kind in "biuf"
    if (
        not numeric
        or given.ndim != 2
        or wanted.ndim != 2
        or len(given) != len(wanted)
        or not wanted.size
    ):
        raise InputError(
            "a table is bits X of shape (rows, inputs) and Y of (rows,) or (rows, outputs)"
        )
    names = []
    for source, table, stated, stem in ((X, given, inputs, "x"), (Y, wanted, outputs, "y")):
        width = table.shape[1]
        plain = ["y"] if (stem, width) == ("y", 1) else [f"{stem}{i}" for i in range(width)]
        names.append(
            [
                str(name)
                for name in (getattr(source, "columns", plain) if stated is None else stated)
            ]
        )
        if not len(set(names[-1])) == len(names[-1]) == width:
            raise InputError(f"{width} columns need {width} distinct names")
    given, wanted = (as_bits(*each).astype(np.uint8) for each in zip(names, (given, wanted)))
    return circuit_of(
        Cubes(names[0], names[1], given, wanted, np.arange(len(given)), "row"), missing
    )


def circuit_of(cubes: Cubes, missing: str | int | None) -> Circuit:
    otherwise = (
        None if missing is None else _MISSING.get(re.sub(r"[-' _]", "", str(missing).lower()))
    )
    if otherwise is None and missing is not None:
        raise OptionError(f'missing rows are 0, 1 or "dont-care", not {excerpt(missing)}')
    cubes.require_consistent()
    width, dashes = len(cubes.inputs), (cubes.given == FREE).sum(axis=1)
    sparse = otherwise is not None and 1 << width > max(4096, 64 * len(dashes))
    if width > limits.TABULATED_BITS or sparse or (1 << dashes).sum() > _MOST_PAINTED:
        if otherwise is None:
            _require_covered(cubes)
        return cubes.circuit(OFF if otherwise is None else otherwise)

    circuit = Circuit(cubes.inputs)
    for name, column in zip(cubes.outputs, cubes.wanted.T):
        table = _paint(cubes.given, column, dashes)
        if (absent := table == SILENT).any():
            if otherwise is None:
                first = f"{int(absent.argmax()):0{width}b}"
                example = " ".join(f"{each}={bit}" for each, bit in zip(cubes.inputs, first))
                raise ReadError(
                    f"{absent.sum():,} of {table.size:,} rows are missing, such as {example}; "
                    + _SAY_WHAT
                )
            table[absent] = otherwise
        circuit.outputs[name], free = circuit.table(
            [as_integer(table == ON), as_integer(table == FREE)]
        )
        if FREE in table:
            circuit.dont_cares[name] = free
    return circuit


def _paint(given: Array, column: Array, dashes: Array) -> Array:
    """One output's value on every row. As in a PLA, a don't-care beats a 0 or a 1."""
    width = given.shape[1]
    table = np.full(1 << width, SILENT, np.uint8)
    numbers = np.zeros(len(given), np.int64)
    for bits in given.T:
        numbers = 2 * numbers + (bits == ON)
    for value in (OFF, ON, FREE):
        table[numbers[(column == value) & (dashes == 0)]] = value
        for row in given[(column == value) & (dashes > 0)].tolist():
            table.reshape((2,) * width)[tuple(slice(None) if x == FREE else x for x in row)] = value
    return table


def _require_covered(cubes: Cubes) -> None:
    """For a table too wide to list, SAT says whether its dashes cover every row."""
    rows = cubes._replace(outputs=["any"], wanted=np.full((len(cubes.given), 1), ON, np.uint8))
    circuit = rows.circuit(OFF)
    if can_be_true(circuit, circuit.outputs["any"] ^ 1):
        raise ReadError(f"rows are missing; {_SAY_WHAT}")
