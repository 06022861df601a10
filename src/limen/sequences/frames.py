"""From a sound, a picture, a text or an array to (ticks, inputs), as a `Framing` says."""

import math
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from limen.network.framing import Framing
from limen.support import limits
from limen.support.errors import InputError, LimenError, excerpt
from limen.support.numbers import Array
from limen.tables import pictures

_SOUND_ENDINGS = {".wav", ".wave", ".flac", ".ogg", ".mp3", ".aif", ".aiff", ".au", ".opus"}
_SOUND_ENDINGS |= {".m4a", ".aac", ".wma"}  # which are refused, and not taken for texts
_BANDS, _TOP_HERTZ = 32, 8000
_TALLEST, _COLUMNS_A_TICK = 32, 2
_TICKS_A_WORD, _TAIL = 3, 8
_SAMPLED = 64  # files, which settle a picture's height and a sound's highest band


def kind_of(item: Any) -> str:
    """A path goes by its ending, and any other string is a text."""
    if not isinstance(item, str | os.PathLike):
        return "array"
    if Path(item).suffix.lower() in _SOUND_ENDINGS:
        return "sound"
    return "picture" if pictures.is_picture(item) else "text"


def words_of(text: str) -> list[str]:
    """Letter case, punctuation and the hyphen inside a word make no difference.

    >>> words_of("Ninety-seven, less 2.5 + x!")
    ['ninety', 'seven', 'less', '2.5', '+', 'x']
    """
    plain = unicodedata.normalize("NFC", text).lower().replace("’", "'")
    plain = re.sub(r"(?<=[^\W\d])-(?=[^\W\d])", " ", plain)
    return re.findall(r"\w+(?:(?:'|(?<=\d)[.,](?=\d))\w+)*|[^\w\s,.;:!?]", plain)


@contextmanager
def at_row(row: int, lines: Sequence[int] | None = None) -> Iterator[None]:
    """Name the row, or its line in a table, in the errors raised inside."""
    try:
        yield
    except LimenError as error:
        if lines is None:
            raise type(error)(f"row {row}: {error}") from None
        raise type(error)(str(error), int(lines[row])) from None


def fit_framing(items: Sequence[Any], lines: Sequence[int] | None = None) -> Framing:
    """The framing that suits these examples, which are all of the first one's kind."""

    def sampled(measure: Callable[[Any], Any]) -> list[Any]:
        found = []
        for row in range(0, len(items), math.ceil(len(items) / _SAMPLED)):
            with at_row(row, lines):
                found.append(measure(items[row]))
        return found

    kind = kind_of(items[0])
    if kind == "sound":
        from limen.sequences.sounds import sample_rate

        top = min(_TOP_HERTZ, int(np.median(sampled(sample_rate))) // 2)
        return Framing(kind, _BANDS, _TAIL, top_hertz=top)
    if kind == "picture":
        heights, grounds = zip(*sampled(_height_and_ground))
        height, ground = min(_TALLEST, int(np.median(heights))), int(np.median(grounds))
        return Framing(kind, height * _COLUMNS_A_TICK, _TAIL, height=height, ground=ground)
    if kind == "text":
        words = sorted({word for item in items for word in words_of(str(item))})
        limits.require(len(words), limits.VOCABULARY, "different words")
        if not words:
            raise InputError("the texts have no words")
        return Framing(kind, len(words), _TAIL, words=tuple(words), hold=_TICKS_A_WORD)
    return Framing(kind, sampled(lambda item: _as_ticks(item).shape[1])[0], _TAIL)


def frames_of(framing: Framing, item: Any) -> Array:
    """float32 of shape (ticks, inputs), with the silent ticks at the end."""
    return np.concatenate(list(frame_blocks(framing, item)))


def frame_blocks(framing: Framing, item: Any) -> Iterator[Array]:
    """The same in blocks, so that a long sound is never all in memory."""
    kind = "text" if isinstance(item, str) and framing.kind == "text" else kind_of(item)
    if kind == "array":
        ticks = _as_ticks(item)
        if ticks.shape[1] != framing.width:
            raise InputError(f"expected (ticks, {framing.width}), not the shape {ticks.shape}")
        yield ticks
    elif kind != framing.kind:
        raise InputError(f"{excerpt(item)} is not {_EXPECTED[framing.kind]}")
    elif kind == "sound":
        from limen.sequences.sounds import log_mel

        yield from log_mel(item, framing.width, framing.top_hertz)
    else:
        yield _columns(framing, item) if kind == "picture" else _one_hot(framing, str(item))
    yield np.zeros((framing.tail, framing.width), np.float32)


_EXPECTED = {
    "sound": "a sound's file, such as said.wav",
    "picture": "a picture's file, such as seen.png",
    "text": "a text",
    "array": "an array of shape (ticks, features)",
}


def _as_ticks(item: Any) -> Array:
    try:
        with np.errstate(over="ignore"):
            ticks = np.asarray(item, np.float32)
    except TypeError, ValueError:
        ticks = np.zeros(())
    ticks = ticks[:, None] if ticks.ndim == 1 else ticks
    if ticks.ndim != 2 or not ticks.shape[1] or not np.isfinite(ticks).all():
        raise InputError("expected a text, a path, or finite numbers of shape (ticks, features)")
    return ticks


def _height_and_ground(path: Any) -> tuple[int, float]:
    grey = np.asarray(pictures.on_white(path).convert("L"))
    return len(grey), float(np.median(np.concatenate([grey[0], grey[-1], grey[:, 0], grey[:, -1]])))


def _columns(framing: Framing, path: Any) -> Array:
    """From left to right, a few columns a tick. The background is 0."""
    from PIL.Image import Resampling

    grey = pictures.on_white(path).convert("L")
    width = max(1, round(grey.width * framing.height / grey.height))
    limits.require(width, limits.DELAY, "columns in a picture")
    resampling = Resampling.BOX if grey.height > framing.height else Resampling.BICUBIC
    pixels = np.asarray(grey.resize((width, framing.height), resampling), np.float32)
    flat = (pixels.T.ravel() - framing.ground) / 255
    return np.pad(flat, (0, -len(flat) % framing.width)).reshape(-1, framing.width)


def _one_hot(framing: Framing, text: str) -> Array:
    places, words = _places(framing.words), words_of(text)
    if unknown := [word for word in words if word not in places]:
        raise InputError(f"the word {excerpt(unknown[0])} is not among those that were learned")
    limits.require(len(words) * framing.hold * framing.width, limits.CELLS, "cells")
    on = np.repeat([places[word] for word in words], framing.hold).astype(int)
    ticks = np.zeros((len(on), framing.width), np.float32)
    ticks[np.arange(len(on)), on] = 1
    return ticks


@lru_cache(4)
def _places(words: tuple[str, ...]) -> dict[str, int]:
    return {word: place for place, word in enumerate(words)}
