"""Logic: a Boolean specification."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.circuits.circuit import Circuit
from limen.logic.readers.formula import read_formulas
from limen.logic.readers.function import Widths, tabulate
from limen.network.metadata import Meaning
from limen.network.network import Network
from limen.network.rows import counting
from limen.support.errors import OptionError, excerpt
from limen.support.notebook import MOST_ROWS, html_table
from limen.verify.equivalence import CircuitSpec
from limen.verify.spec import THRESHOLD_OPTIONS


@final
class Logic(CircuitSpec):
    """A specification of Boolean functions, which may have a memory.

    Call it as you would a network, to get the outputs that it asks for.

    Parameters
    ----------
    source : str, callable or Network
        Formulas, a Python function of bits, or a Boolean network. `limen.read` takes a file.
    meaning : Meaning, optional
        The classes, columns and timing that a network built from it carries. By default the
        source network's.

    Raises
    ------
    ReadError
        If the formulas cannot be understood. The error has its line and column.

    Examples
    --------
    >>> spec = Logic("sum = a ^ b ^ c; carry = a + b + c >= 2")
    >>> spec.inputs, spec.outputs
    (('a', 'b', 'c'), ('sum', 'carry'))
    >>> spec(a=1, b=1, c=0).tolist()
    [False, True]
    """

    build_options = THRESHOLD_OPTIONS

    def __init__(
        self, source: str | Callable[..., Any] | Network | Circuit, meaning: Meaning | None = None
    ) -> None:
        # A network's outputs keep their classes, their alphabet and their timing.
        self._meaning = meaning or (source.meaning if isinstance(source, Network) else Meaning())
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
    ) -> Logic:
        """Tabulate a function of bits or of small integers.

        Parameters
        ----------
        function : callable
            It is called for every row, and returns None for a don't-care.
        inputs, outputs : sequence of str or mapping, optional
            Names, or each name's number of bits. By default the function's parameters are bits.

        Returns
        -------
        Logic

        Raises
        ------
        LimitError
            If the inputs have more than 24 bits.

        Examples
        --------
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
    ) -> Logic:
        """Take a truth table as arrays.

        Parameters
        ----------
        X : array of shape (rows, inputs)
        Y : array of shape (rows,) or (rows, outputs)
        inputs, outputs : sequence of str, optional
            The names of the columns.
        missing : {0, 1, "dont-care"}, optional
            What the absent rows are. By default they are an error.

        Returns
        -------
        Logic

        Raises
        ------
        LimenError
            If rows contradict each other, or are absent and `missing` is not given.

        Examples
        --------
        >>> Logic.from_table([[0, 1], [1, 0]], [1, 1], missing=0)([1, 1]).tolist()
        [False]
        """
        from limen.logic.readers.truth_table import from_arrays

        return cls(from_arrays(X, Y, inputs, outputs, missing))

    def _repr_html_(self) -> str:
        """Jupyter shows the truth table, if it is a short one."""
        if self.circuit.taps or 1 << len(self.inputs) > MOST_ROWS:
            return super()._repr_html_()
        X = counting(len(self.inputs), 0, 1 << len(self.inputs))
        Y = np.where(self.cares(X), np.where(self(X), "1", "0"), "-")
        rows = np.hstack([np.where(X, "1", "0"), np.full((len(X), 1), "→"), Y])
        return html_table([*self.inputs, "", *self.outputs], rows.tolist())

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
