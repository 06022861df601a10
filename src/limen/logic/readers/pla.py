"""Berkeley PLA files, as Espresso reads them."""

from collections import Counter
from typing import final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.logic.readers.cubes import FREE, OFF, ON, SILENT, Cubes
from limen.logic.readers.netlist import count, logical_lines
from limen.support import limits
from limen.support.errors import ReadError, excerpt
from limen.support.numbers import Array

_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_UNSUPPORTED = (".mv", ".kiss", ".symbolic", ".symbolic-output", ".pair", ".label")
_INPUT_MARKS = {"0": OFF, "1": ON, "-": FREE, "2": FREE, "x": FREE, "X": FREE}
_OUTPUT_MARKS = _INPUT_MARKS | {"4": ON, "~": SILENT, "3": SILENT}
_UNKNOWN = 255


@final
class Directives:
    """The lines such as `.i 3` with which PLA and KISS2 files open."""

    def __init__(self, kind: str) -> None:
        self._kind = kind
        self.given: dict[str, tuple[int, list[str]]] = {}  # each with its last line and its words

    def add(self, line: int, words: list[str]) -> None:
        key = words[0].lower()
        if key in self.given and key in (".i", ".o", ".type", ".r"):
            raise ReadError(f"{key} is given twice", line)
        earlier = self.given[key][1] if key in self.given and key != ".p" else []
        earlier.extend(words[1:])
        self.given[key] = (line, earlier)

    def sizes(self, line: int) -> tuple[int, int]:
        """The numbers of inputs and outputs, which must have come before this line."""
        if ".i" not in self.given or ".o" not in self.given:
            raise ReadError(
                f"{self._kind} starts with .i and .o, its numbers of inputs and outputs", line
            )
        n_inputs, n_outputs = count(*self.given[".i"], ".i"), count(*self.given[".o"], ".o")
        limits.require(
            n_inputs + n_outputs, limits.PORTS, "inputs and outputs", self.given[".i"][0]
        )
        if not n_outputs:
            raise ReadError("there is no output", self.given[".o"][0])
        return n_inputs, n_outputs

    def names(self, key: str, stem: str, size: int) -> list[str]:
        if key not in self.given:
            return [f"{stem}{index}" for index in range(size)]
        line, names = self.given[key]
        if len(names) != size:
            raise ReadError(f"{key} gives {len(names)} names, not {size}", line)
        if len(set(names)) != size:
            twice = Counter(names).most_common(1)[0][0]
            raise ReadError(f"{key} gives {excerpt(twice)} twice", line)
        return names

    def require_rows(self, found: int, noun: str, line: int) -> None:
        """For a file with no closing line: it has as many rows as `.p` promised."""
        if ".p" in self.given and found < (promised := count(*self.given[".p"], ".p")):
            raise ReadError(
                f"the file is cut short: it ends after {found} of {promised} {noun}", line
            )


def read_pla(text: str) -> Circuit:
    directives, rows, lines = _parse(text)
    n_inputs, n_outputs = directives.sizes(1)
    line, words = directives.given.get(".type", (0, ["fd"]))
    kind = "".join(words).lower()
    if kind not in _TYPES:
        raise ReadError(f".type is one of {', '.join(_TYPES)}, not {excerpt(kind)}", line)
    data = "".join(rows).encode("ascii", "replace")
    marks = np.frombuffer(data, np.uint8).reshape(len(rows), n_inputs + n_outputs)
    meant = {ON: "f", FREE: "d", OFF: "r", SILENT: ""}
    output_marks = {m: code if meant[code] in kind else SILENT for m, code in _OUTPUT_MARKS.items()}
    given = _decoded(marks[:, :n_inputs], _INPUT_MARKS, lines)
    wanted = _decoded(marks[:, n_inputs:], output_marks, lines)
    inputs, outputs = (
        directives.names(".ilb", "x", n_inputs),
        directives.names(".ob", "y", n_outputs),
    )
    cubes = Cubes(inputs, outputs, given, wanted, np.array(lines))
    if "r" not in kind:
        return cubes.circuit(otherwise=OFF)
    cubes.require_consistent()
    return cubes.circuit(otherwise=FREE if "f" in kind else ON)


def _parse(text: str) -> tuple[Directives, list[str], list[int]]:
    """The directives, each cube's marks, and the line on which each cube starts."""
    directives = Directives("a PLA")
    rows: list[str] = []
    lines: list[int] = []
    unfinished, ended, line, length = "", False, 1, 0
    for line, words in logical_lines(text):
        key = words[0].lower()
        if ended := key in (".e", ".end"):
            break
        if key in _UNSUPPORTED:
            raise ReadError(f"{key} is not supported: only two-valued PLAs are", line)
        if key.startswith("."):
            directives.add(line, words)
            continue
        length = length or sum(directives.sizes(line))
        if not unfinished:
            lines.append(line)
        # A cube may be wrapped over lines, but a new one starts on a new line.
        unfinished += "".join(words).replace("|", "")
        if len(unfinished) > length:
            break
        if len(unfinished) == length:
            rows.append(unfinished)
            unfinished = ""
    n_inputs, n_outputs = directives.sizes(line)
    if unfinished:
        raise ReadError(
            f"this cube does not have {n_inputs} inputs and {n_outputs} outputs", lines[-1]
        )
    if not ended:
        directives.require_rows(len(rows), "cubes", line)
    return directives, rows, lines


def _decoded(plane: Array, known: dict[str, int], lines: list[int]) -> Array:
    codes = np.array([known.get(chr(byte), _UNKNOWN) for byte in range(256)], np.uint8)[plane]
    for row, column in np.argwhere(codes == _UNKNOWN)[:1]:
        mark = chr(plane[row, column])
        raise ReadError(f"{mark!r} cannot stand in this part of a cube", lines[row])
    return codes
