"""Berkeley Logic Interchange Format: covers, external don't-cares and subcircuits."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, final

from limen.circuits.circuit import Circuit
from limen.logic.readers.kiss import state_machine
from limen.logic.readers.netlist import Driver, FlipFlop, Netlist, buffer, logical_lines
from limen.support import limits
from limen.support.errors import ReadError, excerpt
from limen.support.topological import dependency_order

YOSYS_RECIPE = "synth -flatten -auto-top; async2sync; dffunmap; write_blif"

# Any other directive that is not handled describes timing or area, and changes no function.
_REFUSED = {
    ".mlatch": ".mlatch needs a cell library; write the latch with .latch instead",
    ".gate": ".gate needs a cell library; write the circuit with .names instead",
    ".search": ".search is not followed; put all the models in one file",
    ".blackbox": "a .blackbox has no function to build",
}


class _Instance(NamedTuple):
    model: str
    actuals: dict[str, str]  # the model's port -> the signal here
    line: int


@final
@dataclass
class _Model:
    line: int
    netlist: Netlist = field(default_factory=Netlist)
    instances: list[_Instance] = field(default_factory=list)
    dont_cares: Netlist | None = None
    state_table: list[tuple[int, list[str]]] = field(default_factory=list)  # its lines, in KISS2


@final
@dataclass
class _Cover:
    width: int
    patterns: list[str] = field(default_factory=list)
    value: str = ""

    def add_row(self, words: list[str], line: int) -> None:
        pattern, value = "".join(words[:-1]), words[-1]
        if len(value) > 1 and len(words) == 1 and len(value) == self.width + 1:
            pattern, value = value[:-1], value[-1]
        elif (len(value) > 1 and len(words) > 1) or (len(words) > 2 and len(pattern) > self.width):
            raise ReadError("this row has more than one output; a .names defines one signal", line)
        if len(pattern) != self.width or pattern.strip("01-") or value not in ("0", "1"):
            raise ReadError(
                f"expected {self.width} of 0, 1 and -, and then the output, 0 or 1", line
            )
        if self.value not in ("", value):
            raise ReadError("the rows of one .names must all end in 1, or all in 0", line)
        self.value = value
        self.patterns.append(pattern)

    def make(self, circuit: Circuit, signals: Sequence[int]) -> int:
        cubes = [circuit.cube(signals, pattern) for pattern in self.patterns]
        return circuit.operator("nor" if self.value == "0" else "or", cubes)


def read_blif(text: str) -> Circuit:
    models = _read_models(text)
    if not models:
        raise ReadError("there is no model here")
    used = {each.model for model in models.values() for each in model.instances}
    top = next((name for name in models if name not in used), next(iter(models)))
    own = models[top].netlist
    # Where gates stand beside a state table, they are its implementation.
    if models[top].state_table and not (own.cells or own.latches or models[top].instances):
        return state_machine(models[top].state_table, list(own.inputs), list(own.outputs))
    flat = _flatten(models, top)
    flat.drop_loose_ends()
    circuit = flat.circuit()
    if (free := models[top].dont_cares) is not None:
        inputs = dict(zip(circuit.inputs, circuit.graph.inputs))
        free.outputs = {name: line for name, line in free.outputs.items() if name in free.cells}
        signals = free.add_to(circuit, inputs)
        # A lone output that is none of the model's frees them all.
        shared = [name for name in free.outputs if name not in circuit.outputs]
        if shared and len(free.outputs) > 1:
            raise ReadError(
                f"{excerpt(shared[0])} is not an output of the model", free.outputs[shared[0]]
            )
        for name in circuit.outputs:
            if shared or name in free.cells:
                circuit.dont_cares[name] = signals[shared[0] if shared else name]
    return circuit


def _read_models(text: str) -> dict[str, _Model]:
    models: dict[str, _Model] = {}
    model: _Model | None = None
    cover: _Cover | None = None
    bare_at_end = 0
    lines = logical_lines(text)
    for line, words in lines:
        key, names = words[0].lower(), words[1:]
        bare_at_end = line if key == ".names" and len(names) > 1 else 0
        if not key.startswith("."):
            if cover is None:
                raise ReadError(
                    f"expected a directive such as .names, not {excerpt(words[0])}", line
                )
            cover.add_row(words, line)
            continue
        cover = None
        if key in _REFUSED:
            _refuse_yosys_cell("".join(names[:1]), line)
            raise ReadError(_REFUSED[key], line)
        if key == ".end":
            model = None
            continue
        if key == ".model" or model is None:
            name = " ".join(names) if key == ".model" else ""
            if name in models or (models and key != ".model"):
                raise ReadError(
                    "each further model needs a .model line with a name of its own", line
                )
            model = models[name] = _Model(line)
        netlist = model.dont_cares or model.netlist
        if key in (".inputs", ".input"):
            for name in names:
                netlist.add_input(name, line)
        elif key in (".outputs", ".output"):
            netlist.outputs |= dict.fromkeys(names, line)
        elif key == ".names" and names:
            cover = _Cover(len(names) - 1)
            netlist.define(names[-1], Driver(names[:-1], cover.make, line))
        elif key in (".conn", ".barbuf") and len(names) == 2:
            netlist.define(names[1], Driver(names[:1], buffer, line))
        elif key == ".subckt" and names and all("=" in name for name in names[1:]):
            if model.dont_cares:
                raise ReadError("an .exdc network cannot have a .subckt", line)
            actuals = dict(name.split("=", 1) for name in names[1:])
            model.instances.append(_Instance(names[0], actuals, line))
        elif key == ".latch" and 2 <= len(names) <= 5 and not model.dont_cares:
            netlist.add_latch(names[1], _latch(names, line))
        elif key == ".start_kiss":
            model.state_table = _state_table(lines, line)
        elif key == ".exdc":
            model.dont_cares = Netlist()
        elif key in (".names", ".conn", ".barbuf", ".subckt", ".latch"):
            raise ReadError(f"this {key} is incomplete", line)
    if bare_at_end:
        raise ReadError("the file is cut short: it ends in a .names with no rows", bare_at_end)
    return models


def _state_table(lines: Iterator[tuple[int, list[str]]], start: int) -> list[tuple[int, list[str]]]:
    table = []
    for line, words in lines:
        table.append((line, words))
        if words[0].lower() == ".end_kiss":
            return table
    raise ReadError("this .start_kiss has no .end_kiss", start)


def _latch(words: list[str], line: int) -> FlipFlop:
    """`.latch input output [type control] [initial]`."""
    initial = words[-1] if len(words) % 2 else "3"
    if initial not in ("0", "1", "2", "3"):
        raise ReadError(f"a latch starts at 0, 1, 2 or 3, not {excerpt(initial)}", line)
    edge, clock = words[2:4] if len(words) > 3 else ("", "")
    if edge not in ("", "re", "fe"):
        raise ReadError("only a latch that takes a clock's edge (re or fe) can be read", line)
    return FlipFlop(words[0], int(initial) if initial < "2" else None, line, edge, clock)


def _refuse_yosys_cell(name: str, line: int) -> None:
    """Its flip-flop cells come without their initial values, so reading them would mislead."""
    if name.startswith("$"):
        raise ReadError(
            f"{excerpt(name)} is Yosys's own cell; write the file with: {YOSYS_RECIPE}", line
        )


def _imply_constants(model: _Model) -> None:
    """Yosys's `write_blif -impltf` reads these and leaves them undefined."""
    netlist = model.netlist
    read = {source for cell in netlist.cells.values() for source in cell.sources}
    read.update(actual for each in model.instances for actual in each.actuals.values())
    read.update(latch.source for latch in netlist.latches.values())
    for name, patterns in (("$false", []), ("$true", [""]), ("$undef", [])):
        if name in read and not netlist.defines(name):
            netlist.define(name, Driver([], _Cover(0, patterns).make, model.line))


