"""State-transition tables: a row gives a state and inputs, and then the next state and outputs."""

import re
from collections.abc import Sequence

import numpy as np

from limen import tables
from limen.circuits.circuit import Circuit, Tap
from limen.logic.readers.cubes import FREE, WORDS, Cubes
from limen.logic.readers.truth_table import EXPECTED, circuit_of
from limen.support import limits
from limen.support.errors import ReadError, excerpt

_PRESENT = re.compile(r"(?i)((present|current)[ _]?)?state|present|current|from")
_NEXT = re.compile(r"(?i)next([ _]?state)?|to")


def find_header(head: Sequence[tables.Line]) -> tables.Line | None:
    """The line that has a column for the state and one for the next, if any has."""
    fits = (
        line for line in head if all(any(map(p.fullmatch, line.cells)) for p in (_PRESENT, _NEXT))
    )
    return next(fits, None)


def read_states(
    table: tables.Table, header: tables.Line, outputs: str | Sequence[str] | None
) -> Circuit:
    """It starts in the first row's state. Without outputs, it says which state is next."""
    sheet = table.whole(tables.headers.Header.at(header))
    present, following = (
        next(k for k in sheet.columns if p.fullmatch(header.cells[k])) for p in (_PRESENT, _NEXT)
    )
    others = [place for place in sheet.columns if place not in (present, following)]
    if last := tables.chosen_columns(header, outputs):
        first = sheet.without_remarks([place for place in others if place not in last])
    elif following < present and others:
        raise ReadError("`next` stands before `state`, so name the outputs with --outputs")
    else:
        first, last = [k for k in others if k < following], [k for k in others if k > following]
    before, after, lines = (
        sheet.texts(present).tolist(),
        sheet.texts(following).tolist(),
        sheet.lines,
    )
    numbers = {name: number for number, name in enumerate(dict.fromkeys(before))}
    for name, line in zip(after, lines.tolist()):
        if name not in numbers:
            raise ReadError(f"the state {excerpt(name)} has no row of its own", line)
    width = max(1, (len(numbers) - 1).bit_length())
    limits.require(width + len(first), limits.TABULATED_BITS, "bits of state and input")
    limits.require(len(last or numbers) * len(lines), limits.CELLS, "cells")

    def cells(columns: Sequence[int]) -> list[np.ndarray]:
        return [sheet.codes(column, WORDS, EXPECTED) for column in columns]

    def bits(states: Sequence[str]) -> list[np.ndarray]:
        return [np.array([numbers[name] >> k & 1 for name in states]) for k in range(width)]

    inputs, names, next_states = sheet.names(first), sheet.names(last), np.array(after)
    results = cells(last) if last else [next_states == name for name in numbers]
    state_bits = [f"state bit {k}" for k in range(width)]
    given, wanted = (
        np.array(cells(first) + bits(before), np.uint8).T,
        np.array(results + bits(after), np.uint8).T,
    )
    rows = np.zeros((len(numbers), 1 << len(first)), bool)
    for row, name in zip(given[:, : len(first)].tolist(), before):
        rows[numbers[name]].reshape((2,) * len(first) + (1,))[
            (*(slice(None) if x == FREE else x for x in row),)
        ] = True
    for state, row in np.argwhere(~rows)[:1]:
        example = " ".join(f"{name}={bit}" for name, bit in zip(inputs, f"{row:0{len(first)}b}"))
        raise ReadError(
            f"the state {excerpt(list(numbers)[state])} has no row for {example}; "
            "the columns before `next` are inputs, unless --outputs names them"
        )
    cubes = Cubes(inputs + state_bits, [*(names or numbers), *state_bits], given, wanted, lines)
    circuit = circuit_of(cubes, 0)
    circuit.taps = [Tap(circuit.outputs.pop(name), 1, 0) for name in state_bits]
    return circuit
