"""Making a network unit by unit, or layer by layer."""

import itertools
import math
from array import array
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.activations import BOOLEAN, GROUPED, STEPS, Activation
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.network.wiring import Connections, DenseBlock, Wiring
from limen.support import limits
from limen.support.errors import LimenError, NetworkError, excerpt, listed
from limen.support.numbers import (
    FLOAT_INTEGERS,
    Array,
    Exact,
    Number,
    as_float,
    exact,
    survives_float,
)

Source = str | tuple[str, int]  # a signal's name, or (name, delay in ticks)
Weights = Mapping[Any, Number]  # from Source

_LAYER_NEEDS = "a layer needs a matrix of weights and a bias for each row"


class _Unit(NamedTuple):
    name: str
    activation: Activation
    weights: Weights
    bias: Number
    unless: tuple[Source, ...] = ()
    note: str = ""
    initial: float = 0
    single: bool = False


class _Matrix(NamedTuple):
    units: tuple[str, ...]
    sources: tuple[str, ...]
    weights: Array  # of floats, or of integers that floats cannot hold
    delay: int


@final
class Builder:
    """Makes a network in code, unit by unit or layer by layer.

    A signal is its name: each method that adds some returns their names, for use in later calls.
    Where weights are a mapping, a key is a name, or (name, delay in ticks).

    Examples
    --------
    >>> b = Builder()
    >>> x, y = b.input("x"), b.input("y")
    >>> both = b.threshold({x: 1, y: 1}, 2, name="both")
    >>> b.output(b.threshold({x: 1, y: 1, both: -2}, 1, name="xor"))
    >>> b.build()(x=1, y=0)
    array([ True])
    """

    def __init__(self) -> None:
        self._inputs: dict[str, bool] = {}
        self._units: list[_Unit] = []
        self._groups: list[range] = []
        self._matrices: list[_Matrix] = []
        self._outputs: dict[str, str] = {}
        self._taken: set[str] = set()
        self.faulty: str | None = None  # the unit at which `build` stopped

    def input(self, name: str, *, real: bool = False) -> str:
        """Add an input.

        Parameters
        ----------
        name : str
        real : bool, default False
            Whether it takes any finite number, and not just 0 or 1.

        Returns
        -------
        str
            Its name.

        Raises
        ------
        NetworkError
            If the name is empty or taken. So it is for every method that adds a signal.
        """
        self._inputs[self._claim(name)] = real
        return name

    def threshold(
        self,
        weights: Weights,
        threshold: Number,
        *,
        name: str | None = None,
        strict: bool = False,
        unless: Iterable[Source] = (),
        note: str = "",
        initial: float = 0,
    ) -> str:
        """Add a unit that fires when its weighted sum is at least the threshold.

        Parameters
        ----------
        weights : mapping
            From sources to numbers. Whole numbers and fractions are kept exactly.
        threshold : number
        name : str, optional
            By default h1, h2 and so on.
        strict : bool, default False
            Whether the sum must be greater than the threshold.
        unless : iterable of sources
            Vetoes: any of these turns the unit off, whatever else arrives.
        note : str
            A line that is shown with the unit.
        initial : 0 or 1
            Its value before tick 0.

        Returns
        -------
        str
            Its name.
        """
        activation = Activation.STRICT if strict else Activation.THRESHOLD
        return self.unit(
            weights, -threshold, activation, name=name, unless=unless, note=note, initial=initial
        )

    def unit(
        self,
        weights: Weights,
        bias: Number = 0,
        activation: str = "linear",
        *,
        name: str | None = None,
        unless: Iterable[Source] = (),
        note: str = "",
        initial: float = 0,
        float32: bool = False,
    ) -> str:
        """Add a unit whose value is activation(weighted sum + bias).

        Parameters
        ----------
        weights : mapping
            From sources to numbers. A delayed source may be a unit that is added later.
        bias : number, default 0
        activation : str, default "linear"
            Or "relu", "sigmoid", "tanh", "threshold" or "strict".
        name, unless, note, initial
            As in `threshold`.
        float32 : bool, default False
            Whether it adds in float32.

        Returns
        -------
        str
            Its name.

        Raises
        ------
        NetworkError
            If the activation is unknown, or is one for a `group`.

        Examples
        --------
        >>> b = Builder()
        >>> b.output(b.unit({b.input("x", real=True): 1, ("y", 1): 0.5}, name="y"))
        >>> b.build().run([4, 0]).tolist()
        [[4.0], [2.0]]
        """
        kind = _activation(activation)
        if kind in GROUPED:
            raise NetworkError(f"{kind} works on several units at once: use Builder.group")
        vetoes = (unless,) if isinstance(unless, str) else tuple(dict.fromkeys(unless))
        name = self._claim(name)
        self._units.append(_Unit(name, kind, dict(weights), bias, vetoes, note, initial, float32))
        return name

    def group(
        self,
        sums: Sequence[tuple[Weights, Number]],
        activation: str,
        *,
        names: Sequence[str] | None = None,
        note: str = "",
        initial: Sequence[float] | None = None,
        float32: bool = False,
    ) -> list[str]:
        """Add several units, which with "softmax" or "winner" compete as one group.

        Parameters
        ----------
        sums : sequence of (weights, bias)
            One for each unit.
        activation : str
        names, initial : sequence, optional
            One for each unit.
        note, float32
            As in `unit`.

        Returns
        -------
        list of str
            Their names.

        Examples
        --------
        >>> b = Builder()
        >>> x = b.input("x", real=True)
        >>> b.group([({x: 1}, 0), ({x: -1}, 0)], "winner", names=["plus", "minus"])
        ['plus', 'minus']
        """
        kind, count = _activation(activation), len(sums)
        if any(given is not None and len(given) != count for given in (names, initial)):
            raise NetworkError(f"{count} sums need {count} names and {count} initial values")
        first = len(self._units)
        for index, (weights, bias) in enumerate(sums):
            name = self._claim(None if names is None else names[index])
            start = 0 if initial is None else initial[index]
            self._units.append(_Unit(name, kind, dict(weights), bias, (), note, start, float32))
        if kind in GROUPED and count:
            self._groups.append(range(first, len(self._units)))
        return [unit.name for unit in self._units[first:]]

    def layer(
        self,
        sources: Sequence[str],
        weights: ArrayLike,
        bias: ArrayLike = 0,
        activation: str = "linear",
        *,
        names: Sequence[str] | None = None,
    ) -> list[str]:
        """Add a dense layer.

        Parameters
        ----------
        sources : sequence of str
        weights : array_like of shape (units, sources)
            If it is in float32, the layer also adds in float32.
        bias : array_like of shape (units,), or a number
        activation : str, default "linear"
        names : sequence of str, optional

        Returns
        -------
        list of str
            The units' names.

        Raises
        ------
        NetworkError
            If the shapes do not fit.

        Examples
        --------
        >>> b = Builder()
        >>> b.layer([b.input("x", real=True)], [[1], [-1]], 0, "relu")
        ['h1', 'h2']
        """
        matrix = _as_matrix(weights, sources)
        single = matrix.dtype == np.float32
        try:
            np.asarray(bias, float)
            # Integers are left as they are, and so stay exact.
            biases = np.broadcast_to(np.asarray(bias, np.float32 if single else None), len(matrix))
        except TypeError, ValueError:
            raise NetworkError(_LAYER_NEEDS) from None
        sums: list[tuple[Weights, Number]] = [({}, value) for value in biases.tolist()]
        units = self.group(sums, activation, names=names, float32=single)
        self._matrices.append(_Matrix(tuple(units), tuple(sources), matrix, 0))
        return units

    def connect(
        self, units: Sequence[str], sources: Sequence[str], weights: ArrayLike, *, delay: int = 0
    ) -> None:
        """Give a further matrix of weights to units that were added, as a recurrent layer needs.

        Parameters
        ----------
        units, sources : sequence of str
            If each is a run of consecutive signals, the matrix is stored whole and runs fastest.
        weights : array_like of shape (units, sources)
            A weight of 0 is no connection.
        delay : int, default 0
            The ticks that these connections take. At 0, a unit may read only earlier signals.

        Raises
        ------
        NetworkError
            If the shapes do not fit. `build` refuses a connection that was given twice.

        Examples
        --------
        >>> b = Builder()
        >>> state = b.layer([b.input("x", real=True)], [[1], [0]])
        >>> b.connect(state, state, [[0, -1], [1, 0]], delay=1)
        >>> b.output(state[0])
        >>> b.build().run([1, 0, 0]).ravel().tolist()
        [1.0, 0.0, -1.0]
        """
        matrix = _as_matrix(weights, sources)
        if len(matrix) != len(units) or len(set(units)) != len(units):
            raise NetworkError(f"{len(matrix):,} rows of weights need as many different units")
        self._matrices.append(_Matrix(tuple(units), tuple(sources), matrix, _delay(delay)))

    def output(self, signal: str, name: str | None = None) -> None:
        """Make a signal an output.

        Parameters
        ----------
        signal : str
        name : str, optional
            By default the signal's own.

        Raises
        ------
        NetworkError
            If another output has this name.
        """
        name = signal if name is None else name
        if not isinstance(name, str) or not name:
            raise NetworkError(f"a name must be some text, not {name!r}")
        if name in self._outputs:
            raise NetworkError(f"two outputs are named {excerpt(name)}")
        self._outputs[name] = signal

    def build(self, **fields: Any) -> Network:
        """Make the network. The builder can go on afterwards.

        Parameters
        ----------
        **fields
            The typed fields, each described at the `Network` property of its name: `classes`,
            `alphabet`, `encoding`, `latency`, `period`, `domain` (as a list) and `error`.

        Returns
        -------
        Network

        Raises
        ------
        NetworkError
            If there is no output, a source is never defined, a unit reads a later one without a
            delay, or a number is not finite.
        """
        units = list(self._units)
        index = {name: i for i, name in enumerate([*self._inputs, *(unit.name for unit in units)])}
        boolean = [not real for real in self._inputs.values()]
        boolean += [unit.activation in BOOLEAN for unit in units]
        dense = self._place_matrices(units, index)
        return Network(
            inputs=tuple(self._inputs),
            real_inputs=tuple(self._inputs.values()),
            units=tuple(unit.name for unit in units),
            activations=tuple(unit.activation for unit in units),
            notes=tuple(" ".join(unit.note.split()) for unit in units),
            initial=tuple(as_float(unit.initial) for unit in units),
            groups=tuple(self._groups),
            wiring=self._wire(units, index, boolean, dense),
            outputs=tuple(self._outputs),
            output_signals=tuple(_find(index, signal) for signal in self._outputs.values()),
            meaning=Meaning.of(fields),
        )

    def _claim(self, name: str | None) -> str:
        if name is None:
            number = len(self._units) + 1
            while (name := f"h{number}") in self._taken:
                number += 1
        if not isinstance(name, str) or not name:
            raise NetworkError(f"a name must be some text, not {name!r}")
        if name in self._taken:
            raise NetworkError(f"two signals are named {excerpt(name)}")
        self._taken.add(name)
        return name

    def _place_matrices(self, units: list[_Unit], index: dict[str, int]) -> tuple[DenseBlock, ...]:
        """The matrices that can be kept whole. The others join their units' own weights."""
        blocks = []
        fed_with: dict[int, list[int]] = {}  # for a unit that has a block, all that it feeds
        for matrix in self._matrices:
            rows = [_find(index, name) - len(self._inputs) for name in matrix.units]
            columns = [_find(index, name) for name in matrix.sources]
            if min(rows) < 0:
                raise NetworkError("an input has no weights; only a unit has")
            if (
                matrix.weights.dtype.kind == "f"
                and _consecutive(rows)
                and _consecutive(columns)
                and (fed_with.get(rows[0]) == rows or fed_with.keys().isdisjoint(rows))
                and all(_is_plain(units[row]) for row in rows)
            ):
                blocks.append(DenseBlock(rows[0], columns[0], matrix.weights, matrix.delay))
                fed_with |= dict.fromkeys(rows, rows)
                continue
            links = [(name, matrix.delay) for name in matrix.sources]
            for row, weights in zip(rows, matrix.weights.tolist()):
                added = {link: weight for link, weight in zip(links, weights) if weight}
                if not added.keys().isdisjoint(map(_as_link, units[row].weights)):
                    raise NetworkError(f"{excerpt(units[row].name)} is connected to a signal twice")
                units[row] = units[row]._replace(weights={**units[row].weights, **added})
        return tuple(sorted(blocks, key=lambda block: block.first_unit))

    def _wire(
        self,
        units: list[_Unit],
        index: dict[str, int],
        boolean: list[bool],
        dense: tuple[DenseBlock, ...],
    ) -> Wiring:
        starts, biases, typed = [0], [], {}
        links, weights = array("i"), array("d")  # lists would take ten times the memory
        for number, unit in enumerate(units):
            try:
                own, numbers = _connect(unit, index, boolean)
                logical = unit.activation in STEPS and all(boolean[link[0]] for link in own)
                floats = [as_float(value) for value in numbers]
                if logical and not all(map(survives_float, numbers)):
                    typed[number] = tuple(map(exact, numbers))
                if 0 in floats[:-1]:
                    raise NetworkError("a weight is too small for float64")
            except LimenError as error:
                self.faulty = unit.name
                raise type(error)(f"unit {excerpt(unit.name)}: {error}") from None
            links.extend(itertools.chain.from_iterable(own))
            weights.extend(floats[:-1])
            biases.append(floats[-1])
            starts.append(len(weights))
        sources, delays, vetoes = np.array(links, np.int32).reshape(-1, 3).T.copy()
        sparse = Connections(np.array(starts), sources, np.array(weights), delays, vetoes != 0)
        single = np.array([unit.single for unit in units], bool)
        return Wiring(sparse, np.array(biases) + 0.0, single, dense, typed)


