"""Pattern: a regular expression, as a specification in time."""

import random
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, final

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.sequential import System
from limen.circuits.truth_tables import as_integer
from limen.circuits.xag import Gates
from limen.logic.glushkov import START, PositionAutomaton
from limen.logic.position_units import OUTPUT, as_circuit, as_network
from limen.network.alphabet import Alphabet
from limen.network.network import Network
from limen.support.errors import OptionError, excerpt
from limen.support.numbers import Array
from limen.support.options import checked_effort
from limen.verify import driver, miter, sec
from limen.verify.matching import match_inputs
from limen.verify.problem import Mismatch, Outcome, Problem, Prover, Witness
from limen.verify.product_machine import Side
from limen.verify.spec import Spec


@final
class Pattern(Spec):
    """A regular expression, as a specification in time.

    The network reads a character a tick, and says whether the text so far is a full match. It has
    an input for each class of characters.

    Parameters
    ----------
    pattern : str or re.Pattern
        As in Python's `re`, but without back-references, lookarounds and inner anchors.
    flags : int, optional
        Those of `re`, such as `re.IGNORECASE`.

    Raises
    ------
    ReadError
        If the pattern is malformed, or uses what no finite automaton can do.

    Examples
    --------
    >>> spec = Pattern("(a|b)*abb")
    >>> net = spec.construct()
    >>> net.run(spec.encode("abba"))[:, 0].tolist(), net.matches("babb")
    ([False, False, True, False], True)
    """

    build_options = ("method", "effort")
    boolean_inputs = True

    def __init__(self, pattern: str | re.Pattern[str], flags: int = 0) -> None:
        if isinstance(pattern, re.Pattern):
            flags |= pattern.flags
            pattern = pattern.pattern
        if not isinstance(pattern, str):
            raise OptionError(f"a pattern is text, not {excerpt(pattern)}")
        self.pattern, self._automaton = pattern, PositionAutomaton(pattern, flags)
        self.inputs, self.outputs = tuple(self._automaton.names.values()), (OUTPUT,)
        self._classes = list(self._automaton.names)
        self._alphabet = Alphabet(self._classes)

    def __repr__(self) -> str:
        return f"<Pattern: {excerpt(self.pattern)}>"

    def _facts(self) -> dict[str, str]:
        return super()._facts() | {"pattern": self.pattern}

    def encode(self, text: str) -> Array:
        """Turn a text into input for `net.run`.

        Parameters
        ----------
        text : str

        Returns
        -------
        ndarray of bools, of shape (len(text), inputs)
        """
        return self._alphabet.encode(text)

    def near_matches(self, count: int, length: int) -> list[str]:
        """Texts from random walks through the automaton. Every second one has a character changed.

        Random texts would seldom match. These are the same at every call.

        @private
        """
        chance, states = random.Random(0), self._automaton.states
        followers: list[list[int]] = [[] for _ in states]
        for index, state in enumerate(states):
            for source in state.sources:
                followers[source].append(index)
        any_class = [chr(start) for start in self._alphabet.starts.tolist()]
        texts = []
        for number in range(count):
            text, here = list[str](), START
            while len(text) < length and followers[here]:
                here = chance.choice(followers[here])
                if ranges := states[here].characters:
                    text.append(chr(chance.randint(*chance.choice(ranges))))
            if text and number % 2:
                text[chance.randrange(len(text))] = chance.choice(any_class)
            texts.append("".join(text + chance.choices(any_class, k=length - len(text))))
        return texts

    def construct(self, **options: Any) -> Network:
        if options.get("method") not in (None, "textbook"):
            raise OptionError("a pattern has one construction, Glushkov's, which is the textbook's")
        effort = max(1, checked_effort(options.get("effort", 1)))
        net = as_network(self._automaton)
        return replace(net, verdict=self.verify(net, effort=effort))

    def match(self, net: Network, by_position: bool = False) -> tuple[list[int], list[int]]:
        """A network with an alphabet has inputs of its own. Any other has the pattern's.

        @private
        """
        if len(net.outputs) > 1 and OUTPUT not in net.outputs:
            raise OptionError("the network needs one output, or one named match")
        outputs = [net.outputs.index(OUTPUT) if len(net.outputs) > 1 else 0]
        if net.alphabet is not None:
            return list(range(len(net.inputs))), outputs
        return match_inputs(net, self, by_position), outputs

    def provers(self) -> Sequence[Prover]:
        return self._by_empty_text, self._by_product_machine

    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        assert witness.text is not None and witness.tick is not None
        expected = np.array([self._automaton.takes_empty])
        if witness.text:
            steps = self.encode(witness.text).astype(int)
            expected, _ = sec.expected_at(self.machine, problem.net, steps, witness.tick)
        return problem.wrong_bits(expected, miter.as_bits(problem.net, values))

    def _by_empty_text(self, problem: Problem[Any]) -> Outcome:
        """No tick reads the empty text, so the product machine says nothing of it."""
        net = problem.net
        if net.alphabet is None or list(problem.outputs) != [0]:
            return None
        # As in `Network.matches`, a late network reads spaces until it has answered.
        spaces = net.encode(" " * max(0, net.latency - net.period + 1))
        witness = Witness(spaces, len(spaces) - 1, "", "by the empty text")
        return witness if driver.replay(problem, witness) else None

    def _by_product_machine(self, problem: Problem[Any]) -> Outcome:
        net = problem.net
        own = net.alphabet or [self._classes[place] for place in problem.inputs]
        joint = Alphabet([*self._classes, *own])
        # The proof ranges over the kinds of character, numbered in binary.
        kinds, kind_of = np.unique(joint.rows, axis=0, return_inverse=True)
        width = (len(kinds) - 1).bit_length()
        numbering = Circuit([""] * width)
        tables = numbering.table(
            [as_integer(column) for column in np.resize(kinds, (1 << width, kinds.shape[1])).T]
        )

        def feed(gates: Gates, bits: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
            literals = numbering.graph.lower(gates, bits)
            found = [literals[signal] for signal in tables]
            return found[: len(self._classes)], found[len(self._classes) :]

        outcome = sec.compare(problem, self.machine, width, feed)
        if not isinstance(outcome, sec.Failure):
            return outcome
        numbers = [as_integer(np.array(row[::-1], bool)) % len(kinds) for row in outcome.rows]
        text = "".join(_plainest(joint, kind_of.ravel() == number) for number in numbers)
        return outcome.witness(net, self.machine, kinds[numbers, len(self._classes) :], text)

    @cached_property
    def machine(self) -> Side:
        """The automaton as one side of a product machine."""
        return Side(System.of(as_circuit(self._automaton)))


def _plainest(alphabet: Alphabet, chosen: Array) -> str:
    """A character from these stretches of the alphabet: a letter or a digit, if they have one."""
    usual = [*map(ord, "abcxyz0123ABC"), *range(32, 127)]
    places = np.searchsorted(alphabet.starts, usual, "right") - 1
    for code, place in zip(usual, places):
        if chosen[place]:
            return chr(code)
    return chr(alphabet.starts[chosen][0])
