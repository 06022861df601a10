"""Inputs that show each machine at work, and a trial for those that have no specification."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from limen.gallery.association import bars_and_stripes, letters
from limen.gallery.learning import WORKED_EXAMPLE, as_row, digits
from limen.gallery.tasks import SAMPLES, every_game
from limen.network.network import Network
from limen.support.numbers import Array


class Trial(NamedTuple):
    """What a machine was seen to do on some inputs. It is no proof."""

    passed: bool
    seen: str

    def __str__(self) -> str:
        return f"{'tried' if self.passed else 'failed'}: {self.seen}"


def _ticks(*columns: str) -> Array:
    return np.array([list(map(int, column)) for column in columns]).T


def _cue(letter: Array) -> Array:
    """A letter with three pixels turned, loaded for a tick, and then silence."""
    ticks = np.zeros((4, len(letter) + 1))
    ticks[0] = [*letter ^ np.isin(range(len(letter)), (4, 10, 18)), 1]
    return ticks


def _noise(net: Network, *shape: int) -> Array:
    return np.random.default_rng(0).random((*shape, len(net.inputs)))


def _a_type(net: Network) -> Trial:
    states = [tuple(row) for row in net.run(np.zeros((2**net.n_units + 1, 0))).tolist()][::-1]
    return Trial(True, f"falls into a cycle of {states.index(states[0], 1)} ticks")


def _maps(X: Any, Y: Any, words: str) -> Callable[[Network], Trial]:
    return lambda net: Trial(np.array_equal(net(X), Y), words)


def _sanger(net: Network) -> Trial:
    x, y = net([1, 0])[0] - net([0, 0])[0], net([0, 1])[0] - net([0, 0])[0]
    return Trial(math.dist((x, y), (0.6, 0.8)) < 0.02, f"its first axis is ({x:.2f}, {y:.2f})")


def _hopfield(net: Network) -> Trial:
    count = sum(np.array_equal(net.run(_cue(each))[-1], each) for each in letters())
    return Trial(count == 3, f"mends {count} of its 3 letters, with three pixels turned")


def _boltzmann(net: Network) -> Trial:
    known = set(map(tuple, bars_and_stripes().tolist()))
    samples = list(map(tuple, net.run(_noise(net, 200, 40))[:, -1].tolist()))
    share, kinds = np.mean([row in known for row in samples]), len(known.intersection(samples))
    seen = f"{share:.0%} of its samples are bars or stripes, of {kinds} kinds"
    return Trial(bool(share > 0.8) and kinds > 20, seen)


def _backpropagation(net: Network) -> Trial:
    from limen.learn import step

    done = step(net, *WORKED_EXAMPLE)
    seen = f"one step lowers the loss from {done.loss:.3f} to {done.new_loss:.3f}"
    return Trial(done.new_loss < done.loss, seen)


def _imagine(net: Network) -> Trial:
    pictures = net(_noise(net, 20)).reshape(20, 28, 28)
    middle, corner = pictures[:, 10:18, 10:18].mean(), pictures[:, :3, :3].mean()
    passed = middle > 10 * corner and pictures.std(axis=0).mean() > 0.1
    return Trial(bool(passed), "gives different things on a dark ground")


def _die(net: Network) -> Trial:
    counts = np.bincount(net((np.arange(600)[:, None] + 0.5) / 600).astype(int).ravel())
    return Trial(counts.tolist() == [0, *[100] * 6], "each face takes a sixth of the noise")


def _on_digits(label: Callable[[Array], Array]) -> Callable[[Network], Trial]:
    def trial(net: Network) -> Trial:
        X, y = digits()
        share = np.mean(net.predict(X) == label(y))
        return Trial(share > 0.97, f"right on {share:.1%} of the {len(X):,} digits that it learned")

    return trial


def _on_samples(name: str) -> Callable[[Network], Trial]:
    def trial(net: Network) -> Trial:
        found, right = net.predict(list(SAMPLES[name])), list(SAMPLES[name].values())
        count = sum(a == b for a, b in zip(found, right))
        return Trial(found == right, f"gives the right words for {count} of {len(right)} samples")

    return trial


def _self_play(net: Network) -> Trial:
    games = every_game(net)
    return Trial(not games.lost, f"against every line of play: {games}")


_POSITIONS = list(map(as_row, ("....o....", "x...o..o.", "xx..o.oo.", "." * 9)))

TRIALS: dict[str, Callable[[Network], Trial]] = {
    "bain-intensity": _maps([[0.3], [0.4], [0.5]], [[0, 0], [0, 1], [1, 1]], "Y fires before X"),
    "a-type": _a_type,
    "sigmoid": _maps([[2, 0], [0, 1]], [[0.5], [0.5]], "1/2 on the line"),
    "pulse": _maps([[0.9], [1], [1.9], [2]], [[0], [1], [1], [0]], "on at 1, and off at 2"),
    "pavlov": _maps(np.eye(3), [[1], [1], [0]], "answers the bell, and not the light"),
    "lightning": _maps(np.eye(2), [[0, 1], [0, 0]], "lightning predicts thunder"),
    "hebb": _maps(np.eye(4), np.ones((4, 4)), "any input calls up everything"),
    "sanger": _sanger,
    "hopfield": _hopfield,
    "boltzmann": _boltzmann,
    "backpropagation": _backpropagation,
    "imagine": _imagine,
    "die": _die,
    "rosenblatt": _on_digits(lambda y: y),
    "digit-two": _on_digits(lambda y: y == 2),
    **{name: _on_samples(name) for name in SAMPLES},
    "self-play": _self_play,
}

EXAMPLES: dict[str, Callable[[Network], Any]] = {
    "xor": lambda _: [1, 0],
    "mp-delay": lambda _: _ticks("10011000"),
    **dict.fromkeys(("mp-or", "mp-and", "mp-and-not"), lambda _: _ticks("10001000", "00101000")),
    "heat-cold": lambda _: _ticks("00000000000000", "10000111100000"),
    "latch": lambda _: _ticks("1000000100", "0000100000"),
    "counter": lambda _: _ticks("1101101110"),
    "a-type": lambda _: np.zeros((14, 0)),
    "pavlov": lambda _: np.eye(3)[[1, 0, 2]],
    "lightning": lambda _: np.eye(2),
    "hebb": lambda _: np.eye(4),
    "hopfield": lambda _: np.vstack([_cue(each) for each in letters()]),
    "boltzmann": lambda net: _noise(net, 1).round(3),
    "backpropagation": lambda _: WORKED_EXAMPLE[0],
    "imagine": lambda net: _noise(net, 1).round(3),
    "rosenblatt": lambda _: digits()[0][:20],
    "digit-two": lambda _: digits()[0][2:24],
    **dict.fromkeys(("tic-tac-toe", "self-play"), lambda _: _POSITIONS),
    "speech": lambda _: list(SAMPLES["speech"]),
    "translation": lambda _: list(SAMPLES["translation"]),
    "caption": lambda _: list(SAMPLES["caption"]),
}
