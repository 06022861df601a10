"""The Transcriber's estimator: from examples to a network, by Adam on the CTC loss."""

import math
import os
from collections.abc import Sequence
from typing import Any, final

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from limen.learn.allowed import ABOVE_ZERO, AUTO, COUNT, SEED, SIZES, require
from limen.learn.descent.optimisers import Adam
from limen.learn.descent.schedule import LinearSchedule
from limen.learn.errors import DataError, ParameterError
from limen.learn.transcriber.batches import Batches
from limen.learn.transcriber.ctc import Guide, ticks_needed
from limen.learn.transcriber.scores import Scores
from limen.learn.transcriber.through_time import RecurrentLayers
from limen.network.builder import Builder, Names
from limen.network.framing import Framing
from limen.network.network import Network
from limen.sequences.frames import at_row, fit_framing, frames_of
from limen.support import limits, progress
from limen.support.errors import counted
from limen.support.numbers import Array

_ALLOWED = {
    "hidden_layer_sizes": SIZES,
    "max_iter": AUTO | COUNT,
    "learning_rate_init": ABOVE_ZERO,
    "batch_size": COUNT,
    "random_state": SEED,
}
LONGEST_GRADIENT, DECAY = 1.0, 0.1
_GUIDE, _GUIDED_SHARE = 8.0, 0.3  # it fades over that share of the steps; see `ctc`
_LAG, _PICTURE_LAG = 8, 3  # a thing is best named while the delays still hold all of it
# By default it takes so many epochs, but no fewer steps and no more ticks than these.
_EPOCHS, _FEWEST_STEPS, _MOST_TICKS = 30, 2000, 8_000_000


def descend(layers: RecurrentLayers, batches: Batches, epochs: int, rate: float) -> list[float]:
    """The rule. Gives the total loss of each epoch."""
    adam, schedule = Adam(layers.parameters), LinearSchedule(rate, epochs * len(batches))
    adam.expect(epochs * len(batches))
    lag = _PICTURE_LAG if batches.framing.kind == "picture" else _LAG
    losses = [0.0] * epochs
    with progress.task("learning", epochs * len(batches)) as advance:
        for epoch in range(epochs):
            for X, lengths, targets in batches:
                left = max(0, 1 - adam.steps / (_GUIDED_SHARE * schedule.steps))
                guide = Guide(_GUIDE * left, lag, batches.framing.tail)
                losses[epoch] += layers.learn(X, lengths, targets, guide)
                layers.parameters.clip_gradient(LONGEST_GRADIENT)
                adam.step(schedule.rate(adam.steps), decay=DECAY)
                advance(1)
            if not math.isfinite(losses[epoch]):
                raise ParameterError("the weights grew without end; lower learning_rate_init")
    return losses


@final
class Transcriber(BaseEstimator):  # type: ignore[misc]
    """Learns to write the words for a sound, a picture, a text or an array of ticks.

    It needs no alignment of the words with the ticks, since it learns by connectionist temporal
    classification (CTC). It does need them in about the order in which they are read.

    Parameters
    ----------
    hidden_layer_sizes : sequence of int
        The last layer is of tanh units that read each other a tick ago. Those before it are of
        ReLUs that read the last few ticks.
    max_iter : int or "auto"
        The epochs. By default, small tables get more and large ones fewer.
    learning_rate_init : float
        Adam's highest rate. It rises to that, and then falls to 0.
    batch_size : int
        The examples in each step.
    random_state : int, RandomState or None
        For the first weights, the batches, and the variations of each sound.

    Attributes
    ----------
    network_ : Network
        It has delays. Its `predict` gives words, and its `encode` the ticks that it reads.
    loss_curve_ : list of float
        The mean loss of each epoch. In the first epochs it includes a price on words that come
        too early or too late.
    n_iter_ : int
        The epochs that were run.

    Examples
    --------
    >>> X, y = ["one", "two", "one two", "two two"], ["un", "deux", "un deux", "deux deux"]
    >>> Transcriber((16, 16), max_iter=300).fit(X, y).predict(["one two"])
    ['un deux']
    """

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] = (64, 64, 64),
        *,
        max_iter: int | str = "auto",
        learning_rate_init: float = 0.005,
        batch_size: int = 32,
        random_state: Any = 0,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.max_iter = max_iter
        self.learning_rate_init = learning_rate_init
        self.batch_size = batch_size
        self.random_state = random_state

    def fit(self, X: Any, y: Any, lines: Sequence[int] | None = None) -> Transcriber:
        """Learn from examples.

        Parameters
        ----------
        X : sequence
            Texts, or paths of sounds, or paths of pictures, or arrays of shape (ticks, features).
        y : sequence of str
            The words for each, with spaces between them.
        lines : sequence of int, optional
            Each example's line in a table, for the errors.

        Returns
        -------
        Transcriber
            Itself.

        Raises
        ------
        LimenError
            With the row, if a file cannot be read or a text is too long for its input.
        """
        for name, allowed in _ALLOWED.items():
            require(name, getattr(self, name), allowed)
        hidden = np.ravel(self.hidden_layer_sizes).tolist()
        if not hidden:
            raise ParameterError("hidden_layer_sizes needs at least the recurrent layer")
        items, texts = _listed(X), _listed(y)
        if not items or len(items) != len(texts):
            raise DataError(
                f"{counted(len(items), 'example')} do not fit {counted(len(texts), 'text')}"
            )
        framing = fit_framing(items, lines)
        vocabulary, frames, targets = examples(framing, items, texts, lines)

        chance = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        batches = Batches(framing, frames, targets, self.batch_size, chance)
        units = framing.width + sum(hidden) + len(vocabulary)
        cells = min(self.batch_size, len(items)) * batches.longest * units
        limits.require(cells, limits.BATCH_CELLS, "values in one batch (lower the batch size)")
        layers = RecurrentLayers(batches.offset, hidden, len(vocabulary) + 1, chance)
        self.n_iter_ = usual_epochs(batches) if isinstance(self.max_iter, str) else self.max_iter
        losses = descend(layers, batches, self.n_iter_, self.learning_rate_init)
        self.loss_curve_ = [loss / len(items) for loss in losses]
        self.network_ = _network(layers, batches, vocabulary)
        return self

    def predict(self, X: Any) -> list[str]:
        """Give the words for each example.

        Parameters
        ----------
        X : sequence of examples
            Of the kind that `fit` was given.

        Returns
        -------
        list of str
        """
        check_is_fitted(self)
        return self.network_.predict(_listed(X))

    def score(self, X: Any, y: Any) -> float:
        """Give the share of the examples whose words are wholly right.

        Parameters
        ----------
        X : sequence of examples
            Of the kind that `fit` was given.
        y : sequence of str
            The right words for each.

        Returns
        -------
        float
        """
        return Scores.of(self.predict(X), _listed(y)).sentences_right