def fresh_names(taken: Container[str]) -> Iterator[str]:
    """h1, h2 and so on, without these."""
    return (name for number in itertools.count(1) if (name := f"h{number}") not in taken)


@final
class Names:
    """Hands out names, none twice.

    >>> names = Names(["a"])
    >>> names.fresh("a"), names.fresh("a"), names.fresh("b")
    ('a_2', 'a_3', 'b')
    """

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._last = dict.fromkeys(taken, 1)  # for each name, the last number put after it

    def fresh(self, wanted: str) -> str:
        name = wanted
        while name in self._last:
            self._last[wanted] += 1
            name = f"{wanted}_{self._last[wanted]}"
        self._last[name] = 1
        return name


def _connect(
    unit: _Unit, index: dict[str, int], boolean: list[bool]
) -> tuple[list[tuple[int, int, bool]], list[Number]]:
    """A unit's (source, delay, is a veto) triples, and their weights followed by its bias."""
    merged: dict[tuple[int, int], Number] = {}
    for source, weight in unit.weights.items():
        link = _link(index, source)
        merged[link] = exact(merged[link]) + exact(weight) if link in merged else weight
    links = [(*link, False) for link, weight in merged.items() if weight != 0]
    numbers = [weight for weight in merged.values() if weight != 0]
    if unit.unless:
        links += [(*_link(index, source), True) for source in unit.unless]
        if unit.activation not in STEPS or not all(boolean[link[0]] for link in links):
            raise NetworkError("only a threshold unit over Boolean signals can have a veto")
        highest: Exact = exact(unit.bias) + sum(max(exact(weight), 0) for weight in numbers)
        numbers += [-(math.floor(max(highest, 0)) + 1)] * len(unit.unless)
    return links, [*numbers, unit.bias]


