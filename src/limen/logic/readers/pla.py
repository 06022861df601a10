"""Berkeley PLA files, as Espresso reads them."""

from collections import Counter

import numpy as np

from limen.circuits.circuit import Circuit
from limen.logic.readers.cubes import FREE, OFF, ON, SILENT, Cubes
from limen.logic.readers.netlist import count, logical_lines
from limen.support import limits
from limen.support.errors import ReadError, excerpt

_TYPES = ("f", "fd", "fr", "fdr", "r", "dr")
_UNSUPPORTED = (".mv", ".kiss", ".symbolic", ".symbolic-output", ".pair", ".label")
_INPUT_MARKS = {"0": OFF, "1": ON, "-": FREE, "2": FREE, "x": FREE, "X": FREE}
_OUTPUT_MARKS = _INPUT_MARKS | {"4": ON, "~": SILENT, "3": SILENT}


def read_pla(text: str) -> Circuit:
    settings: dict[str, tuple[int, list[str]]] = {}
    rows: list[str] = []
    lines: list[int] = []
    unfinished, ended, line = "", False, 1
    sizes = None
    for line, words in logical_lines(text):
        key = words[0].lower()
        if ended := key in (".e", ".end"):
            break
        if key in _UNSUPPORTED:
            raise ReadError(f"{key} is not supported: only two-valued PLAs are", line)
        if key.startswith("."):
            if key in settings and key in (".i", ".o", ".type"):
                raise ReadError(f"{key} is given twice", line)
            names = settings[key][1] if key in settings and key != ".p" else []
            names += words[1:]
            settings[key] = (line, names)
            continue
        sizes = sizes or _sizes(settings, line)
        if not unfinished:
            lines.append(line)
        # A cube may be wrapped over lines, but a new one starts on a new line.
        unfinished += "".join(words).replace("|", "")
        if len(unfinished) > sum(sizes):
            break
        if len(unfinished) == sum(sizes):
            rows.append(unfinished)
            unfinished = ""
    n_inputs, n_outputs = sizes or _sizes(settings, line)
    if unfinished:
        raise ReadError(
            f"this cube does not have {n_inputs} inputs and {n_outputs} outputs", lines[-1]
        )
    if not ended and ".p" in settings and len(rows) < (promised := count(*settings[".p"], ".p")):
        raise ReadError(
            f"the file is cut short: it ends after {len(rows)} of {promised} cubes", line
        )

    line, words = settings.get(".type", (0, ["fd"]))
    kind = "".join(words).lower()
    if kind not in _TYPES:
        raise ReadError(f".type is one of {', '.join(_TYPES)}, not {excerpt(kind)}", line)
    data = "".join(rows).encode("ascii", "replace")
    marks = np.frombuffer(data, np.uint8).reshape(len(rows), n_inputs + n_outputs)
    meant = {ON: "f", FREE: "d", OFF: "r", SILENT: ""}
    output_marks = {m: code if meant[code] in kind else SILENT for m, code in _OUTPUT_MARKS.items()}
    planes = []
    for plane, known in ((marks[:, :n_inputs], _INPUT_MARKS), (marks[:, n_inputs:], output_marks)):
        codes = np.array([known.get(chr(byte), 255) for byte in range(256)], np.uint8)[plane]
        for row, column in np.argwhere(codes == 255)[:1]:
            raise ReadError(
                f"{chr(plane[row, column])!r} cannot stand in this part of a cube", lines[row]
            )
        planes.append(codes)
    inputs, outputs = (
        _names(settings, ".ilb", "x", n_inputs),
        _names(settings, ".ob", "y", n_outputs),
    )
    cubes = Cubes(inputs, outputs, planes[0], planes[1], np.array(lines))
    if "r" not in kind:
        return cubes.circuit(otherwise=OFF)
    cubes.require_consistent()
    return cubes.circuit(otherwise=FREE if "f" in kind else ON)


def _sizes(settings: dict[str, tuple[int, list[str]]], line: int) -> tuple[int, int]:
    if ".i" not in settings or ".o" not in settings:
        raise ReadError("a PLA starts with .i and .o, its numbers of inputs and outputs", line)
    n_inputs, n_outputs = count(*settings[".i"], ".i"), count(*settings[".o"], ".o")
    limits.require(n_inputs + n_outputs, limits.PORTS, "inputs and outputs", settings[".i"][0])
    if not n_outputs:
        raise ReadError("there is no output", settings[".o"][0])
    return n_inputs, n_outputs


def _names(settings: dict[str, tuple[int, list[str]]], key: str, stem: str, size: int) -> list[str]:
    if key not in settings:
        return [f"{stem}{index}" for index in range(size)]
    line, names = settings[key]
    if len(names) != size:
        raise ReadError(f"{key} gives {len(names)} names, not {size}", line)
    if len(set(names)) != size:
        raise ReadError(f"{key} gives {excerpt(Counter(names).most_common(1)[0][0])} twice", line)
    return names
