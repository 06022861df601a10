"""Speech, translation and captions: python benchmarks/sequences.py [PART...] [TASK...]

The parts are scores, pytorch and hour, and the tasks speech, translation, caption and left-out.
By default it runs them all. Fashion-MNIST is Debian's, or in the folder that FASHION_MNIST names.
With OMP_NUM_THREADS=1 both sides have one thread, and times are of the CPU.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import torch
from scipy.signal import resample_poly

from common import CORPUS, LIMEN, header, row

sys.path += [str(Path(__file__).resolve().parents[1] / name) for name in ("examples", "tests")]

import transcribers
from limen.learn import Transcriber
from limen.learn.descent.schedule import LinearSchedule
from limen.learn.transcriber import estimator
from limen.learn.transcriber.batches import Batches
from limen.learn.transcriber.scores import Scores
from limen.learn.transcriber.through_time import RecurrentLayers
from limen.sequences.decoding import spoken
from limen.sequences.frames import fit_framing, frames_of
from torch_transcriber import TorchLayers, ctc_loss

HERE = Path(__file__).resolve().parent
RECORDINGS = CORPUS / "speech" / "spoken_digits.zip"
FASHION = os.environ.get("FASHION_MNIST", "/usr/share/datasets/fashion-mnist")
SPEAKERS = ["george", "jackson", "lucas", "nicolas", "theo", "yweweler"]
EPOCHS = [1, 2, 3, 4, 6, 8, 12, 16, 24, 32]
# Each task's target, and the epochs at which the search for it begins.
TARGETS = {
    "speech": ("under 3% word errors", lambda scores: scores.word_errors < 0.03, 12),
    "translation": ("99.5% right", lambda scores: scores.sentences_right >= 0.995, 2),
    "caption": ("75% right", lambda scores: scores.sentences_right >= 0.75, 4),
}
clock = time.process_time if os.environ.get("OMP_NUM_THREADS") == "1" else time.perf_counter


@cache
def data(task, folder):
    """The examples to learn, and the unseen ones."""
    sources = {"speech": [RECORDINGS], "translation": [], "caption": [FASHION]}
    return getattr(transcribers, task)(folder, *sources[task])


def without(speaker, folder):
    """Five voices are learned, and every take of the sixth is unseen."""
    learned = transcribers.spoken(
        RECORDINGS, folder, 3000, lambda who, take: who != speaker and take >= 5, seed=2
    )
    return learned, transcribers.spoken(RECORDINGS, folder, 300, lambda who, _: who == speaker, 3)


def score(name, learned, unseen):
    start = clock()
    model = Transcriber().fit(*learned)
    seconds = clock() - start
    errors, right = Scores.of(model.predict(unseen[0]), unseen[1])
    row(name, model.n_iter_, f"{seconds:.0f}", f"{errors:.2%}", f"{right:.1%}")


def scores(tasks, folder):
    header("Task", "Epochs", "Seconds, with reading", "Word errors", "Wholly right")
    for task in tasks:
        if task in TARGETS:
            score(task, *data(task, folder))
        for speaker in SPEAKERS if task == "left-out" else ():
            score(f"speech, {speaker} left out", *without(speaker, folder))


def by_pytorch(layers, batches, epochs, rate):
    """The same layers, first weights, batches, optimiser and schedule."""
    model, schedule = TorchLayers(layers), LinearSchedule(rate, epochs * len(batches))
    free = [each for each in model.parameters() if each.requires_grad]
    groups = [
        {"params": [each for each in free if each.ndim > 1], "weight_decay": estimator.DECAY},
        {"params": [each for each in free if each.ndim == 1], "weight_decay": 0},
    ]
    adam, start = torch.optim.AdamW(groups, fused=True), clock()
    for step, (X, lengths, targets) in enumerate(b for _ in range(epochs) for b in batches):
        for group in adam.param_groups:
            group["lr"] = schedule.rate(step)
        adam.zero_grad()
        (ctc_loss(model(X), lengths, targets) / len(targets)).backward()
        torch.nn.utils.clip_grad_norm_(free, estimator.LONGEST_GRADIENT)
        adam.step()
    return clock() - start, model


def by_limen(layers, batches, epochs, rate):
    start = clock()
    estimator.descend(layers, batches, epochs, rate)
    return clock() - start, TorchLayers(layers)  # so that both are scored in one way


def race(task, folder):
    """The rate falls to 0 over a run, so each number of epochs is a run of its own."""
    (sources, texts), unseen = data(task, folder)
    goal, is_met, first = TARGETS[task]
    framing, usual = fit_framing(sources), Transcriber()
    vocabulary, frames, targets = estimator.examples(framing, sources, texts)
    tests = [frames_of(framing, source)[:, None] for source in unseen[0]]

    @cache
    def run(side, epochs):
        chance = np.random.default_rng(0)
        batches = Batches(framing, frames, targets, usual.batch_size, chance)
        hidden, outputs = usual.hidden_layer_sizes, len(vocabulary) + 1
        layers = RecurrentLayers(batches.offset, hidden, outputs, chance)
        seconds, model = side(layers, batches, epochs, usual.learning_rate_init)
        with torch.no_grad():
            said = [spoken(model(X * batches.gain)[:, 0].argmax(1).numpy()) for X in tests]
        found = Scores.of([" ".join(vocabulary[k - 1] for k in each) for each in said], unseen[1])
        print(f"{side.__name__}, {epochs} epochs: {seconds:.1f} s, {found}", file=sys.stderr)
        return seconds, is_met(found)

    def fewest(side):
        place = EPOCHS.index(first)
        while place and run(side, EPOCHS[place])[1] and run(side, EPOCHS[place - 1])[1]:
            place -= 1
        while EPOCHS[place] < min(EPOCHS[-1], 2 * first) and not run(side, EPOCHS[place])[1]:
            place += 1
        seconds, reached = run(side, EPOCHS[place])
        return seconds, "" if reached else "over ", EPOCHS[place]

    ours, theirs = fewest(by_limen), fewest(by_pytorch)
    cells = [f"{over}{seconds:.1f} ({epochs})" for seconds, over, epochs in (ours, theirs)]
    same = run(by_pytorch, first)[0] / run(by_limen, first)[0]
    row(f"{task}, {goal}", *cells, f"{theirs[1]}{theirs[0] / ours[0]:.1f}x", f"{same:.1f}x")


def pytorch(tasks, folder):
    header("Target", "limen, s (epochs)", "PyTorch, s (epochs)", "Sooner", "For the same epochs")
    for task in tasks:
        if task in TARGETS:
            race(task, folder)


def hour(_, folder):
    """Unseen strings of digits, half a second apart, in stereo at 16 kHz."""
    header("Minutes of sound", "File, MB", "Seconds", "Peak MB", "Word errors")
    paths, texts = transcribers.spoken(RECORDINGS, folder, 3000, lambda _, take: take < 5, seed=4)
    for minutes in (1, 60):
        said, long = [], Path(folder, "long.wav")
        with soundfile.SoundFile(long, "w", 16_000, 2) as file:
            while file.frames < minutes * 60 * 16_000:
                samples = resample_poly(np.pad(soundfile.read(paths[len(said)])[0], 2000), 2, 1)
                file.write(np.column_stack([samples, samples]) / (2 * abs(samples).max()))
                said.append(texts[len(said)])
        # A child starts with its parent's peak, so a small process goes between.
        code = "import common, json, sys; print(json.dumps(common.measure(sys.argv[1:])))"
        command = [sys.executable, "-c", code, *LIMEN, "run", "speech", long]
        seconds, memory, words = json.loads(subprocess.check_output(command, cwd=HERE))
        errors, size = Scores.of([words], [" ".join(said)]).word_errors, long.stat().st_size
        row(minutes, f"{size / 1e6:.0f}", f"{seconds:.1f}", f"{memory:.0f}", f"{errors:.1%}")


if __name__ == "__main__":
    parts, tasks = [scores, pytorch, hour], [*TARGETS, "left-out"]
    with tempfile.TemporaryDirectory() as scratch:
        for part in [each for each in parts if each.__name__ in sys.argv] or parts:
            part([task for task in tasks if task in sys.argv] or tasks, scratch)
