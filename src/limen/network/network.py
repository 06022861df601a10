"""The one type that everything makes or takes."""

from __future__ import annotations  # or inspect.signature would fail on names for typing only

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network import graph, rows
from limen.network.activations import BOOLEAN, STEPS, Activation
from limen.network.encoding import Encoding
from limen.network.labels import label_rows
from limen.network.metadata import Label, Meaning
from limen.network.reports import Trace, TruthTable
from limen.network.validation import validate
from limen.network.verdict import Verdict
from limen.network.wiring import Connections, Wiring
from limen.support.errors import NetworkError, counted, excerpt
from limen.support.files import FilePath
from limen.support.numbers import Array, Exact, Number, exact

if TYPE_CHECKING:
    from scipy.sparse import csr_array

    from limen.engines.runner import Runner
    from limen.engines.stepper import Stepper


@final
@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An immutable graph of units. A unit applies an activation to a weighted sum plus a bias.

    Make one with `limen.build`, `limen.load`, `Network.parse`, `Network.from_layers` or
    `limen.Builder`, and not from these fields.

    Attributes
    ----------
    inputs, units, outputs : tuple of str
        Their names. The *signals* are the inputs and then the units. An output names any signal.
    real_inputs : tuple of bool
        For each input, whether it takes any finite number, and not just 0 or 1.
    activations, notes, initial : tuple
        For each unit: its activation, a line about it, and its value before tick 0.
    groups : tuple of range
        The units of each softmax or winner-take-all.
    output_signals : tuple of int
        For each output, its place in `signals`.
    wiring : Wiring
        The numbers as they are stored. `weights` and `bias` give them in a plainer form.
    meaning : Meaning
        The typed fields, such as `classes` and `domain`, which are properties here too.
    verdict : Verdict or None
        What `limen.build` proved. It is not saved, since a file cannot vouch for itself.

    Examples
    --------
    >>> net = Network.parse("both = x + y >= 2; odd = x + y - 2*both >= 1")
    >>> net([[0, 1], [1, 1]]).tolist()
    [[True], [False]]
    >>> net.n_units, net.depth
    (2, 2)
    """

    inputs: tuple[str, ...]
    real_inputs: tuple[bool, ...]
    units: tuple[str, ...]
    activations: tuple[Activation, ...]
    notes: tuple[str, ...]
    initial: tuple[float, ...]
    groups: tuple[range, ...]
    wiring: Wiring
    outputs: tuple[str, ...]
    output_signals: tuple[int, ...]
    meaning: Meaning
    verdict: Verdict | None = None

    __name__ = "network"  # or Dask would write out the whole text form to name its tasks

    def __post_init__(self) -> None:
        validate(self)

    # Making, and writing out

    @staticmethod
    def parse(text: str) -> Network:
        """Read the text form, as `str(net)` writes it.

        Parameters
        ----------
        text : str
            A line for each unit. A semicolon also ends a line.

        Returns
        -------
        Network

        Raises
        ------
        LimenError
            If the text is not a network. The error gives the line.

        Examples
        --------
        >>> Network.parse("majority = a + b + c >= 2").inputs
        ('a', 'b', 'c')
        """
        from limen.syntax.text_reader import parse_network

        return parse_network(text)

    @staticmethod
    def from_layers(
        layers: Sequence[tuple[ArrayLike, ArrayLike, str]],
        *,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        real: bool = True,
        **meaning: Any,
    ) -> Network:
        """Make a multilayer perceptron from arrays.

        Parameters
        ----------
        layers : sequence of (weights, bias, activation)
            The weights have shape (units, sources). A layer in float32 also adds in float32.
        inputs, outputs : sequence of str, optional
            Their names. By default x0, x1, ... and y0, y1, ..., or y alone.
        real : bool, default True
            Whether the inputs take any finite number, and not just 0 or 1.
        **meaning
            Typed fields, as `Builder.build` lists them.

        Returns
        -------
        Network

        Raises
        ------
        NetworkError
            If the shapes do not fit, or an activation is unknown.

        Examples
        --------
        >>> hidden = ([[1, 1], [-1, -1]], [-1, 1], "threshold")
        >>> Network.from_layers([hidden, ([[1, 1]], [-2], "threshold")])([0, 1])
        array([ True])
        """
        from limen.network.edits import stack_layers

        return stack_layers(layers, inputs, outputs, real, meaning)

    def with_weight(
        self, source: str | int, unit: str | int, value: Number, delay: int = 0
    ) -> Network:
        """A copy with one weight changed, added or removed.

        The copy has no `verdict` and no stated `error`, since the change may break both.

        Parameters
        ----------
        source, unit : str or int
            The connection's ends, by name or by index as in `weights[unit, source]`.
        value : number
            The new weight. 0 removes the connection.
        delay : int, default 0
            The ticks that the connection takes.

        Returns
        -------
        Network

        Raises
        ------
        NetworkError
            If there is no such signal or unit, or the connection would close a loop with no delay.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").with_weight("a", "y", 2)(a=1, b=0)
        array([ True])
        """
        from limen.network.edits import change_weight

        return change_weight(self, source, unit, value, delay)

    def save(self, path: FilePath) -> None:
        """Write the network to a file, which `limen.load` opens.

        Parameters
        ----------
        path : str or path
            A name that ends in `.limen` gets the compact form, and one in `.net` the text form.

        Raises
        ------
        LimenError
            If the name has another ending or the file cannot be written. An old file stays whole.

        Examples
        --------
        >>> import limen, tempfile
        >>> with tempfile.TemporaryDirectory() as folder:
        ...     Network.parse("y = a + b >= 2").save(f"{folder}/and.limen")
        ...     limen.load(f"{folder}/and.limen")
        <Network: 2 inputs, 1 unit, 1 output, depth 1>
        """
        from limen.syntax.archive import save

        save(self, path)

    def __str__(self) -> str:
        from limen.syntax.text_writer import write_network

        return write_network(self)

    def __repr__(self) -> str:
        return f"<Network: {self.size_in_words}>"

    @property
    def size_in_words(self) -> str:
        """Such as "2 inputs, 3 units, 1 output, depth 2"."""
        sizes = (len(self.inputs), "input"), (self.n_units, "unit"), (len(self.outputs), "output")
        return f"{', '.join(counted(*size) for size in sizes)}, depth {self.depth}"

    def _repr_svg_(self) -> str:
        """Jupyter shows the diagram."""
        from limen import drawing

        return drawing.Picture(drawing.network_scene(self)).svg

    def __eq__(self, other: object) -> bool:
        """Equal networks have the same text form; `limen.check` compares what they compute."""
        return isinstance(other, Network) and (self is other or str(self) == str(other))

    def __hash__(self) -> int:
        return hash((self.signals, self.outputs))

    def __reduce__(self) -> tuple[Any, ...]:
        return Network, tuple(getattr(self, field.name) for field in fields(self))

    # Transforms, each checked against this network

    def to_layered(self) -> Network:
        """The same function as a strict MLP, in which no connection skips a layer.

        Returns
        -------
        Network
            With copying units that carry signals through the layers.

        Examples
        --------
        >>> Network.parse("h = a + b >= 2; y = a + b - 2*h >= 1").to_layered().layered
        True
        """
        from limen.transforms.layered import to_layered

        return to_layered(self)

    def to_relu(self, band: float | None = None) -> Network:
        """The same function from ReLU units over real inputs.

        Parameters
        ----------
        band : float, optional
            For a region, the distance from its lines beyond which the result is exact.

        Returns
        -------
        Network
            Exact within 0.25 of each 0/1 corner, and outside the band. Its `verdict` says so.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").to_relu()([0.9, 1.1]).round(6).tolist()
        [1.0]
        """
        from limen.transforms.relu import to_relu

        return to_relu(self, band)

    def to_sigmoid(self, gain: float | None = None) -> Network:
        """Replace each threshold unit with sigmoid(gain * sum).

        Parameters
        ----------
        gain : float, optional
            The default keeps every output within 1e-6, away from a region's lines.

        Returns
        -------
        Network
            Its `verdict` says how close it stays.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").to_sigmoid()([1, 1]).round(3).tolist()
        [1.0]
        """
        from limen.transforms.sigmoid import to_sigmoid

        return to_sigmoid(self, gain)

    def unroll(self, ticks: int) -> Network:
        """The first ticks of a run, as one network without delays.

        Parameters
        ----------
        ticks : int
            How many, from 1.

        Returns
        -------
        Network
            In which a signal `a` has become `a[0]`, `a[1]` and so on.

        Examples
        --------
        >>> Network.parse("y = a + a[t-1] >= 2").unroll(2).outputs
        ('y[0]', 'y[1]')
        """
        from limen.transforms.unroll import unroll

        return unroll(self, ticks)

    def then(self, other: Network) -> Network:
        """Two networks in series.

        Parameters
        ----------
        other : Network
            Whose inputs are fed by these outputs: by name, or else in order.

        Returns
        -------
        Network
            With these inputs and the other's outputs.

        Raises
        ------
        LimenError
            If these outputs do not fit the other's inputs.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").then(Network.parse("z = -y >= 0"))([1, 1])
        array([False])
        """
        from limen.transforms.compose import in_series

        return in_series(self, other)

    def beside(self, other: Network) -> Network:
        """Two networks side by side.

        Parameters
        ----------
        other : Network
            Which shares the inputs that have the same names.

        Returns
        -------
        Network
            With the outputs of both.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").beside(Network.parse("z = a + c >= 1")).inputs
        ('a', 'b', 'c')
        """
        from limen.transforms.compose import side_by_side

        return side_by_side(self, other)

    def pruned(self) -> Network:
        """The same function without the units that no output depends on.

        Returns
        -------
        Network

        Examples
        --------
        >>> Network.parse("y = a >= 1; unused = -a >= 0; outputs: y").pruned().units
        ('y',)
        """
        from limen.transforms.prune import pruned

        return pruned(self)

    # Running

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """Compute the outputs for one row or for many.

        Parameters
        ----------
        X : array_like, mapping or data frame, optional
            One row, or a table of shape (rows, inputs). Mappings and data frames go by name.
            A network that has an `encoding` also takes raw rows, with text and gaps.
        **named
            In place of `X`, a value or a column for each input.

        Returns
        -------
        ndarray of shape (outputs,) or (rows, outputs)
            Of bools if every output is Boolean, and else of floats.

        Raises
        ------
        InputError
            If an input is missing, or has a value that it cannot take.
        NetworkError
            If the network has delays. Use `run` then.

        Examples
        --------
        >>> net = Network.parse("y = a + b >= 2")
        >>> net([[0, 1], [1, 1]]).tolist(), net(a=1, b=0).tolist()
        ([[False], [True]], [False])
        """
        table, one_row = self._rows(X, named)
        result = self._runner.for_rows.choose(len(table))(table)
        return result[0] if one_row else result

    def predict(self, X: Any = None, /, **named: Any) -> Any:
        """Give the class label of one row or of each.

        Parameters
        ----------
        X, **named
            As for calling the network. A transcriber takes a text, the path of a sound or a
            picture, an array of shape (ticks, inputs), or a list of these.

        Returns
        -------
        label or ndarray of shape (rows,)
            The class of the largest output. The first wins a tie. A transcriber gives a text,
            or a list of them.

        Raises
        ------
        NetworkError
            If the network's outputs are plain numbers and it has no classes.

        Examples
        --------
        >>> net = Network.parse('real inputs: w; big = w >= 5; classes: ["plum", "melon"]')
        >>> net.predict([[1], [9]]).tolist()
        ['plum', 'melon']
        """
        if self.meaning.vocabulary is not None:
            from limen.sequences.decoding import transcribe

            return transcribe(self, X)
        table, one_row = self._rows(X, named)
        labels = label_rows(self, self._runner.for_rows.choose(len(table))(table))
        return labels[0] if one_row else labels

    def packed(self, words: ArrayLike) -> Array:
        """Run a Boolean network on rows that are packed 64 to a word, which is the fastest way.

        Parameters
        ----------
        words : ndarray of uint64, of shape (inputs, words)
            As `limen.pack` gives it.

        Returns
        -------
        ndarray of uint64, of shape (outputs, words)
            Bits past the last row hold the outputs for whatever stood there.

        Raises
        ------
        NetworkError
            If an input or an output is real, or the network has delays.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").packed(np.array([[0b0011], [0b0101]], np.uint64))
        array([[1]], dtype=uint64)
        """
        self._require_unclocked()
        return self._runner.packed(rows.as_words(words, len(self.inputs)))

    def trace(self, X: Any = None, /, **named: Any) -> Trace:
        """Give every unit's sum and value.

        Parameters
        ----------
        X, **named
            As for calling the network. If it has delays, the rows are ticks, as in `run`.

        Returns
        -------
        Trace
            Its sums include the bias, so a threshold unit fires at a sum of 0.

        Examples
        --------
        >>> print(Network.parse("y = a + b >= 2").trace([1, 0]))
        unit  sum  value
        y     -1   0
        """
        if self.clocked:
            return self.stepper(traced=True).trace(named if X is None else X)
        return self._runner.trace(*self._rows(X, named))

    def truth_table(self) -> TruthTable:
        """Give the outputs for every row of 0 and 1.

        Returns
        -------
        TruthTable
            In counting order, with the first input as the highest bit.

        Raises
        ------
        LimenError
            If the network has delays, real inputs, or more than 24 inputs.

        Examples
        --------
        >>> Network.parse("y = a + b >= 2").truth_table().Y.ravel().tolist()
        [False, False, False, True]
        """
        from limen.transforms.relu import on_corners

        X = rows.counting(len(self.inputs), 0, rows.table_length(on_corners(self)))
        return TruthTable(self.inputs, self.outputs, X, self(X))

    def run(self, X: Any, initial: Mapping[str, Any] | None = None) -> Array:
        """Run in time, from tick 0.

        Parameters
        ----------
        X : array_like of shape (ticks, inputs) or (sequences, ticks, inputs)
            Mappings and data frames go by name.
        initial : mapping, optional
            Other values before tick 0 for some signals: one each, or one for each sequence.

        Returns
        -------
        ndarray of shape (ticks, outputs) or (sequences, ticks, outputs)

        Raises
        ------
        InputError
            If the shape is wrong, or a signal is given a value that it cannot take.

        Examples
        --------
        >>> Network.parse("real inputs: x; total = x + total[t-1]").run([1, 2, 3]).tolist()
        [[1.0], [3.0], [6.0]]
        """
        if self.clocked:
            return self.stepper(initial).run(X)
        ticks, batched = rows.as_ticks(self, X)
        result = self(ticks.reshape(len(ticks) * ticks.shape[1], len(self.inputs)))
        return result.reshape(*ticks.shape[not batched : 2], len(self.outputs))

    def stepper(self, initial: Mapping[str, Any] | None = None, traced: bool = False) -> Stepper:
        """Begin a run in time that keeps its state between calls.

        Parameters
        ----------
        initial : mapping, optional
            As in `run`.
        traced : bool, default False
            Whether its `trace` will be used.

        Returns
        -------
        Stepper

        Examples
        --------
        >>> latch = Network.parse("q = set + q[t-1] - reset >= 1").stepper()
        >>> latch(set=1, reset=0).item(), latch(set=0, reset=0).item()
        (True, True)
        """
        from limen.engines.stepper import Stepper

        return Stepper(self._runner, initial or {}, traced)

    def encode(self, text: str) -> Array:
        """Turn a text into input for `run`, by the network's alphabet.

        Parameters
        ----------
        text : str
            For a transcriber of sounds or pictures, a file's path.

        Returns
        -------
        ndarray of shape (ticks, inputs)

        Raises
        ------
        NetworkError
            If the network has no alphabet.

        Examples
        --------
        >>> Network.parse("y = digit >= 1; alphabet: [[[48, 57]]]").encode("a7").tolist()
        [[False], [True]]
        """
        if self.meaning.framing is not None:
            from limen.sequences.frames import frames_of

            return frames_of(self.meaning.framing, text)
        return self._runner.alphabet.encode(text)

    def matches(self, text: str | Sequence[str]) -> Any:
        """Say whether a network with an alphabet accepts a whole text.

        Parameters
        ----------
        text : str or sequence of str
            Read a character a step, with the network's `period` and `latency` allowed for.

        Returns
        -------
        bool or ndarray of bools
            The first output after the text, or after each of them.

        Raises
        ------
        NetworkError
            If the network has no alphabet.

        Examples
        --------
        >>> ends_in_a_digit = Network.parse("y = digit >= 1; alphabet: [[[48, 57]]]")
        >>> ends_in_a_digit.matches(["a7", "7a"]).tolist()
        [True, False]
        """
        texts = [text] if isinstance(text, str) else list(text)
        found = self._runner.for_texts.choose(sum(map(len, texts)))(texts)
        return bool(found[0]) if isinstance(text, str) else found

    def _rows(self, X: Any, named: Mapping[str, Any]) -> tuple[Array, bool]:
        self._require_unclocked()
        return rows.as_inputs(self, X, named)

    def _require_unclocked(self) -> None:
        if self.clocked:
            raise NetworkError("this network has delays, so it runs in time: use net.run(ticks)")

    @cached_property
    def _runner(self) -> Runner:
        from limen.engines.runner import Runner

        return Runner(self)

    # Structure

    @cached_property
    def signals(self) -> tuple[str, ...]:
        """The inputs, then the units in order."""
        return self.inputs + self.units

    @cached_property
    def signal_initial(self) -> tuple[float, ...]:
        """Each signal's value before tick 0."""
        return (0,) * len(self.inputs) + self.initial

    @property
    def n_units(self) -> int:
        """The number of units, constants and inverters included."""
        return len(self.units)

    @property
    def n_hidden(self) -> int:
        """The units that no output names."""
        return self.n_units - len({s for s in self.output_signals if s >= len(self.inputs)})

    @property
    def connections(self) -> Connections:
        """Every connection, unit by unit. For dense layers this is a copy, and a large one."""
        return self.wiring.connections

    @cached_property
    def levels(self) -> tuple[int, ...]:
        """For each signal, the units on the longest undelayed path that ends in it."""
        return tuple(graph.levels(self).tolist())

    @property
    def depth(self) -> int:
        """The units on the longest undelayed path."""
        return max(self.levels, default=0)

    @property
    def layered(self) -> bool:
        """Whether every undelayed connection joins one layer to the next, and none skips one."""
        links, levels = self.connections, np.array(self.levels)
        rise = levels[links.targets + len(self.inputs)] - levels[links.sources]
        return bool((rise[links.delays == 0] == 1).all())

    @cached_property
    def spans(self) -> tuple[range, ...]:
        """The units that are evaluated together: each group, and each other unit alone."""
        groups = {group.start: group for group in self.groups}
        spans, unit = [], 0
        while unit < self.n_units:
            spans.append(groups.get(unit, range(unit, unit + 1)))
            unit = spans[-1].stop
        return tuple(spans)

    @cached_property
    def clocked(self) -> bool:
        """Whether some connection has a delay, so that the network runs in time."""
        return self.wiring.longest_delay > 0

    @cached_property
    def boolean(self) -> Array:
        """For each signal, whether it is only ever 0 or 1."""
        flags = [not real for real in self.real_inputs]
        return _frozen(np.array(flags + [kind in BOOLEAN for kind in self.activations], bool))

    @cached_property
    def logical(self) -> Array:
        """For each unit, whether it is a threshold over Boolean signals, and so decided exactly."""
        sparse = self.wiring.sparse
        flags = np.array([kind in STEPS for kind in self.activations], bool)
        flags &= sparse.total(~self.boolean[sparse.sources]) == 0
        for layer in self.wiring.dense:
            if flags[layer.units].any():
                flags[layer.units] &= ~layer.weights[:, ~self.boolean[layer.sources]].any(axis=1)
        return _frozen(flags)

    @cached_property
    def is_boolean(self) -> bool:
        """Whether the inputs are Boolean and every unit is a threshold unit."""
        return not any(self.real_inputs) and bool(self.logical.all())

    @cached_property
    def output_type(self) -> type:
        """bool if every output is Boolean, and else float."""
        return bool if self.boolean[list(self.output_signals)].all() else float

    # Numbers

    @property
    def bias(self) -> Array:
        """(units,), read-only. A threshold unit's bias is minus its threshold."""
        return _frozen(self.wiring.bias.view())

    @property
    def weights(self) -> csr_array:
        """The undelayed weights: a read-only SciPy sparse array of shape (units, signals)."""
        return self.weights_at(0)

    def weights_at(self, delay: int) -> csr_array:
        """The weights of the connections that take so many ticks.

        Parameters
        ----------
        delay : int

        Returns
        -------
        scipy.sparse.csr_array of shape (units, signals)
            Read-only.

        Examples
        --------
        >>> Network.parse("y = a + 2*y[t-1] >= 1").weights_at(1).toarray().tolist()
        [[0.0, 2.0]]
        """
        from scipy.sparse import csr_array

        links = self.connections
        chosen = links.delays == delay
        places = links.targets[chosen].astype(np.int32), links.sources[chosen]
        matrix = csr_array((links.weights[chosen], places), (self.n_units, len(self.signals)))
        for array in (matrix.data, matrix.indices, matrix.indptr):
            _frozen(array)
        return matrix

    def exact_numbers(self, unit: int) -> Sequence[Exact]:
        """A unit's weights, in the order of its connections, and then its bias. @private"""
        if unit in self.wiring.typed:
            return self.wiring.typed[unit]
        weights = self.wiring.terms_of(unit)[2].tolist()
        return [*map(exact, weights), exact(self.wiring.bias[unit].item())]

    def signal_index(self, name: str) -> int:
        """The place of a signal in `signals`.

        Parameters
        ----------
        name : str
            Of an input or a unit.

        Returns
        -------
        int

        Raises
        ------
        NetworkError
            If there is no such signal.
        """
        if name not in self._places:
            raise NetworkError(f"this network has no signal {excerpt(name)}")
        return self._places[name]

    def signal_named(self, name: str) -> int:
        """A unit by its name, or else the signal of an output, or else an input. @private"""
        if self._places.get(name, -1) < len(self.inputs) and name in self.outputs:
            return self.output_signals[self.outputs.index(name)]
        return self.signal_index(name)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.signals)}

    # Typed fields

    @property
    def classes(self) -> tuple[Label, ...] | None:
        """The label of each output. With one label more, the first is for when none fires."""
        return self.meaning.classes

    @property
    def alphabet(self) -> tuple[tuple[tuple[int, int], ...], ...] | None:
        """For each input, the ranges of code points that turn it on."""
        return self.meaning.alphabet

    @property
    def encoding(self) -> Encoding | None:
        """How the columns of a table become the inputs."""
        return self.meaning.encoding

    @property
    def latency(self) -> int:
        """The ticks from an input to its answer."""
        return self.meaning.latency

    @property
    def period(self) -> int:
        """The ticks that one step takes."""
        return self.meaning.period

    @property
    def domain(self) -> dict[str, tuple[float, float]] | None:
        """For each input by name, the range (low, high) for which the network was made."""
        return None if self.meaning.domain is None else dict(zip(self.inputs, self.meaning.domain))

    @property
    def error(self) -> float | None:
        """The stated bound on the error within the domain."""
        return self.meaning.error


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
