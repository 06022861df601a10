"""Rows that say where outputs are on, off or free: what PLAs and truth tables share."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from limen.circuits.circuit import Circuit
from limen.circuits.truth_tables import as_integer
from limen.circuits.xag import Gates
from limen.network.rows import BITS
from limen.support.errors import ReadError, excerpt
from limen.support.numbers import Array

OFF, ON, FREE, SILENT = range(4)  # FREE in an input's place stands for both of its values
WORDS = BITS | dict.fromkeys("-x–—", FREE)  # what a table's cell may hold
_CONFLICTS = 100_000


class Cubes(NamedTuple):
    inputs: Sequence[str]
    outputs: Sequence[str]
    given: Array  # (rows, inputs) uint8
    wanted: Array  # (rows, outputs) uint8
    lines: Array  # (rows,)
    place: str = "line"

    def require_consistent(self) -> None:
        """No input may be both on and off for an output."""
        dashed = (self.given == FREE).any(axis=1)
        whole = np.flatnonzero(~dashed)
        packed = np.packbits(np.pad(self.given[whole], ((0, 0), (0, 1))), axis=1)
        _, same = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_inverse=True)
        for output, column in enumerate(self.wanted.T):
            first_off = np.full(len(whole), -1)
            off = column[whole] == OFF
            first_off[same[off][::-1]] = whole[off][::-1]
            clashes = np.flatnonzero((column[whole] == ON) & (first_off[same] >= 0))
            if clashes.size:
                raise self._clash(whole[clashes[0]], first_off[same[clashes[0]]], output)
        if not dashed.any():
            return
        # A bit for each row: those that an input's value allows, and those that an output's denies.
        allow = [[as_integer(column != 1 - value) for value in (0, 1)] for column in self.given.T]
        deny = [[as_integer(column == 1 - value) for value in (0, 1)] for column in self.wanted.T]
        for row in np.flatnonzero(dashed).tolist():
            meeting = -1
            for masks, value in zip(allow, self.given[row].tolist()):
                if value != FREE:
                    meeting &= masks[value]
            for output, value in enumerate(self.wanted[row].tolist()):
                if value in (OFF, ON) and (others := meeting & deny[output][value]):
                    raise self._clash(row, (others & -others).bit_length() - 1, output)

    def _clash(self, row: int, other: int, output: int) -> ReadError:
        first, second = sorted(self.lines[[row, other]].tolist())
        fault = f"contradicts {self.place} {first} on the output {excerpt(self.outputs[output])}"
        if self.place == "line":
            return ReadError(f"this row {fault}", second)
        return ReadError(f"{self.place} {second} {fault}")

    def circuit(self, otherwise: int) -> Circuit:
        """Sums of the rows as products. A free row beats the others; `otherwise` fills the rest."""
        circuit = Circuit(self.inputs)
        signals = circuit.graph.inputs
        patterns = [row.tobytes().decode() for row in np.frombuffer(b"01-", np.uint8)[self.given]]
        products: dict[int, int] = {}

        def rows(marked: Array, operator: str = "or") -> int:
            chosen = np.flatnonzero(marked).tolist()
            products.update(
                {r: circuit.cube(signals, patterns[r]) for r in chosen if r not in products}
            )
            return circuit.operator(operator, list(dict.fromkeys(products[row] for row in chosen)))

        for name, column in zip(self.outputs, self.wanted.T):
            circuit.outputs[name] = (
                rows(column == OFF, "nor") if otherwise == ON else rows(column == ON)
            )
            free = [rows(column == FREE)] if FREE in column else []
            free += [rows(column <= ON, "nor")] if otherwise == FREE else []
            if free:
                circuit.dont_cares[name] = circuit.operator("or", free)
        return circuit


def can_be_true(circuit: Circuit, literal: int) -> bool:
    """False only if SAT proves that no input makes the literal true."""
    from limen.verify.sat import Solver

    gates = Gates(len(circuit.inputs))
    lowered = circuit.graph.with_outputs([literal]).pruned().lower(gates, gates.inputs)
    with Solver(gates) as solver:
        return solver.satisfiable([lowered[literal]], _CONFLICTS) is not False
