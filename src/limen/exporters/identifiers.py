"""Users' names and notes, made safe for a netlist."""

import json
import re
import unicodedata
from collections.abc import Callable
from typing import final

from limen.network.builder import Names
from limen.network.network import Network
from limen.support.errors import NetworkError

_LONGEST = 200  # a Verilog tool need take only 1,024 characters


def in_comment(text: str) -> str:
    """Quoted, in ASCII, and without what could end a comment or call a macro."""
    return json.dumps(text[: 5 * _LONGEST]).replace("/", r"\u002f").replace("`", r"\u0060")


def plain(name: str) -> str:
    """The nearest name that every tool takes.

    >>> plain("a[3]"), plain("a b"), plain("é")
    ('a[3]', 'a_b', 'e')
    """
    bare = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
    return re.sub(r"^[.$]|[^A-Za-z0-9_$.\[\]<>:+-]", "_", bare[:_LONGEST]) or "_"


@final
class Identifiers:
    """One for each input, output and unit, none twice. Ports come first in keeping their names.

    An output that is a unit of its own name shares its identifier; so does one that is such an
    input, where a port may be both.
    """

    def __init__(self, net: Network, legal: Callable[[str], str], two_way_ports: bool) -> None:
        if not net.is_boolean:
            raise NetworkError(
                "a netlist holds only threshold units over Boolean inputs; try .onnx"
            )
        first, self._legal, self._names = len(net.inputs), legal, Names()
        shared = {
            signal
            for name, signal in zip(net.outputs, net.output_signals)
            if net.signals[signal] == name and (two_way_ports or signal >= first)
        }
        ports = [(signal, name) for signal, name in enumerate(net.inputs)]
        ports += [
            (signal if signal in shared and net.signals[signal] == name else ~index, name)
            for index, (name, signal) in enumerate(zip(net.outputs, net.output_signals))
        ]
        found: dict[int, str] = {}
        by_right = sorted(ports, key=lambda port: legal(port[1]) != port[1])
        for key, name in [*by_right, *enumerate(net.units, first)]:
            if key not in found:
                found[key] = self.fresh(name)
        self.signals = [found[signal] for signal in range(len(net.signals))]
        self.outputs = [found[key] for key, _ in ports[first:]]
        self.renamed = {found[key]: name for key, name in ports if found[key] != name}

    def fresh(self, wanted: str) -> str:
        return self._names.fresh(self._legal(wanted))

    def comments(self, mark: str) -> list[str]:
        return [f"{mark} port {new} is {in_comment(old)}" for new, old in self.renamed.items()]
