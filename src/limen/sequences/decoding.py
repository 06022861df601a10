"""Best-path decoding: take the largest output at each tick, merge repeats, and drop silence."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any

import numpy as np

from limen.network.framing import Framing
from limen.network.network import Network
from limen.sequences.frames import at_row, frame_blocks
from limen.support.numbers import Array

SILENCE = 0  # the output that CTC calls the blank
_BATCH_TICKS = 1 << 14  # that are run at once


def spoken(chosen: Array, before: int = SILENCE) -> list[int]:
    """The outputs that a run says, from the largest at each tick.

    >>> spoken(np.array([0, 3, 3, 0, 3, 1, 1]))
    [3, 3, 1]
    """
    is_new = chosen != np.append(before, chosen[:-1])
    return chosen[is_new & (chosen != SILENCE)].tolist()


def transcribe(net: Network, X: Any, lines: Sequence[int] | None = None) -> Any:
    """The words for a text, a path or an array; or for each of several, as a list."""
    if isinstance(X, str | os.PathLike) or (isinstance(X, np.ndarray) and X.ndim == 2):
        return _streamed(net, frame_blocks(_framing(net), X))
    texts: list[str] = []
    batch: list[Array] = []
    for row, item in enumerate(X):
        with at_row(row, lines):
            blocks = frame_blocks(_framing(net), item)
            first = list(islice(blocks, 3))  # a short sequence is one block and its tail
            is_long = len(first) > 2 or len(first[0]) > _BATCH_TICKS
            streamed = [_streamed(net, chain(first, blocks))] if is_long else []
        if not is_long:
            batch.append(np.concatenate(first))
        if is_long or len(batch) * max(map(len, batch)) > _BATCH_TICKS:
            texts += [*_side_by_side(net, batch), *streamed]
            batch = []
    return texts + list(_side_by_side(net, batch))


def _framing(net: Network) -> Framing:
    return net.meaning.framing or Framing("array", len(net.inputs))


def _text(net: Network, outputs: Iterable[int], ticks: int) -> str:
    """An empty input has no words, though a network that never met one may guess some."""
    if ticks <= _framing(net).tail:
        return ""
    words = net.meaning.vocabulary or ()
    return " ".join(words[output - 1] for output in outputs)


def _side_by_side(net: Network, batch: list[Array]) -> Iterator[str]:
    X = np.zeros((len(batch), max(map(len, batch), default=0), len(net.inputs)), np.float32)
    for padded, ticks in zip(X, batch):
        padded[: len(ticks)] = ticks
    for outputs, ticks in zip(net.run(X), batch):
        yield _text(net, spoken(outputs[: len(ticks)].argmax(axis=1)), len(ticks))


def _streamed(net: Network, blocks: Iterable[Array]) -> str:
    stepper, said, last = net.stepper(), [], SILENCE
    for block in blocks:
        for start in range(0, len(block), _BATCH_TICKS):
            chosen = stepper.run(block[start : start + _BATCH_TICKS]).argmax(axis=1)
            said += spoken(chosen, last)
            last = chosen[-1]
    return _text(net, said, stepper.tick)
