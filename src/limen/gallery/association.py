"""Learning without a teacher. Each machine loads its libraries when it is made."""

from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np

from limen import api
from limen.functions import Function
from limen.gallery.machine import Machine, built
from limen.network.network import Network
from limen.support.numbers import Array

_LETTERS = ("#####..#....#....#....#..", "#....#....#....#....#####", "#...#.#.#...#...#.#.#...#")
_DIE = """real inputs: u
a = 6*u >= 1; b = 6*u >= 2; c = 6*u >= 3; d = 6*u >= 4; e = 6*u >= 5
pips = 1 + a + b + c + d + e
domain: [[0, 1]]"""


def letters() -> Array:
    return np.array([[mark == "#" for mark in each] for each in _LETTERS])


def bars_and_stripes() -> Array:
    """The 30 pictures of 4 by 4 in which all rows are equal, or all columns."""
    stripes = np.repeat([*product((0, 1), repeat=4)], 4, axis=0).reshape(-1, 4, 4)
    return np.unique(np.vstack([stripes, stripes.transpose(0, 2, 1)]).reshape(-1, 16), axis=0)


def _pavlov() -> Network:
    from limen.learn import Hebb

    trials = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], *[[1, 1, 0]] * 3])
    net = Hebb().fit(trials, trials[:, 0]).named(["food", "bell", "light"])
    return replace(net, outputs=("salivation",))


def _lightning() -> Network:
    from limen.learn import Hebb

    storm = [[1, 0], [0, 1], [0, 0], [0, 0]] * 5
    return Hebb(lag=1).fit(storm).named(["lightning", "thunder"])


def _saturated() -> Network:
    from limen.learn import Hebb

    noise = np.random.default_rng(0).random((2000, 4)) < 0.2
    return Hebb(max_weight=10).fit(noise).network_


def _sanger() -> Network:
    from limen.learn import Sanger

    cloud = np.random.default_rng(0).normal(size=(1000, 2)) @ [[3, 4], [-0.8, 0.6]]
    return Sanger(2).fit(cloud).named(["x", "y"])


def _hopfield() -> Network:
    from limen.learn import Hopfield

    return Hopfield("hebb").fit(letters()).network_


def _boltzmann() -> Network:
    from limen.learn import RBM

    return RBM(8).fit(bars_and_stripes()).generator()


MACHINES = [
    Machine(
        "pavlov",
        "Association by coming together",
        "After the bell has come with food three times, the bell alone gives the response. The "
        "light, which never came with it, does not.",
        _pavlov,
    ),
    Machine(
        "lightning",
        "Association with an order in time",
        "Each moment is paired with the next, so the outputs are what comes next: lightning "
        "predicts thunder. Read backwards, the same weights say that thunder follows lightning.",
        _lightning,
    ),
    Machine(
        "hebb",
        "The bare rule saturates",
        "w += rate * x * y on 0 and 1 never lowers a weight. This net has seen only noise, and "
        "all its weights have reached their limit, so that any input calls up everything.",
        _saturated,
    ),
    Machine(
        "sanger",
        "Principal components",
        "Each output learns by Hebb's rule from what the outputs up to it leave unexplained. The "
        "first has found this cloud's long axis, (0.6, 0.8), and the second the one across it.",
        _sanger,
    ),
    Machine(
        "hopfield",
        "Loops as associative memory",
        "25 units hold the letters T, L and X. Load a damaged one for a tick, and then leave the "
        "net to itself: it settles on the letter. Hebb's rule holds about 0.138 random patterns a "
        "unit.",
        _hopfield,
    ),
    Machine(
        "boltzmann",
        "A learned distribution",
        "A restricted Boltzmann machine that has learned the bars and stripes of 4 by 4. Its "
        "randomness arrives as inputs; `limen sample boltzmann` supplies it.",
        _boltzmann,
    ),
    Machine(
        "imagine",
        "Noise in, pictures out",
        "48 random numbers flow, in eight steps, to a picture of 28 by 28 pixels that was not in "
        "its data. It is small, and so its pictures are blurred. Try `limen sample imagine -o "
        "clothes.png`. examples/imagine.py made it from Fashion-MNIST (Zalando Research; MIT "
        "licence).",
        lambda: api.load(Path(__file__).parent / "networks" / "imagine.limen"),
    ),
    built(
        "generator",
        "Noise in, any distribution out",
        "Uniform noise through an inverse distribution function has that distribution: here the "
        "exponential, up to its last thousandth. Try `limen sample generator`.",
        lambda: Function("wait = -log(1 - u)", {"u": (0, 0.999)}, error=0.01),
        activation="relu",
    ),
    Machine(
        "die",
        "The same for whole numbers",
        "A staircase is the inverse distribution function of a die.",
        lambda: Network.parse(_DIE),
    ),
]
