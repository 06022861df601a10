"""What every kind of specification offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from limen.network.metadata import Label
from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.support.errors import counted, listed
from limen.support.notebook import html_facts
from limen.support.numbers import Array
from limen.verify import driver
from limen.verify.matching import match_inputs, match_outputs
from limen.verify.problem import Domain, Mismatch, Problem, Prover, Witness

# What `build` takes wherever the result is threshold logic.
THRESHOLD_OPTIONS = (
    "method",
    "optimize",
    "max_weight",
    "max_fan_in",
    "max_depth",
    "layered",
    "hidden",
    "weight_error",
    "effort",
)
# What `check` takes for every kind of specification.
CHECK_OPTIONS = ("effort", "time_limit", "by_position")
_NAMES_SHOWN = 32


class Spec(ABC):
    """A statement of what a network must do. `limen.build` and `limen.check` take any.

    Attributes
    ----------
    inputs, outputs : tuple of str
        The names by which a network's signals are matched.
    classes : tuple or None
        The label for which each output fires. With one label more than there are outputs, the
        first is for rows where none fires.

    Examples
    --------
    >>> from limen import Logic
    >>> isinstance(Logic("a & b"), Spec)
    True
    """

    build_options: ClassVar[tuple[str, ...]]
    check_options: ClassVar[tuple[str, ...]] = CHECK_OPTIONS
    boolean_inputs: ClassVar[bool] = False  # whether it speaks only of inputs that are 0 or 1
    decides: ClassVar[bool] = True  # whether its outputs are decisions, rather than numbers

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    classes: tuple[Label, ...] | None = None

    def __repr__(self) -> str:
        sizes = counted(len(self.inputs), "input"), counted(len(self.outputs), "output")
        return f"<{type(self).__name__}: {', '.join(sizes)}>"

    def _repr_html_(self) -> str:
        """Jupyter shows a short table."""
        return html_facts(self._facts())

    def _facts(self) -> dict[str, str]:
        """What a notebook shows. A kind adds its own."""
        return {
            "specification": type(self).__name__,
            "inputs": listed(self.inputs, _NAMES_SHOWN),
            "outputs": listed(self.outputs, _NAMES_SHOWN),
            "classes": listed(self.classes or (), _NAMES_SHOWN),
        }

    @abstractmethod
    def construct(self, **options: Any) -> Network:
        """A network for this specification, with the verdict on it. `limen.build` calls this.

        @private
        """

    @abstractmethod
    def provers(self) -> Sequence[Prover]:
        """The table of this kind's provers, in the order in which they are asked. @private"""

    @abstractmethod
    def mismatch(self, problem: Problem[Any], witness: Witness, values: Array) -> Mismatch | None:
        """What is wrong, if anything, with the outputs that the network gives at a witness.

        @private
        """

    def match(self, net: Network, by_position: bool = False) -> tuple[list[int], list[int]]:
        """Where the network's inputs are among ours, and where our outputs are among its.

        @private
        """
        return match_inputs(net, self, by_position), match_outputs(net, self, by_position)

    def verify(
        self,
        net: Network,
        *,
        effort: float | None = None,
        time_limit: float | None = None,
        tolerance: float | None = None,
        domain: Domain | None = None,
        by_position: bool = False,
    ) -> Verdict:
        """Whether the network meets this specification. `limen.check` describes the options.

        @private
        """
        return driver.verify(
            net,
            self,
            self.provers(),
            effort=effort,
            time_limit=time_limit,
            tolerance=tolerance,
            domain=domain,
            by_position=by_position,
        )
