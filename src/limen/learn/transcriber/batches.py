"""Examples in batches of about one length, and each sound varied as another voice might say it."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, final

import numpy as np

from limen.learn.transcriber.ctc import ticks_needed
from limen.network.framing import Framing
from limen.support.numbers import Array

_SCALED_TICKS = 50_000  # from which the inputs' centre and spread are taken
_LENGTH_JITTER = 0.1  # so that batches differ from one epoch to the next
# How much a sound is varied. Levels are natural logs of power.
_PACE, _PITCH, _VOLUME, _TONE, _NOISE = 0.15, 0.06, 1.2, 0.8, 6.0
_HIDDEN_BANDS = 5


class Batch(NamedTuple):
    X: Array  # (ticks, sequences, inputs), times the gain
    lengths: Array
    targets: list[Array]


@final
class Batches:
    """A network learns from `frames * gain + offset`, which is centred and has a spread of 1."""

    def __init__(
        self,
        framing: Framing,
        frames: Sequence[Array],
        targets: Sequence[Array],
        size: int,
        chance: Any,
    ) -> None:
        self._frames, self._targets, self._size, self._chance = frames, targets, size, chance
        self.framing = framing
        self._is_sound = framing.kind == "sound"
        self._lengths = np.array([len(each) for each in frames])
        self._needed = np.array([max(1, ticks_needed(each)) for each in targets])
        self.longest = int(self._lengths.max())
        self.ticks = int(self._lengths.sum())
        self.gain = np.ones(framing.width, np.float32)
        self.offset = np.zeros(framing.width, np.float32)
        if framing.kind == "text":
            self.gain *= np.sqrt(framing.width) / 2
        else:
            some = np.concatenate(frames[:: self.ticks // _SCALED_TICKS + 1])
            spread = some.std(axis=0 if framing.kind == "array" else None, dtype=float)
            self.gain /= np.where(spread > 0, spread, 1)
            self.offset -= some.mean(axis=0, dtype=float) * self.gain

    def __len__(self) -> int:
        return -(-len(self._frames) // self._size)

    def __iter__(self) -> Iterator[Batch]:
        """One epoch."""
        jitter = self._chance.uniform(1, 1 + _LENGTH_JITTER, len(self._lengths))
        groups = np.array_split(np.argsort(self._lengths * jitter), len(self))
        for group in self._chance.permutation(len(groups)):
            yield self._batch(groups[group])

    def _batch(self, rows: Array) -> Batch:
        lengths = self._lengths[rows]
        if self._is_sound:
            pace = self._chance.uniform(1 - _PACE, 1 + _PACE)
            lengths = np.maximum((lengths * pace).astype(int), self._needed[rows])
        X = np.zeros((lengths.max(), len(rows), len(self.gain)), np.float32)
        for place, (row, length) in enumerate(zip(rows.tolist(), lengths.tolist())):
            own = self._frames[row]
            X[:length, place] = (
                own if len(own) == length else own[np.arange(length) * len(own) // length]
            )
        if self._is_sound:
            X = _in_another_voice(X, self._chance)
        X *= self.gain
        return Batch(X, lengths, [self._targets[row] for row in rows])


def _in_another_voice(X: Array, chance: Any) -> Array:
    """Each sequence with its own pitch, volume, tone and background noise, and a few bands gone."""
    _, sequences, bands = X.shape
    places = np.arange(bands, dtype=np.float32)

    def each(spread: float, columns: int = 1) -> Array:
        return chance.normal(0, spread, (sequences, columns)).astype(np.float32)

    def smooth(spread: float) -> Array:
        return each(spread, 3) @ np.cos(
            np.arange(1, 4, dtype=np.float32)[:, None] * places * np.pi / bands
        )

    moved = np.clip(places * (1 + each(_PITCH / 2)) + each(_PITCH * bands / 4), 0, bands - 1)
    mixing = np.maximum(1 - abs(places[:, None] - moved[:, None, :]), 0)
    power = np.expm1(np.matmul(X.transpose(1, 0, 2), mixing).transpose(1, 0, 2), order="C")
    power *= np.exp(each(_VOLUME) + smooth(_TONE))
    noise = np.exp(
        chance.uniform(-_NOISE, _NOISE, (sequences, 1)).astype(np.float32) + smooth(_TONE)
    )
    power += noise * (chance.random(X.shape, np.float32) + 0.5)
    first = chance.integers(bands, size=(sequences, 1))
    is_kept = (places < first) | (
        places >= first + chance.integers(_HIDDEN_BANDS, size=first.shape)
    )
    return np.log1p(power * is_kept)
