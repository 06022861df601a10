"""A network that reads text as a deterministic finite automaton (DFA): a look-up a letter."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, final

import numpy as np

from limen.engines.packing import pack, unpack
from limen.support.jit import compilable, fastest
from limen.support.numbers import Array

if TYPE_CHECKING:
    from limen.engines.runner import Runner

_MOST_STEPS, _MOST_CELLS, _MOST_ROUNDS = 1 << 16, 1 << 24, 512
_BLOCK_LETTERS = 1 << 20
_PYTHON_SECONDS = 1e-6  # a letter


@compilable
def _walk(table: Array, kinds: Array, codes: Array, ends: Array, steps: Array, step: int) -> int:
    """Note the last step of each text that ends among these letters. Gives the step under way."""
    place = 0
    for text in range(len(ends) + 1):
        while place < (ends[text] if text < len(ends) else len(codes)):
            step = table[step] + kinds[codes[place]]
            place += 1
        if text < len(ends):
            steps[text], step = step, -1
    return step


@final
@dataclass(frozen=True, eq=False)
class Dfa:
    """A step is a state and a kind of letter. The last entries are for before the first step."""

    table: Array  # for each step, the first step of the state that it leads to
    answers: Array  # for each step, the first output
    kinds: Array  # for each code point

    @classmethod
    def of(cls, runner: Runner) -> Dfa | None:
        """For a Boolean network with delays of one tick. None if it has too many states."""
        net, alphabet = runner.net, runner.alphabet
        letters, kinds = np.unique(alphabet.rows, axis=0, return_inverse=True)
        start = np.array([net.signal_initial], bool)
        fresh = unpack(runner.clocked.past(start), 1)
        numbers, table, answers = {fresh.tobytes(): 0}, [], []
        for _ in range(_MOST_ROUNDS):
            steps = len(numbers) * len(letters)
            if steps > _MOST_STEPS or steps * len(net.signals) > _MOST_CELLS:
                break
            past = np.ascontiguousarray(pack(fresh.repeat(len(letters), axis=0)))
            Y = np.empty((len(fresh) * len(letters), 1, len(net.outputs)), bool)
            run_bits = runner.for_bits.choose(len(Y))
            run_bits(np.tile(letters, (len(fresh), 1))[:, None], past, 0, Y)
            after, known = unpack(past, len(Y)), len(numbers)
            found = [numbers.setdefault(state.tobytes(), len(numbers)) for state in after]
            table += found
            answers += Y[:, 0, 0].tolist()
            distinct, firsts = np.unique(found, return_index=True)
            if not len(fresh := after[firsts[distinct >= known]]):
                spans = np.diff([*alphabet.starts, 0x110000])
                return cls(
                    np.array([*table, 0], np.int32) * np.int32(len(letters)),
                    np.array([*answers, start[0, net.output_signals[0]]]),
                    kinds.ravel().astype(np.uint16).repeat(spans),
                )
        return None

    def __call__(self, texts: Sequence[str]) -> Array:
        whole, ends = "".join(texts), np.cumsum([*map(len, texts)])
        steps, step, done = np.empty(len(texts), np.int32), -1, 0
        walk = fastest(_walk, _PYTHON_SECONDS * (len(whole) + len(texts)))
        for start in range(0, len(whole) + 1, _BLOCK_LETTERS):
            block = whole[start : start + _BLOCK_LETTERS].encode("utf-32-le", "surrogatepass")
            last = np.searchsorted(ends, start + len(block) // 4, "right")
            own = np.frombuffer(block, "<u4"), ends[done:last] - start, steps[done:last]
            step, done = walk(self.table, self.kinds, *own, step), int(last)
        return self.answers[steps]
