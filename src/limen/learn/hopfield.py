"""Hopfield's associative memory: each unit takes the sign of its field, and the energy falls."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, Self, final

import numpy as np

from limen.learn import allowed
from limen.learn.base import Learner
from limen.learn.errors import DataError
from limen.learn.rows import dense
from limen.network.builder import Builder, fresh_names
from limen.network.encoding import Encoding
from limen.network.network import Network
from limen.support.jit import compilable, compiled
from limen.support.numbers import Array

_LARGEST_FIELD = 1 << 23  # weights are whole numbers, whose sums float32 then holds exactly
_PYTHON_CELLS = 1 << 18
_NEGLIGIBLE = 1e-10  # of the largest singular value


def hebb(patterns: Array) -> Array:
    """The weights that store rows of +-1: each is how often its two units agree."""
    return patterns.T @ patterns


def pseudo_inverse(patterns: Array) -> Array:
    """The projection onto the patterns' span, in which even correlated ones are at rest."""
    _, strengths, axes = np.linalg.svd(patterns.astype(float), full_matrices=False)
    span = axes[strengths > _NEGLIGIBLE * strengths[0]] * np.sqrt(patterns.shape[1])
    return hebb(span.astype(patterns.dtype))


def storkey(patterns: Array) -> Array:
    """Hebb's rule, less what the patterns so far already make of each new one."""
    weights = np.zeros((patterns.shape[1],) * 2)
    for s in patterns:
        local = (weights @ s)[:, None] - weights * s  # unit i's field, without unit j
        weights += np.outer(s, s) - (s[:, None] * local.T + local * s) / len(s)
        np.fill_diagonal(weights, 0)
    return (weights + weights.T) / 2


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


_RULES = {"pseudo-inverse": pseudo_inverse, "hebb": hebb, "storkey": storkey}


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
        "rule": allowed.one_of(*_RULES),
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
        """Store the rows of X as patterns. y is not used."""
        self.history_: list[float] = []
        return self._store(dense(self._to_learn(X, reset=True)))

    def partial_fit(self, X: Any, y: Any = None) -> Self:
        """Store these patterns too."""
        if not hasattr(self, "patterns_"):
            return self.fit(X)
        return self._store(np.vstack([self.patterns_, dense(self._to_learn(X, reset=False))]))

    def _store(self, patterns: Array) -> Self:
        self._off, self._on = _two_values(patterns)
        self.patterns_ = np.where(patterns == self._on, self._on, self._off)
        signs = np.where(patterns == self._on, np.float32(1), np.float32(-1))
        weights = _RULES[self.rule](signs)
        np.fill_diagonal(weights, 0)
        largest_field = 1 + max(abs(row).sum() for row in weights)
        scale = 2.0 ** int(np.log2(_LARGEST_FIELD / largest_field))
        weights *= scale
        self._weights = weights.round(out=weights).astype(np.float32, copy=False)
        self._unit = 1 / (scale * len(weights))  # what a whole weight of 1 is in `coef_`
        is_stable = ((signs @ self._weights >= 0) == (signs > 0)).all(axis=1)
        self.history_.append(float(is_stable.mean()))
        return self

    @property
    def coef_(self) -> Array:
        """The weights between the units."""
        return self._weights * np.float64(self._unit)

    def _states(self, X: Any) -> Array:
        X = dense(self._to_use(X, ensure_all_finite="allow-nan"))
        if not (np.isin(X, (self._off, 0, self._on)) | np.isnan(X)).all():
            raise DataError(f"cues are made of {self._off} and {self._on}, as the patterns were")
        return (self._on == X).astype(np.float32) - (self._off == X)

    def energy(self, X: Any) -> Array:
        """Give the energy of each row of X, as a state."""
        states = self._states(X)
        return self._energies(states, states @ self._weights)

    def _energies(self, states: Array, fields: Array) -> Array:
        return -self._unit * np.einsum("ij,ij->i", states, fields, dtype=float) / 2

    def predict(self, X: Any) -> Array:
        """Give the state at which each cue comes to rest, in the patterns' two values."""
        return self.recall(X)[0]

    def recall(self, X: Any) -> tuple[Array, Array, Array]:
        """Let each cue, a row of X, settle.

        Returns
        -------
        states : array of shape (cues, units)
        periods : array of shape (cues,)
            1 at rest, 2 in a synchronous cycle, and 0 if `max_iter` came first.
        energies : array of shape (sweeps + 1, cues)
        """
        states, weights = self._states(X), self._weights
        fields, moving, before = states @ weights, np.ones(len(states), bool), None
        periods, energies = np.zeros(len(states), int), [self._energies(states, fields)]
        sweep = _sweep if states.size * len(weights) < _PYTHON_CELLS else compiled(_sweep)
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
        return np.where(states > 0, self._on, self._off), periods, np.array(energies)

    def _network(self, encoding: Encoding) -> Network:
        builder = Builder()  # with `load`, its inputs are not just the table's columns
        cues = [builder.input(name) for name in encoding.inputs]
        return builder.build(**self._add_units(builder, cues))

    def _add_units(self, builder: Builder, inputs: Sequence[str]) -> dict[str, Any]:
        load = "load"
        while load in inputs:
            load += "_"
        builder.input(load)
        # Over values of 0 and 1, a field of +-1 states is twice the sum, less all the weights.
        units = []
        for cue, name, row in zip(inputs, fresh_names({*inputs, load}), self._weights):
            force = int(abs(row).sum()) + 1  # more than any field
            terms = {cue: 2 * force, load: -force}
            units.append(builder.threshold(terms, int(row.sum()), name=name))
            builder.output(name, cue)
        doubled = 2 * self._weights
        if self.update == "asynchronous":  # the units before each one have had their turn
            builder.connect(units, units, np.tril(doubled))
            doubled[np.tri(len(units), dtype=bool)] = 0
        builder.connect(units, units, doubled, delay=1)
        return {}


def _two_values(patterns: Array) -> tuple[Any, Any]:
    """What stands for off, and for on."""
    low, high = float(patterns.min()), float(patterns.max())
    if low == high:
        low, high = (0, high) if high > 0 else (low, 1)
    if not ((patterns == low) | (patterns == high)).all():
        raise DataError("patterns are made of two values, such as 0 and 1, or -1 and 1")
    return (int(low), int(high)) if low % 1 == high % 1 == 0 else (low, high)
