"""Transcribers as a user gets them: learned, saved, run by the command, drawn and exported."""

import json
import runpy
import shutil
import sys
import zipfile
from itertools import pairwise

import numpy as np
import onnxruntime
import pytest
import soundfile
from num2words import num2words
from PIL import Image
from sklearn.base import clone

import limen
from conftest import CORPUS, ROOT, absent
from limen.gallery.tasks import SAMPLES, every_game
from limen.learn import Transcriber
from limen.learn.transcriber.scores import edit_distance
from limen.support import limits

EXAMPLE = runpy.run_path(str(ROOT / "examples" / "transcribers.py"))
TINY = "--rule", "transcriber", "--hidden", "24,24", "--rate", "0.01"
NUMBERS = ROOT / "examples" / "files" / "numbers.csv"


def machine(name):
    return limen.gallery.get(name).network


def texts_of(words, count):
    chance = np.random.default_rng(0)
    return [chance.choice(words, chance.integers(1, 4)).tolist() for _ in range(count)]


def write_tones(path, words):
    """Each file has one of three rates."""
    rate = (8000, 11025, 16000)[len(words) - 1]
    seconds = np.arange(rate // 6) / rate
    tones = [np.sin(2 * np.pi * {"low": 300, "high": 2000}[word] * seconds) for word in words]
    soundfile.write(path, np.pad(tones, [(0, 0), (0, rate // 8)]).ravel() / 2, rate)


def write_marks(path, words):
    """Dark on white, as a scanner gives them, and at one of three heights."""
    ink = np.zeros((8, len(words), 8), bool)
    for place, word in enumerate(words):
        ink[{"low": slice(5, 7), "high": slice(1, 3)}[word], place, 2:6] = True
    pixels = np.kron(~ink.reshape(8, -1), np.ones((len(words), len(words)), bool))
    Image.fromarray(pixels).save(path)


@pytest.mark.parametrize(("ending", "make"), [("wav", write_tones), ("png", write_marks)])
def test_from_a_table_of_files_to_words(ending, make, cli, tmp_path):
    (folder := tmp_path / "my files").mkdir()
    rows, net = [], tmp_path / "net.limen"
    for index, words in enumerate(texts_of(["low", "high"], 64)):
        make(folder / f"{index}.{ending}", words)
        rows.append(f"{index},{' '.join(words)},my files\\{index}.{ending}\n")
    (table := tmp_path / "pairs.csv").write_text("".join(["id,said,file\n", *rows]))
    status, out, _ = cli("learn", table, *TINY, "--epochs", 200, "-o", net, "--json")
    report = json.loads(out)
    assert (status, report["score"], report["held_out"], report["target"]) == (0, 1, 6, "said")
    make(new := tmp_path / f"new.{ending}", ["high", "high", "low"])
    assert cli("run", net, new) == (0, "high high low\n", "")
    found = [line.split(",")[1] for line in cli("run", net, table)[1].splitlines()]
    assert found == ["words", *(row.split(",")[1] for row in rows)]
    assert len(cli("run", net, folder)[1].splitlines()) == 65


def test_from_a_table_of_texts_to_words(cli, write, tmp_path):
    net = tmp_path / "french.net"
    status, out, _ = cli("learn", NUMBERS, *TINY, "--epochs", 40, "-o", net, "--json")
    assert status == 0 and json.loads(out)["score"] > 0.95
    assert cli("run", net, "six", "hundred", "and", "ninety")[1] == "six cent quatre vingt dix\n"
    lines = write("lines.txt", "Two hundred and ten\r\n\r\nseven hundred and twenty-one\r\n")
    assert cli("run", net, lines)[1] == "deux cent dix\n\nsept cent vingt et un\n"
    status, _, err = cli("run", net, write("lines.txt", "two\ntwo dogs\n"))
    assert status == 2 and "2: the word 'dogs'" in err


@pytest.mark.parametrize("hidden", [(16,), (16, 16)])
def test_arrays_are_read_as_they_are(hidden, cli, write, tmp_path):
    texts = texts_of(["up", "down"], 64)
    X = [np.ravel([[0, *[{"up": 50, "down": -50}[w]] * 2, 0] for w in each]) for each in texts]
    y = list(map(" ".join, texts))
    model = Transcriber(hidden, max_iter=150, learning_rate_init=0.02).fit(X, y)
    assert model.score(X, y) == 1 and model.loss_curve_[-1] < model.loss_curve_[0] / 20
    model.network_.save(net := tmp_path / "net.limen")
    table = write("ticks.csv", "x0\n0\n-50\n-50\n0\n0\n50\n50\n0\n")
    assert cli("run", net, table)[1] == "down up\n"


def test_the_seed_settles_the_network():
    X, y, model = ["a", "b a"], ["silence", "=y1 é"], Transcriber((4, 4), max_iter=2)
    net = model.fit(X, y).network_
    assert clone(model).fit(X, y).network_ == net == limen.Network.parse(str(net))
    assert clone(model).set_params(random_state=1).fit(X, y).network_ != net


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (["a", "b"], ["x", "x " * 7], "row 1: the text is too long for its input"),
        (["a", "b"], ["x", None], "row 1: its words must be a text"),
        (["a", None], ["x", "y"], "row 1: expected a text"),
        (["a", "b"], ["x"], "2 examples do not fit 1 text"),
        (["a"], [" "], "no words to learn"),
        ([], [], "0 examples"),
        ("a", "x", "give a list"),
        ([[1, np.nan]], ["x"], "row 0: .*finite numbers"),
        ([np.zeros((3, 2)), np.zeros((3, 4))], ["x", "y"], r"row 1: expected \(ticks, 2\)"),
        ([np.zeros(limits.LEARNED_TICKS)], ["x"], "row 0: too many ticks"),
        ([np.zeros(9000)], ["x " * 1001], "row 0: too many words"),
    ],
)
def test_bad_examples(X, y, message):
    with pytest.raises(limen.LimenError, match=message):
        Transcriber().fit(X, y)


def test_a_batch_too_large_for_memory_is_refused():
    with pytest.raises(limen.LimenError, match="lower the batch size"):
        Transcriber((400,)).fit([np.zeros(14_000)] * 32, ["x"] * 32)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("absent.wav,one", "absent.wav"),
        ("pairs.wav,one", "not a sound"),
        ("314.wav," + "one " * 40, "too long for its input"),
    ],
)
def test_the_command_names_the_bad_line(row, message, cli, write, tmp_path):
    shutil.copy(next(iter(SAMPLES["speech"])), tmp_path)
    write("pairs.wav", "no sound")
    table = write("pairs.csv", f"file,words\n314.wav,three\n\n314.wav,three\n{row}\n")
    status, _, err = cli("learn", table, *TINY, "-o", tmp_path / "net.limen")
    assert status == 2 and "pairs.csv, line 5: " in err and message in err
    assert not (tmp_path / "net.limen").exists()


def test_word_errors_are_levenshtein_s():
    pairs = [("kitten", "sitting"), ("", "abc"), ("abc", ""), ("flaw", "lawn")]
    assert [edit_distance(*pair) for pair in pairs] == [3, 3, 3, 2]


@pytest.mark.parametrize("name", SAMPLES)
def test_every_form_gives_the_same_words(name, cli, tmp_path):
    net, right = machine(name), list(SAMPLES[name].values())
    for ending in ("limen", "net"):
        net.save(path := tmp_path / f"copy.{ending}")
        assert limen.load(path).predict(list(SAMPLES[name])) == right
    assert cli("export", name, "-o", tmp_path / "net.onnx")[0] == 0
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    for sample, words in SAMPLES[name].items():
        state, chosen = np.zeros((1, session.get_inputs()[1].shape[1]), np.float32), [0]
        for tick in net.encode(sample):
            output, state = session.run(None, {"input": tick[None], "state": state})
            chosen.append(output.argmax())
        said = [net.outputs[now] for before, now in pairwise(chosen) if before != now != 0]
        assert " ".join(said) == words


def test_a_transcriber_is_drawn_and_shows_its_ticks(cli, tmp_path):
    assert cli("draw", "translation", "-o", tmp_path / "net.svg")[0] == 0
    assert "tanh" in (tmp_path / "net.svg").read_text("utf-8")
    header, *ticks = cli("run", "translation", "ninety", "seven", "--values")[1].splitlines()
    assert header.startswith("silence,cent,") and len(ticks) == 2 * 3 + 8
    assert "reads a sound" in cli("run", "speech")[2]


def test_the_gallery_translates_every_size_of_number():
    numbers = (10 ** np.random.default_rng(7).uniform(0, 6, 300)).astype(int).tolist()
    found = machine("translation").predict([num2words(number) for number in numbers])
    right = [num2words(number, lang="fr").replace("-", " ") for number in numbers]
    assert np.mean(np.array(found) == right) > 0.99


def test_the_gallery_hears_takes_that_it_never_learned(tmp_path):
    if not (archive := CORPUS / "speech" / "spoken_digits.zip").exists():
        absent("needs the public test data; set LIMEN_CORPUS to its folder")
    with zipfile.ZipFile(archive) as recordings:
        names = [name for name in recordings.namelist() if name.endswith(("_0.wav", "_4.wav"))]
        paths = [recordings.extract(name, tmp_path) for name in names]
    right = [EXAMPLE["DIGITS"][int(name.rpartition("/")[2][0])] for name in names]
    assert len(right) == 120
    assert np.mean(np.array(machine("speech").predict(paths)) == right) > 0.95


def test_self_play_loses_no_line_as_either_side():
    """With rules of its own: three cells are in line if they add up to 15 in a magic square."""
    net, square, seen = machine("self-play"), [2, 7, 6, 9, 5, 1, 4, 3, 8], set()

    def has_line(cells):
        own = {square[cell] for cell in cells}
        return any(15 - a - b in own - {a, b} for a in own for b in own - {a})

    def move(mine, yours):
        assert not has_line(yours)
        if len(mine | yours) < 9 and (mine, yours) not in seen:
            seen.add((mine, yours))
            (cell,) = np.flatnonzero(net([k in side for side in (mine, yours) for k in range(9)]))
            assert cell not in mine | yours
            mine |= {int(cell)}
            for reply in () if has_line(mine) else set(range(9)) - mine - yours:
                move(mine, yours | {reply})

    for opening in [(), *((cell,) for cell in range(9))]:
        move(frozenset(), frozenset(opening))
    assert len(seen) > 200 and every_game(net).lost == 0


def test_the_self_play_example_learns(monkeypatch, tmp_path):
    lost = []
    for rounds in (1, 8):
        arguments = ["self_play.py", str(tmp_path / "net.limen"), str(rounds)]
        monkeypatch.setattr(sys, "argv", arguments)
        runpy.run_path(str(ROOT / "examples" / "self_play.py"))
        lost.append(every_game(limen.load(tmp_path / "net.limen")).lost)
    assert lost[1] < lost[0] / 3
