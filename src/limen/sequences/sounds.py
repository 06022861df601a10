"""A recording as frames of log-mel bands: its loudness at the pitches that the ear tells apart."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any

import numpy as np
import soundfile
from numpy.lib.stride_tricks import sliding_window_view

from limen.support import files
from limen.support.errors import ReadError
from limen.support.numbers import Array

TICKS_A_SECOND = 25
_WINDOW_SECONDS = 0.064
_FLOOR = 2e-8  # the power, beside the loudest sample's, below which a band counts as silent
_LOWEST_HERTZ = 60
_RATES = range(2_000, 800_000)
_BLOCK_SAMPLES = 1 << 20


def sample_rate(path: files.FilePath) -> int:
    with _opened(path) as sound:
        return sound.samplerate


def log_mel(path: files.FilePath, bands: int, top_hertz: int) -> Iterator[Array]:
    """Blocks of (ticks, bands), where silence is 0.

    They do not depend on the recording's rate, sample width, channels or volume.
    """
    with _opened(path) as sound:
        # A long sound is read twice, first for its peak.
        kept = list(_mono(sound)) if sound.frames * sound.channels <= _BLOCK_SAMPLES else []
        peak = np.max([0, *(abs(block).max() for block in kept or _mono(sound))])
        if not math.isfinite(peak):
            raise ReadError("this sound has samples that are not finite numbers")
        window, filters = _analysis(sound.samplerate, bands, top_hertz)
        hop = sound.samplerate / TICKS_A_SECOND
        # `samples` begins at the sample `offset`. Half a window of silence goes before the sound.
        samples, offset, tick = np.zeros(len(window) // 2, np.float32), 0, 0
        for block in kept or _mono(sound):
            samples = np.concatenate([samples, block / np.float32(peak or 1)])
            end = math.floor((offset + len(samples) - len(window)) / hop) + 1
            if end > tick:
                starts = (np.arange(tick, end) * hop).astype(int) - offset
                frames = sliding_window_view(samples, len(window))[starts]
                frames -= frames.mean(axis=1, keepdims=True)
                power = abs(np.fft.rfft(frames * window)[:, : len(filters)]) ** 2
                yield np.log1p(power @ filters / _FLOOR)
                samples, offset, tick = samples[starts[-1] :], offset + starts[-1], end


@contextmanager
def _opened(path: files.FilePath) -> Iterator[Any]:
    with files.opened(path) as file:
        try:
            with soundfile.SoundFile(file.fileno(), closefd=False) as sound:
                if sound.samplerate not in _RATES:
                    raise ReadError(f"no sound has {sound.samplerate:,} samples a second")
                yield sound
        except soundfile.SoundFileError:
            raise ReadError(
                "this is not a sound in WAV, FLAC, Ogg or MP3, or it is damaged"
            ) from None


def _mono(sound: Any) -> Iterator[Array]:
    sound.seek(0)
    while len(block := sound.read(_BLOCK_SAMPLES // sound.channels, "float32", always_2d=True)):
        with np.errstate(all="ignore"):  # what is not finite is refused later
            mono = block @ np.full(sound.channels, 1 / sound.channels, np.float32)
        yield mono


@lru_cache(8)
def _analysis(rate: int, bands: int, top_hertz: int) -> tuple[Array, Array]:
    """Hann's window, and triangular filters (frequencies, bands), even on the mel scale."""
    window = np.hanning(round(rate * _WINDOW_SECONDS))
    hertz = np.fft.rfftfreq(len(window), 1 / rate)
    low, high = np.log1p(np.array([_LOWEST_HERTZ, top_hertz]) / 700)
    places = (np.log1p(hertz[hertz <= top_hertz] / 700) - low) / (high - low) * (bands + 1)
    filters = np.maximum(1 - abs(places[:, None] - np.arange(1, bands + 1)), 0)
    return (window / window.sum()).astype(np.float32), filters.astype(np.float32)
