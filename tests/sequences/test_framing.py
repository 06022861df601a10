"""Sounds, pictures and texts as people save them give the same words. Bad ones get a message."""

import random
import struct
import time
import tracemalloc
import wave

import numpy as np
import pytest
import soundfile
from PIL import Image
from scipy.signal import resample_poly

import limen
from limen.gallery.tasks import SAMPLES
from limen.sequences import decoding, sounds

SAID, DIGITS = next(iter(SAMPLES["speech"].items()))
SEEN, CLOTHES = next(iter(SAMPLES["caption"].items()))
SOUND, RATE = soundfile.read(SAID)
FUZZ_SECONDS = 2  # of CPU, for one damaged file


def machine(name):
    return limen.gallery.get(name).network


def write_wave(path, samples, rate, width, channels):
    """By the standard library, so that the reader does not meet only its own files."""
    whole = np.round(np.repeat(samples, channels) * (2 ** (8 * width - 1) - 1)).astype("<i4")
    whole += 128 * (width == 1)
    with wave.open(str(path), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes(whole.view(np.uint8).reshape(-1, 4)[:, :width].tobytes())
    return path


@pytest.mark.parametrize(
    ("rate", "width", "channels", "volume"),
    [
        (8000, 1, 1, 1),
        (11025, 2, 1, 0.1),
        (16000, 2, 2, 1),
        (22050, 1, 2, 1),
        (44100, 2, 2, 0.5),
        (48000, 3, 6, 1),
        (96000, 4, 1, 0.001),
    ],
)
def test_a_wav_at_any_rate_width_and_channels(rate, width, channels, volume, tmp_path):
    samples = resample_poly(SOUND, rate, RATE)
    samples *= volume / abs(samples).max()
    path = write_wave(tmp_path / "SAID.WAV", samples, rate, width, channels)
    net = machine("speech")
    assert net.predict(path) == DIGITS
    found, expected = net.encode(path), net.encode(SAID)
    assert found.shape == expected.shape
    assert np.median(abs(found - expected)[expected > 5]) < 0.1


@pytest.mark.parametrize(
    ("ending", "kind"),
    [("wav", "FLOAT"), ("wav", "ULAW"), ("flac", None), ("ogg", None), ("mp3", None)],
)
def test_other_kinds_of_sound(ending, kind, tmp_path):
    soundfile.write(path := tmp_path / f"said.{ending}", SOUND, RATE, kind)
    assert machine("speech").predict(str(path)) == DIGITS


def test_a_recorder_that_never_wrote_the_length(write):
    data = SAID.read_bytes()
    unknown = data[:4] + b"\xff" * 4 + data[8:40] + b"\xff" * 4 + data[44:]
    assert machine("speech").predict(write("piped.wav", unknown)) == DIGITS


@pytest.mark.parametrize("samples", [0, 1, 8000])
def test_silence_has_no_words(samples, tmp_path):
    path = write_wave(tmp_path / "quiet.wav", np.zeros(samples), RATE, 2, 1)
    assert machine("speech").predict([path]) == [""]


@pytest.mark.parametrize("hertz", [300, 1000, 3000])
def test_a_tone_is_loudest_in_its_mel_band(hertz, tmp_path):
    tone = np.sin(2 * np.pi * hertz * np.arange(44100) / 44100)
    ticks = machine("speech").encode(write_wave(tmp_path / "tone.wav", tone, 44100, 2, 1))
    low, own, high = 2595 * np.log10(1 + np.array([60, hertz, 4000]) / 700)
    assert ticks[10].argmax() == np.abs(np.linspace(low, high, 34)[1:-1] - own).argmin()
    assert len(ticks) == 25 + 8


def test_a_long_sound_streams(tmp_path, monkeypatch):
    net, repeats = machine("speech"), 100
    path = write_wave(tmp_path / "long.wav", np.tile(SOUND, repeats), RATE, 2, 1)
    ticks, words = net.encode(path), net.predict(path)
    assert len(words.split()) == pytest.approx(3 * repeats, rel=0.05)
    monkeypatch.setattr(sounds, "_BLOCK_SAMPLES", 10_007)
    monkeypatch.setattr(decoding, "_BATCH_TICKS", 17)
    np.testing.assert_allclose(net.encode(path), ticks, atol=1e-3)
    assert net.predict([SAID, path, SAID]) == [DIGITS, words, DIGITS]
    tracemalloc.start()
    net.predict(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < path.stat().st_size / 2


def damaged(data, chance):
    data = bytearray(data)
    for _ in range(chance.choice([1, 1, 2, 6])):
        at = chance.randrange(0, 80, 2)  # the header, and the first samples
        number = chance.choice([0, 1, 3, 255, 0xFFFE, 2**31 - 1, 2**32 - 1, 0x7F7FFFFF, 799_999])
        piece = chance.choice([struct.pack("<I", number), chance.randbytes(4)])
        piece = piece[: chance.choice([1, 2, 4])]
        data[at : at + len(piece)] = piece
    return bytes(data[: chance.choice([None, None, chance.randrange(100)])])


@pytest.mark.parametrize("kind", ["PCM_16", "FLOAT", "IMA_ADPCM"])
def test_a_damaged_wav_gives_words_or_a_message(kind, tmp_path, write):
    soundfile.write(tmp_path / "whole.wav", SOUND[:2000], RATE, kind)
    whole, chance, refused = (tmp_path / "whole.wav").read_bytes(), random.Random(0), 0
    for _ in range(300):
        path, start = write("damaged.wav", damaged(whole, chance)), time.process_time()
        try:
            assert np.isfinite(machine("speech").encode(path)).all()
        except limen.LimenError as error:
            assert "damaged.wav" in str(error)
            refused += 1
        assert time.process_time() - start < FUZZ_SECONDS
    assert 30 < refused < 290


@pytest.mark.parametrize(
    ("height", "mode", "ending"),
    [(24, "L", "bmp"), (45, "RGB", "jpg"), (112, "RGBA", "png"), (700, "P", "gif")],
)
def test_a_picture_at_any_height(height, mode, ending, tmp_path):
    with Image.open(SEEN) as picture:
        size = round(picture.width * height / picture.height), height
        picture.resize(size).convert(mode).save(path := tmp_path / f"seen.{ending}")
    assert machine("caption").predict(path) == CLOTHES


def test_a_picture_is_read_by_columns_from_the_left():
    with Image.open(SEEN) as picture:
        columns = np.asarray(picture).T / 255
    ticks = machine("caption").encode(SEEN)
    np.testing.assert_allclose(ticks[:-8].reshape(-1, 28), columns, atol=1e-6)
    assert not ticks[-8:].any()


def test_case_and_punctuation_make_no_difference():
    texts = ["Ninety-seven.", "  NINETY\tseven!", "ninety\N{NO-BREAK SPACE}seven"]
    assert machine("translation").predict(texts) == ["quatre vingt dix sept"] * 3
    assert machine("translation").predict([]) == []


def test_each_bad_input_names_its_row(write):
    for name, good, bad, message in [
        ("translation", "one", "one dog", "'dog' is not among"),
        ("translation", "one", None, "expected a text"),
        ("speech", SAID, write("a.wav", "words"), r"a\.wav.*not a sound"),
        ("speech", SAID, write("a.m4a", "words"), "WAV, FLAC"),
        ("speech", SAID, SAID.with_name("absent.wav"), r"absent\.wav"),
        ("speech", SAID, SEEN, "not a sound's file"),
        ("speech", SAID, np.zeros((5, 3)), r"expected \(ticks, 32\)"),
        ("caption", SEEN, write("a.png", "words"), "not a picture"),
    ]:
        with pytest.raises(limen.LimenError, match=f"row 1: .*{message}"):
            machine(name).predict([good, bad])
