"""limen explain: units as formulas, or why each row of a table has its label."""

import os
from contextlib import ExitStack
from dataclasses import asdict
from typing import Annotated, Any

import typer

from limen.cli import shared
from limen.cli.typed_inputs import is_typed
from limen.network import rows
from limen.network.network import Network
from limen.properties import explanation
from limen.properties.labelling import Labelling
from limen.support.errors import NetworkError, OptionError, located
from limen.support.names import quoted
from limen.transforms.relu import on_corners


def explain(
    net: shared.NetArgument,
    given: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[UNIT... | TABLE | a=1 b=0]",
            help="Units, or rows to explain; else every unit that has a formula.",
        ),
    ] = None,
    row: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Only this row of the table, from 1.")
    ] = None,
    domain: shared.DomainOption = None,
    effort: shared.EffortOption = None,
    time_limit: shared.TimeLimitOption = None,
    boolean_inputs: shared.BooleanInputsOption = False,
    as_json: shared.JsonOption = False,
) -> None:
    """Show units as formulas, or the columns that alone settle a row's label."""
    network = shared.open_network(net, boolean_inputs)
    if given and _is_rows(network, given[0]):
        with located(net):
            Labelling(network)
        box = shared.parse_box(domain) if domain else None
        return _explain_rows(network, given, row, as_json, box, effort, time_limit)
    if any(option is not None for option in (row, domain, effort, time_limit)):
        raise OptionError("--row, --domain, --effort and --time-limit go with a table or a row")
    chosen = given or _with_formulas(on_corners(network))
    if not chosen:
        raise NetworkError(
            f"{net} has no threshold unit over Boolean signals; "
            "give a table or a row, to see why each has its label"
        )
    formulas = {name: explanation.explain(network, name) for name in chosen}
    if as_json:
        return shared.print_json(formulas)
    return print("\n".join(f"{quoted(name)} = {text}" for name, text in formulas.items()))


def _is_rows(net: Network, word: str) -> bool:
    if word in net.signals or word in net.outputs:
        return False
    return word == "-" or is_typed([word]) or "." in word or os.path.exists(word)


def _with_formulas(net: Network) -> list[str]:
    names = [name for name, logical in zip(net.units, net.logical) if logical]
    if rows.takes_bits(net) and not net.clocked and not net.is_boolean:
        names += [name for name in net.outputs if name not in names and name not in net.inputs]
    return names


def _explain_rows(
    net: Network,
    given: list[str],
    only: int | None,
    as_json: bool,
    domain: Any,
    effort: float | None,
    time_limit: float | None,
) -> None:
    from limen.cli.run import given_rows

    reports, count = [], 0
    with ExitStack() as stack:
        every_row = (inputs for block in given_rows(net, given, stack) for inputs in block)
        for count, inputs in enumerate(every_row, 1):
            if only not in (None, count):
                continue
            found = explanation.explain(
                net, row=inputs, domain=domain, effort=effort, time_limit=time_limit
            )
            if as_json:
                summary = {"row": count, "label": found.label, "columns": dict(found)}
                reports.append(summary | asdict(found.verdict) | {"minimal": found.minimal})
            else:
                print(f"row {count}: {found}".replace("\n", "\n  "), flush=True)
            if count == only:
                break
    if only is not None and count < only:
        raise OptionError(f"there is no row {only:,}; the last is {count:,}")
    if as_json:
        shared.print_json(reports)