def _link(index: dict[str, int], source: Source) -> tuple[int, int]:
    name, delay = _as_link(source)
    return _find(index, name), _delay(delay) if delay else 0


def _as_link(source: Source) -> tuple[str, int]:
    return source if isinstance(source, tuple) else (source, 0)


def _delay(ticks: int) -> int:
    if not isinstance(ticks, int | np.integer) or ticks < 0:
        raise NetworkError(f"a delay is a whole number of ticks, not {excerpt(ticks)}")
    limits.require(ticks, limits.DELAY, "ticks of delay")
    return int(ticks)


def _as_matrix(weights: ArrayLike, sources: Sequence[str]) -> Array:
    """A copy in float32 or float64, or as it is if floats cannot hold its numbers."""
    try:
        given = np.asarray(weights)
        matrix: Array = np.array(
            given, np.float32 if given.dtype == np.float32 else np.float64, order="C"
        )
    except TypeError, ValueError, OverflowError:
        raise NetworkError(_LAYER_NEEDS) from None
    if matrix.ndim != 2 or matrix.shape[1] != len(sources) or not matrix.size:
        raise NetworkError(f"weights must have shape (units, {len(sources)}), not {matrix.shape}")
    if len(set(sources)) != len(sources):
        raise NetworkError("a layer names a source twice")
    if given.dtype.kind == "O" or (
        given.dtype.kind in "iu" and abs(matrix).max() >= FLOAT_INTEGERS
    ):
        return matrix if all(map(survives_float, given.ravel().tolist())) else given.astype(object)
    return matrix


def _consecutive(places: list[int]) -> bool:
    return places == list(range(places[0], places[0] + len(places)))


def _is_plain(unit: _Unit) -> bool:
    """Whether a unit has no veto and no number that floats cannot hold."""
    return not unit.unless and all(map(survives_float, [*unit.weights.values(), unit.bias]))


def _find(index: dict[str, int], name: str) -> int:
    if name not in index:
        raise NetworkError(f"{excerpt(name)} is never defined")
    return index[name]


def _activation(name: str) -> Activation:
    try:
        return Activation(name)
    except ValueError:
        raise NetworkError(
            f"{excerpt(name)} is not an activation; use {listed(Activation)}"
        ) from None
