"""AIGER, in its binary form and in ASCII."""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import final

from limen.circuits.circuit import Circuit
from limen.logic.readers.netlist import Driver, FlipFlop, Netlist, count
from limen.support import limits
from limen.support.errors import ReadError, excerpt
from limen.support.files import as_text

_SYMBOL = re.compile(r"([ilob])(\d{1,9}) (.*\S)\s*")


@final
class _Cursor:
    """Reads a file's lines and its binary numbers."""

    def __init__(self, data: bytes) -> None:
        self.data, self.position, self.line = data, 0, 0

    def words(self) -> list[str]:
        while self.position < len(self.data):
            end = self.data.find(b"\n", self.position) + 1 or len(self.data)
            text, self.position = self.data[self.position : end], end
            self.line += 1
            if words := text.decode("latin-1").split():
                return words
        raise ReadError("the file is cut short: its header promises more", self.line + 1)

    def literals(self, how_many: int, largest: int, optional: int = 0) -> list[int]:
        words = self.words()
        if not how_many <= len(words) <= how_many + optional:
            raise ReadError(
                f"expected {how_many} numbers, not {excerpt(' '.join(words))}", self.line
            )
        literals = [count(self.line, [word], "a literal") for word in words]
        if max(literals) > largest:
            raise ReadError(f"the literal {max(literals)} is above the header's largest", self.line)
        return literals

    def differences(self, how_many: int) -> Iterator[int]:
        """Numbers of seven bits to a byte, low bits first."""
        for _ in range(how_many):
            number = 0
            for shift in range(0, 42, 7):
                if self.position >= len(self.data):
                    raise ReadError("the file is cut short within its gates", self.line + 1)
                byte = self.data[self.position]
                self.position += 1
                number |= (byte & 127) << shift
                if byte < 128:
                    break
            yield number


def read_aiger(data: bytes) -> Circuit:
    binary = data.startswith(b"aig ")
    cursor = _Cursor(data if binary else as_text(data).encode())
    magic, *sizes = cursor.words()
    if magic != ("aig" if binary else "aag") or not 5 <= len(sizes) <= 9:
        raise ReadError("an AIGER file starts with aig or aag and five numbers", cursor.line)
    numbers = [count(cursor.line, [size], "the header") for size in sizes] + [0] * 4
    variables, n_inputs, n_latches, n_outputs, n_gates, n_bad = numbers[:6]
    limits.require(n_gates, limits.SIGNALS, "gates", cursor.line)
    limits.require(
        n_inputs + n_latches + n_outputs + n_bad, limits.PORTS, "inputs and outputs", cursor.line
    )
    if any(numbers[6:]):
        raise ReadError("constraints, justice and fairness properties cannot be read", cursor.line)
    if not n_outputs + n_bad:
        raise ReadError("there is no output", cursor.line)

    largest, netlist = 2 * variables + 1, Netlist()
    netlist.define("0", Driver([], lambda circuit, _: circuit.constant(False), cursor.line))
    for index in range(n_inputs):
        (literal,) = [2 * index + 2] if binary else cursor.literals(1, largest)
        netlist.add_input(_defined(literal, cursor.line), cursor.line)
    for index in range(n_latches):
        given = [2 * (n_inputs + index + 1)] * binary + cursor.literals(2 - binary, largest, 1)
        own, source, reset = [*given, 0][:3]
        if reset not in (0, 1, own):
            raise ReadError("a latch starts at 0, 1 or its own literal", cursor.line)
        pattern = "10"[source & 1]
        netlist.define(
            f"next {own}", Driver([str(source & ~1)], partial(_and, pattern), cursor.line)
        )
        netlist.add_latch(
            _defined(own, cursor.line),
            FlipFlop(f"next {own}", reset if reset < 2 else None, cursor.line),
        )
    outputs = []
    for _ in range(n_outputs + n_bad):
        outputs += cursor.literals(1, largest)
        netlist.outputs.setdefault(str(outputs[-1] & ~1), cursor.line)
    differences = cursor.differences(2 * n_gates)
    for index in range(n_gates):
        if binary:
            own = 2 * (n_inputs + n_latches + index + 1)
            a = own - next(differences)
            b = a - next(differences)
        else:
            own, a, b = cursor.literals(3, largest)
        make = partial(_and, "10"[a & 1] + "10"[b & 1])
        line = cursor.line + binary
        netlist.define(_defined(own, line), Driver([str(a & ~1), str(b & ~1)], make, line))

    names = _symbols(cursor, {"i": n_inputs, "l": n_latches, "o": n_outputs, "b": n_bad})
    circuit = Circuit(names["i"] + names["l"])
    signals = netlist.add_to(
        circuit, dict(zip([*netlist.inputs, *netlist.latches], circuit.graph.inputs))
    )
    for name, literal in zip(names["o"] + names["b"], outputs):
        signal = signals[str(literal & ~1)]
        circuit.outputs[name] = circuit.negation(signal) if literal & 1 else signal
    return circuit


def _and(pattern: str, circuit: Circuit, signals: Sequence[int]) -> int:
    return circuit.cube(signals, pattern)


def _defined(literal: int, line: int) -> str:
    if literal & 1 or not literal:
        raise ReadError(f"only an even literal from 2 can be defined, not {literal}", line)
    return str(literal)


def _symbols(cursor: _Cursor, sizes: dict[str, int]) -> dict[str, list[str]]:
    """The names of inputs and outputs: i0, o0 and so on where the file gives none."""
    names = {kind: [f"{kind}{index}" for index in range(size)] for kind, size in sizes.items()}
    table = re.split(rb"(?m)^c(?!\d+ )", cursor.data[cursor.position :], maxsplit=1)[0]
    lines = {}
    for line, text in enumerate(
        as_text(table).split("\n"), cursor.data.count(b"\n", 0, cursor.position) + 1
    ):
        if not text.strip():
            continue
        symbol = _SYMBOL.fullmatch(text.lstrip())
        if not symbol or int(symbol[2]) >= sizes[symbol[1]]:
            raise ReadError(f"expected a symbol such as i0 a, not {excerpt(text)}", line)
        names[symbol[1]][int(symbol[2])] = symbol[3]
        lines[symbol[3]] = line
    for group in (names["i"], names["o"] + names["b"]):
        seen = set()
        for name in group:
            if name in seen:
                raise ReadError(f"two signals are named {excerpt(name)}", lines[name])
            seen.add(name)
    return names
