from typing import Annotated

import typer

from limen.cli import note, shared
from limen.logic.transitions import Transitions, transitions
from limen.network import rows
from limen.network.verdict import assignments
from limen.support.errors import OptionError


def states(
    net: shared.NetArgument,
    cycles: Annotated[
        bool, typer.Option("--cycles", help="The fixed points and cycles under each steady input.")
    ] = False,
    output: shared.TableOption = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Write a small network's state-transition table as CSV."""
    if output is not None and (cycles or as_json):
        raise OptionError("--output takes the table, so it goes with neither --cycles nor --json")
    found = transitions(shared.open_network(net))
    note(f"a state's digits are {', '.join(found.bits) or 'none'}; it starts at s{found.start}")
    if not cycles:
        _write_table(found, output, as_json)
    else:
        _print_cycles(found, as_json)


def _write_table(found: Transitions, output: str | None, as_json: bool) -> None:
    header, *table = found.table()
    if as_json:
        shared.print_json([dict(zip(header, row)) for row in table])
        return
    from limen.tables import Writer

    with shared.table_sink(output) as sink:
        Writer(sink.write, header).texts(table)


def _print_cycles(found: Transitions, as_json: bool) -> None:
    steady = rows.counting(len(found.inputs), 0, 1 << len(found.inputs)).astype(int).tolist()
    reports = [(dict(zip(found.inputs, row)), found.cycles(row)) for row in steady]
    if as_json:
        shared.print_json([{"inputs": given, "cycles": own} for given, own in reports])
        return
    for given, own in reports:
        print(assignments(given) or "always")
        for cycle in own:
            print("  " + " -> ".join(f"s{state}" for state in cycle))
