"""What every kind of specification offers."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

from limen.network.network import Network
from limen.network.verdict import Verdict
from limen.support.errors import NetworkError, counted, listed

# What `build` takes wherever the result is threshold logic.
THRESHOLD_OPTIONS = (
    "method",
    "optimize",
    "max_weight",
    "max_fan_in",
    "max_depth",
    "layered",
    "effort",
)


class Spec(ABC):
    """A statement of what a network must do. `limen.build` and `limen.check` take any."""

    build_options: ClassVar[tuple[str, ...]]
    check_options: ClassVar[tuple[str, ...]]

    inputs: tuple[str, ...]
    outputs: tuple[str, ...]

    def __repr__(self) -> str:
        sizes = counted(len(self.inputs), "input"), counted(len(self.outputs), "output")
        return f"<{type(self).__name__}: {', '.join(sizes)}>"

    @abstractmethod
    def construct(self, **options: Any) -> Network:
        """A network for this specification, with the verdict on it."""

    @abstractmethod
    def verify(self, net: Network, **options: Any) -> Verdict:
        """Whether the network meets this specification."""

    def match(self, net: Network) -> tuple[list[int], list[int]]:
        """Where the network's inputs are among ours, and where our outputs are among its."""
        _require_same("input", net.inputs, self.inputs)
        place = {name: index for index, name in enumerate(self.inputs)}
        inputs = [place[name] for name in net.inputs]
        if len(self.outputs) == len(net.outputs) == 1:
            return inputs, [0]
        _require_same("output", net.outputs, self.outputs)
        place = {name: index for index, name in enumerate(net.outputs)}
        return inputs, [place[name] for name in self.outputs]


def _require_same(kind: str, found: Sequence[str], wanted: Sequence[str]) -> None:
    shared = set(found) & set(wanted)
    faults = [
        f"only the {owner} has {listed(alone)}"
        for owner, names in (("network", found), ("specification", wanted))
        if (alone := [name for name in names if name not in shared])
    ]
    if faults:
        if {name.lower() for name in found} == {name.lower() for name in wanted}:
            faults.append("letter case counts")
        elif shared == set(found if kind == "input" else wanted):
            faults.append(f"a line `{kind}s: ...` says which there are")
        raise NetworkError(f"the {kind} names do not match: {'; '.join(faults)}")
