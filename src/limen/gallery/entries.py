"""Each of a machine's networks, with how it fared."""

from typing import NamedTuple

from limen import api
from limen.gallery.machine import Machine
from limen.gallery.trials import TRIALS, Trial
from limen.network.network import Network
from limen.network.verdict import Verdict


class Entry(NamedTuple):
    machine: Machine
    way: str
    network: Network
    result: Verdict | Trial

    @property
    def is_main(self) -> bool:
        return self.way == self.machine.way

    @property
    def name(self) -> str:
        return self.machine.name if self.is_main else f"{self.machine.name} ({self.way})"

    @property
    def stem(self) -> str:
        """For its file's name."""
        return "-".join(word.strip("()") for word in self.name.lower().split())


def entries_of(machine: Machine) -> list[Entry]:
    """Its own network and then the others: proved if it has a specification, and else tried."""
    spec = machine.spec
    return [
        Entry(machine, way, net, api.check(net, spec) if spec else TRIALS[machine.name](net))
        for way, net in {machine.way: machine.network, **machine.others}.items()
    ]