def usual_epochs(batches: Batches) -> int:
    wanted = max(_EPOCHS, math.ceil(_FEWEST_STEPS / len(batches)))
    return max(1, min(wanted, round(_MOST_TICKS / batches.ticks)))


def examples(
    framing: Framing, items: Sequence[Any], texts: Sequence[str], lines: Sequence[int] | None = None
) -> tuple[list[str], list[Array], list[Array]]:
    """The vocabulary, each example's ticks, and its words as outputs."""
    vocabulary = sorted({word for text in texts if isinstance(text, str) for word in text.split()})
    limits.require(len(vocabulary), limits.VOCABULARY, "different words")
    outputs = {word: place for place, word in enumerate(vocabulary, 1)}
    frames, targets, cells = [], [], 0
    with progress.task("reading", len(items)) as advance:
        for row, (item, text) in enumerate(zip(items, texts)):
            with at_row(row, lines):
                if not isinstance(text, str):
                    raise DataError(f"its words must be a text, not {text!r}")
                frames.append(frames_of(framing, item))
                targets.append(np.array([outputs[word] for word in text.split()], int))
                limits.require(len(frames[-1]), limits.LEARNED_TICKS, "ticks in one example")
                limits.require(len(targets[-1]), limits.LEARNED_WORDS, "words in one example")
                limits.require(cells := cells + frames[-1].size, limits.CELLS, "cells")
                if ticks_needed(targets[-1]) > len(frames[-1]):
                    raise DataError(
                        f"the text is too long for its input: it takes "
                        f"{counted(ticks_needed(targets[-1]), 'tick')}, of {len(frames[-1]):,}"
                    )
            advance(1)
    if not vocabulary:
        raise DataError("there are no words to learn")
    return vocabulary, frames, targets


def _listed(given: Any) -> list[Any]:
    if isinstance(given, str | os.PathLike) or not hasattr(given, "__iter__"):
        raise DataError("give a list of examples, even if there is only one")
    if hasattr(given, "columns"):
        raise DataError("give one column of the data frame, as in frame['english']")
    return list(given)


def _network(layers: RecurrentLayers, batches: Batches, vocabulary: list[str]) -> Network:
    builder, framing = Builder(), batches.framing
    stem = {"sound": "band", "picture": "pixel"}.get(framing.kind, "x")
    names = [f"word={word}" for word in framing.words] or [
        f"{stem}{k}" for k in range(framing.width)
    ]
    inputs = [builder.input(name, real=not framing.words) for name in names]
    units = layers.add_units(builder, inputs, batches.gain)
    for unit, name in zip(units, [Names(vocabulary).fresh("silence"), *vocabulary]):
        builder.output(unit, name)
    return builder.build(framing=framing, vocabulary=vocabulary)
