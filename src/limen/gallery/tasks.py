"""AI tasks are functions: small saved networks, each made by a program in examples/."""

from collections import Counter
from pathlib import Path
from typing import Any, NamedTuple

from limen import api
from limen.gallery.learning import as_row, has_won, moves
from limen.gallery.machine import Machine
from limen.network.network import Network

_FOLDER = Path(__file__).parent / "networks"
_SAMPLES = Path(__file__).parent / "samples"

# For each transcriber, a few inputs that it gets right. examples/transcribers.py makes the
# files: eSpeak NG says the digits, and `imagine` draws the clothes.
SAMPLES: dict[str, dict[Any, str]] = {
    "speech": {
        _SAMPLES / "314.wav": "three one four",
        _SAMPLES / "07.wav": "zero seven",
        _SAMPLES / "4013.wav": "four zero one three",
    },
    "translation": {
        "ninety seven": "quatre vingt dix sept",
        "seventy one thousand and eighty": "soixante et onze mille quatre vingts",
        "two hundred and forty five": "deux cent quarante cinq",
    },
    "caption": {
        _SAMPLES / "outfit.png": "a t-shirt then trousers then a boot",
        _SAMPLES / "shoes.png": "a sneaker then a boot",
        _SAMPLES / "top.png": "a t-shirt",
    },
}


class Games(NamedTuple):
    won: int = 0
    drawn: int = 0
    lost: int = 0

    def __str__(self) -> str:
        return f"{self.won} won, {self.drawn} drawn, {self.lost} lost"


def every_game(net: Network) -> Games:
    """Play tic-tac-toe against every line of play, going first and second.

    The network plays "x". A move into a taken cell loses.
    """
    results = Counter[str]()

    def unfinished(boards: list[str]) -> list[str]:
        for board in boards:
            if not moves(board, "x"):
                won, lost = has_won(board, "x"), has_won(board, "o")
                results["won" if won else "lost" if lost else "drawn"] += 1
        return [board for board in boards if moves(board, "x")]

    boards = ["." * 9, *moves("." * 9, "o")]
    while boards:
        cells = net(list(map(as_row, boards))).argmax(axis=1).tolist()
        played = [f"{b[:k]}x{b[k + 1 :]}" for b, k in zip(boards, cells) if b[k] == "."]
        results["lost"] += len(boards) - len(played)
        boards = unfinished([reply for board in unfinished(played) for reply in moves(board, "o")])
    return Games(**results)


def _saved(name: str, title: str, description: str) -> Machine:
    return Machine(name, title, description, lambda: api.load(_FOLDER / f"{name}.limen"))


MACHINES = [
    _saved(
        "speech",
        "A voice in, its words out",
        "It hears English digits, as in `limen run speech said.wav`. It knows ten words and six "
        "voices, all of men, and so will often mishear yours. The samples are in a synthetic "
        "voice. examples/transcribers.py made it from the Free Spoken Digit Dataset (Zohar "
        "Jackson and others; CC BY-SA 4.0).",
    ),
    _saved(
        "translation",
        "English in, French out",
        "It translates the numbers below a million, and nothing else. Try `limen run translation "
        "ninety seven`. examples/transcribers.py made it from 10,000 numbers that num2words "
        "spelled.",
    ),
    _saved(
        "caption",
        "A picture in, a sentence out",
        "It reads a picture from left to right, and names the things in it. It knows ten kinds of "
        "clothing, light on a black ground and side by side. examples/transcribers.py made it from "
        "Fashion-MNIST (Zalando Research; MIT licence).",
    ),
    _saved(
        "self-play",
        "A position in, a move out",
        "It learned tic-tac-toe from games against itself, and was told only how each one ended. "
        "It loses no line of play, going first or second. examples/self_play.py made it.",
    ),
]
