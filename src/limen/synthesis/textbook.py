"""The constructions that courses teach, to set beside the optimiser's."""

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import Bounds, Draft, Unit
from limen.circuits.truth_tables import as_column
from limen.network.rows import counting
from limen.support import limits
from limen.support.errors import LimitError, excerpt
from limen.synthesis.counting import Shape
from limen.synthesis.flattening import output_covers
from limen.synthesis.gate_mapping import Translator
from limen.synthesis.sop import Cover, TooMany, minimised

MOST_MINTERMS = 1 << 17
MOST_PRODUCTS = 10_000  # for one output
_WIDEST_TABLE = 20


def gate_by_gate(circuit: Circuit) -> tuple[Draft, dict[int, str]]:
    """A unit for each operator, and three for each two-input XOR. Also the units' names."""
    draft = Draft(len(circuit.inputs))
    signals = [literal >> 1 for literal in draft.inputs]

    def unit(terms: list[tuple[int, int]], threshold: int) -> int:
        weights = dict.fromkeys((source for source, _ in terms), 0)
        for source, weight in terms:
            weights[source] += weight
        return draft.append(Unit({s: w for s, w in weights.items() if w}, threshold)) >> 1

    for gate in circuit.gates:
        sources = [signals[source] for source in gate.sources]
        if not gate.parity:
            signals.append(unit(list(zip(sources, gate.weights)), gate.threshold))
            continue
        result = sources[0]
        for other in sources[1:]:
            some, not_both = (
                unit([(result, 1), (other, 1)], 1),
                unit([(result, -1), (other, -1)], -1),
            )
            result = unit([(some, 1), (not_both, 1)], 2)
        if gate.threshold and len(sources) > 1:
            draft.units[result] = draft.units[result].negated()
        elif gate.threshold:
            result = unit([(result, -1)], 0)
        signals.append(result)
    draft.outputs = [2 * signals[signal] for signal in circuit.outputs.values()]
    return draft.pruned(), {signals[signal]: name for signal, name in circuit.names.items()}


def minterms(circuit: Circuit) -> Draft:
    """A hidden unit for each row on which some output is true, and an OR for each output."""
    width = len(circuit.inputs)
    limits.require(width, _WIDEST_TABLE, "inputs for a unit a row")
    columns = [table.on for table in tabulate(circuit, width, whole=True) if table]
    limits.require(sum(column.bit_count() for column in columns), MOST_MINTERMS, "true rows")
    literals = 2 * np.arange(1, width + 1) + ~counting(width, 0, 1 << width)
    covers = [list(map(frozenset, literals[as_column(on, 1 << width)].tolist())) for on in columns]
    return _two_layers(width, covers, keep_all=True)


def two_level(circuit: Circuit) -> Draft:
    """A minimised sum of products for each output. Outputs share the products that they can."""
    tables = tabulate(circuit, _WIDEST_TABLE)
    wide: list[Cover | None] = []
    if None in tables:
        wide = output_covers(Translator(circuit, Bounds()).draft(Shape.LAYERED), MOST_PRODUCTS)
    covers = []
    for index, (name, table) in enumerate(zip(circuit.outputs, tables)):
        try:
            cover = wide[index] if table is None else minimised(table, MOST_PRODUCTS)
        except TooMany:
            cover = None
        if cover is None:
            raise LimitError(
                f"no sum of at most {MOST_PRODUCTS:,} products was found for {excerpt(name)}"
            )
        covers.append(cover)
    return _two_layers(len(circuit.inputs), covers, keep_all=False)


def _two_layers(width: int, covers: list[Cover], keep_all: bool) -> Draft:
    """Without `keep_all`, a product of one literal and a sum of one product take no unit."""
    draft = Draft(width)
    products = {}
    for cube in dict.fromkeys(cube for cover in covers for cube in cover):
        terms = [(literal, 1) for literal in sorted(cube)]
        products[cube] = (
            draft.append(Unit.of(terms, len(cube))) if keep_all else draft.add(terms, len(cube))
        )
    for cover in covers:
        terms = [(products[cube], 1) for cube in cover]
        draft.outputs.append(draft.append(Unit.of(terms, 1)) if keep_all else draft.add(terms, 1))
    return draft
