"""Which face a network gets: a board, a tape, a picture, samples or a text.

It is read from the network's own names and fields, so a saved or edited machine keeps its face.
Each name here is a module in `scripts/faces`.
"""

import math
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from limen.network.encoding import NumberColumn
from limen.network.network import Network

Shape = tuple[int, ...]  # the height, the width and the channels

_BOARD = tuple(f"{side}{cell}" for side in ("mine", "yours") for cell in range(9))
_MOVES = tuple(f"move{cell}" for cell in range(9))
_TAPE = ("read",), ("write", "right", "halt")
_LEAST_SIDE = 4  # of a square of numbered signals that is taken for a picture


def face_of(net: Network) -> dict[str, Any] | None:
    """The face's `name`, and what its script needs. Bare bits are never taken for pixels.

    >>> face_of(Network.parse("real inputs: u; y = 2*u; domain: [[0, 1]]"))["name"]
    'samples'
    """
    meaning = net.meaning
    shown = meaning.picture or (None if net.classes else _square(net.outputs))
    if meaning.vocabulary is not None:
        framing = meaning.framing and meaning.framing.to_json()
        return {"name": "transcript", "vocabulary": meaning.vocabulary, "framing": framing or {}}
    if net.alphabet is not None:
        return {"name": "text"}
    if (net.inputs, net.outputs) == (_BOARD, _MOVES) and not net.clocked:
        return {"name": "board"}
    if (net.inputs, net.outputs) == _TAPE and net.clocked and _answers_at_once(net):
        return {"name": "tape"}
    if is_memory(net):
        return {"name": "memory", "shape": shown or _most_square(len(net.outputs))}
    if _reads_noise(net):
        return {"name": "samples", "shape": shown, "noise": meaning.domain}
    painted = _painted(net)
    shown = meaning.picture or (None if net.output_type is bool else shown)
    if painted or shown:
        return {"name": "pixels", "inputs": painted, "outputs": shown}
    return None


def cues(memory: Network, given: Any) -> Any:
    """Pictures as the ticks that load them. Anything else is left as it is."""
    with suppress(TypeError, ValueError):
        pictures = np.atleast_2d(np.asarray(given, float))
        if given is not None and pictures.shape[1:] == (len(memory.outputs),):
            grey = (pictures.min(initial=0) + pictures.max(initial=1)) / 2
            return np.column_stack([pictures > grey, np.ones(len(pictures))])
    return given


def _painted(net: Network) -> Shape | None:
    """The inputs' shape, if they were learned as a picture or are named like its pixels."""
    known = net.meaning.encoding and net.meaning.encoding.picture
    if known and math.prod(known) == len(net.inputs):
        return known
    return _square(net.inputs) if any(net.real_inputs) or net.classes else None


def _answers_at_once(net: Network) -> bool:
    return (net.latency, net.period) == (0, 1)


def is_memory(net: Network) -> bool:
    """As Hopfield's is made: an input for each output, and one that loads them."""
    return (
        net.clocked
        and net.inputs[:-1] == net.outputs
        and net.inputs[-1].rstrip("_") == "load"
        and not any(net.real_inputs)
    )


def _reads_noise(net: Network) -> bool:
    is_noise = net.inputs == ("u",) or all(re.fullmatch(r"noise\d*", name) for name in net.inputs)
    ranges = net.meaning.domain
    return bool(is_noise and ranges and all(ends[0] == 0 < ends[1] <= 1 for ends in ranges))


def _square(names: Sequence[str]) -> Shape | None:
    """If the names are one stem, numbered in order or by row and column, and fill a square.

    >>> _square([f"x{k}" for k in range(16)]), _square([f"x{2 * k}" for k in range(16)])
    ((4, 4, 1), None)
    """
    side = math.isqrt(len(names))
    if side < _LEAST_SIDE or side * side != len(names):
        return None
    first = re.fullmatch(r"(\D+)([01])", names[0])
    in_order = first and all(
        name == f"{first[1]}{k}" for k, name in enumerate(names, int(first[2]))
    )
    by_row = all(re.fullmatch(r"\D*\d+_\d+", name) for name in names)
    return (side, side, 1) if in_order or by_row else None


def _most_square(count: int) -> Shape:
    """Letters are taller than wide.

    >>> _most_square(35)
    (7, 5, 1)
    """
    width = max(each for each in range(1, math.isqrt(count) + 1) if count % each == 0)
    return (count // width, width, 1) if count <= 3 * width**2 else (1, count, 1)


def white_value(net: Network, rows: Sequence[Sequence[float]]) -> float:
    """The value of a white pixel among the inputs."""
    columns = net.meaning.encoding.columns if net.meaning.encoding else ()
    highs = [column.high for column in columns if isinstance(column, NumberColumn)]
    highs += [high for _, high in net.meaning.domain or ()]
    return float(max(filter(math.isfinite, [1, np.max(rows, initial=1), *highs])))
