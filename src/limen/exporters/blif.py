"""Berkeley Logic Interchange Format: two-input gates, so that a wide unit stays small."""

from limen.circuits.circuit import Circuit
from limen.circuits.xag import Gates
from limen.exporters.identifiers import Identifiers, plain
from limen.exporters.product import Export, as_file
from limen.network.network import Network
from limen.support import limits
from limen.support.errors import counted

_NAMES_A_LINE = 12


def write(net: Network, title: str) -> tuple[bytes, Export]:
    names = Identifiers(net, _legal, two_way_ports=True)
    first, circuit, longest = len(net.inputs), Circuit.of(net), dict(net.connections.taps)
    limits.require(sum(longest.values()), limits.PORTS, "latches")
    lines = [*names.comments("#"), f".model {plain(title)}"]
    for key, ports in ((".inputs", names.signals[:first]), (".outputs", names.outputs)):
        for start in range(0, len(ports), _NAMES_A_LINE):
            lines.append(" ".join([key, *ports[start : start + _NAMES_A_LINE]]))

    past: dict[tuple[int, int], str] = {}
    for signal, most in longest.items():
        source, on = names.signals[signal], net.signal_initial[signal]
        for delay in range(1, most + 1):
            past[signal, delay] = names.fresh(f"{names.signals[signal]}_past{delay}")
            lines.append(f".latch {source} {past[signal, delay]} {int(on)}")
            source = past[signal, delay]

    gates, graph = Gates(len(circuit.inputs)), circuit.graph
    lowered = graph.lower(gates, gates.inputs)
    literals = [*gates.inputs[:first], *(lowered[2 * unit] for unit in graph.units)]
    tapped = [past[tap] for tap in net.connections.taps]
    # For each node, the wire that carries it, and whether the wire is its negation.
    wires = {node: (name, 0) for node, name in enumerate([*names.signals[:first], *tapped], 1)}
    for name, literal in zip(names.signals, literals):
        wires.setdefault(literal >> 1, (name, literal & 1))
    wanted = {name: literals[signal] for name, signal in zip(names.outputs, net.output_signals)}
    wanted |= {names.signals[signal]: literals[signal] for signal in longest}

    def level(literal: int) -> int:
        """The value of its wire at which a literal is true."""
        return 1 ^ literal & 1 ^ wires[literal >> 1][1]

    nodes = [node for node in gates.cone(wanted.values()) if node >= gates.first_gate]
    for node in nodes:
        is_xor, a, b = gates.nodes[node]
        if node not in wires:
            wires[node] = names.fresh(f"g{node}"), 0
        lines.append(f".names {wires[a >> 1][0]} {wires[b >> 1][0]} {wires[node][0]}")
        rows = [(a, b ^ 1), (a ^ 1, b)] if is_xor else [(a, b)]
        lines += [f"{level(left)}{level(right)} {level(2 * node)}" for left, right in rows]
    for name, literal in wanted.items():
        if literal < 2:
            lines += [f".names {name}", *["1"] * literal]
        elif wires[literal >> 1][0] != name:
            lines += [f".names {wires[literal >> 1][0]} {name}", f"{level(literal)} 1"]
    summary = f"BLIF, {counted(len(nodes), 'gate')}" + f", {len(past):,} latched" * net.clocked
    return as_file([*lines, ".end"]), Export(summary)


def _legal(name: str) -> str:
    """BLIF takes any word, but some marks mean something, or do to Yosys."""
    is_word = name.isprintable() and name[0] not in ".$" and not set(name) & set(" #\\=")
    return name if is_word and len(name) < 200 else plain(name)
