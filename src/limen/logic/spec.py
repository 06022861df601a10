"""Logic: a Boolean specification."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, final

from numpy.typing import ArrayLike

from limen.circuits.circuit import Circuit
from limen.logic.readers.formula import read_formulas
from limen.logic.readers.function import Widths, tabulate
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.support.errors import OptionError, excerpt
from limen.verify.equivalence import CircuitSpec
from limen.verify.spec import THRESHOLD_OPTIONS


@final
class Logic(CircuitSpec):
    """Boolean functions, from formulas, a Python function or a Boolean network.

    >>> spec = Logic("sum = a ^ b ^ c; carry = a + b + c >= 2")
    >>> spec.inputs, spec.outputs
    (('a', 'b', 'c'), ('sum', 'carry'))
    >>> spec(a=1, b=1, c=0).tolist()
    [False, True]
    """

    build_options = THRESHOLD_OPTIONS

    def __init__(self, source: str | Callable[..., Any] | Network | Circuit) -> None:
        # A network's outputs keep their classes, their alphabet and their timing.
        self._meaning = source.meaning if isinstance(source, Network) else Meaning()
        self.classes = self._meaning.classes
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
        super().__init__(source, self._meaning.latency, self._meaning.period)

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

    def construct(self, **options: Any) -> Network:
        from limen.synthesis.driver import synthesise

        if self._meaning == Meaning():
            return synthesise(self, **options)
        net = synthesise(Logic(self.circuit), **options)
        meaning = replace(
            self._meaning,
            latency=self.latency * net.period + net.latency,
            period=self.period * net.period,
        )
        net = replace(net, meaning=meaning)
        if not self.latency and self.period == 1:
            return net
        return replace(net, verdict=self.verify(net, effort=max(options.get("effort", 1), 1)))
