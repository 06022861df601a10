"""Each machine's natural face, on the page that `limen draw NAME -o page.html` writes."""

import numpy as np
import pytest
import soundfile
from PIL import Image

import limen
from limen import gallery
from limen.gallery.association import bars_and_stripes, letters
from limen.gallery.learning import as_row, digits
from limen.gallery.tasks import SAMPLES
from limen.learn import Hopfield

PHONE = {"viewport": {"width": 360, "height": 700}, "has_touch": True, "is_mobile": True}
SEEDED = """let seed = 123456789;
Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"""


@pytest.fixture
def face(cli, visit, tmp_path):
    """The page's noise is seeded."""

    def draw_and_open(name, *arguments, **settings):
        status, _, err = cli("draw", name, *arguments, "-o", tmp_path / "page.html")
        assert status == 0, err
        return visit(tmp_path / "page.html", SEEDED, **settings)

    return draw_and_open


def press(page, *names):
    for name in names:
        page.get_by_role("button", name=name, exact=True).click()


def says(page, words):
    page.locator(".face output", has_text=words).wait_for()


def pictures(page, selector=".face canvas"):
    """The grey levels, from 0 to 1."""
    levels = page.locator(selector).evaluate_all(
        """(all) => all.map((canvas) => {
            const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
            copy.drawImage(canvas, 0, 0);
            const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
            return [...data.filter((_, k) => k % 4 === 0)];
        })"""
    )
    return np.array(levels) / 255


def board(page):
    marks = page.locator(".board .cells button").all_inner_texts()
    return "".join({"✕": "x", "◯": "o", "": "."}[mark] for mark in marks)


@pytest.mark.parametrize("name", ["tic-tac-toe", "self-play"])
def test_playing_on_the_board(face, name):
    net, page = gallery.get(name).network, face(name)
    press(page, "New game")
    assert board(page) == "." * 9
    while page.inner_text(".face .answer") == "Your move.":
        cell = board(page).index(".")
        asked = board(page).replace(".", "o", 1)
        page.locator(".cells button").nth(cell).click()
        move = np.argmax(net(as_row(asked)))
        assert board(page) == (f"{asked[:move]}x{asked[move + 1 :]}" if "." in asked else asked)
    assert page.inner_text(".face .answer") == "The network wins."
    press(page, "The network starts")
    assert sorted(board(page)) == [*"........x"]


def test_a_spoiled_player_is_said_to_lose(face):
    page = face("tic-tac-toe")
    page.get_by_label("Find a unit").fill(f"move{board(page).index('x')}")
    page.keyboard.press("Enter")
    page.fill('.editor [data-k="-1"]', "999")
    assert page.inner_text(".face .answer") == "The network makes no move, and so loses."


def test_the_busy_beaver_on_its_tape(face):
    page = face("tape")
    press(page, "Step", "Step", "Back")
    assert page.inner_text(".face .answer") == "Step 2: reads 0, writes 1, moves left"
    page.evaluate("""() => { const later = setTimeout; setTimeout = (act) => later(act); }""")
    press(page, "Run")
    says(page, "Halted after 107 steps, with 13 ones.")
    assert page.locator(".tape .one").count() == 13
    press(page, "Blank tape")
    page.click(".tape .head")
    assert page.inner_text(".face .answer") == "Step 1: reads 1, writes 1, moves left"


def test_a_damaged_letter_is_mended(face):
    page, letter = face("hopfield", **PHONE), letters()[0]
    assert page.locator(".diagram .unit").count() == 25
    assert np.sum(pictures(page)[0] != letter) == 3
    press(page, "Mend")
    says(page, "At rest, with 3 pixels changed.")
    assert np.array_equal(pictures(page)[1], letter)
    press(page, "Damage")
    damaged = pictures(page)[0]
    assert np.sum(damaged != letter) == 2
    page.locator(".paintable").tap(position={"x": 3, "y": 3})
    cue = pictures(page)[0]
    assert np.flatnonzero(cue != damaged).tolist() == [0]
    press(page, "Step")
    ticks = [[*cue, 1], [0] * 26]
    assert np.array_equal(pictures(page)[1], gallery.get("hopfield").network.run(ticks)[-1])


