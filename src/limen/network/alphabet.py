"""Text as a network's input: a character a tick, by the network's alphabet."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, final

import numpy as np

from limen.support.errors import InputError, NetworkError, excerpt
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.network.network import Network

Ranges = Sequence[tuple[int, int]]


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


def alphabet_of(net: Network) -> Alphabet:
    if net.alphabet is None:
        raise NetworkError("this network has no alphabet, so it reads no text")
    return Alphabet(net.alphabet)
