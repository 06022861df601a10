"""Truth tables as Logisim exports them: `A B[3..0] | D[3..0]`, a rule of tildes, and the rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import numpy as np

from limen.logic.readers.cubes import FREE, WORDS, Cubes
from limen.support import limits
from limen.support.errors import ReadError, counted, excerpt

MOST_BUS_BITS = 1024
_BUS = re.compile(r"(.+)\[(\d{1,9})(?:\.\.|:)(\d{1,9})\]")
_OWN_MARKS = re.compile(r"(?m)^[ \t]*~~~|^[^#\n]*\[\d+\.\.\d+\]")
_RULE = re.compile(r"[-~_=+|\s]*")
_SNIFFED = 1 << 14  # characters; its opening comments take about a thousand


def is_logisim(text: str) -> bool:
    """Whether it has a rule of tildes or a bus, and rows with one bar."""
    start = text[:_SNIFFED]
    bars = {line.partition("#")[0].count("|") for line in start.split("\n")}
    return bool(_OWN_MARKS.search(start)) and max(bars) == 1


def require_few_bits(names: Iterable[str], line: int) -> None:
    """Before any bus is written out."""
    buses = filter(None, map(_BUS.fullmatch, names))
    widths = [abs(int(bus[2]) - int(bus[3])) + 1 for bus in buses]
    limits.require(max(widths, default=0), MOST_BUS_BITS, "bits in a bus", line)
    limits.require(sum(widths), limits.PORTS, "inputs and outputs", line)


def bits_of(name: str, line: int) -> list[str]:
    """A column's bits, from left to right.

    >>> bits_of("A[2..0]", 1), bits_of("Cin", 1)
    (['A[2]', 'A[1]', 'A[0]'], ['Cin'])
    """
    if not (bus := _BUS.fullmatch(name)):
        return [name]
    require_few_bits([name], line)
    first, last = int(bus[2]), int(bus[3])
    step = 1 if first < last else -1
    return [f"{bus[1]}[{bit}]" for bit in range(first, last + step, step)]


def read_logisim(text: str) -> Cubes:
    lines = (
        (number, content)
        for number, line in enumerate(text.split("\n"), 1)
        if not _RULE.fullmatch(content := line.partition("#")[0])
    )
    first, header = next((each for each in lines if "|" in each[1]), (1, ""))
    left, right = (side.split() for side in header.partition("|")[::2])
    if not left or not right:
        raise ReadError("expected the inputs' names, a bar, and the outputs' names", first)
    require_few_bits(left + right, first)
    columns = {name: bits_of(name, first) for name in left + right}
    inputs, outputs = ([bit for name in side for bit in columns[name]] for side in (left, right))
    name, times = Counter(inputs + outputs).most_common(1)[0]
    if times > 1:
        raise ReadError(f"two columns are named {excerpt(name)}", first)

    cells, numbers = bytearray(), []
    for number, line in lines:
        given, wanted = (side.split() for side in line.partition("|")[::2])
        if (len(given), len(wanted)) != (len(left), len(right)):
            sides = f"{counted(len(left), 'value')}, a bar and {counted(len(right), 'value')}"
            raise ReadError(f"expected {sides}, not {excerpt(line.strip())}", number)
        for (name, bits), word in zip(columns.items(), chain(given, wanted)):
            cells.extend(_value(word.lower(), name, len(bits), number))
        numbers.append(number)
        limits.require(len(cells), limits.CELLS, "cells", number)
    if not numbers:
        raise ReadError("the table has no rows", first)
    table = np.frombuffer(cells, np.uint8).reshape(len(numbers), -1)
    given_bits, wanted_bits = np.hsplit(table, [len(inputs)])
    return Cubes(inputs, outputs, given_bits, wanted_bits, np.array(numbers))


def _value(word: str, name: str, width: int, line: int) -> Sequence[int]:
    """A cell in binary or, as its length shows, in hexadecimal."""
    if width == 1 and word in WORDS:
        return [WORDS[word]]
    if len(word) == width and not word.strip("01x-"):
        return [WORDS[mark] for mark in word]
    if len(word) == (width + 3) // 4 and not word.strip("0123456789abcdefx-"):
        bits = [
            FREE if digit in "x-" else int(digit, 16) >> place & 1
            for digit in word
            for place in (3, 2, 1, 0)
        ]
        if 1 not in bits[:-width]:
            return bits[-width:]
    expected = counted(width, "bit") + (", in binary or hexadecimal" if width > 1 else "")
    raise ReadError(f"{excerpt(name)} takes {expected}, not {excerpt(word)}", line)
