"""Connectionist temporal classification (CTC): a loss for words whose ticks are not known.

A path picks an output at each tick. It spells the words that are left when repeats are merged and
silence is dropped. The loss is minus the log of the chance of all the paths that spell the target,
and the forward-backward algorithm adds them up. A state is a place in the target, written with a
silence before, between and after its words.
"""

import math
from collections.abc import Sequence

import numpy as np

from limen.sequences.decoding import SILENCE
from limen.support.jit import compilable, fastest
from limen.support.numbers import Array

_NEVER = -1e30
_NEGLIGIBLE = -20  # the log of a share that float32 would not show
_SECONDS_A_STATE = 3e-6  # in plain Python


@compilable
def _arriving(logs: Array, state: int, step: int, labels: Array) -> float:
    """The log chance of coming here: by staying, by a step, or over a silence between two words."""
    total = logs[state]
    for source in (state - step, state - 2 * step):
        if 0 <= source < len(labels) and labels[source] != labels[state]:
            gap = -abs(total - logs[source])
            total = max(total, logs[source])
            if gap > _NEGLIGIBLE:
                total += math.log1p(math.exp(gap))
    return total


@compilable
def _one_sequence(
    logs: Array, labels: Array, forward: Array, backward: Array, slopes: Array
) -> float:
    """The loss. Takes from `slopes` each output's share of the target's paths, at each tick."""
    ticks, states = len(logs), len(labels)
    for state in range(states):
        forward[0, state] = logs[0, labels[state]] if state < 2 else _NEVER
        backward[state] = 0 if state == states - 1 else _NEVER
    for tick in range(1, ticks):
        for state in range(states):
            before = _arriving(forward[tick - 1], state, 1, labels)
            forward[tick, state] = before + logs[tick, labels[state]]
    total = _arriving(forward[ticks - 1], states - 1, 1, labels)
    for tick in range(ticks - 1, -1, -1):
        for state in range(states):  # each reads only later states, which are still the old tick's
            after = _arriving(backward, state, -1, labels)
            share = forward[tick, state] + after - total
            if share > _NEGLIGIBLE:
                slopes[tick, labels[state]] -= np.float64(math.exp(share))
            backward[state] = after + logs[tick, labels[state]]
    return -total


@compilable
def _all_sequences(
    logs: Array, lengths: Array, labels: Array, states: Array, room: Array, slopes: Array
) -> float:
    loss = 0.0
    for row in range(len(lengths)):
        own = slice(lengths[row])
        target = labels[row, : states[row]]
        loss += _one_sequence(logs[own, row], target, room[1:], room[0], slopes[own, row])
        for tick in range(lengths[row], len(logs)):
            for output in range(logs.shape[2]):
                slopes[tick, row, output] = 0
    return loss


def ticks_needed(target: Array) -> int:
    """A tick for each word, and a silent one between two that are the same."""
    return len(target) + int((target[1:] == target[:-1]).sum())


def loss_and_gradient(sums: Array, lengths: Array, targets: Sequence[Array]) -> tuple[float, Array]:
    """The total loss, and its gradient by the softmax's sums (ticks, sequences, outputs)."""
    logs = sums - sums.max(axis=2, keepdims=True)
    slopes = np.exp(np.maximum(logs, 2 * _NEGLIGIBLE))  # denormal numbers would slow every product
    totals = slopes.sum(axis=2, keepdims=True)
    logs -= np.log(totals)
    slopes /= totals
    states = np.array([2 * len(target) + 1 for target in targets])
    labels = np.full((len(targets), states.max()), SILENCE)
    for own, target in zip(labels, targets):
        own[1 : 2 * len(target) : 2] = target
    room = np.empty((len(sums) + 1, states.max()))
    kernel = fastest(_all_sequences, float(lengths @ states) * _SECONDS_A_STATE)
    return kernel(logs, lengths, labels, states, room, slopes), slopes
