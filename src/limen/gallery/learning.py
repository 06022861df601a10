"""Machines that learn, and a game that is solved. Each loads its libraries when it is made."""

from functools import cache
from typing import Any

from limen.gallery.machine import Machine, built
from limen.logic import Logic
from limen.network.network import Network

Board = str  # nine of "x" (the machine's), "o" and "."
NAND = [[0, 0], [0, 1], [1, 0], [1, 1]], [1, 1, 1, 0]
WORKED_EXAMPLE = [0.05, 0.10], [0.01, 0.99]  # the row and the targets of `backpropagation`
_TWO_TWO_TWO = """real inputs: i1, i2
h1 = sigmoid(0.15*i1 + 0.20*i2 + 0.35)
h2 = sigmoid(0.25*i1 + 0.30*i2 + 0.35)
o1 = sigmoid(0.40*h1 + 0.45*h2 + 0.60)
o2 = sigmoid(0.50*h1 + 0.55*h2 + 0.60)
outputs: o1, o2"""
_LINES = ["012", "345", "678", "036", "147", "258", "048", "246"]


def has_won(board: Board, mark: str) -> bool:
    return any(all(board[int(cell)] == mark for cell in line) for line in _LINES)


def moves(board: Board, mark: str) -> list[Board]:
    over = has_won(board, "x") or has_won(board, "o")
    return [board[:k] + mark + board[k + 1 :] for k in range(9) if board[k] == "." and not over]


def as_row(board: Board) -> list[bool]:
    return [cell == mark for mark in "xo" for cell in board]


@cache
def _worth(board: Board, mark: str) -> int:
    """To the machine, with best play and this mark to move."""
    best, other = (max, "o") if mark == "x" else (min, "x")
    outcome = has_won(board, "x") - has_won(board, "o")
    return best((_worth(after, other) for after in moves(board, mark)), default=outcome)


def _tic_tac_toe() -> Logic:
    """A best move in each position that the machine can meet, going first or second."""
    waiting, chosen = ["." * 9, *moves("." * 9, "o")], {}
    for board in waiting:
        if board not in chosen and (options := moves(board, "x")):
            chosen[board] = max(
                options, key=lambda after: (_worth(after, "o"), has_won(after, "x"))
            )
            waiting += moves(chosen[board], "o")
    return Logic.from_table(
        [as_row(board) for board in chosen],
        [[a != b for a, b in zip(*pair)] for pair in chosen.items()],
        inputs=[f"{side}{cell}" for side in ("mine", "yours") for cell in range(9)],
        outputs=[f"move{cell}" for cell in range(9)],
        missing="dont-care",
    )


def nand_learner() -> Any:
    from limen.learn import Perceptron

    return Perceptron(textbook=True).fit(*NAND)


def digits() -> Any:
    from sklearn.datasets import load_digits

    return load_digits(return_X_y=True)


def _rosenblatt() -> Network:
    from limen.learn import Rosenblatt

    return Rosenblatt(300, patch=4).fit(*digits()).network_


def _digit_two() -> Network:
    from limen.learn import MLPClassifier

    X, y = digits()
    return MLPClassifier(8, "sigmoid", max_iter=60, learning_rate_init=0.01).fit(X, y == 2).network_


MACHINES = [
    Machine(
        "perceptron",
        "A unit that learns",
        "On each mistake, w += rate * (d - y) * x. These weights are what it makes of NAND. On "
        "separable data it stops after at most (R / margin)^2 mistakes; on XOR it cycles.",
        lambda: nand_learner().network_,
        lambda: Logic("~(x0 & x1)"),
    ),
    Machine(
        "rosenblatt",
        "The machine of 1958",
        "64 sensory units see a digit of 8 by 8 pixels, each from 0 to 16. 300 association units "
        "are wired to them at random and never change. Only the ten response units learn, and one "
        "of them wins.",
        _rosenblatt,
    ),
    Machine(
        "backpropagation",
        "One step of learning, by hand",
        "On (0.05, 0.10) this network gives 0.751 and 0.773, where 0.01 and 0.99 are wanted. The "
        "chain rule carries that error back to every weight, and each moves against its gradient. "
        "See every number with `limen step backpropagation i1=0.05 i2=0.10 --target 0.01,0.99`.",
        lambda: Network.parse(_TWO_TWO_TWO),
    ),
    Machine(
        "digit-two",
        "Where the 2s lie",
        "A digit of 8 by 8 pixels is a point in 64 dimensions, and the 2s fill a region there. "
        "This network has learned that region. Its sigmoid output is the probability of a 2.",
        _digit_two,
    ),
    built(
        "tic-tac-toe",
        "A game is a function",
        "From a position, in which cells are numbered by rows, to a move. It is built from the "
        "solved game, and so never loses, whether it goes first or second.",
        _tic_tac_toe,
        effort=0,
    ),
]
