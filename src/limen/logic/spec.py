"""Logic: a Boolean specification."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.circuits.circuit import Circuit
from limen.circuits.xag import Gates
from limen.engines.sliced import SlicedEngine
from limen.logic.readers.formula import read_formulas
from limen.logic.readers.function import Widths, tabulate
from limen.network.network import Network
from limen.network.rows import as_bits, as_table
from limen.network.verdict import Verdict
from limen.support.errors import OptionError, excerpt
from limen.support.numbers import Array
from limen.support.options import checked_effort
from limen.verify.spec import THRESHOLD_OPTIONS, Spec


@final
class Logic(Spec):
    """Boolean functions, from formulas, a Python function or a Boolean network.

    >>> spec = Logic("sum = a ^ b ^ c; carry = a + b + c >= 2")
    >>> spec.inputs, spec.outputs
    (('a', 'b', 'c'), ('sum', 'carry'))
    >>> spec(a=1, b=1, c=0).tolist()
    [False, True]
    """

    build_options = THRESHOLD_OPTIONS
    check_options = ("effort",)

    def __init__(self, source: str | Callable[..., Any] | Network | Circuit) -> None:
        if isinstance(source, str):
            source = read_formulas(source)
        elif isinstance(source, Network):
            source = Circuit.of(source)
        elif callable(source):
            source = tabulate(source, None, None)
        elif not isinstance(source, Circuit):
            raise OptionError(
                f"Logic takes text or a function, not {excerpt(source)}; limen.read takes a file"
            )
        self.circuit = source
        self.inputs = source.given
        self.outputs = tuple(source.outputs)

    @classmethod
    def from_function(
        cls,
        function: Callable[..., Any],
        inputs: Widths | None = None,
        outputs: Widths | None = None,
    ) -> "Logic":
        """Tabulate a function of bits or small integers. It returns None for a don't-care.

        `inputs` and `outputs` are names, or map names to their numbers of bits.

        >>> Logic.from_function(lambda a, b: a + b, {"a": 2, "b": 2}, {"sum": 3}).outputs
        ('sum[0]', 'sum[1]', 'sum[2]')
        """
        return cls(tabulate(function, inputs, outputs))

    @classmethod
    def from_table(
        cls,
        X: ArrayLike,
        Y: ArrayLike,
        *,
        inputs: Sequence[str] | None = None,
        outputs: Sequence[str] | None = None,
        missing: str | int | None = None,
    ) -> "Logic":
        """From rows of inputs and outputs. Absent rows are `missing`: 0, 1 or "dont-care"."""
        from limen.logic.readers.truth_table import from_arrays

        return cls(from_arrays(X, Y, inputs, outputs, missing))

    def __call__(self, X: Any = None, /, **named: Any) -> Array:
        """The outputs that the specification asks for, in the shapes of `Network.__call__`."""
        return self._evaluate(X, named)[..., : len(self.outputs)]

    def cares(self, X: Any = None, /, **named: Any) -> Array:
        """False where an output is a don't-care."""
        return ~self._evaluate(X, named)[..., len(self.outputs) :]

    def construct(self, **options: Any) -> Network:
        from limen.synthesis.driver import synthesise

        return synthesise(self, **options)

    def verify(self, net: Network, **options: Any) -> Verdict:
        if not (self.circuit.taps or net.clocked or net.latency or net.period > 1):
            from limen.verify.cec import verify

            return verify(net, self, **options)
        from limen.verify.sec import Comparison

        inputs, outputs = self.match(net)

        def feed(gates: Gates, own: Sequence[int]) -> tuple[Sequence[int], Sequence[int]]:
            return own, [own[place] for place in inputs]

        comparison = Comparison(net, self.circuit, outputs, len(self.inputs), feed)
        return comparison.decide(checked_effort(options.get("effort", 1)))[0]

    def _evaluate(self, X: Any, named: Mapping[str, Any]) -> Array:
        if self.circuit.taps:
            raise OptionError("this specification is in time: build a network, and use net.run")
        table, one_row = as_table(self.inputs, X, named)
        result = np.empty((len(table), 2 * len(self.outputs)), bool)
        self._engine.run(table, result, lambda block, start: as_bits(self.inputs, block, start))
        return result[0] if one_row else result

    @cached_property
    def _engine(self) -> SlicedEngine:
        gates = Gates(len(self.inputs))
        values, free = self.circuit.lower(gates)
        return SlicedEngine(gates, values + free)
