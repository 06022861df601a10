from typing import Annotated

import typer

from limen.cli import shared
from limen.logic import one_unit
from limen.support.errors import NetworkError
from limen.support.names import quoted


def explain(
    net: shared.NetArgument,
    units: Annotated[
        list[str] | None, typer.Argument(metavar="[UNIT...]", help="Else every unit that can be.")
    ] = None,
    as_json: shared.JsonOption = False,
) -> None:
    """Show threshold units as formulas of what they read."""
    network = shared.open_network(net)
    chosen = units or [name for name, logical in zip(network.units, network.logical) if logical]
    if not chosen:
        raise NetworkError(f"{net} has no threshold unit over Boolean signals")
    formulas = {name: one_unit.explain(network, name) for name in chosen}
    if as_json:
        shared.print_json(formulas)
    else:
        print("\n".join(f"{quoted(name)} = {text}" for name, text in formulas.items()))
