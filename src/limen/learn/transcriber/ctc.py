"""Connectionist temporal classification (CTC): a loss for words whose ticks are not known.

A path picks an output at each tick. It spells the words that are left when repeats are merged and
silence is dropped. The loss is minus the log of the chance of all the paths that spell the target,
and the forward-backward algorithm adds them up. A state is a place in the target, written with a
silence before, between and after its words.

CTC rewards whichever ticks a network already favours. One that reads from left to right soon
guesses each word as it begins, and then never learns to wait. So at first a `guide` makes paths
pay for straying from words that are evenly spread, and a little late.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.sequences.decoding import SILENCE
from limen.support.jit import compilable, fastest
from limen.support.numbers import Array

_NEVER = -1e30
_NEGLIGIBLE = 16  # minus the log of a share that float32 would not show
_SECONDS_A_STATE = 5e-6  # in plain Python
# log(1 + exp(-gap)) is looked up, which is several times as fast, and right to 5e-7.
_STEPS = 256
_SOFTPLUS = np.log1p(np.exp(-np.arange(_NEGLIGIBLE * _STEPS + 2) / _STEPS))
_SOFTPLUS[-2:] = 0


class Guide(NamedTuple):
    """At each of its ticks, a word pays strength * (words astray)**2 / (words in the text)."""

    strength: float
    lag: int  # ticks by which the words should be late
    tail: int  # silent ticks at the end, over which they are not spread


UNGUIDED = Guide(0.0, 0, 0)


@compilable
def _log_add(a: float, b: float) -> float:
    gap = abs(a - b)
    place = (gap if gap < _NEGLIGIBLE else _NEGLIGIBLE) * _STEPS  # so that NaN stays in the table
    low = int(place)
    return max(a, b) + _SOFTPLUS[low] + (place - low) * (_SOFTPLUS[low + 1] - _SOFTPLUS[low])


@compilable
def _arriving(logs: Array, state: int, step: int, labels: Array) -> float:
    """The log chance of coming here: by staying, by a step, or over a silence between two words."""
    total, near, far = logs[state], state - step, state - 2 * step
    if 0 <= near < len(labels):
        total = _log_add(total, logs[near])
    if 0 <= far < len(labels) and labels[far] != labels[state]:
        total = _log_add(total, logs[far])
    return total


@compilable
def _one_sequence(logs: Array, labels: Array, guide: Guide, room: Array, slopes: Array) -> float:
    """The loss. Takes from `slopes` each output's share of the target's paths, at each tick."""
    ticks, states, words = len(logs), len(labels), max(1, len(labels) // 2)
    said, forward, backward = room[0], room[1], room[2, 0]
    pace, price = words / max(ticks - guide.tail, guide.tail, 1), guide.strength / words
    for tick in range(ticks):
        for state in range(states):
            astray = (tick - guide.lag) * pace - state / 2  # in words
            said[tick, state] = logs[tick, labels[state]] - (state & 1) * price * astray * astray
    for state in range(states):
        forward[0, state] = said[0, state] if state < 2 else _NEVER
        backward[state] = 0 if state == states - 1 else _NEVER
    for tick in range(1, ticks):
        before = forward[tick - 1]
        for state in range(states):
            forward[tick, state] = _arriving(before, state, 1, labels) + said[tick, state]
    total = _arriving(forward[ticks - 1], states - 1, 1, labels)
    for tick in range(ticks - 1, -1, -1):
        for state in range(states):  # each reads only later states, which are still the old tick's
            after = _arriving(backward, state, -1, labels)
            share = forward[tick, state] + after - total
            if share > -_NEGLIGIBLE:
                slopes[tick, labels[state]] -= np.float64(math.exp(share))
            backward[state] = after + said[tick, state]
    return -total


@compilable
def _all_sequences(
    logs: Array,
    lengths: Array,
    labels: Array,
    states: Array,
    guide: Guide,
    room: Array,
    slopes: Array,
) -> float:
    loss = 0.0
    for row in range(len(lengths)):
        own = slice(lengths[row])
        target = labels[row, : states[row]]
        loss += _one_sequence(logs[own, row], target, guide, room, slopes[own, row])
        for tick in range(lengths[row], len(logs)):
            for output in range(logs.shape[2]):
                slopes[tick, row, output] = 0
    return loss


def ticks_needed(target: Array) -> int:
    """A tick for each word, and a silent one between two that are the same."""
    return len(target) + int((target[1:] == target[:-1]).sum())


def loss_and_gradient(
    sums: Array, lengths: Array, targets: Sequence[Array], guide: Guide = UNGUIDED
) -> tuple[float, Array]:
    """The total loss, and its gradient by the softmax's sums (ticks, sequences, outputs)."""
    logs = sums - sums.max(axis=2, keepdims=True)
    slopes = np.exp(np.maximum(logs, -2 * _NEGLIGIBLE))  # denormal numbers would slow products
    totals = slopes @ np.ones((sums.shape[2], 1), sums.dtype)
    logs -= np.log(totals)
    slopes /= totals
    states = np.array([2 * len(target) + 1 for target in targets])
    labels = np.full((len(targets), states.max()), SILENCE)
    for own, target in zip(labels, targets):
        own[1 : 2 * len(target) : 2] = target
    room = np.empty((3, len(sums), states.max()))
    kernel = fastest(_all_sequences, float(lengths @ states) * _SECONDS_A_STATE)
    return kernel(logs, lengths, labels, states, guide, room, slopes), slopes