def _flatten(models: dict[str, _Model], top: str) -> Netlist:
    """The top model, with a copy of each subcircuit. A space in a name keeps the copies apart."""
    for model in models.values():
        _imply_constants(model)
        for each in model.instances:
            if each.model not in models:
                _refuse_yosys_cell(each.model, each.line)
                raise ReadError(f"the model {excerpt(each.model)} is not in this file", each.line)
    uses = {name: [each.model for each in model.instances] for name, model in models.items()}
    sizes: dict[str, int] = {}
    for name in dependency_order(uses, (), {name: model.line for name, model in models.items()}):
        own = models[name].netlist
        sizes[name] = (
            1
            + len(own.cells)
            + len(own.latches)
            + len(own.inputs)
            + sum(sizes[each] for each in uses[name])
        )
        limits.require(sizes[name], limits.SIGNALS, "signals", models[name].line)

    flat = models[top].netlist
    waiting = [("", each) for each in models[top].instances]
    for number, (outer, (name, actuals, line)) in enumerate(waiting, 1):
        inner, part = f"{name}{number} ", models[name].netlist
        if absent := [port for port in part.inputs if port not in actuals]:
            raise ReadError(
                f"the input {excerpt(absent[0])} of {excerpt(name)} is not connected", line
            )
        for port, actual in actuals.items():
            if port in part.inputs:
                flat.define(inner + port, Driver([outer + actual], buffer, line))
            elif port in part.outputs:
                flat.define(outer + actual, Driver([inner + port], buffer, line))
            else:
                raise ReadError(f"{excerpt(name)} has no port {excerpt(port)}", line)
        for signal, cell in part.cells.items():
            flat.define(inner + signal, cell._replace(sources=[inner + s for s in cell.sources]))
        for signal, latch in part.latches.items():
            clock = inner * part.defines(latch.clock) + latch.clock
            flat.add_latch(inner + signal, latch._replace(source=inner + latch.source, clock=clock))
        waiting += [(inner, each) for each in models[name].instances]
    return flat
