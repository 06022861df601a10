"""Edits to a network's structure: adding, joining, renaming and removing."""

from dataclasses import dataclass
from typing import Annotated, Any, final

from msgspec import Meta

from limen.network.activations import Activation
from limen.network.builder import Builder, fresh_names
from limen.network.edits import Link, unit_parts
from limen.network.graph import cone
from limen.network.network import Network
from limen.support.errors import NetworkError, excerpt
from limen.support.numbers import Number
from limen.support.topological import dependency_order
from limen.workbench import limits
from limen.workbench.jobs.arguments import Place, called
from limen.workbench.jobs.networks import Held, network_of
from limen.workbench.uploads import Uploads

_Delay = Annotated[int, Meta(ge=0, le=limits.DELAY)]
_OF_INPUTS = ("alphabet", "domain", "encoding")  # the fields that have an entry for each input


@final
@dataclass(eq=False)
class _DraftUnit:
    name: str
    kind: Activation
    weights: dict[Link, Number]
    bias: Number
    vetoes: list[Link]
    note: str = ""
    initial: float = 0
    single: bool = False
    group: int | None = None


@final
class Draft:
    """A network that can be changed. Each edit takes signals by number, and names one to show."""

    def __init__(self, net: Network) -> None:
        self._net = net
        self._inputs = dict(zip(net.inputs, net.real_inputs))
        self._outputs = {n: net.signals[s] for n, s in zip(net.outputs, net.output_signals)}
        self._fields = net.meaning.stated() | {"error": None}
        groups = {unit: group.start for group in net.groups for unit in group}
        self._units = [
            _DraftUnit(
                name,
                net.activations[unit],
                *unit_parts(net, unit),
                net.notes[unit],
                net.initial[unit],
                bool(net.wiring.single[unit]),
                groups.get(unit),
            )
            for unit, name in enumerate(net.units)
        ]

    def add_unit(self) -> str:
        name = next(fresh_names({*self._net.signals, *self._outputs}))
        self._units.append(_DraftUnit(name, Activation.THRESHOLD, {}, -1, []))
        return name

    def add_input(self, real: bool) -> str:
        letters = [
            *("xyzuvw" if real else "abcdefg"),
            *(f"x{k}" for k in range(len(self._net.signals))),
        ]
        name = next(each for each in letters if each not in {*self._net.signals, *self._outputs})
        self._inputs[name] = real
        self._fields |= dict.fromkeys(_OF_INPUTS)
        return name

    def join(self, source: Place, target: Place, delay: _Delay = 0) -> str:
        """A connection of weight 1. One that closes a loop takes a tick."""
        unit = self._unit(target)
        link = self._name(source), delay or int(cone(self._net, [source], False)[target])
        if link not in unit.vetoes:
            unit.weights.setdefault(link, 1)
        return unit.name

    def cut(self, source: Place, target: Place, delay: _Delay) -> str:
        unit, link = self._unit(target), (self._name(source), delay)
        unit.weights.pop(link, None)
        unit.vetoes = [each for each in unit.vetoes if each != link]
        return unit.name

    def weigh(self, target: Place, source: Place | None, value: float) -> str:
        """Set the weight from a signal, or with none the bias."""
        unit = self._unit(target)
        if source is None:
            unit.bias = value
        else:
            unit.weights[self._name(source), 0] = value
        return unit.name

    def remove(self, target: Place) -> str:
        unit = self._unit(target)
        self._units.remove(unit)
        self._relink(unit.name, None)
        self._set_outputs({name: s for name, s in self._outputs.items() if s != unit.name})
        return ""

    def rename(self, target: Place, name: str) -> str:
        unit, name = self._unit(target), name.strip()
        if name != unit.name and name in self._net.signals:
            raise NetworkError(f"another signal is named {excerpt(name)}")
        old, unit.name = unit.name, name
        self._relink(old, name)
        self._outputs = {
            name if output == signal == old else output: name if signal == old else signal
            for output, signal in self._outputs.items()
        }
        return name

    def activate(self, target: Place, kind: Activation) -> str:
        unit = self._unit(target)
        unit.kind = kind
        return unit.name

    def expose(self, target: Place, output: bool) -> str:
        """Make a unit an output, or hide it."""
        unit = self._unit(target)
        others = {name: signal for name, signal in self._outputs.items() if signal != unit.name}
        self._set_outputs(others | {unit.name: unit.name} if output else others)
        return unit.name

    def build(self) -> Network:
        builder = Builder()
        for name, real in self._inputs.items():
            builder.input(name, real=real)
        for units in self._in_order():
            first, names = units[0], [unit.name for unit in units]
            shared: dict[str, Any] = {"note": first.note, "float32": first.single}
            if first.kind.record.grouped:
                sums = [(unit.weights, unit.bias) for unit in units]
                starts = [unit.initial for unit in units]
                builder.group(sums, first.kind, names=names, initial=starts, **shared)
            else:
                shared |= {"name": first.name, "unless": first.vetoes, "initial": first.initial}
                builder.unit(first.weights, first.bias, first.kind, **shared)
        for name, signal in self._outputs.items():
            builder.output(signal, name)
        return builder.build(**self._fields)

    def _name(self, signal: int) -> str:
        if signal >= len(self._net.signals):
            raise NetworkError("that unit is no longer there")
        return self._net.signals[signal]

    def _unit(self, signal: int) -> _DraftUnit:
        if self._name(signal) in self._inputs:
            raise NetworkError("a connection leads to a unit, and not to an input")
        return self._units[signal - len(self._net.inputs)]

    def _relink(self, old: str, new: str | None) -> None:
        """Read another signal wherever `old` is read, or nothing."""

        def moved(link: Link) -> Any:
            return link if link[0] != old else new and (new, link[1])

        for unit in self._units:
            unit.weights = {moved(link): w for link, w in unit.weights.items() if moved(link)}
            unit.vetoes = [moved(link) for link in unit.vetoes if moved(link)]

    def _set_outputs(self, outputs: dict[str, str]) -> None:
        if not outputs:
            raise NetworkError("a network needs an output: make another unit one first")
        if len(outputs) != len(self._outputs):
            self._fields["classes"] = None
        self._outputs = outputs

    def _in_order(self) -> list[list[_DraftUnit]]:
        """Each unit or group, after those that it reads without a delay."""
        spans: dict[str, list[_DraftUnit]] = {}
        leaders: dict[int, str] = {}
        for unit in self._units:
            leader = unit.name if unit.group is None else leaders.setdefault(unit.group, unit.name)
            spans.setdefault(leader, []).append(unit)
        leader_of = {unit.name: leader for leader, units in spans.items() for unit in units}
        reads = {
            leader: [
                leader_of.get(source, source)
                for unit in units
                for source, delay in (*unit.weights, *unit.vetoes)
                if not delay
            ]
            for leader, units in spans.items()
        }
        return [
            spans[name] for name in dependency_order(reads, self._inputs, dict.fromkeys(reads, 0))
        ]


_EDITS = ("add_unit", "add_input", "join", "cut", "remove", "rename", "activate", "expose")


def rewire(uploads: Uploads, network: Held, edit: str, details: dict[str, Any]) -> dict[str, Any]:
    """Gives the new text, and the number of the signal to show."""
    if edit not in _EDITS:
        raise NetworkError(f"{excerpt(edit)} is not an edit")
    draft = Draft(network_of(uploads, network))
    name = called(getattr(Draft, edit), details, draft)
    net = draft.build()
    return {"text": str(net), "signal": net.signal_index(name) if name else None}
