"""The constructions that courses teach, to set beside the optimiser's."""

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.tabulation import tabulate
from limen.circuits.threshold_graph import ThresholdGate, ThresholdGraph
from limen.circuits.truth_tables import as_column
from limen.network.rows import counting
from limen.support import limits
from limen.support.errors import LimitError, excerpt
from limen.synthesis.constraints import Constraints
from limen.synthesis.counting import Shape
from limen.synthesis.flattening import output_covers
from limen.synthesis.gate_mapping import Translator
from limen.synthesis.sop import Cover, TooMany, minimised

MOST_MINTERMS = 1 << 17
MOST_PRODUCTS = 10_000  # for one output
_WIDEST_TABLE = 20


def gate_by_gate(circuit: Circuit) -> tuple[ThresholdGraph, dict[int, str]]:
    """A unit for each operator, and three for each two-input XOR. Also the units' names."""
    names = {literal >> 1: name for literal, name in circuit.names.items()}
    return circuit.graph.with_outputs(circuit.outputs.values()).pruned(), names


def minterms(circuit: Circuit) -> ThresholdGraph:
    """A hidden unit for each row on which some output is true, and an OR for each output."""
    width = len(circuit.inputs)
    limits.require(width, _WIDEST_TABLE, "inputs for a unit a row")
    columns = [table.on for table in tabulate(circuit, width, whole=True) if table]
    limits.require(sum(column.bit_count() for column in columns), MOST_MINTERMS, "true rows")
    literals = 2 * np.arange(1, width + 1) + ~counting(width, 0, 1 << width)
    covers = [list(map(frozenset, literals[as_column(on, 1 << width)].tolist())) for on in columns]
    return _two_layers(width, covers, keep_all=True)


def two_level(circuit: Circuit) -> ThresholdGraph:
    """A minimised sum of products for each output. Outputs share the products that they can."""
    tables = tabulate(circuit, _WIDEST_TABLE)
    wide: list[Cover | None] = []
    if None in tables:
        wide = output_covers(Translator(circuit, Constraints()).graph(Shape.LAYERED), MOST_PRODUCTS)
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


def _two_layers(width: int, covers: list[Cover], keep_all: bool) -> ThresholdGraph:
    """Without `keep_all`, a product of one literal and a sum of one product take no unit."""
    graph = ThresholdGraph(width)
    products = {}
    for cube in dict.fromkeys(cube for cover in covers for cube in cover):
        terms = [(literal, 1) for literal in sorted(cube)]
        products[cube] = (
            graph.append(ThresholdGate.of(terms, len(cube)))
            if keep_all
            else graph.add(terms, len(cube))
        )
    for cover in covers:
        terms = [(products[cube], 1) for cube in cover]
        graph.outputs.append(
            graph.append(ThresholdGate.of(terms, 1)) if keep_all else graph.add(terms, 1)
        )
    return graph
