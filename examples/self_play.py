"""Makes the gallery's `self-play`: python examples/self_play.py self-play.limen [ROUNDS]

A network learns tic-tac-toe by Q-learning, from games against itself. For each cell it gives the
worth of moving there. It is told only how a game ended: any other move is worth the opposite of
what the network itself thinks that the best reply is worth.
"""

import sys

import numpy as np

from limen import Builder
from limen.gallery.tasks import every_game
from limen.learn import MLPRegressor

ROUNDS = int(sys.argv[2]) if sys.argv[2:] else 80
GAMES, PASSES, RATE = 500, 10, 0.003  # a round plays so many games, and then learns from all so far
CURIOSITY = 0.5  # the share of moves that are made at random
DISCOUNT = 0.9  # so that a quick win is better than a slow one
TAKEN = 10  # what a cell loses in worth by being taken
LINES = [[0, 1, 2], [3, 4, 5], [6, 7, 8], [0, 3, 6], [1, 4, 7], [2, 5, 8], [0, 4, 8], [2, 4, 6]]

chance = np.random.default_rng(0)
model = MLPRegressor((128, 64), learning_rate_init=RATE, alpha=0, scale=False, batch_size=64)
model.partial_fit(np.zeros((1, 18)), np.zeros((1, 9)))


def free(boards):
    """A board has nine inputs for the marks of the side to move, and nine for the other's."""
    return ~(boards[:, :9] | boards[:, 9:])


def worth(boards):
    return model.predict(boards) - TAKEN * ~free(boards)


def after(boards, cells):
    """The boards as the other side sees them, who has won, and which games are over."""
    marks = boards[:, :9] | (np.arange(9) == cells[:, None])
    boards, won = np.hstack([boards[:, 9:], marks]), marks[:, LINES].all(axis=2).any(axis=1)
    return boards, won, won | ~free(boards).any(axis=1)


def play():
    """Each (board, cell) of some games."""
    boards = np.zeros((GAMES, 18), bool)
    while len(boards):
        any_free = (chance.random((len(boards), 9)) + free(boards)).argmax(axis=1)
        is_curious = chance.random(len(boards)) < CURIOSITY
        cells = np.where(is_curious, any_free, worth(boards).argmax(axis=1))
        yield np.column_stack([boards, cells])
        boards, _, over = after(boards, cells)
        boards = boards[~over]


def learn(memory):
    boards, cells = memory[:, :18].astype(bool), memory[:, 18]
    replies, won, over = after(boards, cells)
    different, rows = np.unique(boards, axis=0, return_inverse=True)
    found = np.where(over, won, -DISCOUNT * worth(replies).max(axis=1))
    for _ in range(PASSES):
        targets = model.predict(different)  # a move that was never tried teaches nothing
        targets[rows, cells] = found
        model.partial_fit(different, targets)


def player():
    """The learned layers, and on top of them nine units of which the best free cell's wins."""
    builder = Builder()
    board = [builder.input(f"{side}{cell}") for side in ("mine", "yours") for cell in range(9)]
    *hidden, (weights, bias) = zip(model.coefs_, model.intercepts_)
    units = board
    for own_weights, own_bias in hidden:
        units = builder.layer(units, own_weights.T, own_bias, "relu")
    moves = builder.layer(units, weights.T, bias, "winner", names=[f"move{k}" for k in range(9)])
    builder.connect(moves, board, -TAKEN * np.tile(np.eye(9, dtype=weights.dtype), 2))
    for move in moves:
        builder.output(move)
    return builder.build()


memory = np.zeros((0, 19), int)
for done in range(ROUNDS):
    memory = np.unique(np.vstack([memory, *play()]), axis=0)
    model.set_params(learning_rate_init=RATE * (1 - done / ROUNDS))
    learn(memory)
net = player()
print(f"{net!r} after {ROUNDS * GAMES:,} games, against every line of play: {every_game(net)}")
if sys.argv[1:]:
    net.save(sys.argv[1])
