"""ISCAS bench files: `INPUT(a)`, `OUTPUT(y)`, `y = NAND(a, b)`."""

import re
from collections.abc import Sequence
from functools import partial

from limen.circuits.circuit import OPERATORS, Circuit
from limen.logic.readers.netlist import Driver, FlipFlop, Netlist, logical_lines
from limen.support.errors import ReadError, excerpt, listed

_NAME = r"[^\s=,()]+(?:\(\d+\))?"
_PORT = re.compile(rf"(INPUT|OUTPUT) ?\( ?({_NAME}) ?\)", re.IGNORECASE)
_GATE = re.compile(rf"({_NAME}) ?= ?(\w+) ?(?:0x([0-9a-f]+) ?)?(?:\((.*)\))?", re.IGNORECASE)
_FIXED = {"not": 1, "inv": 1, "buf": 1, "buff": 1, "mux": 3, "gnd": 0, "vdd": 0}  # their inputs
_MOST_LUT_INPUTS = 16


def read_bench(text: str) -> Circuit:
    netlist = Netlist()
    for line, words in logical_lines(re.sub(r",[ \t]*\n", ", \\\\\n", text)):
        statement = " ".join(words)
        if port := _PORT.fullmatch(statement):
            if port[1].upper() == "INPUT":
                netlist.add_input(port[2], line)
            else:
                netlist.outputs.setdefault(port[2], line)
        elif gate := _GATE.fullmatch(statement):
            sources = [source.strip() for source in gate[4].split(",")] if gate[4] else []
            kind = gate[2].lower()
            if kind.startswith("dff"):
                netlist.add_latch(gate[1], _flip_flop(kind, sources, line))
                continue
            _require_known(kind, gate[3], sources, line)
            netlist.define(gate[1], Driver(sources, partial(_make, kind, gate[3]), line))
        else:
            expected = "INPUT(a), OUTPUT(y) or y = AND(a, b)"
            raise ReadError(f"expected {expected}, not {excerpt(statement)}", line)
    return netlist.circuit()


def _flip_flop(kind: str, sources: Sequence[str], line: int) -> FlipFlop:
    """ABC writes a plain one as DFFRSE(d, gnd, gnd, gnd, gnd)."""
    controls = ["gnd"] * 4 if kind == "dffrse" else []
    is_plain = bool(sources) and [source.lower() for source in sources[1:]] == controls
    if kind not in ("dff", "dffrse") or not is_plain:
        raise ReadError("a latch is written q = DFF(d), with one input and no set or reset", line)
    return FlipFlop(sources[0], 0, line)


def _require_known(kind: str, table: str | None, sources: Sequence[str], line: int) -> None:
    if (kind == "lut") != bool(table) or kind not in (*OPERATORS, *_FIXED, "lut"):
        known = listed((name.upper() for name in (*OPERATORS, *_FIXED, "lut")), 20)
        raise ReadError(f"{excerpt(kind.upper())} is not a gate; there are {known}", line)
    too_wide = table and (len(sources) > _MOST_LUT_INPUTS or int(table, 16) >> (1 << len(sources)))
    if len(sources) != _FIXED.get(kind, len(sources) or 1) or too_wide:
        raise ReadError(f"this {kind.upper()} cannot have {len(sources)} inputs", line)


def _make(kind: str, table: str | None, circuit: Circuit, signals: Sequence[int]) -> int:
    if kind in OPERATORS:
        return circuit.operator(kind, signals)
    if table:  # as ABC writes it, with the first input as the lowest bit of a row's number
        rows = [row for row, bit in enumerate(f"{int(table, 16):b}"[::-1]) if bit == "1"]
        patterns = [f"{row:0{len(signals)}b}"[::-1] for row in rows]
        return circuit.operator("or", [circuit.cube(signals, pattern) for pattern in patterns])
    if kind == "mux":  # as ABC reads it: the select, then the input for 0, then that for 1
        return circuit.operator("or", [circuit.cube(signals, "01-"), circuit.cube(signals, "1-1")])
    if not signals:
        return circuit.constant(kind == "vdd")
    return circuit.negation(signals[0]) if kind in ("not", "inv") else signals[0]
