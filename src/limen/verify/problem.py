"""What a prover is given, and what it may answer."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, final

import numpy as np
from numpy.typing import ArrayLike

from limen.network.labels import as_decisions
from limen.network.network import Network
from limen.support.numbers import Array
from limen.transforms.recover_thresholds import Hardened, hardened
from limen.verify.coverage import Proof

if TYPE_CHECKING:
    from limen.verify.spec import Spec

Domain = Mapping[str, Sequence[float | str]] | ArrayLike


@final
@dataclass(frozen=True, eq=False)
class Witness:
    """An input on which a prover holds the network to be wrong. The driver replays it."""

    inputs: Array  # in the network's order: one row, or in time (ticks, inputs)
    tick: int | None = None  # in time, when the outputs are wrong
    text: str | None = None  # for a pattern, a text that gives these inputs
    method: str = "by a counterexample"


@final
@dataclass(frozen=True)
class Undecided:
    """A prover applied, and settled only a part. `detail` follows the word "unknown"."""

    detail: str
    more_effort: bool = True  # whether that may decide it


@final
@dataclass(frozen=True)
class Mismatch:
    """What is wrong with the outputs at a witness."""

    expected: dict[str, Any]
    actual: dict[str, Any]
    condition: str = ""  # one that fails, where no single value is expected


@final
@dataclass(frozen=True, eq=False)
class Problem[SpecKind: Spec]:
    """Whether a network meets a specification, with their signals matched."""

    net: Network
    spec: SpecKind
    inputs: Sequence[int]  # for each of the network's inputs, its place in the specification
    outputs: Sequence[int]  # for each of the specification's outputs, its place in the network
    effort: float = 1
    tolerance: float | None = None
    domain: Domain | None = None
    _made: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def hardened(self) -> Hardened | None:
        """The threshold network that ReLU or sigmoid units stand for, if they stand for one."""
        return hardened(self.net, corners=self.spec.boolean_inputs)

    def shared[Shared](self, make: Callable[[Any], Shared]) -> Shared:
        """`make(self)`, which is made once for all the provers that ask."""
        if make not in self._made:
            self._made[make] = make(self)
        made: Shared = self._made[make]
        return made

    def witness(self, row: ArrayLike) -> Witness:
        """From a row in the specification's order."""
        return Witness(np.asarray(row)[list(self.inputs)])

    def decisions(self, values: Array) -> Array:
        """Rows of the network's outputs as what they decide, in the specification's order."""
        if self.spec.boolean_inputs and self.hardened is not None:
            decided = values >= 0.5  # as the threshold units that they stand for
        else:
            decided = as_decisions(self.net, values)
        return decided[:, list(self.outputs)]

    def wrong_bits(self, expected: Array, values: Array, cares: Any = True) -> Mismatch | None:
        """For outputs that must be 0 or 1. `values` are the network's, in its own order."""
        actual = self.decisions(values[None])[0]
        wrong = np.flatnonzero((actual != expected) & cares).tolist()
        if not wrong:
            return None
        names = self.spec.outputs
        shown = [int(value) if value in (0, 1) else value for value in actual.tolist()]
        return Mismatch(
            {names[k]: int(expected[k]) for k in wrong}, {names[k]: shown[k] for k in wrong}
        )


# None says that the prover does not apply, or that it only looks for faults and found none.
Outcome = Proof | Witness | Undecided | None
Prover = Callable[[Problem[Any]], Outcome]
