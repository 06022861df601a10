"""Verilog-2001: an assignment for each unit, and a shift register for each delayed signal."""

import re

from limen.exporters.identifiers import Identifiers, in_comment, plain
from limen.exporters.product import Export, as_file
from limen.network.network import Network
from limen.support.errors import counted
from limen.transforms.integer_sums import whole_sum

# Those of SystemVerilog and of Icarus too, since tools read a .v file in several ways.
_KEYWORDS = re.compile(
    r"""accept_on|alias|always(_comb|_ff|_latch)?|and|assert|assign|assume|automatic|before|begin
    |bind|bins|binsof|bit|bool|break|buf(if[01])?|byte|case[xz]?|cell|chandle|checker|class
    |clocking|config|const|constraint|context|continue|cover(group|point)?|cross|deassign|default
    |defparam|design|disable|dist|do|edge|else|end[a-z]*|enum|event|eventually|expect|export
    |extends|extern|final|first_match|for(ce|each|ever|k|kjoin)?|function|generate|genvar|global
    |highz[01]|iff?|ifnone|(ignore|illegal)_bins|implements|implies|import|incdir|include|initial
    |inout|input|inside|instance|int|integer|interconnect|interface|intersect|join(_any|_none)?
    |large|let|liblist|library|local|localparam|logic|longint|macromodule|matches|medium|modport
    |module|nand|negedge|nettype|new|nexttime|r?[cnp]mos|nor|noshowcancelled|not(if[01])?|null|or
    |output|package|packed|parameter|posedge|primitive|priority|program|property|protected
    |pull([01]|down|up)|pulsestyle_on(detect|event)|pure|rand(c|case|sequence)?|real(time)?|ref|reg
    |reject_on|release|repeat|restrict|return|r?tran(if[01])?|s_(always|eventually|nexttime)
    |(s_)?until(_with)?|scalared|sequence|short(int|real)|showcancelled|(un)?signed|small|soft
    |solve|specify|specparam|static|string|strong[01]?|struct|super|supply[01]
    |sync_(accept|reject)_on|table|tagged|task|this|throughout|time(precision|unit)?
    |tri([01]|and|or|reg)?|type(def)?|union|unique0?|untyped|use|uwire|var|vectored|virtual|void
    |wait(_order)?|wand|weak[01]?|while|wildcard|wire|with(in)?|wone|wor|wreal|xnor|xor
    |PATHPULSE\$.*""",
    re.VERBOSE,
)
_TERMS_A_GROUP = 8


def write(net: Network, title: str) -> tuple[bytes, Export]:
    names, first = Identifiers(net, plain, two_way_ports=False), len(net.inputs)
    wires, longest = [*map(_written, names.signals)], dict(net.connections.taps)
    clock = [names.fresh("clk")] * net.clocked
    ports = [f"input wire {name}" for name in [*clock, *wires[:first]]]
    ports += [f"output wire {_written(name)}" for name in names.outputs]
    module = _written(re.sub(r"[^\w$]", "_", plain(title)))
    lines = [*names.comments("//"), f"module {module} (", "  " + ",\n  ".join(ports), ");"]
    outputs = set(names.outputs)
    lines += [f"  wire {_written(n)};" for n in names.signals[first:] if n not in outputs]

    past, shifts = {}, []
    for signal, most in longest.items():
        own = past[net.signals[signal]] = _written(names.fresh(f"{names.signals[signal]}_past"))
        start = int(net.signal_initial[signal])
        lines.append(f"  reg [{most}:1] {own} = {{{most}{{1'b{start}}}}};")
        shifted = f"{{{own}[{most - 1}:1], {wires[signal]}}}" if most > 1 else wires[signal]
        shifts.append(f"    {own} <= {shifted};")
    now = dict(zip(net.signals, wires))
    for unit, note in enumerate(net.notes):
        weights, bias = whole_sum(net, unit)
        terms = [
            (f"{past[n]}[{delay}]" if delay else now[n], w) for (n, delay), w in weights.items()
        ]
        comment = f"  // note: {in_comment(note)}" if note else ""
        lines.append(f"  assign {wires[first + unit]} = {_test(terms, -bias)};{comment}")
    for name, signal in zip(names.outputs, net.output_signals):
        if name != names.signals[signal]:
            lines.append(f"  assign {_written(name)} = {wires[signal]};")
    if clock:
        lines += [f"  always @(posedge {clock[0]}) begin", *shifts, "  end"]
    summary = f"Verilog module {module.strip()}, {counted(net.n_units, 'unit')}"
    return as_file([*lines, "endmodule"]), Export(summary + "".join(f", clock {c}" for c in clock))


def _written(name: str) -> str:
    is_simple = re.fullmatch(r"[A-Za-z_][\w$]*", name) and not _KEYWORDS.fullmatch(name)
    return name if is_simple else f"\\{name} "


def _test(terms: list[tuple[str, int]], threshold: int) -> str:
    """That the weighted sum reaches the threshold, in unsigned numbers of a stated width."""
    threshold -= sum(weight for _, weight in terms if weight < 0)
    bits = ["!" * (weight < 0) + name for name, weight in terms]
    sizes = [abs(weight) for _, weight in terms]
    total = sum(sizes)
    if not 0 < threshold <= total:
        return f"1'b{int(threshold <= 0)}"
    if threshold > total - min(sizes) or threshold <= min(sizes):
        return _joined(bits, " | " if threshold <= min(sizes) else " & ")
    width = total.bit_length()
    addends = [f"({bit} ? {width}'d{size} : {width}'d0)" for bit, size in zip(bits, sizes)]
    return f"{_joined(addends, ' + ')} >= {width}'d{threshold}"


def _joined(terms: list[str], operator: str) -> str:
    """As a shallow tree, since a long chain exhausts a parser's stack and makes slow hardware."""
    while len(terms) > _TERMS_A_GROUP:
        starts = range(0, len(terms), _TERMS_A_GROUP)
        terms = [f"\n    ({operator.join(terms[k : k + _TERMS_A_GROUP])})" for k in starts]
    return operator.join(terms)
