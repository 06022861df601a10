"""Makes the gallery's speech, translation and caption machines.

    python examples/transcribers.py speech speech.limen spoken_digits.zip
    python examples/transcribers.py translation translation.limen
    python examples/transcribers.py caption caption.limen FASHION_MNIST_FOLDER
    python examples/transcribers.py samples FOLDER

The recordings are the Free Spoken Digit Dataset's (CC BY-SA 4.0), named digit_speaker_take.wav. The
pictures are from Zalando's Fashion-MNIST (MIT). The numbers are spelled by num2words. The samples
that come with the gallery are from neither set: they need the program espeak-ng.
"""

import io
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import soundfile
from PIL import Image
from scipy.signal import resample_poly

from limen import gallery
from limen.gallery.tasks import SAMPLES
from limen.learn import Transcriber
from limen.tables import read_idx

DIGITS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine"]
THINGS = ["t-shirt", "trousers", "pullover", "dress", "coat"]
THINGS += ["sandal", "shirt", "sneaker", "bag", "boot"]


def spoken(archive, folder, count, wanted, seed=0):
    """Strings of one to four digits in one voice, from the recordings that are `wanted`."""
    chance, voices = np.random.default_rng(seed), {}
    with zipfile.ZipFile(archive) as recordings:
        for name in sorted(name for name in recordings.namelist() if name.endswith(".wav")):
            digit, speaker, take = Path(name).stem.split("_")
            if wanted(speaker, int(take)):
                samples, rate = soundfile.read(io.BytesIO(recordings.read(name)))
                voices.setdefault(speaker, []).append((DIGITS[int(digit)], samples))
    paths, texts = [], []
    for index, speaker in enumerate(chance.choice(list(voices), count)):
        own = voices[speaker]
        said = [own[k] for k in chance.integers(len(own), size=chance.integers(1, 5))]
        pauses = [np.zeros(chance.integers(rate // 6)) for _ in said]
        parts = [part for pause, (_, samples) in zip(pauses, said) for part in (pause, samples)]
        paths.append(Path(folder, f"said{seed}_{index}.wav"))
        soundfile.write(paths[-1], np.concatenate(parts), rate)
        texts.append(" ".join(word for word, _ in said))
    return paths, texts


def in_words(numbers, language):
    from num2words import num2words

    return [" ".join(re.findall(r"\w+", num2words(int(n), lang=language))) for n in numbers]


def in_a_row(source, part, folder, count, seed=0):
    """Pictures of one to three things, with gaps. `part` is "train" or "t10k"."""
    chance = np.random.default_rng(seed)
    things = read_idx(Path(source, f"{part}-images-idx3-ubyte.gz"))
    labels = read_idx(Path(source, f"{part}-labels-idx1-ubyte.gz"))
    paths, texts = [], []
    for index in range(count):
        chosen = chance.integers(len(things), size=chance.integers(1, 4))
        padded = [np.pad(things[k], [(0, 0), chance.integers(1, 6, size=2)]) for k in chosen]
        paths.append(Path(folder, f"{part}{index}.png"))
        Image.fromarray(np.hstack(padded)).save(paths[-1], compress_level=1)
        texts.append(
            " then ".join(f"a {THINGS[labels[k]]}" for k in chosen).replace("a trou", "trou")
        )
    return paths, texts


def speech(folder, archive):
    """Takes 0 to 4 are never learned."""
    learned = spoken(archive, folder, 3000, lambda speaker, take: take >= 5)
    return learned, spoken(archive, folder, 1000, lambda speaker, take: take < 5, seed=1)


def translation(folder, digits=(6,)):
    """11,000 different numbers, each below a power of ten that is picked from `digits`."""
    chance = np.random.default_rng(0)
    drawn = dict.fromkeys(chance.integers(10 ** chance.choice(digits, 50_000)).tolist())
    numbers = chance.permutation(list(drawn)[:11_000])
    return [(in_words(part, "en"), in_words(part, "fr")) for part in np.split(numbers, [10_000])]


def caption(folder, source):
    return in_a_row(source, "train", folder, 20_000), in_a_row(source, "t10k", folder, 2000, seed=1)


def samples(folder):
    """Digits in a synthetic voice, and clothes that the gallery's `imagine` draws."""
    for path, words in SAMPLES["speech"].items():
        own = Path(folder, path.name)
        speaker = ["espeak-ng", "-v", "en-us+m3", "-s", "150", "-g", "8"]
        subprocess.run([*speaker, "-w", own, words], check=True)
        sound, rate = soundfile.read(own)
        soundfile.write(own, resample_poly(np.trim_zeros(sound), 8000, rate), 8000)
    imagine = gallery.get("imagine").network
    noise = np.random.default_rng(0).random((24, len(imagine.inputs)))
    things = (255 * imagine(noise)).astype(np.uint8).reshape(-1, 28, 28)
    for path, chosen in zip(SAMPLES["caption"], [(1, 5, 11), (14, 11), (2,)]):
        row = np.hstack([np.pad(things[k], [(0, 0), (3, 3)]) for k in chosen])
        Image.fromarray(row).save(Path(folder, path.name))


def make(task, output, *data):
    """With layers that are smaller than the default's, so that the file is small."""
    with tempfile.TemporaryDirectory() as scratch:
        if task == "translation":
            learned, unseen = translation(scratch, digits=range(1, 7))  # small numbers too
            model = Transcriber((48, 48, 48))
        else:
            learned, unseen = {"speech": speech, "caption": caption}[task](scratch, *data)
            model = Transcriber((64, 64, 64))
        model.fit(*learned).network_.save(output)
        print(f"{model.network_!r} gets {model.score(*unseen):.1%} of unseen examples wholly right")


if __name__ == "__main__":
    if sys.argv[1] == "samples":
        samples(sys.argv[2])
    else:
        make(*sys.argv[1:])
