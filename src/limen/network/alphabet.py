"""Text as a network's input: a character a tick, by the network's alphabet."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, final

import numpy as np

from limen.support import limits
from limen.support.errors import InputError, NetworkError, excerpt
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

Ranges = Sequence[tuple[int, int]]

_BLOCK_CELLS = 1 << 22
_SIDE_BY_SIDE = 4096  # texts


@final
class Alphabet:
    """Characters from one of `starts` up to the next turn on the inputs in that row of `rows`."""

    def __init__(self, classes: Sequence[Ranges]) -> None:
        edges = [0, *(edge for own in classes for first, last in own for edge in (first, last + 1))]
        self.starts = np.setdiff1d(edges, [0x110000])
        self.rows = np.zeros((len(self.starts), len(classes)), bool)
        for column, own in enumerate(classes):
            for first, stop in np.searchsorted(
                self.starts, np.reshape(own, (-1, 2)) + np.array([0, 1])
            ):
                self.rows[first:stop, column] = True

    def encode(self, text: str) -> Array:
        """(len(text), inputs) of bools."""
        if not isinstance(text, str):
            raise InputError(f"expected text, not {excerpt(text)}")
        codes = np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4")
        return self.rows.take(np.searchsorted(self.starts, codes, "right") - 1, axis=0)


def alphabet_of(net: "Network") -> Alphabet:
    if net.alphabet is None:
        raise NetworkError("this network has no alphabet, so it reads no text")
    return Alphabet(net.alphabet)


def matches(net: "Network", alphabet: Alphabet, texts: Sequence[str]) -> Array:
    """The first output for each whole text. Before tick 0, that is its initial value.

    Each character is held for the network's period, and silence follows for its latency.
    """
    lengths = np.array([*map(len, texts)], int)
    answer_ticks = (lengths - 1) * net.period + net.latency
    result = np.full(len(texts), net.signal_initial[net.output_signals[0]] != 0)
    sizes = np.frexp(answer_ticks + 1)[1]  # texts of about one length run side by side
    for size in np.unique(sizes[answer_ticks >= 0]).tolist():
        alike = np.flatnonzero((sizes == size) & (answer_ticks >= 0))
        for chosen in np.array_split(alike, 1 + len(alike) // _SIDE_BY_SIDE):
            own = [texts[index] for index in chosen.tolist()]
            result[chosen] = _answers(net, alphabet, own, answer_ticks[chosen])
    return result


def _answers(net: "Network", alphabet: Alphabet, texts: Sequence[str], ticks: Array) -> Array:
    """The first output at each text's own tick."""
    stepper, answers = net.stepper(), np.empty(len(texts), bool)
    lengths = np.array([*map(len, texts)])
    limits.require(max(net.latency, net.period), limits.DELAY, "ticks of latency or period")
    count = max(1, _BLOCK_CELLS // len(texts) // (1 + len(net.inputs)))
    for start in range(0, ticks.max() + 1, count):
        stop = min(start + count, ticks.max() + 1)
        places = np.arange(start, stop) // net.period
        first, last = places[0], places[-1] + 1
        letters = "".join(text[first:last].ljust(last - first) for text in texts)
        X = alphabet.encode(letters).reshape(len(texts), last - first, -1)
        if (net.latency, net.period) != (0, 1):
            X = X[:, places - first] & (places < lengths[:, None])[..., None]
        ending = (start <= ticks) & (ticks < stop)
        answers[ending] = stepper.run(X)[ending, ticks[ending] - start, 0]
    return answers
