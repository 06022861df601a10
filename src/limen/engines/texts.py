"""Whether a network with an alphabet accepts each of some texts."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from limen.engines.dfa import Dfa
from limen.engines.planner import Offer
from limen.network.alphabet import Alphabet
from limen.network.network import Network
from limen.support import limits
from limen.support.jit import Debt
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.engines.runner import Runner

Match = Callable[[Sequence[str]], Array]

_BLOCK_CELLS = 1 << 22
_SIDE_BY_SIDE = 4096  # texts


def offers(runner: Runner) -> Iterator[Offer[Match]]:
    """A row is a letter."""
    net, alphabet = runner.net, runner.alphabet
    yield Offer("ticks", lambda: partial(_by_ticks, net, alphabet), call=2e-4, row=1e-6)
    if runner.runs_in_bits and (net.wiring.longest_delay, net.latency, net.period) == (1, 0, 1):
        yield Offer("DFA", partial(Dfa.of, runner), (Debt(0.05),), call=1e-5, row=3e-9)


def _by_ticks(net: Network, alphabet: Alphabet, texts: Sequence[str]) -> Array:
    """The first output for each whole text. Before tick 0, that is its initial value.

    Each character is held for the network's period, and spaces follow for its latency.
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


def _answers(net: Network, alphabet: Alphabet, texts: Sequence[str], ticks: Array) -> Array:
    """The first output at each text's own tick."""
    stepper, answers = net.stepper(), np.empty(len(texts), bool)
    limits.require(max(net.latency, net.period), limits.DELAY, "ticks of latency or period")
    count = max(1, _BLOCK_CELLS // len(texts) // (1 + len(net.inputs)))
    for start in range(0, ticks.max() + 1, count):
        stop = min(start + count, ticks.max() + 1)
        places = np.arange(start, stop) // net.period
        first, last = places[0], places[-1] + 1
        letters = "".join(text[first:last].ljust(last - first) for text in texts)
        X = alphabet.encode(letters).reshape(len(texts), last - first, -1)
        if (net.latency, net.period) != (0, 1):
            X = X[:, places - first]
        ending = (start <= ticks) & (ticks < stop)
        answers[ending] = stepper.run(X)[ending, ticks[ending] - start, 0]
    return answers
