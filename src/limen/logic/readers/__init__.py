"""From users' files to a Circuit."""

from collections.abc import Callable, Sequence
from pathlib import Path

from limen.circuits.circuit import Circuit
from limen.logic.readers.aiger import read_aiger
from limen.logic.readers.bench import read_bench
from limen.logic.readers.blif import read_blif
from limen.logic.readers.formula import read_formulas
from limen.logic.readers.kiss import read_kiss
from limen.logic.readers.pla import read_pla
from limen.support.files import FilePath, read_bytes, read_text

CIRCUITS: dict[str, Callable[[FilePath], Circuit]] = {
    ".logic": lambda path: read_formulas(read_text(path)),
    ".pla": lambda path: read_pla(read_text(path)),
    ".blif": lambda path: read_blif(read_text(path)),
    ".bench": lambda path: read_bench(read_text(path)),
    ".kiss2": lambda path: read_kiss(read_text(path)),
    ".kiss": lambda path: read_kiss(read_text(path)),
    ".aig": lambda path: read_aiger(read_bytes(path)),
    ".aag": lambda path: read_aiger(read_bytes(path)),
}
TABLE_ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".parquet")


def read_circuit(path: FilePath) -> Circuit:
    return CIRCUITS[Path(path).suffix.lower()](path)


def read_truth_table(
    path: FilePath, outputs: str | Sequence[str] | None, missing: str | int | None
) -> Circuit:
    from limen.logic.readers.truth_table import from_file

    return from_file(path, outputs, missing)