def test_a_fitted_memory_offers_its_patterns_and_is_painted_by_keys(visit, tmp_path):
    limen.draw(Hopfield().fit(letters()), tmp_path / "page.html")
    page = visit(tmp_path / "page.html")
    assert np.array_equal(pictures(page, ".thumbnail canvas"), letters())
    press(page, "cue 2")
    page.focus(".paintable")
    for key in ("ArrowRight", "ArrowDown", "Space"):
        page.keyboard.press(key)
    assert np.flatnonzero(pictures(page)[0] != letters()[1]).tolist() == [6]


def test_a_saved_memory_takes_its_cues_from_a_table(cli, face, write, tmp_path):
    rows = [[f"p{k}" for k in range(25)], *(255 * letters()).tolist()]
    table = write("letters.csv", "\n".join(",".join(map(str, row)) for row in rows))
    cli("learn", table, "--rule", "hopfield", "-o", tmp_path / "memory.limen")
    page = face(tmp_path / "memory.limen", table)
    assert np.array_equal(pictures(page, ".thumbnail canvas"), letters())


def test_a_generators_samples_have_its_distribution(face):
    page = face("generator")
    says(page, "500 samples")
    mean = float(page.inner_text(".face .place").split()[-1])
    assert mean == pytest.approx(1, abs=0.15)  # three standard errors
    page.fill('.editor [data-k="-1"]', str(gallery.get("generator").network.bias[-1] + 10))
    says(page, "500 samples")
    assert float(page.inner_text(".face .place").split()[-1]) == pytest.approx(mean + 10, abs=0.1)


def test_a_die_has_six_bars(face):
    page = face("die")
    says(page, "500 samples")
    assert page.locator(".face .bar").count() == 6


def test_bars_and_stripes_appear(face):
    page, known = face("boltzmann"), bars_and_stripes().tolist()
    says(page, "12 samples")
    samples = pictures(page, ".sheet canvas").tolist()
    assert sum(each in known for each in samples) >= 9
    assert len(set(map(tuple, samples))) > 5


def test_an_imagined_picture_is_the_networks_own(face):
    page = face("imagine")
    says(page, "12 samples")
    press(page, "sample 3")
    noise = page.locator(".inputs input").evaluate_all("(all) => all.map((f) => Number(f.value))")
    expected = gallery.get("imagine").network(noise).clip(0, None)
    np.testing.assert_allclose(pictures(page)[0], expected / expected.max(initial=1), atol=0.01)


def test_a_digit_is_shown_named_and_cleared(face):
    page, (X, y) = face("rosenblatt"), digits()
    press(page, "Next", "Next")
    np.testing.assert_allclose(pictures(page)[0], X[2] / 16, atol=0.01)
    assert page.inner_text(".answer") == str(y[2])
    press(page, "Clear")
    assert not pictures(page).any()


def test_a_surface_has_a_scale(face):
    low, high = (float(each.split()[-1]) for each in face("bump").inner_text(".scale").split("\n"))
    assert (low, high) == (pytest.approx(0, abs=0.25), pytest.approx(1, abs=0.25))


@pytest.mark.parametrize("name", SAMPLES)
def test_each_sample_gets_its_words(face, name):
    page = face(name)
    for sample, words in SAMPLES[name].items():
        press(page, getattr(sample, "name", sample))
        assert page.inner_text(".face .answer") == words
    if name == "speech":
        page.wait_for_function("() => document.querySelector('audio').duration > 0")
        seconds = page.locator("audio").evaluate("(sound) => sound.duration")
        assert seconds == pytest.approx(soundfile.info(sample).duration, abs=0.01)
    if name == "caption":
        with Image.open(sample) as picture:
            page.wait_for_function(
                "(width) => document.querySelector('.strip img').naturalWidth === width",
                arg=picture.width,
            )


def test_a_typed_sentence_is_translated_as_the_library_does(face):
    net, page = gallery.get("translation").network, face("translation")
    box = page.get_by_label("text", exact=True)
    for text in ("Eighty-One!", "nine hundred and ninety nine thousand, and twelve", "one one"):
        box.fill(text)
        assert [page.inner_text(".face .answer")] == net.predict([text])
    box.fill("ninety cats")
    assert page.inner_text(".face .refusal") == "It has not learned the word “cats”."
    assert page.inner_text(".face .answer") == ""


def test_the_command_takes_a_recording_or_a_text(face):
    page = face("speech", next(iter(SAMPLES["speech"])))
    assert page.inner_text(".face .answer") == "three one four"
    page = face("translation", "twenty one")
    assert page.inner_text(".face .answer") == "vingt et un"
