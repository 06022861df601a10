"""Hopfield's associative memory: each unit takes the sign of its field, and the energy falls."""

from collections.abc import Sequence
from typing import Any, Self, final

import numpy as np

from limen.learn.base import DataError, Learner, dense
from limen.network.builder import Builder, fresh_names
from limen.support.jit import compilable, compiled
from limen.support.numbers import Array

_LARGEST_FIELD = 1 << 23  # weights are whole numbers, whose sums float32 then holds exactly
_PYTHON_CELLS = 1 << 18


@compilable
def _sweep(weights: Array, states: Array, fields: Array, moving: Array) -> None:
    """Update each unit in turn. Fields change only when one flips."""
    for cue in range(len(states)):
        state, field, was_moving = states[cue], fields[cue], moving[cue]
        moving[cue] = False
        for unit in range(len(state) if was_moving else 0):
            change = np.float32((1 if field[unit] >= 0 else -1) - state[unit])
            if change:
                state[unit], moving[cue], row = state[unit] + change, True, weights[unit]
                for other in range(len(field)):
                    field[other] += change * row[other]


@final
class Hopfield(Learner):
    """`rule` is "pseudo-inverse", which keeps correlated patterns, "hebb" or "storkey".

    Patterns are 0/1 or +-1. In a cue, NaN is an unknown bit, and so is 0 among +-1.

    >>> memory = Hopfield().fit([[1, 1, 1, 0, 0, 0], [1, 0, 1, 0, 1, 0]])
    >>> memory.predict([[1, 1, np.nan, 0, 0, np.nan]]).tolist()
    [[1, 1, 1, 0, 0, 0]]
    """

    _real_inputs = False

    def __init__(
        self,
        rule: str = "pseudo-inverse",
        *,
        update: str = "asynchronous",
        max_iter: int = 200,
        random_state: Any = 0,
    ) -> None:
        self.rule, self.update, self.max_iter, self.random_state = (
            rule,
            update,
            max_iter,
            random_state,
        )

    def fit(self, X: Any, y: Any = None) -> Self:
        self.history_: list[float] = []
        return self._store(dense(self._to_learn(X, reset=True)))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        if not hasattr(self, "patterns_"):
            return self.fit(X)
        return self._store(np.vstack([self.patterns_, dense(self._to_learn(X, reset=False))]))

    def _store(self, patterns: Array) -> Self:
        self._require("rule", ("pseudo-inverse", "hebb", "storkey"))
        self._require("update", ("asynchronous", "synchronous"))
        self._require("max_iter", least=1)
        self._off = -1 if (patterns == -1).any() else 0
        if not np.isin(patterns, (self._off, 1)).all():
            raise DataError("patterns are made of 0 and 1, or of -1 and 1")
        S, size = np.where(patterns == 1, 1.0, -1.0), patterns.shape[1]
        weights = size * np.linalg.pinv(S, 1e-10) @ S if self.rule == "pseudo-inverse" else S.T @ S
        if self.rule == "storkey":
            weights[:] = 0
            for s in S:
                local = (weights @ s)[:, None] - weights * s  # unit i's field, without unit j
                weights += np.outer(s, s) - (s[:, None] * local.T + local * s) / size
                np.fill_diagonal(weights, 0)
        np.fill_diagonal(weights, 0)
        scale = 2.0 ** np.floor(np.log2(_LARGEST_FIELD / (1 + abs(weights).sum(axis=1).max())))
        self._weights = np.round(scale * (weights + weights.T) / 2).astype(np.float32)
        self.patterns_, self.coef_ = patterns.astype(int), self._weights / (scale * size)
        self.history_.append(float(((S @ self._weights >= 0) == (S > 0)).all(axis=1).mean()))
        return self

    def _states(self, X: Any) -> Array:
        X = dense(self._to_use(X, ensure_all_finite="allow-nan"))
        if not (np.isin(X, (self._off, 0, 1)) | np.isnan(X)).all():
            raise DataError(f"cues are made of {self._off} and 1, as the patterns were")
        return (X == 1).astype(np.float32) - (self._off == X)

    def energy(self, X: Any) -> Array:
        states = self._states(X)
        return -((states @ self.coef_.astype(float)) * states).sum(axis=1) / 2

    def predict(self, X: Any) -> Array:
        """Where each cue comes to rest, in the patterns' coding."""
        return self.recall(X)[0]

    def recall(self, X: Any) -> tuple[Array, Array, Array]:
        """The last states; each one's period; and the energies, (sweeps + 1, cues).

        The period is 1 at rest, 2 in a synchronous cycle, and 0 if `max_iter` came first.
        """
        states, weights, energies = self._states(X), self._weights, []
        fields, moving, before = states @ weights, np.ones(len(states), bool), None
        periods = np.zeros(len(states), int)
        sweep = _sweep if states.size * len(weights) < _PYTHON_CELLS else compiled(_sweep)
        unit = abs(self.coef_).max() / (abs(weights).max() or 1)
        for number in range(self.max_iter + 1):
            energies.append(np.einsum("ij,ij->i", states, fields, dtype=float) * unit / -2)
            if periods.all() or number == self.max_iter:
                break
            if self.update == "asynchronous":
                sweep(weights, states, fields, moving)
                periods = 1 - moving
                continue
            after = np.where(periods[:, None], states, np.where(fields >= 0, 1, -1)).astype(
                np.float32
            )
            found = np.select(
                [(after == states).all(axis=1), (after == before).all(axis=1)], [1, 2]
            )
            periods, before, states = np.where(periods, periods, found), states, after
            fields = states @ weights
        return np.where(states > 0, 1, self._off), periods, np.array(energies)

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        """A tick is one sweep. Give a cue with `load` on for a tick, and then silence."""
        taken, weights = set(inputs), self._weights.astype(int)
        load = builder.input(
            next(name for n in range(len(taken) + 1) if (name := "load" + "_" * n) not in taken)
        )
        units = [name for name, _ in zip(fresh_names({*taken, load}), inputs)]
        for own, (cue, row) in enumerate(zip(inputs, weights.tolist())):
            force, done = sum(map(abs, row)) + 1, own * (self.update == "asynchronous")
            terms: dict[Any, int] = {
                (name, int(k >= done)): 2 * w for k, (name, w) in enumerate(zip(units, row))
            }
            builder.output(
                builder.threshold(
                    terms | {cue: 2 * force, load: -force}, sum(row), name=units[own]
                ),
                cue,
            )
        return {}
