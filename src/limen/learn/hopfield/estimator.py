"""Recall in Hopfield's memory: each unit takes the sign of its field, and the energy falls."""

from collections.abc import Mapping
from typing import Any, ClassVar, Self, final

import numpy as np

from limen.learn import allowed
from limen.learn.base import Learner
from limen.learn.errors import DataError
from limen.learn.hopfield.memory import RULES, Memory
from limen.learn.rows import dense
from limen.network.encoding import Encoding
from limen.network.network import Network
from limen.support.jit import compilable, fastest
from limen.support.numbers import Array

_PYTHON_SECONDS = 1e-7  # for each weight and cue, in a recall


@compilable
def _sweep(weights: Array, states: Array, fields: Array, moving: Array) -> None:
    """Update each unit of each moving cue in turn. Fields change only when one flips."""
    for cue in range(len(states)):
        if not moving[cue]:
            continue
        state, field = states[cue], fields[cue]
        moving[cue] = False
        for unit in range(len(state)):
            change = np.float32((1 if field[unit] >= 0 else -1) - state[unit])
            if change:
                state[unit] += change
                moving[cue] = True
                row = weights[unit]
                for other in range(len(field)):
                    field[other] += change * row[other]


@final
class Hopfield(Learner):
    """A memory that mends a damaged pattern.

    Patterns are made of two values, such as 0 and 1, -1 and 1, or 0 and 255. In a cue, NaN is an
    unknown bit, and so is 0 among +-1.

    Parameters
    ----------
    rule : {"pseudo-inverse", "hebb", "storkey"}
        The first keeps correlated patterns too.
    update : {"asynchronous", "synchronous"}
        Whether the units are updated in turn, or all at once.
    max_iter : int
        The most sweeps in a recall.
    random_state : int, RandomState or None
        Not used, since nothing here is random.

    Attributes
    ----------
    network_ : Network
        A tick is one sweep. Give a cue with `load` on for a tick, and then silence.
    coef_ : array of shape (units, units)
    patterns_ : array
    history_ : list of float
        The share of patterns that were stable after each batch.

    Examples
    --------
    >>> memory = Hopfield().fit([[1, 1, 1, 0, 0, 0], [1, 0, 1, 0, 1, 0]])
    >>> memory.predict([[1, 1, np.nan, 0, 0, np.nan]]).tolist()
    [[1, 1, 1, 0, 0, 0]]
    """

    _encodes = False
    _allowed: ClassVar[Mapping[str, allowed.Allowed]] = {
        "rule": allowed.one_of(*RULES),
        "update": allowed.one_of("asynchronous", "synchronous"),
        "max_iter": allowed.COUNT,
    }

    def __init__(
        self,
        rule: str = "pseudo-inverse",
        *,
        update: str = "asynchronous",
        max_iter: int = 200,
        random_state: Any = 0,
    ) -> None:
        self.rule = rule
        self.update = update
        self.max_iter = max_iter
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Store the rows of X as patterns.

        Parameters
        ----------
        X : array_like of shape (patterns, units)
        y : ignored

        Returns
        -------
        self
        """
        self.history_: list[float] = []
        return self._store(dense(self._to_learn(X, reset=True)))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Store these patterns too.

        Parameters
        ----------
        X : array_like of shape (patterns, units)
        y : ignored

        Returns
        -------
        self
        """
        if not hasattr(self, "patterns_"):
            return self.fit(X)
        return self._store(np.vstack([self.patterns_, dense(self._to_learn(X, reset=False))]))

    def _store(self, patterns: Array) -> Self:
        memory = self._memory = Memory.of(patterns, self.rule)
        self.patterns_ = np.where(patterns == memory.on, memory.on, memory.off)
        self.history_.append(memory.stable)
        return self

    @property
    def coef_(self) -> Array:
        """The weights between the units."""
        return self._memory.weights * np.float64(self._memory.unit)

    def _states(self, X: Any) -> Array:
        X = dense(self._to_use(X, ensure_all_finite="allow-nan"))
        off, on = self._memory.off, self._memory.on
        if not (np.isin(X, (off, 0, on)) | np.isnan(X)).all():
            raise DataError(f"cues are made of {off} and {on}, as the patterns were")
        return (on == X).astype(np.float32) - (off == X)

    def energy(self, X: Any) -> Array:
        """Give the energy of each row of X, as a state.

        Parameters
        ----------
        X : array_like of shape (states, units)

        Returns
        -------
        ndarray of shape (states,)
        """
        states = self._states(X)
        return self._energies(states, states @ self._memory.weights)

    def _energies(self, states: Array, fields: Array) -> Array:
        return -self._memory.unit * np.einsum("ij,ij->i", states, fields, dtype=float) / 2

    def predict(self, X: Any) -> Array:
        """Give the state at which each cue comes to rest, in the patterns' two values.

        Parameters
        ----------
        X : array_like of shape (cues, units)

        Returns
        -------
        ndarray of shape (cues, units)
        """
        return self.recall(X)[0]

    def recall(self, X: Any) -> tuple[Array, Array, Array]:
        """Let each cue, a row of X, settle.

        Parameters
        ----------
        X : array_like of shape (cues, units)

        Returns
        -------
        states : array of shape (cues, units)
        periods : array of shape (cues,)
            1 at rest, 2 in a synchronous cycle, and 0 if `max_iter` came first.
        energies : array of shape (sweeps + 1, cues)
        """
        states, weights = self._states(X), self._memory.weights
        fields, moving, before = states @ weights, np.ones(len(states), bool), None
        periods, energies = np.zeros(len(states), int), [self._energies(states, fields)]
        sweep = fastest(_sweep, _PYTHON_SECONDS * states.size * len(weights))
        while len(energies) <= self.max_iter and not periods.all():
            if self.update == "asynchronous":
                sweep(weights, states, fields, moving)
                periods = np.where(moving, 0, 1)
            else:
                signs = np.where(fields >= 0, np.float32(1), np.float32(-1))
                after = np.where(periods[:, None], states, signs)
                rests, returns = (after == states).all(axis=1), (after == before).all(axis=1)
                periods = np.select([periods > 0, rests, returns], [periods, 1, 2])
                before, states, fields = states, after, after @ weights
            energies.append(self._energies(states, fields))
        return np.where(states > 0, self._memory.on, self._memory.off), periods, np.array(energies)

    def _network(self, encoding: Encoding) -> Network:
        return self._memory.network(encoding.inputs, self.update == "synchronous")
