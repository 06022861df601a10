"""The one type that everything makes or takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.engines.automaton import Automaton
from limen.engines.clocked import ClockedEngine
from limen.engines.planner import Engine
from limen.engines.scalar import ScalarEngine
from limen.engines.stepper import Stepper
from limen.network import alphabet, graph, reference, rows
from limen.network.activations import BOOLEAN, STEPS, Activation
from limen.network.encoding import Encoding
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

_MANY_LETTERS = 1 << 17  # from which a table of states repays its making
_MANY_SUMS = 1 << 14  # units times ticks, which take the reference as long as Numba takes to load


@final
@dataclass(frozen=True, eq=False, repr=False)
class Network:
    """An immutable graph of units, each an activation of a weighted sum plus a bias.

    Make one with `limen.build`, `Network.parse`, `Network.from_layers` or `limen.Builder`.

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
    initial: tuple[float, ...]  # each unit's value before tick 0
    groups: tuple[range, ...]  # the units of each softmax or winner-take-all
    wiring: Wiring
    outputs: tuple[str, ...]
    output_signals: tuple[int, ...]
    meaning: Meaning
    verdict: Verdict | None = None  # set by `limen.build`; a file cannot vouch for itself

    __name__ = "network"  # or Dask would write out the whole text form to name its tasks

    def __post_init__(self) -> None:
        validate(self)

    # Making, and writing out

    @staticmethod
    def parse(text: str) -> "Network":
        """Read the text form, as `str(net)` writes it."""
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
    ) -> "Network":
        """An MLP from (weights, bias, activation) layers, with weights of shape (units, sources).

        >>> hidden = ([[1, 1], [-1, -1]], [-1, 1], "threshold")
        >>> Network.from_layers([hidden, ([[1, 1]], [-2], "threshold")])([0, 1])
        array([ True])
        """
        from limen.network.edits import stack_layers

        return stack_layers(layers, inputs, outputs, real, meaning)

    def with_weight(
        self, source: str | int, unit: str | int, value: Number, delay: int = 0
    ) -> "Network":
        """A copy with one weight changed, added or (at 0) removed.

        Names, or indexes as in `weights[unit, source]`, say which.
        """
        from limen.network.edits import change_weight

        return change_weight(self, source, unit, value, delay)

    def save(self, path: FilePath) -> None:
        """Write the compact form to a `.limen` file, or the text form to a `.net` file."""
        from limen.syntax.archive import save

        save(self, path)

    def __str__(self) -> str:
        from limen.syntax.text_writer import write_network

        return write_network(self)

    def __repr__(self) -> str:
        return f"<Network: {self.size_in_words}>"

    @property
    def size_in_words(self) -> str:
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

    def to_layered(self) -> "Network":
        """The same function as a strict MLP: copies carry signals, so that none skips a layer."""
        from limen.transforms.layered import to_layered

        return to_layered(self)

    def to_relu(self, band: float | None = None) -> "Network":
        """The same function from ReLU units over real inputs. `verdict` says where it is exact.

        That is within 0.25 of each 0/1 corner, and further than `band` from a region's lines.
        """
        from limen.transforms.relu import to_relu

        return to_relu(self, band)

    def to_sigmoid(self, gain: float | None = None) -> "Network":
        """Each threshold unit as sigmoid(gain * sum). `verdict` says how close that stays.

        The default gain keeps every output within 1e-6, away from a region's lines.
        """
        from limen.transforms.sigmoid import to_sigmoid

        return to_sigmoid(self, gain)

    def unroll(self, ticks: int) -> "Network":
        """The first ticks of a run, with no delays. A signal `a` becomes `a[0]`, `a[1]`, ..."""
        from limen.transforms.unroll import unroll

        return unroll(self, ticks)

    def then(self, other: "Network") -> "Network":
        """In series: these outputs feed the other's inputs, by name or else in order."""
        from limen.transforms.compose import in_series

        return in_series(self, other)

    def beside(self, other: "Network") -> "Network":
        """Side by side: the outputs of both, over inputs that are shared by name."""
        from limen.transforms.compose import side_by_side

        return side_by_side(self, other)

    def pruned(self) -> "Network":
        """Without the units that no output depends on."""
        from limen.transforms.prune import pruned

        return pruned(self)

    # Running

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """The outputs: (rows, inputs) gives (rows, outputs), and one row gives (outputs,).

        Keywords, mappings and DataFrames go by name. The result is bool if every output is.
        """
        table, one_row = self._rows(X, named)
        result = self._engine(table)
        return result[0] if one_row else result

    def predict(self, X: Any = None, /, **named: Any) -> Any:
        """The class label of each row."""
        from limen.network.labels import label_rows

        table, one_row = self._rows(X, named)
        labels = label_rows(self, self._engine(table))
        return labels[0] if one_row else labels

    def packed(self, words: ArrayLike) -> Array:
        """A Boolean network on packed rows: uint64 (inputs, words) gives (outputs, words).

        See `limen.pack`. Bits past the last row hold the outputs for whatever stood there.
        """
        self._require_unclocked()
        return self._engine.packed(rows.as_words(words, len(self.inputs)))

    def trace(self, X: Any = None, /, **named: Any) -> Trace:
        """Every unit's sum, bias included, and its value, for one row or many.

        For a network with delays the rows are ticks, as in `run`.
        """
        if self.clocked:
            return self.stepper(traced=True).trace(named if X is None else X)
        table, one_row = self._rows(X, named)
        sums, values = reference.evaluate(self, rows.as_floats(self, table)[:, None])
        chosen = (0, 0) if one_row else (slice(None), 0)
        return Trace(self.units, sums[chosen], values[chosen][..., len(self.inputs) :])

    def truth_table(self) -> TruthTable:
        """Every row, in counting order with the first input as the highest bit."""
        from limen.transforms.relu import on_corners

        X = rows.counting(len(self.inputs), 0, rows.table_length(on_corners(self)))
        return TruthTable(self.inputs, self.outputs, X, self(X))

    def run(self, X: Any, initial: Mapping[str, Any] | None = None) -> Array:
        """Run in time: (ticks, inputs) gives (ticks, outputs). (sequences, ticks, inputs) too.

        `initial` gives some signals other values before tick 0: one each, or one a sequence.
        """
        if self.clocked:
            return self.stepper(initial).run(X)
        ticks, batched = rows.as_ticks(self, X)
        result = self._engine(ticks.reshape(len(ticks) * ticks.shape[1], len(self.inputs)))
        return result.reshape(*ticks.shape[not batched : 2], len(self.outputs))

    def stepper(self, initial: Mapping[str, Any] | None = None, traced: bool = False) -> Stepper:
        """A run in time that keeps its state between calls. Only a `traced` one has `trace`."""
        fast = self.clocked and self.is_boolean and not traced
        return Stepper(self, self._clocked_engine if fast else self._evaluate, initial or {})

    def _evaluate(self, X: Array, past: Array) -> tuple[Array, Array]:
        if X.shape[1] * self.n_units >= _MANY_SUMS and self._scalar_engine.is_exact:
            return self._scalar_engine.evaluate(X, past)
        return reference.evaluate(self, X, past)

    def encode(self, text: str) -> Array:
        """A text as (len(text), inputs) for `run`, by the network's alphabet."""
        return self._alphabet.encode(text)

    def matches(self, text: str | Sequence[str]) -> Any:
        """Whether a network with an alphabet accepts a whole text, or each of several."""
        given = [text] if isinstance(text, str) else list(text)
        table = self._automaton if sum(map(len, given)) >= _MANY_LETTERS else None
        found = table.matches(given) if table else alphabet.matches(self, self._alphabet, given)
        return bool(found[0]) if isinstance(text, str) else found

    def _rows(self, X: Any, named: Mapping[str, Any]) -> tuple[Array, bool]:
        self._require_unclocked()
        return rows.as_inputs(self, X, named)

    def _require_unclocked(self) -> None:
        if self.clocked:
            raise NetworkError("this network has delays, so it runs in time: use net.run(ticks)")

    @cached_property
    def _engine(self) -> Engine:
        return Engine(self)

    @cached_property
    def _clocked_engine(self) -> ClockedEngine:
        return ClockedEngine(self)

    @cached_property
    def _scalar_engine(self) -> ScalarEngine:
        return ScalarEngine(self)

    @cached_property
    def _automaton(self) -> Automaton | None:
        prompt = (self.latency, self.period) == (0, 1)
        if prompt and self.is_boolean and self.wiring.longest_delay == 1:
            return Automaton.of(self, self._clocked_engine, self._alphabet)
        return None

    @cached_property
    def _alphabet(self) -> alphabet.Alphabet:
        return alphabet.alphabet_of(self)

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
        return len(self.units)

    @property
    def n_hidden(self) -> int:
        """The units that no output names."""
        return self.n_units - len({s for s in self.output_signals if s >= len(self.inputs)})

    @property
    def connections(self) -> Connections:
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
        return bool if self.boolean[list(self.output_signals)].all() else float

    # Numbers

    @property
    def bias(self) -> Array:
        """(units,), read-only. A threshold unit's bias is minus its threshold."""
        return _frozen(self.wiring.bias.view())

    @property
    def weights(self) -> "csr_array":
        """The undelayed weights: a read-only SciPy sparse array of shape (units, signals)."""
        return self.weights_at(0)

    def weights_at(self, delay: int) -> "csr_array":
        """The weights of the connections that take this many ticks."""
        from scipy.sparse import csr_array

        links = self.connections
        chosen = links.delays == delay
        places = links.targets[chosen].astype(np.int32), links.sources[chosen]
        matrix = csr_array((links.weights[chosen], places), (self.n_units, len(self.signals)))
        for array in (matrix.data, matrix.indices, matrix.indptr):
            _frozen(array)
        return matrix

    def exact_numbers(self, unit: int) -> Sequence[Exact]:
        """A unit's weights, in the order of its connections, and then its bias."""
        if unit in self.wiring.typed:
            return self.wiring.typed[unit]
        weights = self.wiring.terms_of(unit)[2].tolist()
        return [*map(exact, weights), exact(self.wiring.bias[unit].item())]

    def signal_index(self, name: str) -> int:
        if name not in self._places:
            raise NetworkError(f"this network has no signal {excerpt(name)}")
        return self._places[name]

    def signal_named(self, name: str) -> int:
        """A unit by its name, or else the signal of an output, or else an input."""
        if self._places.get(name, -1) < len(self.inputs) and name in self.outputs:
            return self.output_signals[self.outputs.index(name)]
        return self.signal_index(name)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {name: index for index, name in enumerate(self.signals)}

    # Typed fields

    @property
    def classes(self) -> tuple[Label, ...] | None:
        return self.meaning.classes

    @property
    def alphabet(self) -> tuple[tuple[tuple[int, int], ...], ...] | None:
        return self.meaning.alphabet

    @property
    def encoding(self) -> Encoding | None:
        return self.meaning.encoding

    @property
    def latency(self) -> int:
        return self.meaning.latency

    @property
    def period(self) -> int:
        return self.meaning.period

    @property
    def domain(self) -> dict[str, tuple[float, float]] | None:
        return None if self.meaning.domain is None else dict(zip(self.inputs, self.meaning.domain))

    @property
    def error(self) -> float | None:
        return self.meaning.error


def _frozen(array: Array) -> Array:
    array.flags.writeable = False
    return array
